//! Cases for the kernel language.

mod atomic;
mod enqueue;
mod lang;
mod pipe;
mod printf;
mod subgroup;
mod vector;
mod workgroups;
mod workitem;

pub fn cases() -> Vec<harness::Case> {
    [
        workgroups::cases(),
        lang::cases(),
        workitem::cases(),
        vector::cases(),
        atomic::cases(),
        subgroup::cases(),
        pipe::cases(),
        enqueue::cases(),
        printf::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
