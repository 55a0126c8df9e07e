//! Finds the passes after which a program still shows its fault.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use crate::confirm::{Ending, Workshop};
use crate::kernel_test::KernelTest;
use crate::passes::{self, Pass};
use crate::program::Program;
use crate::render::Heading;

/// The program that is handed over must show the fault this often in a row.
const LAST_RUNS: usize = 2;

pub struct Limits {
    /// No search goes on after this.
    pub deadline: Instant,
    /// For a fault that takes this long to show, since it is a hang. One try is made regardless.
    pub hang: Option<Duration>,
}

pub struct Reduced {
    pub program: Program,
    /// The last lines that it printed.
    pub last_words: String,
    /// The same launch, if that format can hold it. It has not been run.
    pub kernel_test: Option<KernelTest>,
}

struct Search<'a> {
    workshop: Workshop<'a>,
    limits: Limits,
    whole: Program,
    /// How the whole program ends.
    fault: Ending,
    /// Whether the whole program always finds the same wrong value, once that has been asked.
    is_steady: Option<bool>,
    /// Each set of passes that has shown the fault, in the order found, with its ending.
    shown: Vec<(Vec<Pass>, Ending)>,
}

/// The error says why there is no smaller program. `library` replaces the system's OpenCL library.
pub fn reduce(
    whole: &Program,
    heading: &Heading<'_>,
    library: Option<&Path>,
    limits: Limits,
) -> Result<Reduced> {
    let mut workshop = Workshop::new(heading, library)?;
    if workshop.build(whole, true)?.is_err() {
        workshop.is_strict = false;
        if let Err(complaint) = workshop.build(whole, true)? {
            bail!("the C compiler cannot build it: {complaint}");
        }
    }
    let fault = match limits.hang {
        Some(_) => {
            Ending { step: None, verdict: "the driver hung".into(), complaint: String::new() }
        }
        None => first_ending(&workshop, limits.deadline)?,
    };
    ensure!(
        limits.hang.is_some() || is_as_recorded(whole, &fault),
        "it ended in another way than the case when it was tried"
    );
    let whole = passes::pinned(whole, &fault);
    let mut search = Search { workshop, limits, whole, fault, is_steady: None, shown: Vec::new() };
    search.add(&Pass::ALL)?;
    for kernel in 0..passes::kernels_to_choose_from(&search.best()) {
        if search.try_adding(&[Pass::OnlyKernel(kernel)])? {
            break;
        }
    }
    search.hand_over()
}

/// A race may need more than one run.
fn first_ending(workshop: &Workshop<'_>, deadline: Instant) -> Result<Ending> {
    for _ in 0..3 {
        ensure!(Instant::now() < deadline, "there was no time left to reduce it");
        if let Some(ending) = workshop.run(deadline - Instant::now())? {
            return Ok(ending);
        }
    }
    bail!("it did not show the fault when it was tried, so it may need several runs")
}

/// A recording ends in at most two checks, or else where the driver died.
fn is_as_recorded(whole: &Program, ending: &Ending) -> bool {
    let mut last = whole.statements.iter().rev().take(2);
    match last.clone().any(|it| it.is("await_crash") || it.is("leave")) {
        true => ending.is_crash_or_hang(),
        false => !ending.is_crash_or_hang() && last.any(|it| Some(it.id) == ending.step),
    }
}

impl Search<'_> {
    fn accepted(&self) -> &[Pass] {
        self.shown.last().map_or(&[], |(passes, _)| passes)
    }

    fn best(&self) -> Program {
        passes::apply(&self.whole, self.accepted(), &self.fault)
    }

    fn time_left(&self) -> Duration {
        self.limits.deadline.saturating_duration_since(Instant::now())
    }

    /// Takes on all of `passes` if the fault stays, and otherwise tries each half of them.
    fn add(&mut self, passes: &[Pass]) -> Result<()> {
        if !self.try_adding(passes)? && passes.len() > 1 {
            let (first, second) = passes.split_at(passes.len() / 2);
            self.add(first)?;
            self.add(second)?;
        }
        Ok(())
    }

    fn try_adding(&mut self, more: &[Pass]) -> Result<bool> {
        let is_first_try = more == Pass::ALL;
        if self.time_left().is_zero() && !(is_first_try && self.limits.hang.is_some()) {
            return Ok(false);
        }
        let passes = [self.accepted(), more].concat();
        let program = passes::apply(&self.whole, &passes, &self.fault);
        if program == self.best() {
            self.shown.last_mut().into_iter().for_each(|last| last.0 = passes.clone());
            return Ok(true);
        }
        let Some(ending) = self.ending_of(&program)? else { return Ok(false) };
        let is_same = self.is_same_fault(&ending)?;
        self.shown.extend(is_same.then_some((passes, ending)));
        Ok(is_same)
    }

    fn ending_of(&self, program: &Program) -> Result<Option<Ending>> {
        match self.workshop.build(program, true)? {
            Ok(()) => self.workshop.run(self.limits.hang.unwrap_or(self.time_left())),
            Err(_) => Ok(None),
        }
    }

    fn is_same_fault(&mut self, ending: &Ending) -> Result<bool> {
        let culprit = |step: Option<usize>| passes::culprit(&self.whole, step?);
        let is_at_pinned = ending.step >= Some(self.whole.fault);
        if self.limits.hang.is_some() {
            // A wait of the program's own runs out of patience, and fails a check.
            let is_own_wait =
                self.whole.statement(self.whole.fault).is_some_and(|it| !it.is_opencl());
            let has_waited =
                ending.verdict == self.fault.verdict || is_own_wait && !ending.is_crash_or_hang();
            return Ok(has_waited && (is_at_pinned || culprit(ending.step) == self.whole.culprit));
        }
        let is_same_step = ending.step == self.fault.step
            || ending.is_crash_or_hang() && culprit(ending.step) == self.whole.culprit;
        if ending.verdict != self.fault.verdict || !is_same_step {
            return Ok(false);
        }
        if ending.found() != self.fault.found() && self.is_steady.is_none() {
            let again = self.ending_of(&self.whole)?;
            self.is_steady = Some(again.is_none_or(|again| again.found() == self.fault.found()));
        }
        Ok(ending.found() == self.fault.found() || self.is_steady == Some(false))
    }

    /// The smallest program that shows the fault as it is written, without telling its steps.
    fn hand_over(mut self) -> Result<Reduced> {
        while let Some((mut passes, ending)) = self.shown.pop() {
            let program = passes::apply(&self.whole, &passes, &self.fault);
            if self.limits.hang.is_some() || self.shows_again(&program)? {
                passes.retain(|pass| pass.suits_kernel_tests());
                let launch = passes::apply(&self.whole, &passes, &self.fault);
                let last_words = format!("{}\nFAULT: {}", ending.complaint, ending.verdict);
                let last_words = last_words.trim_start().into();
                return Ok(Reduced {
                    program,
                    last_words,
                    kernel_test: KernelTest::of(&launch, ending.wrong_bits()),
                });
            }
        }
        match self.time_left().is_zero() {
            true => bail!("there was no time left to reduce it"),
            false => bail!("nothing smaller shows the fault"),
        }
    }

    fn shows_again(&self, program: &Program) -> Result<bool> {
        if !self.time_left().is_zero() && self.workshop.build(program, false)?.is_err() {
            return Ok(false);
        }
        for _ in 0..LAST_RUNS {
            if self.time_left().is_zero() {
                break;
            }
            let again = self.workshop.run(self.time_left())?;
            let is_shown = again.is_some_and(|again| again.verdict == self.fault.verdict);
            if !is_shown && !self.time_left().is_zero() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use cl::trace::Recording;

    use super::*;
    use crate::End;

    #[test]
    fn another_fault_than_the_recorded_one_is_not_reduced() {
        let statements = ["a();", "b();", "c();"].map(String::from).into();
        let recording = Recording { statements, ..Recording::default() };
        let ends_so = |end: End, from_last: usize, verdict: &str| {
            let whole = Program::new(&recording, end, 1);
            let step = Some(whole.fault - from_last);
            is_as_recorded(
                &whole,
                &Ending { step, verdict: verdict.into(), complaint: String::new() },
            )
        };
        assert!(
            ends_so(End::Nothing, 1, "wrong value") && !ends_so(End::Nothing, 2, "wrong value")
        );
        assert!(!ends_so(End::Nothing, 0, "the driver crashed"));
        assert!(ends_so(End::AwaitCrash { seconds: 1 }, 2, "the driver crashed"));
        assert!(!ends_so(End::AwaitCrash { seconds: 1 }, 0, "wrong value"));
    }
}
