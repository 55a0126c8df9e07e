//! Several contexts on one device, and several devices or queues in one context.

use harness::cl::arg::Properties;
use harness::cl::sys::*;
use harness::cl::{Context, Device, named};
use harness::{Case, Demand, Depth, Effort, Requirement, Result, Test};

use super::SPEC;
use crate::device::check::devices_in;
use crate::device::features::{SIBLING, is_usable};
use crate::device::ids::devices_of;
use crate::device::work::{self, Load, context_of};

type Body = fn(&Test<'_>) -> Result;

/// A name, a test of Khronos's, the body, and its seconds at each depth.
const ROWS: [(&str, &str, Body, [f64; 2]); 7] = [
    ("two_contexts", "context_two_contexts_same_device", |t| contexts(t, 2), [0.2; 2]),
    ("three_contexts", "context_three_contexts_same_device", |t| contexts(t, 3), [0.3; 2]),
    ("four_contexts", "context_four_contexts_same_device", |t| contexts(t, 4), [0.4; 2]),
    ("many_contexts", "context_multiple_contexts_same_device", many_contexts, [0.6, 20.0]),
    ("hundred_queues", "hundred_queues", |t| shared(t, &[*t.device], 100), [0.3; 2]),
    ("two_devices", "two_devices", |t| shared(t, &usable(t)?[..2], 2), [0.2; 2]),
    (
        "all_devices",
        "max_devices",
        |t| usable(t).and_then(|all| shared(t, &all, all.len())),
        [0.2; 2],
    ),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, khronos, body, seconds): (&str, &str, Body, [f64; 2])| {
        let [quick, full] = seconds.map(|seconds| Effort { seconds, ..Effort::SMALL });
        // So many contexts may take all of a device's memory.
        let full = Effort { alone: name == "many_contexts", ..full };
        Case::new(format!("context.several.{name}"), SPEC, body)
            .family("context.several")
            .requires([Requirement::Compiler])
            .requires(name.ends_with("devices").then_some(SIBLING))
            .efforts(quick, full)
            .khronos(format!("test_multiples:{khronos}"))
    };
    ROWS.map(case).into()
}

/// All are alive and busy at once, each with values of its own.
fn contexts(t: &Test<'_>, count: u64) -> Result {
    let mut loads: Vec<(Load, Context)> = Vec::new();
    for stream in 0..count {
        let context = Context::new(t.device, &Properties::default())?;
        loads.push((Load::new(t, &context, &[*t.device], 1, stream)?, context));
    }
    loads.iter_mut().try_for_each(|(load, _)| load.start())?;
    // The oldest goes first, which must not disturb the others.
    loads.into_iter().try_for_each(|(load, _context)| load.check(t))
}

fn many_contexts(t: &Test<'_>) -> Result {
    // No query gives the most contexts, but every device can have a few.
    const MANY: u64 = 200;
    let count = if t.depth == Depth::Full { MANY } else { 6 };
    let demand = Demand::of_memory(format_args!("{count} contexts"), count, MANY);
    t.at_limit(demand, || contexts(t, count))
}

fn shared(t: &Test<'_>, devices: &[Device], queues: usize) -> Result {
    let context = context_of(devices)?;
    work::expect_members(t, &context, devices)?;
    work::run(t, &context, devices, queues)
}

/// The device under test, and then the others of its platform that can build and run.
fn usable(t: &Test<'_>) -> Result<Vec<Device>> {
    let mut devices = vec![*t.device];
    for other in devices_in(devices_of(t, named!(CL_DEVICE_TYPE_ALL))?.handles.view()) {
        if other != *t.device && is_usable(&other)? {
            devices.push(other);
        }
    }
    Ok(devices)
}
