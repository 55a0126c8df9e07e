//! The error function and its complement.

use super::exp::exp;
use super::lanes::polynomial;
use crate::number::Double;

/// erf(x) / x, for x² from 0 to 1/4, to 2^-43.
const NEAR_ZERO: [f64; 7] = [
    1.1283791670954115,
    -0.37612638899222695,
    0.11283791417078554,
    -0.02686610953797284,
    0.005223275687173556,
    -0.0008506764816853653,
    0.00010822775559285537,
];

/// erfc(x) exp(x²) / t, in t = 3 / (x + 3), for x from 0 to 12, to 2^-38.6.
const TAIL: [f64; 14] = [
    0.188062812126684,
    0.18807597039078067,
    0.17742128614004754,
    0.15849195512214515,
    0.11622761725998151,
    0.1397971721114212,
    -0.09451039963159982,
    0.38361284641852067,
    -0.6187060511260145,
    0.7802857451747637,
    -0.7048004913619695,
    0.38761109493693524,
    -0.11638305729789075,
    0.014813499737732872,
];

#[inline(always)]
fn tail<F: Double>(x: F) -> F {
    // erfc(12) is under 2^-200.
    let size = x.abs().at_most(12.0);
    let t = F::from(3.0) / (size + 3.0);
    t * polynomial(t, &TAIL) * exp(-size * size)
}

#[inline(always)]
pub fn erfc<F: Double>(x: F) -> F {
    let tail = tail(x);
    F::select(x.lt(0.0), F::from(2.0) - tail, tail)
}

#[inline(always)]
pub fn erf_under_half<F: Double>(x: F) -> F {
    x * polynomial(x * x, &NEAR_ZERO)
}

#[inline(always)]
pub fn erf<F: Double>(x: F) -> F {
    F::select(x.abs().lt(0.5), erf_under_half(x), (F::from(1.0) - tail(x)).copysign(x))
}
