//! Faults for the group `subgroup`.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
