//! The built-ins (OpenCL C 6.15.3).

use super::{Format, inlined};
use crate::Type;
use crate::model::{Model, Operands, Pattern, exact, stricter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Abs,
    Clz,
    Ctz,
    Popcount,
    BitReverse,
    AbsDiff,
    AddSat,
    SubSat,
    Hadd,
    Rhadd,
    Max,
    Min,
    MulHi,
    Mul24,
    Rotate,
    Upsample,
    Clamp,
    MadHi,
    MadSat,
    Mad24,
    /// The operands are the base, the offset and the count.
    ExtractSigned,
    ExtractUnsigned,
    /// The third operand has the offset in its low 16 bits, and the count above them.
    Insert,
}

impl Builtin {
    /// `ty` is the type of the first operand.
    pub fn model(self, ty: Type) -> Box<dyn Model> {
        let f = Format::of(ty);
        let spare = 64 - f.bits;
        match self {
            // These judge billions of inputs, so each has a loop of its own.
            Self::Abs => inlined!(|[x, ..]| f.wrap(f.magnitude(x))),
            Self::Clz => inlined!(|[x, ..]| f.wrap(u64::from(x.leading_zeros()) - spare)),
            Self::Ctz => {
                inlined!(|[x, ..]| f.wrap((!x & x.wrapping_sub(1) & f.mask).count_ones().into()))
            }
            Self::Popcount => inlined!(|[x, ..]| f.wrap(x.count_ones().into())),
            Self::BitReverse => inlined!(|[x, ..]| f.wrap(x.reverse_bits() >> spare)),
            Self::Upsample => {
                inlined!(|[x, y, _]| Pattern {
                    bits: x << f.bits | y,
                    care: f.mask << f.bits | f.mask
                })
            }
            Self::Max => inlined!(|[x, y, _]| f.wrap((x ^ f.sign).max(y ^ f.sign) ^ f.sign)),
            Self::Min => inlined!(|[x, y, _]| f.wrap((x ^ f.sign).min(y ^ f.sign) ^ f.sign)),
            // They are defined as a product plus `z`, whose signed overflow is undefined.
            Self::MadHi | Self::Mad24 if f.sign != 0 && f.bits >= 32 => {
                stricter(self.plain(f), move |[x, y, z]| {
                    let product = self.value(f, [x, y, 0]).unwrap_or(0);
                    let sum = f.value(product as u64 & f.mask) + f.value(z);
                    f.saturate(sum) != sum
                })
            }
            _ => self.plain(f),
        }
    }

    fn plain(self, f: Format) -> Box<dyn Model> {
        exact(move |operands| {
            self.value(f, operands).map_or(Pattern::UNDEFINED, |value| f.wrap(value as u64))
        })
    }

    /// Only the low bits of what it gives count. `None` is undefined.
    fn value(self, f: Format, operands: Operands) -> Option<i128> {
        let [x, y, z] = operands.map(|bits| f.value(bits & f.mask));
        let unsigned = i128::from(operands[0]);
        // Only a product of two `ulong` can wrap, and it keeps all of its 128 bits.
        let high = || x.wrapping_mul(y) >> f.bits;
        let has_24_bits =
            |v: i128| if f.sign == 0 { v >> 24 == 0 } else { (v + (1 << 23)) >> 24 == 0 };
        let field = |offset: u64, count: u64| {
            (offset + count <= f.bits).then(|| ((1i128 << count) - 1) << offset)
        };
        Some(match self {
            Self::AbsDiff => (x - y).abs(),
            Self::AddSat => f.saturate(x + y),
            Self::SubSat => f.saturate(x - y),
            Self::Hadd => (x + y) >> 1,
            Self::Rhadd => (x + y + 1) >> 1,
            Self::MulHi => high(),
            Self::MadHi => high() + z,
            Self::MadSat => f.saturate(x.saturating_mul(y).saturating_add(z)),
            Self::Mul24 | Self::Mad24 => (has_24_bits(x) && has_24_bits(y)).then(|| x * y + z)?,
            Self::Clamp => (y <= z).then(|| x.clamp(y, z))?,
            Self::Rotate => {
                let moved = unsigned << (operands[1] % f.bits);
                moved | moved >> f.bits
            }
            Self::ExtractSigned | Self::ExtractUnsigned => {
                let [_, offset, count] = operands;
                let bits = (unsigned & field(offset, count)?) >> offset;
                let sign = if self == Self::ExtractSigned { (1 << count) >> 1 } else { 0 };
                (bits ^ sign) - sign
            }
            Self::Insert => {
                let (offset, count) = (operands[2] & 0xFFFF, operands[2] >> 16);
                let field = field(offset, count)?;
                x & !field | (y << offset) & field
            }
            _ => unreachable!("{self:?} has a model of its own"),
        })
    }
}

/// The dot product of the bytes of two words, added to the third operand with saturation.
pub fn dot(bytes: [Type; 2], result: Type) -> Box<dyn Model> {
    let ([left, right], f) = (bytes.map(Format::of), Format::of(result));
    exact(move |[x, y, z]| {
        let term = |shift: u64| left.value((x >> shift) & 0xFF) * right.value((y >> shift) & 0xFF);
        f.wrap(f.saturate([0, 8, 16, 24].map(term).iter().sum::<i128>() + f.value(z)) as u64)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overflow_in_the_sum_of_mad_hi_is_only_customary() {
        let answer = |z: i32| {
            Builtin::MadHi.model(Type::Int).answer([1, u32::MAX.into(), (z as u32).into()])
        };
        assert!(answer(i32::MIN).is_undefined() && answer(i32::MIN).customary.is_some());
        assert!(!answer(i32::MIN + 1).is_undefined());
    }
}
