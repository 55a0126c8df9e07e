//! Cases for SPIR-V modules.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
