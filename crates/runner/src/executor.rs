//! Where parts run: in a worker that is replaced when damaged, or in this process.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use cl::sys::{CL_DEVICE_EXTENSIONS, CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU, cl_device_type};
use cl::{Info, activity, named, trace};
use harness::patience::{self, Patience};
use harness::{Assignment, Catalog, Notice, Outcome, Session};
use report::{Attempt, Picture, RangeError, Reach, Status, WorstError};
use serde::{Deserialize, Serialize};

use crate::devices::{self, Choice};
use crate::leaks;
use crate::reuse::Digests;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    /// Check the requirements and build the program, and no more.
    Prepare(Assignment),
    Run(Assignment),
    /// See [`Session::gauge`].
    Gauge,
}

/// What a task is told of the device.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conditions {
    /// The kinds of call that are not to be made.
    pub withheld: Vec<String>,
    pub patience: Patience,
    /// What the same part kept in the run of `--reuse`.
    pub earlier_digest: Option<serde_json::Value>,
}

/// What a task asked of the driver. Times are in seconds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// The functions that returned `CL_SUCCESS`.
    pub succeeded: BTreeSet<String>,
    pub build_seconds: f64,
    pub command_seconds: f64,
    pub longest_build: f64,
    pub longest_call: f64,
    /// A function that it needed and did not get, which voids its outcome.
    pub withheld: Option<String>,
}

impl Usage {
    pub fn has_enqueued(&self) -> bool {
        self.succeeded.iter().any(|function| activity::is_of_kind(function, activity::ENQUEUE))
    }

    pub fn reach(&self) -> Option<Reach> {
        let kernels = self.succeeded.contains(activity::LAUNCH).then_some(Reach::Kernels);
        kernels.or(self.has_enqueued().then_some(Reach::Commands))
    }

    pub fn forget_times(&mut self) {
        let (succeeded, withheld) = (std::mem::take(&mut self.succeeded), self.withheld.take());
        *self = Usage { succeeded, withheld, ..Usage::default() };
    }
}

impl Task {
    pub fn case(self) -> Option<usize> {
        match self {
            Task::Prepare(assignment) | Task::Run(assignment) => Some(assignment.case),
            Task::Gauge => None,
        }
    }

    pub fn perform(
        self,
        session: &Session<'_>,
        conditions: Conditions,
        notify: &dyn Fn(Notice),
    ) -> (Outcome, Usage) {
        patience::set(conditions.patience);
        activity::begin(conditions.withheld);
        let outcome = match self {
            Task::Prepare(assignment) => session.prepare(assignment),
            // Error cases keep spare references, against a driver that releases the wrong thing.
            Task::Run(assignment) if session.provokes_errors(assignment.case) => {
                leaks::unwatched(|| session.run(assignment, None, notify))
            }
            Task::Run(assignment) => session.run(assignment, conditions.earlier_digest, notify),
            Task::Gauge => session.gauge(),
        };
        let tally = activity::end();
        let usage = Usage {
            succeeded: tally.succeeded.into_iter().map(String::from).collect(),
            build_seconds: tally.builds.total.as_secs_f64(),
            command_seconds: tally.commands.total.as_secs_f64(),
            longest_build: tally.builds.longest.as_secs_f64(),
            longest_call: tally.commands.longest.max(tally.others.longest).as_secs_f64(),
            withheld: tally.withheld.map(String::from),
        };
        (outcome, usage)
    }
}

/// How a task is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Usual,
    /// A `timeout` is no result: the caller must ask again with `Longer`, or renew the executor.
    Brief,
    /// With the device to itself, and at least this long.
    Longer(Duration),
}

pub trait Executor {
    /// An error is the run's, never the case's.
    fn attempt(&mut self, task: Task, manner: Manner) -> Result<Attempt>;

    /// Makes the next attempt start with a fresh driver, where that is possible.
    fn renew(&mut self);
}

/// All that a process needs to start running cases.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub settings: harness::Settings,
    pub library: Option<PathBuf>,
    /// What the catalog was made from, beside the built-in cases.
    pub kernel_tests: Vec<PathBuf>,
    pub choice: Choice,
    /// The folder for a recording of everything that follows the choice of the device.
    pub record: Option<PathBuf>,
}

/// What a process has found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub device: report::Device,
    pub is_cpu: bool,
    /// Each with its revision, if the device gives one.
    pub extensions: BTreeMap<String, Option<String>>,
    /// Of its catalog.
    pub fingerprint: u64,
}

impl Setup {
    pub fn open<'a>(&self, catalog: &'a Catalog) -> Result<(Session<'a>, Opened)> {
        let mut opened = None;
        let session = Session::new(catalog, self.settings.clone(), || {
            let found = devices::open(self.library.as_deref(), &self.choice)
                .map_err(|error| format!("{error:#}"))?;
            let kind = found.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE));
            let is_cpu = kind.is_ok_and(|kind| kind & CL_DEVICE_TYPE_CPU != 0);
            let listed = found.device.text(named!(CL_DEVICE_EXTENSIONS)).unwrap_or_default();
            let revision = |name: &str| {
                let [major, minor, patch] = found.device.extension_revision(name).ok()??;
                Some(format!("{major}.{minor}.{patch}"))
            };
            let extensions =
                listed.split_whitespace().map(|it| (it.into(), revision(it))).collect();
            let fingerprint = catalog.fingerprint();
            opened = Some(Opened { device: found.identity, is_cpu, extensions, fingerprint });
            Ok(found.device)
        });
        let session = session.map_err(anyhow::Error::msg::<String>)?;
        if let Some(folder) = &self.record {
            trace::start(folder)?;
        }
        Ok((session, opened.expect("a session has opened a device")))
    }
}

pub fn attempt_of(outcome: Outcome, started: Instant) -> Result<Attempt> {
    let status = match outcome.status {
        harness::Status::Pass => Status::Pass,
        harness::Status::Warn => Status::Warn,
        harness::Status::Fail => Status::Fail,
        harness::Status::Skip => Status::Skip,
        harness::Status::Error => Status::Error,
        harness::Status::Halt => bail!("{}", outcome.message.unwrap_or_default()),
    };
    Ok(Attempt {
        checks: outcome.checks,
        reused_checks: outcome.reuse.checks,
        digest: outcome.reuse.digest,
        not_reused: outcome.reuse.passed_over,
        seconds: started.elapsed().as_secs_f64(),
        variant: outcome.variant,
        failures: outcome.failures,
        worst_error: outcome.worst.map(|worst| WorstError {
            ulps: worst.ulps,
            input: worst.input,
            bound: worst.bound,
            ranges: worst
                .ranges
                .into_iter()
                .map(|(range, input, ulps, bound)| RangeError(range, input, ulps, bound))
                .collect(),
        }),
        extension: outcome.extension,
        kernel_seconds: outcome.kernel_seconds,
        errors_returned: outcome.errors_returned,
        pictures: outcome
            .pictures
            .into_iter()
            .map(|picture| Picture {
                name: picture.name,
                png: BASE64_STANDARD.encode(picture.png),
                legend: picture.legend,
                place: picture.place,
                columns: picture.columns,
                rows: picture.rows,
            })
            .collect(),
        ..Attempt::new(status, outcome.message)
    })
}

/// Runs tasks in this process, where nothing can end a call.
pub struct InProcess<'a> {
    pub session: Session<'a>,
    /// For what the driver should do by itself, such as call back.
    pub longest_wait: Duration,
    pub digests: &'a Digests,
}

impl Executor for InProcess<'_> {
    fn attempt(&mut self, task: Task, _: Manner) -> Result<Attempt> {
        let patience = Patience { most: Some(self.longest_wait), ..Patience::default() };
        let earlier_digest = self.digests.for_task(task);
        let conditions = Conditions { patience, withheld: Vec::new(), earlier_digest };
        let started = Instant::now();
        attempt_of(task.perform(&self.session, conditions, &|_| ()).0, started)
    }

    fn renew(&mut self) {}
}

/// While this lives, a driver that calls `exit(0)` in our own process cannot make the run look good.
pub struct ExitGuard(());

static GUARDED: AtomicBool = AtomicBool::new(false);

impl ExitGuard {
    pub fn new() -> ExitGuard {
        extern "C" fn on_exit() {
            if GUARDED.load(Ordering::SeqCst) {
                eprintln!("error: the driver ended the process");
                // SAFETY: nothing of ours is buffered.
                unsafe { libc::_exit(1) }
            }
        }
        GUARDED.store(true, Ordering::SeqCst);
        // SAFETY: the function is valid for the life of the process.
        unsafe { libc::atexit(on_exit) };
        ExitGuard(())
    }
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        GUARDED.store(false, Ordering::SeqCst);
    }
}
