//! `cargo xtask test`.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::drivers::{Driver, Environment};
use crate::mutate::{Scope, mutate};
use crate::shell::{LeftOut, apt, build, cargo, command, run, say, set_up, succeeds};
use crate::windows::{self, Wine};

/// For the oracle's tests.
pub const MPFR: &[&str] = &["libgmp-dev", "libmpfr-dev"];

/// For building and running reproducers.
const C_TOOLS: &[&str] =
    &["gcc", "libc6-dev", "ocl-icd-libopencl1", "ocl-icd-opencl-dev", "opencl-c-headers"];

const LINT: &str = "--workspace --all-targets -- --deny warnings";

pub fn test() -> Result<()> {
    let mut left_out = LeftOut::default();
    apt(&[MPFR, C_TOOLS].concat())?;
    for (tool, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !succeeds(&mut cargo(&format!("{tool} --version"))) {
            set_up(command("rustup component add").arg(component))?;
        }
    }

    say("linting");
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo(&format!("clippy {LINT}")))?;
    if let Some(toolchain) = left_out.unless("linting for Windows", windows::toolchain())? {
        run(&mut toolchain.cargo("clippy", &format!("--exclude xtask {LINT}")))?;
    }

    say("testing the crates");
    run(&mut cargo("test --workspace --exclude clproof"))?;

    say("testing the command on Intel's runtime");
    let built = build("-p clproof -p clproof-faults")?;
    let mut tests = cargo("test --release -p clproof -p clproof-faults --tests");
    run(tests
        .envs(Driver::Intel.install()?)
        .env("CLPROOF_TEST_LAYER", built.join("libfaults.so")))?;

    for driver in [Driver::Intel, Driver::Pocl7, Driver::Pocl3, Driver::Rusticl] {
        if let Some(environment) = left_out.unless(driver.name(), driver.install())? {
            say(&format!("running every case on {}", driver.name()));
            run_against(
                Command::new(built.join("clproof")).arg("run"),
                &environment,
                Some(&driver.baseline()),
            )?;
        }
    }
    if let Some(wine) = left_out.unless("the tests under Wine", Wine::install())? {
        crate::test_wine::test(&wine, &mut left_out)?;
    }

    say("running the cases against faults");
    mutate(None, Scope::Short)?;
    left_out.report();
    Ok(())
}

/// Finishes a `clproof run` command and runs it. All must be as expected. Returns the summary.
pub fn run_against(
    clproof: &mut Command,
    driver: &Environment,
    baseline: Option<&Path>,
) -> Result<String> {
    let folder = tempfile::tempdir()?;
    clproof.envs(driver.clone()).arg("--out").arg(folder.path());
    if let Some(baseline) = baseline {
        clproof.arg("--baseline").arg(baseline);
    }
    let ended = clproof.output()?;
    let printed = String::from_utf8_lossy(&ended.stdout);
    let summary = printed.split_once("\n\n").map_or(&*printed, |(_, summary)| summary);
    println!("{summary}{}", String::from_utf8_lossy(&ended.stderr));
    ensure!(ended.status.success(), "the run is not as expected ({})", ended.status);
    Ok(summary.into())
}
