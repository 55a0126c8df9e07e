//! The models of the integer operators and built-ins.

mod builtin;
mod operator;
#[cfg(test)]
mod tests;

pub use builtin::{Builtin, dot};
pub use operator::{Operator, promoted};

use crate::Type;
use crate::model::{Answer, Column, Guess, Model, Operands, Pattern};
use crate::simd::Simd;

/// An integer type as plain numbers, so that one loop without branches serves all eight.
#[derive(Clone, Copy)]
pub struct Format {
    pub bits: u64,
    pub mask: u64,
    /// Zero in an unsigned type. These are also the bits of the least value.
    pub sign: u64,
}

impl Format {
    pub fn of(ty: Type) -> Format {
        let sign = if ty.is_signed_integer() { ty.sign_bit() } else { 0 };
        Format { bits: ty.bits().into(), mask: ty.mask(), sign }
    }

    /// The low bits of `x`, extended to 64 as the type's values are.
    #[inline(always)]
    pub fn extend(self, x: u64) -> u64 {
        self.rank(x & self.mask).wrapping_sub(self.sign)
    }

    /// The bits of the greatest value.
    #[inline(always)]
    pub fn greatest(self) -> u64 {
        self.mask ^ self.sign
    }

    /// How many values are less than `x`.
    #[inline(always)]
    pub fn rank(self, x: u64) -> u64 {
        x ^ self.sign
    }

    #[inline(always)]
    pub fn value(self, x: u64) -> i128 {
        i128::from(self.rank(x)) - i128::from(self.sign)
    }

    /// All bits set if `x` is negative, or else none.
    #[inline(always)]
    fn sign_fill(self, x: u64) -> u64 {
        u64::from(x & self.sign != 0).wrapping_neg()
    }

    #[inline(always)]
    fn magnitude(self, x: u64) -> u64 {
        negated_if(self.sign_fill(x), self.extend(x))
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(self.value(self.sign), self.value(self.greatest()))
    }

    #[inline(always)]
    fn wrap(self, bits: u64) -> Pattern {
        Pattern { bits: bits & self.mask, care: self.mask }
    }

    /// As in a vector, where true has all bits set.
    #[inline(always)]
    pub(crate) fn truth(self, holds: bool) -> Pattern {
        self.wrap(u64::from(holds).wrapping_neg())
    }
}

#[inline(always)]
fn negated_if(fill: u64, x: u64) -> u64 {
    (x ^ fill).wrapping_sub(fill)
}

/// [`exact`](crate::model::exact), with the closure inlined into its loop.
macro_rules! inlined {
    (|$operands:pat_param| $pattern:expr) => {
        $crate::model::exact(
            #[inline(always)]
            move |$operands| $pattern,
        )
    };
}
pub(crate) use inlined;

struct Unfiltered<F>(F);

/// A model with the exact path alone, for cases of a few million inputs at most.
pub fn unfiltered(answer: impl Fn(Operands) -> Answer + Send + Sync + 'static) -> Box<dyn Model> {
    Box::new(Unfiltered(answer))
}

impl<F: Fn(Operands) -> Answer + Send + Sync> Model for Unfiltered<F> {
    fn answer(&self, operands: Operands) -> Answer {
        (self.0)(operands)
    }

    fn guess(&self, _: Simd, _: &[Column; 3], guesses: &mut [Guess; 2]) {
        guesses.iter_mut().for_each(|guess| guess.patterns.fill(|_| Pattern::DOUBT));
    }
}
