//! The inverse trigonometric functions.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::lanes::polynomial;
use crate::number::Double;

/// atan(t) / t, for t² from 0 to 0.172, to 2^-40.
const SERIES: [f64; 8] = [
    0.9999999999992306,
    -0.3333333327601009,
    0.19999992958626508,
    -0.14285382890342366,
    0.11103390191174718,
    -0.08991933848876639,
    0.06971367483797784,
    -0.03760455113600747,
];

/// The angle of a point in the first quadrant, from the nearest of 0, π/4 and π/2.
#[inline(always)]
fn first_quadrant<F: Double>(y: F, x: F) -> F {
    let (is_flat, is_steep) = (y.lt(x * (SQRT_2 - 1.0)), y.gt(x * (SQRT_2 + 1.0)));
    let base = F::select(is_steep, FRAC_PI_2, F::select(is_flat, 0.0, FRAC_PI_4));
    let over = F::select(is_steep, -x, F::select(is_flat, y, y - x));
    let under = F::select(is_steep, y, F::select(is_flat, x, y + x));
    let t = over / under;
    t.mul_add(polynomial(t * t, &SERIES), base)
}

#[inline(always)]
pub fn atan2<F: Double>(y: F, x: F) -> F {
    let angle = first_quadrant(y.abs(), x.abs());
    F::select(x.lt(0.0), F::from(PI) - angle, angle).copysign(y)
}

#[inline(always)]
pub fn atan<F: Double>(x: F) -> F {
    atan2(x, F::from(1.0))
}

#[inline(always)]
fn other_leg<F: Double>(x: F) -> F {
    x.mul_add(-x, 1.0).sqrt()
}

#[inline(always)]
pub fn asin<F: Double>(x: F) -> F {
    atan2(x, other_leg(x))
}

#[inline(always)]
pub fn acos<F: Double>(x: F) -> F {
    atan2(other_leg(x), x)
}
