//! The exponential and the hyperbolic functions.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::block::{Block, Operands, pass};
use super::float::{at_most, flush_tiny, lift, nearest, polynomial, two_to};
use super::pair::{LN_2, ONE, Pair};
use super::{LINEAR, QUADRATIC};
use crate::simd::Simd;

const STEPS: usize = 256;

/// e to this power is out of range, with either sign, even after gamma's other factors.
const LIMIT: f64 = 1200.0;

/// Beside a term of one, a factor past 2^this is as good as infinite.
const DOMINANT: f64 = 100.0;

/// 2^(step / STEPS).
static POWERS: LazyLock<[Pair; STEPS]> = LazyLock::new(|| {
    std::array::from_fn(|step| (Big::ln_2() * (step as f64 / STEPS as f64)).exp().into())
});

/// e to each pair, as a factor near [1, 2] and a scale. The error is under 2^-77; for a power near
/// zero it is under 2^-68 of the power, plus 2^-105.
pub fn exp_of(simd: Simd, powers: &Block) -> Block {
    let table = &*POWERS;
    let reduced = pass!(simd, |i| {
        let power = powers.pair(i);
        let power = power.unless(power.high.abs() > LIMIT, LIMIT.copysign(power.high));
        let step = LN_2.times_exactly(1.0 / STEPS as f64);
        let (steps, _) = nearest(power.high, 1.0 / step.high);
        let exact_part = steps.mul_add(-step.high, power.high);
        (Pair::ordered_sum(exact_part, steps.mul_add(-step.low, power.low)), steps)
    });
    pass!(simd, |i| {
        let (Pair { high: r, low }, steps) = (reduced.pair(i), reduced.scale[i]);
        let half_square = 0.5 * r * r;
        let series = polynomial(r, [1.0 / 3.0, 1.0 / 12.0, 1.0 / 60.0, 1.0 / 360.0]);
        let growth = Pair::from(r).plus_product((0.5 * r).into(), r);
        let tail = (half_square * r).mul_add(series, low.mul_add(growth.high, low)) + growth.low;
        let base = table[nearest(steps, 1.0).1 % STEPS];
        let value = base.plus_product(base, growth.high).plus_tail(base.high * tail);
        (value, (steps / STEPS as f64).floor())
    })
}

/// The base, of which `ln_base` is the logarithm, to each `x`.
pub fn exp(simd: Simd, x: &Operands, ln_base: Pair) -> Block {
    exp_of(simd, &pass!(simd, |i| (ln_base * flush_tiny(x[i]).clamp(-1e4, 1e4), 0.0)))
}

pub fn expm1(simd: Simd, x: &Operands) -> Block {
    let growth = exp(simd, x, ONE);
    pass!(simd, |i| {
        let scale = growth.scale[i].clamp(-DOMINANT, DOMINANT);
        let value = growth.pair(i).times_exactly(two_to(scale)) + -1.0;
        let small = flush_tiny(x[i]);
        let value = value.unless(x[i].abs() < QUADRATIC, Pair::new(x[i], 0.5 * small * small));
        (value, if scale > 0.0 { growth.scale[i] - scale } else { 0.0 })
    })
}

/// e^|x| + sign * e^-|x|, in the scale of e^|x|.
#[inline(always)]
fn with_inverse(growth: &Block, lane: usize, sign: f64) -> Pair {
    let weight = sign * two_to(-2.0 * at_most(growth.scale[lane], DOMINANT));
    growth.pair(lane) + Pair::from(weight) / growth.pair(lane)
}

/// The magnitudes, lifted so that a difference of exponentials keeps its precision.
fn magnitudes(simd: Simd, x: &Operands, factor: f64) -> Block {
    pass!(simd, |i| {
        let (lifted, scale) = lift(x[i].abs(), LINEAR);
        ((factor * lifted).into(), scale)
    })
}

pub fn cosh(simd: Simd, x: &Operands) -> Block {
    let growth = exp_of(simd, &magnitudes(simd, x, 1.0));
    pass!(simd, |i| (with_inverse(&growth, i, 1.0), growth.scale[i] - 1.0))
}

pub fn sinh(simd: Simd, x: &Operands) -> Block {
    let lifted = magnitudes(simd, x, 1.0);
    let growth = exp_of(simd, &lifted);
    pass!(simd, |i| {
        (with_inverse(&growth, i, -1.0).signed(x[i]), growth.scale[i] - 1.0 + lifted.scale[i])
    })
}

pub fn tanh(simd: Simd, x: &Operands) -> Block {
    let lifted = magnitudes(simd, x, 2.0);
    let growth = exp_of(simd, &lifted);
    pass!(simd, |i| {
        let growth = growth.pair(i).times_exactly(two_to(at_most(growth.scale[i], DOMINANT)));
        (((growth + -1.0) / (growth + 1.0)).signed(x[i]), lifted.scale[i])
    })
}
