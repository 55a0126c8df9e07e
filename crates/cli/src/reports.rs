//! `clproof report` and `clproof diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use report::Run;

use crate::{program, show};

#[derive(Args)]
pub struct ReportArgs {
    /// The folder of the run
    dir: PathBuf,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct DiffArgs {}

pub fn report(args: &ReportArgs) -> Result<ExitCode> {
    let run = Run::read(&args.dir)?;
    show(match args.format {
        Format::Text => report::text::report(&run, &program()),
        Format::Json => serde_json::to_string_pretty(&run.to_json())?,
    })
}

pub fn diff(_: &DiffArgs) -> Result<ExitCode> {
    bail!("diff is not written yet")
}
