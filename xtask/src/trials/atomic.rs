//! Trials for the group `atomic`.

use super::Trial;

pub const TRIALS: &[Trial] = &[];
