//! The two functions through which an ICD loader takes a layer in.

use std::ffi::c_void;

use cl::Table;
use cl::sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use cl::sys::{CL_INVALID_VALUE, CL_SUCCESS, cl_int, cl_uint};

const ENTRIES: usize = size_of::<Table>() / size_of::<usize>();

/// Makes the invoking `cdylib` a layer. `$patch` is a `fn(&mut Table)`, which gets the functions
/// below the layer to change.
#[macro_export]
macro_rules! layer {
    ($patch:path) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn clGetLayerInfo(
            query: u32,
            size: usize,
            value: *mut ::std::ffi::c_void,
            size_ret: *mut usize,
        ) -> i32 {
            // SAFETY: the loader's own call.
            unsafe { $crate::layer::info(query, size, value, size_ret) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "system" fn clInitLayer(
            entries: u32,
            below: *const $crate::Table,
            entries_ret: *mut u32,
            table_ret: *mut *const $crate::Table,
        ) -> i32 {
            // SAFETY: the loader's own call.
            unsafe { $crate::layer::init($patch, entries, below, entries_ret, table_ret) }
        }
    };
}

/// # Safety
/// As for any query.
pub unsafe fn info(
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
pub unsafe fn init(
    patch: fn(&mut Table),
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
        patch(table);
        (*entries_ret, *table_ret) = (shared as cl_uint, table);
    }
    CL_SUCCESS
}
