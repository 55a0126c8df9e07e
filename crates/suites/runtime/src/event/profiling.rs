//! The times that events record.

use std::thread;
use std::time::{Duration, Instant};

use fixtures::command::table::{COMMANDS, IMAGE_2D, Row, WORK_IS_DONE, enqueue, expect_work_done};
use fixtures::command::{Kind, Prepared};
use fixtures::features::{DEVICE_QUEUES, TIMERS, V2_0, V3_0};
use fixtures::ordered_kernels::{self, OrderedKernels};
use fixtures::profiling::{END, MOMENTS, QUEUED, START, expect_times, time};
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Info, Queue, Version, call, create, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test, Value, expect_gap, set_arguments};

pub const TIMES: Rule = Rule {
    id: "event.profiling.times",
    text: "A profiled command has the times, by one clock and so in this order, at which it was \
           queued, was submitted, started and ended.",
    section: api("event-profiling-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const IN_ORDER: Rule = Rule {
    id: "event.clock.in_order",
    text: "In an in-order queue, a command is queued no earlier than the one before it, and \
           starts no earlier than that one ends.",
    section: api("event-profiling-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const NANOSECONDS: Rule = Rule {
    id: "event.clock.nanoseconds",
    text: "Profiling times are in nanoseconds.",
    section: api("event-profiling-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const COMPLETE: Rule = Rule {
    id: "event.clock.complete",
    text: "CL_PROFILING_COMMAND_COMPLETE is no earlier than CL_PROFILING_COMMAND_END, and equals \
           it on a device without device queues.",
    section: api("CL_PROFILING_COMMAND_COMPLETE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const DEVICE_TIMER: Rule = Rule {
    id: "event.clock.device_timer",
    text: "Profiling times come from the clock that clGetDeviceAndHostTimer reads on the device.",
    section: api("clGetDeviceAndHostTimer"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const STARTS_LATER: Rule = Rule {
    id: "event.clock.starts_later",
    text: "A command's time of start is no earlier than a reading of the device's timer while it \
           was still waiting.",
    khronos: Khronos::Not,
    ..DEVICE_TIMER
};

const NO_TIE: Rule = Rule {
    id: "event.clock.no_tie",
    text: "A reading of the device's timer is strictly before a later profiling time, and strictly \
           after an earlier one, whatever the timer's resolution.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..DEVICE_TIMER
};

type ClockBody = fn(&Test<'_>, &Queue, &mut OrderedKernels) -> Result;

pub fn cases() -> Vec<Case> {
    let clocks = [
        clock_case("in_order", IN_ORDER, in_order)
            .about("Compares the times of eight kernels of one queue."),
        clock_case("nanoseconds", NANOSECONDS, nanoseconds)
            .about("Compares the time between two kernels with a pause of the host."),
        clock_case("complete", COMPLETE, complete)
            .about("Compares the times at which a kernel without children ends and completes.")
            .requires([V2_0]),
        clock_case("device_timer", DEVICE_TIMER, device_timer)
            .about("Reads the device's timer before, while and after a launch is held.")
            .also([NO_TIE, STARTS_LATER])
            .requires([TIMERS])
            .khronos("test_profiling:profiling_timebase"),
    ];
    COMMANDS.iter().map(command_case).chain(clocks).collect()
}

fn command_case(row: &'static Row) -> Case {
    let case = row
        .case("event.profiling", TIMES, profiled)
        .about(format!("Profiles {}, and checks its work and its times.", row.kind.function()))
        .also([WORK_IS_DONE]);
    match (row.kind, row.src, row.dst) {
        (Kind::CopyBuffer, ..) => {
            case.khronos("test_profiling:copy_array").khronos("test_profiling:copy_partial_array")
        }
        (Kind::CopyImage, IMAGE_2D, IMAGE_2D) => case.khronos("test_profiling:copy_image"),
        (Kind::CopyBufferToImage, _, IMAGE_2D) => {
            case.khronos("test_profiling:copy_array_to_image")
        }
        // Earlier versions have no times for it.
        (Kind::SvmFree, ..) => case.requires([V3_0]),
        _ => case,
    }
}

#[track_caller]
fn clock_case(name: &str, rule: Rule, body: ClockBody) -> Case {
    Case::new(format!("event.clock.{name}"), rule, move |t| {
        let queue = profiling_queue(t)?;
        let mut kernels = OrderedKernels::new(t, &queue)?;
        t.go_on(body(t, &queue, &mut kernels))?;
        t.under(&WORK_IS_DONE, || kernels.expect_done(t, &queue))
    })
    .also([WORK_IS_DONE])
    .call("clGetEventProfilingInfo")
    .family("event.clock")
    .program(ordered_kernels::source())
}

/// It is made by the newest function that the device has.
pub fn profiling_queue(t: &Test<'_>) -> cl::Result<Queue> {
    if t.version < Version(2, 0) {
        return t.context.queue(t.device, named!(CL_QUEUE_PROFILING_ENABLE));
    }
    let properties: &[cl_queue_properties] =
        &[CL_QUEUE_PROPERTIES.into(), CL_QUEUE_PROFILING_ENABLE, 0];
    // SAFETY: the properties end in a zero.
    unsafe { create!(clCreateCommandQueueWithProperties(t.context, t.device, properties)) }
}

fn at_least(nanoseconds: i64) -> Allowed<i64> {
    Allowed::between(nanoseconds, i64::MAX)
}

fn profiled(t: &Test<'_>, row: &'static Row) -> Result {
    let queue = profiling_queue(t)?;
    let profile = |mut prepared: Prepared| {
        let began = Instant::now();
        let event = enqueue(&mut prepared, &queue, &[])?;
        event.wait()?;
        expect_work_done(t, prepared)?;
        expect_times(t, row.name, &event, began)
    };
    profile(row.prepare(t)?)?;
    match row.kind {
        Kind::CopyBuffer | Kind::CopyImage | Kind::CopyBufferToImage => {
            profile(row.prepare_large(t)?)
        }
        _ => Ok(()),
    }
}

fn in_order(t: &Test<'_>, queue: &Queue, kernels: &mut OrderedKernels) -> Result {
    let events: Vec<Event> =
        (0..8).map(|_| kernels.enqueue(queue, &[])).collect::<cl::Result<_>>()?;
    queue.finish()?;
    let tick = resolution(t)?;
    for pair in events.windows(2) {
        for (earlier, later) in [(QUEUED, QUEUED), (END, START)] {
            let what = format!("{} of a kernel to {} of the next", earlier.name, later.name);
            let times = [&time(&pair[0], earlier)?, &time(&pair[1], later)?];
            expect_gap(t, what, times, at_least(-tick))?;
        }
    }
    Ok(())
}

fn resolution(t: &Test<'_>) -> cl::Result<i64> {
    Ok(t.device.get::<usize>(named!(CL_DEVICE_PROFILING_TIMER_RESOLUTION))? as i64)
}

/// The gap between two commands lies between a pause within it and the host's time round it,
/// however slow the machine is. A factor of two leaves room for clocks that drift.
fn nanoseconds(t: &Test<'_>, queue: &Queue, kernels: &mut OrderedKernels) -> Result {
    const PAUSE: Duration = Duration::from_millis(50);
    let began = Instant::now();
    let first = kernels.enqueue(queue, &[])?;
    first.wait()?;
    trace::statement(|| format!("pause_ms({});", PAUSE.as_millis()));
    thread::sleep(PAUSE);
    let second = kernels.enqueue(queue, &[])?;
    second.wait()?;
    let (least, most) = (PAUSE.as_nanos() as i64 / 2, began.elapsed().as_nanos() as i64 * 2);
    let slack = 2 * resolution(t)?;
    let what = format!("the end of a kernel to that of one enqueued {PAUSE:?} after it");
    let times = [&time(&first, END)?, &time(&second, END)?];
    expect_gap(t, what, times, Allowed::between(least - slack, most + slack))
}

fn complete(t: &Test<'_>, queue: &Queue, kernels: &mut OrderedKernels) -> Result {
    let event = kernels.enqueue(queue, &[])?;
    event.wait()?;
    let times = [&time(&event, END)?, &time(&event, named!(CL_PROFILING_COMMAND_COMPLETE))?];
    let may_have_children = t.has(DEVICE_QUEUES)?;
    let allowed = if may_have_children { at_least(0) } else { Allowed::exactly(0) };
    expect_gap(t, "CL_PROFILING_COMMAND_END to CL_PROFILING_COMMAND_COMPLETE", times, allowed)
}

fn device_timer(t: &Test<'_>, queue: &Queue, kernels: &mut OrderedKernels) -> Result {
    t.variant("kernel", || between_readings(t, queue, |after| kernels.enqueue(queue, after)))?;
    // No device runs this, so its times may come from elsewhere.
    t.variant("no_work_items", || {
        let kernel = t.kernel("advance")?;
        set_arguments(&kernel, &[&kernels.buffer, &Value(0u32)])?;
        // SAFETY: a device with these timers takes no global size as no work-items.
        between_readings(t, queue, |after| unsafe {
            cl::enqueue!(clEnqueueNDRangeKernel(queue, &kernel, 1, Null, Null, Null), after)
        })
    })
}

fn between_readings(
    t: &Test<'_>,
    queue: &Queue,
    launch: impl FnOnce(&[&Event]) -> cl::Result<Event>,
) -> Result {
    let now = || {
        let (mut device, mut host): (Host<cl_ulong>, Host<cl_ulong>) = (Host::new(1), Host::new(1));
        // SAFETY: each time has a block.
        unsafe { call!(clGetDeviceAndHostTimer(t.device, device.pointer(), host.pointer())) }
            .map(|()| device)
    };
    let hold = Hold::new(t.context)?;
    let before = now()?;
    let event = launch(&[hold.event()])?;
    let enqueued = now()?;
    queue.flush()?;
    let was_held = hold.is_closed();
    hold.release()?;
    event.wait()?;
    let (after, tick) = (now()?, resolution(t)?);
    let ordered = |what: &str, times: [&Host<cl_ulong>; 2]| {
        expect_gap(t, what, times, at_least(-tick))?;
        t.go_on(t.under(&NO_TIE, || expect_gap(t, what, times, at_least(1))))
    };
    let queued = time(&event, QUEUED)?;
    ordered("the timer before an enqueue to CL_PROFILING_COMMAND_QUEUED", [&before, &queued])?;
    ordered("CL_PROFILING_COMMAND_QUEUED to the timer after the enqueue", [&queued, &enqueued])?;
    for moment in MOMENTS {
        let what = format!("{} to the timer after the wait", moment.name);
        ordered(&what, [&time(&event, moment)?, &after])?;
    }
    if was_held {
        let what = "the timer while a launch is held to its start";
        let times = [&enqueued, &time(&event, START)?];
        t.under(&STARTS_LATER, || expect_gap(t, what, times, at_least(-tick)))?;
    }
    Ok(())
}
