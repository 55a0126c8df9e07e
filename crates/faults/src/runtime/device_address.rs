//! Faults in `cl_ext_buffer_device_address`.

use std::ffi::{CStr, c_void};
use std::mem;
use std::sync::OnceLock;

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Pocl7, on};

type Set = unsafe extern "C" fn(cl_kernel, cl_uint, cl_ulong) -> cl_int;
/// Gets the address, and a call of the driver's function with any other.
type Hook = fn(cl_ulong, &dyn Fn(cl_ulong) -> cl_int) -> cl_int;

/// Puts `hook` in front of `clSetKernelArgDevicePointerEXT`.
fn on_set_argument(table: &mut Table, hook: Hook) {
    static HOOKED: OnceLock<(Set, Hook)> = OnceLock::new();
    unsafe extern "C" fn enter(kernel: cl_kernel, index: cl_uint, address: cl_ulong) -> cl_int {
        let (next, hook) = HOOKED.get().expect("it is set before this function is handed out");
        // SAFETY: the kernel is the caller's.
        hook(address, &|address| unsafe { next(kernel, index, address) })
    }
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        let found = next(platform, name);
        if found.is_null() || CStr::from_ptr(name) != c"clSetKernelArgDevicePointerEXT" {
            return found;
        }
        HOOKED.get_or_init(|| (mem::transmute::<*mut c_void, Set>(found), hook));
        enter as *mut c_void
    });
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("device_pointer_is_aligned_down", |table, _| {
        on_set_argument(table, |address, set| set(address & !7))
    })
    .tried(&[on(Pocl7, "buffer.device_address.argument")]),
    // As revision 1.0.0 allowed.
    Fault::bug("null_device_pointer_is_refused", |table, _| {
        on_set_argument(table, |address, set| match address {
            0 => CL_INVALID_ARG_VALUE,
            _ => set(address),
        })
    })
    .tried(&[on(Pocl7, "buffer.device_address.wild_pointer")]),
    Fault::bug("device_pointer_errors_blame_the_value", |table, _| {
        on_set_argument(table, |address, set| match set(address) {
            CL_INVALID_ARG_INDEX => CL_INVALID_ARG_VALUE,
            status => status,
        })
    })
    .tried(&[on(Pocl7, "buffer.device_address_argument_error.index")]),
    Fault::bug("device_address_is_before_the_data", |table, _| {
        intercept!(table.clGetMemObjectInfo, |next, memory, query, size, value, size_ret| {
            let status = next(memory, query, size, value, size_ret);
            if query == CL_MEM_DEVICE_ADDRESS_EXT && status == CL_SUCCESS && !value.is_null() {
                *value.cast::<cl_ulong>() -= 128;
            }
            status
        });
    })
    .tried(&[on(
        Pocl7,
        "buffer.device_address.fixed buffer.device_address.sub_buffer buffer.device_address.svm",
    )]),
    Fault::bug("one_indirect_device_pointer_at_most", |table, _| {
        intercept!(table.clSetKernelExecInfo, |next, kernel, name, size, value| {
            let is_refused =
                name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT && size != size_of::<cl_ulong>();
            if is_refused { CL_INVALID_VALUE } else { next(kernel, name, size, value) }
        });
    })
    .tried(&[on(Pocl7, "buffer.device_address.indirect")]),
    Fault::bug("plain_buffer_has_no_address_query", |table, _| {
        intercept!(table.clGetMemObjectInfo, |next, memory, query, size, value, size_ret| {
            match next(memory, query, size, value, size_ret) {
                CL_INVALID_OPERATION => CL_INVALID_VALUE,
                status => status,
            }
        });
    })
    .tried(&[on(Pocl7, "buffer.device_address_query_error.plain_buffer")]),
];
