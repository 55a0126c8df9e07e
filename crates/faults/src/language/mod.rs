//! Faults in the compiler, and in what kernels call.

mod atomic;
mod clock;
mod enqueue;
mod generated;
mod intel_subgroup;
mod lang;
mod pipe;
mod printf;
mod spirv;
mod subgroup;
mod vector;

use crate::Fault;

pub const FAULTS: [&[Fault]; 11] = [
    generated::FAULTS,
    lang::FAULTS,
    printf::FAULTS,
    spirv::FAULTS,
    vector::FAULTS,
    atomic::FAULTS,
    subgroup::FAULTS,
    intel_subgroup::FAULTS,
    clock::FAULTS,
    pipe::FAULTS,
    enqueue::FAULTS,
];
