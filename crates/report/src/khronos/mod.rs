//! A forecast of what the Khronos suite would say of a driver, from the failure records of a run.

mod support;
mod untried;
mod wildcards;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use rules::general::VALID_CALL;
use rules::{Failure, Khronos, Rule, Symptom};
use serde::Serialize;

use crate::{Attempt, CaseResult, Run, Status, causes};

pub use support::Support;
pub use untried::Untried;
pub use wildcards::Wildcards;

pub const CAVEAT: &str = "This is a forecast, and no certificate.";

/// The greatest of a test's cases is the test's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outlook {
    Skip,
    Pass,
    Unknown,
    Fail,
}

/// A case, as it bears on one Khronos test.
pub struct Claim<'a> {
    pub case: &'a str,
    rules: &'a [Rule],
    untried: Vec<&'a Untried>,
}

impl<'a> Claim<'a> {
    /// `untried` has the rows of the test.
    pub fn new(case: &'a str, rules: &'a [Rule], untried: &[&'a Untried]) -> Claim<'a> {
        let untried = untried.iter().copied().filter(|row| row.is_of_case(case)).collect();
        Claim { case, rules, untried }
    }

    /// Whether the test tries anything that the case does.
    pub fn counts(&self) -> bool {
        !self.untried.iter().any(|row| row.is_whole_case())
    }

    /// With the causes of a `Fail`, or the reason for an `Unknown`.
    pub fn outlook(&self, result: &CaseResult, run: &Run) -> (Outlook, Option<String>) {
        let attempt = &result.attempt;
        let unknown = |why: &str| (Outlook::Unknown, Some(format!("{} {why}", self.case)));
        let (demanded, others): (Vec<&Failure>, Vec<&Failure>) = (attempt.failures.iter())
            .partition(|it| {
                it.fails_khronos() && !untried::cover(&self.untried, it, run.manifest.is_cpu)
            });
        match attempt.status {
            _ if !self.counts() => (Outlook::Skip, None),
            _ if !demanded.is_empty() => (Outlook::Fail, Some(cause(result, &demanded))),
            _ if run.manifest.settings.build_options.is_some() => {
                unknown("ran with --build-options")
            }
            Status::Error => unknown("ended in an error of clproof's own"),
            Status::Warn if attempt.is_inconclusive() => unknown("could not check everything"),
            Status::Skip if attempt.is_left_out() => unknown("was left out"),
            Status::Skip => (Outlook::Skip, None),
            status if status.is_failure() && others.is_empty() => {
                unknown("failed, and this run does not record how")
            }
            _ if others.iter().any(|failure| self.is_cut_short_by(failure)) => {
                unknown("was cut short by a failure that Khronos would not meet")
            }
            _ if others.iter().filter_map(|it| it.wrong).sum::<u64>() >= Failure::MOST_WRONG => {
                unknown("may have given up after many wrong results that Khronos would not meet")
            }
            _ => (Outlook::Pass, None),
        }
    }

    /// Whether `failure` may have kept the case from a check that Khronos makes too.
    fn is_cut_short_by(&self, failure: &Failure) -> bool {
        let is_refusal = failure.symptom == Symptom::Refused && failure.rule == VALID_CALL.id;
        let is_other_demand = |rule: &Rule| rule.khronos != Khronos::Not && rule.id != failure.rule;
        let has_more = failure.fails_khronos() || self.rules.iter().any(is_other_demand);
        // Guards are looked at before the values between them.
        let is_guard = failure.symptom == Symptom::Overwritten;
        (failure.symptom.is_fatal() || is_refusal || is_guard) && has_more
    }
}

/// The result's own cause, unless that comes from a failure that is not `demanded`.
fn cause(result: &CaseResult, demanded: &[&Failure]) -> String {
    let is_chief = causes::chief(&result.attempt).is_some_and(|chief| demanded.contains(&chief));
    result.cause.clone().filter(|_| is_chief).unwrap_or_else(|| {
        let failures = demanded.iter().copied().cloned().collect();
        let title = causes::title(&result.case, &Attempt { failures, ..result.attempt.clone() });
        // The cause of a warning is its rule's sentence, which says what should have happened.
        if demanded.iter().any(|it| it.binding) {
            title
        } else {
            format!("Khronos demands: {title}")
        }
    })
}

pub struct KhronosTest<'a> {
    /// As `executable:test`.
    pub name: String,
    pub claims: Vec<Claim<'a>>,
    pub support: Support,
}

#[derive(Debug)]
pub struct TestForecast {
    pub outlook: Outlook,
    /// The causes of a `Fail`, each with its first case, or the first reason for an `Unknown`.
    pub reasons: BTreeMap<String, Option<String>>,
    /// Whether the run had any of its cases.
    pub was_tried: bool,
}

/// By `executable:test`.
#[derive(Debug, Default)]
pub struct Forecast(pub BTreeMap<String, TestForecast>);

impl Forecast {
    pub fn of(run: &Run, tests: &[KhronosTest<'_>]) -> Forecast {
        let known = run.known_results();
        let results: HashMap<&str, &CaseResult> = known.iter().map(|it| (&*it.case, it)).collect();
        let ended: BTreeSet<&str> = run.results.iter().map(|it| &*it.case).collect();
        let settings = &run.manifest.settings;
        let is_narrowed = settings.is_narrowed() || settings.is_smoke();
        let of_claim = |claim: &Claim<'_>| {
            let unknown = |why: &str| (Outlook::Unknown, Some(format!("{} {why}", claim.case)));
            match results.get(claim.case).map(|result| claim.outlook(result, run)) {
                None => unknown("did not run"),
                Some(failed @ (Outlook::Fail, _)) => failed,
                Some(_) if is_narrowed || !ended.contains(claim.case) => {
                    unknown("ran only in part")
                }
                Some(found) => found,
            }
        };
        let of_test = |KhronosTest { claims, support, .. }: &KhronosTest<'_>| {
            let claims: Vec<&Claim<'_>> = claims.iter().filter(|claim| claim.counts()).collect();
            let found: Vec<(Outlook, Option<String>)> =
                claims.iter().map(|it| of_claim(it)).collect();
            let outlook = found.iter().map(|(it, _)| *it).max().unwrap_or(Outlook::Unknown);
            let mut reasons: BTreeMap<String, Option<String>> = BTreeMap::new();
            for (claim, (own, reason)) in claims.iter().zip(found) {
                let case = (own == Outlook::Fail).then(|| claim.case.into());
                if let Some(reason) = reason.filter(|_| own == outlook)
                    && (case.is_some() || reasons.is_empty())
                {
                    reasons.entry(reason).or_insert(case);
                }
            }
            let was_tried = claims.iter().any(|claim| results.contains_key(claim.case));
            match support.settle(outlook, &run.manifest) {
                (outlook, Some(reason)) if was_tried => {
                    TestForecast { outlook, reasons: [(reason, None)].into(), was_tried }
                }
                _ => TestForecast { outlook, reasons, was_tried },
            }
        };
        Forecast(tests.iter().map(|test| (test.name.clone(), of_test(test))).collect())
    }

    pub fn outlooks(&self) -> BTreeMap<&str, Outlook> {
        self.0.iter().map(|(name, test)| (name.as_str(), test.outlook)).collect()
    }

    pub fn count(&self, outlook: Outlook) -> usize {
        self.0.values().filter(|test| test.outlook == outlook).count()
    }

    /// Whether it says of any test that it would pass or fail.
    pub fn says_anything(&self) -> bool {
        self.count(Outlook::Pass) + self.count(Outlook::Fail) > 0
    }

    /// `depth` is the run's.
    pub fn headline(&self, depth: &str) -> String {
        let [fail, pass, skip, unknown] =
            [Outlook::Fail, Outlook::Pass, Outlook::Skip, Outlook::Unknown]
                .map(|it| self.count(it));
        format!(
            "Khronos tests, at {depth} depth: {fail} would fail, {pass} pass, {skip} skip; {unknown} unknown."
        )
    }

    /// Each cause with the tests that it would fail, those with the most first.
    pub fn causes(&self) -> Vec<(&str, Vec<&str>)> {
        let mut causes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, test) in self.0.iter().filter(|(_, test)| test.outlook == Outlook::Fail) {
            test.reasons.keys().for_each(|cause| causes.entry(cause).or_default().push(name));
        }
        let mut causes: Vec<(&str, Vec<&str>)> = causes.into_iter().collect();
        causes.sort_by_key(|(_, tests)| Reverse(tests.len()));
        causes
    }
}
