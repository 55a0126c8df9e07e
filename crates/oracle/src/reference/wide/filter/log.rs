//! The logarithms and the inverse hyperbolic functions.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::block::{Block, Operands, lifted, pass};
use super::float::{FRACTION_BITS, exponent, flush_tiny, polynomial, split, two_to};
use super::pair::{LN_2, Pair, THIRD};
use super::{LINEAR, QUADRATIC};
use crate::number::Double;
use crate::simd::Simd;

const ROWS: usize = 256;
const ROW_SHIFT: u64 = FRACTION_BITS - ROWS.ilog2() as u64;

/// The bits at which the first row starts: near √½, and such that one is in the middle of a row.
const START: u64 = 1f64.to_bits() - (150 << ROW_SHIFT) - (1 << (ROW_SHIFT - 1));

/// From here on `x + √(x² ± 1)` is as good as `2x`.
const LARGE: f64 = two_to(40.0);

/// A row has a number near the inverse of its middle, in so few bits that `m * inverse - 1` is a
/// double, and then the logarithm of `1 / inverse` as a pair.
static TABLE: LazyLock<[[f64; 3]; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let middle = f64::from_bits(START + ((2 * row as u64 + 1) << (ROW_SHIFT - 1)));
        let grid = if middle < 1.0 { 256.0 } else { 512.0 };
        let inverse = (grid / middle).round() / grid;
        let (high, low) = (-Big::from(inverse).ln()).to_parts();
        [inverse, high, low]
    })
});

/// The logarithm of each scaled high part, to a relative 2^-75, which `pow` needs. The sign is
/// ignored.
fn log_of_high<F: Double>(simd: Simd, high: &Operands<F>, scale: &Operands<F>) -> Block<F> {
    let table = &*TABLE;
    // The logarithm of a nearby number, with the relative distance `r` in place of a scale.
    let reduced = pass!(simd, |i| {
        let (significand, power) = split(high[i].abs());
        let shifted = significand.to_bits() + (1f64.to_bits() - START);
        let [inverse, log, log_low] = F::row(table, shifted >> ROW_SHIFT);
        let carry = exponent::<F>(shifted);
        let r = (significand * F::two_to(-carry)).mul_add(inverse, -1.0);
        let doublings = Pair::<F>::of(LN_2) * (power + carry + scale[i]);
        let sum = Pair::ordered_sum(doublings.high, log);
        (Pair::new(sum.high, sum.low + (doublings.low + log_low)), r)
    });
    let series = pass!(simd, |i| {
        let r = reduced.scale[i];
        let tail =
            polynomial(r, [-1.0 / 4.0, 1.0 / 5.0, -1.0 / 6.0, 1.0 / 7.0, -1.0 / 8.0, 1.0 / 9.0]);
        let third = Pair::new(F::from(THIRD.high), r.mul_add(tail, THIRD.low));
        let minus_half = Pair::<F>::from(F::from(-0.5));
        (Pair::<F>::from(r).plus_product(minus_half.plus_product(third, r) * r, r), 0.0)
    });
    pass!(simd, |i| (reduced.pair(i) + series.pair(i), 0.0))
}

/// The logarithm of each magnitude.
pub fn log_of_magnitude<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    log_of_high(simd, x, &[F::from(0.0); _])
}

/// The logarithm of each scaled pair, with a further error of 2^-105.
pub fn log_of<F: Double>(simd: Simd, values: &Block<F>) -> Block<F> {
    let log = log_of_high(simd, &values.high, &values.scale);
    pass!(simd, |i| {
        let ratio = values.low[i] / values.high[i].at_most(two_to(200.0));
        (log.pair(i).plus_tail(ratio), 0.0)
    })
}

/// The logarithm to the base in which that of e is `log_e`.
pub fn log<F: Double>(simd: Simd, x: &Operands<F>, log_e: Pair) -> Block<F> {
    let log = log_of_magnitude(simd, x);
    pass!(simd, |i| ((log.pair(i) * Pair::<F>::of(log_e)).nan_if(x[i].lt(0.0)), 0.0))
}

pub fn log1p<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let log = log_of(simd, &pass!(simd, |i| (Pair::sum(F::from(1.0), flush_tiny(x[i])), 0.0)));
    pass!(simd, |i| {
        let small = flush_tiny(x[i]);
        let value =
            log.pair(i).unless(x[i].abs().lt(QUADRATIC), Pair::new(x[i], small * -0.5 * small));
        (value.unless(x[i].eq(-1.0), F::from(f64::NEG_INFINITY)).nan_if(x[i].lt(-1.0)), 0.0)
    })
}

/// `ln(x + √(x² + sign))` of each magnitude, with the sign of `x`.
fn area<F: Double>(simd: Simd, x: &Operands<F>, sign: f64) -> Block<F> {
    let (lifted, sign) = (lifted(simd, x, LINEAR), F::from(sign));
    let squares = pass!(simd, |i| {
        let bounded = lifted.high[i].abs().at_most(LARGE);
        (Pair::product(bounded, bounded) + sign, 0.0)
    });
    let roots = pass!(simd, |i| (squares.pair(i).sqrt(), 0.0));
    let sums = pass!(simd, |i| {
        let magnitude = lifted.high[i].abs();
        let is_large = magnitude.gt(LARGE);
        let sum = (roots.pair(i) + magnitude).unless(is_large, magnitude);
        (sum, F::select(is_large, 1.0, 0.0))
    });
    let log = log_of(simd, &sums);
    pass!(simd, |i| {
        (log.pair(i).signed(x[i]).nan_if(sign.lt(0.0) & x[i].lt(1.0)), lifted.scale[i])
    })
}

pub fn asinh<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    area(simd, x, 1.0)
}

pub fn acosh<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    area(simd, x, -1.0)
}

pub fn atanh<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let lifted = lifted(simd, x, LINEAR);
    let ratios = pass!(simd, |i| {
        let (magnitude, one) = (lifted.high[i].abs().at_most(1.0), F::from(1.0));
        (Pair::ordered_sum(one, magnitude) / Pair::ordered_sum(one, -magnitude), 0.0)
    });
    let log = log_of(simd, &ratios);
    pass!(simd, |i| {
        let value = log.pair(i).unless(x[i].abs().eq(1.0), F::from(f64::INFINITY));
        (value.nan_if(x[i].abs().gt(1.0)).signed(x[i]), lifted.scale[i] - 1.0)
    })
}
