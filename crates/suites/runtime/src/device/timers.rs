//! The device's and the host's timers. Each reading is bracketed by others, so a slow machine only
//! widens what is allowed.

use std::thread;
use std::time::Duration;

use fixtures::arguments::handle;
use fixtures::errors::{Call, ValidCall, change, handle_rows, row};
use fixtures::features::{TIMERS, V2_1};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, Profiling, call, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Result, Test};

const ADVANCE: Rule = Rule {
    id: "device.timer.advance",
    text: "Both timers advance, and clGetHostTimer and clGetDeviceAndHostTimer read \
           one host timer.",
    section: api("clGetHostTimer"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// The specification gives the unit and no bound, so only a gross difference fails.
const NANOSECONDS: Rule = Rule {
    id: "device.timer.nanoseconds",
    text: "Both timers count nanoseconds, so the spans that they measure agree to within 5%.",
    section: api("clGetDeviceAndHostTimer"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const CLOSE_RATES: Rule = Rule {
    id: "device.timer.close_rates",
    text: "The spans that the device's and the host's timers measure agree to within 0.5%.",
    section: api("clGetDeviceAndHostTimer"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const PROFILES: Rule = Rule {
    id: "device.timer.profiling",
    text: "The profiling times of events come from the timer that clGetDeviceAndHostTimer reads.",
    section: api("clGetDeviceAndHostTimer"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const BOTH_TIMERS: &str = "test_device_timer:device_and_host_timers";

pub fn cases() -> Vec<Case> {
    let taking = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    let readings = [
        Case::new("device.timer.order", ADVANCE, order)
            .about("Reads the timers through both functions, before and after three pauses.")
            .khronos(BOTH_TIMERS),
        Case::new("device.timer.rate", NANOSECONDS, rate)
            .about("Measures one pause with the device's timer and with the host's.")
            .also([CLOSE_RATES])
            .efforts(taking(0.3), taking(5.0))
            .khronos(BOTH_TIMERS),
        Case::new("device.timer.profiling", PROFILES, profiling)
            .about("Profiles a fill between two readings of the device's timer."),
    ];
    let readings = readings.map(|case| case.family("device.timer").requires([TIMERS]));
    readings.into_iter().chain(error_cases()).collect()
}

type Stamp = Host<cl_ulong>;

fn spell(stamp: &Stamp) -> String {
    format!("*(cl_ulong *)({})", stamp.view().place())
}

pub fn host_time(device: &Device) -> cl::Result<Stamp> {
    let mut call = GetTimer::new(device, false);
    call.make().map(|()| call.stamps.1)
}

/// The device's time, and the host's.
pub fn both_times(device: &Device) -> cl::Result<(Stamp, Stamp)> {
    let mut call = GetTimer::new(device, true);
    call.make().map(|()| call.stamps)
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
fn expect_later(t: &Test<'_>, what: &str, first: &Stamp, then: &Stamp, gap: u64) -> Result {
    let (early, late) = (first.values()[0], then.values()[0]);
    let complaint = format!("{what}: {late} ns must come after {early} ns");
    let condition = || format!("{} >= {} + {gap}", spell(then), spell(first));
    t.expect_that(complaint, late >= early.saturating_add(gap), condition)
}

fn order(t: &Test<'_>) -> Result {
    let (mut device, mut host) = both_times(t.device)?;
    for _ in 0..3 {
        let alone = host_time(t.device)?;
        expect_later(t, "clGetHostTimer after clGetDeviceAndHostTimer", &host, &alone, 0)?;
        pause(t, 5)?;
        let (next_device, next_host) = both_times(t.device)?;
        expect_later(t, "the host's time after a pause", &alone, &next_host, 1)?;
        expect_later(t, "the device's time after a pause", &device, &next_device, 1)?;
        (device, host) = (next_device, next_host);
    }
    Ok(())
}

fn rate(t: &Test<'_>) -> Result {
    let bracketed =
        || cl::Result::Ok([host_time(t.device)?, both_times(t.device)?.0, host_time(t.device)?]);
    let start = bracketed()?;
    let tick = pause(t, if t.depth == Depth::Full { 5000 } else { 250 })?;
    let end = bracketed()?;
    let span = |from: usize, to: usize| end[to].values()[0].wrapping_sub(start[from].values()[0]);
    let (device, least, most) = (span(1, 1) as f64, span(2, 0) as f64, span(0, 2) as f64);
    let slack = 4.0 * tick as f64;
    let agrees = |share: f64| {
        least * (1.0 - share) - slack <= device && device <= most * (1.0 + share) + slack
    };
    let complaint =
        format!("the device counted {device} ns while the host counted {least} to {most} ns");
    t.expect_that(&complaint, agrees(0.05), || {
        let span =
            |from: usize, to: usize| format!("({} - {})", spell(&end[to]), spell(&start[from]));
        let (device, least, most) = (span(1, 1), span(2, 0), span(0, 2));
        format!("{least} * 0.95 - {slack} <= {device} && {device} <= {most} * 1.05 + {slack}")
    })?;
    if !agrees(0.005) {
        t.broke(&CLOSE_RATES, complaint);
    }
    Ok(())
}

fn profiling(t: &Test<'_>) -> Result {
    let queue = t.context.queue(t.device, named!(CL_QUEUE_PROFILING_ENABLE))?;
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 256)?;
    let (before, _) = both_times(t.device)?;
    pause(t, 10)?;
    let event = queue.fill(&buffer, &0u32, 0, 256, &[])?;
    event.wait()?;
    pause(t, 10)?;
    let (after, _) = both_times(t.device)?;
    for query in [named!(CL_PROFILING_COMMAND_QUEUED), named!(CL_PROFILING_COMMAND_END)] {
        let stamp: Stamp = Profiling(&event).info(query)?;
        expect_later(
            t,
            &format!("{}, against the device's time before the enqueue", query.name),
            &before,
            &stamp,
            0,
        )?;
        expect_later(
            t,
            &format!("the device's time after the wait, against {}", query.name),
            &stamp,
            &after,
            0,
        )?;
    }
    Ok(())
}

struct GetTimer {
    /// Whether the function is `clGetDeviceAndHostTimer`, and not `clGetHostTimer`.
    reads_both: bool,
    has_timers: bool,
    device: Pointer,
    device_timestamp: Pointer,
    host_timestamp: Pointer,
    stamps: (Stamp, Stamp),
}

impl GetTimer {
    fn new(device: &Device, reads_both: bool) -> Self {
        let stamps: (Stamp, Stamp) = (Host::new(1), Host::new(1));
        let (device_timestamp, host_timestamp) = (stamps.0.address(0), stamps.1.address(0));
        let (device, has_timers) = (handle(device), true);
        GetTimer { reads_both, has_timers, device, device_timestamp, host_timestamp, stamps }
    }

    fn of(t: &Test<'_>, reads_both: bool) -> Result<Self> {
        Ok(GetTimer { has_timers: t.has(TIMERS)?, ..GetTimer::new(t.device, reads_both) })
    }
}

impl Call for GetTimer {
    fn can_be_valid(&self) -> bool {
        self.has_timers
    }

    fn other_codes(&self) -> Vec<cl_int> {
        if self.has_timers { Vec::new() } else { vec![CL_INVALID_OPERATION] }
    }

    fn make(&mut self) -> cl::Result<()> {
        let (device, host_time) = (self.device.clone(), self.host_timestamp.cast_mut());
        let device_time = self.device_timestamp.cast_mut();
        // SAFETY: each pointer is null or has a block.
        unsafe {
            match self.reads_both {
                true => call!(clGetDeviceAndHostTimer(device, device_time, host_time)),
                false => call!(clGetHostTimer(device, host_time)),
            }
        }
    }
}

type Row = fixtures::errors::Row<GetTimer>;

#[rustfmt::skip]
fn error_cases() -> impl Iterator<Item = Case> {
    let [null, wrong_kind] = handle_rows(["null_handle", "wrong_kind"], "device",
        &[CL_INVALID_DEVICE], |call: &mut GetTimer| &mut call.device);
    let rows = [
        Row { khronos: Khronos::Also, khronos_code: Some(CL_INVALID_DEVICE), requires: &[V2_1],
            ..null },
        Row { requires: &[TIMERS], ..wrong_kind },
        Row { name: "no_host_time", when: "host_timestamp is NULL", requires: &[TIMERS],
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut GetTimer| call.host_timestamp = Pointer::null()),
              ..row() },
    ];
    let no_device_time =
        Row { name: "no_device_time", when: "device_timestamp is NULL", requires: &[TIMERS],
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut GetTimer| call.device_timestamp = Pointer::null()), ..row() };
    let all_null = Row { name: "all_null", when: "device and both timestamps are NULL",
        codes: &[CL_INVALID_DEVICE, CL_INVALID_VALUE], requires: &[V2_1],
        khronos: Khronos::Also, khronos_code: Some(CL_INVALID_DEVICE),
        change: change(|_, call: &mut GetTimer| {
            call.device = Pointer::null();
            (call.device_timestamp, call.host_timestamp) = (Pointer::null(), Pointer::null());
        }), ..row() };
    let host = ValidCall::new("clGetHostTimer", |t| GetTimer::of(t, false))
        .cases("device.host_timer_error", rows.clone());
    let both = ValidCall::new("clGetDeviceAndHostTimer", |t| GetTimer::of(t, true))
        .cases("device.timer_error", rows.into_iter().chain([no_device_time, all_null]));
    let host = host.into_iter().map(|case| case.khronos("test_api:negative_get_host_timer"));
    let test = "test_api:negative_get_device_and_host_timer";
    host.chain(both.into_iter().map(move |case| case.khronos(test)))
}
