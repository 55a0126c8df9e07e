//! How far a result is from a real number, and which results are near enough (OpenCL C 7.4).

use crate::Type;
use crate::model::Span;
use crate::reference::Real;

/// Further than any bound, in ulps, yet far from overflowing.
const FAR: f64 = 1e250;

/// `value * 2^exponent`, which keeps its sign where it would vanish.
fn scaled(value: f64, exponent: i64) -> f64 {
    match libm::scalbn(value, exponent as i32) {
        0.0 if value != 0.0 => f64::from_bits(1).copysign(value),
        scaled => scaled.clamp(-FAR, FAR),
    }
}

/// A finite [`Real`], in its own ulps of a type.
#[derive(Clone, Copy, Debug)]
pub struct Ruler {
    ty: Type,
    ulp_exponent: i64,
    high: f64,
    low: f64,
}

impl Real {
    pub fn ruler(self, ty: Type) -> Ruler {
        let (fraction, exponent) = libm::frexp(self.high);
        // At a power of two the nearest pair of values is the one below.
        let is_outward = self.low != 0.0 && (self.low < 0.0) == (self.high < 0.0);
        let is_below = fraction.abs() == 0.5 && !is_outward;
        let exponent = match self.high {
            0.0 => i64::MIN,
            _ => i64::from(exponent) + i64::from(self.scale) - 1 - i64::from(is_below),
        };
        let greatest = ty.greatest_exponent();
        let ulp_exponent = exponent.clamp(1 - greatest, greatest) + 1 - i64::from(ty.precision());
        let in_ulps = |part: f64| scaled(part, i64::from(self.scale) - ulp_exponent);
        let high = in_ulps(self.high);
        // Parts that vanish are both rounded outward, and must not then cancel.
        let low = if high.is_subnormal() || high.abs() == FAR { 0.0 } else { in_ulps(self.low) };
        Ruler { ty, ulp_exponent, high, low }
    }
}

impl Ruler {
    /// An absolute distance, in ulps.
    pub fn ulps_in(self, distance: f64) -> f64 {
        scaled(distance, -self.ulp_exponent)
    }

    /// Infinity counts as the value that would follow the greatest.
    fn overflow(self) -> f64 {
        scaled(1.0, self.ty.greatest_exponent() + 1 - self.ulp_exponent)
    }

    /// Whether the number rounds to infinity.
    pub fn overflows(self) -> bool {
        self.high.abs() - (self.overflow() - 1.0) + self.low * self.high.signum() >= 0.5
    }

    /// The result minus the number, as a sum that loses nothing near a bound.
    fn offset(self, result: u64) -> (f64, f64) {
        let result = match self.ty.value(result) {
            value if value.is_finite() => self.ulps_in(value),
            value if self.high * value.signum() > self.overflow() => return (0.0, 0.0),
            value => self.overflow().copysign(value),
        };
        let offset = result - self.high;
        let taken = result - offset;
        (offset, (result - (offset + taken)) + (taken - self.high) - self.low)
    }

    /// In ulps; infinite for a NaN.
    pub fn error(self, result: u64) -> f64 {
        let (offset, rest) = self.offset(result);
        if self.ty.is_nan(result) { f64::INFINITY } else { (offset + rest).abs() }
    }

    /// Every result whose error is at most `ulps`, which must be a half or more.
    pub fn within(self, ulps: f64) -> Span {
        let ty = self.ty;
        let nearest = ty.rank(ty.nearest(libm::scalbn(self.high, self.ulp_exponent as i32)));
        let end = |direction: i64, infinity: u64| {
            let at = |steps: u64| {
                ty.with_rank(nearest.wrapping_add(steps.wrapping_mul(direction as u64)))
            };
            let is_within = |steps: u64| {
                let ((offset, rest), sign) = (self.offset(at(steps)), direction as f64);
                (offset * sign - ulps) + rest * sign <= 0.0
            };
            // Rounding twice may have missed the nearest by one, so the search starts one step back.
            let most = nearest.abs_diff(ty.rank(infinity));
            at(last_that_holds(ulps as u64, most, is_within).unwrap_or(u64::MAX))
        };
        Span::Between(end(-1, ty.infinity() | ty.sign_bit()), end(1, ty.infinity()))
    }

    /// Whether some result within `ulps` is subnormal before rounding, and so may be flushed.
    pub fn may_be_flushed(self, ulps: f64) -> bool {
        let least_normal = self.ulps_in(self.ty.value(self.ty.least_normal()));
        (self.high.abs() - ulps - least_normal) + self.low * self.high.signum() < 0.0
    }
}

/// The greatest number up to `most` of which `holds` is true. It is usually next to `guess`.
fn last_that_holds(guess: u64, most: u64, holds: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut low, mut high) =
        (guess.saturating_sub(1).min(most), guess.saturating_add(1).min(most));
    if !holds(low) {
        (low, high) = (holds(0).then_some(0)?, low);
    } else if holds(high) {
        (low, high) = (high, most);
    }
    while low < high {
        let middle = high - (high - low) / 2;
        if holds(middle) { low = middle } else { high = middle - 1 }
    }
    Some(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TINY: f64 = 1e-300;

    fn ends(high: f64, low: f64, ulps: f64) -> Span {
        Real { high, low, scale: 0 }.ruler(Type::Float).within(ulps)
    }

    fn between(least: f32, greatest: f32) -> Span {
        Span::Between(least.to_bits().into(), greatest.to_bits().into())
    }

    #[test]
    fn the_ulp_at_a_power_of_two_depends_on_the_side() {
        let gap = f32::EPSILON / 2.0;
        assert_eq!(ends(1.0, 0.0, 3.0), between(1.0 - 3.0 * gap, 1.0 + 2.0 * gap));
        assert_eq!(ends(1.0, -TINY, 4.0), between(1.0 - 4.0 * gap, 1.0 + 2.0 * gap));
        assert_eq!(ends(1.0, TINY, 3.0), between(1.0 - 5.0 * gap, 1.0 + 6.0 * gap));
        assert_eq!(ends(-1.0, -TINY, 3.0), between(-1.0 - 6.0 * gap, -1.0 + 5.0 * gap));
    }

    #[test]
    fn infinity_is_the_value_after_the_greatest() {
        let below = |steps: u32| f32::from_bits(f32::MAX.to_bits() - steps);
        assert_eq!(ends(below(2).into(), 0.0, 3.0), between(below(5), f32::INFINITY));
        assert_eq!(ends(below(3).into(), 0.0, 3.0), between(below(6), f32::MAX));
        assert_eq!(ends(2f64.powi(128), 1.0, 3.0), between(below(1), f32::INFINITY));
        assert_eq!(ends(1e300, 0.0, 3.0), between(f32::INFINITY, f32::INFINITY));
        assert_eq!(ends(-1e300, 0.0, 3.0), between(f32::NEG_INFINITY, f32::NEG_INFINITY));
    }

    #[test]
    fn an_underflow_is_measured_in_the_least_ulp() {
        assert_eq!(ends(1e-200, 0.0, 3.0), between(-f32::from_bits(2), f32::from_bits(3)));
        let vanishing = Real { high: 1.0, low: -1e-20, scale: -5000 }.ruler(Type::Double);
        assert_eq!(vanishing.within(3.0), Span::Between((1 << 63) | 2, 3));
    }

    #[test]
    fn half_an_ulp_leaves_the_nearest_even_next_to_a_tie() {
        let tie = 1.0 + f64::from(f32::EPSILON) / 2.0;
        assert_eq!(ends(tie, TINY, 0.5), between(1f32.next_up(), 1f32.next_up()));
        assert_eq!(ends(tie, -TINY, 0.5), between(1.0, 1.0));
    }
}
