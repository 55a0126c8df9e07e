//! Folds the results of cases into Khronos tests, and prints the lines that callers look for.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};
use report::khronos::{Claim, KhronosTest, Outlook, Support};
use report::text::{self, one_line, printable};
use report::{CaseResult, EXIT, Run, Status, Verdict};
use runner::Event;
use serde::Serialize;

use crate::output::say;

/// The greatest of a test's cases is the test's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Skip,
    Pass,
    Fail,
}

/// What a test fails for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judge {
    /// Every bug that its cases find.
    Clproof,
    /// What the Khronos test would fail for.
    Khronos,
}

impl Judge {
    pub fn of_environment() -> Result<Judge> {
        let name = std::env::var_os("CLPROOF_JUDGE").unwrap_or_default();
        Ok(match name.to_str() {
            Some("" | "clproof") => Judge::Clproof,
            Some("khronos") => Judge::Khronos,
            _ => bail!("CLPROOF_JUDGE is {name:?}; use clproof or khronos"),
        })
    }

    /// What one `result` means for the test of `claim`, and what to print about it.
    fn judge(self, run: &Run, result: &CaseResult, claim: &Claim<'_>) -> (Outcome, String) {
        let (status, (outlook, reason)) = (result.attempt.status, claim.outlook(result, run));
        let account = |remark: &str| format!("{}{remark}", text::account(run, result, "clproof"));
        let is_accepted = matches!(result.verdict, Verdict::ExpectedFailure | Verdict::KnownFlake)
            || (status == Status::Warn
                && run.manifest.settings.expectations.excuses_warning(&result.case));
        match (self, result.verdict) {
            _ if status == Status::Warn && outlook == Outlook::Fail && !is_accepted => {
                let advice = format!("To accept it, add {},Warn to the baseline.", result.case);
                (Outcome::Fail, account(&format!("\nThe Khronos suite fails this. {advice}")))
            }
            (Judge::Khronos, _) if outlook == Outlook::Unknown && !is_accepted => {
                let reason = reason.unwrap_or_default();
                (Outcome::Fail, account(&format!("\nKhronos's verdict is unknown: {reason}.")))
            }
            (Judge::Khronos, _) if outlook == Outlook::Fail && !is_accepted => {
                (Outcome::Fail, account(""))
            }
            (Judge::Khronos, Verdict::Unexpected) => {
                (Outcome::Pass, account("\nThe Khronos test would not meet this."))
            }
            (Judge::Clproof, verdict) if verdict.is_bad() => (Outcome::Fail, account("")),
            _ if status == Status::Skip => (Outcome::Skip, text::line(result)),
            (_, Verdict::Good) if status == Status::Warn => (Outcome::Pass, account("")),
            _ => (Outcome::Pass, text::line(result)),
        }
    }
}

/// Of one Khronos test.
struct Tally<'a> {
    name: &'a str,
    support: Support,
    results_due: usize,
    outcome: Outcome,
    /// Of the cases that did not plainly pass or skip. `run_conformance.py` reads slowly.
    details: Vec<String>,
    first_skip: Option<String>,
    cases: Vec<Outcome>,
}

pub struct Verdicts<'a> {
    tests: Vec<Tally<'a>>,
    /// By case, the place of each of its tests, with its claim on it.
    tests_of: HashMap<&'a str, Vec<(usize, Claim<'a>)>>,
    judge: Judge,
    cases: Vec<Outcome>,
    has_exit_report: bool,
}

/// `run_conformance.py` dies on a character of several bytes.
pub fn ascii(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_ascii() { c.into() } else { c.escape_default().to_string() })
        .collect()
}

/// Prints text that no caller can take for a verdict, whatever a driver put in it.
pub fn remark(text: &str) -> Result<()> {
    let inert = |line: &str| {
        let stop = if line.ends_with(" passed") { "." } else { "" };
        format!("    {}{stop}", ascii(&line.replace("FAILED", "Failed")))
    };
    printable(text).lines().try_for_each(|line| say(&inert(line)))
}

impl<'a> Verdicts<'a> {
    /// Each case is to run `rounds` times.
    pub fn new(chosen: Vec<(&'a str, KhronosTest<'a>)>, rounds: usize, judge: Judge) -> Self {
        let mut tests_of: HashMap<&str, Vec<(usize, Claim<'_>)>> = HashMap::new();
        let mut tests: Vec<Tally<'_>> = Vec::new();
        for (place, (name, KhronosTest { claims, support, .. })) in chosen.into_iter().enumerate() {
            tests.push(Tally {
                name,
                support,
                results_due: claims.len() * rounds,
                outcome: Outcome::Skip,
                details: Vec::new(),
                first_skip: None,
                cases: Vec::new(),
            });
            for claim in claims {
                tests_of.entry(claim.case).or_default().push((place, claim));
            }
        }
        Verdicts { tests, tests_of, judge, cases: Vec::new(), has_exit_report: false }
    }

    pub fn hear(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Warning(warning) => remark(&format!("warning: {warning}")),
            Event::Started { run, .. } => {
                let (settings, device) = (&run.manifest.settings, run.manifest.device.to_string());
                remark(&format!(
                    "{}\n{} cases at {} depth, seed {}, into {}",
                    one_line(&device),
                    run.manifest.plan.len(),
                    settings.depth,
                    settings.seed,
                    run.folder.display()
                ))
            }
            Event::PartEnded { .. } | Event::ExitFailed { .. } => Ok(()),
            Event::CaseEnded { run, result } => self.enter(run, result),
        }
    }

    fn enter(&mut self, run: &Run, result: &CaseResult) -> Result<()> {
        let mut of_case = Outcome::Skip;
        for (place, claim) in &self.tests_of[result.case.as_str()] {
            let (outcome, detail) = self.judge.judge(run, result, claim);
            of_case = of_case.max(outcome);
            let test = &mut self.tests[*place];
            test.outcome = test.outcome.max(outcome);
            test.cases.push(outcome);
            match (result.verdict, result.attempt.status) {
                _ if outcome == Outcome::Fail => test.details.push(detail),
                (Verdict::Good, Status::Pass) => {}
                (Verdict::Good, Status::Skip) => _ = test.first_skip.get_or_insert(detail),
                _ => test.details.push(detail),
            }
            test.results_due -= 1;
            if test.results_due == 0 {
                if self.judge == Judge::Khronos {
                    test.settle(run);
                }
                test.print()?;
            }
        }
        self.cases.push(of_case);
        Ok(())
    }

    pub fn end_round(&mut self, run: &Run) -> Result<()> {
        let exit = run.results.iter().find(|result| result.case == EXIT && result.verdict.is_bad());
        self.has_exit_report |= exit.is_some() || !run.exit_reports.is_empty();
        let account = exit.map(|exit| text::account(run, exit, "clproof"));
        run.troubles().chain(&account).try_for_each(|trouble| remark(trouble))
    }

    /// Prints the summary. Returns each test's outcome, and whether all is well.
    pub fn conclude(mut self) -> Result<(BTreeMap<&'a str, Outcome>, bool)> {
        for test in &mut self.tests {
            if test.results_due > 0 {
                test.outcome = Outcome::Fail;
                test.details.push("The run was stopped before this test ended.".into());
                test.print()?;
            } else if test.cases.is_empty() {
                test.details.push("The options leave no case of this test.".into());
                test.print()?;
            }
        }
        // Nothing tells which test a report at exit is about.
        if self.has_exit_report {
            self.tests.iter_mut().for_each(|test| test.outcome = Outcome::Fail);
        }
        let outcomes: Vec<Outcome> = self.tests.iter().map(|test| test.outcome).collect();
        say(&summary(&self.cases, "sub-test"))?;
        say(&summary(&outcomes, "test"))?;
        let is_good = !outcomes.contains(&Outcome::Fail);
        Ok((self.tests.iter().map(|test| (test.name, test.outcome)).collect(), is_good))
    }
}

impl Tally<'_> {
    /// Follows the Khronos test's own idea of which devices it is for.
    fn settle(&mut self, run: &Run) {
        let of_cases = match self.outcome {
            Outcome::Skip => Outlook::Skip,
            Outcome::Pass => Outlook::Pass,
            Outcome::Fail => Outlook::Fail,
        };
        let (outlook, reason) = self.support.settle(of_cases, &run.manifest);
        self.details.extend(reason);
        self.outcome = match outlook {
            Outlook::Skip => Outcome::Skip,
            Outlook::Pass => Outcome::Pass,
            Outlook::Unknown | Outlook::Fail => Outcome::Fail,
        };
    }

    fn print(&self) -> Result<()> {
        say(&format!("{}...", self.name))?;
        self.details.iter().chain(&self.first_skip).try_for_each(|detail| remark(detail))?;
        let skipped = self.cases.iter().filter(|outcome| **outcome == Outcome::Skip).count();
        remark(&format!("cases: {} run, {skipped} skipped", self.cases.len() - skipped))?;
        let verdict = match self.outcome {
            Outcome::Skip => "test not supported",
            Outcome::Pass => "passed",
            Outcome::Fail => "FAILED",
        };
        say(&format!("{} {verdict}", self.name))
    }
}

fn summary(outcomes: &[Outcome], noun: &str) -> String {
    let count = |wanted: Outcome| outcomes.iter().filter(|outcome| **outcome == wanted).count();
    let (passed, failed) = (count(Outcome::Pass), count(Outcome::Fail));
    let (word, some, all) = match (passed, failed) {
        (0, 0) => ("SKIPPED", outcomes.len(), outcomes.len()),
        (_, 0) => ("PASSED", passed, passed),
        _ => ("FAILED", failed, passed + failed),
    };
    if all == 1 { format!("{word} {noun}.") } else { format!("{word} {some} of {all} {noun}s.") }
}
