//! Rounds a double to a floating-point type, in integer arithmetic that is free of branches.

use crate::Type;
use crate::number::{Double, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

impl Type {
    /// The bits of `value` in this type. Any NaN gives a quiet one.
    #[inline(always)]
    pub fn round(self, value: f64, rounding: Rounding) -> u64 {
        self.round_by_bits(value, rounding)
    }

    #[inline(always)]
    pub(crate) fn round_by_bits<F, W>(self, value: F, rounding: Rounding) -> W
    where
        F: Double<Word = W>,
        W: Word<Truth = F::Truth>,
    {
        let bits = value.to_bits();
        if self == Type::Double {
            return bits;
        }
        let (is_negative, magnitude) = (bits.has(1 << 63), value.abs().to_bits());
        let (exponent, precision) = (magnitude >> 52, u64::from(self.precision()));
        let significand = magnitude & ((1u64 << 52) - 1) | W::select(exponent.eq(0), 0, 1u64 << 52);
        // How many binades the value lies above the least normal one.
        let binades = exponent.wrapping_sub(1024 - self.greatest_exponent() as u64);
        let dropped =
            W::from(53 - precision).wrapping_sub(binades.signed_at_most(0)).signed_at_most(62);
        let is = |other: Rounding| W::Truth::from(rounding == other);
        let is_nearest = is(Rounding::NearestEven);
        let is_outward = is(Rounding::Up) & !is_negative | is(Rounding::Down) & is_negative;
        let all_dropped = (W::from(1) << dropped) - 1;
        let to_even = (all_dropped >> 1) + ((significand >> dropped) & 1);
        let bias = W::select(is_nearest, to_even, W::select(is_outward, all_dropped, 0));
        let rounded =
            (binades.signed_at_least(0) << (precision - 1)) + ((significand + bias) >> dropped);
        let may_overflow = is_nearest | is_outward | value.is_infinite();
        let most = W::select(may_overflow, self.infinity(), self.infinity() - 1);
        let magnitude = W::select(value.is_nan(), self.quiet_nan(), rounded.at_most(most));
        magnitude | W::select(is_negative, self.sign_bit(), 0)
    }

    #[inline(always)]
    pub fn nearest(self, value: f64) -> u64 {
        match self {
            Type::Float => (value as f32).to_bits().into(),
            _ => self.round(value, Rounding::NearestEven),
        }
    }

    /// Whether `value` is subnormal in this type before rounding (OpenCL C 7.5.3).
    #[inline(always)]
    pub fn is_tiny(self, value: f64) -> bool {
        (value != 0.0) & (value.abs() < self.value(self.least_normal()))
    }
}

#[cfg(test)]
mod tests {
    use super::Rounding::*;
    use super::*;

    #[test]
    fn values_between_neighbours_go_to_the_right_one() {
        for (ty, step) in [(Type::Half, 1), (Type::Float, 65521)] {
            for below in (0..ty.infinity()).step_by(step).chain([1, ty.infinity() - 1]) {
                let (above, low) = (below + 1, ty.value(below));
                let high = ty.value(above).min(2f64.powi(ty.greatest_exponent() as i32 + 1));
                let middle = (low + high) / 2.0;
                for (value, nearest) in [
                    (low.next_up(), below),
                    (middle.next_down(), below),
                    (middle, above & !1),
                    (middle.next_up(), above),
                    (high.next_down(), above),
                ] {
                    let all = |x| [NearestEven, TowardZero, Up, Down].map(|r| ty.round(x, r));
                    assert_eq!(all(value), [nearest, below, above, below], "{value:e}");
                    let negative = [nearest, below, below, above].map(|bits| bits | ty.sign_bit());
                    assert_eq!(all(-value), negative, "{value:e}");
                    assert_eq!(all(low), [below; 4]);
                }
            }
            assert_eq!(ty.round(1e300, TowardZero), ty.infinity() - 1);
            assert_eq!(ty.round(f64::INFINITY, TowardZero), ty.infinity());
            assert!(ty.is_nan(ty.round(f64::NAN, Down)));
        }
    }
}
