//! Arithmetic without branches, written once for the host and for a device.
//!
//! A function that is generic over these traits computes when it is given `u64` and `f64`. A sweep
//! also gives it symbols, which write down each step as a line of a kernel.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use crate::simd::Simd;
use crate::whole::ROUNDER;
use crate::{Rounding, Type};

/// Like `bool`.
pub trait Truth:
    Copy + From<bool> + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
}

impl Truth for bool {}

/// What [`Word`] and [`Double`] share. A `Plain` constant may stand on the right of an operator.
pub trait Number<Plain>:
    Copy
    + From<Plain>
    + Add<Output = Self>
    + Add<Plain, Output = Self>
    + Sub<Output = Self>
    + Sub<Plain, Output = Self>
    + Mul<Output = Self>
    + Mul<Plain, Output = Self>
{
    type Truth: Truth;

    fn lt(self, other: impl Into<Self>) -> Self::Truth;
    fn le(self, other: impl Into<Self>) -> Self::Truth;
    fn eq(self, other: impl Into<Self>) -> Self::Truth;

    /// An `if` whose branches are both computed.
    fn select(condition: Self::Truth, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self;

    #[inline(always)]
    fn gt(self, other: impl Into<Self>) -> Self::Truth {
        other.into().lt(self)
    }

    #[inline(always)]
    fn ge(self, other: impl Into<Self>) -> Self::Truth {
        other.into().le(self)
    }

    /// NaN stays NaN.
    #[inline(always)]
    fn at_most(self, limit: impl Into<Self>) -> Self {
        let limit: Self = limit.into();
        Self::select(self.gt(limit), limit, self)
    }

    /// NaN becomes the limit.
    #[inline(always)]
    fn at_least(self, limit: impl Into<Self>) -> Self {
        let limit: Self = limit.into();
        Self::select(self.gt(limit), self, limit)
    }
}

/// Like `u64`. The `signed_` methods take it for an `i64`.
pub trait Word:
    Number<u64>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitAnd<u64, Output = Self>
    + BitOr<Output = Self>
    + BitOr<u64, Output = Self>
    + BitXor<Output = Self>
    + BitXor<u64, Output = Self>
    + Shl<Output = Self>
    + Shl<u64, Output = Self>
    + Shr<Output = Self>
    + Shr<u64, Output = Self>
{
    type Double: Double<Word = Self, Truth = Self::Truth>;

    fn wrapping_add(self, other: impl Into<Self>) -> Self;
    fn wrapping_sub(self, other: impl Into<Self>) -> Self;
    fn wrapping_mul(self, other: impl Into<Self>) -> Self;

    /// By less than 64 bits.
    fn rotated_left(self, bits: Self) -> Self;

    /// Zero if the divisor is.
    fn remainder(self, divisor: Self) -> Self;

    fn signed_lt(self, other: Self) -> Self::Truth;
    fn signed_shr(self, bits: impl Into<Self>) -> Self;

    /// `self` is an index within the table.
    fn look_up(self, table: &[u64]) -> Self;

    #[inline(always)]
    fn wrapping_neg(self) -> Self {
        Self::from(0).wrapping_sub(self)
    }

    /// Whether it has any of these bits.
    #[inline(always)]
    fn has(self, bits: u64) -> Self::Truth {
        !(self & bits).eq(0)
    }

    #[inline(always)]
    fn signed_at_most(self, limit: i64) -> Self {
        let limit = Self::from(limit as u64);
        Self::select(limit.signed_lt(self), limit, self)
    }

    #[inline(always)]
    fn signed_at_least(self, limit: i64) -> Self {
        let limit = Self::from(limit as u64);
        Self::select(self.signed_lt(limit), limit, self)
    }

    /// See [`Type::value`].
    #[inline(always)]
    fn value_as(self, ty: Type) -> Self::Double {
        ty.value_by_bits(self)
    }
}

/// Like `f64`.
pub trait Double:
    Number<f64> + Neg<Output = Self> + Div<Output = Self> + Div<f64, Output = Self>
{
    type Word: Word<Double = Self, Truth = Self::Truth>;

    fn to_bits(self) -> Self::Word;
    fn from_bits(bits: Self::Word) -> Self;
    fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self;
    fn abs(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn round_ties_even(self) -> Self;
    fn floor(self) -> Self;
    fn trunc(self) -> Self;

    /// Need not serve a subnormal number.
    fn sqrt(self) -> Self;

    /// The row at `index`, modulo the number of rows, which is a power of two.
    fn row<const N: usize, const ROWS: usize>(
        table: &[[f64; N]; ROWS],
        index: Self::Word,
    ) -> [Self; N];

    /// See [`crate::simd::vectorised`].
    fn vectorised<R>(simd: Simd, work: impl FnOnce() -> R) -> R;

    #[inline(always)]
    fn is_nan(self) -> Self::Truth {
        !self.eq(self)
    }

    #[inline(always)]
    fn is_infinite(self) -> Self::Truth {
        self.abs().eq(f64::INFINITY)
    }

    #[inline(always)]
    fn is_finite(self) -> Self::Truth {
        self.abs().lt(f64::INFINITY)
    }

    #[inline(always)]
    fn is_integer(self) -> Self::Truth {
        self.trunc().eq(self)
    }

    /// NaN stays NaN.
    #[inline(always)]
    fn clamp(self, least: f64, greatest: f64) -> Self {
        Self::select(self.lt(least), least, self).at_most(greatest)
    }

    /// `power` is an integer in the normal range.
    #[inline(always)]
    fn two_to(power: Self) -> Self {
        Self::from_bits((power + (ROUNDER + 1023.0)).to_bits() << 52)
    }

    /// Of a number under 2^51. AVX2 has no instruction for that.
    #[inline(always)]
    fn from_integer(integer: Self::Word) -> Self {
        Self::from_bits(integer | ROUNDER.to_bits()) - ROUNDER
    }

    /// See [`Type::nearest`].
    #[inline(always)]
    fn nearest_in(self, ty: Type) -> Self::Word {
        ty.round_by_bits(self, Rounding::NearestEven)
    }
}

macro_rules! plain_number {
    ($plain:ty) => {
        impl Number<$plain> for $plain {
            type Truth = bool;

            #[inline(always)]
            fn lt(self, other: impl Into<Self>) -> bool {
                self < other.into()
            }

            #[inline(always)]
            fn le(self, other: impl Into<Self>) -> bool {
                self <= other.into()
            }

            #[inline(always)]
            fn eq(self, other: impl Into<Self>) -> bool {
                self == other.into()
            }

            #[inline(always)]
            fn select(condition: bool, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
                let (then, otherwise): (Self, Self) = (then.into(), otherwise.into());
                if condition { then } else { otherwise }
            }
        }
    };
}

plain_number!(u64);
plain_number!(f64);

impl Word for u64 {
    type Double = f64;

    #[inline(always)]
    fn wrapping_add(self, other: impl Into<u64>) -> u64 {
        u64::wrapping_add(self, other.into())
    }

    #[inline(always)]
    fn wrapping_sub(self, other: impl Into<u64>) -> u64 {
        u64::wrapping_sub(self, other.into())
    }

    #[inline(always)]
    fn wrapping_mul(self, other: impl Into<u64>) -> u64 {
        u64::wrapping_mul(self, other.into())
    }

    #[inline(always)]
    fn rotated_left(self, bits: u64) -> u64 {
        self.rotate_left(bits as u32)
    }

    #[inline(always)]
    fn remainder(self, divisor: u64) -> u64 {
        self.checked_rem(divisor).unwrap_or(0)
    }

    #[inline(always)]
    fn signed_lt(self, other: u64) -> bool {
        (self as i64) < (other as i64)
    }

    #[inline(always)]
    fn signed_shr(self, bits: impl Into<u64>) -> u64 {
        let bits: u64 = bits.into();
        (self as i64 >> bits) as u64
    }

    #[inline(always)]
    fn look_up(self, table: &[u64]) -> u64 {
        table[self as usize]
    }

    #[inline(always)]
    fn value_as(self, ty: Type) -> f64 {
        ty.value(self)
    }
}

/// Passes methods on to those of `f64` itself.
macro_rules! inherent {
    ($($method:ident),*) => {$(
        #[inline(always)]
        fn $method(self) -> f64 {
            f64::$method(self)
        }
    )*};
}

impl Double for f64 {
    type Word = u64;

    inherent!(abs, round_ties_even, floor, trunc, sqrt);

    #[inline(always)]
    fn to_bits(self) -> u64 {
        f64::to_bits(self)
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> f64 {
        f64::from_bits(bits)
    }

    #[inline(always)]
    fn mul_add(self, factor: impl Into<f64>, addend: impl Into<f64>) -> f64 {
        f64::mul_add(self, factor.into(), addend.into())
    }

    #[inline(always)]
    fn copysign(self, sign: f64) -> f64 {
        f64::copysign(self, sign)
    }

    #[inline(always)]
    fn row<const N: usize, const ROWS: usize>(table: &[[f64; N]; ROWS], index: u64) -> [f64; N] {
        table[index as usize % ROWS]
    }

    #[inline(always)]
    fn vectorised<R>(simd: Simd, work: impl FnOnce() -> R) -> R {
        crate::simd::vectorised(simd, work)
    }

    #[inline(always)]
    fn nearest_in(self, ty: Type) -> u64 {
        ty.nearest(self)
    }
}
