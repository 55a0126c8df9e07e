//! A run as it goes: what is unexpected, and a bar on a terminal or a line a minute in a log.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use report::text::{self, printable};
use report::{CaseResult, Run, Verdict};
use runner::Event;

use crate::output::{program, say};

/// So many causes are told in full, each by its first case. The rest get a line for each case.
const MOST_TOLD: usize = 10;
const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub struct Progress {
    is_verbose: bool,
    told: HashSet<Option<String>>,
    last_logged: Instant,
    bar: Option<ProgressBar>,
    cases: usize,
    ended: usize,
    bad: usize,
}

/// The bar counts milliseconds of estimated cost, so that a sweep weighs more than a small case.
fn ticks(cost: f64) -> u64 {
    (cost * 1e3) as u64
}

impl Progress {
    pub fn new(is_verbose: bool) -> Progress {
        let (told, last_logged) = (HashSet::new(), Instant::now());
        Progress { is_verbose, told, last_logged, bar: None, cases: 0, ended: 0, bad: 0 }
    }

    fn say(&self, text: &str) -> Result<()> {
        self.bar.as_ref().map_or_else(|| say(text), |bar| bar.suspend(|| say(text)))
    }

    pub fn result(&mut self, run: &Run, result: &CaseResult) -> Result<()> {
        let is_failure = matches!(result.verdict, Verdict::Unexpected | Verdict::Flake);
        if self.is_verbose || result.verdict == Verdict::Improvement {
            self.say(&text::line(result))
        } else if !is_failure {
            Ok(())
        } else if self.told.len() < MOST_TOLD && self.told.insert(result.cause.clone()) {
            self.say(&text::account(run, result, &program()))
        } else {
            self.say(&text::brief(result))
        }
    }

    pub fn show(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Warning(warning) => writeln!(io::stderr(), "warning: {}", printable(&warning))?,
            Event::Started { run, cost } => {
                (self.cases, self.ended) = (run.manifest.plan.len(), run.ended());
                let kept = match (self.ended, run.parts.values().map(Vec::len).sum::<usize>()) {
                    (0, 0) => String::new(),
                    (cases, parts) => format!("; resuming after {cases} cases and {parts} parts"),
                };
                let settings = &run.manifest.settings;
                say(&printable(&format!(
                    "{}\n{} cases at {} depth, seed {}, into {}{kept}",
                    text::one_line(&run.manifest.device.to_string()),
                    self.cases,
                    settings.depth,
                    settings.seed,
                    run.folder.display(),
                )))?;
                self.bar = Some(new_bar(cost)?)
                    .filter(|bar| io::stdout().is_terminal() && !bar.is_hidden());
                self.bar.iter().for_each(|bar| bar.enable_steady_tick(Duration::from_millis(200)));
            }
            Event::PartEnded { part, of, cost } => match &self.bar {
                Some(bar) => bar.inc(ticks(cost)),
                None if of > 1 && self.is_verbose => say(&format!(
                    "        {} part {} of {of}: {}",
                    part.case,
                    part.part + 1,
                    part.attempt.status
                ))?,
                None => {}
            },
            Event::ExitFailed { run, result } => self.result(run, result)?,
            Event::CaseEnded { run, result } => {
                self.ended += 1;
                self.bad += usize::from(result.verdict.is_bad());
                self.result(run, result)?;
            }
        }
        let counts = format!("{}/{} cases, {} unexpected", self.ended, self.cases, self.bad);
        match &self.bar {
            Some(bar) => bar.set_message(counts),
            None if self.last_logged.elapsed() >= LOG_INTERVAL => {
                self.last_logged = Instant::now();
                say(&format!("progress: {counts}"))?;
            }
            None => {}
        }
        Ok(())
    }
}

fn new_bar(cost: f64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{elapsed_precise} [{wide_bar}] {msg}, {eta} left")?;
    Ok(ProgressBar::with_draw_target(Some(ticks(cost)), ProgressDrawTarget::stdout())
        .with_style(style.progress_chars("=> ")))
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
