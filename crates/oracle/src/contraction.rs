//! The model of a product and a sum in one expression (`FP_CONTRACT`, OpenCL C 6.15.2.1).

use smallvec::SmallVec;

use crate::model::{Answer, Arithmetic, Column, Guess, Model, Operands, Pattern, Profile, Span};
use crate::simd::{Simd, vectorised};
use crate::{Rounding, Type, with_constant_float};

/// Which parts of `x * y + z` are negated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Negated {
    pub product: bool,
    pub addend: bool,
    pub result: bool,
}

#[derive(Clone, Copy)]
struct MultiplyAdd {
    ty: Type,
    arithmetic: Arithmetic,
    negated: Negated,
    may_fuse: bool,
    /// Its zeros may always be positive, by the API's chapter on the profile.
    is_embedded: bool,
}

/// The product and the sum are each rounded (7.4). If `may_fuse`, the product need not be.
pub fn multiply_add(
    ty: Type,
    profile: &Profile,
    negated: Negated,
    may_fuse: bool,
) -> Box<dyn Model> {
    Box::new(MultiplyAdd {
        ty,
        arithmetic: profile.of(ty),
        negated,
        may_fuse,
        is_embedded: profile.is_embedded,
    })
}

/// The sum with its last bit set if it is inexact, so that a narrower type can round it again.
#[inline(always)]
fn sticky_sum(product: f64, z: f64) -> f64 {
    let sum = product + z;
    let taken = sum - product;
    let lost = (product - (sum - taken)) + (z - taken);
    let is_inexact = (lost != 0.0) & sum.is_finite();
    let is_outward = is_inexact & ((lost < 0.0) != (sum < 0.0));
    f64::from_bits((sum.to_bits() - u64::from(is_outward)) | u64::from(is_inexact))
}

impl MultiplyAdd {
    #[inline(always)]
    fn round(self, value: f64) -> u64 {
        match self.arithmetic.truncates {
            true => self.ty.round(value, Rounding::TowardZero),
            false => self.ty.nearest(value),
        }
    }

    /// The factors and the addend, with their signs.
    #[inline(always)]
    fn terms(self, [x, y, z]: Operands) -> [f64; 3] {
        let (ty, Negated { product, addend, .. }) = (self.ty, self.negated);
        [ty.value(x ^ self.sign(product)), ty.value(y), ty.value(z ^ self.sign(addend))]
    }

    #[inline(always)]
    fn sign(self, is_negative: bool) -> u64 {
        self.ty.sign_bit() * u64::from(is_negative)
    }

    /// A double is already rounded. It never truncates and is never flushed.
    #[inline(always)]
    fn sum(self, product: f64, z: f64) -> f64 {
        if self.ty == Type::Double { product + z } else { sticky_sum(product, z) }
    }

    #[inline(always)]
    fn fused(self, [x, y, z]: [f64; 3]) -> f64 {
        if self.ty == Type::Double { x.mul_add(y, z) } else { sticky_sum(x * y, z) }
    }

    #[inline(always)]
    fn result(self, sum: f64) -> u64 {
        self.round(sum) ^ self.sign(self.negated.result)
    }

    /// Whether the addend is the opposite of the product, were every subnormal flushed with its
    /// sign. The Khronos suite has only such floats, and wants the zero that they sum to.
    #[inline(always)]
    fn cancels(self, operands: Operands) -> bool {
        let (ty, [x, y, z]) = (self.ty, self.terms(operands));
        let is_flushed = |value: f64| self.arithmetic.flushes & ty.is_tiny(value);
        let kept = |value: f64| if is_flushed(value) { value * 0.0 } else { value };
        let exact = kept(x) * kept(y);
        let product = ty.value(self.round(kept(exact)));
        // Hardware differs on a product that only rounding makes normal.
        let is_unclear = is_flushed(exact) & (ty.magnitude(self.round(exact)) == ty.least_normal());
        let is_opposite = product.is_finite() & ((-product).to_bits() == z.to_bits());
        (ty == Type::Float) & !self.may_fuse & is_opposite & !is_unclear
    }

    /// What a device gives that flushes everything, or else nothing.
    #[inline(always)]
    fn likely(self, operands: Operands, fuses: bool, flushes: bool) -> Pattern {
        let ty = self.ty;
        let kept = |value: f64| if flushes & ty.is_tiny(value) { value * 0.0 } else { value };
        let [x, y, z] = self.terms(operands);
        let [x, y, z] = [kept(x), kept(y), kept(z)];
        let sum = match fuses {
            true => self.fused([x, y, z]),
            false => self.sum(ty.value(self.round(kept(x * y))), z),
        };
        Pattern::float(ty, self.result(kept(sum)))
    }

    fn answer_for(self, operands: Operands) -> Answer {
        let (ty, [x, y, z]) = (self.ty, self.terms(operands));
        let may_vanish = |value: f64| self.arithmetic.flushes && ty.is_tiny(value);
        let product = self.round(x * y);
        // An overflow of the product alone is as undefined as one of the result.
        if self.arithmetic.lacks_infinity_and_nan && !ty.is_finite(ty.nearest(x * y)) {
            return Answer::default();
        }
        let mut sums: SmallVec<[f64; 5]> = SmallVec::from_slice(&[self.sum(ty.value(product), z)]);
        if may_vanish(x * y) {
            sums.extend([self.sum(0.0, z), self.sum(-0.0, z)]);
        }
        if self.may_fuse {
            sums.push(self.fused([x, y, z]));
        }
        // Halves may be computed in floats (OpenCL C 7.4), which also omits the product's rounding.
        let strict =
            (sums.len() == 1 && ty == Type::Half).then(|| Span::value(ty, self.result(sums[0])));
        if ty == Type::Half {
            sums.push((self.fused([x, y, z]) as f32).into());
        }
        let outcome = |sum: f64| {
            let rounded = Answer::of(Span::value(ty, self.result(sum)));
            let may_be_any_zero = may_vanish(sum)
                || (self.is_embedded && ty == Type::Float && ty.magnitude(self.round(sum)) == 0);
            if may_be_any_zero { rounded.or(Answer::of(Span::either_zero(ty))) } else { rounded }
        };
        let customary = strict.filter(|_| !may_vanish(sums[0]));
        let answer = sums.into_iter().map(outcome).reduce(Answer::or).expect("there is a sum");
        Answer { customary, ..answer }
    }
}

impl Model for MultiplyAdd {
    fn answer(&self, operands: Operands) -> Answer {
        let flushed = [self.arithmetic.flushes.then_some(self.ty); 3];
        let answer =
            Answer::with_flushed_operands(operands, flushed, |operands| self.answer_for(operands));
        if answer.outcomes.len() < 2 || !self.cancels(operands) {
            return answer;
        }
        let zero = match self.is_embedded && self.arithmetic.flushes {
            true => Span::either_zero(self.ty),
            false => Span::bits(self.result(0.0)),
        };
        Answer { customary: Some(zero), ..answer }
    }

    fn guess(&self, simd: Simd, [x, y, z]: &[Column; 3], [guess, _]: &mut [Guess; 2]) {
        let (flushes, may_fuse) = (self.arithmetic.flushes, self.may_fuse);
        guess.has_others = flushes || may_fuse;
        with_constant_float!(self.ty, TYPE => vectorised(
            simd,
            #[inline(always)]
            || {
                let model = MultiplyAdd { ty: TYPE, ..*self };
                guess.patterns.fill(
                    #[inline(always)]
                    |i| model.likely([x[i], y[i], z[i]], false, flushes),
                );
                if guess.has_others {
                    guess.others.fill(
                        #[inline(always)]
                        |i| {
                            let operands = [x[i], y[i], z[i]];
                            let other = model.likely(operands, may_fuse, flushes & may_fuse);
                            Pattern::select(model.cancels(operands), Pattern::DOUBT, other)
                        },
                    );
                }
            },
        ))
    }
}
