//! Work that has passed in this run. If it fails in a new worker, the device has stopped working.

use report::{Attempt, Reach};

use crate::executor::Task;

/// Several, in case one of them is flaky.
const MOST_KEPT: usize = 3;

/// Those that reach furthest, since a lost device may still answer queries. Each has
/// its seconds. The first is the one to try.
#[derive(Default)]
pub struct Witnesses {
    reach: Option<Reach>,
    tasks: Vec<(Task, f64)>,
}

impl Witnesses {
    pub fn offer(&mut self, task: Task, passed: &Attempt) {
        let Attempt { reach, seconds, .. } = *passed;
        if reach > self.reach {
            *self = Witnesses { reach, tasks: Vec::new() };
        }
        if reach < self.reach || self.tasks.iter().any(|(other, _)| *other == task) {
            return;
        }
        // The gauge is the cheapest in a new worker, where a case must build its family's program.
        let place = match task {
            Task::Gauge => 0,
            _ => self.tasks.iter().take_while(|it| it.0 == Task::Gauge || it.1 <= seconds).count(),
        };
        self.tasks.insert(place, (task, seconds));
        self.tasks.truncate(MOST_KEPT);
    }

    pub fn first(&self) -> Option<Task> {
        self.tasks.first().map(|(task, _)| *task)
    }

    /// Puts the first one last.
    pub fn rotate(&mut self) {
        if !self.tasks.is_empty() {
            self.tasks.rotate_left(1);
        }
    }
}
