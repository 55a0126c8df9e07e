//! The trials of `common`.

use super::Trial;

pub const TRIALS: &[Trial] = &[];
