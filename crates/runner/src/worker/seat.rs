//! A place for one worker at a time: started when needed, replaced when it may be damaged.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use harness::rules::general::VALID_CALL;
use harness::rules::{Failure, Symptom};
use harness::{Assignment, Catalog};
use report::{Attempt, Status};

use super::clock::{Clock, Limit};
use super::crash::LastWords;
use super::process::{Heard, Process, Stopped};
use super::running::{Ended, Ending, Running};
use super::{Reply, Request, system};
use crate::devices::Choice;
use crate::executor::{Conditions, Opened, Setup, Task};
use crate::pace::{QUICK_DEVICE_LIMIT, UNKNOWN_DEVICE_LIMIT};

/// A result names at most this many of the cases that ran before it, unless it needs them.
const MOST_NAMED: usize = 200;

/// What went wrong as a worker shut down.
pub enum Exit {
    /// A tool that checks the driver has spoken: by an exit code, or a sanitizer in any way.
    Report(String),
    /// The driver crashed or hung, after running these.
    Failure(Box<Attempt>, Vec<Assignment>),
}

pub struct Seat<'a> {
    catalog: &'a Catalog,
    setup: Setup,
    /// `--timeout`, which can lengthen the limit for starting a driver, but not shorten it.
    timeout: Duration,
    start_limit: Duration,
    /// How long the first worker took to open the driver.
    pub start_time: Duration,
    pub stop: &'a AtomicBool,
    opened: Option<Opened>,
    idle: Option<Process>,
    /// A worker that still answers, but may be damaged.
    spent: Option<Process>,
    /// What the worker has run without harm, skips apart.
    history: Vec<Assignment>,
    /// What the driver printed as it started; it goes with the first case.
    greeting: String,
    /// How often the device had been lost when the worker was last used.
    pub losses: u64,
}

impl<'a> Seat<'a> {
    pub fn new(
        catalog: &'a Catalog,
        setup: Setup,
        timeout: Option<Duration>,
        stop: &'a AtomicBool,
    ) -> Self {
        let start_limit = timeout.map_or(UNKNOWN_DEVICE_LIMIT, |it| it.max(QUICK_DEVICE_LIMIT));
        Seat {
            catalog,
            setup,
            timeout: timeout.unwrap_or_default(),
            start_limit,
            start_time: Duration::ZERO,
            stop,
            opened: None,
            idle: None,
            spent: None,
            history: Vec::new(),
            greeting: String::new(),
            losses: 0,
        }
    }

    /// An empty seat for the same device.
    pub fn another(&self) -> Seat<'a> {
        let (setup, opened) = (self.setup.clone(), self.opened.clone());
        Seat {
            setup,
            opened,
            idle: None,
            spent: None,
            history: Vec::new(),
            greeting: String::new(),
            ..*self
        }
    }

    /// The same, whose workers run only `variant`, if that is given.
    pub fn another_for(&self, variant: Option<&String>) -> Seat<'a> {
        let mut seat = self.another();
        seat.setup.settings.variant = variant.cloned().or(seat.setup.settings.variant);
        seat
    }

    /// Starts a worker to learn which device it opens. All later ones must open the same.
    pub fn open(&mut self) -> Result<Opened> {
        self.start()?.map_err(anyhow::Error::msg)?;
        Ok(self.opened.clone().expect("a worker has started"))
    }

    pub fn device(&mut self) -> Result<report::Device> {
        Ok(self.open()?.device)
    }

    /// Known after [`device`](Self::device).
    pub fn is_cpu(&self) -> bool {
        self.opened.as_ref().is_some_and(|opened| opened.is_cpu)
    }

    /// A worker makes its threads as it starts, so one with another team is replaced.
    pub fn set_team(&mut self, team: Option<usize>) {
        if std::mem::replace(&mut self.setup.settings.team, team) != team {
            self.renew();
        }
    }

    /// Makes the next task start with a fresh driver.
    pub fn renew(&mut self) {
        (self.idle, self.spent) = (None, None);
    }

    /// The worker that the last task may have damaged, in a seat of its own.
    pub fn take_spent(&mut self) -> Option<Seat<'a>> {
        let (idle, history) = (Some(self.spent.take()?), std::mem::take(&mut self.history));
        Some(Seat { idle, history, ..self.another() })
    }

    /// Undoes [`take_spent`](Self::take_spent), for a worker that has turned out to be unharmed.
    pub fn take_back(&mut self, spent: Seat<'a>) {
        (self.idle, self.history) = (spent.idle, spent.history);
    }

    pub fn history(&self) -> &[Assignment] {
        &self.history
    }

    /// Starts a worker, unless there is one. The inner error says why the driver would not start.
    pub fn start(&mut self) -> Result<Result<(), String>> {
        Stopped::check(self.stop)?;
        if self.idle.is_some() {
            return Ok(Ok(()));
        }
        self.spent = None;
        let mut process = Process::start(&self.setup.kernel_tests)?;
        process.send(&Request::Open(Box::new(self.setup.clone()), process.note.path().into()))?;
        let mut clock = Clock::start();
        let found = loop {
            match process.listen(self.stop)? {
                Heard::Reply(Reply::Opened(found)) => break found,
                Heard::Reply(Reply::Crash(_)) => {}
                Heard::Reply(other) => bail!("a new worker said {other:?}"),
                Heard::Ended(how) => {
                    break Err(format!("the driver crashed as it started ({how})"));
                }
                Heard::Nothing if clock.elapsed > self.start_limit => {
                    process.kill();
                    break Err("the driver hung as it started".into());
                }
                Heard::Nothing => clock.tick(),
            }
        };
        self.greeting = process.output.take();
        let opened = match found {
            Ok(opened) => opened,
            Err(cause) => return Ok(Err(format!("{cause}\n{}", self.greeting).trim_end().into())),
        };
        ensure!(
            opened.fingerprint == self.catalog.fingerprint(),
            "the kernel tests, or clproof itself, changed while they were being run"
        );
        if self.opened.is_none() {
            self.start_time = clock.elapsed;
            self.start_limit = (10 * clock.elapsed).max(QUICK_DEVICE_LIMIT).max(self.timeout);
        }
        let (first, device) = (&self.opened.get_or_insert(opened.clone()).device, opened.device);
        if *first != device {
            return Ok(Err(format!("the run began on {first}, but a new worker found {device}")));
        }
        self.setup.choice = Choice::Index(device.index);
        (self.idle, self.history) = (Some(process), Vec::new());
        Ok(Ok(()))
    }

    /// The inner error is the end of a task for which there is no worker.
    pub fn begin(
        &mut self,
        task: Task,
        conditions: Conditions,
    ) -> Result<Result<Running<'a>, Box<Ended>>> {
        if let Err(cause) = self.start()? {
            let attempt = Attempt::new(Status::Crash, Some(cause));
            return Ok(Err(Box::new(Ended::new(attempt, Ending::NoWorker))));
        }
        let mut process = self.idle.take().expect("it has started");
        process.send(&Request::Perform(task, conditions))?;
        Ok(Ok(Running::new(process, self.stop)))
    }

    /// Takes the worker back if it is sound. `limit` is the last that `running` was given.
    pub fn end(&mut self, task: Task, mut running: Running<'a>, limit: Limit) -> Result<Ended> {
        let mut ended = running.conclude(limit)?;
        ended.attempt.output.insert_str(0, &std::mem::take(&mut self.greeting));
        if !ended.attempt.status.is_good() {
            ended.earlier = self.history.clone();
            let names = names(self.catalog, &ended.earlier, task.case());
            ended.attempt.ran_after = names[names.len().saturating_sub(MOST_NAMED)..].into();
        }
        if !ended.is_sound {
            self.spent = running.is_alive().then_some(running.process);
            return Ok(ended);
        }
        if let (Task::Run(assignment), false) = (task, ended.attempt.status == Status::Skip) {
            self.history.push(assignment);
        }
        self.idle = Some(running.process);
        Ok(ended)
    }

    pub fn perform(&mut self, task: Task, conditions: Conditions, limit: Limit) -> Result<Ended> {
        match self.begin(task, conditions)? {
            Ok(mut running) => {
                running.ends_within(limit)?;
                self.end(task, running, limit)
            }
            Err(ended) => Ok(*ended),
        }
    }

    /// For a caller that has no use for a result without a worker.
    pub fn attempt(&mut self, task: Task, limit: Duration) -> Result<Attempt> {
        let ended = self.perform(task, Conditions::default(), Limit::of_task(limit))?;
        ensure!(ended.ending != Ending::NoWorker, "{}", ended.attempt.message.unwrap_or_default());
        Ok(ended.attempt)
    }

    /// Lets the driver shut down by itself, and says what went wrong.
    pub fn close(mut self, limit: Duration) -> Result<Option<Exit>> {
        let Some(mut process) = self.idle.take() else { return Ok(None) };
        process.send(&Request::Quit)?;
        let (mut clock, mut last_words) = (Clock::start(), LastWords::default());
        let how = loop {
            match process.listen(self.stop)? {
                Heard::Reply(Reply::Crash(word)) => last_words.hear(word),
                Heard::Ended(how) if how.success() || system::was_told_to_end(how) => {
                    return Ok(None);
                }
                Heard::Ended(how) => break Some(how),
                _ if clock.elapsed > limit => break None,
                _ => clock.tick(),
            }
        };
        process.kill();
        let output = process.output.take();
        // On Windows a crash is an exit code too, but a far larger one.
        let has_exited = matches!(how.and_then(|how| how.code()), Some(1..=255));
        let words = how.map_or("it hung".into(), |how| how.to_string());
        if has_exited || output.contains("Sanitizer") {
            let text = format!("a worker did not end well after its last case ({words})\n{output}");
            return Ok(Some(Exit::Report(text.trim_end().into())));
        }
        let (status, verb) = match how {
            Some(_) => (Status::Crash, format!("crashed ({words})")),
            None => (Status::Timeout, format!("hung for {} s", limit.as_secs())),
        };
        let frames = last_words.frame_lines();
        let last = self.history.last().map(|it| &self.catalog.cases()[it.case]);
        let work = if last.is_some_and(|it| it.leaves_work_pending) { "work" } else { "no work" };
        let message =
            format!("with {work} pending, the driver {verb} as the process exited{frames}");
        let symptom = if how.is_some() { Symptom::Crash } else { Symptom::Hang };
        let attempt = Attempt {
            failures: vec![last_words.failure(Failure::new(&VALID_CALL, true, symptom), &output)],
            seconds: clock.elapsed.as_secs_f64(),
            output,
            timeout: how.is_none().then_some(limit.as_secs()),
            ..Attempt::new(status, Some(message))
        };
        Ok(Some(Exit::Failure(Box::new(attempt), self.history)))
    }
}

/// The cases of `history`, each once, but for `own`.
pub fn names(catalog: &Catalog, history: &[Assignment], own: Option<usize>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let cases = history.iter().map(|assignment| assignment.case);
    let others = cases.filter(|case| Some(*case) != own && seen.insert(*case));
    others.map(|case| catalog.cases()[case].name.clone()).collect()
}
