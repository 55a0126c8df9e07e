//! Calls whose result is true or false.

use harness::oracle::collective::Form;
use harness::oracle::{Kind, Scalar};

use super::arithmetic::Operator;
use super::call::{Party, Trial};
use crate::common::collective::Truth;
use crate::common::operands::Operands;

pub const PREDICATE_PATTERNS: usize = 8;

/// Unanimous, with one or two dissenters, or mixed. The first dissenter is each work-item in turn.
pub fn predicates<T: Scalar>(
    truth: Truth,
    constant: Option<i32>,
    n: usize,
    of: &mut Operands<'_>,
) -> Vec<T> {
    let mut predicates: Vec<T> = match (constant, truth) {
        (Some(value), _) => return vec![T::from_integer(value.into()); of.count],
        (None, Truth::One) => vec![T::from_integer(1); of.count],
        (None, Truth::NonZero) => of.truths(),
    };
    let majority = n % 2 == 1;
    let dissenters = [n / PREDICATE_PATTERNS % of.count, of.rng.usize(..of.count)];
    for (position, predicate) in predicates.iter_mut().enumerate() {
        let dissents = match n / 2 % 4 {
            3 => of.rng.bool(),
            count => dissenters[..count].contains(&position),
        };
        if dissents == majority {
            *predicate = T::from_integer(0);
        }
    }
    predicates
}

fn truth_of<T: Scalar>(holds: bool) -> T {
    T::from_integer(holds.into())
}

pub fn logical<T: Scalar>(
    form: Form,
    operator: Operator,
    truth: Truth,
    constant: Option<i32>,
    n: usize,
    of: &mut Operands<'_>,
) -> Trial<T> {
    let operands: Vec<T> = predicates(truth, constant, n, of);
    let bits: Vec<u8> = operands.iter().map(|operand| truth_of(operand.bits() != 0)).collect();
    let results = operator.combine(form, &bits).into_iter().map(|bit| Some(truth_of(bit != 0)));
    Trial::of(operands, results.collect())
}

pub fn elect<T: Scalar>(party: &Party<'_>) -> Trial<T> {
    let results = party.lanes.iter().map(|lane| Some(truth_of(*lane == party.lanes[0])));
    Trial::of(vec![T::with_bits(0); party.lanes.len()], results.collect())
}

pub fn all_equal<T: Scalar>(
    constant: Option<i32>,
    is_ordinary: bool,
    n: usize,
    of: &mut Operands<'_>,
) -> Trial<T> {
    let is_float = matches!(T::KIND, Kind::Float { .. });
    // A float that stays normal when any of the three bits below is flipped.
    let common = T::from_integer(if is_float { of.rng.i64(1..100) } else { of.rng.i64(..) });
    let mut operands = vec![constant.map_or(common, |it| T::from_integer(it.into())); of.count];
    let odd_one = of.rng.usize(..of.count);
    match n % 7 {
        _ if constant.is_some() => {}
        kind @ 0..3 => {
            let bit = [1, 1 << (T::BITS / 2), T::SIGN_BIT][kind];
            operands[odd_one] = T::with_bits(common.bits() ^ bit);
        }
        _ if is_ordinary => {}
        // Equal as floats, but not as bits; then the reverse.
        3 => {
            operands.fill(T::with_bits(0));
            operands[odd_one] = T::with_bits(T::SIGN_BIT);
        }
        4 if of.support.infinities_and_nans => operands.fill(T::with_bits(T::ALL_BITS)),
        _ => {}
    }
    // A lone NaN need not be compared with itself.
    let is_defined = of.count > 1 || !operands[0].is_nan();
    let result = truth_of(operands.iter().all(|operand| *operand == operands[0]));
    Trial::of(operands, vec![is_defined.then_some(result); of.count])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use harness::{FloatSupport, Rng};

    use super::*;

    #[test]
    fn trials_in_a_row_have_a_lone_dissenter_of_each_kind_at_each_position() {
        let support =
            FloatSupport { subnormals: true, infinities_and_nans: true, rounds_to_nearest: true };
        let of = &mut Operands { rng: &mut Rng::with_seed(1), support, count: 32 };
        let trials: BTreeSet<Vec<i32>> = (13..)
            .take(PREDICATE_PATTERNS * 32)
            .map(|n| predicates(Truth::One, None, n, of))
            .collect();
        for (position, vote) in (0..32).flat_map(|position| [(position, 0), (position, 1)]) {
            let mut lone = vec![1 - vote; 32];
            lone[position] = vote;
            assert!(trials.contains(&lone));
        }
    }
}
