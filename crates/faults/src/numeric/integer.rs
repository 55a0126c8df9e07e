//! Faults in the `integer` built-ins.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
