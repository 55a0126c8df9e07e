//! Cases for sharing with Vulkan.

pub fn cases() -> Vec<harness::Case> {
    Vec::new()
}
