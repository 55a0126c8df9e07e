//! The model of an operation that is exact or correctly rounded.

use super::{decode, is_signalling};
use crate::model::{
    Aligned, Answer, Arithmetic, BATCH, Column, Guess, Model, Operands, Pattern, Patterns, Span,
};
use crate::simd::{Simd, vectorised};
use crate::whole::ROUNDER;
use crate::{Rounding, Type, with_constant_float};

/// Stands for a result of which nothing is promised.
pub(super) const ANY: f64 = f64::from_bits(0x7FFF_0123_4567_89AB);

/// The type that an operation computes in.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub ty: Type,
    pub rounding: Rounding,
    pub flushes: bool,
}

/// Gives the results of operands, as doubles. For narrower types a result that is not exact is
/// rounded to odd, so that rounding it again is as good as rounding once.
pub(super) trait Body: Send + Sync {
    fn one(&self, format: Format, operands: [f64; 3]) -> [f64; 2];
    fn many(
        &self,
        simd: Simd,
        format: Format,
        operands: &[Column<f64>; 3],
        results: &mut [Column<f64>; 2],
    );
}

impl<F: Fn(Format, [f64; 3]) -> [f64; 2] + Send + Sync> Body for F {
    fn one(&self, format: Format, operands: [f64; 3]) -> [f64; 2] {
        self(format, operands)
    }

    fn many(
        &self,
        simd: Simd,
        format: Format,
        [x, y, z]: &[Column<f64>; 3],
        [r, s]: &mut [Column<f64>; 2],
    ) {
        vectorised(
            simd,
            #[inline(always)]
            || {
                for i in 0..BATCH {
                    [r[i], s[i]] = self(format, [x[i], y[i], z[i]]);
                }
            },
        );
    }
}

type Alternative = fn(Format, [f64; 3]) -> [f64; 2];

/// An operation on `Type::Float`s, of which [`of`](Self::of) makes the one on another type.
pub struct Rounded {
    ty: Type,
    arithmetic: Arithmetic,
    pub operands: Vec<Type>,
    pub results: Vec<Type>,
    body: Box<dyn Body>,
    /// Other legal results, which are seldom different.
    alternatives: Vec<Alternative>,
    /// Another legal result, which the filter must know too.
    rival: Option<Box<dyn Body>>,
    follows_default_rounding: bool,
    ignores_zero_sign: bool,
    wants_number: bool,
}

impl Rounded {
    pub(super) fn new(
        operands: &[Type],
        results: &[Type],
        body: impl Fn(Format, [f64; 3]) -> [f64; 2] + Send + Sync + 'static,
    ) -> Rounded {
        Rounded::of_body(operands, results, body)
    }

    pub(super) fn of_body(
        operands: &[Type],
        results: &[Type],
        body: impl Body + 'static,
    ) -> Rounded {
        Rounded {
            ty: Type::Float,
            arithmetic: Arithmetic::default(),
            operands: operands.into(),
            results: results.into(),
            body: Box::new(body),
            alternatives: Vec::new(),
            rival: None,
            follows_default_rounding: false,
            ignores_zero_sign: false,
            wants_number: false,
        }
    }

    pub(super) fn or(mut self, alternative: Alternative) -> Rounded {
        self.alternatives.push(alternative);
        self
    }

    pub(super) fn or_often(
        self,
        rival: impl Fn(Format, [f64; 3]) -> [f64; 2] + Send + Sync + 'static,
    ) -> Rounded {
        Rounded { rival: Some(Box::new(rival)), ..self }
    }

    /// Otherwise a device that rounds toward zero may also round this operation to nearest.
    pub(super) fn in_default_rounding(self) -> Rounded {
        Rounded { follows_default_rounding: true, ..self }
    }

    /// Where any first result is allowed, the Khronos suite still refuses a NaN.
    pub(super) fn wanting_a_number(self) -> Rounded {
        Rounded { wants_number: true, ..self }
    }

    pub fn of(mut self, ty: Type, arithmetic: Arithmetic) -> Rounded {
        let types = self.operands.iter_mut().chain(&mut self.results);
        types.filter(|own| own.is_float()).for_each(|own| *own = ty);
        Rounded { ty, arithmetic, ..self }
    }

    pub fn ignoring_zero_sign(self) -> Rounded {
        Rounded { ignores_zero_sign: true, ..self }
    }

    /// The likeliest first.
    fn formats(&self) -> impl Iterator<Item = Format> {
        let Arithmetic { truncates, flushes, .. } = self.arithmetic;
        let nearest =
            (!truncates || !self.follows_default_rounding).then_some(Rounding::NearestEven);
        let roundings = truncates.then_some(Rounding::TowardZero).into_iter().chain(nearest);
        roundings.map(move |rounding| Format { ty: self.ty, rounding, flushes })
    }

    /// Of operands that are not flushed.
    fn answer_as_given(&self, operands: Operands) -> Answer {
        let values =
            [0, 1, 2].map(|k| self.operands.get(k).map_or(0.0, |ty| ty.value(operands[k])));
        let answer_of = |format: Format, results: [f64; 2]| {
            let span = |k: usize| match (self.results.get(k), results[k]) {
                (Some(_), value) if value.to_bits() == ANY.to_bits() => Span::Any,
                (Some(Type::Int), value) => Span::bits(u64::from(value as i32 as u32)),
                (Some(ty), value) => Span::value(*ty, ty.round(value, format.rounding)),
                (None, _) => Span::Any,
            };
            let answer = match [span(0), span(1)] {
                [Span::Any, Span::Any] => Answer::default(),
                spans => Answer::of_both(spans),
            };
            let is_zero = self.ty.magnitude(self.ty.round(results[0], format.rounding)) == 0;
            let may_vanish = (format.flushes && self.ty.is_tiny(results[0]))
                || (self.ignores_zero_sign && is_zero);
            match may_vanish && self.results[0].is_float() {
                true => answer.or(Answer::of_both([Span::either_zero(self.ty), span(1)])),
                false => answer,
            }
        };
        let answers = self.formats().flat_map(|format| {
            let bodies = [&self.body]
                .into_iter()
                .chain(&self.rival)
                .map(move |body| body.one(format, values));
            let alternatives =
                self.alternatives.iter().map(move |alternative| alternative(format, values));
            bodies.chain(alternatives).map(move |results| answer_of(format, results))
        });
        answers.reduce(Answer::or).expect("there is a body")
    }
}

impl Model for Rounded {
    fn answer(&self, operands: Operands) -> Answer {
        let flushed = [0, 1, 2].map(|k| {
            self.operands.get(k).copied().filter(|ty| ty.is_float() && self.arithmetic.flushes)
        });
        let answer = Answer::with_flushed_operands(operands, flushed, |operands| {
            self.answer_as_given(operands)
        });
        let signals = self.operands.iter().zip(operands).any(|(ty, bits)| is_signalling(*ty, bits));
        let any_number = Span::Between(self.ty.infinity() | self.ty.sign_bit(), self.ty.infinity());
        match answer.outcomes[..] {
            [] | [[Span::Any, _], ..] if self.wants_number => {
                Answer { customary: Some(any_number), ..answer }
            }
            // The Khronos suite takes every NaN for a quiet one.
            [[span @ Span::Between(..), Span::Any]] if signals && self.results[0].is_float() => {
                Answer { customary: Some(span), ..answer.or(Answer::of(Span::Nan)) }
            }
            [[Span::Between(..), Span::Any], ..] if signals && self.results[0].is_float() => {
                answer.or(Answer::of(Span::Nan))
            }
            _ => answer,
        }
    }

    fn guess(&self, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]) {
        let format = self.formats().next().expect("there is a rounding");
        let mut columns = Aligned(([[0.0; BATCH]; 3], [[0.0; BATCH]; 2]));
        let (values, results) = &mut columns.0;
        vectorised(
            simd,
            #[inline(always)]
            || {
                for (k, ty) in self.operands.iter().enumerate() {
                    decode(*ty, &operands[k], &mut values[k]);
                }
            },
        );
        self.body.many(simd, format, values, results);
        for ((ty, results), guess) in self.results.iter().zip(&*results).zip(guesses.iter_mut()) {
            encode(simd, *ty, format.rounding, results, &mut guess.patterns);
        }

        let first = &mut guesses[0];
        if self.wants_number {
            accept_finite(&results[0], first);
        }
        first.has_others = self.results == [self.ty] && (self.rival.is_some() || format.flushes);
        if let Some(rival) = &self.rival {
            rival.many(simd, format, values, results);
            encode(simd, self.ty, format.rounding, &results[0], &mut first.others);
        }
        if first.has_others && format.flushes {
            let (zero, least_normal) =
                (Pattern::either_zero(self.ty), self.ty.value(self.ty.least_normal()));
            for (i, result) in results[0].iter().enumerate() {
                let other = if self.rival.is_some() { first.others.get(i) } else { Pattern::DOUBT };
                let is_tiny = (*result != 0.0) & (result.abs() < least_normal);
                first.others.set(i, Pattern::select(is_tiny, zero, other));
            }
        }
    }
}

/// Limits so wide that they hold every finite value, for the results that may be anything.
fn accept_finite(values: &Column<f64>, guess: &mut Guess) {
    const TINY: f64 = 1e-160;
    (guess.has_near, guess.near.is_limit) = (true, true);
    guess.near.high.fill(0.0);
    guess.near.low.fill(0.0);
    guess.near.scale.fill(TINY);
    for (i, value) in values.iter().enumerate() {
        let is_any = value.to_bits() == ANY.to_bits();
        guess.near.weight[i] = if is_any { 1e10 * TINY } else { f64::NAN };
        guess.patterns.set(i, Pattern::select(is_any, Pattern::DOUBT, guess.patterns.get(i)));
    }
}

fn encode(simd: Simd, ty: Type, rounding: Rounding, values: &Column<f64>, patterns: &mut Patterns) {
    #[inline(always)]
    fn fill(values: &Column<f64>, patterns: &mut Patterns, pattern: impl Fn(f64) -> Pattern) {
        for (i, value) in values.iter().enumerate() {
            let is_any = value.to_bits() == ANY.to_bits();
            patterns.set(i, Pattern::select(is_any, Pattern::UNDEFINED, pattern(*value)));
        }
    }
    vectorised(
        simd,
        #[inline(always)]
        || match (ty, rounding) {
            (Type::Int, _) => fill(values, patterns, |value| {
                Pattern::bits(Type::Int, (value + ROUNDER).to_bits())
            }),
            (_, Rounding::NearestEven) => with_constant_float!(ty, TYPE => {
                fill(values, patterns, #[inline(always)] |value| Pattern::float(TYPE, TYPE.nearest(value)))
            }),
            _ => with_constant_float!(ty, TYPE => {
                fill(values, patterns, #[inline(always)] |value| Pattern::float(TYPE, TYPE.round(value, rounding)))
            }),
        },
    );
}
