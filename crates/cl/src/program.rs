//! Programs and kernels.

use std::ffi::{CStr, c_char};

use bytemuck::Pod;

use crate::arg::{Arg, Bytes, Handles, Null};
use crate::sys::*;
use crate::{Context, Device, Info, Kernel, Mem, Program, Result, call, create, named, trace};

/// An array of one string.
struct Strings<'a> {
    text: &'a CStr,
    pointer: *const c_char,
}

impl Arg<*mut *const c_char> for &Strings<'_> {
    fn raw(&self) -> *mut *const c_char {
        (&raw const self.pointer).cast_mut()
    }

    fn spell(&self) -> String {
        let variable = trace::Variable::new("source");
        trace::statement(|| {
            format!("const char *{variable} =\n{};", trace::c_string(self.text.to_bytes()))
        });
        format!("&{variable}")
    }
}

impl Program {
    pub fn from_source(context: &Context, text: &CStr) -> Result<Program> {
        let strings = Strings { text, pointer: text.as_ptr() };
        // SAFETY: one NUL-terminated string is passed.
        unsafe { create!(clCreateProgramWithSource(context, 1, &strings, Null)) }
    }

    pub fn build(&self, device: &Device, options: &CStr) -> Result<()> {
        let devices = Handles::of(&[device]);
        // SAFETY: the list holds one device, and there is no callback.
        unsafe { call!(clBuildProgram(self, 1, &devices, options, Null, Null)) }
    }

    pub fn build_log(&self, device: &Device) -> Result<String> {
        (self, device).text(named!(CL_PROGRAM_BUILD_LOG))
    }

    pub fn kernel(&self, name: &CStr) -> Result<Kernel> {
        // SAFETY: the name is NUL-terminated.
        unsafe { create!(clCreateKernel(self, name)) }
    }
}

impl Kernel {
    pub fn set_value<T: Pod>(&self, index: cl_uint, value: &T) -> Result<()> {
        // SAFETY: the size is that of the value.
        unsafe {
            call!(clSetKernelArg(self, index, size_of::<T>(), Bytes(bytemuck::bytes_of(value))))
        }
    }

    pub fn set_memory(&self, index: cl_uint, memory: &Mem) -> Result<()> {
        let value = Handles::of(&[memory]);
        // SAFETY: the size is that of the one handle.
        unsafe { call!(clSetKernelArg(self, index, size_of::<cl_mem>(), &value)) }
    }
}
