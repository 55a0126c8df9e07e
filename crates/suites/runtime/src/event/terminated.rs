//! A user event that is set to an error, and the commands that wait for it.
//!
//! What the context does afterwards is left to the driver, so each case has its own, and judges
//! only what is said of those events.

use fixtures::Site;
use fixtures::events::{expect_one_call, expect_status, listen, status};
use harness::cl::sys::*;
use harness::cl::{Event, Host, Mem, POISON, enqueue, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Hold, Result, Test};

const USER_STATUS: Rule = Rule {
    id: "event.terminated.user_status",
    text: "A user event that was set to an error has that error as its status.",
    section: api("clSetUserEventStatus"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub const TERMINATED: Rule = Rule {
    id: "event.terminated.command",
    text: "A command that waits for a user event which is set to an error is terminated: it does \
           not run, and its status is negative.",
    section: api("clSetUserEventStatus"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const WAIT_FAILS: Rule = Rule {
    id: "event.terminated.wait_fails",
    text: "clWaitForEvents gives CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST for an event whose \
           status is negative.",
    section: api("clWaitForEvents"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const CALLED: Rule = Rule {
    id: "event.terminated.callback_called",
    text: "A callback for CL_COMPLETE is called when its event ends in an error too.",
    section: api("clSetEventCallback"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const GETS_ERROR: Rule = Rule {
    id: "event.terminated.callback_gets_error",
    text: "The callback of an event that ends in an error gets that event and a negative status, \
           once.",
    section: api("clSetEventCallback"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The Khronos suite finishes the queue after each of its tests, and fails a test if that fails.
const STAYS_USABLE: Rule = Rule {
    id: "event.terminated.stays_usable",
    text: "clFinish and clGetEventInfo succeed after a command was terminated, though its context \
           may then be unusable.",
    section: api("event-objects"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

pub const ERROR: cl_int = -1234;
const BYTES: usize = 64;
const WAIT_FAILED: cl_int = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

/// A user event that will be set to [`ERROR`], and a buffer for a command that waits for it.
struct Failing {
    hold: Hold,
    buffer: Mem,
    site: Site,
}

pub fn cases() -> Vec<Case> {
    vec![
        case("user_event_status", USER_STATUS, user_event_status)
            .about("Sets a user event to an error, and asks for its status.")
            .khronos("test_events:userevents"),
        case("user_event_wait", WAIT_FAILS, user_event_wait)
            .about("Sets a user event to an error, and waits for it.")
            .provokes("clWaitForEvents", WAIT_FAILED)
            .khronos("test_events:userevents"),
        case("user_event_callback", CALLED, user_event_callback)
            .about("Sets a user event that has a callback to an error.")
            .also([GETS_ERROR])
            .khronos("test_events:callback_on_error_simple"),
        case("command_status", TERMINATED, command_status)
            .about("Terminates a fill through its user event, and asks for its status.")
            .also([STAYS_USABLE])
            .khronos("test_events:userevents"),
        case("command_wait", WAIT_FAILS, command_wait)
            .about("Terminates a fill through its user event, and waits for it.")
            .provokes("clWaitForEvents", WAIT_FAILED)
            .khronos("test_events:userevents"),
        case("command_callback", CALLED, command_callback)
            .about("Terminates a fill that has a callback, and finishes its queue.")
            .also([GETS_ERROR, STAYS_USABLE])
            .khronos("test_events:callback_on_error_enqueue_command"),
        case("command_does_not_run", TERMINATED, command_does_not_run)
            .about("Terminates a read through its user event, and checks its host memory."),
    ]
}

#[track_caller]
fn case(name: &str, rule: Rule, body: fn(&Test<'_>, Failing) -> Result) -> Case {
    Case::new(format!("event.terminated.{name}"), rule, move |t| {
        let site = Site::apart(t)?;
        let buffer = site.context().buffer(named!(CL_MEM_READ_WRITE), BYTES)?;
        site.queue().fill(&buffer, &0u8, 0, BYTES, &[])?.wait()?;
        body(t, Failing { hold: Hold::failing(site.context(), ERROR)?, buffer, site })
    })
    .family("event.terminated")
}

fn any_error() -> Allowed<cl_int> {
    Allowed::between(cl_int::MIN, -1)
}

fn expect_call_with_error(t: &Test<'_>, what: &str, log: &Callbacks) -> Result {
    log.wait_for(1)?;
    t.under(&GETS_ERROR, || expect_one_call(t, what, log, any_error()))
}

impl Failing {
    fn fill(&self) -> Result<Event> {
        let event = self.site.queue().fill(&self.buffer, &1u8, 0, BYTES, &[self.hold.event()])?;
        self.site.queue().flush()?;
        Ok(event)
    }
}

/// Waits, and leaves the result of that to the cases about waiting.
fn wait_unjudged(event: &Event) {
    let _ = trace::expecting(&[CL_SUCCESS, WAIT_FAILED], || event.wait());
}

fn user_event_status(t: &Test<'_>, failing: Failing) -> Result {
    let event = failing.hold.event().retain()?;
    failing.hold.release()?;
    expect_status(
        t,
        "the status of a user event set to an error",
        &status(&event)?,
        Allowed::exactly(ERROR),
    )
}

fn user_event_wait(t: &Test<'_>, failing: Failing) -> Result {
    let event = failing.hold.event().retain()?;
    failing.hold.release()?;
    t.expect_error("waiting for a user event set to an error", &[WAIT_FAILED], || event.wait())
}

fn user_event_callback(t: &Test<'_>, failing: Failing) -> Result {
    let event = failing.hold.event().retain()?;
    let log = listen(&event, named!(CL_COMPLETE))?;
    failing.hold.release()?;
    expect_call_with_error(t, "the callback of a user event set to an error", &log)
}

fn command_status(t: &Test<'_>, failing: Failing) -> Result {
    let event = failing.fill()?;
    failing.hold.release()?;
    wait_unjudged(&event);
    let found = t.under(&STAYS_USABLE, || Ok(status(&event)?))?;
    expect_status(t, "the status of a terminated command", &found, any_error())
}

fn command_wait(t: &Test<'_>, failing: Failing) -> Result {
    let event = failing.fill()?;
    failing.hold.release()?;
    t.expect_error("waiting for a terminated command", &[WAIT_FAILED], || event.wait())
}

fn command_callback(t: &Test<'_>, failing: Failing) -> Result {
    let event = failing.fill()?;
    let log = listen(&event, named!(CL_COMPLETE))?;
    failing.hold.release()?;
    t.go_on(t.under(&STAYS_USABLE, || Ok(failing.site.queue().finish()?)))?;
    expect_call_with_error(t, "the callback of a terminated command", &log)
}

fn command_does_not_run(t: &Test<'_>, failing: Failing) -> Result {
    // It stays, in case the driver runs the command late.
    let host: &mut Host<u8> = Box::leak(Box::new(Host::new(BYTES)));
    let (Failing { hold, buffer, site }, dst) = (&failing, host.pointer());
    // SAFETY: the block has this size, and is never freed.
    let event = unsafe {
        enqueue!(
            clEnqueueReadBuffer(site.queue(), buffer, named!(CL_FALSE), 0, BYTES, dst),
            &[hold.event()]
        )
    }?;
    site.queue().flush()?;
    failing.hold.release()?;
    wait_unjudged(&event);
    t.expect_equal("the host memory of a terminated read", &*host, &[POISON; BYTES])
}
