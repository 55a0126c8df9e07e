//! Sine, cosine and tangent.
//!
//! An angle is reduced to a whole number of steps, held in place of a scale, and a remainder in
//! radians. Every zero of the three functions is at a whole step.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::super::precise::circular;
use super::block::{Block, Operands, lifted, pass};
use super::float::{FRACTION_BITS, nearest, polynomial};
use super::pair::{PI, Pair};
use crate::number::{Double, Word};
use crate::simd::Simd;

/// [`radians`] or [`half_turns`].
type Reduce<F> = fn(Simd, &Operands<F>) -> Block<F>;

/// The steps in a turn.
const STEPS: usize = 512;
const HALF_TURN: f64 = (STEPS / 2) as f64;
const QUARTER_TURN: u64 = STEPS as u64 / 4;
const STEP: Pair = Pair::new(PI.high / HALF_TURN, PI.low / HALF_TURN);

/// Under 2^this, even π times an angle has a negligible square.
const LINEAR: f64 = -40.0;

/// 2^this many exponents share a row of `STEPS_PER_UNIT`.
const GROUP_BITS: u64 = 3;
const ROWS: usize = 128;

static SINES: LazyLock<[[f64; 2]; STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        circular::sinpi(Big::from(step as f64 / HALF_TURN)).to_parts().into()
    })
});

/// The steps in 2^(8 * row) radians, less whole turns, as a sum of four doubles.
static STEPS_PER_UNIT: LazyLock<[[f64; 4]; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let mut rest = Big::from(1.0).scaled((row as i32) << GROUP_BITS).half_turns() * HALF_TURN;
        std::array::from_fn(|_| {
            let (part, _) = rest.to_parts();
            rest = &rest - part;
            part
        })
    })
});

/// `x` as a count of a row's units. Past the first row, the count is an integer under 2^60.
#[inline(always)]
fn units_and_row<F: Double>(table: &[[f64; 4]; ROWS], x: F) -> (F, [F; 4]) {
    let last_place = (x.abs().to_bits() >> FRACTION_BITS).wrapping_sub(1075);
    let row = last_place.signed_at_least(0) >> GROUP_BITS;
    (F::from_bits(x.to_bits() - (row << (GROUP_BITS + FRACTION_BITS))), F::row(table, row))
}

/// The error of the remainder is under 2^-140 of a step, and no double is within 2^-55 of a step
/// from a multiple of π/2.
pub fn radians<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let table = &*STEPS_PER_UNIT;
    let fine = pass!(simd, |i| {
        let (units, row) = units_and_row(table, x[i]);
        let (second, third) = (Pair::product(units, row[1]), Pair::product(units, row[2]));
        let sum = Pair::sum(second.low, third.high);
        (Pair::new(sum.high, sum.low + units.mul_add(row[3], third.low)), second.high)
    });
    let coarse = pass!(simd, |i| {
        let (units, row) = units_and_row(table, x[i]);
        let first = Pair::product(units, row[0]);
        let turns = (first.high / STEPS as f64).round_ties_even();
        (Pair::sum(first.low, fine.scale[i]), turns.mul_add(-(STEPS as f64), first.high))
    });
    pass!(simd, |i| {
        let (steps, _) = nearest(coarse.scale[i] + coarse.high[i], 1.0);
        let large = Pair::sum(coarse.scale[i] - steps, coarse.high[i]);
        let small = Pair::sum(coarse.low[i], fine.high[i]);
        let fraction =
            Pair::sum(large.high, small.high).plus_tail(large.low + (small.low + fine.low[i]));
        (Pair::<F>::of(STEP) * fraction, steps)
    })
}

pub fn half_turns<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    pass!(simd, |i| {
        let half_turns = (x[i] * 0.5).round_ties_even().mul_add(-2.0, x[i]);
        let (steps, _) = nearest(half_turns, HALF_TURN);
        (Pair::<F>::of(STEP) * half_turns.mul_add(HALF_TURN, -steps), steps)
    })
}

/// The sine of each reduced angle, after `quarters` more quarter turns. Its zeros are positive.
fn sine<F: Double>(simd: Simd, angles: &Block<F>, quarters: u64) -> Block<F> {
    let table = &*SINES;
    pass!(simd, |i| {
        let step = nearest(angles.scale[i], 1.0).1.wrapping_add(quarters * QUARTER_TURN);
        let sine = Pair::<F>::in_row(table, step);
        let cosine = Pair::<F>::in_row(table, step.wrapping_add(QUARTER_TURN));
        let Pair { high: r, low } = angles.pair(i);
        let square = r * r;
        let cos_tail = square * polynomial(square, [-1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0]);
        let sin_tail = square * polynomial(square, [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]);
        let tail =
            sine.high.mul_add(r.mul_add(-low, cos_tail), cosine.high * r.mul_add(sin_tail, low));
        (sine.plus_product(cosine, r).plus_tail(tail), 0.0)
    })
}

pub fn sin<F: Double>(simd: Simd, x: &Operands<F>, reduce: Reduce<F>) -> Block<F> {
    let x = lifted(simd, x, LINEAR);
    let sine = sine(simd, &reduce(simd, &x.high), 0);
    pass!(simd, |i| (
        sine.pair(i).unless(sine.high[i].eq(0.0), F::from(0.0).copysign(x.high[i])),
        x.scale[i]
    ))
}

pub fn cos<F: Double>(simd: Simd, x: &Operands<F>, reduce: Reduce<F>) -> Block<F> {
    sine(simd, &reduce(simd, &lifted(simd, x, LINEAR).high), 1)
}

pub fn tan<F: Double>(simd: Simd, x: &Operands<F>, reduce: Reduce<F>) -> Block<F> {
    let x = lifted(simd, x, LINEAR);
    let angles = &reduce(simd, &x.high);
    let (sine, cosine) = (sine(simd, angles, 0), sine(simd, angles, 1));
    pass!(simd, |i| {
        let (sine, cosine) = (sine.pair(i), cosine.pair(i));
        let value = (sine / cosine).unless(cosine.high.eq(0.0), sine.high * f64::INFINITY);
        let zero = F::from(0.0).copysign(x.high[i]) * cosine.high;
        (value.unless(sine.high.eq(0.0), zero), x.scale[i])
    })
}
