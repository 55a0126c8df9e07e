//! Faults in the `convert` built-ins.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
