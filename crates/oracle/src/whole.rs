//! Integers held as doubles, in steps that vectorise: AVX2 cannot convert between the two.

/// A sum with this is rounded to an integer, which its low bits then hold.
pub const ROUNDER: f64 = (3u64 << 51) as f64;

/// `power` is an integer in the normal range.
#[inline(always)]
pub const fn two_to(power: f64) -> f64 {
    f64::from_bits((power + (ROUNDER + 1023.0)).to_bits() << 52)
}
