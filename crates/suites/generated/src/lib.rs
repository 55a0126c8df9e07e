//! Generated kernels, their right answers, and shrinking them.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
