//! The group `convert`.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
