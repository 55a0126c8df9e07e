//! One run of a stand-in: from the caller's arguments to its exit status and JSON.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use harness::Depth;
use report::khronos::CAVEAT;
use runner::devices::Choice;

use super::arguments::Request;
use super::forecast::khronos_test;
use super::verdicts::{Judge, Verdicts, ascii, remark};
use super::{Claims, Executable};
use crate::args::RunArgs;
use crate::catalog::catalog;
use crate::output::show;
use crate::run;

/// The Khronos executables have no other status for a run that cannot be made.
pub const FAILURE: u8 = 1;

pub fn stand_in(executable: Executable, args: &[OsString]) -> Result<ExitCode> {
    perform(executable, args).map_err(|error| anyhow::Error::msg(ascii(&format!("{error:#}"))))
}

fn perform(executable: Executable, args: &[OsString]) -> Result<ExitCode> {
    let words: Vec<String> = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
    let request = Request::parse(&executable, &words[1..])?;
    if request.wants_help {
        return show(include_str!("help.txt").replace("NAME", executable.name()).trim_end().into());
    }
    if request.wants_list {
        let mut lines: Vec<String> =
            executable.tests.iter().map(|test| format!("\t{test}")).collect();
        lines.sort();
        return show(lines.join("\n"));
    }

    let (catalog, mut args) = (catalog(&[])?, run_args(&request)?);
    let (claims, judge) = (Claims::of(&catalog), Judge::of_environment()?);
    let mut tests: Vec<(&str, Vec<usize>)> = Vec::new();
    for test in &request.tests {
        let claiming = claims.on(executable.path, test);
        ensure!(!claiming.is_empty(), "no case of clproof covers {test}");
        tests.push((test, request.narrowing.apply(&catalog, claiming)?));
    }
    let mut cases: Vec<usize> = tests.iter().flat_map(|(_, cases)| cases.clone()).collect();
    cases.sort_unstable();
    cases.dedup();
    ensure!(!cases.is_empty(), "these options leave no case of {}", request.tests.join(", "));

    // Many stand-ins share one environment, so each takes a new folder under `CLPROOF_OUT`.
    let parent = args.out.take().unwrap_or(run::DEFAULT_PARENT.into());
    let device = request.device.clone().map_or_else(|| Choice::new(args.device.as_deref()), Ok)?;
    remark(&format!("clproof stands in for {}.", executable.name()))?;
    if judge == Judge::Khronos {
        ensure!(
            args.only == request.narrowing.only,
            "CLPROOF_JUDGE=khronos judges all that the Khronos test would run: unset CLPROOF_ONLY"
        );
        remark(&format!("Each verdict is Khronos's, unless a baseline excuses it. {CAVEAT}"))?;
    }
    request.notes.iter().try_for_each(|note| remark(note))?;
    let rounds = request.narrowing.repeats.unwrap_or(1);
    let tests =
        tests.iter().map(|(it, cases)| (*it, khronos_test(&catalog, &executable, it, cases)));
    let mut verdicts = Verdicts::new(tests.collect(), rounds, judge);
    for round in 0..rounds as u64 {
        let args = RunArgs { seed: Some(args.seed().wrapping_add(round)), ..args.clone() };
        let listener = &mut |event: runner::Event<'_>| verdicts.hear(event);
        let run = run::start(&catalog, args, cases.clone(), device.clone(), &parent, listener)?;
        verdicts.end_round(&run)?;
        if run.unfinished() > 0 {
            break;
        }
    }
    let (results, is_good) = verdicts.conclude()?;

    if let Some(path) = results_file() {
        let json = serde_json::json!({ "cmd": words[0], "args": request.recorded.join(" "), "results": results });
        fs_err::write(path, format!("{json:#}\n"))?;
    }
    Ok(ExitCode::from(if is_good { 0 } else { FAILURE }))
}

/// The `CLPROOF_` variables, and over them the caller's options.
fn run_args(request: &Request) -> Result<RunArgs> {
    let mut args = RunArgs::try_parse_from(["clproof"])?;
    ensure!(
        args.shard.is_none()
            && args.variant.is_none()
            && !args.resume
            && args.failed_in.is_none()
            && args.files.kernel_tests.is_empty(),
        "a stand-in judges whole tests: unset CLPROOF_SHARD, CLPROOF_VARIANT, CLPROOF_RESUME, CLPROOF_FAILED_IN and CLPROOF_KERNEL_TESTS"
    );
    ensure!(
        args.budget.is_none() && args.depth != Some(Depth::Smoke),
        "a stand-in judges whole tests: unset CLPROOF_BUDGET, and CLPROOF_DEPTH=smoke"
    );
    if request.is_wimpy {
        args.depth = Some(Depth::Quick);
    } else if std::env::var_os("CLPROOF_DEPTH").is_none() {
        args.depth = Some(Depth::Full);
    }
    ensure!(
        !request.narrowing.needs_full_depth || args.depth() == Depth::Full,
        "-a needs full depth"
    );
    args.jobs = request.jobs.or(args.jobs);
    args.seed = request.seed.or(args.seed);
    args.max_fails = request.narrowing.max_fails.or(args.max_fails);
    args.only.extend(request.narrowing.only.clone());
    if let Some(compile) = request.compile {
        args.compile = Some(compile.into());
    }
    let usual = (args.compile.as_deref() == Some("spirv")).then(|| "cl_offline_compiler".into());
    args.compiler = request.compiler.clone().map(PathBuf::from).or(args.compiler).or(usual);
    args.compiler.take_if(|_| request.compile == Some("source"));
    Ok(args)
}

fn results_file() -> Option<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let folder = variable("BAZEL_TEST").and(variable("TEST_UNDECLARED_OUTPUTS_DIR"));
    Some(folder.unwrap_or_default().join(variable("CL_CONFORMANCE_RESULTS_FILENAME")?))
}
