//! The error function and its complement, from Taylor polynomials at many points.

use std::sync::LazyLock;

use super::super::precise::big::Big;
use super::super::precise::special;
use super::LINEAR;
use super::block::{Block, Operands, pass};
use super::exp::exp_of;
use super::float::{FRACTION_BITS, at_most, flush_tiny, lift, nearest, polynomial, two_to};
use super::pair::Pair;
use crate::simd::Simd;

const ROWS: usize = 256;

/// The points of erf are this many to a unit.
const ERF_STEPS: f64 = 32.0;

/// erf is within 2^-74 of one from here on.
const ERF_FLAT: f64 = 7.0;

/// The points of erfc are 64 to each doubling of `x + 2`.
const ERFC_SHIFT: u32 = FRACTION_BITS - 6;

/// erfc is under 2^-1200 from here on.
const ERFC_LIMIT: f64 = 29.0;

/// A polynomial of degree 10, whose leading terms need pairs.
struct Taylor {
    head: [Pair; 3],
    tail: [f64; 8],
}

impl Taylor {
    /// `next(n, c[n - 1], c[n])` gives the coefficient `c[n + 1]`.
    fn new(value: Big, slope: Big, next: impl Fn(f64, &Big, &Big) -> Big) -> Taylor {
        let mut terms = vec![value, slope];
        for n in 1..10 {
            terms.push(next(n as f64, &terms[n - 1], &terms[n]));
        }
        Taylor {
            head: std::array::from_fn(|n| terms[n].clone().into()),
            tail: std::array::from_fn(|n| terms[n + 3].to_f64()),
        }
    }

    #[inline(always)]
    fn at(&self, offset: f64) -> Pair {
        let [constant, linear, quadratic] = self.head;
        let inner =
            Pair::new(quadratic.high, offset.mul_add(polynomial(offset, self.tail), quadratic.low));
        constant.plus_product(linear.plus_product(inner, offset), offset).plus_tail(0.0)
    }
}

/// erf, by f'' = -2x f'.
static ERF: LazyLock<[Taylor; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let x = row as f64 / ERF_STEPS;
        Taylor::new(special::erf(x), special::erf_slope(x), |n, before, last| {
            (last * (x * n) + before * (n - 1.0)) * -2.0 / (n * (n + 1.0))
        })
    })
});

/// e^(x²) erfc(x), by f' = 2x f - 2/√π.
static SCALED_ERFC: LazyLock<[Taylor; ROWS]> = LazyLock::new(|| {
    std::array::from_fn(|row| {
        let x = f64::from_bits(2f64.to_bits() + ((row as u64) << ERFC_SHIFT)) - 2.0;
        let value = special::erfc(x) * Big::from(x).square().exp();
        let slope = &value * (2.0 * x) - special::erf_slope(0.0);
        Taylor::new(value, slope, |n, before, last| (last * x + before) * 2.0 / (n + 1.0))
    })
});

pub fn erf(simd: Simd, x: &Operands) -> Block {
    let table = &*ERF;
    pass!(simd, |i| {
        let (magnitude, scale) = lift(at_most(x[i].abs(), ERF_FLAT), LINEAR);
        let (steps, row) = nearest(magnitude, ERF_STEPS);
        (table[row % ROWS].at(magnitude - steps / ERF_STEPS).signed(x[i]), scale)
    })
}

pub fn erfc(simd: Simd, x: &Operands) -> Block {
    let table = &*SCALED_ERFC;
    // The magnitude is held in place of a scale.
    let squares = pass!(simd, |i| {
        let magnitude = at_most(flush_tiny(x[i]).abs(), ERFC_LIMIT);
        (Pair::product(magnitude, -magnitude), magnitude)
    });
    let decay = exp_of(simd, &squares);
    let scaled = pass!(simd, |i| {
        let row = ((squares.scale[i] + 2.0).to_bits() + (1 << (ERFC_SHIFT - 1))) >> ERFC_SHIFT;
        let point = f64::from_bits(row << ERFC_SHIFT) - 2.0;
        (table[row as usize % ROWS].at(squares.scale[i] - point), 0.0)
    });
    pass!(simd, |i| {
        let (value, scale) = (scaled.pair(i) * decay.pair(i), decay.scale[i]);
        let reflected = value.times_exactly(-two_to(scale.clamp(-100.0, 0.0))) + 2.0;
        (value.unless(x[i] < 0.0, reflected), if x[i] < 0.0 { 0.0 } else { scale })
    })
}
