//! The values of functions at zero, infinity and NaN (OpenCL C 7.5.1, and C99 F.9).

use crate::reference::Function::{self, *};

/// Built-ins that share [`Function::Pow`] but not its edge cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Plain,
    Pown,
    Powr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edge {
    /// No other result will do.
    Prescribed(f64),
    /// The true value, to which the usual bound applies.
    Limit(f64),
}

use Edge::{Limit, Prescribed};

const INFINITY: f64 = f64::INFINITY;
const NAN: Option<Edge> = Some(Prescribed(f64::NAN));

/// `None` where the reference gives the value.
pub(super) fn edge(function: Function, flavour: Flavour, x: f64, y: f64) -> Option<Edge> {
    let is_special = |value: f64| value == 0.0 || !value.is_finite();
    let has_special = is_special(x) || is_special(y);
    match (function, flavour) {
        (Pow, Flavour::Powr) => powr(x, y),
        (Pow, Flavour::Pown) if x.is_infinite() && y != 0.0 => Some(Limit(libm::pow(x, y))),
        (Pow, _) if has_special || (x == 1.0 && flavour == Flavour::Plain) => {
            Some(Prescribed(libm::pow(x, y)))
        }
        (Hypot, _) if has_special => Some(Prescribed(libm::hypot(x, y))),
        (Divide, _) if has_special => Some(Limit(x / y)),
        (Atan2pi, _) if has_special => {
            let quarters = (libm::atan2(x, y) / std::f64::consts::FRAC_PI_4).round();
            Some(Prescribed(quarters / 4.0))
        }
        // Its other edge cases are multiples of π, which no type holds.
        (Atan2, _) if has_special => {
            Some(libm::atan2(x, y)).filter(|angle| is_special(*angle)).map(Prescribed)
        }
        (Rootn, _) => rootn(x, y),
        (Pow | Hypot | Divide | Atan2pi | Atan2, _) => None,
        _ if x.is_nan() => NAN,
        _ if x == 0.0 => at_zero(function, x),
        _ if x.is_infinite() => at_infinity(function, x),
        _ => None,
    }
}

fn powr(x: f64, y: f64) -> Option<Edge> {
    let is_extreme = x == 0.0 || x == INFINITY;
    if x < 0.0
        || x.is_nan()
        || y.is_nan()
        || (is_extreme && y == 0.0)
        || (x == 1.0 && y.is_infinite())
    {
        return NAN;
    }
    let value = libm::pow(x.abs(), y);
    match x == 0.0 || x == 1.0 || y == 0.0 {
        true => Some(Prescribed(value)),
        false => (x.is_infinite() || y.is_infinite()).then_some(Limit(value)),
    }
}

fn rootn(x: f64, n: f64) -> Option<Edge> {
    if x.is_nan() || n == 0.0 || (x < 0.0 && n % 2.0 == 0.0) {
        return NAN;
    }
    // At zero and infinity a root has the size and the sign of the power.
    let value = libm::pow(x, n);
    if x == 0.0 { Some(Prescribed(value)) } else { x.is_infinite().then_some(Limit(value)) }
}

fn at_zero(function: Function, zero: f64) -> Option<Edge> {
    Some(match function {
        Asin | Asinh | Asinpi | Atan | Atanh | Atanpi | Cbrt | Erf | Expm1 | Log1p | Sin | Sinh
        | Sinpi | Sqrt | Tan | Tanh | Tanpi => Prescribed(zero),
        Cos | Cosh | Cospi | Exp | Exp2 => Prescribed(1.0),
        Log | Log2 | Log10 => Prescribed(-INFINITY),
        Reciprocal | Rsqrt | Tgamma => Prescribed(1.0 / zero),
        Acosh => return NAN,
        Degrees | Radians => Limit(zero),
        Erfc | Exp10 => Limit(1.0),
        Acospi => Limit(0.5),
        _ => return None,
    })
}

fn at_infinity(function: Function, x: f64) -> Option<Edge> {
    let by_sign = |negative: f64, positive: f64| if x < 0.0 { negative } else { positive };
    Some(match function {
        Atan => return None,
        Asinh | Cbrt | Sinh | Degrees | Radians => Prescribed(x),
        Acosh | Log | Log2 | Log10 | Log1p | Sqrt | Tgamma => Prescribed(by_sign(f64::NAN, x)),
        Atanpi => Prescribed(by_sign(-0.5, 0.5)),
        Cosh => Prescribed(INFINITY),
        Erf | Tanh => Prescribed(by_sign(-1.0, 1.0)),
        Erfc => Prescribed(by_sign(2.0, 0.0)),
        Exp | Exp2 | Exp10 => Prescribed(by_sign(0.0, x)),
        Expm1 => Prescribed(by_sign(-1.0, x)),
        Reciprocal => Limit(1.0 / x),
        Rsqrt => Limit(by_sign(f64::NAN, 0.0)),
        _ => return NAN,
    })
}
