//! User events.

use std::time::Duration;

use fixtures::events::{
    ended_event, expect_complete, expect_status, release_unstarted, status, wait_for_all,
};
use fixtures::ordered_kernels::{self, OrderedKernels};
use fixtures::query::{expect_handle, expect_size, expect_value};
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test};

use super::wait_list::WAITS_FOR_LIST;

const STATE: Rule = Rule {
    id: "event.user.state",
    text: "A user event is CL_SUBMITTED until it is set, and has its context, no queue and the \
           type CL_COMMAND_USER.",
    section: api("clCreateUserEvent"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const WAIT_ENDS: Rule = Rule {
    id: "event.user.wait_ends",
    text: "clWaitForEvents returns when, and only when, all its events are complete, even if \
           another thread sets a user event that they depend on.",
    section: api("clWaitForEvents"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const IN_ORDER: Rule = Rule {
    id: "event.user.in_order",
    text: "A command of an in-order queue waits for the one before it, even if its own wait list \
           is complete first.",
    section: api("_out_of_order_execution_of_kernels_and_memory_object_commands"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("event.user.state", STATE, state)
            .about("Queries a user event before and after it is set to CL_COMPLETE.")
            .khronos("test_events:userevents"),
        Case::new("event.user.set_by_another_thread", WAIT_ENDS, set_by_another_thread)
            .about(
                "Waits for kernels and transfers behind a user event, which another thread sets.",
            )
            .khronos("test_events:userevents")
            .khronos("test_events:userevents_multithreaded")
            .program(ordered_kernels::source()),
        Case::new("event.user.set_in_reverse", IN_ORDER, set_in_reverse)
            .about("Holds two kernels of one queue on a user event each, and sets the later first.")
            .program(ordered_kernels::source()),
        Case::new("event.user.long_wait_list", WAITS_FOR_LIST, long_wait_list)
            .about("Holds a marker on the last of the 302 user events in its wait list."),
    ];
    cases.map(|case| case.family("event.user")).into()
}

fn state(t: &Test<'_>) -> Result {
    let event = Event::user(t.context)?;
    let (first_status, first_answers) = (status(&event)?, expect_answers(t, &event));
    event.set_status(CL_COMPLETE)?;
    t.go_on(first_answers)?;
    let submitted = Allowed::exactly(CL_SUBMITTED);
    t.go_on(expect_status(t, "the status of a new user event", &first_status, submitted))?;
    expect_complete(t, "a user event that was set", &event)?;
    event.wait()?;
    expect_answers(t, &event)
}

fn expect_answers(t: &Test<'_>, event: &Event) -> Result {
    let (queue, context) = (named!(CL_EVENT_COMMAND_QUEUE), named!(CL_EVENT_CONTEXT));
    let (kind, status) = (named!(CL_EVENT_COMMAND_TYPE), named!(CL_EVENT_COMMAND_EXECUTION_STATUS));
    let handle_bytes = size_of::<usize>();
    for (query, bytes) in [(status, 4), (kind, 4), (queue, handle_bytes), (context, handle_bytes)] {
        t.go_on(expect_size(t, event, query, bytes))?;
    }
    t.go_on(expect_value(t, event, kind, CL_COMMAND_USER))?;
    t.go_on(expect_handle(t, event, queue, Null))?;
    expect_handle(t, event, context, t.context)
}

/// The event is set while this thread is blocked in the driver.
fn set_by_another_thread(t: &Test<'_>) -> Result {
    let mut kernels = OrderedKernels::new(t, &t.queue)?;
    let hold = Hold::at_most(t.context, Duration::from_millis(30))?;
    let first = kernels.enqueue(&t.queue, &[hold.event()])?;
    let second = kernels.enqueue(&t.queue, &[])?;
    wait_for_all(&[&first, hold.event(), &second])?;
    for event in [hold.event(), &first, &second] {
        expect_complete(t, "an event that was waited for", event)?;
    }
    hold.release()?;

    // Now each command lists the user event, and the wait does not.
    let (scratch, words) = (t.context.buffer(named!(CL_MEM_ALLOC_HOST_PTR), 1 << 20)?, 1 << 18);
    let [written, read_into]: [Host<u32>; 2] = [Host::new(words), Host::new(words)];
    let hold = Hold::at_most(t.context, Duration::from_millis(30))?;
    let launch = kernels.enqueue(&t.queue, &[hold.event()])?;
    let write = t.queue.write_later(&scratch, 0, written, &[hold.event()])?;
    let read = t.queue.read_later(&scratch, 0, read_into, &[hold.event()])?;
    let events = [&launch, write.event(), read.event()];
    wait_for_all(&events)?;
    events
        .iter()
        .try_for_each(|event| expect_complete(t, "a command that was waited for", event))?;
    hold.release()?;
    [write, read].into_iter().try_for_each(|pending| pending.wait().map(drop))?;
    kernels.expect_done(t, &t.queue)
}

fn set_in_reverse(t: &Test<'_>) -> Result {
    let mut kernels = OrderedKernels::new(t, &t.queue)?;
    let (first_hold, second_hold) = (Hold::new(t.context)?, Hold::new(t.context)?);
    let first = kernels.enqueue(&t.queue, &[first_hold.event()])?;
    let second = kernels.enqueue(&t.queue, &[second_hold.event()])?;
    t.queue.flush()?;
    second_hold.release()?;
    release_unstarted(t, "a command of an in-order queue", first_hold, &[&first, &second])?;
    kernels.expect_done(t, &t.queue)
}

/// More events than a fixed array or a mask of bits would hold, and one of them twice.
fn long_wait_list(t: &Test<'_>) -> Result {
    let set: Vec<Event> =
        (0..300).map(|_| ended_event(t.context, CL_COMPLETE)).collect::<cl::Result<_>>()?;
    let hold = Hold::new(t.context)?;
    let list: Vec<&Event> = set.iter().chain([&set[0], hold.event()]).collect();
    let marker = t.queue.marker(&list)?;
    t.queue.flush()?;
    release_unstarted(t, "a marker that waits for 302 events", hold, &[&marker])?;
    marker.wait()?;
    expect_complete(t, "the marker", &marker)
}
