//! What a filter says of a batch of inputs.

use super::{BATCH, Column};
use crate::Type;
use crate::number::{Double, Word};

/// Accepts a result whose bits under `care` are `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern<W = u64> {
    pub bits: W,
    pub care: W,
}

impl Pattern {
    /// The result is neither judged nor counted.
    pub const UNDEFINED: Pattern = Pattern { bits: 0, care: 0 };
    /// Accepts nothing, which leaves the result to the exact path.
    pub const DOUBT: Pattern = Pattern { bits: 1, care: 0 };

    /// The low bits, as many as `ty` has.
    #[inline(always)]
    pub fn bits(ty: Type, bits: u64) -> Pattern {
        Pattern { bits: bits & ty.mask(), care: ty.mask() }
    }

    /// Any quiet NaN.
    #[inline(always)]
    pub fn nan(ty: Type) -> Pattern {
        Pattern { bits: ty.quiet_nan(), care: ty.quiet_nan() }
    }

    /// A floating-point value with its sign; for a NaN, any quiet NaN.
    #[inline(always)]
    pub fn float(ty: Type, bits: u64) -> Pattern {
        Pattern::select(ty.is_nan(bits), Pattern::nan(ty), Pattern::bits(ty, bits))
    }

    #[inline(always)]
    pub fn either_zero(ty: Type) -> Pattern {
        Pattern { bits: 0, care: ty.sign_bit() - 1 }
    }
}

impl<W: Word> Pattern<W> {
    #[inline(always)]
    pub fn of(constant: Pattern) -> Pattern<W> {
        Pattern { bits: W::from(constant.bits), care: W::from(constant.care) }
    }

    /// An `if` that vectorises.
    #[inline(always)]
    pub fn select(condition: W::Truth, then: Pattern<W>, otherwise: Pattern<W>) -> Pattern<W> {
        Pattern {
            bits: W::select(condition, then.bits, otherwise.bits),
            care: W::select(condition, then.care, otherwise.care),
        }
    }

    #[inline(always)]
    pub fn accepts(self, result: W) -> W::Truth {
        (result & self.care).eq(self.bits)
    }
}

#[repr(align(64))]
pub struct Patterns {
    bits: Column,
    care: Column,
}

impl Patterns {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Pattern {
        Pattern { bits: self.bits[index], care: self.care[index] }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, pattern: Pattern) {
        (self.bits[index], self.care[index]) = (pattern.bits, pattern.care);
    }

    #[inline(always)]
    pub fn fill(&mut self, pattern: impl Fn(usize) -> Pattern) {
        for index in 0..BATCH {
            self.set(index, pattern(index));
        }
    }
}

/// True values, for a function with an error bound. A result's error, as a share of the bound, is
/// `|result * scale - high - low| * weight`, to within [`Near::MARGIN`].
#[repr(align(64))]
pub struct Near {
    pub high: Column<f64>,
    /// These two serve `double` alone; for other types they count as zero and one.
    pub low: Column<f64>,
    pub scale: Column<f64>,
    /// NaN where the value is not known.
    pub weight: Column<f64>,
    /// Whether these are mere limits, from which no error is to be reported.
    pub is_limit: bool,
}

impl Near {
    /// Twice what the filters' errors come to, with bounds of half an ulp of a float, or two of a double.
    pub const MARGIN: f64 = 1.0 / 512.0;
}

/// The bits of a result's error as a share of the bound, from one place of each column of [`Near`].
/// As integers they also put NaN last.
#[inline(always)]
pub(crate) fn share_of_bound<F: Double>(ty: Type, result: F::Word, near: [F; 4]) -> F::Word {
    let (value, [high, low, scale, weight]) = (result.value_as(ty), near);
    let offset = if ty == Type::Double { value * scale - high - low } else { value - high };
    (offset * weight).abs().to_bits()
}

/// For one result. A model always fills `patterns`, and sets the flags of the rest that it fills.
pub struct Guess {
    pub patterns: Patterns,
    pub has_others: bool,
    /// A second pattern for each input, where there is one result and no `near`.
    pub others: Patterns,
    pub has_near: bool,
    pub near: Near,
}

impl Default for Guess {
    fn default() -> Guess {
        let (patterns, zeros) = (|| Patterns { bits: [1; BATCH], care: [0; BATCH] }, [0.0; BATCH]);
        Guess {
            patterns: patterns(),
            has_others: false,
            others: patterns(),
            has_near: false,
            near: Near { high: zeros, low: zeros, scale: zeros, weight: zeros, is_limit: false },
        }
    }
}
