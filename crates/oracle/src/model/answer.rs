//! What the exact path says of one input.

use smallvec::{SmallVec, smallvec};

use super::Operands;
use crate::{Allowed, Ruler, Scalar, Type};

/// Values of one result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Any,
    Nan,
    /// Bits of the least and the greatest. Minus zero is just below zero.
    Between(u64, u64),
}

impl Span {
    /// These very bits, even of a NaN.
    pub fn bits(bits: u64) -> Span {
        Span::Between(bits, bits)
    }

    /// This value with its sign; for a NaN, any NaN.
    pub fn value(ty: Type, bits: u64) -> Span {
        if ty.is_float() && ty.is_nan(bits) { Span::Nan } else { Span::bits(bits) }
    }

    pub fn either_zero(ty: Type) -> Span {
        Span::Between(ty.sign_bit(), 0)
    }

    pub fn contains(self, ty: Type, bits: u64) -> bool {
        match self {
            Span::Any => true,
            Span::Nan => ty.is_nan(bits),
            Span::Between(least, greatest) => {
                (ty.rank(least)..=ty.rank(greatest)).contains(&ty.rank(bits))
            }
        }
    }

    pub fn typed<T: Scalar>(self) -> Allowed<T> {
        match self {
            Span::Any => Allowed::between(T::with_rank(0), T::with_rank(T::ALL_BITS)),
            Span::Nan => Allowed::nan(),
            Span::Between(least, greatest) => {
                Allowed::between(T::with_bits(least), T::with_bits(greatest))
            }
        }
    }
}

/// The true value of a result that has an error bound.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    pub ruler: Ruler,
    /// In ulps.
    pub bound: f64,
}

/// The default is an input whose result is undefined or left to the implementation.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The results must all fit one of these. An operation with one result has `Any` for the second.
    pub outcomes: SmallVec<[[Span; 2]; 2]>,
    /// What the Khronos suite demands of the first result, where that is more. Others get a warning.
    pub customary: Option<Span>,
    pub measures: [Option<Measure>; 2],
}

impl Answer {
    pub fn of(span: Span) -> Answer {
        Answer::of_both([span, Span::Any])
    }

    pub fn of_both(spans: [Span; 2]) -> Answer {
        Answer { outcomes: smallvec![spans], ..Answer::default() }
    }

    pub fn is_undefined(&self) -> bool {
        self.outcomes.is_empty()
    }

    /// Allows what either allows, and keeps this one's measures.
    pub fn or(mut self, other: Answer) -> Answer {
        if other.is_undefined() || self.is_undefined() {
            return Answer::default();
        }
        self.customary = self.customary.filter(|span| other.customary == Some(*span));
        for outcome in other.outcomes {
            if !self.outcomes.contains(&outcome) {
                self.outcomes.push(outcome);
            }
        }
        self
    }

    /// All that `answer` gives with any of the subnormal operands taken as either zero.
    /// `flushed` has the type of each operand that may be flushed.
    pub fn with_flushed_operands(
        operands: Operands,
        flushed: [Option<Type>; 3],
        answer: impl Fn(Operands) -> Answer,
    ) -> Answer {
        let mut choices: SmallVec<[Operands; 3]> = smallvec![operands];
        for (index, ty) in flushed.into_iter().enumerate() {
            let Some(ty) = ty.filter(|ty| ty.is_subnormal(operands[index])) else { continue };
            for mut choice in choices.clone() {
                for zero in [0, ty.sign_bit()] {
                    choice[index] = zero;
                    choices.push(choice);
                }
            }
        }
        choices.into_iter().map(answer).reduce(Answer::or).expect("the operands are a choice")
    }

    /// The first result that is wrong, if any, and what it may be beside those before it.
    pub fn objection(&self, types: &[Type], results: [u64; 2]) -> Option<(usize, Vec<Span>)> {
        let fitting = |outcome: &[Span; 2]| {
            (0..types.len()).take_while(|&k| outcome[k].contains(types[k], results[k])).count()
        };
        let most = self.outcomes.iter().map(fitting).max().filter(|most| *most < types.len())?;
        let closest = self.outcomes.iter().filter(|outcome| fitting(outcome) == most);
        Some((most, closest.map(|outcome| outcome[most]).collect()))
    }

    /// The error in ulps and the bound, of the result whose error is the larger share of its bound.
    pub fn error(&self, results: [u64; 2]) -> Option<(f64, f64)> {
        let errors = self.measures.iter().zip(results).filter_map(|(measure, result)| {
            measure.map(|measure| (measure.ruler.error(result), measure.bound))
        });
        errors.max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)))
    }
}
