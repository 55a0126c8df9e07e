//! The vector filter: a few passes over a column, which take types and modes as data.
//!
//! All but conversions among integers go through a column of doubles.

use super::{Conversion, CustomaryZero, greatest, least};
use crate::model::{BATCH, Column, Guess, Pattern, Patterns};
use crate::simd::{Simd, vectorised};
use crate::{Rounding, Type, with_constant_float};

/// From this on, a double's last bit is worth one.
const TWO_TO_52: f64 = (1u64 << 52) as f64;
const TWO_TO_32: f64 = (1u64 << 32) as f64;

#[repr(align(64))]
struct Values(Column<f64>);

pub fn guess(conversion: Conversion, simd: Simd, operands: &Column, guess: &mut Guess) {
    let Conversion { source, destination, .. } = conversion;
    guess.has_others = conversion.flushes_operand || conversion.flushes_result;
    vectorised(
        simd,
        #[inline(always)]
        || {
            let Guess { patterns, others, has_others, .. } = guess;
            if !source.is_float() && !destination.is_float() {
                return among_integers(conversion, operands, patterns);
            }
            let Values(values) = &mut Values([0.0; BATCH]);
            match source {
                Type::Long | Type::Ulong => from_longs(conversion, operands, values),
                _ if source.is_float() => with_constant_float!(source, TYPE => for i in 0..BATCH {
                    values[i] = TYPE.value(operands[i]);
                }),
                _ => from_short_integers(source, operands, values),
            }
            if *has_others {
                flushed(conversion, values, others);
            }
            match destination {
                // Even a signalling NaN is likely to stay as it is.
                _ if destination == source => unchanged(source, operands, patterns),
                Type::Double => patterns.fill(
                    #[inline(always)]
                    |i| Pattern::float(Type::Double, values[i].to_bits()),
                ),
                Type::Half | Type::Float => to_narrow_floats(conversion, values, patterns),
                _ => to_integers(conversion, values, patterns),
            }
        },
    );
}

#[inline(always)]
fn unchanged(ty: Type, operands: &Column, patterns: &mut Patterns) {
    let care = ty.mask();
    for (i, bits) in operands.iter().enumerate() {
        patterns.set(i, Pattern { bits: *bits, care });
    }
}

/// Flipping these bits gives an integer's distance from the least of its type.
#[inline(always)]
fn bias(ty: Type) -> u64 {
    -least(ty) as u64
}

/// Exact below 2^52. A cast would not vectorise.
#[inline(always)]
fn double(integer: u64) -> f64 {
    f64::from_bits(integer | TWO_TO_52.to_bits()) - TWO_TO_52
}

#[inline(always)]
fn among_integers(conversion: Conversion, operands: &Column, patterns: &mut Patterns) {
    let Conversion { source, destination, saturates, .. } = conversion;
    let limits = if saturates { destination } else { source };
    let distance = |limit: i128| (limit - least(source)).clamp(0, u64::MAX.into()) as u64;
    let (low, high) = (distance(least(limits)), distance(greatest(limits)));
    let (bias, care) = (bias(source), destination.mask());
    for (i, bits) in operands.iter().enumerate() {
        let bits = (bits ^ bias).max(low).min(high).wrapping_sub(bias) & care;
        patterns.set(i, Pattern { bits, care });
    }
}

#[inline(always)]
fn from_short_integers(source: Type, operands: &Column, values: &mut Column<f64>) {
    let bias = bias(source);
    for (value, bits) in values.iter_mut().zip(operands) {
        *value = double(bits ^ bias) - double(bias);
    }
}

/// For a destination narrower than double it rounds to odd, so that a second rounding is harmless.
#[inline(always)]
fn from_longs(conversion: Conversion, operands: &Column, values: &mut Column<f64>) {
    let (bias, mode) = (bias(conversion.source) >> 32, Mode::of(conversion.rounding));
    let is_final = conversion.destination == Type::Double;
    for (value, bits) in values.iter_mut().zip(operands) {
        let high = (double((bits >> 32) ^ bias) - double(bias)) * TWO_TO_32;
        let low = double(bits & 0xFFFF_FFFF);
        let nearest = high + low;
        let excess = ((nearest - high) - low) * 1f64.copysign(nearest);
        let bits = nearest.to_bits();
        let odd = bits.wrapping_sub(u64::from(excess > 0.0)) | u64::from(excess != 0.0);
        *value = f64::from_bits(if is_final { mode.correct(bits, excess, nearest) } else { odd });
    }
}

/// A rounding, as the step that it takes from the nearest value: zero or one for each sign.
#[derive(Clone, Copy)]
struct Mode {
    inward: [u64; 2],
    outward: [u64; 2],
}

impl Mode {
    #[inline(always)]
    fn of(rounding: Rounding) -> Mode {
        let (inward, outward) = match rounding {
            Rounding::NearestEven => ([0, 0], [0, 0]),
            Rounding::TowardZero => ([1, 1], [0, 0]),
            Rounding::Up => ([0, 1], [1, 0]),
            Rounding::Down => ([1, 0], [0, 1]),
        };
        Mode { inward, outward }
    }

    /// `nearest` is the bits of a float whose magnitude is too great by `excess`.
    #[inline(always)]
    fn correct(self, nearest: u64, excess: f64, sign: f64) -> u64 {
        let negative = sign.to_bits() >> 63;
        let step = |steps: [u64; 2]| steps[0] ^ ((steps[0] ^ steps[1]) & negative);
        let inward = if excess > 0.0 { step(self.inward) } else { 0 };
        let outward = if excess < 0.0 { step(self.outward) } else { 0 };
        nearest.wrapping_add(outward).wrapping_sub(inward)
    }
}

#[inline(always)]
fn to_narrow_floats(conversion: Conversion, values: &Column<f64>, patterns: &mut Patterns) {
    let (ty, mode) = (conversion.destination, Mode::of(conversion.rounding));
    let (dropped, least_normal) = (u64::from(53 - ty.precision()), ty.value(ty.least_normal()));
    // Every finite value beyond this rounds as it does.
    let ceiling = f64::from_bits((((1024 + ty.greatest_exponent()) as u64) << 52) - 1);
    let (infinity, nan, sign_bit, mask) = (ty.infinity(), ty.quiet_nan(), ty.sign_bit(), ty.mask());
    for (i, value) in values.iter().enumerate() {
        let magnitude = if value.abs() < ceiling { value.abs() } else { ceiling };
        let normal = if magnitude > least_normal { magnitude } else { least_normal };
        let binade = normal.to_bits() & Type::Double.infinity();
        // Its last bit is worth as much as the result's, so the sum is rounded as the result is.
        let shifter = f64::from_bits(binade + (dropped << 52));
        let sum = magnitude + shifter;
        let nearest =
            (sum.to_bits() - shifter.to_bits()) + ((binade - least_normal.to_bits()) >> dropped);
        let bits = mode.correct(nearest, (sum - shifter) - magnitude, *value);
        let bits = if value.abs() == f64::INFINITY { infinity } else { bits };
        let sign = if value.is_sign_negative() { sign_bit } else { 0 };
        let number = Pattern { bits: bits | sign, care: mask };
        patterns.set(i, Pattern::select(value.is_nan(), Pattern { bits: nan, care: nan }, number));
    }
}

#[inline(always)]
fn to_integers(conversion: Conversion, values: &mut Column<f64>, patterns: &mut Patterns) {
    #[inline(always)]
    fn round(values: &mut Column<f64>, rounded: impl Fn(f64) -> f64) {
        for value in values {
            *value = rounded(*value);
        }
    }
    match conversion.rounding {
        Rounding::NearestEven => round(values, f64::round_ties_even),
        Rounding::TowardZero => round(values, f64::trunc),
        Rounding::Up => round(values, f64::ceil),
        Rounding::Down => round(values, f64::floor),
    }
    let (ty, mask) = (conversion.destination, conversion.destination.mask());
    let (start, end, greatest) = (least(ty) as f64, (greatest(ty) + 1) as f64, greatest(ty) as u64);
    let (least, care_outside) = (bias(ty), if conversion.saturates { mask } else { 0 });
    for (i, value) in values.iter().enumerate() {
        let is_inside = (*value >= start) & (*value < end);
        let limit =
            (if *value < start { least } else { 0 }) | (if *value >= end { greatest } else { 0 });
        let bits = if is_inside { low_bits(*value) } else { limit };
        let care = if is_inside { mask } else { care_outside };
        patterns.set(i, Pattern { bits: bits & care, care });
    }
}

/// Of a whole number within ±2^64, in two's complement. A cast would not vectorise.
#[inline(always)]
fn low_bits(whole: f64) -> u64 {
    const LOW: f64 = 1.5 * TWO_TO_52;
    const HIGH: f64 = LOW * TWO_TO_32;
    let high = whole + HIGH;
    let low = whole - (high - HIGH) + LOW;
    (high.to_bits() << 32).wrapping_add(low.to_bits()).wrapping_sub(LOW.to_bits())
}

/// The zeros that flushing may give, but for those that get a warning.
#[inline(always)]
fn flushed(conversion: Conversion, values: &Column<f64>, others: &mut Patterns) {
    let Conversion { source, destination: ty, flushes_operand, flushes_result, .. } = conversion;
    let zero = if ty.is_float() { conversion.customary_zero } else { CustomaryZero::Either };
    // A value above the greatest subnormal may round to a normal one.
    let result_limit = match zero {
        _ if !flushes_result => 0.0,
        CustomaryZero::SameSign => ty.value(ty.least_normal() - 1).next_up(),
        _ => ty.value(ty.least_normal()),
    };
    let operand_limit = if flushes_operand { source.value(source.least_normal()) } else { 0.0 };
    let limit = if zero == CustomaryZero::Neither { 0.0 } else { operand_limit.max(result_limit) };
    let is_signless = ty.is_float() && zero == CustomaryZero::Either;
    let care = if is_signless { ty.sign_bit() - 1 } else { ty.mask() };
    let sign_bit = if zero == CustomaryZero::SameSign { ty.sign_bit() } else { 0 };
    for (i, value) in values.iter().enumerate() {
        let is_tiny = (*value != 0.0) & (value.abs() < limit);
        let bits = if value.is_sign_negative() { sign_bit } else { 0 };
        others.set(i, Pattern::select(is_tiny, Pattern { bits, care }, Pattern::DOUBT));
    }
}
