//! Choosing cases by name.

use anyhow::{Result, bail};
use harness::Catalog;
use regex::Regex;
use report::Expectations;

/// The cases that any filter matches, in catalog order; all of them if there is no filter.
pub fn select(catalog: &Catalog, filters: &[String]) -> Result<Vec<usize>> {
    let names: Vec<&str> = catalog.cases().iter().map(|case| case.name.as_str()).collect();
    select_names(&names, filters)
}

/// The cases that `--skips` lists.
pub fn skipped(catalog: &Catalog, expectations: &Expectations) -> Vec<usize> {
    let is_listed =
        |case: &usize| expectations.skips.matching(&catalog.cases()[*case].name).is_some();
    (0..catalog.cases().len()).filter(is_listed).collect()
}

fn select_names(names: &[&str], filters: &[String]) -> Result<Vec<usize>> {
    let mut patterns = Vec::new();
    for filter in filters {
        let pieces: Vec<String> = filter.split('*').map(regex::escape).collect();
        let pattern = Regex::new(&format!(r"^{}(\.|$)", pieces.join(".*")))?;
        if !names.iter().any(|name| pattern.is_match(name)) {
            bail!("no case matches {filter:?}; did you mean {}?", nearest(names, filter));
        }
        patterns.push(pattern);
    }
    let is_chosen =
        |name: &str| patterns.is_empty() || patterns.iter().any(|pattern| pattern.is_match(name));
    Ok((0..names.len()).filter(|index| is_chosen(names[*index])).collect())
}

/// The valid filter that is spelled most like `filter`, whose first segments may be missing.
pub fn nearest<'a>(names: &[&'a str], filter: &str) -> &'a str {
    let prefixes = |name: &&'a str| {
        name.match_indices('.').map(|(dot, _)| &name[..dot]).chain([*name]).collect::<Vec<_>>()
    };
    let distance = |prefix: &&str| {
        let tails = prefix.match_indices('.').map(|(dot, _)| &prefix[dot + 1..]).chain([*prefix]);
        tails.map(|tail| strsim::damerau_levenshtein(tail, filter)).min()
    };
    names.iter().flat_map(prefixes).min_by_key(distance).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 4] =
        ["math.exp.f32", "math.exp2.f32", "math.exp2.f64", "workgroups.work_group_all.int"];

    fn selected(filters: &[&str]) -> Result<Vec<usize>> {
        select_names(&NAMES, &filters.iter().map(|filter| filter.to_string()).collect::<Vec<_>>())
    }

    #[test]
    fn a_filter_is_a_prefix_of_whole_segments() {
        assert_eq!(selected(&[]).unwrap(), [0, 1, 2, 3]);
        assert_eq!(selected(&["math.exp"]).unwrap(), [0]);
        assert_eq!(selected(&["workgroups", "math.exp*", "math.exp2"]).unwrap(), [0, 1, 2, 3]);
        assert_eq!(selected(&["*.f32"]).unwrap(), [0, 1]);
        assert!(
            ["mat", "", "math.(exp)", "math?exp"].iter().all(|filter| selected(&[filter]).is_err())
        );
    }

    #[test]
    fn each_filter_must_match_and_a_near_name_is_offered() {
        let offered = |filter| selected(&["math", filter]).unwrap_err().to_string();
        assert!(offered("workgroup").ends_with("did you mean workgroups?"));
        assert!(offered("math.epx.f32").ends_with("did you mean math.exp.f32?"));
        assert!(offered("work_group_all").ends_with("did you mean workgroups.work_group_all?"));
    }
}
