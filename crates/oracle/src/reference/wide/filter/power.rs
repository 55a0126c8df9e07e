//! Powers, roots and the other algebraic functions.

use super::block::{Block, Operands, pass};
use super::exp::exp_of;
use super::float::{flush_tiny, is_whole, split, two_to};
use super::log::log_of_magnitude;
use super::pair::{ONE, Pair};
use crate::simd::Simd;

/// Any base but one is out of range at this power, which is even.
const POWER_LIMIT: f64 = two_to(70.0);

pub fn pow(simd: Simd, x: &Operands, y: &Operands) -> Block {
    let log = log_of_magnitude(simd, x);
    let powers =
        pass!(simd, |i| (log.pair(i) * flush_tiny(y[i]).clamp(-POWER_LIMIT, POWER_LIMIT), 0.0));
    let magnitude = exp_of(simd, &powers);
    pass!(simd, |i| {
        let sign = if is_whole(0.5 * flush_tiny(y[i])) { 1.0 } else { x[i] };
        let value = magnitude.pair(i).signed(sign).unless((x[i] < 0.0) & !is_whole(y[i]), f64::NAN);
        (value, magnitude.scale[i])
    })
}

pub fn rootn(simd: Simd, x: &Operands, y: &Operands) -> Block {
    let log = log_of_magnitude(simd, x);
    let magnitude = exp_of(simd, &pass!(simd, |i| (log.pair(i) / y[i], 0.0)));
    pass!(simd, |i| {
        let has_no_root = (y[i] == 0.0) | (x[i] < 0.0) & is_whole(0.5 * y[i]);
        (magnitude.pair(i).signed(x[i]).unless(has_no_root, f64::NAN), magnitude.scale[i])
    })
}

#[inline(always)]
fn square_root(x: f64) -> (Pair, f64) {
    let (significand, exponent) = split(x);
    let half = (0.5 * exponent).floor();
    (Pair::from(significand * two_to(exponent - 2.0 * half)).sqrt(), half)
}

pub fn sqrt(simd: Simd, x: &Operands) -> Block {
    pass!(simd, |i| square_root(x[i]))
}

pub fn rsqrt(simd: Simd, x: &Operands) -> Block {
    let root = sqrt(simd, x);
    pass!(simd, |i| (ONE / root.pair(i), -root.scale[i]))
}

pub fn divide(simd: Simd, x: &Operands, y: &Operands) -> Block {
    pass!(simd, |i| {
        let ((x, x_exponent), (y, y_exponent)) = (split(x[i]), split(y[i]));
        (Pair::from(x) / y, x_exponent - y_exponent)
    })
}

pub fn multiply(simd: Simd, x: &Operands, factor: Pair) -> Block {
    pass!(simd, |i| {
        let (significand, exponent) = split(x[i]);
        (factor * significand, exponent)
    })
}

pub fn hypot(simd: Simd, x: &Operands, y: &Operands) -> Block {
    let squares = pass!(simd, |i| {
        let (x, y) = (x[i].abs(), y[i].abs());
        let (long, scale) = split(if x > y { x } else { y });
        let (short, exponent) = split(if x > y { y } else { x });
        let short = short * two_to((exponent - scale).clamp(-100.0, 0.0));
        (Pair::product(long, long) + Pair::product(short, short), scale)
    });
    pass!(simd, |i| (squares.pair(i).sqrt(), squares.scale[i]))
}
