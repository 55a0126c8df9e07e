//! Command queues, each tied to its context.

use std::ffi::c_void;
use std::sync::Arc;

use bridge_core::ffi::{self, Reply};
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

unsafe extern "system" fn create(
    context: cl_context,
    device: cl_device_id,
    flags: cl_command_queue_properties,
    errcode_ret: *mut cl_int,
) -> cl_command_queue {
    // SAFETY: the application's own call.
    track(unsafe { call!(clCreateCommandQueue(context, device, flags, errcode_ret)) }, context, &[])
}

pub unsafe extern "system" fn create_with_properties(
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

unsafe extern "system" fn info(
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
