//! The filter of a [`Bounded`] rule: turns a reference's approximations into guesses.

use super::{Bound, Bounded, Flavour, decode};
use crate::Type;
use crate::reference::{Function, narrow, wide};
use crate::rule::{BATCH, Column, Guess, Near, Pattern};
use crate::simd::{Simd, vectorised};

pub(super) fn guess(rule: &Bounded, simd: Simd, operands: &[Column; 3], guesses: &mut [Guess; 2]) {
    let (mut x, mut y) = ([0.0; BATCH], None);
    vectorised(
        simd,
        #[inline(always)]
        || {
            decode(rule.ty, &operands[0], &mut x);
            if let Some(ty) = rule.second_operand() {
                decode(ty, &operands[1], y.insert([0.0; BATCH]));
            }
        },
    );
    let (x, y) = (&x, y.as_ref().unwrap_or(&x));
    let ulps = rule.customary_ulps.unwrap_or(rule.bound.ulps);
    for (function, guess) in [rule.function].into_iter().chain(rule.second).zip(guesses) {
        (guess.has_near, guess.near.is_limit) = (true, false);
        if rule.ty == Type::Double {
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
                || weigh(rule, ulps, guess),
            );
        }
        vectorised(
            simd,
            #[inline(always)]
            || {
                if rule.bound != Bound::ulps(rule.bound.ulps) {
                    weigh_by_operand(rule, x, y, guess);
                }
                leave_edges(rule, x, y, guess);
            },
        );
    }
}

#[inline(always)]
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[inline(always)]
fn weigh(rule: &Bounded, ulps: f64, Guess { patterns, near, .. }: &mut Guess) {
    let (ty, greatest) = (rule.ty, rule.ty.greatest_exponent());
    let (least_normal, last_binade) = (power_of_two(1 - greatest), power_of_two(greatest));
    let per_binade = power_of_two(i64::from(ty.precision()) - 1) / ulps;
    let flushed_below =
        if rule.flushes { least_normal * (1.0 - 2.0 * narrow::FILTER_ERROR) } else { 0.0 };
    let (sign_shift, mask, infinity) = (64 - ty.bits(), ty.mask(), ty.infinity());
    let (sign_bit, nan, zero) = (ty.sign_bit(), Pattern::nan(ty), Pattern::either_zero(ty));
    for i in 0..BATCH {
        let value = near.high[i];
        // Near a power of two the true value may lie on either side: take the smaller ulp.
        let least = value.abs() * (1.0 - 2.0 * narrow::FILTER_ERROR);
        let clamped = if least > least_normal { least } else { least_normal };
        let clamped = if clamped < last_binade { clamped } else { last_binade };
        let per_value =
            f64::from_bits(2 * 1f64.to_bits() - (clamped.to_bits() & f64::INFINITY.to_bits()));
        // An infinite or NaN value spoils the share by itself, and a declined one is too far off.
        near.weight[i] = if value == 0.0 { f64::NAN } else { per_value * per_binade };

        let sign = (value.to_bits() >> sign_shift) & sign_bit;
        let overflows = (least >= 2.0 * last_binade) & (value != narrow::DECLINED);
        let pattern = Pattern::select(value.abs() < flushed_below, zero, Pattern::DOUBT);
        let pattern = Pattern::select(value == 0.0, Pattern { bits: sign, care: mask }, pattern);
        let pattern =
            Pattern::select(overflows, Pattern { bits: sign | infinity, care: mask }, pattern);
        patterns.set(i, Pattern::select(value.is_nan(), nan, pattern));
    }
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
fn weigh_by_operand(rule: &Bounded, x: &Column<f64>, y: &Column<f64>, guess: &mut Guess) {
    let (bound, Guess { patterns, near, .. }) = (rule.bound, guess);
    let outside = if rule.customary_limit.is_some() { Pattern::DOUBT } else { Pattern::UNDEFINED };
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
    if let Some(limit) = rule.customary_limit.filter(|_| is_all_outside) {
        near.high.fill(0.0);
        near.weight.fill((1.0 - Near::MARGIN) / limit.next_down());
        near.is_limit = true;
    }
}

/// The references know nothing of edge cases, so those go to the exact path.
#[inline(always)]
fn leave_edges(rule: &Bounded, x: &Column<f64>, y: &Column<f64>, guess: &mut Guess) {
    let (is_power, is_powr) = (rule.function == Function::Pow, rule.flavour == Flavour::Powr);
    let is_special = |value: f64| (value == 0.0) | value.is_infinite();
    let is_edge = |i: usize| is_special(x[i]) | is_special(y[i]) | (is_power & (x[i] == 1.0));
    if !(0..BATCH).fold(is_powr, |any, i| any | is_edge(i)) {
        return;
    }
    let (nan, Guess { patterns, near, .. }) = (Pattern::nan(rule.ty), guess);
    for (i, x) in x.iter().enumerate() {
        let is_invalid = is_powr & (*x < 0.0);
        near.weight[i] = if is_edge(i) | is_invalid { f64::NAN } else { near.weight[i] };
        let pattern = Pattern::select(is_invalid, nan, patterns.get(i));
        patterns.set(i, Pattern::select(is_edge(i), Pattern::DOUBT, pattern));
    }
}
