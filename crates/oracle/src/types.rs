//! The scalar types of OpenCL C as values, for code that serves all of them with one body.
//!
//! A value of any type is then its bits, at the low end of a `u64` whose other bits are zero.

use crate::number::{Double, Word};
use crate::{Kind, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

/// Evaluates an expression in which a name is the [`Scalar`] of a [`Type`].
#[macro_export]
macro_rules! with_scalar {
    ($type:expr, $name:ident => $body:expr) => {
        match $type {
            $crate::Type::Char => {
                type $name = i8;
                $body
            }
            $crate::Type::Uchar => {
                type $name = u8;
                $body
            }
            $crate::Type::Short => {
                type $name = i16;
                $body
            }
            $crate::Type::Ushort => {
                type $name = u16;
                $body
            }
            $crate::Type::Int => {
                type $name = i32;
                $body
            }
            $crate::Type::Uint => {
                type $name = u32;
                $body
            }
            $crate::Type::Long => {
                type $name = i64;
                $body
            }
            $crate::Type::Ulong => {
                type $name = u64;
                $body
            }
            $crate::Type::Half => {
                type $name = $crate::f16;
                $body
            }
            $crate::Type::Float => {
                type $name = f32;
                $body
            }
            $crate::Type::Double => {
                type $name = f64;
                $body
            }
        }
    };
}

/// Evaluates an expression in which a name is a floating-point [`Type`] as a constant, so that a
/// loop in it is compiled for each.
#[macro_export]
macro_rules! with_constant_float {
    ($type:expr, $name:ident => $body:expr) => {
        match $type {
            $crate::Type::Half => {
                const $name: $crate::Type = $crate::Type::Half;
                $body
            }
            $crate::Type::Float => {
                const $name: $crate::Type = $crate::Type::Float;
                $body
            }
            $crate::Type::Double => {
                const $name: $crate::Type = $crate::Type::Double;
                $body
            }
            other => unreachable!("{other:?} is not floating point"),
        }
    };
}

impl Type {
    pub const INTEGERS: [Type; 8] = {
        use Type::*;
        [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong]
    };
    pub const FLOATS: [Type; 3] = [Type::Half, Type::Float, Type::Double];

    pub fn all() -> impl Iterator<Item = Type> + Clone {
        Type::INTEGERS.into_iter().chain(Type::FLOATS)
    }

    /// The name in OpenCL C.
    pub fn name(self) -> &'static str {
        with_scalar!(self, T => T::NAME)
    }

    /// The name in a case's name: `f32` for `float`, but `int` for `int`.
    pub fn label(self) -> &'static str {
        match self {
            Type::Half => "f16",
            Type::Float => "f32",
            Type::Double => "f64",
            _ => self.name(),
        }
    }

    #[inline(always)]
    pub const fn kind(self) -> Kind {
        with_scalar!(self, T => T::KIND)
    }

    #[inline(always)]
    pub const fn bytes(self) -> usize {
        with_scalar!(self, T => size_of::<T>())
    }

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        8 * self.bytes() as u32
    }

    #[inline(always)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline(always)]
    pub const fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    #[inline(always)]
    pub const fn is_float(self) -> bool {
        matches!(self.kind(), Kind::Float { .. })
    }

    #[inline(always)]
    pub const fn is_signed_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed)
    }

    /// The signed integer type of the same size.
    pub const fn signed(self) -> Type {
        Type::INTEGERS[2 * self.bytes().ilog2() as usize]
    }

    pub const fn unsigned(self) -> Type {
        Type::INTEGERS[2 * self.bytes().ilog2() as usize + 1]
    }

    /// See [`Scalar::rank`].
    pub fn rank(self, bits: u64) -> u64 {
        with_scalar!(self, T => T::with_bits(bits).rank())
    }

    pub fn with_rank(self, rank: u64) -> u64 {
        with_scalar!(self, T => T::with_rank(rank).bits())
    }

    pub fn show(self, bits: u64) -> String {
        with_scalar!(self, T => T::with_bits(bits).show())
    }
}

/// For floating-point types only.
impl Type {
    /// The bits of the significand, the hidden one included.
    #[inline(always)]
    pub const fn precision(self) -> u32 {
        match self.kind() {
            Kind::Float { precision } => precision,
            Kind::Signed | Kind::Unsigned => self.bits(),
        }
    }

    /// Of the greatest finite value. That of the least normal value is one minus this.
    #[inline(always)]
    pub const fn greatest_exponent(self) -> i64 {
        (self.infinity() >> self.precision()) as i64
    }

    #[inline(always)]
    pub const fn least_normal(self) -> u64 {
        1 << (self.precision() - 1)
    }

    #[inline(always)]
    pub const fn infinity(self) -> u64 {
        self.sign_bit() - self.least_normal()
    }

    #[inline(always)]
    pub const fn quiet_nan(self) -> u64 {
        self.infinity() | (self.least_normal() >> 1)
    }

    #[inline(always)]
    pub const fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign_bit() - 1)
    }

    #[inline(always)]
    pub const fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    /// A floating-point zero, infinity or NaN.
    pub fn is_special(self, bits: u64) -> bool {
        self.is_float() && (!self.is_finite(bits) || bits & !self.sign_bit() == 0)
    }

    #[inline(always)]
    pub const fn is_finite(self, bits: u64) -> bool {
        self.magnitude(bits) < self.infinity()
    }

    #[inline(always)]
    pub const fn is_subnormal(self, bits: u64) -> bool {
        self.magnitude(bits).wrapping_sub(1) < self.least_normal() - 1
    }

    /// Exact. For an integer type, it is the value of an `int`.
    #[inline(always)]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Type::Half => self.value_by_bits(bits),
            Type::Float => f32::from_bits(bits as u32).into(),
            Type::Double => f64::from_bits(bits),
            _ => (bits as i32).into(),
        }
    }

    /// The same without a conversion, which the host lacks for `half` and a device may flush.
    #[inline(always)]
    pub(crate) fn value_by_bits<W: Word>(self, bits: W) -> W::Double {
        const INT_BIAS: u64 = 1 << 31;
        if self == Type::Double {
            return W::Double::from_bits(bits);
        } else if !self.is_float() {
            return W::Double::from_integer((bits ^ INT_BIAS) & 0xFFFF_FFFF) - INT_BIAS as f64;
        }
        let (magnitude, bias) = (bits & (self.sign_bit() - 1), self.greatest_exponent() as u64);
        let normal = (magnitude << u64::from(53 - self.precision())) + ((1023 - bias) << 52);
        // With a hidden bit, which is then taken away.
        let subnormal =
            W::Double::from_bits(normal + (1u64 << 52)) - f64::from_bits((1024 - bias) << 52);
        let finite = W::select(magnitude.lt(self.least_normal()), subnormal.to_bits(), normal);
        let value =
            W::select(magnitude.lt(self.infinity()), finite, normal | f64::INFINITY.to_bits());
        W::Double::from_bits(value | (bits & self.sign_bit()) << u64::from(64 - self.bits()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_has_its_value() {
        for bits in 0..=u16::MAX {
            let (found, expected) = (Type::Half.value(bits.into()), crate::f16::from_bits(bits));
            assert_eq!(found.is_nan(), expected.is_nan());
            assert!(found.is_nan() || found.to_bits() == expected.to_f64().to_bits());
            assert_eq!(Type::Half.is_subnormal(bits.into()), (1..0x400).contains(&(bits & 0x7fff)));
        }
    }

    #[test]
    fn values_and_roundings_by_bits_are_the_hosts_own() {
        for bits in (0..=u32::MAX).step_by(4099).chain([1, 1 << 31, u32::MAX]).map(u64::from) {
            let value = Type::Float.value(bits);
            let by_bits = Type::Float.value_by_bits(bits);
            assert!(by_bits.to_bits() == value.to_bits() || by_bits.is_nan() && value.is_nan());
            assert_eq!(Type::Int.value_by_bits(bits), Type::Int.value(bits));
            let rounded = Type::Float.round(1.5 * value, crate::Rounding::NearestEven);
            assert!(value.is_nan() || rounded == Type::Float.nearest(1.5 * value));
        }
    }

    #[test]
    fn formats_have_their_limits() {
        assert_eq!(Type::FLOATS.map(Type::greatest_exponent), [15, 127, 1023]);
        assert_eq!((Type::Half.signed(), Type::Double.unsigned()), (Type::Short, Type::Ulong));
    }
}
