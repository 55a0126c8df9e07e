//! The gamma function, by Stirling's series.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::super::precise::special::STIRLING;
use super::block::{Block, Operands, lifted, pass};
use super::exp::exp_of;
use super::float::{at_most, is_whole, polynomial};
use super::log::log_of;
use super::pair::{ONE, PI, Pair, THIRD};
use super::sine::{half_turns, sin};
use crate::simd::Simd;

/// Smaller magnitudes are raised by this much, so that the series reaches 2^-69.
const RAISE: f64 = 10.0;

/// Gamma is far out of range here, and so is its reflection.
const LIMIT: f64 = 250.0;

/// Under 2^this, gamma is as good as `1 / x`.
const POLE: f64 = -80.0;

/// ln √(2π), and the coefficients of the series after the first, which is a twelfth.
static CONSTANTS: LazyLock<(Pair, [f64; 11])> = LazyLock::new(|| {
    (((Big::pi() * 2.0).ln() / 2.0).into(), std::array::from_fn(|k| STIRLING[k + 1].to_f64()))
});

#[inline(always)]
fn magnitude(x: f64) -> f64 {
    at_most(x.abs(), LIMIT)
}

pub fn gamma(simd: Simd, x: &Operands) -> Block {
    let lifted = lifted(simd, x, POLE);
    let raised = pass!(simd, |i| {
        let z = magnitude(lifted.high[i]);
        (Pair::sum(z, if z < RAISE { RAISE } else { 0.0 }), 0.0)
    });
    // z (z + 1) ... (z + 9), with the factors paired from both ends.
    let rising = pass!(simd, |i| {
        let z = magnitude(lifted.high[i]);
        let ends = Pair::sum(z, 9.0) * z;
        let product = (ends * (ends + 8.0)) * ((ends + 14.0) * (ends + 18.0)) * (ends + 20.0);
        (product.unless(z >= RAISE, ONE), 0.0)
    });
    let stirling = stirling(simd, &raised);
    let sine = sin(simd, &lifted.high, half_turns);
    // Γ(-z) = π / (z sin(-πz) Γ(z)).
    pass!(simd, |i| {
        let is_reflected = x[i] < 0.0;
        let reflected = stirling.pair(i) * (sine.pair(i) * magnitude(lifted.high[i]));
        let numerator = stirling.pair(i).unless(is_reflected, PI * rising.pair(i));
        let value = numerator / rising.pair(i).unless(is_reflected, reflected);
        let scale =
            if is_reflected { -stirling.scale[i] - sine.scale[i] } else { stirling.scale[i] };
        (value.unless(is_reflected & is_whole(x[i]), f64::NAN), scale - lifted.scale[i])
    })
}

fn stirling(simd: Simd, z: &Block) -> Block {
    let (constant, coefficients) = *CONSTANTS;
    let log = log_of(simd, z);
    let series = pass!(simd, |i| {
        let inverse = ONE / z.pair(i);
        let square = inverse.high * inverse.high;
        let tail = square * inverse.high * polynomial(square, coefficients);
        let sum = constant.plus_product(inverse, THIRD.high / 4.0);
        (sum.plus_tail(inverse.high.mul_add(THIRD.low / 4.0, tail)), 0.0)
    });
    let log_gamma = pass!(simd, |i| {
        let z = z.pair(i);
        (Pair::new(z.high - 0.5, z.low) * log.pair(i) + (series.pair(i) - z), 0.0)
    });
    exp_of(simd, &log_gamma)
}
