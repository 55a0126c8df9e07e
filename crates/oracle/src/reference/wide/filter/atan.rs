//! The inverse circular functions, in multiples of a unit of which a radian is `radian`.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::LINEAR;
use super::block::{Block, Operands, lifted, pass};
use super::float::{flush_tiny, nearest, polynomial, split};
use super::pair::{ONE, PI, Pair};
use crate::number::Double;
use crate::simd::Simd;

const ROWS: usize = 256;

/// The slope of the last row is one.
const STEPS: f64 = 128.0;

/// A slope past 2^this, or its inverse, is as good as an axis.
const STEEP: f64 = 80.0;

/// atan(row / STEPS), padded so that a mask replaces the bounds check.
static ANGLES: LazyLock<[[f64; 2]; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| Big::from((row as f64 / STEPS).min(1.0)).atan().to_parts().into())
});

/// The angle of each point, given without its scale. The angle takes the scale of the ordinate.
fn angle<F: Double>(
    simd: Simd,
    ordinate: &Block<F>,
    abscissa: &Block<F>,
    radian: Pair,
) -> Block<F> {
    let table = &*ANGLES;
    // The slope that is left in the first octant after turning back by a row's angle, and the row.
    let slopes = pass!(simd, |i| {
        let height = ordinate.pair(i).signed(ordinate.high[i]);
        let width = abscissa.pair(i).signed(abscissa.high[i]);
        let is_steep = height.high.gt(width.high);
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
        let base = Pair::<F>::in_row(table, nearest(slopes.scale[i], 1.0).1);
        (Pair::ordered_sum(base.high, t).plus_tail(base.low + tail), 0.0)
    });
    pass!(simd, |i| {
        let (height, width, one) = (ordinate.high[i], abscissa.high[i], F::from(1.0));
        // The acute angle is measured from the nearest axis.
        let flatness = one.copysign(width.abs() - height.abs());
        let direction = one.copysign(width) * flatness;
        let quarters = one - flatness.at_least(0.0) * direction;
        let axis = Pair::<F>::of(PI).times_exactly(quarters * 0.5);
        let acute = acute.pair(i).times_exactly(direction);
        let angle = Pair::ordered_sum(axis.high, acute.high);
        let angle = Pair::new(angle.high, angle.low + (axis.low + acute.low));
        ((angle * Pair::<F>::of(radian)).signed(height), ordinate.scale[i])
    })
}

/// The other leg of a right triangle whose hypotenuse is one; NaN where there is none.
fn other_leg<F: Double>(simd: Simd, x: &Operands<F>) -> Block<F> {
    pass!(simd, |i| {
        let x = flush_tiny(x[i]).abs().at_most(2.0);
        ((Pair::<F>::of(ONE) - Pair::product(x, x)).sqrt(), 0.0)
    })
}

pub fn asin<F: Double>(simd: Simd, x: &Operands<F>, radian: Pair) -> Block<F> {
    angle(simd, &lifted(simd, x, LINEAR), &other_leg(simd, x), radian)
}

pub fn acos<F: Double>(simd: Simd, x: &Operands<F>, radian: Pair) -> Block<F> {
    angle(simd, &other_leg(simd, x), &pass!(simd, |i| (Pair::from(flush_tiny(x[i])), 0.0)), radian)
}

pub fn atan2<F: Double>(
    simd: Simd,
    ordinate: &Operands<F>,
    abscissa: &Operands<F>,
    radian: Pair,
) -> Block<F> {
    let widths = pass!(simd, |i| {
        let (significand, exponent) = split(abscissa[i]);
        (Pair::from(significand), exponent)
    });
    let heights = pass!(simd, |i| {
        let (significand, exponent) = split(ordinate[i]);
        let slope = exponent - widths.scale[i];
        let is_tiny_angle = slope.lt(-STEEP) & abscissa[i].gt(0.0);
        let height = significand * F::two_to(slope.clamp(-STEEP, STEEP));
        (Pair::from(height), F::select(is_tiny_angle, slope + STEEP, 0.0))
    });
    angle(simd, &heights, &widths, radian)
}
