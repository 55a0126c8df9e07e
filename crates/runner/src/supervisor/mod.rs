//! Decides whether what happened in a worker is the driver's result for that case.
//!
//! It is not if the case was only slow, if a signal or a suspension cut it short, or if the device
//! was lost. Such a case is given the device to itself, and what happens then counts.

mod exits;
mod hangs;
mod health;
mod recurrence;
mod review;
mod turns;
mod witnesses;

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use cl::activity::{ENQUEUE, is_of_kind};
use harness::patience::Patience;
use harness::{Assignment, Catalog, Depth};
use parking_lot::{Mutex, MutexGuard, RwLock};
use report::{Attempt, Settings, Status};

pub use health::DeviceLost;
pub use turns::Supervised;

use crate::executor::{Conditions, Task};
use crate::pace::{Limits, Pace};
use crate::reuse::Digests;
use crate::worker::{Ended, Ending, Exit, Limit};
use hangs::{Hangs, MOST_RUNNING};
use witnesses::Witnesses;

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
    /// The functions that have succeeded in this run.
    succeeded: BTreeSet<String>,
    /// Grows whenever the device is found not to work.
    losses: u64,
    /// The cases that were under way then, and have no result yet.
    suspects: BTreeSet<usize>,
    is_last_round: bool,
    warnings: Vec<String>,
    exits: Vec<Exit>,
    /// One is enough, so later workers that are replaced are just killed.
    has_failed_exit: bool,
}

pub struct Supervisor<'a> {
    pub catalog: &'a Catalog,
    pub settings: &'a Settings,
    pub depth: Depth,
    digests: &'a Digests,
    timeout: Option<Duration>,
    /// A task reads this while it runs beside others, and writes it to be alone.
    device: RwLock<()>,
    /// Held by the one task that goes on in its worker after outlasting the short limit.
    overdue: Mutex<()>,
    state: Mutex<State>,
}

impl<'a> Supervisor<'a> {
    pub fn new(
        catalog: &'a Catalog,
        settings: &'a Settings,
        depth: Depth,
        digests: &'a Digests,
    ) -> Self {
        let timeout = settings.timeout.map(Duration::from_secs);
        let (device, overdue, state) = Default::default();
        Supervisor { catalog, settings, depth, digests, timeout, device, overdue, state }
    }

    /// Takes over from an earlier try at this run: what passed, and what was under way when the
    /// device was lost.
    pub fn recall<'r>(
        &self,
        passed: impl Iterator<Item = (usize, &'r Attempt)>,
        suspects: BTreeSet<usize>,
    ) {
        let mut state = self.state();
        for (case, attempt) in passed {
            let joined = self.catalog.shares_build(case, self.depth, self.settings.join);
            let task = Task::Run(Assignment { case, part: 0, joined });
            if !self.leaves_work_pending(task) {
                state.witnesses.offer(task, attempt);
            }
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

    /// What went wrong as workers were replaced.
    pub fn take_exits(&self) -> Vec<Exit> {
        std::mem::take(&mut self.state().exits)
    }

    fn warn(&self, warning: String) {
        self.state().warnings.push(warning);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    fn name(&self, case: usize) -> &'a str {
        &self.catalog.cases()[case].name
    }

    fn leaves_work_pending(&self, task: Task) -> bool {
        matches!(task, Task::Run(it) if self.catalog.cases()[it.case].leaves_work_pending)
    }

    /// What one part of a case declares, in seconds.
    pub fn part_cost(&self, case: usize) -> f64 {
        self.catalog.cases()[case].effort(self.depth).part_seconds()
    }

    fn cost(&self, task: Task) -> f64 {
        task.case().map_or(0.0, |case| self.part_cost(case))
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
        Conditions { withheld: state.hangs.withheld.clone(), patience, earlier_digest: None }
    }

    /// Those of a try whose result counts. One that only looks for a failure again judges afresh.
    fn conditions_with_digest(&self, task: Task) -> Conditions {
        Conditions { earlier_digest: self.digests.for_task(task), ..self.conditions() }
    }

    /// Whether `status` would be news: neither in the baseline nor a known flake.
    fn is_news(&self, task: Task, status: Status) -> bool {
        task.case().is_some_and(|case| self.settings.judge(self.name(case), status).is_bad())
    }

    /// Such a task gets only the short limit. A joined build is other cases' result too.
    fn is_known_to_hang(&self, task: Task) -> bool {
        let is_shared = matches!(task, Task::Prepare(Assignment { joined: true, .. }));
        let expects = |case: usize| self.settings.expectations.expects_hang(self.name(case));
        !is_shared && task.case().is_some_and(expects)
    }

    fn learn(&self, task: Task, ended: &Ended) {
        let (mut state, usage) = (self.state(), &ended.usage);
        if ended.ending != Ending::ByItself {
            return;
        }
        state.hangs.learn(usage);
        state.succeeded.extend(usage.succeeded.iter().cloned());
        let has_passed = ended.attempt.status == Status::Pass && usage.withheld.is_none();
        match task {
            Task::Gauge if has_passed => state.pace.learn_from_gauge(usage),
            Task::Gauge => {}
            _ => state.pace.learn(usage, self.cost(task)),
        }
        if has_passed && !matches!(task, Task::Prepare(_)) && !self.leaves_work_pending(task) {
            state.witnesses.offer(task, &ended.attempt);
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
