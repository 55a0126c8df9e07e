//! Holds the models of the common and geometric functions, and of contraction, to MPFR.
#![cfg(all(unix, not(without_mpfr)))]

use oracle::contraction::{Negated, multiply_add};
use oracle::geometric::{Component, Function, Norm, Overload};
use oracle::model::{
    Answer, Arithmetic, BATCH, Guess, Model, Near, Operands, Pattern, Profile, Span,
};
use oracle::reference::Real;
use oracle::{Type, common, simd};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rug::Float;

/// Enough for any sum of products of doubles to be exact.
const EXACT: u32 = 4400;

fn big(value: f64) -> Float {
    Float::with_val(EXACT, value)
}

/// Bits that are special, ordinary, alike in scale or wholly random.
fn values<const N: usize>(ty: Type, rng: &mut TestRng) -> [u64; N] {
    let (kind, shared, normal) = (rng.next_u32() % 5, rng.next_u64(), ty.least_normal());
    let specials = [
        0,
        1,
        normal - 1,
        normal,
        ty.nearest(1.0),
        ty.infinity() - 1,
        ty.infinity(),
        ty.quiet_nan(),
    ];
    [0; N].map(|_| {
        let bits = rng.next_u64() & ty.mask();
        match kind {
            0 => specials[bits as usize % 8] | bits & ty.sign_bit(),
            1 => ty.nearest(f64::from(rng.next_u32()) / f64::from(u32::MAX)),
            2 => shared & ty.mask() ^ bits & (ty.sign_bit() | (4 * normal - 1)),
            3 => shared & ty.mask() ^ bits & 7,
            _ => bits,
        }
    })
}

fn samples<const N: usize>(ty: Type, count: usize) -> impl Iterator<Item = [u64; N]> {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    (0..count).map(move |_| values(ty, &mut rng))
}

fn profile(flushes: bool, truncates: bool) -> Profile {
    let narrow = Arithmetic { flushes, truncates, lacks_infinity_and_nan: false };
    Profile { is_embedded: truncates, half: narrow, float: narrow, ..Profile::default() }
}

fn allows(answer: &Answer, ty: Type, bits: u64) -> bool {
    answer.objection(&[ty], [bits, 0]).is_none()
}

/// Rounds once, by counting in the value's own ulps.
fn rounded(ty: Type, value: &Float, truncates: bool) -> f64 {
    let Some(exponent) = value.get_exp() else { return value.to_f64() };
    let ulp = exponent.max(2 - ty.greatest_exponent() as i32) - ty.precision() as i32;
    let ulps = value.clone() >> ulp;
    let result = (if truncates { ulps.trunc() } else { ulps.round_even() } << ulp).to_f64();
    let greatest = ty.value(ty.infinity() - 1);
    match result.abs() > greatest {
        true => if truncates { greatest } else { f64::INFINITY }.copysign(result),
        false => result,
    }
}

#[test]
fn a_product_and_a_sum_round_as_in_mpfr() {
    use Type::*;
    for (ty, truncates) in
        [(Half, false), (Half, true), (Float, false), (Float, true), (Double, false)]
    {
        let negated = Negated { product: true, addend: false, result: true };
        let [off, on] =
            [false, true].map(|fuses| multiply_add(ty, &profile(false, truncates), negated, fuses));
        for (index, mut operands) in samples::<3>(ty, 20_000).enumerate() {
            if index % 2 == 0 {
                operands[2] = ty.nearest(ty.value(operands[0]) * ty.value(operands[1]));
            }
            let [x, y, z] = operands.map(|bits| big(ty.value(bits)));
            let product = x * y;
            let results = [big(rounded(ty, &product, truncates)), product].map(|product| {
                let result = ty.nearest(-rounded(ty, &(z.clone() - product), truncates));
                Answer::of(Span::value(ty, result)).outcomes[0]
            });
            let (off, on) = (off.answer(operands), on.answer(operands).outcomes);
            assert!(results.iter().all(|result| on.contains(result)), "{ty:?} {operands:x?}");
            assert_eq!(off.outcomes[0], results[0], "{ty:?} {operands:x?}");
            if ty == Half {
                assert_eq!(off.customary, Some(results[0][0]));
            } else if truncates && off.outcomes[0][0].contains(ty, ty.sign_bit()) {
                // The profile is the embedded one.
                assert!(allows(&off, ty, 0));
            } else if !allows(&off, ty, 0) {
                assert_eq!(off.outcomes.len(), 1);
                assert!(truncates || on.iter().all(|outcome| results.contains(outcome)));
            }
        }
    }
}

#[test]
fn norms_and_their_quotients_agree_with_mpfr() {
    let assert_close = |real: Real, exact: Float| {
        let error = ((big(real.high) + real.low) << real.scale) - &exact;
        assert!(error.abs() <= exact.abs() >> 98u32, "{real:?}");
    };
    for ty in Type::FLOATS {
        for bits in samples::<4>(ty, 3000).filter(|bits| bits.iter().all(|x| ty.is_finite(*x))) {
            let [a, b, c, d] = bits.map(|bits| ty.value(bits));
            let distance = (big(a) - b).hypot(&(big(c) - d));
            assert_close(Norm::of(&[Component(a, b), Component(c, d)]).0, distance);
            let length = big(a).hypot(&big(b)).hypot(&big(c)).hypot(&big(d));
            let norm = Norm::of(&[a, b, c, d].map(|x| Component(x, 0.0)));
            if !length.is_zero() {
                assert_close(norm.dividing(b), big(b) / &length);
            }
            assert_close(norm.0, length);
        }
    }
}

/// The result may be a little less than `tolerance` from `exact`, but not a little more.
fn assert_reach(answer: &Answer, ty: Type, exact: &Float, tolerance: f64) {
    for sign in [-1.0, 1.0] {
        for share in [0.0, 0.5, 0.99, 1.01, 1.5] {
            let result = rounded(ty, &(big(sign * share * tolerance) + exact), false);
            let error = (big(result) - exact).abs().to_f64() / tolerance;
            if (error - 1.0).abs() > 0.005 {
                assert_eq!(
                    allows(answer, ty, ty.nearest(result)),
                    error < 1.0,
                    "{answer:?} {error}"
                );
            }
        }
    }
}

#[test]
fn absolute_bounds_reach_as_far_as_the_specification_says() {
    let (full, mut judged) = (Profile::default(), 0);
    for (ty, epsilon) in [(Type::Half, -10), (Type::Float, -23), (Type::Double, -23)] {
        let is_ordinary = |bits: &u64| (0.25..30.0).contains(&ty.value(*bits).abs());
        for bits in samples::<8>(ty, 8000).filter(|bits| bits.iter().all(is_ordinary)) {
            let (p, q) = ([bits[0], bits[1], bits[2], 0], [bits[4], bits[5], bits[6], 0]);
            let greatest = p.iter().chain(&q).map(|x| ty.value(*x).abs()).fold(0.0, f64::max);
            let unit = greatest * greatest * 2f64.powi(epsilon);
            let term = |j: usize, k: usize| big(ty.value(p[j])) * ty.value(q[k]);
            let answers = |function| Overload { function, ty, width: 3 }.answers(&full, p, q);
            assert_reach(
                &answers(Function::Dot)[0],
                ty,
                &(term(0, 0) + term(1, 1) + term(2, 2)),
                5.0 * unit,
            );
            assert_reach(&answers(Function::Cross)[1], ty, &(term(2, 0) - term(0, 2)), 3.0 * unit);
            judged += 1;
        }
    }
    assert!(judged > 300);

    let ty = Type::Float;
    for bits in samples::<3>(ty, 3000).filter(|bits| bits.iter().all(|x| *x <= ty.nearest(1.0))) {
        let [x, y, z] = bits.map(|bits| big(ty.value(bits)));
        assert_reach(&common::mix(ty, &full).answer(bits), ty, &((y.clone() - &x) * &z + &x), 1e-3);
        if x < y {
            let t = ((z - &x) / (y - &x)).clamp(&0, &1);
            let exact = t.clone().square() * (big(3.0) - t * 2u32);
            assert_reach(&common::smoothstep(ty, &full).answer(bits), ty, &exact, 1e-5);
        }
    }
}

#[test]
fn plain_arithmetic_passes_dot_at_every_scale() {
    for flushes in [false, true] {
        let kept = |x: f32| if flushes && x.is_subnormal() { 0.0 } else { x };
        let overload = Overload { function: Function::Dot, ty: Type::Float, width: 4 };
        for [a, b, c, d, e, f, g, h] in samples::<8>(Type::Float, 50_000) {
            let (p, q) = ([a, b, c, d], [e, f, g, h]);
            let value = |bits: u64| kept(f32::from_bits(bits as u32));
            let dot = (0..4).fold(0.0, |sum, k| kept(sum + kept(value(p[k]) * value(q[k]))));
            let [answer, ..] = overload.answers(&profile(flushes, false), p, q);
            assert!(allows(&answer, Type::Float, dot.to_bits().into()), "{p:x?} {q:x?}");
        }
    }
}

#[test]
fn prescribed_results_are_the_only_ones() {
    let (ty, full, flushing) = (Type::Float, Profile::default(), profile(true, false));
    let passing = |answer: &Answer| -> Vec<f64> {
        let tried = [-1.0, -0.0, 0.0, 1e-40, 1.0, 2.0];
        tried.into_iter().filter(|x| allows(answer, ty, ty.nearest(*x))).collect()
    };
    let common = |model: fn(Type, &Profile) -> Box<dyn Model>, profile, operands: [f64; 3]| {
        format!("{:?}", passing(&model(ty, profile).answer(operands.map(|x| ty.nearest(x)))))
    };
    assert_eq!(common(common::clamp, &full, [f64::NAN, 1.0, 2.0]), "[1.0]");
    assert_eq!(common(common::max, &full, [-0.0, 0.0, 0.0]), "[-0.0, 0.0]");
    assert_eq!(common(common::max, &full, [-0.0, -1.0, 0.0]), "[-0.0]");
    assert_eq!(common(common::min, &flushing, [1e-40, 1.0, 0.0]), "[-0.0, 0.0, 1e-40]");
    assert_eq!(common(common::step, &full, [1.0, f64::NAN, 0.0]), "[1.0]");
    assert_eq!(common(common::sign, &full, [-0.0; 3]), "[-0.0]");
    assert!(common::clamp(ty, &full).answer([0, 2, 1]).is_undefined());

    let normalize = |function, p: [f64; 2]| {
        let p = [p[0], p[1], 0.0, 0.0].map(|x| ty.nearest(x));
        format!("{:?}", passing(&Overload { function, ty, width: 2 }.answers(&full, p, [0; 4])[0]))
    };
    assert_eq!(normalize(Function::Normalize, [-0.0, 0.0]), "[-0.0]");
    assert_eq!(normalize(Function::Normalize, [f64::NEG_INFINITY, 3e38]), "[-1.0]");
    assert_eq!(normalize(Function::Normalize, [1.0, f64::NAN]), "[]");
    assert_eq!(normalize(Function::Normalize, [1e-40, 0.0]), "[1.0]");
    assert_eq!(normalize(Function::FastNormalize, [1e-40, 0.0]), "[1e-40, 1.0]");
}

/// Tries the guesses themselves, and both sides of each end of what the exact path allows.
fn assert_filter_is_sound(model: &dyn Model, ty: Type, inputs: &[Operands]) {
    for (_, simd) in simd::available() {
        let columns = [0, 1, 2].map(|k| std::array::from_fn(|i| inputs[i][k]));
        let mut guesses: [Guess; 2] = Default::default();
        model.guess(simd, &columns, &mut guesses);
        let Guess { patterns, has_others, others, has_near, near } = &guesses[0];
        for (i, operands) in inputs.iter().enumerate() {
            let answer = model.answer(*operands);
            let is_judged = !answer.is_undefined() || answer.customary.is_some();
            assert!(!is_judged || patterns.get(i) != Pattern::UNDEFINED, "{ty:?} {operands:x?}");
            let mut results = vec![patterns.get(i).bits, others.get(i).bits, ty.quiet_nan()];
            for span in answer.outcomes.iter().map(|[span, _]| *span).chain(answer.customary) {
                if let Span::Between(least, greatest) = span {
                    results.extend(
                        [ty.rank(least) - 1, ty.rank(greatest) + 1].map(|rank| ty.with_rank(rank)),
                    );
                }
            }
            for result in results.into_iter().flat_map(|bits| [bits, bits ^ ty.sign_bit()]) {
                let share = ((ty.value(result) - near.high[i]) * near.weight[i]).abs();
                let is_accepted = patterns.get(i).accepts(result)
                    || *has_others && others.get(i).accepts(result)
                    || *has_near && share <= 1.0 - Near::MARGIN;
                let is_usual = answer.customary.is_none_or(|span| span.contains(ty, result));
                let is_fine = allows(&answer, ty, result) && is_usual;
                assert!(!is_accepted || is_fine, "{ty:?} {operands:x?} {result:x} {answer:x?}");
            }
        }
    }
}

#[test]
fn filters_accept_nothing_that_the_exact_path_refuses() {
    use common::*;
    for ty in Type::FLOATS {
        let inputs: Vec<Operands> = samples(ty, 12 * BATCH).collect();
        for profile in [profile(false, false), profile(true, false), profile(true, true)] {
            let negated = Negated { addend: true, ..Negated::default() };
            let sums = [false, true].map(|fuses| multiply_add(ty, &profile, negated, fuses));
            let models =
                [clamp, max, min, step, sign, mix, smoothstep].map(|model| model(ty, &profile));
            for model in models.iter().chain(&sums) {
                inputs.chunks(BATCH).for_each(|batch| assert_filter_is_sound(&**model, ty, batch));
            }
        }
    }
}

#[test]
fn a_flushing_device_is_remarked_on_unless_opposite_terms_sum_to_plus_zero() {
    let ty = Type::Float;
    let model = multiply_add(ty, &profile(true, false), Negated::default(), false);
    let answer = |operands: [f64; 3]| model.answer(operands.map(|x| ty.nearest(x)));
    for operands in [[1e-40, 1e30, -0.0], [-1e-20, 1e-20, 0.0]] {
        let answer = answer(operands);
        assert!(allows(&answer, ty, ty.sign_bit()));
        assert_eq!(answer.customary, Some(Span::bits(0)));
    }
    assert_eq!(answer([1e-40, 1e30, 1.0]).customary, None);
}
