//! Faults.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
