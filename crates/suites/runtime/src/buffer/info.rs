//! Queries reflect each way of making a buffer.

use std::ffi::c_void;

use harness::cl::arg::{Named, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{Host, Info, Mem, Version, create, named};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test};

use super::QUERYING;
use super::raw::{self, Handle, expect_address, handle};
use super::tracked::{Site, Storage, Tracked, WHOLE};
use crate::random_bytes;

const BYTES: usize = 257;

const KERNEL_ACCESS: [cl_mem_flags; 4] =
    [0, CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY];
const HOST_ACCESS: [cl_mem_flags; 4] =
    [0, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS];
const ANY_KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
const ANY_HOST_ACCESS: cl_mem_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;

type Body = fn(&mut Tracked<'_>, Storage) -> Result;

const ASPECTS: [(&str, Body); 3] = [("place", place), ("flags", flags), ("host_ptr", host_ptr)];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (kind, is_part) in [("buffer", false), ("sub_buffer", true)] {
        for (aspect, body) in ASPECTS {
            let name = format!("buffer.info.{kind}.{aspect}");
            let case = Case::new(name, QUERYING, move |t| each_buffer(t, is_part, body))
                .family("buffer.info")
                .khronos("test_api:get_buffer_info");
            cases.push(case.khronos("test_buffers:array_info_size"));
        }
    }
    let properties = Case::new("buffer.info.properties", QUERYING, properties)
        .requires([Requirement::Version(Version(3, 0))]);
    cases.push(properties.khronos("test_api:buffer_properties_queries"));
    cases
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

fn each_buffer(t: &Test<'_>, is_part: bool, body: Body) -> Result {
    for whole in
        WHOLE.into_iter().flat_map(|kind| access_flags().map(move |flags| kind.with(flags)))
    {
        t.variant(format!("flags{:#x}", whole.flags), || {
            let parts = access_flags().filter(|part| is_within(*part, whole.flags));
            let storages: Vec<Storage> =
                if is_part { parts.map(|part| whole.part(part)).collect() } else { vec![whole] };
            storages
                .into_iter()
                .try_for_each(|storage| body(&mut Site::of(t).random(storage, 0, BYTES)?, storage))
        })?;
    }
    Ok(())
}

fn expect_handle(t: &Test<'_>, memory: &Mem, query: Named<cl_uint>, expected: &Handle) -> Result {
    let answer: Host<usize> = memory.info(query)?;
    let place = format!("*(void **)({})", answer.view().place());
    expect_address(t, query.name, &Spelled(answer.values()[0] as *mut c_void, place), expected)
}

pub fn expect_answer(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    value: u32,
) -> Result {
    t.expect_equal(query.name, &object.info::<u32>(query)?, &[value])
}

fn place(buffer: &mut Tracked<'_>, _: Storage) -> Result {
    let (Site { t, context, .. }, memory) = (buffer.site, &buffer.memory);
    expect_answer(t, memory, named!(CL_MEM_TYPE), CL_MEM_OBJECT_BUFFER)?;
    expect_answer(t, memory, named!(CL_MEM_MAP_COUNT), 0)?;
    for (query, value) in
        [(named!(CL_MEM_SIZE), BYTES), (named!(CL_MEM_OFFSET), buffer.window.start)]
    {
        let answer: Host<usize> = memory.info(query)?;
        match size_of::<usize>() {
            4 => t.expect_equal(query.name, answer.view().cast(), &[value as u32]),
            _ => t.expect_equal(query.name, answer.view().cast(), &[value as u64]),
        }?;
    }
    // Commands may hold references of their own.
    let count: Host<cl_uint> = memory.info(named!(CL_MEM_REFERENCE_COUNT))?;
    t.expect("CL_MEM_REFERENCE_COUNT", &count, Allowed::between(1, cl_uint::MAX))?;
    expect_handle(t, memory, named!(CL_MEM_CONTEXT), &handle(context))?;
    let parent = buffer.parent.as_ref().map_or(raw::null(), handle);
    expect_handle(t, memory, named!(CL_MEM_ASSOCIATED_MEMOBJECT), &parent)
}

fn flags(buffer: &mut Tracked<'_>, storage: Storage) -> Result {
    let own = storage.sub_flags.unwrap_or(0);
    let replaced = [ANY_KERNEL_ACCESS, ANY_HOST_ACCESS].into_iter().filter(|mask| own & mask != 0);
    let expected = replaced.fold(storage.flags, |flags, mask| flags & !mask) | own;
    let mut allowed = Allowed::exactly(expected);
    if expected & ANY_KERNEL_ACCESS == 0 {
        allowed = allowed.or(Allowed::exactly(expected | CL_MEM_READ_WRITE));
    }
    let (whole, own) = (raw::memory_flags(storage.flags).1, raw::memory_flags(own).1);
    let what = match storage.sub_flags {
        Some(_) => {
            format!("CL_MEM_FLAGS of a sub-buffer made with {own} from a buffer with {whole}")
        }
        None => format!("CL_MEM_FLAGS of a buffer made with {whole}"),
    };
    buffer.site.t.expect(what, &buffer.memory.info::<cl_mem_flags>(named!(CL_MEM_FLAGS))?, allowed)
}

fn host_ptr(buffer: &mut Tracked<'_>, _: Storage) -> Result {
    let (t, expected) = (buffer.site.t, buffer.host_address().unwrap_or(raw::null()));
    expect_handle(t, &buffer.memory, named!(CL_MEM_HOST_PTR), &expected)?;
    if t.version >= Version(2, 0) {
        expect_answer(t, &buffer.memory, named!(CL_MEM_USES_SVM_POINTER), CL_FALSE)?;
    }
    Ok(())
}

pub fn expect_properties(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    list: &[u64],
) -> Result {
    let what = format!("the bytes of the size of {}", query.name);
    let size = object.info_size(query)?;
    t.expect_equal(what, size.view().cast(), &size_of_val(list).to_ne_bytes())?;
    t.expect_equal(query.name, &object.info_list::<u64>(query)?, list)
}

/// A list of properties comes back as it was given, and the buffer is like any other.
fn properties(t: &Test<'_>) -> Result {
    let query = named!(CL_MEM_PROPERTIES);
    t.variant("without", || {
        expect_properties(t, &t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?, query, &[])
    })?;
    [("null", &[][..]), ("empty", &[0][..])].into_iter().try_for_each(
        |(name, list): (&str, &[u64])| {
            t.variant(name, || {
                let (bytes, flags) = (random_bytes(t, 0, BYTES), named!(CL_MEM_COPY_HOST_PTR));
                let mut host = Host::of(&bytes);
                // SAFETY: the list is null or closed, and the block is copied.
                let (source, target): (Mem, Mem) = unsafe {
                    let from = host.pointer();
                    (
                        create!(clCreateBufferWithProperties(t.context, list, flags, BYTES, from))?,
                        create!(clCreateBufferWithProperties(t.context, list, 0, BYTES, Null))?,
                    )
                };
                expect_properties(t, &source, query, list)?;
                let part = source.sub_buffer(0, BYTES)?;
                expect_properties(t, &part, query, &[])?;
                t.queue.copy((&part, 0), (&target, 0), BYTES, &[])?;
                t.expect_equal("a copy of the buffer", &t.queue.read(&target, 0, BYTES)?, &bytes)
            })
        },
    )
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
