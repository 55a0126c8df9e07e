//! The device's and the host's timers. Each reading is bracketed by others, so a slow machine only
//! widens what is allowed.

use std::thread;
use std::time::Duration;

use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{self, Host, Info, Profiling, call, named, trace};
use harness::{Case, Depth, Effort, Result, Test};

use super::check::{Handle, handle, null, stranger};
use super::features::TIMERS;
use super::refusal::{Call, Refusal, refusals, set};

const SPEC: &str = "API 4.2";

pub fn cases() -> Vec<Case> {
    let case = |name: &str, body: fn(&Test<'_>) -> Result| {
        Case::new(format!("device.timer.{name}"), SPEC, body)
            .family("device.timer")
            .requires([TIMERS])
            .khronos("test_device_timer:device_and_host_timers")
    };
    let taking = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    let plain = vec![
        case("order", order),
        case("rate", rate).efforts(taking(0.3), taking(5.0)),
        case("profiling", profiling),
    ];
    let lists = [
        plain,
        refusals("device.host_timer_error", SPEC, "negative_get_host_timer", BAD_HOST_TIMES),
        refusals("device.timer_error", SPEC, "negative_get_device_and_host_timer", BAD_TIMES),
    ];
    lists.into_iter().flatten().collect()
}

type Stamp = Host<cl_ulong>;

pub fn spell(stamp: &Stamp) -> String {
    format!("*(cl_ulong *)({})", stamp.view().place())
}

pub fn host_time(t: &Test<'_>) -> cl::Result<Stamp> {
    let mut call = Reading::<false>::of(t);
    call.make().map(|()| call.host)
}

/// The device's time, and the host's.
pub fn both_times(t: &Test<'_>) -> cl::Result<(Stamp, Stamp)> {
    let mut call = Reading::<true>::of(t);
    call.make().map(|()| (call.device, call.host))
}

/// Waits until the coarser timer has ticked, and `millis` more. Returns that tick in nanoseconds.
fn pause(t: &Test<'_>, millis: u64) -> Result<u64> {
    let device: usize = t.device.get(named!(CL_DEVICE_PROFILING_TIMER_RESOLUTION))?;
    let host: cl_ulong = t.device.platform()?.get(named!(CL_PLATFORM_HOST_TIMER_RESOLUTION))?;
    let tick = host.max(device as u64);
    let millis = millis + (2 * (tick / 1_000_000)).min(2000);
    trace::statement(|| format!("pause_ms({millis});"));
    thread::sleep(Duration::from_millis(millis));
    Ok(tick)
}

/// `gap` is the least difference.
pub fn expect_later(t: &Test<'_>, what: &str, first: &Stamp, then: &Stamp, gap: u64) -> Result {
    let (early, late) = (first.values()[0], then.values()[0]);
    let rule = format!("{what}: {late} must come after {early}");
    let condition = || format!("{} >= {} + {gap}", spell(then), spell(first));
    t.expect_that(rule, late >= early.saturating_add(gap), condition)
}

fn order(t: &Test<'_>) -> Result {
    let (mut device, mut host) = both_times(t)?;
    for _ in 0..3 {
        let alone = host_time(t)?;
        expect_later(t, "clGetHostTimer after clGetDeviceAndHostTimer", &host, &alone, 0)?;
        pause(t, 5)?;
        let (next_device, next_host) = both_times(t)?;
        expect_later(t, "the host's time after a pause", &alone, &next_host, 1)?;
        expect_later(t, "the device's time after a pause", &device, &next_device, 1)?;
        (device, host) = (next_device, next_host);
    }
    Ok(())
}

/// Both count nanoseconds. Khronos's tests allow them to differ by 0.5%; the specification sets no
/// bound, so only ten times that fails.
fn rate(t: &Test<'_>) -> Result {
    let bracketed = || cl::Result::Ok([host_time(t)?, both_times(t)?.0, host_time(t)?]);
    let start = bracketed()?;
    let tick = pause(t, if t.depth == Depth::Full { 5000 } else { 250 })?;
    let end = bracketed()?;
    let span = |from: usize, to: usize| end[to].values()[0].wrapping_sub(start[from].values()[0]);
    let (device, least, most) = (span(1, 1) as f64, span(2, 0) as f64, span(0, 2) as f64);
    let slack = 4.0 * tick as f64;
    let agrees = |share: f64| {
        least * (1.0 - share) - slack <= device && device <= most * (1.0 + share) + slack
    };
    let rule = format!("the device counted {device} ns while the host counted {least} to {most}");
    t.expect_that(&rule, agrees(0.05), || {
        let span =
            |from: usize, to: usize| format!("({} - {})", spell(&end[to]), spell(&start[from]));
        let (device, least, most) = (span(1, 1), span(2, 0), span(0, 2));
        format!("{least} * 0.95 - {slack} <= {device} && {device} <= {most} * 1.05 + {slack}")
    })?;
    if !agrees(0.005) {
        t.warn(rule);
    }
    Ok(())
}

/// Events are stamped by the device's timer.
fn profiling(t: &Test<'_>) -> Result {
    let queue = t.context.queue(t.device, named!(CL_QUEUE_PROFILING_ENABLE))?;
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 256)?;
    let (before, _) = both_times(t)?;
    pause(t, 10)?;
    let event = queue.fill(&buffer, &0u32, 0, 256, &[])?;
    event.wait()?;
    pause(t, 10)?;
    let (after, _) = both_times(t)?;
    for query in [named!(CL_PROFILING_COMMAND_QUEUED), named!(CL_PROFILING_COMMAND_END)] {
        let stamp: Stamp = Profiling(&event).info(query)?;
        expect_later(t, &format!("{} and the time before", query.name), &before, &stamp, 0)?;
        expect_later(t, &format!("the time after, and {}", query.name), &stamp, &after, 0)?;
    }
    Ok(())
}

/// A call of `clGetDeviceAndHostTimer` if `BOTH`, and otherwise of `clGetHostTimer`.
struct Reading<const BOTH: bool> {
    of: Handle,
    device: Stamp,
    host: Stamp,
    to_device: Spelled<*mut cl_ulong>,
    to_host: Spelled<*mut cl_ulong>,
}

impl<const BOTH: bool> Reading<BOTH> {
    fn of(t: &Test<'_>) -> Self {
        let (mut device, mut host): (Stamp, Stamp) = (Host::new(1), Host::new(1));
        let (to_device, to_host) = (device.pointer(), host.pointer());
        Reading { of: handle(t.device), device, host, to_device, to_host }
    }
}

impl<const BOTH: bool> Call for Reading<BOTH> {
    const FUNCTION: &str = if BOTH { "clGetDeviceAndHostTimer" } else { "clGetHostTimer" };

    fn valid(t: &Test<'_>) -> Result<Self> {
        Ok(Reading::of(t))
    }

    fn make(&mut self) -> cl::Result<()> {
        let (of, device, host) = (self.of.clone(), self.to_device.clone(), self.to_host.clone());
        // SAFETY: each pointer is null or has a block.
        unsafe {
            match BOTH {
                true => call!(clGetDeviceAndHostTimer(of, device, host)),
                false => call!(clGetHostTimer(of, host)),
            }
        }
    }
}

const BAD_HOST_TIMES: &[Refusal<Reading<false>>] = &[
    ("null_handle", &[TIMERS], &[CL_INVALID_DEVICE], |_, c| set(&mut c.of, null())),
    ("wrong_kind", &[TIMERS], &[CL_INVALID_DEVICE], |t, c| set(&mut c.of, stranger(t)?)),
    ("no_host_time", &[TIMERS], &[CL_INVALID_VALUE], |_, c| set(&mut c.to_host, null())),
];

const BAD_TIMES: &[Refusal<Reading<true>>] = &[
    ("null_handle", &[TIMERS], &[CL_INVALID_DEVICE], |_, c| set(&mut c.of, null())),
    ("wrong_kind", &[TIMERS], &[CL_INVALID_DEVICE], |t, c| set(&mut c.of, stranger(t)?)),
    ("no_host_time", &[TIMERS], &[CL_INVALID_VALUE], |_, c| set(&mut c.to_host, null())),
    ("no_device_time", &[TIMERS], &[CL_INVALID_VALUE], |_, c| set(&mut c.to_device, null())),
];
