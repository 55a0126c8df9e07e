//! A context holds its Direct3D device, and a memory object its resource, until its last release.

use fixtures::arguments::{List, handle};
use fixtures::command::Submission;
use harness::cl::arg::Out;
use harness::cl::{self, Context, Event, Mem};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::{case, effort};
use crate::adapter::Adapter;
use crate::api::Api;
use crate::choice::sharing_adapters;
use crate::direct3d::References;
use crate::functions::Direction;
use crate::interop::{Interop, each_interop};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::{Shape, samples};

const RESOURCE: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "references.resource",
    text: "A memory object holds a reference to its Direct3D resource, and drops it at its own last release.",
    section: api(extension.create[0]),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
});

const DEVICE: RuleOfEach = rule_of_each!(|_| Rule {
    id: "references.device",
    text: "A context holds a reference to its Direct3D device, and drops it at its own last release.",
    section: api("lifetime-of-shared-opencl-direct3d-memory-objects"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
});

pub fn cases(api: Api) -> Vec<Case> {
    let of = |(name, shape): (&str, Shape)| {
        case(api, ("references", name), RESOURCE.of(api), move |t| {
            each_interop(t, api, |interop| resource(interop, &shape))
        })
        .about(format!(
            "Watches the reference count of a {name} as it is wrapped, used and released."
        ))
    };
    let mut cases = Vec::from(samples(api).map(of));
    // The specification does not say that a context holds a media adapter.
    if !api.is_dx9() {
        let case = case(api, ("references", "device"), DEVICE.of(api), move |t| {
            sharing_adapters(t, api, device)
        })
        .about(
            "Watches the reference count of a Direct3D device as a context is made and released.",
        );
        cases.push(case.efforts(effort(0.5, 64), effort(0.5, 64)));
    }
    cases
}

fn device(adapter: &Adapter<'_>) -> Result {
    adapter.variant("device", || {
        let direct3d = adapter.fresh_device(adapter.api.interface)?;
        let properties = adapter.properties(direct3d.pointer());
        let make = |_| Ok(adapter.new_context(&properties)?);
        holds(adapter.t, || direct3d.references(), make, Context::retain, Context::release)
    })
}

fn resource(interop: &Interop<'_>, shape: &Shape) -> Result {
    for (name, is_used) in [("unused", false), ("acquired_and_released", true)] {
        interop.variant(name, || {
            let access = interop.access_for(&shape.description, None)?;
            let resource = interop.create(shape.description)?;
            let wrap = |round: usize| {
                let index = shape.wrapped[round % shape.wrapped.len()];
                let memory =
                    interop.functions.wrap(&interop.wrapping(&resource, index as u32, access))?;
                // A queue may hold what its commands used, so this one does not outlive them.
                let submission = Submission::new(&interop.exchange.site.on(interop.t.device)?);
                let objects = List::of([handle(&memory)]);
                for direction in Direction::BOTH.into_iter().filter(|_| is_used) {
                    let event = Out::<Event>::default();
                    interop.functions.enqueue(direction, &submission, &objects, &event)?;
                    event.take(interop.api.extension.enqueue_function(direction))?;
                }
                submission.site.queue().finish()?;
                Ok(memory)
            };
            holds(interop.t, || resource.references(), wrap, Mem::retain, Mem::release)
        })?;
    }
    Ok(())
}

/// A driver may keep something of its own from the first round on, but must not leak in each.
fn holds<'a, H>(
    t: &Test<'_>,
    watch: impl Fn() -> References<'a>,
    make: impl Fn(usize) -> Result<H>,
    retain: fn(&H) -> cl::Result<H>,
    release: fn(H) -> cl::Result<()>,
) -> Result {
    let more = || Allowed::between(1, i32::MAX);
    for round in 0..2 {
        let since_start = watch();
        let holder = make(round)?;
        t.expect(
            "the Direct3D references that an OpenCL object adds",
            &since_start.gained(),
            more(),
        )?;
        release(retain(&holder)?)?;
        t.expect(
            "the references that it keeps after a retain and a release",
            &since_start.gained(),
            more(),
        )?;

        let since_held = watch();
        release(holder)?;
        since_held.await_at_most(-1);
        let what = "the change in Direct3D references at its last release";
        t.expect(what, &since_held.gained(), Allowed::between(i32::MIN, -1))?;
        let left = if round == 0 {
            since_start.pause_until_at_most(0);
            Allowed::between(0, i32::MAX)
        } else {
            since_start.await_at_most(0);
            Allowed::exactly(0)
        };
        t.expect(
            "the Direct3D references left after its last release",
            &since_start.gained(),
            left,
        )?;
    }
    Ok(())
}
