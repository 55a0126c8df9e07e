//! The group `half`.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
