//! Faults in the common and geometric built-ins, and in `FP_CONTRACT`.

use super::lanewise;
use crate::Fault;
use crate::source::{prepend, rewrite};
use crate::trial::{Intel, on};

fn change_floats(builtin: &str, operands: usize, change: &str) {
    lanewise(builtin, &["float"; 3][..operands], "float", change);
}

/// Changes `r`, the result of a geometric built-in for `p`, and perhaps `q`, of type `ty`.
fn change_geometric(builtin: &str, operands: usize, ty: &str, change: &str) {
    let names = &["p", "q"][..operands];
    let call = |suffix: &str| format!("{builtin}({}{suffix})", names.join(&format!("{suffix}, ")));
    let take: String =
        names.iter().map(|name| format!("{ty} {name} = *({ty} *)&{name}_; ")).collect();
    let keep: String =
        names.iter().map(|name| format!("__auto_type {name}_ = {name}_given; ")).collect();
    let body = format!(
        "({{ {keep} __auto_type r_ = {}; if (__builtin_types_compatible_p(__typeof__(p_), {ty})) {{
            {take} __auto_type r = {}; {change} *(__typeof__(r) *)&r_ = r;
        }} r_; }})",
        call("_"),
        call("")
    );
    let text = format!("#undef {builtin}\n#define {} {}", call("_given"), body.replace('\n', " "));
    prepend(format!("{builtin}(").leak(), &text);
}

/// Lets the compiler contract where a pragma that follows `before` forbids it.
fn ignore_contract_off(before: &'static str) {
    let pragma = move |state: &str| format!("{before}#pragma OPENCL FP_CONTRACT {state}");
    rewrite(move |text| text.replace(&pragma("OFF"), &pragma("ON")));
}

pub const FAULTS: &[Fault] = &[
    Fault::bug("min_flushes_unannounced", |_, _| {
        change_floats("min", 2, "if (fabs(r) < FLT_MIN) r *= 0;")
    })
    .tried(&[on(Intel, "common.min_scalar.f32")]),
    // It orders negative values as it does positive ones, by their bits.
    Fault::bug("max_compares_bits", |_, _| {
        change_floats("max", 2, "if (width == 3) r = as_int(x) < as_int(y) ? y : x;")
    })
    .tried(&[on(Intel, "common.max.f32").saying("at width 3")]),
    Fault::bug("step_excludes_the_edge", |_, _| {
        lanewise("step", &["half"; 2], "half", "if (x == y) r = 0;")
    })
    .tried(&[on(Intel, "common.step_scalar.f16")]),
    Fault::bug("sign_loses_minus_zero", |_, _| change_floats("sign", 1, "if (x == 0) r = 0;"))
        .tried(&[on(Intel, "common.sign.f32")]),
    Fault::bug("mix_factor_has_16_bits", |_, _| {
        change_floats("mix", 3, "r = x + (y - x) * (rint(z * 65536) / 65536);")
    })
    .tried(&[on(Intel, "common.mix.f32")]),
    Fault::bug("smoothstep_guards_its_division", |_, _| {
        change_floats(
            "smoothstep",
            3,
            "float t = clamp((z - x) / (y - x + 1e-20f), 0.0f, 1.0f); r = t * t * (3 - 2 * t);",
        )
    })
    .tried(&[on(Intel, "common.smoothstep.f32")]),
    Fault::bug("length_overflows", |_, _| {
        change_geometric("length", 1, "double2", "if (isinf(dot(p, p))) r = INFINITY;")
    })
    .tried(&[on(Intel, "geometric.length.f64").saying("variant w2")]),
    Fault::bug("distance_expands_the_square", |_, _| {
        change_geometric(
            "distance",
            2,
            "float3",
            "if (r > 1e-9f && r < 1e9f) r = sqrt(fabs(dot(p, p) - 2 * dot(p, q) + dot(q, q)));",
        )
    })
    .tried(&[on(Intel, "geometric.distance.f32").saying("variant w3")]),
    Fault::bug("normalize_of_infinity_is_nan", |_, _| {
        change_geometric("normalize", 1, "float", "if (isinf(p)) r = p / length(p);")
    })
    .tried(&[on(Intel, "geometric.normalize.f32 --variant w1")]),
    Fault::bug("cross_computes_w", |_, _| {
        change_geometric("cross", 2, "float4", "r.w = p.w * q.w - q.w * p.w;")
    })
    .tried(&[on(Intel, "geometric.cross.f32").saying("lane 3")]),
    Fault::bug("dot_drops_low_bits", |_, _| {
        change_geometric("dot", 2, "float4", "r = as_float(as_uint(r) & ~7u);")
    })
    .tried(&[on(Intel, "geometric.dot.f32").saying("variant w4")]),
    Fault::bug("contract_off_is_ignored", |_, _| ignore_contract_off(""))
        .tried(&[on(Intel, "contraction.neg_sub_mul.f32")]),
    // Only an indented pragma, as one in a block is.
    Fault::bug("contract_off_needs_file_scope", |_, _| ignore_contract_off(" "))
        .tried(&[on(Intel, "contraction.block_off.f32")]),
    Fault::oddity("smoothstep_at_the_bound", |_, _| {
        change_floats("smoothstep", 3, "r += lane % 2 ? 0.95e-5f : -0.95e-5f;")
    })
    .tried(&[on(Intel, "common.smoothstep.f32")]),
    // The float furthest above the true length that is within 4.75 ulp, with a hair's margin.
    Fault::oddity("length_at_the_bound", |_, _| {
        change_geometric(
            "length",
            1,
            "float4",
            "double4 wide = convert_double4(p); double exact = sqrt(dot(wide, wide));
             if (exact > 1e-30 && exact < 1e30)
                 r = convert_float_rtn(exact + ldexp(4.7499, ilogb(exact * (1 - 1e-12)) - 23));",
        )
    })
    .tried(&[on(Intel, "geometric.length.f32")]),
];
