//! A place for one worker at a time: started when needed, replaced when damaged.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use harness::Catalog;
use report::{Attempt, Status};

use super::process::{Heard, Process, Trouble};
use super::{Reply, Request};
use crate::devices::Choice;
use crate::executor::{Executor, Opened, Setup, Task, attempt_of};

/// Starting a driver is no part of any case, so a short `--timeout` does not apply to it.
const LEAST_START_LIMIT: Duration = Duration::from_secs(60);

/// A result names at most this many of the cases that ran before it.
const MOST_REMEMBERED: usize = 200;

/// The run was told to stop, and what was under way is abandoned.
#[derive(Debug)]
pub struct Stopped;

impl Stopped {
    pub fn check(stop: &AtomicBool) -> Result<(), Stopped> {
        if stop.load(Ordering::Relaxed) { Err(Stopped) } else { Ok(()) }
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Stopped {}

struct Worker {
    process: Process,
    history: Vec<usize>,
    /// What the driver printed as it started; it goes with the first case.
    greeting: String,
}

pub struct Seat<'a> {
    catalog: &'a Catalog,
    setup: Setup,
    limit: Duration,
    pub stop: &'a AtomicBool,
    opened: Option<Opened>,
    worker: Option<Worker>,
}

impl<'a> Seat<'a> {
    pub fn new(catalog: &'a Catalog, setup: Setup, limit: Duration, stop: &'a AtomicBool) -> Self {
        Seat { catalog, setup, limit, stop, opened: None, worker: None }
    }

    /// An empty seat for the same device.
    pub fn another(&self) -> Seat<'a> {
        Seat { setup: self.setup.clone(), opened: self.opened.clone(), worker: None, ..*self }
    }

    /// Starts a worker to learn which device it opens. All later ones must open the same.
    pub fn device(&mut self) -> Result<report::Device> {
        self.worker = Some(self.start()?);
        Ok(self.opened.clone().expect("a worker has started").device)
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

    /// Says what went wrong, if the worker did not end well.
    pub fn close(self) -> Option<Trouble> {
        self.worker?.process.quit()
    }

    fn start(&mut self) -> Result<Worker> {
        let mut process = Process::start(self.setup.kernel_tests.as_deref())?;
        process.send(&Request::Open(Box::new(self.setup.clone())))?;
        let heard = process.listen(Instant::now(), self.limit.max(LEAST_START_LIMIT), self.stop)?;
        let greeting = process.output.take();
        let cause = match heard {
            Heard::Reply(Reply::Opened(Ok(opened))) => {
                let (first, device) =
                    (&self.opened.get_or_insert(opened.clone()).device, opened.device);
                ensure!(
                    *first == device,
                    "the run began on {first}, but a new worker found {device}"
                );
                self.setup.choice = Choice::Index(device.index);
                return Ok(Worker { process, history: Vec::new(), greeting });
            }
            Heard::Reply(Reply::Opened(Err(cause))) => cause,
            Heard::Reply(other) => format!("a new worker said {other:?}"),
            Heard::Died(how) => format!("the driver crashed as it started ({how})"),
            Heard::TimedOut => "the driver hung as it started".into(),
        };
        bail!("{}", format!("{cause}\n{greeting}").trim_end())
    }
}

impl Executor for Seat<'_> {
    fn attempt(&mut self, task: Task) -> Result<Attempt> {
        Stopped::check(self.stop)?;
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => self.start()?,
        };
        let started = Instant::now();
        worker.process.send(&Request::Perform(task))?;
        let mut variant = None;
        let (mut attempt, is_sound) = loop {
            let (status, what) = match worker.process.listen(started, self.limit, self.stop)? {
                Heard::Reply(Reply::Variant(name)) => {
                    variant = Some(name);
                    continue;
                }
                Heard::Reply(Reply::Done(outcome)) => {
                    let is_sound = !outcome.tainted;
                    break (attempt_of(outcome, started)?, is_sound);
                }
                Heard::Reply(other) => bail!("a worker said {other:?}"),
                Heard::Died(how) => (Status::Crash, format!("the worker died ({how})")),
                Heard::TimedOut => (
                    Status::Timeout,
                    format!("no end after {} s (--timeout)", self.limit.as_secs()),
                ),
            };
            let place =
                variant.as_ref().map(|name| format!("in variant {name}: ")).unwrap_or_default();
            let seconds = started.elapsed().as_secs_f64();
            break (
                Attempt { seconds, variant, ..Attempt::new(status, Some(place + &what)) },
                false,
            );
        };

        attempt.output = std::mem::take(&mut worker.greeting) + &worker.process.output.take();
        worker.history.retain(|case| *case != task.case());
        if !attempt.status.is_good() {
            attempt.ran_after = worker
                .history
                .iter()
                .map(|case| self.catalog.cases()[*case].name.clone())
                .collect();
        }
        worker.history.push(task.case());
        worker.history.drain(..worker.history.len().saturating_sub(MOST_REMEMBERED));
        self.worker = is_sound.then_some(worker);
        Ok(attempt)
    }

    fn renew(&mut self) {
        self.worker = None;
    }
}
