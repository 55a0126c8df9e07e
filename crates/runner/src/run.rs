//! A run from start to end: filter, plan, workers, and one stream of events.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use harness::{Catalog, Depth};
use report::{
    Attempt, CaseResult, Expectations, Folder, Manifest, PartResult, Planned, Run, Settings, Status,
};

use crate::devices::Choice;
use crate::executor::{ExitGuard, Setup};
use crate::job::{JobRunner, jobs};
use crate::plan::{Shard, digest, plan};
use crate::schedule::{Budget, run_on_workers};
use crate::worker::{Seat, Stopped, Trouble};

pub struct Options {
    /// Indices in the catalog, in its order.
    pub cases: Vec<usize>,
    /// What chose them, for the record.
    pub filters: Vec<String>,
    pub session: harness::Settings,
    pub library: Option<PathBuf>,
    pub kernel_tests: Option<PathBuf>,
    pub device: Choice,
    pub shard: Option<Shard>,
    /// For each part.
    pub timeout_seconds: u64,
    pub retries: u32,
    pub max_fails: Option<usize>,
    pub join: bool,
    pub in_process: bool,
    pub expectations: Expectations,
    pub out: PathBuf,
    pub resume: bool,
}

/// Each is sent once what it tells of is on disk. Costs are the cases' own estimates, in seconds.
pub enum Event<'a> {
    Warning(String),
    Started { run: &'a Run, cost: f64 },
    PartEnded { part: &'a PartResult, of: u32, cost: f64 },
    CaseEnded { run: &'a Run, result: &'a CaseResult },
}

type Listener<'a> = &'a mut dyn FnMut(Event<'_>) -> Result<()>;

/// Runs until all is done or `stop` is set, by the caller or by `--max-fails`.
pub fn run(
    catalog: &Catalog,
    options: Options,
    stop: &AtomicBool,
    listener: Listener<'_>,
) -> Result<Run> {
    let depth = options.session.depth;
    let plan = plan(catalog, &options.cases, depth, options.shard);
    for warning in idle_entries(catalog, &options.expectations) {
        listener(Event::Warning(warning))?;
    }
    if let Some(folder) = &options.session.dump_programs {
        fs_err::create_dir_all(folder)?;
    }

    let index_of: HashMap<&str, usize> = catalog
        .cases()
        .iter()
        .enumerate()
        .map(|(index, case)| (case.name.as_str(), index))
        .collect();

    let setup = Setup {
        settings: options.session.clone(),
        library: options.library.clone(),
        kernel_tests: options.kernel_tests.clone(),
        choice: options.device.clone(),
        record: None,
    };
    let mut seat =
        Seat::new(catalog, setup.clone(), Duration::from_secs(options.timeout_seconds), stop);
    let in_process = options.in_process.then(|| setup.open(catalog)).transpose()?;
    let device = match &in_process {
        Some((_, opened)) => opened.device.clone(),
        None => seat.device()?,
    };
    let settings = recorded_settings(&options);
    let manifest = Manifest {
        format: report::FORMAT,
        clproof: env!("CARGO_PKG_VERSION").into(),
        specification: harness::SPECIFICATION.into(),
        settings: settings.clone(),
        device,
        plan: plan.clone(),
        whole_plan: options.shard.map(|_| digest(catalog, &options.cases, depth)),
    };
    let folder = Folder::open(&options.out, manifest, options.resume)?;

    let planned = plan
        .iter()
        .map(|planned| (planned.case.as_str(), (index_of[planned.case.as_str()], planned)))
        .collect();
    let mut ledger =
        Ledger { catalog, depth, planned, folder, listener, stop, fails_left: options.max_fails };
    let jobs = jobs(catalog, depth, &ledger.start()?);
    match in_process {
        None => {
            let budget =
                Budget::of_this_machine(options.session.cores).in_teams(&jobs, seat.is_cpu());
            seat.set_team(budget.team);
            let troubles =
                run_on_workers(&jobs, seat, budget, (catalog, &settings), &mut |part| {
                    ledger.enter(part)
                })?;
            for trouble in troubles {
                match trouble {
                    Trouble::Report(report) => ledger.folder.add_exit_report(report)?,
                    Trouble::Mishap(warning) => (ledger.listener)(Event::Warning(warning))?,
                }
            }
        }
        Some((mut session, _)) => {
            let _guard = ExitGuard::new();
            let mut runner = JobRunner { catalog, settings: &settings, executor: &mut session };
            let mut emit =
                |part: PartResult| ledger.enter(part).and_then(|()| Ok(Stopped::check(stop)?));
            let ended = jobs.iter().try_for_each(|job| runner.run(job, &mut emit));
            ended.or_else(|error| error.downcast().map(|Stopped| ()))?;
        }
    }
    ledger.folder.close()
}

/// The order in which a run on one core begins `cases`.
pub fn order(catalog: &Catalog, depth: Depth, cases: &[usize]) -> Vec<usize> {
    let first_parts: Vec<(usize, u32)> = cases.iter().map(|case| (*case, 0)).collect();
    let jobs = jobs(catalog, depth, &first_parts);
    jobs.iter().flat_map(|job| &job.parts).map(|(case, _)| *case).collect()
}

fn recorded_settings(options: &Options) -> Settings {
    let (compile, compiler) = options.session.compile.options();
    Settings {
        compile: compile.map(String::from),
        compiler: compiler.cloned(),
        only: options.session.narrow.clone(),
        filters: options.filters.clone(),
        depth: options.session.depth.to_string(),
        seed: options.session.seed,
        shard: options.shard.map(|shard| shard.to_string()),
        timeout: options.timeout_seconds,
        retries: options.retries,
        variant: options.session.variant.clone(),
        join: options.join,
        kernel_tests: options.kernel_tests.clone(),
        opencl_library: options.library.clone(),
        expectations: options.expectations.clone(),
    }
}

/// A warning for each entry that names no case.
fn idle_entries(catalog: &Catalog, expectations: &Expectations) -> Vec<String> {
    let names: Vec<&str> = catalog.cases().iter().map(|case| case.name.as_str()).collect();
    let known: HashSet<&str> = names.iter().copied().collect();
    let lists = [
        ("baseline", expectations.baseline.names().filter(|name| !known.contains(name)).collect()),
        ("skips", expectations.skips.unused(&names)),
        ("flakes", expectations.flakes.unused(&names)),
    ];
    lists
        .iter()
        .flat_map(|(list, entries)| {
            entries.iter().map(move |entry| format!("the {list} entry {entry:?} names no case"))
        })
        .collect()
}

/// Puts parts on disk, merges them into results, and tells the listener.
struct Ledger<'a, 'l> {
    catalog: &'a Catalog,
    depth: Depth,
    /// By name, with the index in the catalog.
    planned: HashMap<&'a str, (usize, &'a Planned)>,
    folder: Folder,
    listener: Listener<'l>,
    stop: &'a AtomicBool,
    fails_left: Option<usize>,
}

impl Ledger<'_, '_> {
    fn cost_of_part(&self, case: usize) -> f64 {
        let effort = self.catalog.cases()[case].effort(self.depth);
        effort.seconds / f64::from(effort.parts)
    }

    /// Settles what needs no device, and returns the parts that are left to run.
    fn start(&mut self) -> Result<Vec<(usize, u32)>> {
        let run = self.folder.run();
        let (mut left, mut skipped, mut complete) = (Vec::new(), Vec::new(), Vec::new());
        for (planned, done, _) in run.open_cases() {
            let finished: HashSet<u32> =
                run.parts_of(&planned.case).iter().map(|part| part.part).collect();
            let parts = planned.own_parts().into_iter().filter(|part| !finished.contains(part));
            if done == planned.parts as usize {
                // Killed between writing the last part and writing the result.
                complete.push(run.parts_of(&planned.case));
            } else if let Some(pattern) =
                run.manifest.settings.expectations.skips.matching(&planned.case)
            {
                let attempt = Attempt::new(Status::Skip, Some(format!("--skips lists {pattern}")));
                let skip = |part: u32| PartResult {
                    case: planned.case.clone(),
                    part,
                    attempt: attempt.clone(),
                    retries: Vec::new(),
                };
                skipped.extend(parts.map(skip));
            } else {
                left.extend(parts.map(|part| (self.planned[planned.case.as_str()].0, part)));
            }
        }
        let cost = left.iter().map(|(case, _)| self.cost_of_part(*case)).sum();
        (self.listener)(Event::Started { run, cost })?;
        complete.into_iter().try_for_each(|parts| self.conclude(parts))?;
        skipped.into_iter().try_for_each(|part| self.file(part, 0.0))?;
        Ok(left)
    }

    fn enter(&mut self, part: PartResult) -> Result<()> {
        let cost = self.cost_of_part(self.planned[part.case.as_str()].0);
        self.file(part, cost)
    }

    fn file(&mut self, part: PartResult, cost: f64) -> Result<()> {
        let of = self.planned[part.case.as_str()].1.parts;
        let mut parts = vec![part.clone()];
        if of > 1 {
            self.folder.add_part(part.clone())?;
            parts = self.folder.run().parts_of(&part.case);
        }
        (self.listener)(Event::PartEnded { part: &part, of, cost })?;
        if parts.len() == of as usize { self.conclude(parts) } else { Ok(()) }
    }

    fn conclude(&mut self, parts: Vec<PartResult>) -> Result<()> {
        let (name, settings) = (parts[0].case.clone(), &self.folder.run().manifest.settings);
        let result = CaseResult::of_parts(parts, |status| settings.judge(&name, status));
        self.folder.add_result(result.clone())?;
        if let Some(left) = self.fails_left.as_mut().filter(|_| result.verdict.is_bad()) {
            *left = left.saturating_sub(1);
            self.stop.fetch_or(*left == 0, Ordering::Relaxed);
        }
        (self.listener)(Event::CaseEnded { run: self.folder.run(), result: &result })
    }
}
