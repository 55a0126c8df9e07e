//! A run as it goes: a bar with the time left on a terminal, plain lines in a log.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use report::text::{self, printable};
use report::{Status, Verdict};
use runner::Event;

use crate::output::say;

#[derive(Default)]
pub struct Progress {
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
                None if of > 1 => say(&format!(
                    "        {} part {} of {of}: {}",
                    part.case,
                    part.part + 1,
                    part.attempt.status
                ))?,
                None => {}
            },
            Event::ExitFailed { result } => match &self.bar {
                Some(bar) => bar.suspend(|| say(&text::line(result)))?,
                None => say(&text::line(result))?,
            },
            Event::CaseEnded { result, .. } => {
                self.ended += 1;
                self.bad += usize::from(result.verdict.is_bad());
                let is_plain =
                    result.verdict == Verdict::Good && result.attempt.status != Status::Warn;
                match &self.bar {
                    Some(_) if is_plain && result.attempt.worst_error.is_none() => {}
                    Some(bar) => bar.suspend(|| say(&text::line(result)))?,
                    None => say(&text::line(result))?,
                }
            }
        }
        if let Some(bar) = &self.bar {
            bar.set_message(format!(
                "{}/{} cases, {} unexpected",
                self.ended, self.cases, self.bad
            ));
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
