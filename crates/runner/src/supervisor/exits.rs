//! Lets each worker's driver shut down, and finds the cases after which that goes wrong.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use harness::Assignment;
use report::{Attempt, ComesBack, EXIT, Status};

use super::recurrence::tails;
use super::{Supervised, Supervisor};
use crate::executor::{Manner, Task};
use crate::worker::{Exit, Seat, names};

impl<'a> Supervisor<'a> {
    fn exit_limit(&self) -> Duration {
        self.timeout.unwrap_or(self.limits(Task::Gauge).generous.call)
    }

    fn brief_exit_limit(&self) -> Duration {
        let limit = self.brief_limit(Task::Gauge);
        limit.call.min(limit.task)
    }

    /// Closes sound workers. Of the crashes, and of the hangs, only one is returned.
    pub fn close(&self, seats: Vec<Seat<'a>>) -> Result<Vec<Exit>> {
        let Some(mut spare) = seats.first().map(Seat::another) else { return Ok(Vec::new()) };
        let (limit, losses) = (self.exit_limit(), self.state().losses);
        let mut exits: Vec<Exit> = thread::scope(|scope| {
            let sound = seats.into_iter().filter(|seat| seat.losses == losses);
            let closing: Vec<_> =
                sound.map(|seat| scope.spawn(move || seat.close(limit))).collect();
            let closed = closing.into_iter().map(|thread| thread.join().expect("none panics"));
            closed.filter_map(Result::transpose).collect::<Result<_>>()
        })?;
        exits.sort_by_key(|exit| matches!(exit, Exit::Failure(_, history) if history.is_empty()));
        let mut seen = BTreeSet::new();
        exits.retain(|exit| !matches!(exit, Exit::Failure(it, _) if !seen.insert(it.status)));
        let supervised = Supervised::new(self, &mut spare);
        for exit in &mut exits {
            let Exit::Failure(attempt, history) = exit else { continue };
            attempt.ran_after = names(self.catalog, history, None);
            if !self.settings.judge(EXIT, attempt.status).is_bad() || history.is_empty() {
                continue;
            }
            // The result stands even if the run is stopped meanwhile.
            match supervised.exit_after_fewest(history, self.brief_exit_limit()) {
                Ok(Some((_, earlier))) => self.blame(attempt, earlier),
                Ok(None) => {
                    attempt.note(
                        "It did not happen again after the same cases: the fault comes and goes.",
                    );
                    attempt.comes_back = Some(ComesBack::NotAgain);
                }
                Err(_) => {}
            }
        }
        Ok(exits)
    }

    /// Runs again something that has passed, so that the worker has work to exit from. It is for a
    /// resumed run with nothing left to do, which may have been cut short as its workers exited.
    pub fn warm_up(&self, seat: &mut Seat<'a>) -> Result<()> {
        let Some(task) = self.state().witnesses.first() else { return Ok(()) };
        let attempt = seat.perform(task, self.conditions(), self.limits(task).generous)?.attempt;
        ensure!(
            attempt.status.is_good(),
            "every case has its result, but the driver's exit could not be checked, since work \
             that had passed now ends in a {}: {}",
            attempt.status,
            attempt.message.unwrap_or_default()
        );
        Ok(())
    }

    fn blame(&self, exit: &mut Attempt, earlier: &[Assignment]) {
        exit.ran_after = names(self.catalog, earlier, None);
        exit.comes_back = Some(ComesBack::AfterEarlierCases);
    }
}

impl<'a> Supervised<'a, '_> {
    /// Runs a task in a worker of its own, which then exits. The specification is silent on an exit
    /// with work pending, so what goes wrong there is a warning.
    pub(super) fn attempt_and_exit(&self, task: Task, manner: Manner) -> Result<Attempt> {
        let (supervisor, mut seat) = (self.supervisor, self.seat.another());
        let mut attempt = Supervised::new(supervisor, &mut seat).attempt_in_seat(task, manner)?;
        let message = match seat.close(supervisor.brief_exit_limit())? {
            Some(_) if attempt.status != Status::Pass => return Ok(attempt),
            None => return Ok(attempt),
            Some(Exit::Report(text)) => Some(text),
            Some(Exit::Failure(exit, _)) => {
                attempt.output.push_str(&exit.output);
                exit.message
            }
        };
        Ok(Attempt { status: Status::Warn, message, ..attempt })
    }

    /// Closes a worker that its last case may have damaged. What goes wrong then counts only if it
    /// also does after the earlier cases alone.
    pub(super) fn retire(&self, spent: Seat<'a>) -> Result<()> {
        let supervisor = self.supervisor;
        if spent.history().is_empty() || supervisor.state().has_failed_exit {
            return Ok(());
        }
        let Some(Exit::Failure(_, history)) = spent.close(supervisor.brief_exit_limit())? else {
            return Ok(());
        };
        if let Some((mut attempt, earlier)) =
            self.exit_after_fewest(&history, supervisor.exit_limit())?
        {
            supervisor.blame(&mut attempt, earlier);
            let mut state = supervisor.state();
            state.has_failed_exit = true;
            state.exits.push(Exit::Failure(attempt, earlier.into()));
        }
        Ok(())
    }

    /// The fewest of the last cases in `history` after which a new worker's exit goes wrong, and how.
    fn exit_after_fewest<'h>(
        &self,
        history: &'h [Assignment],
        limit: Duration,
    ) -> Result<Option<(Box<Attempt>, &'h [Assignment])>> {
        for earlier in tails(history) {
            let closed = self.after(None, earlier)?.map(|seat| seat.close(limit)).transpose()?;
            if let Some(Some(Exit::Failure(attempt, _))) = closed {
                return Ok(Some((attempt, earlier)));
            }
        }
        Ok(None)
    }
}
