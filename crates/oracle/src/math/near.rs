//! The filter of a [`Bounded`] model: turns a reference's approximations into guesses.

use super::{Bound, Bounded, Flavour, decode};
use crate::model::{Aligned, BATCH, Column, Guess, Near, Pattern, Results};
use crate::reference::{Function, narrow, wide};
use crate::simd::{Simd, vectorised};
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
    let ulps = model.customary_ulps.unwrap_or(model.bound.ulps);
    for (function, guess) in [model.function].into_iter().chain(model.second).zip(guesses) {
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
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Turns values of a narrow reference into weights and patterns.
#[derive(Clone, Copy)]
struct Scales {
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
    fn new(ty: Type, ulps: f64, flushes: bool) -> Scales {
        let least_normal = power_of_two(1 - ty.greatest_exponent());
        Scales {
            ty,
            least_normal,
            last_binade: power_of_two(ty.greatest_exponent()),
            per_binade: power_of_two(i64::from(ty.precision()) - 1) / ulps,
            flushed_below: if flushes { least_normal * SHRINK } else { 0.0 },
        }
    }

    /// An infinite or NaN value spoils the share by itself, and a declined one is too far off.
    #[inline(always)]
    fn weight(self, value: f64) -> f64 {
        let least = value.abs() * SHRINK;
        let clamped = if least > self.least_normal { least } else { self.least_normal };
        let clamped = if clamped < self.last_binade { clamped } else { self.last_binade };
        let per_value =
            f64::from_bits(2 * 1f64.to_bits() - (clamped.to_bits() & f64::INFINITY.to_bits()));
        if value == 0.0 { f64::NAN } else { per_value * self.per_binade }
    }

    #[inline(always)]
    fn pattern(self, value: f64) -> Pattern {
        let ty = self.ty;
        let sign = (value.to_bits() >> (64 - ty.bits())) & ty.sign_bit();
        let overflows =
            (value.abs() * SHRINK >= 2.0 * self.last_binade) & (value != narrow::DECLINED);
        let pattern = Pattern::select(
            value.abs() < self.flushed_below,
            Pattern::either_zero(ty),
            Pattern::DOUBT,
        );
        let pattern = Pattern::select(value == 0.0, Pattern::bits(ty, sign), pattern);
        let pattern = Pattern::select(overflows, Pattern::bits(ty, sign | ty.infinity()), pattern);
        Pattern::select(value.is_nan(), Pattern::nan(ty), pattern)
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

/// Scales each value so that its ulp is near one, where nothing overflows or underflows.
#[inline(always)]
fn weigh_doubles(ulps: f64, scales: &Column<i64>, Guess { patterns, near, .. }: &mut Guess) {
    const TYPE: Type = Type::Double;
    let per_bound = 1.0 / ulps;
    for (i, &scale) in scales.iter().enumerate() {
        let (high, low) = (near.high[i], near.low[i]);
        let lift = if high.abs() < power_of_two(-900) { 200 } else { 0 };
        let (high, low, scale) =
            (high * power_of_two(lift), low * power_of_two(lift), scale - lift);
        // One less, so that a power of two gets the smaller ulp.
        let own_exponent = (high.abs().to_bits().wrapping_sub(1) >> 52) as i64 - 1023;
        let exponent = own_exponent + scale;
        let ulp_exponent = exponent.clamp(-1022, 1023) - 52;
        let result_shift = (-ulp_exponent).min(1000);
        // A value far below the least ulp need only stay far below.
        let shift = (scale + (-1200 - exponent).max(0) + result_shift).clamp(-2000, 2000);
        let (first, second) = (power_of_two(shift >> 1), power_of_two(shift - (shift >> 1)));
        (near.high[i], near.low[i]) = (high * first * second, low * first * second);
        near.scale[i] = power_of_two(result_shift);

        let (sign, is_declined) =
            (high.to_bits() & TYPE.sign_bit(), low.is_nan() & high.is_finite());
        let overflows = (exponent > 1023) | high.is_infinite();
        let weight = power_of_two(-ulp_exponent - result_shift) * per_bound;
        near.weight[i] = if overflows | (high == 0.0) { f64::NAN } else { weight };
        let pattern =
            Pattern::select(overflows, Pattern::bits(TYPE, sign | TYPE.infinity()), Pattern::DOUBT);
        let pattern = Pattern::select(high == 0.0, Pattern::bits(TYPE, sign), pattern);
        let pattern = Pattern::select(high.is_nan(), Pattern::nan(TYPE), pattern);
        patterns.set(i, Pattern::select(is_declined, Pattern::DOUBT, pattern));
    }
}

/// For the bounds of relaxed math and of `half_sin`, which depend on the operands.
#[inline(always)]
fn weigh_by_operand(model: &Bounded, x: &Column<f64>, y: &Column<f64>, guess: &mut Guess) {
    let (bound, Guess { patterns, near, .. }) = (model.bound, guess);
    let outside = if model.customary_limit.is_some() { Pattern::DOUBT } else { Pattern::UNDEFINED };
    if bound.grows {
        (0..BATCH).for_each(|i| near.weight[i] *= bound.ulps / bound.ulps_at(x[i]));
    }
    if let Some((error, _)) = bound.absolute {
        for (weight, x) in near.weight.iter_mut().zip(x) {
            *weight = if bound.absolute_at(*x).is_some() { 1.0 / error } else { *weight };
        }
    }
    let mut is_all_outside = true;
    for i in 0..BATCH {
        let is_outside = bound.leaves_out(x[i]) | bound.leaves_out(y[i]);
        near.weight[i] = if is_outside { f64::NAN } else { near.weight[i] };
        patterns.set(i, Pattern::select(is_outside, outside, patterns.get(i)));
        is_all_outside &= is_outside;
    }
    if let Some(limit) = model.customary_limit.filter(|_| is_all_outside) {
        near.high.fill(0.0);
        near.weight.fill((1.0 - Near::MARGIN) / limit.next_down());
        near.is_limit = true;
    }
}

/// The references know nothing of edge cases, so those go to the exact path.
#[inline(always)]
fn leave_edges(model: &Bounded, x: &Column<f64>, y: &Column<f64>, guess: &mut Guess) {
    let (is_power, is_powr) = (model.function == Function::Pow, model.flavour == Flavour::Powr);
    let is_special = |value: f64| (value == 0.0) | value.is_infinite();
    let is_edge = |i: usize| is_special(x[i]) | is_special(y[i]) | (is_power & (x[i] == 1.0));
    if !(0..BATCH).fold(is_powr, |any, i| any | is_edge(i)) {
        return;
    }
    let (nan, Guess { patterns, near, .. }) = (Pattern::nan(model.ty), guess);
    for (i, x) in x.iter().enumerate() {
        let is_invalid = is_powr & (*x < 0.0);
        near.weight[i] = if is_edge(i) | is_invalid { f64::NAN } else { near.weight[i] };
        let pattern = Pattern::select(is_invalid, nan, patterns.get(i));
        patterns.set(i, Pattern::select(is_edge(i), Pattern::DOUBT, pattern));
    }
}
