//! What a conversion between two scalar types may give (OpenCL C 6.4.3).

mod filter;

use crate::model::{Answer, Column, Guess, Model, Operands, Profile, Span, stricter};
use crate::simd::Simd;
use crate::{Rounding, Type};

/// Which of the zeros that flushing may give the Khronos suite accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CustomaryZero {
    Neither,
    /// That of the operand's sign, if the operand or the rounded result is subnormal.
    SameSign,
    Either,
}

#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub source: Type,
    pub destination: Type,
    pub rounding: Rounding,
    pub saturates: bool,
    /// Whether a subnormal operand may be taken as either zero.
    pub flushes_operand: bool,
    /// Whether a result that is subnormal before rounding may be either zero.
    pub flushes_result: bool,
    customary_zero: CustomaryZero,
}

impl Conversion {
    /// A `convert_` function or a cast. Without a `rounding`, it has the destination's default.
    pub fn new(
        source: Type,
        destination: Type,
        rounding: Option<Rounding>,
        saturates: bool,
        profile: &Profile,
    ) -> Conversion {
        let truncates = !destination.is_float() || profile.of(destination).truncates;
        let default = if truncates { Rounding::TowardZero } else { Rounding::NearestEven };
        Conversion {
            source,
            destination,
            rounding: rounding.unwrap_or(default),
            saturates,
            flushes_operand: profile.of(source).flushes,
            flushes_result: profile.of(destination).flushes,
            customary_zero: CustomaryZero::SameSign,
        }
    }

    /// `vload_half`, `vstore_half` and their kin. What the device says of arithmetic on halves does
    /// not bear on them: they round as `float` does, and only an embedded device may flush a half.
    pub fn of_stored_halves(
        source: Type,
        destination: Type,
        rounding: Option<Rounding>,
        profile: &Profile,
    ) -> Conversion {
        let mut profile = Profile { half: profile.float, ..*profile };
        profile.half.flushes = profile.is_embedded;
        let is_load = (source, destination) == (Type::Half, Type::Float);
        let customary_zero = if is_load { CustomaryZero::Neither } else { CustomaryZero::Either };
        Conversion {
            customary_zero,
            ..Conversion::new(source, destination, rounding, false, &profile)
        }
    }

    /// Unsaturated, an operand beyond the range of an integer type gives what the implementation
    /// likes, unless both types are integers and the destination is unsigned. The Khronos suite
    /// wants every integer to wrap, and a float that rounds into the range to do so.
    pub fn model(self) -> Box<dyn Model> {
        let Conversion { source, destination, .. } = self;
        let wraps = !source.is_float() && !destination.is_signed_integer();
        if self.saturates || destination.is_float() || wraps {
            return Box::new(self);
        }
        let range = least(destination)..=greatest(destination);
        stricter(Box::new(self), move |[x, _, _]| match source.is_float() {
            true => [Rounding::Down, Rounding::Up]
                .iter()
                .any(|rounding| !range.contains(&whole(source.value(x), *rounding))),
            false => !range.contains(&integer(source, x)),
        })
    }

    fn of_float(self, value: f64) -> Answer {
        let ty = self.destination;
        if ty.is_float() {
            let answer = Answer::of(Span::value(ty, ty.round(value, self.rounding)));
            let may_flush = self.flushes_result && ty.is_tiny(value);
            return if may_flush { answer.or(Answer::of(Span::either_zero(ty))) } else { answer };
        }
        let rounded = whole(value, self.rounding);
        let fits = !value.is_nan() && (least(ty)..=greatest(ty)).contains(&rounded);
        if fits || self.saturates { self.of_integer(rounded) } else { Answer::default() }
    }

    /// What the Khronos suite accepts for a float that may be flushed on its way to another.
    fn customary(self, x: u64) -> Option<Span> {
        let ty = self.destination;
        let value = self.source.value(x);
        let rounded = ty.round(value, self.rounding);
        // None of its doubles is so near to the least normal float as to round to it.
        let is_untried = ty == Type::Float && ty.is_tiny(value);
        let may_vanish = self.flushes_operand && self.source.is_subnormal(x)
            || self.flushes_result && (ty.is_subnormal(rounded) || is_untried);
        match self.customary_zero {
            CustomaryZero::Either => None,
            CustomaryZero::SameSign if may_vanish => Some(match rounded & ty.sign_bit() {
                0 => Span::Between(0, rounded),
                minus_zero => Span::Between(rounded, minus_zero),
            }),
            _ => Some(Span::bits(rounded)),
        }
    }

    fn of_integer(self, value: i128) -> Answer {
        let ty = self.destination;
        if ty.is_float() {
            return self.of_float(shortened(value, ty.precision(), self.rounding) as f64);
        }
        let value = if self.saturates { value.clamp(least(ty), greatest(ty)) } else { value };
        Answer::of(Span::bits(value as u64 & ty.mask()))
    }
}

impl Model for Conversion {
    fn answer(&self, operands: Operands) -> Answer {
        let source = self.source;
        if !source.is_float() {
            return self.of_integer(integer(source, operands[0]));
        }
        let flushed = [self.flushes_operand.then_some(source), None, None];
        let answer = Answer::with_flushed_operands(operands, flushed, |[x, _, _]| {
            self.of_float(source.value(x))
        });
        match self.destination.is_float() && answer.outcomes.len() > 1 {
            true => Answer { customary: self.customary(operands[0]), ..answer },
            false => answer,
        }
    }

    fn guess(&self, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]) {
        filter::guess(*self, simd, &operands[0], &mut guesses[0]);
    }
}

/// The least value of an integer type.
pub fn least(ty: Type) -> i128 {
    if ty.is_signed_integer() { -i128::from(ty.sign_bit()) } else { 0 }
}

pub fn greatest(ty: Type) -> i128 {
    least(ty) + i128::from(ty.mask())
}

fn integer(ty: Type, bits: u64) -> i128 {
    least(ty) + i128::from(ty.rank(bits))
}

/// Saturates, and gives zero for a NaN.
fn whole(value: f64, rounding: Rounding) -> i128 {
    (match rounding {
        Rounding::NearestEven => value.round_ties_even(),
        Rounding::TowardZero => value.trunc(),
        Rounding::Up => value.ceil(),
        Rounding::Down => value.floor(),
    }) as i128
}

/// Rounds to this many significant bits.
fn shortened(value: i128, precision: u32, rounding: Rounding) -> i128 {
    let step = 1i128 << (i128::BITS - value.abs().leading_zeros()).saturating_sub(precision);
    let (steps, rest) = (value.div_euclid(step), value.rem_euclid(step));
    let goes_up = match rounding {
        Rounding::NearestEven => 2 * rest + (steps & 1) > step,
        Rounding::TowardZero => value < 0,
        Rounding::Up => true,
        Rounding::Down => false,
    };
    (steps + i128::from(goes_up && rest != 0)) * step
}
