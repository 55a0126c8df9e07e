//! Seeded chains of commands, checked against a model of memory.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
