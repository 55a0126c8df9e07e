//! Programs and kernels.

use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::OnceLock;

use bytemuck::Pod;

use crate::arg::{Arg, Bytes, Handles, Null, Spelled};
use crate::sys::*;
use crate::{
    Context, Device, Host, Info, Kernel, Mem, Program, Result, Sampler, call, create, named,
    plausible, trace,
};

static ADDED_OPTIONS: OnceLock<String> = OnceLock::new();

/// Has `options` follow those of each later [`Program::build`] in this process.
pub fn add_build_options(options: &str) {
    ADDED_OPTIONS.get_or_init(|| options.into());
}

/// `own`, followed by those of [`add_build_options`].
pub fn with_added_options(own: &CStr) -> CString {
    let Some(added) = ADDED_OPTIONS.get() else { return own.into() };
    let all = [own.to_bytes(), b" ", added.as_bytes()].concat();
    CString::new(all.trim_ascii_start()).expect("a command line holds no NUL")
}

/// An array of strings or binaries, each followed by a NUL. An empty array is `NULL`.
pub struct Strings {
    strings: Vec<Vec<u8>>,
    pointers: Vec<*const u8>,
}

impl Strings {
    pub fn of(strings: &[impl AsRef<[u8]>]) -> Self {
        let strings: Vec<Vec<u8>> = strings.iter().map(|s| [s.as_ref(), &[0]].concat()).collect();
        Strings { pointers: strings.iter().map(|string| string.as_ptr()).collect(), strings }
    }
}

impl<T> Arg<*mut *const T> for &Strings {
    fn raw(&self) -> *mut *const T {
        if self.pointers.is_empty() {
            ptr::null_mut()
        } else {
            self.pointers.as_ptr().cast_mut().cast()
        }
    }

    fn spell(&self) -> String {
        let declare = |string: &Vec<u8>| {
            let (variable, text) = (trace::Variable::new("source"), &string[..string.len() - 1]);
            trace::statement(|| format!("const char *{variable} =\n{};", trace::c_string(text)));
            variable
        };
        let variables: Vec<trace::Variable> = self.strings.iter().map(declare).collect();
        format!("(void *){}", trace::c_array("const char *", variables.iter()))
    }
}

impl Program {
    pub fn from_source(context: &Context, text: &CStr) -> Result<Program> {
        let strings = Strings::of(&[text.to_bytes()]);
        // SAFETY: one NUL-terminated string is passed.
        unsafe { create!(clCreateProgramWithSource(context, 1, &strings, Null)) }
    }

    pub fn from_binary(context: &Context, device: &Device, binary: &[u8]) -> Result<Program> {
        let (devices, binaries) = (Handles::of(&[device]), Strings::of(&[binary]));
        let lengths: &[usize] = &[binary.len()];
        // SAFETY: each list holds one entry.
        unsafe {
            create!(clCreateProgramWithBinary(context, 1, &devices, lengths, &binaries, Null))
        }
    }

    pub fn from_il(context: &Context, module: &[u8]) -> Result<Program> {
        // SAFETY: the length is that of the module.
        unsafe { create!(clCreateProgramWithIL(context, Bytes(module), module.len())) }
    }

    /// A new program, from the binary of this one, which must have one device. A recording asks
    /// for the binary afresh, so that it shows when a driver is mended.
    pub fn reloaded(&self, context: &Context, device: &Device) -> Result<Program> {
        let query = named!(CL_PROGRAM_BINARY_SIZES);
        let size: Host<usize> = self.info(query)?;
        plausible::check(query.name, size.view().cast(), plausible::BINARY_BYTES)?;
        let mut binary: Vec<u8> = vec![0; size.values()[0]];
        let (mut start, variable) = (binary.as_mut_ptr(), trace::Variable::new("binary"));
        let place = size.view().place();
        trace::statement(|| {
            format!("unsigned char *{variable} = host_block(*(size_t *)({place}));")
        });
        let (list, spelling) = (&raw mut start, format!("(void *)&{variable}"));
        let devices = Handles::of(&[device]);
        // SAFETY: each list holds one entry, and the binary has the size that the driver gave.
        unsafe {
            let room = Spelled(list.cast(), spelling.clone());
            self.raw_info(named!(CL_PROGRAM_BINARIES), size_of::<usize>(), room, Null)?;
            let (lengths, binaries) = (size.const_pointer(), Spelled(list.cast(), spelling));
            create!(clCreateProgramWithBinary(context, 1, &devices, lengths, binaries, Null))
        }
    }

    pub fn build(&self, device: &Device, options: &CStr) -> Result<()> {
        let (devices, options) = (Handles::of(&[device]), with_added_options(options));
        // SAFETY: the list holds one device, and there is no callback.
        unsafe { call!(clBuildProgram(self, 1, &devices, options.as_c_str(), Null, Null)) }
    }

    pub fn build_for_all(&self, options: &CStr) -> Result<()> {
        let options = with_added_options(options);
        // SAFETY: there is no list and no callback.
        unsafe { call!(clBuildProgram(self, 0, Null, options.as_c_str(), Null, Null)) }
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
        self.set_bytes(index, bytemuck::bytes_of(value))
    }

    pub fn set_bytes(&self, index: cl_uint, value: &[u8]) -> Result<()> {
        // SAFETY: the size is that of the value.
        unsafe { call!(clSetKernelArg(self, index, value.len(), Bytes(value))) }
    }

    pub fn set_local(&self, index: cl_uint, bytes: usize) -> Result<()> {
        // SAFETY: no value is passed.
        unsafe { call!(clSetKernelArg(self, index, bytes, Null)) }
    }

    pub fn set_sampler(&self, index: cl_uint, sampler: &Sampler) -> Result<()> {
        let value = Handles::of(&[sampler]);
        // SAFETY: the size is that of the one handle.
        unsafe { call!(clSetKernelArg(self, index, size_of::<cl_sampler>(), &value)) }
    }

    pub fn set_memory(&self, index: cl_uint, memory: &Mem) -> Result<()> {
        let value = Handles::of(&[memory]);
        // SAFETY: the size is that of the one handle.
        unsafe { call!(clSetKernelArg(self, index, size_of::<cl_mem>(), &value)) }
    }
}
