//! Faults in `exp`, and in what a sweep leans on.

use cl::sys::{CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM, cl_device_fp_config};

use super::lanewise;
use crate::Fault;
use crate::api::change_device_info;
use crate::source::prepend;

fn exp(change: &str) {
    lanewise("exp", &["float"], "float", change);
}

/// Moves results that are neither tiny nor huge by whole ulps from the correctly rounded one.
fn exp_off_by(ulps: i32, condition: &str) {
    exp(&format!(
        "if (({condition}) && fabs(x) > 0.01f && fabs(x) < 80) r = as_float(as_int((float)exp((double)x)) + {ulps});"
    ));
}

pub const FAULTS: &[Fault] = &[
    // The parameter is the bits of the input.
    Fault::bug("exp_one_input", |_, bits| {
        exp_off_by(5, &format!("width == 4 && as_uint(x) == {bits}"))
    }),
    Fault::bug("exp_last_lane", |_, _| exp_off_by(4, "width == 3 && lane == 2 && x > 40")),
    Fault::bug("exp_flushes_unannounced", |_, _| exp("if (r < FLT_MIN) r = 0;")),
    Fault::bug("exp_overflows_early", |_, _| exp("if (x > 88.7228f) r = INFINITY;")),
    Fault::bug("exp_minus_infinity_is_minus_zero", |_, _| {
        exp("if (width == 16 && x == -INFINITY) r = -0.0f;")
    }),
    Fault::bug("exp_loses_nan", |_, _| exp("if (isnan(x) && signbit(x)) r = 0;")),
    // Each work-item's fourth lane is its neighbour's first, so only the very last one shows.
    Fault::bug("vstore3_overruns", |_, _| {
        prepend(
            "vstore3",
            "#undef vstore3
             #define vstore3(v, i, p) do { float3 stored = (v); global float *to = (p) + 3 * (i); \
                 to[0] = stored.x; to[1] = stored.y; to[2] = stored.z; \
                 if ((i) + 1 == get_global_size(0)) to[3] = 0; } while (0)",
        );
    }),
    // Makes a comparer on the device lie: it finds nothing.
    Fault::bug("atomic_inc_is_lost", |_, _| {
        prepend("atomic_inc", "#undef atomic_inc\n#define atomic_inc(p) (*(p))")
    }),
    // The float furthest above the true result that is within 3 ulp, with a hair's margin.
    Fault::oddity("exp_at_the_bound", |_, _| {
        exp("if (fabs(x) > 0.01f && fabs(x) < 80) {
                 double exact = exp((double)x);
                 r = convert_float_rtn(exact + ldexp(2.99999, ilogb(exact) - 23));
             }");
    }),
    // The parameter is a mask: a width differs where the input has none of its bits.
    Fault::oddity("exp_widths_differ", |_, mask| {
        exp_off_by(1, &format!("width == 8 && (as_uint(x) & {mask}) == 0"))
    }),
    Fault::oddity("flushes_subnormals", |table, _| {
        change_device_info(
            table,
            CL_DEVICE_SINGLE_FP_CONFIG,
            |config: &mut cl_device_fp_config| *config &= !CL_FP_DENORM,
        );
        exp("if (r < FLT_MIN) r = lane % 2 ? -0.0f : 0.0f; if (x == -INFINITY) r = 0;");
    }),
];
