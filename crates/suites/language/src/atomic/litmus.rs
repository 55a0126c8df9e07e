//! Runs a litmus test in many pairs of items at once.

use fixtures::features::V2_0;
use harness::cl::{Host, Kernel, trace};
use harness::{Argument, Case, Depth, Effort, Language, Local, Result, Stop, Test, Value};

use super::forms::Scope;
use super::outcomes::Round;
use super::protocols::{MACROS, PROTOCOLS, Protocol};
use super::support::supported;
use super::{group_size, range, source};
use crate::common::claiming;

/// The sites of `litmus.cl`, in its order.
const SITES: [(&str, Scope); 5] = [
    ("global", Scope::WorkGroup),
    ("local", Scope::WorkGroup),
    ("bridged", Scope::WorkGroup),
    ("global", Scope::Device),
    ("global", Scope::AllSvmDevices),
];

/// Each with the words between objects, and a mask for the idle stores between rounds.
const STRESSES: [(&str, usize, u32); 2] = [("apart", 32, 0), ("packed", 1, 7)];

const ROUNDS: usize = 16;

/// A duel is run again, up to so many times, until its items have met in so many rounds.
const SPARE_DUELS: usize = 15;
const MEETINGS: usize = 200;

#[derive(Clone, Copy)]
struct Shape {
    name: &'static str,
    groups: usize,
    group: usize,
    rounds: usize,
    /// Partners lie half of this apart, in a run of this many items.
    run: usize,
    /// How often an item looks for its partner before it starts without.
    patience: u32,
}

/// For a device that runs few items at once.
const DUEL: Shape =
    Shape { name: "duel", groups: 2, group: 1, rounds: 1 << 14, run: 2, patience: 1 << 22 };

pub fn cases() -> Vec<Case> {
    let case = |protocol: Protocol| {
        let expand = |text: String, (short, long): &(&str, &str)| text.replace(short, long);
        let round = MACROS.iter().fold(protocol.round.replace('\n', " "), expand);
        let source = source(Language::C20, || include_str!("litmus.cl").into())
            .define("ROUND(mine, theirs, common, sent, received, FLAGS, SCOPE)", round)
            .define("IS_BRIDGED", u8::from(protocol.is_bridged))
            .define("IS_WIDE", u8::from(protocol.is_wide));
        let effort = |seconds: f64| Effort { seconds, ..Effort::SMALL };
        let name = format!("atomic.litmus.{}", protocol.name);
        let case = Case::new(name, protocol.allowed.rule, move |t| run(t, protocol))
            .about(format!(
                "Runs the litmus test {} in pairs of work-items, near and far apart.",
                protocol.name
            ))
            .declared_at(protocol.line)
            .family("atomic.litmus")
            .requires([V2_0])
            .requires(protocol.requires.iter().copied())
            .program(source)
            .efforts(effort(0.3), effort(5.0));
        // There a local flag guards global words.
        let is_claimed = protocol.name == "message_passing.fences";
        claiming(case, "test_c11_atomics", if is_claimed { "atomic_flag" } else { "" })
    };
    PROTOCOLS.map(case).into()
}

fn run(t: &Test<'_>, protocol: Protocol) -> Result {
    let kernel = t.kernel("litmus")?;
    let group = group_size(t, &kernel, 256, 4 * (ROUNDS + 1))?;
    let many =
        Shape { name: "across", groups: 8, group, rounds: ROUNDS, run: 8 * group, patience: 0 };
    let even = group / 2 * 2;
    let within = Shape { name: "within", groups: 4, group: even, run: even, ..many };
    // Where a group runs a vector at a time, only lanes of one vector ever overlap.
    let adjacent = Shape { name: "adjacent", run: 2, ..within };
    let has_fences = protocol.round.contains("FENCE");
    for (site, (memory, scope)) in supported(t, SITES, |(_, scope)| scope.needs(has_fences))? {
        let shapes: &[Shape] = match scope {
            Scope::WorkGroup if memory != "bridged" || protocol.is_bridged => &[within, adjacent],
            Scope::Device | Scope::AllSvmDevices if protocol.is_wide => &[within, many, DUEL],
            _ => &[],
        };
        for (shape, (stress, spacing, noise)) in
            shapes.iter().flat_map(|shape| STRESSES.map(|stress| (*shape, stress)))
        {
            t.variant(format!("{memory}-{}-{}-{stress}", scope.word(), shape.name), || {
                if shape.group == 0 {
                    return Err(Stop::Skip(
                        "the device lacks work-groups of two work-items".into(),
                    ));
                }
                let least = if t.depth == Depth::Full { 64 } else { 1 };
                let most = if shape.patience > 0 { least + SPARE_DUELS } else { least };
                let (mut launches, mut meetings) = (0, 0);
                while launches < least || launches < most && meetings < MEETINGS {
                    let records = launch(t, &kernel, site, shape, (spacing, noise))?;
                    meetings += judge(t, protocol, shape, &records)?;
                    launches += 1;
                }
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn launch(
    t: &Test<'_>,
    kernel: &Kernel,
    site: u32,
    shape: Shape,
    (spacing, noise): (usize, u32),
) -> Result<Host<u32>> {
    let Shape { groups, group, rounds, run, patience, .. } = shape;
    let items = groups * group;
    let zeros = |len: usize| {
        let buffer = t.output::<u32>(len)?;
        t.queue.fill(&buffer.memory, &0u32, 0, buffer.bytes(), &[])?;
        Ok::<_, Stop>(buffer)
    };
    let (objects, data, arrived) = (zeros(items * spacing)?, zeros(items * rounds)?, zeros(items)?);
    let (clutter, records) = (t.output::<u32>(items)?, t.output::<u32>(2 * items * rounds)?);
    let (near, near_data) = (Local(4 * group), Local(4 * group * ROUNDS));
    let values = [site, run as u32, rounds as u32, spacing as u32, noise, patience].map(Value);
    let mut arguments: Vec<&dyn Argument> = Vec::new();
    arguments.extend(values.iter().map(|value| value as &dyn Argument));
    arguments.extend([&objects as &dyn Argument, &data, &arrived, &clutter, &records]);
    arguments.extend([&near as &dyn Argument, &near_data]);
    t.launch(kernel, &range(groups, group), &arguments)?;
    t.read(&records)
}

/// Returns the number of rounds in which partners met.
fn judge(t: &Test<'_>, protocol: Protocol, shape: Shape, records: &Host<u32>) -> Result<usize> {
    let Shape { groups, group, rounds, run, .. } = shape;
    let (items, allowed) = (groups * group, protocol.allowed);
    let (seen, also) = records.values().split_at(items * rounds);
    t.checked(seen.len() as u64);
    let mut meetings = 0;
    for item in 0..items {
        let partner = item - item % run + (item + run / 2) % run;
        let (theirs, role) = (&seen[partner * rounds..][..rounds], u32::from(item > partner));
        let mut round =
            Round { i: 0, n: rounds as u32, role, seen: 0, earlier: 0, also: 0, theirs };
        for at in item * rounds..(item + 1) * rounds {
            round = Round {
                i: round.i + 1,
                earlier: round.seen,
                seen: seen[at],
                also: also[at],
                ..round
            };
            if (allowed.holds)(&round) {
                meetings += usize::from((allowed.meets)(&round));
                continue;
            }
            trace::conclude(|| {
                format!(
                    "for (uint32_t item = 0, n = {rounds}; item < {items}; item++)\n        \
                     for (uint32_t i = 1; i <= n; i++) {{\n            \
                     const uint32_t *all = (const uint32_t *)({}), *mine = all + item * n;\n            \
                     uint32_t partner = item - item % {run} + (item + {run} / 2) % {run}, role = item > partner;\n            \
                     uint32_t seen = mine[i - 1], earlier = i > 1 ? mine[i - 2] : 0, also = mine[{items} * n + i - 1];\n            \
                     const uint32_t *theirs = all + partner * n;\n            \
                     expect(\"an outcome that the memory model allows\", {});\n        }}",
                    records.view().place(),
                    allowed.in_c
                )
            });
            let Round { i, seen, earlier, also, .. } = round;
            let near = (seen as usize).saturating_sub(1).min(rounds - 1);
            return Err(Stop::fail(format!(
                "{}: in round {i} of {rounds}, item {item} loaded {seen} and then {also}, after \
                 {earlier} in the round before; from round {} on, its partner {partner} loaded {:?}",
                allowed.complaint,
                near + 1,
                &theirs[near..rounds.min(near + 2)]
            )));
        }
    }
    Ok(meetings)
}
