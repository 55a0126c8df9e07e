//! Has the oracle judge a block's results, on all of a case's cores.

use std::ops::Range;

use harness::cl::View;
use harness::oracle::Type;
use harness::oracle::model::{BATCH, Judge, Results, Scratch, Tally, Worst};
use rayon::prelude::*;

use super::Form;
use super::inputs::{Inputs, Stretch};
use super::memory::prefetch;

/// What one form gave for a block.
pub struct Fetched<'a> {
    pub form: &'a Form,
    /// How many forms gave these very bits.
    pub times: u64,
    /// Their widths.
    pub widths: Vec<usize>,
    /// The bytes of each result.
    pub views: Vec<View<'a, u8>>,
}

/// The host's own copy of a block's operands.
pub enum Operands<'a> {
    /// The device has made its own, so they are made again, a batch at a time.
    Derived(&'a Inputs<'a>, &'a Stretch),
    /// The bytes of each operand.
    Stored(Vec<&'a [u8]>),
}

pub fn results<'v>(form: usize, times: u64, views: &[View<'v, u8>]) -> Results<'v> {
    Results {
        form,
        times,
        forms: 1 << form,
        bytes: [0, 1].map(|k| views.get(k).map_or(&[][..], View::values)),
    }
}

/// `known` are the worst errors so far. It must be called on the case's threads.
pub fn tally(
    judge: Judge<'_>,
    known: &[Worst],
    len: usize,
    operands: &Operands<'_>,
    forms: &[Results<'_>],
) -> Tally {
    let start = || (Scratch::new(), Vec::new(), Tally { worst: known.into(), ..Tally::default() });
    let batches = (0..len.div_ceil(BATCH)).into_par_iter().with_min_len(64);
    let judged = batches.fold(start, |(mut scratch, mut distinct, mut tally), batch| {
        let places = batch * BATCH..len.min((batch + 1) * BATCH);
        find_distinct(judge.results, forms, &places, &mut distinct);
        match operands {
            Operands::Derived(inputs, block) if inputs.counts_in(block) => {
                let first = (block.indices.start + places.start as u64) as u32;
                judge.in_turn(&mut scratch, first, places.start, &distinct, &mut tally);
            }
            Operands::Derived(inputs, block) => {
                inputs.fill(block, places.start, &mut scratch.operands);
                judge.batch(&mut scratch, places.start, &distinct, &mut tally);
            }
            Operands::Stored(arrays) => {
                for (k, (ty, array)) in judge.operands.iter().zip(arrays).enumerate() {
                    scratch.load(judge.simd, k, *ty, piece(array, *ty, &places));
                }
                judge.batch(&mut scratch, places.start, &distinct, &mut tally);
            }
        }
        (scratch, distinct, tally)
    });
    judged.map(|(_, _, tally)| tally).reduce(Tally::default, Tally::merge)
}

/// The forms' results at `places`. Equal bits need no second judging.
fn find_distinct<'v>(
    types: &[Type],
    forms: &[Results<'v>],
    places: &Range<usize>,
    distinct: &mut Vec<Results<'v>>,
) {
    distinct.clear();
    for form in forms {
        let mut bytes = form.bytes;
        for (bytes, ty) in bytes.iter_mut().zip(types) {
            *bytes = piece(bytes, *ty, places);
        }
        match distinct
            .iter_mut()
            .find(|earlier| earlier.bytes[..types.len()] == bytes[..types.len()])
        {
            Some(earlier) => {
                earlier.times += form.times;
                earlier.forms |= form.forms;
            }
            None => distinct.push(Results { bytes, ..*form }),
        }
    }
}

/// The values at `places`. Memory is read in bursts, between which a processor's own prefetching
/// stops, so this also asks for a later batch.
fn piece<'v>(array: &'v [u8], ty: Type, places: &Range<usize>) -> &'v [u8] {
    let (piece, later) = array[places.start * ty.bytes()..].split_at(places.len() * ty.bytes());
    let next = later.get(piece.len()..2 * piece.len()).unwrap_or_default();
    // Unoptimised, the asking takes a third of a sweep.
    if !cfg!(debug_assertions) {
        next.chunks(64).for_each(prefetch);
    }
    piece
}
