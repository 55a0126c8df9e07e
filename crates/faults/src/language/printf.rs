//! Faults in `printf`.

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::api::change_device_info;
use crate::source::{misread, prepend, replace_form, rewrite};
use crate::trial::{Intel, Pocl7, on};

const KERNELS: &str = "printf.address_spaces printf.pointer \
    printf.excess_argument printf.work_items printf.buffer_size";
const FORMATS: &str = "printf.signed.char printf.hexadecimal.float printf.flush.event --no-join";

pub const FAULTS: &[Fault] = &[
    Fault::bug("printf_ignores_left_flag", |_, _| misread("%-", "%")).tried(&[on(Intel, FORMATS)]),
    Fault::bug("printf_ignores_plus_flag", |_, _| misread("%+", "%")).tried(&[on(Intel, KERNELS)]),
    Fault::bug("printf_does_not_narrow", |_, _| misread("%hh", "%")).tried(&[on(Intel, FORMATS)]),
    Fault::bug("printf_ends_line_after_pointer", |_, _| misread("%p", "%p\\n"))
        .tried(&[on(Intel, KERNELS)]),
    Fault::bug("printf_returns_one", |_, _| precede("1 +")).tried(&[
        // Intel's runtime has this kind of fault already.
        on(Pocl7, "printf.return_value"),
    ]),
    Fault::bug("printf_loses_a_lane", |_, _| precede("get_global_id(0) % 32 == 31 ? 0 :"))
        .tried(&[on(Intel, KERNELS)]),
    Fault::bug("printf_evaluates_twice", |_, _| {
        replace_form("printf", "format, only", "(void)(only), printf(format, only)")
    })
    .tried(&[on(Intel, KERNELS)]),
    Fault::bug("printf_buffer_is_a_million_bytes", printf_buffer_is_a_million_bytes)
        .tried(&[on(Intel, KERNELS)]),
    // As if the buffer for the output were passed only after other arguments.
    Fault::bug("printf_needs_a_parameter", |_, _| {
        rewrite(|text| match text.contains("(void)") {
            true => text.replace("printf(", "(void)("),
            false => text,
        })
    })
    .tried(&[on(Intel, "printf.literal.int printf.literal.float --no-join")]),
    Fault::oddity("printf_pads_hexadecimal_floats", |_, _| misread("%a", "%.13a"))
        .tried(&[on(Intel, FORMATS)]),
];

/// Puts `tokens` before each call.
fn precede(tokens: &str) {
    prepend("printf", &format!("#define printf {tokens} printf"));
}

fn printf_buffer_is_a_million_bytes(table: &mut Table, _: &str) {
    change_device_info(table, CL_DEVICE_PRINTF_BUFFER_SIZE, |size: &mut usize| *size = 1_000_000);
}
