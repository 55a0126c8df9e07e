//! Cases for images and samplers.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
