//! How a body stops early, and what a part of a case comes to.

use std::collections::BTreeSet;
use std::fmt::Display;

use cl::sys::cl_int;
use rules::general::VALID_CALL;
use rules::{Failure, Rule, Symptom};
use serde::{Deserialize, Serialize};

use crate::Reuse;

pub type Result<T = ()> = std::result::Result<T, Stop>;

/// Why a body, or one variant of it, goes no further. Passed up with `?`.
#[derive(Clone, Debug)]
pub enum Stop {
    /// A check did not hold. Made by the checks of [`Test`](crate::Test), which also record what
    /// was expected; a failure made any other way has no reproducer. Unless its rule binds the
    /// device, it ends as a warning.
    Fail(Box<FailedCheck>),
    /// A valid call was refused. The driver may be damaged, so the part ends here.
    Refused { error: cl::Error, detail: String },
    /// The device lacks an optional feature that only running could show.
    Skip(String),
    /// No rule is broken, but what the driver chose to do leaves nothing to check.
    Warn(String),
    /// Our own fault.
    Error(String),
    /// The whole run cannot go on, as when the disk is full. The case gets no result.
    Halt(String),
}

#[derive(Clone, Debug)]
pub struct FailedCheck {
    pub message: String,
    pub symptom: Symptom,
    /// Without one, the case's first.
    pub rule: Option<Rule>,
    /// Without one, the case's.
    pub call: Option<String>,
    pub code: Option<cl_int>,
    /// See [`Failure::expected`].
    pub expected: Option<String>,
    /// See [`Failure::inputs`]. Without any, the variant under way.
    pub inputs: Vec<String>,
    /// See [`Failure::wrong`].
    pub wrong: Option<u64>,
    pub complaint: Option<String>,
    /// Failures of other kinds that the same check found, and that its message covers.
    pub others: Vec<FailedCheck>,
}

impl FailedCheck {
    pub fn new(symptom: Symptom, message: impl Display) -> FailedCheck {
        FailedCheck {
            message: message.to_string(),
            symptom,
            rule: None,
            call: None,
            code: None,
            expected: None,
            inputs: Vec::new(),
            wrong: None,
            complaint: None,
            others: Vec::new(),
        }
    }
}

impl From<FailedCheck> for Stop {
    fn from(check: FailedCheck) -> Self {
        Stop::Fail(Box::new(check))
    }
}

impl Stop {
    /// A wrong value.
    pub fn fail(message: impl Display) -> Stop {
        FailedCheck::new(Symptom::WrongValue, message).into()
    }

    /// `wrong` values among many.
    pub fn wrong_values(wrong: usize, message: impl Display) -> Stop {
        Stop::fail(message).amended(|check| check.wrong = Some(wrong as u64))
    }

    /// Changes the failed check, if this is one.
    pub fn amended(mut self, amend: impl FnOnce(&mut FailedCheck)) -> Stop {
        if let Stop::Fail(check) = &mut self {
            amend(check);
        }
        self
    }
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
    /// An invalid call is about to be made, and a crash or hang would break this failure's rule.
    /// Unless that is binding, the text says why it would only warn.
    InvalidCall(Box<Failure>, String),
    /// What that call did no longer matters.
    ValidAgain,
    /// That call was accepted against a binding rule, and is to blame for a later crash or hang.
    Accepted(Box<Failure>),
    /// With its message.
    Failed(Box<Failure>, String),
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
    /// What the colours mean.
    pub legend: String,
    /// Which part of the image it shows.
    pub place: String,
    /// The x coordinate of each column of pixels.
    pub columns: Vec<String>,
    /// The y coordinate of each row.
    pub rows: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub checks: u64,
    pub message: Option<String>,
    /// The first variant that failed.
    pub variant: Option<String>,
    pub failures: Vec<Failure>,
    pub worst: Option<WorstError>,
    pub reuse: Reuse,
    /// See [`Test::uses_extension`](crate::Test::uses_extension).
    pub extension: Option<String>,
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
            failures: Vec::new(),
            worst: None,
            reuse: Reuse::default(),
            extension: None,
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
        // Outside a body, only the building of a program can go wrong.
        let check = match &stop {
            Stop::Fail(check) => Some((**check).clone()),
            Stop::Refused { error, detail } => Some(FailedCheck::of_refusal(error, detail)),
            _ => None,
        };
        let failures = check.iter().map(|check| check.failure(&VALID_CALL, true)).collect();
        let (status, message) = match stop {
            Stop::Fail(check) => (Status::Fail, check.message),
            Stop::Refused { error, detail } => (Status::Fail, format!("{error}{detail}")),
            Stop::Skip(message) => (Status::Skip, message),
            Stop::Warn(message) => (Status::Warn, message),
            Stop::Error(message) => (Status::Error, message),
            Stop::Halt(message) => (Status::Halt, message),
        };
        Outcome {
            status,
            message: Some(message),
            failures,
            tainted,
            was_refused,
            ..Outcome::passed()
        }
    }
}

impl Display for FailedCheck {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}
