//! The events that a bridge hands out, which are the driver's own under another command type.

use std::ffi::c_void;
use std::ptr::null_mut;

use cl::Table;
use cl::sys::*;

use crate::ffi::{self, Reply, Result};
use crate::registry::Registry;
use crate::{call, count_references};

static COMMAND_TYPES: Registry<cl_command_type> = Registry::new();

pub fn patch(table: &mut Table) {
    table.clGetEventInfo = Some(info);
    count_references!(table, COMMAND_TYPES, clRetainEvent, clReleaseEvent);
}

/// The command type of an event that the bridge has handed out.
pub fn command_type(event: cl_event) -> Option<cl_command_type> {
    COMMAND_TYPES.get(event).as_deref().copied()
}

/// A reference to an event, which the bridge owns.
pub struct Event(cl_event);

// SAFETY: OpenCL's event functions are thread-safe.
unsafe impl Send for Event {}

impl Event {
    /// Calls an enqueue function, passing it the place for its event.
    pub fn of(enqueue: impl FnOnce(*mut cl_event) -> cl_int) -> Result<Self> {
        let mut event = null_mut();
        ffi::check(enqueue(&mut event)).map(|()| Self(event))
    }

    pub unsafe fn user(context: cl_context) -> Result<Self> {
        // SAFETY: the caller's context.
        ffi::make(|code| unsafe { call!(clCreateUserEvent(context, code)) }).map(Self)
    }

    pub unsafe fn marker(queue: cl_command_queue, wait_list: &[cl_event]) -> Result<Self> {
        let (count, events) = ffi::counted(wait_list);
        // SAFETY: the caller's queue and events.
        Self::of(|done| unsafe { call!(clEnqueueMarkerWithWaitList(queue, count, events, done)) })
    }

    pub unsafe fn barrier(queue: cl_command_queue, wait_list: &[cl_event]) -> Result<Self> {
        let (count, events) = ffi::counted(wait_list);
        // SAFETY: the caller's queue and events.
        Self::of(|done| unsafe { call!(clEnqueueBarrierWithWaitList(queue, count, events, done)) })
    }

    pub fn raw(&self) -> cl_event {
        self.0
    }

    /// Fails if the command was terminated.
    pub fn wait(&self) -> Result<()> {
        let mut status = CL_COMPLETE;
        // SAFETY: the event is ours, and the status has the size given.
        unsafe {
            ffi::check(call!(clWaitForEvents(1, &self.0)))?;
            let (query, place) = (CL_EVENT_COMMAND_EXECUTION_STATUS, (&raw mut status).cast());
            ffi::check(call!(clGetEventInfo(
                self.0,
                query,
                size_of::<cl_int>(),
                place,
                null_mut()
            )))?;
        }
        ffi::check(status)
    }

    /// Completes or terminates a user event.
    pub fn finish(self, outcome: Result<()>) {
        // SAFETY: the event is ours.
        unsafe { call!(clSetUserEventStatus(self.0, outcome.err().unwrap_or(CL_COMPLETE))) };
    }

    /// Gives the event to the application as a command of that type, if it asked for one.
    pub unsafe fn hand_out(self, command: cl_command_type, event_ret: *mut cl_event) {
        if !event_ret.is_null() {
            COMMAND_TYPES.insert(self.0, command);
            // SAFETY: `event_ret` is an optional output.
            unsafe { ffi::store(event_ret, self.0) };
            std::mem::forget(self);
        }
    }
}

impl Clone for Event {
    fn clone(&self) -> Self {
        // SAFETY: the event is ours.
        unsafe { call!(clRetainEvent(self.0)) };
        Self(self.0)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { call!(clReleaseEvent(self.0)) };
    }
}

unsafe extern "system" fn info(
    event: cl_event,
    query: cl_event_info,
    room: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    // SAFETY: the application's own call, answered here or by the driver.
    unsafe {
        match (query, command_type(event)) {
            (CL_EVENT_COMMAND_TYPE, Some(command)) => Reply(room, value, size_ret).send(&[command]),
            _ => call!(clGetEventInfo(event, query, room, value, size_ret)),
        }
    }
}
