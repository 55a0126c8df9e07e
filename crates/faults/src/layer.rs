//! The two functions through which an ICD loader takes a layer in.

use std::ffi::c_void;

use cl::Table;
use cl::sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use cl::sys::{CL_INVALID_VALUE, CL_SUCCESS, cl_int, cl_uint};

const ENTRIES: usize = size_of::<Table>() / size_of::<usize>();

/// # Safety
/// As for any query.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    query: cl_uint,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    if query != CL_LAYER_API_VERSION || (!value.is_null() && size < size_of::<cl_uint>()) {
        return CL_INVALID_VALUE;
    }
    // SAFETY: each pointer is null or has room.
    unsafe {
        if let Some(value) = value.cast::<cl_uint>().as_mut() {
            *value = CL_LAYER_API_VERSION_100;
        }
        if let Some(size_ret) = size_ret.as_mut() {
            *size_ret = size_of::<cl_uint>();
        }
    }
    CL_SUCCESS
}

/// # Safety
/// `below` must have `entries` entries, and the other two must be writable.
#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    entries: cl_uint,
    below: *const Table,
    entries_ret: *mut cl_uint,
    table_ret: *mut *const Table,
) -> cl_int {
    let shared = ENTRIES.min(entries as usize);
    // SAFETY: a table is an array of nullable pointers, of which an older loader has fewer.
    unsafe {
        let table: &mut Table = Box::leak(Box::new(std::mem::zeroed()));
        below.cast::<usize>().copy_to((&raw mut *table).cast(), shared);
        crate::install_requested(table);
        (*entries_ret, *table_ret) = (shared as cl_uint, table);
    }
    CL_SUCCESS
}
