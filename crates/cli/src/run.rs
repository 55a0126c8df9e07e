//! `clproof run`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, thread};

use anyhow::{Context, Error, Result, ensure};
use harness::{Catalog, Compile};
use report::{Baseline, Expectations, Patterns, Run};
use runner::devices::Choice;
use runner::{Event, Options};

use crate::args::RunArgs;
use crate::progress::Progress;
use crate::{CANNOT_RUN, program, say};

pub const SOMETHING_FAILED: u8 = 1;
/// As shells report a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub const DEFAULT_PARENT: &str = "clproof-runs";

static HAS_HANDLER: AtomicBool = AtomicBool::new(false);
static STOP: AtomicBool = AtomicBool::new(false);

pub fn run(catalog: &Catalog, mut args: RunArgs) -> Result<ExitCode> {
    args.filters = args.files.filters(args.filters);
    let (cases, device) =
        (runner::select(catalog, &args.filters)?, Choice::new(args.device.as_deref())?);
    let (allows_all_skipped, mut progress) = (args.allow_all_skipped, Progress::default());
    let parent = Path::new(DEFAULT_PARENT);
    let run = start(catalog, args, cases, device, parent, &mut |event| progress.show(event));
    drop(progress);
    conclude(&run?, allows_all_skipped)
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
    let expectations = Expectations {
        baseline: args.baseline.as_deref().map(Baseline::read).transpose()?.unwrap_or_default(),
        skips: Patterns::read(&args.skips)?,
        flakes: Patterns::read(&args.flakes)?,
    };
    let compile = Compile::new(&args.compile, args.compiler).map_err(Error::msg)?;
    let cores = args.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    // In process, Ctrl-C must be able to end a hung driver, and belongs to the debugger.
    if !args.in_process && !HAS_HANDLER.swap(true, Ordering::Relaxed) {
        ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
    }
    let out = args.out.clone().map_or_else(|| new_folder(parent), Ok)?;
    let options = Options {
        cases,
        filters: args.filters,
        kernel_tests: args.files.kernel_tests.as_deref().map(std::path::absolute).transpose()?,
        session: harness::Settings {
            depth: args.depth,
            team: None,
            seed: args.seed,
            variant: args.variant,
            cores,
            compile,
            narrow: args.only,
            dump_programs: args.dump_programs,
            time_kernels: args.time_kernels,
            never_built: runner::skipped(catalog, &expectations),
        },
        library: args.library.opencl_library,
        device,
        shard: args.shard,
        timeout_seconds: args.timeout.get(),
        retries: args.retries,
        max_fails: args.max_fails.map(NonZeroUsize::get),
        join: !args.no_join,
        in_process: args.in_process,
        expectations,
        out: out.clone(),
        resume: args.resume,
    };

    let run = runner::run(catalog, options, &STOP, listener);
    if args.out.is_none() {
        // These succeed only if the run never began, and the folders are empty.
        let _ = std::fs::remove_dir(&out).and_then(|()| std::fs::remove_dir(parent));
    }
    run
}

/// Prints the summary, and gives the exit status.
pub fn conclude(run: &Run, allows_all_skipped: bool) -> Result<ExitCode> {
    say(&format!("\n{}", report::text::summary(run, &program())))?;
    Ok(ExitCode::from(match () {
        () if run.skipped_everything() && !allows_all_skipped => CANNOT_RUN,
        () if run.has_bad_verdict() => SOMETHING_FAILED,
        () if run.unfinished() > 0 => INTERRUPTED,
        () => 0,
    }))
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
