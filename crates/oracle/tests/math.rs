//! Holds the verdicts of the math models, through filter and exact path, against MPFR.
#![cfg(all(unix, not(without_mpfr)))]

use fastrand::Rng;
use oracle::Type::{self, Double, Float, Half, Int};
use oracle::math::{Bound, Bounded, Flavour, Rounded, operations};
use oracle::model::{Arithmetic, Judge, Model, Operands, Results, Scratch, Tally};
use oracle::reference::Function::{self, *};
use oracle::simd;
use rug::Float as Big;
use rug::float::Round;
use rug::ops::Pow as _;

const FLUSHING: Arithmetic =
    Arithmetic { flushes: true, truncates: false, lacks_infinity_and_nan: false };
const TRUNCATING: Arithmetic = Arithmetic { flushes: false, truncates: true, ..FLUSHING };

fn tally(model: &dyn Model, types: [&[Type]; 2], operands: Operands, results: [u64; 2]) -> Tally {
    let (mut scratch, mut tally) = (Scratch::new(), Tally::default());
    (0..3).for_each(|k| scratch.operands[k].fill(operands[k]));
    let bytes = [0, 1]
        .map(|k| &bytemuck::bytes_of(&results[k])[..types[1].get(k).map_or(0, |ty| ty.bytes())]);
    let judge = Judge { model, operands: types[0], results: types[1], simd: simd::best() };
    judge.batch(&mut scratch, 0, &[Results { form: 0, times: 1, forms: 1, bytes }], &mut tally);
    tally
}

fn bits_of(types: &[Type], values: &[f64]) -> Operands {
    let bits = |ty: Type, value: f64| {
        if ty == Int { u64::from(value as i32 as u32) } else { ty.nearest(value) }
    };
    [0, 1, 2].map(|k| values.get(k).map_or(0, |value| bits(types[k], *value)))
}

fn bounded_tally(model: &Bounded, operands: &[f64], result: f64) -> Tally {
    let types = model.operands();
    tally(model, [&types, &[model.ty]], bits_of(&types, operands), [model.ty.nearest(result), 0])
}

fn allows(model: &Bounded, operands: &[f64], result: f64) -> bool {
    bounded_tally(model, operands, result).wrong == 0
}

fn rounds_to(model: &Rounded, operands: &[f64], results: &[f64]) -> bool {
    let [r, s, _] = bits_of(&model.results, results);
    tally(model, [&model.operands, &model.results], bits_of(&model.operands, operands), [r, s])
        .wrong
        == 0
}

fn big(value: f64) -> Big {
    Big::with_val(4400, value)
}

fn random(ty: Type, rng: &mut Rng) -> f64 {
    let bits = match rng.u8(..4) {
        0 => rng.u64(..) & ty.mask(),
        1 => rng.u64(..4 * ty.least_normal()) >> rng.u32(..ty.precision()),
        2 => ty.nearest(f64::from(rng.i32(-40..40)) / 4.0),
        _ => ty.nearest((rng.f64() - 0.5) * 2f64.powi(rng.i32(-12..12))),
    };
    Some(ty.value(bits)).filter(|value| value.is_finite() && *value != 0.0).unwrap_or(1.5)
}

/// Section 7.4, word for word.
fn is_within(ty: Type, exact: &Big, result: f64, ulps: f64) -> bool {
    let (greatest, two_to) = (ty.greatest_exponent() as i32, |exponent: i32| big(1.0) << exponent);
    let exponent = exact.get_exp().unwrap() - 1;
    let exponent = exponent - i32::from(*exact.as_abs() == two_to(exponent));
    let ulp = two_to(exponent.clamp(1 - greatest, greatest) + 1 - ty.precision() as i32);
    let result = match result.is_infinite() {
        true if exact.clone() * result.signum() >= two_to(greatest + 1) => return true,
        true => two_to(greatest + 1) * result.signum(),
        false => big(result),
    };
    let reach = ulp * ulps;
    result.clone() - &reach <= *exact && *exact <= result + reach
}

#[test]
fn bounds_are_judged_as_mpfr_judges_them() {
    type Exact = fn(Big, Big) -> Big;
    let functions: [(Function, f64, Exact); 8] = [
        (Exp, 3.0, |x, _| x.exp()),
        (Sin, 4.0, |x, _| x.sin()),
        (Cosh, 2.0, |x, _| x.cosh()),
        (Log, 3.0, |x, _| x.ln()),
        (Cbrt, 2.0, |x, _| x.cbrt()),
        (Pow, 16.0, |x, y| x.pow(y)),
        (Hypot, 4.0, |x, y| x.hypot(&y)),
        (Divide, 3.0, |x, y| x / y),
    ];
    let mut rng = Rng::with_seed(1);
    for ((function, ulps, exact), ty) in
        functions.into_iter().flat_map(|row| Type::FLOATS.map(|ty| (row, ty)))
    {
        let model = Bounded::new(ty, function, ulps);
        for _ in 0..150 {
            let operands = &[random(ty, &mut rng), random(ty, &mut rng)];
            let exact = exact(big(operands[0]), big(operands[1]));
            if !exact.is_normal() || (function == Pow && operands[0] == 1.0) {
                continue;
            }
            let (nearest, reach) = (ty.rank(ty.nearest(exact.to_f64())), ulps as i64);
            let steps =
                [reach / 2, reach - 1, reach, reach + 1, 2 * reach - 1, 2 * reach, 2 * reach + 1];
            for step in steps.into_iter().flat_map(|step| [step, -step]) {
                let result = ty.value(ty.with_rank(nearest.wrapping_add_signed(step) & ty.mask()));
                let expected = !result.is_nan() && is_within(ty, &exact, result, ulps);
                let found = allows(&model, &operands[..model.operands().len()], result);
                assert_eq!(found, expected, "{function:?}{operands:?} = {result:e} in {ty:?}");
            }
        }
    }
}

fn rounded(ty: Type, exact: &Big, round: Round) -> f64 {
    let greatest = ty.greatest_exponent() as i32;
    let (mut value, order) = Big::with_val_round(ty.precision(), exact, round);
    let value = match exact.get_exp() {
        Some(exponent) if exponent < 2 - greatest => {
            let units = exact.clone() << (greatest + ty.precision() as i32 - 2);
            let units = if round == Round::Zero { units.trunc() } else { units.round_even() };
            (units >> (greatest + ty.precision() as i32 - 2)).to_f64()
        }
        _ => {
            value.subnormalize_round(2 - greatest, order, round);
            value.to_f64()
        }
    };
    let most = ty.value(ty.infinity() - u64::from(round == Round::Zero));
    if value.abs() > ty.value(ty.infinity() - 1) { most.copysign(value) } else { value }
}

#[test]
fn correctly_rounded_results_are_those_of_mpfr() {
    type Exact = fn(Big, Big, Big) -> Big;
    let rows: [(fn() -> Rounded, Exact); 11] = [
        (operations::add, |x, y, _| x + y),
        (operations::subtract, |x, y, _| x - y),
        (operations::multiply, |x, y, _| x * y),
        (operations::fma, |x, y, z| x * y + z),
        (operations::divide, |x, y, _| x / y),
        (operations::sqrt, |x, _, _| x.sqrt()),
        (operations::fdim, |x, y, _| x.positive_diff(&y)),
        (operations::fmod, |x, y, _| x % y),
        (operations::remainder, |x, y, _| x.remainder(&y)),
        (operations::round, |x, _, _| x.round()),
        (operations::logb, |x, _, _| x.abs().log2().floor()),
    ];
    let mut rng = Rng::with_seed(2);
    for (index, (make, exact)) in rows.into_iter().enumerate() {
        let modes = Type::FLOATS.map(|ty| (ty, Arithmetic::default(), Round::Nearest));
        for (ty, arithmetic, round) in
            modes.into_iter().chain([Half, Float].map(|ty| (ty, TRUNCATING, Round::Zero)))
        {
            let model = make().of(ty, arithmetic);
            for _ in 0..300 {
                let [x, y, z] = [(); 3].map(|()| random(ty, &mut rng));
                let z =
                    if rng.bool() { z } else { ty.value(ty.nearest((-x * y).clamp(-6e4, 6e4))) };
                let operands = &[x, y, z][..model.operands.len()];
                let exact = exact(big(x), big(y), big(z));
                let right = rounded(ty, &exact, round);
                assert!(
                    rounds_to(&model, operands, &[right]),
                    "row {index} {operands:?} {ty:?} {round:?}"
                );
                // Only the first four must follow the default rounding.
                let nearest = (index >= 4).then(|| rounded(ty, &exact, Round::Nearest));
                for step in [-1, 1].into_iter().filter(|_| !right.is_nan()) {
                    let wrong = ty
                        .value(ty.with_rank(ty.rank(ty.nearest(right)).wrapping_add_signed(step)));
                    assert!(
                        nearest == Some(wrong) || !rounds_to(&model, operands, &[wrong]),
                        "row {index} {operands:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn remquo_gives_the_sign_and_seven_bits_of_the_quotient() {
    let mut rng = Rng::with_seed(3);
    for ty in Type::FLOATS {
        let model = operations::remquo().of(ty, Arithmetic::default());
        for _ in 0..1000 {
            let (x, y) = (random(ty, &mut rng), random(ty, &mut rng));
            let rest = big(x).remainder(&big(y));
            let quotient = ((big(x) - &rest) / y % 128i32).to_f64();
            assert!(rounds_to(&model, &[x, y], &[rest.to_f64(), quotient]), "{x} {y}");
            assert!(!rounds_to(&model, &[x, y], &[rest.to_f64(), quotient + 64.0]));
        }
        assert!(rounds_to(&model, &[1.0, 0.0], &[f64::NAN, 0.0]));
        assert!(!rounds_to(&model, &[1.0, 0.0], &[f64::NAN, 1.0]));
    }
}

/// Each was once judged wrongly by another suite.
#[test]
fn known_hard_values_are_judged_rightly() {
    const INFINITY: f64 = f64::INFINITY;
    let (plain, half) = (Arithmetic::default(), |bits: u64| Half.value(bits));
    let ldexp = operations::ldexp().of(Float, plain);
    assert!(rounds_to(&ldexp, &[Float.value(0x49B3_4A77), 2_147_483_207.0], &[INFINITY]));
    assert!(!rounds_to(&ldexp, &[Float.value(0x49B3_4A77), 2_147_483_207.0], &[0.0]));

    let tgamma = Bounded::new(Float, Tgamma, 16.0);
    assert!(allows(&tgamma, &[709.796875], INFINITY) && !allows(&tgamma, &[709.796875], f64::NAN));

    let root = f64::from_bits(0xD529_65FE_A53D_6E3D);
    let cbrt = Bounded::new(Double, Cbrt, 2.0).answer(bits_of(&[Double], &[-(2f64.powi(1019))]));
    assert!(cbrt.error([root.to_bits(), 0]).unwrap().0 < 0.5);

    let fma = operations::fma().of(Half, plain);
    let operands = [0x5BAB, 0x4CFD, 0x7701].map(half);
    assert!(rounds_to(&fma, &operands, &[33568.0]) && !rounds_to(&fma, &operands, &[33536.0]));
    let fma = operations::fma().of(Half, TRUNCATING);
    let operands = [half(0x8400), 1.0, half(0x7BFF)];
    assert!(
        rounds_to(&fma, &operands, &[half(0x7BFE)]) && !rounds_to(&fma, &operands, &[half(0x7BFF)])
    );

    assert!(allows(&Bounded::new(Half, Hypot, 2.0), &[-48864.0, 43648.0], INFINITY));
}

#[test]
fn prescribed_results_get_no_allowance() {
    let (infinity, nan) = (f64::INFINITY, f64::NAN);
    let rows: [(Function, Flavour, &[f64], f64); 16] = [
        (Exp, Flavour::Plain, &[-0.0], 1.0),
        (Exp, Flavour::Plain, &[-infinity], 0.0),
        (Sin, Flavour::Plain, &[-0.0], -0.0),
        (Sinpi, Flavour::Plain, &[-3.0], -0.0),
        (Cospi, Flavour::Plain, &[-1.5], 0.0),
        (Tanpi, Flavour::Plain, &[1.5], -infinity),
        (Log, Flavour::Plain, &[1.0], 0.0),
        (Atan2pi, Flavour::Plain, &[-infinity, -infinity], -0.75),
        (Hypot, Flavour::Plain, &[nan, -infinity], infinity),
        (Pow, Flavour::Plain, &[1.0, 7.5], 1.0),
        (Pow, Flavour::Plain, &[-1.0, infinity], 1.0),
        (Pow, Flavour::Pown, &[nan, 0.0], 1.0),
        (Pow, Flavour::Powr, &[-0.0, 3.0], 0.0),
        (Pow, Flavour::Powr, &[-2.0, 2.0], nan),
        (Rootn, Flavour::Plain, &[-0.0, -3.0], -infinity),
        (Rootn, Flavour::Plain, &[-8.0, 2.0], nan),
    ];
    for ((function, flavour, operands, right), ty) in
        rows.into_iter().flat_map(|row| Type::FLOATS.map(|ty| (row, ty)))
    {
        let model = Bounded { flavour, ..Bounded::new(ty, function, 4.0) };
        assert!(allows(&model, operands, right), "{function:?}{operands:?}");
        let beside =
            |step| ty.value(ty.with_rank(ty.rank(ty.nearest(right)).wrapping_add_signed(step)));
        for wrong in if right.is_nan() { [4.0, infinity] } else { [beside(-1), beside(1)] } {
            assert!(!allows(&model, operands, wrong), "{function:?}{operands:?} = {wrong}");
        }
    }
}

#[test]
fn only_a_flushing_device_may_flush_and_only_subnormals() {
    let (exp, tiny) = (Bounded::new(Float, Exp, 3.0), Float.value(5));
    let flushing = Bounded { flushes: true, ..exp };
    assert!(!allows(&exp, &[-90.0], 0.0) && allows(&flushing, &[-90.0], -0.0));
    assert!(!allows(&flushing, &[-87.3], 0.0) && !allows(&flushing, &[-90.0], tiny));
    assert!(!allows(&flushing, &[f64::NEG_INFINITY], -0.0));

    // Both results come from one choice of flushing.
    let frexp = operations::frexp().of(Float, FLUSHING);
    assert!(
        rounds_to(&frexp, &[tiny], &[0.625, -146.0]) && rounds_to(&frexp, &[tiny], &[0.0, 0.0])
    );
    assert!(!rounds_to(&frexp, &[tiny], &[0.625, 0.0]));
}

#[test]
fn relaxed_bounds_follow_the_operand() {
    let relaxed =
        |function, bound| Bounded { bound, is_relaxed: true, ..Bounded::new(Float, function, 3.0) };
    let exp = relaxed(Exp, Bound { grows: true, ..Bound::ulps(3.0) });
    let off = |x: f64, ulps: u64| Float.value(Float.nearest(x.exp()) + ulps);
    assert!(allows(&exp, &[10.0], off(10.0, 22)) && !allows(&exp, &[10.0], off(10.0, 24)));
    assert!(!allows(&exp, &[0.25], off(0.25, 4)));

    let sin = relaxed(
        Sin,
        Bound { absolute: Some((1.0 / 2048.0, [-3.0, 3.0])), domain: [0.0, 3.0], ..exp.bound },
    );
    assert!(allows(&sin, &[0.0], 1.0 / 2048.0) && !allows(&sin, &[1e-9], -1.0 / 2048.0));
    assert_eq!(bounded_tally(&sin, &[4.0], 77.0), Tally::default());
}

#[test]
fn a_quotient_may_overflow_as_the_default_rounding_does() {
    let divide = Bounded::new(Half, Divide, 1.0);
    assert!(!allows(&divide, &[65504.0, -0.5], -65504.0));
    assert!(allows(&Bounded { truncates: true, ..divide }, &[65504.0, -0.5], -65504.0));
    assert!(!allows(&Bounded { truncates: true, ..divide }, &[65504.0, -0.5], 65504.0));
}

#[test]
fn without_infinities_an_overflow_toward_zero_is_not_judged() {
    let add = Box::new(operations::add().of(Half, TRUNCATING));
    let add = oracle::model::finite_only(add, &[Half; 2], &[Half], |_| true);
    assert!(add.answer([0x7BFF, 0x7BFF, 0]).is_undefined());
}

#[test]
fn a_nan_from_lgamma_is_unusual() {
    for ty in Type::FLOATS {
        let model = operations::lgamma().of(ty, Arithmetic::default());
        let unusual = |r| tally(&model, [&[ty], &[ty]], [ty.nearest(7.5), 0, 0], [r, 0]).unusual;
        assert_eq!([ty.quiet_nan(), ty.infinity() - 1, 0].map(unusual), [1, 0, 0]);
    }
}

#[test]
fn a_double_that_overflows_early_is_only_unusual() {
    let tally = bounded_tally(&Bounded::new(Double, Hypot, 4.0), &[f64::MAX, 1.0], f64::INFINITY);
    assert_eq!((tally.wrong, tally.unusual), (0, 1));
}

#[test]
fn the_worst_error_is_kept_with_its_input() {
    let result = Float.value(Float.nearest(2f64.exp()) + 2);
    let tally = bounded_tally(&Bounded::new(Float, Exp, 3.0), &[2.0], result);
    let worst: Vec<_> = tally.worst.iter().filter(|worst| worst.share > 0.0).collect();
    assert!(worst.len() == 1 && worst[0].operands[0] == Float.nearest(2.0));
    assert!((0.5..0.84).contains(&worst[0].share));
}
