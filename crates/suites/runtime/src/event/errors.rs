//! Calls on events, markers and barriers that must be refused.

use std::ffi::c_void;

use harness::cl::arg::{Null, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Host, Info, Profiling, call, create, named, trace};
use harness::oracle::Allowed;
use harness::{Callbacks, Case, Hold, Result, Test};

use super::EVENTS;
use super::calls::{expect_complete, listen, status};
use super::profiling::{MOMENTS, PROFILING, profiling_queue};
use crate::only_warn;
use crate::queue::bad_handles::{Bad, Handle, HandleRow, handle, handle_cases};

const FAMILY: &str = "event.error";

fn complete_event(context: &Context) -> cl::Result<Event> {
    let event = Event::user(context)?;
    event.set_status(CL_COMPLETE).map(|()| event)
}

/// A list of one handle, which must outlive it.
fn list_of(handle: &Handle) -> Spelled<*const *mut c_void> {
    Spelled(&raw const handle.0, format!("(cl_event[]){{{}}}", handle.1))
}

// SAFETY, of every call in this file: a list holds as many handles as its count says, or is null,
// and the specification gives each spoiled argument an error.
#[allow(clippy::undocumented_unsafe_blocks)]
const HANDLES: &[HandleRow] = &[
    ("create_user_event", "clCreateUserEvent", CL_INVALID_CONTEXT, |t, spoiler| {
        complete_event(t.context)?;
        spoiler.refused(|context| -> cl::Result<Event> {
            unsafe { create!(clCreateUserEvent(context)) }
        })
    }),
    ("set_status", "clSetUserEventStatus", CL_INVALID_EVENT, |t, spoiler| {
        let set = |event: Handle| unsafe { call!(clSetUserEventStatus(event, CL_COMPLETE)) };
        spoiler.spoil(&Event::user(t.context)?, set)
    }),
    ("set_callback", "clSetEventCallback", CL_INVALID_EVENT, |t, spoiler| {
        let log = Callbacks::default();
        spoiler.spoil(&complete_event(t.context)?, |event| unsafe {
            let (function, listener) = (Callbacks::on_event(), log.listener(0, None));
            call!(clSetEventCallback(event, CL_COMPLETE, function, listener))
        })
    }),
    ("wait", "clWaitForEvents", CL_INVALID_EVENT, |t, spoiler| {
        let wait = |event: Handle| unsafe { call!(clWaitForEvents(1, list_of(&event))) };
        spoiler.spoil(&complete_event(t.context)?, wait)
    }),
    ("retain", "clRetainEvent", CL_INVALID_EVENT, |t, spoiler| {
        complete_event(t.context)?.retain()?;
        spoiler.refused(|event| unsafe { call!(clRetainEvent(event)) })
    }),
    ("release", "clReleaseEvent", CL_INVALID_EVENT, |t, spoiler| {
        complete_event(t.context)?.release()?;
        spoiler.refused(|event| unsafe { call!(clReleaseEvent(event)) })
    }),
];

/// The calls that take a list of events.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Taker {
    Marker,
    Barrier,
    EnqueueWait,
    Wait,
}

const TAKERS: [(&str, &str, Taker); 4] = [
    ("marker", "clEnqueueMarkerWithWaitList", Taker::Marker),
    ("barrier", "clEnqueueBarrierWithWaitList", Taker::Barrier),
    ("enqueue_wait", "clEnqueueWaitForEvents", Taker::EnqueueWait),
    ("wait", "clWaitForEvents", Taker::Wait),
];

#[derive(Clone, Copy)]
enum BadList {
    Absent,
    ZeroCount,
    OtherContext,
    Entry(Bad),
}

const BAD_LISTS: [(&str, BadList); 5] = [
    ("null_list", BadList::Absent),
    ("zero_count", BadList::ZeroCount),
    ("other_context", BadList::OtherContext),
    ("null_event", BadList::Entry(Bad::Null)),
    ("wrong_kind_of_event", BadList::Entry(Bad::WrongKind)),
];

type Row = (&'static str, &'static str, cl_int, fn(&Test<'_>) -> Result);

const NOT_AVAILABLE: cl_int = CL_PROFILING_INFO_NOT_AVAILABLE;

const OTHERS: [Row; 9] = [
    ("set_status.bad_status", "clSetUserEventStatus", CL_INVALID_VALUE, bad_status),
    ("set_status.twice", "clSetUserEventStatus", CL_INVALID_OPERATION, set_twice),
    ("set_status.of_command", "clSetUserEventStatus", CL_INVALID_EVENT, set_of_command),
    ("set_callback.null_function", "clSetEventCallback", CL_INVALID_VALUE, null_function),
    ("set_callback.bad_status", "clSetEventCallback", CL_INVALID_VALUE, bad_callback_status),
    ("legacy_marker.null_event", "clEnqueueMarker", CL_INVALID_VALUE, marker_without_event),
    ("profiling.not_enabled", "clGetEventProfilingInfo", NOT_AVAILABLE, not_enabled),
    ("profiling.incomplete", "clGetEventProfilingInfo", NOT_AVAILABLE, incomplete),
    ("profiling.user_event", "clGetEventProfilingInfo", NOT_AVAILABLE, |t| {
        expect_no_times(t, "a user event", &complete_event(t.context)?)
    }),
];

pub fn cases() -> Vec<Case> {
    let mut cases = handle_cases(FAMILY, EVENTS, HANDLES, &[Bad::Null, Bad::WrongKind]);
    for (taker_name, function, taker) in TAKERS {
        for (list_name, list) in BAD_LISTS {
            let has_wait_list = matches!(taker, Taker::Marker | Taker::Barrier);
            let code = match list {
                BadList::OtherContext => CL_INVALID_CONTEXT,
                _ if has_wait_list => CL_INVALID_EVENT_WAIT_LIST,
                BadList::Absent | BadList::ZeroCount => CL_INVALID_VALUE,
                // That of `clWaitForEvents` is among the handles, and the other has no such error.
                BadList::Entry(_) => continue,
            };
            let name = format!("{FAMILY}.{taker_name}.{list_name}");
            let spec = if taker == Taker::Wait { EVENTS } else { "API 5.12" };
            let case = Case::new(name, spec, move |t| bad_list(t, taker, list, code));
            let case = case.family(FAMILY).provokes(function, code);
            cases.push(match (taker, list) {
                (_, BadList::Entry(Bad::WrongKind)) => case,
                (Taker::Marker, _) => {
                    case.khronos("test_api:negative_enqueue_marker_with_wait_list")
                }
                _ => case,
            });
        }
    }
    for (name, function, code, body) in OTHERS {
        let spec = if code == NOT_AVAILABLE { PROFILING } else { EVENTS };
        let case = Case::new(format!("{FAMILY}.{name}"), spec, body).family(FAMILY);
        let case = case.provokes(function, code);
        let is_claimed = name == "profiling.user_event";
        cases.push(if is_claimed { case.khronos("test_events:userevents") } else { case });
    }
    cases
}

/// `entries` of `None` is a null list.
fn pass_list(
    t: &Test<'_>,
    taker: Taker,
    count: cl_uint,
    entries: Option<[Handle; 2]>,
    event: Spelled<*mut cl_event>,
) -> cl::Result<()> {
    let raw = entries.as_ref().map(|entries| entries.each_ref().map(|entry| entry.0));
    let list = Spelled(
        raw.as_ref().map_or(std::ptr::null(), |raw| raw.as_ptr()),
        trace::c_array("cl_event", entries.iter().flatten().map(|entry| &entry.1)),
    );
    // SAFETY: the list is null or holds two handles, and the event is null or has a block.
    unsafe {
        match taker {
            Taker::Marker => call!(clEnqueueMarkerWithWaitList(&t.queue, count, list, event)),
            Taker::Barrier => call!(clEnqueueBarrierWithWaitList(&t.queue, count, list, event)),
            Taker::EnqueueWait => call!(clEnqueueWaitForEvents(&t.queue, count, list)),
            Taker::Wait => call!(clWaitForEvents(count, list)),
        }
    }
}

fn bad_list(t: &Test<'_>, taker: Taker, list: BadList, code: cl_int) -> Result {
    let (first, second) = (complete_event(t.context)?, complete_event(t.context)?);
    let with = |last: Handle| Some([handle(&first), last]);
    let no_event = Spelled(std::ptr::null_mut(), "NULL".into());
    pass_list(t, taker, 2, with(handle(&second)), no_event)?;
    let mut event: Host<usize> = Host::of(&[0]);
    let mut refused = |what: &str, count: cl_uint, entries: Option<[Handle; 2]>| {
        t.expect_error(what, &[code], || pass_list(t, taker, count, entries, event.pointer()))
    };
    match list {
        BadList::Absent => refused("a count of 2 with no list", 2, None),
        BadList::ZeroCount => refused("a list with a count of 0", 0, with(handle(&second))),
        BadList::OtherContext => {
            let context = Context::new(t.device, &Properties::default())?;
            let foreign = complete_event(&context)?;
            refused("a list with an event of another context", 2, with(handle(&foreign)))
        }
        BadList::Entry(bad) => bad.lend(t, |what, entry| refused(what, 2, with(entry))),
    }?;
    t.expect_pointer("the event of a refused call", event.view(), Null)?;
    let marker = t.queue.marker(&[])?;
    marker.wait()?;
    expect_complete(t, "a marker after the refused call", &marker)
}

fn bad_status(t: &Test<'_>) -> Result {
    complete_event(t.context)?;
    let event = Event::user(t.context)?;
    for bad in [CL_RUNNING, CL_SUBMITTED, CL_QUEUED, cl_int::MAX] {
        let what = format!("setting a user event to {bad}");
        t.expect_error(what, &[CL_INVALID_VALUE], || event.set_status(bad))?;
        t.expect("the status after that", &status(&event)?, Allowed::exactly(CL_SUBMITTED))?;
    }
    Ok(event.set_status(CL_COMPLETE)?)
}

fn set_twice(t: &Test<'_>) -> Result {
    let context = Context::new(t.device, &Properties::default())?;
    let event = complete_event(&context)?;
    for again in [CL_COMPLETE, -1] {
        let what = format!("setting a complete user event to {again}");
        t.expect_error(what, &[CL_INVALID_OPERATION], || event.set_status(again))?;
        expect_complete(t, "the event after that", &event)?;
    }
    Ok(())
}

fn set_of_command(t: &Test<'_>) -> Result {
    complete_event(t.context)?;
    let marker = t.queue.marker(&[])?;
    marker.wait()?;
    let what = "setting the status of a marker's event";
    t.expect_error(what, &[CL_INVALID_EVENT], || marker.set_status(CL_COMPLETE))
}

fn null_function(t: &Test<'_>) -> Result {
    let event = complete_event(t.context)?;
    listen(&event, named!(CL_COMPLETE))?;
    // SAFETY: the specification gives this an error.
    let set = || unsafe { call!(clSetEventCallback(&event, CL_COMPLETE, Null, Null)) };
    t.expect_error("a null callback", &[CL_INVALID_VALUE], set)
}

fn bad_callback_status(t: &Test<'_>) -> Result {
    let event = complete_event(t.context)?;
    listen(&event, named!(CL_COMPLETE))?;
    let log = Callbacks::default();
    for bad in [CL_QUEUED, CL_QUEUED + 1, -1] {
        let (function, listener) = (Callbacks::on_event(), log.listener(0, None));
        // SAFETY: the listener is never freed.
        let set = || unsafe { call!(clSetEventCallback(&event, bad, function, listener)) };
        t.expect_error(format!("a callback for the status {bad}"), &[CL_INVALID_VALUE], set)?;
    }
    t.expect("the calls of refused callbacks", &log.count(), Allowed::exactly(0))
}

fn marker_without_event(t: &Test<'_>) -> Result {
    super::calls::legacy_marker(&t.queue)?;
    // SAFETY: the specification gives this an error.
    let enqueue = || unsafe { call!(clEnqueueMarker(&t.queue, Null)) };
    only_warn(
        "the specification both allows a null event here and gives it an error",
        t.expect_error("a marker with no place for its event", &[CL_INVALID_VALUE], enqueue),
    )
}

fn expect_no_times(t: &Test<'_>, what: &str, event: &Event) -> Result {
    MOMENTS.into_iter().try_for_each(|moment| {
        let what = format!("{} of {what}", moment.name);
        t.expect_error(what, &[NOT_AVAILABLE], || Profiling(event).get::<cl_ulong>(moment))
    })
}

fn not_enabled(t: &Test<'_>) -> Result {
    let (timed, untimed) = (profiling_queue(t)?, t.context.queue(t.device, named!(0))?);
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
    let event = timed.fill(&buffer, &0u32, 0, 4, &[])?;
    event.wait()?;
    Profiling(&event).get::<cl_ulong>(MOMENTS[0])?;
    let event = untimed.fill(&buffer, &0u32, 0, 4, &[])?;
    event.wait()?;
    expect_no_times(t, "a command in a queue without profiling", &event)
}

fn incomplete(t: &Test<'_>) -> Result {
    let (queue, buffer) = (profiling_queue(t)?, t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?);
    let hold = Hold::new(t.context)?;
    let event = queue.fill(&buffer, &0u32, 0, 4, &[hold.event()])?;
    queue.flush()?;
    let verdict = expect_no_times(t, "a held command", &event);
    let was_held = hold.is_closed();
    hold.release()?;
    event.wait()?;
    Profiling(&event).get::<cl_ulong>(MOMENTS[0])?;
    if was_held {
        return verdict;
    }
    Err(harness::Stop::Warn("the driver blocked until the command was complete".into()))
}
