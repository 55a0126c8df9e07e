//! `length`, `distance`, `normalize` and their fast forms, whose bounds are in ulps.

use std::array::from_fn;

use smallvec::{SmallVec, smallvec};

use super::{Call, Component, Function, Norm};
use crate::Type;
use crate::model::{Answer, Measure, Span};
use crate::reference::Real;

/// More than the relative error of a sum of four squares of floats.
const HAIR: f64 = 1.0 / (1 << 20) as f64;

impl Call {
    /// From the tables for half, float and double in 7.4.
    fn ulps(&self) -> f64 {
        let (base, per_component) = match (self.function, self.ty) {
            (Function::Length, Type::Half) => (0.25, 0.5),
            (Function::Length, Type::Float) => (2.75, 0.5),
            (Function::Length, _) => (5.5, 1.0),
            (Function::Distance, Type::Half) => (0.0, 2.0),
            (Function::Distance, Type::Float) => (2.5, 2.0),
            (Function::Distance, _) => (5.5, 2.0),
            (Function::Normalize, Type::Half) => (1.0, 1.0),
            (Function::Normalize, Type::Float) => (2.0, 1.0),
            (Function::Normalize, _) => (4.5, 1.0),
            (Function::FastLength, _) => (8191.5, 1.0),
            (Function::FastDistance, _) => (8191.5, 2.0),
            (Function::FastNormalize, _) => (8192.0, 1.0),
            (Function::Dot | Function::Cross, _) => unreachable!("their bounds are absolute"),
        };
        (base + per_component * self.width as f64) * self.leniency()
    }

    fn near(&self, real: Real) -> Answer {
        let (ruler, bound) = (real.ruler(self.ty), self.ulps());
        let measures = [Some(Measure { ruler, bound }), None];
        let mut answer = Answer { measures, ..Answer::of(ruler.within(bound)) };
        if self.arithmetic.flushes && ruler.may_be_flushed(bound) {
            answer = answer.or(Answer::of(Span::either_zero(self.ty)));
        }
        if self.arithmetic.truncates && ruler.overflows() {
            answer = answer.or(Answer::of(Span::bits(self.ty.infinity() - 1)));
        }
        answer
    }

    /// `p - q`, and all that flushing the operands or their difference can make of it (7.5.3).
    fn readings(&self, p: [f64; 4]) -> SmallVec<[[Component; 4]; 1]> {
        let least_kept = match self.function {
            Function::FastNormalize => self.least_normal().sqrt(),
            _ => self.least_normal(),
        };
        let may_vanish = |value: f64| value != 0.0 && value.abs() < least_kept;
        let mut readings: SmallVec<[_; 1]> = smallvec![from_fn(|k| Component(p[k], self.q[k]))];
        for k in (0..self.width).filter(|_| self.arithmetic.flushes) {
            let (p, q, known) = (p[k], self.q[k], readings.len());
            let choices = [
                (may_vanish(p) && q != 0.0, Component(0.0, q)),
                (may_vanish(q) && p != 0.0, Component(p, 0.0)),
                (may_vanish(p - q) || may_vanish(p) && may_vanish(q), Component(0.0, 0.0)),
            ];
            for (_, choice) in choices.into_iter().filter(|(is_open, _)| *is_open) {
                for index in 0..known {
                    let mut reading = readings[index];
                    reading[k] = choice;
                    readings.push(reading);
                }
            }
        }
        readings
    }

    /// The fast forms exist for floats alone, whose squares a double holds.
    fn squares(&self) -> [f64; 4] {
        from_fn(|k| (self.p[k] - self.q[k]).powi(2))
    }

    /// The fast forms are defined by a plain sum of squares, so they cannot keep their bounds where
    /// it overflows, or where a square that matters underflows.
    fn squares_overflow(&self) -> bool {
        self.squares().iter().sum::<f64>() > self.greatest() * (1.0 - HAIR)
    }

    fn squares_underflow(&self) -> bool {
        let squares = self.squares();
        squares.iter().any(|square| self.ty.is_tiny(*square))
            && squares.iter().sum::<f64>() < self.least_normal() * f64::from(1 << 26)
    }

    /// Also `length`, as the distance from zero.
    pub(super) fn distance(&self) -> Answer {
        let mut lanes = self.p.into_iter().zip(self.q);
        let is_nan = lanes.clone().any(|(p, q)| (p - q).is_nan());
        let is_infinite = lanes.clone().any(|(p, q)| (p - q).is_infinite());
        if !lanes.all(|(p, q)| p.is_finite() && q.is_finite()) {
            // Given both, a sum of squares is NaN and `hypot` is infinite.
            let spans = [(is_nan, Span::Nan), (is_infinite, Span::bits(self.ty.infinity()))];
            let answers = spans.into_iter().filter(|(is, _)| *is).map(|(_, span)| Answer::of(span));
            return self.bounded(answers.reduce(Answer::or).unwrap_or_default());
        }
        if self.function.is_fast() && (self.squares_overflow() || self.squares_underflow()) {
            return Answer::default();
        }
        let readings = self.readings(self.p);
        let answers = readings.iter().map(|reading| self.near(Norm::of(&reading[..self.width]).0));
        self.bounded(answers.reduce(Answer::or).expect("there is a reading"))
    }

    pub(super) fn normalize(&self) -> [Answer; 4] {
        let (ty, mut p, is_fast) = (self.ty, self.p, self.function.is_fast());
        let unchanged = |k: usize| Answer::of(Span::bits(ty.nearest(self.p[k])));
        let is_spoiled =
            self.squares_overflow() || self.arithmetic.flushes && self.squares_underflow();
        // The fast form has a bound around a number, and no edge cases.
        if is_fast && (is_spoiled || !p.iter().all(|x| x.is_finite())) {
            return Default::default();
        }
        // These three are prescribed for `normalize` in 7.5.1.
        if p.iter().any(|x| x.is_nan()) {
            return from_fn(|_| Answer::of(Span::Nan));
        }
        if p == [0.0; 4] && !is_fast {
            return from_fn(unchanged);
        }
        if p.iter().any(|x| x.is_infinite()) {
            p = p.map(|x| if x.is_infinite() { x.signum() } else { 0.0 * x });
        }

        let may_stay =
            is_fast && self.squares().iter().sum::<f64>() < self.least_normal() * (1.0 + HAIR);
        let readings = self.readings(p);
        let norms: SmallVec<[Norm; 1]> =
            readings.iter().map(|reading| Norm::of(&reading[..self.width])).collect();
        let lane = |k: usize| {
            let answers = readings.iter().zip(&norms).map(|(reading, norm)| match norm.0.high {
                0.0 => self.near(Real::exactly(0.0)).or(unchanged(k)),
                _ => self.near(norm.dividing(reading[k].0)),
            });
            let answers = answers.chain(may_stay.then(|| unchanged(k)));
            self.bounded(answers.reduce(Answer::or).expect("there is a reading"))
        };
        from_fn(|k| if k < self.width { lane(k) } else { Answer::default() })
    }
}
