//! What a semaphore says about itself.

use fixtures::arguments::{declared, handle};
use fixtures::command::Submission;
use fixtures::devices::Devices;
use fixtures::features::TWO_DEVICES;
use fixtures::query::{Answer, expect_counted, expect_handle, expect_value};
use fixtures::semaphore::Operation::{Signal, Wait};
use fixtures::semaphore::{binary, binary_type, device_list};
use fixtures::{Site, features};
use harness::cl::sys::*;
use harness::cl::{Info, Semaphore, SemaphoreFunctions, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::claims;

const CREATION: Rule = Rule {
    id: "semaphore.creation",
    text: "A semaphore gives the context, the device, the type and the very properties that it was created with.",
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

const REFERENCES: Rule = Rule {
    id: "semaphore.references",
    text: "A semaphore has one reference at first; a retain adds one, and a release takes one.",
    section: api("clRetainSemaphoreKHR"),
    ..CREATION
};

features! {
    pub DEVICE_LIST "the device list of cl_khr_semaphore 0.9.1"
        |d, _| Ok(d.extension_revision(SemaphoreFunctions::EXTENSION)? >= Some([0, 9, 1]));
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let cases = [
        claims(Case::new("semaphore.info.creation", CREATION, |t| creation(t, &Site::of(t)?, false))
            .about("Asks a new binary semaphore for its context, device, type and properties."),
            "no_device_list_queries"),
        claims(Case::new("semaphore.info.device_list", CREATION, |t| creation(t, &Site::of(t)?, true))
            .about("Asks the same of one that is made with a list of its device.").requires([DEVICE_LIST]),
            "device_list_queries negative_get_info_invalid_value"),
        claims(Case::new("semaphore.info.several_devices", CREATION,
                |t| creation(t, &Devices::any(t)?.sites()?[0], true))
            .about("Asks the same in a context of several devices.").requires([DEVICE_LIST, TWO_DEVICES]),
            "multi_device_context_queries"),
        claims(Case::new("semaphore.info.references", REFERENCES, references)
            .about("Asks for the reference count between retains and releases."), "device_list_queries"),
        Case::new("semaphore.info.payload", UNSIGNALED, payload)
            .about("Asks for the payload of a binary semaphore when new, signaled and waited on.")
            .also([SIGNALED, RESET]),
    ];
    cases.map(|case| case.call("clGetSemaphoreInfoKHR").family("semaphore.info")).into()
}

fn creation(t: &Test<'_>, site: &Site, lists_device: bool) -> Result {
    let listed = if lists_device { device_list([handle(&site.device)]) } else { Vec::new() };
    let semaphore = &binary(site, listed.clone())?;
    t.go_on(expect_handle(t, semaphore, named!(CL_SEMAPHORE_CONTEXT_KHR), site.context()))?;
    let query = named!(CL_SEMAPHORE_TYPE_KHR);
    t.go_on(expect_value(t, semaphore, query, CL_SEMAPHORE_TYPE_BINARY_KHR))?;
    t.go_on(expect_value(t, semaphore, named!(CL_SEMAPHORE_PAYLOAD_KHR), 0_u64))?;
    let properties = Answer::ask(t, semaphore, named!(CL_SEMAPHORE_PROPERTIES_KHR))?;
    t.go_on(properties.is_properties(&binary_type().and(listed)))?;
    if t.has(DEVICE_LIST)? {
        let query = declared(named!(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR));
        Answer::ask(t, semaphore, query)?.points_to(&site.device)?;
    }
    Ok(())
}

fn references(t: &Test<'_>) -> Result {
    let (semaphore, query) = (binary(&Site::of(t)?, [])?, named!(CL_SEMAPHORE_REFERENCE_COUNT_KHR));
    expect_counted(t, &semaphore, query, Semaphore::retain, Semaphore::release)
}

fn payload(t: &Test<'_>) -> Result {
    let site = Site::of(t)?;
    let (semaphore, submission) = (&binary(&site, [])?, &Submission::new(&site));
    expect_payload(t, &UNSIGNALED, "when it is new", semaphore, 0)?;
    Signal.enqueue(submission, &[semaphore])?.wait()?;
    expect_payload(t, &SIGNALED, "after a signal", semaphore, 1)?;
    Wait.enqueue(submission, &[semaphore])?.wait()?;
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
