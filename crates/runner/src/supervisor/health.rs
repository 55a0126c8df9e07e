//! Telling a driver's fault in one case from a device that has stopped working.

use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::Result;
use harness::GAUGE_SET_UP;
use report::Status;

use super::Supervised;
use crate::executor::Task;
use crate::pace::UNKNOWN_DEVICE_LIMIT;
use crate::worker::{Ended, Ending, Limit, Seat, Stopped};

/// Between tries of a lost device. It doubles, since each try starts a driver.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// The device has not come back, for this cause.
#[derive(Debug)]
pub struct DeviceLost(pub String);

impl fmt::Display for DeviceLost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for DeviceLost {}

impl Supervised<'_, '_> {
    /// Tries in a new worker what worked earlier, and says what has become of it if it fails now.
    pub(super) fn sickness(&mut self) -> Result<Option<String>> {
        let supervisor = self.supervisor;
        let witness = supervisor.state().witnesses.first();
        if let Some(task) = witness {
            let attempt = self.apart(task, supervisor.brief_limit(task))?.attempt;
            if !matches!(attempt.status, Status::Pass | Status::Warn) {
                let name = task.case().map_or("a small kernel", |case| supervisor.name(case));
                let message = attempt.message.unwrap_or_default();
                return Ok(Some(format!(
                    "{name} worked earlier, but not in a new worker now: {message}"
                )));
            }
        }
        if !std::mem::replace(&mut supervisor.state().has_tried_gauge, true) {
            let limit = Limit::of_task(supervisor.timeout.unwrap_or(UNKNOWN_DEVICE_LIMIT));
            let Ended { attempt, usage, ending, was_refused, .. } =
                self.apart(Task::Gauge, limit)?;
            // No case need have passed for these to have worked.
            let refused =
                GAUGE_SET_UP.iter().find(|function| !usage.succeeded.contains(**function));
            let mut state = supervisor.state();
            let has_worked = refused.is_some_and(|function| state.succeeded.contains(*function));
            if ending == Ending::NoWorker || (was_refused && has_worked) {
                state.has_tried_gauge = false;
                let message = attempt.message.unwrap_or_default();
                return Ok(Some(format!(
                    "a call that worked earlier fails in a new worker: {message}"
                )));
            }
        }
        // The next task needs this worker anyway.
        Ok(self.seat.start()?.err().map(|cause| format!("no new worker starts: {cause}")))
    }

    /// Whether the gauge fails in a worker whose driver has just refused a valid call.
    pub(super) fn is_down_in(&self, spent: &mut Seat<'_>) -> Result<bool> {
        let (conditions, limit) =
            (self.supervisor.conditions(), self.supervisor.brief_limit(Task::Gauge));
        Ok(spent.perform(Task::Gauge, conditions, limit)?.was_refused)
    }

    /// In a worker of its own, so that it leaves nothing behind for a case to stumble on.
    fn apart(&mut self, task: Task, limit: Limit) -> Result<Ended> {
        self.seat.renew();
        let ended = self.perform(task, limit);
        self.seat.renew();
        ended
    }

    /// Waits out a reset, for a little longer than a call may take beside others.
    pub(super) fn await_device(&mut self) -> Result<()> {
        let (supervisor, started) = (self.supervisor, Instant::now());
        let patience = supervisor.state().pace.limits(0.0).short.call.mul_f64(1.5);
        let (mut has_waited, mut pause) = (false, FIRST_PAUSE);
        while let Some(sickness) = self.sickness()? {
            supervisor.state().losses += 1;
            if has_waited && started.elapsed() > patience {
                let seconds = started.elapsed().as_secs();
                let cause =
                    format!("The device was lost, and not back after {seconds} s: {sickness}");
                return Err(DeviceLost(cause).into());
            }
            supervisor.state().witnesses.rotate();
            thread::sleep(pause);
            Stopped::check(self.seat.stop)?;
            (has_waited, pause) = (true, (2 * pause).min(LONGEST_PAUSE));
        }
        Ok(())
    }
}
