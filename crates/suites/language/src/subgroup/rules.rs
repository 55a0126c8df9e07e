//! The rules of the built-ins in `functions.rs`.

use harness::rules::prelude::*;

pub const VOTES: Rule = Rule {
    id: "subgroup.vote",
    text: "sub_group_all and sub_group_any tell every work-item of a sub-group whether all of \
           their predicates are true, or at least one.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const NONZERO_IS_TRUE: Rule = Rule {
    id: "subgroup.nonzero_is_true",
    text: "The votes, ballots and logical operations of sub-groups take every non-zero int as a \
           true predicate, whichever of its bits are set.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const BROADCAST: Rule = Rule {
    id: "subgroup.broadcast",
    text: "sub_group_broadcast gives every work-item of a sub-group the unchanged value of the \
           work-item with the given sub-group local ID.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const REDUCE_AND_SCAN: Rule = Rule {
    id: "subgroup.reduce_and_scan",
    text: "sub_group_reduce combines the operands of a whole sub-group, and the scans those up to \
           the caller in order of sub-group local ID, an exclusive one starting from the type's \
           identity.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const IN_SOME_SUB_GROUPS: Rule = Rule {
    id: "subgroup.in_some_sub_groups",
    text: "A sub-group function works when all of one sub-group reach it, whichever way the other \
           sub-groups of the work-group go.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub const NON_UNIFORM_VOTES: Rule = Rule {
    id: "subgroup.non_uniform_vote",
    text: "sub_group_non_uniform_all and _any judge the predicates of the active work-items \
           alone.",
    section: opencl_c("_built_in_sub_group_non_uniform_vote_functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const ALL_EQUAL: Rule = Rule {
    id: "subgroup.all_equal",
    text: "sub_group_non_uniform_all_equal tells whether the active work-items have equal values, \
           comparing floating-point ones as numbers and not as bits.",
    section: opencl_c("_built_in_sub_group_non_uniform_vote_functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const ELECT: Rule = Rule {
    id: "subgroup.elect",
    text: "sub_group_elect is true in the active work-item with the lowest sub-group local ID, \
           and in no other.",
    section: opencl_c("_built_in_sub_group_non_uniform_vote_functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const NON_UNIFORM_BROADCAST: Rule = Rule {
    id: "subgroup.non_uniform_broadcast",
    text: "sub_group_non_uniform_broadcast gives every active work-item the unchanged value of \
           the active work-item that the index names.",
    section: opencl_c("sub-group-ballot-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const BROADCAST_FIRST: Rule = Rule {
    id: "subgroup.broadcast_first",
    text: "sub_group_broadcast_first gives every active work-item the unchanged value of the \
           active work-item with the lowest sub-group local ID.",
    section: opencl_c("sub-group-ballot-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const BALLOTS: Rule = Rule {
    id: "subgroup.ballot",
    text: "sub_group_ballot sets the bit of each active work-item whose predicate is true, and no \
           other bit.",
    section: opencl_c("sub-group-ballot-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const BALLOT_BITS: Rule = Rule {
    id: "subgroup.ballot_bits",
    text: "The functions that test, count, scan or find the bits of a ballot number them by \
           sub-group local ID, and ignore those from the greatest sub-group size up.",
    section: opencl_c("sub-group-ballot-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const LANE_MASKS: Rule = Rule {
    id: "subgroup.masks",
    text: "get_sub_group_eq_mask and its kin set exactly those bits below the greatest sub-group \
           size whose index compares in that way with the caller's sub-group local ID.",
    section: opencl_c("sub-group-ballot-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const NON_UNIFORM_ARITHMETIC: Rule = Rule {
    id: "subgroup.non_uniform_arithmetic",
    text: "The non-uniform reductions and scans combine the operands of the active work-items \
           alone, in order of sub-group local ID, an exclusive scan starting from the type's \
           identity.",
    section: opencl_c("_built_in_sub_group_non_uniform_scan_and_reduction_functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const NON_UNIFORM_LOGICAL: Rule = Rule {
    id: "subgroup.non_uniform_logical",
    text: "The non-uniform logical reductions and scans give the AND, OR or XOR of the truth of \
           the predicates of the active work-items.",
    section: opencl_c("_built_in_sub_group_non_uniform_scan_and_reduction_functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const CLUSTERED_REDUCE: Rule = Rule {
    id: "subgroup.clustered_reduce",
    text: "A clustered reduction combines the operands of the active work-items in the caller's \
           cluster, and of no others.",
    section: opencl_c("sub-group-clustered-reduction-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const SHUFFLES: Rule = Rule {
    id: "subgroup.shuffle",
    text: "sub_group_shuffle and sub_group_shuffle_xor give each caller the unchanged value of \
           the active work-item that its own index or mask selects.",
    section: opencl_c("_built_in_sub_group_general_purpose_shuffle_functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const RELATIVE_SHUFFLES: Rule = Rule {
    id: "subgroup.shuffle_relative",
    text: "sub_group_shuffle_up and _down give each caller the unchanged value of the active \
           work-item whose sub-group local ID is delta below or above its own.",
    section: opencl_c("_built_in_sub_group_relative_shuffle_functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const ROTATIONS: Rule = Rule {
    id: "subgroup.rotate",
    text: "sub_group_rotate and sub_group_clustered_rotate give each caller the value from delta \
           work-items further on, wrapping at the greatest sub-group size or at the end of its \
           cluster.",
    section: opencl_c("sub-group-rotate-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const CORE_IN_3_1: Rule = Rule {
    id: "subgroup.core_in_3_1",
    text: "OpenCL C 3.1 has the extended types, shuffles, relative shuffles and rotations of \
           sub-groups without any extension.",
    section: opencl_c("sub-group-functions"),
    binds: Binds::Since(3, 1),
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

pub const NEGATIVE_ROTATION_WRAPS: Rule = Rule {
    id: "subgroup.negative_rotation_wraps",
    text: "A rotation by -1 gives the first work-item the value of the last, though the remainder \
           of a negative sum is not defined.",
    section: opencl_c("sub-group-rotate-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const CHAR_PRODUCTS_WRAP: Rule = Rule {
    id: "subgroup.char_products_wrap",
    text: "A product of char operands that overflows wraps round, though the specification leaves \
           such an overflow undefined.",
    section: opencl_c("_built_in_sub_group_non_uniform_scan_and_reduction_functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const BITS_BEYOND_ARE_FOUND: Rule = Rule {
    id: "subgroup.bits_beyond_are_found",
    text: "sub_group_ballot_find_lsb and _msb find a bit below the greatest sub-group size even in \
           a smaller sub-group with none of its own bits set, though that result is undefined.",
    section: opencl_c("sub-group-ballot-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};
