//! Results that need no arithmetic: outside a domain, at poles and zeros, and at the limits.

use super::circular::tanpi_at_axis;
use crate::reference::Function::{self, *};

pub fn edge(function: Function, x: f64, y: f64) -> Option<f64> {
    let is_limit = |operand: f64| operand == 0.0 || !operand.is_finite();
    let is_whole = x.fract() == 0.0;
    Some(match function {
        // The standard library is exact at such operands.
        Divide if is_limit(x) || is_limit(y) => x / y,
        Hypot if is_limit(x) || is_limit(y) => x.hypot(y),
        Pow if is_limit(x) || is_limit(y) => x.powf(y),
        _ if x.is_nan() => f64::NAN,
        Atan2 | Atan2pi | Rootn if y.is_nan() => f64::NAN,
        Pow if x < 0.0 && y.fract() != 0.0 => f64::NAN,
        Rootn if y == 0.0 || x < 0.0 && y % 2.0 == 0.0 => f64::NAN,
        Rootn if is_limit(x) => (if y < 0.0 { x.recip() } else { x }).abs() * power_sign(x, y),
        Acos | Acospi | Asin | Asinpi | Atanh if x.abs() > 1.0 => f64::NAN,
        Acosh if x < 1.0 => f64::NAN,
        Log | Log2 | Log10 | Sqrt | Rsqrt if x < 0.0 => f64::NAN,
        Log1p if x <= -1.0 => x.ln_1p(),
        Atanh if x.abs() == 1.0 => x * f64::INFINITY,
        Tgamma if x < 0.0 && x == x.floor() => f64::NAN,
        Sinpi if is_whole => 0.0f64.copysign(x),
        Tanpi if is_whole || x.fract().abs() == 0.5 => tanpi_at_axis(x),
        _ if is_limit(x) => return at_zero_or_infinity(function, x),
        _ => return None,
    })
}

fn at_zero_or_infinity(function: Function, x: f64) -> Option<f64> {
    Some(match function {
        Acosh | Asin | Asinh | Asinpi | Atanh | Cbrt | Degrees | Log1p | Radians | Sinh | Sqrt => x,
        Cos | Cospi => x.cos(),
        Sin | Sinpi | Tan | Tanpi => x.sin(),
        Cosh => x.cosh(),
        Erf | Tanh => x.tanh(),
        Erfc => 1.0 - x.tanh(),
        Exp | Exp2 | Exp10 => x.exp(),
        Expm1 => x.exp_m1(),
        Log | Log2 | Log10 => x.ln(),
        Reciprocal | Rsqrt => x.recip(),
        Tgamma => f64::INFINITY.copysign(x),
        Acos | Acospi | Atan | Atanpi | Atan2 | Atan2pi | Divide | Hypot | Pow | Rootn => {
            return None;
        }
    })
}

/// The sign of a power or root of `x`, where there is one.
pub fn power_sign(x: f64, y: f64) -> f64 {
    if y % 2.0 == 0.0 { 1.0 } else { x.signum() }
}
