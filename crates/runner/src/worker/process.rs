//! One worker process, from the runner's side.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};

use super::output::Output;
use super::{Reply, Request, Stopped, WORKER_COMMAND, system};

const POLL: Duration = Duration::from_millis(50);

/// How long a worker gets to exit. One that is stuck in the kernel may ignore even a kill.
const EXIT_PATIENCE: Duration = Duration::from_secs(10);

pub enum Heard {
    Reply(Reply),
    /// With how, in words.
    Died(String),
    TimedOut,
}

/// What went wrong as a worker shut down, in words.
pub enum Trouble {
    /// A tool that checks the driver has spoken: by an exit code, or a sanitizer in any way.
    Report(String),
    /// The driver crashed or hung, with all its results in.
    Mishap(String),
}

/// Dropping it kills the process and its descendants.
pub struct Process {
    child: Child,
    /// The worker kills itself when this closes.
    requests: ChildStdin,
    replies: Receiver<Reply>,
    pub output: Output,
    killed: bool,
}

impl Process {
    pub fn start(kernel_tests: Option<&Path>) -> Result<Process> {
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
        Ok(Process { child, requests, replies, output, killed: false })
    }

    /// A worker that is already dead is found out by [`listen`](Self::listen).
    pub fn send(&mut self, request: &Request) -> Result<()> {
        let _ = self.requests.write_all((serde_json::to_string(request)? + "\n").as_bytes());
        Ok(())
    }

    /// Unless a reply comes, the process is gone afterwards.
    pub fn listen(
        &mut self,
        started: Instant,
        limit: Duration,
        stop: &AtomicBool,
    ) -> Result<Heard> {
        let mut exited = false;
        loop {
            Stopped::check(stop)?;
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => return Ok(Heard::Reply(reply)),
                Err(RecvTimeoutError::Disconnected) => break,
                // A process forked by the driver can keep the channel open.
                Err(RecvTimeoutError::Timeout) if exited => break,
                Err(RecvTimeoutError::Timeout) if started.elapsed() > limit => {
                    self.kill();
                    return Ok(Heard::TimedOut);
                }
                Err(RecvTimeoutError::Timeout) => exited = self.child.try_wait()?.is_some(),
            }
        }
        let status = self.wait();
        self.kill();
        Ok(Heard::Died(status.map_or("it closed its channel".into(), |status| status.to_string())))
    }

    /// Lets the driver shut down by itself, as tools that report at exit need.
    pub fn quit(mut self) -> Option<Trouble> {
        self.send(&Request::Quit).ok()?;
        let status = self.wait();
        if status.is_some_and(|status| status.success()) {
            return None;
        }
        self.kill();
        let (how, output) =
            (status.map_or("it hung".into(), |it| it.to_string()), self.output.take());
        // On Windows a crash is an exit code too, but a far larger one.
        let has_exited = matches!(status.and_then(|status| status.code()), Some(1..=255));
        let kind = if has_exited || output.contains("Sanitizer") {
            Trouble::Report
        } else {
            Trouble::Mishap
        };
        let text = format!("a worker did not end well after its last case ({how})\n{output}");
        Some(kind(text.trim_end().into()))
    }

    fn wait(&mut self) -> Option<ExitStatus> {
        let started = Instant::now();
        while started.elapsed() < EXIT_PATIENCE {
            match self.child.try_wait() {
                Ok(None) => thread::sleep(Duration::from_millis(2)),
                ended => return ended.ok().flatten(),
            }
        }
        None
    }

    fn kill(&mut self) {
        if !std::mem::replace(&mut self.killed, true) {
            system::kill_family(&mut self.child);
            self.wait();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
