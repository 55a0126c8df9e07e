//! Faults in conversions, and in loads and stores of halves.

use cl::sys::{CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM, cl_device_fp_config};

use super::lanewise;
use crate::Fault;
use crate::api::change_device_info;
use crate::source::prepend;
use crate::trial::{Intel, on};

/// Makes a built-in a macro. In `body` the built-in is what it was.
fn redefine(builtin: &'static str, parameters: &str, body: &str) {
    let body = body.replace('\n', " ");
    prepend(builtin, &format!("#undef {builtin}\n#define {builtin}({parameters}) {body}"));
}

/// Rounding up, it gives zero for a subnormal.
fn flush_before_rounding_up() {
    lanewise("convert_int@_rtp", &["float"], "int", "if (fabs(x) < FLT_MIN) r = 0;");
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("saturation_narrows_first", |_, _| {
        lanewise("convert_uchar@_sat", &["long"], "uchar", "r = clamp((int)x, 0, 255);")
    })
    .tried(&[on(Intel, "convert.uchar_sat.long")]),
    Fault::bug("saturation_misses_last_lane", |_, _| {
        lanewise("convert_int@_sat", &["uint"], "int", "if (width == 3 && lane == 2) r = x;")
    })
    .tried(&[on(Intel, "convert.int_sat.uint").saying("at width 3 in lane 2")]),
    Fault::bug("saturation_loses_nan", |_, _| {
        lanewise("convert_int@_sat", &["float"], "int", "if (isnan(x)) r = INT_MIN;")
    })
    .tried(&[on(Intel, "convert.int_sat.f32")]),
    Fault::bug("rte_rounds_ties_away", |_, _| {
        let change = "if (width == 8 && fabs(x) > 1000 && fabs(x) < 30000) r = round(x);";
        lanewise("convert_short@_rte", &["double"], "short", change)
    })
    .tried(&[on(Intel, "convert.short_rte.f64").saying("at width 8")]),
    Fault::bug("rtp_flushes_unannounced", |_, _| flush_before_rounding_up())
        .tried(&[on(Intel, "convert.int_rtp.f32")]),
    Fault::bug("ulong_to_float_rounds_twice", |_, _| {
        lanewise("convert_float@", &["ulong"], "float", "volatile double wide = x; r = wide;")
    })
    .tried(&[on(Intel, "convert.f32.ulong")]),
    Fault::bug("rtz_overflows_to_infinity", |_, _| {
        let change = "if (fabs(x) >= 0x1p128) r = x < 0 ? -INFINITY : INFINITY;";
        lanewise("convert_float@_rtz", &["double"], "float", change)
    })
    .tried(&[on(Intel, "convert.f32_rtz.f64")]),
    Fault::bug("vload_half_flushes", |_, _| {
        lanewise("vload_half8", &["ulong", "*"], "float", "if (fabs(r) < 0x1p-14f) r *= 0;")
    })
    .tried(&[on(Intel, "half.vload_half").saying("at width 8")]),
    Fault::bug("vload_half_aligns_address", |_, _| {
        redefine("vload_half2", "i, p", "vload_half2(i, (p) - ((size_t)(p) & 2) / 2)")
    })
    .tried(&[on(Intel, "half.vload_half").saying("at width 2")]),
    Fault::bug("vstore_half_rounds_twice", |_, _| {
        redefine("vstore_half4_rte", "v, i, p", "vstore_half4_rte(convert_float4(v), i, p)")
    })
    .tried(&[on(Intel, "half.vstore_half_rte.f64").saying("at width 4")]),
    Fault::bug("vstorea_half3_packs", |_, _| {
        redefine("vstorea_half3_rtz", "v, i, p", "vstore_half3_rtz(v, i, p)")
    })
    .tried(&[on(Intel, "half.vstorea_half_rtz.f32").saying("at width 3")]),
    Fault::bug("vstore_half3_overruns_local", |_, _| {
        redefine(
            "vstore_half3_rtn",
            "v, i, p",
            "(__builtin_types_compatible_p(__typeof__(p), local half *)
                 ? vstore_half4_rtn((v).xyzz, 0, (p) + 3 * (i)) : vstore_half3_rtn(v, i, p))",
        )
    })
    .tried(&[on(Intel, "half.vstore_half_rtn.f32")
        .saying("the guard bytes after the results of w3local")]),
    Fault::bug("generic_vstore_half_truncates", |_, _| {
        let body =
            "(__OPENCL_C_VERSION__ >= 200 ? vstore_half8_rtz(v, i, p) : vstore_half8_rtp(v, i, p))";
        redefine("vstore_half8_rtp", "v, i, p", body)
    })
    .tried(&[on(Intel, "half.vstore_half_rtp_generic.f32").saying("at width 8")]),
    Fault::oddity("garbage_out_of_range", |_, _| {
        let change = "if (!(x >= -0x1p31f && x < 0x1p31f)) r = as_int(x) ^ lane;";
        lanewise("convert_int@", &["float"], "int", change);
        lanewise("convert_char@", &["int"], "char", "r = clamp(x, -128, 127);");
    })
    .tried(&[on(Intel, "convert.int.f32 convert.char.int")]),
    // Kernels then take the paths that they have for small devices.
    Fault::oddity("compiler_is_embedded", |_, _| {
        prepend("__EMBEDDED_PROFILE__", "#define __EMBEDDED_PROFILE__ 1")
    })
    .tried(&[on(Intel, "half.vstore_half.f32")]),
    Fault::oddity("conversions_flush", |table, _| {
        change_device_info(
            table,
            CL_DEVICE_SINGLE_FP_CONFIG,
            |config: &mut cl_device_fp_config| *config &= !CL_FP_DENORM,
        );
        flush_before_rounding_up();
        let change = "if (x != 0 && fabs(x) < FLT_MIN) r = lane % 2 ? -0.0f : 0.0f;";
        lanewise("convert_float@_rtp", &["double"], "float", change);
    })
    .tried(&[on(Intel, "convert.int_rtp.f32 convert.f32_rtp.f64")]),
];
