//! The worker's side.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use cl::activity;
use harness::{Catalog, patience};

use super::output::END_MARK;
use super::{Pulse, Reply, Request, dying, note, system};

const PULSE_INTERVAL: Duration = Duration::from_millis(100);

struct Channel {
    file: File,
    /// A task is under way.
    is_busy: bool,
}

impl Channel {
    fn send(&mut self, reply: &Reply) -> Result<()> {
        // The first line break ends whatever was printed before this program took the channel.
        Ok(self.file.write_all(format!("\n{}\n", serde_json::to_string(reply)?).as_bytes())?)
    }

    /// Closes the output that belongs to a request, and replies to it.
    fn answer(&mut self, reply: &Reply) -> Result<()> {
        self.is_busy = false;
        system::flush_c_streams();
        io::stderr().write_all(END_MARK)?;
        self.send(reply)
    }
}

fn lock(channel: &Mutex<Channel>) -> MutexGuard<'_, Channel> {
    channel.lock().expect("no holder panics")
}

/// Serves a runner until it says to quit.
pub fn serve(catalog: &Catalog) -> Result<()> {
    system::adopt_descendants();
    let file = system::take_stdout()?;
    dying::report_to(file.try_clone()?);
    let channel = Arc::new(Mutex::new(Channel { file, is_busy: false }));
    let requests = listen(system::take_stdin()?);
    send_pulses(channel.clone());
    let Request::Open(setup, note) = requests.recv()? else {
        bail!("a worker must be opened first")
    };
    note::keep(&note)?;
    let (session, opened) = match setup.open(catalog) {
        Ok(both) => both,
        Err(error) => return lock(&channel).answer(&Reply::Opened(Err(format!("{error:#}")))),
    };
    lock(&channel).answer(&Reply::Opened(Ok(opened)))?;
    while let Request::Perform(task, conditions) = requests.recv()? {
        lock(&channel).is_busy = true;
        // A runner that has gone is noticed by `listen`.
        let notify = |notice| drop(lock(&channel).send(&Reply::Notice(notice)));
        let (outcome, usage) = task.perform(&session, conditions, &notify);
        lock(&channel).answer(&Reply::Done(Box::new(outcome), usage))?;
    }
    Ok(())
}

/// Reads requests on a thread, so that a worker dies with its runner even inside a hung driver.
fn listen(input: File) -> Receiver<Request> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        let lines = BufReader::new(input).lines();
        for request in lines.map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
            match request {
                Request::GiveUp => patience::give_up(),
                other => _ = sender.send(other),
            }
        }
        system::kill_own_family()
    });
    requests
}

fn send_pulses(channel: Arc<Mutex<Channel>>) {
    thread::spawn(move || {
        let mut steps = 0;
        loop {
            thread::sleep(PULSE_INTERVAL);
            let (mut channel, now) = (lock(&channel), activity::progress());
            if channel.is_busy && std::mem::replace(&mut steps, now.steps) != now.steps {
                let (call, awaits_launch) = (now.call.map(String::from), now.awaits_launch);
                let _ = channel.send(&Reply::Pulse(Pulse { call, awaits_launch }));
            }
        }
    });
}
