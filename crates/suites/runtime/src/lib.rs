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
mod sequences;
mod svm;

use harness::{Case, Test};

pub fn cases() -> Vec<Case> {
    [
        platform::cases(),
        device::cases(),
        context::cases(),
        queue::cases(),
        queries::cases(),
        buffer::cases(),
        event::cases(),
        sequences::cases(),
        program::cases(),
        kernel::cases(),
        svm::cases(),
        limits::cases(),
    ]
    .into_iter()
    .flatten()
    .map(Case::sparing_wrong_kinds)
    .collect()
}

/// Seeded bytes; each `stream` gives others.
fn random_bytes(t: &Test<'_>, stream: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    t.rng(stream).fill(&mut bytes);
    bytes
}
