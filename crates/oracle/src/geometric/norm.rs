//! The true length of a vector, to about 100 bits and at any scale.

use libm::{frexp, scalbn};

use crate::reference::Real;

/// Beside 1, a smaller part counts as this: its square cannot vanish, and at a power of two the ulp
/// depends on it.
const FAINT: f64 = 1e-135;

/// The rounded sum, and what it lost.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let taken = sum - a;
    (sum, (a - (sum - taken)) + (b - taken))
}

/// The difference of two finite values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Component(pub f64, pub f64);

/// The Euclidean norm.
#[derive(Clone, Copy, Debug)]
pub struct Norm(pub Real);

impl Norm {
    pub fn of(components: &[Component]) -> Norm {
        let is_huge = components.iter().any(|Component(p, q)| (p - q).abs() > f64::MAX / 2.0);
        let shrink = if is_huge { 0.25 } else { 1.0 };
        let differences = || components.iter().map(|c| two_sum(c.0 * shrink, -c.1 * shrink));
        let greatest = differences().map(|(high, _)| high.abs()).fold(0.0, f64::max);
        if greatest == 0.0 {
            return Norm(Real::exactly(0.0));
        }
        let exponent = frexp(greatest).1;
        let scaled = |part: f64| match part {
            0.0 => 0.0,
            _ => scalbn(part.abs(), -exponent).max(FAINT).copysign(part),
        };

        let (mut sum, mut rest) = (0.0, 0.0);
        for (high, low) in differences().map(|(high, low)| (scaled(high), scaled(low))) {
            let square = high * high;
            let (next, lost) = two_sum(sum, square);
            (sum, rest) = (next, rest + lost + high.mul_add(high, -square) + 2.0 * high * low);
        }
        let root = f64::sqrt(sum);
        let (high, low) = two_sum(root, (root.mul_add(-root, sum) + rest) / (2.0 * root));
        Norm(Real { high, low, scale: exponent + 2 * i32::from(is_huge) })
    }

    /// `value` over this norm, which must not be zero.
    pub fn dividing(self, value: f64) -> Real {
        let (Real { high, low, scale }, (fraction, exponent)) = (self.0, frexp(value));
        let quotient = fraction / high;
        let rest = (quotient.mul_add(-high, fraction) - quotient * low) / high;
        let (high, low) = two_sum(quotient, rest);
        Real { high, low, scale: exponent - scale }
    }
}
