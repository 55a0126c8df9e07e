//! The exact path: each function by its definition, in 256 bits.
//!
//! An operand so small or large that its effect would drown in rounding noise is first moved to
//! where the effect is still negligible, but shows. That keeps the sign of the remainder, and
//! bounds the time.

pub mod big;
pub mod circular;
mod edges;
pub mod special;

use self::big::Big;
use self::circular::{angle, atan2, cospi, other_leg, sinpi, tanpi};
use self::edges::{edge, power_sign};
use self::special::{erf, erfc, gamma};
use crate::reference::{Function, Real};

/// The exponent of a term that changes a result by less than the promised error.
const NEGLIGIBLE: i32 = -106;

/// The exponent of a term whose square is negligible.
const NEGLIGIBLE_SQUARED: i32 = -54;

/// e to this power is out of range, with either sign.
const EXP_LIMIT: f64 = 900.0;

/// From these on, the functions are within 2^-107 of their limits.
const EXPM1_FLAT: f64 = -75.0;
const TANH_FLAT: f64 = 38.0;
const ERF_FLAT: f64 = 8.5;

/// erfc is out of range from here on.
const ERFC_LIMIT: f64 = 30.0;

pub fn evaluate(function: Function, x: f64, y: f64) -> Real {
    use Function::*;
    if let Some(value) = edge(function, x, y) {
        return Real::exactly(value);
    }
    let big = Big::from;
    let asin = |x: f64| angle(big(x.abs()), other_leg(x)).signed(x);
    let acos = |x: f64| angle(other_leg(x), big(x));
    let value = match function {
        Atan => return atan2(x, 1.0, big(1.0)),
        Atanpi => return atan2(x, 1.0, Big::pi()),
        Atan2 => return atan2(x, y, big(1.0)),
        Atan2pi => return atan2(x, y, Big::pi()),
        Acos => acos(lifted(x, NEGLIGIBLE).0),
        Acospi => acos(lifted(x, NEGLIGIBLE).0) / Big::pi(),
        Asin => odd(x, asin),
        Asinpi => odd(x, asin) / Big::pi(),
        Cos => cospi(big(lifted(x, NEGLIGIBLE_SQUARED).0).half_turns()),
        Cospi => cospi(big(lifted(x, NEGLIGIBLE_SQUARED).0)),
        Sin => odd(x, |x| sinpi(big(x).half_turns())),
        Sinpi => odd(x, |x| sinpi(big(x))),
        Tan => odd(x, |x| tanpi(big(x).half_turns())),
        Tanpi => odd(x, |x| tanpi(big(x))),
        Degrees => big(x) * 180.0 / Big::pi(),
        Radians => big(x) * Big::pi() / 180.0,

        Exp => exp(big(x)),
        Exp2 => exp(Big::ln_2() * x),
        Exp10 => exp(Big::ln_10() * x),
        Expm1 => linear(x, NEGLIGIBLE, |x| exp(big(x.max(EXPM1_FLAT))) - 1.0),
        Cosh => {
            let growth = exp(big(lifted(x, NEGLIGIBLE_SQUARED).0));
            (growth.recip() + growth) / 2.0
        }
        Sinh => odd(x, |x| {
            let growth = exp(big(x));
            (&growth - growth.recip()) / 2.0
        }),
        Tanh => odd(x, |x| {
            let growth = exp(big(2.0 * x.min(TANH_FLAT)));
            (&growth - 1.0) / (growth + 1.0)
        }),

        Log => big(x).ln(),
        Log2 => big(x).ln() / Big::ln_2(),
        Log10 => big(x).ln() / Big::ln_10(),
        Log1p => linear(x, NEGLIGIBLE, |x| (big(x) + 1.0).ln()),
        Acosh => ((big(x).square() - 1.0).sqrt() + x).ln(),
        Asinh => odd(x, |x| ((big(x).square() + 1.0).sqrt() + x).ln()),
        Atanh => odd(x, |x| ((big(1.0) + x) / (big(1.0) - x)).ln() / 2.0),

        Reciprocal => big(x).recip(),
        Divide => big(x) / y,
        Sqrt => big(x).sqrt(),
        Rsqrt => big(x).sqrt().recip(),
        Hypot => hypot(big(x.abs().max(y.abs())), big(x.abs().min(y.abs()))),
        Cbrt => exp(big(x.abs()).ln() / 3.0).signed(x),
        Pow => exp(big(x.abs()).ln() * y).signed(power_sign(x, y)),
        Rootn => exp(big(x.abs()).ln() / y).signed(power_sign(x, y)),

        Erf => odd(x, |x| erf(x.min(ERF_FLAT))),
        Erfc => erfc(lifted(x, NEGLIGIBLE).0.clamp(-ERF_FLAT, ERFC_LIMIT)),
        Tgamma => {
            let (x, shift) = lifted(x, NEGLIGIBLE);
            gamma(x).scaled(shift)
        }
    };
    value.into()
}

/// `x * 2^shift` and the least such shift that brings the exponent up to `floor`. Zero stays.
fn lifted(x: f64, floor: i32) -> (f64, i32) {
    let shift = floor - Big::from(x).exponent();
    if x == 0.0 || shift <= 0 { (x, 0) } else { (Big::from(x).scaled(shift).to_f64(), shift) }
}

/// A function that is proportional to `x` under 2^floor, but for a negligible term.
fn linear(x: f64, floor: i32, function: impl Fn(f64) -> Big) -> Big {
    let (x, shift) = lifted(x, floor);
    function(x).scaled(-shift)
}

/// An odd function, from its positive half.
fn odd(x: f64, function: impl Fn(f64) -> Big) -> Big {
    linear(x.abs(), NEGLIGIBLE_SQUARED, function).signed(x)
}

fn exp(power: Big) -> Big {
    let rough = power.to_f64();
    if rough == 0.0 {
        Big::from(1.0)
    } else if rough.abs() > EXP_LIMIT {
        Big::from(EXP_LIMIT.copysign(rough)).exp()
    } else {
        let shift = (NEGLIGIBLE - power.exponent()).max(0);
        power.scaled(shift).exp()
    }
}

fn hypot(long: Big, short: Big) -> Big {
    let shift = (long.exponent() + NEGLIGIBLE_SQUARED - short.exponent()).max(0);
    (long.square() + short.scaled(shift).square()).sqrt()
}
