//! Faults in `cl_ext_buffer_device_address`.

use cl::sys::*;

use crate::Fault;
use crate::extensions::found::intercept_found;
use crate::intercept::intercept;
use crate::trial::{Pocl7, on};

/// Puts `$hook` in front of `clSetKernelArgDevicePointerEXT`. It gets the address, and a call of
/// the driver's function with any other.
macro_rules! on_set_argument {
    ($table:ident, $hook:expr) => {
        intercept_found!($table, clSetKernelArgDevicePointerEXT: clSetKernelArgDevicePointerEXT_fn,
            |next, kernel, index, address| {
                let hook: fn(cl_ulong, &dyn Fn(cl_ulong) -> cl_int) -> cl_int = $hook;
                hook(address, &|address| next(kernel, index, address))
            })
    };
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("device_pointer_is_aligned_down", |table, _| {
        on_set_argument!(table, |address, set| set(address & !7))
    })
    .tried(&[on(Pocl7, "buffer.device_address.argument")]),
    // As revision 1.0.0 allowed.
    Fault::bug("null_device_pointer_is_refused", |table, _| {
        on_set_argument!(table, |address, set| match address {
            0 => CL_INVALID_ARG_VALUE,
            _ => set(address),
        })
    })
    .tried(&[on(Pocl7, "buffer.device_address.wild_pointer")]),
    Fault::bug("device_pointer_errors_blame_the_value", |table, _| {
        on_set_argument!(table, |address, set| match set(address) {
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
