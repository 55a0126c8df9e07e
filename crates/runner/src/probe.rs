//! One worker that runs one case again and again, for a caller that changes what the case does.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use harness::{Assignment, Catalog, Compile, Depth};
use report::{Attempt, Device};

use crate::devices::Choice;
use crate::executor::{Executor, Setup, Task};
use crate::repro::program;
use crate::worker::{Seat, Stopped};

const THE_CASE: Task = Task::Run(Assignment { case: 0, part: 0, joined: false });

pub struct Probe<'a> {
    pub device: Device,
    catalog: &'a Catalog,
    setup: Setup,
    limit: Duration,
    seat: Seat<'a>,
}

impl<'a> Probe<'a> {
    /// Starts a worker, which must make the same catalog from `path`. Only its first case runs.
    pub fn start(
        (catalog, path): (&'a Catalog, PathBuf),
        (library, choice): (Option<PathBuf>, Choice),
        limit: Duration,
        stop: &'a AtomicBool,
    ) -> Result<Probe<'a>> {
        let settings = harness::Settings {
            depth: Depth::Quick,
            team: None,
            seed: 0,
            variant: None,
            cores: 1,
            compile: Compile::Source,
            narrow: Vec::new(),
            dump_programs: None,
            time_kernels: false,
            never_built: Default::default(),
        };
        let setup = Setup { settings, library, kernel_tests: Some(path), choice, record: None };
        let mut seat = Seat::new(catalog, setup.clone(), limit, stop);
        Ok(Probe { device: seat.device()?, catalog, setup, limit, seat })
    }

    /// `None` once told to stop.
    pub fn attempt(&mut self) -> Result<Option<Attempt>> {
        self.seat.attempt(THE_CASE).map(Some).or_else(|error| error.downcast().map(|Stopped| None))
    }

    /// Makes the next attempt start with a fresh driver.
    pub fn renew(&mut self) {
        self.seat.renew();
    }

    /// Runs the case in a new worker, even after being told to stop. If it fails there, this is how,
    /// and a C program that shows it.
    pub fn reproducer(&self) -> Result<Option<(Attempt, String)>> {
        let (folder, never) = (tempfile::tempdir()?, AtomicBool::new(false));
        let setup = Setup { record: Some(folder.path().into()), ..self.setup.clone() };
        let attempt = Seat::new(self.catalog, setup, self.limit, &never).attempt(THE_CASE)?;
        if !attempt.status.is_failure() {
            return Ok(None);
        }
        let (case, timeout) = (&self.catalog.cases()[0], self.limit.as_secs());
        let source = program(folder.path(), case, &self.device, &attempt, timeout)?;
        Ok(Some((attempt, source)))
    }
}
