//! Trials for the group `subgroup`.

use super::{Trial, on};
use crate::drivers::Driver::{Intel, Pocl7};

const MAPPING: &str = "subgroup.ids.*_1d subgroup.sizes.*_1d subgroup.query.core --no-join";
const VOTES: &str =
    "subgroup.all.int subgroup.any.int subgroup.in_some_sub_groups.any subgroup.elect --no-join";
const BROADCASTS: &str = "subgroup.broadcast.float subgroup.non_uniform_broadcast.uint \
    subgroup.broadcast_first.uint --no-join";
const SHUFFLES: &str = "subgroup.shuffle.ulong subgroup.shuffle_xor.ulong subgroup.shuffle_up.ulong \
    subgroup.shuffle_down.ulong --no-join";
const ARITHMETIC: &str = "subgroup.scan_exclusive.char subgroup.non_uniform_reduce.uint --no-join";
const BALLOTS: &str = "subgroup.ballot_bit_count.loaded subgroup.ge_mask --no-join";

pub const TRIALS: &[Trial] = &[
    on(Intel, "last_sub_group_has_full_size", MAPPING),
    on(Intel, "enqueued_sub_groups_are_the_actual", MAPPING),
    on(Pocl7, "sub_group_barrier_needs_local_flag", "subgroup.barrier.plain.global --no-join"),
    on(Pocl7, "sub_group_progress_is_denied", "subgroup.progress.1d --no-join"),
    on(Intel, "sub_group_any_ignores_one_lane", VOTES),
    on(Intel, "elect_takes_lane_zero", VOTES),
    on(Intel, "sub_group_truth_is_not_one", VOTES),
    on(Intel, "all_equal_compares_bits", "subgroup.non_uniform_all_equal.float --no-join"),
    on(Intel, "sub_group_broadcast_loses_minus_zero", BROADCASTS),
    on(Intel, "non_uniform_broadcast_drops_lane_bit", BROADCASTS),
    on(Intel, "broadcast_first_takes_lane_zero", BROADCASTS),
    on(Intel, "shuffle_moves_32_bits", SHUFFLES),
    on(Intel, "shuffle_xor_takes_mask_as_uniform", SHUFFLES),
    on(Intel, "shuffle_up_misses_lane_zero", SHUFFLES),
    on(Intel, "shuffle_down_misses_last_lane", SHUFFLES),
    on(Intel, "undefined_shuffles_give_junk", SHUFFLES),
    on(
        Intel,
        "clustered_rotate_goes_backwards",
        "subgroup.clustered_rotate.uint subgroup.c31.rotate --no-join",
    ),
    on(Intel, "narrow_scan_has_identity_of_int", ARITHMETIC),
    on(Intel, "constant_sum_counts_inactive_items", ARITHMETIC).saying("constant"),
    on(Intel, "logical_and_is_bitwise", "subgroup.non_uniform_reduce_logical_and --no-join"),
    on(Intel, "clusters_of_one_are_pairs", "subgroup.clustered_reduce.float --no-join"),
    on(Intel, "ballot_count_stops_at_own_size", BALLOTS),
    on(Intel, "ge_mask_has_no_end", BALLOTS),
    on(
        Intel,
        "sub_group_lanes_run_backwards",
        "subgroup.ids.*_2d subgroup.barrier.plain.both subgroup.broadcast.uint --no-join",
    ),
    on(
        Intel,
        "small_groups",
        "subgroup.ids subgroup.barrier.plain.local subgroup.rotate.int --no-join",
    ),
];
