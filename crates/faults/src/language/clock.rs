//! Faults in the clocks of `cl_khr_kernel_clock`.

use crate::Fault;
use crate::source::prepend;
use crate::trial::{Intel, on};

/// Makes both forms in every scope what these expressions make of `$`, the right result.
fn change(whole: &str, hilo: &str) {
    for scope in ["device", "work_group", "sub_group"] {
        for (form, expression) in [("clock_read", whole), ("clock_read_hilo", hilo)] {
            let expression = expression.replace('$', &format!("{form}_{scope}()"));
            prepend("clock_read", &format!("#define {form}_{scope}() ({expression})"));
        }
    }
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("clock_halves_are_swapped", |_, _| change("$", "$.yx"))
        .tried(&[on(Intel, "lang.clock")]),
    Fault::bug("clock_hilo_counts_other_ticks", |_, _| change("$", "as_uint2(as_ulong($) >> 1)"))
        .tried(&[on(Intel, "lang.clock.work_group")]),
    // As a timer that is loaded and runs out does.
    Fault::bug("clock_counts_down", |_, _| change("~$", "~$"))
        .tried(&[on(Intel, "lang.clock.sub_group")]),
    Fault::oddity("clock_has_20_bits", |_, _| change("$ & 0xfffff", "$ & (uint2)(0xfffff, 0)"))
        .tried(&[on(Intel, "lang.clock")]),
    // It has no set rate, so this only warns.
    Fault::oddity("clock_stands_still", |_, _| change("7ul", "(uint2)(7, 0)"))
        .tried(&[on(Intel, "lang.clock.device")]),
];
