//! Where parts run: in a worker that is replaced when damaged, or in this process.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use cl::sys::{CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU, cl_device_type};
use cl::{Info, named, trace};
use harness::{Assignment, Catalog, Outcome, Session};
use report::{Attempt, Picture, RangeError, Status, WorstError};
use serde::{Deserialize, Serialize};

use crate::devices::{self, Choice};
use crate::leaks;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Task {
    /// Check the requirements and build the program, and no more.
    Prepare(Assignment),
    Run(Assignment),
}

impl Task {
    pub fn case(self) -> usize {
        let (Task::Prepare(assignment) | Task::Run(assignment)) = self;
        assignment.case
    }

    pub fn perform(self, session: &Session<'_>, on_variant: &dyn Fn(&str)) -> Outcome {
        match self {
            Task::Prepare(assignment) => session.prepare(assignment),
            // Error cases keep spare references, against a driver that releases the wrong thing.
            Task::Run(assignment) if session.provokes_errors(assignment.case) => {
                leaks::unwatched(|| session.run(assignment, on_variant))
            }
            Task::Run(assignment) => session.run(assignment, on_variant),
        }
    }
}

pub trait Executor {
    /// An error is the run's, never the case's.
    fn attempt(&mut self, task: Task) -> Result<Attempt>;

    /// Makes the next attempt start with a fresh driver, where that is possible.
    fn renew(&mut self);
}

/// All that a process needs to start running cases.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub settings: harness::Settings,
    pub library: Option<PathBuf>,
    /// What the catalog was made from, beside the built-in cases.
    pub kernel_tests: Option<PathBuf>,
    pub choice: Choice,
    /// The folder for a recording of everything that follows the choice of the device.
    pub record: Option<PathBuf>,
}

/// What a process has found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub device: report::Device,
    pub is_cpu: bool,
}

impl Setup {
    pub fn open<'a>(&self, catalog: &'a Catalog) -> Result<(Session<'a>, Opened)> {
        let mut opened = None;
        let session = Session::new(catalog, self.settings.clone(), || {
            let found = devices::open(self.library.as_deref(), &self.choice)
                .map_err(|error| format!("{error:#}"))?;
            let kind = found.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE));
            let is_cpu = kind.is_ok_and(|kind| kind & CL_DEVICE_TYPE_CPU != 0);
            opened = Some(Opened { device: found.identity, is_cpu });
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
        seconds: started.elapsed().as_secs_f64(),
        variant: outcome.variant,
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
        kernel_seconds: outcome.kernel_seconds,
        errors_returned: outcome.errors_returned,
        pictures: outcome
            .pictures
            .into_iter()
            .map(|picture| Picture { name: picture.name, png: BASE64_STANDARD.encode(picture.png) })
            .collect(),
        ..Attempt::new(status, outcome.message)
    })
}

impl Executor for Session<'_> {
    fn attempt(&mut self, task: Task) -> Result<Attempt> {
        let started = Instant::now();
        attempt_of(task.perform(self, &|_| ()), started)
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
