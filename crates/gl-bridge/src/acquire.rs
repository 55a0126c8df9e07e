//! The acquire and release functions: their errors, and how they keep in step with GL.

use std::sync::Arc;

use bridge_core::ask;
use bridge_core::ffi::{self, Result, require};
use cl::sys::cl_egl::*;
use cl::sys::*;

use crate::context::{CONTEXTS, Context, QUEUES, is_context_or_queue};
use crate::memory::{self, Memory, SHARED};
use crate::transfer::{Command, Direction};

pub const ACQUIRE_EGL: cl_command_type = CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR;
pub const RELEASE_EGL: cl_command_type = CL_COMMAND_RELEASE_EGL_OBJECTS_KHR;

/// All four functions, by the type of their command.
pub unsafe extern "system" fn enqueue<const COMMAND: cl_command_type>(
    queue: cl_command_queue,
    object_count: cl_uint,
    objects: *const cl_mem,
    event_count: cl_uint,
    events: *const cl_event,
    event_ret: *mut cl_event,
) -> cl_int {
    let is_egl = matches!(COMMAND, ACQUIRE_EGL | RELEASE_EGL);
    let is_acquire = matches!(COMMAND, CL_COMMAND_ACQUIRE_GL_OBJECTS | ACQUIRE_EGL);
    // SAFETY: the application's handles, lists and optional output.
    ffi::status(|| unsafe {
        let context = QUEUES.get(queue).ok_or(CL_INVALID_COMMAND_QUEUE)?;
        let context = Option::clone(&context).filter(|it| is_egl || it.gl.is_some());
        let context = context.ok_or(CL_INVALID_CONTEXT)?;
        let find = |&handle: &cl_mem| {
            let not_shared = if is_egl { CL_INVALID_EGL_OBJECT_KHR } else { CL_INVALID_GL_OBJECT };
            let shared = memory::find(handle, is_egl, not_shared)?;
            let foreign = if is_egl { CL_INVALID_MEM_OBJECT } else { CL_INVALID_CONTEXT };
            require(Arc::ptr_eq(&shared.context, &context), foreign)?;
            Ok((Memory::retain(handle), shared))
        };
        let objects = ffi::list(object_count, objects).ok_or(CL_INVALID_VALUE)?;
        let objects = objects.iter().map(find).collect::<Result<Vec<_>>>()?;
        let wait_list = ffi::list(event_count, events).ok_or(CL_INVALID_EVENT_WAIT_LIST)?;
        wait_list.iter().try_for_each(|&event| check_event(event, &context, COMMAND))?;

        // With cl_khr_gl_event, a GL context that is current here needs no other synchronisation.
        let gl = context.gl.as_ref().filter(|_| !is_egl && !objects.is_empty());
        let before = if is_acquire { c"glFinish" } else { c"glFlush" };
        let is_current = gl.is_some_and(|gl| gl.binding.call_if_current(before));
        let direction = if is_acquire { Direction::Acquire } else { Direction::Release };
        let done = Command { direction, objects }.enqueue(queue, context.handle, wait_list)?;
        if is_current && !is_acquire {
            // A terminated command is reported by its event, as for any other enqueue.
            let _ = done.wait();
        }
        done.hand_out(COMMAND, event_ret);
        Ok(())
    })
}

unsafe fn check_event(event: cl_event, context: &Context, command: cl_command_type) -> Result<()> {
    let is_other_kind = is_context_or_queue(event) || SHARED.contains(event);
    require(!event.is_null() && !is_other_kind, CL_INVALID_EVENT_WAIT_LIST)?;
    let is_gl_fence =
        bridge_core::event::command_type(event) == Some(CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR);
    require(!is_gl_fence || command == CL_COMMAND_ACQUIRE_GL_OBJECTS, CL_INVALID_EVENT)?;
    // SAFETY: the driver judges the handle.
    let owner: Result<Vec<cl_context>> = unsafe { ask!(clGetEventInfo(event, CL_EVENT_CONTEXT)) };
    match owner.as_deref() {
        Ok(&[owner]) if owner == context.handle => Ok(()),
        Ok(&[owner]) if CONTEXTS.contains(owner) => Err(CL_INVALID_CONTEXT),
        _ => Err(CL_INVALID_EVENT_WAIT_LIST),
    }
}
