//! Host queues with properties, on a library that has only the function of OpenCL 1.2.

use cl::sys::*;

use crate::call;
use crate::ffi::{self, Result, require};

/// `clCreateCommandQueueWithProperties`, through `clCreateCommandQueue`.
pub unsafe extern "system" fn create_the_old_way(
    context: cl_context,
    device: cl_device_id,
    properties: *const cl_queue_properties,
    errcode_ret: *mut cl_int,
) -> cl_command_queue {
    // SAFETY: the application's own arguments.
    unsafe {
        match old_flags(ffi::property_list(properties)) {
            Ok(flags) => call!(clCreateCommandQueue(context, device, flags, errcode_ret)),
            Err(error) => ffi::give(errcode_ret, Err(error)),
        }
    }
}

fn old_flags(properties: &[cl_queue_properties]) -> Result<cl_command_queue_properties> {
    let (pairs, _) = properties.as_chunks::<2>();
    let is_flags = |name: cl_queue_properties| name == CL_QUEUE_PROPERTIES.into();
    let flags = pairs.iter().find(|pair| is_flags(pair[0])).map(|pair| pair[1]);
    require(flags.unwrap_or(0) & CL_QUEUE_ON_DEVICE == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    require(pairs.len() == usize::from(flags.is_some()), CL_INVALID_VALUE)?;
    Ok(flags.unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_host_queue_flags_fit_the_old_call() {
        let (flags, size) = (CL_QUEUE_PROPERTIES.into(), CL_QUEUE_SIZE.into());
        assert_eq!(old_flags(&[]), Ok(0));
        assert_eq!(old_flags(&[0]), Ok(0));
        assert_eq!(old_flags(&[flags, 3, 0]), Ok(3));
        assert_eq!(old_flags(&[flags, 3, flags, 3, 0]), Err(CL_INVALID_VALUE));
        assert_eq!(old_flags(&[size, 64, 0]), Err(CL_INVALID_VALUE));
        assert_eq!(old_flags(&[size, 64, flags, 5, 0]), Err(CL_INVALID_QUEUE_PROPERTIES));
    }
}
