//! Which OpenCL devices can share. A copy reaches any of them, whatever the adapter.

use std::ptr::null_mut;

use cl::sys::*;

use crate::api::Api;
use crate::driver::{ask, call};
use crate::ffi::{self, Result, require};

/// Sharing needs images: NV12 is mandatory, and textures are most of Direct3D.
pub unsafe fn can_share(device: cl_device_id) -> bool {
    // SAFETY: the driver judges the handle.
    let images = unsafe { ask!(clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT)) };
    images.is_ok_and(|answer: Vec<cl_bool>| answer == [CL_TRUE])
}

pub fn is_platform(platform: cl_platform_id) -> bool {
    // SAFETY: `ask_list` gives the room that it names.
    ffi::ask_list(null_mut(), |room, list, count| unsafe {
        call!(clGetPlatformIDs(room, list, count))
    })
    .is_ok_and(|platforms| platforms.contains(&platform))
}

pub unsafe fn of_platform(platform: cl_platform_id) -> Result<Vec<cl_device_id>> {
    // SAFETY: the driver judges the handle, and `ask_list` gives the room that it names.
    ffi::ask_list(null_mut(), |room, list, count| unsafe {
        call!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, list, count))
    })
}

/// The body of the three `clGetDeviceIDsFrom…` functions. `source` is the verdict on the Direct3D
/// object that the application asks about.
pub unsafe fn enumerate(
    api: &Api,
    platform: cl_platform_id,
    source: Result<()>,
    set: cl_uint,
    room: cl_uint,
    devices: *mut cl_device_id,
    count_ret: *mut cl_uint,
) -> cl_int {
    ffi::status(|| {
        require(is_platform(platform), CL_INVALID_PLATFORM)?;
        require(api.device_sets.contains(&set), CL_INVALID_VALUE)?;
        require(if devices.is_null() { !count_ret.is_null() } else { room > 0 }, CL_INVALID_VALUE)?;
        source?;
        // SAFETY: the platform is valid, and the application gave `room` entries.
        unsafe {
            let mut found = of_platform(platform)?;
            found.retain(|&device| can_share(device));
            require(!found.is_empty(), CL_DEVICE_NOT_FOUND)?;
            if !devices.is_null() {
                devices.copy_from_nonoverlapping(found.as_ptr(), found.len().min(room as usize));
            }
            ffi::store(count_ret, found.len() as cl_uint);
        }
        Ok(())
    })
}
