//! Calls from many threads at once. All are safe but those that change one kernel's arguments.

use std::sync::Mutex;

use fixtures::events::{expect_complete, expect_one_call, listen};
use fixtures::features::OUT_OF_ORDER;
use fixtures::loosest_queue;
use fixtures::ordered_kernels::{self, LEN, OrderedKernels, after_kernels, first_values};
use fixtures::threads::together;
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Event, Host, Info, Kernel, NdRange, Queue, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Depth, Effort, Requirement, Result, Source, Test};

const COMMANDS: Rule = Rule {
    id: "queue.threads.commands",
    text: "Threads may create objects, build programs, enqueue commands and wait at the same \
           time, and each command still runs once and in its turn.",
    section: api("_multiple_host_threads"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const EVENTS: Rule = Rule {
    id: "queue.threads.events",
    text: "Threads may set a user event, add callbacks to it and wait for it at the same time, \
           and each callback is still called once.",
    section: api("_multiple_host_threads"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const REFERENCES: Rule = Rule {
    id: "queue.threads.references",
    text: "Threads may retain and release one object at the same time, and its reference count \
           stays right.",
    section: api("_multiple_host_threads"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const THREADS: usize = 4;

/// What the threads of a case have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shared {
    Queue,
    OutOfOrderQueue,
    Program,
    Context,
    Device,
}

pub fn cases() -> Vec<Case> {
    let counting = Source::new("kernel void OWN(count)(global uint *count) { atomic_inc(count); }");
    vec![
        for_vectors(case("one_queue", COMMANDS, |t| chains(t, Shared::Queue)))
            .about("Four threads each run a chain of kernels in one in-order queue.")
            .program(ordered_kernels::source()),
        case("one_out_of_order_queue", COMMANDS, |t| chains(t, Shared::OutOfOrderQueue))
            .about("Four threads each run a chain of kernels in one out-of-order queue.")
            .requires([OUT_OF_ORDER])
            .program(ordered_kernels::source()),
        case("own_queues", COMMANDS, |t| chains(t, Shared::Program))
            .about("Four threads each make a queue, and run a chain of kernels in it.")
            .program(ordered_kernels::source()),
        for_vectors(case("own_programs", COMMANDS, |t| chains(t, Shared::Context)))
            .about("Four threads each build a program in one context, and run its kernel.")
            .requires([Requirement::Compiler]),
        case("own_contexts", COMMANDS, |t| chains(t, Shared::Device))
            .about("Four threads each make a context, build a program and run its kernel.")
            .requires([Requirement::Compiler]),
        case("relay", COMMANDS, relay)
            .about("Four threads add to one chain of kernels, each through its own queue.")
            .program(ordered_kernels::source()),
        case("one_kernel", COMMANDS, one_kernel)
            .about("Four threads enqueue the same kernel object at once.")
            .program(counting),
        case("one_event", EVENTS, one_event)
            .about("Four threads add callbacks to a user event and wait, while one sets it."),
        case("references", REFERENCES, references)
            .about("Four threads retain and release one context, queue, buffer and event."),
    ]
}

/// These Khronos tests build in one context, and enqueue on one queue, from a pool of threads.
fn for_vectors(case: Case) -> Case {
    let tests = ["struct", "struct_arr", "packed_struct", "packed_struct_arr"];
    tests.iter().fold(case, |case, test| case.khronos(format!("test_vectors:vec_align_{test}")))
}

#[track_caller]
fn case(name: &str, rule: Rule, body: fn(&Test<'_>) -> Result) -> Case {
    let effort = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    Case::new(format!("queue.threads.{name}"), rule, move |t| {
        trace::refuse("the calls of other threads are not recorded");
        body(t)
    })
    .family("queue.threads")
    .efforts(effort(0.2), effort(2.0))
}

fn rounds(t: &Test<'_>) -> u32 {
    if t.depth < Depth::Full { 50 } else { 1000 }
}

/// Each thread makes its own buffer, runs a chain of kernels on it, and reads it.
fn chains(t: &Test<'_>, shared: Shared) -> Result {
    let (common_context, device, rounds): (&Context, &Device, u32) =
        (t.context, t.device, rounds(t));
    let common_queue = match shared {
        Shared::Queue => Some(t.new_queue()?),
        Shared::OutOfOrderQueue => Some(loosest_queue(t.context, device)?),
        _ => None,
    };
    let builds = matches!(shared, Shared::Context | Shared::Device);
    let mut inputs: Vec<(usize, Vec<u32>, Option<Kernel>)> = Vec::new();
    for index in 0..THREADS {
        let kernel = (!builds).then(|| t.kernel("advance")).transpose()?;
        inputs.push((index, first_values(t, index as u64), kernel));
    }
    let results = together(inputs, |(index, first, kernel)| {
        let context = match shared {
            Shared::Device => Context::plain(device)?,
            _ => common_context.retain()?,
        };
        let kernel = kernel.map_or_else(|| ordered_kernels::build_for_all(&context, index), Ok)?;
        let queue = common_queue
            .as_ref()
            .map_or_else(|| context.queue(device, named!(0)), Queue::retain)?;
        let mut kernels = OrderedKernels::in_context(first, &context, &queue, kernel)?;
        let mut last = kernels.enqueue(&queue, &[])?;
        for round in 1..rounds {
            let after = (shared == Shared::OutOfOrderQueue).then_some(&last);
            last = kernels.enqueue(&queue, after.as_slice())?;
            match round % 16 {
                5 => queue.flush()?,
                10 => last.wait()?,
                15 => queue.finish()?,
                _ => {}
            }
        }
        let found =
            queue.read_later(&kernels.buffer, 0, Host::<u32>::new(LEN), &[&last])?.wait()?;
        Ok(found.values().to_vec())
    })?;
    (0..).zip(results).try_for_each(|(index, found)| {
        let expected = after_kernels(&first_values(t, index), rounds);
        t.expect_equal(format_args!("the buffer of thread {index}"), &Host::of(&found), &expected)
    })
}

fn relay(t: &Test<'_>) -> Result {
    let kernels = OrderedKernels::new(t, &t.queue)?;
    let chain: Mutex<(OrderedKernels, Option<Event>)> = Mutex::new((kernels, None));
    let queues: Vec<Queue> = (0..THREADS).map(|_| t.new_queue()).collect::<Result<_>>()?;
    let rounds = rounds(t);
    together(&queues, |queue| {
        for _ in 0..rounds {
            let mine = {
                let (kernels, last) = &mut *chain.lock().expect("no holder panics");
                let event = kernels.enqueue(queue, last.as_ref().as_slice())?;
                queue.flush()?;
                last.insert(event).retain()?
            };
            mine.wait()?;
        }
        Ok(())
    })?;
    let (kernels, _) = chain.into_inner().expect("no holder panics");
    kernels.expect_done(t, &t.queue)
}

/// Enqueuing a kernel does not change it, so threads may do that at once.
fn one_kernel(t: &Test<'_>) -> Result {
    const ITEMS: usize = 7;
    let (kernel, count, queue, rounds) =
        (t.kernel("count")?, t.input(&[0u32])?, &t.queue, rounds(t));
    kernel.set_memory(0, &count.memory)?;
    together(0..THREADS, |_| {
        (0..rounds).try_for_each(|_| queue.launch(&kernel, &NdRange::of(&[ITEMS]), &[]).map(drop))
    })?;
    let expected = Allowed::exactly((THREADS * ITEMS) as u32 * rounds);
    t.expect("the count of work-items that ran", &t.read(&count)?, expected)
}

fn one_event(t: &Test<'_>) -> Result {
    for _ in 0..rounds(t) / 5 {
        let event = Event::user(t.context)?;
        let logs: Vec<Callbacks> = together(0..THREADS, |index| {
            if index == 0 {
                event.set_status(CL_COMPLETE)?;
            }
            let log = listen(&event, named!(CL_COMPLETE))?;
            event.wait().map(|()| log)
        })?;
        expect_complete(t, "a user event that threads waited for", &event)?;
        for log in &logs {
            expect_one_call(t, "a thread's callback", log, Allowed::exactly(CL_COMPLETE))?;
        }
    }
    Ok(())
}

fn references(t: &Test<'_>) -> Result {
    let context = Context::plain(t.device)?;
    let (queue, event) = (context.queue(t.device, named!(0))?, Event::user(&context)?);
    let buffer = context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    event.set_status(CL_COMPLETE)?;
    let counts = || -> cl::Result<[cl_uint; 4]> {
        Ok([
            context.get(named!(CL_CONTEXT_REFERENCE_COUNT))?,
            queue.get(named!(CL_QUEUE_REFERENCE_COUNT))?,
            buffer.get(named!(CL_MEM_REFERENCE_COUNT))?,
            event.get(named!(CL_EVENT_REFERENCE_COUNT))?,
        ])
    };
    let (before, rounds) = (counts()?, 20 * rounds(t));
    together(0..THREADS, |_| {
        (0..rounds).try_for_each(|_| {
            context.retain()?.release()?;
            queue.retain()?.release()?;
            buffer.retain()?.release()?;
            event.retain()?.release()
        })
    })?;
    let what = "the reference counts of a context, a queue, a buffer and an event";
    t.expect_equal(what, &Host::of(&counts()?), &before)
}
