//! Results as dEQP prints and logs them.

use maud::html;

use crate::text::{account, one_line};
use crate::{CaseResult, Run, Status};

fn code(status: Status) -> &'static str {
    match status {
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
    let reason = reason.map_or_else(|| format!("{} checks", attempt.checks), one_line);
    format!("{text}  {} ({reason})", code(attempt.status)).replace("Test case '", "test case '")
}

/// The result's piece of the `.qpa` log.
pub fn log_entry(run: &Run, result: &CaseResult, program: &str) -> String {
    let (case, status) = (&result.case, code(result.attempt.status));
    let xml = html! {
        TestCaseResult Version="0.3.4" CasePath=(case) CaseType="SelfValidate" {
            Text { (account(run, result, program)) }
            Result StatusCode=(status) { (status) }
        }
    };
    format!("#beginTestCaseResult {case}\n{}\n#endTestCaseResult\n", xml.into_string())
}
