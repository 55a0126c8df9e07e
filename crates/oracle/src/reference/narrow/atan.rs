//! The inverse trigonometric functions.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::lanes::polynomial;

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
fn first_quadrant(y: f64, x: f64) -> f64 {
    let (is_flat, is_steep) = (y < (SQRT_2 - 1.0) * x, y > (SQRT_2 + 1.0) * x);
    let (base, over, under) = if is_flat { (0.0, y, x) } else { (FRAC_PI_4, y - x, y + x) };
    let (base, over, under) = if is_steep { (FRAC_PI_2, -x, y) } else { (base, over, under) };
    let t = over / under;
    t.mul_add(polynomial(t * t, &SERIES), base)
}

#[inline(always)]
pub fn atan2(y: f64, x: f64) -> f64 {
    let angle = first_quadrant(y.abs(), x.abs());
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

#[inline(always)]
pub fn atan(x: f64) -> f64 {
    atan2(x, 1.0)
}

#[inline(always)]
fn other_leg(x: f64) -> f64 {
    x.mul_add(-x, 1.0).sqrt()
}

#[inline(always)]
pub fn asin(x: f64) -> f64 {
    atan2(x, other_leg(x))
}

#[inline(always)]
pub fn acos(x: f64) -> f64 {
    atan2(other_leg(x), x)
}
