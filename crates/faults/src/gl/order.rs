//! Acquires, releases and fences that happen too early, and their events.

use std::ptr::null_mut;

use cl::Table;
use cl::sys::cl_egl::*;
use cl::sys::*;

use super::contents::{ask, below};
use super::hooks::{Call, on_acquire, on_egl_acquire, on_release};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::gl;

/// Releases through a new queue, so that earlier commands are not waited for.
fn release_overtakes(table: &mut Table, _: &str) {
    let driver = *table;
    // SAFETY: the driver judges the application's queue, and the other is ours.
    on_release(table, move |call| unsafe {
        let context =
            ask!(driver.clGetCommandQueueInfo(call.queue, CL_QUEUE_CONTEXT) as cl_context);
        let device =
            ask!(driver.clGetCommandQueueInfo(call.queue, CL_QUEUE_DEVICE) as cl_device_id);
        let mut early = call;
        let mut done = null_mut();
        (early.queue, early.event_ret) =
            (below!(driver.clCreateCommandQueue(context, device, 0, null_mut())), &mut done);
        let status = early.make();
        below!(driver.clReleaseCommandQueue(early.queue));
        if status != CL_SUCCESS {
            return status;
        }
        // A release of nothing gives the application its event.
        let mut rest = call;
        (rest.objects, rest.wait_list) = ((0, std::ptr::null()), (1, &raw const done));
        let status = rest.make();
        below!(driver.clReleaseEvent(done));
        status
    });
}

/// An event of this type counts as complete from the start.
fn complete_at_once(table: &mut Table, command: cl_command_type) {
    let driver = *table;
    // SAFETY: the driver judges the event.
    let is_it = move |event: cl_event| unsafe {
        ask!(driver.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE) as cl_command_type) == command
    };
    intercept!(table.clGetEventInfo, |next, event, query, size, value, size_ret| {
        let status = next(event, query, size, value, size_ret);
        if status == CL_SUCCESS
            && query == CL_EVENT_COMMAND_EXECUTION_STATUS
            && !value.is_null()
            && is_it(event)
        {
            value.cast::<cl_int>().write_unaligned(CL_COMPLETE);
        }
        status
    });
    intercept!(table.clWaitForEvents, |next, count, events| {
        if count == 1 && !events.is_null() && is_it(*events) {
            CL_SUCCESS
        } else {
            next(count, events)
        }
    });
    let without = move |call: Call| {
        call.waiting_for(
            &call.events().iter().copied().filter(|&it| !is_it(it)).collect::<Vec<cl_event>>(),
        )
    };
    on_acquire(table, without);
    on_egl_acquire(table, without);
}

fn wrong_command_type(table: &mut Table, right: cl_command_type, wrong: cl_command_type) {
    intercept!(table.clGetEventInfo, |next, event, query, size, value, size_ret| {
        let status = next(event, query, size, value, size_ret);
        let value = value.cast::<cl_command_type>();
        if status == CL_SUCCESS
            && query == CL_EVENT_COMMAND_TYPE
            && !value.is_null()
            && value.read_unaligned() == right
        {
            value.write_unaligned(wrong);
        }
        status
    });
}

fn first_event_only(call: Call) -> cl_int {
    call.waiting_for(&call.events()[..call.events().len().min(1)])
}

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    Fault::bug("gl_acquire_drops_its_wait_list", |table, _| on_acquire(table, |call| call.waiting_for(&[])))
        .tried(&[gl("gl.order gles.order").short()]),
    Fault::bug("gl_release_waits_for_one_event", |table, _| on_release(table, first_event_only))
        .tried(&[gl("gl.order gles.order")]),
    Fault::bug("gl_release_overtakes_its_queue", release_overtakes).tried(&[gl("gl.order gles.order")]),
    Fault::bug("gl_release_does_not_hold_gl", |table, _| on_release(table, Call::make_elsewhere))
        .tried(&[gl("gl.order gles.order gl.fence gles.fence")]),
    Fault::bug("egl_acquire_drops_its_wait_list", |table, _| on_egl_acquire(table, |call| call.waiting_for(&[])))
        .tried(&[gl("gl.egl_image gles.egl_image")]),
    Fault::bug("gl_fence_event_completes_at_once", |table, _| complete_at_once(table, CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR))
        .tried(&[gl("gl.fence gles.fence")]),
    Fault::bug("egl_fence_event_completes_at_once", |table, _| complete_at_once(table, CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR))
        .tried(&[gl("gl.egl_event gles.egl_event")]),
    Fault::bug("gl_release_event_is_an_acquire", |table, _| {
        wrong_command_type(table, CL_COMMAND_RELEASE_GL_OBJECTS, CL_COMMAND_ACQUIRE_GL_OBJECTS)
    }).tried(&[gl("gl.event gles.event")]),
    Fault::bug("gl_fence_event_is_a_user_event", |table, _| {
        wrong_command_type(table, CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR, CL_COMMAND_USER)
    }).tried(&[gl("gl.fence gles.fence")]),
    Fault::bug("egl_fence_event_is_a_gl_fence", |table, _| {
        wrong_command_type(table, CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR, CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR)
    }).tried(&[gl("gl.egl_event gles.egl_event")]),
    Fault::bug("egl_acquire_event_is_that_of_gl", |table, _| {
        wrong_command_type(table, CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR, CL_COMMAND_ACQUIRE_GL_OBJECTS)
    }).tried(&[gl("gl.egl_image gles.egl_image")]),
];
