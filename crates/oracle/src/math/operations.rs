//! The operations that are exact or correctly rounded (OpenCL C 6.15.2 and 7.5).

use super::Rounded;
pub use super::remainders::{fmod, remainder, remquo};
use super::rounded::{ANY, Format};
use crate::Type::{self, Float, Int};

/// An operation of floating-point operands with one such result.
macro_rules! operation {
    (|$format:pat_param, $($operand:ident),+| $result:expr) => {
        Rounded::new(
            &[$(stringify!($operand)),+].map(|_| Float),
            &[Float],
            #[inline(always)]
            |$format: Format, [$($operand,)+ ..]: [f64; 3]| [$result, 0.0],
        )
    };
}

/// For a narrower type, rounded to odd.
#[inline(always)]
fn sum(format: Format, x: f64, y: f64) -> f64 {
    let sum = x + y;
    let taken = sum - x;
    let rest = (x - (sum - taken)) + (y - taken);
    let is_inward = (rest < 0.0) != (sum < 0.0);
    let odd = f64::from_bits(sum.to_bits().wrapping_sub(is_inward.into()) | 1);
    if (format.ty != Type::Double) & (rest.abs() > 0.0) { odd } else { sum }
}

#[inline(always)]
fn fused(format: Format, x: f64, y: f64, z: f64) -> f64 {
    if format.ty == Type::Double { x.mul_add(y, z) } else { sum(format, x * y, z) }
}

pub fn add() -> Rounded {
    operation!(|format, x, y| sum(format, x, y)).in_default_rounding()
}

pub fn subtract() -> Rounded {
    operation!(|format, x, y| sum(format, x, -y)).in_default_rounding()
}

pub fn multiply() -> Rounded {
    operation!(|_, x, y| x * y).in_default_rounding()
}

/// A quotient or a root of narrower values is exact, or too far from a tie to be rounded onto it.
pub fn divide() -> Rounded {
    operation!(|_, x, y| x / y)
}

pub fn reciprocal() -> Rounded {
    operation!(|_, x| 1.0 / x)
}

pub fn sqrt() -> Rounded {
    operation!(|_, x| x.sqrt())
}

pub fn fma() -> Rounded {
    operation!(|format, x, y, z| fused(format, x, y, z)).in_default_rounding()
}

/// For `float`: fused, or rounded twice. The product may then be flushed.
pub fn mad() -> Rounded {
    fma()
        .or_often(
            #[inline(always)]
            |format, [x, y, z]| {
                [sum(format, Float.value(Float.round(x * y, format.rounding)), z), 0.0]
            },
        )
        .or(|format, [x, y, z]| {
            let is_flushed = format.flushes && format.ty.is_tiny(x * y);
            [if is_flushed { z } else { fused(format, x, y, z) }, 0.0]
        })
}

pub fn assignment() -> Rounded {
    operation!(|_, x| x)
}

pub fn negation() -> Rounded {
    operation!(|_, x| -x)
}

pub fn fabs() -> Rounded {
    operation!(|_, x| x.abs())
}

pub fn copysign() -> Rounded {
    operation!(|_, x, y| x.copysign(y))
}

pub fn ceil() -> Rounded {
    operation!(|_, x| x.ceil())
}

pub fn floor() -> Rounded {
    operation!(|_, x| x.floor())
}

pub fn trunc() -> Rounded {
    operation!(|_, x| x.trunc())
}

pub fn rint() -> Rounded {
    operation!(|_, x| x.round_ties_even())
}

pub fn round() -> Rounded {
    operation!(|_, x| x.round())
}

pub fn fdim() -> Rounded {
    // Choosing the operands, and not the result, lets the loop vectorise.
    operation!(|format, x, y| sum(
        format,
        if x <= y { 0.0 } else { x },
        if x <= y { 0.0 } else { -y }
    ))
}

/// Of two zeros, the first. Either is right.
#[inline(always)]
fn greater(x: f64, y: f64) -> f64 {
    if (x < y) | x.is_nan() { y } else { x }
}

#[inline(always)]
fn lesser(x: f64, y: f64) -> f64 {
    if (y < x) | x.is_nan() { y } else { x }
}

/// `larger` or `smaller` as `x` has the larger or the smaller magnitude.
#[inline(always)]
fn by_magnitude(x: f64, y: f64, [larger, smaller, otherwise]: [f64; 3]) -> f64 {
    let unless_larger = if x.abs() < y.abs() { smaller } else { otherwise };
    if x.abs() > y.abs() { larger } else { unless_larger }
}

pub fn fmax() -> Rounded {
    operation!(|_, x, y| greater(x, y)).or(|_, [x, y, _]| [greater(y, x), 0.0])
}

pub fn fmin() -> Rounded {
    operation!(|_, x, y| lesser(x, y)).or(|_, [x, y, _]| [lesser(y, x), 0.0])
}

pub fn maxmag() -> Rounded {
    operation!(|_, x, y| by_magnitude(x, y, [x, y, greater(x, y)]))
        .or(|_, [x, y, _]| [by_magnitude(x, y, [x, y, greater(y, x)]), 0.0])
}

pub fn minmag() -> Rounded {
    operation!(|_, x, y| by_magnitude(x, y, [y, x, lesser(x, y)]))
        .or(|_, [x, y, _]| [by_magnitude(x, y, [y, x, lesser(y, x)]), 0.0])
}

#[inline(always)]
fn next_after(ty: Type, x: f64, y: f64, from_zero: u64) -> f64 {
    let (bits, is_outward) = (ty.nearest(x), (x < y) == (x > 0.0));
    let next = ty.value(if is_outward { bits.wrapping_add(1) } else { bits.wrapping_sub(1) });
    let next = if x == 0.0 { ty.value(from_zero).copysign(y) } else { next };
    let next = if x == y { y } else { next };
    if x.is_nan() | y.is_nan() { f64::NAN } else { next }
}

/// A device that flushes may step from zero to the least normal value.
pub fn nextafter() -> Rounded {
    operation!(|format, x, y| next_after(format.ty, x, y, 1)).or(
        |Format { ty, flushes, .. }, [x, y, _]| {
            [next_after(ty, x, y, if flushes { ty.least_normal() } else { 1 }), 0.0]
        },
    )
}

pub fn fract() -> Rounded {
    Rounded::new(
        &[Float],
        &[Float, Float],
        #[inline(always)]
        |format, [x, ..]| {
            let below_one = 1.0 - 1.0 / (1u64 << format.ty.precision()) as f64;
            let fraction = sum(format, x, -x.floor());
            let fraction = if fraction > below_one { below_one } else { fraction };
            [if (x == 0.0) | x.is_infinite() { 0f64.copysign(x) } else { fraction }, x.floor()]
        },
    )
}

pub fn modf() -> Rounded {
    Rounded::new(
        &[Float],
        &[Float, Float],
        #[inline(always)]
        |_, [x, ..]| [if x.is_infinite() { 0.0 } else { x - x.trunc() }.copysign(x), x.trunc()],
    )
}

/// A fraction in [1/2, 1) and an exponent, for a finite value other than zero.
#[inline(always)]
pub(super) fn split(x: f64) -> (f64, f64) {
    const EXPONENT_BITS: u64 = f64::INFINITY.to_bits();
    let is_subnormal = x.abs() < f64::MIN_POSITIVE;
    let bits = (x * if is_subnormal { (1u128 << 64) as f64 } else { 1.0 }).to_bits();
    let exponent = ((bits & EXPONENT_BITS) >> 52) as i32 - if is_subnormal { 1086 } else { 1022 };
    (f64::from_bits(bits & !EXPONENT_BITS | 0.5f64.to_bits()), exponent.into())
}

#[inline(always)]
pub(super) fn is_ordinary(x: f64) -> bool {
    (x != 0.0) & x.is_finite()
}

pub fn frexp() -> Rounded {
    Rounded::new(
        &[Float],
        &[Float, Int],
        #[inline(always)]
        |_, [x, ..]| if is_ordinary(x) { split(x).into() } else { [x, 0.0] },
    )
}

pub fn logb() -> Rounded {
    operation!(|_, x| {
        let edge = if x == 0.0 { f64::NEG_INFINITY } else { x.abs() };
        if is_ordinary(x) { split(x).1 - 1.0 } else { edge }
    })
}

/// The second result is the device's `FP_ILOGBNAN` for a NaN, and otherwise its `FP_ILOGB0`.
pub fn ilogb() -> Rounded {
    #[inline(always)]
    fn with_macros(x: f64, at_zero: i32, at_nan: i32) -> [f64; 2] {
        let named: f64 = if x.is_nan() { at_nan } else { at_zero }.into();
        let exponent = if x.is_infinite() { i32::MAX.into() } else { split(x).1 - 1.0 };
        if (x == 0.0) | x.is_nan() { [named, named] } else { [exponent, ANY] }
    }
    Rounded::new(
        &[Float],
        &[Int, Int],
        #[inline(always)]
        |_, [x, ..]| with_macros(x, i32::MIN, i32::MAX),
    )
    .or(|_, [x, ..]| with_macros(x, -i32::MAX, i32::MIN))
}

pub fn ldexp() -> Rounded {
    Rounded::new(&[Float, Int], &[Float], |format, [x, n, _]| {
        let reach = if format.ty == Type::Double { 4000.0 } else { 400.0 };
        [libm::scalbn(x, n.clamp(-reach, reach) as i32), 0.0]
    })
}

/// It has no bound, so only its edge cases and the sign are judged.
#[inline(always)]
fn log_gamma(x: f64) -> [f64; 2] {
    let is_pole = (x <= 0.0) & (x == x.floor());
    let value = if (x == 1.0) | (x == 2.0) { 0.0 } else { ANY };
    let value = if is_pole | x.is_infinite() { f64::INFINITY } else { value };
    let is_negative = (x < 0.0) & ((x.floor() / 2.0).fract() != 0.0);
    let sign = if is_negative { -1.0 } else { 1.0 };
    let sign = if is_pole { 0.0 } else { sign };
    [if x.is_nan() { f64::NAN } else { value }, if x.is_finite() { sign } else { ANY }]
}

pub fn lgamma() -> Rounded {
    operation!(|_, x| log_gamma(x)[0]).wanting_a_number()
}

pub fn lgamma_r() -> Rounded {
    Rounded::new(
        &[Float],
        &[Float, Int],
        #[inline(always)]
        |_, [x, ..]| log_gamma(x),
    )
    .wanting_a_number()
}
