//! The group.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
