//! Faults for the group `atomic`.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
