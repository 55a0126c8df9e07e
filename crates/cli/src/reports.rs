//! `clproof report`, `diff` and `merge`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::FalseyValueParser;
use clap::{Args, Subcommand, ValueEnum};
use report::khronos::CAVEAT;
use report::{CaseResult, Folder, Manifest, Merged, Run, text};

use crate::catalog::catalog;
use crate::khronos::forecast;
use crate::output::{CANNOT_RUN, program, say, show, warn};
use crate::progress::Progress;
use crate::run::SOMETHING_FAILED;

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
    /// The folder of each shard; `*` is expanded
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
    let (folders, others): (Vec<PathBuf>, Vec<PathBuf>) =
        args.shards.iter().flat_map(|it| expanded(it)).partition(|it| Folder::holds_run(it));
    others.iter().try_for_each(|it| warn(&format!("{} holds no run", it.display())))?;
    ensure!(!folders.is_empty(), "there is no shard to merge");
    let shards = folders.iter().map(|folder| Run::read(folder)).collect::<Result<_>>()?;
    let replan = |shard: &Manifest| {
        let catalog = catalog(&shard.settings.kernel_tests).ok()?;
        runner::whole_plan(&catalog, shard)
    };
    let Merged { run, losses } = report::merge(shards, &args.out, args.allow_all_skipped, replan)?;
    let mut progress = Progress::new(false);
    let so_far = run.open_cases().into_iter().filter_map(|(.., so_far)| so_far);
    let bad_so_far: Vec<CaseResult> = so_far.filter(|it| it.verdict.is_bad()).collect();
    run.results.iter().chain(&bad_so_far).try_for_each(|result| progress.result(&run, result))?;
    let status = crate::run::conclude(&*catalog(&[])?, &run)?;
    if losses.is_empty() {
        return Ok(status.into());
    }
    say(&text::printable(&losses.join("\n")))?;
    say("Merge again, into another folder, once every shard is whole.")?;
    Ok(SOMETHING_FAILED.into())
}

/// PowerShell and cmd leave a `*` to the program.
fn expanded(path: &Path) -> Vec<PathBuf> {
    let pattern = path.to_str().filter(|text| text.contains('*') && !path.exists());
    let found = pattern.and_then(|pattern| glob::glob(pattern).ok()).into_iter().flatten();
    let found: Vec<PathBuf> = found.flatten().collect();
    if found.is_empty() { vec![path.into()] } else { found }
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
