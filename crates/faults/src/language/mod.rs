//! Faults in the compiler, and in what kernels call.

mod atomic;
mod generated;
mod lang;
mod pipe;
mod printf;
mod spirv;
mod subgroup;
mod vector;

use crate::Fault;

pub const FAULTS: [&[Fault]; 7] = [
    atomic::FAULTS,
    generated::FAULTS,
    lang::FAULTS,
    pipe::FAULTS,
    printf::FAULTS,
    spirv::FAULTS,
    subgroup::FAULTS,
    vector::FAULTS,
];
