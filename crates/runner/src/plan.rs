//! Which parts of which cases a run, or one shard of it, is to run.

use std::fmt;
use std::str::FromStr;

use harness::{Catalog, Depth};
use report::Planned;
use xxhash_rust::xxh3::xxh3_64;

/// One of `count` shares of a run; `number` starts at one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Shard { number, count }),
            _ => Err("a shard is K/N, with K from 1 to N"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// The shard number of each piece of work. Shards are consecutive stretches of about equal cost,
/// so that few programs are built twice, and none is empty while there are enough pieces.
fn deal(costs: &[f64], shards: usize) -> Vec<usize> {
    let (mut shard, mut taken, mut left) = (1, 0.0, costs.iter().sum::<f64>());
    let mut dealt = Vec::new();
    for (index, cost) in costs.iter().enumerate() {
        let share = (taken + left) / (shards - shard + 1) as f64;
        let is_needed_later = costs.len() - index <= shards - shard;
        if index > 0 && shard < shards && (taken + cost / 2.0 > share || is_needed_later) {
            (shard, taken) = (shard + 1, 0.0);
        }
        (taken, left) = (taken + cost, left - cost);
        dealt.push(shard);
    }
    dealt
}

/// Of all that decides which shard has which part.
pub fn digest(catalog: &Catalog, cases: &[usize], depth: Depth) -> String {
    let line = |case: &usize| {
        let (name, effort) = (&catalog.cases()[*case].name, catalog.cases()[*case].effort(depth));
        format!("{name} {} {} {}\n", effort.parts, effort.inputs, effort.seconds)
    };
    format!("{:016x}", xxh3_64(cases.iter().map(line).collect::<String>().as_bytes()))
}

pub fn plan(
    catalog: &Catalog,
    cases: &[usize],
    depth: Depth,
    shard: Option<Shard>,
) -> Vec<Planned> {
    // At quick depth a case stays whole, so that one shard can judge it against a baseline.
    let pieces_of = |case: usize| {
        if depth < Depth::Full { 1 } else { catalog.cases()[case].effort(depth).parts }
    };
    let costs_of = |&case: &usize| {
        let pieces = pieces_of(case);
        vec![catalog.cases()[case].effort(depth).seconds / f64::from(pieces); pieces as usize]
    };
    let Shard { number, count } = shard.unwrap_or(Shard { number: 1, count: 1 });
    let mut dealt = deal(&cases.iter().flat_map(costs_of).collect::<Vec<f64>>(), count).into_iter();
    let planned = |&index: &usize| {
        let case = &catalog.cases()[index];
        let own: Vec<u32> =
            (0..pieces_of(index)).filter(|_| dealt.next() == Some(number)).collect();
        let is_split = own.len() < pieces_of(index) as usize;
        let parts = case.effort(depth).parts;
        (!own.is_empty()).then(|| Planned {
            case: case.name.clone(),
            spec: case.spec(),
            parts,
            only_parts: is_split.then_some(own),
        })
    };
    cases.iter().filter_map(planned).collect()
}

/// The same plan with the parts of each case `times` over. See [`harness::Assignment::part`].
pub fn repeated(plan: Vec<Planned>, times: u32) -> Vec<Planned> {
    let repeat = |planned: Planned| {
        let in_each_round = |own: &Vec<u32>| {
            let of_round = |round: u32| own.iter().map(move |part| round * planned.parts + part);
            (0..times).flat_map(of_round).collect()
        };
        let only_parts = planned.only_parts.as_ref().map(in_each_round);
        Planned { parts: planned.parts * times, only_parts, ..planned }
    };
    plan.into_iter().map(repeat).collect()
}

#[cfg(test)]
mod tests {
    use harness::{Case, Effort};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn shards_count_from_one() {
        assert_eq!("2/3".parse::<Shard>().unwrap().to_string(), "2/3");
        assert!(
            ["0/3", "4/3", "1/0", "1", "a/b", "-1/2", "1/2/3"]
                .iter()
                .all(|text| text.parse::<Shard>().is_err())
        );
    }

    #[test]
    fn shards_are_balanced_by_cost() {
        assert_eq!(deal(&[4.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0], 3), [1, 2, 2, 2, 2, 3, 3]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn shards_hold_every_part_once(shapes in prop::collection::vec((0.01..100.0, 1..9u32), 1..20), count in 1..12usize, full: bool) {
            let case = |(n, &(seconds, parts)): (usize, &(f64, u32))| {
                let effort = Effort { seconds, parts, ..Effort::SMALL };
                Case::new(format!("g.c{n}"), harness::rules::general::VALID_CALL, |_| Ok(())).efforts(effort, effort)
            };
            let catalog = Catalog::new(shapes.iter().enumerate().map(case).collect());
            let (cases, depth) = ((0..shapes.len()).collect::<Vec<_>>(), if full { Depth::Full } else { Depth::Quick });
            let parts = |plan: &[Planned]| plan.iter().flat_map(|p| p.own_parts().into_iter().map(|part| (p.case.clone(), part))).collect::<Vec<_>>();
            let shards: Vec<_> = (1..=count).map(|number| plan(&catalog, &cases, depth, Some(Shard { number, count }))).collect();
            prop_assert_eq!(parts(&shards.concat()), parts(&plan(&catalog, &cases, depth, None)));
            prop_assert!(count > cases.len() || shards.iter().all(|shard| !shard.is_empty()));
            prop_assert!(full || shards.concat().iter().all(|planned| planned.only_parts.is_none()));
        }
    }
}
