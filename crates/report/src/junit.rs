//! Results as JUnit XML, which is red when a case was not as expected or did not end.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{
    NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite, XmlString,
};

use crate::entry::Entry;
use crate::text::{self, printable};
use crate::{Attempt, CaseResult, Run, Status, Verdict, facts};

/// `XmlString` would drop control characters and tabs without a trace.
fn xml(text: &str) -> XmlString {
    printable(text).replace('\t', "    ").into()
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

/// GitLab reads no file of 30 MB.
const MOST_BYTES: usize = 20_000_000;

/// How much of each case's text a report keeps.
#[derive(Clone, Copy)]
struct Detail {
    /// Whether a case that is as expected has its driver's output.
    has_all_output: bool,
    /// Of any one text.
    most_bytes: usize,
}

impl Detail {
    const LEAST_BYTES: usize = 64;

    /// Each is tried in turn, until the report fits.
    fn all() -> impl Iterator<Item = Detail> {
        let less = [usize::MAX, 4096, 1024, 256, Detail::LEAST_BYTES];
        let less = less.map(|most_bytes| Detail { has_all_output: false, most_bytes });
        [Detail { has_all_output: true, most_bytes: usize::MAX }].into_iter().chain(less)
    }

    fn output(self, result: &CaseResult) -> Option<&str> {
        let output: &str = &result.attempt.output;
        (!output.is_empty() && (self.has_all_output || result.verdict.is_bad())).then_some(output)
    }

    /// Keeps both ends of a long text, since the commands come last.
    fn cut(self, text: &str) -> XmlString {
        if text.len() <= self.most_bytes {
            return xml(text);
        }
        let (half, is_edge) = (self.most_bytes / 2, |at: &usize| text.is_char_boundary(*at));
        let head = (0..=half).rfind(is_edge).unwrap_or(0);
        let tail = (text.len() - half..text.len()).find(is_edge).unwrap_or(text.len());
        xml(&format!("{} [cut] {}", &text[..head], &text[tail..]))
    }
}

/// A suite for each group. `program` is how clproof is invoked.
pub fn report(run: &Run, program: &str) -> Result<String> {
    let may_fit = |detail: &Detail| {
        let outputs = run.results.iter().filter_map(|result| detail.output(result));
        outputs.map(|it| it.len().min(detail.most_bytes)).sum::<usize>() <= MOST_BYTES
            || detail.most_bytes == Detail::LEAST_BYTES
    };
    let mut text = String::new();
    for detail in Detail::all().filter(may_fit) {
        text = in_detail(run, program, detail)?;
        if text.len() <= MOST_BYTES {
            break;
        }
    }
    Ok(text)
}

fn in_detail(run: &Run, program: &str, detail: Detail) -> Result<String> {
    let facts = facts::of(&run.manifest);
    let mut suites: BTreeMap<&str, TestSuite> = BTreeMap::new();
    for entry in Entry::all(run) {
        let suite = suites.entry(entry.group()).or_insert_with(|| {
            let mut suite = TestSuite::new(xml(entry.group()));
            suite.add_properties(
                facts.iter().map(|(name, value)| (xml(name), xml(&facts::shown(value)))),
            );
            suite
        });
        let case = test_case(run, &entry, program, detail);
        suite
            .set_time(suite.time.unwrap_or_default().saturating_add(case.time.unwrap_or_default()));
        suite.add_test_case(case);
    }
    let mut add_failure = |suite: &'static str, name: String, message: &str, text: &str| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(message).set_description(detail.cut(text));
        let mut case = TestCase::new(format!("{suite}.{name}"), status);
        case.set_classname(suite);
        suites.entry(suite).or_insert_with(|| TestSuite::new(suite)).add_test_case(case);
    };
    for (number, text) in (1..).zip(&run.exit_reports) {
        add_failure("exit", format!("report_{number}"), "a report as a worker exited", text);
    }
    for (number, stoppage) in (1..).zip(&run.stoppages) {
        add_failure("run", format!("stoppage_{number}"), "stopped by the driver", &stoppage.cause);
    }
    // An older run does not say whether that was allowed.
    if run.manifest.settings.allow_all_skipped.is_some() && run.wrongly_skipped_everything() {
        add_failure("run", "nothing_tested".into(), "nothing was tested", "Every case skipped.");
    }
    let mut report = Report::new("clproof");
    let times = suites.values().filter_map(|suite| suite.time);
    report.set_time(times.fold(Duration::ZERO, Duration::saturating_add));
    report.add_test_suites(suites.into_values());
    Ok(report.to_string()?.trim_end().into())
}

fn test_case(run: &Run, entry: &Entry<'_>, program: &str, detail: Detail) -> TestCase {
    let result = entry.result.as_deref();
    let account = || {
        let spec = (!entry.spec.is_empty()).then(|| format!("specification: {}", entry.spec));
        let settled = entry.status().and(result).map(|result| text::account(run, result, program));
        let lines: Vec<String> = [settled, entry.progress(), spec].into_iter().flatten().collect();
        detail.cut(&lines.join("\n        "))
    };
    let mut case = TestCase::new(xml(entry.case), outcome(entry, detail));
    case.set_classname(xml(entry.group()));
    case.set_time(duration(entry.attempt().map_or(0.0, |attempt| attempt.seconds)));
    match (&case.status, entry.status()) {
        (TestCaseStatus::Success { .. }, Some(Status::Pass)) => {}
        (TestCaseStatus::Skipped { .. }, Some(Status::Skip)) => {}
        // GitLab shows the text of a failure, and not its message.
        (TestCaseStatus::NonSuccess { .. }, _) => _ = case.status.set_description(account()),
        _ => _ = case.set_system_out(account()),
    }
    if let Some(result) = result {
        case.status.add_reruns(other_bad_attempts(result, detail));
        if let Some(output) = detail.output(result) {
            case.set_system_err(detail.cut(output));
        }
    }
    case
}

fn outcome(entry: &Entry<'_>, detail: Detail) -> TestCaseStatus {
    let open = || (entry.label(), entry.progress().unwrap_or_default());
    let (mut status, (kind, message)) = match entry.result.as_deref() {
        Some(result) if result.verdict.is_bad() => {
            (TestCaseStatus::non_success(blame(&result.attempt)), headline(result))
        }
        _ if entry.is_unfinished() => {
            (TestCaseStatus::non_success(NonSuccessKind::Error), ("unfinished".into(), open().1))
        }
        Some(result) if entry.status().is_some() => match (result.verdict, result.attempt.status) {
            (_, Status::Pass | Status::Warn) => return TestCaseStatus::success(),
            (Verdict::Flake, _) if entry.share.is_none() => return TestCaseStatus::success(),
            _ => (TestCaseStatus::skipped(), headline(result)),
        },
        _ => (TestCaseStatus::skipped(), open()),
    };
    status.set_type(kind).set_message(detail.cut(&message));
    status
}

fn blame(attempt: &Attempt) -> NonSuccessKind {
    if attempt.status == Status::Error { NonSuccessKind::Error } else { NonSuccessKind::Failure }
}

fn first_line(attempt: &Attempt) -> &str {
    attempt.message.as_deref().and_then(|message| message.lines().next()).unwrap_or_default()
}

/// The type and the message.
fn headline(result: &CaseResult) -> (String, String) {
    let (status, note) = (result.attempt.status, text::note(result));
    let is_improvement = result.verdict == Verdict::Improvement;
    let message = match first_line(&result.attempt) {
        "" => format!("{status}{note}"),
        line => format!("{status}{note}: {line}"),
    };
    (if is_improvement { "improvement".into() } else { status.to_string() }, message)
}

/// Those that the outcome does not tell of: the bad retries, and the first attempt of a flake.
fn other_bad_attempts(result: &CaseResult, detail: Detail) -> impl Iterator<Item = TestRerun> {
    let first = (result.verdict == Verdict::Flake).then_some(&result.attempt);
    let attempts = first.into_iter().chain(&result.retries);
    attempts.filter(|attempt| !attempt.status.is_good()).map(move |attempt| {
        let mut rerun = TestRerun::new(blame(attempt));
        rerun.set_type(attempt.status.to_string()).set_message(detail.cut(first_line(attempt)));
        rerun.set_time(duration(attempt.seconds));
        rerun
    })
}
