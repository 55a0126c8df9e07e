//! Faults in the compiler, and in what kernels call.

mod atomic;
mod enqueue;
mod generated;
mod lang;
mod pipe;
mod printf;
mod spirv;
mod subgroup;
mod vector;

use crate::Fault;

pub const FAULTS: [&[Fault]; 9] = [
    generated::FAULTS,
    lang::FAULTS,
    printf::FAULTS,
    spirv::FAULTS,
    vector::FAULTS,
    atomic::FAULTS,
    subgroup::FAULTS,
    pipe::FAULTS,
    enqueue::FAULTS,
];
