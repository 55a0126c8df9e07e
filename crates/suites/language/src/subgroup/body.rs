//! Launches each call of a case in every shape, with a trial for each sub-group.

use harness::cl::{Host, Kernel, NdRange};
use harness::oracle::Scalar;
use harness::{Argument, Buffer, Depth, Result, Rng, Test, Value};

use super::call::{Call, Effect, Party};
use super::flow::{Flow, MASKS};
use super::layout::{self, Layout, Reports, items};
use crate::common::operands::Operands;
use crate::common::shapes::{Limits, REST};

/// For each dimension: the side of a group, the whole groups, and the items of a partial last one.
const SHAPES: &[&[(usize, usize, usize)]] = &[
    &[(1, 2, 0)],
    &[(37, 2, 0)],
    &[(200, 1, 0)],
    &[(64, 1, 42)],
    &[(32, 1, 0), (3, 1, 0)],
    &[(5, 1, 3), (3, 1, 2)],
    &[(3, 1, 0), (5, 1, 0), (2, 2, 0)],
];

/// The side of the first shape, which is launched until it has met every mask and lane.
const THOROUGH_SIDE: usize = 128;

/// Selects none of the kernel's calls.
const NO_CALL: u32 = u32::MAX;

fn reports(calls: &[Call]) -> Reports {
    if calls.iter().any(Call::depends_on_max) { Reports::IdsAndMax } else { Reports::Ids }
}

/// The kernel, in which a uniform argument selects the call.
pub fn text(type_name: &str, flow: Flow, calls: &[Call]) -> String {
    let case = |(index, call): (usize, &Call)| {
        let (whole, store) = match call.width {
            1 => (type_name.into(), "results[item] = r".into()),
            n => (format!("{type_name}{n}"), format!("vstore{n}(r, item, results)")),
        };
        let load = |at: &str| match call.width {
            1 => format!("operands[{at}]"),
            n => format!("vload{n}({at}, operands)"),
        };
        let load = match call.has_two_sources() {
            true => format!("{}, y = {}", load("2 * item"), load("2 * item + 1")),
            false => load("item"),
        };
        let block =
            flow.around(&format!("{{ {whole} r = {}; {store}; }}", call.expression(&whole)));
        // No other call shows that a clustered reduction of a narrow type is really that of int.
        let check = match (call.effect, call.cluster) {
            (Effect::Combine(..), Some(1)) => format!(
                "typedef char result_has_size_of_operand[sizeof({}) == sizeof(x) ? 1 : -1]; ",
                call.expression(&whole)
            ),
            _ => String::new(),
        };
        format!("    case {index}: {{ {whole} x = {load}; {check}{block} break; }}\n")
    };
    let max = if reports(calls) == Reports::IdsAndMax { " REPORT_MAX;" } else { "" };
    format!(
        "kernel void OWN(calls)(global uint *places, uint call, global const uint *controls,
                       global const T *operands, global T *results) {{
    REPORT_PLACE;{max}
    uint arm = controls[2 * item], argument = controls[2 * item + 1];
    switch (call) {{
{}    }}
}}",
        calls.iter().enumerate().map(case).collect::<String>()
    )
}

/// Each launch, with the least number of sub-groups to try in it.
fn launches(limits: &Limits, is_thorough: bool, depth: Depth) -> Vec<(NdRange, usize)> {
    let side = THOROUGH_SIDE.min(limits.group).min(limits.sides[0]);
    let repeats = if depth == Depth::Full { 16 } else { 1 } * if is_thorough { 8 } else { 1 };
    let mut launches = Vec::from_iter(limits.fit(&[(side, 3, 0)]).map(|it| (it, MASKS * repeats)));
    let mut ranges: Vec<NdRange> = SHAPES.iter().filter_map(|shape| limits.fit(shape)).collect();
    if depth == Depth::Full {
        ranges.extend(limits.ranges());
    } else if is_thorough {
        ranges.extend(limits.fit(&[(REST, 1, 0), (1, 1, 0)]));
    }
    for range in ranges {
        if launches.iter().all(|(other, _)| *other != range) {
            launches.push((range, repeats));
        }
    }
    launches
}

/// `is_thorough` asks for more trials, and for the largest group at quick depth too.
pub fn run<T: Scalar>(t: &Test<'_>, flow: Flow, calls: &[Call], is_thorough: bool) -> Result {
    let kernel = t.kernel("calls")?;
    let limits = Limits::of(t, &kernel)?;
    for (shape, (range, trials)) in launches(&limits, is_thorough, t.depth).into_iter().enumerate()
    {
        // Made by the first variant that runs, so that a reproducer holds no other shape.
        let mut made: Option<Stage<'_, T>> = None;
        for (index, call) in (0..).zip(calls) {
            let name = format!("{}-{range}", call.label());
            layout::variant(t, name, (&limits, &range), || {
                let stage = match &made {
                    Some(stage) => stage,
                    None => made.insert(Stage::new(t, &kernel, &range, flow, calls)?),
                };
                let lanes = if shape == 0 { stage.layout.sub_groups[0].items.len() } else { 0 };
                let trials = trials.max(call.trials_for_each_lane(lanes));
                match call.rule {
                    _ if !call.is_defined(&stage.layout) => Ok(()),
                    Some(rule) => t.under(&rule, || stage.run(index, call, trials)),
                    None => stage.run(index, call, trials),
                }
            })?;
        }
        if let Some(stage) = made {
            t.check_guards(&stage.results)?;
        }
    }
    Ok(())
}

/// One shape, with the kernel's arguments for it.
struct Stage<'a, T> {
    t: &'a Test<'a>,
    flow: Flow,
    layout: Layout<'a>,
    controls: Buffer<[u32; 2]>,
    operands: Buffer<T>,
    results: Buffer<T>,
}

/// One launch, by linear global ID.
struct Plan<T> {
    /// The arm and the second argument.
    controls: Vec<[u32; 2]>,
    operands: Vec<T>,
    results: Vec<Option<T>>,
}

impl<'a, T: Scalar> Stage<'a, T> {
    fn new(
        t: &'a Test<'a>,
        kernel: &'a Kernel,
        range: &'a NdRange,
        flow: Flow,
        calls: &[Call],
    ) -> Result<Self> {
        let widest = calls.iter().map(Call::operand_len).max().unwrap_or(1);
        let controls = t.input(&vec![[0, flow.idle_argument()]; items(range)])?;
        let values = || t.output(widest * items(range));
        let (operands, results) = (values()?, values()?);
        let arguments: [&dyn Argument; 4] = [&Value(NO_CALL), &controls, &operands, &results];
        let layout = Layout::learn(t, kernel, range, reports(calls), &arguments)?;
        Ok(Stage { t, flow, layout, controls, operands, results })
    }

    fn run(&self, index: u32, call: &Call, trials: usize) -> Result {
        let (t, rng) = (self.t, &mut self.t.rng(0));
        let start = rng.u16(..).into();
        for first in (start..start + trials).step_by(self.layout.sub_groups.len()) {
            let plan = self.plan(call, first, rng)?;
            let controls = Host::of(&plan.controls);
            let controls = t.queue.write_later(&self.controls.memory, 0, controls, &[])?;
            let operands = Host::of(&plan.operands);
            let operands = t.queue.write_later(&self.operands.memory, 0, operands, &[])?;
            t.poison(&self.results)?;
            self.layout.launch(&[&Value(index), &self.controls, &self.operands, &self.results])?;
            let results = t.read_values(&self.results)?;
            controls.wait()?;
            operands.wait()?;
            t.expect_each(
                format_args!("{} on {}", call.builtin, T::NAME),
                results.view().slice(0..plan.results.len()),
                |index| plan.results[index].map(|result| call.allowed(result)),
                |index| self.describe(call, &plan, index),
            )
            .map_err(|stop| stop.amended(|check| check.call = Some(call.builtin.clone())))?;
        }
        Ok(())
    }

    fn plan(&self, call: &Call, first: usize, rng: &mut Rng) -> Result<Plan<T>> {
        let (items, width, len) = (self.controls.len, call.width, call.operand_len());
        let support = self.t.float_support::<T>()?;
        let mut plan = Plan {
            controls: vec![[0, self.flow.idle_argument()]; items],
            operands: vec![call.inactive_operand(); items * len],
            results: vec![None; items * width],
        };
        for (n, sub_group) in (first..).zip(&self.layout.sub_groups) {
            let size = sub_group.items.len();
            let arms = self.flow.arms(n, size, rng);
            for arm in [1, 2].into_iter().filter(|arm| arms.contains(arm)) {
                let lanes: Vec<usize> = (0..size).filter(|lane| arms[*lane] == arm).collect();
                let party = Party { lanes: &lanes, size, max: self.layout.max };
                let of = &mut Operands { rng, support, count: lanes.len() };
                let trial = call.trial::<T>(n + arm as usize, &party, of);
                for (index, lane) in lanes.iter().enumerate() {
                    let item = sub_group.items[*lane];
                    plan.controls[item] = [arm, trial.arguments.get(index).copied().unwrap_or(0)];
                    plan.operands[item * len..][..len]
                        .copy_from_slice(&trial.operands[index * len..][..len]);
                    plan.results[item * width..][..width]
                        .copy_from_slice(&trial.results[index * width..][..width]);
                }
            }
        }
        Ok(plan)
    }

    fn describe(&self, call: &Call, plan: &Plan<T>, index: usize) -> String {
        const MOST_LISTED: usize = 16;
        let (item, width, len) = (index / call.width, call.width, call.operand_len());
        let [arm, argument] = plan.controls[item];
        let members = self.layout.find(item).0.items.iter().enumerate();
        let party: Vec<(usize, &usize)> =
            members.filter(|(_, other)| plan.controls[**other][0] == arm).collect();
        let show = |operand: &[T]| {
            let values: Vec<String> = operand.iter().map(|value| value.show()).collect();
            if width > 1 { format!("[{}]", values.join(", ")) } else { values.concat() }
        };
        let own: Vec<String> = plan.operands[item * len..][..len].chunks(width).map(show).collect();
        let list = |(lane, item): &(usize, &usize)| match &plan.operands[**item * len..][..len] {
            [x] => format!("{lane}: x = {x:?}"),
            [x, y] if width == 1 => format!("{lane}: x = {x:?}, y = {y:?}"),
            _ => lane.to_string(),
        };
        let listed: Vec<String> = party.iter().take(MOST_LISTED).map(list).collect();
        let expression = call.expression(T::NAME);
        format!(
            "{expression}{} with x = {}{}, at {}, where {} work-items are active ({}{})",
            if width > 1 { format!(", component {},", index % width) } else { String::new() },
            own.join(", y = "),
            match expression.contains("argument") {
                true => format!(" and argument = {}", argument as i32),
                false => String::new(),
            },
            self.layout.describe(item),
            party.len(),
            listed.join(", "),
            if party.len() > MOST_LISTED { ", …" } else { "" },
        )
    }
}
