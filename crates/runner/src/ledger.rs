//! Puts parts on disk, merges them into results, and tells the listener.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use report::{Attempt, CaseResult, EXIT, Extent, Folder, PartResult, Planned, Run, Stoppage};

use crate::job::Fate;
use crate::schedule::Sink;
use crate::supervisor::{Supervisor, Unfinished};
use crate::worker::Exit;

/// Each is sent once what it tells of is on disk. Costs are the cases' own estimates, in seconds.
pub enum Event<'a> {
    Warning(String),
    Started {
        run: &'a Run,
        cost: f64,
    },
    PartEnded {
        part: &'a PartResult,
        of: u32,
        cost: f64,
    },
    CaseEnded {
        run: &'a Run,
        result: &'a CaseResult,
    },
    /// A worker has crashed or hung as it exited.
    ExitFailed {
        run: &'a Run,
        result: &'a CaseResult,
    },
}

pub type Listener<'a> = &'a mut dyn FnMut(Event<'_>) -> Result<()>;

pub struct Ledger<'a, 'l> {
    pub supervisor: &'a Supervisor<'a>,
    /// By name, with the index in the catalog.
    pub planned: HashMap<&'a str, (usize, &'a Planned)>,
    pub folder: Folder,
    pub listener: Listener<'l>,
    pub stop: &'a AtomicBool,
    pub fails_left: Option<usize>,
    /// The parts to try again once the rest have run.
    pub postponed: Vec<(usize, u32)>,
    /// The reasons that have been given for passing over the digests of `--reuse`.
    pub not_reused: HashSet<String>,
}

impl Sink for Ledger<'_, '_> {
    fn part(&mut self, fate: Fate) -> Result<()> {
        for warning in self.supervisor.take_warnings() {
            (self.listener)(Event::Warning(warning))?;
        }
        self.supervisor.take_exits().into_iter().try_for_each(|exit| self.exit(exit))?;
        match fate {
            Fate::Ended(part) => {
                if let Some(why) = part
                    .attempt
                    .not_reused
                    .as_ref()
                    .filter(|why| self.not_reused.insert(why.to_string()))
                {
                    let case = &part.case;
                    (self.listener)(Event::Warning(format!(
                        "--reuse passes over digests, first in {case}: {why}"
                    )))?;
                }
                let cost = self.supervisor.part_cost(self.planned[part.case.as_str()].0);
                self.file(*part, cost)?;
            }
            Fate::Unfinished(part, Unfinished::Postponed) => self.postponed.push(part),
            Fate::Unfinished(_, Unfinished::Withheld(cause)) => {
                if self.folder.run().stoppages.iter().all(|other| other.cause != cause) {
                    self.folder
                        .add_stoppage(Stoppage { cause: cause.clone(), under_way: Vec::new() })?;
                    (self.listener)(Event::Warning(cause))?;
                }
            }
        }
        Ok(())
    }

    fn exit(&mut self, exit: Exit) -> Result<()> {
        let mut attempt = match exit {
            Exit::Report(report) => return self.folder.add_exit_report(report),
            Exit::Failure(attempt, _) => *attempt,
        };
        let run = self.folder.run();
        if attempt.ran_after.is_empty() {
            // Its worker ran no case, so any will do for the command that repeats this.
            attempt.ran_after.extend(run.manifest.plan.last().map(|planned| planned.case.clone()));
        }
        let part = PartResult { case: EXIT.into(), part: 0, attempt, retries: Vec::new() };
        let result = run.manifest.settings.conclude(vec![part], Extent::AllParts);
        if self.folder.add_exit(result.clone())? {
            (self.listener)(Event::ExitFailed { run: self.folder.run(), result: &result })?;
        }
        Ok(())
    }
}

impl Ledger<'_, '_> {
    /// Tells the supervisor what an earlier try at this run has shown.
    fn recall(&mut self) -> Result<()> {
        let stoppages = self.folder.take_stoppages()?;
        let index = |case: &str| self.planned.get(case).map(|(index, _)| *index);
        let results = self.folder.run().results.iter();
        let passed = results
            .filter(|result| result.attempt.status == report::Status::Pass)
            .filter_map(|result| Some((index(&result.case)?, &result.attempt)));
        let under_way = stoppages.iter().flat_map(|stoppage| &stoppage.under_way);
        self.supervisor.recall(passed, under_way.filter_map(|case| index(case)).collect());
        Ok(())
    }

    /// Settles what needs no device, and returns the parts that are left to run.
    pub fn start(&mut self) -> Result<Vec<(usize, u32)>> {
        self.recall()?;
        let run = self.folder.run();
        let (mut left, mut skipped, mut complete) = (Vec::new(), Vec::new(), Vec::new());
        for (planned, done, _) in run.open_cases() {
            let finished: HashSet<u32> =
                run.parts_of(&planned.case).iter().map(|part| part.part).collect();
            let parts = planned.own_parts().into_iter().filter(|part| !finished.contains(part));
            if done == planned.parts as usize {
                // Killed between writing the last part and writing the result.
                complete.push(run.parts_of(&planned.case));
            } else if let Some(pattern) =
                run.manifest.settings.expectations.skips.matching(&planned.case)
            {
                let attempt = Attempt::left_out(pattern);
                let skip = |part: u32| PartResult {
                    case: planned.case.clone(),
                    part,
                    attempt: attempt.clone(),
                    retries: Vec::new(),
                };
                skipped.extend(parts.map(skip));
            } else {
                left.extend(parts.map(|part| (self.planned[planned.case.as_str()].0, part)));
            }
        }
        let cost = left.iter().map(|(case, _)| self.supervisor.part_cost(*case)).sum();
        (self.listener)(Event::Started { run, cost })?;
        complete.into_iter().try_for_each(|parts| self.conclude(parts))?;
        skipped.into_iter().try_for_each(|part| self.file(part, 0.0))?;
        Ok(left)
    }

    fn file(&mut self, part: PartResult, cost: f64) -> Result<()> {
        let of = self.planned[part.case.as_str()].1.parts;
        if of > 1 {
            self.folder.add_part(part.clone())?;
        }
        (self.listener)(Event::PartEnded { part: &part, of, cost })?;
        let run = self.folder.run();
        match of {
            1 => self.conclude(vec![part]),
            _ if run.parts[&part.case].len() == of as usize => {
                self.conclude(run.parts_of(&part.case))
            }
            _ => Ok(()),
        }
    }

    fn conclude(&mut self, parts: Vec<PartResult>) -> Result<()> {
        let result = self.folder.run().manifest.settings.conclude(parts, Extent::AllParts);
        self.folder.add_result(result.clone())?;
        if let Some(left) = self.fails_left.as_mut().filter(|_| result.verdict.is_bad()) {
            *left = left.saturating_sub(1);
            self.stop.fetch_or(*left == 0, Ordering::Relaxed);
        }
        (self.listener)(Event::CaseEnded { run: self.folder.run(), result: &result })
    }
}
