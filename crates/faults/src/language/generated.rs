//! Miscompiles that need some construct in the source, and that generated kernels must show.

use cl::Table;

use crate::Fault;
use crate::intercept::intercept;
use crate::source::{prepend, text_of};

/// Compiles `new` wherever a program says `old`.
fn misread(table: &mut Table, old: &'static str, new: &'static str) {
    intercept!(
        table.clCreateProgramWithSource,
        |next, context, count, strings, lengths, status| {
            let text = text_of(count, strings, lengths).replace(old, new);
            next(context, 1, &mut text.as_ptr().cast(), &text.len(), status)
        }
    );
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("switch_skips_default", |table, _| misread(table, "default:", "case 0x7ffffff1:")),
    Fault::bug("rhadd_rounds_down", |_, _| prepend("rhadd(", "#undef rhadd\n#define rhadd hadd")),
    Fault::bug("atomic_xor_is_or", |_, _| {
        prepend("atomic_xor(", "#undef atomic_xor\n#define atomic_xor atomic_or")
    }),
];
