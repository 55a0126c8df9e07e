//! The gamma function, by Stirling's series.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::super::precise::special::STIRLING;
use super::block::{Block, Operands, lifted, pass};
use super::exp::exp_of;
use super::float::polynomial;
use super::log::log_of;
use super::pair::{ONE, PI, Pair, THIRD};
use super::sine::{half_turns, sin};
use crate::number::Double;
use crate::simd::Simd;

/// Smaller magnitudes are raised by this much, so that the series reaches 2^-69.
const RAISE: f64 = 10.0;

/// Gamma is far out of range here, and so is its reflection.
const LIMIT: f64 = 250.0;

/// Under 2^this, gamma is as good as `1 / x`.
const POLE: f64 = -80.0;

/// ln √(2π), and the coefficients of the series after the first, which is a twelfth.
static CONSTANTS: LazyLock<(Pair, [f64; 11])> = LazyLock::new(|| {
    let (high, low) = ((Big::pi() * 2.0).ln() / 2.0).to_parts();
    (Pair::new(high, low), std::array::from_fn(|k| STIRLING[k + 1].to_f64()))
});

#[inline(always)]
fn magnitude<F: Double>(x: F) -> F {
    x.abs().at_most(LIMIT)
}

pub fn gamma<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let lifted = lifted(simd, x, POLE);
    let raised = pass!(simd, |i| {
        let z = magnitude(lifted.high[i]);
        (Pair::sum(z, F::select(z.lt(RAISE), RAISE, 0.0)), 0.0)
    });
    // z (z + 1) ... (z + 9), with the factors paired from both ends.
    let rising = pass!(simd, |i| {
        let z = magnitude(lifted.high[i]);
        let ends = Pair::sum(z, F::from(9.0)) * z;
        let outer = ends * (ends + F::from(8.0));
        let inner = (ends + F::from(14.0)) * (ends + F::from(18.0));
        let product = outer * inner * (ends + F::from(20.0));
        (product.unless(z.ge(RAISE), Pair::<F>::of(ONE)), 0.0)
    });
    let stirling = stirling(simd, &raised);
    let sine = sin(simd, &lifted.high, half_turns);
    // Γ(-z) = π / (z sin(-πz) Γ(z)).
    pass!(simd, |i| {
        let is_reflected = x[i].lt(0.0);
        let reflected = stirling.pair(i) * (sine.pair(i) * magnitude(lifted.high[i]));
        let numerator = stirling.pair(i).unless(is_reflected, Pair::<F>::of(PI) * rising.pair(i));
        let value = numerator / rising.pair(i).unless(is_reflected, reflected);
        let scale = F::select(is_reflected, -stirling.scale[i] - sine.scale[i], stirling.scale[i]);
        (value.nan_if(is_reflected & x[i].is_integer()), scale - lifted.scale[i])
    })
}

fn stirling<F: Double>(simd: Simd, z: &Block<F>) -> Block<F> {
    let (constant, coefficients) = *CONSTANTS;
    let log = log_of(simd, z);
    let series = pass!(simd, |i| {
        let inverse = Pair::<F>::of(ONE) / z.pair(i);
        let square = inverse.high * inverse.high;
        let tail = square * inverse.high * polynomial(square, coefficients);
        let sum = Pair::<F>::of(constant).plus_product(inverse, F::from(THIRD.high / 4.0));
        (sum.plus_tail(inverse.high.mul_add(THIRD.low / 4.0, tail)), 0.0)
    });
    let log_gamma = pass!(simd, |i| {
        let z = z.pair(i);
        (Pair::new(z.high - 0.5, z.low) * log.pair(i) + (series.pair(i) - z), 0.0)
    });
    exp_of(simd, &log_gamma)
}
