//! Trials for the group `subgroup`.

use super::Trial;

pub const TRIALS: &[Trial] = &[];
