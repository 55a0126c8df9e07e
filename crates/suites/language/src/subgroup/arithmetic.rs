//! Reductions and scans. Their operands give one result in whatever order they are combined.

use harness::oracle::collective::{self, Form};
use harness::oracle::{Kind, Scalar, f16};

use super::call::Trial;
use crate::common::collective::Collective;
use crate::common::operands::{ORDER_PATTERNS, Operands};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// One that work-groups have too.
    Plain(collective::Operator),
    Mul,
    And,
    Or,
    Xor,
}

impl Operator {
    pub fn inactive_operand<T: Scalar>(self) -> T {
        match self {
            Operator::Plain(collective::Operator::Min) => T::LEAST,
            Operator::Plain(collective::Operator::Max) => T::GREATEST,
            Operator::And | Operator::Mul => T::with_bits(0),
            Operator::Or => T::with_bits(T::ALL_BITS),
            Operator::Plain(collective::Operator::Add) | Operator::Xor => T::from_integer(101),
        }
    }

    /// What each work-item gets, in the order of `operands`.
    pub fn combine<T: Scalar>(self, form: Form, operands: &[T]) -> Vec<T> {
        let (identity, apply): (i64, fn(T, T) -> T) = match self {
            Operator::Plain(operator) => return collective::combine(form, operator, operands),
            Operator::Mul => (1, times),
            Operator::And => (-1, |a, b| T::with_bits(a.bits() & b.bits())),
            Operator::Or => (0, |a, b| T::with_bits(a.bits() | b.bits())),
            Operator::Xor => (0, |a, b| T::with_bits(a.bits() ^ b.bits())),
        };
        let mut totals = vec![T::from_integer(identity)];
        for (index, operand) in operands.iter().enumerate() {
            totals.push(apply(totals[index], *operand));
        }
        match form {
            Form::Reduce => vec![totals[operands.len()]; operands.len()],
            Form::InclusiveScan => totals[1..].to_vec(),
            Form::ExclusiveScan => totals[..operands.len()].to_vec(),
        }
    }

    fn operands<T: Scalar>(self, form: Form, n: usize, of: &mut Operands<'_>) -> Vec<T> {
        match self {
            Operator::Plain(operator) => {
                // Beyond its patterns, min or max would only ever get lone winners.
                let is_patterned =
                    operator != collective::Operator::Add && n / ORDER_PATTERNS % 2 == 1;
                let n = if is_patterned { n % ORDER_PATTERNS } else { n };
                Collective::Combine(form, operator).trial(n, of).operands
            }
            Operator::Mul => factors(n, of),
            Operator::And | Operator::Or if !n.is_multiple_of(3) => {
                // Few bits differ from the identity, lest the first operands decide the result.
                let flip = if self == Operator::And { T::ALL_BITS } else { 0 };
                let (count, choices) = (of.count, of.count.max(T::BITS as usize));
                let mut sparse = |_| match of.rng.usize(..choices) {
                    bit if bit < T::BITS as usize => T::with_bits(flip ^ (1 << bit)),
                    _ => T::with_bits(flip),
                };
                (0..count).map(&mut sparse).collect()
            }
            Operator::And | Operator::Or | Operator::Xor => of.any(),
        }
    }
}

fn times<T: Scalar>(a: T, b: T) -> T {
    let (a, b) = (a.bits(), b.bits());
    T::with_bits(match (T::KIND, T::BITS) {
        (Kind::Float { .. }, 16) => (f16::with_bits(a) * f16::with_bits(b)).bits(),
        (Kind::Float { .. }, 32) => (f32::with_bits(a) * f32::with_bits(b)).bits(),
        (Kind::Float { .. }, _) => (f64::with_bits(a) * f64::with_bits(b)).bits(),
        _ => a.wrapping_mul(b),
    })
}

/// Up to here, `T` holds every integer and its negation, or wraps.
fn exact_limit<T: Scalar>() -> u64 {
    match T::KIND {
        Kind::Unsigned | Kind::Signed => T::SIGN_BIT - 1,
        Kind::Float { precision } => (1 << precision) - 1,
    }
}

/// Operands of which every product is exact, or wraps in an unsigned type.
fn factors<T: Scalar>(n: usize, of: &mut Operands<'_>) -> Vec<T> {
    if T::KIND == Kind::Unsigned && n % 2 == 1 {
        // Odd, so that the product never becomes zero.
        return of.any().into_iter().map(|value: T| T::with_bits(value.bits() | 1)).collect();
    }
    let mut left = exact_limit::<T>();
    let largest = [3, 13, left.isqrt(), left][n / 2 % 4];
    let mut factor = |_| {
        let magnitude = of.rng.u64(2..=largest).min(left);
        left /= magnitude;
        T::from_integer(if of.rng.bool() { magnitude as i64 } else { -(magnitude as i64) })
    };
    let mut factors: Vec<T> = (0..of.count).map(&mut factor).collect();
    match (n % 7, T::KIND) {
        (0, _) => factors[0] = T::with_bits(0),
        (1..4, Kind::Float { precision }) => {
            factors[0] = T::with_bits(factors[0].bits() - (9 << (precision - 1)));
        }
        _ => {}
    }
    of.rng.shuffle(&mut factors);
    factors
}

/// A `constant` operand is 1 or -1.
pub fn trial<T: Scalar>(
    form: Form,
    operator: Operator,
    constant: Option<i32>,
    n: usize,
    of: &mut Operands<'_>,
) -> Trial<T> {
    let operands = match constant {
        Some(value) => vec![T::from_integer(value.into()); of.count],
        None => operator.operands(form, n, of),
    };
    let is_inexact = constant.is_some()
        && operator == Operator::Plain(collective::Operator::Add)
        && T::KIND != Kind::Unsigned
        && of.count as u64 > exact_limit::<T>();
    // The identities of min and max.
    let is_missing = |result: &T| {
        matches!(T::KIND, Kind::Float { .. })
            && !of.support.infinities_and_nans
            && [T::LEAST, T::GREATEST].contains(result)
    };
    let judged = |result: T| (!is_inexact && !is_missing(&result)).then_some(result);
    let results = operator.combine(form, &operands).into_iter().map(judged).collect();
    Trial::of(operands, results)
}

#[cfg(test)]
mod tests {
    use harness::{FloatSupport, Rng};

    use super::*;

    #[test]
    fn exclusive_scans_start_from_the_identity() {
        assert_eq!(Operator::Mul.combine(Form::ExclusiveScan, &[3.0f32, -2.0, 5.0]), [1., 3., -6.]);
        assert_eq!(Operator::And.combine(Form::ExclusiveScan, &[6u8, 3, 1]), [255, 6, 2]);
        assert_eq!(Operator::Xor.combine(Form::InclusiveScan, &[6i16, 3, 1]), [6, 5, 4]);
        assert_eq!(Operator::Or.combine(Form::Reduce, &[4u64, 1]), [5, 5]);
    }

    #[test]
    fn no_product_of_factors_rounds_or_overflows() {
        let support =
            FloatSupport { subnormals: false, infinities_and_nans: false, rounds_to_nearest: true };
        for n in 0..200 {
            let of = &mut Operands { rng: &mut Rng::with_seed(1), support, count: 1 + n % 67 };
            let chars = factors::<i8>(n, of).into_iter().map(|x| i64::from(x).abs().max(1));
            assert!(chars.product::<i64>() <= 127);
            let halves = factors::<f16>(n, of).into_iter().map(f16::to_f64).filter(|x| *x != 0.0);
            let whole: f64 = halves.clone().product();
            assert_eq!(f16::from_f64(whole).to_f64(), whole);
            assert!(halves.map(|x| x.abs().max(1.0)).product::<f64>() < 2048.0);
        }
    }
}
