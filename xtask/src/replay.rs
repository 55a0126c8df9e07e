//! Writes, builds and runs one reproducer.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Result, ensure};

use crate::drivers::Environment;
use crate::shell::{command, output};

/// What a reproducer says of a crash or hang that follows a wrong answer.
const ENDS_EARLY: &str = "a wrong answer before that";

const BUILD: &str = "cc -std=c11 -Wall -Wextra -Werror repro.c -o repro -lOpenCL -pthread";

pub struct Reproducer {
    folder: PathBuf,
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
        let ended = write.output()?;
        ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr).trim());
        output(command(BUILD).current_dir(&folder))?;
        Ok(Reproducer { folder })
    }

    /// Its last words, if it ends as a case of this `status` did.
    pub fn shows(&self, driver: &Environment, status: &str) -> Result<String> {
        let (ended, said) = self.run(driver)?;
        ensure!(ended.code() == Some(1), "{said} ({ended})");
        // A reproducer with a bug of its own also exits with 1, but as a rule in another way.
        let ends_early = fs_err::read_to_string(self.folder.join("repro.c"))?.contains(ENDS_EARLY);
        let expected = if ends_early { "fail" } else { status };
        ensure!(status_shown(&said) == expected, "it ends in another way: {said}");
        Ok(said)
    }

    pub fn passes(&self, driver: &Environment) -> Result<()> {
        let (ended, said) = self.run(driver)?;
        ensure!(ended.success(), "without the fault: {said} ({ended})");
        Ok(())
    }

    fn run(&self, driver: &Environment) -> Result<(ExitStatus, String)> {
        let mut program = Command::new(self.folder.join("repro"));
        let ended = program.envs(driver.clone()).current_dir(&self.folder).output()?;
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
