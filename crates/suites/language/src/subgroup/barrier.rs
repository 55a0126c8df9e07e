//! `sub_group_barrier`, between exchanges through memory.

use harness::cl::{Kernel, NdRange};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Case, Local, Result, Test, Value};

use super::layout::{self, Layout, Reports, items};
use super::{claim_core, source};
use crate::common::shapes::Limits;
use crate::common::{Line, here};

const BARRIER: Rule = Rule {
    id: "subgroup.barrier",
    text: "sub_group_barrier holds the work-items of a sub-group until all have reached it, and \
           makes their earlier stores in the named memory visible to each other.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const OWN_SUB_GROUP: Rule = Rule {
    id: "subgroup.barrier_of_own_sub_group",
    text: "sub_group_barrier concerns one sub-group, so the others in the work-group may reach it \
           another number of times, or never.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ROUNDS: u32 = 4;

/// Small enough for the local memory of any device.
const MOST_ITEMS: usize = 200;

/// The flags, and how many memories they name.
const SPACES: [(&str, &str, u32); 3] = [
    ("local", "CLK_LOCAL_MEM_FENCE", 1),
    ("global", "CLK_GLOBAL_MEM_FENCE", 1),
    ("both", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE", 2),
];

struct Form {
    name: &'static str,
    rule: Rule,
    /// Completes the sentence about the case.
    about: &'static str,
    /// What follows the flags.
    scope: &'static str,
    takes_part: &'static str,
    rounds: &'static str,
    /// What those two come to in the sub-group with this ID.
    rounds_of: fn(u32) -> u32,
    line: Line,
}

#[track_caller]
const fn form(name: &'static str, rule: Rule, about: &'static str) -> Form {
    let (scope, takes_part, rounds) = ("", "1", "rounds");
    Form { name, rule, about, scope, takes_part, rounds, rounds_of: |_| ROUNDS, line: here() }
}

static FORMS: [Form; 5] = [
    form("plain", BARRIER, "no scope"),
    Form {
        scope: ", memory_scope_sub_group",
        ..form("sub_group_scope", BARRIER, "sub-group scope")
    },
    Form {
        scope: ", memory_scope_work_group",
        ..form("work_group_scope", BARRIER, "work-group scope")
    },
    Form {
        takes_part: "id == 0",
        rounds_of: |id| if id == 0 { ROUNDS } else { 0 },
        ..form("in_first_sub_group", OWN_SUB_GROUP, "only the first sub-group reaching it")
    },
    Form {
        rounds: "min(rounds, (id + 2) % 5)",
        rounds_of: |id| ROUNDS.min((id + 2) % 5),
        ..form("in_uneven_loop", OWN_SUB_GROUP, "a loop whose length differs by sub-group")
    },
];

pub fn cases() -> Vec<Case> {
    let case = |form: &'static Form, (space, flags, memories)| {
        let source = source(|| include_str!("barrier.cl").into())
            .define("FLAGS", flags)
            .define("BARRIER(flags)", format!("sub_group_barrier(flags{})", form.scope))
            .define("TAKES_PART", form.takes_part)
            .define("ROUNDS", form.rounds);
        let name = format!("barrier.{}.{space}", form.name);
        let case = super::case(&name, form.rule, move |t| run(t, form, memories))
            .about(format!(
                "Exchanges words across sub_group_barrier({flags}), with {}.",
                form.about
            ))
            .call("sub_group_barrier")
            .declared_at(form.line);
        claim_core(case.family("subgroup.barrier").program(source), "barrier_functions")
    };
    FORMS.iter().flat_map(|form| SPACES.map(|space| case(form, space))).collect()
}

fn run(t: &Test<'_>, form: &Form, memories: u32) -> Result {
    let kernel = t.kernel("exchange")?;
    let limits = Limits::of(t, &kernel)?;
    let capped = Limits { group: limits.group.min(MOST_ITEMS), ..limits };
    let mut ranges = capped.ranges();
    // Its last sub-group is partial, unless sub-groups are very small.
    let usual = capped.fit(&[(super::mapping::USUAL_SIDE, 3, 0)]);
    ranges.extend(usual.filter(|range| !ranges.contains(range)));
    ranges.iter().try_for_each(|range| {
        layout::variant(t, range, (&limits, range), || exchange(t, &kernel, range, form, memories))
    })
}

fn exchange(t: &Test<'_>, kernel: &Kernel, range: &NdRange, form: &Form, memories: u32) -> Result {
    let (items, mut rng) = (items(range), t.rng(0));
    let mut expected: Vec<u32> = (0..items).map(|_| rng.u32(..)).collect();
    let (partners, values) = (t.output::<[u32; 2]>(items)?, t.input(&expected)?);
    let (cells, local) =
        (t.output::<u32>(items)?, Local(4 * range.local.iter().product::<usize>()));
    let arguments = |rounds| -> [&dyn Argument; 5] { [rounds, &partners, &values, &cells, &local] };
    let layout = Layout::learn(t, kernel, range, Reports::Ids, &arguments(&Value(0u32)))?;

    // By linear local ID, and by linear global ID.
    let mut partner_ids = vec![[0; 2]; items];
    for sub_group in &layout.sub_groups {
        let mut senders = sub_group.items.clone();
        rng.shuffle(&mut senders);
        for (item, sender) in sub_group.items.iter().zip(&senders) {
            let position = layout.groups[sub_group.group].items.partition_point(|it| it < sender);
            partner_ids[*item] = [position as u32, *sender as u32];
        }
        for _ in 0..(form.rounds_of)(sub_group.id) {
            let sent: Vec<u32> = senders.iter().map(|sender| expected[*sender]).collect();
            for (item, sent) in sub_group.items.iter().zip(sent) {
                expected[*item] =
                    expected[*item].wrapping_mul(3).wrapping_add(sent.wrapping_mul(memories));
            }
        }
    }
    t.queue.write(&partners.memory, 0, &partner_ids)?;
    layout.launch(&arguments(&Value(ROUNDS)))?;
    t.expect_each(
        "values exchanged across sub_group_barrier",
        &t.read(&values)?,
        |item| Some(Allowed::exactly(expected[item])),
        |item| layout.describe(item),
    )?;
    t.check_guards(&cells)
}
