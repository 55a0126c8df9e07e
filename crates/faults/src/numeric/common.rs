//! Faults in the `common` built-ins.

use crate::Fault;

pub const FAULTS: &[Fault] = &[];
