//! Workers: long-lived child processes, each with a driver of its own.
//!
//! Requests go down a worker's standard input and replies come up what was its standard output,
//! one line of JSON each. Whatever a driver prints goes to another pipe.

mod clock;
mod crash;
mod dying;
mod note;
mod output;
mod process;
mod running;
mod seat;
mod serve;
mod system;

use std::path::PathBuf;

use harness::{Notice, Outcome};
use serde::{Deserialize, Serialize};

pub(crate) use clock::Limit;
pub(crate) use process::Stopped;
pub(crate) use running::{Ended, Ending, Running};
pub(crate) use seat::{Exit, Seat, names};
pub use serve::serve;

use crate::executor::{Conditions, Opened, Setup, Task, Usage};

/// The argument on which this executable must call [`serve`]. The paths of the kernel tests follow.
pub const WORKER_COMMAND: &str = "worker";

#[derive(Debug, Serialize, Deserialize)]
enum Request {
    /// With the path of its [`note::Note`].
    Open(Box<Setup>, PathBuf),
    Perform(Task, Conditions),
    /// Ends a wait for something that the driver should do by itself, such as call back.
    GiveUp,
    Quit,
}

#[derive(Debug, Serialize, Deserialize)]
enum Reply {
    Opened(Result<Opened, String>),
    Notice(Notice),
    /// A call has begun or returned since the last pulse.
    Pulse(Pulse),
    Done(Box<Outcome>, Usage),
    Crash(crash::Word),
}

/// What a worker is waiting for.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Pulse {
    /// An OpenCL function, or the name of a wait of our own.
    call: Option<String>,
    awaits_launch: bool,
}
