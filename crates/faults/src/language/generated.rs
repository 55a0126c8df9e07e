//! Miscompiles that need some construct in the source, and that generated kernels must show.

use crate::Fault;
use crate::source::{misread, prepend};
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
];
