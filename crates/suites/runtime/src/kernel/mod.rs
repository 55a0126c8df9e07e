//! Kernels: arguments and launches.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
