//! Faults in the compiler, and in what kernels call.

mod generated;
mod lang;
mod printf;
mod spirv;
mod vector;

use crate::Fault;

pub const FAULTS: [&[Fault]; 5] =
    [generated::FAULTS, lang::FAULTS, printf::FAULTS, spirv::FAULTS, vector::FAULTS];
