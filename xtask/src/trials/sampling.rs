//! Trials.

use super::Trial;

pub const TRIALS: &[Trial] = &[];
