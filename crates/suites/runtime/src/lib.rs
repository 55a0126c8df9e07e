//! Cases for the host API.

mod buffer;
mod context;
mod device;
mod endurance;
mod event;
mod kernel;
mod limits;
mod platform;
mod program;
mod queries;
mod queue;
mod svm;

use harness::Case;
use harness::oracle::Type;
pub use queue::sequences::{post, posted_case};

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
        endurance::cases(),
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
