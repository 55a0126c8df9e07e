//! A user event that is set to an error, and the commands that wait for it.
//!
//! What the context does afterwards is left to the driver, so each case has its own, and judges
//! only what is said of those events.

use fixtures::Site;
use fixtures::events::{expect_one_call, expect_status, listen, status, wait_for_all};
use fixtures::ordered_kernels;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Mem, POISON, enqueue, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Hold, Result, Test, Value, set_arguments};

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

const FIRST_FINISH: Rule = Rule {
    id: "event.terminated.first_finish",
    text: "The clFinish that waits for a terminated command succeeds.",
    khronos: Khronos::Not,
    ..STAYS_USABLE
};

const LEAVE_THE_QUEUE: Rule = Rule {
    id: "event.terminated.not_queued",
    text: "No command stays CL_QUEUED once the user event that it waits for is set to an error.",
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
    ..TERMINATED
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
            .about("Sets a user event to an error, and asks for its status."),
        case("user_event_wait", WAIT_FAILS, user_event_wait)
            .about("Sets a user event to an error, and waits for it.")
            .provokes("clWaitForEvents", WAIT_FAILED),
        case("user_event_callback", CALLED, user_event_callback)
            .about("Sets a user event that has a callback to an error.")
            .also([GETS_ERROR])
            .khronos("test_events:callback_on_error_simple"),
        case("command_status", TERMINATED, command_status)
            .about("Terminates a fill through its user event, and asks for its status.")
            .also([STAYS_USABLE]),
        case("command_wait", WAIT_FAILS, command_wait)
            .about("Terminates a fill through its user event, and waits for it.")
            .provokes("clWaitForEvents", WAIT_FAILED),
        Case::new("event.terminated.tasks", LEAVE_THE_QUEUE, tasks)
            .family("event.terminated")
            .about("Terminates four tasks through one user event, and waits for them all.")
            .also([WAIT_FAILS, STAYS_USABLE])
            .program(ordered_kernels::source())
            .khronos("test_events:userevents"),
        case("command_callback", CALLED, command_callback)
            .about("Terminates two fills that have callbacks, and finishes their queue.")
            .also([GETS_ERROR, FIRST_FINISH, STAYS_USABLE])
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
    let (flushed, queue) = (failing.fill()?, failing.site.queue());
    let unflushed = queue.fill(&failing.buffer, &2u32, 0, BYTES, &[failing.hold.event()])?;
    let logs = [listen(&flushed, named!(CL_COMPLETE))?, listen(&unflushed, named!(CL_COMPLETE))?];
    failing.hold.release()?;
    for rule in [FIRST_FINISH, STAYS_USABLE] {
        t.go_on(t.under(&rule, || Ok(queue.finish()?)))?;
    }
    logs.iter().try_for_each(|log| log.wait_for(1))?;
    let what = "the callback of a terminated command";
    logs.iter().try_for_each(|log| expect_call_with_error(t, what, log))
}

/// Which status they end with is for `command_status` to judge.
fn tasks(t: &Test<'_>) -> Result {
    let site = Site::apart(t)?;
    let buffer = site.context().buffer(named!(CL_MEM_READ_WRITE), BYTES)?;
    let kernel = t.kernel_in(site.context(), "advance")?;
    set_arguments(&kernel, &[&buffer, &Value(1u32)])?;
    let hold = Hold::failing(site.context(), -1)?;
    // SAFETY: only handles are passed.
    let task = |_| unsafe { enqueue!(clEnqueueTask(site.queue(), &kernel), &[hold.event()]) };
    let events: Vec<Event> = (0..4).map(task).collect::<cl::Result<_>>()?;
    hold.release()?;
    let wait = || wait_for_all(&events.iter().collect::<Vec<&Event>>());
    let what = "waiting for four terminated tasks";
    t.go_on(t.under(&WAIT_FAILS, || t.expect_error(what, &[WAIT_FAILED], wait)))?;
    for (index, event) in events.iter().enumerate() {
        let found = t.under(&STAYS_USABLE, || Ok(status(event)?))?;
        let what = format!("the status of terminated task {index}");
        expect_status(t, what, &found, Allowed::between(cl_int::MIN, CL_SUBMITTED))?;
    }
    t.under(&STAYS_USABLE, || Ok(site.queue().finish()?))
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
