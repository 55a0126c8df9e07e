//! Results as dEQP prints and logs them.

use maud::html;

use crate::text::{account, one_line};
use crate::{CaseResult, Listed, Run, Status};

/// deqp-runner compares only statuses, so a new way of failing gets one that is not the listed one.
fn code(run: &Run, result: &CaseResult) -> &'static str {
    if !result.news.is_empty() {
        return match run.manifest.settings.expectations.baseline.get(&result.case) {
            Some(Listed::Crash | Listed::ExpectedFail) => "Timeout",
            _ => "Crash",
        };
    }
    match result.attempt.status {
        Status::Pass => "Pass",
        Status::Warn => "QualityWarning",
        Status::Fail => "Fail",
        Status::Skip => "NotSupported",
        Status::Crash => "Crash",
        Status::Timeout => "Timeout",
        Status::Error => "InternalError",
    }
}

pub fn opening(case: &str) -> String {
    format!("Test case '{case}'..")
}

/// What follows the [`opening`]. No text of a driver can pass for another opening or a status.
pub fn closing(run: &Run, result: &CaseResult, program: &str) -> String {
    let attempt = &result.attempt;
    let mut text = String::new();
    if !matches!(attempt.status, Status::Pass | Status::Skip) {
        text.extend(account(run, result, program).lines().map(|line| format!("# {line}\n")));
    }
    let reason = attempt.message.as_deref().and_then(|message| message.lines().next());
    let reason = match result.news.first() {
        Some(news) => one_line(&format!("{}, but fails differently: {news}", attempt.status)),
        None => reason.map_or_else(|| format!("{} checks", attempt.checks), one_line),
    };
    format!("{text}  {} ({reason})", code(run, result)).replace("Test case '", "test case '")
}

/// The result's piece of the `.qpa` log.
pub fn log_entry(run: &Run, result: &CaseResult, program: &str) -> String {
    let (case, status) = (&result.case, code(run, result));
    let xml = html! {
        TestCaseResult Version="0.3.4" CasePath=(case) CaseType="SelfValidate" {
            Text { (account(run, result, program)) }
            Result StatusCode=(status) { (status) }
        }
    };
    format!("#beginTestCaseResult {case}\n{}\n#endTestCaseResult\n", xml.into_string())
}
