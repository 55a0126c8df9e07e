//! Signals and waits as commands: their events, wait lists and payloads, and a semaphore's life.

use fixtures::Site;
use fixtures::arguments::{List, handle};
use fixtures::command::Submission;
use fixtures::events::{backlog, expect_complete, expect_status, status};
use fixtures::query::{expect_handle, expect_value};
use fixtures::semaphore::Operation::{self, Signal, Wait};
use fixtures::semaphore::binary;
use harness::cl::named;
use harness::cl::sys::*;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test};

use super::claims;

const WAIT_LIST: Rule = Rule {
    id: "semaphore.wait_list",
    text: "A signal or a wait is complete only once the events of its wait list are.",
    section: api("_waiting_on_and_signaling_semaphores"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const EVENT: Rule = Rule {
    id: "semaphore.event",
    text: "The event of a signal or of a wait has the type of that command, and its queue.",
    section: api("CL_COMMAND_SEMAPHORE_SIGNAL_KHR"),
    harm: Harm::Detail,
    ..WAIT_LIST
};

const IGNORED: Rule = Rule {
    id: "semaphore.payload_is_ignored",
    text: "A list of payloads is ignored for binary semaphores.",
    section: api("clEnqueueWaitSemaphoresKHR"),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
    ..WAIT_LIST
};

const OUTLIVES_RELEASE: Rule = Rule {
    id: "semaphore.outlives_release",
    text: "A semaphore whose last reference is released lasts until its commands are complete.",
    section: api("clReleaseSemaphoreKHR"),
    harm: Harm::ValidProgramFails,
    ..WAIT_LIST
};

pub fn cases() -> Vec<Case> {
    let mut cases = vec![
        Case::new("semaphore.command.events", EVENT, events)
            .about("Asks the events of a signal and of a wait for their type and queue."),
        claims(
            Case::new("semaphore.command.payloads", IGNORED, payloads)
                .about("Signals and waits with payloads that differ, on one semaphore and on two."),
            "payload",
        ),
        Case::new("semaphore.command.released", OUTLIVES_RELEASE, released)
            .about("Releases a semaphore whose signal and wait stand behind other work."),
    ];
    cases.extend([Signal, Wait].map(|it| {
        Case::new(format!("semaphore.command.held_{}", it.name()), WAIT_LIST, move |t| held(t, it))
            .about(format!("Enqueues a {} behind a user event.", it.name()))
            .call(it.function())
    }));
    cases.into_iter().map(|case| case.family("semaphore.command")).collect()
}

fn events(t: &Test<'_>) -> Result {
    let site = Site::of(t)?;
    let semaphore = binary(&site, [])?;
    for operation in [Signal, Wait] {
        let event = &operation.enqueue(&Submission::new(&site), &[&semaphore])?;
        event.wait()?;
        let kind = operation.command_type().value;
        t.go_on(expect_value(t, event, named!(CL_EVENT_COMMAND_TYPE), kind))?;
        t.go_on(expect_handle(t, event, named!(CL_EVENT_COMMAND_QUEUE), site.queue()))?;
    }
    Ok(())
}

fn payloads(t: &Test<'_>) -> Result {
    let site = Site::of(t)?;
    let (semaphore, submission) = (binary(&site, [])?, Submission::new(&site));
    let list = List::of([handle(&semaphore)]);
    for payloads in [[0, 7], [5, 1 << 40], [1, 0]] {
        for (operation, payload) in [Signal, Wait].into_iter().zip(payloads) {
            let event =
                operation.enqueue_list(semaphore.functions(), &submission, &list, &[payload])?;
            event.wait()?;
            expect_complete(
                t,
                format_args!("a {} with the payload {payload}", operation.name()),
                &event,
            )?;
        }
    }
    let second = binary(&site, [])?;
    let both = List::of([handle(&semaphore), handle(&second)]);
    for (operation, payloads) in [(Signal, [2, 9]), (Wait, [6, 3])] {
        operation.enqueue_plainly(semaphore.functions(), &site, &both, &payloads)?;
    }
    Ok(site.queue().finish()?)
}

fn released(t: &Test<'_>) -> Result {
    let one = Site::of(t)?;
    let (other, semaphore) = (one.on(t.device)?, binary(&one, [])?);
    // So that both commands are still to come at the release.
    backlog(&one)?;
    Signal.enqueue(&Submission::new(&one), &[&semaphore])?;
    let waited = Wait.enqueue(&Submission::new(&other), &[&semaphore])?;
    semaphore.release()?;
    waited.wait()?;
    expect_complete(t, "a wait on a released semaphore", &waited)
}

fn held(t: &Test<'_>, operation: Operation) -> Result {
    let site = Site::of(t)?;
    let semaphore = binary(&site, [])?;
    if operation == Wait {
        Signal.enqueue(&Submission::new(&site), &[&semaphore])?.wait()?;
    }
    let (done, hold) = (site.queue().marker(&[])?, Hold::new(t.context)?);
    let event =
        operation.enqueue(&Submission::after(&site, &[&done, hold.event()]), &[&semaphore])?;
    hold.pause();
    let (early, was_held) = (status(&event)?, hold.is_closed());
    hold.release()?;
    event.wait()?;
    if was_held {
        let what = format!("the status of a {} behind a user event", operation.name());
        t.go_on(expect_status(t, what, &early, Allowed::between(CL_RUNNING, CL_QUEUED)))?;
    }
    expect_complete(t, "the command after the wait", &event)
}
