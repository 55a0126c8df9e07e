//! The `clproof` command.

mod args;
mod devices;
mod progress;
mod run;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use harness::Catalog;
use report::Run;
use report::text::{printable, quoted};
use runner::devices::Choice;

use args::{Cli, Command, ListFormat, ReportFormat, ReproArgs};

const CANNOT_RUN: u8 = 2;

fn main() -> ExitCode {
    unset_empty_options();
    let cli = Cli::parse();
    let catalog = Catalog::new(
        [language::cases(), numeric::cases(), runtime::cases(), sharing::cases()]
            .into_iter()
            .flatten()
            .collect(),
    );
    let result = match cli.command {
        Command::Run(args) => run::run(&catalog, *args),
        Command::Devices(args) => devices::describe(args.opencl_library.as_deref()).and_then(show),
        Command::List { filters, format } => list(&catalog, &filters, format).and_then(show),
        Command::Report { dir, format } => {
            Run::read(&dir).and_then(|run| render(&run, format)).and_then(show)
        }
        Command::Repro(args) => repro(&catalog, args).and_then(show),
        Command::Worker => runner::serve(&catalog).map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        // There is nowhere left to report a failure to report.
        let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
        ExitCode::from(CANNOT_RUN)
    })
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

fn list(catalog: &Catalog, filters: &[String], format: ListFormat) -> Result<String> {
    let line = |index: usize| {
        let case = &catalog.cases()[index];
        let requires: Vec<String> = case.requires.iter().map(ToString::to_string).collect();
        match format {
            ListFormat::Text => case.name.clone(),
            ListFormat::Jsonl => serde_json::json!({
                "case": case.name, "family": case.family, "spec": case.spec, "requires": requires, "khronos": case.khronos,
            })
            .to_string(),
        }
    };
    Ok(runner::select(catalog, filters)?.into_iter().map(line).collect::<Vec<String>>().join("\n"))
}

fn render(run: &Run, format: ReportFormat) -> Result<String> {
    Ok(match format {
        ReportFormat::Text => report::text::report(run, &program()),
        ReportFormat::Json => serde_json::to_string_pretty(&run.to_json())?,
    })
}

fn repro(catalog: &Catalog, args: ReproArgs) -> Result<String> {
    let device = args.device.as_deref().map(|text| Choice::new(Some(text))).transpose()?;
    let source = runner::reproducer(
        catalog,
        &Run::read(&args.dir)?,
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
