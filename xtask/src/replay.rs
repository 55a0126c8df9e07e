//! Writes, builds and runs one reproducer.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::drivers::Environment;
use crate::results;
use crate::shell::{command, output};

/// What a reproducer says of a crash or hang that follows a wrong answer.
const ENDS_EARLY: &str = "a wrong answer before that";

const BUILD: &str = "cc -std=c11 -Wall -Wextra -Werror repro.c -o repro -lOpenCL -pthread";

pub struct Reproducer {
    folder: PathBuf,
    source: String,
    /// How long clproof took to make it.
    pub time: Duration,
}

impl Reproducer {
    /// For a failure in the folder `run`. The error is clproof's own, or the C compiler's.
    pub fn build(
        clproof: &Path,
        driver: &Environment,
        (run, case): (&Path, &str),
        folder: PathBuf,
    ) -> Result<Reproducer> {
        let mut write = Command::new(clproof);
        write.envs(driver.clone()).arg("repro").arg(run).args([case, "--out"]).arg(&folder);
        let started = Instant::now();
        let (ended, time) = (write.output()?, started.elapsed());
        ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr).trim());
        output(command(BUILD).current_dir(&folder))?;
        Ok(Reproducer { source: fs_err::read_to_string(folder.join("repro.c"))?, folder, time })
    }

    pub fn lines(&self) -> usize {
        self.source.lines().count()
    }

    pub fn is_reduced(&self) -> bool {
        !self.source.contains("the whole replay")
    }

    pub fn kernel_test(&self) -> Option<&'static str> {
        ["repro.cl", "repro.program_test"].into_iter().find(|name| self.folder.join(name).exists())
    }

    /// Its last words, if it ends as a case of this `status` did.
    pub fn shows(&self, driver: &Environment, status: &str) -> Result<String> {
        let (ended, said) = self.run(driver, None)?;
        ensure!(ended.code() == Some(1), "{said} ({ended})");
        // A reproducer with a bug of its own also exits with 1, but as a rule in another way.
        let ends_early = self.source.contains(ENDS_EARLY);
        let expected = if ends_early { "fail" } else { status };
        ensure!(status_shown(&said) == expected, "it ends in another way: {said}");
        Ok(said)
    }

    /// On the first device of `driver`. So must the kernel test, if there is one.
    pub fn passes(&self, clproof: &Path, driver: &Environment) -> Result<()> {
        let (ended, said) = self.run(driver, Some(""))?;
        ensure!(ended.success(), "without the fault: {said} ({ended})");
        if let Some(name) = self.kernel_test() {
            let mut runner = Command::new(clproof);
            runner.envs(driver.clone()).current_dir(&self.folder);
            let results = results::of_run(clproof, runner, &format!("--kernel-tests {name}"))?;
            let passes = results.values().all(|result| result["status"] == "pass");
            ensure!(passes, "without the fault, {name} does not pass");
        }
        Ok(())
    }

    fn run(&self, driver: &Environment, device: Option<&str>) -> Result<(ExitStatus, String)> {
        let mut program = Command::new(self.folder.join("repro"));
        let ended = program.args(device).envs(driver.clone()).current_dir(&self.folder).output()?;
        let printed = String::from_utf8_lossy(&ended.stdout);
        let lines = Vec::from_iter(printed.lines().filter(|line| !line.starts_with("device: ")));
        Ok((ended.status, lines[lines.len().saturating_sub(2)..].join(" | ")))
    }
}

fn status_shown(last_words: &str) -> &'static str {
    match last_words.rsplit_once("FAULT: ").map(|(_, fault)| fault) {
        Some("the driver crashed" | "the driver ended the process") => "crash",
        Some("the driver hung") => "timeout",
        Some(_) => "fail",
        None => "unknown",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_endings_are_those_that_a_reproducer_has() {
        let prelude = include_str!("../../crates/repro/src/prelude.c");
        for (words, status) in [
            ("FAULT: the driver crashed", "crash"),
            ("FAULT: the driver ended the process", "crash"),
            ("FAULT: the driver hung", "timeout"),
            ("FAULT: wrong error code", "fail"),
        ] {
            assert!(prelude.contains(&format!("\"{words}\"")));
            assert_eq!(status_shown(&format!("more | {words}")), status);
        }
        assert_eq!(status_shown("Aborted"), "unknown");
    }
}
