//! Parts that run one after another on one executor, because they share a build or their buffers.

use std::collections::HashMap;

use anyhow::Result;
use harness::{Assignment, Catalog, Depth};
use report::{Attempt, PartResult, Settings, Status, Verdict};

use crate::executor::{Executor, Task};

#[derive(Debug)]
pub struct Job {
    /// Case and part. All the cases are of one join set.
    pub parts: Vec<(usize, u32)>,
    pub alone: bool,
    pub memory_mib: u64,
}

/// Groups parts into jobs. Those that run alone come last, so that quick results come first.
pub fn jobs(catalog: &Catalog, depth: Depth, parts: &[(usize, u32)]) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    let mut job_of: HashMap<(usize, Option<u32>, bool), usize> = HashMap::new();
    for &(case, part) in parts {
        let effort = catalog.cases()[case].effort(depth);
        let key = match (effort.alone, effort.parts) {
            (true, _) => (case, None, true),
            (false, 1) => (catalog.join_set(case)[0], None, false),
            (false, _) => (case, Some(part), false),
        };
        let index = *job_of.entry(key).or_insert(jobs.len());
        if index == jobs.len() {
            jobs.push(Job { parts: Vec::new(), alone: effort.alone, memory_mib: 0 });
        }
        jobs[index].parts.push((case, part));
        jobs[index].memory_mib = jobs[index].memory_mib.max(effort.memory_mib);
    }
    jobs.sort_by_key(|job| job.alone);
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
    /// Together they outlast the limit of one case, which a slow compiler may. Each builds its own.
    TooSlowJoined,
}

pub struct JobRunner<'a> {
    pub catalog: &'a Catalog,
    pub settings: &'a Settings,
    pub executor: &'a mut dyn Executor,
}

impl JobRunner<'_> {
    pub fn run(&mut self, job: &Job, emit: &mut dyn FnMut(PartResult) -> Result<()>) -> Result<()> {
        let is_joined = self.settings.join && self.catalog.join_set(job.parts[0].0).len() > 1;
        let mut build =
            if is_joined { Build::Joined { tried: false } } else { Build::Apart { guilty: None } };
        for &(case, part) in &job.parts {
            let name = &self.catalog.cases()[case].name;
            let attempt = self.first_attempt(case, part, &mut build)?;
            let assignment = Assignment {
                case,
                part,
                joined: !matches!(build, Build::Apart { .. } | Build::TooSlowJoined),
            };
            let is_news = self.settings.judge(name, attempt.status) == Verdict::Unexpected;
            let retries = if is_news && attempt.status.is_failure() {
                self.retries(assignment)?
            } else {
                Vec::new()
            };
            emit(PartResult { case: name.clone(), part, attempt, retries })?;
        }
        Ok(())
    }

    fn first_attempt(&mut self, case: usize, part: u32, build: &mut Build) -> Result<Attempt> {
        let task = |joined: bool| Task::Run(Assignment { case, part, joined });
        match build {
            Build::Joined { tried: true } => self.executor.attempt(task(true)),
            Build::Joined { tried: false } => {
                let built = self.prepare(case, true)?;
                match built.status {
                    Status::Skip | Status::Error => Ok(built),
                    Status::Pass | Status::Warn => {
                        *build = Build::Joined { tried: true };
                        let ran = self.executor.attempt(task(true))?;
                        Ok(Attempt {
                            seconds: built.seconds + ran.seconds,
                            output: built.output + &ran.output,
                            ..ran
                        })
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
            Build::Apart { .. } => self.executor.attempt(task(false)),
            Build::TooSlowJoined => {
                let ran = self.executor.attempt(task(false))?;
                let message = "it passes with a program of its own, but its family's kernels did not \
                    build as one program within --timeout";
                Ok(match ran.status {
                    Status::Pass => {
                        Attempt { status: Status::Warn, message: Some(message.into()), ..ran }
                    }
                    _ => ran,
                })
            }
            Build::OnlyJoinedFails(joined) => {
                let alone = self.prepare(case, false)?;
                Ok(if alone.status == Status::Skip { alone } else { joined.clone() })
            }
        }
    }

    fn prepare(&mut self, case: usize, joined: bool) -> Result<Attempt> {
        self.executor.attempt(Task::Prepare(Assignment { case, part: 0, joined }))
    }

    /// Builds each program of the join set alone, selected or not, until one goes wrong.
    fn split(&mut self, case: usize, mut joined: Attempt) -> Result<Build> {
        let skips = &self.settings.expectations.skips;
        let is_built =
            |member: &&usize| skips.matching(&self.catalog.cases()[**member].name).is_none();
        for &member in self.catalog.join_set(case).iter().filter(is_built) {
            let alone = self.prepare(member, false)?;
            if !alone.status.is_good() {
                return Ok(Build::Apart { guilty: Some((member, alone)) });
            }
        }
        if joined.status == Status::Timeout {
            return Ok(Build::TooSlowJoined);
        }
        let cause = joined.message.unwrap_or_default();
        joined.message = Some(format!(
            "the kernels of this family build one by one (--no-join), but not as one program: {cause}"
        ));
        Ok(Build::OnlyJoinedFails(joined))
    }

    fn retries(&mut self, assignment: Assignment) -> Result<Vec<Attempt>> {
        let mut retries: Vec<Attempt> = Vec::new();
        while retries.len() < self.settings.retries as usize
            && retries.last().is_none_or(|last| last.status.is_failure())
        {
            self.executor.renew();
            retries.push(self.executor.attempt(Task::Run(assignment))?);
        }
        Ok(retries)
    }
}
