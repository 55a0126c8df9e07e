//! A scratch folder to run clproof in.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;

pub const CLPROOF: &str = env!("CARGO_BIN_EXE_clproof");

/// Three cases of one join set, in the order in which they run.
pub const THREE: &str = "workgroups.work_group_reduce_*.uint";
pub const ADD: &str = "workgroups.work_group_reduce_add.uint";
pub const MIN: &str = "workgroups.work_group_reduce_min.uint";
pub const MAX: &str = "workgroups.work_group_reduce_max.uint";

pub struct Sandbox {
    folder: tempfile::TempDir,
    has_gl_bridge: bool,
}

pub struct Ended {
    pub code: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Ended {
    #[track_caller]
    pub fn expect(self, code: i32, parts: &[&str]) -> Ended {
        assert!(
            self.code == code && !self.text.contains("panicked"),
            "exit {}:\n{}",
            self.code,
            self.text
        );
        for part in parts {
            assert!(self.text.contains(part), "no {part:?} in:\n{}", self.text);
        }
        self
    }

    /// The first that was printed.
    #[track_caller]
    pub fn rerun_command(&self) -> &str {
        self.text.lines().find_map(|line| line.trim().strip_prefix("rerun: ")).unwrap()
    }
}

pub fn finish(command: &mut Command) -> Ended {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Ended { code: output.status.code().unwrap_or(-1), text }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "never saw that {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox { folder: tempfile::tempdir().unwrap(), has_gl_bridge: false }
    }

    pub fn on_gl_bridge() -> Sandbox {
        Sandbox { has_gl_bridge: true, ..Sandbox::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The lines of a baseline that deqp-runner heeds.
    pub fn entries(&self, name: &str) -> String {
        self.read(name).split_inclusive('\n').filter(|line| !line.starts_with('#')).collect()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Runs in this folder, under `faults`, and marks every process that it leads to.
    pub fn command(&self, program: impl Into<PathBuf>, faults: &str) -> Command {
        let layer =
            env::var_os("CLPROOF_TEST_LAYER").expect("these tests are run by `cargo xtask test`");
        let mut command = Command::new(program.into());
        command.current_dir(&self.folder).env("SANDBOX", self.folder.path());
        let bridge = PathBuf::from(&layer).with_file_name("libclproof_gl_bridge.so");
        let layers = self.has_gl_bridge.then_some(bridge).into_iter().chain([layer.into()]);
        command.env("OPENCL_LAYERS", env::join_paths(layers).unwrap()).env("CLPROOF_FAULT", faults);
        command.env("CLPROOF_FAULT_ONCE", self.path("once"));
        command
    }

    pub fn clproof(&self, faults: &str, args: &str) -> Command {
        let mut command = self.command(CLPROOF, faults);
        command.args(args.split_whitespace());
        command
    }

    pub fn shell(&self, faults: &str, script: &str) -> Ended {
        finish(self.command("sh", faults).args(["-c", script]).env("CLPROOF", CLPROOF))
    }

    /// Runs into the folder `out`.
    pub fn run(&self, faults: &str, args: &str) -> Ended {
        finish(&mut self.clproof(faults, &format!("run {args} --out out")))
    }

    pub fn start(&self, faults: &str, args: &str) -> Child {
        self.clproof(faults, &format!("run {args} --out out"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    }

    pub fn discard_run(&self) {
        fs::remove_dir_all(self.path("out")).unwrap();
    }

    pub fn lines(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn results(&self) -> BTreeMap<String, Value> {
        let lines = self.lines("out/results.jsonl");
        let results: BTreeMap<_, _> = lines
            .iter()
            .map(|line| (line["case"].as_str().unwrap().to_owned(), line.clone()))
            .collect();
        assert_eq!(results.len(), lines.len(), "a case has two results");
        results
    }

    pub fn statuses_of_three(&self) -> [Value; 3] {
        [ADD, MIN, MAX].map(|case| self.results()[case]["status"].clone())
    }

    /// The command lines of the processes that came from this sandbox.
    pub fn processes(&self) -> Vec<String> {
        self.numbered_processes().into_iter().map(|(_, line)| line).collect()
    }

    /// Signals those whose command line holds `part`.
    pub fn signal(&self, part: &str, signal: i32) {
        for (id, _) in self.numbered_processes().iter().filter(|(_, line)| line.contains(part)) {
            // SAFETY: only numbers are passed.
            unsafe { libc::kill(*id, signal) };
        }
    }

    fn numbered_processes(&self) -> Vec<(i32, String)> {
        let mark = format!("SANDBOX={}\0", self.folder.path().display());
        let read = |path: PathBuf| {
            String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
        };
        let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        all.filter(|process| read(process.join("environ")).contains(&mark))
            .filter_map(|process| {
                Some((process.file_name()?.to_str()?.parse().ok()?, read(process.join("cmdline"))))
            })
            .collect()
    }

    #[track_caller]
    pub fn expect_no_process(&self) {
        wait_until("every process ended", || self.processes().is_empty());
    }
}
