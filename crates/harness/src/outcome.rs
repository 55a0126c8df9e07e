//! How a body stops early, and what a part of a case comes to.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub type Result<T = ()> = std::result::Result<T, Stop>;

/// Why a body, or one variant of it, goes no further. Passed up with `?`.
#[derive(Clone, Debug)]
pub enum Stop {
    /// A check did not hold. Made by the checks of [`Test`](crate::Test), which also record what
    /// was expected; a failure made any other way has no reproducer.
    Fail(String),
    /// A valid call was refused. The driver may be damaged, so the part ends here.
    Refused { error: cl::Error, detail: String },
    /// The device lacks an optional feature that only running could show.
    Skip(String),
    /// Allowed, but worth knowing, and the end of what can be checked.
    Warn(String),
    /// Our own fault.
    Error(String),
    /// The whole run cannot go on, as when the disk is full. The case gets no result.
    Halt(String),
}

impl From<cl::Error> for Stop {
    fn from(error: cl::Error) -> Self {
        Stop::Refused { error, detail: String::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Pass,
    Warn,
    Fail,
    Skip,
    Error,
    Halt,
}

/// What a part tells as it goes, since it may not live to give its outcome.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Notice {
    /// A variant is starting.
    Variant(String),
    /// From now on, whatever the driver does is allowed for this reason; or no longer.
    Excuse(Option<String>),
}

/// The least accurate result of a numeric case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorstError {
    pub ulps: f64,
    pub input: String,
    pub bound: f64,
    /// The worst of each range of inputs: its number, first operand, error and bound.
    pub ranges: Vec<(u16, f64, f32, f32)>,
}

/// What a failure looks like.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    /// One word, such as "expected".
    pub name: String,
    pub png: Vec<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub checks: u64,
    pub message: Option<String>,
    /// The first variant that failed.
    pub variant: Option<String>,
    pub worst: Option<WorstError>,
    /// The device's own time in kernels, when the session measures it.
    pub kernel_seconds: Option<f64>,
    /// The errors that were expected and came, as `function:code`.
    pub errors_returned: BTreeSet<String>,
    pub pictures: Vec<Picture>,
    /// The driver is no longer to be trusted in this process.
    pub tainted: bool,
    /// It failed because a valid call gave an error code.
    pub was_refused: bool,
}

impl Outcome {
    pub(crate) fn passed() -> Outcome {
        Outcome {
            status: Status::Pass,
            checks: 0,
            message: None,
            variant: None,
            worst: None,
            kernel_seconds: None,
            errors_returned: BTreeSet::new(),
            pictures: Vec::new(),
            tainted: false,
            was_refused: false,
        }
    }
}

impl From<Stop> for Outcome {
    fn from(stop: Stop) -> Self {
        let tainted = matches!(stop, Stop::Refused { .. } | Stop::Error(_));
        let was_refused = matches!(&stop, Stop::Refused { error, .. } if error.code().is_some());
        let (status, message) = match stop {
            Stop::Fail(message) => (Status::Fail, message),
            Stop::Refused { error, detail } => (Status::Fail, format!("{error}{detail}")),
            Stop::Skip(message) => (Status::Skip, message),
            Stop::Warn(message) => (Status::Warn, message),
            Stop::Error(message) => (Status::Error, message),
            Stop::Halt(message) => (Status::Halt, message),
        };
        Outcome { status, message: Some(message), tainted, was_refused, ..Outcome::passed() }
    }
}
