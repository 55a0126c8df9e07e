//! The sine, cosine and tangent. Angles are reduced in half turns, where the period is 2.

use std::f64::consts::PI;

use super::lanes::{ROUNDER, polynomial};
use crate::number::{Double, Word};

/// sin(πr) / r, for r² from 0 to 1/4, to 2^-43.
const SERIES: [f64; 7] = [
    3.141592653589635,
    -5.167712779987959,
    2.550164035906745,
    -0.5992644339357286,
    0.08214479467064854,
    -0.007364005472115722,
    0.0004474920849077101,
];

/// The first 256 bits of 1/π after the point.
const INVERSE_PI: [u64; 4] =
    [0x517c_c1b7_2722_0a94, 0xfe13_abe8_fa9a_6ee0, 0x6db1_4acc_9e21_c820, 0xff28_b1d5_ef5d_e2b0];

/// The part of 1/π that is its 53 bits from that of weight 2^-first.
const fn bits_of_inverse_pi(first: usize) -> f64 {
    let (mut sum, mut place) = (0.0, first);
    while place < first + 53 {
        let bit = INVERSE_PI[(place - 1) / 64] >> (63 - (place - 1) % 64) & 1;
        sum += bit as f64 * f64::from_bits((1023 - place as u64) << 52);
        place += 1;
    }
    sum
}

/// The half turns in a unit of angle, as the sum of two doubles.
pub type Unit<F> = [F; 2];

const HALF_TURN: Unit<f64> = [1.0, 0.0];

/// For each exponent of a float, 1/π without the leading bits, which give it only whole turns.
/// The product is then under 2^25, and right to 2^-80. No float comes within 2^-32 of a zero.
static RADIANS: [Unit<f64>; 128] = {
    let (mut units, mut exponent) = ([HALF_TURN; 128], 0);
    while exponent < units.len() {
        let first = if exponent > 24 { exponent - 23 } else { 1 };
        units[exponent] = [bits_of_inverse_pi(first), bits_of_inverse_pi(first + 53)];
        exponent += 1;
    }
    units
};

/// The exponents up to this have one [`radian`].
pub const UNREDUCED: i32 = 24;

/// The radian, for angles with the exponent of `x`.
#[inline(always)]
pub fn radian<F: Double>(x: F) -> Unit<F> {
    F::row(&RADIANS, (x.to_bits() << 1 >> 53).wrapping_sub(1023).signed_at_least(0))
}

/// What is left of the angle `x` after so many half turns.
#[inline(always)]
fn remainder<F: Double>(x: F, unit: Unit<F>, half_turns: F) -> F {
    x.mul_add(unit[1], x.mul_add(unit[0], -half_turns))
}

/// sin(π(k + r)), where `rounded` is k + `ROUNDER`.
#[inline(always)]
fn sine<F: Double>(rounded: F, r: F) -> F {
    let value = r * polynomial(r * r, &SERIES);
    F::from_bits(value.to_bits() ^ (rounded.to_bits() << 63))
}

#[inline(always)]
pub fn sin<F: Double>(x: F, unit: Unit<F>) -> F {
    let rounded = x.mul_add(unit[0], ROUNDER);
    sine(rounded, remainder(x, unit, rounded - ROUNDER))
}

#[inline(always)]
pub fn cos<F: Double>(x: F, unit: Unit<F>) -> F {
    let rounded = x.mul_add(unit[0], 0.5) + ROUNDER;
    sine(rounded, remainder(x, unit, (rounded - ROUNDER) - 0.5))
}

#[inline(always)]
pub fn tan<F: Double>(x: F, unit: Unit<F>) -> F {
    // To the nearest quarter turn.
    let rounded = x.mul_add(unit[0], 0.5 * ROUNDER);
    let angle = remainder(x, unit, rounded - 0.5 * ROUNDER) * PI;
    // The seventh convergent of Lambert's continued fraction, which is right to 2^-42 on ±π/4.
    let square = angle * angle;
    let over = angle * polynomial(square, &[135135.0, -17325.0, 378.0, -1.0]);
    let under = polynomial(square, &[135135.0, -62370.0, 3150.0, -28.0]);
    let is_odd = rounded.to_bits().has(1);
    F::select(is_odd, -under, over) / F::select(is_odd, over, under)
}

/// Every float from 2^24 on is even, so one stands for all.
#[inline(always)]
fn few_turns<F: Double>(x: F) -> F {
    x.clamp(-16_777_216.0, 16_777_216.0)
}

#[inline(always)]
fn half_turn<F: Double>() -> Unit<F> {
    [F::from(HALF_TURN[0]), F::from(HALF_TURN[1])]
}

#[inline(always)]
pub fn sinpi<F: Double>(x: F) -> F {
    let value = sin(few_turns(x), half_turn());
    F::select(value.eq(0.0), F::from(0.0).copysign(x), value)
}

#[inline(always)]
pub fn cospi<F: Double>(x: F) -> F {
    // The sum makes every zero positive.
    cos(few_turns(x), half_turn()) + 0.0
}

/// The signs of the zeros give the quotient's zeros and poles those of 7.5.1.
#[inline(always)]
pub fn tanpi<F: Double>(x: F) -> F {
    sinpi(x) / cospi(x)
}
