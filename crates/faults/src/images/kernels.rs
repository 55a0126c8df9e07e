//! Faults in what kernels do with images and samplers.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
