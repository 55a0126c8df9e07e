//! A run from start to end: filter, plan, workers, and one stream of events.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result};
use harness::{Catalog, Depth};
use report::{EXIT, Expectations, Folder, LeftOut, Manifest, Run, Settings, Stoppage};

use crate::budget;
use crate::devices::Choice;
use crate::executor::{ExitGuard, InProcess, Opened, Setup};
use crate::job::{Fate, JobRunner, jobs};
use crate::ledger::{Event, Ledger, Listener};
use crate::pace::QUICK_DEVICE_LIMIT;
use crate::plan::{Shard, digest, plan, repeated};
use crate::reuse::Digests;
use crate::schedule::{Budget, Sink, run_on_workers};
use crate::supervisor::{DeviceLost, Supervisor};
use crate::worker::{Seat, Stopped};

pub struct Options {
    /// Indices in the catalog, in its order.
    pub cases: Vec<usize>,
    /// What chose them, for the record.
    pub filters: Vec<String>,
    pub session: harness::Settings,
    pub library: Option<PathBuf>,
    pub kernel_tests: Vec<PathBuf>,
    pub device: Choice,
    pub shard: Option<Shard>,
    /// Take only as many of the cases as are reckoned to fit these seconds.
    pub budget: Option<u64>,
    /// For each part. Without it, limits follow from the speed of the device.
    pub timeout_seconds: Option<u64>,
    pub allow_all_skipped: bool,
    pub retries: u32,
    /// How many times each case runs.
    pub repeat: u32,
    pub max_fails: Option<usize>,
    pub join: bool,
    pub in_process: bool,
    pub expectations: Expectations,
    pub out: PathBuf,
    pub resume: bool,
    /// The folder of an earlier run, whose verdicts hold for results that are the same.
    pub reuse: Option<PathBuf>,
}

/// Runs until all is done or `stop` is set, by the caller or by `--max-fails`.
pub fn run(
    catalog: &Catalog,
    mut options: Options,
    stop: &AtomicBool,
    listener: Listener<'_>,
) -> Result<Run> {
    let depth = options.session.depth;
    let mut left_out: Option<LeftOut> = None;
    if let Some(seconds) = options.budget {
        let work = (depth, options.session.seed, options.repeat);
        let chosen = budget::choose(catalog, &options.cases, work, seconds)?;
        // Or one case would pay for the build of its whole join set.
        let is_left_out = |case: &usize| chosen.cases.binary_search(case).is_err();
        options.session.never_built.extend((0..catalog.cases().len()).filter(is_left_out));
        (options.cases, left_out) = (chosen.cases, Some(chosen.left_out));
    }
    let plan = repeated(plan(catalog, &options.cases, depth, options.shard), options.repeat);
    for warning in idle_entries(catalog, &options.expectations) {
        listener(Event::Warning(warning))?;
    }
    let mut digests = Digests::default();
    if let Some(folder) = &options.reuse {
        match Digests::of(&Run::read(folder).context("cannot reuse an earlier run")?, catalog) {
            Ok(found) => digests = found,
            Err(why) => listener(Event::Warning(format!(
                "nothing is reused from {}: {why}",
                folder.display()
            )))?,
        }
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
    let timeout = options.timeout_seconds.map(Duration::from_secs);
    let mut seat = Seat::new(catalog, setup.clone(), timeout, stop);
    let in_process = options.in_process.then(|| setup.open(catalog)).transpose()?;
    let Opened { device, is_cpu, extensions, .. } = match &in_process {
        Some((_, opened)) => opened.clone(),
        None => seat.open()?,
    };
    let settings = recorded_settings(&options);
    let manifest = Manifest {
        format: report::FORMAT,
        clproof: env!("CARGO_PKG_VERSION").into(),
        specification: harness::SPECIFICATION.into(),
        settings: settings.clone(),
        device,
        is_cpu: Some(is_cpu),
        untested_extensions: catalog.untested(extensions.keys().cloned().collect()),
        extension_revisions: extensions,
        plan: plan.clone(),
        left_out,
        whole_plan: options.shard.map(|_| digest(catalog, &options.cases, depth)),
    };
    let folder = Folder::open(&options.out, manifest, options.resume)?;

    let planned = plan
        .iter()
        .map(|planned| (planned.case.as_str(), (index_of[planned.case.as_str()], planned)))
        .collect();
    let supervisor = &Supervisor::new(catalog, &settings, depth, &digests);
    let (fails_left, (postponed, not_reused)) = (options.max_fails, Default::default());
    let mut ledger =
        Ledger { supervisor, planned, folder, listener, stop, fails_left, postponed, not_reused };
    let parts = ledger.start()?;
    match in_process {
        None => on_workers(&parts, seat, options.session.cores, supervisor, &mut ledger)?,
        Some((session, _)) => {
            let _guard = ExitGuard::new();
            let longest_wait = timeout.unwrap_or(QUICK_DEVICE_LIMIT);
            let executor = &mut InProcess { session, longest_wait, digests: &digests };
            let mut runner = JobRunner { catalog, settings: &settings, depth, executor };
            let mut emit = |fate: Fate| ledger.part(fate).and_then(|()| Ok(Stopped::check(stop)?));
            let ended =
                jobs(catalog, depth, &parts).iter().try_for_each(|job| runner.run(job, &mut emit));
            ended.or_else(|error| error.downcast().map(|Stopped| ()))?;
        }
    }
    ledger.folder.close()
}

fn on_workers<'a>(
    parts: &[(usize, u32)],
    mut seat: Seat<'a>,
    cores: usize,
    supervisor: &Supervisor<'a>,
    ledger: &mut Ledger<'_, '_>,
) -> Result<()> {
    let jobs_of = |parts: &[(usize, u32)]| jobs(supervisor.catalog, supervisor.depth, parts);
    let mut first_round = jobs_of(parts);
    // The wait for a listed hang then passes beside other work.
    let expectations = &supervisor.settings.expectations;
    let hangs = |&(case, _): &(usize, u32)| {
        expectations.expects_hang(&supervisor.catalog.cases()[case].name)
    };
    first_round.sort_by_cached_key(|job| (job.cores, !job.parts.iter().all(hangs)));
    let budget = Budget::of_this_machine(cores).in_teams(&first_round, seat.is_cpu());
    seat.set_team(budget.team);
    let spare = seat.another();
    if parts.is_empty() {
        supervisor.warm_up(&mut seat).or_else(|error| error.downcast().map(|Stopped| ()))?;
    }
    let ended = run_on_workers(&first_round, seat, budget, supervisor, ledger).and_then(|()| {
        supervisor.begin_last_round();
        ledger.postponed.sort_unstable();
        run_on_workers(&jobs_of(&ledger.postponed), spare, budget, supervisor, ledger)
    });
    ended.or_else(|error| {
        let DeviceLost(cause) = error.downcast()?;
        ledger.folder.add_stoppage(Stoppage { cause, under_way: supervisor.suspects() })
    })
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
        budget: options.budget,
        timeout: options.timeout_seconds,
        retries: options.retries,
        repeat: Some(options.repeat).filter(|times| *times > 1),
        build_options: options.session.build_options.clone(),
        adapter: options.session.adapter.clone(),
        variant: options.session.variant.clone(),
        join: options.join,
        kernel_tests: options.kernel_tests.clone(),
        opencl_library: options.library.clone(),
        allow_all_skipped: Some(options.allow_all_skipped),
        expectations: options.expectations.clone(),
    }
}

/// A warning for each entry that names no case.
fn idle_entries(catalog: &Catalog, expectations: &Expectations) -> Vec<String> {
    let names: Vec<&str> =
        catalog.cases().iter().map(|case| case.name.as_str()).chain([EXIT]).collect();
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
