//! Device queues in use. Each case has a context of its own, of which they are a part.

use fixtures::features::REPLACEABLE_DEFAULT;
use harness::cl::sys::*;
use harness::cl::{Info, NdRange, Queue, call, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Case, Demand, Depth, Requirement, Result, Source, Test, Value};

use super::refusals::{NOTICED, REFUSAL_CODE, expect_refusal};
use super::stage::{DEFAULT, PLAIN, QueueArgument, Stage};
use super::{case, source};
use crate::common::text::section;

const ANSWERS: Rule = Rule {
    id: "enqueue.queue_answers",
    text: "A device queue reports the context, device, properties and size that it was made with, \
           the preferred size if none was given.",
    section: api("clGetCommandQueueInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const AS_ARGUMENTS: Rule = Rule {
    id: "enqueue.queue_arguments",
    text: "A kernel can enqueue children on any device queue that it gets as an argument, and \
           events order them across queues.",
    section: opencl_c("built-in-functions-enqueuing-a-kernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FULL: Rule = Rule {
    id: "enqueue.full_queue",
    text: "A child runs once if enqueue_kernel reported success and never if it did not, even \
           when the queue is full.",
    section: opencl_c("built-in-functions-enqueuing-a-kernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const REPLACED: Rule = Rule {
    id: "enqueue.replaced_default",
    text: "After clSetDefaultDeviceCommandQueue, get_default_queue gives the new queue to later \
           kernels.",
    section: api("clSetDefaultDeviceCommandQueue"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

fn program(name: &'static str) -> Source {
    source(move || section(include_str!("queues.cl"), name).into()).apart()
}

pub fn cases() -> Vec<Case> {
    vec![
        case("queue", "most", ANSWERS, "device_queue", most)
            .about("Makes the most device queues of a context, in three sizes, and queries each."),
        case("queue", "several", AS_ARGUMENTS, "enqueue_multi_queue", several)
            .about("Enqueues a child on each of several queues that a kernel gets as arguments.")
            .requires([Requirement::Compiler]),
        case("queue", "full", FULL, "", full)
            .about("Offers 3,000 children to a queue of 16 KiB, twice.")
            .program(program("full")),
        case("queue", "no_default", REFUSAL_CODE, "", no_default)
            .also([NOTICED])
            .about("Enqueues a child on the default queue of a context that has none.")
            .program(program("none").option("-g")),
        case("queue", "replaced_default", REPLACED, "", replaced)
            .about("Enqueues a child on the default queue after the host has replaced it.")
            .requires([REPLACEABLE_DEFAULT])
            .program(program("default")),
    ]
}

/// As many as a context may have, within reason.
fn queue_count(t: &Test<'_>) -> Result<usize> {
    let most: cl_uint = t.device.get(named!(CL_DEVICE_MAX_ON_DEVICE_QUEUES))?;
    Ok((most as usize).clamp(1, if t.depth == Depth::Quick { 16 } else { 1000 }))
}

fn demand(t: &Test<'_>, queues: usize) -> Result<Demand> {
    let query = named!(CL_DEVICE_MAX_ON_DEVICE_QUEUES);
    Ok(Demand::of_objects(query.name, queues, t.device.get::<cl_uint>(query)? as usize))
}

fn most(t: &Test<'_>) -> Result {
    let preferred: cl_uint = t.device.get(named!(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE))?;
    let largest: cl_uint = t.device.get(named!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE))?;
    let smaller = preferred.saturating_sub(1024);
    let sizes = [("preferred", None), ("smaller", Some(smaller)), ("largest", Some(largest))];
    sizes.into_iter().try_for_each(|(name, bytes)| {
        let check = || {
            let (stage, mut queues) = (Stage::apart(t, named!(0))?, Vec::new());
            let flags = |index: usize| if index == 0 { DEFAULT } else { PLAIN };
            for index in 0..queue_count(t)? {
                queues.push(stage.device_queue(flags(index), bytes)?);
            }
            for (index, queue) in queues.iter().enumerate() {
                queue.retain()?.release()?;
                let (context, device) = (named!(CL_QUEUE_CONTEXT), named!(CL_QUEUE_DEVICE));
                t.expect_pointer(context.name, queue.info(context)?.view(), &stage.context)?;
                t.expect_pointer(device.name, queue.info(device)?.view(), t.device)?;
                let (properties, size) = (named!(CL_QUEUE_PROPERTIES), named!(CL_QUEUE_SIZE));
                t.expect_equal(properties.name, &queue.info(properties)?, &[flags(index)])?;
                t.expect_equal(size.name, &queue.info(size)?, &[bytes.unwrap_or(preferred)])?;
            }
            Ok(queues.into_iter().try_for_each(Queue::release)?)
        };
        let of_size = Demand::of_objects(
            "CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE",
            bytes.unwrap_or(preferred) as usize,
            largest as usize,
        );
        t.variant(name, || t.at_limit(demand(t, queue_count(t)?)?, || t.at_limit(of_size, check)))
    })
}

/// The default queue is the first argument.
fn several(t: &Test<'_>) -> Result {
    let bytes: usize = t.device.get(named!(CL_DEVICE_MAX_PARAMETER_SIZE))?;
    let count = queue_count(t)?.min((bytes / size_of::<u64>()).max(3) - 2);
    let list =
        |kind: &str| (0..count).map(|n| format!("{kind}q{n}")).collect::<Vec<_>>().join(", ");
    let source = program("several")
        .define("COUNT", count)
        .define("PARAMETERS", list("queue_t "))
        .define("QUEUES", list(""));
    let stage = Stage::apart(t, named!(0))?.with_default(DEFAULT)?;
    let kernel = t.program_of(&stage.context, &source)?.kernel(c"run")?;
    t.at_limit(demand(t, count)?, || {
        let others: Vec<Queue> =
            (1..count).map(|_| stage.device_queue(PLAIN, None)).collect::<Result<_>>()?;
        let queues: Vec<QueueArgument<'_>> =
            stage.default.iter().chain(&others).map(QueueArgument).collect();
        // Every device has 1,024 events.
        let items = (1024 / (count + 2)).clamp(1, 256);
        let cells = 1..=count as u32;
        let row: Vec<u32> = [1, cells.clone().sum()].into_iter().chain(cells).collect();
        let out = stage.buffer(&vec![0u32; items * row.len()])?;
        let mut arguments: Vec<&dyn Argument> = vec![&out];
        arguments.extend(queues.iter().map(|queue| queue as &dyn Argument));
        stage.run(&kernel, &stage.parents(&kernel, items)?, &arguments)?;
        let what = "for each item: its gate, the sum, and the cell of each queue's child";
        t.expect_equal(what, &stage.queue.read(&out, 0, items * row.len())?, &row.repeat(items))
    })
}

/// A full queue refuses a child, or else must run it. It has room again for the next parent.
fn full(t: &Test<'_>) -> Result {
    const CHILDREN: usize = 3000;
    let stage = Stage::apart(t, named!(0))?;
    let _default = stage.device_queue(DEFAULT, Some(16 << 10))?;
    let kernel = t.kernel_in(&stage.context, "run")?;
    (0..2).try_for_each(|_| {
        let balances = stage.buffer(&[i32::MAX; CHILDREN])?;
        stage.run(&kernel, &NdRange::of(&[1]), &[&balances, &Value(CHILDREN as u32)])?;
        let what = "for each child, the times that it was accepted less those that it ran";
        t.expect_equal(what, &stage.queue.read(&balances, 0, CHILDREN)?, &[0i32; CHILDREN])
    })
}

fn no_default(t: &Test<'_>) -> Result {
    let stage = Stage::apart(t, named!(0))?;
    let (kernel, out) = (t.kernel_in(&stage.context, "run")?, stage.buffer(&[0i32; 3])?);
    stage.run(&kernel, &NdRange::of(&[1]), &[&out])?;
    expect_refusal(t, &stage.queue.read(&out, 0, 3)?, "CLK_INVALID_QUEUE", 0)
}

/// No queue here is made as the default, and each is gone before the next one is used.
fn replaced(t: &Test<'_>) -> Result {
    let mut stage = Stage::apart(t, named!(0))?;
    let (kernel, out) = (t.kernel_in(&stage.context, "run")?, stage.buffer(&[0u32])?);
    for number in 1..=queue_count(t)?.min(2) as u32 {
        let queue = stage.device_queue(PLAIN, None)?;
        // SAFETY: only handles are passed.
        unsafe { call!(clSetDefaultDeviceCommandQueue(&stage.context, t.device, &queue)) }?;
        stage.default = Some(queue);
        stage.run(&kernel, &NdRange::of(&[1]), &[&out, &Value(number)])?;
        t.expect("what the child wrote", &stage.queue.read(&out, 0, 1)?, Allowed::exactly(number))?;
    }
    Ok(())
}
