//! Hard inputs, which random bits alone would hardly ever be.

use harness::oracle::Type;
use harness::oracle::integer::Format;

use crate::sweep::{Operation, mix};

/// A value of any length and either sign.
#[inline(always)]
fn short(f: Format, bits: u64) -> u64 {
    let choice = mix(bits);
    ((bits & f.mask) >> (choice & (f.bits - 1))) ^ ((choice >> 63) & f.sign.min(1)).wrapping_neg()
}

/// From -2 to 1.
#[inline(always)]
fn nudge(bits: u64) -> u64 {
    (bits >> 62).wrapping_sub(2)
}

/// The least or the greatest value, or one just beside it.
#[inline(always)]
fn near_limit(f: Format, bits: u64) -> u64 {
    f.sign.wrapping_add(nudge(bits))
}

/// Short values, zeros, long runs of equal bits, nearly equal operands and the ends of the type.
pub fn usual(operation: Operation, ty: Type) -> Operation {
    let f = Format::of(ty);
    operation
        .aim(
            #[inline(always)]
            move |[x, y, z]| [short(f, x), short(f, y), short(f, z)],
        )
        .aim(
            #[inline(always)]
            |[x, y, z]| [x, x.wrapping_add(nudge(y)), x.wrapping_add(nudge(z))],
        )
        .aim(
            #[inline(always)]
            move |[x, y, z]| [x, short(f, y), z],
        )
        .aim(
            #[inline(always)]
            move |[x, y, z]| {
                let high = |bits: u64| (bits << (mix(bits) & (f.bits - 1))) * (bits >> 63);
                [high(x), high(y), z]
            },
        )
        // The sum, and then the difference, is about to overflow.
        .aim(
            #[inline(always)]
            move |[x, y, z]| [x, near_limit(f, y).wrapping_sub(x), z],
        )
        .aim(
            #[inline(always)]
            move |[x, y, z]| [x, x.wrapping_sub(near_limit(f, y)), z],
        )
}

/// Products about as long as the type, and addends that take them to its ends.
pub fn products(operation: Operation, ty: Type) -> Operation {
    let f = Format::of(ty);
    let factors = move |x: u64, y: u64| {
        let (choice, signed) = (mix(x ^ y), f.sign.min(1));
        let length = (choice & (f.bits - 1)).max(1);
        let factor = |bits: u64, length: u64, is_negative: u64| {
            (bits >> (64 - length)) ^ (is_negative & signed).wrapping_neg()
        };
        let rest = f.bits - length + ((choice >> 8) & 1);
        (factor(x, length, choice >> 9), factor(y, rest, choice >> 10))
    };
    operation.aim(move |[x, y, z]| {
        let (x, y) = factors(x, y);
        [x, y, if z & 1 == 0 { z >> 1 } else { near_limit(f, z).wrapping_sub(x.wrapping_mul(y)) }]
    })
}

/// Dividends at or just beside a multiple of the divisor, where a reciprocal rounds wrongly.
pub fn quotients(operation: Operation, ty: Type) -> Operation {
    let f = Format::of(ty);
    operation.aim(move |[x, y, z]| {
        let divisor = short(f, y) & f.mask;
        let remainder = f.value(x & f.mask).checked_rem(f.value(divisor)).unwrap_or(0);
        [x.wrapping_sub(remainder as u64).wrapping_add(nudge(mix(x))), divisor, z]
    })
}

/// Factors of 24 bits.
pub fn narrow_factors(operation: Operation, ty: Type) -> Operation {
    let sign: u64 = if ty.is_signed_integer() { 1 << 23 } else { 0 };
    let narrow = move |bits: u64| (bits & 0xFF_FFFF).wrapping_sub(sign);
    let edges = [0, 1, 0x7F_FFFF, 0x80_0000, 0xFF_FFFE, 0xFF_FFFF].map(narrow);
    operation.landmarks(0, edges).landmarks(1, edges).aim(
        #[inline(always)]
        move |[x, y, z]| [narrow(x), narrow(y), z],
    )
}
