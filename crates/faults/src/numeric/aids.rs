//! Faults that make a sweep's own kernels lie. Those run only on a device that is not a CPU.

use super::math::{PART_OF_SWEEP, SOME_BLOCKS, UNFILTERED};
use crate::Fault;
use crate::source::{misread, redefine};
use crate::trial::{Intel, Trial, on};

const SOME_OF_SAMPLE: &str = "math.pow.f32 --depth full --variant sample0x180000..0x1b0000";

const fn on_gpu(args: &'static str, job: &'static str) -> Trial {
    on(Intel, args).beside("calls_itself_a_gpu").saying(job)
}

pub const FAULTS: &[Fault] = &[
    // The comparer and the filter then find nothing.
    Fault::bug("atomic_inc_is_lost", |_, _| redefine("atomic_inc", "(p) (*(p))")).tried(&[
        on_gpu(UNFILTERED, "where two buffers differ"),
        on_gpu(PART_OF_SWEEP, "filters results"),
    ]),
    // The comparer finds only the first difference, which may well be the planted one.
    Fault::bug("atomics_stop_after_one", |_, _| {
        redefine("atomic_inc", "(p) atomic_cmpxchg(p, 0, 1)");
        redefine("atomic_add", "(p, v) atomic_cmpxchg(p, 0, v)");
    }),
    // The filter accepts errors of up to twice the bound.
    Fault::bug("long_constant_is_misread", |_, _| {
        misread("0x3feff00000000000UL", "0x3ffff00000000000UL")
    })
    .tried(&[on_gpu(PART_OF_SWEEP, "filters results").short()]),
    // The digest of any results is zero.
    Fault::bug("atomic_xor_is_lost", |_, _| redefine("atomic_xor", "(p, v) (*(p))"))
        .tried(&[on_gpu(SOME_BLOCKS, "digests results").short()]),
    // The aimed inputs are not as hard as they should be.
    Fault::bug("clz_of_long_ends_at_3", |_, _| {
        redefine("clz", "(x) min(clz(x), (__typeof__(x))3)")
    })
    .tried(&[on_gpu(SOME_OF_SAMPLE, "makes inputs").short()]),
    // The filter must then stay off.
    Fault::bug("fma_of_doubles_rounds_twice", |_, _| {
        super::lanewise(
            "fma",
            &["double"; 3],
            "double",
            "volatile double product = x * y; r = product + z;",
        )
    })
    .tried(&[on(Intel, "math.fma.f64")]),
];
