//! `cargo xtask reproduce`: does each failure of a baseline have a reproducer that shows it?

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use crate::drivers::{Driver, Environment};
use crate::replay::Reproducer;
use crate::results::{self, Results};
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
    /// Where this driver passes a case, its reproducer must pass there too
    #[arg(long, value_name = "DRIVER")]
    sound: Vec<Driver>,
    /// After this long, a case or a reproducer counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// Use this executable and the machine's C compiler, and build and install nothing
    #[arg(long, value_name = "PATH")]
    clproof: Option<PathBuf>,
}

pub fn reproduce(args: Args) -> Result<()> {
    let clproof = match args.clproof {
        Some(clproof) => std::path::absolute(clproof)?,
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

    let mut sound: Vec<(Driver, Environment, Results)> = Vec::new();
    for other in args.sound {
        let (mut runner, environment) = (Command::new(&clproof), other.install()?);
        runner.envs(environment.clone());
        sound.push((other, environment, results::of_run(&clproof, runner, &words)?));
    }

    let try_out = |case: &&str| {
        let text = |key: &str| results.get(*case).and_then(|result| result[key].as_str());
        let status = text("status").unwrap_or("no result");
        let message = text("message").and_then(|text| text.lines().next()).unwrap_or_default();
        let built = Reproducer::build(&clproof, &driver, (&run, case), folder.join(case));
        let outcome = built.as_ref().map_err(|error| anyhow!("{error:#}")).and_then(|built| {
            let mut said = format!("{}\n    {}", built.shows(&driver, status)?, size(built));
            for (other, environment, results) in &sound {
                if results.get(*case).is_some_and(|result| result["status"] == "pass") {
                    built.passes(&clproof, environment).context(other.name())?;
                    said += &format!("; passes on {}", other.name());
                }
            }
            Ok(said)
        });
        let (mark, said) = match &outcome {
            Ok(said) => ("shown", said.clone()),
            Err(error) => ("NOT SHOWN", format!("{error:#}")),
        };
        println!("{mark} {case}\n    {status}: {message}\n    repro: {said}");
        (built.ok(), outcome.is_ok())
    };
    let tried: Vec<(Option<Reproducer>, bool)> =
        cases.par_iter().with_max_len(1).map(try_out).collect();
    let shown = tried.iter().filter(|(_, is_shown)| *is_shown).count();
    println!("{shown} of {} shown; see {}", cases.len(), folder.display());
    let built = || tried.iter().filter_map(|(built, _)| built.as_ref());
    println!("lines: {}", spread(built().map(Reproducer::lines).collect()));
    println!(
        "seconds: {}",
        spread(built().map(|it| it.time.as_secs_f64().ceil() as usize).collect())
    );
    ensure!(shown == cases.len(), "some failures have no reproducer that shows them");
    Ok(())
}

fn size(built: &Reproducer) -> String {
    let whole = if built.is_reduced() { "" } else { ", not reduced" };
    let kernel_test = if built.kernel_test().is_some() { ", with a kernel test" } else { "" };
    format!("{} lines in {:.1} s{whole}{kernel_test}", built.lines(), built.time.as_secs_f64())
}

fn spread(mut values: Vec<usize>) -> String {
    values.sort_unstable();
    let at = |percent: usize| values.get((values.len() * percent).div_ceil(100).saturating_sub(1));
    let [least, median, most_of_them, most] = [0, 50, 90, 100].map(|it| at(it).unwrap_or(&0));
    format!("{least} to {most}, median {median}, nine in ten at most {most_of_them}")
}

/// The wanted cases of a baseline: all, or the first under each comment, which names a cause.
fn chosen(baseline: &str, is_wanted: impl Fn(&str) -> bool, all: bool) -> Vec<&str> {
    let lines = baseline.trim_start_matches('\u{feff}').lines().map(str::trim);
    // These say how a case fails, and start no cause.
    let lines: Vec<&str> = lines.filter(|line| !line.starts_with("#:")).collect();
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

    const BASELINE: &str = "\u{feff}# A driver\r\n\r\n# One, and more\r\na.x,Fail\r\n#: a.x, so\r\nb.x ,Fail\r\n\r\nb.y,Fail\r\n # Two\r\nb.z,Crash\r\n";

    #[test]
    fn a_spread_names_values_that_occur() {
        assert_eq!(spread((1..=11).rev().collect()), "1 to 11, median 6, nine in ten at most 10");
    }

    #[test]
    fn each_cause_gives_its_first_wanted_case() {
        assert_eq!(chosen(BASELINE, |_| true, false), ["a.x", "b.z"]);
        assert_eq!(chosen(BASELINE, |case| case.starts_with('b'), false), ["b.x", "b.z"]);
        assert_eq!(chosen(BASELINE, |_| true, true), ["a.x", "b.x", "b.y", "b.z"]);
    }
}
