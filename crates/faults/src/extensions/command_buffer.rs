//! Faults in the functions of `cl_khr_command_buffer`, as it is from revision 0.9.5 on.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::{Mutex, MutexGuard, OnceLock};

use cl::Table;
use cl::sys::*;

use super::found::{intercept_found, listed, report_revision, wrong_code};
use crate::Fault;
use crate::api::change_device_info;
use crate::trial::{Intel, Pocl7, on};

/// For hooks, which cannot capture anything.
static DRIVER: OnceLock<Table> = OnceLock::new();

fn driver() -> &'static Table {
    DRIVER.get().expect("the fault has set it")
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no holder panics")
}

/// `on_enqueue!(table, |next, count, queues, buffer, waits, list, event| …)`.
macro_rules! on_enqueue {
    ($table:ident, $($hook:tt)*) => {
        intercept_found!($table, clEnqueueCommandBufferKHR: clEnqueueCommandBufferKHR_fn, $($hook)*)
    };
}

/// Edits some arguments of `clCommandNDRangeKernelKHR`, which are the fields of `$launch`.
macro_rules! on_launch {
    ($table:ident, |$launch:ident| $body:expr) => {
        intercept_found!(
            $table,
            clCommandNDRangeKernelKHR: clCommandNDRangeKernelKHR_fn,
            |next, buffer, queue, properties, kernel, dimensions, offset, global, local, count, list, point, handle| {
                let mut $launch = Launch { buffer, queue, kernel, offset, global, count, list, refusal: None };
                $body;
                let Launch { queue, kernel, offset, global, count, list, refusal, .. } = $launch;
                refusal.unwrap_or_else(|| {
                    next(buffer, queue, properties, kernel, dimensions, offset, global, local, count, list, point, handle)
                })
            }
        )
    };
}

struct Launch {
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    kernel: cl_kernel,
    offset: *const usize,
    global: *const usize,
    count: cl_uint,
    list: *const cl_sync_point_khr,
    refusal: Option<cl_int>,
}

/// Takes the arguments of a kernel object once for each command-buffer.
fn first_arguments_stay(table: &mut Table, _: &str) {
    static CLONES: Mutex<BTreeMap<(usize, usize), usize>> = Mutex::new(BTreeMap::new());
    DRIVER.get_or_init(|| *table);
    on_launch!(table, |launch| {
        let clone = || driver().clCloneKernel.expect("core")(launch.kernel, ptr::null_mut()).addr();
        let key = (launch.buffer.addr(), launch.kernel.addr());
        launch.kernel = *locked(&CLONES).entry(key).or_insert_with(clone) as cl_kernel
    });
    intercept_found!(table, clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_fn, |next, buffer| {
        locked(&CLONES).retain(|key, _| key.0 != buffer.addr());
        next(buffer)
    });
}

/// Runs a command-buffer only once, as if its results could be kept.
fn replay_is_skipped(table: &mut Table, _: &str) {
    static DONE: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
    DRIVER.get_or_init(|| *table);
    intercept_found!(table, clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_fn, |next, buffer| {
        locked(&DONE).remove(&buffer.addr());
        next(buffer)
    });
    on_enqueue!(table, |next, count, queues, buffer, waits, list, event| {
        let earlier = locked(&DONE).get(&buffer.addr()).map(|it| *it as cl_event);
        let status = match earlier {
            Some(earlier) => {
                *event = earlier;
                CL_SUCCESS
            }
            None => next(count, queues, buffer, waits, list, event),
        };
        if status == CL_SUCCESS {
            driver().clRetainEvent.expect("core")(*event);
            locked(&DONE).insert(buffer.addr(), (*event).addr());
        }
        status
    });
}

fn cannot_print(table: &mut Table) {
    change_device_info(
        table,
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
        |bits: &mut cl_bitfield| *bits &= !CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR,
    );
}

/// # Safety
/// `kernel` must be valid or null.
unsafe fn prints(kernel: cl_kernel) -> bool {
    let (mut program, mut text): (cl_program, _) = (ptr::null_mut(), vec![0_u8; 1 << 16]);
    let (of_kernel, of_program) =
        (driver().clGetKernelInfo.expect("core"), driver().clGetProgramInfo.expect("core"));
    // SAFETY: each output has this room.
    unsafe {
        of_kernel(
            kernel,
            CL_KERNEL_PROGRAM,
            size_of_val(&program),
            (&raw mut program).cast(),
            ptr::null_mut(),
        );
        of_program(
            program,
            CL_PROGRAM_SOURCE,
            text.len(),
            text.as_mut_ptr().cast(),
            ptr::null_mut(),
        );
    }
    cl::text_of(&text).contains("printf")
}

const BASE: &[&str] = &["cl_khr_command_buffer"];
const NO_PRINTF: &str = "command_buffers_cannot_print";
const PRINTF_ERROR: &str = "command_buffer.kernel_error.printf";
const OF_KERNELS: &str = "command_buffer.info command_buffer.order command_buffer.submission \
    command_buffer.replay.kernel command_buffer.replay.fill_buffer";

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    // The default queue is not counted, as in an enqueue that passes none.
    Fault::bug("command_buffer_counts_no_queue", |table, _| {
        intercept_found!(table, clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_fn,
            |next, buffer, query, size, value, size_ret| {
                let status = next(buffer, query, size, value, size_ret);
                if query == CL_COMMAND_BUFFER_NUM_QUEUES_KHR && !value.is_null() {
                    *value.cast::<cl_uint>() -= 1;
                }
                status
            });
    }).tried(&[on(Pocl7, "command_buffer.info")]),
    // It takes every answer to be a pointer.
    Fault::bug("command_buffer_state_is_wide", |table, _| {
        intercept_found!(table, clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_fn,
            |next, buffer, query, size, value, size_ret| {
                let status = next(buffer, query, size, value, size_ret);
                if query == CL_COMMAND_BUFFER_STATE_KHR && !size_ret.is_null() {
                    *size_ret = 8;
                }
                status
            });
    }).tried(&[on(Intel, "command_buffer.query")]),
    Fault::bug("mutable_command_has_no_error_code", wrong_code!(
        clGetMutableCommandInfoKHR: clGetMutableCommandInfoKHR_fn, (command, query, size, value, size_ret),
        CL_INVALID_MUTABLE_COMMAND_KHR => CL_INVALID_VALUE
    )).tried(&[on(Intel, "command_buffer.query_error")]),
    // The event is what it keeps track of the submission by.
    Fault::bug("command_buffer_without_event_is_dropped", |table, _| {
        on_enqueue!(table, |next, count, queues, buffer, waits, list, event| {
            if event.is_null() { CL_SUCCESS } else { next(count, queues, buffer, waits, list, event) }
        });
    }).tried(&[on(Intel, "command_buffer.pipeline.kernel command_buffer.pipeline.fill_buffer")]),
    // Only a copy whose two offsets differ shows it.
    Fault::bug("recorded_copy_keeps_one_offset", |table, _| {
        intercept_found!(table, clCommandCopyBufferKHR: clCommandCopyBufferKHR_fn,
            |next, buffer, queue, properties, src, dst, src_at, dst_at, size, count, list, point, handle| {
                let at = src_at.min(dst_at);
                next(buffer, queue, properties, src, dst, at, at, size, count, list, point, handle)
            });
    }).tried(&[on(Pocl7, "command_buffer.replay.copy_buffer command_buffer.sequence.in_order")]),
    Fault::bug("recorded_rectangle_drops_slice_pitch", |table, _| {
        intercept_found!(table, clCommandCopyBufferRectKHR: clCommandCopyBufferRectKHR_fn,
            |next, buffer, queue, properties, src, dst, from, to, region, src_row, src_slice, dst_row, dst_slice,
             count, list, point, handle| {
                next(buffer, queue, properties, src, dst, from, to, region, src_row, src_slice, dst_row, 0,
                    count, list, point, handle)
            });
    }).tried(&[on(Intel, "command_buffer.pairs.copy_buffer_rect")]),
    Fault::bug("recorded_fill_has_24_bit_size", |table, _| {
        intercept_found!(table, clCommandFillBufferKHR: clCommandFillBufferKHR_fn,
            |next, buffer, queue, properties, dst, pattern, pattern_size, at, size, count, list, point, handle| {
                let size = size % (1 << 24);
                next(buffer, queue, properties, dst, pattern, pattern_size, at, size, count, list, point, handle)
            });
    }).tried(&[on(Intel, "command_buffer.size.fill_buffer")]),
    Fault::bug("replay_is_skipped", replay_is_skipped).tried(&[on(Intel, "command_buffer.replay")]),
    Fault::bug("first_arguments_stay", first_arguments_stay).tried(&[on(Intel, "command_buffer.capture")]),
    Fault::bug("recorded_launch_drops_offset", |table, _| on_launch!(table, |launch| launch.offset = ptr::null()))
        .tried(&[on(Intel, "command_buffer.kernel.range")]),
    // The launch that begins a second page of commands loses its size.
    Fault::bug("launch_256_loses_its_size", |table, _| {
        static RECORDED: Mutex<(usize, usize)> = Mutex::new((0, 0));
        on_launch!(table, |launch| {
            let mut recorded = locked(&RECORDED);
            *recorded = (launch.buffer.addr(), if recorded.0 == launch.buffer.addr() { recorded.1 + 1 } else { 0 });
            if recorded.1 == 256 {
                launch.global = &1;
            }
        });
    }).tried(&[on(Intel, "command_buffer.order.in_order_queue")]),
    Fault::bug("only_first_sync_point_counts", |table, _| on_launch!(table, |launch| launch.count = launch.count.min(1)))
        .tried(&[on(Pocl7, "command_buffer.order.sync_points")]),
    Fault::bug("command_buffer_waits_for_first_event", |table, _| {
        on_enqueue!(table, |next, count, queues, buffer, waits, list, event| {
            next(count, queues, buffer, waits.min(1), list, event)
        });
    }).tried(&[on(Intel, "command_buffer.event.wait_list command_buffer.lifetime.empty_waits")]),
    // As if the order of a queue made up for them.
    Fault::bug("command_buffer_waits_for_user_events_only", |table, _| {
        DRIVER.get_or_init(|| *table);
        on_enqueue!(table, |next, count, queues, buffer, waits, list, event| {
            let is_of_user = |it: &cl_event| {
                let mut kind: cl_command_type = 0;
                let ask = driver().clGetEventInfo.expect("core");
                ask(*it, CL_EVENT_COMMAND_TYPE, size_of_val(&kind), (&raw mut kind).cast(), ptr::null_mut());
                kind == CL_COMMAND_USER
            };
            match listed(list, waits).iter().any(is_of_user) {
                true => next(count, queues, buffer, waits, list, event),
                false => next(count, queues, buffer, 0, ptr::null(), event),
            }
        });
    }).tried(&[on(Intel, "command_buffer.submission.after_launch")]),
    Fault::bug("substitute_queue_is_ignored", |table, _| {
        on_enqueue!(table, |next, count, queues, buffer, waits, list, event| {
            next(0, ptr::null_mut(), buffer, waits, list, event)
        });
    }).tried(&[on(Intel, "command_buffer.substitution command_buffer.enqueue_error.queue_count")]),
    Fault::bug("named_queue_is_refused", |table, _| {
        on_launch!(table, |launch| launch.refusal = (!launch.queue.is_null()).then_some(CL_INVALID_COMMAND_QUEUE));
    }).tried(&[on(Pocl7, "command_buffer.multi_device")]),
    Fault::bug("remap_keeps_the_first_queue", |table, _| {
        static FIRST: Mutex<usize> = Mutex::new(0);
        intercept_found!(table, clCreateCommandBufferKHR: clCreateCommandBufferKHR_fn,
            |next, count, queues, properties, status| {
                *locked(&FIRST) = listed(queues, count).first().map_or(0, |queue| queue.addr());
                next(count, queues, properties, status)
            });
        intercept_found!(table, clRemapCommandBufferKHR: clRemapCommandBufferKHR_fn,
            |next, buffer, automatic, count, queues, handle_count, handles, handles_ret, status| {
                let first = *locked(&FIRST) as cl_command_queue;
                next(buffer, automatic, 1, &first, handle_count, handles, handles_ret, status)
            });
    }).tried(&[on(Pocl7, "command_buffer.remap")]),
    Fault::bug("remap_calls_no_queues_invalid", wrong_code!(
        clRemapCommandBufferKHR: clRemapCommandBufferKHR_fn,
        (buffer, automatic, count, queues, handle_count, handles, handles_ret; status),
        CL_INVALID_VALUE => CL_INVALID_COMMAND_QUEUE
    )).tried(&[on(Pocl7, "command_buffer.remap_error.no_queues")]),
    // As revision 0.9.0 allowed.
    Fault::bug("second_finalize_succeeds", wrong_code!(
        clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_fn, (buffer), CL_INVALID_OPERATION => CL_SUCCESS
    )).tried(&[on(Pocl7, "command_buffer.finalize_error")]),
    Fault::bug("repeated_flags_are_an_invalid_property", wrong_code!(
        clCreateCommandBufferKHR: clCreateCommandBufferKHR_fn, (count, queues, properties; status),
        CL_INVALID_VALUE => CL_INVALID_PROPERTY
    )).tried(&[on(Intel, "command_buffer.create_error")]),
    Fault::bug("sync_points_are_called_events", wrong_code!(
        clCommandFillImageKHR: clCommandFillImageKHR_fn,
        (buffer, queue, properties, image, colour, origin, region, count, list, point, handle),
        CL_INVALID_SYNC_POINT_WAIT_LIST_KHR => CL_INVALID_EVENT_WAIT_LIST
    )).tried(&[on(Intel, "command_buffer.fill_image_error.*sync_point*")]),
    Fault::bug("recorded_overlap_is_an_invalid_value", wrong_code!(
        clCommandCopyBufferKHR: clCommandCopyBufferKHR_fn,
        (buffer, queue, properties, src, dst, src_at, dst_at, size, count, list, point, handle),
        CL_MEM_COPY_OVERLAP => CL_INVALID_VALUE
    )).tried(&[on(Intel, "command_buffer.copy_buffer_error.overlap")]),

    Fault::oddity(NO_PRINTF, |table, _| {
        DRIVER.get_or_init(|| *table);
        cannot_print(table);
        on_launch!(table, |launch| launch.refusal = prints(launch.kernel).then_some(CL_INVALID_OPERATION));
    }).tried(&[on(Pocl7, PRINTF_ERROR)]),
    Fault::bug("printf_is_recorded_unasked", |table, _| cannot_print(table))
        .tried(&[on(Pocl7, PRINTF_ERROR).against(NO_PRINTF)]),
    Fault::oddity("command_buffer_enqueue_blocks", |table, _| {
        DRIVER.get_or_init(|| *table);
        on_enqueue!(table, |next, count, queues, buffer, waits, list, event| {
            if waits > 0 {
                driver().clWaitForEvents.expect("core")(waits, list);
            }
            next(count, queues, buffer, waits, list, event)
        });
    }).tried(&[on(Intel, "command_buffer.info.state command_buffer.lifetime command_buffer.update_pending.event")]),
    // A case that made a call whose signature may have changed again would abort here.
    Fault::oddity("command_buffer_of_next_revision", |table, _| {
        report_revision(table, BASE, [0, 9, 9]);
        intercept_found!(table, clCommandBarrierWithWaitListKHR: clCommandBarrierWithWaitListKHR_fn,
            |next, buffer, queue, properties, count, list, point, handle| std::process::abort());
    }).tried(&[on(Intel, OF_KERNELS).changing(
        "command_buffer.order.barrier* command_buffer.replay.fill_buffer command_buffer.info.functions"
    )]),
];
