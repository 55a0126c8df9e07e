//! The inputs at which a conversion goes wrong: ties, and the limits of its destination.

use harness::oracle::Type;
use harness::oracle::convert::{greatest, least};
use harness::oracle::number::Word;

use crate::sweep::{Operation, mix, shared_aim};

/// Adds an aim that gets two random words.
macro_rules! aimed {
    ($operation:expr, |$x:ident, $dice:ident| $operand:expr) => {
        shared_aim!($operation, |[$x, y, z]| {
            let $dice = mix($x);
            [$operand, y, z]
        })
    };
}

/// Adds landmarks and aims, unless the source is so small that every run has all its values.
pub fn with_hard_inputs(operation: Operation, source: Type, destination: Type) -> Operation {
    let edges = edges(source, destination);
    let near = |step: i64| edges.map(|edge| edge.wrapping_add_signed(step));
    let operation = operation.landmarks(0, [0, -1, 1].into_iter().flat_map(near));
    if source.bits() < 32 {
        return operation;
    }
    let bits = u64::from(source.bits());
    let operation = aimed!(operation, |x, dice| {
        (dice & (EDGES as u64 - 1)).look_up(&edges).wrapping_add(of_any_length(x, dice, bits / 2))
    });
    match source.is_float() {
        true => with_hard_floats(operation, source, destination),
        false => with_hard_integers(operation, source, destination),
    }
}

const EDGES: usize = 16;

/// Where the destination's range or precision ends, as the nearest values of the source.
fn edges(source: Type, destination: Type) -> [u64; EDGES] {
    let ty = destination;
    let values: [f64; EDGES / 2] = if ty.is_float() {
        let (most, tiny) = (ty.value(ty.infinity() - 1), ty.value(1));
        let (step, normal) = (most - ty.value(ty.infinity() - 2), ty.value(ty.least_normal()));
        let first_odd_lost = 2f64.powi(ty.precision() as i32) + 1.0;
        let (overflow, underflow) = (most + step / 2.0, tiny / 2.0);
        [
            overflow,
            underflow,
            most,
            normal - underflow,
            first_odd_lost,
            normal,
            1.5 * tiny,
            most + step,
        ]
    } else if source.is_float() {
        let (most, end) = (greatest(ty) as f64, (greatest(ty) + 1) as f64);
        [most + 0.5, end, most, most - 0.5, end + 0.5, end + 1.0, 0.5, 1.5]
    } else {
        let (low, high) = (least(ty), greatest(ty));
        let limits = [high, high + 1, low, low - 1, 2 * high + 1, -high, 0, 1 << 32];
        return std::array::from_fn(|n| limits[n % limits.len()] as u64);
    };
    std::array::from_fn(|n| {
        let value = if n % 2 == 0 { values[n / 2] } else { -values[n / 2] };
        if source.is_float() { source.nearest(value) } else { value as i128 as u64 }
    })
}

fn with_hard_integers(operation: Operation, source: Type, destination: Type) -> Operation {
    let (bits, precision) = (u64::from(source.bits()), u64::from(destination.precision()));
    let operation = aimed!(operation, |x, dice| of_any_length(x, dice, bits));
    if !destination.is_float() {
        // It would be in range but for one bit.
        return aimed!(operation, |x, dice| of_any_length(x, dice, precision)
            ^ one_bit(dice, bits));
    }
    let longest = bits.min(destination.greatest_exponent() as u64 + 1);
    aimed!(operation, |x, dice| inexact_integer(x, dice, longest, precision))
}

/// Of up to `longest` bits, and near a tie between two values of `precision` bits.
#[inline(always)]
fn inexact_integer<W: Word>(x: W, dice: W, longest: u64, precision: u64) -> W {
    let length = W::from(longest) - roll(dice, 0, longest.saturating_sub(precision).max(1));
    let magnitude = (x | 1u64 << 63) >> (W::from(64) - length);
    negated_if(dice >> 63, near_tie(magnitude, length.at_least(precision) - precision, dice))
}

fn with_hard_floats(operation: Operation, source: Type, destination: Type) -> Operation {
    let (fraction, bias) = (i64::from(source.precision()) - 1, source.greatest_exponent());
    let precision = i64::from(destination.precision());
    // The exponents of the destination's finest step, and of the first power of two beyond it.
    let (finest, beyond) = match destination.is_float() {
        true => {
            (2 - destination.greatest_exponent() - precision, destination.greatest_exponent() + 1)
        }
        false => (0, precision),
    };
    let first = (finest - 2).max(-bias);
    let exponents = (beyond.min(bias) + 1 - first) as u64;
    // An unsigned destination has few negative inputs that are defined; the other aims bring those.
    let is_signed = destination.is_float() || destination.is_signed_integer();
    let kept = if is_signed { source.sign_bit() } else { 0 } | (source.least_normal() - 1);
    let floats = Floats { kept, first, exponents, fraction, bias, finest, precision };
    let operation = aimed!(operation, |x, dice| floats.in_range(x, dice).0);
    aimed!(operation, |x, dice| {
        let (bits, dropped) = floats.in_range(x, dice);
        near_tie(bits, dropped, dice)
    })
}

/// The floats of a source that are within the range of a destination.
#[derive(Clone, Copy)]
struct Floats {
    /// The bits that stay random.
    kept: u64,
    /// The least exponent, and how many there are.
    first: i64,
    exponents: u64,
    /// Of the source.
    fraction: i64,
    bias: i64,
    /// Of the destination.
    finest: i64,
    precision: i64,
}

impl Floats {
    /// One of them, and how many of its bits a conversion drops.
    #[inline(always)]
    fn in_range<W: Word>(self, x: W, dice: W) -> (W, W) {
        let Floats { kept, first, exponents, fraction, bias, finest, precision } = self;
        let above_first = roll(dice, 0, exponents);
        let bits = (x & kept) | (above_first + (first + bias) as u64) << fraction as u64;
        let step = W::from((finest - first) as u64)
            .wrapping_sub(above_first)
            .signed_at_least(1 - precision);
        (bits, step.wrapping_add(fraction as u64).signed_at_least(0).signed_at_most(fraction))
    }
}

/// One of three independent numbers below `sides`. It leaves the top and bottom bytes of `dice` unused.
#[inline(always)]
fn roll<W: Word>(dice: W, die: u64, sides: impl Into<W>) -> W {
    let sides: W = sides.into();
    (((dice >> (8 + 16 * die)) & 0xFFFF) * (sides & 0xFFFF)) >> 16
}

/// Of either sign, and up to `longest` bits.
#[inline(always)]
fn of_any_length<W: Word>(x: W, dice: W, longest: u64) -> W {
    negated_if(dice >> 63, x >> (W::from(63) - roll(dice, 0, longest)))
}

#[inline(always)]
fn one_bit<W: Word>(dice: W, below: impl Into<W>) -> W {
    W::from(1) << roll(dice, 1, below)
}

#[inline(always)]
fn negated_if<W: Word>(bit: W, value: W) -> W {
    W::select(bit.has(1), value.wrapping_neg(), value)
}

/// Makes the `dropped` low bits a half or nothing, and then mostly moves off by one of those bits.
#[inline(always)]
fn near_tie<W: Word>(bits: W, dropped: W, dice: W) -> W {
    let half = W::select(dice.has(3), (W::from(1) << dropped) >> 1, 0);
    let nudge = W::select(dice.has(8), one_bit(dice, dropped), (dice >> 2) & 1);
    ((bits >> dropped << dropped) | half).wrapping_add(negated_if(dice >> 4, nudge))
}
