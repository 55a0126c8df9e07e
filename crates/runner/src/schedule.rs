//! Runs jobs on workers, within one budget of cores and memory.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use anyhow::Result;

use crate::job::{Cores, Fate, Job, JobRunner};
use crate::supervisor::{Supervised, Supervisor};
use crate::worker::{Exit, Seat, Stopped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub cores: usize,
    /// The cores of a threaded job, if not all.
    pub team: Option<usize>,
    /// The most that there may be at once.
    pub workers: usize,
    /// For what jobs declare.
    pub memory_mib: u64,
}

/// What a worker takes with its driver and compiler, beside the memory that its job declares.
pub const WORKER_MIB: u64 = 256;

impl Budget {
    pub fn of_this_machine(cores: usize) -> Budget {
        Budget::within(cores, harness::free_on_host() >> 20)
    }

    /// Workers get at most half of the memory, so a small machine may leave cores to their threads.
    fn within(cores: usize, free_mib: u64) -> Budget {
        let workers = (free_mib / 2 / WORKER_MIB).clamp(1, cores as u64);
        let memory_mib = free_mib.saturating_sub(workers * WORKER_MIB);
        Budget { cores, team: None, workers: workers as usize, memory_mib }
    }

    /// Sets the team, if several threaded jobs are to run at once. One then builds its program or
    /// waits for the device while the others judge.
    pub fn in_teams(self, jobs: &[Job], is_cpu: bool) -> Budget {
        const FEW_TEAMS: usize = 4;
        const MANY_TEAMS: usize = 16;
        const LARGE_TEAM: usize = 4;
        let threaded: Vec<&Job> = jobs.iter().filter(|job| job.cores == Cores::Team).collect();
        // Small teams waste least, but each starts a driver, and on a CPU they slow each other's parts.
        let team = if is_cpu || threaded.len() < 2 * MANY_TEAMS {
            self.cores / threaded.len().min(self.cores / LARGE_TEAM).clamp(1, FEW_TEAMS)
        } else {
            let largest = threaded.iter().map(|job| job.memory_mib).fold(1, u64::max);
            self.cores.div_ceil(((self.memory_mib / largest) as usize).clamp(1, MANY_TEAMS))
        };
        let team = team.max(self.cores / self.workers);
        Budget { team: (team < self.cores).then_some(team), ..self }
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

/// The threaded job whose workers have most left to do, if that is worth another's build.
/// `running` has a job once for each of its workers.
fn in_need_of_help<'j>(running: &[&'j Job]) -> Option<&'j Job> {
    const LEAST_PARTS: usize = 2;
    let parts_each = |job: &&Job| {
        job.parts_left() / (1 + running.iter().filter(|other| ptr::eq(**other, *job)).count())
    };
    let threaded = running.iter().copied().filter(|job| job.cores == Cores::Team);
    threaded.max_by_key(parts_each).filter(|job| parts_each(job) >= LEAST_PARTS)
}

/// How many workers a run may have, `elapsed` into it, if the first took `start` to open the driver.
/// Some drivers start one process at a time, so a short run is over sooner with few.
fn most_workers(elapsed: Duration, start: Duration) -> usize {
    const AT_FIRST: u32 = 4;
    let doublings = elapsed.div_duration_f64(start * AT_FIRST).min(16.0) as u32;
    (AT_FIRST << doublings) as usize
}

enum Message<'a, 'j> {
    Part(Fate),
    JobEnded(Box<Seat<'a>>, &'j Job, Result<()>),
}

/// Hears, on the scheduler's thread, what the workers come to.
pub trait Sink {
    fn part(&mut self, fate: Fate) -> Result<()>;
    fn exit(&mut self, exit: Exit) -> Result<()>;
}

/// Starts jobs in order, and with cores to spare, more workers on a long one. `first` is used before
/// any other worker is started, and its flag stops them all. All workers are gone afterwards.
pub fn run_on_workers<'a>(
    jobs: &[Job],
    first: Seat<'a>,
    budget: Budget,
    supervisor: &Supervisor<'a>,
    sink: &mut dyn Sink,
) -> Result<()> {
    let (spare, stop) = (first.another(), first.stop);
    let (began, start) = (Instant::now(), first.start_time);
    let mut waiting: VecDeque<&Job> = jobs.iter().collect();
    let (mut idle, mut running, mut free) = (vec![first], Vec::new(), budget);
    let mut first_error = None;
    let note = |result: Result<()>, first_error: &mut Option<anyhow::Error>| {
        if let Some(error) = result.err().filter(|error| !error.is::<Stopped>()) {
            stop.store(true, Ordering::Relaxed);
            first_error.get_or_insert(error);
        }
    };
    let (sender, messages) = mpsc::channel();
    thread::scope(|scope| {
        loop {
            let most = most_workers(began.elapsed(), start).min(budget.workers);
            while !stop.load(Ordering::Relaxed) && running.len() < most {
                let fitting = |job| Some((job, free.without(budget.share(job))?));
                let next = waiting.front().copied().and_then(fitting);
                let help = || in_need_of_help(&running).and_then(fitting);
                let Some((job, left)) = next.or_else(help) else { break };
                if next.is_some() {
                    waiting.pop_front();
                }
                free = left;
                running.push(job);
                let (mut seat, sender) =
                    (idle.pop().unwrap_or_else(|| spare.another()), sender.clone());
                if job.cores == Cores::All || job.memory_mib > budget.memory_mib {
                    // An idle worker still has its context, and the buffers of its last sweep.
                    note(close(std::mem::take(&mut idle), supervisor, sink), &mut first_error);
                }
                scope.spawn(move || {
                    let send =
                        |message| sender.send(message).expect("the receiver outlives every job");
                    let mut executor = Supervised::new(supervisor, &mut seat);
                    let Supervisor { catalog, settings, depth, .. } = *supervisor;
                    let ended = JobRunner { catalog, settings, depth, executor: &mut executor }
                        .run(job, &mut |fate| {
                            send(Message::Part(fate));
                            Ok(())
                        });
                    drop(executor);
                    send(Message::JobEnded(Box::new(seat), job, ended));
                });
            }
            if running.is_empty() {
                break;
            }
            // The wait ends now and then, since more workers may be due.
            let Ok(message) = messages.recv_timeout(Duration::from_millis(200)) else { continue };
            let result = match message {
                Message::Part(_) if first_error.is_some() => Ok(()),
                Message::Part(fate) => sink.part(fate),
                Message::JobEnded(seat, job, ended) => {
                    idle.push(*seat);
                    let place = running.iter().position(|other| ptr::eq(*other, job));
                    free = free.with(budget.share(running.remove(place.expect("it was started"))));
                    ended
                }
            };
            note(result, &mut first_error);
        }
    });
    note(close(idle, supervisor, sink), &mut first_error);
    first_error.map_or(Ok(()), Err)
}

fn close<'a>(seats: Vec<Seat<'a>>, supervisor: &Supervisor<'a>, sink: &mut dyn Sink) -> Result<()> {
    supervisor.close(seats)?.into_iter().try_for_each(|exit| sink.exit(exit))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sweep(parts: u32) -> Job {
        Job::new(Cores::Team, 1000, (0..parts).map(|part| (0, part)).collect())
    }

    #[test]
    fn teams_are_small_only_for_many_sweeps_on_a_device_that_is_not_the_host() {
        for (cores, memory_mib, sweeps, is_cpu, team) in [
            (16, 99_000, 0, false, None),
            (16, 99_000, 1, false, None),
            (16, 99_000, 8, false, Some(4)),
            (16, 99_000, 99, true, Some(4)),
            (2, 99_000, 99, true, None),
            (16, 99_000, 99, false, Some(1)),
            (24, 99_000, 99, false, Some(2)),
            (16, 10_000, 99, false, Some(2)),
            (16, 500, 99, false, None),
        ] {
            let jobs: Vec<Job> = (0..sweeps).map(|_| sweep(32)).collect();
            let budget =
                Budget { cores, team: None, workers: cores, memory_mib }.in_teams(&jobs, is_cpu);
            assert_eq!(budget.team, team, "{cores} {memory_mib} {sweeps} {is_cpu}");
        }
    }

    #[test]
    fn a_small_machine_has_fewer_workers_than_cores() {
        let shares = |free_mib| {
            let budget = Budget::within(8, free_mib);
            (budget.workers, budget.memory_mib)
        };
        assert_eq!([100, 1800, 16_000].map(shares), [(1, 0), (3, 1032), (8, 13_952)]);
    }

    #[test]
    fn workers_double_as_a_run_outlasts_their_starts() {
        let most = |elapsed, start| {
            most_workers(Duration::from_millis(elapsed), Duration::from_millis(start))
        };
        assert_eq!([0, 1100, 1300, 2500].map(|elapsed| most(elapsed, 300)), [4, 4, 8, 16]);
        assert!(most(0, 0) > 1000 && most(u64::MAX, 300) > 1000);
    }

    #[test]
    fn help_goes_to_the_sweep_with_most_left_for_each_worker() {
        let (long, short, plain) = (sweep(12), sweep(8), Job::new(Cores::One, 0, vec![(0, 0); 99]));
        let helped = |running: &[&Job]| in_need_of_help(running).map(|job| job.parts.len());
        assert_eq!(helped(&[&short, &long, &plain]), Some(12));
        assert_eq!(helped(&[&short, &long, &long, &long]), Some(8));
        assert!((0..5).all(|part| short.begin_part() == Some((0, part))));
        assert_eq!(helped(&[&short, &plain]), None);
    }

    #[test]
    fn a_job_that_runs_alone_or_needs_all_memory_waits_for_the_others() {
        let whole = Budget { cores: 4, team: Some(2), workers: 4, memory_mib: 1000 };
        let share = |cores, memory_mib| whole.share(&Job::new(cores, memory_mib, vec![]));
        let busy = whole.without(share(Cores::One, 10)).unwrap();
        assert_eq!(busy.without(share(Cores::Team, 990)).unwrap().cores, 1);
        for large in [share(Cores::All, 10), share(Cores::One, 5000)] {
            assert!(busy.without(large).is_none() && whole.without(large).is_some());
        }
    }
}
