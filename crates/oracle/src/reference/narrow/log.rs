//! The logarithm, and the inverse hyperbolic functions.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG10_2};

use super::lanes::{polynomial, to_double};

/// log2((1 + s) / (1 - s)) / s, for s² from 0 to 0.0295, to 2^-45. `pow` needs that much.
const SERIES: [f64; 6] = [
    2.8853900817778495,
    0.96179669411429,
    0.5770779420178984,
    0.412209293900603,
    0.31990375397287574,
    0.28293105400823265,
];

/// log2(offset + x), for a positive sum and an offset of 0 or 1. The sum is not rounded.
#[inline(always)]
fn log2_of_sum(offset: f64, x: f64) -> f64 {
    // The power of two that is within a factor of √2.
    let exponent =
        (offset + x).to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let power = f64::from_bits(exponent << 52);
    let s = (x + (offset - power)) / (x + (offset + power));
    s.mul_add(polynomial(s * s, &SERIES), to_double(exponent) - 1023.0)
}

#[inline(always)]
pub fn log2_of_positive(x: f64) -> f64 {
    // Adding this zero, unlike the other, is no operation.
    log2_of_sum(-0.0, x)
}

#[inline(always)]
fn log1p_above_pole(x: f64) -> f64 {
    LN_2 * log2_of_sum(1.0, x)
}

#[inline(always)]
pub fn log2(x: f64) -> f64 {
    let value = log2_of_positive(x);
    if x < 0.0 { f64::NAN } else { value }
}

#[inline(always)]
pub fn log(x: f64) -> f64 {
    LN_2 * log2(x)
}

#[inline(always)]
pub fn log10(x: f64) -> f64 {
    LOG10_2 * log2(x)
}

#[inline(always)]
pub fn log1p(x: f64) -> f64 {
    let value = log1p_above_pole(x);
    let outside = if x == -1.0 { f64::NEG_INFINITY } else { f64::NAN };
    if x > -1.0 { value } else { outside }
}

#[inline(always)]
pub fn asinh(x: f64) -> f64 {
    let square = x * x;
    log1p_above_pole(x.abs() + square / (1.0 + (1.0 + square).sqrt())).copysign(x)
}

#[inline(always)]
pub fn acosh(x: f64) -> f64 {
    let value = log1p_above_pole((x - 1.0) + x.mul_add(x, -1.0).sqrt());
    if x < 1.0 { f64::NAN } else { value }
}

#[inline(always)]
pub fn atanh(x: f64) -> f64 {
    let size = x.abs();
    let value = 0.5 * log1p_above_pole(2.0 * size / (1.0 - size));
    let outside = if size == 1.0 { f64::INFINITY } else { f64::NAN };
    (if size < 1.0 { value } else { outside }).copysign(x)
}
