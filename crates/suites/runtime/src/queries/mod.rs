//! Every query of every kind of object.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
