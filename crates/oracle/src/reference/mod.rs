//! The true values of the functions that have an error bound. Nothing here knows of bounds.
//!
//! [`narrow`] serves `half` and `float`, and [`wide`] serves `double`. Each has an exact path for
//! one value, and a vector filter of known error for many.

pub mod narrow;
pub mod wide;

/// A function of `x`, or of `x` and `y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Acos,
    Acosh,
    Acospi,
    Asin,
    Asinh,
    Asinpi,
    Atan,
    Atanh,
    Atanpi,
    Cbrt,
    Cos,
    Cosh,
    Cospi,
    Degrees,
    Erf,
    Erfc,
    Exp,
    Exp2,
    Exp10,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Radians,
    Reciprocal,
    Rsqrt,
    Sin,
    Sinh,
    Sinpi,
    Sqrt,
    Tan,
    Tanh,
    Tanpi,
    Tgamma,
    /// As in C, the first operand is the ordinate.
    Atan2,
    Atan2pi,
    Divide,
    Hypot,
    /// Also serves `pown` and `powr`.
    Pow,
    /// `y` is a 32-bit integer.
    Rootn,
}

impl Function {
    #[rustfmt::skip]
    pub const UNARY: [Function; 35] = {
        use Function::*;
        [
            Acos, Acosh, Acospi, Asin, Asinh, Asinpi, Atan, Atanh, Atanpi, Cbrt, Cos, Cosh, Cospi,
            Degrees, Erf, Erfc, Exp, Exp2, Exp10, Expm1, Log, Log2, Log10, Log1p, Radians,
            Reciprocal, Rsqrt, Sin, Sinh, Sinpi, Sqrt, Tan, Tanh, Tanpi, Tgamma,
        ]
    };

    pub const BINARY: [Function; 6] = {
        use Function::*;
        [Atan2, Atan2pi, Divide, Hypot, Pow, Rootn]
    };
}

/// The real number `(high + low) * 2^scale`, in which `low` is at most half an ulp of `high`.
///
/// `high` is NaN outside a function's domain. It is zero only for a true zero, and infinite only at
/// a pole or for an infinite operand; both then have the sign that OpenCL C 7.5 prescribes. A
/// magnitude past 2^1100, or under 2^-1200, need only be beyond that limit too.
///
/// Where `high * 2^scale` is a value of the type under test, `low` has the sign of the true
/// remainder however small that is, and is zero only if there is none. The ulp depends on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    pub high: f64,
    pub low: f64,
    pub scale: i32,
}

impl Real {
    pub const fn exactly(value: f64) -> Real {
        Real { high: value, low: 0.0, scale: 0 }
    }
}
