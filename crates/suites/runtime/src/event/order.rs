//! Each way to make one command follow another: in one queue, in two, and on two devices.

use harness::cl::arg::Handles;
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Kernel, Queue, call, named};
use harness::{Case, Hold, Requirement, Result, Test};

use super::calls::{barrier, expect_complete, legacy_marker, release_unstarted, wait_for_all};
use super::claiming;
use crate::queue::devices::{TWO_DEVICES, TwoDevices};
use crate::queue::kinds::{OUT_OF_ORDER, loosest_queue};
use crate::queue::steps::{self, Steps};

/// Enough for the chain to cross between two queues in both directions.
const STEPS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    WaitList,
    MarkerOfList,
    MarkerOfAll,
    LegacyMarker,
    BarrierOfList,
    /// The second has no need to wait, and must not undo the first.
    TwoBarriers,
    BarrierOfAll,
    LegacyBarrier,
    WaitForEvents,
}

/// With what Khronos calls each in the names of its out-of-order tests.
const LINKS: [(&str, Link, &str); 9] = [
    ("wait_list", Link::WaitList, "waitlist"),
    ("marker_of_list", Link::MarkerOfList, "enqueue_marker"),
    ("marker_of_all", Link::MarkerOfAll, "enqueue_marker"),
    ("legacy_marker", Link::LegacyMarker, "enqueue_marker"),
    ("barrier_of_list", Link::BarrierOfList, "enqueue_wait_for_events"),
    ("two_barriers", Link::TwoBarriers, "enqueue_wait_for_events"),
    ("barrier_of_all", Link::BarrierOfAll, "enqueue_barrier"),
    ("legacy_barrier", Link::LegacyBarrier, "enqueue_barrier"),
    ("wait_for_events", Link::WaitForEvents, "enqueue_wait_for_events"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    InOrder,
    OutOfOrder,
    TwoQueues,
    TwoDevices,
}

const LAYOUTS: [(&str, Layout, &str); 4] = [
    ("in_order", Layout::InOrder, ""),
    ("out_of_order", Layout::OutOfOrder, "single_queue"),
    ("two_queues", Layout::TwoQueues, "multi_queue"),
    ("two_devices", Layout::TwoDevices, "multi_queue_multi_device"),
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (layout_name, layout, khronos_layout) in LAYOUTS {
        let has_one_queue = matches!(layout, Layout::InOrder | Layout::OutOfOrder);
        for (link_name, link, khronos_link) in LINKS {
            // The old barrier has no event that another queue could wait for.
            if link == Link::LegacyBarrier && !has_one_queue
                || link == Link::TwoBarriers && layout != Layout::OutOfOrder
            {
                continue;
            }
            let tests = match (layout, link) {
                (Layout::InOrder, Link::MarkerOfList | Link::MarkerOfAll) => {
                    "event_enqueue_marker_with_event_list event_enqueue_marker".into()
                }
                (Layout::InOrder, Link::BarrierOfList | Link::BarrierOfAll) => {
                    "event_enqueue_barrier_with_event_list".into()
                }
                (Layout::InOrder, _) => String::new(),
                (_, Link::BarrierOfAll) if !has_one_queue => String::new(),
                _ => format!("out_of_order_event_{khronos_link}_{khronos_layout}"),
            };
            let name = format!("event.order.{layout_name}.{link_name}");
            let case = Case::new(name, "API 5.12, 5.14", move |t| lay_out(t, layout, link));
            let case = claiming(case.family("event.order"), "test_events", &tests);
            cases.push(match layout {
                Layout::TwoDevices => {
                    case.requires([Requirement::Compiler, Requirement::Feature(&TWO_DEVICES)])
                }
                Layout::OutOfOrder => {
                    case.requires([Requirement::Feature(&OUT_OF_ORDER)]).program(steps::source())
                }
                Layout::InOrder | Layout::TwoQueues => case.program(steps::source()),
            });
        }
    }
    cases
}

fn lay_out(t: &Test<'_>, layout: Layout, link: Link) -> Result {
    if layout == Layout::TwoDevices {
        let devices = TwoDevices::find(t)?;
        let context = devices.context()?;
        // Out-of-order queues are kept beyond the case, which sub-devices must not be.
        let is_divided = devices.0[0] != *t.device;
        let [first, second] = devices.0.map(|device| match is_divided {
            true => context.queue(&device, named!(0)),
            false => loosest_queue(&context, &device),
        });
        let kernel = steps::build_for_all(&context, 0)?;
        return follows(t, &context, kernel, &[first?, second?], link);
    }
    let loosest = || loosest_queue(t.context, t.device);
    let queues = match layout {
        Layout::InOrder => vec![t.new_queue()?],
        Layout::OutOfOrder => vec![loosest()?],
        _ => vec![loosest()?, loosest()?],
    };
    follows(t, t.context, t.kernel("advance")?, &queues, link)
}

/// Only the first step waits for the user event. The rest hang on it by their links alone.
fn follows(
    t: &Test<'_>,
    context: &Context,
    kernel: Kernel,
    queues: &[Queue],
    link: Link,
) -> Result {
    let mut steps = Steps::new(t, context, &queues[0], kernel)?;
    let scratch = context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    // A first launch may be slow to start, which would hide one that fails to wait.
    steps.enqueue(&queues[0], &[])?.wait()?;
    let hold = Hold::new(context)?;
    let mut events = vec![steps.enqueue(&queues[0], &[hold.event()])?];
    // A marker or barrier of all must wait for more than the latest command.
    queues[0].fill(&scratch, &0u32, 0, 4, &[])?;
    let complete = Event::user(context)?;
    complete.set_status(CL_COMPLETE)?;
    for step in 1..STEPS {
        let (earlier, later) = (&queues[(step - 1) % queues.len()], &queues[step % queues.len()]);
        earlier.flush()?;
        let previous = events.last().expect("there is a first step");
        let joint = join(link, earlier, previous, later)?;
        if link == Link::TwoBarriers {
            barrier(later, &[&complete])?;
        }
        earlier.flush()?;
        let after = match link {
            Link::WaitList => Some(previous),
            Link::BarrierOfList | Link::TwoBarriers => None,
            Link::BarrierOfAll if queues.len() == 1 => None,
            _ => joint.as_ref(),
        };
        let event = steps.enqueue(later, after.as_slice())?;
        later.flush()?;
        events.extend(joint.into_iter().chain([event]));
    }
    let events: Vec<&Event> = events.iter().collect();
    release_unstarted(t, "a command in a chain behind a user event", hold, &events)?;
    wait_for_all(&events)?;
    for event in &events {
        expect_complete(t, "a command in a chain that was waited for", event)?;
    }
    queues.iter().try_for_each(Queue::finish)?;
    steps.check(t, &queues[0])
}

/// Enqueues what lies between two steps, and returns its event if it has one.
fn join(link: Link, earlier: &Queue, previous: &Event, later: &Queue) -> cl::Result<Option<Event>> {
    match link {
        Link::WaitList => Ok(None),
        Link::MarkerOfList => later.marker(&[previous]).map(Some),
        Link::MarkerOfAll => earlier.marker(&[]).map(Some),
        Link::LegacyMarker => legacy_marker(earlier).map(Some),
        Link::BarrierOfList | Link::TwoBarriers => barrier(later, &[previous]).map(Some),
        Link::BarrierOfAll => barrier(earlier, &[]).map(Some),
        // SAFETY: only a handle is passed.
        Link::LegacyBarrier => unsafe { call!(clEnqueueBarrier(earlier)) }.map(|()| None),
        Link::WaitForEvents => {
            let list = Handles::of(&[previous]);
            // SAFETY: the list holds one event.
            unsafe { call!(clEnqueueWaitForEvents(later, 1, &list)) }.map(|()| None)
        }
    }
}
