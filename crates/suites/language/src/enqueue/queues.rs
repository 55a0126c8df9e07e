//! Device queues in use. Each case has a context of its own, of which they are a part.

use fixtures::features::REPLACEABLE_DEFAULT;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Mem, NdRange, Queue, Version, call, create, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Case, Demand, Depth, Feature, Requirement, Result, Source, Test, Value};

use super::refusals::{NOTICED, REFUSAL_CODE, expect_refusal};
use super::stage::{DEFAULT, PLAIN, QueueArgument, RULES, Stage};
use super::{case, source};
use crate::common::claiming;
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

const LARGEST: Rule = Rule {
    id: "enqueue.largest_queue",
    text: "A child runs on a default device queue of CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE.",
    section: api("CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const REPORTED_QUEUES: Requirement = Requirement::Feature(&Feature {
    name: "device queues",
    is_there: |device, version| {
        Ok(version >= Version(2, 0)
            && device.get::<cl_uint>(named!(CL_DEVICE_MAX_ON_DEVICE_QUEUES))? > 0)
    },
});

const USERS_OF_LARGEST: &str = "enqueue_block enqueue_flags enqueue_multi_queue enqueue_ndrange \
    enqueue_nested_blocks enqueue_profiling enqueue_wg_size execute_block host_multi_queue \
    host_queue_order";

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
        largest_case(),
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

/// It asks only the API for device queues, where the other cases ask for the compiler's feature.
fn largest_case() -> Case {
    let case = Case::new("enqueue.queue.largest", LARGEST, largest)
        .also(RULES)
        .about(
            "Enqueues a child on a default queue of the greatest size, with and without profiling.",
        )
        .family("enqueue.queue")
        .requires([REPORTED_QUEUES])
        .program(program("default"));
    claiming(case, "test_device_execution", USERS_OF_LARGEST)
}

fn largest(t: &Test<'_>) -> Result {
    let query = named!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
    let bytes: cl_uint = t.device.get(query)?;
    [("plain", 0), ("profiling", CL_QUEUE_PROFILING_ENABLE)].into_iter().try_for_each(
        |(name, flag)| {
            let check = || {
                let host = Host::of(&[0u32]);
                let mut stage = Stage::apart(t, named!(0))?;
                stage.default = Some(stage.device_queue(DEFAULT | flag, Some(bytes))?);
                let kernel = t.kernel_in(&stage.context, "run")?;
                // Only the child writes it, so a driver may forget to bring it back to the host.
                let (flags, start) =
                    (named!(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR), host.address(0));
                // SAFETY: the memory has that size, and outlives the buffer and the stage.
                let out: Mem = unsafe {
                    create!(clCreateBuffer(&stage.context, flags, size_of::<u32>(), start))
                }?;
                stage.run(&kernel, &NdRange::of(&[1]), &[&out, &Value(7u32)])?;
                t.expect(
                    "what the child wrote",
                    &stage.queue.read(&out, 0, 1)?,
                    Allowed::exactly(7u32),
                )
            };
            t.variant(name, || t.at_limit(Demand::of_largest_objects(query.name), check))
        },
    )
}

/// As many as a context may have, within reason.
fn queue_count(t: &Test<'_>) -> Result<usize> {
    let most: cl_uint = t.device.get(named!(CL_DEVICE_MAX_ON_DEVICE_QUEUES))?;
    Ok((most as usize).clamp(1, if t.depth < Depth::Full { 16 } else { 1000 }))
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
    let query = named!(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
    let largest: cl_uint = t.device.get(query)?;
    t.at_limit(Demand::of_largest_objects(query.name), || {
        let other = |index: usize| stage.device_queue(PLAIN, (index % 2 == 1).then_some(largest));
        let others: Vec<Queue> = (1..count).map(other).collect::<Result<_>>()?;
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
