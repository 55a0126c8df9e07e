//! The functions that compare their operands and round nothing: 0 ulp in every table of 7.4.

use crate::model::{Answer, Column, Guess, Model, Operands, Pattern, Profile, Span};
use crate::simd::{Simd, vectorised};
use crate::{Type, with_constant_float};

/// `choose` gives [`Pattern::UNDEFINED`], [`Pattern::either_zero`] or [`Pattern::float`].
struct Choice<F> {
    ty: Type,
    flushes: bool,
    choose: F,
}

fn choice(
    ty: Type,
    profile: &Profile,
    choose: impl Fn(Type, Operands) -> Pattern + Send + Sync + 'static,
) -> Box<dyn Model> {
    Box::new(Choice { ty, flushes: profile.of(ty).flushes, choose })
}

pub fn clamp(ty: Type, profile: &Profile) -> Box<dyn Model> {
    choice(
        ty,
        profile,
        #[inline(always)]
        |ty, operands| {
            let [x, least, greatest] = operands.map(|bits| ty.value(bits));
            let signals = |bits: u64| ty.is_nan(bits) & !Pattern::nan(ty).accepts(bits);
            let raised = if (x < least) | x.is_nan() { least } else { x };
            let result = if (greatest < raised) | raised.is_nan() { greatest } else { raised };
            // Support for signalling NaNs is optional (7.2).
            let is_undefined = (least > greatest) | operands.into_iter().any(signals);
            let chosen = operand(ty, ty.nearest(result), &operands);
            // No edge case prescribes the sign of its zero, and either is within 0 ulp.
            let chosen = Pattern::select(result == 0.0, Pattern::either_zero(ty), chosen);
            Pattern::select(is_undefined, Pattern::UNDEFINED, chosen)
        },
    )
}

pub fn max(ty: Type, profile: &Profile) -> Box<dyn Model> {
    choice(
        ty,
        profile,
        #[inline(always)]
        |ty, [x, y, _]| one_of(ty, x, y, ty.value(x) < ty.value(y)),
    )
}

pub fn min(ty: Type, profile: &Profile) -> Box<dyn Model> {
    choice(
        ty,
        profile,
        #[inline(always)]
        |ty, [x, y, _]| one_of(ty, x, y, ty.value(y) < ty.value(x)),
    )
}

pub fn step(ty: Type, profile: &Profile) -> Box<dyn Model> {
    choice(
        ty,
        profile,
        #[inline(always)]
        |ty, [edge, x, _]| {
            let one = Pattern::bits(ty, ty.nearest(1.0));
            Pattern::select(ty.value(x) < ty.value(edge), Pattern::either_zero(ty), one)
        },
    )
}

pub fn sign(ty: Type, profile: &Profile) -> Box<dyn Model> {
    choice(
        ty,
        profile,
        #[inline(always)]
        |ty, [x, _, _]| {
            let magnitude = if ty.magnitude(x) == 0 { 0 } else { ty.nearest(1.0) };
            let signed = Pattern::bits(ty, magnitude | x & ty.sign_bit());
            Pattern::select(ty.is_nan(x), Pattern::either_zero(ty), signed)
        },
    )
}

#[inline(always)]
fn one_of(ty: Type, x: u64, y: u64, is_y: bool) -> Pattern {
    let chosen = operand(ty, if is_y { y } else { x }, &[x, y]);
    Pattern::select(ty.is_finite(x) & ty.is_finite(y), chosen, Pattern::UNDEFINED)
}

/// The two zeros are equal, so either may be chosen where both are among the operands.
#[inline(always)]
fn operand(ty: Type, chosen: u64, operands: &[u64]) -> Pattern {
    let has_twin = operands.iter().fold(false, |has, bits| has | (*bits == chosen ^ ty.sign_bit()));
    let is_either = (ty.magnitude(chosen) == 0) & has_twin;
    Pattern::select(is_either, Pattern::either_zero(ty), Pattern::float(ty, chosen))
}

impl<F: Fn(Type, Operands) -> Pattern + Send + Sync> Model for Choice<F> {
    fn answer(&self, operands: Operands) -> Answer {
        let ty = self.ty;
        // A subnormal result is an operand, so flushing the operands covers flushing it.
        Answer::with_flushed_operands(operands, [self.flushes.then_some(ty); 3], |operands| {
            match (self.choose)(ty, operands) {
                Pattern::UNDEFINED => Answer::default(),
                zero if zero == Pattern::either_zero(ty) => Answer::of(Span::either_zero(ty)),
                pattern => Answer::of(Span::value(ty, pattern.bits)),
            }
        })
    }

    fn guess(&self, simd: Simd, [x, y, z]: &[Column; 3], [guess, _]: &mut [Guess; 2]) {
        with_constant_float!(self.ty, TYPE => vectorised(
            simd,
            #[inline(always)]
            || {
                guess.patterns.fill(
                    #[inline(always)]
                    |i| {
                        let operands = [x[i], y[i], z[i]];
                        let is_doubted =
                            self.flushes & operands.into_iter().any(|bits| TYPE.is_subnormal(bits));
                        Pattern::select(is_doubted, Pattern::DOUBT, (self.choose)(TYPE, operands))
                    },
                )
            },
        ))
    }
}
