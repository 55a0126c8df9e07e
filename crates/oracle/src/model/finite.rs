//! Relaxed math, and some embedded devices, promise nothing where an infinity or a NaN is involved.

use super::{Answer, BATCH, Column, Guess, Model, Operands, Pattern, Span};
use crate::Type;
use crate::math::Filter;
use crate::number::Word;
use crate::simd::{Simd, vectorised};

struct Finite {
    model: Box<dyn Model>,
    operands: Vec<(usize, Type)>,
    results: Vec<(usize, Type)>,
}

/// Leaves undefined each input that has, or may give, an infinity or a NaN in a type that `lacks` them.
pub fn finite_only(
    model: Box<dyn Model>,
    operands: &[Type],
    results: &[Type],
    lacks: impl Fn(Type) -> bool,
) -> Box<dyn Model> {
    let lacking = |types: &[Type]| -> Vec<(usize, Type)> {
        types.iter().copied().enumerate().filter(|(_, ty)| ty.is_float() && lacks(*ty)).collect()
    };
    let (operands, results) = (lacking(operands), lacking(results));
    if operands.is_empty() && results.is_empty() {
        return model;
    }
    Box::new(Finite { model, operands, results })
}

/// All ones if `bits` are those of a finite value, or else zero.
#[inline(always)]
pub(crate) fn finite_mask<W: Word>(infinity: u64, bits: W) -> W {
    W::select((bits & infinity).eq(infinity), 0, u64::MAX)
}

impl Model for Finite {
    fn answer(&self, operands: Operands) -> Answer {
        if !self.operands.iter().all(|&(index, ty)| ty.is_finite(operands[index])) {
            return Answer::default();
        }
        let is_finite = |outcome: &[Span; 2]| {
            self.results.iter().all(|&(index, ty)| match outcome[index] {
                Span::Any => true,
                Span::Nan => false,
                // A device that rounds toward zero overflows to the greatest value.
                Span::Between(least, greatest) => {
                    ty.magnitude(least).max(ty.magnitude(greatest)) < ty.infinity() - 1
                }
            })
        };
        let answer = self.model.answer(operands);
        if answer.outcomes.iter().all(is_finite) { answer } else { Answer::default() }
    }

    fn guess(&self, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]) {
        self.model.guess(simd, operands, guesses);
        vectorised(
            simd,
            #[inline(always)]
            || {
                let mut kept: Column = [u64::MAX; BATCH];
                for &(index, ty) in &self.operands {
                    let infinity = ty.infinity();
                    (0..BATCH).for_each(|i| kept[i] &= finite_mask(infinity, operands[index][i]));
                }
                for &(index, ty) in &self.results {
                    let (patterns, infinity) = (&guesses[index].patterns, ty.infinity());
                    (0..BATCH).for_each(|i| kept[i] &= finite_mask(infinity, patterns.get(i).bits));
                }
                for guess in guesses {
                    for (i, kept) in kept.iter().enumerate() {
                        let Pattern { bits, care } = guess.patterns.get(i);
                        guess.patterns.set(i, Pattern { bits: bits & kept, care: care & kept });
                    }
                }
            },
        );
    }

    fn filter(&self) -> Option<Filter> {
        let mut filter = self.model.filter()?;
        filter.is_finite_only = true;
        Some(filter)
    }

    fn is_costly(&self) -> bool {
        self.model.is_costly()
    }
}
