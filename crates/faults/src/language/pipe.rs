//! Faults for the group `pipe`.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
