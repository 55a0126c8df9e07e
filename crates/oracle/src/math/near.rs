//! The filter of a [`Bounded`] model: turns a reference's approximations into guesses.

use super::{Bound, Bounded, Flavour, decode};
use crate::model::{Aligned, BATCH, Column, Guess, Near, Pattern, Results};
use crate::number::{Double, Number, Word};
use crate::reference::{Function, narrow, wide};
use crate::simd::{Simd, vectorised};
use crate::whole::two_to;
use crate::{Type, with_constant_float};

pub(super) fn guess(model: &Bounded, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]) {
    let (mut x, mut y) = (Aligned([0.0; BATCH]), None);
    vectorised(
        simd,
        #[inline(always)]
        || {
            decode(model.ty, &operands[0], &mut x.0);
            if let Some(ty) = model.second_operand() {
                decode(ty, &operands[1], &mut y.insert(Aligned([0.0; BATCH])).0);
            }
        },
    );
    let (x, y) = (&x.0, &y.as_ref().unwrap_or(&x).0);
    let ulps = model.tightest_ulps();
    for (function, guess) in model.functions().zip(guesses) {
        (guess.has_near, guess.near.is_limit) = (true, false);
        if model.ty == Type::Double {
            let (mut scale, Near { high, low, .. }) = ([0; BATCH], &mut guess.near);
            wide::approximate(simd, function, x, y, wide::Reals { high, low, scale: &mut scale });
            vectorised(
                simd,
                #[inline(always)]
                || weigh_doubles(ulps, &scale, guess),
            );
        } else {
            narrow::approximate(simd, function, x, y, &mut guess.near.high);
            vectorised(
                simd,
                #[inline(always)]
                || weigh(model, ulps, guess),
            );
        }
        vectorised(
            simd,
            #[inline(always)]
            || {
                if model.bound != Bound::ulps(model.bound.ulps) {
                    weigh_by_operand(model, x, y, guess);
                }
                leave_edges(model, x, y, guess);
            },
        );
    }
}

#[inline(always)]
fn power_of_two<W: Word>(exponent: W) -> W::Double {
    W::Double::from_bits(exponent.wrapping_add(1023) << 52)
}

/// One place of each column of a [`Guess`].
pub(super) struct Lane<F: Double> {
    pub high: F,
    pub low: F,
    pub scale: F,
    pub weight: F,
    pub pattern: Pattern<F::Word>,
}

/// The weight and the pattern of a lane.
type Weighed<F> = (F, Pattern<<F as Double>::Word>);

/// Zero, or else infinity, with the sign of `value`.
#[inline(always)]
fn signed<F: Double>(ty: Type, magnitude: u64, value: F) -> Pattern<F::Word> {
    let sign = (value.to_bits() >> u64::from(64 - ty.bits())) & ty.sign_bit();
    Pattern { bits: sign | magnitude, care: F::Word::from(ty.mask()) }
}

/// Turns values of a narrow reference into weights and patterns.
#[derive(Clone, Copy)]
pub(super) struct Scales {
    ty: Type,
    least_normal: f64,
    last_binade: f64,
    per_binade: f64,
    flushed_below: f64,
}

/// Near a power of two the true value may lie on either side, so the smaller ulp is taken.
const SHRINK: f64 = 1.0 - 2.0 * narrow::FILTER_ERROR;

impl Scales {
    #[inline(always)]
    pub fn new(ty: Type, ulps: f64, flushes: bool) -> Scales {
        let least_normal = two_to(1.0 - ty.greatest_exponent() as f64);
        Scales {
            ty,
            least_normal,
            last_binade: two_to(ty.greatest_exponent() as f64),
            per_binade: two_to(f64::from(ty.precision() - 1)) / ulps,
            flushed_below: if flushes { least_normal * SHRINK } else { 0.0 },
        }
    }

    /// An infinite or NaN value spoils the share by itself, and a declined one is too far off.
    #[inline(always)]
    pub fn weight<F: Double>(self, value: F) -> F {
        let clamped = (value.abs() * SHRINK).at_least(self.least_normal).at_most(self.last_binade);
        let binade = clamped.to_bits() & f64::INFINITY.to_bits();
        let per_value = F::from_bits(F::Word::from(2 * 1f64.to_bits()) - binade);
        F::select(value.eq(0.0), f64::NAN, per_value * self.per_binade)
    }

    #[inline(always)]
    pub fn pattern<F: Double>(self, value: F) -> Pattern<F::Word> {
        let ty = self.ty;
        let overflows =
            (value.abs() * SHRINK).ge(2.0 * self.last_binade) & !value.eq(narrow::DECLINED);
        let pattern = Pattern::<F::Word>::select(
            value.abs().lt(self.flushed_below),
            Pattern::of(Pattern::either_zero(ty)),
            Pattern::of(Pattern::DOUBT),
        );
        let pattern = Pattern::select(value.eq(0.0), signed(ty, 0, value), pattern);
        let pattern = Pattern::select(overflows, signed(ty, ty.infinity(), value), pattern);
        Pattern::select(value.is_nan(), Pattern::of(Pattern::nan(ty)), pattern)
    }
}

#[inline(always)]
fn weigh(model: &Bounded, ulps: f64, Guess { patterns, near, .. }: &mut Guess) {
    with_constant_float!(model.ty, TYPE => {
        let scales = Scales::new(TYPE, ulps, model.flushes);
        for i in 0..BATCH {
            near.weight[i] = scales.weight(near.high[i]);
            patterns.set(i, scales.pattern(near.high[i]));
        }
    })
}

/// What [`guess`] and a judge do together, in one pass and with none of their columns.
pub(super) fn glance(
    model: &Bounded,
    simd: Simd,
    first: u32,
    forms: &[Results<'_>],
) -> Option<f64> {
    const TYPE: Type = Type::Float;
    let last = first.checked_add(BATCH as u32)?;
    let is_plain =
        model.ty == TYPE && model.second.is_none() && model.bound == Bound::ulps(model.bound.ulps);
    // Zero and infinity each start a binade.
    if !is_plain || first.wrapping_sub(1) >> 23 != last >> 23 {
        return None;
    }
    let plain = forms
        .iter()
        .map(|form| glance_at_ends(model, simd, first, bytemuck::cast_slice(form.bytes[0])));
    if let Some(share) = plain.reduce(|a, b| Some(a?.max(b?)))? {
        return Some(share);
    }
    let (mut x, mut values) = (Aligned([0.0; BATCH]), Aligned([0.0; BATCH]));
    vectorised(
        simd,
        #[inline(always)]
        || {
            x.0.iter_mut().zip(first..).for_each(|(x, bits)| *x = f32::from_bits(bits).into());
        },
    );
    narrow::approximate(simd, model.function, &x.0, &x.0, &mut values.0);
    let greatest = |form: &Results<'_>| {
        vectorised(
            simd,
            #[inline(always)]
            || {
                let scales = Scales::new(TYPE, model.bound.ulps, model.flushes);
                let pairs = || bytemuck::cast_slice::<u8, f32>(form.bytes[0]).iter().zip(&values.0);
                let share = |result: f32, value: f64| {
                    ((f64::from(result) - value) * scales.weight(value)).abs().to_bits() as i64
                };
                if scales.pattern(values.0[0]) == Pattern::DOUBT {
                    return pairs()
                        .fold(0, |greatest, (result, value)| greatest.max(share(*result, *value)));
                }
                pairs().fold(0, |greatest, (result, value)| {
                    let is_accepted = scales.pattern(*value).accepts(result.to_bits().into());
                    greatest.max(if is_accepted { 0 } else { share(*result, *value) })
                })
            },
        )
    };
    forms.iter().map(greatest).max().map(|bits| f64::from_bits(bits as u64))
}

/// Most floats are so small or so large that neighbours get one result, or each get themselves. Where
/// the function is monotonic, the error is then greatest at an end, and the ulp at most halves on
/// the way. So it is enough that both ends are well within half of the bound.
fn glance_at_ends(model: &Bounded, simd: Simd, first: u32, results: &[u32]) -> Option<f64> {
    use Function::*;
    let is_small = f32::from_bits(first).abs() < 1.0 / 1024.0;
    let is_monotonic =
        is_small || !matches!(model.function, Sin | Cos | Tan | Sinpi | Cospi | Tanpi | Tgamma);
    let (last, step) = (results.len() - 1, u32::from(is_small && results[0] == first));
    let expected = |i: usize| results[0].wrapping_add(step * i as u32);
    if !is_monotonic || results[last] != expected(last) {
        return None;
    }
    let differing = vectorised(
        simd,
        #[inline(always)]
        || results.iter().enumerate().fold(0, |any, (i, result)| any | (result ^ expected(i))),
    );
    let (x, mut values) = ([0, last].map(|i| f32::from_bits(first + i as u32).into()), [0.0; 2]);
    narrow::approximate(simd, model.function, &x, &x, &mut values);
    let scales = Scales::new(Type::Float, model.bound.ulps, model.flushes);
    let share = |result: u32, value: f64| match scales.pattern(value).accepts(result.into()) {
        true => 0.0,
        false => ((f64::from(f32::from_bits(result)) - value) * scales.weight(value)).abs(),
    };
    let shares = [share(results[0], values[0]), share(results[last], values[1])];
    (differing == 0 && shares.iter().all(|share| *share < 0.49)).then(|| shares[0].max(shares[1]))
}

#[inline(always)]
fn weigh_doubles(ulps: f64, scales: &Column<i64>, Guess { patterns, near, .. }: &mut Guess) {
    for (i, &scale) in scales.iter().enumerate() {
        let lane = weighed_double(ulps, (near.high[i], near.low[i], scale as u64));
        (near.high[i], near.low[i]) = (lane.high, lane.low);
        (near.scale[i], near.weight[i]) = (lane.scale, lane.weight);
        patterns.set(i, lane.pattern);
    }
}

/// Scales a value so that its ulp is near one, where nothing overflows or underflows.
#[inline(always)]
pub(super) fn weighed_double<F: Double>(ulps: f64, (high, low, scale): (F, F, F::Word)) -> Lane<F> {
    const TYPE: Type = Type::Double;
    let lift = F::Word::select(high.abs().lt(two_to(-900.0)), 200, 0);
    let (high, low) = (high * power_of_two(lift), low * power_of_two(lift));
    let scale = scale.wrapping_sub(lift);
    // One less, so that a power of two gets the smaller ulp.
    let own_exponent = (high.abs().to_bits().wrapping_sub(1) >> 52).wrapping_sub(1023);
    let exponent = own_exponent.wrapping_add(scale);
    let ulp_exponent = exponent.signed_at_least(-1022).signed_at_most(1023).wrapping_sub(52);
    let result_shift = ulp_exponent.wrapping_neg().signed_at_most(1000);
    // A value far below the least ulp need only stay far below.
    let raise = exponent.wrapping_add(1200).wrapping_neg().signed_at_least(0);
    let shift = scale.wrapping_add(raise).wrapping_add(result_shift);
    let shift = shift.signed_at_least(-2000).signed_at_most(2000);
    let half = shift.signed_shr(1);
    let (first, second) = (power_of_two(half), power_of_two(shift.wrapping_sub(half)));

    let overflows = F::Word::from(1023).signed_lt(exponent) | high.is_infinite();
    let weight =
        power_of_two(ulp_exponent.wrapping_add(result_shift).wrapping_neg()) * (1.0 / ulps);
    let doubt = Pattern::<F::Word>::of(Pattern::DOUBT);
    let pattern = Pattern::select(overflows, signed(TYPE, TYPE.infinity(), high), doubt);
    let pattern = Pattern::select(high.eq(0.0), signed(TYPE, 0, high), pattern);
    let pattern = Pattern::select(high.is_nan(), Pattern::of(Pattern::nan(TYPE)), pattern);
    Lane {
        high: high * first * second,
        low: low * first * second,
        scale: power_of_two(result_shift),
        weight: F::select(overflows | high.eq(0.0), f64::NAN, weight),
        pattern: Pattern::select(low.is_nan() & high.is_finite(), doubt, pattern),
    }
}

/// For the bounds of relaxed math and of `half_sin`, which depend on the operands.
#[inline(always)]
fn weigh_by_operand(model: &Bounded, x: &Column<f64>, y: &Column<f64>, guess: &mut Guess) {
    let (model, Guess { patterns, near, .. }) = (*model, guess);
    let mut is_all_outside = true;
    for i in 0..BATCH {
        let (weight, pattern) =
            weighed_by_operand(&model, x[i], y[i], (near.weight[i], patterns.get(i)));
        near.weight[i] = weight;
        patterns.set(i, pattern);
        is_all_outside &= is_outside(&model, x[i], y[i]);
    }
    if let Some(limit) = model.customary_limit.filter(|_| is_all_outside) {
        near.high.fill(0.0);
        near.weight.fill((1.0 - Near::MARGIN) / limit.next_down());
        near.is_limit = true;
    }
}

#[inline(always)]
pub(super) fn is_outside<F: Double>(model: &Bounded, x: F, y: F) -> F::Truth {
    model.bound.leaves_out(x) | model.bound.leaves_out(y)
}

#[inline(always)]
pub(super) fn weighed_by_operand<F: Double>(
    model: &Bounded,
    x: F,
    y: F,
    (weight, pattern): Weighed<F>,
) -> Weighed<F> {
    let (bound, is_outside) = (&model.bound, is_outside(model, x, y));
    let weight =
        if bound.grows { weight * (F::from(bound.ulps) / bound.ulps_at(x)) } else { weight };
    let per_absolute = bound.absolute.map_or(0.0, |(error, _)| 1.0 / error);
    let weight = F::select(bound.absolute_at(x).gt(0.0), per_absolute, weight);
    let outside = if model.customary_limit.is_some() { Pattern::DOUBT } else { Pattern::UNDEFINED };
    (
        F::select(is_outside, f64::NAN, weight),
        Pattern::select(is_outside, Pattern::of(outside), pattern),
    )
}

/// The references know nothing of edge cases, so those go to the exact path.
#[inline(always)]
fn leave_edges(model: &Bounded, x: &Column<f64>, y: &Column<f64>, guess: &mut Guess) {
    let (model, Guess { patterns, near, .. }) = (*model, guess);
    let is_powr = model.flavour == Flavour::Powr;
    if !(0..BATCH).fold(is_powr, |any, i| any | is_edge(&model, x[i], y[i])) {
        return;
    }
    for i in 0..BATCH {
        let (weight, pattern) = without_edge(&model, x[i], y[i], (near.weight[i], patterns.get(i)));
        near.weight[i] = weight;
        patterns.set(i, pattern);
    }
}

#[inline(always)]
fn is_edge<F: Double>(model: &Bounded, x: F, y: F) -> F::Truth {
    let is_power_of_one = F::Truth::from(model.function == Function::Pow) & x.eq(1.0);
    x.eq(0.0) | x.is_infinite() | y.eq(0.0) | y.is_infinite() | is_power_of_one
}

#[inline(always)]
pub(super) fn without_edge<F: Double>(
    model: &Bounded,
    x: F,
    y: F,
    (weight, pattern): Weighed<F>,
) -> Weighed<F> {
    let is_edge = is_edge(model, x, y);
    let is_invalid = F::Truth::from(model.flavour == Flavour::Powr) & x.lt(0.0);
    let pattern = Pattern::select(is_invalid, Pattern::of(Pattern::nan(model.ty)), pattern);
    let pattern = Pattern::select(is_edge, Pattern::of(Pattern::DOUBT), pattern);
    (F::select(is_edge | is_invalid, f64::NAN, weight), pattern)
}
