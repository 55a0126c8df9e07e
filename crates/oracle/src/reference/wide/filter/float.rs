//! Steps on single doubles that vectorise.

use crate::number::{Double, Word};
use crate::whole::ROUNDER;
pub use crate::whole::two_to;

pub const FRACTION_BITS: u64 = 52;

/// The nearest integer to `a * b`, which is under 2^51, and its low bits as an index.
#[inline(always)]
pub fn nearest<F: Double>(a: F, b: f64) -> (F, F::Word) {
    let sum = a.mul_add(b, ROUNDER);
    (sum - ROUNDER, sum.to_bits())
}

/// The bits of an `i64`.
#[inline(always)]
pub fn to_integer<F: Double>(whole: F) -> F::Word {
    (whole + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// The exponent field of positive `bits`, less its bias.
#[inline(always)]
pub fn exponent<F: Double>(bits: F::Word) -> F {
    F::from_bits((bits >> FRACTION_BITS) | ROUNDER.to_bits()) - (ROUNDER + 1023.0)
}

#[inline(always)]
fn significand<F: Double>(x: F) -> F {
    F::from_bits(x.to_bits() & ((1u64 << FRACTION_BITS) - 1) | 1f64.to_bits())
}

/// `x` as a signed significand in [1, 2) and an exponent, with no arithmetic on subnormals.
#[inline(always)]
pub fn split<F: Double>(x: F) -> (F, F) {
    let is_subnormal = x.abs().lt(f64::MIN_POSITIVE);
    let normal = F::select(is_subnormal, significand(x) - 1.0, x.abs());
    let offset = F::select(is_subnormal, -1022.0, 0.0);
    (significand(normal).copysign(x), exponent::<F>(normal.to_bits()) + offset)
}

/// `x` as a factor whose exponent is at least `floor`, and the exponent of the other factor.
#[inline(always)]
pub fn lift<F: Double>(x: F, floor: f64) -> (F, F) {
    let (significand, exponent) = split(x);
    let is_low = exponent.lt(floor);
    (F::select(is_low, significand * two_to(floor), x), F::select(is_low, exponent - floor, 0.0))
}

/// Zero in place of an operand whose powers would be subnormal, and so slow.
#[inline(always)]
pub fn flush_tiny<F: Double>(x: F) -> F {
    F::select(x.abs().lt(two_to(-150.0)), 0.0, x)
}

/// The coefficients start with the constant.
#[inline(always)]
pub fn polynomial<F: Double, C: Into<F> + Copy, const N: usize>(x: F, coefficients: [C; N]) -> F {
    let mut sum: F = coefficients[N - 1].into();
    for degree in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[degree]);
    }
    sum
}
