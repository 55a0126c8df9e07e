//! Miscompiles that need some construct in the source, and that generated kernels must show.

use crate::Fault;
use crate::source::{misread, prepend, redefine, rewrite};
use crate::trial::{Intel, on};

const CASES: &str = "generated.barriers.seed3 generated.barriers.seed19";

pub const FAULTS: &[Fault] = &[
    Fault::bug("switch_skips_default", |_, _| misread("default:", "case 0x7ffffff1:"))
        .tried(&[on(Intel, "generated.control.seed29")]),
    Fault::bug("rhadd_rounds_down", |_, _| prepend("rhadd(", "#undef rhadd\n#define rhadd hadd"))
        .tried(&[on(Intel, CASES)]),
    Fault::bug("atomic_xor_is_or", |_, _| {
        prepend("atomic_xor(", "#undef atomic_xor\n#define atomic_xor atomic_or")
    })
    .tried(&[on(Intel, CASES)]),
    Fault::bug("logb_is_exponent_of_frexp", |_, _| redefine("logb", "(x) (logb(x) + 1)"))
        .tried(&[on(Intel, "generated.half"), on(Intel, "generated.float"), on(Intel, "generated.double")]),
    Fault::bug("union_members_lie_apart", |_, _| misread("typedef union", "typedef struct"))
        .tried(&[on(Intel, "generated.unions")]),
    Fault::bug("goto_falls_through", |_, _| redefine("goto", " if (0) goto"))
        .tried(&[on(Intel, "generated.goto")]),
    // As where a generic pointer is given the address space of its first value for good.
    Fault::bug("pointer_keeps_first_target", |_, _| {
        let moves = |line: &str| line.trim().split_once(" = &").is_some_and(|(to, _)| !to.contains(' '));
        rewrite(move |text| text.split_inclusive('\n').filter(|line| !moves(line)).collect())
    })
    .tried(&[on(Intel, "generated.generic")]),
    Fault::bug("inclusive_scan_leaves_out_own", |_, _| misread("scan_inclusive", "scan_exclusive"))
        .tried(&[on(Intel, "generated.work_group"), on(Intel, "generated.sub_group")]),
    Fault::bug("barrier_is_dropped_in_large_groups", |_, _| {
        redefine(
            "barrier",
            "(flags) if (get_local_size(0) * get_local_size(1) * get_local_size(2) <= 1024) barrier(flags)",
        )
    })
    .tried(&[on(Intel, "generated.largest")]),
];
