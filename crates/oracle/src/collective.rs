//! Reductions and scans over a group of work-items.

use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Reduce,
    InclusiveScan,
    ExclusiveScan,
}

impl Operator {
    pub fn identity<T: Scalar>(self) -> T {
        match self {
            Operator::Add => T::with_bits(0),
            Operator::Min => T::GREATEST,
            Operator::Max => T::LEAST,
        }
    }

    fn apply<T: Scalar>(self, a: T, b: T) -> T {
        match self {
            Operator::Add => a.plus(b),
            Operator::Min if b < a => b,
            Operator::Max if b > a => b,
            Operator::Min | Operator::Max => a,
        }
    }
}

/// What each work-item gets, in the order of `operands`, up to the sign of a zero.
///
/// A driver may combine operands in any order, so they must hold no NaN, and every sum of some of
/// them must be exact.
pub fn combine<T: Scalar>(form: Form, operator: Operator, operands: &[T]) -> Vec<T> {
    let mut total: T = operator.identity();
    let mut step = |operand: &T| {
        let before = total;
        total = operator.apply(total, *operand);
        if form == Form::ExclusiveScan { before } else { total }
    };
    let mut results: Vec<T> = operands.iter().map(&mut step).collect();
    if form == Form::Reduce {
        results.fill(total);
    }
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_of_the_specification_holds() {
        let operands = [3, 1, 7, 0, 4, 1, 6, 3];
        assert_eq!(
            combine(Form::InclusiveScan, Operator::Add, &operands),
            [3, 4, 11, 11, 15, 16, 22, 25]
        );
        assert_eq!(
            combine(Form::ExclusiveScan, Operator::Add, &operands),
            [0, 3, 4, 11, 11, 15, 16, 22]
        );
        assert_eq!(combine(Form::Reduce, Operator::Max, &operands), [7; 8]);
    }

    #[test]
    fn exclusive_scans_start_from_the_identity() {
        assert_eq!(combine(Form::ExclusiveScan, Operator::Min, &[2.0, 1.0]), [f32::INFINITY, 2.0]);
        assert_eq!(combine(Form::ExclusiveScan, Operator::Max, &[-2i64, 1]), [i64::MIN, -2]);
        assert_eq!(combine(Form::ExclusiveScan, Operator::Min, &[5u32]), [u32::MAX]);
    }
}
