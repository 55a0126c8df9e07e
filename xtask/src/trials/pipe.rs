//! Trials for the group `pipe`.

use super::Trial;

pub const TRIALS: &[Trial] = &[];
