//! Faults in what kernels say of themselves.

use std::ffi::{CStr, c_void};
use std::slice;
use std::sync::OnceLock;

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;

fn change_group_info<T: 'static>(
    table: &mut Table,
    changed: cl_kernel_work_group_info,
    change: fn(&mut T),
) {
    intercept!(
        table.clGetKernelWorkGroupInfo,
        |next, kernel, device, query, size, value, size_ret| {
            let status = next(kernel, device, query, size, value, size_ret);
            if status == CL_SUCCESS && query == changed && !value.is_null() {
                change(&mut *value.cast());
            }
            status
        }
    );
}

pub fn local_memory_size_in_words(table: &mut Table, _: &str) {
    change_group_info(table, CL_KERNEL_LOCAL_MEM_SIZE, |bytes: &mut cl_ulong| *bytes /= 4);
}

pub fn required_size_defaults_to_ones(table: &mut Table, _: &str) {
    change_group_info(table, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, |sides: &mut [usize; 3]| {
        *sides = sides.map(|side| side.max(1))
    });
}

pub fn required_size_is_reversed(table: &mut Table, _: &str) {
    change_group_info(table, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, |sides: &mut [usize; 3]| {
        sides.reverse()
    });
}

pub fn arg_info_forgets_volatile(table: &mut Table, _: &str) {
    intercept!(table.clGetKernelArgInfo, |next, kernel, index, query, size, value, size_ret| {
        let status = next(kernel, index, query, size, value, size_ret);
        if status == CL_SUCCESS && query == CL_KERNEL_ARG_TYPE_QUALIFIER && !value.is_null() {
            *value.cast::<cl_bitfield>() &= !cl_bitfield::from(CL_KERNEL_ARG_TYPE_VOLATILE);
        }
        status
    });
}

fn change_kernel_info(table: &mut Table, changed: cl_kernel_info, change: fn(&mut [u8])) {
    intercept!(table.clGetKernelInfo, |next, kernel, query, size, value, size_ret| {
        let status = next(kernel, query, size, value, size_ret);
        if status == CL_SUCCESS && query == changed && !value.is_null() {
            change(slice::from_raw_parts_mut(value.cast(), size));
        }
        status
    });
}

pub fn attributes_joined_by_commas(table: &mut Table, _: &str) {
    change_kernel_info(table, CL_KERNEL_ATTRIBUTES, |text| {
        text.iter_mut().filter(|byte| **byte == b' ').for_each(|byte| *byte = b',')
    });
}

pub fn argument_count_is_last_index(table: &mut Table, _: &str) {
    change_kernel_info(table, CL_KERNEL_NUM_ARGS, |bytes| bytes[0] = bytes[0].saturating_sub(1));
}

/// The parameter is the query, in hexadecimal.
pub fn sub_group_answers_one_more(table: &mut Table, changed: &str) {
    let changed = cl_uint::from_str_radix(changed, 16).expect("a query");
    intercept!(
        table.clGetKernelSubGroupInfo,
        |next, kernel, device, query, input_size, input, size, value, size_ret| {
            let status = next(kernel, device, query, input_size, input, size, value, size_ret);
            if status == CL_SUCCESS && query == changed && !value.is_null() {
                *value.cast::<usize>() += 1;
            }
            status
        }
    );
}

pub fn suggestion_is_halved(table: &mut Table, _: &str) {
    static NEXT: OnceLock<clGetKernelSuggestedLocalWorkSizeKHR_fn> = OnceLock::new();
    unsafe extern "system" fn suggest(
        queue: cl_command_queue,
        kernel: cl_kernel,
        dimensions: cl_uint,
        offset: *const usize,
        global: *const usize,
        local: *mut usize,
    ) -> cl_int {
        let next =
            NEXT.get().copied().flatten().expect("it is set before this function is handed out");
        // SAFETY: the arguments are the caller's, and a success has written the first side.
        unsafe {
            let status = next(queue, kernel, dimensions, offset, global, local);
            if status == CL_SUCCESS && (*local).is_multiple_of(2) {
                *local /= 2;
            }
            status
        }
    }
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        let found = next(platform, name);
        if found.is_null() || CStr::from_ptr(name) != c"clGetKernelSuggestedLocalWorkSizeKHR" {
            return found;
        }
        NEXT.get_or_init(|| {
            std::mem::transmute::<*mut c_void, clGetKernelSuggestedLocalWorkSizeKHR_fn>(found)
        });
        suggest as *mut c_void
    });
}
