//! Infinitely precise results, and the floats within some ulps of them (OpenCL C 7.4).

use std::cmp::Ordering;

use crate::{Allowed, Scalar};

/// Infinity counts as the value that would follow the greatest float.
pub(super) const OVERFLOW: f64 = f32::MAX as f64 + GREATEST_ULP;
pub(super) const GREATEST_ULP: f64 = (1u128 << 104) as f64;
pub(super) const LEAST_ULP: f64 = f32::from_bits(1) as f64;

/// A real number, known well enough to compare it with any float.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    /// The nearest double.
    pub near: f64,
    /// How the number compares with `near`. It matters only where `near` is itself a float: at
    /// 1.0, say, the ulp on one side is twice that on the other.
    pub side: Ordering,
}

/// The gap between the floats round `magnitude`; at a power of two, the gap above.
#[inline(always)]
pub(super) fn gap_above(magnitude: f64) -> f64 {
    let power_of_two = f64::from_bits(magnitude.to_bits() & f64::INFINITY.to_bits());
    let gap = power_of_two * f64::from(f32::EPSILON);
    let gap = if gap < LEAST_ULP { LEAST_ULP } else { gap };
    if gap > GREATEST_ULP { GREATEST_ULP } else { gap }
}

/// A float's value when errors are measured.
fn measured(result: f32) -> f64 {
    f64::from(result).clamp(-OVERFLOW, OVERFLOW)
}

impl Real {
    /// The sum of two doubles, of which the first is the larger.
    pub(super) fn sum(large: f64, small: f64) -> Real {
        let near = large + small;
        Real { near, side: (small - (near - large)).partial_cmp(&0.0).unwrap_or(Ordering::Equal) }
    }

    fn compare(self, value: f64) -> Ordering {
        self.near.partial_cmp(&value).expect("NaN is handled first").then(self.side)
    }

    fn ulp(self) -> f64 {
        let outwards = if self.near < 0.0 { Ordering::Less } else { Ordering::Greater };
        let magnitude = self.near.abs();
        // At a power of two the nearest pair of floats is the one below.
        gap_above(if self.side == outwards { magnitude } else { magnitude.next_down().max(0.0) })
    }

    /// The error of `result` in ulps.
    pub fn error(self, result: f32) -> f64 {
        let overflows_alike =
            result.is_infinite() && self.near * f64::from(result.signum()) >= OVERFLOW;
        match (self.near.is_nan(), result.is_nan()) {
            (true, true) => 0.0,
            (true, false) | (false, true) => f64::INFINITY,
            _ if overflows_alike => 0.0,
            _ => (measured(result) - self.near).abs() / self.ulp(),
        }
    }

    /// Every float whose error is at most `ulps`, which must be a half or more.
    pub fn within(self, ulps: f64) -> Allowed<f32> {
        if self.near.is_nan() {
            return Allowed::nan();
        }
        // The sums are exact for any result near the bound, so the bound itself is decided exactly.
        let reach = ulps * self.ulp();
        let low_enough =
            |result: f32| result == f32::LEAST || self.compare(measured(result) - reach).is_ge();
        let high_enough =
            |result: f32| result == f32::GREATEST || self.compare(measured(result) + reach).is_le();
        Allowed::between(
            last_that_holds((self.near - reach) as f32, -1, f32::LEAST, high_enough),
            last_that_holds((self.near + reach) as f32, 1, f32::GREATEST, low_enough),
        )
    }

    /// Whether some result within `ulps` is subnormal before rounding, and so may be flushed.
    pub fn may_be_flushed(self, ulps: f64) -> bool {
        self.near.abs() - ulps * LEAST_ULP < f64::from(f32::MIN_POSITIVE)
    }
}

/// Going from near `guess` towards `end`, the last float of which `holds` is true.
fn last_that_holds(guess: f32, direction: i64, end: f32, holds: impl Fn(f32) -> bool) -> f32 {
    let step = |value: f32, by: i64| f32::with_rank(value.rank().wrapping_add_signed(by));
    let mut value = guess;
    while !holds(value) {
        value = step(value, -direction);
    }
    while value != end && holds(step(value, direction)) {
        value = step(value, direction);
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(near: f64, side: Ordering, ulps: f64) -> String {
        Real { near, side }.within(ulps).to_string()
    }

    fn between(least: f32, greatest: f32) -> String {
        Allowed::between(least, greatest).to_string()
    }

    #[test]
    fn the_ulp_at_a_power_of_two_depends_on_the_side() {
        let half_gap = f32::EPSILON / 2.0;
        assert_eq!(
            ends(1.0, Ordering::Equal, 3.0),
            between(1.0 - 3.0 * half_gap, 1.0 + 2.0 * half_gap)
        );
        assert_eq!(
            ends(1.0, Ordering::Less, 4.0),
            between(1.0 - 4.0 * half_gap, 1.0 + 2.0 * half_gap)
        );
        assert_eq!(
            ends(1.0, Ordering::Greater, 3.0),
            between(1.0 - 5.0 * half_gap, 1.0 + 6.0 * half_gap)
        );
        assert_eq!(
            ends(-1.0, Ordering::Less, 3.0),
            between(-1.0 - 6.0 * half_gap, -1.0 + 5.0 * half_gap)
        );
    }

    #[test]
    fn infinity_is_the_value_after_the_greatest() {
        let below = |steps: u32| f32::from_bits(f32::MAX.to_bits() - steps);
        assert_eq!(ends(below(2).into(), Ordering::Equal, 3.0), between(below(5), f32::INFINITY));
        assert_eq!(ends(below(3).into(), Ordering::Equal, 3.0), between(below(6), f32::MAX));
        assert_eq!(ends(OVERFLOW, Ordering::Greater, 3.0), between(below(1), f32::INFINITY));
        assert_eq!(ends(1e300, Ordering::Equal, 3.0), between(f32::INFINITY, f32::INFINITY));
        assert_eq!(ends(f64::INFINITY, Ordering::Less, 3.0), between(f32::INFINITY, f32::INFINITY));
    }

    #[test]
    fn an_underflow_is_measured_in_the_least_ulp() {
        assert_eq!(
            ends(0.0, Ordering::Greater, 3.0),
            between(-f32::from_bits(2), f32::from_bits(3))
        );
        assert_eq!(
            ends(1e-200, Ordering::Equal, 3.0),
            between(-f32::from_bits(2), f32::from_bits(3))
        );
    }
}
