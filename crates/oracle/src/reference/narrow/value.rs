//! The exact path: a correctly rounded double, and what that leaves unsaid.

use super::lanes::is_odd;
use super::remainder::{self, is_short, is_short_power, shortened};
use super::{Function, Real};
use crate::number::Double;

/// 180/π and π/180, each as the sum of two doubles.
const DEGREES: (f64, f64) = (57.29577951308232, -1.9878495670576283e-15);
const RADIANS: (f64, f64) = (0.017453292519943295, 2.9486522708701687e-19);

/// The size of `low` beside `high`, where only its sign is known: 2^-100.
const SLIGHT: f64 = 1.0 / (1u128 << 100) as f64;

pub fn real(function: Function, x: f64, y: f64) -> Real {
    let high = rounded(function, x, y);
    if high.is_normal() && !is_short(high) || high.is_nan() {
        return Real::exactly(high);
    }
    let is_binary = Function::BINARY.contains(&function);
    if !x.is_normal() || is_binary && !y.is_normal() {
        return Real::exactly(high);
    }
    if !high.is_normal() {
        return saturated(function, high);
    }
    match remainder::side(function, x, y, high) {
        Some(side) => Real { high, low: f64::from(side as i8) * SLIGHT * high.abs(), scale: 0 },
        // The ulp depends on the side here, and `cargo xtask filters` shows that a model knows it.
        None if !is_binary && remainder::is_power_of_two(high) => Real::exactly(high),
        // An irrational result that rounds to a float by chance, as one in 2^29 does. The next
        // double is within the stated error too, and does not pass for an exact result.
        None => Real::exactly(f64::from_bits(high.to_bits() + 1)),
    }
}

fn saturated(function: Function, high: f64) -> Real {
    use Function::*;
    match function {
        // These have no zero or pole at a finite operand other than zero.
        Cosh | Erfc | Exp | Exp2 | Exp10 | Expm1 | Pow | Sinh | Tgamma => {
            let scale = if high.is_infinite() { 2000 } else { -2000 };
            Real { high: 1f64.copysign(high), low: 0.0, scale }
        }
        _ => Real::exactly(high),
    }
}

fn rounded(function: Function, x: f64, y: f64) -> f64 {
    let times = |(high, low): (f64, f64)| {
        if x.is_normal() { x.mul_add(high, x * low) } else { x }
    };
    match function {
        Function::Acos => pxfm::f_acos(x),
        Function::Acosh => pxfm::f_acosh(x),
        Function::Acospi => pxfm::f_acospi(x),
        Function::Asin => pxfm::f_asin(x),
        Function::Asinh => pxfm::f_asinh(x),
        Function::Asinpi => pxfm::f_asinpi(x),
        Function::Atan => pxfm::f_atan(x),
        Function::Atanh => pxfm::f_atanh(x),
        Function::Atanpi => pxfm::f_atanpi(x),
        Function::Cbrt => pxfm::f_cbrt(x),
        Function::Cos => pxfm::f_cos(x),
        Function::Cosh => pxfm::f_cosh(x),
        Function::Cospi => pxfm::f_cospi(x),
        Function::Degrees => times(DEGREES),
        Function::Erf => pxfm::f_erf(x),
        Function::Erfc => pxfm::f_erfc(x),
        Function::Exp => pxfm::f_exp(x),
        Function::Exp2 => pxfm::f_exp2(x),
        Function::Exp10 => pxfm::f_exp10(x),
        Function::Expm1 => pxfm::f_expm1(x),
        Function::Log => pxfm::f_log(x),
        Function::Log2 => pxfm::f_log2(x),
        Function::Log10 => pxfm::f_log10(x),
        Function::Log1p => pxfm::f_log1p(x),
        Function::Radians => times(RADIANS),
        Function::Reciprocal => 1.0 / x,
        Function::Rsqrt => pxfm::f_rsqrt(x),
        Function::Sin => pxfm::f_sin(x),
        Function::Sinh => pxfm::f_sinh(x),
        Function::Sinpi => pxfm::f_sinpi(x),
        Function::Sqrt => x.sqrt(),
        Function::Tan => pxfm::f_tan(x),
        Function::Tanh => pxfm::f_tanh(x),
        Function::Tanpi => pxfm::f_tanpi(x),
        Function::Tgamma => pxfm::f_tgamma(x),
        Function::Atan2 => pxfm::f_atan2(x, y),
        Function::Atan2pi => pxfm::f_atan2pi(x, y),
        Function::Divide => x / y,
        Function::Hypot => pxfm::f_hypot(x, y),
        Function::Pow => pxfm::f_pow(x, y),
        Function::Rootn => rootn(x, y),
    }
}

fn rootn(x: f64, n: f64) -> f64 {
    if n == 0.0 || !n.is_integer() || x < 0.0 && !is_odd(n) {
        return f64::NAN;
    }
    let (size, inverse) = (x.abs(), 1.0 / n);
    let mut root = pxfm::f_pow(size, inverse);
    if size.is_normal() {
        // Makes up for the rounding of 1/n.
        root += root * (inverse.mul_add(-n, 1.0) * inverse * pxfm::f_log(size));
        let short = shortened(root);
        if is_short_power(short, n) && pxfm::f_pow(short, n) == size {
            root = short;
        }
    }
    if is_odd(n) { root.copysign(x) } else { root }
}
