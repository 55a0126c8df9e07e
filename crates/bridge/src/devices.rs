//! Lists the OpenCL devices that can share. A copy reaches any of them, whatever the adapter.

use bridge_core::devices::{can_share, is_platform, of_platform};
use bridge_core::ffi::{self, Result, require};
use cl::sys::*;

use crate::api::Api;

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
