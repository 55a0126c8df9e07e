//! Broadcasts within a sub-group. From SPIR-V 1.5 on, the lane need not be a constant.

use harness::cl::NdRange;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};
use rspirv::spirv::{BuiltIn, Capability, Op, Scope};

use crate::Claims;
use crate::builder::{Builder, Custom, UINT, ids};
use crate::needs::Needs;

const BROADCAST: Rule = Rule {
    id: "spirv.broadcast",
    text: "With cl_khr_subgroup_ballot, OpGroupNonUniformBroadcast gives a whole sub-group the \
           value of the work-item with that SubgroupLocalInvocationId.",
    section: spirv_env("opencl_extensions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const GROUPS: usize = 5;

pub fn cases() -> Vec<Case> {
    vec![case("constant", false), case("dynamic", true).claims(["spirv15_non_uniform_broadcast"])]
}

#[track_caller]
fn case(name: &str, is_dynamic: bool) -> Case {
    crate::case(&format!("broadcast.{name}"), BROADCAST, move |t| run(t, is_dynamic))
        .about(format!("Broadcasts global IDs in each sub-group from a {name} index."))
        .call("OpGroupNonUniformBroadcast")
        .written(if is_dynamic { 5 } else { 3 }, move |m| write(m, is_dynamic))
        .requires([Requirement::Extension("cl_khr_subgroup_ballot")])
}

/// Each work-item tells its sub-group, its lane, and the global id that it was sent. A dynamic lane
/// is the number of the work-group, within the size of the sub-group.
fn write(m: &Builder, is_dynamic: bool) {
    m.keep_bare();
    m.omit(&[Custom::ConstantBuiltIns]);
    m.capability(Capability::GroupNonUniformBallot);
    m.kernel("probe", &[m.global_pointer(UINT); 3], |buffers| {
        let mut lane = m.uint(0);
        if is_dynamic {
            let group = m.narrowed(m.position(BuiltIn::WorkgroupId));
            lane = m.apply(Op::UMod, &[group, m.built_in(BuiltIn::SubgroupSize, UINT)]);
        }
        let own = m.narrowed(m.position(BuiltIn::GlobalInvocationId));
        let operands = ids(&[m.uint(Scope::Subgroup as u32), own, lane]);
        m.put(buffers[0], m.op(Op::GroupNonUniformBroadcast, own.ty, operands));
        m.put(buffers[1], m.built_in(BuiltIn::SubgroupId, UINT));
        m.put(buffers[2], m.built_in(BuiltIn::SubgroupLocalInvocationId, UINT));
    });
}

fn run(t: &Test<'_>, is_dynamic: bool) -> Result {
    let kernel = t.built_module()?.kernel(c"probe")?;
    let size = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]).min(64);
    let len = GROUPS * size;
    let [sent, sub_groups, lanes] = [t.output::<u32>(len)?, t.output(len)?, t.output(len)?];
    let range = NdRange { local: vec![size], ..NdRange::of(&[len]) };
    t.launch(&kernel, &range, &[&sent, &sub_groups, &lanes])?;
    let (sent, sub_groups, lanes) = (t.read(&sent)?, t.read(&sub_groups)?, t.read(&lanes)?);
    for item in 0..len {
        let group = item / size;
        let is_peer = |other: &usize| sub_groups.values()[*other] == sub_groups.values()[item];
        let mut peers: Vec<usize> = (group * size..(group + 1) * size).filter(is_peer).collect();
        peers.sort_by_key(|peer| lanes.values()[*peer]);
        let rank = peers.iter().position(|peer| *peer == item).expect("it is its own peer");
        let sender = peers[if is_dynamic { group % peers.len() } else { 0 }];
        for (what, found, expected) in [("lane", &lanes, rank), ("sender", &sent, sender)] {
            let (what, found) =
                (format!("work-item {item}'s {what}"), found.view().slice(item..item + 1));
            t.expect(what, found, Allowed::exactly(expected as u32))?;
        }
    }
    Ok(())
}
