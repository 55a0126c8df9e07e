//! The trials of `generated`.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const CASES: &str = "generated.barriers.seed3 generated.barriers.seed19";

pub const TRIALS: &[Trial] = &[
    on(Intel, "switch_skips_default", "generated.control.seed29"),
    on(Intel, "rhadd_rounds_down", CASES),
    on(Intel, "atomic_xor_is_or", CASES),
];
