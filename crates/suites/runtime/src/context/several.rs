//! Several contexts on one device, and several devices or queues in one context.

use fixtures::devices::{ANY, Devices, context_of};
use fixtures::features::PEER;
use fixtures::listing::expect_members;
use fixtures::workload::{self, Workload};
use harness::cl::{Context, Device};
use harness::rules::prelude::*;
use harness::{Case, Demand, Depth, Effort, Requirement, Result, Test};

const INDEPENDENT: Rule = Rule {
    id: "context.several.contexts",
    text: "Contexts on one device work at the same time, and releasing one disturbs no other.",
    section: api("clCreateContext"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SHARED: Rule = Rule {
    id: "context.several.queues",
    text: "A context lists all its devices, and its queues share kernels, buffers and events.",
    section: api("shared-opencl-objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

#[track_caller]
fn several(name: &str, rule: Rule, seconds: f64, body: fn(&Test<'_>) -> Result) -> Case {
    let effort = Effort { seconds, ..Effort::SMALL };
    Case::new(format!("context.several.{name}"), rule, body)
        .family("context.several")
        .requires([Requirement::Compiler])
        .efforts(effort, effort)
}

pub fn cases() -> Vec<Case> {
    let quick = Effort { seconds: 0.6, ..Effort::SMALL };
    vec![
        several("two_contexts", INDEPENDENT, 0.2, |t| contexts(t, 2))
            .about("Runs kernels in two contexts on the device at once.")
            .khronos("test_multiples:context_two_contexts_same_device"),
        several("three_contexts", INDEPENDENT, 0.3, |t| contexts(t, 3))
            .about("Runs kernels in three contexts on the device at once.")
            .khronos("test_multiples:context_three_contexts_same_device"),
        several("four_contexts", INDEPENDENT, 0.4, |t| contexts(t, 4))
            .about("Runs kernels in four contexts on the device at once.")
            .khronos("test_multiples:context_four_contexts_same_device"),
        several("many_contexts", INDEPENDENT, quick.seconds, many_contexts)
            .about("Runs kernels in 6 contexts on the device at once, or in 200 at full depth.")
            // So many contexts may take all of a device's memory.
            .efforts(quick, Effort { seconds: 20.0, alone: true, ..quick })
            .khronos("test_multiples:context_multiple_contexts_same_device"),
        several("hundred_queues", SHARED, 0.3, |t| shared(t, &[*t.device], 100))
            .about("Runs kernels through 100 queues, on a buffer each and on one that they share.")
            .khronos("test_multiples:hundred_queues"),
        several("two_devices", SHARED, 0.2, |t| devices(t, 2))
            .about("Runs kernels on two devices, on a buffer each and on one that they share.")
            .requires([PEER])
            .khronos("test_multiples:two_devices"),
        several("all_devices", SHARED, 0.2, |t| devices(t, usize::MAX))
            .about("Runs kernels on every device, on a buffer each and on one that they share.")
            .requires([PEER])
            .khronos("test_multiples:max_devices"),
    ]
}

/// All are alive and busy at once, each with values of its own.
fn contexts(t: &Test<'_>, count: u64) -> Result {
    let mut workloads: Vec<(Workload, Context)> = Vec::new();
    for stream in 0..count {
        let context = Context::plain(t.device)?;
        workloads.push((Workload::new(t, &context, &[*t.device], 1, stream)?, context));
    }
    workloads.iter_mut().try_for_each(|(work, _)| work.start())?;
    // The oldest goes first, which must not disturb the others.
    workloads.into_iter().try_for_each(|(work, _context)| work.check(t))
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
    expect_members(t, &context, devices)?;
    workload::run(t, &context, devices, queues)
}

fn devices(t: &Test<'_>, most: usize) -> Result {
    let devices = Devices::at_most(t, ANY, most)?;
    shared(t, &devices, devices.len())
}
