//! The times that events record.

use std::thread;
use std::time::{Duration, Instant};

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Device, Event, Host, Info, Profiling, Queue, Version, call, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Feature, Hold, Requirement, Result, Stop, Test, expect_gap};

use super::claiming;
use super::commands::{COMMANDS, Command};
use super::stage::Stage;
use crate::queue::steps::{self, Steps};

pub const PROFILING: &str = "API 5.15";

type Moment = Named<cl_profiling_info>;
const QUEUED: Moment = named!(CL_PROFILING_COMMAND_QUEUED);
const START: Moment = named!(CL_PROFILING_COMMAND_START);
const END: Moment = named!(CL_PROFILING_COMMAND_END);
pub const MOMENTS: [Moment; 4] = [QUEUED, named!(CL_PROFILING_COMMAND_SUBMIT), START, END];

const HOST_TIMER: Feature = Feature { name: "a host timer", is_there: has_host_timer };

fn has_host_timer(device: &Device, version: Version) -> cl::Result<bool> {
    let query = named!(CL_PLATFORM_HOST_TIMER_RESOLUTION);
    Ok(version >= Version(2, 1)
        && (version < Version(3, 0) || device.platform()?.get::<cl_ulong>(query)? != 0))
}

pub fn cases() -> Vec<Case> {
    let of_command = |command: &'static Command| {
        let tests = match command.name {
            "copy_buffer" => "copy_array copy_partial_array",
            "copy_image_2d" => "copy_image",
            "copy_buffer_to_image_2d" => "copy_array_to_image",
            _ => "",
        };
        claiming(command.case("event.profiling", PROFILING, profiled), "test_profiling", tests)
    };
    let of_clock = |name: &str, body: fn(&Test<'_>, &Queue, &mut Steps) -> Result| {
        let case = Case::new(format!("event.clock.{name}"), PROFILING, move |t| {
            let queue = profiling_queue(t)?;
            let mut steps = Steps::new(t, t.context, &queue, t.kernel("advance")?)?;
            body(t, &queue, &mut steps)?;
            steps.check(t, &queue)
        });
        case.family("event.clock").program(steps::source())
    };
    let clocks = [
        of_clock("in_order", in_order),
        of_clock("nanoseconds", nanoseconds),
        of_clock("complete", complete).requires([Requirement::Version(Version(2, 0))]),
        of_clock("device_timer", device_timer)
            .requires([Requirement::Feature(&HOST_TIMER)])
            .khronos("test_profiling:profiling_timebase"),
    ];
    COMMANDS.iter().map(of_command).chain(clocks).collect()
}

pub fn profiling_queue(t: &Test<'_>) -> cl::Result<Queue> {
    t.context.queue(t.device, named!(CL_QUEUE_PROFILING_ENABLE))
}

fn time(event: &Event, moment: Moment) -> cl::Result<Host<cl_ulong>> {
    Profiling(event).info(moment)
}

fn at_least(nanoseconds: i64) -> Allowed<i64> {
    Allowed::between(nanoseconds, i64::MAX)
}

/// The four times of a complete command, which was enqueued after `began`.
pub fn expect_times(t: &Test<'_>, what: &str, event: &Event, began: Instant) -> Result {
    // Far beyond what the host saw: only a time from another clock, or none, lies outside.
    let longest = (began.elapsed() + Duration::from_secs(20)).as_nanos() as i64;
    for pair in MOMENTS.windows(2) {
        let what = format!("{} to {} of {what}", pair[0].name, pair[1].name);
        let times = [&time(event, pair[0])?, &time(event, pair[1])?];
        expect_gap(t, what, times, Allowed::between(0, longest))?;
    }
    let what = format!("{} of {what}", END.name);
    t.expect(what, &time(event, END)?, Allowed::between(1, cl_ulong::MAX))
}

fn profiled(t: &Test<'_>, command: &'static Command) -> Result {
    if command.kind.value == CL_COMMAND_SVM_FREE && t.version < Version(3, 0) {
        return Err(Stop::Skip(format!(
            "the device lacks OpenCL 3.0, which times {}",
            command.name
        )));
    }
    let (queue, stage, began) = (profiling_queue(t)?, Stage::new(t, command)?, Instant::now());
    let event = stage.enqueue(&queue, &[])?;
    event.wait()?;
    Stage::check(stage, t)?;
    expect_times(t, command.name, &event, began)
}

/// A command of an in-order queue starts only when the one before it has ended.
fn in_order(t: &Test<'_>, queue: &Queue, steps: &mut Steps) -> Result {
    let events: Vec<Event> =
        (0..8).map(|_| steps.enqueue(queue, &[])).collect::<cl::Result<_>>()?;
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
fn nanoseconds(t: &Test<'_>, queue: &Queue, steps: &mut Steps) -> Result {
    const PAUSE: Duration = Duration::from_millis(50);
    let began = Instant::now();
    let first = steps.enqueue(queue, &[])?;
    first.wait()?;
    trace::statement(|| format!("pause_ms({});", PAUSE.as_millis()));
    thread::sleep(PAUSE);
    let second = steps.enqueue(queue, &[])?;
    second.wait()?;
    let (least, most) = (PAUSE.as_nanos() as i64 / 2, began.elapsed().as_nanos() as i64 * 2);
    let slack = 2 * resolution(t)?;
    let what = format!("the end of a kernel to that of one enqueued {PAUSE:?} after it");
    let times = [&time(&first, END)?, &time(&second, END)?];
    expect_gap(t, what, times, Allowed::between(least - slack, most + slack))
}

fn complete(t: &Test<'_>, queue: &Queue, steps: &mut Steps) -> Result {
    let event = steps.enqueue(queue, &[])?;
    event.wait()?;
    let times = [&time(&event, END)?, &time(&event, named!(CL_PROFILING_COMMAND_COMPLETE))?];
    let may_have_children = t.has(Requirement::Feature(&crate::queue::kinds::ON_DEVICE))?;
    let allowed = if may_have_children { at_least(0) } else { Allowed::exactly(0) };
    expect_gap(t, "CL_PROFILING_COMMAND_END to CL_PROFILING_COMMAND_COMPLETE", times, allowed)
}

/// Events and `clGetDeviceAndHostTimer` read the same clock.
fn device_timer(t: &Test<'_>, queue: &Queue, steps: &mut Steps) -> Result {
    let now = || {
        let (mut device, mut host): (Host<cl_ulong>, Host<cl_ulong>) = (Host::new(1), Host::new(1));
        // SAFETY: each time has a block.
        unsafe { call!(clGetDeviceAndHostTimer(t.device, device.pointer(), host.pointer())) }
            .map(|()| device)
    };
    let hold = Hold::new(t.context)?;
    let before = now()?;
    let event = steps.enqueue(queue, &[hold.event()])?;
    let enqueued = now()?;
    queue.flush()?;
    let was_held = hold.is_closed();
    hold.release()?;
    event.wait()?;
    let (after, tick) = (now()?, resolution(t)?);
    let ordered =
        |what: &str, times: [&Host<cl_ulong>; 2]| expect_gap(t, what, times, at_least(-tick));
    let queued = time(&event, QUEUED)?;
    ordered("the timer before an enqueue to CL_PROFILING_COMMAND_QUEUED", [&before, &queued])?;
    ordered("CL_PROFILING_COMMAND_QUEUED to the timer after the enqueue", [&queued, &enqueued])?;
    if was_held {
        ordered(
            "the timer while a kernel is held to its start",
            [&enqueued, &time(&event, START)?],
        )?;
    }
    for moment in MOMENTS {
        let what = format!("{} to the timer after the wait", moment.name);
        ordered(&what, [&time(&event, moment)?, &after])?;
    }
    Ok(())
}
