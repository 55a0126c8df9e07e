//! Double-double arithmetic, without branches.

use std::f64::consts;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::super::precise::big::Big;

/// The number `high + low`, in which `low` is at most a few ulps of `high`.
#[derive(Clone, Copy)]
pub struct Pair {
    pub high: f64,
    pub low: f64,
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

impl Pair {
    #[inline(always)]
    pub const fn new(high: f64, low: f64) -> Pair {
        Pair { high, low }
    }

    /// Exact.
    #[inline(always)]
    pub fn sum(a: f64, b: f64) -> Pair {
        let high = a + b;
        let from_b = high - a;
        Pair::new(high, (a - (high - from_b)) + (b - from_b))
    }

    /// Exact, if `large` is zero or the larger in magnitude.
    #[inline(always)]
    pub fn ordered_sum(large: f64, small: f64) -> Pair {
        let high = large + small;
        Pair::new(high, small - (high - large))
    }

    /// Exact.
    #[inline(always)]
    pub fn product(a: f64, b: f64) -> Pair {
        let high = a * b;
        Pair::new(high, a.mul_add(b, -high))
    }

    /// Adds a term that is small enough to be rounded to a double.
    #[inline(always)]
    pub fn plus_tail(self, tail: f64) -> Pair {
        Pair::ordered_sum(self.high, self.low + tail)
    }

    /// `self + a * b`, where `self` is zero or at least twice the product in magnitude.
    #[inline(always)]
    pub fn plus_product(self, a: Pair, b: f64) -> Pair {
        let high = a.high.mul_add(b, self.high);
        Pair::new(high, a.high.mul_add(b, self.high - high) + a.low.mul_add(b, self.low))
    }

    /// The product with a power of two, of either sign.
    #[inline(always)]
    pub fn times_exactly(self, factor: f64) -> Pair {
        Pair::new(self.high * factor, self.low * factor)
    }

    /// The product with the sign of `sign`.
    #[inline(always)]
    pub fn signed(self, sign: f64) -> Pair {
        self.times_exactly(1.0f64.copysign(sign))
    }

    /// `other` if the condition holds.
    #[inline(always)]
    pub fn unless(self, condition: bool, other: impl Into<Pair>) -> Pair {
        let other = other.into();
        Pair::new(
            if condition { other.high } else { self.high },
            if condition { other.low } else { self.low },
        )
    }

    #[inline(always)]
    pub fn sqrt(self) -> Pair {
        let high = self.high.sqrt();
        let low = (high.mul_add(-high, self.high) + self.low) / (high + high);
        Pair::new(high, low).unless(high == 0.0, 0.0)
    }
}

impl From<f64> for Pair {
    #[inline(always)]
    fn from(high: f64) -> Pair {
        // Adding a negative zero changes nothing, so the compiler drops the addition.
        Pair::new(high, -0.0)
    }
}

impl From<Big> for Pair {
    fn from(value: Big) -> Pair {
        let (high, low) = value.to_parts();
        Pair::new(high, low)
    }
}

impl Neg for Pair {
    type Output = Pair;
    #[inline(always)]
    fn neg(self) -> Pair {
        Pair::new(-self.high, -self.low)
    }
}

/// The error is about 2^-105 of the larger term.
impl<T: Into<Pair>> Add<T> for Pair {
    type Output = Pair;
    #[inline(always)]
    fn add(self, other: T) -> Pair {
        let other = other.into();
        Pair::sum(self.high, other.high).plus_tail(self.low + other.low)
    }
}

impl Sub for Pair {
    type Output = Pair;
    #[inline(always)]
    fn sub(self, other: Pair) -> Pair {
        self + -other
    }
}

impl Mul for Pair {
    type Output = Pair;
    #[inline(always)]
    fn mul(self, other: Pair) -> Pair {
        let Pair { high, low } = self * other.high;
        Pair::new(high, self.high.mul_add(other.low, low))
    }
}

impl Mul<f64> for Pair {
    type Output = Pair;
    #[inline(always)]
    fn mul(self, other: f64) -> Pair {
        let Pair { high, low } = Pair::product(self.high, other);
        Pair::new(high, self.low.mul_add(other, low))
    }
}

impl<T: Into<Pair>> Div<T> for Pair {
    type Output = Pair;
    #[inline(always)]
    fn div(self, other: T) -> Pair {
        let other = other.into();
        let inverse = 1.0 / other.high;
        let high = self.high * inverse;
        let remainder = high.mul_add(-other.high, self.high) + high.mul_add(-other.low, self.low);
        Pair::new(high, remainder * inverse)
    }
}
