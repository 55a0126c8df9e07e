//! What the work-items of one group pass to a collective.
//!
//! Every result must follow from the operands whatever order a driver combines them in. So there is
//! no NaN in arithmetic, no sum that could round or overflow, and no subnormal that might be flushed.

use harness::oracle::collective::Operator;
use harness::oracle::{Kind, Scalar};
use harness::{FloatSupport, Rng};

pub const SUM_PATTERNS: usize = 6;
pub const ORDER_PATTERNS: usize = 8;

pub struct Operands<'a> {
    pub rng: &'a mut Rng,
    pub support: FloatSupport,
    /// The size of the group.
    pub count: usize,
}

impl Operands<'_> {
    fn repeat<T>(&mut self, mut next: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.count).map(|_| next(self)).collect()
    }

    /// Non-zero predicates that would pass for false if they were narrowed, added or ANDed.
    pub fn truths<T: Scalar>(&mut self) -> Vec<T> {
        const TRUTHS: [i64; 8] = [1, -1, 2, -2, 1 << 8, 1 << 16, i32::MIN as i64, i32::MAX as i64];
        self.repeat(|this| T::from_integer(TRUTHS[this.rng.usize(..TRUTHS.len())]))
    }

    /// The lowest and highest ranks of the values that the device must have.
    fn ranks<T: Scalar>(&self) -> (u64, u64) {
        let inset = u64::from(!self.support.infinities_and_nans);
        (T::LEAST.rank() + inset, T::GREATEST.rank() - inset)
    }

    /// The value of a rank, or zero in place of a subnormal that may be flushed.
    fn ranked<T: Scalar>(&self, rank: u64) -> T {
        let value = T::with_rank(rank);
        match T::KIND {
            Kind::Float { precision }
                if !self.support.subnormals
                    && (value.bits() & !T::SIGN_BIT) >> (precision - 1) == 0 =>
            {
                T::with_bits(value.bits() & T::SIGN_BIT)
            }
            _ => value,
        }
    }

    fn between<T: Scalar>(&mut self, low: u64, high: u64) -> Vec<T> {
        self.repeat(|this| {
            let rank = this.rng.u64(low..=high);
            this.ranked(rank)
        })
    }

    /// Any values but NaN.
    pub fn any<T: Scalar>(&mut self) -> Vec<T> {
        let (low, high) = self.ranks::<T>();
        self.between(low, high)
    }

    /// Both ends of the type and both sides of its middle, which for floats is zero.
    pub fn edges<T: Scalar>(&self) -> [T; 8] {
        let ((low, high), middle) = (self.ranks::<T>(), T::SIGN_BIT);
        [low, high, middle - 1, middle, low + 1, high - 1, middle - 2, middle + 1]
            .map(|rank| self.ranked(rank))
    }

    /// Operands for min or max, by one of [`ORDER_PATTERNS`].
    pub fn ordered<T: Scalar>(&mut self, operator: Operator, pattern: usize) -> Vec<T> {
        let ((low, high), middle) = (self.ranks::<T>(), T::SIGN_BIT);
        match pattern {
            // Sorted, so that every work-item changes the result of one scan and none of the other.
            0 | 1 => {
                let step = ((high - low) / self.count as u64).max(1);
                let mut ranks = (0..).map(|n: u64| n * step);
                let mut sorted: Vec<T> = self.repeat(|this| {
                    let rank = low + ranks.next().unwrap_or_default() + this.rng.u64(..step);
                    this.ranked(rank.min(high))
                });
                if pattern == 1 {
                    sorted.reverse();
                }
                sorted
            }
            // All on one side of zero, or of the sign bit, where a wrong identity shows.
            2 => self.between(low, middle - 2),
            3 => self.between(middle + 1, high),
            // Equal in their upper halves, so that a narrowed comparison shows.
            4 => {
                let spread = 1 << (T::BITS / 2);
                let base = self.rng.u64(low.div_ceil(spread)..high / spread) * spread;
                self.between(base, base + (spread - 1))
            }
            5 => {
                let edges: [T; 8] = self.edges();
                self.repeat(|this| edges[this.rng.usize(..edges.len())])
            }
            6 => vec![self.ranked(if operator == Operator::Min { high } else { low }); self.count],
            _ => self.any(),
        }
    }

    /// Operands for min or max in which only the work-item at `position` has the answer.
    pub fn with_winner<T: Scalar>(&mut self, operator: Operator, position: usize) -> Vec<T> {
        let (low, high) = self.ranks::<T>();
        let mut operands = self.between(low + 1, high - 1);
        operands[position] = self.ranked(if operator == Operator::Min { low } else { high });
        operands
    }

    /// Operands for add, by one of [`SUM_PATTERNS`]. Some patterns put a large one at `position`.
    pub fn summable<T: Scalar>(&mut self, pattern: usize, position: usize) -> Vec<T> {
        let limit = match T::KIND {
            // These wrap, which is defined.
            Kind::Unsigned if pattern.is_multiple_of(2) => return self.any(),
            Kind::Unsigned | Kind::Signed => T::SIGN_BIT - 1,
            Kind::Float { precision } => (1 << precision) - 1,
        };
        let mut integers = self.integers_within(limit, pattern);
        if pattern == 3 {
            // One operand with every bit, alone on its side of zero.
            integers[position] = limit as i64;
        }
        let Kind::Float { precision } = T::KIND else {
            return integers.into_iter().map(T::from_integer).collect();
        };
        let bias = (T::GREATEST.bits() >> precision) as i64;
        let exponent = match pattern {
            0 => 0,
            1 => bias + 1 - i64::from(precision),
            _ => self.rng.i64(1 - bias..=bias - i64::from(precision)),
        };
        let is_subnormal = pattern == 4 && self.support.subnormals;
        let scaled = |integer: i64| match integer {
            0 => T::from_integer(0),
            _ if is_subnormal => {
                T::with_bits(integer.unsigned_abs() | if integer < 0 { T::SIGN_BIT } else { 0 })
            }
            _ => T::with_bits(
                T::from_integer(integer).bits().wrapping_add_signed(exponent << (precision - 1)),
            ),
        };
        let mut operands: Vec<T> = integers.into_iter().map(scaled).collect();
        if pattern == 5 && self.support.infinities_and_nans {
            operands[position] = if self.rng.bool() { T::LEAST } else { T::GREATEST };
        }
        operands
    }

    /// Integers whose positive ones, and whose negative ones, each add up to at most `limit`.
    fn integers_within(&mut self, limit: u64, pattern: usize) -> Vec<i64> {
        // A half cannot count a large group, so there only some work-items have a one.
        let (largest, count) = ((limit / self.count as u64).max(1), self.count as u64);
        let mut left = [limit; 2];
        self.repeat(|this| {
            let is_negative = match pattern {
                1 => false,
                2 | 3 => true,
                _ => this.rng.bool(),
            };
            let is_absent = count > limit && this.rng.u64(..count) >= limit;
            let left = &mut left[usize::from(is_negative)];
            let magnitude = if is_absent { 0 } else { this.rng.u64(1..=largest).min(*left) };
            *left -= magnitude;
            if is_negative { -(magnitude as i64) } else { magnitude as i64 }
        })
    }
}

#[cfg(test)]
mod tests {
    use harness::oracle::f16;

    use super::*;

    const COUNTS: [usize; 6] = [1, 2, 3, 100, 2049, 8192];

    fn each_generator(mut check: impl FnMut(&mut Operands)) {
        for (seed, count) in (0..24).zip(COUNTS.into_iter().cycle()) {
            let support = FloatSupport {
                rounds_to_nearest: true,
                subnormals: seed / 6 % 2 == 0,
                infinities_and_nans: seed < 12,
            };
            check(&mut Operands { rng: &mut Rng::with_seed(seed), support, count });
        }
    }

    /// If the sums of all positive and all negative operands are exact multiples of one unit that
    /// fit the type, so is the sum of any subset.
    #[test]
    fn half_sums_are_exact_in_any_order() {
        each_generator(|generator| {
            for pattern in 0..SUM_PATTERNS {
                let operands: Vec<f16> = generator.summable(pattern, 0);
                let units: Vec<i64> = operands
                    .iter()
                    .filter(|x| x.is_finite())
                    .map(|x| (x.to_f64() * 2f64.powi(24)) as i64)
                    .collect();
                let shift =
                    units.iter().map(|unit| unit.trailing_zeros()).min().unwrap_or(40).min(40);
                for sign in [1, -1] {
                    let total: i64 = units.iter().map(|unit| (unit * sign).max(0)).sum();
                    assert!(total >> shift < 2048 && total <= 65504 << 24, "pattern {pattern}");
                }
                assert!(generator.support.subnormals || shift >= 10);
                assert!(
                    operands.iter().filter(|x| !x.is_finite()).count()
                        <= generator.support.infinities_and_nans.into()
                );
            }
        });
    }

    #[test]
    fn signed_sums_overflow_in_no_order() {
        each_generator(|generator| {
            for pattern in 0..SUM_PATTERNS {
                let operands: Vec<i64> = generator.summable(pattern, 0);
                for sign in [1, -1] {
                    assert!(
                        operands
                            .iter()
                            .filter(|x| x.signum() == sign)
                            .try_fold(0i64, |sum, x| sum.checked_add(*x))
                            .is_some()
                    );
                }
            }
        });
    }

    #[test]
    fn ordered_operands_hold_only_what_the_device_has() {
        each_generator(|generator| {
            for pattern in 0..ORDER_PATTERNS {
                let _: Vec<u64> = generator.ordered(Operator::Max, pattern);
                for operand in generator.ordered::<f32>(Operator::Min, pattern) {
                    assert!(!operand.is_nan());
                    assert!(generator.support.subnormals || !operand.is_subnormal());
                    assert!(generator.support.infinities_and_nans || operand.is_finite());
                }
            }
        });
    }
}
