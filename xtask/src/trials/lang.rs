//! Trials of the core of the language.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const FACTS: &str = "lang.constants.float lang.constants.double lang.attribute.packed --no-join";
const GENERIC: &str = "lang.generic.choices --no-join";
const ITEMS: &str = "lang.flow.loops lang.idiom.divide.uint --no-join";
const COPIES: &str = "lang.async.copy.int lang.async.strided_copy.int --no-join";
const VARIABLES: &str = "lang.variable.atomic_int lang.variable.largest";
const LITTLE_ROOM: &str =
    "lang.barrier.both lang.local_space.argument lang.generic.vectors.short --no-join";

pub const TRIALS: &[Trial] = &[
    on(Intel, "least_exponent_is_one_less", FACTS),
    on(Intel, "double_pi_has_float_precision", FACTS),
    on(Intel, "packed_is_ignored", FACTS),
    on(Intel, "build_drops_option:-cl-fast", "lang.macros.relaxed"),
    on(Intel, "least_embedded_memories", LITTLE_ROOM),
    on(Intel, "to_local_rounds_down", GENERIC),
    on(Intel, "one_fence_for_all_spaces", GENERIC),
    on(Intel, "values_cut_at_16_bytes", "lang.parameters.int --no-join"),
    on(Intel, "continue_leaves_loop", ITEMS),
    on(Intel, "division_by_seven_in_float", ITEMS),
    on(Intel, "barrier_without_local_flag_is_dropped", "lang.barrier.global --no-join"),
    on(Intel, "async_copy_drops_odd_tail", COPIES),
    on(Intel, "strided_copy_takes_even_strides_as_odd", COPIES),
    on(
        Intel,
        "offers_extended_copies",
        "lang.async.copy_2d lang.async.copy_3d lang.async.fence.*.int --no-join",
    ),
    on(Intel, "atomic_variables_start_at_zero", VARIABLES),
    on(Intel, "variables_counted_in_words", VARIABLES),
];
