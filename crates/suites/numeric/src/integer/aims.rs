//! Hard inputs, which random bits alone would hardly ever be.

use harness::oracle::Type;
use harness::oracle::integer::Format;
use harness::oracle::number::Word;

use crate::sweep::{Operation, mix, shared_aim};

/// All ones if the type is signed and the low bit of `bit` is set.
#[inline(always)]
fn sign_fill<W: Word>(f: Format, bit: W) -> W {
    (bit & f.sign.min(1)).wrapping_neg()
}

/// A value of any length and either sign.
#[inline(always)]
fn short<W: Word>(f: Format, bits: W) -> W {
    let choice = mix(bits);
    ((bits & f.mask) >> (choice & (f.bits - 1))) ^ sign_fill(f, choice >> 63)
}

/// Zero, or with any number of low bits clear.
#[inline(always)]
fn high<W: Word>(f: Format, bits: W) -> W {
    (bits << (mix(bits) & (f.bits - 1))) * (bits >> 63)
}

/// From -2 to 1.
#[inline(always)]
fn nudge<W: Word>(bits: W) -> W {
    (bits >> 62).wrapping_sub(2)
}

/// The least or the greatest value, or one just beside it.
#[inline(always)]
fn near_limit<W: Word>(f: Format, bits: W) -> W {
    nudge(bits).wrapping_add(f.sign)
}

/// Short values, zeros, long runs of equal bits, nearly equal operands and the ends of the type.
pub fn usual(operation: Operation, ty: Type) -> Operation {
    let f = Format::of(ty);
    let operation = shared_aim!(operation, |[x, y, z]| [short(f, x), short(f, y), short(f, z)]);
    let operation =
        shared_aim!(operation, |[x, y, z]| [x, x.wrapping_add(nudge(y)), x.wrapping_add(nudge(z))]);
    let operation = shared_aim!(operation, |[x, y, z]| [x, short(f, y), z]);
    let operation = shared_aim!(operation, |[x, y, z]| [high(f, x), high(f, y), z]);
    // The sum, and then the difference, is about to overflow.
    let operation = shared_aim!(operation, |[x, y, z]| [x, near_limit(f, y).wrapping_sub(x), z]);
    shared_aim!(operation, |[x, y, z]| [x, x.wrapping_sub(near_limit(f, y)), z])
}

/// Products about as long as the type, and addends that take them to its ends.
pub fn products(operation: Operation, ty: Type) -> Operation {
    #[inline(always)]
    fn factors<W: Word>(f: Format, [x, y, z]: [W; 3]) -> [W; 3] {
        let choice = mix(x ^ y);
        let length = (choice & (f.bits - 1)).at_least(1);
        let rest = W::from(f.bits) - length + ((choice >> 8) & 1);
        let x = (x >> (W::from(64) - length)) ^ sign_fill(f, choice >> 9);
        let y = (y >> (W::from(64) - rest)) ^ sign_fill(f, choice >> 10);
        [x, y, W::select(z.has(1), near_limit(f, z).wrapping_sub(x.wrapping_mul(y)), z >> 1)]
    }
    let f = Format::of(ty);
    shared_aim!(operation, |words| factors(f, words))
}

/// Dividends at or just beside a multiple of the divisor, where a reciprocal rounds wrongly.
pub fn quotients(operation: Operation, ty: Type) -> Operation {
    fn near_multiple<W: Word>(f: Format, [x, y, z]: [W; 3]) -> [W; 3] {
        let signed_like =
            |model: W, bits: W| W::select(model.has(f.sign), bits.wrapping_neg(), bits);
        let magnitude = |bits: W| signed_like(bits, bits) & f.mask;
        let divisor = short(f, y) & f.mask;
        let remainder = signed_like(x, magnitude(x).remainder(magnitude(divisor)));
        [x.wrapping_sub(remainder).wrapping_add(nudge(mix(x))), divisor, z]
    }
    let f = Format::of(ty);
    shared_aim!(operation, |words| near_multiple(f, words))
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
