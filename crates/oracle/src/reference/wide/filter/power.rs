//! Powers, roots and the other algebraic functions.

use super::block::{Block, Operands, pass};
use super::exp::exp_of;
use super::float::{flush_tiny, split, two_to};
use super::log::log_of_magnitude;
use super::pair::{ONE, Pair};
use crate::number::Double;
use crate::simd::Simd;

/// Any base but one is out of range at this power, which is even.
const POWER_LIMIT: f64 = two_to(70.0);

pub fn pow<F: Double>(simd: Simd, x: &Operands<F>, y: &Operands<F>) -> Block<F> {
    let log = log_of_magnitude(simd, x);
    let powers =
        pass!(simd, |i| (log.pair(i) * flush_tiny(y[i]).clamp(-POWER_LIMIT, POWER_LIMIT), 0.0));
    let magnitude = exp_of(simd, &powers);
    pass!(simd, |i| {
        let sign = F::select((flush_tiny(y[i]) * 0.5).is_integer(), 1.0, x[i]);
        let value = magnitude.pair(i).signed(sign).nan_if(x[i].lt(0.0) & !y[i].is_integer());
        (value, magnitude.scale[i])
    })
}

pub fn rootn<F: Double>(simd: Simd, x: &Operands<F>, y: &Operands<F>) -> Block<F> {
    let log = log_of_magnitude(simd, x);
    let magnitude = exp_of(simd, &pass!(simd, |i| (log.pair(i) / y[i], 0.0)));
    pass!(simd, |i| {
        let has_no_root = y[i].eq(0.0) | x[i].lt(0.0) & (y[i] * 0.5).is_integer();
        (magnitude.pair(i).signed(x[i]).nan_if(has_no_root), magnitude.scale[i])
    })
}

#[inline(always)]
fn square_root<F: Double>(x: F) -> (Pair<F>, F) {
    let (significand, exponent) = split(x);
    let half = (exponent * 0.5).floor();
    (Pair::<F>::from(significand * F::two_to(exponent - half * 2.0)).sqrt(), half)
}

pub fn sqrt<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    pass!(simd, |i| square_root(x[i]))
}

pub fn rsqrt<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let root = sqrt(simd, x);
    pass!(simd, |i| (Pair::<F>::of(ONE) / root.pair(i), -root.scale[i]))
}

pub fn divide<F: Double>(simd: Simd, x: &Operands<F>, y: &Operands<F>) -> Block<F> {
    pass!(simd, |i| {
        let ((x, x_exponent), (y, y_exponent)) = (split(x[i]), split(y[i]));
        (Pair::<F>::from(x) / y, x_exponent - y_exponent)
    })
}

pub fn multiply<F: Double>(simd: Simd, x: &Operands<F>, factor: Pair) -> Block<F> {
    pass!(simd, |i| {
        let (significand, exponent) = split(x[i]);
        (Pair::<F>::of(factor) * significand, exponent)
    })
}

pub fn hypot<F: Double>(simd: Simd, x: &Operands<F>, y: &Operands<F>) -> Block<F> {
    let squares = pass!(simd, |i| {
        let (x, y) = (x[i].abs(), y[i].abs());
        let (long, scale) = split(F::select(x.gt(y), x, y));
        let (short, exponent) = split(F::select(x.gt(y), y, x));
        let short = short * F::two_to((exponent - scale).clamp(-100.0, 0.0));
        (Pair::product(long, long) + Pair::product(short, short), scale)
    });
    pass!(simd, |i| (squares.pair(i).sqrt(), squares.scale[i]))
}
