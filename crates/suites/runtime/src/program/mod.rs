//! Programs: building, compiling, linking and binaries.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
