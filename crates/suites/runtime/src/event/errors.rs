//! Calls on one event that must be refused.

// SAFETY, of every call in this file: a list has its count, a listener is never freed, and the
// specification gives each invalid argument an error.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::ffi::c_void;

use fixtures::Site;
use fixtures::arguments::{List, handle, kept};
use fixtures::errors::{Arguments, Call, Change, Row, ValidCall};
use fixtures::errors::{change, handle_rows, row, set, variants};
use fixtures::events::{ended_event, expect_status, status};
use fixtures::one_handle::{OneHandle, Pass};
use fixtures::profiling::{MOMENTS, Moment};
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Event, Info, Profiling, Queue, call, create, named};
use harness::oracle::Allowed;
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Hold, Result, Stop, Test};

use super::profiling::profiling_queue;

const SET_ONCE: Rule = Rule {
    id: "event.error.set_once",
    text: "A user event keeps the status that it was first set to.",
    section: api("clSetUserEventStatus"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const NO_TIMES_YET: Rule = Rule {
    id: "event.error.profiling.incomplete",
    text: "clGetEventProfilingInfo gives CL_PROFILING_INFO_NOT_AVAILABLE when the command is not \
           complete.",
    section: api("clGetEventProfilingInfo"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const NOT_AVAILABLE: &[cl_int] = &[CL_PROFILING_INFO_NOT_AVAILABLE];

pub fn cases() -> Vec<Case> {
    let all = [handle_cases(), set_status_cases(), set_callback_cases(), profiling_cases()];
    all.into_iter().flatten().map(|case| case.family("event.error")).collect()
}

#[track_caller]
fn event_rows<C: Call>(event: fn(&mut C) -> &mut Pointer) -> [Row<C>; 2] {
    handle_rows(["null", "wrong_kind"], "the event", &[CL_INVALID_EVENT], event)
}

/// It has a second reference, for a release to take.
fn complete_event(t: &Test<'_>) -> Result<Pointer> {
    let event = ended_event(t.context, CL_COMPLETE)?;
    t.keep_alive(event.retain()?);
    Ok(kept(t, event))
}

#[rustfmt::skip]
fn handle_cases() -> Vec<Case> {
    let create = ValidCall::new("clCreateUserEvent", |t| {
        Arguments::new(handle(t.context), |context| -> cl::Result<Event> {
            unsafe { create!(clCreateUserEvent(context.clone())) }
        })
    });
    let contexts = handle_rows(["null", "wrong_kind"], "context", &[CL_INVALID_CONTEXT],
                               |call: &mut Arguments<Pointer>| &mut **call);
    let wait: Pass = |event| unsafe { call!(clWaitForEvents(1, &List::of([event]).array())) };
    let retain: Pass = |event| unsafe { call!(clRetainEvent(event)) };
    let release: Pass = |event| unsafe { call!(clReleaseEvent(event)) };
    [
        create.cases("event.error.create_user_event", contexts),
        OneHandle::valid("clWaitForEvents", complete_event, wait, None)
            .cases("event.error.wait", event_rows(OneHandle::handle)),
        OneHandle::valid("clRetainEvent", complete_event, retain, Some(release))
            .cases("event.error.retain", event_rows(OneHandle::handle)),
        OneHandle::valid("clReleaseEvent", complete_event, release, Some(retain))
            .cases("event.error.release", event_rows(OneHandle::handle)),
    ].into_iter().flatten().collect()
}

struct SetStatus {
    event: Pointer,
    status: cl_int,
    user_event: Event,
    is_set: bool,
    /// Of its own, since a driver may take an error status that it should refuse.
    site: Site,
}

impl Call for SetStatus {
    fn make(&mut self) -> cl::Result<()> {
        unsafe { call!(clSetUserEventStatus(self.event.clone(), self.status)) }
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let found = status(&self.user_event)?;
        let expect = |status: cl_int| {
            expect_status(
                t,
                "the user event's status after the refused call",
                &found,
                Allowed::exactly(status),
            )
        };
        if self.is_set {
            return t.under(&SET_ONCE, || expect(CL_COMPLETE));
        }
        t.under(&STATE_UNCHANGED, || expect(CL_SUBMITTED))?;
        Ok(self.user_event.set_status(CL_COMPLETE)?)
    }
}

#[rustfmt::skip]
fn set_status_cases() -> Vec<Case> {
    let valid = ValidCall::new("clSetUserEventStatus", |t| {
        let site = Site::apart(t)?;
        let user_event = Event::user(site.context())?;
        let event = handle(&user_event);
        Ok(SetStatus { event, status: CL_COMPLETE, user_event, is_set: false, site })
    });
    let handles = event_rows(|call: &mut SetStatus| &mut call.event);
    let rows: [Row<SetStatus>; 3] = [
        Row { name: "bad_status", when: "execution_status is positive", codes: &[CL_INVALID_VALUE],
              change: each(&[CL_RUNNING, CL_SUBMITTED, CL_QUEUED, cl_int::MAX],
                           |call, status| set(&mut call.status, status)), ..row() },
        Row { name: "twice", when: "the event has been set before", codes: &[CL_INVALID_OPERATION],
              change: each(&[CL_COMPLETE, -1], |call, status| {
                  (call.status, call.is_set) = (status, true);
                  Ok(call.user_event.set_status(CL_COMPLETE)?)
              }), ..row() },
        Row { name: "of_command", when: "the event is a marker's", codes: &[CL_INVALID_EVENT],
              change: change(|t, call: &mut SetStatus| {
                  let marker = call.site.queue().marker(&[])?;
                  marker.wait()?;
                  set(&mut call.event, kept(t, marker))
              }), ..row() },
    ];
    let cases = valid.cases("event.error.set_status", handles.into_iter().chain(rows));
    cases.into_iter().map(|case| case.also([SET_ONCE])).collect()
}

/// A variant for each of these statuses.
fn each<C: Call>(statuses: &'static [cl_int], change: fn(&mut C, cl_int) -> Result) -> Change<C> {
    variants(move |v| {
        let refuses = |status: cl_int| v.refuses(format!("status{status}"), |c| change(c, status));
        statuses.iter().copied().try_for_each(refuses)
    })
}

struct SetCallback {
    event: Pointer,
    status: cl_int,
    function: Spelled<Option<unsafe extern "system" fn(cl_event, cl_int, *mut c_void)>>,
    log: Callbacks,
}

impl Call for SetCallback {
    fn make(&mut self) -> cl::Result<()> {
        let SetCallback { event, status, function, log } = self;
        let listener = log.listener(0, None);
        unsafe { call!(clSetEventCallback(event.clone(), *status, function.clone(), listener)) }
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let (what, none) = ("the calls of a refused callback", Allowed::exactly(0));
        t.under(&STATE_UNCHANGED, || t.expect(what, &self.log.count(), none))
    }
}

#[rustfmt::skip]
fn set_callback_cases() -> Vec<Case> {
    let valid = ValidCall::new("clSetEventCallback", |t| {
        let (function, log) = (Callbacks::on_event(), Callbacks::default());
        Ok(SetCallback { event: complete_event(t)?, status: CL_COMPLETE, function, log })
    });
    let handles = event_rows(|call: &mut SetCallback| &mut call.event);
    let rows: [Row<SetCallback>; 2] = [
        Row { name: "null_function", when: "pfn_notify is NULL", codes: &[CL_INVALID_VALUE],
              change: change(|_, call: &mut SetCallback| {
                  call.function = Spelled(None, "NULL".into())
              }), ..row() },
        Row { name: "bad_status", when: "the status is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE",
              codes: &[CL_INVALID_VALUE],
              change: each(&[CL_QUEUED, CL_QUEUED + 1, -1],
                           |call, status| set(&mut call.status, status)), ..row() },
    ];
    valid.cases("event.error.set_callback", handles.into_iter().chain(rows))
}

type GetTime = Arguments<(Event, Moment)>;

#[rustfmt::skip]
fn profiling_cases() -> Vec<Case> {
    let valid = ValidCall::new("clGetEventProfilingInfo", |t| {
        let event = complete_fill(t, &profiling_queue(t)?)?;
        GetTime::new((event, MOMENTS[0]), |(event, moment)| time(event, *moment))
    });
    let mut cases = valid.cases("event.error.profiling", [
        Row { name: "not_enabled", when: "the queue lacks CL_QUEUE_PROFILING_ENABLE",
              codes: NOT_AVAILABLE,
              change: times_of(|t| complete_fill(t, &t.context.queue(t.device, named!(0))?)),
              ..row() },
        Row { name: "user_event", when: "event is a user event", codes: NOT_AVAILABLE,
              khronos: Khronos::Also, claims: &["test_events:userevents"],
              change: times_of(|t| ended_event(t.context, CL_COMPLETE)).and(variants(|v| {
                  let not_set = |call: &mut GetTime| set(&mut call.0, Event::user(v.t.context)?);
                  v.refuses("not_set", not_set)
              })), ..row() },
    ]);
    // No row, since a driver that blocks until the hold ends must not fail.
    cases.push(Case::new("event.error.profiling.incomplete", NO_TIMES_YET, incomplete)
        .about("Asks for the times of a fill that is held on a user event.")
        .provokes("clGetEventProfilingInfo", NOT_AVAILABLE[0]));
    cases
}

fn time(event: &Event, moment: Moment) -> cl::Result<cl_ulong> {
    Profiling(event).get(moment)
}

fn complete_fill(t: &Test<'_>, queue: &Queue) -> cl::Result<Event> {
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    let event = queue.fill(&buffer, &0u32, 0, 4, &[])?;
    event.wait()?;
    // Neither the queue's nor the buffer's lifetime is the subject here.
    t.keep_alive((buffer, queue.retain()?));
    Ok(event)
}

/// A variant for each time of this event.
fn times_of(event: fn(&Test<'_>) -> cl::Result<Event>) -> Change<GetTime> {
    variants(move |v| {
        MOMENTS.into_iter().try_for_each(|moment| {
            v.refuses(moment.name, |call: &mut GetTime| set(&mut **call, (event(v.t)?, moment)))
        })
    })
}

fn incomplete(t: &Test<'_>) -> Result {
    let (queue, buffer) = (profiling_queue(t)?, t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?);
    let hold = Hold::new(t.context)?;
    let event = queue.fill(&buffer, &0u32, 0, 4, &[hold.event()])?;
    queue.flush()?;
    let verdict = MOMENTS.into_iter().try_for_each(|moment| {
        let what = format!("{} of a held command", moment.name);
        t.expect_error(what, NOT_AVAILABLE, || time(&event, moment))
    });
    let was_held = hold.is_closed();
    hold.release()?;
    event.wait()?;
    time(&event, MOMENTS[0])?;
    if was_held {
        return verdict;
    }
    Err(Stop::Warn("the driver blocked until the command was complete".into()))
}
