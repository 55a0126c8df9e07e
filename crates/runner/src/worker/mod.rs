//! Workers: long-lived child processes, each with a driver of its own.
//!
//! Requests go down a worker's standard input and replies come up what was its standard output,
//! one line of JSON each. Whatever a driver prints goes to another pipe.

mod output;
mod process;
mod seat;
mod serve;
mod system;

use harness::Outcome;
use serde::{Deserialize, Serialize};

pub(crate) use process::Trouble;
pub(crate) use seat::{Seat, Stopped};
pub use serve::serve;

use crate::executor::{Opened, Setup, Task};

/// The argument on which this executable must call [`serve`]. The path of the kernel tests follows.
pub const WORKER_COMMAND: &str = "worker";

#[derive(Debug, Serialize, Deserialize)]
enum Request {
    Open(Box<Setup>),
    Perform(Task),
    Quit,
}

#[derive(Debug, Serialize, Deserialize)]
enum Reply {
    Opened(Result<Opened, String>),
    /// A variant is starting.
    Variant(String),
    Done(Outcome),
}
