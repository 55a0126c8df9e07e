//! The gamma function.

use std::f64::consts::{LOG2_E, PI};

use super::exp::exp2;
use super::lanes::polynomial;
use super::log::log2_of_positive;
use super::sin::sinpi;
use crate::number::Double;

/// x! exp(x) / (x + 1)^(x + 1/2), in t = 1 / (x + 1), for x from 0 to 55, to 2^-38.5.
const STIRLING: [f64; 12] = [
    0.9221370089000454,
    0.0768447502795187,
    0.0032018836524497093,
    -0.002472954383491927,
    -0.00020664483905859454,
    0.0006850240522103356,
    0.0002531539987231586,
    -0.0011661482714983692,
    0.001259679214556675,
    -0.0007480152417293297,
    0.00024860249495567345,
    -3.6339858113354746e-05,
];

/// The next term is about x.
#[inline(always)]
pub fn near_zero(x: f64) -> f64 {
    const EULER: f64 = 0.5772156649015329;
    1.0 / x - EULER
}

#[inline(always)]
pub fn tgamma<F: Double>(x: F) -> F {
    // 55! is past 2^240.
    let size = x.abs().at_most(55.0);
    let exponent = (size + 0.5).mul_add(log2_of_positive(size + 1.0), size * -LOG2_E);
    let factorial = exp2(exponent) * polynomial(F::from(1.0) / (size + 1.0), &STIRLING);
    // Euler's reflection.
    let (sine, is_reflected) = (sinpi(x), x.lt(0.0));
    let numerator = F::select(sine.eq(0.0), f64::NAN, PI);
    F::select(is_reflected, numerator, factorial) / F::select(is_reflected, sine * factorial, size)
}
