//! Checks, for all 2^32 inputs, what the oracle takes for granted about each function.

use std::cmp::Ordering;
use std::process::ExitCode;

use oracle::math::{EXP, FILTER_ERROR, Unary};
use rayon::prelude::*;

const FUNCTIONS: [(&str, &Unary); 1] = [("exp", &EXP)];
const FAR_PAST_OVERFLOW: f64 = 2.0 * (f32::MAX as f64 + (1u128 << 104) as f64);

/// The filter's relative error, and whether the exact path cannot tell which side of a float the
/// true result is on.
fn examine(function: &Unary, input: f32) -> (f64, u64) {
    let (exact, approximate) = ((function.exact)(input), (function.approximate)(input));
    if exact.near.is_nan() || approximate.is_nan() {
        return (if exact.near.is_nan() == approximate.is_nan() { 0.0 } else { f64::INFINITY }, 0);
    }
    let limited = |value: f64| value.clamp(-FAR_PAST_OVERFLOW, FAR_PAST_OVERFLOW);
    let scale = limited(exact.near).abs().max(f32::MIN_POSITIVE.into());
    let is_float = exact.near.is_finite() && f64::from(exact.near as f32) == exact.near;
    let undecided =
        is_float && exact.side == Ordering::Equal && (function.prescribed)(input).is_none();
    ((limited(approximate) - limited(exact.near)).abs() / scale, undecided.into())
}

fn main() -> ExitCode {
    let mut all_hold = true;
    for (name, function) in FUNCTIONS {
        let (error, undecided) = (0..=u32::MAX)
            .into_par_iter()
            .map(|bits| examine(function, f32::from_bits(bits)))
            .reduce(|| (0.0, 0), |a, b| (a.0.max(b.0), a.1 + b.1));
        println!(
            "{name}: filter error 2^{:.2} (stated: 2^{}), {undecided} inputs undecided",
            error.log2(),
            FILTER_ERROR.log2()
        );
        all_hold &= error <= FILTER_ERROR && undecided == 0;
    }
    if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
