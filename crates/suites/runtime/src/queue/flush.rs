//! The calls that flush a queue, and those that also wait for it.

use std::time::Duration;

use harness::cl::sys::*;
use harness::cl::{self, Event, Mem, Queue, named};
use harness::{Case, Hold, Result, Test};

use super::kinds::loosest_queue;
use super::steps::{self, Steps};
use crate::event::calls::{barrier, expect_complete, expect_to_complete, wait_for_all};
use crate::event::claiming;

const FLUSHING: &str = "API 5.16";

/// Gets the queue, and a buffer that no command uses. Returns the queue if it is still there.
type Flusher = fn(Queue, &Mem) -> cl::Result<Option<Queue>>;

const FLUSHERS: [(&str, Flusher, &str); 7] = [
    ("flush", |queue, _| queue.flush().map(|()| Some(queue)), ""),
    (
        "release",
        |queue, _| queue.release().map(|()| None),
        "queue_flush_on_release multi_queue_flush_on_release",
    ),
    ("release_of_one_reference", |queue, _| queue.retain()?.release().map(|()| Some(queue)), ""),
    ("blocking_read", |queue, spare| queue.read::<u32>(spare, 0, 1).map(|_| Some(queue)), ""),
    ("blocking_write", |queue, spare| queue.write(spare, 0, &[1u32]).map(|()| Some(queue)), ""),
    (
        "blocking_map",
        |queue, spare| {
            queue.map::<u32>(spare, named!(CL_MAP_READ), 0, 1)?.unmap().map(|()| Some(queue))
        },
        "",
    ),
    (
        "wait_for_events",
        |queue, spare| queue.fill(spare, &1u32, 0, 4, &[])?.wait().map(|()| Some(queue)),
        "",
    ),
];

type Waiter = fn(&Queue, &Mem) -> cl::Result<()>;

/// With whether it also waits for all of an out-of-order queue.
const WAITERS: [(&str, Waiter, bool); 6] = [
    ("finish", |queue, _| queue.finish(), true),
    ("finish_after_flush", |queue, _| queue.flush().and_then(|()| queue.finish()), true),
    ("marker", |queue, _| queue.marker(&[])?.wait(), true),
    ("barrier", |queue, _| barrier(queue, &[])?.wait(), true),
    ("blocking_read", |queue, spare| queue.read::<u32>(spare, 0, 1).map(drop), false),
    (
        "blocking_map",
        |queue, spare| queue.map::<u32>(spare, named!(CL_MAP_READ), 0, 1)?.unmap(),
        false,
    ),
];

pub fn cases() -> Vec<Case> {
    let flush_case = |(name, flusher, tests): (&str, Flusher, &str)| {
        let case = Case::new(format!("queue.flush.{name}"), FLUSHING, move |t| flushes(t, flusher));
        claiming(case.family("queue.flush").program(steps::source()), "test_api", tests)
    };
    let wait_case = |(name, waiter, is_for_all): (&str, Waiter, bool)| {
        Case::new(format!("queue.wait.{name}"), FLUSHING, move |t| waits(t, waiter, is_for_all))
            .family("queue.wait")
    };
    FLUSHERS.map(flush_case).into_iter().chain(WAITERS.map(wait_case)).collect()
}

fn spare_buffer(t: &Test<'_>) -> cl::Result<Mem> {
    let spare = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    t.queue.fill(&spare, &0u32, 0, 4, &[])?.wait().map(|()| spare)
}

/// A kernel completes with no other help: alone, and with one in another queue waiting for it.
fn flushes(t: &Test<'_>, flusher: Flusher) -> Result {
    let (spare, other_queue) = (spare_buffer(t)?, t.new_queue()?);
    let mut steps = Steps::new(t, t.context, &t.queue, t.kernel("advance")?)?;
    for has_follower in [false, true] {
        let queue = t.new_queue()?;
        let first = steps.enqueue(&queue, &[])?;
        let second = has_follower.then(|| steps.enqueue(&other_queue, &[&first])).transpose()?;
        let queue = flusher(queue, &spare)?;
        other_queue.flush()?;
        let last = second.as_ref().unwrap_or(&first);
        expect_to_complete(t, "a kernel whose queue was flushed", last)?;
        last.wait()?;
        queue.as_ref().map(Queue::finish).transpose()?;
    }
    steps.check(t, &t.queue)
}

/// The call blocks until another thread lets the earliest of several commands go.
fn waits(t: &Test<'_>, waiter: Waiter, is_for_all: bool) -> Result {
    let mut queues = vec![("in_order", t.new_queue()?)];
    if is_for_all {
        queues.push(("loosest", loosest_queue(t.context, t.device)?));
    }
    for (name, queue) in queues {
        t.variant(name, || {
            let [spare, first, second] = [spare_buffer(t)?, spare_buffer(t)?, spare_buffer(t)?];
            let hold = Hold::at_most(t.context, Duration::from_millis(40))?;
            let events: [Event; 2] = [
                queue.fill(&first, &1u32, 0, 4, &[hold.event()])?,
                queue.fill(&second, &2u32, 0, 4, &[])?,
            ];
            waiter(&queue, &spare)?;
            let complete = |event: &Event| expect_complete(t, "an earlier command", event);
            let verdict = events.iter().try_for_each(complete);
            hold.release()?;
            wait_for_all(&events.each_ref())?;
            verdict
        })?;
    }
    Ok(())
}
