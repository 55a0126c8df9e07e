//! Command queues.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
