//! Double-double arithmetic, without branches.

use std::f64::consts;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::number::Double;

/// The number `high + low`, in which `low` is at most a few ulps of `high`.
#[derive(Clone, Copy)]
pub struct Pair<F = f64> {
    pub high: F,
    pub low: F,
}

// Each low part is the double nearest to the constant less its high part.
pub const PI: Pair = Pair::new(consts::PI, 1.2246467991473532e-16);
pub const FRAC_1_PI: Pair = Pair::new(consts::FRAC_1_PI, -1.9678676675182486e-17);
pub const LN_2: Pair = Pair::new(consts::LN_2, 2.3190468138462996e-17);
pub const LN_10: Pair = Pair::new(consts::LN_10, -2.1707562233822494e-16);
pub const LOG2_E: Pair = Pair::new(consts::LOG2_E, 2.0355273740931033e-17);
pub const LOG10_E: Pair = Pair::new(consts::LOG10_E, 1.098319650216765e-17);
pub const THIRD: Pair = Pair::new(1.0 / 3.0, 1.850371707708594e-17);
pub const ONE: Pair = Pair::new(1.0, 0.0);

impl<F: Double> Pair<F> {
    #[inline(always)]
    pub const fn new(high: F, low: F) -> Pair<F> {
        Pair { high, low }
    }

    /// A constant.
    #[inline(always)]
    pub fn of(constant: Pair) -> Pair<F> {
        Pair::new(F::from(constant.high), F::from(constant.low))
    }

    /// See [`Double::row`].
    #[inline(always)]
    pub fn in_row<const ROWS: usize>(table: &[[f64; 2]; ROWS], index: F::Word) -> Pair<F> {
        let [high, low] = F::row(table, index);
        Pair::new(high, low)
    }

    /// Exact.
    #[inline(always)]
    pub fn sum(a: F, b: F) -> Pair<F> {
        let high = a + b;
        let from_b = high - a;
        Pair::new(high, (a - (high - from_b)) + (b - from_b))
    }

    /// Exact, if `large` is zero or the larger in magnitude.
    #[inline(always)]
    pub fn ordered_sum(large: F, small: F) -> Pair<F> {
        let high = large + small;
        Pair::new(high, small - (high - large))
    }

    /// Exact.
    #[inline(always)]
    pub fn product(a: F, b: F) -> Pair<F> {
        let high = a * b;
        Pair::new(high, a.mul_add(b, -high))
    }

    /// Adds a term that is small enough to be rounded to a double.
    #[inline(always)]
    pub fn plus_tail(self, tail: F) -> Pair<F> {
        Pair::ordered_sum(self.high, self.low + tail)
    }

    /// `self + a * b`, where `self` is zero or at least twice the product in magnitude.
    #[inline(always)]
    pub fn plus_product(self, a: Pair<F>, b: F) -> Pair<F> {
        let high = a.high.mul_add(b, self.high);
        Pair::new(high, a.high.mul_add(b, self.high - high) + a.low.mul_add(b, self.low))
    }

    /// The product with a power of two, of either sign.
    #[inline(always)]
    pub fn times_exactly(self, factor: impl Into<F>) -> Pair<F> {
        let factor: F = factor.into();
        Pair::new(self.high * factor, self.low * factor)
    }

    /// The product with the sign of `sign`.
    #[inline(always)]
    pub fn signed(self, sign: F) -> Pair<F> {
        self.times_exactly(F::from(1.0).copysign(sign))
    }

    /// `other` if the condition holds.
    #[inline(always)]
    pub fn unless(self, condition: F::Truth, other: impl Into<Pair<F>>) -> Pair<F> {
        let other: Pair<F> = other.into();
        Pair::new(
            F::select(condition, other.high, self.high),
            F::select(condition, other.low, self.low),
        )
    }

    #[inline(always)]
    pub fn nan_if(self, condition: F::Truth) -> Pair<F> {
        self.unless(condition, F::from(f64::NAN))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Pair<F> {
        let high = self.high.sqrt();
        let low = (high.mul_add(-high, self.high) + self.low) / (high + high);
        Pair::new(high, low).unless(high.eq(0.0), F::from(0.0))
    }
}

impl<F: Double> From<F> for Pair<F> {
    #[inline(always)]
    fn from(high: F) -> Pair<F> {
        // Adding a negative zero changes nothing, so the compiler drops the addition.
        Pair::new(high, F::from(-0.0))
    }
}

impl<F: Double> Neg for Pair<F> {
    type Output = Pair<F>;
    #[inline(always)]
    fn neg(self) -> Pair<F> {
        Pair::new(-self.high, -self.low)
    }
}

/// The error is about 2^-105 of the larger term.
impl<F: Double, T: Into<Pair<F>>> Add<T> for Pair<F> {
    type Output = Pair<F>;
    #[inline(always)]
    fn add(self, other: T) -> Pair<F> {
        let other: Pair<F> = other.into();
        Pair::sum(self.high, other.high).plus_tail(self.low + other.low)
    }
}

impl<F: Double> Sub for Pair<F> {
    type Output = Pair<F>;
    #[inline(always)]
    fn sub(self, other: Pair<F>) -> Pair<F> {
        self + -other
    }
}

impl<F: Double> Mul for Pair<F> {
    type Output = Pair<F>;
    #[inline(always)]
    fn mul(self, other: Pair<F>) -> Pair<F> {
        let Pair { high, low } = self * other.high;
        Pair::new(high, self.high.mul_add(other.low, low))
    }
}

impl<F: Double> Mul<F> for Pair<F> {
    type Output = Pair<F>;
    #[inline(always)]
    fn mul(self, other: F) -> Pair<F> {
        let Pair { high, low } = Pair::product(self.high, other);
        Pair::new(high, self.low.mul_add(other, low))
    }
}

impl<F: Double, T: Into<Pair<F>>> Div<T> for Pair<F> {
    type Output = Pair<F>;
    #[inline(always)]
    fn div(self, other: T) -> Pair<F> {
        let other: Pair<F> = other.into();
        let inverse = F::from(1.0) / other.high;
        let high = self.high * inverse;
        let remainder = high.mul_add(-other.high, self.high) + high.mul_add(-other.low, self.low);
        Pair::new(high, remainder * inverse)
    }
}
