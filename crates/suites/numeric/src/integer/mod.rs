//! The group `integer`.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
