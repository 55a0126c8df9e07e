//! `clproof run`.

use std::collections::HashSet;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io, thread};

use anyhow::{Context, Error, Result, ensure};
use harness::{Catalog, Compile, Depth};
use report::text::{printable, quoted};
use report::{Baseline, CaseResult, EXIT, Expectations, Patterns, Run, Status};
use runner::devices::Choice;
use runner::{Event, Options};

use crate::args::RunArgs;
use crate::catalog::catalog;
use crate::output::{CANNOT_RUN, program, say};
use crate::progress::Progress;

pub const SOMETHING_FAILED: u8 = 1;
/// Has `git bisect run` skip a commit.
pub const CANNOT_TEST: u8 = 125;
/// As shells report a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub const DEFAULT_PARENT: &str = "clproof-runs";

static HAS_HANDLER: AtomicBool = AtomicBool::new(false);
static STOP: AtomicBool = AtomicBool::new(false);

pub fn run(mut args: RunArgs) -> Result<ExitCode> {
    args.filters = args.files.filters(args.filters);
    let earlier = args.failed_in.as_deref().map(Run::read).transpose()?;
    earlier.iter().try_for_each(|earlier| take_settings(&mut args, earlier))?;
    let catalog = &catalog(&args.files.kernel_tests)?;
    let mut cases = runner::select(catalog, &args.filters)?;
    if let Some(earlier) = &earlier {
        cases = failed_in(earlier, catalog, cases)?;
        if cases.is_empty() {
            let those = if args.filters.is_empty() { "no case" } else { "none of these cases" };
            let text = format!("Nothing to run: {those} failed in {}.", earlier.folder.display());
            say(&printable(&text))?;
            return Ok(ExitCode::from(if args.bisect { CANNOT_TEST } else { 0 }));
        }
    }
    let device = match (&args.device, earlier) {
        (None, Some(earlier)) => Choice::Like(earlier.manifest.device),
        (given, _) => Choice::new(given.as_deref())?,
    };
    let (has_out, has_resume, is_verbose, is_bisecting) =
        (args.out.is_some(), args.resume, args.verbose, args.bisect);
    let (parent, mut progress) = (Path::new(DEFAULT_PARENT), Progress::new(is_verbose));
    let run = start(catalog, args, cases, device, parent, &mut |event| progress.show(event));
    let run = run?;
    // These have had no end to be printed at.
    let mut open = run.open_cases().into_iter().filter_map(|(.., so_far)| so_far);
    open.try_for_each(|so_far| {
        if so_far.verdict.is_bad() { progress.result(&run, &so_far) } else { Ok(()) }
    })?;
    drop(progress);
    if is_verbose {
        say(&format!("\n{}", report::text::details(&run, &program()).trim_end()))?;
    }
    let mut status = conclude(catalog, &run)?;
    if is_bisecting
        && (status == CANNOT_RUN || (status == SOMETHING_FAILED && !has_driver_verdict(&run)))
    {
        status = CANNOT_TEST;
    }
    let is_cut_at_exit =
        STOP.load(Ordering::Relaxed) && run.unfinished() == 0 && !run.has_bad_verdict();
    if is_cut_at_exit {
        say("But the run was interrupted before its workers had exited.")?;
        status = INTERRUPTED;
    }
    if run.unfinished() > 0 || is_cut_at_exit {
        let mut words: Vec<String> =
            env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
        // Options go before the filters, which may follow a `--`.
        if !has_out {
            words.splice(1..1, ["--out".into(), run.folder.display().to_string()]);
        }
        if !has_resume {
            words.insert(1, "--resume".into());
        }
        let words: String = words.iter().map(|word| format!(" {}", quoted(word))).collect();
        say(&printable(&format!("resume: {}{words}", program())))?;
    }
    Ok(ExitCode::from(status))
}

/// Makes the settings of an `earlier` run the defaults, so that its failures come back.
fn take_settings(args: &mut RunArgs, earlier: &Run) -> Result<()> {
    let settings = &earlier.manifest.settings;
    let depth: Depth =
        settings.depth.parse().map_err(Error::msg).context("the run's depth is unknown")?;
    args.depth = args.depth.or(Some(depth));
    args.seed = args.seed.or(Some(settings.seed));
    args.repeat = args.repeat.or(settings.repeat);
    args.build_options = args.build_options.take().or(settings.build_options.clone());
    args.adapter = args.adapter.take().or(settings.adapter.clone());
    args.library.opencl_library =
        args.library.opencl_library.take().or(settings.opencl_library.clone());
    args.no_join |= !settings.join;
    if args.compile.is_none() && args.compiler.is_none() {
        (args.compile, args.compiler) = (settings.compile.clone(), settings.compiler.clone());
    }
    if args.files.kernel_tests.is_empty() {
        args.files.kernel_tests.clone_from(&settings.kernel_tests);
    }
    Ok(())
}

/// Those of `cases` that failed in an `earlier` run, or after which a worker did not exit well.
fn failed_in(earlier: &Run, catalog: &Catalog, mut cases: Vec<usize>) -> Result<Vec<usize>> {
    let results = earlier.known_results();
    let bad = results.iter().filter(|result| !result.attempt.status.is_good());
    let names = bad.flat_map(|result| match result.case == EXIT {
        true => &result.attempt.ran_after[..],
        false => std::slice::from_ref(&result.case),
    });
    let find = |name: &String| {
        catalog
            .find(name)
            .with_context(|| format!("{name} failed there, but is no case of this clproof"))
    };
    let failed: HashSet<usize> = names.map(find).collect::<Result<_>>()?;
    cases.retain(|case| failed.contains(case));
    Ok(cases)
}

/// Whether the driver is to blame for something, and not only clproof.
fn has_driver_verdict(run: &Run) -> bool {
    let is_drivers = |it: &CaseResult| it.verdict.is_bad() && it.attempt.status != Status::Error;
    run.troubles().next().is_some() || run.known_results().iter().any(is_drivers)
}

/// `--jobs`, or else all the cores that this process may use.
pub fn cores(jobs: Option<NonZeroUsize>) -> usize {
    // Slurm need not bind a task to the cores that it has been given.
    let variable = |name: &str| env::var(name).ok()?.parse::<NonZeroUsize>().ok();
    let given = variable("SLURM_CPUS_PER_TASK").or(variable("SLURM_CPUS_ON_NODE"));
    let usable = given.into_iter().chain(thread::available_parallelism()).min();
    jobs.or(usable).map_or(1, NonZeroUsize::get)
}

pub fn expectations(args: &RunArgs) -> Result<Expectations> {
    Ok(Expectations {
        baseline: args.baseline.as_deref().map(Baseline::read).transpose()?.unwrap_or_default(),
        skips: Patterns::read(&args.skips)?,
        flakes: Patterns::read(&args.flakes)?,
    })
}

/// Runs `cases`, whatever the filters say. Without `--out`, the run gets a new folder in `parent`.
pub fn start(
    catalog: &Catalog,
    args: RunArgs,
    cases: Vec<usize>,
    device: Choice,
    parent: &Path,
    listener: &mut dyn FnMut(Event<'_>) -> Result<()>,
) -> Result<Run> {
    ensure!(
        !args.resume || args.out.is_some(),
        "--resume needs --out, the folder of the run to continue"
    );
    let (expectations, depth, seed) = (expectations(&args)?, args.depth(), args.seed());
    let compile = Compile::new(args.compile.as_deref().unwrap_or("source"), args.compiler)
        .map_err(Error::msg)?;
    let cores = cores(args.jobs);
    // In process, Ctrl-C must be able to end a hung driver, and belongs to the debugger.
    if !args.in_process && !HAS_HANDLER.swap(true, Ordering::Relaxed) {
        ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
    }
    let out = args.out.clone().map_or_else(|| new_folder(parent), Ok)?;
    let options = Options {
        cases,
        filters: args.filters,
        kernel_tests: args
            .files
            .kernel_tests
            .iter()
            .map(std::path::absolute)
            .collect::<Result<_, _>>()?,
        session: harness::Settings {
            depth,
            team: None,
            seed,
            variant: args.variant,
            cores,
            compile,
            build_options: args.build_options.filter(|text| !text.trim().is_empty()),
            adapter: args.adapter.filter(|text| !text.trim().is_empty()),
            narrow: args.only,
            dump_programs: args.dump_programs,
            time_kernels: args.time_kernels,
            never_built: runner::skipped(catalog, &expectations),
        },
        library: args.library.opencl_library,
        device,
        shard: args.shard,
        budget: args.budget.map(NonZeroU64::get),
        timeout_seconds: args.timeout.map(NonZeroU64::get),
        allow_all_skipped: args.allow_all_skipped,
        retries: args.retries,
        repeat: args.repeat.unwrap_or(1),
        max_fails: args.max_fails.map(NonZeroUsize::get),
        join: !args.no_join,
        in_process: args.in_process,
        expectations,
        out: out.clone(),
        resume: args.resume,
        reuse: args.reuse,
    };

    let run = runner::run(catalog, options, &STOP, listener);
    if args.out.is_none() {
        // These succeed only if the run never began, and the folders are empty.
        let _ = std::fs::remove_dir(&out).and_then(|()| std::fs::remove_dir(parent));
    }
    run
}

/// Prints the summary, and gives the exit status.
pub fn conclude(catalog: &Catalog, run: &Run) -> Result<u8> {
    let forecast = crate::khronos::forecast(catalog, run);
    say(&format!("\n{}", report::summary::of(run, &forecast, &program())))?;
    Ok(match () {
        () if run.wrongly_skipped_everything() => CANNOT_RUN,
        () if run.has_bad_verdict() => SOMETHING_FAILED,
        () if run.unfinished() > 0 => INTERRUPTED,
        () => 0,
    })
}

/// Makes the folder with the next number. Making it is what reserves it against a parallel run.
pub fn new_folder(parent: &Path) -> Result<PathBuf> {
    fs_err::create_dir_all(parent)?;
    let numbers = fs_err::read_dir(parent)?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse::<u32>().ok());
    let mut number = numbers.max().map_or(0, u64::from);
    loop {
        number += 1;
        let path = parent.join(format!("{number:04}"));
        match fs_err::create_dir(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            made => return made.map(|()| path).context("cannot make a folder for the results"),
        }
    }
}
