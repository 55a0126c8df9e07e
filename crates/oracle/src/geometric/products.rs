//! `dot` and `cross`, whose bounds are absolute, and grow with the greatest operand squared (7.4).

use std::array::from_fn;

use libm::{frexp, scalbn};

use super::Call;
use crate::Type;
use crate::common::values_between;
use crate::model::{Answer, Span};

/// Covers the rounding of the reference, which is in doubles, in units of the tolerance.
const PADDING: f64 = 1.0 + 1.0 / (1 << 24) as f64;

fn greatest_of(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).fold(0.0, f64::max)
}

impl Call {
    pub(super) fn dot(&self) -> Answer {
        let factors: [[f64; 2]; 4] = from_fn(|k| [self.p[k], self.q[k]]);
        let greatest = greatest_of(factors.into_iter().flatten());
        let span = self.sum_of(&factors[..self.width], greatest, 2 * self.width - 1);
        self.bounded(span.map(Answer::of).unwrap_or_default())
    }

    pub(super) fn cross(&self) -> [Answer; 4] {
        let (p, q) = (self.p, self.q);
        let greatest = greatest_of(p[..3].iter().chain(&q[..3]).copied());
        let lane = |k: usize| {
            let (next, last) = ((k + 1) % 3, (k + 2) % 3);
            let factors = [[p[next], q[last]], [-p[last], q[next]]];
            let answer = self.sum_of(&factors, greatest, 3).map(Answer::of).unwrap_or_default();
            // The Khronos suite takes the greatest of this lane's own operands. It has no halves.
            let customary = self.sum_of(&factors, greatest_of(factors.into_iter().flatten()), 3);
            self.bounded(Answer {
                customary: customary.filter(|_| self.ty != Type::Half),
                ..answer
            })
        };
        from_fn(|k| if k < 3 { lane(k) } else { Answer::of(Span::either_zero(self.ty)) })
    }

    /// The sum of the products, within `epsilons` times the square of `greatest`.
    fn sum_of(&self, factors: &[[f64; 2]], greatest: f64, epsilons: usize) -> Option<Span> {
        let (ty, terms) = (self.ty, factors.len() as f64);
        if factors.iter().flatten().any(|factor| factor.is_nan()) {
            return Some(Span::Nan);
        }
        // The table for double has FLT_EPSILON too.
        let epsilon = if ty == Type::Half { 1.0 / 1024.0 } else { f64::from(f32::EPSILON) };
        let side = |sign: f64| factors.iter().map(|[a, b]| (sign * a * b).max(0.0)).sum::<f64>();
        let may_overflow = side(1.0).max(side(-1.0)) > self.greatest() * (1.0 - 8.0 * epsilon);
        // Nothing promises that terms which overflow still cancel.
        let is_plain = side(1.0).min(side(-1.0)) == 0.0 && !self.arithmetic.truncates;
        if greatest.is_infinite() || may_overflow && !is_plain {
            return None;
        }

        let (fraction, exponent) = frexp(greatest);
        let product = |[a, b]: &[f64; 2]| scalbn(*a, -exponent) * scalbn(*b, -exponent);
        let sum: f64 = factors.iter().map(product).sum();
        let tolerance = fraction * fraction * epsilons as f64 * epsilon * self.leniency() * PADDING;
        // The tolerance shrinks without end, but a product or a sum can only come so near to zero.
        let underflow = match self.arithmetic.flushes {
            true => terms * self.least_normal() * (2.0 + greatest),
            false => terms * ty.value(1),
        };
        let end = |sign: f64| {
            let end = scalbn(sum + sign * tolerance, 2 * exponent) + sign * underflow;
            if end.abs() > self.greatest() { f64::INFINITY.copysign(end) } else { end }
        };
        Some(values_between(ty, end(-1.0), end(1.0)))
    }
}
