//! The acquire and release functions: their errors, and who owns each object.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use bridge_core::ask;
use bridge_core::event::Event;
use bridge_core::ffi::{self, Result, require};
use cl::sys::*;
use parking_lot::Mutex;

use crate::api::{Api, Extension};
use crate::context::{CONTEXTS, Context};
use crate::memory::{SHARED, Shared};
use crate::queue::QUEUES;
use crate::transfer::Command;

/// Defines one of the two entry points. They differ in the state that they leave the objects in.
macro_rules! entry_point {
    ($name:ident, $acquired:literal, $command_type:ident) => {
        pub unsafe extern "system" fn $name<E: Extension>(
            queue: cl_command_queue,
            object_count: cl_uint,
            objects: *const cl_mem,
            event_count: cl_uint,
            events: *const cl_event,
            event_ret: *mut cl_event,
        ) -> cl_int {
            // SAFETY: the application's lists and its optional output.
            ffi::status(|| unsafe {
                let (objects, events) =
                    (ffi::list(object_count, objects), ffi::list(event_count, events));
                let command = validate(E::API, queue, objects, events)?;
                hand_over(E::API, &command, $acquired)?.hand_out(E::API.$command_type, event_ret);
                Ok(())
            })
        }
    };
}
entry_point!(acquire, true, acquire_command);
entry_point!(release, false, release_command);

unsafe fn validate<'a>(
    api: &Api,
    queue: cl_command_queue,
    objects: Option<&[cl_mem]>,
    wait_list: Option<&'a [cl_event]>,
) -> Result<Command<'a>> {
    let context = QUEUES.get(queue).ok_or(CL_INVALID_COMMAND_QUEUE)?.context.clone();
    let context = context.filter(|context| context.shares(api)).ok_or(CL_INVALID_CONTEXT)?;
    let mut handles = objects.ok_or(CL_INVALID_VALUE)?.to_vec();
    // No error is specified for naming an object twice.
    handles.sort();
    handles.dedup();
    let find = |handle: cl_mem| {
        let shared = SHARED.get(handle).filter(|shared| shared.origin.api == api);
        let shared = shared.ok_or(CL_INVALID_MEM_OBJECT)?;
        require(Arc::ptr_eq(&shared.context, &context), CL_INVALID_CONTEXT)?;
        Ok((handle, shared))
    };
    let objects = handles.into_iter().map(find).collect::<Result<_>>()?;
    let wait_list = wait_list.ok_or(CL_INVALID_EVENT_WAIT_LIST)?;
    // SAFETY: the application's events.
    wait_list.iter().try_for_each(|&event| unsafe { validate_event(event, &context) })?;
    Ok(Command { queue, context, objects, wait_list })
}

unsafe fn validate_event(event: cl_event, context: &Context) -> Result<()> {
    require(!event.is_null() && !crate::is_tracked(event), CL_INVALID_EVENT_WAIT_LIST)?;
    // SAFETY: the driver judges the handle.
    let owner: Result<Vec<cl_context>> = unsafe { ask!(clGetEventInfo(event, CL_EVENT_CONTEXT)) };
    match owner.as_deref() {
        Ok(&[owner]) if owner == context.handle => Ok(()),
        Ok(&[owner]) if CONTEXTS.contains(owner) => Err(CL_INVALID_CONTEXT),
        _ => Err(CL_INVALID_EVENT_WAIT_LIST),
    }
}

/// Changes the owner of all the objects, or of none.
fn hand_over(api: &Api, command: &Command, acquired: bool) -> Result<Event> {
    static CHANGING: Mutex<()> = Mutex::new(());
    let objects = || command.objects.iter().map(|(_, shared)| &**shared);
    let set = |state: bool| objects().for_each(|it: &Shared| it.acquired.store(state, SeqCst));
    {
        let _changing = CHANGING.lock();
        let error = if acquired { api.already_acquired } else { api.not_acquired };
        require(objects().all(|it| it.acquired.load(SeqCst) != acquired), error)?;
        set(acquired);
    }
    let done = if acquired { command.acquire() } else { command.release() };
    done.inspect_err(|_| set(!acquired))
}
