//! On which side of a float the true result lies, when it rounds to that float as a double.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::Function;
use crate::number::Double;

/// The bits of a double's significand that a float lacks.
const EXTRA_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;

/// Whether a float's significand holds it, whatever the exponent.
pub fn is_short(x: f64) -> bool {
    x.to_bits().trailing_zeros() >= EXTRA_BITS
}

pub fn shortened(x: f64) -> f64 {
    f64::from_bits((x.to_bits() + (1 << (EXTRA_BITS - 1))) >> EXTRA_BITS << EXTRA_BITS)
}

pub fn is_power_of_two(x: f64) -> bool {
    x.to_bits() << 12 == 0
}

/// Whether x^y is short, for a short and positive `x`.
pub fn is_short_power(x: f64, y: f64) -> bool {
    if is_power_of_two(x) {
        return (y * ((x.to_bits() >> 52) as f64 - 1023.0)).is_integer();
    }
    if !y.is_integer() {
        let root = x.sqrt();
        return is_short(root) && root * root == x && is_short_power(root, 2.0 * y);
    }
    let significand = x.to_bits() << 11 | 1 << 63;
    let odd_part = significand >> significand.trailing_zeros();
    y > 0.0 && odd_part.checked_pow(y as u32).is_some_and(|power| power < 1 << f32::MANTISSA_DIGITS)
}

fn sign(x: f64) -> Ordering {
    x.partial_cmp(&0.0).unwrap_or(Equal)
}

/// How the true result compares with `high`, which is short. The operands are finite and not zero.
/// `None` where the result is inexact, and only chance has brought it so near.
pub fn side(function: Function, x: f64, y: f64, high: f64) -> Option<Ordering> {
    use Function::*;
    let (outward, inward) = (sign(high), sign(-high));
    let is_one = high.abs() == 1.0;
    Some(match function {
        // A product of two short numbers is exact.
        Sqrt => sign(x - high * high),
        Rsqrt => sign((high * high).mul_add(-x, 1.0)),
        Cbrt => sign((high * high).mul_add(-high, x)),
        Reciprocal => sign((1.0 - high * x) * x),
        Divide => sign((x - high * y) * y),
        Hypot => sign(((x * x).max(y * y) - high * high) + (x * x).min(y * y)),

        // The rational results.
        Exp2 | Tgamma if x.is_integer() => Equal,
        Exp10 if x.is_integer() && x > 0.0 => Equal,
        Log2 if is_power_of_two(x) => Equal,
        Log10 if high.is_integer() && high > 0.0 && pxfm::f_exp10(high) == x => Equal,
        Sinpi | Cospi if (2.0 * x).is_integer() => Equal,
        Tanpi if (4.0 * x).is_integer() => Equal,
        Acospi | Asinpi | Atanpi if x.abs() == 1.0 => Equal,
        Atan2pi if x.abs() == y.abs() => Equal,
        Pow if is_short_power(x.abs(), y) => Equal,
        Rootn if is_short_power(high.abs(), y) && pxfm::f_pow(high, y) == x => Equal,

        // The second term of the series at zero.
        Asin | Atanh | Sinh | Tan if high == x && x.abs() < 1.0 => outward,
        Asinh | Atan | Sin | Tanh if high == x => inward,
        Atan2 if high * y == x && y > 0.0 => inward,
        Expm1 if high == x => Greater,
        Log1p if high == x => Less,
        Exp | Exp2 | Exp10 if is_one => sign(x),
        Erfc if is_one => sign(-x),
        Acospi if high == 0.5 => sign(-x),
        Tgamma if high * x == 1.0 && x.abs() < 0.25 => Less,
        Atan2pi if high.abs() == 0.5 && y > 0.0 => inward,
        Atan2pi if high.abs() == 0.5 => outward,
        Pow | Rootn if is_one => sign((x.abs() - 1.0) * y * high),

        // The ends of the range.
        Atan2pi | Cos | Cospi | Erf | Sin | Sinpi | Tanh if is_one => inward,
        Atanpi if high.abs() == 0.5 => inward,
        Cosh if is_one => Greater,
        Expm1 if high == -1.0 => Greater,
        Erfc if high == 2.0 => Less,
        _ => return None,
    })
}
