//! The logarithm, and the inverse hyperbolic functions.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG10_2};

use super::lanes::polynomial;
use crate::number::{Double, Word};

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
fn log2_of_sum<F: Double>(offset: f64, x: F) -> F {
    let offset = F::from(offset);
    // The power of two that is within a factor of √2.
    let exponent =
        (offset + x).to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let power = F::from_bits(exponent << 52);
    let s = (x + (offset - power)) / (x + (offset + power));
    s.mul_add(polynomial(s * s, &SERIES), F::from_integer(exponent) - 1023.0)
}

#[inline(always)]
pub fn log2_of_positive<F: Double>(x: F) -> F {
    // Adding this zero, unlike the other, is no operation.
    log2_of_sum(-0.0, x)
}

#[inline(always)]
fn log1p_above_pole<F: Double>(x: F) -> F {
    log2_of_sum(1.0, x) * LN_2
}

#[inline(always)]
pub fn log2<F: Double>(x: F) -> F {
    F::select(x.lt(0.0), f64::NAN, log2_of_positive(x))
}

#[inline(always)]
pub fn log<F: Double>(x: F) -> F {
    log2(x) * LN_2
}

#[inline(always)]
pub fn log10<F: Double>(x: F) -> F {
    log2(x) * LOG10_2
}

#[inline(always)]
pub fn log1p<F: Double>(x: F) -> F {
    let outside = F::select(x.eq(-1.0), f64::NEG_INFINITY, f64::NAN);
    F::select(x.gt(-1.0), log1p_above_pole(x), outside)
}

#[inline(always)]
pub fn asinh<F: Double>(x: F) -> F {
    let square = x * x;
    log1p_above_pole(x.abs() + square / ((square + 1.0).sqrt() + 1.0)).copysign(x)
}

#[inline(always)]
pub fn acosh<F: Double>(x: F) -> F {
    F::select(x.lt(1.0), f64::NAN, log1p_above_pole((x - 1.0) + x.mul_add(x, -1.0).sqrt()))
}

#[inline(always)]
pub fn atanh<F: Double>(x: F) -> F {
    let size = x.abs();
    let value = log1p_above_pole(size * 2.0 / (F::from(1.0) - size)) * 0.5;
    let outside = F::select(size.eq(1.0), f64::INFINITY, f64::NAN);
    F::select(size.lt(1.0), value, outside).copysign(x)
}
