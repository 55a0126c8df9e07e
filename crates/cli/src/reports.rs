//! `clproof report`, `diff` and `merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::FalseyValueParser;
use clap::{Args, Subcommand, ValueEnum};
use report::khronos::CAVEAT;
use report::{Run, text};

use crate::catalog::catalog;
use crate::khronos::forecast;
use crate::output::{CANNOT_RUN, program, say, show};
use crate::progress::Progress;

const STATUS_CHANGED: u8 = 1;

#[derive(Args)]
pub struct ReportArgs {
    /// The folder of the run
    dir: PathBuf,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write the report to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum BaselineCommand {
    /// Bring a baseline in line with a run; comments, order and the cases that it left out stay
    Update {
        /// The baseline, which is made if there is none
        file: PathBuf,
        /// The folder of the run
        dir: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Html,
    Junit,
    Json,
    Csv,
    /// What the Khronos suite would say of each of its tests, as JSON
    Khronos,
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
    let (run, mut progress) =
        (report::merge(shards, &args.out, args.allow_all_skipped)?, Progress::new(false));
    run.results.iter().try_for_each(|result| progress.result(&run, result))?;
    crate::run::conclude(&catalog(&[])?, &run).map(ExitCode::from)
}

pub fn baseline(BaselineCommand::Update { file, dir }: &BaselineCommand) -> Result<ExitCode> {
    show(report::update(file, &Run::read(dir)?)?.to_string())
}

pub fn report(args: &ReportArgs) -> Result<ExitCode> {
    let run = Run::read(&args.dir)?;
    let forecast = || catalog(&[]).map(|catalog| forecast(&catalog, &run));
    let report = match args.format {
        Format::Text => text::report(&run, &forecast()?, &program()),
        Format::Html => report::html::report(&run, &forecast()?, &program())?,
        Format::Khronos => {
            eprintln!("{CAVEAT} --format html gives the causes for each test.");
            serde_json::to_string_pretty(&forecast()?.outlooks())?
        }
        Format::Junit => report::junit::report(&run, &program())?,
        Format::Json => text::printable_json(&serde_json::to_string_pretty(&run.to_json())?),
        Format::Csv => report::csv::report(&run)?,
    };
    let Some(path) = &args.out else { return show(report) };
    ensure!(
        !run.keeps_file(path),
        "{} is one of the run's own files; choose another --out",
        path.display()
    );
    path.parent().map(fs_err::create_dir_all).transpose()?;
    fs_err::write(path, report + "\n")?;
    Ok(ExitCode::SUCCESS)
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
