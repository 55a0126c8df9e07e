//! Command queues, each tied to its context.

use std::ffi::c_void;
use std::sync::Arc;

use bridge_core::ffi::{self, Reply, Result, require};
use bridge_core::registry::Registry;
use bridge_core::{call, count_references};
use cl::Table;
use cl::sys::*;

use crate::context::{CONTEXTS, Context};

pub static QUEUES: Registry<Queue> = Registry::new();

pub struct Queue {
    /// `None` if the application had let go of the context, and found it again through a query.
    pub context: Option<Arc<Context>>,
    /// As the application gave them, which the driver may not have seen.
    properties: Vec<cl_queue_properties>,
}

pub fn patch(table: &mut Table) {
    table.clCreateCommandQueue = Some(create);
    table.clCreateCommandQueueWithProperties = Some(create_with_properties);
    table.clGetCommandQueueInfo = Some(info);
    count_references!(table, QUEUES, clRetainCommandQueue, clReleaseCommandQueue);
}

fn track(
    handle: cl_command_queue,
    context: cl_context,
    properties: &[cl_queue_properties],
) -> cl_command_queue {
    if QUEUES.contains(handle) {
        // Asking for the default device queue again gives the same one.
        QUEUES.retain(handle);
    } else if !handle.is_null() {
        let queue = Queue { context: CONTEXTS.get(context), properties: properties.to_vec() };
        QUEUES.insert(handle, queue);
    }
    handle
}

unsafe extern "C" fn create(
    context: cl_context,
    device: cl_device_id,
    flags: cl_command_queue_properties,
    errcode_ret: *mut cl_int,
) -> cl_command_queue {
    // SAFETY: the application's own call.
    track(unsafe { call!(clCreateCommandQueue(context, device, flags, errcode_ret)) }, context, &[])
}

pub unsafe extern "C" fn create_with_properties(
    context: cl_context,
    device: cl_device_id,
    properties: *const cl_queue_properties,
    errcode_ret: *mut cl_int,
) -> cl_command_queue {
    // SAFETY: the application's own call.
    unsafe {
        let handle =
            call!(clCreateCommandQueueWithProperties(context, device, properties, errcode_ret));
        track(handle, context, ffi::property_list(properties))
    }
}

/// `clCreateCommandQueueWithProperties` for a library that exports only OpenCL 1.2.
pub unsafe extern "C" fn create_the_old_way(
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

unsafe extern "C" fn info(
    handle: cl_command_queue,
    query: cl_command_queue_info,
    room: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    // SAFETY: the application's own call, answered here or by the driver.
    unsafe {
        match (query, QUEUES.get(handle)) {
            (CL_QUEUE_PROPERTIES_ARRAY, Some(queue)) if !queue.properties.is_empty() => {
                Reply(room, value, size_ret).send(&queue.properties)
            }
            _ => call!(clGetCommandQueueInfo(handle, query, room, value, size_ret)),
        }
    }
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
