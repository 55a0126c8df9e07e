//! Acquires and releases as commands: their events and wait lists, and lists of no objects.

use fixtures::Site;
use fixtures::events::expect_to_wait;
use fixtures::exchange::Object;
use fixtures::query::{expect_handle, expect_value};
use harness::cl::named;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::BUFFER;
use crate::import::Operation::{self, Acquire, Release};
use crate::import::{import, memory_handles, resource};

const WAIT_LIST: Rule = Rule {
    id: "vulkan.wait_list",
    text: "An acquire or a release starts only once the events of its wait list are complete.",
    section: api("acquiring-external-memory"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const NO_OBJECTS: Rule = Rule {
    id: "vulkan.no_objects",
    text: "An acquire or a release of no objects succeeds, and completes after its wait list.",
    harm: Harm::ValidProgramFails,
    ..WAIT_LIST
};

const EVENT: Rule = Rule {
    id: "vulkan.event",
    text: "The event of an acquire or of a release has the type of that command, and its queue.",
    section: api("CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR"),
    harm: Harm::Detail,
    ..WAIT_LIST
};

type Body = fn(&Test<'_>, Operation, &Site, &[Object]) -> Result;

pub fn cases() -> Vec<Case> {
    let rows: [(&str, Rule, &str, Body); 3] = [
        ("event", EVENT, "and asks its event for its type and queue", event),
        ("held", WAIT_LIST, "behind a user event", held),
        ("no_objects", NO_OBJECTS, "of no objects, behind a user event", no_objects),
    ];
    let case = |operation: Operation, (name, rule, words, body): (&str, Rule, &str, Body)| {
        let name = format!("vulkan.command.{}.{name}", operation.name());
        Case::new(name, rule, move |t| with_import(t, operation, body))
            .about(format!("Enqueues one {} {words}.", operation.name()))
            .call(operation.function())
            .family("vulkan.command")
    };
    [Acquire, Release].into_iter().flat_map(|it| rows.map(|row| case(it, row))).collect()
}

fn with_import(t: &Test<'_>, operation: Operation, body: Body) -> Result {
    let (site, resource) = (Site::of(t)?, resource(t, BUFFER.layout(), memory_handles(t)?[0])?);
    let objects = [import(&site, &resource)?];
    body(t, operation, &site, &objects)?;
    Ok(site.queue().finish()?)
}

/// Does `act` in place of `operation`, in a pair of an acquire and a release.
fn in_pair(
    operation: Operation,
    site: &Site,
    objects: &[Object],
    act: impl Fn() -> Result,
) -> Result {
    [Acquire, Release].into_iter().try_for_each(|it| match it == operation {
        true => act(),
        false => Ok(it.enqueue_plainly(site, objects)?),
    })
}

fn event(t: &Test<'_>, operation: Operation, site: &Site, objects: &[Object]) -> Result {
    in_pair(operation, site, objects, || {
        let event = &operation.enqueue(site, objects, &[])?;
        event.wait()?;
        t.go_on(expect_value(
            t,
            event,
            named!(CL_EVENT_COMMAND_TYPE),
            operation.command_type().value,
        ))?;
        t.go_on(expect_handle(t, event, named!(CL_EVENT_COMMAND_QUEUE), site.queue()))
    })
}

fn held(t: &Test<'_>, operation: Operation, site: &Site, objects: &[Object]) -> Result {
    in_pair(operation, site, objects, || {
        expect_to_wait(t, site.queue(), |after| operation.enqueue(site, objects, after)).map(drop)
    })
}

fn no_objects(t: &Test<'_>, operation: Operation, site: &Site, _: &[Object]) -> Result {
    let wait = || expect_to_wait(t, site.queue(), |after| operation.enqueue(site, &[], after));
    t.must_accept(&NO_OBJECTS, wait).map(drop)
}
