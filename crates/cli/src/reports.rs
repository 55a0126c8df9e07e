//! `clproof report` and `clproof diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use report::{Run, text};

use crate::{CANNOT_RUN, program, say, show};

const STATUS_CHANGED: u8 = 1;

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
    Html,
    Junit,
    Json,
    Csv,
}

#[derive(Args)]
pub struct DiffArgs {
    /// The folder of the run to compare with
    before: PathBuf,
    /// The folder of the run to judge
    after: PathBuf,
}

pub fn report(args: &ReportArgs) -> Result<ExitCode> {
    let run = Run::read(&args.dir)?;
    show(match args.format {
        Format::Text => text::report(&run, &program()),
        Format::Html => report::html::report(&run, &program())?,
        Format::Junit => report::junit::report(&run, &program())?,
        Format::Json => text::printable_json(&serde_json::to_string_pretty(&run.to_json())?),
        Format::Csv => report::csv::report(&run)?,
    })
}

pub fn diff(args: &DiffArgs) -> Result<ExitCode> {
    let diff = report::diff::between(&Run::read(&args.before)?, &Run::read(&args.after)?);
    say(&diff.text)?;
    Ok(ExitCode::from(match (diff.compared, diff.changed) {
        (0, _) => CANNOT_RUN,
        (_, 0) => 0,
        _ => STATUS_CHANGED,
    }))
}
