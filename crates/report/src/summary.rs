//! What ends a run, in a screen: where it failed, the worst causes, and what to do next.

use std::collections::BTreeMap;

use crate::Attempt;
use crate::causes::{self, Cause};
use crate::khronos::{CAVEAT, Forecast};
use crate::text::{count_of_checks, one_line, printable, quoted};
use crate::{CaseResult, Planned, Run, Status, Verdict, rerun};

const MOST_CAUSES: usize = 15;
const MOST_NAMED: usize = 5;
const MOST_KHRONOS_CAUSES: usize = 3;
const WIDTH: usize = 100;

/// `program` is how clproof is invoked.
pub fn of(run: &Run, forecast: &Forecast, program: &str) -> String {
    let results = run.known_results();
    let mut ending: Vec<String> = Vec::new();
    if run.skipped_everything() {
        ending.extend(skip_reasons(&results));
    }
    ending.extend(open_cases(run).into_iter().take(MOST_NAMED));
    ending.extend([totals(run), conclusion(run, &results)]);
    let blocks = [
        areas(&results),
        worst_causes(run, &results, program),
        khronos(run, forecast),
        run.troubles().cloned().collect(),
        [without_cause(&results), untested(run), unreached(run)].concat(),
        next_steps(run, &results, program),
        ending,
    ];
    let blocks = blocks.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    printable(&blocks.collect::<Vec<String>>().join("\n\n"))
}

/// `heading` and the `items` after it, in as few lines as will hold them.
fn listed(heading: &str, items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items.into_iter().map(|item| one_line(&item)) {
        match lines.last_mut() {
            None => lines.push(format!("{heading}: {item}")),
            Some(last) if last.len() + item.len() < WIDTH - 2 => *last += &format!(", {item}"),
            Some(last) => {
                last.push(',');
                lines.push(format!("  {item}"));
            }
        }
    }
    lines
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn first_few(mut names: Vec<String>) -> Vec<String> {
    if names.len() > MOST_NAMED {
        let rest = format!("and {} more", names.len() - MOST_NAMED);
        names.splice(MOST_NAMED.., [rest]);
    }
    names
}

/// An area is the first segment of a name.
fn areas(results: &[CaseResult]) -> Vec<String> {
    let mut areas: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for result in results.iter().filter(|result| result.attempt.status != Status::Skip) {
        let (failed, ran) =
            areas.entry(result.case.split('.').next().unwrap_or_default()).or_default();
        *failed += usize::from(result.attempt.status.is_failure());
        *ran += 1;
    }
    let failing = areas.iter().filter(|(_, (failed, _))| *failed > 0);
    listed(
        "Failures by area",
        failing.map(|(area, (failed, ran))| format!("{area} {failed} of {ran}")),
    )
}

/// Those that are unexpected, or else those that the baseline lists.
fn worst_causes(run: &Run, results: &[CaseResult], program: &str) -> Vec<String> {
    let with = |verdict: Verdict| causes::ranked(results.iter().filter(|it| it.verdict == verdict));
    let unexpected = with(Verdict::Unexpected);
    let (causes, kind) = match unexpected.is_empty() {
        true => (with(Verdict::ExpectedFailure), "that the baseline lists"),
        false => (unexpected, "of unexpected failures"),
    };
    let heading = match causes.len() {
        0 => return Vec::new(),
        1 => format!("The one cause {kind}:"),
        all @ ..=MOST_CAUSES => format!("The {all} causes {kind}, worst first:"),
        all => format!("The worst {MOST_CAUSES} of {all} causes {kind}:"),
    };
    let shown = (1..).zip(&causes).take(MOST_CAUSES);
    let lines = shown.flat_map(|(place, cause)| cause_lines(run, place, cause, program));
    [heading].into_iter().chain(lines.map(|line| one_line(&line))).collect()
}

fn cause_lines(run: &Run, place: usize, cause: &Cause<'_>, program: &str) -> Vec<String> {
    let (first, cases) = (cause.results[0], counted(cause.results.len(), "case"));
    let harm = cause.harm.map(|harm| format!("{harm}, ")).unwrap_or_default();
    let rule =
        causes::chief(&first.attempt).map(|failure| match cause.title.contains(&failure.text) {
            true => format!("    rule {}: {}", failure.rule, failure.link),
            false => format!("    rule {}: {}", failure.rule, failure.text),
        });
    let command = format!("    {}", rerun::command(run, first, program));
    let title = format!("{place:>2}. {} [{harm}{cases}]", cause.title);
    [Some(title), rule, Some(command)].into_iter().flatten().collect()
}

/// Which causes stand between the driver and the Khronos suite.
fn khronos(run: &Run, forecast: &Forecast) -> Vec<String> {
    if !forecast.says_anything() {
        return Vec::new();
    }
    let causes = forecast.causes();
    let mut lines = vec![forecast.headline(&run.manifest.settings.depth)];
    for (cause, tests) in causes.iter().take(MOST_KHRONOS_CAUSES) {
        let others = (tests.len() > 1).then(|| format!(" and {} more", tests.len() - 1));
        lines.push(one_line(&format!("    {}{}: {cause}", tests[0], others.unwrap_or_default())));
    }
    let rest = causes.len().saturating_sub(MOST_KHRONOS_CAUSES);
    let rest = (rest > 0).then(|| format!("The page has {}. ", counted(rest, "more cause")));
    lines.push(format!("    {}{CAVEAT}", rest.unwrap_or_default()));
    lines
}

/// What needs attention and is no bug of the driver's to file.
fn without_cause(results: &[CaseResult]) -> Vec<String> {
    let named = |heading: &str, is_one: fn(&CaseResult) -> bool| {
        let mut names: Vec<String> =
            results.iter().filter(|it| is_one(it)).map(|it| it.case.clone()).collect();
        names.sort();
        listed(heading, first_few(names))
    };
    [
        named("Errors of clproof's own", |it| it.attempt.status == Status::Error),
        named("Better than the baseline", |it| it.verdict == Verdict::Improvement),
        named("Good on a retry", |it| it.verdict == Verdict::Flake),
    ]
    .concat()
}

/// Only after a run of every case, since no other says anything of the whole device.
fn untested(run: &Run) -> Vec<String> {
    let is_whole = run.manifest.settings.filters.is_empty();
    let names = run.manifest.untested_extensions.iter().filter(|_| is_whole);
    listed("Extensions of the device that no case tests", names.cloned())
}

fn unreached(run: &Run) -> Vec<String> {
    let families = run.manifest.left_out.iter().flat_map(|it| it.families.clone());
    listed("Families that the budget did not reach", first_few(families.collect()))
}

fn next_steps(run: &Run, results: &[CaseResult], program: &str) -> Vec<String> {
    let folder = one_line(&run.folder.display().to_string());
    let (folder, any) =
        (quoted(&folder), |is_one: fn(&CaseResult) -> bool| results.iter().any(is_one));
    let has_failure = any(|it| it.attempt.status.is_failure());
    let steps = [
        (
            has_failure,
            "Every cause, as a page",
            format!("report {folder} --format html --out report.html"),
        ),
        (
            any(|it| it.attempt.status > Status::Pass),
            "Every message and warning",
            format!("report {folder}"),
        ),
        (has_failure, "A program for a bug report", format!("repro {folder} CASE --out DIR")),
        (
            any(|it| it.verdict.is_bad() && it.attempt.status != Status::Error),
            "Expect these results from now on",
            format!("baseline update FILE {folder}"),
        ),
    ];
    let apt = steps.into_iter().filter(|(is_apt, ..)| *is_apt);
    apt.map(|(_, what, command)| format!("{:<34}{program} {command}", format!("{what}:"))).collect()
}

/// How far each case has come that has begun and has no result.
pub(crate) fn open_cases(run: &Run) -> Vec<String> {
    let begun = run.open_cases().into_iter().filter(|(_, done, _)| *done > 0);
    let line = |(planned, done, _): (&Planned, usize, _)| {
        let rest =
            if planned.only_parts.is_some() { "; the case is split between shards" } else { "" };
        format!("{}: {done} of {} parts are here{rest}", planned.case, planned.parts)
    };
    begun.map(line).collect()
}

pub(crate) fn skip_reasons(results: &[CaseResult]) -> Vec<String> {
    let mut skips: BTreeMap<&str, usize> = BTreeMap::new();
    for result in results.iter().filter(|result| result.attempt.status == Status::Skip) {
        *skips.entry(result.attempt.message.as_deref().unwrap_or_default()).or_default() += 1;
    }
    skips.iter().map(|(reason, count)| format!("{count} skipped: {reason}")).collect()
}

fn totals(run: &Run) -> String {
    let counts: String =
        run.counts().iter().map(|(status, count)| format!("{count} {status}, ")).collect();
    let results = run.known_results();
    let sum = |of: fn(&Attempt) -> u64| results.iter().map(|result| of(&result.attempt)).sum();
    let checks = count_of_checks(sum(|it| it.checks), sum(|it| it.reused_checks));
    format!(
        "{} of {} cases: {counts}{checks}. Results: {}",
        run.ended(),
        run.manifest.plan.len(),
        one_line(&run.folder.display().to_string())
    )
}

pub(crate) fn conclusion(run: &Run, results: &[CaseResult]) -> String {
    let count =
        |verdict: Verdict| results.iter().filter(|result| result.verdict == verdict).count();
    let findings = [
        (count(Verdict::Unexpected), "unexpected"),
        (run.exit_reports.len(), "reported as a worker exited"),
        (count(Verdict::Improvement), "better than the baseline"),
        (count(Verdict::ExpectedFailure), "failing as the baseline lists"),
        (count(Verdict::Flake) + count(Verdict::KnownFlake), "flaky"),
        (
            run.unfinished(),
            "not finished (the same command with --resume and this --out continues)",
        ),
    ];
    let found: Vec<String> = findings
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    let word = match () {
        () if run.manifest.plan.is_empty() => {
            return "NOTHING WAS TESTED: there are more shards than work.".into();
        }
        () if run.skipped_everything() => return "NOTHING WAS TESTED: every case skipped.".into(),
        () if !run.stoppages.is_empty() => "STOPPED BY THE DRIVER",
        () if run.has_bad_verdict() => "NOT AS EXPECTED",
        () if run.unfinished() > 0 => "INCOMPLETE",
        () => "All as expected",
    };
    let found = if found.is_empty() { String::new() } else { format!(": {}", found.join(", ")) };
    let shortfall = run.manifest.shortfall().map(|how| format!(" This is no whole run: {how}."));
    format!("{word}{found}.{}", shortfall.unwrap_or_default())
}
