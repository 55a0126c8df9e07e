//! Faults for the group `subgroup`.

use std::ffi::CStr;
use std::ptr;

use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::source::{redefine, replace_form};
use crate::trial::{Intel, Pocl7, on};

/// Makes a built-in a macro of `parameters`, in which it is still what it was, and is called `$`.
pub fn replace(builtin: &'static str, parameters: &str, expression: &str) {
    let expression = expression
        .replace('$', builtin)
        .replace("LANE", "get_sub_group_local_id()")
        .replace("SIZE", "get_sub_group_size()");
    redefine(builtin, &format!("({parameters}) ({expression})"));
}

const MAPPING: &str = "subgroup.ids.*_1d subgroup.sizes.*_1d subgroup.query.core --no-join";
const BROADCASTS: &str = "subgroup.broadcast.float subgroup.non_uniform_broadcast.uint \
    subgroup.broadcast_first.uint --no-join";
const ARITHMETIC: &str = "subgroup.scan_exclusive.char subgroup.non_uniform_reduce.uint --no-join";
const BALLOTS: &str = "subgroup.ballot_bit_count.loaded subgroup.ge_mask --no-join";
const VOTES: &str =
    "subgroup.all.int subgroup.any.int subgroup.in_some_sub_groups.any subgroup.elect --no-join";
const SHUFFLES: &str = "subgroup.shuffle.ulong subgroup.shuffle_xor.ulong subgroup.shuffle_up.ulong \
    subgroup.shuffle_down.ulong --no-join";

pub const FAULTS: &[Fault] = &[
    Fault::bug("last_sub_group_has_full_size", |_, _| {
        replace("get_sub_group_size", "", "get_max_sub_group_size()")
    })
    .tried(&[on(Intel, MAPPING)]),
    Fault::bug("enqueued_sub_groups_are_the_actual", |_, _| {
        replace("get_enqueued_num_sub_groups", "", "get_num_sub_groups()")
    })
    .tried(&[on(Intel, MAPPING)]),
    Fault::bug("sub_group_count_stops_at_eight", |table, _| {
        intercept!(
            table.clGetKernelSubGroupInfo,
            |next, kernel, device, query, in_size, input, size, value, size_ret| {
                let status = next(kernel, device, query, in_size, input, size, value, size_ret);
                if status == CL_SUCCESS && query == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE {
                    value
                        .cast::<usize>()
                        .as_mut()
                        .into_iter()
                        .for_each(|count| *count = 8.min(*count));
                }
                status
            }
        );
    })
    .tried(&[on(Intel, "subgroup.linear.core")]),
    Fault::bug("khr_sub_group_query_is_missing", |table, _| {
        intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
            let is_hidden =
                !name.is_null() && CStr::from_ptr(name) == c"clGetKernelSubGroupInfoKHR";
            if is_hidden { ptr::null_mut() } else { next(platform, name) }
        });
    })
    .tried(&[on(Pocl7, "subgroup.linear.khr")]),
    Fault::bug("sub_group_barrier_needs_local_flag", |_, _| {
        let expression = "(flags) & CLK_LOCAL_MEM_FENCE ? sub_group_barrier(flags) : (void)0";
        replace_form("sub_group_barrier", "flags", expression)
    })
    .tried(&[on(Pocl7, "subgroup.barrier.plain.global --no-join")]),
    Fault::bug("sub_group_progress_is_denied", |table, _| {
        let query = CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS;
        change_device_info(table, query, |flag: &mut cl_bool| *flag = CL_FALSE)
    })
    .tried(&[on(Pocl7, "subgroup.progress.1d --no-join")]),
    Fault::bug("sub_group_any_ignores_one_lane", |_, _| {
        replace("sub_group_any", "p", "$((p) && LANE != 2)")
    })
    .tried(&[on(Intel, VOTES)]),
    Fault::bug("all_equal_compares_bits", |_, _| {
        replace("sub_group_non_uniform_all_equal", "x", "$(x) & $(as_int((float)(x)))")
    })
    .tried(&[on(Intel, "subgroup.non_uniform_all_equal.float --no-join")]),
    Fault::bug("elect_takes_lane_zero", |_, _| replace("sub_group_elect", "", "LANE == 0"))
        .tried(&[on(Intel, VOTES)]),
    // As a broadcast that is made of a sum does.
    Fault::bug("sub_group_broadcast_loses_minus_zero", |_, _| {
        replace("sub_group_broadcast", "x, lane", "$(x, lane) + (__typeof__(x))0")
    })
    .tried(&[on(Intel, BROADCASTS)]),
    Fault::bug("non_uniform_broadcast_drops_lane_bit", |_, _| {
        replace("sub_group_non_uniform_broadcast", "x, lane", "$(x, (lane) & ~2u)")
    })
    .tried(&[on(Intel, BROADCASTS)]),
    Fault::bug("broadcast_first_takes_lane_zero", |_, _| {
        replace("sub_group_broadcast_first", "x", "sub_group_non_uniform_broadcast(x, 0)")
    })
    .tried(&[on(Intel, BROADCASTS)]),
    Fault::bug("shuffle_moves_32_bits", |_, _| {
        replace("sub_group_shuffle", "x, lane", "sizeof(x) == 8 ? $((uint)(x), lane) : $(x, lane)")
    })
    .tried(&[on(Intel, SHUFFLES)]),
    Fault::bug("wild_shuffle_index_spoils_others", |_, _| {
        replace(
            "sub_group_shuffle",
            "x, lane",
            "$(x, sub_group_non_uniform_any((lane) >= SIZE) ? 0 : (lane))",
        )
    })
    .tried(&[on(Intel, "subgroup.shuffle_all_active.int --no-join")]),
    Fault::bug("shuffle_xor_takes_mask_as_uniform", |_, _| {
        replace("sub_group_shuffle_xor", "x, mask", "$(x, sub_group_broadcast_first((uint)mask))")
    })
    .tried(&[on(Intel, SHUFFLES)]),
    Fault::bug("shuffle_up_misses_lane_zero", |_, _| {
        replace("sub_group_shuffle_up", "x, by", "$(x, (by) < LANE ? (by) : 0)")
    })
    .tried(&[on(Intel, SHUFFLES)]),
    Fault::bug("shuffle_down_misses_last_lane", |_, _| {
        replace("sub_group_shuffle_down", "x, by", "$(x, LANE + (by) + 1 < SIZE ? (by) : 0)")
    })
    .tried(&[on(Intel, SHUFFLES)]),
    Fault::bug("clustered_rotate_goes_backwards", |_, _| {
        replace("sub_group_clustered_rotate", "x, by, n", "$(x, -(by) & (n - 1), n)")
    })
    .tried(&[on(Intel, "subgroup.clustered_rotate.uint subgroup.c31.rotate --no-join")]),
    Fault::bug("narrow_scan_has_identity_of_int", |_, _| {
        replace("sub_group_scan_exclusive_min", "x", "$(+(x))")
    })
    .tried(&[on(Intel, ARITHMETIC)]),
    Fault::bug("constant_sum_counts_inactive_items", |_, _| {
        let builtin = "sub_group_non_uniform_reduce_add";
        replace(builtin, "x", "__builtin_constant_p(x) ? (x) * (int)SIZE : $(x)")
    })
    .tried(&[on(Intel, ARITHMETIC).saying("constant")]),
    Fault::bug("logical_and_is_bitwise", |_, _| {
        let builtin = "sub_group_non_uniform_reduce_logical_and";
        replace(builtin, "p", "sub_group_non_uniform_reduce_and(p)")
    })
    .tried(&[on(Intel, "subgroup.non_uniform_reduce_logical_and --no-join")]),
    Fault::bug("clusters_of_one_are_pairs", |_, _| {
        replace("sub_group_clustered_reduce_max", "x, n", "$(x, n < 2 ? 2 : n)")
    })
    .tried(&[on(Intel, "subgroup.clustered_reduce.float --no-join")]),
    Fault::bug("clustered_reduce_promotes_to_int", |_, _| {
        replace("sub_group_clustered_reduce_max", "x, n", "$(+(x), n)")
    })
    .tried(&[on(Intel, "subgroup.clustered_reduce.char --no-join").saying("clBuildProgram")]),
    Fault::bug("ballot_count_stops_at_own_size", |_, _| {
        replace("sub_group_ballot_bit_count", "v", "$((v) & ((uint4)(1, 0, 0, 0) << SIZE) - 1)")
    })
    .tried(&[on(Intel, BALLOTS)]),
    Fault::bug("ge_mask_has_no_end", |_, _| {
        replace("get_sub_group_ge_mask", "", "~get_sub_group_lt_mask()")
    })
    .tried(&[on(Intel, BALLOTS)]),
    Fault::oddity("sub_group_truth_is_not_one", |_, _| {
        replace("sub_group_all", "p", "$(p) ? -1 : 0");
        replace("sub_group_elect", "", "$() ? 1 << 20 : 0");
    })
    .tried(&[on(Intel, VOTES)]),
    Fault::oddity("undefined_shuffles_give_junk", |_, _| {
        replace("sub_group_shuffle_up", "x, by", "$(x, by) ^ ((by) > LANE ? 77 : 0)")
    })
    .tried(&[on(Intel, SHUFFLES)]),
    Fault::oddity("negative_rotations_give_junk", |_, _| {
        replace("sub_group_rotate", "x, by", "$(x, by) ^ ((int)LANE + (by) < 0 ? 77 : 0)")
    })
    .tried(&[on(Intel, "subgroup.rotate_all_active.int --no-join")]),
    // The mapping is the driver's own.
    Fault::oddity("sub_group_lanes_run_backwards", |_, _| {
        replace("get_sub_group_local_id", "", "SIZE - 1 - $()");
        replace("sub_group_broadcast", "x, lane", "$(x, SIZE - 1 - (lane))");
    })
    .tried(&[on(
        Intel,
        "subgroup.ids.*_2d subgroup.barrier.plain.both subgroup.broadcast.uint \
        subgroup.linear.core --no-join",
    )]),
];
