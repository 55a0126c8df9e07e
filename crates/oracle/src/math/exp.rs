//! `exp`.

use std::cmp::Ordering;
use std::f64::consts::{LN_2, LOG2_E};

use super::filter::{Approximation, estimate};
use super::{Real, Unary};

pub static EXP: Unary = Unary {
    exact,
    prescribed,
    approximate: Exp::at,
    estimate: estimate::<Exp>,
    monotonic: true,
    // Where the result overflows, turns subnormal, and falls below one and half the least float.
    landmarks: &[88.72284, -87.33655, -103.27893, -103.97208],
};

fn exact(input: f32) -> Real {
    let x = f64::from(input);
    // Near zero the result is one as a double, and the side decides the ulp.
    if x.abs() < 0.5 {
        return Real::sum(1.0, pxfm::f_expm1(x));
    }
    let near = pxfm::f_exp(x);
    Real { near, side: if near == 0.0 { Ordering::Greater } else { Ordering::Equal } }
}

/// C99 F.9.3.1.
fn prescribed(input: f32) -> Option<f32> {
    match input {
        0.0 => Some(1.0),
        f32::INFINITY => Some(f32::INFINITY),
        f32::NEG_INFINITY => Some(0.0),
        _ => None,
    }
}

pub(super) struct Exp;

impl Approximation for Exp {
    /// 2^k times a Taylor polynomial on ±ln(2)/2, whose remainder is below 2^-36.4.
    #[inline(always)]
    fn at(input: f32) -> f64 {
        /// Adding this leaves a small number, rounded to an integer, in the low bits.
        const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

        let x = f64::from(input.clamp(-150.0, 150.0));
        let rounded = x * LOG2_E + ROUNDER;
        let reduced = x - (rounded - ROUNDER) * LN_2;
        // Estrin's scheme, whose chains are short enough to keep the vector units busy.
        let pair =
            |factorial: f64, next: f64| 1.0 / factorial + reduced * (1.0 / (factorial * next));
        let square = reduced * reduced;
        let fourth = square * square;
        let low = pair(1.0, 1.0) + square * pair(2.0, 3.0);
        let high = pair(24.0, 5.0) + square * pair(720.0, 7.0) + fourth * pair(40320.0, 9.0);
        let polynomial = low + fourth * high;
        polynomial * f64::from_bits((rounded.to_bits() << 52).wrapping_add(1f64.to_bits()))
    }
}
