//! Runs jobs on workers, within one budget of cores and memory.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use harness::Catalog;
use report::{PartResult, Settings};

use crate::job::{Cores, Job, JobRunner};
use crate::worker::{Seat, Stopped, Trouble};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub cores: usize,
    /// The cores of a threaded job, if not all.
    pub team: Option<usize>,
    pub memory_mib: u64,
}

impl Budget {
    pub fn of_this_machine(cores: usize, team: Option<usize>) -> Budget {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
        Budget { cores, team, memory_mib: system.available_memory().min(limit) >> 20 }
    }

    /// What `job` takes out of this whole. Never more than all, so that every job can run.
    fn share(self, job: &Job) -> Budget {
        Budget {
            cores: match job.cores {
                Cores::One => 1,
                Cores::Team => self.team.unwrap_or(self.cores),
                Cores::All => self.cores,
            },
            memory_mib: job.memory_mib.min(self.memory_mib),
            ..self
        }
    }

    fn without(self, share: Budget) -> Option<Budget> {
        Some(Budget {
            cores: self.cores.checked_sub(share.cores)?,
            memory_mib: self.memory_mib.checked_sub(share.memory_mib)?,
            ..self
        })
    }

    fn with(self, share: Budget) -> Budget {
        Budget {
            cores: self.cores + share.cores,
            memory_mib: self.memory_mib + share.memory_mib,
            ..self
        }
    }
}

enum Message<'a> {
    Part(Box<PartResult>),
    JobEnded(Box<Seat<'a>>, Budget, Result<()>),
}

/// Starts jobs in order. `first` is used before any other worker is started, and its flag stops
/// them all. `emit` is called on this thread. Returns what went wrong as workers shut down.
pub fn run_on_workers(
    jobs: &[Job],
    first: Seat<'_>,
    budget: Budget,
    (catalog, settings): (&Catalog, &Settings),
    emit: &mut dyn FnMut(PartResult) -> Result<()>,
) -> Result<Vec<Trouble>> {
    let (spare, stop) = (first.another(), first.stop);
    let mut waiting: VecDeque<&Job> = jobs.iter().collect();
    let (mut idle, mut free) = (vec![first], budget);
    let mut first_error = None;
    let (sender, messages) = mpsc::channel();
    let troubles = thread::scope(|scope| {
        loop {
            while let Some(&job) = waiting.front().filter(|_| !stop.load(Ordering::Relaxed)) {
                let share = budget.share(job);
                let Some(left) = free.without(share) else { break };
                free = left;
                waiting.pop_front();
                let (mut seat, sender) =
                    (idle.pop().unwrap_or_else(|| spare.another()), sender.clone());
                scope.spawn(move || {
                    let send =
                        |message| sender.send(message).expect("the receiver outlives every job");
                    let mut runner = JobRunner { catalog, settings, executor: &mut seat };
                    let ended = runner.run(job, &mut |part| {
                        send(Message::Part(Box::new(part)));
                        Ok(())
                    });
                    send(Message::JobEnded(Box::new(seat), share, ended));
                });
            }
            if free == budget {
                break;
            }
            let result = match messages.recv().expect("this thread holds a sender") {
                Message::Part(_) if first_error.is_some() => Ok(()),
                Message::Part(part) => emit(*part),
                Message::JobEnded(seat, share, ended) => {
                    idle.push(*seat);
                    free = free.with(share);
                    ended
                }
            };
            if let Some(error) = result.err().filter(|error| !error.is::<Stopped>()) {
                stop.store(true, Ordering::Relaxed);
                first_error.get_or_insert(error);
            }
        }
        let closing: Vec<_> = idle.into_iter().map(|seat| scope.spawn(|| seat.close())).collect();
        closing.into_iter().filter_map(|thread| thread.join().ok()?).collect()
    });
    first_error.map_or(Ok(troubles), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_runs_alone_or_needs_all_memory_waits_for_the_others() {
        let whole = Budget { cores: 4, team: Some(2), memory_mib: 1000 };
        let share = |cores, memory_mib| whole.share(&Job { parts: vec![], cores, memory_mib });
        let busy = whole.without(share(Cores::One, 10)).unwrap();
        assert_eq!(busy.without(share(Cores::Team, 990)).unwrap().cores, 1);
        for large in [share(Cores::All, 10), share(Cores::One, 5000)] {
            assert!(busy.without(large).is_none() && whole.without(large).is_some());
        }
    }
}
