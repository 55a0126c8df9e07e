//! One worker that runs one case again and again, for a caller that changes what the case does.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use harness::{Assignment, Catalog, Compile, Depth};
use report::{Attempt, Device, Status};

use crate::devices::Choice;
use crate::executor::{Conditions, Setup, Task};
use crate::pace::{Pace, UNKNOWN_DEVICE_LIMIT};
use crate::reproducer::{Recorded, Reproducer};
use crate::worker::{Ending, Limit, Seat, Stopped};

/// For building and running one kernel on a quick device.
const QUICK_LIMIT: Duration = Duration::from_secs(30);

pub struct Probe<'a> {
    pub device: Device,
    catalog: &'a Catalog,
    case: usize,
    setup: Setup,
    limit: Duration,
    seat: Seat<'a>,
    stop: &'a AtomicBool,
}

impl<'a> Probe<'a> {
    /// Starts a worker, which must make the same catalog from `path`. Only `case` runs.
    /// Without `timeout`, the limit follows from the speed of the device.
    pub fn start(
        (catalog, path, case): (&'a Catalog, PathBuf, usize),
        (library, choice): (Option<PathBuf>, Choice),
        timeout: Option<Duration>,
        stop: &'a AtomicBool,
    ) -> Result<Probe<'a>> {
        let settings = harness::Settings {
            depth: Depth::Quick,
            team: None,
            seed: 0,
            variant: None,
            cores: 1,
            compile: Compile::Source,
            build_options: None,
            adapter: None,
            narrow: Vec::new(),
            dump_programs: None,
            time_kernels: false,
            never_built: Default::default(),
        };
        let setup = Setup { settings, library, kernel_tests: vec![path], choice, record: None };
        let mut seat = Seat::new(catalog, setup.clone(), timeout, stop);
        let device = seat.device()?;
        let limit = timeout.map_or_else(|| measured_limit(&mut seat), Ok)?;
        Ok(Probe { device, catalog, case, setup, limit, seat, stop })
    }

    fn task(&self) -> Task {
        Task::Run(Assignment { case: self.case, part: 0, joined: false })
    }

    /// `None` once told to stop.
    pub fn attempt(&mut self) -> Result<Option<Attempt>> {
        let limit = Limit::of_task(self.limit);
        let attempt =
            self.seat.perform(self.task(), Conditions::default(), limit).and_then(|ended| {
                match ended.ending {
                    Ending::Disturbed | Ending::NoWorker => {
                        self.seat.attempt(self.task(), self.limit)
                    }
                    Ending::ByItself | Ending::Late(_) => Ok(ended.attempt),
                }
            });
        attempt.map(Some).or_else(|error| error.downcast().map(|Stopped| None))
    }

    /// Makes the next attempt start with a fresh driver.
    pub fn renew(&mut self) {
        self.seat.renew();
    }

    /// Runs the case in a new worker, even after being told to stop. If it fails there, this is a
    /// C program that shows it, which is not reduced once told to stop.
    pub fn reproducer(&self) -> Result<Option<Reproducer>> {
        let (folder, never) = (tempfile::tempdir()?, AtomicBool::new(false));
        let setup = Setup { record: Some(folder.path().into()), ..self.setup.clone() };
        let failure = Seat::new(self.catalog, setup, Some(self.limit), &never)
            .attempt(self.task(), self.limit)?;
        if !failure.status.is_failure() {
            return Ok(None);
        }
        let (case, device) = (Some(&self.catalog.cases()[self.case]), self.device.clone());
        let recorded = Recorded { folder, case, device, failure, limit: self.limit };
        let is_stopped = self.stop.load(Ordering::Relaxed);
        let search = if is_stopped { Err("clproof was told to stop") } else { Ok(Instant::now()) };
        recorded.reproducer(self.setup.library.as_deref(), search).map(Some)
    }
}

fn measured_limit(seat: &mut Seat<'_>) -> Result<Duration> {
    let limit = Limit::of_task(UNKNOWN_DEVICE_LIMIT);
    let (gauge, mut pace) =
        (seat.perform(Task::Gauge, Conditions::default(), limit)?, Pace::default());
    if gauge.attempt.status == Status::Pass {
        pace.learn_from_gauge(&gauge.usage);
    }
    Ok(QUICK_LIMIT.mul_f64(pace.build_slowness().max(pace.command_slowness())))
}
