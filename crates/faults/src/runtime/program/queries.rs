//! Wrong answers about programs.

use std::ffi::{CStr, c_void};
use std::slice;
use std::sync::atomic::{AtomicBool, Ordering};

use cl::Table;
use cl::sys::*;

use crate::api::change_device_info;
use crate::intercept::intercept;

/// Lets `change` see the bytes of each answer to a query about a build.
fn change_build_info(table: &mut Table, changed: cl_program_build_info, change: fn(*mut c_void)) {
    intercept!(
        table.clGetProgramBuildInfo,
        |next, program, device, query, size, value, size_ret| {
            let status = next(program, device, query, size, value, size_ret);
            if status == CL_SUCCESS && query == changed && !value.is_null() {
                change(value);
            }
            status
        }
    );
}

/// # Safety
/// `value` must point to a `T`.
unsafe fn swap_answer<T: PartialEq>(value: *mut c_void, from: T, to: T) {
    // SAFETY: passed on to the caller.
    let value: &mut T = unsafe { &mut *value.cast() };
    if *value == from {
        *value = to;
    }
}

pub fn library_is_called_an_object(table: &mut Table, _: &str) {
    // SAFETY: the driver has just written a binary type.
    change_build_info(table, CL_PROGRAM_BINARY_TYPE, |value| unsafe {
        swap_answer(value, CL_PROGRAM_BINARY_TYPE_LIBRARY, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT)
    });
}

pub fn failed_build_has_no_status(table: &mut Table, _: &str) {
    // SAFETY: the driver has just written a status.
    change_build_info(table, CL_PROGRAM_BUILD_STATUS, |value| unsafe {
        swap_answer(value, CL_BUILD_ERROR, CL_BUILD_NONE)
    });
}

pub fn unload_forgets_options(table: &mut Table, _: &str) {
    static IS_UNLOADED: AtomicBool = AtomicBool::new(false);
    intercept!(table.clUnloadPlatformCompiler, |next, platform| {
        IS_UNLOADED.store(true, Ordering::Relaxed);
        next(platform)
    });
    change_build_info(table, CL_PROGRAM_BUILD_OPTIONS, |value| {
        if IS_UNLOADED.load(Ordering::Relaxed) {
            // SAFETY: the driver has just written a string.
            unsafe { *value.cast::<u8>() = 0 };
        }
    });
}

/// Lets `change` rewrite the list of a program's kernels, at the same length.
fn change_kernel_names(table: &mut Table, change: fn(&str) -> String) {
    intercept!(table.clGetProgramInfo, |next, program, query, size, value, size_ret| {
        let status = next(program, query, size, value, size_ret);
        if status == CL_SUCCESS && query == CL_PROGRAM_KERNEL_NAMES && !value.is_null() {
            let changed = change(&CStr::from_ptr(value.cast()).to_string_lossy());
            value.cast::<u8>().copy_from(changed.as_ptr(), changed.len());
        }
        status
    });
}

pub fn kernel_names_have_a_space(table: &mut Table, _: &str) {
    change_kernel_names(table, |names| names.replace(';', " "));
}

/// The answer comes from a copy of 256 bytes.
pub fn long_kernel_name_is_cut(table: &mut Table, _: &str) {
    intercept!(table.clGetKernelInfo, |next, kernel, query, size, value, size_ret| {
        let status = next(kernel, query, size, value, size_ret);
        let is_name = status == CL_SUCCESS && query == CL_KERNEL_FUNCTION_NAME && !value.is_null();
        if is_name && size > 256 {
            *value.cast::<u8>().add(255) = 0;
        }
        status
    });
}

pub fn kernel_count_is_the_room(table: &mut Table, _: &str) {
    intercept!(table.clCreateKernelsInProgram, |next, program, room, kernels, count| {
        let status = next(program, room, kernels, count);
        if status == CL_SUCCESS && room > 0 && !count.is_null() {
            *count = room;
        }
        status
    });
}

/// No order of kernels is promised.
pub fn kernels_come_reversed(table: &mut Table, _: &str) {
    change_kernel_names(table, |names| names.rsplit(';').collect::<Vec<&str>>().join(";"));
    intercept!(table.clCreateKernelsInProgram, |next, program, room, kernels, count| {
        let mut made: cl_uint = 0;
        let status = next(program, room, kernels, &mut made);
        if status == CL_SUCCESS && !kernels.is_null() {
            slice::from_raw_parts_mut(kernels, made as usize).reverse();
        }
        if let (CL_SUCCESS, Some(count)) = (status, count.as_mut()) {
            *count = made;
        }
        status
    });
}

pub fn new_program_is_called_executable(table: &mut Table, _: &str) {
    // SAFETY: the driver has just written a binary type.
    change_build_info(table, CL_PROGRAM_BINARY_TYPE, |value| unsafe {
        swap_answer(value, CL_PROGRAM_BINARY_TYPE_NONE, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
    });
}

/// The parameter is the count: 1 as if only the parent of sub-devices were kept, 0 as if only
/// devices with a binary were counted.
pub fn program_miscounts_devices(table: &mut Table, count: &str) {
    let count: cl_uint = count.parse().expect("the parameter is a number");
    intercept!(table.clGetProgramInfo, |next, program, query, size, value, size_ret| {
        let status = next(program, query, size, value, size_ret);
        if status == CL_SUCCESS && query == CL_PROGRAM_NUM_DEVICES && !value.is_null() {
            *value.cast::<cl_uint>() = count;
        }
        status
    });
}

/// A source has no module, but the answer is that for an empty string.
pub fn absent_module_is_a_string(table: &mut Table, _: &str) {
    intercept!(table.clGetProgramInfo, |next, program, query, size, value, size_ret| {
        let status = next(program, query, size, value, size_ret);
        if let (CL_SUCCESS, CL_PROGRAM_IL, Some(size)) = (status, query, size_ret.as_mut()) {
            *size = 1.max(*size);
        }
        status
    });
}

/// The first version in the list is given a name of another language.
pub fn language_list_misnames(table: &mut Table, _: &str) {
    change_device_info::<[u8; 16]>(table, CL_DEVICE_OPENCL_C_ALL_VERSIONS, |entry| {
        entry[size_of::<cl_version>() + "OpenCL".len()] = b'-';
    });
}

pub fn compatible_language_is_1_1(table: &mut Table, _: &str) {
    change_device_info::<[u8; 12]>(table, CL_DEVICE_OPENCL_C_VERSION, |text| {
        *text = *b"OpenCL C 1.1"
    });
}

pub fn extensions_parted_by_a_tab(table: &mut Table, _: &str) {
    change_device_info::<[u8; 64]>(table, CL_DEVICE_EXTENSIONS, |start| {
        start.iter_mut().filter(|byte| **byte == b' ').for_each(|byte| *byte = b'\t');
    });
}
