//! `cargo xtask run`.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::drivers::{Driver, Environment};
use crate::shell::{build, hand_over, say, succeeds};

const NEED_A_DRIVER: [&str; 4] = ["run", "devices", "repro", "hunt"];
const NEED_NONE: [&str; 9] =
    ["list", "explain", "report", "diff", "baseline", "merge", "coverage", "khronos-tree", "help"];

pub fn run(mut args: Vec<OsString>) -> Result<ExitCode> {
    let clproof = build("-p clproof")?.join("clproof");
    let starts_with_any = |args: &[OsString], commands: &[&str]| {
        commands.iter().any(|name| args.first().is_some_and(|first| first == name))
    };
    if !starts_with_any(&args, &[&NEED_A_DRIVER[..], &NEED_NONE].concat()) {
        args.insert(0, "run".into());
    }
    let names_library =
        args.iter().any(|arg| arg.to_string_lossy().starts_with("--opencl-library"));
    let needs_driver = starts_with_any(&args, &NEED_A_DRIVER) && !names_library;
    let driver = match baseline_of(&args).filter(|_| needs_driver) {
        Some(driver) => {
            // After the command, and so before any `--`.
            let flakes =
                driver.flakes().into_iter().flat_map(|path| ["--flakes".into(), path.into()]);
            args.splice(1..1, flakes.collect::<Vec<OsString>>());
            if is_chosen() { driver.settings() } else { usable(driver, &clproof)? }
        }
        None if needs_driver => any_driver(&clproof)?,
        None => Vec::new(),
    };
    hand_over(
        Command::new(clproof)
            .args(args)
            .envs(driver)
            .env("CLPROOF_INVOKED_AS", "cargo xtask run --"),
    )
}

/// The driver whose baseline a run is given, if that is one of ours. Such a baseline holds only for
/// that driver, with its settings and its flakes.
fn baseline_of(args: &[OsString]) -> Option<Driver> {
    let words: Vec<&str> = args.iter().filter_map(|arg| arg.to_str()).collect();
    let separate = words.windows(2).find(|pair| pair[0] == "--baseline").map(|pair| pair[1]);
    let given = separate.or(words.iter().find_map(|word| word.strip_prefix("--baseline=")))?;
    let given = Path::new(given).canonicalize().ok()?;
    let is_its = |driver: &Driver| driver.baseline().canonicalize().is_ok_and(|own| own == given);
    Driver::ALL.into_iter().find(is_its)
}

fn is_chosen() -> bool {
    let variables = ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "CLPROOF_OPENCL_LIBRARY"];
    variables.iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

fn has_device(clproof: &Path, driver: &Environment) -> bool {
    succeeds(Command::new(clproof).arg("devices").envs(driver.clone()))
}

fn usable(driver: Driver, clproof: &Path) -> Result<Environment> {
    let mut environment = driver.install()?;
    if !has_device(clproof, &environment) {
        // The machine has no ICD loader. The packages bring one, which needs the libraries beside it.
        environment.push(("LD_LIBRARY_PATH", driver.folder().join("lib").into()));
    }
    Ok(environment)
}

/// Nothing, where the machine has a driver or the user has chosen one; else what selects Intel's.
pub fn any_driver(clproof: &Path) -> Result<Environment> {
    if is_chosen() || has_device(clproof, &Vec::new()) {
        return Ok(Vec::new());
    }
    say(
        "this machine has no OpenCL driver, so Intel's CPU runtime is used; docs/findings.md lists its known faults",
    );
    usable(Driver::Intel, clproof)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_of_our_baselines_brings_its_driver_flakes_and_instruction_set() {
        let path = Driver::Intel.baseline().display().to_string();
        let of =
            |words: &[&str]| baseline_of(&words.iter().map(OsString::from).collect::<Vec<_>>());
        assert_eq!(of(&["run", "--baseline", &path]), Some(Driver::Intel));
        assert_eq!(of(&["run", &format!("--baseline={path}")]), Some(Driver::Intel));
        assert_eq!(of(&["run", "--baseline", "Cargo.toml"]), None);
        assert!(Driver::Intel.flakes().is_some());
    }
}
