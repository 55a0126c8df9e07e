//! References for operands that are `double` values.

mod filter;
mod precise;

pub(crate) use self::filter::at;
use super::{Function, Real};
use crate::simd::Simd;

/// The relative error that [`approximate`] stays within: 2^-62.
pub const FILTER_ERROR: f64 = 1.0 / (1u64 << 62) as f64;

/// The true value, to a relative 2^-100. `x` and `y` may be anything, but where one is zero,
/// infinite or NaN, only the results that OpenCL C 7.5 leaves unprescribed matter, such as
/// `atan(∞)` and `atan2(1, 0)`. A function of one operand ignores `y`.
pub fn exact(function: Function, x: f64, y: f64) -> Real {
    precise::evaluate(function, x, y)
}

/// The parts of many [`Real`]s, each part in a column of its own.
pub struct Reals<'a> {
    pub high: &'a mut [f64],
    /// NaN where the value is left to [`exact`]. Its sign need not be that of the true remainder.
    pub low: &'a mut [f64],
    /// Between -2000 and 2000.
    pub scale: &'a mut [i64],
}

/// Fills `values` with the function of each `x` and `y`, within [`FILTER_ERROR`]. Where an operand
/// is zero or infinite, the value is not used.
pub fn approximate(simd: Simd, function: Function, x: &[f64], y: &[f64], values: Reals<'_>) {
    filter::fill(simd, function, x, y, values);
}
