//! Runs clproof and reads its results, through the public interface alone.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell::output;

/// By case. A case that is split between shards has what its parts here come to.
pub type Results = BTreeMap<String, Value>;

pub fn read(clproof: &Path, folder: &Path) -> Result<Results> {
    let report: Value = serde_json::from_str(&output(
        Command::new(clproof).arg("report").arg(folder).arg("--format=json"),
    )?)?;
    let rows = |key: &str| report[key].as_array().into_iter().flatten();
    let results = rows("results").chain(rows("open").map(|open| &open["so_far"]));
    Ok(results
        .filter_map(|result| Some((result["case"].as_str()?.to_owned(), result.clone())))
        // It is no case, and on some drivers it comes and goes.
        .filter(|(case, _)| case != "worker.exit")
        .collect())
}

/// Adds `run`, `args` and a scratch folder to `runner`. `clproof` is the native executable.
pub fn of_run(clproof: &Path, runner: Command, args: &str) -> Result<Results> {
    of_run_in(clproof, runner, args, tempfile::tempdir()?.path())
}

/// As `of_run`, but the run is kept in `folder`.
pub fn of_run_in(
    clproof: &Path,
    mut runner: Command,
    args: &str,
    folder: &Path,
) -> Result<Results> {
    runner
        .arg("run")
        .args(args.split_whitespace())
        .arg("--allow-all-skipped")
        .arg("--out")
        .arg(folder);
    let ended = runner.output()?;
    let said = String::from_utf8_lossy(&ended.stderr);
    ensure!(
        matches!(ended.status.code(), Some(0 | 1)),
        "clproof run {args} failed ({}): {}",
        ended.status,
        said.trim()
    );
    read(clproof, folder)
}

/// The rows of `clproof list` for the cases that `filters` select.
pub fn listed(clproof: &Path, filters: &[&str]) -> Result<Vec<Value>> {
    let rows = output(Command::new(clproof).args(["list", "--format=jsonl"]).args(filters))?;
    rows.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// The family of each case that `filters` select.
pub fn families(clproof: &Path, filters: &[&str]) -> Result<BTreeMap<String, String>> {
    let pair = |row: Value| {
        let text = |key: &str| row[key].as_str().unwrap_or_default().to_owned();
        (text("case"), text("family"))
    };
    Ok(listed(clproof, filters)?.into_iter().map(pair).collect())
}
