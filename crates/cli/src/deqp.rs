//! dEQP's command line and output, through which deqp-runner drives clproof.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Result, ensure};
use clap::Parser;
use fs_err::File;
use harness::Catalog;
use report::{EXIT, Status, deqp, lines, text};
use runner::Event;
use runner::devices::Choice;

use crate::args::RunArgs;
use crate::catalog::catalog;
use crate::output::{program, say, warn};
use crate::run;

const PREFIX: &str = "--deqp-";

pub fn is_asked_for(args: &[OsString]) -> bool {
    args.iter().any(|arg| arg.to_string_lossy().starts_with(PREFIX))
}

/// Runs cases for deqp-runner
#[derive(Parser)]
#[command(name = "clproof")]
struct DeqpArgs {
    /// The cases to run, a name a line
    #[arg(long, value_name = "FILE", required_unless_present = "deqp_case")]
    deqp_caselist_file: Option<PathBuf>,
    /// The cases to run, as a filter
    #[arg(long, value_name = "FILTER", conflicts_with = "deqp_caselist_file")]
    deqp_case: Option<String>,
    /// The log; a run in which something went wrong keeps its folder beside it
    #[arg(long, value_name = "FILE", default_value = "TestResults.qpa")]
    deqp_log_filename: PathBuf,
    #[command(flatten)]
    run: RunArgs,
}

/// What callers pass about dEQP's own logs, shader cache and windows, none of which we have.
fn is_idle(arg: &OsString) -> bool {
    const IDLE: [&str; 8] = [
        "log-flush",
        "log-images",
        "log-shader",
        "shadercache",
        "surface",
        "gl-",
        "visibility",
        "watchdog",
    ];
    let option = arg.to_str().and_then(|arg| arg.strip_prefix(PREFIX));
    option.is_some_and(|option| IDLE.iter().any(|idle| option.starts_with(idle)))
}

/// deqp-runner starts us in the executable's folder, and leaves `PWD` as its own shell had it.
fn callers_folder() -> Option<PathBuf> {
    let (executable, shells) = (env::args_os().next()?, PathBuf::from(env::var_os("PWD")?));
    let is_here = |folder: &Path| fs::canonicalize(folder).ok() == fs::canonicalize(".").ok();
    let is_beside = |file: &Path| file.parent().is_some_and(is_here);
    let was_moved = is_beside(executable.as_ref()) || is_beside(&env::current_exe().ok()?);
    (was_moved && shells.is_absolute() && !is_here(&shells)).then_some(shells)
}

/// Takes from `folder` the relative paths that lead to nothing here.
fn find_paths_in(folder: &Path, args: &mut RunArgs) {
    let inputs = (args.baseline.iter_mut().chain(&mut args.skips).chain(&mut args.flakes))
        .chain(args.files.kernel_tests.iter_mut().chain(&mut args.reuse))
        .chain(args.compiler.iter_mut().chain(&mut args.library.opencl_library))
        // A library or a compiler may also be a name to search for.
        .filter(|path| folder.join(path).exists());
    let outputs = args.out.iter_mut().chain(&mut args.dump_programs);
    inputs.chain(outputs).filter(|path| !path.exists()).for_each(|path| *path = folder.join(&path));
}

pub fn serve(args: Vec<OsString>) -> Result<ExitCode> {
    let mut args = DeqpArgs::parse_from(args.into_iter().filter(|arg| !is_idle(arg)));
    if let Some(folder) = callers_folder() {
        find_paths_in(&folder, &mut args.run);
    }
    ensure!(
        args.run.filters.is_empty()
            && args.run.shard.is_none()
            && args.run.budget.is_none()
            && !args.run.resume
            && args.run.failed_in.is_none(),
        "with dEQP's options the caller chooses the cases: give no command, filter, --shard, --budget, --failed-in or --resume"
    );
    // The caller never hears of a worker's exit as a case, nor of how a case fails, so only we can
    // judge those.
    let expectations = run::expectations(&args.run)?;
    let excuses_exit =
        [Status::Crash, Status::Timeout].iter().any(|it| !expectations.judge(EXIT, *it).is_bad());
    ensure!(
        (excuses_exit || args.run.baseline.is_some() || args.run.flakes.is_empty())
            && args.run.retries == 0,
        "with dEQP's options the caller judges the results: give it the flakes and retries"
    );
    let catalog = catalog(&args.run.files.kernel_tests)?;
    let mut log = File::create(&args.deqp_log_filename)?;
    let cases = chosen(&catalog, &args)?;
    // deqp-runner first asks for a case of the graphics suites, and needs that to succeed.
    if cases.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    // The caller runs many of us at once.
    args.run.jobs = args.run.jobs.or(NonZeroUsize::new(1));
    // It also shuffles the cases, so each would build its whole family's program.
    args.run.no_join = true;
    let parent = args.run.out.take().unwrap_or(args.deqp_log_filename.with_extension("runs"));
    let device = Choice::new(args.run.device.as_deref())?;

    // The caller times a case from its opening line, so that is printed when the one before ends.
    let order = runner::order(&catalog, args.run.depth(), &cases);
    let mut waiting: VecDeque<&str> =
        order.into_iter().map(|case| catalog.cases()[case].name.as_str()).collect();
    let mut ended: HashMap<String, String> = HashMap::new();
    let open = |case: Option<&&str>| case.map_or(Ok(()), |case| say(&deqp::opening(case)));
    open(waiting.front())?;
    let run = run::start(&catalog, args.run, cases, device, &parent, &mut |event| {
        match event {
            Event::Warning(warning) => warn(&warning)?,
            Event::CaseEnded { run, result } => {
                log.write_all(deqp::log_entry(run, result, &program()).as_bytes())?;
                ended.insert(result.case.clone(), deqp::closing(run, result, &program()));
            }
            Event::Started { .. } | Event::PartEnded { .. } | Event::ExitFailed { .. } => {}
        }
        while let Some(closing) = waiting.front().and_then(|case| ended.remove(*case)) {
            waiting.pop_front();
            say(&closing).and_then(|()| open(waiting.front()))?;
        }
        Ok(())
    })?;

    // The caller makes a crash of the last case when we exit with more than 1.
    let (exits, results): (Vec<_>, Vec<_>) = run.results.iter().partition(|it| it.case == EXIT);
    let exits = exits.into_iter().filter(|exit| exit.verdict.is_bad());
    let accounts = exits.map(|exit| text::account(&run, exit, &program()));
    let troubles: Vec<String> = run.troubles().cloned().chain(accounts).collect();
    ensure!(troubles.is_empty(), "{}", troubles.join("\n"));
    ensure!(run.unfinished() == 0, "the run was stopped");
    if results.iter().any(|result| !result.attempt.status.is_good()) {
        return Ok(ExitCode::FAILURE);
    }
    discard(&run.folder, &parent).map(|()| ExitCode::SUCCESS)
}

fn discard(folder: &Path, parent: &Path) -> Result<()> {
    fs_err::remove_dir_all(folder)?;
    // It stays if it holds other runs.
    let _ = fs::remove_dir(parent);
    Ok(())
}

/// An unknown name gets no result, which deqp-runner reports as missing.
fn chosen(catalog: &Catalog, args: &DeqpArgs) -> Result<Vec<usize>> {
    let Some(path) = &args.deqp_caselist_file else {
        let selected = runner::select(catalog, args.deqp_case.as_slice());
        return selected.or_else(|error| warn(&error.to_string()).map(|()| Vec::new()));
    };
    let text = lines::read(path)?;
    let mut names: HashSet<&str> = lines::entries(&text).map(|(_, name)| name).collect();
    let is_listed = |case: &usize| names.remove(catalog.cases()[*case].name.as_str());
    let cases: Vec<usize> = (0..catalog.cases().len()).filter(is_listed).collect();
    names
        .iter()
        .try_for_each(|name| warn(&format!("{}: there is no case {name}", path.display())))?;
    Ok(cases)
}
