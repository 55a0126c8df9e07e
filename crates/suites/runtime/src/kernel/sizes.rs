//! Launches of every shape: each work-item must run once, and know where it is.

use fixtures::kernels::{CommonProgram, kernel};
use harness::cl::sys::*;
use harness::cl::{self, Device, Info, Kernel, NdRange, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Demand, Depth, Effort, Language, Result, Rng, Source, Test, Value};

const EACH_ITEM_ONCE: Rule = Rule {
    id: "kernel.size.each_item_once",
    text: "A launch runs each work-item of its range exactly once, with sizes and IDs that agree \
           with the range and with each other.",
    section: api("_mapping_work_items_onto_an_nd_range"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const OFFSET: Rule = Rule {
    id: "kernel.size.offset",
    text: "A work-item's global ID is the launch's offset plus its place in the range, and \
           get_global_offset gives that offset.",
    section: api("_mapping_work_items_onto_an_nd_range"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LARGE_OFFSET: Rule = Rule {
    id: "kernel.size.large_offset",
    text: "A global offset keeps all its bits, as long as the range ends within the device's \
           size_t.",
    section: api("clEnqueueNDRangeKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// What the kernel flags as wrong, in its order.
const FLAGS: [&str; 7] = [
    "a wrong number of dimensions",
    "a wrong global size or offset",
    "a local size other than the one given",
    "groups that do not tile the range",
    "global, local and group IDs that disagree",
    "a work-item outside the range",
    "a work-item that ran twice",
];

/// The sides that are combined, for each number of dimensions.
const SIDES: [&[usize]; 3] = [
    &[
        1,
        4,
        16,
        64,
        256,
        1 << 10,
        1 << 12,
        1 << 14,
        1 << 16,
        1 << 18,
        1 << 20,
        1 << 22,
        1 << 24,
        1 << 25,
    ],
    &[1, 16, 256, 4096, 16384],
    &[1, 32, 1024],
];

const QUICK_ITEMS: usize = 1 << 17;
const SMOKE_ITEMS: usize = 1 << 13;
const QUICK_LAUNCHES: usize = 8;
const MOST_MARK_BYTES: u64 = 136 << 20;

#[derive(Clone, Copy)]
struct Sweep {
    dimensions: usize,
    /// Also the neighbours of each shape, and more local sizes.
    is_thorough: bool,
    is_local_given: bool,
}

/// The most that a group may have, in all and in each dimension.
type Limits = (usize, [usize; 3]);

impl Sweep {
    fn changes(self) -> usize {
        if self.is_thorough { 5 + 2 * self.dimensions } else { 2 }
    }

    fn shapes(self) -> usize {
        SIDES[self.dimensions - 1].len().pow(self.dimensions as u32) * self.changes()
    }

    fn global(self, shape: usize, rng: &mut Rng) -> Vec<usize> {
        let (sides, change) = (SIDES[self.dimensions - 1], shape % self.changes());
        let side = |d: usize| {
            let side = sides[shape / self.changes() / sides.len().pow(d as u32) % sides.len()];
            match change {
                1 => side - 1,
                2 => side + 1,
                3 | 4 => rng.usize(side / 32..=side),
                _ if change == 5 + 2 * d => side - 1,
                _ if change == 6 + 2 * d => side + 1,
                _ => side,
            }
        };
        (0..self.dimensions).map(side).map(|side| side.max(1)).collect()
    }

    fn locals(self, global: &[usize], limits: Limits, rng: &mut Rng) -> Vec<Vec<usize>> {
        if !self.is_local_given {
            return vec![Vec::new()];
        }
        let along = |d: usize| dividing(global, limits, &[d], |most| most);
        let mut order: Vec<usize> = (0..self.dimensions).collect();
        if !self.is_thorough {
            return order
                .iter()
                .max_by_key(|d| global[**d])
                .map(|d| along(*d))
                .into_iter()
                .collect();
        }
        let mut locals: Vec<Vec<usize>> = order.iter().map(|d| along(*d)).collect();
        locals.push(vec![1; self.dimensions]);
        for _ in 0..2 {
            rng.shuffle(&mut order);
            locals.push(dividing(global, limits, &order, |most| rng.usize(1..=most)));
        }
        // Tiny groups over the largest ranges take hours, and show nothing more.
        let items: usize = global.iter().product();
        locals.retain(|local| {
            items <= 1 << 26 || local.iter().product::<usize>() >= 16.min(limits.0)
        });
        locals.sort();
        locals.dedup();
        locals
    }
}

/// A local size that divides `global`. In `order`, `choose` bounds each side, given what is left.
fn dividing(
    global: &[usize],
    limits: Limits,
    order: &[usize],
    mut choose: impl FnMut(usize) -> usize,
) -> Vec<usize> {
    let (mut local, mut left) = (vec![1; global.len()], limits.0);
    for &d in order {
        let bound = choose(left.min(limits.1[d]).min(global[d]).max(1));
        local[d] = (1..=bound).rev().find(|side| global[d].is_multiple_of(*side)).unwrap_or(1);
        left /= local[d];
    }
    local
}

pub fn cases() -> Vec<Case> {
    let source = Source::new(include_str!("sizes.cl"));
    // Here a driver may choose groups that are not uniform.
    let newest = source.clone().language(Language::Newest);
    let mut cases = Vec::new();
    for (kind, khronos, is_thorough) in [("powers", "quick", false), ("neighbours", "full", true)] {
        for dimensions in 1..=3 {
            for (local, theirs, is_local_given) in
                [("given", "explicit", true), ("absent", "implicit", false)]
            {
                let sweep = Sweep { dimensions, is_thorough, is_local_given };
                let launches = sweep.changes() * if is_thorough && is_local_given { 4 } else { 1 };
                let full = Effort {
                    seconds: [1.0, 5.0, 15.0][dimensions - 1] * launches as f64,
                    memory_mib: [64, 192, 512][dimensions - 1],
                    inputs: sweep.shapes() as u64,
                    parts: sweep.shapes() as u32,
                    ..Effort::SMALL
                };
                let name = format!("kernel.size.{kind}.{dimensions}d_local_{local}");
                let claim =
                    format!("test_thread_dimensions:{khronos}_{dimensions}d_{theirs}_local");
                let case = Case::new(name, EACH_ITEM_ONCE, move |t| run(t, sweep)).about(format!(
                    "Launches {dimensions}D ranges near powers of two, with the local size {local}."
                ));
                cases.push(
                    case.efforts(Effort::SMALL, full).khronos(claim).common_program(newest.clone()),
                );
            }
        }
    }
    let at_offsets = [
        Case::new("kernel.size.offset.small", OFFSET, |t| offsets(t, [[1, 0, 5], [1021, 77, 0]]))
            .about("Launches ranges of 1 to 3 dimensions at small offsets."),
        Case::new("kernel.size.offset.large", LARGE_OFFSET, large_offsets).about(
            "Launches ranges at offsets near 2^31, 2^32 and the end of the device's size_t.",
        ),
        Case::new("kernel.size.offset.in_loop", OFFSET, offset_in_loop)
            .about("Finds the first work-item by comparing IDs with offsets in a loop."),
    ];
    cases.extend(at_offsets.map(|case| case.common_program(source.clone())));
    // Below OpenCL C 2.0, `mark` demands uniform groups, which only a source is sure to get.
    cases.into_iter().map(|case| case.family("kernel.size").needing_source()).collect()
}

fn run(t: &Test<'_>, sweep: Sweep) -> Result {
    let kernel = kernel(t, "mark")?;
    let limits = (t.work_group_size(&kernel)?, t.work_item_sizes()?);
    let is_quick = t.depth < Depth::Full;
    let mut ranges: Vec<NdRange> = Vec::new();
    for shape in if is_quick { 0..sweep.shapes() as u64 } else { t.inputs() } {
        let mut rng = t.rng(shape);
        let global = sweep.global(shape as usize, &mut rng);
        if global.iter().product::<usize>() <= t.depth.pick(SMOKE_ITEMS, QUICK_ITEMS, usize::MAX) {
            let locals = sweep.locals(&global, limits, &mut rng);
            ranges
                .extend(locals.into_iter().map(|local| NdRange { local, ..NdRange::of(&global) }));
        }
    }
    if is_quick {
        ranges.sort_by_key(NdRange::to_string);
        ranges.dedup();
        t.rng(u64::MAX).shuffle(&mut ranges);
        ranges.truncate(QUICK_LAUNCHES);
    }
    ranges.iter().try_for_each(|range| check(t, &kernel, range))?;
    t.covered(t.inputs().end - t.inputs().start);
    Ok(())
}

/// The largest value of the device's `size_t` that the host can pass.
pub fn largest_size(device: &Device) -> cl::Result<usize> {
    Ok(usize::MAX >> usize::BITS.saturating_sub(device.get(named!(CL_DEVICE_ADDRESS_BITS))?))
}

fn large_offsets(t: &Test<'_>) -> Result {
    let top = largest_size(t.device)?;
    offsets(t, [[(1 << 31) - 7, 1 << 31, u32::MAX as usize - 64], [top - 64, top / 2, top - 100]])
}

fn offsets(t: &Test<'_>, all: [[usize; 3]; 2]) -> Result {
    let kernel = kernel(t, "mark")?;
    let limits = (t.work_group_size(&kernel)?, t.work_item_sizes()?);
    for offset in all {
        for dimensions in 1..=3 {
            let global = &[21, 10, 6][..dimensions];
            let given = dividing(global, limits, &[0, 1, 2][..dimensions], |most| most.min(3));
            for local in [Vec::new(), given] {
                let offset = offset[..dimensions].to_vec();
                check(t, &kernel, &NdRange { global: global.to_vec(), local, offset })?;
            }
        }
    }
    Ok(())
}

fn offset_in_loop(t: &Test<'_>) -> Result {
    const VALUE: u32 = 0x1234_5678;
    let kernel = kernel(t, "mark_first")?;
    let shifted = NdRange { offset: vec![7, 0, 2], ..NdRange::of(&[5, 3, 2]) };
    [NdRange::of(&[1]), shifted].iter().try_for_each(|range| {
        t.variant(range, || {
            let out = t.output::<u32>(1)?;
            t.launch(&kernel, range, &[&out, &Value(VALUE)])?;
            t.expect_equal("what the first work-item stored", &t.read(&out)?, &[VALUE])
        })
    })
}

/// Running out of resources is no excuse in a launch of up to this size.
const MOST_ORDINARY_ITEMS: usize = 1 << 26;

fn check(t: &Test<'_>, kernel: &Kernel, range: &NdRange) -> Result {
    t.variant(range, || {
        let allocation: u64 = t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?;
        let window = (MOST_MARK_BYTES.min(allocation / 2) / 4) as usize;
        let words = range.global.iter().product::<usize>().div_ceil(32);
        let launch = || {
            (0..words)
                .step_by(window)
                .try_for_each(|first| mark(t, kernel, range, first, window.min(words - first)))
        };
        let group: usize = range.local.iter().product();
        let is_vast = words > MOST_ORDINARY_ITEMS / 32;
        if is_vast || (group > 1 && group >= t.work_group_size(kernel)?) {
            t.at_limit(
                Demand::of_largest_launch(format_args!("the largest launch, with {range}")),
                launch,
            )
        } else {
            launch()
        }
    })
}

/// Launches the whole range, and checks the work-items of `words` words from `first_word` on.
fn mark(t: &Test<'_>, kernel: &Kernel, range: &NdRange, first_word: usize, words: usize) -> Result {
    let padded =
        |sizes: &[usize], rest: usize| [0, 1, 2].map(|d| *sizes.get(d).unwrap_or(&rest) as u64);
    let mut plan: Vec<u64> = vec![range.global.len() as u64];
    plan.extend(padded(&range.global, 1));
    plan.extend(padded(&range.local, 0));
    plan.extend(padded(&range.offset, 0));
    plan.extend(padded(&range.offset, 0).map(|offset| offset >> 32));
    plan.extend([first_word as u64, words as u64]);
    let plan = t.input(&plan.iter().map(|word| *word as u32).collect::<Vec<u32>>())?;
    let (marks, flags) = (t.output::<u32>(words)?, t.input(&[0u32; FLAGS.len()])?);
    t.queue.fill(&marks.memory, &0u32, 0, marks.bytes(), &[])?;
    t.launch(kernel, range, &[&plan, &marks, &flags])?;

    let label = |index: usize| format!("the flag that a work-item sets on seeing {}", FLAGS[index]);
    t.expect_each(
        "the checks that work-items make of their IDs and sizes",
        &t.read(&flags)?,
        |_| Some(Allowed::exactly(0)),
        label,
    )?;
    let mut expected = vec![u32::MAX; words];
    let in_last_word = range.global.iter().product::<usize>() - 32 * (first_word + words - 1);
    expected[words - 1] >>= 32usize.saturating_sub(in_last_word);
    t.expect_equal("one bit for each work-item that ran", &t.read(&marks)?, &expected)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_launch_is_valid_and_fits_a_32_bit_index() {
        let limits = (256, [128, 64, 2]);
        for dimensions in 1..=3 {
            let sweep = Sweep { dimensions, is_thorough: true, is_local_given: true };
            let mut rng = Rng::with_seed(1);
            for shape in 0..sweep.shapes() {
                let global = sweep.global(shape, &mut rng);
                assert!(global.iter().product::<usize>() <= u32::MAX as usize);
                for local in sweep.locals(&global, limits, &mut rng) {
                    assert!(local.iter().product::<usize>() <= limits.0);
                    assert!(
                        (0..dimensions)
                            .all(|d| global[d].is_multiple_of(local[d]) && local[d] <= limits.1[d])
                    );
                }
            }
        }
    }
}
