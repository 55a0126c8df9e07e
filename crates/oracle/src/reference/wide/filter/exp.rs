//! The exponential and the hyperbolic functions.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::block::{Block, Operands, pass};
use super::float::{flush_tiny, lift, nearest, polynomial};
use super::pair::{LN_2, ONE, Pair};
use super::{LINEAR, QUADRATIC};
use crate::number::Double;
use crate::simd::Simd;

const STEPS: usize = 256;

/// e to this power is out of range, with either sign, even after gamma's other factors.
const LIMIT: f64 = 1200.0;

/// Beside a term of one, a factor past 2^this is as good as infinite.
const DOMINANT: f64 = 100.0;

/// 2^(step / STEPS).
static POWERS: LazyLock<[[f64; 2]; STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| (Big::ln_2() * (step as f64 / STEPS as f64)).exp().to_parts().into())
});

/// e to each pair, as a factor near [1, 2] and a scale. The error is under 2^-77; for a power near
/// zero it is under 2^-68 of the power, plus 2^-105.
pub fn exp_of<F: Double>(simd: Simd, powers: &Block<F>) -> Block<F> {
    let table = &*POWERS;
    let reduced = pass!(simd, |i| {
        let power = powers.pair(i);
        let power = power.unless(power.high.abs().gt(LIMIT), F::from(LIMIT).copysign(power.high));
        let step = LN_2.times_exactly(1.0 / STEPS as f64);
        let (steps, _) = nearest(power.high, 1.0 / step.high);
        let exact_part = steps.mul_add(-step.high, power.high);
        (Pair::ordered_sum(exact_part, steps.mul_add(-step.low, power.low)), steps)
    });
    pass!(simd, |i| {
        let (Pair { high: r, low }, steps) = (reduced.pair(i), reduced.scale[i]);
        let half_square = r * 0.5 * r;
        let series = polynomial(r, [1.0 / 3.0, 1.0 / 12.0, 1.0 / 60.0, 1.0 / 360.0]);
        let growth = Pair::<F>::from(r).plus_product(Pair::from(r * 0.5), r);
        let tail = (half_square * r).mul_add(series, low.mul_add(growth.high, low)) + growth.low;
        let base = Pair::<F>::in_row(table, nearest(steps, 1.0).1);
        let value = base.plus_product(base, growth.high).plus_tail(base.high * tail);
        (value, (steps / STEPS as f64).floor())
    })
}

/// The base, of which `ln_base` is the logarithm, to each `x`.
pub fn exp<F: Double>(simd: Simd, x: &Operands<F>, ln_base: Pair) -> Block<F> {
    let powers = pass!(simd, |i| (Pair::<F>::of(ln_base) * flush_tiny(x[i]).clamp(-1e4, 1e4), 0.0));
    exp_of(simd, &powers)
}

pub fn expm1<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let growth = exp(simd, x, ONE);
    pass!(simd, |i| {
        let scale = growth.scale[i].clamp(-DOMINANT, DOMINANT);
        let value = growth.pair(i).times_exactly(F::two_to(scale)) + F::from(-1.0);
        let small = flush_tiny(x[i]);
        let value = value.unless(x[i].abs().lt(QUADRATIC), Pair::new(x[i], small * 0.5 * small));
        (value, F::select(scale.gt(0.0), growth.scale[i] - scale, 0.0))
    })
}

/// e^|x| + sign * e^-|x|, in the scale of e^|x|.
#[inline(always)]
fn with_inverse<F: Double>(growth: &Block<F>, lane: usize, sign: f64) -> Pair<F> {
    let weight = F::two_to(growth.scale[lane].at_most(DOMINANT) * -2.0) * sign;
    growth.pair(lane) + Pair::<F>::from(weight) / growth.pair(lane)
}

/// The magnitudes, lifted so that a difference of exponentials keeps its precision.
fn magnitudes<F: Double>(simd: Simd, x: &Operands<F>, factor: f64) -> Block<F> {
    pass!(simd, |i| {
        let (lifted, scale) = lift(x[i].abs(), LINEAR);
        (Pair::from(lifted * factor), scale)
    })
}

pub fn cosh<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let growth = exp_of(simd, &magnitudes(simd, x, 1.0));
    pass!(simd, |i| (with_inverse(&growth, i, 1.0), growth.scale[i] - 1.0))
}

pub fn sinh<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let lifted = magnitudes(simd, x, 1.0);
    let growth = exp_of(simd, &lifted);
    pass!(simd, |i| {
        (with_inverse(&growth, i, -1.0).signed(x[i]), growth.scale[i] - 1.0 + lifted.scale[i])
    })
}

pub fn tanh<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    let lifted = magnitudes(simd, x, 2.0);
    let growth = exp_of(simd, &lifted);
    pass!(simd, |i| {
        let growth = growth.pair(i).times_exactly(F::two_to(growth.scale[i].at_most(DOMINANT)));
        (((growth + F::from(-1.0)) / (growth + F::from(1.0))).signed(x[i]), lifted.scale[i])
    })
}
