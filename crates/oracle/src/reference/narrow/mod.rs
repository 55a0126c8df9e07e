//! References for operands that are `half` or `float` values.

mod atan;
mod erf;
mod exp;
mod filter;
mod gamma;
mod lanes;
mod log;
mod remainder;
mod root;
mod sin;
mod value;

pub(crate) use self::filter::at;
use super::{Function, Real};
use crate::simd::Simd;

/// The relative error that [`approximate`] stays within: 2^-36.
pub const FILTER_ERROR: f64 = 1.0 / (1u64 << 36) as f64;

/// What [`approximate`] gives where it leaves a value to [`exact`].
pub const DECLINED: f64 = f64::MIN;

/// The true value, to a relative 2^-51. `x` and `y` may be anything, but where one is zero,
/// infinite or NaN, only the results that OpenCL C 7.5 leaves unprescribed matter, such as
/// `atan(∞)` and `atan2(1, 0)`. A function of one operand ignores `y`.
///
/// A magnitude outside the normal range of `double` comes as one beyond the limits of [`Real`].
pub fn exact(function: Function, x: f64, y: f64) -> Real {
    value::real(function, x, y)
}

/// Fills `values` with the function of each `x` and `y`, within [`FILTER_ERROR`].
///
/// NaN, zero and infinity mean what they do in a [`Real`]. A magnitude past 2^130, or under 2^-190,
/// need only be beyond that limit too. Where an operand is zero or infinite, the value is not used.
pub fn approximate(simd: Simd, function: Function, x: &[f64], y: &[f64], values: &mut [f64]) {
    filter::fill(simd, function, x, y, values);
}
