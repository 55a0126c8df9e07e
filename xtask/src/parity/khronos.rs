//! Runs the Khronos suite's executables at their quick settings, one process for each test.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde_json::Value;

use super::{lists, tracer};
use crate::drivers::Environment;
use crate::shell::say;

/// With less, a driver that is slow to start would end no test at all.
const LEAST_SECONDS: f64 = 10.0;

/// The greatest of a test's runs is the test's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Skip,
    Pass,
    /// The time ran out, or the system killed it.
    Cut,
    Fail,
}

impl Verdict {
    pub const ALL: [Verdict; 4] = [Verdict::Fail, Verdict::Pass, Verdict::Skip, Verdict::Cut];

    pub fn word(self) -> &'static str {
        ["skip", "pass", "cut", "fail"][self as usize]
    }

    fn named(word: &str) -> Option<Verdict> {
        Verdict::ALL.into_iter().find(|verdict| verdict.word() == word)
    }
}

/// `name` is the path under the suite's `test_conformance`.
pub fn executable(build: &Path, name: &str) -> Result<PathBuf> {
    let flat = Path::new(name).file_name().unwrap_or_default();
    let places = [build.join("test_conformance").join(name), build.join(name), build.join(flat)];
    places
        .into_iter()
        .find(|path| path.is_file())
        .with_context(|| format!("{} holds no {name}", build.display()))
}

/// Where the logs, verdicts and traces of `test` are kept.
pub fn folder_of(out: &Path, test: &str) -> PathBuf {
    out.join("khronos").join(test.replace(':', "/"))
}

pub struct Suite<'a> {
    pub build: &'a Path,
    pub environment: &'a Environment,
    pub is_cpu: bool,
    /// For each executable.
    pub seconds: f64,
    pub out: &'a Path,
}

/// One test, with the options of one row of the quick list.
struct Job<'a> {
    test: &'a str,
    options: Vec<&'static str>,
}

impl Suite<'_> {
    /// A run that has ended before is not made again, so that a second call goes on with what was cut.
    pub fn run(&self, tests: &[String]) -> Result<BTreeMap<String, Verdict>> {
        let mut jobs: BTreeMap<&str, Vec<Job<'_>>> = BTreeMap::new();
        for test in tests {
            let path = lists::path_of(test);
            let rows = self.options_of(path).into_iter();
            jobs.entry(path).or_default().extend(rows.map(|options| Job { test, options }));
        }
        jobs.iter().par_bridge().try_for_each(|(path, jobs)| self.run_executable(path, jobs))?;
        let mut verdicts: BTreeMap<String, Verdict> = BTreeMap::new();
        for job in jobs.values().flatten() {
            let verdict = verdicts.entry(job.test.into()).or_insert(Verdict::Skip);
            *verdict = self.kept(job).unwrap_or(Verdict::Cut).max(*verdict);
        }
        Ok(verdicts)
    }

    /// An executable that the quick list lacks runs once, with no options.
    fn options_of(&self, path: &str) -> Vec<Vec<&'static str>> {
        let options = |[lists, name, command]: [&'static str; 3]| {
            let mut words = command.split(' ');
            let is_for_device = self.is_cpu || !name.starts_with("CL_DEVICE_TYPE_CPU");
            let is_wanted = words.next() == Some(path) && lists.contains("quick") && is_for_device;
            is_wanted.then(|| words.filter(|word| !word.contains('*') && *word != "all").collect())
        };
        let rows: Vec<Vec<&str>> = lists::runs().filter_map(options).collect();
        if rows.is_empty() { vec![Vec::new()] } else { rows }
    }

    /// Each test first gets a short time, so that a few long ones do not keep the rest from running.
    fn run_executable(&self, path: &str, jobs: &[Job<'_>]) -> Result<()> {
        let (program, started) = (executable(self.build, path)?.canonicalize()?, Instant::now());
        let left = || self.seconds - started.elapsed().as_secs_f64();
        // The names are sorted by kind, and the time should not all go to one.
        let mut jobs = Vec::from_iter(jobs);
        fastrand::Rng::with_seed(self.seconds.to_bits()).shuffle(&mut jobs);
        let open = || Vec::from_iter(jobs.iter().filter(|job| self.kept(job).is_none()));
        let fresh = Vec::from_iter(open().into_iter().filter(|it| !self.file(it, "log").exists()));
        let short = (self.seconds / 3.0 / fresh.len() as f64).max(LEAST_SECONDS);
        for job in fresh.iter().take_while(|_| left() > 0.0) {
            self.run_job(&program, job, short.min(left()))?;
        }
        let rest = open();
        for (place, job) in rest.iter().enumerate().take_while(|_| left() > 1.0) {
            self.run_job(&program, job, left() / (rest.len() - place).min(3) as f64)?;
        }
        if self.seconds > 0.0 {
            let (cut, seconds) = (open().len(), started.elapsed().as_secs());
            say(&format!("{path}: {cut} of {} runs are cut, after {seconds} s", jobs.len()));
        }
        Ok(())
    }

    fn file(&self, job: &Job<'_>, extension: &str) -> PathBuf {
        let name = [&["run"], &job.options[..]].concat().join("_");
        folder_of(self.out, job.test).join(format!("{name}.{extension}"))
    }

    fn kept(&self, job: &Job<'_>) -> Option<Verdict> {
        Verdict::named(&std::fs::read_to_string(self.file(job, "verdict")).ok()?)
    }

    fn run_job(&self, program: &Path, job: &Job<'_>, seconds: f64) -> Result<()> {
        let (folder, json) = (folder_of(self.out, job.test), self.file(job, "json"));
        let name = job.test.split_once(':').map_or(job.test, |(_, name)| name);
        fs_err::create_dir_all(&folder)?;
        let log: std::fs::File = fs_err::File::create(self.file(job, "log"))?.into();
        let status = Command::new("timeout")
            .args(["--kill-after=2", &format!("{:.1}", seconds.max(0.1))])
            .arg(program)
            .args(&job.options)
            // The words of that executable name conversions, and not its one test.
            .args((name != "conversions").then_some(name))
            .current_dir(program.parent().expect("it is a file"))
            .envs(self.environment.clone())
            .env(tracer::VARIABLE, &folder)
            .env("CL_WIMPY_MODE", "1")
            .env("CL_CONFORMANCE_RESULTS_FILENAME", &json)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .status()
            .context("cannot start timeout")?;
        let reported = || {
            let results: Value = serde_json::from_slice(&std::fs::read(&json).ok()?).ok()?;
            Verdict::named(results["results"][name].as_str()?)
        };
        match verdict(status, reported()) {
            Verdict::Cut => Ok(()),
            verdict => Ok(fs_err::write(self.file(job, "verdict"), verdict.word())?),
        }
    }
}

fn verdict(status: std::process::ExitStatus, reported: Option<Verdict>) -> Verdict {
    #[cfg(unix)]
    if std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGKILL) {
        return Verdict::Cut;
    }
    match status.code() {
        Some(0) => reported.unwrap_or(Verdict::Skip),
        Some(124 | 137) => Verdict::Cut,
        _ => Verdict::Fail,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn each_ending_has_its_verdict_and_only_what_was_cut_runs_again() {
        let (build, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let script = r#"#!/bin/sh
            echo "$1" >> started
            say() { echo "{\"results\": {\"$1\": \"$2\"}}" > "$CL_CONFORMANCE_RESULTS_FILENAME"; }
            case $1 in
            *_all) say $1 pass;; *_any) say $1 skip;; *_add) say $1 pass; kill -SEGV $$;;
            *) kill -KILL $$;;
            esac"#;
        let path = build.path().join("test_workgroups");
        std::fs::write(&path, script).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        let (build, environment) = (build.path(), &Vec::new());
        let suite = Suite { build, environment, is_cpu: true, seconds: 600.0, out: out.path() };
        let tests = ["all", "any", "reduce_add", "reduce_min"]
            .map(|name| format!("test_workgroups:work_group_{name}"));
        for runs in [5, 6] {
            let verdicts: Vec<_> = suite.run(&tests).unwrap().into_values().collect();
            assert_eq!(verdicts, [Verdict::Pass, Verdict::Skip, Verdict::Fail, Verdict::Cut]);
            let started = std::fs::read_to_string(build.join("started")).unwrap();
            assert_eq!(started.lines().count(), runs);
        }
    }
}
