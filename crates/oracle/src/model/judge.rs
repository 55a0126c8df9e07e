//! Takes results through a model's filter, and what that doubts through its exact path.

use super::tally::RANGES;
use super::{
    Aligned, BATCH, Class, Column, Flaw, Guess, Model, Near, Patterns, Sample, Sighting, Tally,
    Worst, share_of_bound,
};
use crate::simd::{Simd, vectorised};
use crate::{Type, with_constant_float};

/// A tally of a costly model stops at this many wrong results.
const MOST_COSTLY_WRONG: u64 = 256;

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub model: &'a dyn Model,
    pub operands: &'a [Type],
    pub results: &'a [Type],
    pub simd: Simd,
}

/// What one form of the operation gave for a batch, as it lay in memory.
#[derive(Clone, Copy)]
pub struct Results<'a> {
    pub form: usize,
    /// How many forms gave these very bits.
    pub times: u64,
    /// A bit for each form that it stands for.
    pub forms: u64,
    pub bytes: [&'a [u8]; 2],
}

/// A thread's working memory.
#[repr(C, align(64))]
pub struct Scratch {
    pub operands: [Column; 3],
    results: [Column; 2],
    /// The bits of each error as a share of the bound, which as integers also put NaN last.
    shares: Column,
    guesses: [Guess; 2],
}

impl Scratch {
    pub fn new() -> Box<Scratch> {
        let (zeros, guesses) = ([0; BATCH], Default::default());
        Box::new(Scratch { operands: [zeros; 3], results: [zeros; 2], shares: zeros, guesses })
    }
}

/// The bits of the greatest share of the bound that a filter accepts.
pub const ACCEPTED: u64 = (1.0 - Near::MARGIN).to_bits();
/// An error below this share of the bound is not kept as a worst one.
pub const NEGLIGIBLE: u64 = (1.0f64 / 65536.0).to_bits();
pub(crate) const DOUBTED: u64 = f64::INFINITY.to_bits();

impl Judge<'_> {
    /// Like [`batch`](Self::batch) for the consecutive 32-bit operands from `first` on.
    pub fn in_turn(
        &self,
        scratch: &mut Scratch,
        first: u32,
        place: usize,
        forms: &[Results<'_>],
        tally: &mut Tally,
    ) {
        if !self.accepts_at_a_glance(first, forms, tally) {
            let column = &mut scratch.operands[0];
            vectorised(
                self.simd,
                #[inline(always)]
                || {
                    (0..BATCH).for_each(|i| column[i] = first.wrapping_add(i as u32).into());
                },
            );
            self.batch(scratch, place, forms, tally);
        }
    }

    /// Accepts what `forms` gave for consecutive operands, if a glance finds nothing to look into.
    pub fn accepts_at_a_glance(
        &self,
        first: u32,
        forms: &[Results<'_>],
        tally: &mut Tally,
    ) -> bool {
        let Some(share) = self.model.glance(self.simd, first, forms) else { return false };
        let worst = tally.ranges()[(first >> (32 - RANGES.ilog2())) as usize].share.to_bits();
        let is_plain = share.to_bits() <= worst.clamp(NEGLIGIBLE, ACCEPTED);
        if is_plain {
            let checks = |form: &Results<'_>| form.times * (form.bytes[0].len() / 4) as u64;
            tally.checks += forms.iter().map(checks).sum::<u64>();
        }
        is_plain
    }

    /// Judges operands and results that come from any places, and that `times` forms gave.
    pub fn samples(&self, samples: &[Sample], times: u64, tally: &mut Tally) {
        let mut scratch = Scratch::new();
        let mut arrays = Aligned([[0u8; 8 * BATCH]; 2]);
        for batch in samples.chunks(BATCH) {
            for (i, (operands, results)) in batch.iter().enumerate() {
                scratch.operands.iter_mut().zip(operands).for_each(|(column, x)| column[i] = *x);
                for ((array, ty), result) in arrays.0.iter_mut().zip(self.results).zip(results) {
                    let size = ty.bytes();
                    array[i * size..][..size].copy_from_slice(&result.to_le_bytes()[..size]);
                }
            }
            let size = |k: usize| self.results.get(k).map_or(0, |ty| ty.bytes());
            let bytes = [0, 1].map(|k| &arrays.0[k][..batch.len() * size(k)]);
            self.batch(&mut scratch, 0, &[Results { form: 0, times, forms: 1, bytes }], tally);
        }
    }

    /// Judges what each of `forms` gave for the operands in `scratch`, which are at `place` onward.
    pub fn batch(
        &self,
        scratch: &mut Scratch,
        place: usize,
        forms: &[Results<'_>],
        tally: &mut Tally,
    ) {
        self.model.guess(self.simd, &scratch.operands, &mut scratch.guesses);
        let len = forms[0].bytes[0].len() / self.results[0].bytes();
        let defined = self.count_defined(&scratch.guesses, len);
        for form in forms {
            tally.checks += form.times * defined;
            if self.all_match(&scratch.guesses, form) {
                continue;
            }
            let greatest = self.screen(scratch, form, len);
            if greatest > ACCEPTED {
                self.examine(scratch, place, form, len, tally);
            }
            if greatest > NEGLIGIBLE
                && scratch.guesses[0].has_near
                && !scratch.guesses[0].near.is_limit
            {
                self.keep_worst(scratch, len, greatest, tally);
            }
        }
    }

    fn count_defined(&self, guesses: &[Guess; 2], len: usize) -> u64 {
        let (first, last) = (&guesses[0].patterns, &guesses[self.results.len() - 1].patterns);
        let is_defined = |i: usize| {
            first.get(i).bits | first.get(i).care | last.get(i).bits | last.get(i).care != 0
        };
        vectorised(
            self.simd,
            #[inline(always)]
            || (0..len.min(BATCH)).map(|i| u64::from(is_defined(i))).sum(),
        )
    }

    /// The usual case of an exact operation, which needs no shares.
    fn all_match(&self, guesses: &[Guess; 2], form: &Results<'_>) -> bool {
        #[inline(always)]
        fn of<T: bytemuck::Pod + Into<u64>>(patterns: &Patterns, bytes: &[u8]) -> bool {
            let results = bytemuck::cast_slice::<u8, T>(bytes).iter().zip(0..BATCH);
            results.fold(0, |any, (result, i)| {
                any | ((*result).into() & patterns.get(i).care ^ patterns.get(i).bits)
            }) == 0
        }
        let matches = |((ty, guess), bytes): ((&Type, &Guess), &[u8])| {
            !guess.has_near
                && vectorised(
                    self.simd,
                    #[inline(always)]
                    || match ty.bytes() {
                        1 => of::<u8>(&guess.patterns, bytes),
                        2 => of::<u16>(&guess.patterns, bytes),
                        4 => of::<u32>(&guess.patterns, bytes),
                        _ => of::<u64>(&guess.patterns, bytes),
                    },
                )
        };
        self.results.iter().zip(guesses).zip(form.bytes).all(matches)
    }

    /// Fills the results and the shares, and returns the greatest share.
    fn screen(&self, scratch: &mut Scratch, form: &Results<'_>, len: usize) -> u64 {
        let Scratch { results, shares, guesses, .. } = scratch;
        vectorised(
            self.simd,
            #[inline(always)]
            || {
                shares.fill(0);
                for (index, ty) in self.results.iter().enumerate() {
                    widen(*ty, form.bytes[index], &mut results[index]);
                    raise_shares(*ty, &guesses[index], &results[index], shares);
                }
                shares[..len].iter().fold(0, |greatest, share| greatest.max(*share as i64)) as u64
            },
        )
    }

    /// Judges the doubted results exactly, and puts their true shares in place.
    fn examine(
        &self,
        scratch: &mut Scratch,
        place: usize,
        form: &Results<'_>,
        len: usize,
        tally: &mut Tally,
    ) {
        for i in 0..len {
            if scratch.shares[i] <= ACCEPTED {
                continue;
            }
            scratch.shares[i] = 0;
            if self.model.is_costly() && tally.wrong >= MOST_COSTLY_WRONG {
                tally.gave_up = true;
                tally.checks -= form.times;
                continue;
            }
            let Worst { operands, results, .. } = scratch.at(i);
            let sighting = Sighting { form: form.form, place: place + i, operands, results };
            let answer = self.model.answer(operands);
            let objection = answer.objection(self.results, results);
            let is_wrong = objection.is_some();
            if let Some((result, allowed)) = objection {
                let is_special = self.operands.iter().zip(operands).any(|(ty, x)| ty.is_special(x));
                let flaw = Flaw::of(self.results[result], results[result], &allowed);
                let class = Class { forms: form.forms, is_special, flaw };
                *tally.wrong_classes.entry(class).or_default() += form.times;
                tally.add_wrong(sighting, form.times);
            } else if answer
                .customary
                .is_some_and(|span| !span.contains(self.results[0], results[0]))
            {
                tally.unusual += form.times;
                tally.first_unusual.get_or_insert(sighting);
            } else if answer.is_undefined() && answer.customary.is_none() {
                tally.checks -= form.times;
            }
            let share = answer.error(results).map_or(0.0, |(ulps, bound)| ulps / bound);
            // An allowed result beyond the bound was flushed.
            if share.is_finite() && (is_wrong || share <= 1.0) {
                scratch.shares[i] = share.to_bits();
            }
        }
    }

    fn keep_worst(&self, scratch: &Scratch, len: usize, greatest: u64, tally: &mut Tally) {
        let (ranges, shift) = (tally.ranges(), self.operands[0].bits() - RANGES.ilog2());
        let operands = &scratch.operands[0][..len];
        let range = |operand: u64| (operand >> shift) as usize % RANGES;
        let is_worse = |ranges: &[Worst; RANGES], operand: u64, share: u64| {
            share.max(NEGLIGIBLE) > ranges[range(operand)].share.to_bits().max(NEGLIGIBLE)
        };
        // A batch seldom holds a new worst, and the inputs of a sweep are neighbours.
        let has_worse = vectorised(
            self.simd,
            #[inline(always)]
            || match range(operands.iter().fold(0, |differing, x| differing | (x ^ operands[0]))) {
                0 => is_worse(ranges, operands[0], greatest),
                _ => operands
                    .iter()
                    .zip(&scratch.shares)
                    .fold(false, |any, (operand, share)| any | is_worse(ranges, *operand, *share)),
            },
        );
        for (i, operand) in operands.iter().enumerate().take_while(|_| has_worse) {
            if is_worse(ranges, *operand, scratch.shares[i]) {
                ranges[range(*operand)] = scratch.at(i);
            }
        }
    }
}

impl Scratch {
    /// Fills one operand's column from its values as they lie in memory.
    pub fn load(&mut self, simd: Simd, operand: usize, ty: Type, bytes: &[u8]) {
        let column = &mut self.operands[operand];
        vectorised(
            simd,
            #[inline(always)]
            || widen(ty, bytes, column),
        );
    }

    fn at(&self, i: usize) -> Worst {
        Worst {
            share: f64::from_bits(self.shares[i]),
            operands: self.operands.each_ref().map(|column| column[i]),
            results: self.results.each_ref().map(|column| column[i]),
        }
    }
}

#[inline(always)]
fn widen(ty: Type, bytes: &[u8], column: &mut Column) {
    #[inline(always)]
    fn from<T: bytemuck::Pod + Into<u64>>(bytes: &[u8], column: &mut Column) {
        for (wide, value) in column.iter_mut().zip(bytemuck::cast_slice::<u8, T>(bytes)) {
            *wide = (*value).into();
        }
    }
    match ty.bytes() {
        1 => from::<u8>(bytes, column),
        2 => from::<u16>(bytes, column),
        4 => from::<u32>(bytes, column),
        _ => from::<u64>(bytes, column),
    }
}

#[inline(always)]
fn raise_shares(ty: Type, guess: &Guess, results: &Column, shares: &mut Column) {
    let Guess { patterns, others, near, .. } = guess;
    let raise = |share: &mut u64, is_accepted: bool, otherwise: u64| {
        *share = (*share as i64).max(if is_accepted { 0 } else { otherwise as i64 }) as u64;
    };
    if guess.has_near {
        with_constant_float!(ty, TYPE => for i in 0..BATCH {
            let near = [near.high[i], near.low[i], near.scale[i], near.weight[i]];
            let share = share_of_bound(TYPE, results[i], near);
            raise(&mut shares[i], patterns.get(i).accepts(results[i]), share);
        })
    } else if guess.has_others {
        for i in 0..BATCH {
            let is_accepted =
                patterns.get(i).accepts(results[i]) | others.get(i).accepts(results[i]);
            raise(&mut shares[i], is_accepted, DOUBTED);
        }
    } else {
        for i in 0..BATCH {
            raise(&mut shares[i], patterns.get(i).accepts(results[i]), DOUBTED);
        }
    }
}
