//! Devices that are lost, hang, wear out or are slow. The runner must tell these apart.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{ptr, slice, thread};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::intercept::intercept;
use crate::launch::{Launch, on_launch};
use crate::mishaps::{before_launch, hang, shared_file};

const RESET: Duration = Duration::from_secs(2);

/// Asks `refusal` before each call that needs a working device, which queries do not.
fn before_device_calls(
    table: &mut Table,
    refusal: impl Fn(&'static str) -> Option<cl_int> + Copy + Send + Sync + 'static,
) {
    macro_rules! returning_codes {
        ($($function:ident($($arg:ident)*))*) => {$(
            intercept!(table.$function, |next, $($arg),*| {
                refusal(stringify!($function)).unwrap_or_else(|| next($($arg),*))
            });
        )*};
    }
    macro_rules! returning_pointers {
        ($($function:ident($($arg:ident)*))*) => {$(
            intercept!(table.$function, |next, $($arg,)* status| match refusal(stringify!($function)) {
                Some(code) => (status.as_mut().map(|status| *status = code), ptr::null_mut()).1,
                None => next($($arg,)* status),
            });
        )*};
    }
    returning_codes! {
        clFinish(a) clFlush(a) clWaitForEvents(a b) clEnqueueBarrier(a) clEnqueueMarker(a b)
        clEnqueueBarrierWithWaitList(a b c d) clEnqueueMarkerWithWaitList(a b c d)
        clEnqueueWaitForEvents(a b c) clEnqueueTask(a b c d e)
        clEnqueueNDRangeKernel(a b c d e f g h i) clEnqueueNativeKernel(a b c d e f g h i j)
        clEnqueueReadBuffer(a b c d e f g h i) clEnqueueWriteBuffer(a b c d e f g h i)
        clEnqueueCopyBuffer(a b c d e f g h i) clEnqueueFillBuffer(a b c d e f g h i)
        clEnqueueReadBufferRect(a b c d e f g h i j k l m n)
        clEnqueueWriteBufferRect(a b c d e f g h i j k l m n)
        clEnqueueCopyBufferRect(a b c d e f g h i j k l m)
        clEnqueueReadImage(a b c d e f g h i j k) clEnqueueWriteImage(a b c d e f g h i j k)
        clEnqueueCopyImage(a b c d e f g h i) clEnqueueFillImage(a b c d e f g h)
        clEnqueueCopyImageToBuffer(a b c d e f g h i) clEnqueueCopyBufferToImage(a b c d e f g h i)
        clEnqueueUnmapMemObject(a b c d e f) clEnqueueMigrateMemObjects(a b c d e f g)
        clEnqueueSVMFree(a b c d e f g h) clEnqueueSVMMemcpy(a b c d e f g h)
        clEnqueueSVMMemFill(a b c d e f g h) clEnqueueSVMMap(a b c d e f g h)
        clEnqueueSVMUnmap(a b c d e) clEnqueueSVMMigrateMem(a b c d e f g h)
    }
    returning_pointers! {
        clCreateContext(a b c d e) clCreateCommandQueue(a b c) clCreateBuffer(a b c d)
        clEnqueueMapBuffer(a b c d e f g h i) clEnqueueMapImage(a b c d e f g h i j k)
    }
}

/// Loses the device, for every process, at each launch that `lose` is called for. It is back after
/// `outage`.
fn lost(table: &mut Table, part: &'static str, outage: Duration, lose: fn()) {
    let is_lost = move || {
        let since = shared_file().metadata().and_then(|file| file.modified());
        since.is_ok_and(|since| since.elapsed().unwrap_or_default() < outage)
    };
    before_device_calls(table, move |_| is_lost().then_some(CL_OUT_OF_RESOURCES));
    before_launch(table, part, lose);
}

fn lose_once() {
    let _ = std::fs::File::create_new(shared_file());
}

fn lose_again() {
    std::fs::write(shared_file(), "lost").expect("the file can be written");
}

/// Sends a launch that cannot start until `wait` has returned, on another thread. `ended` is then
/// told how long it ran.
///
/// # Safety
/// As for [`Launch::send`].
unsafe fn delayed(
    table: &'static Table,
    launch: Launch,
    wait: Duration,
    ended: fn(Duration),
) -> cl_int {
    let mut context: cl_context = ptr::null_mut();
    // SAFETY: passed on to the caller; each pointer has room for what is asked.
    unsafe {
        let is_valid = launch.list.is_null() == (launch.count == 0)
            && table.clGetCommandQueueInfo.expect("core")(
                launch.queue,
                CL_QUEUE_CONTEXT,
                size_of::<cl_context>(),
                (&raw mut context).cast(),
                ptr::null_mut(),
            ) == CL_SUCCESS;
        if !is_valid {
            return launch.send();
        }
        let gate = table.clCreateUserEvent.expect("core")(context, ptr::null_mut());
        let given = if launch.count == 0 {
            &[]
        } else {
            slice::from_raw_parts(launch.list, launch.count as usize)
        };
        let (list, mut event) = ([given, &[gate]].concat(), ptr::null_mut());
        let code = Launch {
            count: launch.count + 1,
            list: list.as_ptr(),
            event: &raw mut event,
            ..launch
        }
        .send();
        if let (CL_SUCCESS, Some(wanted)) = (code, launch.event.as_mut()) {
            table.clRetainEvent.expect("core")(event);
            *wanted = event;
        }
        let (gate, event) = (gate as usize, event as usize);
        thread::spawn(move || {
            thread::sleep(if code == CL_SUCCESS { wait } else { Duration::ZERO });
            table.clSetUserEventStatus.expect("core")(gate as cl_event, CL_COMPLETE);
            table.clReleaseEvent.expect("core")(gate as cl_event);
            if code == CL_SUCCESS {
                ended(running_time(table, event as cl_event));
                table.clReleaseEvent.expect("core")(event as cl_event);
            }
        });
        code
    }
}

/// Polls, since a wait would flush the queue. Only the time in `CL_RUNNING` counts.
///
/// # Safety
/// `event` must be alive.
unsafe fn running_time(table: &Table, event: cl_event) -> Duration {
    let (mut status, mut started): (cl_int, Instant) = (CL_QUEUED, Instant::now());
    while status > CL_COMPLETE {
        if status > CL_RUNNING {
            started = Instant::now();
        }
        thread::sleep(Duration::from_micros(20));
        // SAFETY: there is room for the status.
        let code = unsafe {
            let (query, room) = (CL_EVENT_COMMAND_EXECUTION_STATUS, (&raw mut status).cast());
            table.clGetEventInfo.expect("core")(
                event,
                query,
                size_of::<cl_int>(),
                room,
                ptr::null_mut(),
            )
        };
        status = if code == CL_SUCCESS { status } else { code };
    }
    started.elapsed()
}

fn kept(table: &Table) -> &'static Table {
    // SAFETY: a table is only function pointers.
    Box::leak(Box::new(unsafe { ptr::read(table) }))
}

pub const FAULTS: &[Fault] = &[
    // The parameter is text that a kernel's name must hold. These share a file, as `crash_once` does.
    Fault::mishap("device_lost", |table, part| lost(table, part, Duration::MAX, lose_once)),
    Fault::mishap("device_reset_once", |table, part| lost(table, part, RESET, lose_once)),
    Fault::mishap("device_reset", |table, part| lost(table, part, RESET, lose_again)),
    // The parameter is the start of the functions' names.
    Fault::mishap("calls_hang", |table, start| {
        before_device_calls(table, move |function| {
            function.starts_with(start).then(|| (hang(), 0).1)
        })
    }),
    Fault::mishap("launches_dropped_after", |table, count| {
        static LAUNCHES: AtomicU64 = AtomicU64::new(0);
        let most: u64 = count.parse().expect("a count");
        let marker = table.clEnqueueMarkerWithWaitList.expect("core");
        on_launch!(table, |launch| match LAUNCHES.fetch_add(1, Ordering::Relaxed) < most {
            true => launch.send(),
            false => marker(launch.queue, launch.count, launch.list, launch.event),
        });
    }),
    // Only the first process to make the shared file refuses, and only once.
    Fault::mishap("launch_refused_once", |table, _| {
        on_launch!(table, |launch| match std::fs::File::create_new(shared_file()) {
            Ok(_) => CL_OUT_OF_RESOURCES,
            Err(_) => launch.send(),
        });
    }),
    Fault::mishap("launches_take", |table, seconds| {
        let (below, wait) = (kept(table), Duration::from_secs(seconds.parse().expect("seconds")));
        on_launch!(table, |launch| delayed(below, launch, wait, |_| ()));
    }),
    // Each launch makes up for the time that the one before it should have taken.
    Fault::mishap("launches_slower", |table, factor| {
        static LAST_NANOS: AtomicU64 = AtomicU64::new(0);
        let (below, factor): (_, u32) = (kept(table), factor.parse().expect("a factor"));
        on_launch!(table, |launch| {
            let wait = Duration::from_nanos(LAST_NANOS.swap(0, Ordering::Relaxed)) * (factor - 1);
            delayed(below, launch, wait, |took| {
                LAST_NANOS.fetch_add(took.as_nanos() as u64, Ordering::Relaxed);
            })
        });
    }),
];
