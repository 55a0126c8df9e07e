//! The group `contraction`.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
