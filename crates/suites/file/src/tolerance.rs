//! Which results an expected value and its tolerance accept.

use harness::oracle::{Allowed, Rounding, Scalar, Type};

use crate::numbers::{self, Parsed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// Steps of an integer type, or ulps.
    Steps(u64),
    Absolute(f64),
}

/// The bits of the least and the greatest accepted value; both are NaN if a NaN is expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(u64, u64);

impl Span {
    pub fn allowed<T: Scalar>(self) -> Allowed<T> {
        let (least, greatest) = (T::with_bits(self.0), T::with_bits(self.1));
        if least.is_nan() { Allowed::nan() } else { Allowed::between(least, greatest) }
    }
}

impl Tolerance {
    /// `words` are those after `tolerance`.
    pub fn parse(scalar: Type, words: &[&str]) -> Parsed<Tolerance> {
        match (words, scalar.is_float()) {
            ([steps], false) | ([steps, "ulp"], true) => {
                Ok(Tolerance::Steps(numbers::count(steps)?))
            }
            ([_, "ulp"], false) => Err("a tolerance in ulp needs a floating-point type".into()),
            ([distance], true) => match numbers::real(distance)? {
                distance if distance >= 0.0 => Ok(Tolerance::Absolute(distance)),
                _ => Err("a tolerance cannot be negative or NaN".into()),
            },
            _ => Err("an argument ends with `tolerance X` or `tolerance N ulp`".into()),
        }
    }

    /// `None` accepts anything. It needs the default floating-point mode.
    pub fn span(self, scalar: Type, expected: u64) -> Option<Span> {
        let distance = match self {
            Tolerance::Steps(steps) if !scalar.is_float() => {
                let rank = scalar.rank(expected);
                let greatest = rank.saturating_add(steps).min(scalar.mask());
                return Some(Span(
                    scalar.with_rank(rank.saturating_sub(steps)),
                    scalar.with_rank(greatest),
                ));
            }
            Tolerance::Steps(ulps) if ulps >> scalar.precision() > 0 => return None,
            Tolerance::Steps(ulps) => ulps as f64 * ulp(scalar, expected),
            Tolerance::Absolute(distance) => distance,
        };
        if !scalar.is_finite(expected) {
            return Some(Span(expected, expected));
        }
        let value = scalar.value(expected);
        Some(Span(top(scalar, -value, distance) ^ scalar.sign_bit(), top(scalar, value, distance)))
    }
}

/// The distance to the next value away from zero.
fn ulp(scalar: Type, bits: u64) -> f64 {
    let binade = bits & scalar.infinity();
    scalar.value(binade + 1) - scalar.value(binade)
}

/// The greatest value within `distance` of `value`. Infinity counts as the step after the last.
fn top(scalar: Type, value: f64, distance: f64) -> u64 {
    let sum = value + distance;
    if sum >= libm::scalbn(2.0, scalar.greatest_exponent() as i32) {
        return scalar.infinity();
    }
    let bits =
        scalar.round(if sum - value > distance { sum.next_down() } else { sum }, Rounding::Down);
    // Plus zero is the greater zero.
    if scalar.magnitude(bits) == 0 { 0 } else { bits }
}

#[cfg(test)]
mod tests {
    use super::Tolerance::*;
    use super::*;

    fn span(tolerance: Tolerance, expected: f32) -> Option<[u32; 2]> {
        let Span(least, greatest) = tolerance.span(Type::Float, expected.to_bits().into())?;
        Some([least as u32, greatest as u32])
    }

    #[test]
    fn floats_get_exactly_their_tolerance() {
        let (one, max, inf) = (1f32, f32::MAX, f32::INFINITY);
        for (tolerance, expected, ends) in [
            (Steps(0), 0.0, [-0.0, 0.0]),
            (Absolute(0.0), -0.0, [-0.0, 0.0]),
            (Steps(1), 0.0, [-1e-45, 1e-45]),
            (Steps(1), one, [one.next_down().next_down(), one.next_up()]),
            (Steps(1), -one, [-one.next_up(), -one.next_down().next_down()]),
            (Steps(0), max, [max, max]),
            (Steps(1), max, [max.next_down(), inf]),
            (Steps(9), inf, [inf, inf]),
            (Absolute(0.5), 2.0, [1.5, 2.5]),
            (Absolute(1e-9), one, [one, one]),
        ] {
            assert_eq!(span(tolerance, expected), Some(ends.map(f32::to_bits)), "{expected}");
        }
        assert_eq!(span(Steps(1 << 24), one), None);
    }

    #[test]
    fn a_nan_matches_only_nans() {
        let allowed = Steps(4).span(Type::Float, 0x7fc0_0000).unwrap().allowed::<f32>();
        assert!(allowed.contains(-f32::NAN) && !allowed.contains(0.0));
    }

    #[test]
    fn a_double_does_not_round_past_its_tolerance() {
        let below_two = 2f64.next_down();
        let Span(_, greatest) = Steps(4).span(Type::Double, below_two.to_bits()).unwrap();
        assert_eq!(f64::from_bits(greatest), 2f64.next_up());
    }

    #[test]
    fn integers_stop_at_their_ends() {
        assert_eq!(Steps(2).span(Type::Char, 0x81), Some(Span(0x80, 0x83)));
        assert_eq!(Steps(2).span(Type::Ulong, !1), Some(Span(!3, !0)));
    }
}
