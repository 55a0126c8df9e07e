//! Calls from many threads at once. All are safe but those that change one kernel's arguments.

use std::sync::{Barrier, Mutex};
use std::thread;

use harness::cl::arg::Properties;
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Event, Host, Info, Kernel, NdRange, Queue, named, trace};
use harness::oracle::Allowed;
use harness::{Callbacks, Case, Depth, Effort, Requirement, Result, Source, Test};

use super::kinds::{OUT_OF_ORDER, loosest_queue};
use super::steps::{self, LEN, Steps, after_steps, first_values};
use crate::event::calls::{expect_complete, expect_one_call, listen};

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
    let named = |name: &str, body: Box<dyn Fn(&Test<'_>) -> Result + Send + Sync>| {
        let case = Case::new(format!("queue.threads.{name}"), "API appendix A", move |t| {
            trace::refuse("the calls of other threads are not recorded");
            body(t)
        });
        let effort = |seconds: f64| Effort { seconds, ..Effort::SMALL };
        case.family("queue.threads").efforts(effort(0.2), effort(2.0))
    };
    let sharing = |name: &str, shared: Shared| named(name, Box::new(move |t| chains(t, shared)));
    let counting = Source::new("kernel void OWN(count)(global uint *count) { atomic_inc(count); }");
    vec![
        sharing("one_queue", Shared::Queue).program(steps::source()),
        sharing("one_out_of_order_queue", Shared::OutOfOrderQueue)
            .requires([Requirement::Feature(&OUT_OF_ORDER)])
            .program(steps::source()),
        sharing("own_queues", Shared::Program).program(steps::source()),
        sharing("own_programs", Shared::Context).requires([Requirement::Compiler]),
        sharing("own_contexts", Shared::Device).requires([Requirement::Compiler]),
        named("relay", Box::new(relay)).program(steps::source()),
        named("one_kernel", Box::new(one_kernel)).program(counting),
        named("one_event", Box::new(one_event)),
        named("references", Box::new(references)),
    ]
}

fn rounds(t: &Test<'_>) -> u32 {
    if t.depth == Depth::Quick { 50 } else { 1000 }
}

/// Starts a thread for each input at the same moment.
fn together<I: Send, T: Send>(
    inputs: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> cl::Result<T> + Sync,
) -> cl::Result<Vec<T>> {
    let inputs: Vec<I> = inputs.into_iter().collect();
    let start = Barrier::new(inputs.len());
    let run = |input: I| {
        start.wait();
        work(input)
    };
    thread::scope(|scope| {
        let spawn = |input: I| scope.spawn(|| run(input));
        let threads: Vec<thread::ScopedJoinHandle<'_, cl::Result<T>>> =
            inputs.into_iter().map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().expect("no thread panics")).collect()
    })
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
            Shared::Device => Context::new(device, &Properties::default())?,
            _ => common_context.retain()?,
        };
        let kernel = kernel.map_or_else(|| steps::build_for_all(&context, index), Ok)?;
        let queue = common_queue
            .as_ref()
            .map_or_else(|| context.queue(device, named!(0)), Queue::retain)?;
        let mut steps = Steps::from(first, &context, &queue, kernel)?;
        let mut last = steps.enqueue(&queue, &[])?;
        for round in 1..rounds {
            let after = (shared == Shared::OutOfOrderQueue).then_some(&last);
            last = steps.enqueue(&queue, after.as_slice())?;
            match round % 16 {
                5 => queue.flush()?,
                10 => last.wait()?,
                15 => queue.finish()?,
                _ => {}
            }
        }
        let found = queue.read_later(&steps.buffer, 0, Host::<u32>::new(LEN), &[&last])?.wait()?;
        Ok(found.values().to_vec())
    })?;
    (0..).zip(results).try_for_each(|(index, found)| {
        let expected = after_steps(&first_values(t, index), rounds);
        t.expect_equal(format_args!("the buffer of thread {index}"), &Host::of(&found), &expected)
    })
}

/// One chain of kernels, to which each thread in turn adds through its own queue.
fn relay(t: &Test<'_>) -> Result {
    let steps = Steps::new(t, t.context, &t.queue, t.kernel("advance")?)?;
    let chain: Mutex<(Steps, Option<Event>)> = Mutex::new((steps, None));
    let queues: Vec<Queue> = (0..THREADS).map(|_| t.new_queue()).collect::<Result<_>>()?;
    let rounds = rounds(t);
    together(&queues, |queue| {
        for _ in 0..rounds {
            let mine = {
                let (steps, last) = &mut *chain.lock().expect("no holder panics");
                let event = steps.enqueue(queue, last.as_ref().as_slice())?;
                queue.flush()?;
                last.insert(event).retain()?
            };
            mine.wait()?;
        }
        Ok(())
    })?;
    let (steps, _) = chain.into_inner().expect("no holder panics");
    steps.check(t, &t.queue)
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

/// Threads add callbacks to a user event and wait for it, while one of them sets it.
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
    let context = Context::new(t.device, &Properties::default())?;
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
    let what = "the references to a context, a queue, a buffer and an event";
    t.expect_equal(what, &Host::of(&counts()?), &before)
}
