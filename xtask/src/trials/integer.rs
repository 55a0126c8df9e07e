//! The trials of `integer`.

use super::Trial;

pub const TRIALS: &[Trial] = &[];
