//! The driver's platforms and devices, and which of them can share.

use std::ptr::null_mut;

use cl::sys::*;

use crate::ffi::{self, Result};
use crate::{ask, call};

/// A copy reaches any device, but sharing needs images: textures are most of what is shared.
pub unsafe fn can_share(device: cl_device_id) -> bool {
    // SAFETY: the driver judges the handle.
    let images = unsafe { ask!(clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT)) };
    images.is_ok_and(|answer: Vec<cl_bool>| answer == [CL_TRUE])
}

pub fn platforms() -> Vec<cl_platform_id> {
    // SAFETY: `ask_list` gives the room that it names.
    ffi::ask_list(null_mut(), |room, list, count| unsafe {
        call!(clGetPlatformIDs(room, list, count))
    })
    .unwrap_or_default()
}

pub fn is_platform(platform: cl_platform_id) -> bool {
    platforms().contains(&platform)
}

pub unsafe fn of_platform(platform: cl_platform_id) -> Result<Vec<cl_device_id>> {
    // SAFETY: the driver judges the handle, and `ask_list` gives the room that it names.
    ffi::ask_list(null_mut(), |room, list, count| unsafe {
        call!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, list, count))
    })
}
