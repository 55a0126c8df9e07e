//! Wait lists in which several events fail, or one has failed before the command is enqueued.
//!
//! Once a command is terminated, a driver may refuse any call in its context. So only a crash, a
//! hang in a call that waits for nothing, or a command that ran is a failure here.

use std::thread;
use std::time::{Duration, Instant};

use fixtures::Site;
use fixtures::events::status;
use fixtures::threads::together;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, POISON, enqueue, named, trace};
use harness::patience::stretched;
use harness::{Case, Effort, Result, Stop, Test};

use super::terminated::{ERROR, TERMINATED};

const BYTES: usize = 64;

/// A race needs several tries.
const ROUNDS: usize = 20;

/// How long a command that must not run is watched, on a quick device.
const WATCH: Duration = Duration::from_secs(2);

/// How and when one user event of the list ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    FailsBefore,
    CompletesBefore,
    Fails,
    Completes,
}

use Ending::*;

struct Row {
    name: &'static str,
    /// In the order in which they end.
    list: &'static [Ending],
    /// Each event that ends after the enqueue has a thread of its own.
    has_threads: bool,
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row { name: "already_failed", list: &[FailsBefore], has_threads: false },
    Row { name: "already_failed_among_others", list: &[CompletesBefore, FailsBefore, Completes], has_threads: false },
    Row { name: "first_of_several", list: &[Fails, Completes, Completes], has_threads: false },
    Row { name: "last_of_several", list: &[Completes, Completes, Fails], has_threads: false },
    Row { name: "several", list: &[Fails, Fails, Fails], has_threads: false },
    Row { name: "several_from_threads", list: &[Fails, Completes, Fails, Fails], has_threads: true },
];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.4, ..Effort::SMALL };
    let case = |row: &'static Row| {
        Case::new(format!("event.failed_list.{}", row.name), TERMINATED, |t| rounds(t, row))
            .about("Fails user events that a read waits for, and checks its host memory.")
            .family("event.failed_list")
            .efforts(effort, effort)
    };
    ROWS.iter().map(case).collect()
}

fn rounds(t: &Test<'_>, row: &Row) -> Result {
    if row.has_threads {
        trace::refuse("the calls of other threads are not recorded");
    }
    // Harm that the driver does to itself here could show in any later case.
    t.taint();
    let site = Site::apart(t)?;
    t.keep_alive(site.clone());
    let buffer = site.context().buffer(named!(CL_MEM_READ_WRITE), BYTES)?;
    site.queue().fill(&buffer, &0u8, 0, BYTES, &[])?.wait()?;
    for round in 0..ROUNDS {
        match terminate(t, &site, &buffer, row) {
            // The context has become unusable, as it may.
            Err(Stop::Refused { error, .. }) if round > 0 && error.code().is_some() => break,
            other => other?,
        }
    }
    Ok(())
}

fn terminate(t: &Test<'_>, site: &Site, buffer: &cl::Mem, row: &Row) -> Result {
    // A release could wait for a command that never ends, so there is none.
    let queue = &*Box::leak(Box::new(site.context().queue(&site.device, named!(0))?));
    let host: &mut Host<u8> = Box::leak(Box::new(Host::new(BYTES)));
    let events: Vec<Event> =
        row.list.iter().map(|_| Event::user(site.context())).collect::<cl::Result<_>>()?;
    let (before, after): (Vec<_>, Vec<_>) = events
        .iter()
        .zip(row.list.iter().copied())
        .partition(|(_, ending)| matches!(ending, FailsBefore | CompletesBefore));
    let end = |(event, ending): (&Event, Ending)| {
        event.set_status(if matches!(ending, Fails | FailsBefore) { ERROR } else { CL_COMPLETE })
    };
    before.into_iter().try_for_each(end)?;

    let (dst, list) = (host.pointer(), Vec::from_iter(&events));
    let may_refuse = row.list.contains(&FailsBefore);
    let codes =
        [CL_SUCCESS, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST];
    // SAFETY: the block has this size, and is never freed.
    let enqueued = trace::expecting(&codes[..if may_refuse { 3 } else { 1 }], || unsafe {
        enqueue!(clEnqueueReadBuffer(queue, buffer, named!(CL_FALSE), 0, BYTES, dst), &list)
    });
    let read = match enqueued {
        Err(error) if may_refuse && error.code().is_some() => {
            if !error.code().is_some_and(|code| codes.contains(&code)) {
                t.warn(format!("{error}, which is not among its errors"));
            }
            None
        }
        other => Some(other?),
    };
    let _ = queue.flush();
    // Once one has failed, the driver may refuse to set the others.
    let _ = match row.has_threads {
        true => together(after, end).map(drop),
        false => after.into_iter().try_for_each(end),
    };

    let last_status = read.as_ref().and_then(watch);
    t.expect_equal(
        "the host memory of a read that waits for a failed event",
        &*host,
        &[POISON; BYTES],
    )?;
    match last_status {
        None | Some(..0) => Ok(()),
        // `event.terminated.command_status` fails this.
        Some(CL_COMPLETE) => Err(Stop::Warn(
            "a command that waits for a failed event did not run, but is CL_COMPLETE".into(),
        )),
        Some(_) => {
            Err(Stop::Warn("a command that waits for a failed event neither ran nor ended".into()))
        }
    }
}

/// Gives the command a short time to end. `None` if its status can no longer be asked for.
fn watch(read: &Event) -> Option<cl_int> {
    trace::declaration(include_str!("watch.c"));
    let spell = || format!("watch_event({}, {});", read.as_ref().variable, WATCH.as_millis());
    let (started, now) = (Instant::now(), || status(read).ok().map(|it| it.values()[0]));
    trace::as_statement(spell, || {
        while now() > Some(CL_COMPLETE) && started.elapsed() < stretched(WATCH) {
            thread::sleep(Duration::from_millis(1));
        }
        now()
    })
}
