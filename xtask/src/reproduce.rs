//! `cargo xtask reproduce`: does each failure of a baseline have a reproducer that shows it?

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::drivers::Driver;
use crate::replay::Reproducer;
use crate::results;
use crate::shell::{apt, build, emptied, target};
use crate::test::C_TOOLS;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("failures").required(true))]
pub struct Args {
    /// Only these cases
    filters: Vec<String>,
    /// Install this driver, and take its baseline
    #[arg(long, group = "failures")]
    driver: Option<Driver>,
    /// Take this baseline, on the machine's own driver
    #[arg(long, group = "failures", value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Every listed case, instead of the first of each cause
    #[arg(long)]
    all: bool,
    /// After this long, a case or a reproducer counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// Use this executable and the machine's C compiler, and build and install nothing
    #[arg(long, value_name = "PATH")]
    clproof: Option<PathBuf>,
}

pub fn reproduce(args: Args) -> Result<()> {
    let clproof = match args.clproof {
        Some(clproof) => clproof,
        None => apt(C_TOOLS).and_then(|()| build("-p clproof"))?.join("clproof"),
    };
    let baseline = args.baseline.or(args.driver.map(Driver::baseline)).context("no baseline")?;
    let listed = fs_err::read_to_string(&baseline)?;
    let filters: Vec<&str> = args.filters.iter().map(String::as_str).collect();
    let selected = results::families(&clproof, &filters)?;
    let cases = chosen(&listed, |case| selected.contains_key(case), args.all);
    ensure!(!cases.is_empty(), "{} lists none of these cases", baseline.display());

    let driver = args.driver.map(Driver::install).transpose()?.unwrap_or_default();
    let name = baseline.file_stem().unwrap_or_default();
    let folder = emptied(target().join("reproducers").join(name))?;
    let (mut runner, run) = (Command::new(&clproof), folder.join("run"));
    runner.envs(driver.clone());
    let words = format!("--timeout {} {}", args.timeout, cases.join(" "));
    let results = results::of_run_in(&clproof, runner, &words, &run)?;

    let is_shown = |case: &&&str| {
        let text = |key: &str| results.get(**case).and_then(|result| result[key].as_str());
        let status = text("status").unwrap_or("no result");
        let message = text("message").and_then(|text| text.lines().next()).unwrap_or_default();
        let outcome = Reproducer::build(&clproof, &driver, (&run, case), folder.join(case))
            .and_then(|reproducer| reproducer.shows(&driver, status));
        let (mark, said) = match &outcome {
            Ok(said) => ("shown", said.clone()),
            Err(error) => ("NOT SHOWN", format!("{error:#}")),
        };
        println!("{mark} {case}\n    {status}: {message}\n    repro: {said}");
        outcome.is_ok()
    };
    let shown = cases.par_iter().with_max_len(1).filter(is_shown).count();
    println!("{shown} of {} shown; see {}", cases.len(), folder.display());
    ensure!(shown == cases.len(), "some failures have no reproducer that shows them");
    Ok(())
}

/// The wanted cases of a baseline: all, or the first under each comment, which names a cause.
fn chosen(baseline: &str, is_wanted: impl Fn(&str) -> bool, all: bool) -> Vec<&str> {
    let lines: Vec<&str> = baseline.trim_start_matches('\u{feff}').lines().map(str::trim).collect();
    let causes = lines.split(|line| line.starts_with('#'));
    causes
        .flat_map(|cause| {
            let cases = cause.iter().filter_map(|line| Some(line.split_once(',')?.0.trim()));
            cases.filter(|case| is_wanted(case)).take(if all { usize::MAX } else { 1 })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASELINE: &str = "\u{feff}# A driver\r\n\r\n# One, and more\r\na.x,Fail\r\nb.x ,Fail\r\n\r\nb.y,Fail\r\n # Two\r\nb.z,Crash\r\n";

    #[test]
    fn each_cause_gives_its_first_wanted_case() {
        assert_eq!(chosen(BASELINE, |_| true, false), ["a.x", "b.z"]);
        assert_eq!(chosen(BASELINE, |case| case.starts_with('b'), false), ["b.x", "b.z"]);
        assert_eq!(chosen(BASELINE, |_| true, true), ["a.x", "b.x", "b.y", "b.z"]);
    }
}
