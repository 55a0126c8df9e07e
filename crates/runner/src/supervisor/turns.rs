//! Gives a task its turn on the device: beside others first, and alone if that does not count.

use std::time::Duration;

use anyhow::Result;
use harness::free_on_host;
use report::{Attempt, ComesBack, Status};

use super::Supervisor;
use super::review::{Review, Setback};
use crate::executor::{Executor, Manner, Task};
use crate::pace::Limits;
use crate::schedule::WORKER_MIB;
use crate::worker::{Ended, Limit, Running, Seat};

/// A seat whose results the supervisor vouches for.
pub struct Supervised<'a, 's> {
    pub(super) supervisor: &'s Supervisor<'a>,
    pub(super) seat: &'s mut Seat<'a>,
    /// A joined build that goes on in its own worker while its members are tried.
    set_aside: Option<(Task, Seat<'a>, Running<'a>)>,
}

impl Executor for Supervised<'_, '_> {
    fn attempt(&mut self, task: Task, manner: Manner) -> Result<Attempt> {
        match self.supervisor.leaves_work_pending(task) {
            true => self.attempt_and_exit(task, manner),
            false => self.attempt_in_seat(task, manner),
        }
    }

    fn renew(&mut self) {
        self.set_aside = None;
        self.seat.renew();
    }
}

impl<'a, 's> Supervised<'a, 's> {
    pub fn new(supervisor: &'s Supervisor<'a>, seat: &'s mut Seat<'a>) -> Self {
        Supervised { supervisor, seat, set_aside: None }
    }

    pub(super) fn attempt_in_seat(&mut self, task: Task, manner: Manner) -> Result<Attempt> {
        let case = task.case().expect("it is a case's");
        let is_suspect = self.supervisor.state().suspects.contains(&case);
        let (review, least) = match manner {
            Manner::Longer(least) => (self.go_on(task, least)?, least),
            _ if is_suspect => (Review::Again(Setback::LostEarlier), Duration::ZERO),
            Manner::Usual | Manner::Brief => (self.beside_others(task, manner)?, Duration::ZERO),
        };
        match review {
            Review::Counts(attempt) => Ok(*attempt),
            Review::Again(setback) => self.alone(task, setback, least),
        }
    }

    pub(super) fn perform(&mut self, task: Task, limit: Limit) -> Result<Ended> {
        let ended = self.seat.perform(task, self.supervisor.conditions_with_digest(task), limit)?;
        self.supervisor.learn(task, &ended);
        Ok(ended)
    }

    fn end(&mut self, task: Task, running: Running<'a>, limit: Limit) -> Result<Review> {
        let ended = self.seat.end(task, running, limit)?;
        self.supervisor.learn(task, &ended);
        self.review(task, ended, limit)
    }

    /// A worker that has lived through a loss of the device is replaced.
    fn catch_up(&mut self) {
        let losses = self.supervisor.state().losses;
        if std::mem::replace(&mut self.seat.losses, losses) != losses {
            self.seat.renew();
        }
    }

    /// The limit that counts, and at least `least`.
    fn generous_limit(&self, task: Task, least: Duration) -> Limit {
        let limit = self.supervisor.limits(task).generous;
        Limit { task: limit.task.max(least), build: limit.build.max(least), ..limit }
    }

    /// A task that outlasts the short limit stays in its worker wherever it can, since a hang that
    /// comes and goes might not come again.
    fn beside_others(&mut self, task: Task, manner: Manner) -> Result<Review> {
        let supervisor = self.supervisor;
        let shared = supervisor.device.read();
        self.catch_up();
        let Limits { short, .. } = supervisor.limits(task);
        let mut running = match self.seat.begin(task, supervisor.conditions_with_digest(task))? {
            Ok(running) => running,
            Err(ended) => return self.review(task, *ended, short),
        };
        let is_short_enough = supervisor.timeout.is_some() || supervisor.is_known_to_hang(task);
        if running.ends_within(short)? || running.is_excused() || is_short_enough {
            return self.end(task, running, short);
        }
        supervisor.postpone_if_hanging(task, running.awaited_function())?;
        if manner == Manner::Brief {
            let empty = self.seat.another();
            self.set_aside = Some((task, std::mem::replace(self.seat, empty), running));
            return Ok(Review::Counts(Box::new(Attempt::new(Status::Timeout, None))));
        }
        let Some(_overdue) = supervisor.overdue.try_lock() else {
            return Ok(Review::Again(Setback::Crowded(
                running.awaited_function().map(String::from),
            )));
        };
        drop(shared);
        let _alone = supervisor.device.write();
        let limit = self.generous_limit(task, Duration::ZERO);
        running.ends_within(limit)?;
        self.end(task, running, limit)
    }

    /// Returns to the task that was set aside, if it was.
    fn go_on(&mut self, task: Task, least: Duration) -> Result<Review> {
        let Some((_, seat, mut running)) = self.set_aside.take().filter(|it| it.0 == task) else {
            return Ok(Review::Again(Setback::TooLittleTime));
        };
        let _alone = self.supervisor.device.write();
        *self.seat = seat;
        let limit = self.generous_limit(task, least);
        running.ends_within(limit)?;
        self.end(task, running, limit)
    }

    fn alone(&mut self, task: Task, mut setback: Setback, least: Duration) -> Result<Attempt> {
        let (supervisor, case) = (self.supervisor, task.case().expect("it is a case's"));
        if matches!(setback, Setback::Lost(_)) {
            supervisor.state().suspects.insert(case);
        }
        let _alone = supervisor.device.write();
        let (mut was_crowded, mut was_disturbed, mut was_lost) = (false, false, false);
        let mut attempt = loop {
            match setback {
                Setback::TooLittleTime => {}
                Setback::Crowded(function) => {
                    supervisor.postpone_if_hanging(task, function.as_deref())?;
                    was_crowded = true;
                }
                // Something picks on this case, such as the killer of processes that take much memory.
                Setback::Disturbed(attempt) if was_disturbed && attempt.status == Status::Crash => {
                    let declared = supervisor.catalog.cases()[case].effort(supervisor.depth);
                    break killed_twice(*attempt, declared.memory_mib, free_on_host() >> 20);
                }
                Setback::Disturbed(_) => was_disturbed = true,
                Setback::Lost(attempt) if was_lost => break lost_twice(*attempt),
                Setback::Lost(_) | Setback::LostEarlier => {
                    supervisor.state().suspects.insert(case);
                    self.await_device()?;
                    was_lost = true;
                }
            }
            self.catch_up();
            self.seat.renew();
            let limit = self.generous_limit(task, least);
            let ended = self.perform(task, limit)?;
            match self.review(task, ended, limit)? {
                Review::Counts(attempt) => break *attempt,
                Review::Again(next) => setback = next,
            }
        };
        if was_crowded && attempt.status.is_good() {
            attempt.note("run again alone, after stalling beside another stalled case");
        }
        // A good build does not clear its case, which has yet to run.
        let is_over = matches!(task, Task::Run(_)) || attempt.status != Status::Pass;
        if is_over && supervisor.state().suspects.remove(&case) {
            let name = supervisor.name(case);
            supervisor
                .warn(format!("the device was lost during {name}, which was run again alone"));
        }
        Ok(attempt)
    }
}

/// The result of a case whose worker was killed again, though it had run alone. That is not the
/// driver's crash if the host never had the memory that the case declares.
fn killed_twice(attempt: Attempt, declared_mib: u64, free_mib: u64) -> Attempt {
    if declared_mib + WORKER_MIB <= free_mib {
        return attempt;
    }
    let message = format!(
        "the worker was killed twice, and the host has only {free_mib} MiB free, \
         which is less than this case may need"
    );
    Attempt { status: Status::Error, message: Some(message), failures: Vec::new(), ..attempt }
}

/// The result of a case after which the device was lost again, though it had run alone.
fn lost_twice(attempt: Attempt) -> Attempt {
    if !attempt.status.is_failure() {
        return attempt;
    }
    let how = attempt.message.as_deref().unwrap_or_default();
    Attempt {
        status: Status::Crash,
        message: Some(format!(
            "the device was lost twice in this case, the second time alone: {how}"
        )),
        comes_back: Some(ComesBack::LosesDevice),
        ..attempt
    }
}

#[test]
fn a_kill_is_no_crash_on_a_host_that_is_too_small_for_the_case() {
    let status = |free_mib| killed_twice(Attempt::new(Status::Crash, None), 1024, free_mib).status;
    assert_eq!([1100, 2000].map(status), [Status::Error, Status::Crash]);
}
