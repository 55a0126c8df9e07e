//! Builds and runs a program, to see how it ends.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::program::Program;
use crate::render::Heading;
use crate::statement::Statement;
use crate::syntax::number;

const STEP: &str = "clproof step ";
const STRICT: [&str; 3] = ["-Wall", "-Wextra", "-Werror"];

/// How a program that showed a fault ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    /// The `id` of the last statement that it began, if it told them.
    pub step: Option<usize>,
    /// What follows `FAULT: `.
    pub verdict: String,
    /// The line before the verdict, if a check printed one.
    pub complaint: String,
}

impl Ending {
    pub fn is_crash_or_hang(&self) -> bool {
        self.verdict.starts_with("the driver ")
    }

    /// The wrong code or value, without the call's text and the value's place, which passes change.
    pub fn found(&self) -> &str {
        let starts = [" gave ", " found ", " is 0x"].map(|mark| self.complaint.rfind(mark));
        starts.into_iter().flatten().max().map_or("", |start| &self.complaint[start..])
    }

    /// The wrong value, if `expect_bits` complained.
    pub fn wrong_bits(&self) -> Option<u64> {
        number(self.complaint.rsplit_once("; found bits ")?.1)
    }

    /// The index of the first wrong byte, if `expect_bytes` complained.
    pub fn wrong_byte(&self) -> Option<usize> {
        self.complaint.rsplit_once(": byte ")?.1.split(' ').next()?.parse().ok()
    }
}

/// A scratch folder with at most one built program.
pub struct Workshop<'a> {
    folder: TempDir,
    heading: &'a Heading<'a>,
    libraries: Vec<OsString>,
    /// Whether a warning fails a build.
    pub is_strict: bool,
}

impl<'a> Workshop<'a> {
    /// `library` takes the place of the system's OpenCL library.
    pub fn new(heading: &'a Heading<'a>, library: Option<&Path>) -> Result<Self> {
        let mut libraries: Vec<OsString> = match library {
            Some(path) if path.exists() => vec![std::path::absolute(path)?.into()],
            Some(name) => vec![format!("-l:{}", name.display()).into()],
            None if cfg!(target_os = "macos") => vec!["-framework".into(), "OpenCL".into()],
            None => vec!["-lOpenCL".into()],
        };
        if cfg!(windows) {
            let direct3d = ["-ld3d11", "-ld3d10", "-ld3d9", "-ldxgi", "-ldxguid", "-luuid"];
            libraries.extend(direct3d.map(OsString::from));
        } else {
            let folder = Path::new(&libraries[0]).parent().filter(|folder| folder.is_absolute());
            let search =
                folder.map(|it| ["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), it.into()]);
            libraries
                .extend(search.into_iter().flatten().chain(["-pthread".into(), "-ldl".into()]));
        }
        Ok(Workshop { folder: tempfile::tempdir()?, heading, libraries, is_strict: true })
    }

    /// With `tells_steps`, the program prints the `id` of each statement before it runs it.
    /// The inner error is the compiler's first complaint.
    pub fn build(&self, program: &Program, tells_steps: bool) -> Result<Result<(), String>> {
        let spell = |statement: &Statement| match tells_steps {
            true => {
                format!("fputs(\"\\n{STEP}{}\\n\", stderr);\n{}", statement.id, statement.text())
            }
            false => statement.text(),
        };
        fs_err::write(self.folder.path().join("repro.c"), program.text_with(self.heading, spell))?;
        let words = env::var("CC").unwrap_or_default();
        let mut words = words.split_whitespace();
        let compiler = words.next().unwrap_or("cc");
        let built = Command::new(compiler)
            .args(words)
            .args(STRICT.iter().filter(|_| self.is_strict))
            .args(["-std=c11", "repro.c", "-o", "repro"])
            .args(&self.libraries)
            .current_dir(&self.folder)
            .output()
            .with_context(|| format!("the C compiler {compiler} cannot be started"))?;
        let said = String::from_utf8_lossy(&built.stderr);
        let first = said.lines().find(|line| line.contains("error") || line.contains("cannot"));
        Ok(if built.status.success() { Ok(()) } else { Err(first.unwrap_or_default().into()) })
    }

    /// Runs the program that was built last. `None` unless it shows a fault within `limit`.
    pub fn run(&self, limit: Duration) -> Result<Option<Ending>> {
        let [out, err] = ["stdout", "stderr"].map(|name| self.folder.path().join(name));
        let mut child = Command::new(self.folder.path().join("repro"))
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(File::create(&out)?)
            .stderr(File::create(&err)?)
            .spawn()
            .context("the program cannot be started")?;
        let started = Instant::now();
        while child.try_wait()?.is_none() && started.elapsed() < limit {
            thread::sleep(Duration::from_millis(5));
        }
        child.kill()?;
        if child.wait()?.code() != Some(1) {
            return Ok(None);
        }
        let [out, err] = [fs_err::read(out)?, fs_err::read(err)?];
        Ok(ending(&String::from_utf8_lossy(&out), &String::from_utf8_lossy(&err)))
    }
}

fn ending(out: &str, err: &str) -> Option<Ending> {
    // While a program captures what kernels print, its verdict goes to standard error.
    let (before, verdict) = out.rsplit_once("FAULT: ").or_else(|| err.rsplit_once("FAULT: "))?;
    let mut ending = Ending {
        step: err.lines().rev().find_map(|line| line.strip_prefix(STEP)?.parse().ok()),
        verdict: verdict.lines().next()?.into(),
        complaint: String::new(),
    };
    if !ending.is_crash_or_hang() {
        let is_ours = |line: &&str| !line.starts_with("device: ") && !line.starts_with(STEP);
        ending.complaint = before.lines().next_back().filter(is_ours).unwrap_or_default().into();
    }
    Some(ending)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ending_names_its_step_and_what_was_found() {
        let out = "device: a\nit is right: byte 70 is 0x01, expected 0x02\nFAULT: wrong data\n";
        let wrong = ending(out, "\nclproof step 3\nnoise\nclproof step 12\n").unwrap();
        assert_eq!((wrong.step, wrong.wrong_byte()), (Some(12), Some(70)));
        assert_eq!(wrong.found(), " is 0x01, expected 0x02");
        let crash = ending("device: a\n", "it gave up\nFAULT: the driver crashed\n").unwrap();
        assert!(crash.is_crash_or_hang() && crash.found().is_empty());
        assert_eq!(ending("device: a\n", ""), None);
    }
}
