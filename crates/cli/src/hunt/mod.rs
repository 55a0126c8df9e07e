//! `clproof hunt`. `docs/hunting.md` describes it.

mod hunter;
mod known;
mod program;
mod record;

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use clap::builder::{FalseyValueParser, PossibleValuesParser};
use generated::Build;
use harness::Catalog;
use report::text::printable;
use runner::Probe;
use runner::devices::Choice;

use crate::args::LibraryArgs;
use crate::output::say;
use crate::run::{SOMETHING_FAILED, cores, new_folder};
use hunter::Hunter;
use known::Known;
use record::Record;

const DEFAULT_PARENT: &str = "clproof-hunts";

/// The extensions of the file in which a hunter leaves each kernel, or each program, for its worker.
const KERNEL_MAILBOX: &str = "clproof-hunt";
const API_MAILBOX: &str = "clproof-hunt-api";

static STOP: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct HuntArgs {
    /// Try programs of host calls, in place of kernels
    #[arg(long, env = "CLPROOF_API", value_parser = FalseyValueParser::new())]
    api: bool,
    /// The folder of an earlier hunt, whose finds are then duplicates; may be repeated
    #[arg(long, env = "CLPROOF_KNOWN", value_name = "DIR")]
    known: Vec<PathBuf>,
    /// Start no new kernel after this long [default: go on until Ctrl-C]
    #[arg(long, env = "CLPROOF_TIME", value_name = "SECONDS")]
    time: Option<NonZeroU64>,
    /// Start no more than this many kernels, or programs
    #[arg(long, visible_alias = "programs", env = "CLPROOF_KERNELS", value_name = "N")]
    kernels: Option<NonZeroU64>,
    /// Start no new kernel after this many distinct finds
    #[arg(long, env = "CLPROOF_MAX_FAILS", value_name = "N")]
    max_fails: Option<NonZeroUsize>,
    /// The first seed; the others follow it [default: from the clock]
    #[arg(long, env = "CLPROOF_SEED", value_name = "N")]
    seed: Option<u64>,
    /// An index from `clproof devices`, or part of a name [default: the first device]
    #[arg(long, env = "CLPROOF_DEVICE")]
    device: Option<String>,
    /// A new or empty folder for the finds [default: a new one under clproof-hunts]
    #[arg(long, env = "CLPROOF_OUT", value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many workers hunt at once [default: one for each core]
    #[arg(long, env = "CLPROOF_JOBS", value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The limit for building and running one kernel [default: 30, or more on a slow device]
    #[arg(long, env = "CLPROOF_TIMEOUT", value_name = "SECONDS")]
    timeout: Option<NonZeroU64>,
    /// Build each kernel in only this way [default: both]
    #[arg(long, env = "CLPROOF_BUILD", value_parser = PossibleValuesParser::new(Build::BOTH.map(Build::name)))]
    build: Option<String>,
    /// Keep each kernel that goes wrong as it is
    #[arg(long, env = "CLPROOF_NO_SHRINK", value_parser = FalseyValueParser::new())]
    no_shrink: bool,
    #[command(flatten)]
    library: LibraryArgs,
}

pub fn is_mailbox(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == KERNEL_MAILBOX || extension == API_MAILBOX)
}

/// What a hunter and its worker both know.
pub fn catalog(mailbox: PathBuf) -> Catalog {
    let is_api = mailbox.extension().is_some_and(|extension| extension == API_MAILBOX);
    Catalog::new(vec![if is_api {
        runtime::posted_case(mailbox)
    } else {
        generated::posted_case(mailbox)
    }])
}

/// Hands out each seed once, until a limit is met.
struct Seeds<'a> {
    args: &'a HuntArgs,
    first: u64,
    taken: AtomicU64,
    started: Instant,
}

impl Seeds<'_> {
    fn next(&self, finds: usize) -> Option<u64> {
        let number = self.taken.fetch_add(1, Ordering::Relaxed);
        let is_over = STOP.load(Ordering::Relaxed)
            || self.args.time.is_some_and(|time| self.started.elapsed().as_secs() >= time.get())
            || self.args.kernels.is_some_and(|most| number >= most.get())
            || self.args.max_fails.is_some_and(|most| finds >= most.get());
        (!is_over).then_some(self.first.wrapping_add(number))
    }
}

pub fn hunt(args: HuntArgs) -> Result<ExitCode> {
    if let Some(out) = args.out.as_ref().filter(|out| out.exists()) {
        let is_empty = fs_err::read_dir(out)?.next().is_none();
        ensure!(is_empty, "{} is not empty; give --out a new folder", out.display());
    }
    ensure!(!(args.api && args.build.is_some()), "--build is for kernels, and not for --api");
    let known: Vec<Vec<Known>> =
        args.known.iter().map(|it| Known::all_in(it)).collect::<Result<_>>()?;
    let (known, (noun, extension)) = (
        known.concat(),
        if args.api { ("program", API_MAILBOX) } else { ("kernel", KERNEL_MAILBOX) },
    );
    ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
    let jobs = cores(args.jobs);
    let scratch = tempfile::tempdir()?;
    let mailboxes = (0..jobs).map(|job| scratch.path().join(format!("{job}.{extension}")));
    let desks: Vec<(Catalog, PathBuf)> =
        mailboxes.map(|path| (catalog(path.clone()), path)).collect();
    let driver = (args.library.opencl_library.clone(), Choice::new(args.device.as_deref())?);
    let limit = args.timeout.map(|seconds| Duration::from_secs(seconds.get()));
    let start = |job: usize| {
        Probe::start((&desks[job].0, desks[job].1.clone(), 0), driver.clone(), limit, &STOP)
    };
    let mut first_probe = Some(start(0)?);

    let out = args.out.clone().map_or_else(|| new_folder(Path::new(DEFAULT_PARENT)), Ok)?;
    if !args.known.is_empty() {
        say(&format!("Shrunk finds that are known already: {}.", known.len()))?;
    }
    let record = Record::new(out, noun, known)?;
    // Hunts that start in different seconds then share no kernel.
    let first = args.seed.unwrap_or(SystemTime::UNIX_EPOCH.elapsed()?.as_secs() * 1_000_000);
    if let Some(Probe { device, .. }) = &first_probe {
        say(&printable(&format!("Hunting on {device}, from seed {first}.")))?;
    }
    let seeds = Seeds { args: &args, first, taken: AtomicU64::new(0), started: Instant::now() };
    let work = |job: usize, probe: Option<Probe<'_>>| {
        let probe = probe.map_or_else(|| start(job), Ok)?;
        let mut hunter =
            Hunter { probe, mailbox: &desks[job].1, record: &record, args: &args, seeds_tried: 0 };
        std::iter::from_fn(|| seeds.next(record.finds())).try_for_each(|seed| hunter.try_seed(seed))
    };
    let ended: Vec<Result<()>> = thread::scope(|scope| {
        let spawn = |job: usize| {
            let (probe, work) = (first_probe.take(), &work);
            scope.spawn(move || {
                work(job, probe).inspect_err(|_| STOP.store(true, Ordering::Relaxed))
            })
        };
        let threads: Vec<thread::ScopedJoinHandle<'_, Result<()>>> = (0..jobs).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().expect("no hunter panics")).collect()
    });
    say(&record.summary(seeds.started.elapsed()))?;
    ended.into_iter().collect::<Result<()>>()?;
    record.ensure_something_ran()?;
    Ok(ExitCode::from(if record.finds() > 0 { SOMETHING_FAILED } else { 0 }))
}
