//! The circular functions and their inverses.

use super::big::Big;
use super::{NEGLIGIBLE, NEGLIGIBLE_SQUARED};
use crate::reference::Real;

pub fn sinpi(x: Big) -> Big {
    let x = x.modulo_two();
    let whole = x.to_f64().round();
    let sine = ((x - whole) * Big::pi()).sin();
    if whole % 2.0 == 0.0 { sine } else { -sine }
}

pub fn cospi(x: Big) -> Big {
    sinpi(x.modulo_two() + 0.5)
}

pub fn tanpi(x: Big) -> Big {
    sinpi(x.clone()) / cospi(x)
}

/// `tanpi` at a multiple of a half: the quotient of the signed zeros and ones of its two parts.
pub fn tanpi_at_axis(x: f64) -> f64 {
    let magnitude = match x.abs() % 2.0 {
        0.0 => 0.0,
        0.5 => f64::INFINITY,
        1.0 => -0.0,
        _ => f64::NEG_INFINITY,
    };
    magnitude * x.signum()
}

/// The angle of a point with a positive ordinate, or of one on the abscissa but not at the origin.
pub fn angle(ordinate: Big, abscissa: Big) -> Big {
    let quarter_turn = Big::pi().scaled(-1);
    let is_left = abscissa.to_f64() < 0.0;
    let acute = if ordinate.exponent() > abscissa.exponent() {
        &quarter_turn - (abscissa.abs() / ordinate).atan()
    } else {
        (ordinate / abscissa.abs()).atan()
    };
    if is_left { quarter_turn.scaled(1) - acute } else { acute }
}

/// The other leg of a right triangle whose hypotenuse is one.
pub fn other_leg(x: f64) -> Big {
    (-Big::from(x).square() + 1.0).sqrt()
}

/// The angle in multiples of `unit`. Neither operand is NaN.
pub fn atan2(ordinate: f64, abscissa: f64, unit: Big) -> Real {
    let (height, width) = match (ordinate.abs(), abscissa.abs()) {
        (f64::INFINITY, f64::INFINITY) => (1.0, 1.0),
        (0.0, _) | (_, f64::INFINITY) => (0.0, 1.0),
        (_, 0.0) | (f64::INFINITY, _) => (1.0, 0.0),
        legs => legs,
    };
    if height == 0.0 && abscissa.is_sign_positive() {
        return Real::exactly(0.0f64.copysign(ordinate));
    }
    let (height, width) = (Big::from(height), Big::from(width));
    // A slope beyond these limits is moved to them, so that its effect stays above the noise.
    let slope = height.exponent() - width.exponent();
    let (shift, scale) = if abscissa > 0.0 && slope < NEGLIGIBLE_SQUARED {
        (NEGLIGIBLE_SQUARED - slope, slope - NEGLIGIBLE_SQUARED)
    } else if slope.abs() < 1 << 16 {
        (slope.clamp(NEGLIGIBLE, -NEGLIGIBLE) - slope, 0)
    } else {
        // The point is on an axis.
        (0, 0)
    };
    (angle(height.scaled(shift), width.signed(abscissa)) / unit)
        .scaled(scale)
        .signed(ordinate)
        .into()
}
