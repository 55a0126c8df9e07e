//! The trials of `convert`.

use super::Trial;

pub const TRIALS: &[Trial] = &[];
