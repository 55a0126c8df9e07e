//! Arguments as plain values, so that a table can choose or spoil them.

use std::ffi::c_void;
use std::ops::Range;
use std::{ptr, slice};

use harness::cl::arg::{Arg, Named, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, Created, Made, Mem, View, create, named, trace};

/// An object or a host address.
pub type Handle = Spelled<*mut c_void>;

/// A bit that neither the specification nor a registered extension gives a meaning.
pub const UNKNOWN_FLAG: cl_bitfield = 1 << 55;

const MEMORY_FLAGS: [Named<cl_mem_flags>; 9] = [
    named!(CL_MEM_READ_WRITE),
    named!(CL_MEM_WRITE_ONLY),
    named!(CL_MEM_READ_ONLY),
    named!(CL_MEM_USE_HOST_PTR),
    named!(CL_MEM_ALLOC_HOST_PTR),
    named!(CL_MEM_COPY_HOST_PTR),
    named!(CL_MEM_HOST_WRITE_ONLY),
    named!(CL_MEM_HOST_READ_ONLY),
    named!(CL_MEM_HOST_NO_ACCESS),
];

pub fn handle(object: impl Arg<*mut c_void>) -> Handle {
    Spelled(object.raw(), object.spell())
}

pub fn null() -> Handle {
    Spelled(ptr::null_mut(), "NULL".into())
}

pub fn offset_by(address: &Handle, bytes: usize) -> Handle {
    Spelled(address.0.wrapping_byte_add(bytes), format!("((char *){} + {bytes})", address.1))
}

pub fn read_only(address: Handle) -> Spelled<*const c_void> {
    Spelled(address.0.cast_const(), address.1)
}

/// An empty list is `NULL`.
pub fn list(c_type: &str, handles: &[Handle]) -> Spelled<*const *mut c_void> {
    // A driver that wrongly accepts a spoiled call may keep the list.
    let raw: Vec<*mut c_void> = handles.iter().map(|handle| handle.0).collect();
    let start = if raw.is_empty() { ptr::null() } else { raw.leak().as_ptr() };
    Spelled(start, trace::c_array(c_type, handles.iter().map(|handle| &handle.1)))
}

pub fn boolean(value: bool) -> Named<cl_bool> {
    if value { named!(CL_TRUE) } else { named!(CL_FALSE) }
}

/// The word for a blocking mode in the name of a variant.
pub fn mode(is_blocking: bool) -> &'static str {
    if is_blocking { "blocking" } else { "non_blocking" }
}

/// Spells by name the flags that every set of headers has.
pub fn memory_flags(flags: cl_mem_flags) -> Spelled<cl_mem_flags> {
    let named = MEMORY_FLAGS.iter().filter(|flag| flags & flag.value != 0);
    let rest = named.clone().fold(flags, |rest, flag| rest & !flag.value);
    let mut words: Vec<String> = named.map(|flag| flag.name.into()).collect();
    if rest != 0 || words.is_empty() {
        words.push(format!("{rest:#x}"));
    }
    Spelled(flags, words.join(" | "))
}

/// # Safety
/// `host` must be null, or hold `bytes` bytes for as long as `flags` asks.
pub unsafe fn buffer(
    context: &Context,
    flags: cl_mem_flags,
    bytes: usize,
    host: Handle,
) -> cl::Result<Mem> {
    // SAFETY: passed on to the caller.
    unsafe { create!(clCreateBuffer(context, memory_flags(flags), bytes, host)) }
}

/// `&(cl_buffer_region){origin, size}`.
pub fn region(region: &cl_buffer_region) -> Spelled<*const c_void> {
    let spelling = format!("&(cl_buffer_region){{{}u, {}u}}", region.origin, region.size);
    Spelled(ptr::from_ref(region).cast(), spelling)
}

pub fn sub_buffer(parent: &Mem, flags: cl_mem_flags, bytes: Range<usize>) -> cl::Result<Mem> {
    let place = cl_buffer_region { origin: bytes.start, size: bytes.len() };
    let kind = named!(CL_BUFFER_CREATE_TYPE_REGION);
    // SAFETY: the region outlives the call.
    unsafe { create!(clCreateSubBuffer(parent, memory_flags(flags), kind, region(&place))) }
}

/// What a map call returns, where its owner unmaps it by itself.
pub struct Mapped(Made);

impl Created for Mapped {
    const C_TYPE: &str = "unsigned char *";
    const STEM: &str = "mapped";

    unsafe fn adopt(made: Made) -> Self {
        Mapped(made)
    }
}

impl Mapped {
    pub fn address(&self) -> Handle {
        Spelled(self.0.raw, self.0.variable.to_string())
    }

    /// # Safety
    /// Everything up to the end of `bytes` must be mapped.
    pub unsafe fn view(&self, bytes: Range<usize>) -> View<'_, u8> {
        // SAFETY: passed on to the caller.
        let values = unsafe { slice::from_raw_parts(self.0.raw.cast(), bytes.end) };
        View::new(values, self.0.variable).slice(bytes)
    }

    /// # Safety
    /// These bytes must be mapped for writing.
    pub unsafe fn write(&self, offset: usize, bytes: &[u8]) {
        let to = offset_by(&self.address(), offset);
        trace::statement(|| format!("memcpy({}, {}, {});", to.1, trace::data(bytes), bytes.len()));
        // SAFETY: passed on to the caller.
        unsafe { to.0.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) }
    }
}

/// An address differs in a reproducer, so it is compared there by name. Each side is a value and
/// a C expression.
pub fn expect_address(
    t: &harness::Test<'_>,
    what: &str,
    found: &Handle,
    expected: &Handle,
) -> harness::Result {
    let complaint = format_args!("{what}: expected {:?}, found {:?}", expected.0, found.0);
    t.expect_that(complaint, found.0 == expected.0, || {
        format!("(void *){} == (void *){}", found.1, expected.1)
    })
}
