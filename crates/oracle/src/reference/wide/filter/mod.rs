//! The vector filter: every function from a few double-double kernels. It declines no value.
//!
//! The polynomials are Taylor's, and the tables come from the exact path on first use.

mod atan;
mod block;
mod erf;
mod exp;
mod float;
mod gamma;
mod log;
mod pair;
mod power;
mod sine;

use self::block::{Block, LANES, Operands};
use self::float::{to_integer, two_to};
use self::pair::{FRAC_1_PI, LN_2, LN_10, LOG2_E, LOG10_E, ONE, PI, Pair};
use super::Reals;
use crate::number::Double;
use crate::reference::Function;
use crate::simd::{Simd, vectorised};

/// An operand under 2^this has a negligible square, and one above still keeps 2^-69 beside a term of
/// one. So an odd function lifts a smaller operand to here, and scales the result back.
const LINEAR: f64 = -35.0;

/// Under this, two terms of a series are enough.
const QUADRATIC: f64 = two_to(LINEAR);

const SCALE_LIMIT: f64 = 1900.0;

pub fn fill(simd: Simd, function: Function, x: &[f64], y: &[f64], values: Reals<'_>) {
    let is_binary = Function::BINARY.contains(&function);
    for start in (0..x.len()).step_by(LANES) {
        let lanes = start..x.len().min(start + LANES);
        let x = padded(&x[lanes.clone()]);
        let y = if is_binary { &padded(&y[lanes.clone()]) } else { &x };
        let part = Reals {
            high: &mut values.high[lanes.clone()],
            low: &mut values.low[lanes.clone()],
            scale: &mut values.scale[lanes],
        };
        let block = evaluate(simd, function, &x, y);
        vectorised(
            simd,
            #[inline(always)]
            || store(&block, &x, y, part.high, part.low, part.scale),
        );
    }
}

fn padded(operands: &[f64]) -> Operands<f64> {
    let mut padded = [1.0; LANES];
    padded[..operands.len()].copy_from_slice(operands);
    padded
}

#[inline(always)]
fn store(
    block: &Block<f64>,
    x: &Operands<f64>,
    y: &Operands<f64>,
    high: &mut [f64],
    low: &mut [f64],
    scale: &mut [i64],
) {
    for i in 0..LANES.min(high.len()).min(low.len()).min(scale.len()) {
        let (value, power) = finished(block, i, x[i], y[i]);
        (high[i], low[i], scale[i]) = (value.high, value.low, power as i64);
    }
}

/// One value of [`approximate`](super::approximate): its high and low parts, and its scale.
pub fn at<F: Double>(function: Function, x: F, y: F) -> (F, F, F::Word) {
    let block = evaluate(Simd::Scalar, function, &[x; LANES], &[y; LANES]);
    let (value, scale) = finished(&block, 0, x, y);
    (value.high, value.low, scale)
}

#[inline(always)]
fn finished<F: Double>(block: &Block<F>, lane: usize, x: F, y: F) -> (Pair<F>, F::Word) {
    let pair = block.pair(lane);
    // A zero keeps its sign, and an infinity gets no NaN beside it.
    let value = Pair::ordered_sum(pair.high, pair.low).unless(pair.low.eq(0.0), pair.high);
    let scale = block.scale[lane].at_least(-SCALE_LIMIT).at_most(SCALE_LIMIT);
    (value.nan_if(x.is_nan() | y.is_nan() | value.high.is_nan()), to_integer(scale))
}

fn evaluate<F: Double>(
    simd: Simd,
    function: Function,
    x: &Operands<F>,
    y: &Operands<F>,
) -> Block<F> {
    use Function::*;
    match function {
        Acos => atan::acos(simd, x, ONE),
        Acosh => log::acosh(simd, x),
        Acospi => atan::acos(simd, x, FRAC_1_PI),
        Asin => atan::asin(simd, x, ONE),
        Asinh => log::asinh(simd, x),
        Asinpi => atan::asin(simd, x, FRAC_1_PI),
        Atan => atan::atan2(simd, x, &[F::from(1.0); LANES], ONE),
        Atanh => log::atanh(simd, x),
        Atanpi => atan::atan2(simd, x, &[F::from(1.0); LANES], FRAC_1_PI),
        Cbrt => power::rootn(simd, x, &[F::from(3.0); LANES]),
        Cos => sine::cos(simd, x, sine::radians),
        Cosh => exp::cosh(simd, x),
        Cospi => sine::cos(simd, x, sine::half_turns),
        Degrees => power::multiply(simd, x, FRAC_1_PI * 180.0),
        Erf => erf::erf(simd, x),
        Erfc => erf::erfc(simd, x),
        Exp => exp::exp(simd, x, ONE),
        Exp2 => exp::exp(simd, x, LN_2),
        Exp10 => exp::exp(simd, x, LN_10),
        Expm1 => exp::expm1(simd, x),
        Log => log::log(simd, x, ONE),
        Log2 => log::log(simd, x, LOG2_E),
        Log10 => log::log(simd, x, LOG10_E),
        Log1p => log::log1p(simd, x),
        Radians => power::multiply(simd, x, PI / 180.0),
        Reciprocal => power::divide(simd, &[F::from(1.0); LANES], x),
        Rsqrt => power::rsqrt(simd, x),
        Sin => sine::sin(simd, x, sine::radians),
        Sinh => exp::sinh(simd, x),
        Sinpi => sine::sin(simd, x, sine::half_turns),
        Sqrt => power::sqrt(simd, x),
        Tan => sine::tan(simd, x, sine::radians),
        Tanh => exp::tanh(simd, x),
        Tanpi => sine::tan(simd, x, sine::half_turns),
        Tgamma => gamma::gamma(simd, x),
        Atan2 => atan::atan2(simd, x, y, ONE),
        Atan2pi => atan::atan2(simd, x, y, FRAC_1_PI),
        Divide => power::divide(simd, x, y),
        Hypot => power::hypot(simd, x, y),
        Pow => power::pow(simd, x, y),
        Rootn => power::rootn(simd, x, y),
    }
}
