//! Faults in the integer operators and built-ins, and in the relational ones.

use cl::sys::{
    CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR, cl_bitfield,
};

use super::lanewise;
use crate::Fault;
use crate::api::change_device_info;
use crate::source::{prepend, rewrite};
use crate::trial::{Intel, on};

/// Changes an operator wherever it stands between two plain names, to what `new` writes for them.
fn infix(symbol: &'static str, new: fn(&str, &str) -> String) {
    rewrite(move |text| rewritten(&text, symbol, new));
}

fn rewritten(text: &str, symbol: &str, new: fn(&str, &str) -> String) -> String {
    let is_name = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase());
    let mut words: Vec<String> = Vec::new();
    for word in text.split(' ') {
        let right = word.trim_end_matches([';', '\n']);
        match &words[..] {
            [.., left, between] if between == symbol && is_name(left) && is_name(right) => {
                let whole = new(left, right) + &word[right.len()..];
                words.splice(words.len() - 2.., [whole]);
            }
            _ => words.push(word.into()),
        }
    }
    words.join(" ")
}

/// Replaces a built-in by a macro, in which the name is still what it was.
fn redefine(call: &'static str, body: &str) {
    let name = &call[..call.find('(').expect("a call has arguments")];
    prepend(&call[..=name.len()], &format!("#undef {name}\n#define {call} {body}"));
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("shift_count_has_five_bits", |_, _| {
        infix(">>", |a, b| format!("({a} >> ({b} & (char)31))"))
    }).tried(&[on(Intel, "integer.shift_right.long --no-join")]),
    Fault::bug("comparison_subtracts", |_, _| {
        infix("<=", |a, b| format!("({a} - {b} <= (char)0)"))
    }).tried(&[on(Intel, "integer.less_equal.short --no-join")]),
    Fault::bug("mad_sat_saturates_twice", |_, _| {
        lanewise(
            "mad_sat",
            &["short"; 3],
            "short",
            "r = clamp(clamp(x * y, -32768, 32767) + z, -32768, 32767);",
        )
    }).tried(&[on(Intel, "integer.mad_sat.short --no-join")]),
    Fault::bug("mul_hi_drops_carry", |_, _| {
        lanewise(
            "mul_hi",
            &["ulong"; 2],
            "ulong",
            "if (width == 8 && (x * y) >> 32 == 0 && (x & y) >> 32 != 0) r -= 1;",
        )
    }).tried(&[on(Intel, "integer.mul_hi.ulong --no-join")]),
    Fault::bug("clz_of_zero_is_32", |_, _| {
        lanewise("clz", &["ushort"], "ushort", "if (width == 3 && x == 0) r = 32;")
    }).tried(&[on(Intel, "integer.clz.ushort --no-join")]),
    Fault::bug("hadd_rounds_toward_zero", |_, _| {
        lanewise("hadd", &["char"; 2], "char", "if (width == 16) r = (x + y) / 2;")
    }).tried(&[on(Intel, "integer.hadd.char --no-join")]),
    Fault::bug("mul24_extends_unsigned", |_, _| {
        lanewise("mul24", &["uint"; 2], "uint", "r = (uint)(as_int(x << 8) >> 8) * y;")
    }).tried(&[on(Intel, "integer.mul24.uint --no-join")]),
    Fault::bug("bitfield_insert_wraps_count", |_, _| {
        redefine(
            "bitfield_insert(a, b, offset, count)",
            "bitfield_insert(a, b, offset, (count) & 63u)",
        )
    }).tried(&[on(Intel, "integer.bitfield_insert.ulong --no-join")]),
    Fault::bug("dot_saturates_halfway", |_, _| {
        redefine(
            "dot_acc_sat_4x8packed_ss_int(a, b, c)",
            "dot_acc_sat_4x8packed_ss_int((a) & ~0xFFFFu, b, dot_acc_sat_4x8packed_ss_int((a) & 0xFFFFu, b, c))",
        )
    }).tried(&[on(Intel, "integer.dot_acc_sat_4x8packed.char_char --no-join")]),
    Fault::bug("packed_dot_unlisted", |table, _| {
        change_device_info(
            table,
            CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
            |bits: &mut cl_bitfield| {
                *bits &= !CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR
            },
        )
    }).tried(&[on(Intel, "integer.dot_capabilities")]),
    Fault::bug("islessgreater_holds_of_nan", |_, _| {
        redefine("islessgreater(a, b)", "isnotequal(a, b)")
    }).tried(&[on(Intel, "relational.islessgreater.f32 --no-join")]),
    Fault::bug("isnan_reads_high_word", |_, _| {
        lanewise(
            "isnan",
            &["double"],
            "long",
            "if (width > 1 && as_ulong(fabs(x)) >> 32 == 0x7FF00000) r = 0;",
        )
    }).tried(&[on(Intel, "relational.isnan.f64 --no-join")]),
    Fault::bug("scalar_signbit_is_minus_one", |_, _| {
        lanewise("signbit", &["float"], "int", "if (width == 1) r = -r;")
    }).tried(&[on(Intel, "relational.signbit.f32 --no-join")]),
    Fault::bug("select_tests_whole_lane", |_, _| {
        lanewise("select", &["short"; 3], "short", "if (width == 3) r = z ? y : x;")
    }).tried(&[on(Intel, "relational.select.short_short --no-join")]),
    Fault::bug("bitselect_quiets_nan", |_, _| {
        lanewise(
            "bitselect",
            &["float"; 3],
            "float",
            "if (isnan(r)) r = as_float(as_uint(r) | 0x400000);",
        )
    }).tried(&[on(Intel, "relational.bitselect.f32 --no-join")]),
    Fault::bug("any_tests_all_bits", |_, _| {
        redefine("any(a)", "(sizeof(a) == 128 ? any((a) != (char)0) : any(a))")
    }).tried(&[on(Intel, "relational.any.long --no-join")]),
    Fault::bug("shuffle2_keeps_high_mask_bits", |_, _| {
        redefine("shuffle2(a, b, mask)", "shuffle2(a, b, min(mask, (__typeof__(mask))63))")
    }).tried(&[on(Intel, "relational.shuffle2.int --no-join")]),
    Fault::oddity("mul24_ignores_high_bits", |_, _| {
        lanewise("mul24", &["uint"; 2], "uint", "r = (x & 0xFFFFFF) * (y & 0xFFFFFF);")
    }).tried(&[on(Intel, "integer.mul24.uint --no-join")]),
    Fault::oddity("clamp_prefers_lower_bound", |_, _| {
        lanewise("clamp", &["int"; 3], "int", "if (y > z) r = y;")
    }).tried(&[on(Intel, "integer.clamp.int --no-join")]),
];
