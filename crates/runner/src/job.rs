//! Parts that an executor takes one after another, because they share a build or their buffers.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use harness::{Assignment, Catalog, Depth, Effort};
use report::{Attempt, ComesBack, PartResult, Settings, Status};

use crate::executor::{Executor, Manner, Task};
use crate::supervisor::Unfinished;

/// How much of the machine a job takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cores {
    One,
    Team,
    All,
}

#[derive(Debug)]
pub struct Job {
    /// Case and part. All the cases are of one join set.
    pub parts: Vec<(usize, u32)>,
    pub cores: Cores,
    pub memory_mib: u64,
    /// How many parts have been begun. Several workers may take them in turn.
    begun: AtomicUsize,
}

impl Job {
    pub fn new(cores: Cores, memory_mib: u64, parts: Vec<(usize, u32)>) -> Job {
        Job { parts, cores, memory_mib, begun: AtomicUsize::new(0) }
    }

    pub fn begin_part(&self) -> Option<(usize, u32)> {
        self.parts.get(self.begun.fetch_add(1, Ordering::Relaxed)).copied()
    }

    pub fn parts_left(&self) -> usize {
        self.parts.len().saturating_sub(self.begun.load(Ordering::Relaxed))
    }
}

/// A part that declares this many seconds would leave the other workers idle if it came last.
const LONG_SECONDS: f64 = 2.0;

/// Groups parts into jobs. Those that take several cores come last, so that quick results come first.
/// Among their like, those with a long part start first.
pub fn jobs(catalog: &Catalog, depth: Depth, parts: &[(usize, u32)]) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    let mut job_of: HashMap<(usize, Option<u32>, Cores), usize> = HashMap::new();
    for &(case, part) in parts {
        let effort = catalog.cases()[case].effort(depth);
        let key = match effort {
            Effort { alone: true, .. } => (case, None, Cores::All),
            Effort { threaded: true, .. } => (catalog.join_set(case)[0], None, Cores::Team),
            Effort { parts: 1, .. } => (catalog.join_set(case)[0], None, Cores::One),
            _ => (case, Some(part), Cores::One),
        };
        let index = *job_of.entry(key).or_insert(jobs.len());
        if index == jobs.len() {
            jobs.push(Job::new(key.2, 0, Vec::new()));
        }
        jobs[index].parts.push((case, part));
        jobs[index].memory_mib = jobs[index].memory_mib.max(effort.memory_mib);
    }
    let is_long =
        |case: &usize| catalog.cases()[*case].effort(depth).part_seconds() >= LONG_SECONDS;
    // By the whole join set, so that a rerun of a few cases keeps their order.
    let is_short = |job: &Job| !catalog.join_set(job.parts[0].0).iter().any(is_long);
    jobs.sort_by_cached_key(|job| (job.cores, is_short(job)));
    jobs
}

/// What is known of the build of a job's join set.
enum Build {
    /// Not tried yet, or good.
    Joined { tried: bool },
    /// Each case builds its own program. One of them may be known to go wrong.
    Apart { guilty: Option<(usize, Attempt)> },
    /// The programs go wrong only when joined. That is still the driver's fault, and every case's result.
    OnlyJoinedFails(Attempt),
    /// The cases have one text, and it goes wrong. That is every case's result.
    Broken(Attempt),
}

/// Whether a build went wrong only in that worker. It is then the result of just one case.
fn is_of_worker(built: &Attempt) -> bool {
    matches!(built.comes_back, Some(ComesBack::AfterEarlierCases | ComesBack::NotAgain))
}

/// What becomes of a part.
pub enum Fate {
    Ended(Box<PartResult>),
    /// With its case and its number.
    Unfinished((usize, u32), Unfinished),
}

pub struct JobRunner<'a> {
    pub catalog: &'a Catalog,
    pub settings: &'a Settings,
    pub depth: Depth,
    pub executor: &'a mut dyn Executor,
}

impl JobRunner<'_> {
    pub fn run(&mut self, job: &Job, emit: &mut dyn FnMut(Fate) -> Result<()>) -> Result<()> {
        let mut build =
            match self.catalog.shares_build(job.parts[0].0, self.depth, self.settings.join) {
                true => Build::Joined { tried: false },
                false => Build::Apart { guilty: None },
            };
        while let Some((case, part)) = job.begin_part() {
            emit(match self.run_part(case, part, &mut build) {
                Ok(result) => Fate::Ended(Box::new(result)),
                Err(error) => Fate::Unfinished((case, part), error.downcast()?),
            })?;
        }
        Ok(())
    }

    fn run_part(&mut self, case: usize, part: u32, build: &mut Build) -> Result<PartResult> {
        let name = &self.catalog.cases()[case].name;
        let attempt = self.first_attempt(case, part, build)?;
        let assignment = Assignment { case, part, joined: !matches!(build, Build::Apart { .. }) };
        let retries = self.retries(assignment, &attempt)?;
        Ok(PartResult { case: name.clone(), part, attempt, retries })
    }

    fn first_attempt(&mut self, case: usize, part: u32, build: &mut Build) -> Result<Attempt> {
        let task = |joined: bool| Task::Run(Assignment { case, part, joined });
        match build {
            Build::Joined { tried: true } => self.executor.attempt(task(true), Manner::Usual),
            Build::Joined { tried: false } => {
                let is_verbatim = self.catalog.is_verbatim(case);
                let built = self.prepare(
                    case,
                    true,
                    if is_verbatim { Manner::Usual } else { Manner::Brief },
                )?;
                match built.status {
                    Status::Skip | Status::Error => Ok(built),
                    Status::Pass | Status::Warn => {
                        *build = Build::Joined { tried: true };
                        let ran = self.executor.attempt(task(true), Manner::Usual)?;
                        Ok(Attempt {
                            seconds: built.seconds + ran.seconds,
                            output: built.output + &ran.output,
                            ..ran
                        })
                    }
                    _ if is_of_worker(&built) => Ok(built),
                    _ if is_verbatim => {
                        *build = Build::Broken(Attempt { seconds: 0.0, ..built.clone() });
                        Ok(built)
                    }
                    Status::Fail | Status::Timeout | Status::Crash => {
                        *build = self.split(case, built)?;
                        self.first_attempt(case, part, build)
                    }
                }
            }
            Build::Apart { guilty: Some((guilty, attempt)) } if *guilty == case => {
                Ok(attempt.clone())
            }
            Build::Broken(built) => Ok(built.clone()),
            Build::Apart { .. } => self.executor.attempt(task(false), Manner::Usual),
            Build::OnlyJoinedFails(joined) => {
                let alone = self.prepare(case, false, Manner::Usual)?;
                Ok(if alone.status == Status::Skip { alone } else { joined.clone() })
            }
        }
    }

    fn prepare(&mut self, case: usize, joined: bool, manner: Manner) -> Result<Attempt> {
        self.executor.attempt(Task::Prepare(Assignment { case, part: 0, joined }), manner)
    }

    /// Builds each program of the join set alone, selected or not, until one goes wrong.
    fn split(&mut self, case: usize, mut joined: Attempt) -> Result<Build> {
        let skips = &self.settings.expectations.skips;
        let is_built =
            |member: &&usize| skips.matching(&self.catalog.cases()[**member].name).is_none();
        let mut seconds = 0.0;
        for &member in self.catalog.join_set(case).iter().filter(is_built) {
            let alone = self.prepare(member, false, Manner::Usual)?;
            if !alone.status.is_good() {
                self.executor.renew();
                return Ok(Build::Apart { guilty: Some((member, alone)) });
            }
            seconds += alone.seconds;
        }
        if joined.status == Status::Timeout {
            // A slow compiler may need far longer for them all than any one case is given.
            joined =
                self.prepare(case, true, Manner::Longer(Duration::from_secs_f64(4.0 * seconds)))?;
            if joined.status.is_good() {
                return Ok(Build::Joined { tried: true });
            }
            if is_of_worker(&joined) {
                return Ok(Build::Apart { guilty: Some((case, joined)) });
            }
        }
        let cause = joined.message.unwrap_or_default();
        joined.message = Some(format!(
            "the kernels of this family build one by one (--no-join), but not as one program: {cause}"
        ));
        Ok(Build::OnlyJoinedFails(joined))
    }

    fn retries(&mut self, assignment: Assignment, first: &Attempt) -> Result<Vec<Attempt>> {
        let (name, settings) = (&self.catalog.cases()[assignment.case].name, self.settings);
        let is_news =
            |last: &Attempt| last.status.is_failure() && settings.is_unexpected(name, last);
        let mut retries: Vec<Attempt> = Vec::new();
        while retries.len() < settings.retries as usize && is_news(retries.last().unwrap_or(first))
        {
            self.executor.renew();
            retries.push(self.executor.attempt(Task::Run(assignment), Manner::Usual)?);
        }
        Ok(retries)
    }
}
