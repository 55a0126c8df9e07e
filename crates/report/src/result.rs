//! The lines of `results.jsonl` and `parts.jsonl`.

use std::collections::BTreeSet;
use std::fmt;

use rules::{Failure, Harm};
use serde::{Deserialize, Serialize};

use crate::causes;

/// Stands for a case in the result of a worker that crashed or hung as it exited.
pub const EXIT: &str = "worker.exit";

const LEFT_OUT: &str = "--skips lists ";

/// In the order in which parts merge: the greatest is the case's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Skip,
    Pass,
    Warn,
    Fail,
    Timeout,
    Crash,
    Error,
}

impl Status {
    /// Whether the driver is to blame.
    pub fn is_failure(self) -> bool {
        matches!(self, Status::Fail | Status::Timeout | Status::Crash)
    }

    pub fn is_good(self) -> bool {
        self <= Status::Warn
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A status in the light of the baseline, the known flakes and the retries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Good,
    ExpectedFailure,
    KnownFlake,
    /// It failed, and then did not on a retry.
    Flake,
    /// The baseline lists something worse.
    Improvement,
    Unexpected,
}

impl Verdict {
    /// Whether it makes the run exit with 1.
    pub fn is_bad(self) -> bool {
        matches!(self, Verdict::Improvement | Verdict::Unexpected)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorstError {
    pub ulps: f64,
    pub input: String,
    pub bound: f64,
    /// In the order of their numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<RangeError>,
}

/// The worst of one range of inputs: the range's number, the first operand, the error in ulps and
/// the bound there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RangeError(pub u16, pub f64, pub f32, pub f32);

impl WorstError {
    /// The worse error is the larger share of its bound; of equals, the earlier.
    fn followed_by(self, later: WorstError) -> WorstError {
        let mut ranges = [&self.ranges[..], &later.ranges].concat();
        ranges.sort_by(|a, b| a.0.cmp(&b.0).then((b.2 / b.3).total_cmp(&(a.2 / a.3))));
        ranges.dedup_by_key(|range| range.0);
        let is_worse = later.ulps / later.bound > self.ulps / self.bound;
        WorstError { ranges, ..if is_worse { later } else { self } }
    }
}

/// What a failure looks like.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub name: String,
    /// In base 64.
    pub png: String,
    /// What the colours mean. This and the rest are absent in older runs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub legend: String,
    /// Which part of the image it shows.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub place: String,
    /// The x coordinate of each column of pixels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The y coordinate of each row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<String>,
}

/// The least that it took to see a failure again, in a new worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComesBack {
    /// The failing variant, with a program of its own.
    OwnProgram,
    /// The failing variant.
    Variant,
    /// All its variants.
    WholeCase,
    /// The cases in `ran_after`, and then this one.
    AfterEarlierCases,
    /// All its variants, after which the device is lost.
    LosesDevice,
    /// Nothing brought it back.
    NotAgain,
}

/// How much of a driver a case has used, beyond queries and making objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Commands,
    Kernels,
}

/// What came of running something once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub status: Status,
    pub checks: u64,
    /// Those of `checks` whose results are bit for bit the ones that an earlier run judged.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reused_checks: u64,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// What `--variant` takes to run only what went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Every way in which a rule was broken, warnings included.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst_error: Option<WorstError>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernel_seconds: Option<f64>,
    /// The one that the case went through, where several offer what it tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extension: Option<String>,
    /// The errors that were expected and came, as `function:code`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub errors_returned: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<Picture>,
    /// What the driver printed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// The cases that had run in the same worker, oldest first. Only when something went wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ran_after: Vec<String>,
    /// The time limit that ended it, as `--timeout` would give it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comes_back: Option<ComesBack>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reach: Option<Reach>,
    /// By which `--reuse` knows the results of this part again. Only its case can read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<serde_json::Value>,
    /// Why the digests of `--reuse` did not fit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_reused: Option<String>,
}

impl Attempt {
    pub fn new(status: Status, message: Option<String>) -> Attempt {
        Attempt {
            status,
            checks: 0,
            reused_checks: 0,
            seconds: 0.0,
            message,
            variant: None,
            failures: Vec::new(),
            worst_error: None,
            kernel_seconds: None,
            extension: None,
            errors_returned: BTreeSet::new(),
            pictures: Vec::new(),
            output: String::new(),
            ran_after: Vec::new(),
            timeout: None,
            comes_back: None,
            reach: None,
            digest: None,
            not_reused: None,
        }
    }

    /// Of a part that a `pattern` of `--skips` leaves out.
    pub fn left_out(pattern: &str) -> Attempt {
        Attempt::new(Status::Skip, Some(format!("{LEFT_OUT}{pattern}")))
    }

    /// It warns that something could not be checked, for want of the host's memory, say. So it
    /// shows no fault to be gone.
    pub(crate) fn is_inconclusive(&self) -> bool {
        self.status == Status::Warn && self.failures.is_empty()
    }

    pub(crate) fn is_left_out(&self) -> bool {
        self.status == Status::Skip
            && self.message.as_ref().is_some_and(|message| message.starts_with(LEFT_OUT))
    }

    /// Adds a line to the message.
    pub fn note(&mut self, line: &str) {
        let before = self.message.take().map(|message| message + "\n");
        self.message = Some(before.unwrap_or_default() + line);
    }

    /// Sums the counts, and keeps the account of the worse status; of equals, the earlier.
    pub fn followed_by(self, later: Attempt) -> Attempt {
        let errors = [&self.worst_error, &later.worst_error].into_iter().flatten().cloned();
        let kernel_seconds = [self.kernel_seconds, later.kernel_seconds].into_iter().flatten();
        Attempt {
            checks: self.checks + later.checks,
            reused_checks: self.reused_checks + later.reused_checks,
            digest: None,
            not_reused: self.not_reused.clone().or(later.not_reused.clone()),
            seconds: self.seconds + later.seconds,
            worst_error: errors.reduce(WorstError::followed_by),
            kernel_seconds: kernel_seconds.reduce(|a, b| a + b),
            errors_returned: &self.errors_returned | &later.errors_returned,
            failures: rules::merged(self.failures.iter().chain(&later.failures).cloned()),
            reach: self.reach.max(later.reach),
            output: format!("{}{}", self.output, later.output),
            ..if later.status > self.status { later } else { self }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartResult {
    pub case: String,
    pub part: u32,
    #[serde(flatten)]
    pub attempt: Attempt,
    /// Further attempts, each in a new worker, up to the first good one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retries: Vec<Attempt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub case: String,
    #[serde(flatten)]
    pub attempt: Attempt,
    pub verdict: Verdict,
    /// Of a failure: the worst that it does. Runs of the first release do not know it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harm: Option<Harm>,
    /// Of a failure: a title that it shares with those that are taken for the same bug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// How it fails differently from what the baseline lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub news: Vec<String>,
    /// The part that the status and the message come from.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub part: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retries: Vec<Attempt>,
}

fn is_zero<T: Default + PartialEq>(number: &T) -> bool {
    *number == T::default()
}

impl CaseResult {
    pub fn new(case: &str, attempt: Attempt, verdict: Verdict) -> CaseResult {
        let (case, news, retries) = (case.into(), Vec::new(), Vec::new());
        let mut result =
            CaseResult { case, attempt, verdict, harm: None, cause: None, news, part: 0, retries };
        result.find_cause();
        result
    }

    /// Gives a failure its harm and its cause, unless it has them.
    pub(crate) fn find_cause(&mut self) {
        if self.attempt.status.is_failure() && self.cause.is_none() {
            self.harm = causes::chief(&self.attempt).map(|failure| failure.harm);
            self.cause = Some(causes::title(&self.case, &self.attempt));
        }
    }

    /// Merges the parts of one case, in whatever order they ended. `judge` gives a status its verdict.
    pub fn of_parts(mut parts: Vec<PartResult>, judge: impl Fn(Status) -> Verdict) -> CaseResult {
        parts.sort_by_key(|part| part.part);
        let attempts = parts.iter().map(|part| part.attempt.clone());
        let mut attempt = attempts.reduce(Attempt::followed_by).expect("a case has a part");
        // `--skips` may change between parts, and some of the parts are no pass.
        let left_out = parts.iter().find(|part| part.attempt.is_left_out());
        if let Some(part) = left_out.filter(|_| attempt.status.is_good()) {
            attempt = part.attempt.clone();
        }
        let alike: Vec<&PartResult> =
            parts.iter().filter(|part| part.attempt.status == attempt.status).collect();
        if let (Some(message), 2.., false) =
            (&mut attempt.message, alike.len(), attempt.status.is_good())
        {
            *message += &format!(
                "\nThis is the first of {} parts with this status, out of {}.",
                alike.len(),
                parts.len()
            );
        }
        let recovered = |part: &PartResult| {
            part.retries
                .last()
                .is_some_and(|retry| matches!(retry.status, Status::Pass | Status::Warn))
        };
        let mut bad_parts = parts.iter().filter(|part| !part.attempt.status.is_good());
        let verdict = match judge(attempt.status) {
            Verdict::Unexpected if attempt.status.is_failure() && bad_parts.all(recovered) => {
                Verdict::Flake
            }
            verdict => verdict,
        };
        let retries = parts.iter().flat_map(|part| part.retries.clone()).collect();
        let result = CaseResult::new(&alike[0].case, attempt, verdict);
        CaseResult { part: alike[0].part, retries, ..result }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(part: u32, status: Status, ulps: f64, retries: &[Status]) -> PartResult {
        let attempt = Attempt {
            checks: 10,
            worst_error: Some(WorstError {
                ulps,
                input: format!("x{part}"),
                bound: 3.0,
                ranges: vec![RangeError(part as u16 / 2, part.into(), ulps as f32, 3.0)],
            }),
            ..Attempt::new(status, Some(format!("m{part}")))
        };
        let retries = retries.iter().map(|status| Attempt::new(*status, None)).collect();
        PartResult { case: "a.b".into(), part, attempt, retries }
    }

    #[test]
    fn parts_merge_by_sum_worst_status_and_worst_error() {
        let parts = vec![
            part(2, Status::Fail, 1.0, &[]),
            part(0, Status::Pass, 2.0, &[]),
            part(1, Status::Fail, 0.5, &[]),
        ];
        let merged = CaseResult::of_parts(parts, |_| Verdict::Unexpected);
        assert_eq!(
            (merged.attempt.status, merged.attempt.checks, merged.part),
            (Status::Fail, 30, 1)
        );
        assert!(merged.attempt.message.unwrap().starts_with("m1\nThis is the first of 2 parts"));
        let worst = merged.attempt.worst_error.unwrap();
        assert_eq!(worst.input, "x0");
        assert_eq!(worst.ranges.iter().map(|range| range.1).collect::<Vec<_>>(), [0.0, 2.0]);
    }

    #[test]
    fn a_case_that_was_partly_left_out_is_no_pass() {
        let status = |first: Status| {
            let left_out =
                PartResult { attempt: Attempt::left_out("a"), ..part(1, first, 0.0, &[]) };
            let parts = vec![part(0, first, 0.0, &[]), left_out];
            CaseResult::of_parts(parts, |_| Verdict::Good).attempt.status
        };
        assert_eq!([Status::Pass, Status::Fail].map(status), [Status::Skip, Status::Fail]);
    }

    #[test]
    fn a_case_is_a_flake_only_if_every_bad_part_recovered() {
        let verdict = |second_retry: Status| {
            let parts = vec![
                part(0, Status::Crash, 0.0, &[Status::Pass]),
                part(1, Status::Fail, 0.0, &[second_retry]),
            ];
            CaseResult::of_parts(parts, |_| Verdict::Unexpected).verdict
        };
        assert_eq!(verdict(Status::Pass), Verdict::Flake);
        assert_eq!(verdict(Status::Crash), Verdict::Unexpected);
        assert_eq!(verdict(Status::Skip), Verdict::Unexpected);
    }
}
