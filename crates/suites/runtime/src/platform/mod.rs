//! Platforms.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
