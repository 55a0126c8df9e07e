//! `fmod`, `remainder` and `remquo`, which all start with an exact division.

use super::Rounded;
use super::operations::{is_ordinary, split};
use super::rounded::{Body, Format};
use crate::Type::{Float, Int};
use crate::model::{Aligned, BATCH, Column};
use crate::simd::{Simd, vectorised};
use crate::whole::{ROUNDER, two_to};

pub fn fmod() -> Rounded {
    Rounded::of_body(&[Float, Float], &[Float], Remainder::<false>)
}

pub fn remainder() -> Rounded {
    Rounded::of_body(&[Float, Float], &[Float], Remainder::<true>)
}

/// The kernel must reduce the quotient to its sign and its low seven bits.
pub fn remquo() -> Rounded {
    Rounded::of_body(&[Float, Float], &[Float, Int], Remainder::<true>)
}

/// Of a quotient that is rounded to nearest, or else toward zero.
struct Remainder<const IS_NEAREST: bool>;

impl<const IS_NEAREST: bool> Remainder<IS_NEAREST> {
    /// Dividing by this multiple of the divisor keeps the bits of the quotient that matter.
    const MULTIPLE: f64 = if IS_NEAREST { 128.0 } else { 1.0 };

    /// The remainder, and the sign and the low bits of the quotient, from what that leaves of `|x|`.
    #[inline(always)]
    fn finish(x: f64, y: f64, reduced: f64) -> [f64; 2] {
        // The estimate may be one off, next to a tie. Each remainder here is exact.
        let (divisor, sign) = (y.abs(), 1f64.copysign(x));
        let quotient = (reduced / divisor).round_ties_even();
        let rest = (-quotient).mul_add(divisor, reduced);
        let (other, is_odd) = (divisor - rest.abs(), (0.5 * quotient).floor() * 2.0 != quotient);
        let is_off = (rest.abs() > other) | ((rest.abs() == other) & is_odd);
        let quotient = if is_off { quotient + 1f64.copysign(rest) } else { quotient };
        let rest = if is_off { -other.copysign(rest) } else { rest };
        let low_bits = if quotient == Self::MULTIPLE { 0.0 } else { quotient };
        let is_final = !IS_NEAREST | reduced.is_nan() | divisor.is_infinite();
        [
            if is_final { reduced.copysign(x) } else { rest * sign },
            if is_final { 0.0 } else { low_bits * sign * 1f64.copysign(y) },
        ]
    }
}

impl<const IS_NEAREST: bool> Body for Remainder<IS_NEAREST> {
    fn one(&self, _: Format, [x, y, _]: [f64; 3]) -> [f64; 2] {
        Self::finish(x, y, libm::fmod(x.abs(), Self::MULTIPLE * y.abs()))
    }

    fn many(
        &self,
        simd: Simd,
        _: Format,
        [x, y, _]: &[Column<f64>; 3],
        [r, s]: &mut [Column<f64>; 2],
    ) {
        vectorised(
            simd,
            #[inline(always)]
            || {
                (0..BATCH).for_each(|i| (r[i], s[i]) = (x[i].abs(), Self::MULTIPLE * y[i].abs()));
                reduce(r, s);
                for i in 0..BATCH {
                    [r[i], s[i]] = Self::finish(x[i], y[i], r[i]);
                }
            },
        );
    }
}

/// The bits of the quotient that one step takes. Few enough for its estimate to be at most one off.
const DIGIT: f64 = 48.0;

/// Replaces each magnitude by its remainder, by long division of the significands.
#[inline(always)]
fn reduce(magnitudes: &mut Column<f64>, moduli: &Column<f64>) {
    let Aligned([rests, divisors, inverses, steps]) = &mut Aligned([[0.0; BATCH]; 4]);
    // What is left is smaller than the divisor and has its last place, so it is exact.
    let step = |dividend: f64, divisor: f64, inverse: f64| {
        (ROUNDER - dividend.mul_add(inverse, ROUNDER)).mul_add(divisor, dividend)
    };
    for i in 0..BATCH {
        let ((dividend, high), (divisor, low)) = (split(magnitudes[i]), split(moduli[i]));
        // The whole batch waits for its widest gap.
        let is_divided = (high > low) & is_ordinary(magnitudes[i]) & is_ordinary(moduli[i]);
        let gap = if is_divided { high - low } else { 0.0 };
        (divisors[i], inverses[i], steps[i]) = (divisor, 1.0 / divisor, (gap / DIGIT).floor());
        rests[i] = step(dividend * two_to(gap - DIGIT * steps[i]), divisor, inverses[i]);
    }
    let most = steps.iter().fold(0, |most, steps| most.max(steps.to_bits() as i64));
    for taken in (0..f64::from_bits(most as u64) as u32).map(f64::from) {
        for i in 0..BATCH {
            let shift = if taken < steps[i] { two_to(DIGIT) } else { 1.0 };
            rests[i] = step(rests[i] * shift, divisors[i], inverses[i]);
        }
    }
    for i in 0..BATCH {
        let (x, y, exponent) = (magnitudes[i], moduli[i], split(moduli[i]).1);
        let rest = if rests[i] < 0.0 { rests[i] + divisors[i] } else { rests[i] };
        let half = (0.5 * exponent).floor();
        let rest = rest * two_to(half) * two_to(exponent - half);
        let rest = if x.is_finite() & is_ordinary(y) { rest } else { f64::NAN };
        magnitudes[i] = if x < y { x } else { rest };
    }
}
