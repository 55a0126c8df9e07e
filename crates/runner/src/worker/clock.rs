//! Time limits, and a clock that stands still while the job is suspended.

use std::time::{Duration, SystemTime};

/// The runner looks at a worker far more often than this, unless it has been suspended.
const LONGEST_GAP: Duration = Duration::from_secs(2);

/// How long a worker may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// For all of a task.
    pub task: Duration,
    /// For one call that builds a program.
    pub build: Duration,
    /// For any other one call.
    pub call: Duration,
    /// For one call whose hang would only be a warning.
    pub excused: Duration,
}

impl Limit {
    pub fn of_task(task: Duration) -> Limit {
        Limit { task, build: Duration::MAX, call: Duration::MAX, excused: Duration::MAX }
    }
}

pub struct Clock {
    /// Unlike `Instant`, this goes on while the machine sleeps.
    last_tick: SystemTime,
    pub elapsed: Duration,
    pub was_suspended: bool,
}

impl Clock {
    pub fn start() -> Clock {
        Clock { last_tick: SystemTime::now(), elapsed: Duration::ZERO, was_suspended: false }
    }

    pub fn tick(&mut self) {
        let now = SystemTime::now();
        match now.duration_since(std::mem::replace(&mut self.last_tick, now)) {
            Ok(gap) if gap > LONGEST_GAP => self.was_suspended = true,
            gap => self.elapsed += gap.unwrap_or_default(),
        }
    }

    /// Leaves out the time since the last tick, which the runner spent on something else.
    pub fn skip(&mut self) {
        self.last_tick = SystemTime::now();
    }
}
