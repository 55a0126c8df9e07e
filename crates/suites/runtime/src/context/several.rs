//! Several contexts on one device, and several devices or queues in one context.

use std::ops::Range;

use fixtures::devices::{ANY, Devices};
use fixtures::features::PEER;
use fixtures::limits::running_out_under;
use fixtures::listing::expect_members;
use fixtures::memory::random_bytes;
use fixtures::workload::{self, Workload};
use harness::cl::sys::*;
use harness::cl::{Context, Device, named};
use harness::rules::prelude::*;
use harness::{Case, Demand, Depth, Effort, Requirement, Result, Test};

use super::creation::context_with_callback;

const INDEPENDENT: Rule = Rule {
    id: "context.several.contexts",
    text: "Contexts on one device work at the same time, and releasing one disturbs no other.",
    section: api("clCreateContext"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MADE_AGAIN: Rule = Rule {
    id: "context.several.made_again",
    text: "After its contexts are released, a program can make and use as many again.",
    section: api("clReleaseContext"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const SHARED: Rule = Rule {
    id: "context.several.queues",
    text: "A context lists all its devices, and its queues share kernels, buffers and events.",
    section: api("shared-opencl-objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// How often a set of contexts is made at full depth.
const ROUNDS: usize = 6;

#[track_caller]
fn several(name: &str, rule: Rule, seconds: f64, body: fn(&Test<'_>) -> Result) -> Case {
    let effort = Effort { seconds, ..Effort::SMALL };
    Case::new(format!("context.several.{name}"), rule, body)
        .family("context.several")
        .requires([Requirement::Compiler])
        .efforts(effort, Effort { seconds: 4.0 * seconds, ..effort })
}

pub fn cases() -> Vec<Case> {
    let quick = Effort { seconds: 1.0, ..Effort::SMALL };
    vec![
        several("two_contexts", INDEPENDENT, 0.4, |t| contexts(t, 2, 2))
            .about("Runs kernels in two contexts on the device at once, and then in new ones.")
            .khronos("test_multiples:context_two_contexts_same_device"),
        several("three_contexts", INDEPENDENT, 0.3, |t| contexts(t, 3, 1))
            .about("Runs kernels in three contexts on the device at once.")
            .khronos("test_multiples:context_three_contexts_same_device"),
        several("four_contexts", INDEPENDENT, 0.4, |t| contexts(t, 4, 1))
            .about("Runs kernels in four contexts on the device at once.")
            .khronos("test_multiples:context_four_contexts_same_device"),
        several("many_contexts", INDEPENDENT, quick.seconds, many_contexts)
            .about("Runs kernels in 6 contexts at once, or in 200 at full depth; then in new ones.")
            .also([MADE_AGAIN])
            // So many contexts may take all of a device's memory.
            .efforts(quick, Effort { seconds: 30.0, alone: true, ..quick })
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
            .khronos("test_multiples:max_devices"),
    ]
}

fn with_workload(t: &Test<'_>, stream: usize) -> Result<(Context, Workload)> {
    let context = context_with_callback(&[*t.device])?;
    let work = Workload::new(t, &context, &[*t.device], 1, stream as u64)?;
    if stream == 0 {
        map_new_buffer(t, &context)?;
    }
    Ok((context, work))
}

/// A map for writing is the buffer's first use, so a driver may not have allocated it yet.
fn map_new_buffer(t: &Test<'_>, context: &Context) -> Result {
    let (queue, bytes) = (context.queue(t.device, named!(0))?, random_bytes(t, 0, 2048));
    let buffer = context.buffer(named!(CL_MEM_READ_WRITE), bytes.len())?;
    let mut mapped = queue.map(&buffer, named!(CL_MAP_WRITE), 0, bytes.len())?;
    mapped.write(0, &bytes);
    mapped.unmap()?;
    t.expect_equal("a new buffer after a map", &queue.read::<u8>(&buffer, 0, bytes.len())?, &bytes)
}

/// All are alive and busy at once. Each is released once it is checked, which must not disturb the
/// others; every second context goes before its objects.
fn use_and_release(t: &Test<'_>, mut all: Vec<(Context, Workload)>) -> Result {
    all.iter_mut().try_for_each(|(_, work)| work.start())?;
    for (index, (context, mut work)) in all.into_iter().enumerate() {
        work.check(t)?;
        let _objects = (index % 2 == 0).then_some(work);
        context.release()?;
    }
    Ok(())
}

/// In odd rounds the newest context is released first.
fn in_rounds(t: &Test<'_>, count: usize, rounds: Range<usize>) -> Result {
    for round in rounds {
        let all = (0..count).map(|index| with_workload(t, round * count + index));
        let mut all = all.collect::<Result<Vec<_>>>()?;
        if round % 2 == 1 {
            all.reverse();
        }
        use_and_release(t, all)?;
    }
    Ok(())
}

fn contexts(t: &Test<'_>, count: usize, quick_rounds: usize) -> Result {
    in_rounds(t, count, 0..if t.depth == Depth::Full { ROUNDS } else { quick_rounds })
}

fn many_contexts(t: &Test<'_>) -> Result {
    // No query gives the most contexts, but every device can have a few.
    const MANY: usize = 200;
    let (wanted, rounds) = if t.depth == Depth::Full { (MANY, ROUNDS) } else { (6, 2) };
    let demand = || Demand::of_memory(format!("{wanted} contexts"), wanted as u64, MANY as u64);
    let mut all = vec![with_workload(t, 0)?];
    t.go_on(t.at_limit(demand(), || {
        (1..wanted).try_for_each(|index| with_workload(t, index).map(|made| all.push(made)))
    }))?;
    let count = all.len();
    t.at_limit(demand(), || use_and_release(t, all))?;
    running_out_under(MADE_AGAIN, t.at_limit(demand(), || in_rounds(t, count, 1..rounds)))
}

fn shared(t: &Test<'_>, devices: &[Device], queues: usize) -> Result {
    let context = context_with_callback(devices)?;
    expect_members(t, &context, devices)?;
    workload::run(t, &context, devices, queues)
}

fn devices(t: &Test<'_>, most: usize) -> Result {
    if !t.has(PEER)? {
        return shared(t, &[*t.device], 1);
    }
    let devices = Devices::at_most(t, ANY, most)?;
    shared(t, &devices, devices.len())
}
