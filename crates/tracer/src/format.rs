//! The words of a trace. `xtask` takes this file in, since two layers cannot be linked together.

pub const VARIABLE: &str = "CLPROOF_TRACE";

/// Begins the line `SECTION PID.NUMBER`, in a trace and on standard error.
pub const SECTION: &str = "traced section";

/// Begins the line `KERNEL FILE NAME`. `NAME` is `*` for every kernel of the program.
pub const KERNEL: &str = "kernel";
