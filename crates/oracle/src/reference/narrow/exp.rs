//! The exponential, and the hyperbolic functions.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E};

use super::lanes::{ROUNDER, polynomial};

/// (2^r - 1) / r on ±1/2, to 2^-43.
const SERIES: [f64; 9] = [
    LN_2,
    0.2402265069581299,
    0.055504108664760424,
    0.009618129159402558,
    0.0013333558179043112,
    0.00015403455852453838,
    1.525268684626772e-05,
    1.3255224878668817e-06,
    1.0203121063391729e-07,
];

/// 2^x as `scale * (1 + excess)`, saturated at 2^±300.
#[inline(always)]
fn scale_and_excess(x: f64) -> (f64, f64) {
    let x = x.clamp(-300.0, 300.0);
    let rounded = x + (ROUNDER + 1023.0);
    let reduced = x - (rounded - (ROUNDER + 1023.0));
    (f64::from_bits(rounded.to_bits() << 52), reduced * polynomial(reduced, &SERIES))
}

#[inline(always)]
pub fn exp2(x: f64) -> f64 {
    let (scale, excess) = scale_and_excess(x);
    scale.mul_add(excess, scale)
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    exp2(x * LOG2_E)
}

#[inline(always)]
pub fn exp10(x: f64) -> f64 {
    exp2(x * LOG2_10)
}

#[inline(always)]
pub fn expm1(x: f64) -> f64 {
    let (scale, excess) = scale_and_excess(x * LOG2_E);
    scale.mul_add(excess, scale - 1.0)
}

#[inline(always)]
pub fn sinh(x: f64) -> f64 {
    let excess = expm1(x.abs());
    (0.5 * (excess + excess / (excess + 1.0))).copysign(x)
}

#[inline(always)]
pub fn cosh(x: f64) -> f64 {
    let power = exp(x);
    power.mul_add(0.5, 0.5 / power)
}

#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    let excess = expm1(2.0 * x);
    excess / (excess + 2.0)
}
