//! The `clGet…Info` functions, behind one trait.

use std::any::TypeId;
use std::ffi::c_void;

use bytemuck::Pod;

use crate::arg::{Arg, Named, Null, Pointer};
use crate::sys::*;
use crate::{
    Context, Device, Event, Host, Kernel, Mem, Platform, Program, Queue, Result, Sampler, call,
    plausible,
};

/// The string in an answer, up to its first NUL.
pub fn text_of(answer: &[u8]) -> String {
    String::from_utf8_lossy(answer.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

/// The names and versions in an array of `cl_name_version`.
pub fn versioned_names(answer: &[u8]) -> Vec<(String, cl_version)> {
    let entry = |entry: &[u8]| {
        let (version, name) = entry.split_at(size_of::<cl_version>());
        (text_of(name), bytemuck::pod_read_unaligned(version))
    };
    answer.chunks_exact(size_of::<cl_name_version>()).map(entry).collect()
}

/// Whether the answer is one `size_t`. To read it as a `u64` goes wrong only in a 32-bit build.
fn gives_size(query: cl_uint) -> bool {
    matches!(
        query,
        CL_DEVICE_MAX_WORK_GROUP_SIZE
            | CL_DEVICE_IMAGE2D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH
            | CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
            | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
            | CL_DEVICE_MAX_PARAMETER_SIZE
            | CL_DEVICE_PRINTF_BUFFER_SIZE
            | CL_DEVICE_PROFILING_TIMER_RESOLUTION
            | CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
            | CL_MEM_SIZE
            | CL_MEM_OFFSET
            | CL_IMAGE_ELEMENT_SIZE..=CL_IMAGE_ARRAY_SIZE
            | CL_PROGRAM_NUM_KERNELS
            | CL_KERNEL_WORK_GROUP_SIZE
            | CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    )
}

/// Something that answers queries.
pub trait Info {
    /// # Safety
    /// `value` must be null or have room for `size` bytes; `size_ret` must be null or writable.
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> Result<()>;

    /// An answer of one value, where a check can find it.
    fn info<T: Pod>(&self, query: Named<cl_uint>) -> Result<Host<T>> {
        let is_ulong = TypeId::of::<T>() == TypeId::of::<u64>();
        debug_assert!(!(is_ulong && gives_size(query.value)), "{} is a usize", query.name);
        let mut value = Host::new(1);
        // SAFETY: the block holds one `T`.
        unsafe { self.raw_info(query, size_of::<T>(), value.pointer(), Null) }?;
        Ok(value)
    }

    /// An answer of one value, to act on. It is an error unless it is [`plausible`].
    fn get<T: Pod>(&self, query: Named<cl_uint>) -> Result<T> {
        let answer: Host<T> = self.info(query)?;
        if let Some(range) = plausible::range_of(query.value) {
            plausible::check(query.name, answer.view().cast(), range)?;
        }
        Ok(answer.values()[0])
    }

    /// The size in bytes that the driver gives for an answer.
    fn info_size(&self, query: Named<cl_uint>) -> Result<Host<usize>> {
        let mut size = Host::of(&[0]);
        // SAFETY: no value is asked for.
        unsafe { self.raw_info(query, 0, Null, size.pointer()) }?;
        let what = format_args!("the size of {}", query.name);
        plausible::check(what, size.view().cast(), plausible::ANSWER_BYTES)?;
        Ok(size)
    }

    /// An answer that is an array.
    fn info_list<T: Pod>(&self, query: Named<cl_uint>) -> Result<Host<T>> {
        let (mut values, size) = Host::of_size(&self.info_size(query)?, 0);
        if size.0 > 0 {
            // SAFETY: the block holds at least `size` bytes.
            unsafe { self.raw_info(query, size, values.pointer(), Null) }?;
        }
        Ok(values)
    }

    /// An answer that is a string, up to its first NUL.
    fn text(&self, query: Named<cl_uint>) -> Result<String> {
        Ok(text_of(self.info_list::<u8>(query)?.values()))
    }
}

macro_rules! info {
    ($($object:ty: $function:ident($($part:tt),*);)*) => {$(
        impl Info for $object {
            unsafe fn raw_info(
                &self,
                query: Named<cl_uint>,
                size: impl Arg<usize>,
                value: impl Arg<*mut c_void>,
                size_ret: impl Arg<*mut usize>,
            ) -> Result<()> {
                info!(@call self, $function($($part),*), query, size, value, size_ret)
            }
        }
    )*};
    (@call $this:ident, $function:ident(), $($rest:ident),*) => {
        // SAFETY: the object is alive; the rest is passed on to the caller.
        unsafe { call!($function($this, $($rest),*)) }
    };
    (@call $this:ident, $function:ident($($part:tt),+), $($rest:ident),*) => {
        // SAFETY: as above.
        unsafe { call!($function($($this.$part,)+ $($rest),*)) }
    };
}

info! {
    Platform: clGetPlatformInfo();
    Device: clGetDeviceInfo();
    Context: clGetContextInfo();
    Queue: clGetCommandQueueInfo();
    Mem: clGetMemObjectInfo();
    Program: clGetProgramInfo();
    Kernel: clGetKernelInfo();
    Sampler: clGetSamplerInfo();
    Event: clGetEventInfo();
    (&Program, &Device): clGetProgramBuildInfo(0, 1);
    (&Kernel, &Device): clGetKernelWorkGroupInfo(0, 1);
}

/// The profiling queries of an event.
pub struct Profiling<'a>(pub &'a Event);

info! {
    Profiling<'_>: clGetEventProfilingInfo(0);
}

/// The queries of one parameter of a kernel.
pub struct ArgInfo(pub Pointer, pub cl_uint);

impl Info for ArgInfo {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { call!(clGetKernelArgInfo(self.0.clone(), self.1, query, size, value, size_ret)) }
    }
}
