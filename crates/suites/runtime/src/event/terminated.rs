//! A user event that is set to an error, and the commands that wait for it.
//!
//! What the context does afterwards is left to the driver, so each case has its own, and judges
//! only what is said of those events.

use harness::cl::arg::Properties;
use harness::cl::sys::*;
use harness::cl::{Context, Event, Host, Mem, POISON, Queue, named};
use harness::oracle::Allowed;
use harness::{Case, Hold, Result, Test};

use super::calls::{expect_one_call, listen, status};
use super::{EVENTS, claiming};

const ERROR: cl_int = -1234;
const BYTES: usize = 64;
const WAIT_FAILED: cl_int = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

struct Doomed {
    hold: Hold,
    buffer: Mem,
    queue: Queue,
}

type Body = fn(&Test<'_>, Doomed) -> Result;

const BODIES: [(&str, Body, &str); 7] = [
    ("user_event_status", user_event_status, "userevents"),
    ("user_event_wait", user_event_wait, "userevents"),
    ("user_event_callback", user_event_callback, "callback_on_error_simple"),
    ("command_status", command_status, "userevents"),
    ("command_wait", command_wait, "userevents"),
    ("command_callback", command_callback, "callback_on_error_enqueue_command"),
    ("command_does_not_run", command_does_not_run, ""),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, body, tests): (&str, Body, &str)| {
        let case = Case::new(format!("event.terminated.{name}"), EVENTS, move |t| {
            let context = Context::new(t.device, &Properties::default())?;
            let queue = context.queue(t.device, named!(0))?;
            let buffer = context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?;
            queue.fill(&buffer, &0u8, 0, BYTES, &[])?.wait()?;
            body(t, Doomed { hold: Hold::failing(&context, ERROR)?, buffer, queue })
        });
        let case = claiming(case.family("event.terminated"), "test_events", tests);
        if name.ends_with("wait") { case.provokes("clWaitForEvents", WAIT_FAILED) } else { case }
    };
    BODIES.map(case).into()
}

fn any_error() -> Allowed<cl_int> {
    Allowed::between(cl_int::MIN, -1)
}

impl Doomed {
    fn fill(&self) -> Result<Event> {
        let event = self.queue.fill(&self.buffer, &1u8, 0, BYTES, &[self.hold.event()])?;
        self.queue.flush()?;
        Ok(event)
    }
}

/// Waits, and leaves the result of that to the cases about waiting.
fn outlast(event: &Event) {
    let _ = harness::cl::trace::expecting(&[CL_SUCCESS, WAIT_FAILED], || event.wait());
}

fn user_event_status(t: &Test<'_>, doomed: Doomed) -> Result {
    let event = doomed.hold.event().retain()?;
    doomed.hold.release()?;
    t.expect(
        "the status of a user event set to an error",
        &status(&event)?,
        Allowed::exactly(ERROR),
    )
}

fn user_event_wait(t: &Test<'_>, doomed: Doomed) -> Result {
    let event = doomed.hold.event().retain()?;
    doomed.hold.release()?;
    t.expect_error("waiting for a user event set to an error", &[WAIT_FAILED], || event.wait())
}

fn user_event_callback(t: &Test<'_>, doomed: Doomed) -> Result {
    let event = doomed.hold.event().retain()?;
    let log = listen(&event, named!(CL_COMPLETE))?;
    doomed.hold.release()?;
    expect_one_call(t, "the callback of a user event set to an error", &log, any_error())
}

fn command_status(t: &Test<'_>, doomed: Doomed) -> Result {
    let event = doomed.fill()?;
    doomed.hold.release()?;
    outlast(&event);
    t.expect("the status of a terminated command", &status(&event)?, any_error())
}

fn command_wait(t: &Test<'_>, doomed: Doomed) -> Result {
    let event = doomed.fill()?;
    doomed.hold.release()?;
    t.expect_error("waiting for a terminated command", &[WAIT_FAILED], || event.wait())
}

fn command_callback(t: &Test<'_>, doomed: Doomed) -> Result {
    let event = doomed.fill()?;
    let log = listen(&event, named!(CL_COMPLETE))?;
    doomed.hold.release()?;
    if let Err(error) = doomed.queue.finish() {
        t.warn(format!("after a terminated command, {error}; Khronos's tests expect success"));
    }
    expect_one_call(t, "the callback of a terminated command", &log, any_error())
}

fn command_does_not_run(t: &Test<'_>, doomed: Doomed) -> Result {
    // It stays, in case the driver runs the command late.
    let host: &mut Host<u8> = Box::leak(Box::new(Host::new(BYTES)));
    let (Doomed { hold, buffer, queue }, to) = (&doomed, host.pointer());
    // SAFETY: the block has this size, and is never freed.
    let event = unsafe {
        harness::cl::enqueue!(
            clEnqueueReadBuffer(queue, buffer, named!(CL_FALSE), 0, BYTES, to),
            &[hold.event()]
        )
    }?;
    queue.flush()?;
    doomed.hold.release()?;
    outlast(&event);
    t.expect_equal("the host memory of a terminated read", &*host, &[POISON; BYTES])
}
