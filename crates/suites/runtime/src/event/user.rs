//! User events.

use std::time::Duration;

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Event, Info, named};
use harness::oracle::Allowed;
use harness::{Case, Hold, Result, Test};

use super::calls::{expect_complete, release_unstarted, status, wait_for_all};
use super::{EVENTS, claiming};
use crate::queue::steps::{self, Steps};

pub fn cases() -> Vec<Case> {
    let case = |name: &str, body: fn(&Test<'_>) -> Result, tests: &str| {
        let case = Case::new(format!("event.user.{name}"), EVENTS, body).family("event.user");
        claiming(case, "test_events", tests)
    };
    vec![
        case("state", state, "userevents"),
        case("set_by_another_thread", set_by_another_thread, "userevents userevents_multithreaded")
            .program(steps::source()),
        case("set_in_reverse", set_in_reverse, "").program(steps::source()),
        case("long_wait_list", long_wait_list, ""),
    ]
}

fn state(t: &Test<'_>) -> Result {
    let event = Event::user(t.context)?;
    let first_status = status(&event)?;
    event.set_status(CL_COMPLETE)?;
    t.expect("the status of a new user event", &first_status, Allowed::exactly(CL_SUBMITTED))?;
    expect_complete(t, "a user event that was set", &event)?;
    event.wait()?;
    let kind = event.info(named!(CL_EVENT_COMMAND_TYPE))?;
    t.expect("CL_EVENT_COMMAND_TYPE", &kind, Allowed::exactly(CL_COMMAND_USER))?;
    let queue = event.info(named!(CL_EVENT_COMMAND_QUEUE))?;
    t.expect_pointer("CL_EVENT_COMMAND_QUEUE", queue.view(), Null)?;
    t.expect_pointer("CL_EVENT_CONTEXT", event.info(named!(CL_EVENT_CONTEXT))?.view(), t.context)
}

/// The event is set while this thread is blocked in the driver.
fn set_by_another_thread(t: &Test<'_>) -> Result {
    let mut steps = Steps::new(t, t.context, &t.queue, t.kernel("advance")?)?;
    let hold = Hold::at_most(t.context, Duration::from_millis(30))?;
    let first = steps.enqueue(&t.queue, &[hold.event()])?;
    let second = steps.enqueue(&t.queue, &[])?;
    wait_for_all(&[&first, hold.event(), &second])?;
    for event in [hold.event(), &first, &second] {
        expect_complete(t, "an event that was waited for", event)?;
    }
    hold.release()?;
    steps.check(t, &t.queue)
}

/// A command of an in-order queue may not overtake an earlier one when its own event is set.
fn set_in_reverse(t: &Test<'_>) -> Result {
    let mut steps = Steps::new(t, t.context, &t.queue, t.kernel("advance")?)?;
    let (first_hold, second_hold) = (Hold::new(t.context)?, Hold::new(t.context)?);
    let first = steps.enqueue(&t.queue, &[first_hold.event()])?;
    let second = steps.enqueue(&t.queue, &[second_hold.event()])?;
    t.queue.flush()?;
    second_hold.release()?;
    release_unstarted(t, "a command of an in-order queue", first_hold, &[&first, &second])?;
    steps.check(t, &t.queue)
}

/// More events than a fixed array or a mask of bits would hold, and one of them twice.
fn long_wait_list(t: &Test<'_>) -> Result {
    let set: Vec<Event> =
        (0..300).map(|_| Event::user(t.context)).collect::<harness::cl::Result<_>>()?;
    set.iter().try_for_each(|event| event.set_status(CL_COMPLETE))?;
    let hold = Hold::new(t.context)?;
    let list: Vec<&Event> = set.iter().chain([&set[0], hold.event()]).collect();
    let marker = t.queue.marker(&list)?;
    t.queue.flush()?;
    release_unstarted(t, "a marker that waits for 302 events", hold, &[&marker])?;
    marker.wait()?;
    expect_complete(t, "the marker", &marker)
}
