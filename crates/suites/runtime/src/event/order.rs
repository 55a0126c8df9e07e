//! Each way to make one command follow another: in one queue, in two, and on two devices.

use fixtures::command::table::legacy_marker;
use fixtures::devices::{Devices, context_of};
use fixtures::events::{barrier, ended_event, expect_complete, release_unstarted, wait_for_all};
use fixtures::features::{OUT_OF_ORDER, TWO_DEVICES};
use fixtures::loosest_queue;
use fixtures::ordered_kernels::{self, OrderedKernels, first_values};
use harness::cl::arg::Handles;
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Kernel, Queue, call, named};
use harness::rules::prelude::*;
use harness::{Case, Hold, Requirement, Result, Test};

use super::chain;
use super::wait_list::WAITS_FOR_LIST;

const MARKER: Rule = Rule {
    id: "event.order.marker",
    text: "A marker completes only after the events in its wait list or, if it has none, after \
           all earlier commands of its queue.",
    section: api("clEnqueueMarkerWithWaitList"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BARRIER: Rule = Rule {
    id: "event.order.barrier",
    text: "A barrier waits for its wait list or, if it has none, for all earlier commands of its \
           queue, and no later command of that queue starts before it completes.",
    section: api("clEnqueueBarrierWithWaitList"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LEGACY_BARRIER: Rule = Rule {
    id: "event.order.legacy_barrier",
    text: "No command after clEnqueueBarrier starts before all earlier commands of its queue are \
           complete.",
    section: api("clEnqueueBarrier"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const ENQUEUED_WAIT: Rule = Rule {
    id: "event.order.enqueued_wait",
    text: "No command after clEnqueueWaitForEvents in a queue starts before the listed events are \
           complete.",
    section: api("clEnqueueWaitForEvents"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// Enough for the chain to cross between two queues in both directions.
const KERNELS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    InOrder,
    OutOfOrder,
    TwoQueues,
    TwoDevices,
}

impl Layout {
    /// In the names of our cases, and in those of Khronos's out-of-order tests.
    fn names(self) -> (&'static str, Option<&'static str>) {
        match self {
            Layout::InOrder => ("in_order", None),
            Layout::OutOfOrder => ("out_of_order", Some("single_queue")),
            Layout::TwoQueues => ("two_queues", Some("multi_queue")),
            Layout::TwoDevices => ("two_devices", Some("multi_queue_multi_device")),
        }
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for layout in [Layout::InOrder, Layout::OutOfOrder, Layout::TwoQueues, Layout::TwoDevices] {
        cases.extend([
            case(layout, "wait_list", Link::WaitList, WAITS_FOR_LIST),
            case(layout, "marker_of_list", Link::MarkerOfList, MARKER),
            case(layout, "marker_of_all", Link::MarkerOfAll, MARKER),
            case(layout, "legacy_marker", Link::LegacyMarker, MARKER),
            case(layout, "barrier_of_list", Link::BarrierOfList, BARRIER),
            case(layout, "barrier_of_all", Link::BarrierOfAll, BARRIER),
            case(layout, "wait_for_events", Link::WaitForEvents, ENQUEUED_WAIT),
        ]);
        if layout == Layout::OutOfOrder {
            cases.push(case(layout, "two_barriers", Link::TwoBarriers, BARRIER));
        }
        // It has no event that another queue could wait for.
        if matches!(layout, Layout::InOrder | Layout::OutOfOrder) {
            cases.push(case(layout, "legacy_barrier", Link::LegacyBarrier, LEGACY_BARRIER));
        }
    }
    cases
}

#[track_caller]
fn case(layout: Layout, link_name: &str, link: Link, rule: Rule) -> Case {
    let (layout_name, _) = layout.names();
    let name = format!("event.order.{layout_name}.{link_name}");
    let case = Case::new(name, rule, move |t| in_layout(t, layout, link))
        .about(format!(
            "Holds the first of {KERNELS} kernels ({}), and orders the rest only by: {}.",
            layout_name.replace('_', " "),
            link_name.replace('_', " "),
        ))
        .family("event.order")
        .requires((layout == Layout::OutOfOrder).then_some(OUT_OF_ORDER));
    let case = match layout {
        Layout::TwoDevices => case.requires([Requirement::Compiler, TWO_DEVICES]),
        _ => case.program(ordered_kernels::source()),
    };
    claims(layout, link).into_iter().fold(case, Case::khronos)
}

fn claims(layout: Layout, link: Link) -> Vec<String> {
    let Some(queues) = layout.names().1 else {
        let tests: &[&str] = match link {
            Link::MarkerOfList => &["marker_with_event_list"],
            Link::MarkerOfAll => &["marker"],
            Link::BarrierOfList => &["barrier_with_event_list"],
            _ => &[],
        };
        return tests.iter().map(|test| format!("test_events:event_enqueue_{test}")).collect();
    };
    let means = match link {
        Link::WaitList => "waitlist",
        Link::MarkerOfAll => "enqueue_marker",
        // Despite that name, Khronos makes none of the deprecated calls.
        Link::BarrierOfList => "enqueue_wait_for_events",
        Link::BarrierOfAll if layout == Layout::OutOfOrder => "enqueue_barrier",
        _ => return Vec::new(),
    };
    vec![format!("test_events:out_of_order_event_{means}_{queues}")]
}

fn in_layout(t: &Test<'_>, layout: Layout, link: Link) -> Result {
    if layout == Layout::TwoDevices {
        let devices = Devices::any(t)?;
        let context = context_of(&devices[..2])?;
        // Out-of-order queues are kept beyond the case, which sub-devices must not be.
        let is_divided = devices[0] != *t.device;
        let [first, second] = [devices[0], devices[1]].map(|device| match is_divided {
            true => context.queue(&device, named!(0)),
            false => loosest_queue(&context, &device),
        });
        let kernel = ordered_kernels::build_for_all(&context, 0)?;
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

/// Only the first kernel waits for the user event. Nothing but their links holds the rest back.
fn follows(
    t: &Test<'_>,
    context: &Context,
    kernel: Kernel,
    queues: &[Queue],
    link: Link,
) -> Result {
    let mut kernels =
        OrderedKernels::in_context(first_values(t, 0), context, &queues[0], kernel.retain()?)?;
    let scratch = context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    // A first launch may be slow to start, which would hide one that fails to wait.
    kernels.enqueue(&queues[0], &[])?.wait()?;
    let hold = Hold::new(context)?;
    let mut events = vec![kernels.enqueue(&queues[0], &[hold.event()])?];
    // A marker or barrier of all must wait for more than the latest command.
    queues[0].fill(&scratch, &0u32, 0, 4, &[])?;
    let complete = ended_event(context, CL_COMPLETE)?;
    for index in 1..KERNELS {
        let (earlier, later) = (&queues[(index - 1) % queues.len()], &queues[index % queues.len()]);
        earlier.flush()?;
        let previous = events.last().expect("there is a first kernel");
        let link_event = enqueue_link(link, earlier, previous, later)?;
        if link == Link::TwoBarriers {
            barrier(later, &[&complete])?;
        }
        earlier.flush()?;
        let after = match link {
            Link::WaitList => Some(previous),
            Link::BarrierOfList | Link::TwoBarriers => None,
            Link::BarrierOfAll if queues.len() == 1 => None,
            _ => link_event.as_ref(),
        };
        let event = kernels.enqueue(later, after.as_slice())?;
        later.flush()?;
        events.extend(link_event.into_iter().chain([event]));
    }
    let events: Vec<&Event> = events.iter().collect();
    release_unstarted(t, "a command in a chain behind a user event", hold, &events)?;
    wait_for_all(&events)?;
    for event in &events {
        expect_complete(t, "a command in a chain that was waited for", event)?;
    }
    queues.iter().try_for_each(Queue::finish)?;
    kernels.expect_done(t, &queues[0])?;
    chain::run(t, context, kernel, queues, link)
}

/// Enqueues what lies between two kernels, and returns its event if it has one.
fn enqueue_link(
    link: Link,
    earlier: &Queue,
    previous: &Event,
    later: &Queue,
) -> cl::Result<Option<Event>> {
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
