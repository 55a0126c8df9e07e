//! The error function and its complement, from Taylor polynomials at many points.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::super::precise::special;
use super::LINEAR;
use super::block::{Block, Operands, pass};
use super::exp::exp_of;
use super::float::{FRACTION_BITS, flush_tiny, lift, nearest, polynomial};
use super::pair::Pair;
use crate::number::Double;
use crate::simd::Simd;

const ROWS: usize = 256;

/// The points of erf are this many to a unit.
const ERF_STEPS: f64 = 32.0;

/// erf is within 2^-74 of one from here on.
const ERF_FLAT: f64 = 7.0;

/// The points of erfc are 64 to each doubling of `x + 2`.
const ERFC_SHIFT: u64 = FRACTION_BITS - 6;

/// erfc is under 2^-1200 from here on.
const ERFC_LIMIT: f64 = 29.0;

/// A polynomial of degree 10: its three leading terms as pairs, and then the other eight.
type Taylor<F> = [F; 14];

/// `next(n, c[n - 1], c[n])` gives the coefficient `c[n + 1]`.
fn taylor(value: Big, slope: Big, next: impl Fn(f64, &Big, &Big) -> Big) -> Taylor<f64> {
    let mut terms = vec![value, slope];
    for n in 1..10 {
        terms.push(next(n as f64, &terms[n - 1], &terms[n]));
    }
    std::array::from_fn(|n| match n {
        ..6 => <[f64; 2]>::from(terms[n / 2].to_parts())[n % 2],
        _ => terms[n - 3].to_f64(),
    })
}

#[inline(always)]
fn value_at<F: Double>(taylor: Taylor<F>, offset: F) -> Pair<F> {
    let [constant, constant_low, linear, linear_low, quadratic, quadratic_low, tail @ ..] = taylor;
    let inner = Pair::new(quadratic, offset.mul_add(polynomial(offset, tail), quadratic_low));
    let linear = Pair::new(linear, linear_low).plus_product(inner, offset);
    Pair::new(constant, constant_low).plus_product(linear, offset).plus_tail(F::from(0.0))
}

/// erf, by f'' = -2x f'.
static ERF: LazyLock<[Taylor<f64>; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let x = row as f64 / ERF_STEPS;
        taylor(special::erf(x), special::erf_slope(x), |n, before, last| {
            (last * (x * n) + before * (n - 1.0)) * -2.0 / (n * (n + 1.0))
        })
    })
});

/// e^(x²) erfc(x), by f' = 2x f - 2/√π.
static SCALED_ERFC: LazyLock<[Taylor<f64>; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let x = f64::from_bits(2f64.to_bits() + ((row as u64) << ERFC_SHIFT)) - 2.0;
        let value = special::erfc(x) * Big::from(x).square().exp();
        let slope = &value * (2.0 * x) - special::erf_slope(0.0);
        taylor(value, slope, |n, before, last| (last * x + before) * 2.0 / (n + 1.0))
    })
});

pub fn erf<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let table = &*ERF;
    pass!(simd, |i| {
        let (magnitude, scale) = lift(x[i].abs().at_most(ERF_FLAT), LINEAR);
        let (steps, row) = nearest(magnitude, ERF_STEPS);
        (value_at(F::row(table, row), magnitude - steps / ERF_STEPS).signed(x[i]), scale)
    })
}

pub fn erfc<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let table = &*SCALED_ERFC;
    // The magnitude is held in place of a scale.
    let squares = pass!(simd, |i| {
        let magnitude = flush_tiny(x[i]).abs().at_most(ERFC_LIMIT);
        (Pair::product(magnitude, -magnitude), magnitude)
    });
    let decay = exp_of(simd, &squares);
    let scaled = pass!(simd, |i| {
        let row = ((squares.scale[i] + 2.0).to_bits() + (1u64 << (ERFC_SHIFT - 1))) >> ERFC_SHIFT;
        let point = F::from_bits(row << ERFC_SHIFT) - 2.0;
        (value_at(F::row(table, row), squares.scale[i] - point), 0.0)
    });
    pass!(simd, |i| {
        let (value, scale) = (scaled.pair(i) * decay.pair(i), decay.scale[i]);
        let reflected = value.times_exactly(-F::two_to(scale.clamp(-100.0, 0.0))) + F::from(2.0);
        (value.unless(x[i].lt(0.0), reflected), F::select(x[i].lt(0.0), 0.0, scale))
    })
}
