//! Every case, and which of them are built together.

use std::collections::{HashMap, HashSet};

use rules::Rule;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Case, Depth, Source};

/// Larger programs save little more, and make a failed build slower to split.
const MOST_JOINED: usize = 24;

/// Extensions that have become core, so that their cases need not ask for them.
const TESTED_AS_CORE: [&str; 3] = [
    "cl_khr_byte_addressable_store",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];

/// Cases in their stable order, addressed by index.
pub struct Catalog {
    cases: Vec<Case>,
    join_sets: Vec<Vec<usize>>,
    join_set_of: Vec<usize>,
    fingerprint: u64,
}

impl Catalog {
    /// Join sets are fixed here, from all cases, so that no filter or shard can change them.
    pub fn new(cases: Vec<Case>) -> Catalog {
        let mut names = HashSet::new();
        let mut open_sets = HashMap::new();
        let mut join_sets: Vec<Vec<usize>> = Vec::new();
        let mut join_set_of = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            assert!(is_valid_name(&case.name), "bad case name {:?}", case.name);
            assert!(names.insert(&case.name), "two cases are named {}", case.name);
            let joinable = case.programs.first().filter(|source| source.is_joinable);
            let verbatim = joinable.and_then(Source::verbatim_id);
            let key = joinable.map(|source| (&case.family, verbatim, source.build_settings()));
            let open = open_sets
                .get(&key)
                .copied()
                .filter(|set: &usize| verbatim.is_some() || join_sets[*set].len() < MOST_JOINED);
            let set = open.filter(|_| key.is_some()).unwrap_or_else(|| {
                join_sets.push(Vec::new());
                join_sets.len() - 1
            });
            open_sets.insert(key, set);
            join_sets[set].push(index);
            join_set_of.push(set);
        }
        let hash = |seed: u64, case: &Case| {
            xxh3_64_with_seed(case.name.as_bytes(), seed ^ case.files_hash)
        };
        Catalog { fingerprint: cases.iter().fold(0, hash), cases, join_sets, join_set_of }
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// Equal in processes for which an index means the same case.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// Those of `extensions` that no case needs, and none of whose rules stand in their text.
    pub fn untested(&self, mut extensions: Vec<String>) -> Vec<String> {
        let needs = self.cases.iter().flat_map(|case| &case.requires).map(ToString::to_string);
        let rules = self.cases.iter().flat_map(|case| &case.rules);
        let rules: HashMap<&str, &Rule> = rules.map(|rule| (rule.id, rule)).collect();
        let links = rules.values().map(|rule| rule.section.link());
        let texts: HashSet<String> = needs.chain(links).collect();
        let words =
            texts.iter().flat_map(|text| text.split(|c: char| c != '_' && !c.is_alphanumeric()));
        let tested: HashSet<&str> = words.chain(TESTED_AS_CORE).collect();
        extensions.retain(|name| !tested.contains(name.as_str()));
        extensions.sort();
        extensions.dedup();
        extensions
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.cases.iter().position(|case| case.name == name)
    }

    /// The cases whose first programs are built as one, `case` among them.
    pub fn join_set(&self, case: usize) -> &[usize] {
        &self.join_sets[self.join_set_of[case]]
    }

    /// Whether the case shares its build with others. `may_join` is false under `--no-join`.
    pub fn shares_build(&self, case: usize, depth: Depth, may_join: bool) -> bool {
        let joins = may_join && (depth < Depth::Full || self.cases[case].joins_at_full_depth);
        self.join_set(case).len() > 1 && (joins || self.is_verbatim(case))
    }

    /// Whether the whole join set has one text, which is then neither joined nor split.
    pub fn is_verbatim(&self, case: usize) -> bool {
        self.cases[case].programs.first().and_then(Source::verbatim_id).is_some()
    }
}

fn is_valid_name(name: &str) -> bool {
    let is_segment = |segment: &str| {
        !segment.is_empty()
            && segment.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
    };
    name.contains('.') && name.split('.').all(is_segment)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn case(name: &str, family: &str) -> Case {
        Case::new(name, rules::general::VALID_CALL, |_| Ok(())).family(family)
    }

    #[test]
    fn only_a_family_with_equal_options_is_joined() {
        let catalog = Catalog::new(vec![
            case("g.a", "one").program(Source::new("")),
            case("g.b", "one").program(Source::new("").option("-cl-opt-disable")),
            case("g.c", "two").program(Source::new("")),
            case("g.d", "one").program(Source::new("")),
            case("g.e", "one"),
            case("g.f", "one"),
        ]);
        let sets: Vec<&[usize]> = (0..6).map(|case| catalog.join_set(case)).collect();
        assert_eq!(sets, [&[0, 3][..], &[1], &[2], &[0, 3], &[4], &[5]]);
    }

    #[test]
    fn a_source_that_is_kept_apart_joins_nothing() {
        let cases = ["g.a", "g.b"].map(|name| case(name, "one").program(Source::new("").apart()));
        assert_eq!(Catalog::new(cases.into()).join_set(0), [0]);
    }

    #[test]
    fn join_sets_are_bounded() {
        let cases =
            (0..MOST_JOINED + 2).map(|n| case(&format!("g.c{n}"), "one").program(Source::new("")));
        let catalog = Catalog::new(cases.collect());
        assert_eq!(
            (catalog.join_set(0).len(), catalog.join_set(MOST_JOINED).len()),
            (MOST_JOINED, 2)
        );
    }

    #[test]
    fn clones_of_a_verbatim_source_are_one_set_of_any_size() {
        let [one, other] = [(); 2].map(|()| Source::verbatim("".into(), |_, _| Ok("".into())));
        let cases = (0..=MOST_JOINED).map(|n| case(&format!("g.c{n}"), "one").program(one.clone()));
        let catalog = Catalog::new(cases.chain([case("g.d", "one").program(other)]).collect());
        assert_eq!(catalog.join_set(0).len(), MOST_JOINED + 1);
        assert_eq!(catalog.join_set(MOST_JOINED + 1), [MOST_JOINED + 1]);
    }

    #[test]
    fn names_are_dotted_words() {
        assert!(is_valid_name("workgroups.work_group_broadcast_1D.int"));
        assert!(["a", "a..b", "a.b c", "a.b,c", "a.*"].iter().all(|name| !is_valid_name(name)));
    }
}
