//! Steps on single doubles that vectorise.

use crate::whole::ROUNDER;
pub use crate::whole::two_to;

pub const FRACTION_BITS: u32 = 52;

/// The nearest integer to `a * b`, which is under 2^51, and its low bits as an index.
#[inline(always)]
pub fn nearest(a: f64, b: f64) -> (f64, usize) {
    let sum = a.mul_add(b, ROUNDER);
    (sum - ROUNDER, sum.to_bits() as usize)
}

#[inline(always)]
pub fn to_integer(whole: f64) -> i64 {
    (whole + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
}

/// The exponent field of positive `bits`, less its bias.
#[inline(always)]
pub fn exponent(bits: u64) -> f64 {
    f64::from_bits(ROUNDER.to_bits() | bits >> FRACTION_BITS) - (ROUNDER + 1023.0)
}

/// `x` as a signed significand in [1, 2) and an exponent, with no arithmetic on subnormals.
#[inline(always)]
pub fn split(x: f64) -> (f64, f64) {
    let significand =
        |x: f64| f64::from_bits(x.to_bits() & ((1 << FRACTION_BITS) - 1) | 1f64.to_bits());
    let is_subnormal = x.abs() < f64::MIN_POSITIVE;
    let normal = if is_subnormal { significand(x) - 1.0 } else { x.abs() };
    let offset = if is_subnormal { -1022.0 } else { 0.0 };
    (significand(normal).copysign(x), exponent(normal.to_bits()) + offset)
}

/// `x` as a factor whose exponent is at least `floor`, and the exponent of the other factor.
#[inline(always)]
pub fn lift(x: f64, floor: f64) -> (f64, f64) {
    let (significand, exponent) = split(x);
    if exponent < floor { (significand * two_to(floor), exponent - floor) } else { (x, 0.0) }
}

/// Zero in place of an operand whose powers would be subnormal, and so slow.
#[inline(always)]
pub fn flush_tiny(x: f64) -> f64 {
    if x.abs() < two_to(-150.0) { 0.0 } else { x }
}

/// NaN stays NaN.
#[inline(always)]
pub fn at_most(x: f64, limit: f64) -> f64 {
    if x > limit { limit } else { x }
}

/// NaN becomes the limit.
#[inline(always)]
pub fn at_least(x: f64, limit: f64) -> f64 {
    if x > limit { x } else { limit }
}

#[inline(always)]
pub fn is_whole(x: f64) -> bool {
    x == x.trunc()
}

/// The coefficients start with the constant.
#[inline(always)]
pub fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[N - 1];
    for degree in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[degree]);
    }
    sum
}
