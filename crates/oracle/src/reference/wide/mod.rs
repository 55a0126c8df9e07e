//! References for operands that are `double` values.

use super::{Function, Real};
use crate::simd::Simd;

/// The relative error that [`approximate`] stays within: 2^-62.
pub const FILTER_ERROR: f64 = 1.0 / (1u64 << 62) as f64;

/// The true value, to a relative 2^-100. `x` and `y` may be anything, but where one is zero,
/// infinite or NaN, only the results that OpenCL C 7.5 leaves unprescribed matter, such as
/// `atan(∞)` and `atan2(1, 0)`. A function of one operand ignores `y`.
pub fn exact(_function: Function, _x: f64, _y: f64) -> Real {
    todo!()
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
pub fn approximate(_simd: Simd, _function: Function, _x: &[f64], _y: &[f64], _values: Reals<'_>) {
    todo!()
}
