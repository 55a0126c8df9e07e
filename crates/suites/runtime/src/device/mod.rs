//! Devices and sub-devices.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
