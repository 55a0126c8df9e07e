//! The filter of a [`Bounded`] model for one input at a time, as a device runs it.

use super::near::{self, Lane, Scales};
use super::{Bound, Bounded};
use crate::Type;
use crate::model::{DOUBTED, Pattern, finite_mask, share_of_bound};
use crate::number::{Double, Number, Word};
use crate::reference::{Function, narrow, wide};

#[derive(Clone, Copy, Debug)]
pub struct Filter {
    model: Bounded,
    /// See [`finite_only`](crate::model::finite_only).
    pub(crate) is_finite_only: bool,
}

impl Filter {
    /// `None` for a division, since the filter divides too.
    pub(super) fn of(model: Bounded) -> Option<Filter> {
        let divides = matches!(model.function, Function::Divide | Function::Reciprocal);
        (!divides).then_some(Filter { model, is_finite_only: false })
    }

    /// The bits of the greatest error as a share of the bound, and whether the results are defined.
    /// They are accepted if those bits are at most [`ACCEPTED`](crate::model::ACCEPTED).
    pub fn share<W: Word>(&self, operands: [W; 3], results: [W; 2]) -> (W, W::Truth) {
        let (model, ty) = (&self.model, self.model.ty);
        let x = operands[0].value_as(ty);
        let y = model.second_operand().map_or(x, |ty| operands[1].value_as(ty));
        let lanes = model.functions().map(|function| self.lane(function, x, y));
        let lanes: Vec<Lane<W::Double>> = lanes.collect();

        let mut kept = W::from(u64::MAX);
        if self.is_finite_only {
            let floats = operands.iter().zip(model.operands()).filter(|(_, ty)| ty.is_float());
            let all = floats.map(|(bits, _)| *bits).chain(lanes.iter().map(|it| it.pattern.bits));
            kept = all.fold(kept, |kept, bits| kept & finite_mask(ty.infinity(), bits));
        }
        let (mut greatest, mut defined) = (W::from(0), W::from(0));
        for (Lane { high, low, scale, weight, pattern }, result) in lanes.into_iter().zip(results) {
            let pattern = Pattern { bits: pattern.bits & kept, care: pattern.care & kept };
            let share = share_of_bound(ty, result, [high, low, scale, weight]);
            greatest = greatest.at_least(W::select(pattern.accepts(result), 0, share));
            defined = defined | pattern.bits | pattern.care;
        }
        if let Some(limit) = model.customary_limit {
            let is_within = results[0].value_as(ty).abs().lt(limit);
            let of_outside = W::select(is_within, 0, DOUBTED);
            greatest = W::select(near::is_outside(model, x, y), of_outside, greatest);
        }
        (greatest, !defined.eq(0))
    }

    fn lane<F: Double>(&self, function: Function, x: F, y: F) -> Lane<F> {
        let model = &self.model;
        let mut lane = if model.ty == Type::Double {
            near::weighed_double(model.tightest_ulps(), wide::at(function, x, y))
        } else {
            let high = narrow::at(function, x, y);
            let scales = Scales::new(model.ty, model.tightest_ulps(), model.flushes);
            let (weight, pattern) = (scales.weight(high), scales.pattern(high));
            Lane { high, low: F::from(0.0), scale: F::from(1.0), weight, pattern }
        };
        let mut guess = (lane.weight, lane.pattern);
        if model.bound != Bound::ulps(model.bound.ulps) {
            guess = near::weighed_by_operand(model, x, y, guess);
        }
        (lane.weight, lane.pattern) = near::without_edge(model, x, y, guess);
        lane
    }
}

#[cfg(test)]
mod tests {
    use super::super::Flavour;
    use super::*;
    use crate::model::{ACCEPTED, Model, Span, finite_only};

    fn models() -> Vec<(Bounded, bool)> {
        let functions = Function::UNARY.into_iter().chain(Function::BINARY);
        let plain =
            functions.flat_map(|function| Type::FLOATS.map(|ty| Bounded::new(ty, function, 3.0)));
        let of = |function| Bounded { flushes: true, ..Bounded::new(Type::Float, function, 4.0) };
        let within = |reach: f64| Bound { domain: [0.0, reach], ..Bound::ulps(4.0) };
        let absolute = Bound { absolute: Some((1e-3, [-3.0, 3.0])), ..within(3.0) };
        let others = [
            Bounded { flavour: Flavour::Powr, ..of(Function::Pow) },
            Bounded { flavour: Flavour::Pown, ..of(Function::Pow) },
            Bounded { bound: within(100.0), customary_limit: Some(1.5), ..of(Function::Sin) },
        ];
        let relaxed = [
            Bounded { bound: Bound { grows: true, ..Bound::ulps(3.0) }, ..of(Function::Exp) },
            Bounded { bound: absolute, ..of(Function::Cos) },
        ];
        let relaxed = relaxed.map(|model| (Bounded { is_relaxed: true, ..model }, true));
        plain.chain(others).map(|model| (model, false)).chain(relaxed).collect()
    }

    #[test]
    fn it_accepts_most_right_results_and_no_wrong_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (bounded, is_finite_only) in models() {
            let (ty, types) = (bounded.ty, bounded.operands());
            let model: Box<dyn Model> =
                finite_only(Box::new(bounded), &types, &[ty], |_| is_finite_only);
            let Some(filter) = model.filter() else { continue };
            let (mut tried, mut accepted) = (0, 0);
            for n in 0..60 {
                let mut operand = |ty: Type| match n % 4 {
                    _ if !ty.is_float() => rng.i32(-9..9) as u32 as u64,
                    0 => rng.u64(..) & ty.mask(),
                    1 => ty.nearest(
                        [0.0, -0.0, 1.0, -2.0, f64::INFINITY, f64::NAN, 1e-40][rng.usize(..7)],
                    ),
                    _ => ty.nearest(rng.f64() * 6.0 - 2.0),
                };
                let operands = [0, 1, 2].map(|k| types.get(k).map_or(0, |ty| operand(*ty)));
                let answer = model.answer(operands);
                let mut results =
                    vec![0, ty.sign_bit(), ty.infinity(), ty.quiet_nan(), ty.nearest(2.0)];
                let share = |result: u64| filter.share(operands, [result, 0]);
                if let Some([Span::Between(least, greatest), _]) = answer.outcomes.first() {
                    let (least, greatest) = (ty.rank(*least), ty.rank(*greatest));
                    results.extend([least - 1, greatest + 1].map(|rank| ty.with_rank(rank)));
                    tried += 1;
                    accepted +=
                        u32::from(share(ty.with_rank(least.midpoint(greatest))).0 <= ACCEPTED);
                }
                for result in results {
                    let is_usual = answer.customary.is_none_or(|span| span.contains(ty, result));
                    let is_right = answer.objection(&[ty], [result, 0]).is_none() && is_usual;
                    let (share, is_defined) = share(result);
                    assert!(is_right || share > ACCEPTED, "{bounded:?} {operands:x?} {result:x}");
                    assert!(is_defined || answer.is_undefined(), "{bounded:?} {operands:x?}");
                }
            }
            assert!(2 * accepted >= tried, "{bounded:?}: {accepted} of {tried}");
        }
    }
}
