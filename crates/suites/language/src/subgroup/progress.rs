//! Independent forward progress: sub-groups wait for each other with no work-group barrier.

use fixtures::constants::{BOOLEAN, expect_constant};
use harness::cl::sys::{CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_TRUE, cl_bool};
use harness::cl::{self, Device, Host, Info, NdRange, Version, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Feature, Requirement, Result, Test, Value};

use super::layout::{Layout, Reports};
use super::{EXTENSION, claim_core, source};
use crate::common::shapes::Limits;

const INDEPENDENT_PROGRESS: Rule = Rule {
    id: "subgroup.independent_progress",
    text: "Where sub-groups make independent forward progress, one that waits on an atomic does \
           not keep the others in its work-group from running.",
    section: api("_execution_of_kernel_instances"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const PROGRESS_IS_ADVERTISED: Rule = Rule {
    id: "subgroup.progress_is_advertised",
    text: "A device with cl_khr_subgroups answers CL_TRUE for \
           CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS.",
    section: api("CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const TURNS: usize = 64;

fn advertised(device: &Device) -> cl::Result<Host<cl_bool>> {
    device.info(named!(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS))
}

/// The extension promises it.
pub static PROGRESS: Feature = Feature {
    name: "independent forward progress of sub-groups",
    is_there: |device, version| {
        Ok(device.has_extension(EXTENSION)?
            || (version >= Version(2, 1) && advertised(device)?.values() != [0]))
    },
};

pub fn cases() -> Vec<Case> {
    // The most in each dimension of a group, and the number of groups.
    let shapes: [(&str, &'static [usize], usize); 2] = [("1d", &[200], 4), ("2d", &[33, 4], 1)];
    let case = |(name, sides, groups)| {
        let case = super::case(&format!("progress.{name}"), INDEPENDENT_PROGRESS, move |t| {
            run(t, sides, groups)
        })
        .also([PROGRESS_IS_ADVERTISED])
        .about("Has the sub-groups of a work-group take turns at an atomic counter.")
        .family("subgroup.progress")
        .requires([Requirement::Feature(&PROGRESS)])
        .program(source(|| include_str!("progress.cl").into()));
        claim_core(case, "ifp")
    };
    shapes.map(case).into()
}

fn run(t: &Test<'_>, sides: &[usize], groups: usize) -> Result {
    if t.version >= Version(2, 1) {
        let what = format!("CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS beside {EXTENSION}");
        let answer = advertised(t.device)?;
        t.under(&PROGRESS_IS_ADVERTISED, || {
            expect_constant(t, what, BOOLEAN, &answer, Allowed::exactly(CL_TRUE))
        })?;
    }
    let kernel = t.kernel("relay")?;
    let limits = Limits::of(t, &kernel)?;
    let mut local: Vec<usize> = Vec::new();
    for (side, most) in sides.iter().zip(limits.sides) {
        local.push(most.min(*side).min(limits.group / local.iter().product::<usize>()));
    }
    let mut range = NdRange { local: local.clone(), ..NdRange::of(&local) };
    range.global[0] *= groups;

    let (turns, seen) = (t.output::<[u32; 3]>(TURNS)?, t.output::<u32>(groups * TURNS)?);
    let layout = Layout::learn(t, &kernel, &range, Reports::Ids, &[&Value(0u32), &turns, &seen])?;
    let ids: Vec<u32> =
        layout.sub_groups.iter().filter(|it| it.group == 0).map(|it| it.id).collect();
    let (mut rng, mut counter) = (t.rng(0), 0);
    let mut next_turn = |_| {
        let before = counter;
        counter += rng.u32(1..700);
        [ids[rng.usize(..ids.len())], before, counter]
    };
    let schedule: Vec<[u32; 3]> = (0..TURNS).map(&mut next_turn).collect();
    t.queue.write(&turns.memory, 0, &schedule)?;
    layout.launch(&[&Value(TURNS as u32), &turns, &seen])?;
    t.expect_each(
        format_args!(
            "a counter that {} sub-groups raise in turns, each waiting for the last",
            ids.len()
        ),
        &t.read(&seen)?,
        |index| Some(Allowed::exactly(schedule[index % TURNS][2])),
        |index| {
            let (group, turn) = (index / TURNS, index % TURNS);
            format!("after turn {turn}, of sub-group {} in group {group}", schedule[turn][0])
        },
    )
}
