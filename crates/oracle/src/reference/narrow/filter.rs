//! The loop that each function's filter runs.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, PI};

use super::lanes::Span;
use super::{Function, Simd, atan, erf, exp, gamma, log, root, sin};
use crate::simd::vectorised;

pub fn fill(simd: Simd, function: Function, x: &[f64], y: &[f64], values: &mut [f64]) {
    use Function::*;
    assert_eq!(x.len(), values.len(), "each value needs an operand");

    // Macros, since a kernel that is passed as a function need not be inlined.
    macro_rules! each {
        (|$x:ident| $value:expr) => {
            vectorised(
                simd,
                #[inline(always)]
                || {
                    for (value, &$x) in values.iter_mut().zip(x) {
                        *value = $value;
                    }
                },
            )
        };
        (|$x:ident, $y:ident| $value:expr) => {{
            assert_eq!(y.len(), values.len(), "each value needs a second operand");
            vectorised(
                simd,
                #[inline(always)]
                || {
                    for ((value, &$x), &$y) in values.iter_mut().zip(x).zip(y) {
                        *value = $value;
                    }
                },
            )
        }};
    }
    // Neighbouring operands share a radian, which saves a look-up for each.
    macro_rules! each_angle {
        ($kernel:path, $span:expr) => {
            if $span.least == $span.most || $span.most <= sin::UNREDUCED {
                let radian = sin::radian(x.first().copied().unwrap_or_default());
                each!(|x| $kernel(x, radian))
            } else {
                each!(|x| $kernel(x, sin::radian(x)))
            }
        };
    }

    // Most floats are so small or so large that a whole slice needs next to no arithmetic.
    let span = vectorised(
        simd,
        #[inline(always)]
        || Span::of(x),
    );
    let is_tiny = span.most < -20;
    let is_from = |exponent: i32| span.least >= exponent && span.most < 1024;

    match function {
        Asin | Asinh | Atan | Atanh | Sin | Sinh | Tan | Tanh if is_tiny => {
            values.copy_from_slice(x)
        }
        Cos | Cosh if is_tiny => values.fill(1.0),
        Exp if is_tiny => each!(|x| 1.0 + x),
        Tgamma if is_tiny => each!(|x| gamma::near_zero(x)),
        Erf if span.most < -1 => each!(|x| erf::erf_under_half(x)),
        Erfc if span.most < -1 => each!(|x| 1.0 - erf::erf_under_half(x)),
        Erf | Tanh if is_from(4) => each!(|x| 1f64.copysign(x)),
        Exp | Exp2 | Exp10 if is_from(8) => each!(|x| if x > 0.0 { 1e90 } else { 1e-90 }),
        Tgamma if is_from(23) => each!(|x| if x > 0.0 { 1e90 } else { f64::NAN }),
        Atan if is_from(20) => each!(|x| FRAC_PI_2.copysign(x) - 1.0 / x),
        Acos | Acospi | Asin | Asinpi | Atanh if is_from(1) => values.fill(f64::NAN),
        Acosh | Log | Log2 | Log10 | Rsqrt | Sqrt if span.is_negative => values.fill(f64::NAN),

        Acos => each!(|x| atan::acos(x)),
        Acosh => each!(|x| log::acosh(x)),
        Acospi => each!(|x| atan::acos(x) * FRAC_1_PI),
        Asin => each!(|x| atan::asin(x)),
        Asinh => each!(|x| log::asinh(x)),
        Asinpi => each!(|x| atan::asin(x) * FRAC_1_PI),
        Atan => each!(|x| atan::atan(x)),
        Atanh => each!(|x| log::atanh(x)),
        Atanpi => each!(|x| atan::atan(x) * FRAC_1_PI),
        Cbrt => each!(|x| root::cbrt(x)),
        Cos => each_angle!(sin::cos, span),
        Cosh => each!(|x| exp::cosh(x)),
        Cospi => each!(|x| sin::cospi(x)),
        Degrees => each!(|x| x * (180.0 / PI)),
        Erf => each!(|x| erf::erf(x)),
        Erfc => each!(|x| erf::erfc(x)),
        Exp => each!(|x| exp::exp(x)),
        Exp2 => each!(|x| exp::exp2(x)),
        Exp10 => each!(|x| exp::exp10(x)),
        Expm1 => each!(|x| exp::expm1(x)),
        Log => each!(|x| log::log(x)),
        Log2 => each!(|x| log::log2(x)),
        Log10 => each!(|x| log::log10(x)),
        Log1p => each!(|x| log::log1p(x)),
        Radians => each!(|x| x * (PI / 180.0)),
        Reciprocal => each!(|x| 1.0 / x),
        Rsqrt => each!(|x| 1.0 / x.sqrt()),
        Sin => each_angle!(sin::sin, span),
        Sinh => each!(|x| exp::sinh(x)),
        Sinpi => each!(|x| sin::sinpi(x)),
        Sqrt => each!(|x| x.sqrt()),
        Tan => each_angle!(sin::tan, span),
        Tanh => each!(|x| exp::tanh(x)),
        Tanpi => each!(|x| sin::tanpi(x)),
        Tgamma => each!(|x| gamma::tgamma(x)),
        Atan2 => each!(|x, y| atan::atan2(x, y)),
        Atan2pi => each!(|x, y| atan::atan2(x, y) * FRAC_1_PI),
        Divide => each!(|x, y| x / y),
        Hypot => each!(|x, y| x.mul_add(x, y * y).sqrt()),
        Pow => each!(|x, y| root::pow(x, y)),
        Rootn => each!(|x, y| root::rootn(x, y)),
    }
}
