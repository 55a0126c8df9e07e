//! The `clproof` command.

mod args;
mod catalog;
mod command;
mod coverage;
mod deqp;
mod devices;
mod explain;
mod hunt;
mod khronos;
mod lists;
mod manuals;
mod output;
mod progress;
mod reports;
mod repro;
mod run;

use std::ffi::OsString;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use report::text::printable;

use catalog::catalog;
use command::{Cli, Command};
use output::{CANNOT_RUN, show};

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
        _ => match Cli::try_parse_from(&args).map(|cli| cli.command) {
            Ok(Command::Run(args)) if args.bisect => (run::run(*args), run::CANNOT_TEST),
            Ok(command) => (perform(command), CANNOT_RUN),
            // Git would take the usual status for a bad commit.
            Err(error) if error.use_stderr() && args.iter().any(|word| word == "--bisect") => (
                error.print().map(|()| run::CANNOT_TEST.into()).map_err(Into::into),
                run::CANNOT_TEST,
            ),
            Err(error) => error.exit(),
        },
    };
    result.unwrap_or_else(|error| {
        // There is nowhere left to report a failure to report.
        let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
        ExitCode::from(cannot_run)
    })
}

fn perform(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(args) => run::run(*args),
        Command::Devices(args) => show(devices::describe(args.opencl_library.as_deref())?),
        Command::List { filters, format, files } => {
            show(explain::list(&*catalog(&files.kernel_tests)?, &files.filters(filters), format)?)
        }
        Command::Explain { case, files } => {
            show(explain::explain(&*catalog(&files.kernel_tests)?, &case)?)
        }
        Command::Report(args) => reports::report(&args),
        Command::Diff(args) => reports::diff(&args),
        Command::Baseline(command) => reports::baseline(&command),
        Command::Merge(args) => reports::merge(&args),
        Command::Coverage(args) => show(coverage::describe(&*catalog(&[])?, &args)?),
        Command::KhronosTree(args) => show(khronos::lay_out(&*catalog(&[])?, &args)?),
        Command::Manuals { dir } => manuals::write(&dir).map(|()| ExitCode::SUCCESS),
        Command::Hunt(args) => hunt::hunt(args),
        Command::Repro(args) => show(repro::repro(args)?),
        Command::Worker { kernel_tests } => {
            let catalog = match &kernel_tests[..] {
                [path] if hunt::is_mailbox(path) => ManuallyDrop::new(hunt::catalog(path.clone())),
                paths => catalog(paths)?,
            };
            runner::serve(&catalog).map(|()| ExitCode::SUCCESS)
        }
    }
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
