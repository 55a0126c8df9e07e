//! Trials of the faults in vector types and in the work-item functions.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const MEMORY: &str = "vector.vload.local.half vector.vstore.local.half";
const SWIZZLES: &str = "vector.swizzle.*.half";
const AS_TYPE: &str = "vector.as_type.float";
const LAYOUTS: &str = "vector.alignment.half vector.packed.half vector.vec_step.double";
const GROUPS: &str = "workitem.*.non_uniform_3d";
const REQUIRED: &str = "workitem.*.non_uniform_required_size";

pub const TRIALS: &[Trial] = &[
    on(Intel, "vload_narrows_offset", MEMORY),
    on(Intel, "vstore_rounds_address_down", MEMORY),
    on(Intel, "literal_of_three_swaps_operands", "vector.literal.half"),
    on(Intel, "swizzle_target_is_a_mask", SWIZZLES),
    on(Intel, "halves_compose_backwards", SWIZZLES),
    on(Intel, "splat_goes_through_int", "vector.splat.long"),
    on(Intel, "as_type_loses_minus_zero", AS_TYPE),
    on(Intel, "as_type_splits_high_byte_first", AS_TYPE),
    on(Intel, "vec_step_stops_at_64_bytes", LAYOUTS),
    on(Intel, "members_align_to_16_at_most", LAYOUTS),
    on(Intel, "packed_is_ignored", LAYOUTS),
    on(Intel, "local_size_is_the_enqueued_one", GROUPS),
    on(Intel, "linear_id_keeps_offset", GROUPS),
    on(Intel, "partial_groups_skip_barriers", GROUPS),
    on(Intel, "partial_groups_padded_in_depth", GROUPS),
    on(Intel, "dimension_index_is_masked", "workitem.out_of_range.loaded"),
    on(Intel, "small_groups", REQUIRED),
    on(Intel, "uniform_groups_only", "workitem.functions.c20_3d"),
];
