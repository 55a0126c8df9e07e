//! What the filters' kernels share. All of it is free of branches, so that loops vectorise.
//!
//! The kernels' coefficients, lowest first, interpolate the stated function at Chebyshev nodes
//! (mpmath's `chebyfit`). The errors given with them are relative.

use crate::number::Double;
pub use crate::whole::ROUNDER;

/// Horner's rule on the even and the odd terms apart, which halves the chain.
#[inline(always)]
pub fn polynomial<F: Double, const N: usize>(x: F, coefficients: &[f64; N]) -> F {
    let square = x * x;
    let mut sums = [F::from(coefficients[N - 1]); 2];
    sums[N % 2] = F::from(coefficients[N - 2]);
    for power in (0..N - 2).rev() {
        sums[power % 2] = sums[power % 2].mul_add(square, coefficients[power]);
    }
    sums[1].mul_add(x, sums[0])
}

#[inline(always)]
pub fn is_odd<F: Double>(integer: F) -> F::Truth {
    !(integer * 0.5).is_integer()
}

/// What the bits that some numbers share tell of them all.
#[derive(Clone, Copy)]
pub struct Span {
    /// No exponent is lower.
    pub least: i32,
    /// No exponent is higher. That of NaN is 1024.
    pub most: i32,
    pub is_negative: bool,
}

impl Span {
    #[inline(always)]
    pub fn of(numbers: &[f64]) -> Span {
        let (mut all, mut any) = (u64::MAX, 0);
        for number in numbers {
            all &= number.to_bits();
            any |= number.to_bits();
        }
        let exponent = |bits: u64| (bits << 1 >> 53) as i32 - 1023;
        Span { least: exponent(all), most: exponent(any), is_negative: all >> 63 == 1 }
    }
}
