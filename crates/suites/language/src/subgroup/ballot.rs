//! Calls that make or read a bit for each work-item. Every operand and result is a `uint4`.

use std::cmp::Ordering;

use harness::Rng;
use harness::oracle::Scalar;

use super::call::{Party, Trial};
use super::votes::predicates;
use crate::common::collective::Truth;
use crate::common::operands::Operands;

pub const BITS: usize = 128;

#[derive(Clone, Copy, Debug)]
pub enum Ballot {
    Cast(Truth),
    Inverse,
    Extract,
    Count,
    InclusiveScan,
    ExclusiveScan,
    Lowest,
    Highest,
    /// Which bits are set, by how their index compares with the local ID.
    Mask(fn(Ordering) -> bool),
}

fn words<T: Scalar>(bits: u128) -> [T; 4] {
    [0, 32, 64, 96].map(|shift| T::with_bits((bits >> shift) as u64))
}

fn below(lane: usize) -> u128 {
    u128::MAX.checked_shr((BITS - lane) as u32).unwrap_or(0)
}

/// Most have bits beyond the sub-group, which must be ignored.
fn bitfield(n: usize, party: &Party<'_>, rng: &mut Rng) -> u128 {
    let one = 1 << rng.usize(..party.size);
    match n % 6 {
        0 => u128::MAX,
        1 => one,
        2 => one | !below(party.max),
        3 => one | !below(party.size),
        4 => rng.u128(..) & !below(party.max),
        _ => rng.u128(..),
    }
}

impl Ballot {
    /// The result of a function that reads a bitfield.
    fn read(self, bits: u128, lane: usize, index: u32, party: &Party<'_>) -> Option<u32> {
        let (counted, has_any) = (bits & below(party.max), bits & below(party.size) != 0);
        match self {
            Ballot::Inverse => Some((bits >> lane) as u32 & 1),
            Ballot::Extract => Some((bits >> index) as u32 & 1),
            Ballot::Count => Some(counted.count_ones()),
            Ballot::InclusiveScan => Some((bits & below(lane + 1)).count_ones()),
            Ballot::ExclusiveScan => Some((bits & below(lane)).count_ones()),
            Ballot::Lowest => has_any.then(|| counted.trailing_zeros()),
            Ballot::Highest => has_any.then(|| counted.ilog2()),
            Ballot::Cast(_) | Ballot::Mask(_) => unreachable!("{self:?} reads no bitfield"),
        }
    }
}

pub fn trial<T: Scalar>(
    function: Ballot,
    constant: Option<i32>,
    n: usize,
    party: &Party<'_>,
    of: &mut Operands<'_>,
) -> Trial<T> {
    let lanes = party.lanes;
    let mut trial = Trial::of(Vec::new(), Vec::new());
    match function {
        Ballot::Cast(truth) => {
            let predicates: Vec<T> = predicates(truth, constant, n, of);
            let votes = lanes.iter().zip(&predicates);
            let bits = votes.map(|(lane, vote)| u128::from(vote.bits() != 0) << lane).sum();
            trial.operands.extend(predicates.iter().flat_map(|predicate| [*predicate; 4]));
            trial.results = words(bits).map(Some).repeat(lanes.len());
        }
        Ballot::Mask(is_set) => {
            for lane in lanes {
                let bits = (0..party.max).map(|bit| u128::from(is_set(bit.cmp(lane))) << bit);
                trial.operands.extend(words::<T>(0));
                trial.results.extend(words(bits.sum()).map(Some));
            }
        }
        _ => {
            let is_shared = matches!(function, Ballot::Inverse) || n % 5 < 2;
            let shared = bitfield(n, party, of.rng);
            for lane in lanes {
                let bits = match constant {
                    Some(word) => u128::from(word as u32) * (u128::MAX / u128::from(u32::MAX)),
                    None if is_shared => shared,
                    None => bitfield(n + lane, party, of.rng),
                };
                let index = of.rng.u32(..party.size as u32);
                let result = function.read(bits, *lane, index, party);
                trial.operands.extend(words::<T>(bits));
                trial.arguments.extend(matches!(function, Ballot::Extract).then_some(index));
                trial.results.extend([result.map(|it| T::with_bits(it.into())), None, None, None]);
            }
        }
    }
    trial
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_count_up_to_the_largest_size_and_not_the_own() {
        let party = Party { lanes: &[0, 1, 2], size: 3, max: 8 };
        let read = |function: Ballot, bits| function.read(bits, 1, 0, &party);
        assert_eq!(read(Ballot::Count, 0xf42), Some(2));
        assert_eq!(read(Ballot::Highest, 0xf42), Some(6));
        assert_eq!(read(Ballot::Lowest, 0xf40), None);
        assert_eq!([below(0), below(BITS)], [0, u128::MAX]);
    }
}
