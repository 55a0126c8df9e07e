//! Errors of making buffers and sub-buffers.

use std::ptr;

use fixtures::Site;
use fixtures::arguments::{UNKNOWN_FLAG, handle, kept, memory_flags};
use fixtures::devices::alignment_of;
use fixtures::errors::{
    self, Call, Change, ValidCall, change, context_rows, handle_rows, row, set, variants,
};
use fixtures::features::{IMMUTABLE, V3_0};
use fixtures::memory::{HOST_POINTER, Memory, image};
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Host, Info, Mem, create, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Stop, Test};

use crate::buffer::info::{access_flags, is_within};
use crate::buffer::kinds::PLAIN;

type Row = errors::Row<Create>;

const BYTES: usize = 64;
const VALUE: &[cl_int] = &[CL_INVALID_VALUE];
const WRITABLE: [cl_mem_flags; 3] = [CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_HOST_WRITE_ONLY];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    Buffer,
    BufferWithProperties,
    SubBuffer,
}

/// The arguments of all three functions.
struct Create {
    function: Function,
    context: Pointer,
    buffer: Pointer,
    flags: cl_mem_flags,
    origin: usize,
    size: usize,
    /// Passes `NULL` where `host_ptr` or the region is needed, and `host_ptr` where it is not.
    is_pointer_wrong: bool,
    properties: &'static [u64],
    create_type: cl_buffer_create_type,
    host_ptr: Pointer,
    parent: Memory,
    /// It is kept, since what an invalid call makes may not be safe to release.
    made: Option<Mem>,
}

impl Create {
    fn new(t: &Test<'_>, function: Function) -> Result<Create> {
        let parent = PLAIN.random(t, &Site::of(t)?, 0, 2 * alignment_of(t.device)? + BYTES)?;
        Ok(Create {
            function,
            context: handle(t.context),
            buffer: parent.pointer(),
            flags: 0,
            origin: 0,
            size: BYTES,
            is_pointer_wrong: false,
            properties: &[],
            create_type: CL_BUFFER_CREATE_TYPE_REGION,
            host_ptr: Box::leak(Box::new(Host::<u8>::new(BYTES))).pointer(),
            parent,
            made: None,
        })
    }

    fn create(&self, function: Function, flags: cl_mem_flags) -> cl::Result<Mem> {
        let Create { size, origin, properties, create_type, is_pointer_wrong, .. } = *self;
        let has_host_ptr = (flags & HOST_POINTER != 0) != is_pointer_wrong;
        let host_ptr = if has_host_ptr { self.host_ptr.clone() } else { Pointer::null() };
        let (context, buffer, flags) =
            (self.context.clone(), self.buffer.clone(), memory_flags(flags));
        let region = cl_buffer_region { origin, size };
        let info = match is_pointer_wrong {
            true => Pointer::null().cast(),
            false => Spelled(
                ptr::from_ref(&region).cast(),
                format!("&(cl_buffer_region){{{origin}u, {size}u}}"),
            ),
        };
        // SAFETY: the block is never freed, and is passed only with its own size or less.
        unsafe {
            match function {
                Function::Buffer => create!(clCreateBuffer(context, flags, size, host_ptr)),
                Function::BufferWithProperties => {
                    create!(clCreateBufferWithProperties(
                        context, properties, flags, size, host_ptr
                    ))
                }
                Function::SubBuffer => create!(clCreateSubBuffer(buffer, flags, create_type, info)),
            }
        }
    }

    fn use_parent_with(&mut self, t: &Test<'_>, flags: cl_mem_flags) -> Result {
        self.buffer = kept(t, self.create(Function::Buffer, flags)?);
        Ok(())
    }
}

impl Call for Create {
    fn make(&mut self) -> cl::Result<()> {
        self.create(self.function, self.flags).map(|made| self.made = Some(made))
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        Ok(Some(Create { made: None, ..self }))
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        self.parent.expect(t, "a buffer after a refused call")
    }
}

pub fn cases() -> Vec<Case> {
    let valid = |name, function| ValidCall::new(name, move |t| Create::new(t, function));
    let buffer = valid("clCreateBuffer", Function::Buffer);
    let with_properties = valid("clCreateBufferWithProperties", Function::BufferWithProperties);
    let sub_buffer = valid("clCreateSubBuffer", Function::SubBuffer);
    let unknown_property = Row {
        name: "unknown_property",
        when: "a property is unknown",
        codes: &[CL_INVALID_PROPERTY],
        change: change(|_, call: &mut Create| call.properties = &[CL_DEVICE_NAME as u64, 1, 0]),
        ..row()
    };
    let rows = buffer_rows().into_iter().chain([unknown_property]);
    let with_properties = with_properties.cases("buffer.create_with_properties_error", rows);
    (buffer.cases("buffer.create_error", buffer_rows()).into_iter())
        .chain(with_properties.into_iter().map(|case| case.requires([V3_0])))
        .chain(sub_buffer.cases("buffer.create_sub_buffer_error", sub_buffer_rows()))
        .map(|case| case.family("buffer.create_error"))
        .collect()
}

#[rustfmt::skip]
fn shared_rows(flags_bind: Binds) -> [Row; 4] {
    let pairs = |[a, b, c]: [cl_mem_flags; 3]| with_flags([a | b, a | c, b | c], set_flags);
    [
        Row { name: "zero_size", when: "the size is 0", codes: &[CL_INVALID_BUFFER_SIZE],
              change: change(|_, call: &mut Create| call.size = 0), ..row() },
        Row { name: "unknown_flag", when: "a flag is unknown", codes: VALUE, binds: flags_bind,
              change: with_flags([UNKNOWN_FLAG], set_flags), ..row() },
        Row { name: "kernel_access_flags", when: "flags has two kinds of access by kernels",
              codes: VALUE, binds: flags_bind,
              change: pairs([CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY]), ..row() },
        Row { name: "host_access_flags", when: "flags has two kinds of access by the host",
              codes: VALUE, binds: flags_bind,
              change: pairs([CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS]),
              ..row() },
    ]
}

#[rustfmt::skip]
fn buffer_rows() -> Vec<Row> {
    let context = context_rows(|call: &mut Create| &mut call.context);
    let wrong_pointer = |c: &mut Create, flags| (c.flags, c.is_pointer_wrong) = (flags, true);
    let immutable = WRITABLE.map(|flag| flag | CL_MEM_COPY_HOST_PTR).into_iter()
        .chain([0, CL_MEM_ALLOC_HOST_PTR])
        .map(|flags| flags | CL_MEM_IMMUTABLE_EXT);
    let rows = [
        Row { name: "too_large", when: "size is more than CL_DEVICE_MAX_MEM_ALLOC_SIZE",
              codes: &[CL_INVALID_BUFFER_SIZE],
              change: change(|t, call: &mut Create| set(&mut call.size, too_large(t)?)), ..row() },
        Row { name: "host_ptr_flags",
              when: "flags has CL_MEM_USE_HOST_PTR and another flag for the host pointer",
              codes: VALUE, change: with_flags(
                  [HOST_POINTER, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR], set_flags),
              ..row() },
        Row { name: "immutable_flags", when: "an immutable buffer is writable or gets no contents",
              codes: VALUE, requires: &[IMMUTABLE], change: with_flags(immutable, set_flags),
              ..row() },
        Row { name: "missing_host_ptr", when: "host_ptr is NULL though flags needs it",
              codes: &[CL_INVALID_HOST_PTR],
              change: with_flags([CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR], wrong_pointer),
              ..row() },
        Row { name: "unwanted_host_ptr", when: "host_ptr is given though flags does not use it",
              codes: &[CL_INVALID_HOST_PTR],
              change: with_flags([0, CL_MEM_ALLOC_HOST_PTR], wrong_pointer), ..row() },
    ];
    context.into_iter().chain(shared_rows(Binds::Always)).chain(rows).collect()
}

#[rustfmt::skip]
fn sub_buffer_rows() -> Vec<Row> {
    let buffer = handle_rows(["null_buffer", "wrong_kind_of_buffer"], "buffer",
        &[CL_INVALID_MEM_OBJECT], |call: &mut Create| &mut call.buffer);
    let rows = [
        Row { name: "image", when: "buffer is an image", codes: &[CL_INVALID_MEM_OBJECT],
              requires: &[Requirement::Images], change: change(|t, call: &mut Create| {
                  set(&mut call.buffer, kept(t, image(t.context, [16, 16, 1])?))
              }), ..row() },
        Row { name: "sub_buffer", when: "buffer is a sub-buffer", codes: &[CL_INVALID_MEM_OBJECT],
              change: change(|t, call: &mut Create| {
                  set(&mut call.buffer, kept(t, call.parent.object().sub_buffer(0, BYTES)?))
              }), ..row() },
        Row { name: "host_ptr_flags", when: "flags has a flag for the host pointer", codes: VALUE,
              change: with_flags(
                  [CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR], set_flags),
              ..row() },
        Row { name: "immutable_flags", when: "buffer is immutable and flags allows writing",
              codes: VALUE, requires: &[IMMUTABLE],
              change: in_parents(
                  WRITABLE.map(|it| (CL_MEM_IMMUTABLE_EXT | CL_MEM_COPY_HOST_PTR, it))), ..row() },
        Row { name: "wider_access", when: "flags allows an access that buffer does not",
              codes: VALUE, change: in_parents(access_flags()
                  .flat_map(|parent| access_flags().map(move |flags| (parent, flags)))
                  .filter(|&(parent, flags)| !is_within(flags, parent))), ..row() },
        Row { name: "unknown_type", when: "buffer_create_type is unknown", codes: VALUE,
              change: change(|_, call: &mut Create| call.create_type = CL_DEVICE_NAME), ..row() },
        Row { name: "null_region", when: "buffer_create_info is NULL", codes: VALUE,
              change: change(|_, call: &mut Create| call.is_pointer_wrong = true), ..row() },
        Row { name: "out_of_bounds", when: "the region passes the end of buffer", codes: VALUE,
              change: with_regions(|unit| {
                  vec![(0, 2 * unit + BYTES + 1), (2 * unit, BYTES + 1), (64 * unit, 1)]
              }), ..row() },
        Row { name: "end_overflows", when: "the origin plus the size wraps round", codes: VALUE,
              change: with_regions(|unit| {
                  vec![(unit, 1usize.wrapping_sub(unit)), (unit.wrapping_neg(), unit + 1)]
              }), ..row() },
        Row { name: "misaligned", when: "the origin is aligned for no device of the context",
              codes: &[CL_MISALIGNED_SUB_BUFFER_OFFSET],
              change: with_regions(|unit| vec![(1, BYTES), (unit / 2, BYTES), (unit + 4, BYTES)]),
              ..row() },
    ];
    // No revision lists an error for the flags of a sub-buffer that are invalid in themselves.
    buffer.into_iter().chain(shared_rows(Binds::Never)).chain(rows).collect()
}

fn set_flags(call: &mut Create, flags: cl_mem_flags) {
    call.flags = flags;
}

/// One word, such as `CL_MEM_READ_ONLY+CL_MEM_HOST_NO_ACCESS`.
fn flags_name(flags: cl_mem_flags) -> String {
    memory_flags(flags).1.replace(" | ", "+")
}

/// A variant for each set of memory flags.
pub fn with_flags<C: Call>(
    all: impl IntoIterator<Item = cl_mem_flags>,
    set: fn(&mut C, cl_mem_flags),
) -> Change<C> {
    let all: Vec<cl_mem_flags> = all.into_iter().collect();
    variants(move |v| {
        all.iter().try_for_each(|&it| v.refuses(flags_name(it), |call| set(call, it)))
    })
}

/// A variant for each pair of the flags of a parent and of its sub-buffer.
fn in_parents(pairs: impl IntoIterator<Item = (cl_mem_flags, cl_mem_flags)>) -> Change<Create> {
    let pairs: Vec<(cl_mem_flags, cl_mem_flags)> = pairs.into_iter().collect();
    variants(move |v| {
        pairs.iter().try_for_each(|&(parent, flags)| {
            let name = format!("{}-in-{}", flags_name(flags), flags_name(parent));
            v.refuses(name, |call: &mut Create| {
                call.flags = flags;
                call.use_parent_with(v.t, parent)
            })
        })
    })
}

/// A variant for each origin and size, which follow from the device's alignment. The parent has
/// twice the alignment and [`BYTES`] more.
fn with_regions(regions: fn(usize) -> Vec<(usize, usize)>) -> Change<Create> {
    variants(move |v| {
        regions(alignment_of(v.t.device)?).into_iter().try_for_each(|(origin, size)| {
            let name = format!("origin{origin}-size{size}");
            v.refuses(name, |call: &mut Create| (call.origin, call.size) = (origin, size))
        })
    })
}

fn too_large(t: &Test<'_>) -> Result<usize> {
    let query = named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    let said: Host<cl_ulong> = t.device.info(query)?;
    let most = said.values()[0];
    trace::premise(query.name, || format!("*(cl_ulong *)({}) <= {most}u", said.view().place()));
    let size = usize::try_from(most).ok().and_then(|most| most.checked_add(1));
    size.ok_or_else(|| Stop::Skip("no size_t is above CL_DEVICE_MAX_MEM_ALLOC_SIZE".into()))
}
