//! The inverse circular functions, in multiples of a unit of which a radian is `radian`.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::LINEAR;
use super::block::{Block, Operands, lifted, pass};
use super::float::{at_least, at_most, flush_tiny, nearest, polynomial, split, two_to};
use super::pair::{ONE, PI, Pair};
use crate::simd::Simd;

const ROWS: usize = 256;

/// The slope of the last row is one.
const STEPS: f64 = 128.0;

/// A slope past 2^this, or its inverse, is as good as an axis.
const STEEP: f64 = 80.0;

/// atan(row / STEPS), padded so that a mask replaces the bounds check.
static ANGLES: LazyLock<[Pair; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| Big::from((row as f64 / STEPS).min(1.0)).atan().into())
});

/// The angle of each point, given without its scale. The angle takes the scale of the ordinate.
fn angle(simd: Simd, ordinate: &Block, abscissa: &Block, radian: Pair) -> Block {
    let table = &*ANGLES;
    // The slope that is left in the first octant after turning back by a row's angle, and the row.
    let slopes = pass!(simd, |i| {
        let height = ordinate.pair(i).signed(ordinate.high[i]);
        let width = abscissa.pair(i).signed(abscissa.high[i]);
        let is_steep = height.high > width.high;
        let (short, long) = (height.unless(is_steep, width), width.unless(is_steep, height));
        let (row, _) = nearest(short.high / long.high, STEPS);
        let slope = row / STEPS;
        // The high parts cancel exactly, or leave a difference that dwarfs its rounding error.
        let turned = long * slope;
        let rise = Pair::sum(short.high - turned.high, short.low - turned.low);
        let run = Pair::ordered_sum(long.high, short.high * slope);
        let run = Pair::new(run.high, run.low + ((short * slope).low + long.low));
        (rise / run, row)
    });
    let acute = pass!(simd, |i| {
        let Pair { high: t, low } = slopes.pair(i);
        let square = t * t;
        let tail = (square * t)
            .mul_add(polynomial(square, [-1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0]), low);
        let base = table[nearest(slopes.scale[i], 1.0).1 % ROWS];
        (Pair::ordered_sum(base.high, t).plus_tail(base.low + tail), 0.0)
    });
    pass!(simd, |i| {
        let (height, width) = (ordinate.high[i], abscissa.high[i]);
        // The acute angle is measured from the nearest axis.
        let flatness = 1.0f64.copysign(width.abs() - height.abs());
        let direction = 1.0f64.copysign(width) * flatness;
        let quarters = 1.0 - at_least(flatness, 0.0) * direction;
        let (axis, acute) =
            (PI.times_exactly(0.5 * quarters), acute.pair(i).times_exactly(direction));
        let angle = Pair::ordered_sum(axis.high, acute.high);
        let angle = Pair::new(angle.high, angle.low + (axis.low + acute.low));
        ((angle * radian).signed(height), ordinate.scale[i])
    })
}

/// The other leg of a right triangle whose hypotenuse is one; NaN where there is none.
fn other_leg(simd: Simd, x: &Operands) -> Block {
    pass!(simd, |i| {
        let x = at_most(flush_tiny(x[i]).abs(), 2.0);
        ((ONE - Pair::product(x, x)).sqrt(), 0.0)
    })
}

pub fn asin(simd: Simd, x: &Operands, radian: Pair) -> Block {
    angle(simd, &lifted(simd, x, LINEAR), &other_leg(simd, x), radian)
}

pub fn acos(simd: Simd, x: &Operands, radian: Pair) -> Block {
    angle(simd, &other_leg(simd, x), &pass!(simd, |i| (flush_tiny(x[i]).into(), 0.0)), radian)
}

pub fn atan2(simd: Simd, ordinate: &Operands, abscissa: &Operands, radian: Pair) -> Block {
    let widths = pass!(simd, |i| {
        let (significand, exponent) = split(abscissa[i]);
        (significand.into(), exponent)
    });
    let heights = pass!(simd, |i| {
        let (significand, exponent) = split(ordinate[i]);
        let slope = exponent - widths.scale[i];
        let is_tiny_angle = (slope < -STEEP) & (abscissa[i] > 0.0);
        let height = significand * two_to(slope.clamp(-STEEP, STEEP));
        (height.into(), if is_tiny_angle { slope + STEEP } else { 0.0 })
    });
    angle(simd, &heights, &widths, radian)
}
