//! Rounds a double to a floating-point type, in integer arithmetic that is free of branches.

use crate::Type;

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
        if self == Type::Double {
            return value.to_bits();
        }
        let (is_negative, magnitude) = (value.is_sign_negative(), value.abs().to_bits());
        let exponent = (magnitude >> 52) as i64;
        let significand = magnitude & ((1 << 52) - 1) | u64::from(exponent != 0) << 52;
        // How many binades the value lies above the least normal one.
        let binades = exponent - 1024 + self.greatest_exponent();
        let dropped = (53 - i64::from(self.precision()) - binades.min(0)).min(62) as u64;
        let is_nearest = rounding == Rounding::NearestEven;
        let is_outward =
            (rounding == Rounding::Up) & !is_negative | (rounding == Rounding::Down) & is_negative;
        let all_dropped = (1u64 << dropped) - 1;
        let to_even = (all_dropped >> 1) + ((significand >> dropped) & 1);
        let bias = if is_nearest { to_even } else { all_dropped * u64::from(is_outward) };
        let rounded =
            ((binades.max(0) as u64) << (self.precision() - 1)) + ((significand + bias) >> dropped);
        let most = self.infinity() - u64::from(!(is_nearest | is_outward | value.is_infinite()));
        let magnitude = if value.is_nan() { self.quiet_nan() } else { rounded.min(most) };
        magnitude | (self.sign_bit() * u64::from(is_negative))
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
