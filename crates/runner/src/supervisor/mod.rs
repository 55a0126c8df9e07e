//! Decides whether what happened in a worker is the driver's result for that case.
//!
//! It is not if the case was only slow, if a signal or a suspension cut it short, or if the device
//! was lost. Such a case is given the device to itself, and what happens then counts.

mod hangs;
mod health;
mod recurrence;
mod witnesses;

use std::collections::BTreeSet;
use std::time::Duration;
use std::{fmt, thread};

use anyhow::Result;
use cl::activity::{ENQUEUE, is_of_kind};
use harness::patience::Patience;
use harness::{Assignment, Catalog, Depth};
use parking_lot::{Mutex, MutexGuard, RwLock};
use report::{Attempt, ComesBack, EXIT, Settings, Status};

pub use health::DeviceLost;

use crate::executor::{Conditions, Executor, Manner, Task};
use crate::pace::{Limits, Pace};
use crate::worker::{Ended, Ending, Exit, Limit, Running, Seat, names};
use hangs::{Hangs, MOST_RUNNING};
use witnesses::{Reach, Witnesses};

/// Why a task has no result.
#[derive(Clone, Debug)]
pub enum Unfinished {
    /// It stalled in a kind of call that has just hung. It is tried again once the rest have run.
    Postponed,
    /// It needs a kind of call that is no longer made, for this cause.
    Withheld(String),
}

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Unfinished {}

/// What all workers have shown of the device.
#[derive(Default)]
struct State {
    pace: Pace,
    hangs: Hangs,
    witnesses: Witnesses,
    has_tried_gauge: bool,
    /// Grows whenever the device is found not to work.
    losses: u64,
    /// The cases that were under way then, and have no result yet.
    suspects: BTreeSet<usize>,
    is_last_round: bool,
    warnings: Vec<String>,
}

pub struct Supervisor<'a> {
    pub catalog: &'a Catalog,
    pub settings: &'a Settings,
    pub depth: Depth,
    timeout: Option<Duration>,
    /// A task reads this while it runs beside others, and writes it to be alone.
    device: RwLock<()>,
    /// Held by the one task that goes on in its worker after outlasting the short limit.
    overdue: Mutex<()>,
    state: Mutex<State>,
}

/// Why a try does not count.
enum Setback {
    /// It was cut short by a short limit, in this function.
    Slow(Option<String>),
    Disturbed(Box<Attempt>),
    /// The device did not work afterwards. With the try's result, if it had a worker.
    Lost(Option<Box<Attempt>>),
}

impl<'a> Supervisor<'a> {
    pub fn new(catalog: &'a Catalog, settings: &'a Settings, depth: Depth) -> Self {
        let timeout = settings.timeout.map(Duration::from_secs);
        let (device, overdue, state) = Default::default();
        Supervisor { catalog, settings, depth, timeout, device, overdue, state }
    }

    /// Takes over from an earlier try at this run: what passed, and what was under way when the
    /// device was lost.
    pub fn recall(&self, passed: impl Iterator<Item = (usize, f64)>, suspects: BTreeSet<usize>) {
        let mut state = self.state();
        for (case, seconds) in passed {
            let joined = self.catalog.shares_build(case, self.depth, self.settings.join);
            let has_kernel = !self.catalog.cases()[case].programs.is_empty();
            let reach = if has_kernel { Reach::Kernels } else { Reach::Queries };
            state.witnesses.offer(Task::Run(Assignment { case, part: 0, joined }), reach, seconds);
        }
        state.suspects = suspects;
    }

    /// From now on nothing is postponed.
    pub fn begin_last_round(&self) {
        self.state().is_last_round = true;
    }

    pub fn suspects(&self) -> Vec<String> {
        self.state().suspects.iter().map(|case| self.name(*case).into()).collect()
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.state().warnings)
    }

    /// Lets the workers' drivers shut down. Of the crashes, and of the hangs, only one is returned.
    pub fn close(&self, seats: Vec<Seat<'a>>) -> Result<Vec<Exit>> {
        let Some(mut spare) = seats.first().map(Seat::another) else { return Ok(Vec::new()) };
        let limit = self.timeout.unwrap_or(self.limits(Task::Gauge).generous.call);
        let losses = self.state().losses;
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
        for exit in &mut exits {
            let Exit::Failure(attempt, history) = exit else { continue };
            attempt.ran_after = names(self.catalog, history, None);
            if self.settings.judge(EXIT, attempt.status).is_bad() && !history.is_empty() {
                let supervised = Supervised { supervisor: self, seat: &mut spare };
                // The result stands even if the run is stopped meanwhile.
                match supervised.recur_at_exit(attempt.status, history) {
                    Ok(Some(earlier)) => {
                        attempt.ran_after = names(self.catalog, earlier, None);
                        attempt.comes_back = Some(ComesBack::AfterEarlierCases);
                    }
                    Ok(None) => {
                        attempt.note("It did not happen again after the same cases: the fault comes and goes.");
                        attempt.comes_back = Some(ComesBack::NotAgain);
                    }
                    Err(_) => {}
                }
            }
        }
        Ok(exits)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    fn name(&self, case: usize) -> &'a str {
        &self.catalog.cases()[case].name
    }

    fn cost(&self, task: Task) -> f64 {
        task.case().map_or(0.0, |case| self.catalog.cases()[case].effort(self.depth).part_seconds())
    }

    fn limits(&self, task: Task) -> Limits {
        let measured = self.state().pace.limits(self.cost(task));
        let Some(timeout) = self.timeout else { return measured };
        let given = Limit { excused: measured.short.excused, ..Limit::of_task(timeout) };
        Limits { short: given, generous: given }
    }

    /// For a try that gives no verdict, and so need not wait for all of `--timeout`.
    fn brief_limit(&self, task: Task) -> Limit {
        let short = self.state().pace.limits(self.cost(task)).short;
        Limit { task: self.timeout.unwrap_or(Duration::MAX), ..short }
    }

    fn conditions(&self) -> Conditions {
        let state = self.state();
        let patience = Patience { slowness: state.pace.command_slowness(), most: None };
        Conditions { withheld: state.hangs.withheld.clone(), patience }
    }

    /// Whether `status` would be news: neither in the baseline nor a known flake.
    fn is_news(&self, task: Task, status: Status) -> bool {
        task.case().is_some_and(|case| self.settings.judge(self.name(case), status).is_bad())
    }

    fn learn(&self, task: Task, ended: &Ended) {
        let (mut state, usage) = (self.state(), &ended.usage);
        if ended.ending != Ending::ByItself {
            return;
        }
        state.hangs.learn(usage);
        let has_passed = ended.attempt.status == Status::Pass && usage.withheld.is_none();
        match task {
            Task::Gauge if has_passed => state.pace.learn_from_gauge(usage),
            Task::Gauge => {}
            _ => state.pace.learn(usage, self.cost(task)),
        }
        if has_passed && !matches!(task, Task::Prepare(_)) {
            state.witnesses.offer(task, Reach::of(usage), ended.attempt.seconds);
        }
    }

    /// Spares a task the generous limit for now, if it has stalled where another has just hung.
    fn postpone_if_hanging(&self, task: Task, function: Option<&str>) -> Result<(), Unfinished> {
        let (Some(function), Some(case)) = (function, task.case()) else { return Ok(()) };
        let (is_news, mut state) = (self.is_news(task, Status::Timeout), self.state());
        if !is_news || state.is_last_round || !state.hangs.is_hanging(function) {
            return Ok(());
        }
        state.hangs.add(function, case, false);
        state.hangs.withhold_if_hopeless(function);
        Err(Unfinished::Postponed)
    }

    fn withheld(&self, function: &str) -> Unfinished {
        let is_any = self.state().hangs.withheld.iter().any(|kind| kind == ENQUEUE);
        let (calls, them) = match is_any && is_of_kind(function, ENQUEUE) {
            true => ("Commands of several kinds", "enqueue any"),
            false => (function, "need it"),
        };
        Unfinished::Withheld(format!(
            "{calls} hung in {MOST_RUNNING} cases running, so the cases that {them} were left unfinished."
        ))
    }
}

/// A seat whose results the supervisor vouches for.
pub struct Supervised<'a, 's> {
    pub supervisor: &'s Supervisor<'a>,
    pub seat: &'s mut Seat<'a>,
}

impl Executor for Supervised<'_, '_> {
    fn attempt(&mut self, task: Task, manner: Manner) -> Result<Attempt> {
        let suspects = || self.supervisor.state();
        let is_suspect = task.case().is_some_and(|case| suspects().suspects.contains(&case));
        let (setback, least) = match manner {
            _ if is_suspect => (Setback::Lost(None), Duration::ZERO),
            Manner::Alone(least) => (Setback::Slow(None), least),
            Manner::Usual | Manner::Brief => match self.beside_others(task, manner)? {
                Ok(attempt) => return Ok(attempt),
                Err(setback) => (setback, Duration::ZERO),
            },
        };
        self.alone(task, setback, least)
    }

    fn renew(&mut self) {
        self.seat.renew();
    }
}

impl<'a> Supervised<'a, '_> {
    fn perform(&mut self, task: Task, limit: Limit) -> Result<Ended> {
        let ended = self.seat.perform(task, self.supervisor.conditions(), limit)?;
        self.supervisor.learn(task, &ended);
        Ok(ended)
    }

    /// A worker that has lived through a loss of the device is replaced.
    fn catch_up(&mut self) {
        let losses = self.supervisor.state().losses;
        if std::mem::replace(&mut self.seat.losses, losses) != losses {
            self.seat.renew();
        }
    }

    fn beside_others(&mut self, task: Task, manner: Manner) -> Result<Result<Attempt, Setback>> {
        let supervisor = self.supervisor;
        let shared = supervisor.device.read();
        self.catch_up();
        let Limits { short, .. } = supervisor.limits(task);
        let mut running = match self.seat.begin(task, supervisor.conditions())? {
            Ok(running) => running,
            Err(ended) => return self.review(task, *ended, short),
        };
        if running.ends_within(short)? || running.is_excused() || supervisor.timeout.is_some() {
            return self.end(task, running, short);
        }
        if manner == Manner::Brief {
            return Ok(Ok(self.seat.end(task, running, short)?.attempt));
        }
        supervisor.postpone_if_hanging(task, running.awaited_function())?;
        // It goes on in the same worker, since a hang that comes and goes might not come again.
        let Some(_overdue) = supervisor.overdue.try_lock() else {
            return Ok(Err(Setback::Slow(running.awaited_function().map(String::from))));
        };
        drop(shared);
        let _alone = supervisor.device.write();
        let Limits { generous, .. } = supervisor.limits(task);
        running.ends_within(generous)?;
        self.end(task, running, generous)
    }

    fn end(
        &mut self,
        task: Task,
        running: Running<'a>,
        limit: Limit,
    ) -> Result<Result<Attempt, Setback>> {
        let ended = self.seat.end(task, running, limit)?;
        self.supervisor.learn(task, &ended);
        self.review(task, ended, limit)
    }

    /// `least` lengthens the limit.
    fn alone(&mut self, task: Task, mut setback: Setback, least: Duration) -> Result<Attempt> {
        let (supervisor, case) = (self.supervisor, task.case().expect("it is a case's"));
        if matches!(setback, Setback::Lost(_)) {
            supervisor.state().suspects.insert(case);
        }
        let _alone = supervisor.device.write();
        let (mut was_lost, mut was_disturbed) = (false, false);
        let attempt = loop {
            match setback {
                Setback::Slow(function) => {
                    supervisor.postpone_if_hanging(task, function.as_deref())?
                }
                // Something picks on this case, such as the killer of processes that take much memory.
                Setback::Disturbed(attempt) if was_disturbed && attempt.status == Status::Crash => {
                    break *attempt;
                }
                Setback::Disturbed(_) => was_disturbed = true,
                Setback::Lost(Some(attempt)) if was_lost => break lost_twice(*attempt),
                Setback::Lost(_) => {
                    supervisor.state().suspects.insert(case);
                    self.await_device()?;
                    was_lost = true;
                }
            }
            self.catch_up();
            self.seat.renew();
            let Limits { generous, .. } = supervisor.limits(task);
            let limit = Limit {
                task: generous.task.max(least),
                build: generous.build.max(least),
                ..generous
            };
            let ended = self.perform(task, limit)?;
            match self.review(task, ended, limit)? {
                Ok(attempt) => break attempt,
                Err(next) => setback = next,
            }
        };
        let mut state = supervisor.state();
        if state.suspects.remove(&case) {
            let name = supervisor.name(case);
            state
                .warnings
                .push(format!("the device was lost during {name}, which was run again alone"));
        }
        Ok(attempt)
    }

    fn review(
        &mut self,
        task: Task,
        ended: Ended,
        limit: Limit,
    ) -> Result<Result<Attempt, Setback>> {
        let (supervisor, status) = (self.supervisor, ended.attempt.status);
        if let Some(function) = &ended.usage.withheld {
            return Err(supervisor.withheld(function).into());
        }
        if status <= Status::Pass || ended.is_sound {
            return Ok(Ok(ended.attempt));
        }
        let hung = match &ended.ending {
            Ending::Disturbed => return Ok(Err(Setback::Disturbed(Box::new(ended.attempt)))),
            Ending::NoWorker => {
                supervisor.state().losses += 1;
                return Ok(Err(Setback::Lost(None)));
            }
            Ending::Late(function) => function.clone().filter(|_| supervisor.is_news(task, status)),
            Ending::ByItself => None,
        };
        let lost = |attempt: Attempt| Ok(Err(Setback::Lost(Some(Box::new(attempt)))));
        if let (Some(function), Some(case)) = (&hung, task.case()) {
            supervisor.state().hangs.add(function, case, true);
        }
        // A lost device refuses calls or hangs. A listed wrong answer is no sign of one.
        let is_known = ended.is_wrong_answer && !supervisor.is_news(task, status);
        if !is_known && self.sickness()?.is_some() {
            supervisor.state().losses += 1;
            return lost(ended.attempt);
        }
        // The gauge may just have shown that the device is slower than was known.
        let Limits { generous, .. } = supervisor.limits(task);
        let was_hasty = generous.call / 2 > limit.call || generous.build / 2 > limit.build;
        if matches!(ended.ending, Ending::Late(_)) && was_hasty {
            return Ok(Err(Setback::Slow(None)));
        }
        hung.inspect(|function| supervisor.state().hangs.withhold_if_hopeless(function));

        // A joined build is every member's result, so it is checked even where it is expected.
        let is_shared = matches!(task, Task::Prepare(Assignment { joined: true, .. }));
        let attempt = match status.is_failure() && (is_shared || supervisor.is_news(task, status)) {
            true => self.recur(task, ended)?,
            false => ended.attempt,
        };
        if self.seat.losses == supervisor.state().losses { Ok(Ok(attempt)) } else { lost(attempt) }
    }
}

const LOST_TWICE: &str = "the device was lost twice in this case, the second time alone";

pub fn has_lost_device(attempt: &Attempt) -> bool {
    attempt.message.as_ref().is_some_and(|message| message.starts_with(LOST_TWICE))
}

/// The result of a case after which the device was lost again, though it had run alone.
fn lost_twice(attempt: Attempt) -> Attempt {
    if !attempt.status.is_failure() {
        return attempt;
    }
    let how = attempt.message.as_deref().unwrap_or_default();
    let message = Some(format!("{LOST_TWICE}: {how}"));
    Attempt { status: Status::Crash, message, comes_back: Some(ComesBack::WholeCase), ..attempt }
}
