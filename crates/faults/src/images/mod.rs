//! Faults in images and samplers.

mod kernels;

use crate::Fault;

pub const FAULTS: [&[Fault]; 1] = [kernels::FAULTS];
