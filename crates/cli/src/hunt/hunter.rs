//! Tries programs on one worker, and shrinks those that go wrong.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use generated::Build;
use harness::rules::Symptom;
use report::{Attempt, Status};
use runner::{Probe, Reproducer};

use super::HuntArgs;
use super::program::Program;
use super::record::{Find, Record};

/// How often a find is run again, to learn whether it always goes wrong, and always in one way.
const RERUNS: usize = 4;

/// Host memory that was lent to a buffer is never freed, so a worker takes only so many seeds.
const SEEDS_PER_WORKER: usize = 200;

fn symptom(attempt: &Attempt) -> Option<&'static str> {
    let is_refused = attempt.failures.iter().any(|failure| failure.symptom == Symptom::Refused);
    match attempt.status {
        Status::Fail if is_refused || attempt.checks == 0 => Some("refused"),
        Status::Fail => Some("wrong"),
        Status::Crash => Some("crash"),
        Status::Timeout => Some("hang"),
        Status::Skip | Status::Pass | Status::Warn | Status::Error => None,
    }
}

/// How a find goes wrong. A smaller program must do the same.
struct Habit {
    symptoms: BTreeSet<&'static str>,
    /// How many runs a program gets to show one of them.
    tries: usize,
    /// How many times running it must then show one. Each time after the first has a new worker.
    times: usize,
}

impl Habit {
    /// `None` if it never went wrong again.
    fn of(first: &'static str, reruns: &[Option<&'static str>]) -> Option<Habit> {
        let again: Vec<&str> = reruns.iter().flatten().copied().collect();
        let tries = if again.len() == reruns.len() { 1 } else { RERUNS };
        (!again.is_empty()).then(|| Habit {
            symptoms: again.into_iter().chain([first]).collect(),
            tries,
            times: 1,
        })
    }

    fn is_steady(&self) -> bool {
        self.symptoms.len() == 1 && self.tries == 1
    }

    fn shows_in(&self, attempt: &Attempt) -> bool {
        symptom(attempt).is_some_and(|symptom| self.symptoms.contains(symptom))
    }
}

pub struct Hunter<'a> {
    pub probe: Probe<'a>,
    pub mailbox: &'a Path,
    pub record: &'a Record,
    pub args: &'a HuntArgs,
    pub seeds_tried: usize,
}

impl Hunter<'_> {
    /// `None` after Ctrl-C.
    fn attempt(&mut self, program: &Program) -> Result<Option<Attempt>> {
        program.post(self.mailbox)?;
        match self.probe.attempt()? {
            Some(Attempt { status: Status::Error, message, .. }) => {
                bail!("clproof went wrong: {}", message.unwrap_or_default())
            }
            attempt => Ok(attempt),
        }
    }

    /// The same, in ever smaller groups for as long as the device skips it.
    fn attempt_to_fit(&mut self, seed: u64, program: &mut Program) -> Result<Option<Attempt>> {
        loop {
            let attempt = self.attempt(program)?;
            let is_skipped = attempt.as_ref().is_some_and(|it| it.status == Status::Skip);
            match if is_skipped { program.halved(seed)? } else { None } {
                Some(halved) => *program = halved,
                None => return Ok(attempt),
            }
        }
    }

    pub fn try_seed(&mut self, seed: u64) -> Result<()> {
        self.seeds_tried += 1;
        if self.args.api && self.seeds_tried.is_multiple_of(SEEDS_PER_WORKER) {
            self.probe.renew();
        }
        let wanted = self.args.build.as_deref();
        let builds =
            Build::BOTH.into_iter().filter(|it| wanted.is_none_or(|name| name == it.name()));
        let programs = if self.args.api {
            vec![Program::calls(seed)]
        } else {
            Program::kernels(seed, builds)?
        };
        for mut program in programs {
            let Some(attempt) = self.attempt_to_fit(seed, &mut program)? else { break };
            self.record.note(seed, program.build(), &attempt)?;
            if let Some(symptom) = symptom(&attempt) {
                // The other build most often shows the same fault.
                return match self.apart_from_known(program, symptom)? {
                    Some((program, symptom)) => {
                        self.pursue(self.record.open(seed, symptom, &program)?, program)
                    }
                    None => self.record.count_duplicate(),
                };
            }
        }
        Ok(())
    }

    /// What is left without the steps of known finds, and its symptom. `None` if only those steps go
    /// wrong, and do so by themselves.
    fn apart_from_known(
        &mut self,
        program: Program,
        symptom: &'static str,
    ) -> Result<Option<(Program, &'static str)>> {
        let alike = self.record.known().into_iter().filter(|it| it.symptoms.contains(symptom));
        let known: Vec<BTreeSet<String>> = alike.map(|it| it.ingredients).collect();
        let Some((taken, rest)) = program.split(&known) else {
            return Ok(Some((program, symptom)));
        };
        match self.symptom_afresh(&rest)? {
            Some(next) => self.apart_from_known(rest, next),
            None => Ok(self.symptom_afresh(&taken)?.is_none().then_some((program, symptom))),
        }
    }

    fn symptom_afresh(&mut self, program: &Program) -> Result<Option<&'static str>> {
        if program.is_empty() {
            return Ok(None);
        }
        self.probe.renew();
        Ok(self.attempt(program)?.as_ref().and_then(symptom))
    }

    /// A program that went wrong may have damaged the driver, so each run has a new one.
    fn habit(&mut self, find: &Find, program: &Program) -> Result<Option<Habit>> {
        let mut reruns = Vec::new();
        // One more hang is proof enough, at its price.
        while reruns.len() < RERUNS && reruns != [Some("hang")] {
            self.probe.renew();
            let Some(attempt) = self.attempt(program)? else { return Ok(None) };
            reruns.push(symptom(&attempt));
        }
        Ok(Habit::of(find.symptom, &reruns))
    }

    /// `None` after Ctrl-C.
    fn goes_wrong(&mut self, program: &Program, habit: &Habit) -> Result<Option<bool>> {
        for _ in 0..habit.tries {
            let Some(attempt) = self.attempt(program)? else { return Ok(None) };
            if symptom(&attempt).is_some() && !habit.is_steady() {
                self.probe.renew();
            }
            if habit.shows_in(&attempt) {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    fn keeps_habit(&mut self, program: &Program, habit: &Habit) -> Result<Option<bool>> {
        for _ in 0..habit.times {
            let goes_wrong = self.goes_wrong(program, habit)?;
            if goes_wrong != Some(true) {
                return Ok(goes_wrong);
            }
        }
        Ok(Some(true))
    }

    fn pursue(&mut self, find: Find, whole: Program) -> Result<()> {
        let habit = if self.args.no_shrink { None } else { self.habit(&find, &whole)? };
        self.shrink(find, whole, habit)
    }

    fn shrink(&mut self, find: Find, whole: Program, habit: Option<Habit>) -> Result<()> {
        let (mut best, mut is_shrunk) = (whole.clone(), false);
        if let Some(habit) = &habit {
            let record = self.record;
            let is_known = |it: &Program| record.twin(&habit.symptoms, &it.ingredients());
            let ended = whole.clone().shrink(&mut |candidate| {
                let goes_wrong = self.keeps_habit(&candidate, habit)?.ok_or(None)?;
                if goes_wrong {
                    find.keep(&candidate)?;
                    best = candidate;
                }
                if goes_wrong && is_known(&best).is_some() { Err(None) } else { Ok(goes_wrong) }
            });
            is_shrunk = ended.map(|()| true).or_else(|error| error.map_or(Ok(false), Err))?;
            if let Some(twin) = is_known(&best) {
                self.probe.renew();
                return self.record.discard(find, &twin);
            }
        }
        self.probe.renew();

        let habit = habit.unwrap_or(Habit { symptoms: [find.symptom].into(), tries: 1, times: 1 });
        let mut reproducer = self.reproducer(&best, &habit)?;
        if reproducer.is_none() && best.file("") != whole.file("") {
            // A smaller program went wrong by chance, or in a worker that another had damaged.
            find.keep(&whole)?;
            if is_shrunk && habit.times == 1 {
                return self.shrink(find, whole, Some(Habit { times: 3, ..habit }));
            }
            (reproducer, best, is_shrunk) = (self.reproducer(&whole, &habit)?, whole, false);
        }
        self.record.close(find, &best, is_shrunk.then_some(&habit.symptoms), reproducer)
    }

    fn reproducer(&self, program: &Program, habit: &Habit) -> Result<Option<Reproducer>> {
        program.post(self.mailbox)?;
        for _ in 0..if habit.is_steady() { 1 } else { 2 * RERUNS } {
            if let Some(made) = self.probe.reproducer()?.filter(|it| habit.shows_in(&it.failure)) {
                return Ok(Some(made));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_find_that_changes_or_comes_and_goes_is_still_pursued() {
        let (wrong, crash) = (Some("wrong"), Some("crash"));
        assert!(Habit::of("wrong", &[wrong; 4]).unwrap().is_steady());
        let changing = Habit::of("wrong", &[crash; 4]).unwrap();
        assert_eq!((changing.symptoms, changing.tries), (["crash", "wrong"].into(), 1));
        assert_eq!(Habit::of("wrong", &[None, wrong, None, None]).unwrap().tries, RERUNS);
        assert!(Habit::of("wrong", &[None; 4]).is_none());
    }
}
