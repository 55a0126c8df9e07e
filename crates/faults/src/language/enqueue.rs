//! Faults for the group `enqueue`.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
