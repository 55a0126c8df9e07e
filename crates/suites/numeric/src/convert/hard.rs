//! The inputs at which a conversion goes wrong: ties, and the limits of its destination.

use harness::oracle::Type;
use harness::oracle::convert::{greatest, least};

use crate::sweep::{Operation, mix};

/// Adds landmarks and aims, unless the source is so small that every run has all its values.
pub fn with_hard_inputs(operation: Operation, source: Type, destination: Type) -> Operation {
    let edges = edges(source, destination);
    let near = |step: i64| edges.map(|edge| edge.wrapping_add_signed(step));
    let operation = operation.landmarks(0, [0, -1, 1].into_iter().flat_map(near));
    if source.bits() < 32 {
        return operation;
    }
    let bits = u64::from(source.bits());
    let operation = aimed(
        operation,
        #[inline(always)]
        move |x, dice| {
            let distance = x >> (63 - roll(dice, 0, bits / 2));
            edges[dice as usize % EDGES].wrapping_add(negated_if(dice >> 63, distance))
        },
    );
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
    let operation = aimed(
        operation,
        #[inline(always)]
        move |x, dice| negated_if(dice >> 63, x >> (63 - roll(dice, 0, bits))),
    );
    if !destination.is_float() {
        // It would be in range but for one bit.
        return aimed(
            operation,
            #[inline(always)]
            move |x, dice| {
                negated_if(dice >> 63, x >> (63 - roll(dice, 0, precision)))
                    ^ (1 << roll(dice, 1, bits))
            },
        );
    }
    let longest = bits.min(destination.greatest_exponent() as u64 + 1);
    let inexact_lengths = longest.saturating_sub(precision).max(1);
    aimed(
        operation,
        #[inline(always)]
        move |x, dice| {
            let length = longest - roll(dice, 0, inexact_lengths);
            let magnitude = (x | 1 << 63) >> (64 - length);
            negated_if(dice >> 63, near_tie(magnitude, length.saturating_sub(precision), dice))
        },
    )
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
    let in_range = move |is_tied: bool| {
        #[inline(always)]
        move |x: u64, dice: u64| {
            let exponent = first + roll(dice, 0, exponents) as i64;
            let bits = (x & kept) | ((exponent + bias) as u64) << fraction;
            let dropped = (fraction + (finest - exponent).max(1 - precision)).max(0).min(fraction);
            if is_tied { near_tie(bits, dropped as u64, dice) } else { bits }
        }
    };
    aimed(aimed(operation, in_range(false)), in_range(true))
}

/// `aim` gets two random words.
fn aimed(operation: Operation, aim: impl Fn(u64, u64) -> u64 + Send + Sync + 'static) -> Operation {
    operation.aim(
        #[inline(always)]
        move |[x, _, _]| [aim(x, mix(x)), 0, 0],
    )
}

/// One of three independent numbers below `sides`. It leaves the top and bottom bytes of `dice` unused.
#[inline(always)]
fn roll(dice: u64, die: u32, sides: u64) -> u64 {
    (((dice >> (8 + 16 * die)) & 0xFFFF) * (sides & 0xFFFF)) >> 16
}

#[inline(always)]
fn negated_if(bit: u64, value: u64) -> u64 {
    if bit & 1 == 1 { value.wrapping_neg() } else { value }
}

/// Makes the `dropped` low bits a half or nothing, and then mostly moves off by one of those bits.
#[inline(always)]
fn near_tie(bits: u64, dropped: u64, dice: u64) -> u64 {
    let half = if dice & 3 == 0 { 0 } else { (1 << dropped) >> 1 };
    let nudge = match (dice >> 2) & 3 {
        0 => 0,
        1 => 1,
        _ => 1 << roll(dice, 1, dropped),
    };
    ((bits >> dropped << dropped) | half).wrapping_add(negated_if(dice >> 4, nudge))
}
