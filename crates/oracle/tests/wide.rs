//! The references for `double`, against MPFR. `CLPROOF_WIDE_SAMPLES` sets the size of the sample.
#![cfg(all(unix, not(without_mpfr)))]

use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2};

use fastrand::Rng;
use oracle::reference::wide::{FILTER_ERROR, Reals, approximate, exact};
use oracle::reference::{Function, Function::*, Real};
use oracle::simd;
use rug::Float;
use rug::float::Constant;
use rug::ops::Pow as _;

const PRECISION: u32 = 320;

/// Shows the remainder of any result, such as that of cos(2^-1074) or hypot(2^1023, 2^-1074).
const REMAINDER_PRECISION: u32 = 4400;

/// MPFR's functions of multiples of π are too new, so their exact values are made here.
fn sinpi(x: Float) -> Float {
    let precision = x.prec();
    let x = x % 2u32;
    if x.is_integer() {
        return Float::new(precision).copysign(&x);
    }
    let whole = x.clone().round();
    let sine = ((x - &whole) * Float::with_val(precision, Constant::Pi)).sin();
    if whole.to_f64() % 2.0 == 0.0 { sine } else { -sine }
}

fn cospi(x: Float) -> Float {
    let cosine = sinpi(x % 2u32 + 0.5);
    if cosine.is_zero() { cosine.abs() } else { cosine }
}

fn mpfr(function: Function, x: f64, y: f64, precision: u32) -> Float {
    let (a, b) = (Float::with_val(precision, x), Float::with_val(precision, y));
    let pi = Float::with_val(precision, Constant::Pi);
    match function {
        Acos => a.acos(),
        Acosh => a.acosh(),
        Acospi => a.acos() / pi,
        Asin => a.asin(),
        Asinh => a.asinh(),
        Asinpi => a.asin() / pi,
        Atan => a.atan(),
        Atanh => a.atanh(),
        Atanpi => a.atan() / pi,
        Cbrt => a.cbrt(),
        Cos => a.cos(),
        Cosh => a.cosh(),
        Cospi => cospi(a),
        Degrees => a * 180 / pi,
        Erf => a.erf(),
        Erfc => a.erfc(),
        Exp => a.exp(),
        Exp2 => a.exp2(),
        Exp10 => a.exp10(),
        Expm1 => a.exp_m1(),
        Log => a.ln(),
        Log2 => a.log2(),
        Log10 => a.log10(),
        Log1p => a.ln_1p(),
        Radians => a * pi / 180,
        Reciprocal => a.recip(),
        Rsqrt => a.sqrt().recip(),
        Sin => a.sin(),
        Sinh => a.sinh(),
        Sinpi => sinpi(a),
        Sqrt => a.sqrt(),
        Tan => a.tan(),
        Tanh => a.tanh(),
        Tanpi if (x % 0.5).abs() == 0.25 => {
            Float::with_val(precision, (sinpi(a.clone()) / cospi(a)).round())
        }
        Tanpi => sinpi(a.clone()) / cospi(a),
        Tgamma => a.gamma(),
        Atan2 => a.atan2(&b),
        Atan2pi => a.atan2(&b) / pi,
        Divide => a / b,
        Hypot => a.hypot(&b),
        Pow => a.pow(b),
        Rootn if y == 0.0 => Float::with_val(precision, f64::NAN),
        Rootn if y.abs() < 100.0 && y > 0.0 => a.root(y as u32),
        Rootn if y.abs() < 100.0 => a.root(-y as u32).recip(),
        Rootn if y % 2.0 == 0.0 && x < 0.0 => Float::with_val(precision, f64::NAN),
        Rootn => {
            let root = a.abs().pow(Float::with_val(precision + 64, y).recip());
            if y % 2.0 == 0.0 { root } else { root * x.signum() }
        }
    }
}

/// The true value, with operands held back from where MPFR's own exponents run out.
fn truth(function: Function, x: f64, y: f64, precision: u32) -> Float {
    let value = mpfr(function, x, y, precision);
    let is_regular = |operand: f64| operand.is_finite() && operand != 0.0;
    let can_saturate = matches!(function, Cosh | Erfc | Exp | Exp2 | Exp10 | Expm1 | Sinh | Tgamma);
    if !(is_regular(x) && (can_saturate || function == Pow && is_regular(y))) {
        return value;
    }
    let unit = Float::with_val(precision, 1).copysign(&value);
    match (value.is_infinite(), value.is_zero()) {
        (true, _) => unit << 5000,
        (_, true) => unit >> 5000,
        _ => value,
    }
}

fn scaled(value: f64, scale: i32) -> Float {
    Float::with_val(PRECISION, value) << scale
}

/// The relative error; infinite where the contract of `Real` is broken.
fn error(real: Real, truth: &Float) -> f64 {
    let verdict = |holds: bool| if holds { 0.0 } else { f64::INFINITY };
    if truth.is_nan() {
        return verdict(real.high.is_nan());
    }
    if !truth.is_normal() {
        return verdict(real.high.to_bits() == truth.to_f64().to_bits() && real.low == 0.0);
    }
    let ulp = real.high.abs().next_up() - real.high.abs();
    if !real.high.is_finite() || real.high == 0.0 || real.low.abs() * 2.0 > ulp {
        return f64::INFINITY;
    }
    let value = scaled(real.high, real.scale) + scaled(real.low, real.scale);
    let side = |value: &Float| match value.get_exp() {
        Some(1101..) => 1,
        Some(..=-1200) => -1,
        _ => 0,
    };
    if side(truth) != 0 && side(truth) == side(&value) {
        return verdict(truth.is_sign_negative() == value.is_sign_negative());
    }
    ((value - truth) / truth).to_f64().abs()
}

fn with_signs(magnitudes: impl IntoIterator<Item = f64>) -> Vec<f64> {
    magnitudes.into_iter().flat_map(|x| [x, -x]).collect()
}

fn two_to(power: i32) -> f64 {
    scaled(1.0, power).to_f64()
}

/// The multiple of 2^exponent, in 53 bits, that is nearest to a multiple of π/2.
fn near_quarter_turn(exponent: i32) -> f64 {
    let quarter_turns = (Float::with_val(1400, Constant::Pi).recip() << (exponent + 1)).fract();
    // The denominators of the continued fraction.
    let (mut rest, mut before, mut last) = (quarter_turns, 0.0, 1.0);
    loop {
        rest = rest.fract().recip();
        let next = rest.clone().floor().to_f64() * last + before;
        if next >= two_to(53) {
            return last * two_to(exponent);
        }
        (before, last) = (last, next);
    }
}

fn edges(function: Function) -> Vec<(f64, f64)> {
    let limits = [0.0, 5e-324, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN];
    let plain = [0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 8.0, 1e-300, 1f64.next_up(), 1f64.next_down()];
    let few = with_signs(limits.into_iter().chain(plain));
    if Function::BINARY.contains(&function) {
        let roots = with_signs([0.0, 1.0, 2.0, 3.0, 1074.0, 2147483647.0]);
        let second = if function == Rootn { &roots } else { &few };
        return few.iter().flat_map(|&x| second.iter().map(move |&y| (x, y))).collect();
    }
    let powers =
        [-600, -107, -106, -81, -55, -54, -53, -52, -41, -36, -35, -26, 5, 40, 52, 53, 60, 1019];
    // The last is the double nearest to a multiple of π/2.
    let places =
        [0.75, 2.5, 5.0, 10.0, 23.0, 27.0, 100.0, 171.5, 1e22, 6381956970095103.0 * two_to(797)];
    let centres = powers.map(two_to).into_iter().chain(places);
    let more = with_signs(centres.flat_map(|x| [x.next_down(), x, x.next_up()]));
    let exponents = (-52..971).step_by(3).filter(|_| matches!(function, Cos | Sin | Tan));
    few.into_iter().chain(more).chain(exponents.map(near_quarter_turn)).map(|x| (x, 0.0)).collect()
}

fn operand(rng: &mut Rng) -> f64 {
    let near =
        |rng: &mut Rng, centre: f64| centre * (1.0 + (rng.f64() - 0.5) * two_to(-rng.i32(0..54)));
    let magnitude = match rng.u32(0..12) {
        0 | 1 => f64::from_bits(rng.u64(..)),
        2 => f64::from_bits(rng.u64(..) >> rng.u32(12..64)),
        3 => rng.f64(),
        4 | 5 => rng.f64() * two_to(rng.i32(-10..11)),
        6 => (1.0 + rng.f64()) * two_to(rng.i32(-120..70)),
        7 => near(rng, 1.0),
        8 => FRAC_PI_2 * (rng.u64(..) >> rng.u32(10..64)) as f64,
        9 => {
            let quarters = rng.u32(1..800) >> rng.u32(0..6);
            near(rng, f64::from(quarters) / 4.0)
        }
        10 => f64::from(rng.u32(1..4096)) * two_to(-rng.i32(0..13)),
        _ => (1010.0 + 80.0 * rng.f64()) * [1.0, LN_2, LOG10_2, 0.025, 0.168][rng.usize(0..5)],
    };
    if rng.bool() { magnitude } else { -magnitude }
}

fn operands(function: Function, rng: &mut Rng) -> (f64, f64) {
    let x = operand(rng);
    match (function, rng.u32(0..4)) {
        (Rootn, _) => (x, f64::from(rng.i32(..) >> rng.u32(0..32))),
        (Pow, 0 | 1) => (x.abs(), (rng.f64() * 2300.0 - 1200.0) / x.abs().log2()),
        (Pow, 2) => (x, ((rng.f64() * 2300.0 - 1200.0) / x.abs().log2()).round()),
        (_, 0 | 1) => (x, x * (rng.f64() - 0.5) * two_to(rng.i32(-4..8))),
        _ => (x, operand(rng)),
    }
}

fn sample(function: Function, default_size: usize) -> Vec<(f64, f64)> {
    let size =
        std::env::var("CLPROOF_WIDE_SAMPLES").map_or(default_size, |size| size.parse().unwrap());
    let mut rng = Rng::with_seed(function as u64);
    edges(function).into_iter().chain((0..size).map(|_| operands(function, &mut rng))).collect()
}

/// Runs `check` on every function, prints its worst error, and fails on those past `bound`.
fn hold_to(bound: f64, check: impl Fn(Function) -> Vec<(f64, (f64, f64), Real)>) {
    let mut failed = Vec::new();
    for function in Function::UNARY.into_iter().chain(Function::BINARY) {
        let worst = check(function).into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        let (error, operands, real) = worst.unwrap();
        println!("{function:?}: 2^{:.1} at {operands:?}: {real:?}", error.log2());
        if error.is_nan() || error > bound {
            failed.push(function);
        }
    }
    assert_eq!(failed, []);
}

/// Whether `low` has the sign of the remainder, wherever that is too small for the error to show it.
fn has_remainder_sign(function: Function, x: f64, y: f64, real: Real) -> bool {
    let high = scaled(real.high, real.scale);
    let is_double = high.is_normal() && high == high.to_f64();
    if !is_double || (real.low / real.high).abs() > two_to(-90) {
        return true;
    }
    // On the way to a limit the remainder keeps its sign, but soon outruns any precision.
    let is_flat = matches!((function, x < 0.0), (Erf | Tanh, _) | (Erfc | Expm1, true));
    let x = if is_flat && x.is_finite() { x.clamp(-10.0, 10.0) } else { x };
    let rough = truth(function, x, y, PRECISION) - &high;
    let is_clear = (rough.clone() / &high).to_f64().abs() > two_to(-250);
    let remainder =
        if is_clear { rough } else { truth(function, x, y, REMAINDER_PRECISION) - high };
    remainder.cmp0() == real.low.partial_cmp(&0.0)
}

#[test]
fn exact_agrees_with_mpfr() {
    hold_to(two_to(-100), |function| {
        let judge = |(x, y)| {
            let (real, truth) = (exact(function, x, y), truth(function, x, y, PRECISION));
            let is_signed = has_remainder_sign(function, x, y, real);
            (if is_signed { error(real, &truth) } else { f64::INFINITY }, (x, y), real)
        };
        sample(function, 500).into_iter().map(judge).collect()
    });
}

#[test]
fn every_form_of_the_filter_is_within_its_error_and_declines_nothing() {
    hold_to(FILTER_ERROR, |function| {
        let is_used = |operand: f64| operand != 0.0 && !operand.is_infinite();
        let is_unary = Function::UNARY.contains(&function);
        let all = sample(function, 4000);
        let (x, y): (Vec<f64>, Vec<f64>) = all.iter().copied().unzip();
        let truths: Vec<Float> = all.iter().map(|&(x, y)| truth(function, x, y, 160)).collect();
        let mut errors = Vec::new();
        for (form, simd) in simd::available() {
            let (mut high, mut low, mut scale) = (x.clone(), x.clone(), vec![i64::MAX; x.len()]);
            let values = Reals { high: &mut high, low: &mut low, scale: &mut scale };
            approximate(simd, function, &x, &y, values);
            for (i, &(x, y)) in all.iter().enumerate() {
                if is_used(x) && (is_unary || is_used(y)) && !(function == Pow && x == 1.0) {
                    let is_formed = !low[i].is_nan() && scale[i].abs() <= 2000;
                    assert!(
                        is_formed,
                        "{form} {function:?}({x:e}, {y:e}): {}, {}",
                        low[i], scale[i]
                    );
                    let real = Real { high: high[i], low: low[i], scale: scale[i] as i32 };
                    errors.push((error(real, &truths[i]), (x, y), real));
                }
            }
        }
        errors
    });
}

#[test]
fn exact_results_have_no_remainder() {
    let assert_exact = |function, x: f64, y: f64, result: f64| {
        let Real { high, low, scale } = exact(function, x, y);
        assert!(scaled(high, scale) == result && low == 0.0, "{function:?}({x:e}, {y:e})");
    };
    for power in -1074..1024 {
        assert_exact(Exp2, power.into(), 0.0, two_to(power));
        assert_exact(Log2, two_to(power), 0.0, power.into());
        assert_exact(Pow, 0.25, f64::from(power) / -2.0, two_to(power));
    }
    for (base, power) in (2..39u64).flat_map(|base| (1..11).map(move |power| (base, power))) {
        let (x, y, result) = (base as f64, f64::from(power), base.pow(power) as f64);
        assert_exact(Pow, x, y, result);
        assert_exact(Rootn, result, y, x);
        assert_exact(Cbrt, -x * x * x, 0.0, -x);
        assert_exact(Hypot, x * x - y * y, 2.0 * x * y, x * x + y * y);
    }
    for n in 1..=22 {
        let power = 10u128.pow(n) as f64;
        assert_exact(Exp10, n.into(), 0.0, power);
        assert_exact(Log10, power, 0.0, n.into());
        assert_exact(Tgamma, (n + 1).into(), 0.0, (1..=n).map(f64::from).product());
    }
}

#[test]
fn the_cube_root_of_a_huge_power_of_two_is_rounded_right() {
    let Real { high, scale, .. } = exact(Cbrt, -two_to(1019), 0.0);
    assert_eq!(scaled(high, scale), scaled(-(0x1965fea53d6e3d_u64 as f64), 339 - 52));
}
