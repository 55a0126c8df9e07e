//! A run as plain text.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::khronos::Forecast;
use crate::{CaseResult, Run, Status, Verdict, rerun, summary};

const MOST_OUTPUT_LINES: usize = 10;

/// Whether a character can steer a terminal, reorder the text round it, or spoil an XML file.
fn is_unruly(c: char) -> bool {
    let is_layout = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && c != '\n' && c != '\t') || is_layout || matches!(c, '\u{fffe}' | '\u{ffff}')
}

fn spelled_out(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unruly(c) { safe += &spell(c) } else { safe.push(c) }
    }
    safe
}

/// Text from a driver or a user, unable to steer a terminal.
pub fn printable(text: &str) -> String {
    spelled_out(text, |c| c.escape_default().to_string())
}

/// As `printable`, for text that must not pass for further lines of a report.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// The same JSON value, unable to steer a terminal.
pub fn printable_json(json: &str) -> String {
    spelled_out(json, |c| format!("\\u{:04x}", u32::from(c)))
}

/// One word of a shell command.
pub fn quoted(word: &str) -> Cow<'_, str> {
    shell_escape::escape(word.into())
}

/// An error in ulps, in a few digits however large it is.
pub(crate) fn ulps(ulps: f64) -> String {
    if ulps < 1e6 { format!("{ulps:.2}") } else { format!("{ulps:.2e}") }
}

pub(crate) fn ulps_allowed(bound: f64) -> String {
    if bound < 1e6 { (bound as f32).to_string() } else { ulps(bound) }
}

fn verdict_note(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Good | Verdict::Unexpected => "",
        Verdict::ExpectedFailure => " [expected]",
        Verdict::KnownFlake => " [known flake]",
        Verdict::Flake => " [flake: good on a retry]",
        Verdict::Improvement => " [better than the baseline: update it]",
    }
}

/// What the expectations make of a result, if there is anything to say.
pub(crate) fn note(result: &CaseResult) -> &'static str {
    match result.verdict {
        Verdict::Unexpected if !result.news.is_empty() => " [fails differently from the baseline]",
        verdict => verdict_note(verdict),
    }
}

pub(crate) fn count_of_checks(checks: u64, reused: u64) -> String {
    match reused {
        0 => format!("{checks} checks"),
        _ => format!("{checks} checks ({reused} reused)"),
    }
}

/// The status, the name and what it took, with the reason for a skip.
pub fn line(result: &CaseResult) -> String {
    let attempt = &result.attempt;
    let mut details = match (attempt.status, &attempt.message) {
        (Status::Skip, Some(reason)) => reason.clone(),
        _ => format!(
            "{}, {:.2} s",
            count_of_checks(attempt.checks, attempt.reused_checks),
            attempt.seconds
        ),
    };
    if let Some(extension) = attempt.extension.as_ref().filter(|_| attempt.status != Status::Skip) {
        details += &format!(", through {extension}");
    }
    if let (Status::Pass, Some(note)) = (attempt.status, &attempt.message) {
        details += &format!(", {note}");
    }
    if let Some(worst) = &attempt.worst_error {
        details += &format!(
            ", worst error {} of {} ulp at {}",
            ulps(worst.ulps),
            ulps_allowed(worst.bound),
            worst.input
        );
    }
    let note = note(result);
    one_line(&format!("{:<7} {} ({details}){note}", attempt.status, result.case))
}

/// A result's line, and under it what is new.
pub fn brief(result: &CaseResult) -> String {
    result
        .news
        .iter()
        .fold(line(result), |all, news| format!("{all}\n        new: {}", one_line(news)))
}

/// A result's line, and under it what went wrong and what to do next.
pub fn account(run: &Run, result: &CaseResult, program: &str) -> String {
    let attempt = &result.attempt;
    let mut lines: Vec<String> = result.news.iter().map(|news| format!("new: {news}")).collect();
    if attempt.status != Status::Skip {
        lines.extend(attempt.message.iter().flat_map(|message| message.lines()).map(str::to_owned));
    }
    let mut rules: Vec<&str> = Vec::new();
    for failure in attempt.failures.iter().filter(|it| it.binding || attempt.status.is_good()) {
        if !rules.contains(&failure.rule.as_str()) {
            rules.push(&failure.rule);
            lines.push(format!("rule: {} {}", failure.text, failure.link));
        }
    }
    if !attempt.status.is_good() {
        let printed: Vec<&str> = attempt.output.lines().collect();
        let last = &printed[printed.len().saturating_sub(MOST_OUTPUT_LINES)..];
        lines.extend(last.iter().map(|line| format!("driver: {line:.200}")));
        if let Some(previous) = attempt.ran_after.last() {
            lines.push(format!(
                "earlier cases in its worker: {}, the last {previous}",
                attempt.ran_after.len()
            ));
        }
        lines.extend(result.retries.iter().map(|retry| format!("retried alone: {}", retry.status)));
        lines.push(format!("rerun: {}", rerun::command(run, result, program)));
    }
    if attempt.status.is_failure() {
        lines.push(format!("reproducer: {}", rerun::repro_command(run, &result.case, program)));
    }
    lines.iter().fold(line(result), |all, line| format!("{all}\n        {}", printable(line)))
}

/// The account of all that needs attention, and the reasons for skips.
pub fn details(run: &Run, program: &str) -> String {
    let mut results = run.known_results();
    results.sort_by(|a, b| (a.verdict, &a.case).cmp(&(b.verdict, &b.case)));
    let needs_attention = |result: &&CaseResult| match result.verdict {
        Verdict::Good => result.attempt.status == Status::Warn,
        Verdict::ExpectedFailure | Verdict::KnownFlake => false,
        Verdict::Flake | Verdict::Improvement | Verdict::Unexpected => true,
    };
    let accounts = results.iter().filter(needs_attention).map(|it| account(run, it, program));
    let lines = [summary::skip_reasons(&results), summary::open_cases(run)].concat();
    let rest = (!lines.is_empty()).then(|| printable(&lines.join("\n")));
    accounts.chain(rest).map(|block| block + "\n\n").collect()
}

/// The device, every result in the order of the plan, and the summary.
pub fn report(run: &Run, forecast: &Forecast, program: &str) -> String {
    let results: BTreeMap<&str, &CaseResult> =
        run.results.iter().map(|result| (result.case.as_str(), result)).collect();
    let lines = run
        .manifest
        .plan
        .iter()
        .filter_map(|planned| Some(line(results.get(planned.case.as_str())?) + "\n"));
    format!(
        "{}\n{}\n{}{}",
        one_line(&run.manifest.device.to_string()),
        lines.collect::<String>(),
        details(run, program),
        summary::of(run, forecast, program)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown_rather_than_obeyed() {
        assert_eq!(printable("a\x1b[2J\r\u{9b}é\n"), "a\\u{1b}[2J\\r\\u{9b}é\n");
        assert_eq!(one_line("a\u{202e}\u{ffff}\nb"), "a\\u{202e}\\u{ffff}\\nb");
    }

    #[test]
    fn printable_json_keeps_its_value() {
        let value = "\x1b\x7f\u{9b}\\\u{202e}é";
        let json = printable_json(&serde_json::to_string(value).unwrap());
        assert_eq!(json, r#""\u001b\u007f\u009b\\\u202eé""#);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), value);
    }
}
