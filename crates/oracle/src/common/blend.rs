//! `mix` and `smoothstep`. Only `float` in the full profile has a bound (7.4), and it is absolute.

use super::values_between;
use crate::model::{Answer, BATCH, Column, Guess, Model, Operands, Pattern, Profile, Span};
use crate::simd::Simd;
use crate::{Type, with_constant_float};

/// Of `mix` in 7.4. The Khronos suite takes it as relative, for operands from 0 to 1.
const MIX_TOLERANCE: f64 = 1e-3;
const SMOOTHSTEP_TOLERANCE: f64 = 1e-5;

enum Demand {
    Nothing,
    Zero,
    One,
    /// Distances from the true value: what the specification allows, and what the Khronos suite does.
    Near {
        value: f64,
        required: Option<f64>,
        customary: Option<f64>,
    },
}

#[derive(Clone, Copy)]
struct Blend {
    ty: Type,
    is_mix: bool,
    is_bounded: bool,
    flushes: bool,
}

pub fn mix(ty: Type, profile: &Profile) -> Box<dyn Model> {
    Box::new(Blend { is_mix: true, ..Blend::new(ty, profile) })
}

pub fn smoothstep(ty: Type, profile: &Profile) -> Box<dyn Model> {
    Box::new(Blend::new(ty, profile))
}

impl Blend {
    fn new(ty: Type, profile: &Profile) -> Blend {
        let is_bounded = ty == Type::Float && !profile.is_embedded;
        Blend { ty, is_mix: false, is_bounded, flushes: profile.of(ty).flushes }
    }

    #[inline(always)]
    fn demand(self, [x, y, z]: Operands) -> Demand {
        let values = [self.ty.value(x), self.ty.value(y), self.ty.value(z)];
        if self.is_mix { self.mix(values) } else { self.smoothstep(values) }
    }

    /// The greatest value, the least normal one, and the gap above 1.
    #[inline(always)]
    fn limits(self) -> [f64; 3] {
        let ty = self.ty;
        let epsilon = 1.0 / ty.least_normal() as f64;
        [ty.value(ty.infinity() - 1), ty.value(ty.least_normal()), epsilon]
    }

    #[inline(always)]
    fn mix(self, [x, y, a]: [f64; 3]) -> Demand {
        let [greatest, least_normal, epsilon] = self.limits();
        let cannot_overflow = x.abs() + y.abs() <= greatest / 2.0;
        if !(cannot_overflow && (0.0..=1.0).contains(&a)) || self.ty == Type::Half {
            return Demand::Nothing;
        }
        let value = x + (y - x) * a;
        // The prescribed formula rounds three times. For large operands that exceeds any fixed
        // tolerance, and is all that can be asked.
        let rounding = 2.5 * epsilon * x.abs().max(y.abs());
        let is_customary = (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y);
        let customary = (MIX_TOLERANCE * value).max(2.0 * rounding + 8.0 * least_normal);
        Demand::Near {
            value,
            required: self.is_bounded.then_some(MIX_TOLERANCE.max(rounding)),
            customary: is_customary.then_some(customary),
        }
    }

    #[inline(always)]
    fn smoothstep(self, [edge0, edge1, x]: [f64; 3]) -> Demand {
        let [greatest, least_normal, epsilon] = self.limits();
        let width = edge1 - edge0;
        // How far flushing the operands and their differences can move `x` against the edges.
        let slack = if self.flushes { 8.0 * least_normal } else { 0.0 };
        // Where the width overflows, the formula in 6.15.4 contradicts the words above it.
        if !(width > slack && width <= greatest) || x.is_nan() {
            return Demand::Nothing;
        }
        // Only the division of doubles is sure to reach 1 at the edge itself.
        let shortfall = if self.ty == Type::Double { 0.0 } else { 4.0 * epsilon * width };
        let t = ((x - edge0) / width).clamp(0.0, 1.0);
        let value = t * t * (3.0 - 2.0 * t);
        let tolerance = Some(SMOOTHSTEP_TOLERANCE + 1.5 * slack / width);
        if self.is_bounded {
            Demand::Near { value, required: tolerance, customary: None }
        } else if edge0 - x >= slack {
            Demand::Zero
        } else if x - edge1 >= slack + shortfall && width + shortfall <= greatest {
            Demand::One
        } else {
            let customary = tolerance.filter(|_| self.ty != Type::Half);
            Demand::Near { value, required: None, customary }
        }
    }
}

impl Model for Blend {
    fn answer(&self, operands: Operands) -> Answer {
        let ty = self.ty;
        match self.demand(operands) {
            Demand::Nothing => Answer::default(),
            Demand::Zero => Answer::of(Span::either_zero(ty)),
            Demand::One => Answer::of(Span::bits(ty.nearest(1.0))),
            Demand::Near { value, required, customary } => {
                let within = |reach: f64| values_between(ty, value - reach, value + reach);
                let answer = required.map(within).map(Answer::of).unwrap_or_default();
                Answer { customary: customary.map(within), ..answer }
            }
        }
    }

    fn guess(&self, _: Simd, [x, y, z]: &[Column; 3], [guess, _]: &mut [Guess; 2]) {
        guess.has_near = true;
        guess.near.low.fill(0.0);
        guess.near.scale.fill(1.0);
        with_constant_float!(self.ty, TYPE => for i in 0..BATCH {
            let (pattern, value, reach) = match (Blend { ty: TYPE, ..*self }).demand([x[i], y[i], z[i]]) {
                Demand::Nothing | Demand::Near { required: None, customary: None, .. } => {
                    (Pattern::UNDEFINED, 0.0, f64::NAN)
                }
                Demand::Zero => (Pattern::either_zero(TYPE), 0.0, f64::NAN),
                Demand::One => (Pattern::bits(TYPE, TYPE.nearest(1.0)), 1.0, f64::NAN),
                Demand::Near { value, required, customary } => {
                    let [required, customary] = [required, customary].map(|reach| reach.unwrap_or(f64::MAX));
                    (Pattern::DOUBT, value, required.min(customary))
                }
            };
            guess.patterns.set(i, pattern);
            (guess.near.high[i], guess.near.weight[i]) = (value, 1.0 / reach);
        })
    }
}
