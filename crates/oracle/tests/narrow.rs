//! Holds the exact path for `float` against MPFR. `forms.rs` holds the filters to that path.
#![cfg(unix)]

#[path = "floats/operands.rs"]
mod operands;

use std::cmp::Ordering;

use oracle::reference::{Function, Real, narrow};
use rug::Float;
use rug::float::Constant;
use rug::ops::Pow;

/// Enough to show the remainder of atan2(2^-149, 2^127).
const BITS: u32 = 640;

fn float(x: f64) -> Float {
    Float::with_val(BITS, x)
}

fn pi() -> Float {
    Float::with_val(BITS, Constant::Pi)
}

/// sinpi and cospi, with the zeros of 7.5.1.
fn sin_cos_pi(x: f64) -> (Float, Float) {
    let (sin, cos) = (float(x % 2.0) * pi()).sin_cos(float(0.0));
    match x.abs() % 1.0 {
        0.0 => (float(0f64.copysign(x)), cos.round()),
        0.5 => (sin.round(), float(0.0)),
        0.25 | 0.75 => (float(0.5).sqrt().copysign(&sin), float(0.5).sqrt().copysign(&cos)),
        _ => (sin, cos),
    }
}

fn rootn(x: f64, n: f64) -> Float {
    let root = float(x).root(n.abs() as u32);
    if n < 0.0 { root.recip() } else { root }
}

fn truth(function: Function, x: f64, y: f64) -> Float {
    use Function::*;
    // Further out MPFR would overflow or lose the remainder, and nothing that is compared changes.
    let within = |limit: f64| float(x.clamp(-limit, limit));
    let value = float(x);
    let in_half_turns = |angle: Float, is_rational: bool| {
        if is_rational { float((angle / pi()).to_f64()) } else { angle / pi() }
    };
    match function {
        Acos => value.acos(),
        Acosh => value.acosh(),
        Acospi => value.acos() / pi(),
        Asin => value.asin(),
        Asinh => value.asinh(),
        Asinpi => value.asin() / pi(),
        Atan => value.atan(),
        Atanh => value.atanh(),
        Atanpi => value.atan() / pi(),
        Cbrt => value.cbrt(),
        Cos => value.cos(),
        Cosh => within(1e4).cosh(),
        Cospi => sin_cos_pi(x).1,
        Degrees => value * 180 / pi(),
        Erf => within(10.0).erf(),
        Erfc => float(x.clamp(-10.0, 100.0)).erfc(),
        Exp => within(1e4).exp(),
        Exp2 => within(1e4).exp2(),
        Exp10 => within(1e4).exp10(),
        Expm1 => float(x.clamp(-100.0, 1e4)).exp_m1(),
        Log => value.ln(),
        Log2 => value.log2(),
        Log10 => value.log10(),
        Log1p => value.ln_1p(),
        Radians => value * pi() / 180,
        Reciprocal => value.recip(),
        Rsqrt => value.recip_sqrt(),
        Sin => value.sin(),
        Sinh => within(1e4).sinh(),
        Sinpi => sin_cos_pi(x).0,
        Sqrt => value.sqrt(),
        Tan => value.tan(),
        Tanh => within(100.0).tanh(),
        Tanpi => {
            let (sin, cos) = sin_cos_pi(x);
            sin / cos
        }
        Tgamma => Float::with_val(200, if x > 1e4 { 1e4 } else { x }).gamma(),
        Atan2 => value.atan2(&float(y)),
        Atan2pi => in_half_turns(value.atan2(&float(y)), x.abs() == y.abs()),
        Divide => value / y,
        Hypot => value.hypot(&float(y)),
        Pow => match value.pow(float(y)) {
            power if power.is_infinite() => (float(1.0) << 9999i32).copysign(&power),
            power if power.is_zero() => (float(1.0) >> 9999i32).copysign(&power),
            power => power,
        },
        Rootn => rootn(x, y),
    }
}

fn agrees(real: Real, truth: &Float) -> bool {
    let Some(exponent) = truth.get_exp() else {
        return real.high.to_bits() == truth.to_f64().to_bits()
            || real.high.is_nan() && truth.is_nan();
    };
    let high = float(real.high) << real.scale;
    if real.scale != 0 {
        let is_beyond = if real.scale > 0 { exponent > 1024 } else { exponent < -1021 };
        return is_beyond && real.scale.abs() > 1200 && truth.cmp0() == high.cmp0();
    }
    let is_float = f64::from(real.high as f32) == real.high;
    let remainder = truth - high;
    (!is_float || remainder.cmp0() == real.low.partial_cmp(&0.0))
        && ((remainder - real.low) << 51i32).cmp_abs(truth) == Some(Ordering::Less)
}

#[test]
fn the_exact_path_agrees_with_mpfr() {
    let mut wrong = Vec::new();
    for function in operands::functions() {
        let of_function = operands::operands(function, 1000).into_iter().filter_map(|(x, y)| {
            let (real, truth) = (narrow::exact(function, x, y), truth(function, x, y));
            let show = || format!("{function:?}({x:e}, {y:e}) is {truth:.20}, not {real:?}");
            (!agrees(real, &truth)).then(show)
        });
        wrong.extend(of_function.take(5));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn unprescribed_results_of_zeros_and_infinities_are_right() {
    use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

    use Function::*;
    const INFINITY: f64 = f64::INFINITY;
    for (function, x, y, value) in [
        (Acos, 0.0, 0.0, FRAC_PI_2),
        (Acospi, 0.0, 0.0, 0.5),
        (Atan, -INFINITY, 0.0, -FRAC_PI_2),
        (Atan2, 1.0, 0.0, FRAC_PI_2),
        (Atan2, -0.0, -1.0, -PI),
        (Atan2, INFINITY, INFINITY, FRAC_PI_4),
        (Atan2pi, 1.0, 0.0, 0.5),
        (Degrees, INFINITY, 0.0, INFINITY),
        (Erfc, 0.0, 0.0, 1.0),
        (Hypot, -3.0, 0.0, 3.0),
        (Rsqrt, 0.0, 0.0, INFINITY),
        (Rsqrt, INFINITY, 0.0, 0.0),
    ] {
        assert_eq!(narrow::exact(function, x, y), Real::exactly(value), "{function:?}({x}, {y})");
    }
    assert!(narrow::exact(Rootn, 2.0, 0.0).high.is_nan());
}

#[test]
fn tgamma_overflows_where_its_factors_do() {
    let real = narrow::exact(Function::Tgamma, 709.796875, 0.0);
    assert!(real.high > 0.0 && real.high.is_finite() && real.scale > 1100, "{real:?}");
}
