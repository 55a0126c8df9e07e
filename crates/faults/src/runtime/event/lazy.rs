//! Queues that start no kernel until they are flushed, as those of many GPUs.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use super::commands::{Command, before_commands};
use super::handle_of;
use crate::intercept::intercept;

/// By queue, the user event that its kernels since the last flush wait for.
fn gates() -> MutexGuard<'static, BTreeMap<usize, usize>> {
    static GATES: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
    GATES.lock().expect("no holder panics")
}

/// The function `forgetful`, if it names one, fails to flush.
pub fn make_queues_lazy(table: &mut Table, forgetful: &'static str) {
    let create = table.clCreateUserEvent.expect("core");
    let set = table.clSetUserEventStatus.expect("core");
    let queue_info = table.clGetCommandQueueInfo.expect("core");
    let event_info = table.clGetEventInfo.expect("core");
    let flush = move |function: &str, queue: cl_command_queue| {
        let gate = (function != forgetful).then(|| gates().remove(&(queue as usize))).flatten();
        // SAFETY: the event is ours. It is never released, since another thread may be about to use it.
        gate.map(|gate| unsafe { set(gate as cl_event, CL_COMPLETE) });
    };
    before_commands(table, move |command: &mut Command| {
        if command.is_blocking {
            flush(command.function, command.queue);
        } else if command.function == "clEnqueueNDRangeKernel" {
            let context = handle_of(queue_info, command.queue, CL_QUEUE_CONTEXT);
            // SAFETY: only a handle is passed.
            let new_gate = || unsafe { create(context, ptr::null_mut()) } as usize;
            let gate = *gates().entry(command.queue as usize).or_insert_with(new_gate);
            command.waits.push(gate as cl_event);
        }
    });
    macro_rules! flushing {
        ($($function:ident)*) => {$(
            intercept!(table.$function, |next, queue| {
                flush(stringify!($function), queue);
                next(queue)
            });
        )*};
    }
    flushing!(clFlush clFinish clReleaseCommandQueue);
    intercept!(table.clWaitForEvents, |next, count, list| {
        let events = if list.is_null() { &[] } else { slice::from_raw_parts(list, count as usize) };
        for event in events {
            flush("clWaitForEvents", handle_of(event_info, *event, CL_EVENT_COMMAND_QUEUE));
        }
        next(count, list)
    });
}
