//! The logarithms and the inverse hyperbolic functions.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::block::{Block, Operands, lifted, pass};
use super::float::{FRACTION_BITS, at_most, exponent, flush_tiny, polynomial, split, two_to};
use super::pair::{LN_2, Pair, THIRD};
use super::{LINEAR, QUADRATIC};
use crate::simd::Simd;

const ROWS: usize = 256;
const ROW_SHIFT: u32 = FRACTION_BITS - ROWS.ilog2();

/// The bits at which the first row starts: near √½, and such that one is in the middle of a row.
const START: u64 = 1f64.to_bits() - (150 << ROW_SHIFT) - (1 << (ROW_SHIFT - 1));

/// From here on `x + √(x² ± 1)` is as good as `2x`.
const LARGE: f64 = two_to(40.0);

#[derive(Clone, Copy)]
struct Row {
    /// Near the inverse of the row's middle, in so few bits that `m * inverse - 1` is a double.
    inverse: f64,
    /// The logarithm of `1 / inverse`.
    log: Pair,
}

static TABLE: LazyLock<[Row; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let middle = f64::from_bits(START + ((2 * row as u64 + 1) << (ROW_SHIFT - 1)));
        let grid = if middle < 1.0 { 256.0 } else { 512.0 };
        let inverse = (grid / middle).round() / grid;
        Row { inverse, log: (-Big::from(inverse).ln()).into() }
    })
});

/// The logarithm of each scaled high part, to a relative 2^-75, which `pow` needs. The sign is
/// ignored.
fn log_of_high(simd: Simd, high: &Operands, scale: &Operands) -> Block {
    let table = &*TABLE;
    // The logarithm of a nearby number, with the relative distance `r` in place of a scale.
    let reduced = pass!(simd, |i| {
        let (significand, power) = split(high[i].abs());
        let shifted = significand.to_bits() + (1f64.to_bits() - START);
        let row = table[(shifted >> ROW_SHIFT) as usize % ROWS];
        let carry = exponent(shifted);
        let r = (significand * two_to(-carry)).mul_add(row.inverse, -1.0);
        let doublings = LN_2 * (power + carry + scale[i]);
        let sum = Pair::ordered_sum(doublings.high, row.log.high);
        (Pair::new(sum.high, sum.low + (doublings.low + row.log.low)), r)
    });
    let series = pass!(simd, |i| {
        let r = reduced.scale[i];
        let tail =
            polynomial(r, [-1.0 / 4.0, 1.0 / 5.0, -1.0 / 6.0, 1.0 / 7.0, -1.0 / 8.0, 1.0 / 9.0]);
        let third = Pair::new(THIRD.high, r.mul_add(tail, THIRD.low));
        (Pair::from(r).plus_product(Pair::from(-0.5).plus_product(third, r) * r, r), 0.0)
    });
    pass!(simd, |i| (reduced.pair(i) + series.pair(i), 0.0))
}

/// The logarithm of each magnitude.
pub fn log_of_magnitude(simd: Simd, x: &Operands) -> Block {
    log_of_high(simd, x, &[0.0; _])
}

/// The logarithm of each scaled pair, with a further error of 2^-105.
pub fn log_of(simd: Simd, values: &Block) -> Block {
    let log = log_of_high(simd, &values.high, &values.scale);
    pass!(simd, |i| {
        let ratio = values.low[i] / at_most(values.high[i], two_to(200.0));
        (log.pair(i).plus_tail(ratio), 0.0)
    })
}

/// The logarithm to the base in which that of e is `log_e`.
pub fn log(simd: Simd, x: &Operands, log_e: Pair) -> Block {
    let log = log_of_magnitude(simd, x);
    pass!(simd, |i| ((log.pair(i) * log_e).unless(x[i] < 0.0, f64::NAN), 0.0))
}

pub fn log1p(simd: Simd, x: &Operands) -> Block {
    let log = log_of(simd, &pass!(simd, |i| (Pair::sum(1.0, flush_tiny(x[i])), 0.0)));
    pass!(simd, |i| {
        let small = flush_tiny(x[i]);
        let value =
            log.pair(i).unless(x[i].abs() < QUADRATIC, Pair::new(x[i], -0.5 * small * small));
        (value.unless(x[i] == -1.0, f64::NEG_INFINITY).unless(x[i] < -1.0, f64::NAN), 0.0)
    })
}

/// `ln(x + √(x² + sign))` of each magnitude, with the sign of `x`.
fn area(simd: Simd, x: &Operands, sign: f64) -> Block {
    let lifted = lifted(simd, x, LINEAR);
    let squares = pass!(simd, |i| {
        let bounded = at_most(lifted.high[i].abs(), LARGE);
        (Pair::product(bounded, bounded) + sign, 0.0)
    });
    let roots = pass!(simd, |i| (squares.pair(i).sqrt(), 0.0));
    let sums = pass!(simd, |i| {
        let magnitude = lifted.high[i].abs();
        let is_large = magnitude > LARGE;
        let sum = (roots.pair(i) + magnitude).unless(is_large, magnitude);
        (sum, if is_large { 1.0 } else { 0.0 })
    });
    let log = log_of(simd, &sums);
    pass!(simd, |i| {
        (log.pair(i).signed(x[i]).unless((sign < 0.0) & (x[i] < 1.0), f64::NAN), lifted.scale[i])
    })
}

pub fn asinh(simd: Simd, x: &Operands) -> Block {
    area(simd, x, 1.0)
}

pub fn acosh(simd: Simd, x: &Operands) -> Block {
    area(simd, x, -1.0)
}

pub fn atanh(simd: Simd, x: &Operands) -> Block {
    let lifted = lifted(simd, x, LINEAR);
    let ratios = pass!(simd, |i| {
        let magnitude = at_most(lifted.high[i].abs(), 1.0);
        (Pair::ordered_sum(1.0, magnitude) / Pair::ordered_sum(1.0, -magnitude), 0.0)
    });
    let log = log_of(simd, &ratios);
    pass!(simd, |i| {
        let value = log.pair(i).unless(x[i].abs() == 1.0, f64::INFINITY);
        (value.unless(x[i].abs() > 1.0, f64::NAN).signed(x[i]), lifted.scale[i] - 1.0)
    })
}
