//! The group `relational`.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
