//! One worker process, from the runner's side.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

use anyhow::{Context, Result};

use super::note::Note;
use super::output::Output;
use super::{Reply, Request, WORKER_COMMAND, system};

const POLL: Duration = Duration::from_millis(50);

/// A worker that is stuck in the kernel may ignore even a kill. The run then goes on without it.
const KILL_PATIENCE: Duration = Duration::from_secs(10);

/// The run was told to stop, and what was under way is abandoned.
#[derive(Debug)]
pub struct Stopped;

impl Stopped {
    pub fn check(stop: &AtomicBool) -> Result<(), Stopped> {
        if stop.load(Ordering::Relaxed) { Err(Stopped) } else { Ok(()) }
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Stopped {}

pub enum Heard {
    Reply(Reply),
    Ended(ExitStatus),
    Nothing,
}

/// Dropping it kills the process and its descendants.
pub struct Process {
    child: Child,
    /// The worker kills itself when this closes.
    requests: ChildStdin,
    replies: Receiver<Reply>,
    pub output: Output,
    pub note: Note,
    /// Set one poll before it is reported, so that the last replies are heard first.
    status: Option<ExitStatus>,
    killed: bool,
}

impl Process {
    pub fn start(kernel_tests: &[PathBuf]) -> Result<Process> {
        let note = Note::new().context("cannot make a temporary file for a worker")?;
        let mut command = Command::new(env::current_exe()?);
        command
            .arg(WORKER_COMMAND)
            .args(kernel_tests)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        system::set_apart(&mut command);
        let mut child = command.spawn().context("cannot start a worker")?;
        let requests = child.stdin.take().expect("it is piped");
        let channel = BufReader::new(child.stdout.take().expect("it is piped"));
        let output = Output::collect(child.stderr.take().expect("it is piped"));
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || {
            let lines = channel.split(b'\n').map_while(Result::ok);
            lines
                .filter_map(|line| serde_json::from_slice(&line).ok())
                .try_for_each(|reply| sender.send(reply).ok())
        });
        Ok(Process { child, requests, replies, output, note, status: None, killed: false })
    }

    /// A worker that is already dead is found out by [`listen`](Self::listen).
    pub fn send(&mut self, request: &Request) -> Result<()> {
        let _ = self.requests.write_all((serde_json::to_string(request)? + "\n").as_bytes());
        Ok(())
    }

    /// Listens for a moment.
    pub fn listen(&mut self, stop: &AtomicBool) -> Result<Heard> {
        Stopped::check(stop)?;
        match (self.replies.recv_timeout(POLL), self.status) {
            (Ok(reply), _) => return Ok(Heard::Reply(reply)),
            // A process forked by the driver can keep the channel open.
            (Err(_), Some(status)) => {
                self.kill();
                return Ok(Heard::Ended(status));
            }
            (Err(RecvTimeoutError::Disconnected), None) => thread::sleep(Duration::from_millis(2)),
            (Err(RecvTimeoutError::Timeout), None) => {}
        }
        self.status = self.child.try_wait()?;
        Ok(Heard::Nothing)
    }

    pub fn is_gone(&self) -> bool {
        self.killed
    }

    pub fn kill(&mut self) {
        if !std::mem::replace(&mut self.killed, true) {
            system::kill_family(&mut self.child);
            let started = Instant::now();
            while matches!(self.child.try_wait(), Ok(None)) && started.elapsed() < KILL_PATIENCE {
                thread::sleep(Duration::from_millis(2));
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
