//! Floating-point values that a plain move may spoil, if it is made of arithmetic.

use harness::oracle::Type;
use harness::rules::prelude::*;

pub const MOVES_KEEP_BITS: Rule = Rule {
    id: "lang.moves_keep_bits",
    text: "Loading, storing or copying a NaN or a subnormal changes none of its bits, though no \
           sentence says so.",
    section: opencl_c("built-in-scalar-data-types"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

/// Makes a NaN or a subnormal of random bits.
pub fn nan_or_subnormal(ty: Type, bits: u64) -> u64 {
    let exponent = if bits & ty.least_normal() == 0 { 0 } else { ty.infinity() };
    bits & ty.mask() & !ty.infinity() | exponent
}
