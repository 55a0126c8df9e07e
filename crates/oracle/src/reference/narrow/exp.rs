//! The exponential, and the hyperbolic functions.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E};

use super::lanes::{ROUNDER, polynomial};
use crate::number::Double;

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
fn scale_and_excess<F: Double>(x: F) -> (F, F) {
    let x = x.clamp(-300.0, 300.0);
    let rounded = x + (ROUNDER + 1023.0);
    let reduced = x - (rounded - (ROUNDER + 1023.0));
    (F::from_bits(rounded.to_bits() << 52), reduced * polynomial(reduced, &SERIES))
}

#[inline(always)]
pub fn exp2<F: Double>(x: F) -> F {
    let (scale, excess) = scale_and_excess(x);
    scale.mul_add(excess, scale)
}

#[inline(always)]
pub fn exp<F: Double>(x: F) -> F {
    exp2(x * LOG2_E)
}

#[inline(always)]
pub fn exp10<F: Double>(x: F) -> F {
    exp2(x * LOG2_10)
}

#[inline(always)]
pub fn expm1<F: Double>(x: F) -> F {
    let (scale, excess) = scale_and_excess(x * LOG2_E);
    scale.mul_add(excess, scale - 1.0)
}

#[inline(always)]
pub fn sinh<F: Double>(x: F) -> F {
    let excess = expm1(x.abs());
    ((excess + excess / (excess + 1.0)) * 0.5).copysign(x)
}

#[inline(always)]
pub fn cosh<F: Double>(x: F) -> F {
    let power = exp(x);
    power.mul_add(0.5, F::from(0.5) / power)
}

#[inline(always)]
pub fn tanh<F: Double>(x: F) -> F {
    let excess = expm1(x * 2.0);
    excess / (excess + 2.0)
}
