//! The worker's side.

use std::fs::File;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use anyhow::{Result, bail};
use harness::Catalog;

use super::output::END_MARK;
use super::{Reply, Request, system};

/// Serves a runner until it says to quit.
pub fn serve(catalog: &Catalog) -> Result<()> {
    system::adopt_descendants();
    let channel = system::take_stdout()?;
    let requests = listen();
    let Request::Open(setup) = requests.recv()? else { bail!("a worker must be opened first") };
    let session = match setup.open(catalog) {
        Ok((session, opened)) => answer(&channel, &Reply::Opened(Ok(opened))).map(|()| session)?,
        Err(error) => return answer(&channel, &Reply::Opened(Err(format!("{error:#}")))),
    };
    while let Request::Perform(task) = requests.recv()? {
        // A runner that has gone is noticed by `listen`.
        let outcome =
            task.perform(&session, &|name| drop(send(&channel, &Reply::Variant(name.into()))));
        answer(&channel, &Reply::Done(outcome))?;
    }
    Ok(())
}

/// Reads requests on a thread, so that a worker dies with its runner even inside a hung driver.
fn listen() -> Receiver<Request> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for request in io::stdin().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok())
        {
            let _ = sender.send(request);
        }
        system::kill_own_family()
    });
    requests
}

fn send(mut channel: &File, reply: &Reply) -> Result<()> {
    // The first line break ends whatever was printed before this program took the channel.
    Ok(channel.write_all(format!("\n{}\n", serde_json::to_string(reply)?).as_bytes())?)
}

/// Closes the output that belongs to a request, and replies to it.
fn answer(channel: &File, reply: &Reply) -> Result<()> {
    system::flush_c_streams();
    io::stderr().write_all(END_MARK)?;
    send(channel, reply)
}
