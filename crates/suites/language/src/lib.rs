//! Cases for the kernel language.

mod workgroups;

pub fn cases() -> Vec<harness::Case> {
    workgroups::cases()
}
