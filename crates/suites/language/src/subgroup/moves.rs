//! Calls that hand a value from one work-item to another.

use harness::Rng;
use harness::oracle::{Kind, Scalar};

use super::call::{Call, Party, Trial};
use crate::common::operands::Operands;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Broadcast,
    First,
    Shuffle,
    Xor,
    Up,
    Down,
    Rotate,
    /// Intel's two, which go on into a second operand beyond the greatest sub-group size.
    UpFromTwo,
    DownFromTwo,
}

impl Move {
    /// Whose value `lane` gets, if the specification says. A rotation goes round `cycle` lanes.
    /// A move with two sources numbers the lanes of its second operand from `cycle` on.
    fn source(self, lane: usize, argument: u32, first: usize, cycle: usize) -> Option<usize> {
        match self {
            Move::Broadcast | Move::Shuffle => Some(argument as usize),
            Move::First => Some(first),
            Move::Xor => Some(lane ^ argument as usize),
            Move::Up => lane.checked_sub(argument as usize),
            Move::Down => lane.checked_add(argument as usize),
            Move::DownFromTwo => lane.checked_add(argument as usize).filter(|it| *it < 2 * cycle),
            Move::UpFromTwo => {
                let index = (lane + cycle).checked_sub(argument as usize)?;
                Some((index + cycle) % (2 * cycle))
            }
            // The remainder of a negative sum is not defined.
            Move::Rotate => {
                let sum = (lane % cycle).checked_add_signed(argument as i32 as isize)?;
                Some(lane - lane % cycle + sum % cycle)
            }
        }
    }

    fn arguments(self, n: usize, party: &Party<'_>, rng: &mut Rng) -> Vec<u32> {
        let (lanes, max) = (party.lanes, party.max);
        let shared = match (self, n % 4) {
            (Move::Broadcast | Move::First, _) => lanes[n % lanes.len()],
            (Move::Rotate, 0) => rng.usize(max..=max.max(1 << 30)),
            (Move::Rotate, 1) => rng.usize(..max).wrapping_neg(),
            (Move::Rotate, _) | (Move::UpFromTwo | Move::DownFromTwo, 0) => rng.usize(..=max),
            (_, 0) => rng.usize(..party.size),
            _ => {
                let mut to_active_lane = |(index, lane): (usize, &usize)| match self {
                    Move::Xor => lane ^ lanes[rng.usize(..lanes.len())],
                    Move::Up => lane - lanes[rng.usize(..=index)],
                    Move::Down => lanes[rng.usize(index..lanes.len())] - lane,
                    Move::UpFromTwo | Move::DownFromTwo => {
                        let sender = lanes[rng.usize(..lanes.len())];
                        let to_second = if self == Move::UpFromTwo {
                            max + lane - sender
                        } else {
                            max + sender - lane
                        };
                        if rng.bool() { to_second } else { to_second % max }
                    }
                    _ => lanes[rng.usize(..lanes.len())],
                };
                return lanes.iter().enumerate().map(|it| to_active_lane(it) as u32).collect();
            }
        };
        vec![shared as u32; lanes.len()]
    }
}

/// Any values, a quarter of them at the edges of the type.
fn values<T: Scalar>(of: &mut Operands<'_>) -> Vec<T> {
    let mut edges: Vec<T> = of.edges().to_vec();
    let has_nan = matches!(T::KIND, Kind::Float { .. }) && of.support.infinities_and_nans;
    edges.extend(has_nan.then(|| T::with_bits(T::ALL_BITS)));
    let mut values = of.any();
    for value in &mut values {
        *value = edges.get(of.rng.usize(..4 * edges.len())).copied().unwrap_or(*value);
    }
    values
}

pub fn trial<T: Scalar>(
    kind: Move,
    call: &Call,
    n: usize,
    party: &Party<'_>,
    of: &mut Operands<'_>,
) -> Trial<T> {
    let (lanes, width, len) = (party.lanes, call.width, call.operand_len());
    of.count = lanes.len() * len;
    let operands: Vec<T> = values(of);
    let mut arguments = match call.constant {
        Some(value) => vec![value as u32; lanes.len()],
        None => kind.arguments(n, party, of.rng),
    };
    // Such an index leaves only its caller's result undefined.
    if call.has_wild_indices && n % 4 == 3 {
        for argument in &mut arguments {
            let beyond = of.rng.usize(party.max..=2 * party.max) as u32;
            *argument = [*argument, *argument, beyond, u32::MAX][of.rng.usize(..4)];
        }
    }
    let mut results = Vec::new();
    for (lane, argument) in lanes.iter().zip(&arguments) {
        let cycle = call.cluster.unwrap_or(party.max);
        // Under a rule of its own, a rotation backwards is one forwards by the rest of the cycle.
        let turn = if call.rule.is_some() && cycle.is_power_of_two() { cycle as u32 } else { 0 };
        let source = kind.source(*lane, argument.wrapping_add(turn), lanes[0], cycle);
        let start = source.and_then(|source| {
            let operand = if call.has_two_sources() { source / party.max } else { 0 };
            let sender = lanes.binary_search(&(source - operand * party.max)).ok()?;
            Some(sender * len + operand * width)
        });
        results.extend((0..width).map(|part| Some(operands[start? + part])));
    }
    Trial { operands, arguments, results }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotation_stays_in_its_cluster() {
        let sources = |delta: i32| -> Vec<Option<usize>> {
            (4..8).map(|lane| Move::Rotate.source(lane, delta as u32, 0, 4)).collect()
        };
        assert_eq!(sources(6), [6, 7, 4, 5].map(Some));
        assert_eq!(sources(-1), [None, Some(4), Some(5), Some(6)]);
    }

    #[test]
    fn a_shuffle_of_two_sources_goes_on_into_the_second() {
        let sources = |kind: Move, delta: u32| [0, 1, 2, 3].map(|it| kind.source(it, delta, 0, 4));
        assert_eq!(sources(Move::DownFromTwo, 1), [1, 2, 3, 4].map(Some));
        assert_eq!(sources(Move::DownFromTwo, 6), [Some(6), Some(7), None, None]);
        assert_eq!(sources(Move::UpFromTwo, 1), [7, 0, 1, 2].map(Some));
        assert_eq!(sources(Move::UpFromTwo, 6), [None, None, Some(4), Some(5)]);
    }
}
