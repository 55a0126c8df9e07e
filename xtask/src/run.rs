//! `cargo xtask run`.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::drivers::{Driver, Environment};
use crate::shell::{build, hand_over, say, succeeds};

const NEED_A_DRIVER: [&str; 4] = ["run", "devices", "repro", "hunt"];
const NEED_NONE: [&str; 7] =
    ["list", "report", "diff", "merge", "coverage", "khronos-tree", "help"];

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
    let driver = if needs_driver { any_driver(&clproof)? } else { Vec::new() };
    hand_over(
        Command::new(clproof)
            .args(args)
            .envs(driver)
            .env("CLPROOF_INVOKED_AS", "cargo xtask run --"),
    )
}

/// Nothing, where the machine has a driver or the user has chosen one; else what selects Intel's.
pub fn any_driver(clproof: &Path) -> Result<Environment> {
    let has_device =
        |driver: &Environment| succeeds(Command::new(clproof).arg("devices").envs(driver.clone()));
    let is_chosen = ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "CLPROOF_OPENCL_LIBRARY"]
        .iter()
        .any(|name| env::var_os(name).is_some());
    if is_chosen || has_device(&Vec::new()) {
        return Ok(Vec::new());
    }
    say(
        "this machine has no OpenCL driver, so Intel's CPU runtime is used; docs/findings.md lists its known faults",
    );
    let mut driver = Driver::Intel.install()?;
    if !has_device(&driver) {
        // Nor has it an ICD loader. Intel's packages bring one, which needs the libraries beside it.
        driver.push(("LD_LIBRARY_PATH", Driver::Intel.folder().join("lib").into()));
    }
    Ok(driver)
}
