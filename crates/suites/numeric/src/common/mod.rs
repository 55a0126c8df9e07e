//! The group `common`.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
