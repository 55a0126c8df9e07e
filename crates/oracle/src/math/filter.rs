//! Estimates the errors of many results at once, with the widest vectors that the host has.
//!
//! The code uses only plain IEEE operations, and Rust never fuses them. So every compiled form
//! gives the same bits, and one proof of the error covers them all.

use multiversion::multiversion;

use super::real::{OVERFLOW, gap_above};

/// The relative error that every approximation stays within: 2^-36.
pub const FILTER_ERROR: f64 = 1.0 / (1u64 << 36) as f64;

/// An estimate is at most this many ulps below the true error, for errors up to 2^13. It is twice
/// what [`FILTER_ERROR`] and the rounding of the estimate to a float come to.
pub(super) const ESTIMATE_ERROR: f32 = 1.0 / 512.0;

/// A function that is cheap and free of branches, so that a loop over it is vectorised.
pub(super) trait Approximation {
    fn at(input: f32) -> f64;
}

/// Fills `errors` with estimates in ulps; infinity or NaN where only the exact path can tell.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2", "aarch64+neon"))]
pub(super) fn estimate<F: Approximation>(inputs: &[f32], results: &[f32], errors: &mut [f32]) {
    for ((error, &input), &result) in errors.iter_mut().zip(inputs).zip(results) {
        *error = estimate_one(input, F::at(input), result);
    }
}

#[inline(always)]
fn estimate_one(input: f32, reference: f64, result: f32) -> f32 {
    // Near a power of two the true result may lie on either side: take the smaller ulp.
    let least_magnitude = reference.abs() * (1.0 - 2.0 * FILTER_ERROR);
    let ulp = gap_above(least_magnitude);
    let per_ulp = f64::from_bits((2 * 1f64.to_bits()).wrapping_sub(ulp.to_bits()));
    let error = ((f64::from(result) - reference).abs() * per_ulp) as f32;

    // `&` and `|` keep the loop free of branches.
    let overflows_alike = (least_magnitude >= OVERFLOW) & (result == reference as f32);
    let both_nan = reference.is_nan() & result.is_nan();
    let may_be_prescribed = (input == 0.0) | input.is_infinite();
    let error = if overflows_alike | both_nan { 0.0 } else { error };
    if may_be_prescribed { f32::INFINITY } else { error }
}

/// Whether every estimate is at most `limit`. NaN is not.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2", "aarch64+neon"))]
pub(super) fn all_within(errors: &[f32], limit: f32) -> bool {
    errors.iter().fold(true, |all, error| all & (*error <= limit))
}

/// The inputs of least and greatest magnitude, if all have one sign and all results the same bits.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2", "aarch64+neon"))]
pub(super) fn ends_of_plateau(inputs: &[f32], results: &[f32]) -> Option<[f32; 2]> {
    let first = results.first()?.to_bits();
    if results.last()?.to_bits() != first {
        return None;
    }
    let (mut least, mut greatest, mut differing) = (u32::MAX, 0, 0);
    for (input, result) in inputs.iter().zip(results) {
        (least, greatest) = (least.min(input.to_bits()), greatest.max(input.to_bits()));
        differing |= result.to_bits() ^ first;
    }
    (differing == 0 && (least ^ greatest) >> 31 == 0).then(|| [least, greatest].map(f32::from_bits))
}

#[cfg(test)]
mod tests {
    use super::super::exp::Exp;
    use super::*;

    #[test]
    fn the_vector_form_gives_the_bits_of_the_scalar_one() {
        let inputs: Vec<f32> = (0..=u32::MAX).step_by(4099).map(f32::from_bits).collect();
        let results: Vec<f32> = inputs.iter().map(|input| input.exp().next_up()).collect();
        let mut errors = vec![0.0; inputs.len()];
        estimate::<Exp>(&inputs, &results, &mut errors);
        for ((input, result), error) in inputs.into_iter().zip(results).zip(errors) {
            let scalar = estimate_one(input, Exp::at(std::hint::black_box(input)), result);
            assert!(scalar == error || (scalar.is_nan() && error.is_nan()), "{input}");
        }
    }
}
