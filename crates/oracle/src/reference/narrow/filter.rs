//! The loop that each function's filter runs.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, PI};

use super::lanes::Span;
use super::{Function, Simd, atan, erf, exp, gamma, log, root, sin};
use crate::number::Double;
use crate::simd::vectorised;

pub fn fill(simd: Simd, function: Function, x: &[f64], y: &[f64], values: &mut [f64]) {
    use Function::*;
    assert_eq!(x.len(), values.len(), "each value needs an operand");
    let y = if Function::BINARY.contains(&function) { y } else { x };
    assert_eq!(y.len(), values.len(), "each value needs a second operand");

    // Macros, since a kernel that is passed as a function need not be inlined.
    macro_rules! each {
        (|$x:ident $(, $y:ident)?| $value:expr) => {
            vectorised(
                simd,
                #[inline(always)]
                || {
                    for ((value, &$x), _second) in values.iter_mut().zip(x).zip(y) {
                        $(let $y = *_second;)?
                        *value = $value;
                    }
                },
            )
        };
    }
    // A loop of its own for each function.
    macro_rules! each_of {
        ($($name:ident)*) => {
            match function {
                $($name => each!(|x, y| at($name, x, y)),)*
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
    // Neighbouring operands share a radian, which saves a look-up for each.
    let has_one_radian = span.least == span.most || span.most <= sin::UNREDUCED;
    let radian = sin::radian(x.first().copied().unwrap_or_default());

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
        Cos if has_one_radian => each!(|x| sin::cos(x, radian)),
        Sin if has_one_radian => each!(|x| sin::sin(x, radian)),
        Tan if has_one_radian => each!(|x| sin::tan(x, radian)),
        _ => each_of!(
            Acos Acosh Acospi Asin Asinh Asinpi Atan Atanh Atanpi Cbrt Cos Cosh Cospi Degrees Erf
            Erfc Exp Exp2 Exp10 Expm1 Log Log2 Log10 Log1p Radians Reciprocal Rsqrt Sin Sinh Sinpi
            Sqrt Tan Tanh Tanpi Tgamma Atan2 Atan2pi Divide Hypot Pow Rootn
        ),
    }
}

/// One value of [`approximate`](super::approximate).
#[inline(always)]
pub fn at<F: Double>(function: Function, x: F, y: F) -> F {
    use Function::*;
    match function {
        Acos => atan::acos(x),
        Acosh => log::acosh(x),
        Acospi => atan::acos(x) * FRAC_1_PI,
        Asin => atan::asin(x),
        Asinh => log::asinh(x),
        Asinpi => atan::asin(x) * FRAC_1_PI,
        Atan => atan::atan(x),
        Atanh => log::atanh(x),
        Atanpi => atan::atan(x) * FRAC_1_PI,
        Cbrt => root::cbrt(x),
        Cos => sin::cos(x, sin::radian(x)),
        Cosh => exp::cosh(x),
        Cospi => sin::cospi(x),
        Degrees => x * (180.0 / PI),
        Erf => erf::erf(x),
        Erfc => erf::erfc(x),
        Exp => exp::exp(x),
        Exp2 => exp::exp2(x),
        Exp10 => exp::exp10(x),
        Expm1 => exp::expm1(x),
        Log => log::log(x),
        Log2 => log::log2(x),
        Log10 => log::log10(x),
        Log1p => log::log1p(x),
        Radians => x * (PI / 180.0),
        Reciprocal => F::from(1.0) / x,
        Rsqrt => F::from(1.0) / x.sqrt(),
        Sin => sin::sin(x, sin::radian(x)),
        Sinh => exp::sinh(x),
        Sinpi => sin::sinpi(x),
        Sqrt => x.sqrt(),
        Tan => sin::tan(x, sin::radian(x)),
        Tanh => exp::tanh(x),
        Tanpi => sin::tanpi(x),
        Tgamma => gamma::tgamma(x),
        Atan2 => atan::atan2(x, y),
        Atan2pi => atan::atan2(x, y) * FRAC_1_PI,
        Divide => x / y,
        Hypot => x.mul_add(x, y * y).sqrt(),
        Pow => root::pow(x, y),
        Rootn => root::rootn(x, y),
    }
}
