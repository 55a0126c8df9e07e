//! Event callbacks: each is called once, about its own event, and not before its time.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Version, named};
use harness::oracle::Allowed;
use harness::{Callbacks, Case, Hold, Requirement, Result, Test};

use super::calls::{expect_one_call, listen, wait_for_all};
use super::commands::{copying_kernel, supported};
use super::stage::{Stage, Staged};
use super::{EVENTS, claiming};

const STATUSES: [(&str, Named<cl_int>); 3] = [
    ("submitted", named!(CL_SUBMITTED)),
    ("running", named!(CL_RUNNING)),
    ("complete", named!(CL_COMPLETE)),
];

type Body = fn(&Test<'_>, Named<cl_int>) -> Result;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (status_name, status) in STATUSES {
        let case = |name: &str, body: Body| {
            let name = format!("event.callback.{name}.{status_name}");
            Case::new(name, EVENTS, move |t| body(t, status)).family("event.callback")
        };
        let every = case("every_command", every_command).program(copying_kernel());
        cases.extend([
            claiming(every, "test_events", "callbacks callbacks_simultaneous"),
            case("user_event", user_event),
            case("already_complete", already_complete),
            // 1.2 leaves open whether it is the status asked for, or the one reached.
            case("status_passed", status_passed).requires([Requirement::Version(Version(2, 0))]),
        ]);
    }
    cases
}

/// Which status exactly is the business of `status_passed`.
fn at_or_past(status: Named<cl_int>) -> Allowed<cl_int> {
    Allowed::between(CL_COMPLETE, status.value)
}

/// Ends the hold. A held command may be submitted, but no more.
fn release_uncalled(t: &Test<'_>, hold: Hold, logs: &[Callbacks], status: Named<cl_int>) -> Result {
    hold.pause();
    let counts: Vec<Host<i32>> = logs.iter().map(Callbacks::count).collect();
    let must_be_silent = hold.is_closed() && status.value != CL_SUBMITTED;
    hold.release()?;
    for count in counts.iter().filter(|_| must_be_silent) {
        let what = format!("the calls for {} before the user event is set", status.name);
        t.expect(what, count, Allowed::exactly(0))?;
    }
    Ok(())
}

fn every_command(t: &Test<'_>, status: Named<cl_int>) -> Result {
    let stages: Vec<Staged> =
        supported(t)?.into_iter().map(|command| Stage::new(t, command)).collect::<Result<_>>()?;
    let (hold, mut rng) = (Hold::new(t.context)?, t.rng(9));
    let (mut events, mut logs): (Vec<Event>, Vec<Callbacks>) = (Vec::new(), Vec::new());
    for stage in &stages {
        let after = events.last().filter(|_| rng.bool()).unwrap_or(hold.event());
        let event = stage.enqueue(&t.queue, &[after])?;
        logs.push(listen(&event, status)?);
        events.push(event);
    }
    t.queue.flush()?;
    release_uncalled(t, hold, &logs, status)?;
    wait_for_all(&events.iter().collect::<Vec<&Event>>())?;
    for (stage, log) in stages.into_iter().zip(&logs) {
        let what = format!("the callback of {} for {}", stage.command.name, status.name);
        expect_one_call(t, what, log, at_or_past(status))?;
        Stage::check(stage, t)?;
    }
    Ok(())
}

/// Several callbacks for one status are all kept.
fn user_event(t: &Test<'_>, status: Named<cl_int>) -> Result {
    let hold = Hold::new(t.context)?;
    let event = hold.event().retain()?;
    let logs: Vec<Callbacks> = (0..5).map(|_| listen(&event, status)).collect::<cl::Result<_>>()?;
    release_uncalled(t, hold, &logs, status)?;
    let what = format!("a user event's callback for {}", status.name);
    logs.iter().try_for_each(|log| expect_one_call(t, &what, log, at_or_past(status)))
}

fn already_complete(t: &Test<'_>, status: Named<cl_int>) -> Result {
    let (event, log) = listen_late(t, status)?;
    expect_one_call(t, "a callback set on a complete event", &log, at_or_past(status))?;
    Ok(event.release()?)
}

fn status_passed(t: &Test<'_>, status: Named<cl_int>) -> Result {
    let hold = Hold::new(t.context)?;
    let held = t.queue.marker(&[hold.event()])?;
    let early = listen(&held, status)?;
    hold.release()?;
    let (_event, late) = listen_late(t, status)?;
    for (when, log) in [("before", early), ("after", late)] {
        let what = format!("a callback for {} set {when} completion", status.name);
        expect_one_call(t, what, &log, Allowed::exactly(status.value))?;
    }
    Ok(())
}

fn listen_late(t: &Test<'_>, status: Named<cl_int>) -> Result<(Event, Callbacks)> {
    let event = t.queue.marker(&[])?;
    t.queue.finish()?;
    let log = listen(&event, status)?;
    Ok((event, log))
}
