//! Which failures are taken for one bug, and which bugs are the worst.

mod title;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rules::{Failure, Harm};

pub use title::title;

use crate::{Attempt, CaseResult};

/// The failures that are taken for one bug.
pub struct Cause<'a> {
    pub title: &'a str,
    /// The worst of its cases'. Runs of the first release do not know it.
    pub harm: Option<Harm>,
    /// The best one to start with comes first: of the worst harm, and then the quickest.
    pub results: Vec<&'a CaseResult>,
}

/// The worst first: by harm, and then by the number of cases.
pub fn ranked<'a>(results: impl IntoIterator<Item = &'a CaseResult>) -> Vec<Cause<'a>> {
    let rank = |harm: Option<Harm>| (harm.is_none(), harm);
    let mut by_title: BTreeMap<&str, Vec<&CaseResult>> = BTreeMap::new();
    for result in results {
        result.cause.iter().for_each(|title| by_title.entry(title).or_default().push(result));
    }
    let cause = |(title, mut results): (&'a str, Vec<&'a CaseResult>)| {
        results.sort_by_key(|it| (rank(it.harm), it.attempt.seconds as u64, &it.case));
        Cause { title, harm: results[0].harm, results }
    };
    let mut causes: Vec<Cause<'a>> = by_title.into_iter().map(cause).collect();
    causes.sort_by_key(|cause| (rank(cause.harm), Reverse(cause.results.len())));
    causes
}

/// The failure that does the most harm; of equals, the first. Of a warning, any.
pub fn chief(attempt: &Attempt) -> Option<&Failure> {
    attempt.failures.iter().min_by_key(|failure| (!failure.binding, failure.harm))
}
