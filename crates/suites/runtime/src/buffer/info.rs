//! Queries reflect each way of making a buffer.

use fixtures::Site;
use fixtures::arguments::{handle, memory_flags};
use fixtures::command::table;
use fixtures::constants::{MEMORY_FLAGS, expect_constant};
use fixtures::features::V3_0;
use fixtures::memory::{Memory, random_bytes, sub_buffer};
use fixtures::query::{Answer, expect_allowed, expect_handle, expect_size, expect_value};
use harness::cl::arg::{Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Host, Info, Mem, NdRange, Version, create, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::kinds::{BufferKind, WHOLE};

const PLACE: Rule = Rule {
    id: "buffer.info.place",
    text: "A new buffer or sub-buffer is not mapped, has a reference, and reports the type, size, \
           origin, context and parent that it was made with.",
    section: api("clGetMemObjectInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const FLAGS: Rule = Rule {
    id: "buffer.info.flags",
    text: "CL_MEM_FLAGS gives the flags that a buffer was made with, and for a sub-buffer also \
           those that it inherits.",
    section: api("CL_MEM_FLAGS"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const HOST_PTR: Rule = Rule {
    id: "buffer.info.host_ptr",
    text: "CL_MEM_HOST_PTR is NULL without CL_MEM_USE_HOST_PTR, and with it is host_ptr plus the \
           origin of a sub-buffer.",
    section: api("CL_MEM_HOST_PTR"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const NOT_SVM: Rule = Rule {
    id: "buffer.info.uses_svm_pointer",
    text: "CL_MEM_USES_SVM_POINTER is CL_FALSE for a buffer that does not lie in shared virtual \
           memory.",
    section: api("CL_MEM_USES_SVM_POINTER"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const PROPERTIES: Rule = Rule {
    id: "buffer.info.properties",
    text: "CL_MEM_PROPERTIES gives back the list that a buffer was made with, and has the size \
           zero if there was none.",
    section: api("CL_MEM_PROPERTIES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const SIZES: Rule = Rule {
    id: "buffer.info.sizes",
    text: "Each answer about a buffer or sub-buffer has the size of its type, and CL_MEM_SIZE is \
           exact however large it is.",
    ..PLACE
};

const TEST: &str = "test_api:get_buffer_info";

const BYTES: usize = 257;

const KERNEL_ACCESS: [cl_mem_flags; 4] =
    [0, CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY];
const HOST_ACCESS: [cl_mem_flags; 4] =
    [0, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS];
const ANY_KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
const ANY_HOST_ACCESS: cl_mem_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;

type Body = fn(&Test<'_>, &Memory, BufferKind) -> Result;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for is_sub_buffer in [false, true] {
        let [place, flags, host_ptr] = [
            on_each_kind(is_sub_buffer, "place", PLACE, place).about(
                "Asks for the type, size, origin, counts, context and parent, with all flags.",
            ),
            on_each_kind(is_sub_buffer, "flags", FLAGS, flags).about(
                "Asks for CL_MEM_FLAGS after making the object with each valid set of flags.",
            ),
            on_each_kind(is_sub_buffer, "host_ptr", HOST_PTR, host_ptr)
                .about("Asks for CL_MEM_HOST_PTR and CL_MEM_USES_SVM_POINTER, with all flags.")
                .also([NOT_SVM]),
        ];
        cases.extend([place, flags].map(|case| case.khronos(TEST)));
        cases.push(if is_sub_buffer { host_ptr } else { host_ptr.khronos(TEST) });
    }
    // This is the only sub-buffer that Khronos asks, so it cannot tell the origin from the size.
    let as_long_as_its_origin = |t: &Test<'_>, buffer: &Memory, kind: BufferKind| {
        host_ptr(t, &kind.random(t, &buffer.site, 0, buffer.window.start)?, kind)
    };
    let origin_is_size =
        on_each_kind(true, "host_ptr_origin_is_size", HOST_PTR, as_long_as_its_origin)
            .about("Asks for CL_MEM_HOST_PTR of sub-buffers whose origin equals their size.")
            .also([NOT_SVM]);
    cases.push(origin_is_size.khronos(TEST));
    let size = Case::new("buffer.info.sizes", SIZES, sizes)
        .about(
            "Asks a large buffer and a sub-buffer of it each query, with the size of the answer.",
        )
        .call("clGetMemObjectInfo")
        .family("buffer.info")
        .khronos(TEST)
        .khronos("test_buffers:array_info_size");
    cases.push(size);
    let properties = Case::new("buffer.info.properties", PROPERTIES, properties)
        .about("Makes buffers with no list of properties and with an empty one, and asks for it.")
        .requires([V3_0])
        .program(table::copying_kernel());
    cases.push(properties.khronos("test_api:buffer_properties_queries"));
    cases
}

#[track_caller]
fn on_each_kind(is_sub_buffer: bool, name: &str, rule: Rule, body: Body) -> Case {
    let object = if is_sub_buffer { "sub_buffer" } else { "buffer" };
    Case::new(format!("buffer.info.{object}.{name}"), rule, move |t| each(t, is_sub_buffer, body))
        .call("clGetMemObjectInfo")
        .family("buffer.info")
}

pub fn access_flags() -> impl Iterator<Item = cl_mem_flags> {
    KERNEL_ACCESS.into_iter().flat_map(|kernel| HOST_ACCESS.map(|host| kernel | host))
}

/// Whether a sub-buffer with `part` asks no more than its parent allows.
pub fn is_within(part: cl_mem_flags, parent: cl_mem_flags) -> bool {
    let narrows = |mask: cl_mem_flags, all: cl_mem_flags, none: cl_mem_flags| {
        [0, none, parent & mask].contains(&(part & mask)) || [0, all].contains(&(parent & mask))
    };
    narrows(ANY_KERNEL_ACCESS, CL_MEM_READ_WRITE, 0)
        && narrows(ANY_HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)
}

fn each(t: &Test<'_>, is_sub_buffer: bool, body: Body) -> Result {
    let site = Site::of(t)?;
    for whole in WHOLE.into_iter().flat_map(|kind| access_flags().map(move |it| kind.with(it))) {
        t.variant(format!("flags{:#x}", whole.flags), || {
            let allowed = access_flags().filter(|part| is_within(*part, whole.flags));
            let kinds: Vec<BufferKind> = match is_sub_buffer {
                true => allowed.map(|flags| whole.sub_buffer(flags)).collect(),
                false => vec![whole],
            };
            kinds.into_iter().try_for_each(|kind| body(t, &kind.random(t, &site, 0, BYTES)?, kind))
        })?;
    }
    Ok(())
}

fn place(t: &Test<'_>, buffer: &Memory, _: BufferKind) -> Result {
    let (object, parent) =
        (buffer.object(), buffer.parent.as_ref().map_or(Pointer::null(), handle));
    t.go_on(expect_value(t, object, named!(CL_MEM_TYPE), CL_MEM_OBJECT_BUFFER))?;
    t.go_on(expect_value(t, object, named!(CL_MEM_MAP_COUNT), 0_u32))?;
    t.go_on(expect_value(t, object, named!(CL_MEM_SIZE), BYTES))?;
    t.go_on(expect_value(t, object, named!(CL_MEM_OFFSET), buffer.window.start))?;
    // Commands may hold references of their own.
    let references = Allowed::between(1, cl_uint::MAX);
    t.go_on(expect_allowed(t, object, named!(CL_MEM_REFERENCE_COUNT), references))?;
    t.go_on(expect_handle(t, object, named!(CL_MEM_CONTEXT), t.context))?;
    expect_handle(t, object, named!(CL_MEM_ASSOCIATED_MEMOBJECT), parent)
}

fn sizes(t: &Test<'_>) -> Result {
    const WORD: usize = size_of::<usize>();
    let queries = [
        (named!(CL_MEM_TYPE), 4),
        (named!(CL_MEM_FLAGS), 8),
        (named!(CL_MEM_SIZE), WORD),
        (named!(CL_MEM_HOST_PTR), WORD),
        (named!(CL_MEM_MAP_COUNT), 4),
        (named!(CL_MEM_REFERENCE_COUNT), 4),
        (named!(CL_MEM_CONTEXT), WORD),
        (named!(CL_MEM_ASSOCIATED_MEMOBJECT), WORD),
        (named!(CL_MEM_OFFSET), WORD),
    ];
    BufferKind::all().try_for_each(|kind| {
        t.variant(kind.name, || {
            let buffer = kind.random(t, &Site::of(t)?, 0, 1 << 18)?;
            for (query, bytes) in queries {
                t.go_on(expect_size(t, buffer.object(), query, bytes))?;
            }
            expect_value(t, buffer.object(), named!(CL_MEM_SIZE), buffer.bytes().len())
        })
    })
}

fn flags(t: &Test<'_>, buffer: &Memory, kind: BufferKind) -> Result {
    let own = kind.sub_flags.unwrap_or(0);
    let replaced = [ANY_KERNEL_ACCESS, ANY_HOST_ACCESS].into_iter().filter(|mask| own & mask != 0);
    let expected = replaced.fold(kind.flags, |flags, mask| flags & !mask) | own;
    let mut allowed = Allowed::exactly(expected);
    if expected & ANY_KERNEL_ACCESS == 0 {
        allowed = allowed.or(Allowed::exactly(expected | CL_MEM_READ_WRITE));
    }
    let (whole, own) = (memory_flags(kind.flags).1, memory_flags(own).1);
    let what = match kind.sub_flags {
        Some(_) => {
            format!("CL_MEM_FLAGS of a sub-buffer made with {own} from a buffer with {whole}")
        }
        None => format!("CL_MEM_FLAGS of a buffer made with {whole}"),
    };
    let found = buffer.object().info::<cl_mem_flags>(named!(CL_MEM_FLAGS))?;
    expect_constant(t, what, MEMORY_FLAGS, &found, allowed)
}

fn host_ptr(t: &Test<'_>, buffer: &Memory, kind: BufferKind) -> Result {
    let (object, expected) = (buffer.object(), buffer.address().unwrap_or(Pointer::null()));
    if t.version >= Version(2, 0) {
        let query = named!(CL_MEM_USES_SVM_POINTER);
        t.go_on(t.under(&NOT_SVM, || expect_value(t, object, query, CL_FALSE)))?;
    }
    let whose = if kind.sub_flags.is_some() { "a sub-buffer of a buffer" } else { "a buffer" };
    let what = format!("CL_MEM_HOST_PTR of {whose} made with {}", memory_flags(kind.flags).1);
    t.expect_pointer(what, object.info::<usize>(named!(CL_MEM_HOST_PTR))?.view(), expected)
}

fn properties(t: &Test<'_>) -> Result {
    let expect_list = |object: &Mem, list: &[u64]| {
        Answer::ask(t, object, named!(CL_MEM_PROPERTIES))?.is_list(list)
    };
    t.variant("without", || {
        expect_list(&t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?, &[])
    })?;
    let lists: [(&str, &[u64]); 2] = [("null", &[]), ("empty", &[0])];
    lists.into_iter().try_for_each(|(name, list)| {
        t.variant(name, || {
            let len = table::BYTES;
            let new = |flags: Named<cl_mem_flags>, bytes: &[u8]| -> cl::Result<Mem> {
                let host = Host::of(bytes);
                // SAFETY: the list is null or closed, and the block is copied.
                unsafe {
                    create!(clCreateBufferWithProperties(
                        t.context,
                        list,
                        flags,
                        len,
                        host.address(0)
                    ))
                }
            };
            let bytes = random_bytes(t, 0, len);
            let src = new(named!(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR), &bytes)?;
            let dst =
                new(named!(CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR), &random_bytes(t, 1, len))?;
            // SAFETY: the list is null or closed.
            let plain: Mem =
                unsafe { create!(clCreateBufferWithProperties(t.context, list, 0, len, Null)) }?;
            let (src_part, dst_part) = (
                sub_buffer(&src, CL_MEM_READ_ONLY, 0..len)?,
                sub_buffer(&dst, CL_MEM_WRITE_ONLY, 0..len)?,
            );
            for (object, list) in [(&src, list), (&dst, list), (&src_part, &[]), (&dst_part, &[])] {
                t.go_on(expect_list(object, list))?;
            }
            let (kernel, range) = (t.kernel("copy")?, NdRange::of(&[len]));
            t.launch(&kernel, &range, &[&src_part, &plain])?;
            t.launch(&kernel, &range, &[&plain, &dst_part])?;
            t.expect_equal("a kernel's copy of the buffer", &t.queue.read(&dst, 0, len)?, &bytes)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sub_buffer_may_only_narrow_access() {
        assert!(is_within(CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY));
        assert!(is_within(0, CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS));
        assert!(!is_within(CL_MEM_READ_WRITE, CL_MEM_READ_ONLY));
        assert!(!is_within(CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_NO_ACCESS));
    }
}
