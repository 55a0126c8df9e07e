//! The group `geometric`.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
