//! The `clproof` command.

mod args;
mod coverage;
mod deqp;
mod devices;
mod explain;
mod hunt;
mod khronos;
mod lists;
mod manuals;
mod progress;
mod reports;
mod run;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use harness::Catalog;
use report::Run;
use report::text::{printable, quoted};
use runner::devices::Choice;

use args::{Cli, Command, ReproArgs};

const CANNOT_RUN: u8 = 2;

#[global_allocator]
static ALLOCATOR: runner::leaks::Allocator = runner::leaks::Allocator;

fn main() -> ExitCode {
    runner::leaks::attach();
    unset_empty_options();
    let args: Vec<OsString> = std::env::args_os().collect();
    let is_worker = args.get(1).is_some_and(|word| word == runner::WORKER_COMMAND);
    let (result, cannot_run) = match khronos::Executable::started_as(&args[0]) {
        Some(executable) if !is_worker => (khronos::stand_in(executable, &args), khronos::FAILURE),
        _ if deqp::is_asked_for(&args) => (deqp::serve(args), CANNOT_RUN),
        _ => (perform(Cli::parse_from(args).command), CANNOT_RUN),
    };
    result.unwrap_or_else(|error| {
        // There is nowhere left to report a failure to report.
        let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
        ExitCode::from(cannot_run)
    })
}

fn perform(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(args) => run::run(&catalog(args.files.kernel_tests.as_deref())?, *args),
        Command::Devices(args) => show(devices::describe(args.opencl_library.as_deref())?),
        Command::List { filters, format, files } => show(explain::list(
            &catalog(files.kernel_tests.as_deref())?,
            &files.filters(filters),
            format,
        )?),
        Command::Explain { case, files } => {
            show(explain::explain(&catalog(files.kernel_tests.as_deref())?, &case)?)
        }
        Command::Report(args) => reports::report(&args),
        Command::Diff(args) => reports::diff(&args),
        Command::Merge(args) => reports::merge(&args),
        Command::Coverage(args) => show(coverage::describe(&catalog(None)?, &args)?),
        Command::KhronosTree(args) => show(khronos::lay_out(&catalog(None)?, &args)?),
        Command::Manuals { dir } => manuals::write(&dir).map(|()| ExitCode::SUCCESS),
        Command::Hunt(args) => hunt::hunt(args),
        Command::Repro(args) => show(repro(args)?),
        Command::Worker { kernel_tests: Some(path) } if hunt::is_mailbox(&path) => {
            runner::serve(&hunt::catalog(path)).map(|()| ExitCode::SUCCESS)
        }
        Command::Worker { kernel_tests } => {
            runner::serve(&catalog(kernel_tests.as_deref())?).map(|()| ExitCode::SUCCESS)
        }
    }
}

fn catalog(kernel_tests: Option<&Path>) -> Result<Catalog> {
    let own = kernel_tests.map(file::cases).transpose()?.unwrap_or_default();
    let areas = [
        language::cases(),
        numeric::cases(),
        runtime::cases(),
        sharing::cases(),
        images::cases(),
        spirv::cases(),
        generated::cases(),
        extensions::cases(),
        own,
    ];
    Ok(Catalog::new(areas.into_iter().flatten().collect()))
}

/// CI systems pass a variable that is not set as an empty one.
fn unset_empty_options() {
    for (name, value) in std::env::vars_os() {
        if value.is_empty() && name.to_string_lossy().starts_with("CLPROOF_") {
            // SAFETY: no other thread has started yet.
            unsafe { std::env::remove_var(name) };
        }
    }
}

/// Prints a line. A reader that has seen enough, as `head` does, is no error.
fn say(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

fn show(text: String) -> Result<ExitCode> {
    say(&text).map(|()| ExitCode::SUCCESS)
}

/// How the user starts clproof, for the commands that we suggest. A wrapper names itself.
fn program() -> String {
    let own_name = || {
        quoted(&std::env::args_os().next().unwrap_or("clproof".into()).to_string_lossy())
            .into_owned()
    };
    std::env::var("CLPROOF_INVOKED_AS").unwrap_or_else(|_| own_name())
}

fn repro(args: ReproArgs) -> Result<String> {
    let run = Run::read(&args.dir)?;
    let device = args.device.as_deref().map(|text| Choice::new(Some(text))).transpose()?;
    let source = runner::reproducer(
        &catalog(run.manifest.settings.kernel_tests.as_deref())?,
        &run,
        &args.case,
        device,
        args.library.opencl_library,
    )?;
    let path = args.out.join("repro.c");
    fs_err::create_dir_all(&args.out)?;
    fs_err::write(&path, source)?;
    Ok(printable(&format!(
        "Wrote {}; its first lines say how to build and run it.",
        path.display()
    )))
}

#[cfg(test)]
mod tests {
    use harness::Depth;

    /// A third of the limit on a quick device, which then needs no longer one for any case.
    const MOST_SECONDS: f64 = 30.0;

    #[test]
    fn no_part_comes_near_the_time_out() {
        for case in super::catalog(None).unwrap().cases() {
            for effort in [Depth::Quick, Depth::Full].map(|depth| case.effort(depth)) {
                assert!(effort.part_seconds() <= MOST_SECONDS, "{}", case.name);
            }
        }
    }
}
