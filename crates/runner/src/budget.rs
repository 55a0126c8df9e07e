//! Which cases a run with `--budget` takes.
//!
//! The choice follows from what cases declare, and never from a clock, so that it is the same on
//! every machine.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use harness::{Catalog, Depth, Effort};
use report::LeftOut;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What a build adds to the seconds that its cases declare.
const BUILD_SECONDS: f64 = 0.05;

/// A budget is reckoned for this many cores, whatever the machine has.
const WORKERS: f64 = 2.0;

pub struct Chosen {
    /// In the catalog's order.
    pub cases: Vec<usize>,
    pub left_out: LeftOut,
}

/// The most of `cases` that `seconds` allow. `rounds` is how many times each case runs.
pub fn choose(
    catalog: &Catalog,
    cases: &[usize],
    (depth, seed, rounds): (Depth, u64, u32),
    seconds: u64,
) -> Result<Chosen> {
    let cost = |case: usize| {
        let Effort { seconds, alone, threaded, .. } = catalog.cases()[case].effort(depth);
        f64::from(rounds) * if alone || threaded { seconds } else { seconds / WORKERS }
    };
    let (mut chosen, mut built) = (Vec::<usize>::new(), BTreeSet::<usize>::new());
    let mut spent: f64 = 0.0;
    for case in by_priority(catalog, cases, seed, cost) {
        let has_program = !catalog.cases()[case].programs.is_empty();
        let is_new_build = has_program && built.insert(catalog.join_set(case)[0]);
        spent += cost(case) + if is_new_build { BUILD_SECONDS / WORKERS } else { 0.0 };
        if spent > seconds as f64 {
            ensure!(
                !chosen.is_empty(),
                "no case fits a budget of {seconds} s; the shortest needs {} s at {depth} depth",
                spent.ceil()
            );
            break;
        }
        chosen.push(case);
    }
    chosen.sort_unstable();
    let families = |cases: &[usize]| -> BTreeSet<&String> {
        cases.iter().map(|case| &catalog.cases()[*case].family).collect()
    };
    let missed = &families(cases) - &families(&chosen);
    let left_out = LeftOut {
        cases: cases.len() - chosen.len(),
        families: missed.into_iter().cloned().collect(),
    };
    Ok(Chosen { cases: chosen, left_out })
}

/// One case of each family, the shortest first; then the rest, so that families get equal time.
fn by_priority(
    catalog: &Catalog,
    cases: &[usize],
    seed: u64,
    cost: impl Fn(usize) -> f64,
) -> Vec<usize> {
    let mut families: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for &case in cases {
        families.entry(&catalog.cases()[case].family).or_default().push(case);
    }
    let mut ranked: Vec<(bool, f64, usize)> = Vec::new();
    for mut members in families.into_values() {
        // A case that needs less is the likelier to run. The hash spreads a choice over the types.
        members.sort_by_cached_key(|&index| {
            let case = &catalog.cases()[index];
            let milliseconds = (cost(index) * 1000.0) as u64;
            (case.requires.len(), milliseconds, xxh3_64_with_seed(case.name.as_bytes(), seed))
        });
        let mut so_far: f64 = 0.0;
        for (place, case) in members.into_iter().enumerate() {
            so_far += cost(case);
            ranked.push((place > 0, so_far, case));
        }
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    ranked.into_iter().map(|(.., case)| case).collect()
}

#[cfg(test)]
mod tests {
    use harness::Case;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn catalog(shapes: &[(u8, f64)]) -> Catalog {
        let case = |(n, &(family, seconds)): (usize, &(u8, f64))| {
            let effort = Effort { seconds, alone: true, ..Effort::SMALL };
            Case::new(format!("g.c{n}"), harness::rules::general::VALID_CALL, |_| Ok(()))
                .family(format!("g.f{family}"))
                .efforts(effort, effort)
        };
        Catalog::new(shapes.iter().enumerate().map(case).collect())
    }

    #[test]
    fn repeats_count_and_a_budget_for_nothing_is_refused() {
        let catalog = catalog(&[(0, 2.0), (1, 3.0)]);
        let within = |rounds| choose(&catalog, &[0, 1], (Depth::Quick, 1, rounds), 5);
        assert_eq!(within(1).unwrap().cases, [0, 1]);
        assert_eq!(within(2).unwrap().left_out.families, ["g.f1"]);
        assert!(within(3).err().unwrap().to_string().contains("the shortest needs 6 s"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_family_comes_before_a_second_case(shapes in prop::collection::vec((0..6u8, 0.01..3.0), 1..40), seconds in 3..40u64, seed: u64) {
            let (catalog, all) = (catalog(&shapes), (0..shapes.len()).collect::<Vec<_>>());
            let within = |seconds| choose(&catalog, &all, (Depth::Quick, seed, 1), seconds).unwrap();
            let Chosen { cases, left_out } = within(seconds);
            let families: BTreeSet<u8> = cases.iter().map(|case| shapes[*case].0).collect();
            let spent: f64 = cases.iter().map(|case| shapes[*case].1).sum();
            prop_assert!(spent <= seconds as f64 && (left_out.cases == 0 || spent + 3.0 > seconds as f64));
            prop_assert!(left_out.families.is_empty() || families.len() == cases.len());
            prop_assert_eq!(cases.len() + left_out.cases, all.len());
            prop_assert!(cases.iter().all(|case| within(seconds + 1).cases.contains(case)));
        }
    }
}
