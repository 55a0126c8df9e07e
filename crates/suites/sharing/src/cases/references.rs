//! A context holds its Direct3D device, and a memory object its resource, until its last release.

use harness::cl::{self, Context, Mem};
use harness::oracle::Allowed;
use harness::{Case, Result, Test};

use super::{case, effort, wrapping_section};
use crate::adapter::{Adapter, sharing_adapters};
use crate::api::Api;
use crate::direct3d::References;
use crate::functions::Direction;
use crate::rig::{Rig, rigs};
use crate::shapes::{Shape, samples};

/// An OpenCL object that holds a Direct3D one.
trait Holder: Sized {
    fn another(&self) -> cl::Result<Self>;
    fn let_go(self) -> cl::Result<()>;
}

impl Holder for Context {
    fn another(&self) -> cl::Result<Self> {
        self.retain()
    }

    fn let_go(self) -> cl::Result<()> {
        self.release()
    }
}

impl Holder for Mem {
    fn another(&self) -> cl::Result<Self> {
        self.retain()
    }

    fn let_go(self) -> cl::Result<()> {
        self.release()
    }
}

pub fn cases(api: Api) -> Vec<Case> {
    let of = |(name, shape): (&str, Shape)| {
        let spec = wrapping_section(shape.description.kind);
        case(api, ("references", name), spec, move |t| rigs(t, api, |rig| resource(rig, &shape)))
    };
    let mut cases = Vec::from(samples(api).map(of));
    // The specification does not say that a context holds a media adapter.
    if !api.is_dx9() {
        let case = case(api, ("references", "device"), "API 3.3.3", move |t| {
            sharing_adapters(t, api, device)
        });
        cases.push(case.efforts(effort(0.5, 64), effort(0.5, 64)));
    }
    cases
}

fn device(adapter: &Adapter<'_>) -> Result {
    adapter.variant("device", || {
        let direct3d = adapter.fresh_device(adapter.api.interface)?;
        let properties = adapter.properties(direct3d.pointer());
        holds(adapter.t, || direct3d.references(), |_| Ok(adapter.context(&properties)?))
    })
}

fn resource(rig: &Rig<'_>, shape: &Shape) -> Result {
    for (name, is_used) in [("unused", false), ("acquired_and_released", true)] {
        rig.variant(name, || {
            let access = rig.access_for(&shape.description, None)?;
            let resource = rig.create(shape.description)?;
            let wrap = |round: usize| {
                let index = shape.wrapped[round % shape.wrapped.len()];
                let memory = rig.functions.wrap(&rig.wrapping(&resource, index as u32, access))?;
                // A queue may hold what its commands used, so this one does not outlive them.
                let brief = rig.with_new_queue()?;
                for direction in Direction::BOTH.into_iter().filter(|_| is_used) {
                    brief.enqueue(direction, &[&memory], &[])?;
                }
                brief.queue.finish()?;
                Ok(memory)
            };
            holds(rig.t, || resource.references(), wrap)
        })?;
    }
    Ok(())
}

/// A driver may keep something of its own from the first round on, but must not leak in each.
fn holds<'a, H: Holder>(
    t: &Test<'_>,
    watch: impl Fn() -> References<'a>,
    make: impl Fn(usize) -> Result<H>,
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
        holder.another()?.let_go()?;
        t.expect(
            "the references that it keeps after a retain and a release",
            &since_start.gained(),
            more(),
        )?;

        let since_held = watch();
        holder.let_go()?;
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
