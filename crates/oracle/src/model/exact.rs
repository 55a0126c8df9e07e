//! Models that one cheap function gives whole, as those of integer operations.

use super::{Answer, Column, Guess, Model, Operands, Pattern, Span};
use crate::simd::{Simd, vectorised};

struct Exact<F>(F);

/// The model of an operation with one right result. `pattern` gives [`Pattern::bits`] or
/// [`Pattern::UNDEFINED`]; it should be `#[inline(always)]` and free of branches, to be vectorised.
pub fn exact(pattern: impl Fn(Operands) -> Pattern + Send + Sync + 'static) -> Box<dyn Model> {
    Box::new(Exact(pattern))
}

impl<F: Fn(Operands) -> Pattern + Send + Sync> Model for Exact<F> {
    fn answer(&self, operands: Operands) -> Answer {
        match (self.0)(operands) {
            Pattern::UNDEFINED => Answer::default(),
            pattern => Answer::of(Span::bits(pattern.bits)),
        }
    }

    fn guess(&self, simd: Simd, [x, y, z]: &[Column; 3], guesses: &mut [Guess; 2]) {
        let patterns = &mut guesses[0].patterns;
        vectorised(
            simd,
            #[inline(always)]
            || {
                patterns.fill(
                    #[inline(always)]
                    |i| (self.0)([x[i], y[i], z[i]]),
                )
            },
        );
    }
}

struct Stricter<F> {
    customary: Box<dyn Model>,
    is_undefined: F,
}

/// The model `customary`, which only warns of inputs that the specification leaves undefined.
pub fn stricter(
    customary: Box<dyn Model>,
    is_undefined: impl Fn(Operands) -> bool + Send + Sync + 'static,
) -> Box<dyn Model> {
    Box::new(Stricter { customary, is_undefined })
}

impl<F: Fn(Operands) -> bool + Send + Sync> Model for Stricter<F> {
    fn answer(&self, operands: Operands) -> Answer {
        let answer = self.customary.answer(operands);
        match answer.outcomes.first().filter(|_| (self.is_undefined)(operands)) {
            Some([span, _]) => Answer { customary: Some(*span), ..Answer::default() },
            None => answer,
        }
    }

    fn guess(&self, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]) {
        self.customary.guess(simd, operands, guesses);
    }
}
