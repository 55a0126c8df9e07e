//! The model of a function whose results may be some ulps from the true value (OpenCL C 7.4).

use super::edges::{Edge, Flavour, edge};
use super::{Filter, is_signalling, near};
use crate::Type;
use crate::model::{Answer, Column, Guess, Measure, Model, Operands, Results, Span};
use crate::number::Double;
use crate::reference::{Function, Real, narrow, wide};
use crate::simd::Simd;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub ulps: f64,
    /// Whether `floor(2 * |x|)` more ulps are allowed.
    pub grows: bool,
    /// An absolute error that stands in for the ulps while `x` is between two values.
    pub absolute: Option<(f64, [f64; 2])>,
    /// Nothing is promised of a finite operand unless its magnitude is between these.
    pub domain: [f64; 2],
}

impl Bound {
    pub const fn ulps(ulps: f64) -> Bound {
        Bound { ulps, grows: false, absolute: None, domain: [0.0, f64::INFINITY] }
    }

    #[inline(always)]
    pub(super) fn leaves_out<F: Double>(&self, operand: F) -> F::Truth {
        operand.abs().lt(self.domain[0]) | operand.abs().gt(self.domain[1]) & operand.is_finite()
    }

    #[inline(always)]
    pub(super) fn ulps_at<F: Double>(&self, x: F) -> F {
        if self.grows { (x.abs() * 2.0).floor() + self.ulps } else { F::from(self.ulps) }
    }

    /// Zero where the ulps hold.
    #[inline(always)]
    pub(super) fn absolute_at<F: Double>(&self, x: F) -> F {
        let (error, [least, greatest]) = self.absolute.unwrap_or_default();
        F::select(x.ge(least) & x.le(greatest), error, 0.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bounded {
    pub ty: Type,
    pub function: Function,
    /// Of the second result.
    pub second: Option<Function>,
    pub flavour: Flavour,
    pub bound: Bound,
    pub flushes: bool,
    /// An overflow may give the greatest finite value, as the default rounding does.
    pub truncates: bool,
    /// No edge case is prescribed.
    pub is_relaxed: bool,
    /// The Khronos suite's tighter bound, if it has one.
    pub customary_ulps: Option<f64>,
    /// The greatest magnitude that the Khronos suite accepts outside the bound's domain.
    pub customary_limit: Option<f64>,
}

impl Bounded {
    pub const fn new(ty: Type, function: Function, ulps: f64) -> Bounded {
        Bounded {
            ty,
            function,
            second: None,
            flavour: Flavour::Plain,
            bound: Bound::ulps(ulps),
            flushes: false,
            truncates: false,
            is_relaxed: false,
            customary_ulps: None,
            customary_limit: None,
        }
    }

    pub fn operands(&self) -> Vec<Type> {
        [self.ty].into_iter().chain(self.second_operand()).collect()
    }

    /// For each result.
    pub(super) fn functions(&self) -> impl Iterator<Item = Function> {
        [self.function].into_iter().chain(self.second)
    }

    /// Beyond these, a result gets at least a warning.
    pub(super) fn tightest_ulps(&self) -> f64 {
        self.customary_ulps.unwrap_or(self.bound.ulps)
    }

    pub(super) fn second_operand(&self) -> Option<Type> {
        let is_integer = self.function == Function::Rootn || self.flavour == Flavour::Pown;
        Function::BINARY.contains(&self.function).then_some(if is_integer {
            Type::Int
        } else {
            self.ty
        })
    }

    /// What one result may be, with its measure if it has one.
    fn spans(&self, function: Function, x: f64, y: f64) -> (Vec<Span>, Option<Measure>) {
        let ty = self.ty;
        let (real, is_prescribed) = match edge(function, self.flavour, x, y) {
            Some(Edge::Prescribed(value)) => (Real::exactly(value), true),
            Some(Edge::Limit(value)) => (Real::exactly(value), false),
            None => {
                let exact = if ty == Type::Double { wide::exact } else { narrow::exact };
                let real = exact(function, x, y);
                (real, real.high == 0.0)
            }
        };
        if !real.high.is_finite() || (is_prescribed && !self.is_relaxed) {
            return (vec![Span::value(ty, ty.nearest(real.high))], None);
        }
        let ruler = real.ruler(ty);
        let absolute = self.bound.absolute_at(x);
        let bound = if absolute > 0.0 { ruler.ulps_in(absolute) } else { self.bound.ulps_at(x) };
        let flushed =
            (self.flushes && ruler.may_be_flushed(bound)).then_some(Span::either_zero(ty));
        let greatest = ty.nearest(ty.value(ty.infinity() - 1).copysign(real.high));
        let truncated = (self.truncates && ruler.overflows()).then_some(Span::bits(greatest));
        let spans = [ruler.within(bound)].into_iter().chain(flushed).chain(truncated);
        (spans.collect(), Some(Measure { ruler, bound }))
    }

    /// Of operands that are not flushed.
    fn answer_as_given(&self, [x, y, _]: Operands) -> Answer {
        let (ty, x) = (self.ty, self.ty.value(x));
        let y = self.second_operand().map_or(x, |ty| ty.value(y));
        if self.bound.leaves_out(x) || self.bound.leaves_out(y) {
            let within = |limit: f64| Span::Between(ty.nearest(-limit), ty.nearest(limit));
            return Answer { customary: self.customary_limit.map(within), ..Answer::default() };
        }
        let (firsts, first) = self.spans(self.function, x, y);
        let (seconds, second) =
            self.second.map_or((vec![Span::Any], None), |second| self.spans(second, x, y));
        let pairs = firsts.iter().flat_map(|first| seconds.iter().map(|second| [*first, *second]));
        let customary =
            first.filter(|_| firsts.len() == 1).and_then(|measure| self.customary(measure));
        Answer { outcomes: pairs.collect(), customary, measures: [first, second] }
    }

    /// The Khronos suite does not let a double overflow early.
    fn customary(&self, Measure { ruler, bound }: Measure) -> Option<Span> {
        let ty = self.ty;
        let finite = |bits: u64| bits - u64::from(!ty.is_finite(bits));
        match ruler.within(self.customary_ulps.or((ty == Type::Double).then_some(bound))?) {
            Span::Between(least, greatest) if ty == Type::Double && !ruler.overflows() => {
                Some(Span::Between(finite(least), finite(greatest)))
            }
            span => Some(span),
        }
    }
}

impl Model for Bounded {
    fn answer(&self, operands: Operands) -> Answer {
        let types = [Some(self.ty), self.second_operand(), None];
        let flushed = types.map(|ty| ty.filter(|ty| self.flushes && ty.is_float()));
        let answer = Answer::with_flushed_operands(operands, flushed, |operands| {
            self.answer_as_given(operands)
        });
        let signals = types
            .iter()
            .zip(operands)
            .any(|(ty, bits)| ty.is_some_and(|ty| is_signalling(ty, bits)));
        if !signals || self.second.is_some() {
            return answer;
        }
        // The Khronos suite takes every NaN for a quiet one, but only its halves meet such pairs.
        let customary = match answer.outcomes[..] {
            [[span @ Span::Between(..), _]] if self.ty == Type::Half => Some(span),
            _ => None,
        };
        Answer { customary, ..answer.or(Answer::of(Span::Nan)) }
    }

    fn guess(&self, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]) {
        near::guess(self, simd, operands, guesses);
    }

    fn glance(&self, simd: Simd, first: u32, results: &[Results<'_>]) -> Option<f64> {
        near::glance(self, simd, first, results)
    }

    fn filter(&self) -> Option<Filter> {
        Filter::of(*self)
    }

    fn is_costly(&self) -> bool {
        self.ty == Type::Double
    }
}
