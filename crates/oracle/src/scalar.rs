//! The scalar types of OpenCL C.

use std::fmt::Debug;

use bytemuck::Pod;
use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unsigned,
    Signed,
    /// `precision` counts the bits of the significand, the hidden one included.
    Float {
        precision: u32,
    },
}

pub trait Scalar: Pod + PartialOrd + Debug + Send + Sync {
    /// The name in OpenCL C.
    const NAME: &str;
    const KIND: Kind;
    /// The least value; for floating point, minus infinity.
    const LEAST: Self;
    const GREATEST: Self;
    const BITS: u32 = 8 * size_of::<Self>() as u32;
    const SIGN_BIT: u64 = 1 << (Self::BITS - 1);
    const ALL_BITS: u64 = u64::MAX >> (64 - Self::BITS);

    fn bits(self) -> u64;

    /// Takes the low bits.
    fn with_bits(bits: u64) -> Self;

    /// Integers wrap, and floating point rounds to nearest.
    fn from_integer(value: i64) -> Self;

    /// Integers wrap, and floating point rounds to nearest.
    fn plus(self, other: Self) -> Self;

    /// In decimal and in hexadecimal, for a message.
    fn show(self) -> String;

    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    /// The place of this bit pattern when all are sorted by value. Minus zero is just below zero,
    /// and NaNs lie beyond the infinities.
    #[inline]
    fn rank(self) -> u64 {
        match Self::KIND {
            Kind::Unsigned => self.bits(),
            Kind::Float { .. } if self.bits() & Self::SIGN_BIT != 0 => self.bits() ^ Self::ALL_BITS,
            Kind::Signed | Kind::Float { .. } => self.bits() ^ Self::SIGN_BIT,
        }
    }

    #[inline]
    fn with_rank(rank: u64) -> Self {
        Self::with_bits(match Self::KIND {
            Kind::Unsigned => rank,
            Kind::Float { .. } if rank & Self::SIGN_BIT == 0 => !rank,
            Kind::Signed | Kind::Float { .. } => rank ^ Self::SIGN_BIT,
        })
    }
}

macro_rules! integers {
    ($($integer:ty, $unsigned:ty, $name:literal, $kind:ident;)*) => {$(
        impl Scalar for $integer {
            const NAME: &str = $name;
            const KIND: Kind = Kind::$kind;
            const LEAST: Self = Self::MIN;
            const GREATEST: Self = Self::MAX;

            #[inline]
            fn bits(self) -> u64 {
                self as $unsigned as u64
            }

            #[inline]
            fn with_bits(bits: u64) -> Self {
                bits as Self
            }

            #[inline]
            fn from_integer(value: i64) -> Self {
                value as Self
            }

            #[inline]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn show(self) -> String {
                format!("{self} ({self:#x})")
            }
        }
    )*};
}

integers! {
    i8, u8, "char", Signed;
    u8, u8, "uchar", Unsigned;
    i16, u16, "short", Signed;
    u16, u16, "ushort", Unsigned;
    i32, u32, "int", Signed;
    u32, u32, "uint", Unsigned;
    i64, u64, "long", Signed;
    u64, u64, "ulong", Unsigned;
    // The host's own, for the answers to queries.
    isize, usize, "intptr_t", Signed;
    usize, usize, "size_t", Unsigned;
}

macro_rules! floats {
    ($($float:ty, $unsigned:ty, $name:literal, $from_integer:expr;)*) => {$(
        impl Scalar for $float {
            const NAME: &str = $name;
            const KIND: Kind = Kind::Float { precision: Self::MANTISSA_DIGITS };
            const LEAST: Self = Self::NEG_INFINITY;
            const GREATEST: Self = Self::INFINITY;

            #[inline]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            #[inline]
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as $unsigned)
            }

            #[inline]
            fn from_integer(value: i64) -> Self {
                $from_integer(value)
            }

            #[inline]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn show(self) -> String {
                match self.is_finite() {
                    true => format!("{self:?} ({})", hexfloat2::format(f64::from(self))),
                    false => format!("{self:?} (bits {:#x})", self.to_bits()),
                }
            }
        }
    )*};
}

floats! {
    // Every integer that is finite as a half is exact as a float, so this rounds once.
    f16, u16, "half", |value: i64| f16::from_f32(value as f32);
    f32, u32, "float", |value: i64| value as f32;
    f64, u64, "double", |value: i64| value as f64;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranks_sort_every_value<T: Scalar>() {
        let values: Vec<T> = (0..=T::ALL_BITS).map(T::with_rank).collect();
        assert!(values.iter().enumerate().all(|(rank, value)| value.rank() == rank as u64));
        assert!(values.iter().filter(|value| !value.is_nan()).is_sorted());
    }

    #[test]
    fn ranks_sort_each_kind() {
        ranks_sort_every_value::<f16>();
        ranks_sort_every_value::<i16>();
        ranks_sort_every_value::<u8>();
    }

    #[test]
    fn floats_show_in_hex_too() {
        assert_eq!(1.5f32.show(), "1.5 (0x1.8p0)");
        assert_eq!((-0.0f32).show(), "-0.0 (-0x0.0p0)");
        assert_eq!(f32::INFINITY.show(), "inf (bits 0x7f800000)");
    }
}
