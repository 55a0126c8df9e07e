//! What a context shares with.

use std::ffi::c_void;
use std::ptr;

use cl::Table;
use cl::sys::cl_d3d10::*;
use cl::sys::cl_d3d11::*;
use cl::sys::cl_dx9_media_sharing::*;
use cl::sys::*;

pub const DEVICE_PROPERTIES: [cl_uint; 5] = [
    CL_CONTEXT_D3D11_DEVICE_KHR,
    CL_CONTEXT_D3D10_DEVICE_KHR,
    CL_CONTEXT_ADAPTER_D3D9_KHR,
    CL_CONTEXT_ADAPTER_D3D9EX_KHR,
    CL_CONTEXT_ADAPTER_DXVA_KHR,
];

pub fn is_dxgi(property: cl_uint) -> bool {
    DEVICE_PROPERTIES[..2].contains(&property)
}

/// The error for a device that is given under this property, and cannot be shared with.
pub fn invalid_device(property: cl_uint) -> cl_int {
    match property {
        CL_CONTEXT_D3D11_DEVICE_KHR => CL_INVALID_D3D11_DEVICE_KHR,
        CL_CONTEXT_D3D10_DEVICE_KHR => CL_INVALID_D3D10_DEVICE_KHR,
        _ => CL_INVALID_DX9_MEDIA_ADAPTER_KHR,
    }
}

/// # Safety
/// `pair` must be null, or a list of context properties.
unsafe fn find(mut pair: *const isize, names: &[cl_uint]) -> Option<(cl_uint, isize)> {
    // SAFETY: passed on to the caller.
    unsafe {
        while !pair.is_null() && *pair != 0 {
            if let Some(name) = names.iter().find(|name| **name as isize == *pair) {
                return Some((*name, *pair.add(1)));
            }
            pair = pair.add(2);
        }
    }
    None
}

/// The first Direct3D device in a list of context properties, with the name that it is given under.
///
/// # Safety
/// `properties` must be null, or such a list.
pub unsafe fn direct3d_device(properties: *const isize) -> Option<(cl_uint, *mut c_void)> {
    // SAFETY: passed on to the caller.
    unsafe { find(properties, &DEVICE_PROPERTIES) }
        .map(|(name, device)| (name, device as *mut c_void))
}

pub struct Context {
    pub handle: cl_context,
    /// Null if it is not valid, or shares nothing.
    pub device: *mut c_void,
    pub has_user_sync: bool,
}

impl Context {
    /// # Safety
    /// `handle` must be null or a context.
    pub unsafe fn new(driver: &Table, handle: cl_context) -> Context {
        let mut list = [0_isize; 32];
        let (ask, room) = (driver.clGetContextInfo.expect("core"), size_of_val(&list) / 2);
        // SAFETY: passed on to the caller. The list has more room, and so ends with a zero.
        unsafe {
            ask(handle, CL_CONTEXT_PROPERTIES, room, list.as_mut_ptr().cast(), ptr::null_mut());
            let sync = find(list.as_ptr(), &[CL_CONTEXT_INTEROP_USER_SYNC as cl_uint]);
            let device =
                direct3d_device(list.as_ptr()).map_or(ptr::null_mut(), |(_, device)| device);
            Context { handle, device, has_user_sync: sync.is_some_and(|(_, value)| value != 0) }
        }
    }

    /// # Safety
    /// `queue` must be null or a queue.
    pub unsafe fn of_queue(driver: &Table, queue: cl_command_queue) -> Context {
        let (ask, mut handle): (_, cl_context) =
            (driver.clGetCommandQueueInfo.expect("core"), ptr::null_mut());
        // SAFETY: passed on to the caller, and there is room for a handle.
        unsafe {
            ask(
                queue,
                CL_QUEUE_CONTEXT,
                size_of::<cl_context>(),
                (&raw mut handle).cast(),
                ptr::null_mut(),
            );
            Context::new(driver, handle)
        }
    }
}
