//! Cases for the kernel language.

mod lang;
mod printf;
mod vector;
mod workgroups;
mod workitem;

pub fn cases() -> Vec<harness::Case> {
    [workgroups::cases(), lang::cases(), workitem::cases(), vector::cases(), printf::cases()]
        .into_iter()
        .flatten()
        .collect()
}
