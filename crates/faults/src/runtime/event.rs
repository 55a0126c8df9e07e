//! Faults in queues and events.

pub mod commands;
mod lazy;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;
use std::time::Duration;
use std::{ptr, thread};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::trial::{Intel, on};
use commands::{Command, before_commands};

type Query =
    unsafe extern "system" fn(*mut c_void, cl_uint, usize, *mut c_void, *mut usize) -> cl_int;
type Callback = unsafe extern "system" fn(cl_event, cl_int, *mut c_void);

/// The answer to a query for a handle, or null.
pub fn handle_of(ask: Query, object: *mut c_void, query: cl_uint) -> *mut c_void {
    let mut handle: *mut c_void = ptr::null_mut();
    // SAFETY: there is room for a handle.
    unsafe { ask(object, query, size_of_val(&handle), (&raw mut handle).cast(), ptr::null_mut()) };
    handle
}

/// Changes the answers of type `$type` to the queries that match.
macro_rules! change_answers {
    ($table:ident.$function:ident, $queries:pat, |$answer:ident: $type:ty| $changed:expr) => {
        intercept!($table.$function, |next, object, query, size, value, size_ret| {
            let status = next(object, query, size, value, size_ret);
            if status == CL_SUCCESS && !value.is_null() && matches!(query, $queries) {
                let $answer: $type = *value.cast();
                *value.cast::<$type>() = $changed;
            }
            status
        })
    };
}

/// Calls each callback on a new thread, some time after the driver would.
fn delay_callbacks(table: &mut Table, _: &str) {
    type Delayed = (Callback, usize, unsafe extern "system" fn(cl_event) -> cl_int);

    unsafe extern "system" fn later(event: cl_event, status: cl_int, data: *mut c_void) {
        // SAFETY: the hook below made this, and it is never freed.
        let (callback, data, release): Delayed = unsafe { *data.cast() };
        let event = event as usize;
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(30));
            // SAFETY: this is the call that was asked for, and the hook has retained the event.
            unsafe {
                callback(event as cl_event, status, data as *mut c_void);
                release(event as cl_event);
            }
        });
    }

    let (retain, release) =
        (table.clRetainEvent.expect("core"), table.clReleaseEvent.expect("core"));
    intercept!(table.clSetEventCallback, |next, event, status, callback, data| {
        let Some(callback) = callback else { return next(event, status, None, data) };
        let delayed: Box<Delayed> = Box::new((callback, data as usize, release));
        retain(event);
        next(event, status, Some(later), Box::into_raw(delayed).cast())
    });
}

/// An event has room for one status, so callbacks for any other are dropped.
fn keep_one_status(table: &mut Table, _: &str) {
    static STATUSES: Mutex<BTreeMap<usize, cl_int>> = Mutex::new(BTreeMap::new());
    let statuses = || STATUSES.lock().expect("no holder panics");
    intercept!(table.clSetEventCallback, |next, event, status, callback, data| {
        let kept = *statuses().entry(event as usize).or_insert(status);
        if kept == status { next(event, status, callback, data) } else { CL_SUCCESS }
    });
    intercept!(table.clReleaseEvent, |next, event| {
        statuses().remove(&(event as usize));
        next(event)
    });
}

/// As if the context were made current only on the thread that created it.
fn bind_contexts_to_threads(table: &mut Table, _: &str) {
    thread_local!(static HAS_CONTEXT: Cell<bool> = const { Cell::new(false) });
    intercept!(table.clCreateContext, |next, properties, count, devices, notify, data, status| {
        HAS_CONTEXT.set(true);
        next(properties, count, devices, notify, data, status)
    });
    intercept!(table.clFlush, |next, queue| {
        if HAS_CONTEXT.get() { next(queue) } else { CL_OUT_OF_RESOURCES }
    });
}

fn blur_errors(table: &mut Table, _: &str) {
    fn blurred(code: cl_int) -> cl_int {
        if code == CL_SUCCESS { code } else { CL_INVALID_VALUE }
    }
    intercept!(table.clFinish, |next, queue| blurred(next(queue)));
    intercept!(table.clSetUserEventStatus, |next, event, status| blurred(next(event, status)));
    intercept!(table.clEnqueueMarkerWithWaitList, |next, queue, count, list, event| {
        blurred(next(queue, count, list, event))
    });
    intercept!(table.clSetDefaultDeviceCommandQueue, |next, context, device, queue| {
        blurred(next(context, device, queue))
    });
}

const TICK: cl_ulong = 1_000_000;

/// All of them, since whether one chain shows a missed wait depends on how threads are scheduled.
const SEQUENCES: &str = "queue.sequence";
const TIMES: &str =
    "event.profiling.kernel event.profiling.copy_image_2d event.profiled_transfer.uint_image";
const QUEUES: &str = "enqueue.queue.most enqueue.queue.replaced_default";
const ERRORS: &str =
    "queue.error.finish.null queue.device_default_error.host_queue event.error.set_status.twice";
const CALLBACKS: &str = "event.callback.user_event event.callback.status_passed";
const CLOCKS: &str = "event.clock";

pub const FAULTS: &[Fault] = &[
    // The parameter is the function.
    Fault::bug("wait_list_ignored", |table, function| {
        before_commands(table, move |command: &mut Command| {
            if command.function == function {
                command.waits.clear();
            }
        });
    })
    .tried(&[
        on(Intel, "event.wait_list.copy_image_2d").given("clEnqueueCopyImage"),
        on(Intel, "event.order.two_queues.barrier_of_list").given("clEnqueueBarrierWithWaitList"),
        on(Intel, "event.lifetime.released_in_wait_list").given("clEnqueueNDRangeKernel"),
        on(Intel, SEQUENCES).saying("CopyBufferRect").given("clEnqueueCopyBufferRect"),
    ]),
    // The parameter is the function.
    Fault::bug("flush_forgotten", lazy::make_queues_lazy).tried(&[on(
        Intel,
        "queue.flush.release --timeout 20",
    )
    .given("clReleaseCommandQueue")]),
    Fault::bug("finish_only_flushes", |table, _| table.clFinish = table.clFlush)
        .tried(&[on(Intel, "queue.wait.finish")]),
    Fault::bug("set_property_never_refuses", |table, _| {
        intercept!(table.clSetCommandQueueProperty, |next, queue, flags, enable, old| {
            match next(queue, flags, enable, old) {
                CL_INVALID_OPERATION | CL_INVALID_VALUE => CL_SUCCESS,
                other => other,
            }
        });
    })
    .tried(&[on(Intel, "queue.set_property")]),
    Fault::bug("rect_events_have_plain_types", |table, _| {
        change_answers!(table.clGetEventInfo, CL_EVENT_COMMAND_TYPE, |kind: cl_uint| match kind {
            CL_COMMAND_READ_BUFFER_RECT => CL_COMMAND_READ_BUFFER,
            CL_COMMAND_WRITE_BUFFER_RECT => CL_COMMAND_WRITE_BUFFER,
            CL_COMMAND_COPY_BUFFER_RECT => CL_COMMAND_COPY_BUFFER,
            other => other,
        });
    })
    .tried(&[on(Intel, "event.command.*_rect")]),
    Fault::bug("submitted_reads_as_queued", |table, _| {
        change_answers!(
            table.clGetEventInfo,
            CL_EVENT_COMMAND_EXECUTION_STATUS,
            |status: cl_int| match status {
                CL_SUBMITTED => CL_QUEUED,
                other => other,
            }
        );
    })
    .tried(&[on(Intel, "event.user.state")]),
    Fault::bug("user_event_error_is_lost", |table, _| {
        intercept!(table.clSetUserEventStatus, |next, event, status| {
            next(event, status.max(CL_COMPLETE))
        });
    })
    .tried(&[on(Intel, "event.terminated")]),
    Fault::bug("running_callbacks_come_at_once", |table, _| {
        intercept!(table.clSetEventCallback, |next, event, status, callback, data| {
            let Some(callback) = callback.filter(|_| status == CL_RUNNING) else {
                return next(event, status, callback, data);
            };
            callback(event, status, data);
            CL_SUCCESS
        });
    })
    .tried(&[on(Intel, CALLBACKS)]),
    Fault::bug("events_keep_one_status", keep_one_status)
        .tried(&[on(Intel, "event.callback.all_statuses --timeout 20")]),
    Fault::bug("command_type_has_eight_bytes", |table, _| {
        intercept!(table.clGetEventInfo, |next, event, query, size, value, size_ret| {
            let status = next(event, query, size, value, size_ret);
            if let (CL_EVENT_COMMAND_TYPE, Some(size)) = (query, size_ret.as_mut()) {
                *size = 8;
            }
            status
        });
    })
    .tried(&[on(Intel, "event.command.kernel event.user.state")]),
    Fault::bug("profiling_swaps_submit_and_start", |table, _| {
        intercept!(table.clGetEventProfilingInfo, |next, event, query, size, value, size_ret| {
            let query = match query {
                CL_PROFILING_COMMAND_SUBMIT => CL_PROFILING_COMMAND_START,
                CL_PROFILING_COMMAND_START => CL_PROFILING_COMMAND_SUBMIT,
                other => other,
            };
            next(event, query, size, value, size_ret)
        });
    })
    .tried(&[on(Intel, TIMES)]),
    Fault::bug("profiling_counts_ticks", |table, _| {
        change_answers!(table.clGetEventProfilingInfo, _, |time: cl_ulong| time / 80);
    })
    .tried(&[on(Intel, CLOCKS)]),
    Fault::bug("queue_forgets_profiling_flag", |table, _| {
        change_answers!(table.clGetCommandQueueInfo, CL_QUEUE_PROPERTIES, |flags: cl_bitfield| {
            flags & !CL_QUEUE_PROFILING_ENABLE
        });
    })
    .tried(&[on(Intel, "queue.create.with_properties.on_device")]),
    Fault::bug("queue_references_wrap_at_eight", |table, _| {
        change_answers!(table.clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT, |count: cl_uint| {
            count % 8
        });
    })
    .tried(&[on(Intel, "queue.lifetime.references")]),
    Fault::bug("queue_creation_masks_flags", |table, _| {
        intercept!(table.clCreateCommandQueue, |next, context, device, flags, status| {
            let known = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
            next(context, device, flags & known, status)
        });
    })
    .tried(&[on(Intel, "queue.create_error.legacy.all_flags")]),
    Fault::bug("default_queue_is_not_replaced", |table, _| {
        intercept!(table.clSetDefaultDeviceCommandQueue, |next, context, device, queue| CL_SUCCESS);
    })
    .tried(&[on(Intel, QUEUES), on(Intel, "queue.device_default")]),
    Fault::bug("queue_and_event_errors_are_blurred", blur_errors).tried(&[on(Intel, ERRORS)]),
    Fault::bug("contexts_are_bound_to_threads", bind_contexts_to_threads)
        .tried(&[on(Intel, "queue.threads.own_queues")]),
    Fault::oddity("queues_are_lazy", lazy::make_queues_lazy)
        .tried(&[on(Intel, "queue.flush queue.sequence.mixed event.order.two_queues")]),
    Fault::oddity("callbacks_come_late", delay_callbacks).tried(&[on(Intel, CALLBACKS)]),
    Fault::oddity("profiling_is_coarse", |table, _| {
        change_device_info(table, CL_DEVICE_PROFILING_TIMER_RESOLUTION, |tick: &mut usize| {
            *tick = TICK as usize
        });
        change_answers!(table.clGetEventProfilingInfo, _, |time: cl_ulong| time - time % TICK);
    })
    .tried(&[on(Intel, CLOCKS)]),
];
