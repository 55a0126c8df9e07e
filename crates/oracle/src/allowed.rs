//! The set of results that the specification allows for one value.

use std::fmt;

use smallvec::SmallVec;

use crate::Scalar;

/// Inclusive intervals, in which the two zeros are different values, and perhaps every NaN.
#[derive(Clone, Debug)]
pub struct Allowed<T> {
    intervals: SmallVec<[(T, T); 2]>,
    nan: bool,
}

impl<T: Scalar> Allowed<T> {
    #[inline]
    pub fn between(least: T, greatest: T) -> Self {
        Allowed { intervals: SmallVec::from_buf_and_len([(least, greatest); 2], 1), nan: false }
    }

    pub fn nan() -> Self {
        Allowed { intervals: SmallVec::new(), nan: true }
    }

    /// This value with its sign; for a NaN, any NaN.
    #[inline]
    pub fn exactly(value: T) -> Self {
        if value.is_nan() { Self::nan() } else { Self::between(value, value) }
    }

    /// Like [`exactly`](Self::exactly), but a zero may have either sign.
    #[inline]
    pub fn equal_to(value: T) -> Self {
        let (zero, minus_zero) = (T::with_bits(0), T::with_bits(T::SIGN_BIT));
        if value == zero && value == minus_zero {
            Self::between(minus_zero, zero)
        } else {
            Self::exactly(value)
        }
    }

    pub fn or(mut self, other: Self) -> Self {
        for (least, greatest) in other.intervals {
            let covers =
                |(low, high): &(T, T)| low.rank() <= least.rank() && greatest.rank() <= high.rank();
            if !self.intervals.iter().any(covers) {
                self.intervals.push((least, greatest));
            }
        }
        self.nan |= other.nan;
        self
    }

    #[inline]
    pub fn contains(&self, value: T) -> bool {
        let rank = value.rank();
        self.intervals
            .iter()
            .any(|(least, greatest)| least.rank() <= rank && rank <= greatest.rank())
            || (self.nan && value.is_nan())
    }

    /// The same set as inclusive ranges of bit patterns, which a reproducer can test for any type.
    pub fn bit_ranges(&self) -> Vec<(u64, u64)> {
        let mut ranks: Vec<(u64, u64)> = self
            .intervals
            .iter()
            .map(|(least, greatest)| (least.rank(), greatest.rank()))
            .collect();
        if self.nan {
            ranks.extend([(0, T::LEAST.rank() - 1), (T::GREATEST.rank() + 1, T::ALL_BITS)]);
        }
        // On each side of the sign change, bits only rise or only fall with rank.
        let sides = |(low, high): (u64, u64)| {
            [(low, high.min(T::SIGN_BIT - 1)), (low.max(T::SIGN_BIT), high)]
        };
        let bits = |(low, high): (u64, u64)| {
            let (first, last) = (T::with_rank(low).bits(), T::with_rank(high).bits());
            (first.min(last), first.max(last))
        };
        ranks.into_iter().flat_map(sides).filter(|(low, high)| low <= high).map(bits).collect()
    }
}

impl<T: Scalar> fmt::Display for Allowed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let interval = |&(least, greatest): &(T, T)| match least.bits() {
            bits if bits == greatest.bits() => least.show(),
            _ if greatest.bits() == T::GREATEST.bits() => format!("at least {}", least.show()),
            _ => format!("{} to {}", least.show(), greatest.show()),
        };
        let mut choices: Vec<String> =
            self.intervals.iter().map(interval).chain(self.nan.then(|| "NaN".into())).collect();
        choices.dedup();
        f.write_str(&choices.join(" or "))
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;

    #[test]
    fn zeros_and_nans_are_told_apart() {
        assert!(!Allowed::exactly(0.0f32).contains(-0.0));
        assert!(Allowed::equal_to(0.0f32).contains(-0.0));
        assert!(!Allowed::equal_to(0i32).contains(i32::MIN));
        assert!(Allowed::exactly(f32::NAN).contains(-f32::NAN));
        assert!(!Allowed::between(f32::LEAST, f32::GREATEST).contains(f32::NAN));
        assert!(!Allowed::nan().contains(f32::INFINITY));
    }

    fn bit_ranges_agree<T: Scalar>(allowed: Allowed<T>) {
        let ranges = allowed.bit_ranges();
        for bits in 0..=T::ALL_BITS {
            let in_ranges = ranges.iter().any(|(low, high)| (*low..=*high).contains(&bits));
            assert_eq!(in_ranges, allowed.contains(T::with_bits(bits)), "{allowed} at {bits:#x}");
        }
    }

    #[test]
    fn bit_ranges_are_the_same_set() {
        let half = f16::from_f32;
        bit_ranges_agree(Allowed::between(half(-2.0), half(3.0)));
        bit_ranges_agree(Allowed::between(half(-8.0), half(-3.0)).or(Allowed::nan()));
        bit_ranges_agree(Allowed::equal_to(half(0.0)).or(Allowed::exactly(f16::INFINITY)));
        bit_ranges_agree(Allowed::between(-5i16, 7));
        bit_ranges_agree(Allowed::between(100u8, 200));
    }
}
