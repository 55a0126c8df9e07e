//! Roots and powers.

use super::exp::exp2;
use super::lanes::{ROUNDER, is_odd};
use super::log::log2_of_positive;
use crate::number::Double;

#[inline(always)]
pub fn cbrt<F: Double>(x: F) -> F {
    // A number's bits are nearly its logarithm, so this guesses size^(-1/3) to 3.5%.
    const BIAS: f64 = 4.0 / 3.0 * (1023.0 - 0.0496) * (1 << 20) as f64;
    let size = x.abs();
    let upper_bits = F::from_integer(size.to_bits() >> 32).mul_add(-1.0 / 3.0, ROUNDER + BIAS);
    let guess = F::from_bits(upper_bits.to_bits() << 32);

    // The binomial series of (1 - miss)^(-1/3), and then of (1 - miss)^(-2/3).
    let miss = (guess * guess).mul_add(-size * guess, 1.0);
    let series = miss.mul_add(14.0 / 81.0, 2.0 / 9.0).mul_add(miss, 1.0 / 3.0);
    let inverse = (guess * miss).mul_add(series, guess);
    let root = size * inverse * inverse;
    let miss = root.mul_add(-inverse, 1.0);
    (root * miss).mul_add(miss.mul_add(5.0 / 9.0, 2.0 / 3.0), root).copysign(x)
}

#[inline(always)]
pub fn pow<F: Double>(x: F, y: F) -> F {
    let size = exp2(y * log2_of_positive(x.abs()));
    let signed = F::select(is_odd(y), -size, size);
    F::select(x.lt(0.0), F::select(y.is_integer(), signed, f64::NAN), size)
}

#[inline(always)]
pub fn rootn<F: Double>(x: F, y: F) -> F {
    let size = exp2(log2_of_positive(x.abs()) / y);
    F::select(x.lt(0.0), F::select(is_odd(y), -size, f64::NAN), size)
}
