//! Cases for the host API.

mod buffer;
mod event;

use harness::{Case, Test};

pub fn cases() -> Vec<Case> {
    [buffer::cases(), event::cases()].into_iter().flatten().collect()
}

/// Seeded bytes; each `stream` gives others.
fn random_bytes(t: &Test<'_>, stream: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    t.rng(stream).fill(&mut bytes);
    bytes
}
