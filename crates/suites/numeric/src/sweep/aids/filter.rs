//! Runs the oracle's filter on the device, which then sends back only what the host must look at.
//!
//! Like the host's filter it may only accept. If it lists a result that the exact path objects to,
//! the host judges the whole block.

use harness::cl::{Host, Kernel, NdRange, POISON};
use harness::oracle::Type::{self, Double};
use harness::oracle::math;
use harness::oracle::model::{
    ACCEPTED, BATCH, Judge, NEGLIGIBLE, Operands, RANGES, Sample, Span, Tally,
};
use harness::oracle::number::{Double as _, Number, Word};
use harness::{Argument, Buffer, Result, Source, Test, Value, set_arguments};
use rayon::prelude::*;

use super::planter::{Plant, Planter};
use super::{Miss, audit, conclude_with};
use crate::sweep::inputs::{Inputs, Stretch};
use crate::sweep::rig::Rig;
use crate::sweep::symbol::{Functions, Symbol};
use crate::sweep::{mix, specials};

pub const FILTERS: &str = "filters results";

/// Places in the kernel's `counts`.
const LISTED: usize = 0;
const UNDEFINED: usize = 1;
const SPOILED: usize = 2;
const WORST: usize = 3;
const KNOWN: usize = WORST + RANGES;

/// A place, how many forms gave these results there, two operands and two results. The place has
/// bit 32 set if the results were accepted, so that a planted one counts only if it was not.
type Entry = [u64; 6];
const FIRST_RESULT: usize = 4;

/// With more than one input in this many listed, fetching all results is as quick.
const LISTED_SHARE: usize = 16;

const INPUTS_PER_ITEM: usize = 16;

pub struct Filter {
    kernel: Kernel,
    tables: Buffer<u64>,
    /// For a result, and for the gap after the results of a form.
    planters: [Planter; 2],
    /// For each slot.
    counts: Vec<Buffer<u32>>,
    lists: Vec<Buffer<Entry>>,
}

/// A block that the filter is working on.
pub struct Filtering {
    /// With the host's own operands there. `None` where any result would be allowed.
    planted: Option<(Plant, Operands)>,
}

pub enum Filtered {
    /// Nothing is wrong with the block.
    Clean(Tally),
    Unsure,
    Missed(Miss),
}

impl Filter {
    /// `None` if the model has no such filter, or the device's arithmetic is not fit for it.
    pub fn new(t: &Test<'_>, rig: &Rig, judge: Judge<'_>) -> Result<Option<Filter>> {
        let Some(filter) = judge.model.filter() else { return Ok(None) };
        let (source, tables) = t.parallel(|| program(filter, judge.operands, judge.results));
        let (program, tables) =
            (t.labelled_program("filter", t.context, &source)?, t.input(&tables)?);
        if !has_sound_arithmetic(t, &program.kernel(c"check")?, &tables)? {
            return Ok(None);
        }
        let room = rig.block_len.div_ceil(LISTED_SHARE).max(BATCH);
        let filter = Filter {
            kernel: program.kernel(c"filter")?,
            tables,
            planters: [Planter::new(t, rig)?, Planter::new(t, rig)?],
            counts: rig.slots.iter().map(|_| t.output(KNOWN + RANGES)).collect::<Result<_>>()?,
            lists: rig.slots.iter().map(|_| t.output(room)).collect::<Result<_>>()?,
        };
        t.queue.finish()?;
        filter.forget_worst(rig).map(|()| Some(filter))
    }

    pub fn forget_worst(&self, rig: &Rig) -> Result {
        for (slot, counts) in rig.slots.iter().zip(&self.counts) {
            slot.queue.fill(&counts.memory, &0u32, 0, counts.bytes(), &[])?;
        }
        Ok(())
    }

    pub fn enqueue(
        &self,
        t: &Test<'_>,
        (inputs, judge): (&Inputs<'_>, Judge<'_>),
        rig: &Rig,
        slot: usize,
        block: &Stretch,
    ) -> Result<Filtering> {
        let (buffers, counts, list) = (&rig.slots[slot], &self.counts[slot], &self.lists[slot]);
        let queue = &buffers.queue;
        queue.copy((&counts.memory, 4 * WORST), (&counts.memory, 4 * KNOWN), 4 * RANGES, &[])?;
        queue.fill(&counts.memory, &0u32, 0, 4 * WORST, &[])?;
        let look = || {
            let sizes = [list.len, block.len(), rig.block_len, rig.stride, rig.forms.len()];
            let sizes = sizes.map(|size| Value(size as u32));
            let mut arguments: Vec<&dyn Argument> = vec![&self.tables, counts, list];
            arguments.extend(sizes.iter().map(|size| size as &dyn Argument));
            arguments.extend(
                buffers.inputs.iter().chain(&buffers.outputs).map(|it| it as &dyn Argument),
            );
            set_arguments(&self.kernel, &arguments)?;
            let items = rig.stride.div_ceil(INPUTS_PER_ITEM).next_multiple_of(256);
            Ok(queue.launch(&self.kernel, &NdRange::of(&[items]), &[]).map(drop)?)
        };
        let (mut rng, forms, stride) =
            (t.rng(block.indices.start + 3), rig.forms.len(), rig.stride);
        let tried = || {
            let (form, place) = (rng.usize(..forms), rng.usize(..block.len()));
            let (operands, result) = (inputs.at(block, place), rng.usize(..judge.results.len()));
            let bits = wrong_result(judge, operands, result, rng.usize(..4))?;
            Some((
                Plant { result, ty: judge.results[result], index: form * stride + place, bits },
                operands,
            ))
        };
        let planted = t.parallel(|| std::iter::repeat_with(tried).take(16).flatten().next());
        let index = rng.usize(..forms) * stride + rng.usize(rig.block_len..stride);
        let result = rng.usize(..judge.results.len());
        let in_gap = Plant { result, ty: judge.results[result], index, bits: 0 };
        self.planters[1].during(rig, slot, in_gap, || match planted {
            Some((plant, _)) => self.planters[0].during(rig, slot, plant, look),
            None => look(),
        })?;
        Ok(Filtering { planted })
    }

    pub fn conclude(
        &self,
        t: &Test<'_>,
        judge: Judge<'_>,
        rig: &Rig,
        (slot, block): (usize, &Stretch),
        Filtering { planted }: Filtering,
    ) -> Result<Filtered> {
        let (buffers, list) = (&rig.slots[slot], &self.lists[slot]);
        let counts: Host<u32> = buffers.queue.read(&self.counts[slot].memory, 0, WORST)?;
        let [listed, undefined, spoiled] =
            [LISTED, UNDEFINED, SPOILED].map(|at| counts.values()[at] as usize);
        if listed > list.len || undefined > block.len() || spoiled > 1 {
            return Ok(Filtered::Unsure);
        }
        if let Some(miss) =
            audit(t, FILTERS, block, counts.view().slice(SPOILED..SPOILED + 1), &[1])
        {
            return Ok(Filtered::Missed(miss));
        }
        let read: Host<Entry> = buffers.queue.read(&list.memory, 0, listed.max(1))?;
        let mut entries = read.values()[..listed].to_vec();

        if let Some((plant, operands)) = planted {
            let (place, word) = ((plant.index % rig.stride) as u64, FIRST_RESULT + plant.result);
            let is_planted = |entry: &&mut Entry| entry[0] == place && entry[word] == plant.bits;
            let Some(entry) = entries.iter_mut().find(is_planted) else {
                let whole: Host<Entry> = buffers.queue.read(&list.memory, 0, list.len)?;
                conclude_with(include_str!("lists.c"), "that a wrong result is listed", || {
                    let (whole, counts) = (whole.view().place(), counts.view().place());
                    format!(
                        "is_listed({whole}, {counts}, {}, {place}, {word}, {:#x})",
                        list.len, plant.bits
                    )
                });
                return Ok(Filtered::Missed(Miss::new(
                    FILTERS,
                    block,
                    "passed a wrong result that was planted",
                )));
            };
            if entry[1] != 1 || entry[2..4] != operands[..2] {
                return Ok(Filtered::Unsure);
            }
            let (size, mut bytes) = (plant.ty.bytes(), [0; 8]);
            let output = &buffers.outputs[plant.result].memory;
            bytes[..size].copy_from_slice(
                buffers.queue.read::<u8>(output, plant.index * size, size)?.values(),
            );
            entry[word] = u64::from_le_bytes(bytes);
        }

        let mut tally = t.parallel(|| tally_of(judge, entries.as_mut_slice()));
        // The exact path may find that some of those listed have no defined result.
        let counted: u64 = entries.iter().map(|entry| entry[1]).sum();
        let defined = ((block.len() - undefined) * rig.forms.len()) as u64;
        tally.checks = (defined + tally.checks).saturating_sub(counted);
        Ok(if tally.is_clean() { Filtered::Clean(tally) } else { Filtered::Unsure })
    }
}

fn tally_of(judge: Judge<'_>, entries: &mut [Entry]) -> Tally {
    // The device lists them in any order, and of equal errors the first is kept.
    entries.par_sort_unstable_by_key(|entry| (entry[1], entry[0], entry[FIRST_RESULT]));
    let of_batch = |entries: &[Entry]| {
        let samples: Vec<Sample> =
            entries.iter().map(|&[_, _, x, y, r, s]| ([x, y, 0], [r, s])).collect();
        let mut tally = Tally::default();
        judge.samples(&samples, entries[0][1], &mut tally);
        tally
    };
    let batches = entries.par_chunk_by(|a, b| a[1] == b[1]).flat_map(|it| it.par_chunks(2 * BATCH));
    batches.map(of_batch).reduce(Tally::default, Tally::merge)
}

/// A value that a result must not have. `kind` chooses one just below or above the bound, or far off.
fn wrong_result(judge: Judge<'_>, operands: Operands, result: usize, kind: usize) -> Option<u64> {
    let (ty, outcomes) = (judge.results[result], judge.model.answer(operands).outcomes);
    let step = |bits: u64, by: i64| ty.with_rank(ty.rank(bits).wrapping_add_signed(by) & ty.mask());
    let bits = match (outcomes.first()?[result], kind) {
        (Span::Between(least, _), 0) => step(least, -1),
        (Span::Between(_, greatest), 1) => step(greatest, 1),
        (Span::Between(..), 2) => ty.quiet_nan(),
        _ => u64::from_ne_bytes([POISON; 8]) & ty.mask(),
    };
    outcomes.iter().all(|outcome| !outcome[result].contains(ty, bits)).then_some(bits)
}

/// With its tables.
fn program(filter: math::Filter, operands: &[Type], results: &[Type]) -> (Source, Vec<u64>) {
    // A buffer cannot be empty.
    let mut functions = Functions { text: String::new(), tables: vec![0] };
    functions.add("arithmetic", arithmetic::<Symbol<u64>>);
    functions.add("share", |[x, y, r, s]: [Symbol<u64>; 4]| {
        let (share, is_defined) = filter.share([x, y, Symbol::from(0)], [r, s]);
        [share, Symbol::<u64>::select(is_defined, 1, 0)]
    });
    let arrays = [("in", operands), ("out", results)].into_iter().flat_map(|(name, types)| {
        let array = move |(k, ty): (usize, &Type)| {
            format!("global const {} *restrict {name}{k}", ty.unsigned().name())
        };
        types.iter().enumerate().map(array)
    });
    let second =
        |types: &[Type], text: &str| if types.len() > 1 { text.to_owned() } else { "0".into() };
    let poison = format!("{:#x}UL", u64::from_ne_bytes([POISON; 8]) & results[0].mask());
    let text = [include_str!("doubles.cl"), &functions.text, include_str!("filter.cl")];
    let source = Source::new(text.concat())
        .define("ARRAYS", arrays.collect::<Vec<String>>().join(", "))
        .define("X(at)", "in0[at]")
        .define("Y(at)", second(operands, "in1[at]"))
        .define("R(at)", "out0[at]")
        .define("S(at)", second(results, "out1[at]"))
        .define("SECOND_POISON", second(results, &poison))
        .define("POISON", poison)
        .define("ACCEPTED", format!("{ACCEPTED:#x}UL"))
        .define("NEGLIGIBLE", format!("{NEGLIGIBLE:#x}UL"))
        .define("RANGE_SHIFT", operands[0].bits() - RANGES.ilog2());
    let numbers = [
        ("LISTED", LISTED),
        ("UNDEFINED", UNDEFINED),
        ("SPOILED", SPOILED),
        ("WORST", WORST),
        ("KNOWN", KNOWN),
        ("RANGES", RANGES),
        ("STEPS", STEPS),
    ];
    (
        numbers.into_iter().fold(source, |source, (name, value)| source.define(name, value)),
        functions.tables,
    )
}

const STEPS: usize = 8;

/// What the filter rests on. The last three change if a compiler contracts or reassociates.
fn arithmetic<W: Word>(operands: [W; 3]) -> [W; STEPS] {
    let [a, b, c] = operands.map(W::Double::from_bits);
    let order = W::Double::select(
        a.lt(b),
        1.0,
        W::Double::select(a.eq(b), 2.0, W::Double::select(a.ge(b), 3.0, 4.0)),
    );
    let values = [order, a + b, a - b, a / b, a.mul_add(b, c), a * b, a * b + c, b - (a + b - a)];
    values.map(|value| W::select(value.is_nan(), Double.quiet_nan(), value.to_bits()))
}

/// The cases of the operators and of `fma` report what is wrong with them.
fn has_sound_arithmetic(t: &Test<'_>, check: &Kernel, tables: &Buffer<u64>) -> Result<bool> {
    let specials = specials::some(Double);
    let crossed = specials.iter().flat_map(|a| specials.iter().map(|b| (*a, *b)));
    let near_one = |n: u64| mix(n) >> 10 | 0.125f64.to_bits();
    let pairs = crossed.chain((0..4096).map(|n| (near_one(n), near_one(!n))));
    let (given, expected): (Vec<[u64; STEPS]>, Vec<[u64; STEPS]>) = t.parallel(|| {
        // The addend leaves just the product's rounding error.
        let operands = pairs.map(|(a, b)| [a, b, (-Double.value(a) * Double.value(b)).to_bits()]);
        operands.map(|[a, b, c]| ([a, b, c, 0, 0, 0, 0, 0], arithmetic([a, b, c]))).unzip()
    });
    let words = t.input(&given)?;
    set_arguments(check, &[tables, &words])?;
    t.queue.launch(check, &NdRange::of(&[given.len()]), &[])?;
    Ok(t.read(&words)?.values() == expected)
}
