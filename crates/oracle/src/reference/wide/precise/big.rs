//! Floats of 256 bits, with operators.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use astro_float_num::{BigFloat, Consts, RoundingMode, WORD_BIT_SIZE};

use crate::reference::Real;

pub const PRECISION: usize = 256;

/// Enough to reduce the largest double by π and keep `PRECISION` bits of the least remainder.
const LONG_PRECISION: usize = 1408;

/// A relative remainder under 2^this is rounding noise on an exact result. By chance, fewer than one
/// in 2^160 results would come so near a double; those that do so by their form are handled apart.
const NOISE: i32 = -220;

/// Keeps scales in the filter's range, and well past the limits of a `Real`.
const SCALE_LIMIT: i32 = 1500;

const NEAREST: RoundingMode = RoundingMode::ToEven;

/// Correct rounding would take unbounded time on exact results.
const UNROUNDED: RoundingMode = RoundingMode::None;

thread_local! {
    static CONSTANTS: RefCell<Consts> =
        RefCell::new(Consts::new().expect("there is memory for a few constants"));
}

#[derive(Clone, Debug)]
pub struct Big(BigFloat);

impl From<f64> for Big {
    fn from(value: f64) -> Big {
        if value.is_subnormal() {
            return Big::from(value * (1u64 << 60) as f64).scaled(-60);
        }
        Big(BigFloat::from_f64(value, 64))
    }
}

impl From<&Big> for Big {
    fn from(value: &Big) -> Big {
        value.clone()
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Into<Big>> $operator<T> for &Big {
            type Output = Big;
            fn $method(self, other: T) -> Big {
                Big(self.0.$method(&other.into().0, PRECISION, NEAREST))
            }
        }

        impl<T: Into<Big>> $operator<T> for Big {
            type Output = Big;
            fn $method(self, other: T) -> Big {
                (&self).$method(other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Big {
    type Output = Big;
    fn neg(self) -> Big {
        Big(BigFloat::neg(&self.0))
    }
}

macro_rules! functions {
    ($($name:ident),*) => {$(
        pub fn $name(&self) -> Big {
            Big(CONSTANTS.with_borrow_mut(|constants| self.0.$name(PRECISION, UNROUNDED, constants)))
        }
    )*};
}

impl Big {
    functions!(exp, ln, sin, atan);

    pub fn pi() -> Big {
        Big(CONSTANTS.with_borrow_mut(|constants| constants.pi(PRECISION, NEAREST)))
    }

    pub fn ln_2() -> Big {
        Big(CONSTANTS.with_borrow_mut(|constants| constants.ln_2(PRECISION, NEAREST)))
    }

    pub fn ln_10() -> Big {
        Big(CONSTANTS.with_borrow_mut(|constants| constants.ln_10(PRECISION, NEAREST)))
    }

    pub fn sqrt(&self) -> Big {
        Big(self.0.sqrt(PRECISION, UNROUNDED))
    }

    pub fn recip(&self) -> Big {
        Big::from(1.0) / self
    }

    pub fn square(&self) -> Big {
        self * self
    }

    pub fn abs(&self) -> Big {
        Big(self.0.abs())
    }

    /// The product with the sign of `sign`.
    pub fn signed(self, sign: f64) -> Big {
        if sign.is_sign_negative() { -self } else { self }
    }

    /// `self / π`, less a multiple of two, with every bit that a later cancellation can need.
    pub fn half_turns(&self) -> Big {
        let pi = CONSTANTS.with_borrow_mut(|constants| constants.pi(LONG_PRECISION, NEAREST));
        Big(self.0.div(&pi, LONG_PRECISION, NEAREST)).modulo_two()
    }

    /// Exact, and with the sign of `self`.
    pub fn modulo_two(self) -> Big {
        Big(self.scaled(-1).0.fract()).scaled(1)
    }

    /// The floor of the binary logarithm of the magnitude; very low for zero.
    pub fn exponent(&self) -> i32 {
        match self.0.exponent() {
            Some(exponent) if !self.0.is_zero() => exponent - 1,
            _ => i32::MIN / 2,
        }
    }

    /// `self * 2^power`.
    pub fn scaled(mut self, power: i32) -> Big {
        if !self.0.is_zero() {
            self.0.set_exponent(self.exponent() + 1 + power);
        }
        self
    }

    /// Within an ulp. The exponent saturates, so that only zero gives zero.
    pub fn to_f64(&self) -> f64 {
        let Some((words, _, _, exponent, _)) = self.0.as_raw_parts() else { return f64::NAN };
        let radix = (1u128 << WORD_BIT_SIZE) as f64;
        let fraction = words.iter().fold(0.0, |sum, &word| (sum + word as f64) / radix);
        let magnitude =
            fraction * f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52);
        if self.0.is_negative() { -magnitude } else { magnitude }
    }

    /// The nearest double and what remains, for magnitudes well inside the normal range.
    pub fn to_parts(&self) -> (f64, f64) {
        let first = self.to_f64();
        let rest = self - first;
        let second = if rest.exponent() < self.exponent() + NOISE { 0.0 } else { rest.to_f64() };
        let high = first + second;
        (high, second - (high - first))
    }
}

impl From<Big> for Real {
    fn from(value: Big) -> Real {
        if value.0.is_zero() {
            return Real::exactly(0.0);
        }
        let scale = value.exponent();
        let (high, low) = value.scaled(-scale).to_parts();
        Real { high, low, scale: scale.clamp(-SCALE_LIMIT, SCALE_LIMIT) }
    }
}
