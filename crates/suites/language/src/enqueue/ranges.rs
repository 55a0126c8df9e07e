//! `ndrange_1D`, `2D` and `3D`: one parent enqueues many shapes, and every child's item answers.

use harness::cl::sys::*;
use harness::cl::{Info, NdRange, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Requirement, Result, Rng, Test, Value};

use super::stage::Stage;
use super::{case, source};
use crate::common::shapes::{Limits, REST};

const RANGES: Rule = Rule {
    id: "enqueue.ndrange",
    text: "A child has exactly the work-items, offset and work-groups that were given to \
           ndrange_1D, ndrange_2D or ndrange_3D.",
    section: opencl_c("built-in-functions-helper-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FORMS: [&str; 3] = ["global", "local", "offset"];
const WHOLE: [&str; 3] = ["the times it ran", "get_work_dim", "get_global_linear_id"];
const SIDE: [&str; 5] = [
    "get_global_size",
    "get_global_offset",
    "the ID from its group's and its local one",
    "get_enqueued_local_size",
    "get_local_size",
];
const COLUMNS: usize = WHOLE.len() + 3 * SIDE.len();

pub fn cases() -> Vec<Case> {
    let source = source(|| include_str!("ranges.cl").into()).define("COLUMNS", COLUMNS).shared();
    let effort = |seconds, memory_mib| Effort { seconds, memory_mib, ..Effort::SMALL };
    let case = |form: usize| {
        let name = format!("{}d.{}", form / 3 + 1, FORMS[form % 3]);
        case("ndrange", &name, RANGES, "enqueue_ndrange", move |t| run(t, form))
            .about(format!(
                "Enqueues many ranges from ndrange_{}D with {} of its arguments.",
                form / 3 + 1,
                form % 3 + 1
            ))
            .program(source.clone())
            .efforts(effort(0.15, 64), effort(1.0, 256))
    };
    (0..3 * FORMS.len()).map(case).collect()
}

/// One item, the largest group along each dimension, and a sample of small shapes.
fn shapes(limits: &Limits, dimensions: usize, count: usize, rng: &mut Rng) -> Vec<NdRange> {
    let along = |long: usize| -> Vec<(usize, usize, usize)> {
        let partial = usize::from(limits.non_uniform);
        (0..dimensions).map(|d| if d == long { (REST, 2, partial) } else { (1, 1, 0) }).collect()
    };
    let mut wanted: Vec<_> = (0..=dimensions).map(along).collect();
    let longest = [70, 9, 4][dimensions - 1];
    let mut side = || {
        let partial = if limits.non_uniform && rng.bool() { rng.usize(..longest) } else { 0 };
        (rng.usize(1..=longest), rng.usize(1..=3), partial)
    };
    wanted.extend((0..count).map(|_| (0..dimensions).map(|_| side()).collect()));
    wanted.iter().filter_map(|shape| limits.fit(shape)).collect()
}

fn padded(sizes: &[usize], otherwise: usize) -> [usize; 3] {
    [0, 1, 2].map(|d| sizes.get(d).copied().unwrap_or(otherwise))
}

/// The rows of a child's items.
fn answers(range: &NdRange) -> Vec<u32> {
    let (all, group) = (padded(&range.global, 1), padded(&range.local, 1));
    let offset = padded(&range.offset, 0);
    let mut rows: Vec<usize> = Vec::new();
    for place in 0..all.iter().product() {
        rows.extend([1, range.global.len(), place]);
        let ids = [place % all[0], place / all[0] % all[1], place / (all[0] * all[1])];
        for (d, id) in ids.into_iter().enumerate() {
            let own = group[d].min(all[d] - id / group[d] * group[d]);
            let [whole, own] = if range.local.is_empty() { [0, 0] } else { [group[d], own] };
            rows.extend([all[d], offset[d], id, whole, own]);
        }
    }
    rows.into_iter().map(|answer| answer as u32).collect()
}

fn run(t: &Test<'_>, form: usize) -> Result {
    let (stage, kernel, mut rng) = (Stage::shared(t)?, t.kernel("run")?, t.rng(0));
    let (one, which) = (NdRange::of(&[1]), Value(form as u32));
    let largest = t.output::<u32>(1)?;
    stage.run(&kernel, &one, &[&largest, &largest, &Value(0u32), &which])?;
    let largest = t.read(&largest)?;
    let most: usize = t.device.get(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
    let allowed = Allowed::between(1, u32::try_from(most).unwrap_or(u32::MAX));
    t.expect("get_kernel_work_group_size", &largest, allowed)?;

    let (widest, count) = if t.depth < Depth::Full { (1024, 30) } else { (1 << 13, 1000) };
    let limits = Limits {
        group: widest.min(largest.values()[0] as usize),
        sides: t.work_item_sizes()?,
        non_uniform: t.has(Requirement::NonUniformWorkGroups)?,
    };
    let mut ranges = shapes(&limits, form / 3 + 1, count, &mut rng);
    let (mut table, mut expected): (Vec<u32>, Vec<u32>) = (Vec::new(), vec![0; COLUMNS]);
    let mut starts: Vec<usize> = Vec::new();
    for range in &mut ranges {
        let offset = |_: &usize| [0, 1, rng.usize(..1 << 10), rng.usize(..1 << 30)][rng.usize(..4)];
        match FORMS[form % 3] {
            "global" => range.local.clear(),
            "offset" => range.offset = range.global.iter().map(offset).collect(),
            _ => {}
        }
        let start = expected.len() / COLUMNS;
        let sizes = [padded(&range.offset, 0), padded(&range.global, 1), padded(&range.local, 1)];
        table.extend([start].iter().chain(sizes.as_flattened()).map(|number| *number as u32));
        starts.push(start);
        expected.extend(answers(range));
    }
    let (rows, table) = (t.input(&vec![0u32; expected.len()])?, t.input(&table)?);
    stage.run(&kernel, &one, &[&rows, &table, &Value(ranges.len() as u32), &which])?;
    let label = |at: usize| {
        let (row, column) = (at / COLUMNS, at % COLUMNS);
        let what = match column.checked_sub(WHOLE.len()) {
            Some(side) => format!("{} in dimension {}", SIDE[side % SIDE.len()], side / SIDE.len()),
            None => WHOLE[column].into(),
        };
        match starts.iter().rposition(|start| *start <= row) {
            Some(child) => format!("{what}, for item {} of {}", row - starts[child], ranges[child]),
            None => format!("{what}, for items outside their ranges"),
        }
    };
    let allowed = |at: usize| Some(Allowed::exactly(expected[at]));
    t.expect_each("the children's answers", &t.read(&rows)?, allowed, label)
}
