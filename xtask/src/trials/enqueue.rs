//! Trials for the group `enqueue`.

use super::Trial;

pub const TRIALS: &[Trial] = &[];
