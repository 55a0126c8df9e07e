//! Turns random bits into operands for which the common functions are defined, and hard.

use harness::oracle::Type;
use harness::oracle::model::Operands;

use crate::sweep::mix;

/// From -1 to 1.
pub fn uniform(bits: u64) -> f64 {
    bits as i64 as f64 / (1u64 << 63) as f64
}

/// From 0 to 1.
pub fn fraction(ty: Type, bits: u64) -> u64 {
    ty.nearest(uniform(bits).abs())
}

/// Of one scale, at which the absolute bound of `mix` still holds.
pub fn ordinary(ty: Type, bits: Operands) -> Operands {
    bits.map(|bits| ty.nearest(2048.0 * uniform(bits)))
}

/// Equal or a few ulps apart, but for the sign. They stay so when one is held as a scalar.
pub fn neighbours(ty: Type, bits: Operands) -> Operands {
    bits.map(|bits| (ty.nearest(1.0) - 3 + bits % 8) | (bits >> 8) & ty.sign_bit())
}

/// With the operand at `first` no greater than the next.
pub fn ordered(ty: Type, bits: Operands, first: usize) -> Operands {
    let mut bits = bits.map(|bits| bits & ty.mask());
    bits[first..first + 2].sort_by_key(|bits| ty.rank(*bits));
    bits
}

pub fn with_factor(ty: Type, [x, y, z]: Operands) -> Operands {
    [x, y, fraction(ty, mix(x ^ z))]
}

/// Edges of any one scale, and a value between them.
pub fn between_edges(ty: Type, [x, y, z]: Operands) -> Operands {
    let [edge0, edge1, _] =
        ordered(ty, [x, x ^ y & (ty.sign_bit() | (4 * ty.least_normal() - 1)), 0], 0);
    let (low, high) = (ty.value(edge0), ty.value(edge1));
    [edge0, edge1, ty.nearest(low + (high - low) * uniform(z).abs())]
}
