//! What a semaphore says about itself.

use fixtures::Site;
use fixtures::command::Submission;
use fixtures::query::{Answer, expect_handle, expect_value};
use harness::cl::sys::*;
use harness::cl::{Info, Semaphore, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::calls::Operation::{Signal, Wait};
use super::calls::{BINARY, binary};

const CREATION: Rule = Rule {
    id: "semaphore.creation",
    text: "A semaphore gives the context, the type and the very properties that it was created with.",
    section: api("semaphore-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const UNSIGNALED: Rule = Rule {
    id: "semaphore.payload_when_new",
    text: "A new binary semaphore is un-signaled, so its payload is 0.",
    section: api("CL_SEMAPHORE_PAYLOAD_KHR"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const SIGNALED: Rule = Rule {
    id: "semaphore.payload_after_signal",
    text: "The payload of a binary semaphore is 1 once the event of its signal is complete.",
    khronos: Khronos::Not,
    ..UNSIGNALED
};

const RESET: Rule = Rule {
    id: "semaphore.payload_after_wait",
    text: "The payload of a binary semaphore is 0 again after a wait, though no sentence says when.",
    binds: Binds::Never,
    ..SIGNALED
};

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("semaphore.info.creation", CREATION, creation)
            .about("Asks a new binary semaphore for its context, type and properties."),
        Case::new("semaphore.info.payload", UNSIGNALED, payload)
            .about("Asks for the payload of a binary semaphore when new, signaled and waited on.")
            .also([SIGNALED, RESET]),
    ];
    cases.map(|case| case.call("clGetSemaphoreInfoKHR").family("semaphore.info")).into()
}

fn creation(t: &Test<'_>) -> Result {
    let semaphore = &binary(t)?;
    t.go_on(expect_handle(t, semaphore, named!(CL_SEMAPHORE_CONTEXT_KHR), t.context))?;
    let query = named!(CL_SEMAPHORE_TYPE_KHR);
    t.go_on(expect_value(t, semaphore, query, CL_SEMAPHORE_TYPE_BINARY_KHR))?;
    Answer::ask(t, semaphore, named!(CL_SEMAPHORE_PROPERTIES_KHR))?.is_list(&BINARY)
}

fn payload(t: &Test<'_>) -> Result {
    let (semaphore, submission) = (&binary(t)?, &Submission::new(&Site::of(t)?));
    expect_payload(t, &UNSIGNALED, "when it is new", semaphore, 0)?;
    Signal.enqueue(submission, semaphore)?.wait()?;
    expect_payload(t, &SIGNALED, "after a signal", semaphore, 1)?;
    Wait.enqueue(submission, semaphore)?.wait()?;
    expect_payload(t, &RESET, "after a wait", semaphore, 0)
}

fn expect_payload(
    t: &Test<'_>,
    rule: &Rule,
    when: &str,
    semaphore: &Semaphore,
    expected: cl_semaphore_payload_khr,
) -> Result {
    let found = semaphore.info(named!(CL_SEMAPHORE_PAYLOAD_KHR))?;
    let what = format!("the payload of a semaphore {when}");
    t.go_on(t.under(rule, || t.expect_equal(what, &found, &[expected])))
}
