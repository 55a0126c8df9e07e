//! Calls that are made inside an event's callback, where a driver may still hold its own locks.

use std::ffi::c_void;
use std::panic::Location;

use fixtures::events::wait_for_all;
use harness::cl::arg::{Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Event, Info, Mem, Queue, call, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Hold, Result, Test};

const MAY_CALL: Rule = Rule {
    id: "event.in_callback.may_call",
    text: "An event's callback may make any call that does not block and makes no context or \
           command-queue.",
    section: api("clSetEventCallback"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const BYTES: usize = 64;

/// What a callback works with. `in_callback.c` has the same.
struct Inside {
    event: Event,
    queue: Queue,
    buffer: Mem,
    /// No command waits for it.
    user_event: Event,
}

struct Row {
    name: &'static str,
    calls: fn(&Inside) -> cl::Result<()>,
    source: &'static Location<'static>,
}

/// `in_callback.c` has a function of each name.
#[track_caller]
const fn row(name: &'static str, calls: fn(&Inside) -> cl::Result<()>) -> Row {
    Row { name, calls, source: Location::caller() }
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    row("event_info", |it| it.event.get::<cl_int>(named!(CL_EVENT_COMMAND_EXECUTION_STATUS)).map(drop)),
    row("profiling_info", profiling_info),
    row("retain_event", |it| it.event.retain()?.release()),
    row("set_callback", |it| fixtures::events::listen(&it.event, named!(CL_COMPLETE)).map(drop)),
    row("set_user_event", |it| it.user_event.set_status(CL_COMPLETE)),
    row("queue_info", |it| it.queue.get::<cl_uint>(named!(CL_QUEUE_REFERENCE_COUNT)).map(drop)),
    row("sub_buffer", |it| it.buffer.sub_buffer(0, BYTES)?.release()),
    row("flush", |it| it.queue.flush()),
    row("enqueue", |it| it.queue.fill(&it.buffer, &1_u8, 0, BYTES, &[]).map(drop)),
    row("enqueue_behind", |it| it.queue.marker(&[&it.event]).map(drop)),
];

pub fn cases() -> Vec<Case> {
    let case = |row: &'static Row| {
        Case::new(format!("event.in_callback.{}", row.name), MAY_CALL, move |t| run(t, row))
            .about(format!("Makes a call inside the callback of a complete fill: {}.", row.name))
            .declared_at(row.source)
            .call("clSetEventCallback")
            .family("event.in_callback")
    };
    ROWS.iter().map(case).collect()
}

fn profiling_info(inside: &Inside) -> cl::Result<()> {
    let mut time = cl::Host::<cl_ulong>::new(1);
    let (query, size) = (named!(CL_PROFILING_COMMAND_END), size_of::<cl_ulong>());
    // SAFETY: there is room for a time.
    unsafe { call!(clGetEventProfilingInfo(&inside.event, query, size, time.pointer(), Null)) }
}

/// What a callback gets. It is never freed, since a driver may call late.
struct Data {
    inside: Inside,
    row: &'static Row,
    listener: *mut c_void,
}

/// Logs the code of its calls in the place of a status.
extern "system" fn callback(event: *mut c_void, _: cl_int, data: *mut c_void) {
    // SAFETY: `run` made this.
    let Data { inside, row, listener } = unsafe { &*data.cast() };
    let made = trace::paused(|| (row.calls)(inside));
    let code = made.err().map_or(CL_SUCCESS, |it| it.code().unwrap_or(CL_INVALID_VALUE));
    let log = Callbacks::on_event().0.expect("it is a function");
    // SAFETY: the listener is one of `Callbacks`.
    unsafe { log(event, code, *listener) }
}

fn run(t: &Test<'_>, row: &'static Row) -> Result {
    let queue = t.context.queue(t.device, named!(CL_QUEUE_PROFILING_ENABLE))?;
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?;
    let (user_event, log) = (Event::user(t.context)?, Callbacks::default());
    let hold = Hold::new(t.context)?;
    let event = queue.fill(&buffer, &0_u8, 0, BYTES, &[hold.event()])?;

    let Spelled(listener, spelled) = log.listener(0, Some(event.as_ref()));
    let [in_queue, in_buffer, in_user] =
        [queue.as_ref(), buffer.as_ref(), user_event.as_ref()].map(|made| made.variable);
    let (name, inside) = (row.name, Inside { event, queue, buffer, user_event });
    let spelled =
        format!("&(inside_t){{{in_queue}, {in_buffer}, {in_user}, in_{name}, {spelled}}}");
    let data: &Data = Box::leak(Box::new(Data { inside, row, listener }));
    let Inside { event, queue, .. } = &data.inside;
    trace::declaration(include_str!("in_callback.c"));
    let function = Spelled(Some(callback as _), "calls_inside".into());
    let data = Spelled(std::ptr::from_ref(data).cast_mut().cast::<c_void>(), spelled);
    // SAFETY: the data is never freed.
    unsafe { call!(clSetEventCallback(event, named!(CL_COMPLETE), function, data)) }?;

    queue.flush()?;
    hold.release()?;
    wait_for_all(&[event])?;
    // A callback that never returns keeps the driver's thread.
    let logged = log.calls(1).inspect_err(|_| t.taint())?;
    let what = format!("the code of {name} inside the callback");
    t.expect(what, logged.view().slice(1..2), Allowed::exactly(CL_SUCCESS))?;
    Ok(queue.finish()?)
}
