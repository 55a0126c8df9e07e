//! The error and gamma functions, good to 2^-150.

use std::sync::LazyLock;

use super::big::{Big, PRECISION};
use super::circular::sinpi;

/// From here on the continued fraction is quicker than the series.
const FRACTION_FROM: f64 = 5.0;
const FRACTION_DEPTH: u32 = 120;

const STIRLING_FROM: f64 = 40.0;
const STIRLING_TERMS: usize = 22;

/// Gamma is far out of range here, and so is its reflection.
const GAMMA_LIMIT: f64 = 300.0;

/// The derivative of erf.
pub fn erf_slope(x: f64) -> Big {
    (-Big::from(x).square()).exp() * 2.0 / Big::pi().sqrt()
}

pub fn erf(x: f64) -> Big {
    if x.abs() >= FRACTION_FROM {
        return (-erfc(x.abs()) + 1.0).signed(x);
    }
    // The sum of x (2x²)^n / (2n + 1)!!, in which nothing cancels.
    let ratio = Big::from(x).square() * 2.0;
    let (mut term, mut sum, mut odd) = (Big::from(x), Big::from(x), 1.0);
    while term.exponent() > sum.exponent() - PRECISION as i32 && x != 0.0 {
        odd += 2.0;
        term = term * &ratio / odd;
        sum = sum + &term;
    }
    sum * erf_slope(x)
}

pub fn erfc(x: f64) -> Big {
    if x < FRACTION_FROM {
        return -erf(x) + 1.0;
    }
    // Laplace's x + (1/2) / (x + (2/2) / (x + (3/2) / ...)).
    let deeper = |tail: Big, level: u32| Big::from(f64::from(level) / 2.0) / tail + x;
    erf_slope(x) / (1..=FRACTION_DEPTH).rev().fold(Big::from(x), deeper) / 2.0
}

/// B(2k) / (2k (2k - 1)) from k = 1, where B are Bernoulli's numbers.
pub static STIRLING: LazyLock<Vec<Big>> = LazyLock::new(|| {
    let mut bernoulli = vec![Big::from(1.0)];
    for n in 1..=2 * STIRLING_TERMS {
        let (mut sum, mut binomial) = (Big::from(0.0), Big::from(1.0));
        for (k, number) in bernoulli.iter().enumerate() {
            sum = sum + number * &binomial;
            binomial = binomial * (n + 1 - k) as f64 / (k + 1) as f64;
        }
        bernoulli.push(-sum / binomial);
    }
    (1..=STIRLING_TERMS).map(|k| &bernoulli[2 * k] / (2 * k * (2 * k - 1)) as f64).collect()
});

/// `x` is not a pole.
pub fn gamma(x: f64) -> Big {
    if x < 0.0 {
        return Big::pi() / (sinpi(Big::from(x)) * -x * gamma(-x));
    }
    let x = x.min(GAMMA_LIMIT);
    if x.fract() == 0.0 {
        return (2..x as u32).fold(Big::from(1.0), |product, factor| product * f64::from(factor));
    }
    let steps = (STIRLING_FROM - x).ceil().max(0.0);
    let rising = (0..steps as u32)
        .fold(Big::from(1.0), |product, step| product * (Big::from(x) + f64::from(step)));
    let z = Big::from(x) + steps;
    let ratio = z.square().recip();
    let series = STIRLING.iter().rev().fold(Big::from(0.0), |sum, term| sum * &ratio + term) / &z;
    ((&z - 0.5) * z.ln() - &z + series).exp() * (Big::pi() * 2.0).sqrt() / rising
}
