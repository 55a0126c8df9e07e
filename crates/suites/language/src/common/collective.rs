//! What each kind of collective is tried with, and what it must return.

use harness::Depth;
use harness::oracle::collective::{Form, Operator, combine};
use harness::oracle::{Allowed, Kind, Scalar};

use super::operands::{ORDER_PATTERNS, Operands, SUM_PATTERNS};

/// What a true predicate is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    One,
    NonZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    All(Truth),
    Any(Truth),
    Broadcast { dimensions: usize },
    Combine(Form, Operator),
}

/// The arguments of one call by one group.
pub struct Trial<T> {
    pub operands: Vec<T>,
    /// The position of the work-item that a broadcast is from.
    pub source: usize,
}

/// Votes that need no dissenter: see [`Collective::vote`].
const PLAIN_VOTES: usize = 2;

/// The `n`-th position to single out in a group of `size`: the last, the first, and from there in
/// strides that reach each position once.
fn position(n: usize, size: usize) -> usize {
    const STRIDE: usize = 1_000_003;
    match n % size {
        0 => size - 1,
        n => (n - 1) * STRIDE % (size - 1),
    }
}

impl Collective {
    /// How many trials a group of `size` work-items must get.
    pub fn trials(self, size: usize, depth: Depth) -> usize {
        let positions =
            |quick: usize, full: usize| size.min(if depth < Depth::Full { quick } else { full });
        match self {
            Collective::All(_) | Collective::Any(_) => {
                2 * (positions(if size <= 512 { size } else { 32 }, size) + PLAIN_VOTES)
            }
            Collective::Broadcast { .. } => {
                positions(if size <= 64 { size } else { 8 }, 256).max(8)
            }
            Collective::Combine(_, Operator::Add) => {
                SUM_PATTERNS * if depth < Depth::Full { 1 } else { 16 }
            }
            Collective::Combine(..) => {
                ORDER_PATTERNS + positions(if size <= 64 { size } else { 2 }, 256)
            }
        }
    }

    /// Trial number `n`. There is always another, beyond the number that is needed.
    pub fn trial<T: Scalar>(self, n: usize, generator: &mut Operands<'_>) -> Trial<T> {
        let size = generator.count;
        let source = position(n, size);
        let operands = match self {
            Collective::All(truth) | Collective::Any(truth) => self.vote(n, truth, generator),
            Collective::Broadcast { .. } => {
                let mut operands = generator.any();
                let has_nan =
                    matches!(T::KIND, Kind::Float { .. }) && generator.support.infinities_and_nans;
                match generator.edges().get(n) {
                    Some(_) if n == 5 && has_nan => operands[source] = T::with_bits(T::ALL_BITS),
                    Some(edge) if n != 4 => operands[source] = *edge,
                    _ => {}
                }
                operands
            }
            Collective::Combine(_, Operator::Add) => {
                generator.summable(n % SUM_PATTERNS, position(n / SUM_PATTERNS, size))
            }
            Collective::Combine(_, operator) => match n.checked_sub(ORDER_PATTERNS) {
                None => generator.ordered(operator, n),
                Some(n) => generator.with_winner(operator, position(n, size)),
            },
        };
        Trial { operands, source }
    }

    /// Of each pair of consecutive calls, one has a unanimous group and the other the opposite
    /// result: by another unanimous group, by two that cancel in a sum or an XOR, then by one dissenter.
    fn vote<T: Scalar>(self, n: usize, truth: Truth, generator: &mut Operands<'_>) -> Vec<T> {
        let (pair, size) = (n / 2, generator.count);
        let falsehoods = vec![T::from_integer(0); size];
        let (truths, cancelling) = match truth {
            Truth::One => (vec![T::from_integer(1); size], T::from_integer(1)),
            Truth::NonZero => (generator.truths(), T::from_integer(i32::MIN.into())),
        };
        let (mut majority, dissent) = if self == Collective::All(truth) {
            (truths, falsehoods)
        } else {
            (falsehoods, truths)
        };
        match pair {
            _ if n % 2 == pair % 2 => {}
            0 => return dissent,
            1 => {
                majority.fill(T::from_integer(0));
                (majority[0], majority[size - 1]) = (cancelling, cancelling);
            }
            _ => {
                let position = position(pair - PLAIN_VOTES, size);
                majority[position] = dissent[position];
            }
        }
        majority
    }

    /// The kernel's third call, given its first; `None` where the result depends on the order.
    pub fn constant_trial<T: Scalar>(self, first: &Trial<T>) -> Option<Trial<T>> {
        let size = first.operands.len();
        let operands = match (self, T::KIND) {
            (Collective::Broadcast { .. }, _) => first.operands.clone(),
            (Collective::Combine(_, Operator::Add), Kind::Float { precision })
                if size as u64 > 1 << precision =>
            {
                return None;
            }
            _ => vec![T::from_integer(1); size],
        };
        Some(Trial { operands, source: 0 })
    }

    /// What each work-item of the group must get.
    pub fn results<T: Scalar>(self, trial: &Trial<T>) -> Vec<T> {
        let Trial { operands, source } = trial;
        let is_true = |operand: &T| operand.bits() != 0;
        let for_all = |result: T| vec![result; operands.len()];
        match self {
            Collective::All(_) => for_all(T::from_integer(operands.iter().all(is_true).into())),
            Collective::Any(_) => for_all(T::from_integer(operands.iter().any(is_true).into())),
            Collective::Broadcast { .. } => for_all(operands[*source]),
            Collective::Combine(form, operator) => combine(form, operator, operands),
        }
    }

    /// A broadcast keeps the sign of a zero. In arithmetic it depends on the order, which is free.
    pub fn allowed<T: Scalar>(self, result: T) -> Allowed<T> {
        match self {
            Collective::Combine(..) => Allowed::equal_to(result),
            _ => Allowed::exactly(result),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use harness::{FloatSupport, Rng};

    use super::*;

    #[test]
    fn a_vote_has_one_dissenter_at_each_position_and_opposite_results_in_each_pair() {
        for (collective, size, depth) in [
            (Collective::All(Truth::One), 257, Depth::Quick),
            (Collective::Any(Truth::One), 2, Depth::Quick),
            (Collective::Any(Truth::NonZero), 600, Depth::Full),
        ] {
            let support = FloatSupport {
                rounds_to_nearest: true,
                subnormals: true,
                infinities_and_nans: true,
            };
            let generator = &mut Operands { rng: &mut Rng::with_seed(1), support, count: size };
            let trials: Vec<Trial<i32>> = (0..collective.trials(size, depth))
                .map(|n| collective.trial(n, generator))
                .collect();
            let dissenters = |trial: &Trial<i32>| {
                (0..size)
                    .filter(|i| {
                        (trial.operands[*i] == 0) == matches!(collective, Collective::All(_))
                    })
                    .collect::<Vec<_>>()
            };
            let lone: BTreeSet<usize> =
                trials.iter().map(dissenters).filter(|found| found.len() == 1).flatten().collect();
            assert_eq!(lone.len(), size);
            assert!(
                trials
                    .chunks(2)
                    .all(|pair| collective.results(&pair[0]) != collective.results(&pair[1]))
            );
        }
    }
}
