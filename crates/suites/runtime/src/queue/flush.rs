//! The calls that flush a queue, and those that also wait for it.

use std::time::Duration;

use fixtures::events::{barrier, expect_complete, expect_to_complete, wait_for_all};
use fixtures::loosest_queue;
use fixtures::ordered_kernels::{self, OrderedKernels};
use harness::cl::sys::*;
use harness::cl::{self, Event, Mem, Queue, named};
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test};

const FLUSH: Rule = Rule {
    id: "queue.flush.flush",
    text: "After clFlush, the commands of a queue complete without any further call on it.",
    section: api("clFlush"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const RELEASE_FLUSHES: Rule = Rule {
    id: "queue.flush.by_release",
    text: "clReleaseCommandQueue flushes the queue, whether or not it takes the last reference.",
    section: api("clReleaseCommandQueue"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const BLOCKING_FLUSHES: Rule = Rule {
    id: "queue.flush.by_blocking",
    text: "A blocking command flushes its queue, and so does clWaitForEvents for one of its \
           events.",
    section: api("clFlush"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const FINISH: Rule = Rule {
    id: "queue.wait.finish",
    text: "clFinish returns only when all earlier commands of the queue are complete.",
    section: api("clFinish"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WAITS_FOR_ALL: Rule = Rule {
    id: "queue.wait.marker_or_barrier",
    text: "A wait for a marker or barrier that has no wait list returns only when all earlier \
           commands of its queue are complete.",
    section: api("markers-barriers-waiting-for-events"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BLOCKING_WAITS: Rule = Rule {
    id: "queue.wait.blocking",
    text: "In an in-order queue, a blocking command returns only when all earlier commands are \
           complete.",
    section: api("_execution_model"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Gets the queue, and a buffer that no command uses. Returns the queue if it is still there.
type Flusher = fn(Queue, &Mem) -> cl::Result<Option<Queue>>;

type Waiter = fn(&Queue, &Mem) -> cl::Result<()>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Queues {
    InOrder,
    Any,
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    vec![
        flush_case("flush", FLUSH, |queue, _| queue.flush().map(|()| Some(queue))),
        flush_case("release", RELEASE_FLUSHES, |queue, _| queue.release().map(|()| None))
            .khronos("test_api:queue_flush_on_release")
            .khronos("test_api:multi_queue_flush_on_release"),
        flush_case("release_of_one_reference", RELEASE_FLUSHES,
            |queue, _| queue.retain()?.release().map(|()| Some(queue))),
        flush_case("blocking_read", BLOCKING_FLUSHES,
            |queue, spare| blocking_read(&queue, spare).map(|()| Some(queue))),
        flush_case("blocking_write", BLOCKING_FLUSHES,
            |queue, spare| queue.write(spare, 0, &[1u32]).map(|()| Some(queue))),
        flush_case("blocking_map", BLOCKING_FLUSHES,
            |queue, spare| blocking_map(&queue, spare).map(|()| Some(queue))),
        flush_case("wait_for_events", BLOCKING_FLUSHES,
            |queue, spare| queue.fill(spare, &1u32, 0, 4, &[])?.wait().map(|()| Some(queue))),
        wait_case("finish", FINISH, Queues::Any, |queue, _| queue.finish()),
        wait_case("finish_after_flush", FINISH, Queues::Any,
            |queue, _| queue.flush().and_then(|()| queue.finish())),
        wait_case("marker", WAITS_FOR_ALL, Queues::Any, |queue, _| queue.marker(&[])?.wait()),
        wait_case("barrier", WAITS_FOR_ALL, Queues::Any, |queue, _| barrier(queue, &[])?.wait()),
        wait_case("blocking_read", BLOCKING_WAITS, Queues::InOrder, blocking_read),
        wait_case("blocking_map", BLOCKING_WAITS, Queues::InOrder, blocking_map),
    ]
}

#[track_caller]
fn flush_case(name: &str, rule: Rule, flusher: Flusher) -> Case {
    let means = name.replace('_', " ");
    Case::new(format!("queue.flush.{name}"), rule, move |t| flushes(t, flusher))
        .about(format!("Polls a kernel's status after flushing its queue only by: {means}."))
        .family("queue.flush")
        .program(ordered_kernels::source())
}

#[track_caller]
fn wait_case(name: &str, rule: Rule, queues: Queues, waiter: Waiter) -> Case {
    let means = name.replace('_', " ");
    Case::new(format!("queue.wait.{name}"), rule, move |t| waits(t, waiter, queues))
        .about(format!("Holds the first of two fills for a moment, and waits only by: {means}."))
        .family("queue.wait")
}

fn blocking_read(queue: &Queue, buffer: &Mem) -> cl::Result<()> {
    queue.read::<u32>(buffer, 0, 1).map(drop)
}

fn blocking_map(queue: &Queue, buffer: &Mem) -> cl::Result<()> {
    queue.map::<u32>(buffer, named!(CL_MAP_READ), 0, 1)?.unmap()
}

fn spare_buffer(t: &Test<'_>) -> cl::Result<Mem> {
    let spare = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    t.queue.fill(&spare, &0u32, 0, 4, &[])?.wait().map(|()| spare)
}

/// A kernel completes with no other help: alone, and with one in another queue waiting for it.
fn flushes(t: &Test<'_>, flusher: Flusher) -> Result {
    let (spare, other_queue) = (spare_buffer(t)?, t.new_queue()?);
    let mut kernels = OrderedKernels::new(t, &t.queue)?;
    for has_follower in [false, true] {
        let queue = t.new_queue()?;
        let first = kernels.enqueue(&queue, &[])?;
        let second = has_follower.then(|| kernels.enqueue(&other_queue, &[&first])).transpose()?;
        let queue = flusher(queue, &spare)?;
        // Only then, since some drivers flush all of a device's queues at once.
        if has_follower {
            other_queue.flush()?;
        }
        let last = second.as_ref().unwrap_or(&first);
        expect_to_complete(t, "a kernel whose queue was flushed", last)?;
        last.wait()?;
        queue.as_ref().map(Queue::finish).transpose()?;
    }
    kernels.expect_done(t, &t.queue)
}

/// The call blocks until another thread lets the earliest of several commands go.
fn waits(t: &Test<'_>, waiter: Waiter, kinds: Queues) -> Result {
    let mut queues = vec![("in_order", t.new_queue()?)];
    if kinds == Queues::Any {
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
