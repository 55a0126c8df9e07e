//! Event callbacks: each is called once, about its own event, and not before its time.

use fixtures::command::Prepared;
use fixtures::command::table::{
    COMMANDS, Row, WORK_IS_DONE, copying_kernel, enqueue, expect_work_done,
};
use fixtures::events::{expect_one_call, listen, wait_for_all};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Effort, Hold, Result, Test};

use super::main_commands;

pub const CALLED_ONCE: Rule = Rule {
    id: "event.callback.called_once",
    text: "Each callback is called once, with its own event, when that event reaches or passes \
           the status that it was registered for, and no sooner.",
    section: api("clSetEventCallback"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const ALL_CALLED: Rule = Rule {
    id: "event.callback.all_called",
    text: "An event keeps callbacks for all three statuses at once, and each is called once.",
    ..CALLED_ONCE
};

/// Earlier texts leave open whether it gets that status, or the one that the event has reached.
const GETS_ITS_STATUS: Rule = Rule {
    id: "event.callback.gets_its_status",
    text: "A callback gets the status that it was registered for, even if its event has gone \
           further.",
    section: api("clSetEventCallback"),
    binds: Binds::Since(2, 2),
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const STATUSES: [(&str, Named<cl_int>); 3] = [
    ("submitted", named!(CL_SUBMITTED)),
    ("running", named!(CL_RUNNING)),
    ("complete", named!(CL_COMPLETE)),
];

type Body = fn(&Test<'_>, Named<cl_int>) -> Result;

pub fn cases() -> Vec<Case> {
    let of_status = |status: (&str, Named<cl_int>)| {
        [
            case("every_command", status, every_command, "on a held command of every kind")
                .also([WORK_IS_DONE])
                .program(copying_kernel()),
            case("user_event", status, user_event, "five times on one user event"),
            case("already_complete", status, already_complete, "on a complete marker"),
            case("status_passed", status, status_passed, "on a held marker and on a complete one")
                .also([GETS_ITS_STATUS]),
        ]
    };
    let effort = Effort { seconds: 0.2, memory_mib: 128, ..Effort::SMALL };
    let all_statuses = Case::new("event.callback.all_statuses", ALL_CALLED, all_statuses)
        .about("Sets a callback for each status on held kernels, transfers and maps.")
        .call("clSetEventCallback")
        .family("event.callback")
        .program(copying_kernel())
        .efforts(effort, effort)
        .khronos("test_events:callbacks")
        .khronos("test_events:callbacks_simultaneous");
    STATUSES.into_iter().flat_map(of_status).chain([all_statuses]).collect()
}

#[track_caller]
fn case(name: &str, (word, status): (&str, Named<cl_int>), body: Body, place: &str) -> Case {
    Case::new(format!("event.callback.{name}.{word}"), CALLED_ONCE, move |t| body(t, status))
        .about(format!("Sets a callback for {} {place}.", status.name))
        .call("clSetEventCallback")
        .family("event.callback")
}

/// Only `status_passed` asks for the exact status.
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
        let what =
            format!("the number of callbacks for {} before the user event is set", status.name);
        t.expect(what, count, Allowed::exactly(0))?;
    }
    Ok(())
}

fn every_command(t: &Test<'_>, status: Named<cl_int>) -> Result {
    let mut commands: Vec<(&Row, Prepared)> = Vec::new();
    for row in COMMANDS {
        if row.is_supported(t)? {
            commands.push((row, row.prepare(t)?));
        }
    }
    let (hold, mut rng) = (Hold::new(t.context)?, t.rng(9));
    let (mut events, mut logs): (Vec<Event>, Vec<Callbacks>) = (Vec::new(), Vec::new());
    for (_, prepared) in &mut commands {
        let after = events.last().filter(|_| rng.bool()).unwrap_or(hold.event());
        let event = enqueue(prepared, &t.queue, &[after])?;
        logs.push(listen(&event, status)?);
        events.push(event);
    }
    t.queue.flush()?;
    release_uncalled(t, hold, &logs, status)?;
    wait_for_all(&events.iter().collect::<Vec<&Event>>())?;
    for ((row, prepared), log) in commands.into_iter().zip(&logs) {
        let what = format!("the callback of {} for {}", row.name, status.name);
        t.go_on(expect_one_call(t, what, log, at_or_past(status)))?;
        expect_work_done(t, prepared)?;
    }
    Ok(())
}

/// Each command alone, so that no later one sets its callbacks off; and then all at once.
fn all_statuses(t: &Test<'_>) -> Result {
    let rows = main_commands(t)?;
    rows.iter().try_for_each(|row| t.variant(row.name, || called_for_each_status(t, &[row])))?;
    t.variant("together", || called_for_each_status(t, &rows))
}

fn called_for_each_status(t: &Test<'_>, rows: &[&Row]) -> Result {
    let mut commands: Vec<Prepared> =
        rows.iter().map(|row| row.prepare_large(t)).collect::<Result<_>>()?;
    let (hold, mut rng) = (Hold::new(t.context)?, t.rng(9));
    let (mut events, mut logs): (Vec<Event>, Vec<(String, Callbacks)>) = (Vec::new(), Vec::new());
    for (row, prepared) in rows.iter().zip(&mut commands) {
        let after = events.last().filter(|_| rng.bool()).unwrap_or(hold.event());
        let event = enqueue(prepared, &t.queue, &[after])?;
        for (_, status) in STATUSES {
            logs.push((format!("{} for {}", row.name, status.name), listen(&event, status)?));
        }
        events.push(event);
    }
    hold.release()?;
    wait_for_all(&events.iter().collect::<Vec<&Event>>())?;
    for (what, log) in &logs {
        log.wait_for(1)?;
        t.expect_equal(format_args!("the number of callbacks of {what}"), &log.count(), &[1])?;
    }
    commands.into_iter().try_for_each(|prepared| prepared.expect_done(t))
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
        log.wait_for(1)?;
        let exact = Allowed::exactly(status.value);
        t.go_on(t.under(&GETS_ITS_STATUS, || expect_one_call(t, what, &log, exact)))?;
    }
    Ok(())
}

fn listen_late(t: &Test<'_>, status: Named<cl_int>) -> Result<(Event, Callbacks)> {
    let event = t.queue.marker(&[])?;
    t.queue.finish()?;
    let log = listen(&event, status)?;
    Ok((event, log))
}
