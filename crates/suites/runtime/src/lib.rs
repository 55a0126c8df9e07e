//! Cases for the host API.

mod buffer;
mod context;
mod device;
mod event;
mod kernel;
mod limits;
mod platform;
mod program;
mod queries;
mod queue;
mod svm;

use harness::oracle::Type;
use harness::{Case, Result, Stop, Test};

pub fn cases() -> Vec<Case> {
    [
        platform::cases(),
        device::cases(),
        context::cases(),
        queue::cases(),
        queries::cases(),
        buffer::cases(),
        event::cases(),
        program::cases(),
        kernel::cases(),
        svm::cases(),
        limits::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The name and size of each integer type, of `floats`, and of a structure of two words.
fn element_types(floats: &[Type]) -> impl Iterator<Item = (&'static str, usize)> {
    let scalars = Type::INTEGERS.iter().chain(floats);
    scalars.map(|ty| (ty.name(), ty.bytes())).chain([("struct", 8)])
}

/// Seeded bytes; each `stream` gives others.
fn random_bytes(t: &Test<'_>, stream: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    t.rng(stream).fill(&mut bytes);
    bytes
}

/// Turns a wrong answer or a refused build into a warning, for what the specification leaves open.
/// `why` says how it does.
fn only_warn(why: &str, result: Result) -> Result {
    // At once, since the driver may crash as the case's objects are released.
    let result = result.inspect_err(|_| harness::cl::trace::confirm(false));
    result.map_err(|stop| match stop {
        Stop::Fail(message) => Stop::Warn(format!("{why}: {message}")),
        Stop::Refused { error, detail } if error.is_of_build() => {
            Stop::Warn(format!("{why}: {error}{detail}"))
        }
        other => other,
    })
}
