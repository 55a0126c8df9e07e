//! Faults in the work-group collectives.

use crate::Fault;
use crate::source::{prepend, wrap};
use crate::trial::{Intel, Pocl7, on};

const TYPES: &[&str] = &["int", "uint", "long", "ulong", "half", "float", "double"];

fn vote(builtin: &'static str, body: &str) {
    wrap(builtin, &["int"], &[("int x", body)]);
}

fn combine(builtin: &'static str, body: &str) {
    wrap(builtin, TYPES, &[("T x", body)]);
}

/// `change` is statements that may alter `x`, and the coordinates `i`, `j` and `k` of a broadcast
/// in `n` dimensions.
fn broadcast(change: &str) {
    let body = |n: usize, unused: &str, id: &str| {
        format!("size_t n = {n}{unused}; {change} return work_group_broadcast(x, {id});")
    };
    let bodies =
        [body(1, ", j = 0, k = 0", "i"), body(2, ", k = 0", "i, j"), body(3, "", "i, j, k")];
    let parameters =
        ["T x, size_t i", "T x, size_t i, size_t j", "T x, size_t i, size_t j, size_t k"];
    wrap(
        "work_group_broadcast",
        TYPES,
        &[0, 1, 2].map(|index| (parameters[index], bodies[index].as_str())),
    );
}

const BROADCASTS: &str =
    "workgroups.work_group_broadcast*.uint workgroups.work_group_broadcast*.float";
const SCANS: &str = "workgroups.work_group_scan*";
const VOTES: &str = "workgroups.work_group_all workgroups.work_group_any";
const REDUCTIONS: &str = "workgroups.work_group_reduce*";

pub const FAULTS: &[Fault] = &[
    Fault::bug("all_ignores_one_lane", |_, _| {
        vote("work_group_all", "return work_group_all(x || get_local_linear_id() == 96);");
    }).tried(&[on(Intel, VOTES).short()]),
    Fault::bug("all_narrows_predicate", |_, _| {
        vote("work_group_all", "return work_group_all((short)x);")
    }).tried(&[
    // Intel's runtime has this kind of fault already.
on(Pocl7, VOTES)]),
    Fault::bug("any_adds_predicates", |_, _| {
        vote("work_group_any", "return work_group_reduce_add((uint)x) != 0;")
    }).tried(&[on(Intel, VOTES)]),
    Fault::bug("broadcast_swaps_strides", |_, _| {
        // Right for cubes.
        broadcast(
            "size_t w = get_local_size(0), h = get_local_size(1);
             if (n == 3) { size_t l = (k * w * h + j * h + i) % (w * h * get_local_size(2));
                           i = l % w; j = l / w % h; k = l / (w * h); }",
        );
    }).tried(&[on(Intel, BROADCASTS).short()]),
    Fault::bug("broadcast_narrows_id", |_, _| broadcast("i = (uchar)i;")).tried(&[on(Intel, BROADCASTS).short()]),
    // As a broadcast that is made of a sum does.
    Fault::bug("broadcast_loses_minus_zero", |_, _| broadcast("if (x == 0) x = 0;")).tried(&[on(Intel, BROADCASTS).short()]),
    Fault::bug("reduce_max_starts_from_zero", |_, _| {
        combine("work_group_reduce_max", "T r = work_group_reduce_max(x); return r > 0 ? r : 0;");
    }).tried(&[on(Intel, REDUCTIONS)]),
    Fault::bug("reduce_min_compares_signed", |_, _| {
        combine(
            "work_group_reduce_min",
            "return IS(uint) ? (T)work_group_reduce_min((int)x) : work_group_reduce_min(x);",
        );
    }).tried(&[on(Intel, REDUCTIONS).short()]),
    Fault::bug("reduce_add_double_in_float", |_, _| {
        combine(
            "work_group_reduce_add",
            "T r = work_group_reduce_add(x); return IS(double) && r > -0x1p100f && r < 0x1p100f && (float)r != 0 ? (T)(float)r : r;",
        );
    }).tried(&[on(Intel, REDUCTIONS)]),
    Fault::bug("reduce_add_nan_in_large_groups", |_, _| {
        combine(
            "work_group_reduce_add",
            "T r = work_group_reduce_add(x); return IS(float) && get_local_size(0) > 256 ? (T)NAN : r;",
        );
    }).tried(&[on(Intel, REDUCTIONS)]),
    Fault::bug("reduce_add_half_drops_last", |_, _| {
        combine(
            "work_group_reduce_add",
            "size_t n = get_local_size(0); return work_group_reduce_add(sizeof(T) == 2 && n >= 1024 && get_local_id(0) == n - 1 ? (T)0 : x);",
        );
    }).tried(&[on(Intel, REDUCTIONS)]),
    Fault::bug("reduce_add_folds_constant_by_enqueued_size", |_, _| {
        prepend(
            "work_group_reduce_add",
            "#define work_group_reduce_add(x) (__builtin_constant_p(x) && get_work_dim() == 1 \
                 ? (x) * (int)get_enqueued_local_size(0) : work_group_reduce_add(x))",
        );
    }).tried(&[on(Intel, REDUCTIONS)
        .saying("with a constant argument")]),
    Fault::bug("scan_add_drops_carry", |_, _| {
        combine(
            "work_group_scan_inclusive_add",
            "if (!IS(ulong)) return work_group_scan_inclusive_add(x);
             return upsample(work_group_scan_inclusive_add((uint)((ulong)x >> 32)), work_group_scan_inclusive_add((uint)x));",
        );
    }).tried(&[on(Intel, SCANS).short()]),
    Fault::bug("scan_min_identity_is_finite", |_, _| {
        combine(
            "work_group_scan_exclusive_min",
            "T r = work_group_scan_exclusive_min(x); return IS(float) && get_local_linear_id() == 0 ? (T)FLT_MAX : r;",
        );
    }).tried(&[on(Intel, SCANS)]),
    Fault::bug("scan_max_restarts_each_plane", |_, _| {
        combine(
            "work_group_scan_inclusive_max",
            "T r = work_group_scan_inclusive_max(x); return get_local_id(0) + get_local_id(1) == 0 ? x : r;",
        );
    }).tried(&[on(Intel, SCANS)]),
    // Exact until the sum meets an infinity.
    Fault::bug("scan_exclusive_by_subtraction", |_, _| {
        combine("work_group_scan_exclusive_add", "return work_group_scan_inclusive_add(x) - x;");
    }).tried(&[on(Intel, SCANS)]),
    Fault::oddity("true_is_not_one", |_, _| {
        vote("work_group_all", "return work_group_all(x) ? -1 : 0;");
        vote("work_group_any", "return work_group_any(x) ? 1 << 20 : 0;");
    }).tried(&[on(Intel, VOTES)]),
    Fault::oddity("signed_sums_saturate", |_, _| {
        wrap(
            "work_group_reduce_add",
            &["int"],
            &[("int x", "return convert_int_sat(work_group_reduce_add((long)x));")],
        );
    }).tried(&[on(Intel, "workgroups.work_group_reduce_add.int")]),
    // Either zero is the greater of the two.
    Fault::oddity("max_prefers_minus_zero", |_, _| {
        combine(
            "work_group_reduce_max",
            "T r = work_group_reduce_max(x);
             return work_group_any(x == 0 && signbit((float)x)) && r == 0 ? (T)-0.0f : r;",
        );
    }).tried(&[on(Intel, REDUCTIONS).short()]),
];
