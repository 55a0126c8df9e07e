//! `clproof report`, `diff` and `merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::FalseyValueParser;
use clap::{Args, ValueEnum};
use report::{Run, text};

use crate::output::{CANNOT_RUN, program, say, show};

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

#[derive(Args)]
pub struct MergeArgs {
    /// The folder of each shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the whole run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Exit with 0 even if every case skipped
    #[arg(long, env = "CLPROOF_ALLOW_ALL_SKIPPED", value_parser = FalseyValueParser::new())]
    allow_all_skipped: bool,
}

pub fn merge(args: &MergeArgs) -> Result<ExitCode> {
    let shards = args.shards.iter().map(|folder| Run::read(folder)).collect::<Result<_>>()?;
    crate::run::conclude(&report::merge(shards, &args.out, args.allow_all_skipped)?)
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
