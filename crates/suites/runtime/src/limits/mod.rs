//! The least limits, and the maxima that a device advertises.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
