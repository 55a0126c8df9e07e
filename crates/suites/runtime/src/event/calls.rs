//! Calls on events, and checks of their statuses.

use std::fmt::Display;

use harness::cl::arg::{Handles, Named, Out};
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Info, Queue, call, enqueue, named, trace};
use harness::oracle::Allowed;
use harness::patience::wait_until;
use harness::{Callbacks, Hold, Result, Test};

pub fn barrier(queue: &Queue, after: &[&Event]) -> cl::Result<Event> {
    // SAFETY: only handles are passed.
    unsafe { enqueue!(clEnqueueBarrierWithWaitList(queue), after) }
}

pub fn legacy_marker(queue: &Queue) -> cl::Result<Event> {
    let event: Out<Event> = Out::default();
    // SAFETY: there is room for the event.
    unsafe { call!(clEnqueueMarker(queue, &event)) }?;
    event.take("clEnqueueMarker")
}

pub fn wait_for_all(events: &[&Event]) -> cl::Result<()> {
    let list = Handles::of(events);
    // SAFETY: the count is that of the list.
    unsafe { call!(clWaitForEvents(list.count(), &list)) }
}

/// Registers a callback with a log of its own, since the order of callbacks is undefined.
pub fn listen(event: &Event, status: Named<cl_int>) -> cl::Result<Callbacks> {
    let log = Callbacks::default();
    let listener = log.listener(0, Some(event.as_ref()));
    // SAFETY: the listener is never freed.
    unsafe { call!(clSetEventCallback(event, status, Callbacks::on_event(), listener)) }?;
    Ok(log)
}

/// Waits for the one call that `log` must get.
pub fn expect_one_call(
    t: &Test<'_>,
    what: impl Display,
    log: &Callbacks,
    statuses: Allowed<cl_int>,
) -> Result {
    let call = log.calls(1)?;
    t.expect(format_args!("the status passed to {what}"), call.view().slice(1..2), statuses)?;
    let is_its_event = call.view().slice(2..3);
    t.expect(format_args!("whether {what} got its event"), is_its_event, Allowed::exactly(1))?;
    t.expect(format_args!("the number of calls of {what}"), &log.count(), Allowed::exactly(1))
}

pub fn status(event: &Event) -> cl::Result<Host<cl_int>> {
    event.info(named!(CL_EVENT_COMMAND_EXECUTION_STATUS))
}

pub fn expect_complete(t: &Test<'_>, what: impl Display, event: &Event) -> Result {
    t.expect(format_args!("the status of {what}"), &status(event)?, Allowed::exactly(CL_COMPLETE))
}

/// Asks for the status until the command ends, and makes no call that would flush its queue.
pub fn expect_to_complete(t: &Test<'_>, what: impl Display, event: &Event) -> Result {
    trace::declaration(include_str!("../../../../fixtures/src/poll.c"));
    trace::statement(|| format!("poll_event({});", event.as_ref().variable));
    let is_under_way = || status(event).is_ok_and(|status| status.values()[0] > CL_COMPLETE);
    wait_until("the wait for a command's status", || !trace::paused(is_under_way));
    expect_complete(t, format_args!("{what}, within the time limit"), event)
}

/// Ends a hold, and checks that none of the flushed commands `held` had started before that.
pub fn release_unstarted(t: &Test<'_>, what: &str, hold: Hold, held: &[&Event]) -> Result {
    hold.pause();
    let statuses: Vec<Host<cl_int>> =
        held.iter().map(|event| status(event)).collect::<cl::Result<_>>()?;
    let was_closed = hold.is_closed();
    hold.release()?;
    for (index, status) in statuses.iter().enumerate().filter(|_| was_closed) {
        let what = format!("the status of {what} (number {index}), before the user event is set");
        t.expect(what, status, Allowed::between(CL_SUBMITTED, CL_QUEUED))?;
    }
    Ok(())
}
