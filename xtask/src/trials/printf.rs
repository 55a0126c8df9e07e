//! Trials of the faults in `printf`.

use super::{Trial, on};
use crate::drivers::Driver::{Intel, Pocl7};

const FORMATS: &str = "printf.signed.char printf.hexadecimal.float printf.flush.event --no-join";
const KERNELS: &str = "printf.address_spaces printf.pointer \
    printf.excess_argument printf.work_items printf.buffer_size";

pub const TRIALS: &[Trial] = &[
    on(Intel, "printf_ignores_left_flag", FORMATS),
    on(Intel, "printf_does_not_narrow", FORMATS),
    on(Intel, "printf_pads_hexadecimal_floats", FORMATS),
    on(Intel, "printf_ignores_plus_flag", KERNELS),
    on(Intel, "printf_ends_line_after_pointer", KERNELS),
    // Intel's runtime has this kind of fault already.
    on(Pocl7, "printf_returns_one", "printf.return_value"),
    on(Intel, "printf_loses_a_lane", KERNELS),
    on(Intel, "printf_evaluates_twice", KERNELS),
    on(Intel, "printf_buffer_is_a_million_bytes", KERNELS),
];
