//! A write, many kernels and a read, as a program orders them: with no flush until the end, and
//! with no event that it does not need.

use fixtures::events::{ended_event, expect_complete};
use fixtures::ordered_kernels::{LEN, OrderedKernels, after_kernels, first_values};
use harness::cl::arg::{Handles, Null};
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Host, Kernel, Queue, call};
use harness::{Hold, Result, Test};

use super::order::Link::{self, *};

const KERNELS: u32 = 24;

/// It does nothing for a link that it has no form of.
pub fn run(
    t: &Test<'_>,
    context: &Context,
    kernel: Kernel,
    queues: &[Queue],
    link: Link,
) -> Result {
    let has_form = matches!(link, WaitList | MarkerOfList | MarkerOfAll | BarrierOfList);
    if !has_form && (link, queues.len()) != (BarrierOfAll, 1) {
        return Ok(());
    }
    let (values, mut rng) = (first_values(t, 1), t.rng(2));
    let mut kernels = OrderedKernels::in_context(vec![0; LEN], context, &queues[0], kernel)?;
    let (complete, hold) = (ended_event(context, CL_COMPLETE)?, Hold::new(context)?);
    let write = queues[0].write_later(&kernels.buffer, 0, Host::of(&values), &[hold.event()])?;
    let (mut previous, mut earlier) = (write.event().retain()?, &queues[0]);
    for _ in 0..KERNELS {
        let later = &queues[rng.usize(..queues.len())];
        let after = enqueue_link(link, earlier, [&complete, &previous], later)?;
        (previous, earlier) = (kernels.enqueue(later, after.as_ref().as_slice())?, later);
    }
    let after = enqueue_link(link, earlier, [&complete, &previous], &queues[0])?;
    let found = Host::<u32>::new(LEN);
    let read = queues[0].read_later(&kernels.buffer, 0, found, after.as_ref().as_slice())?;
    queues.iter().try_for_each(Queue::flush)?;
    hold.pause();
    hold.release()?;
    if let (MarkerOfAll, Some(marker), [_]) = (link, &after, queues) {
        marker.wait()?;
        t.go_on(expect_complete(t, "a kernel, after a wait for the marker behind it", &previous))?;
    }
    let (found, _) = (read.wait()?, write.wait()?);
    queues.iter().try_for_each(Queue::finish)?;
    let what = format!("a buffer after a write and {KERNELS} kernels that must run in turn");
    t.expect_equal(what, &found, &after_kernels(&values, KERNELS))
}

/// Returns what the next command must have in its wait list. The second of `events` is that of the
/// previous command.
fn enqueue_link(
    link: Link,
    earlier: &Queue,
    events: [&Event; 2],
    later: &Queue,
) -> cl::Result<Option<Event>> {
    let list = Handles::of(&events);
    // SAFETY: each count is that of its list.
    unsafe {
        match link {
            MarkerOfAll => earlier.marker(&[]).map(Some),
            MarkerOfList => {
                call!(clEnqueueMarkerWithWaitList(later, 2, &list, Null))?;
                later.marker(&events).map(Some)
            }
            BarrierOfList => {
                call!(clEnqueueBarrierWithWaitList(later, 2, &list, Null)).map(|()| None)
            }
            BarrierOfAll => {
                call!(clEnqueueBarrierWithWaitList(later, 0, Null, Null)).map(|()| None)
            }
            _ => events[1].retain().map(Some),
        }
    }
}
