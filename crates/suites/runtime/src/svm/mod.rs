//! Shared virtual memory.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
