//! Faults in the math built-ins.

use cl::Table;
use cl::sys::*;

use super::lanewise;
use crate::Fault;
use crate::api::change_device_info;
use crate::intercept::intercept;
use crate::source::prepend;
use crate::trial::{Intel, on};

fn unary(builtin: &str, ty: &str, change: &str) {
    lanewise(builtin, &[ty], ty, change);
}

fn binary(builtin: &str, ty: &str, change: &str) {
    lanewise(builtin, &[ty, ty], ty, change);
}

fn exp(change: &str) {
    unary("exp", "float", change);
}

/// Moves results that are neither tiny nor huge by whole ulps from the correctly rounded one.
fn exp_off_by(ulps: i32, condition: &str) {
    exp(&format!(
        "if (({condition}) && fabs(x) > 0.01f && fabs(x) < 80) r = as_float(as_int((float)exp((double)x)) + {ulps});"
    ));
}

/// Builds every program with one more option.
fn add_option(table: &mut Table, option: &'static str) {
    intercept!(table.clBuildProgram, |next, program, count, devices, options, notify, data| {
        let given = if options.is_null() { c"" } else { std::ffi::CStr::from_ptr(options) };
        let options = format!("{} {option}\0", given.to_string_lossy());
        next(program, count, devices, options.as_ptr().cast(), notify, data)
    });
}

const WHOLE_SWEEP: &str = "math.exp.f32 --depth full";
const EXP: &str = "math.exp.f32";
/// Those from 2 to 4.
pub(super) const SOME_BLOCKS: &str =
    "math.exp.f32 --depth full --variant bits0x40000000..0x40800000";
/// The inputs from about 2 to 2^17.
pub(super) const PART_OF_SWEEP: &str = "math.exp.f32 --depth full --shard 9/32";
/// Any build option turns the device's filter off, which leaves the comparer.
pub(super) const UNFILTERED: &str = "math.exp.f32 --depth full --shard 9/32 --build-options -w";
/// Not `fract`, `frexp` or `nextafter`, which Intel's runtime really gets wrong when it flushes.
const FLUSHABLE: &str = "math.exp.f32 math.add.f32 math.multiply.f32 math.fma.f32 math.log.f32 \
    math.pow.f32 math.floor.f32";

pub const FAULTS: &[Fault] = &[
    // The parameter is the bits of the input.
    Fault::bug("exp_one_input", |_, bits| {
        exp_off_by(5, &format!("width == 4 && as_uint(x) == {bits}"))
    }).tried(&[on(Intel, WHOLE_SWEEP).saying("bits 0x40490fdb, at width 4").given("0x40490fdb"), on(Intel, PART_OF_SWEEP)
        .saying("bits 0x40490fdb").given("0x40490fdb").beside("calls_itself_a_gpu"), on(Intel, PART_OF_SWEEP)
        .saying("bits 0x40490fdb")
        .short().given("0x40490fdb").beside("calls_itself_a_gpu,atomic_inc_is_lost")]),
    // The parameter is the bits of the first input of a vector.
    Fault::bug("exp_swaps_two_results", |_, bits| {
        exp(&format!("if (width == 4 && as_uint(x_.lanes[0]) == {bits} && lane % 3 == 0) r = exp(x_.lanes[3 - lane]);"))
    }).tried(&[on(Intel, PART_OF_SWEEP).saying("bits 0x41200000, at width 4").given("0x41200000").beside("calls_itself_a_gpu")]),
    Fault::bug("pow_five_ulps_past_its_bound", |_, _| {
        binary("pow", "float", "if (width == 2 && as_uint(x) % 4099 == 0 && isnormal(r)) r = as_float(as_int(r) + 21);")
    }).tried(&[on(Intel, "math.pow.f32 --depth full --shard 2/32").saying("at width 2").beside("calls_itself_a_gpu")]),
    Fault::bug("exp_last_lane", |_, _| exp_off_by(4, "width == 3 && lane == 2 && x > 40")).tried(&[on(Intel, EXP).saying("at width 3 in lane 2").short()]),
    Fault::bug("exp_flushes_unannounced", |_, _| exp("if (r < FLT_MIN) r = 0;")).tried(&[on(Intel, EXP).short()]),
    Fault::bug("exp_overflows_early", |_, _| exp("if (x > 88.7228f) r = INFINITY;")).tried(&[on(Intel, EXP).short()]),
    Fault::bug("exp_minus_infinity_is_minus_zero", |_, _| {
        exp("if (width == 16 && x == -INFINITY) r = -0.0f;")
    }).tried(&[on(Intel, EXP).short()]),
    Fault::bug("exp_loses_nan", |_, _| exp("if (isnan(x) && signbit(x)) r = 0;")).tried(&[on(Intel, EXP).short()]),
    Fault::bug("sin_reduces_with_106_bits", |_, _| {
        unary(
            "sin",
            "double",
            "if (fabs(x) > 4 && fabs(x) < 0x1p50) {
            double k = rint(x * M_1_PI), rest = fma(-k, 0x1.1a62633145c07p-53, fma(-k, M_PI, x));
            r = sin(rest) * (fmod(k, 2) == 0 ? 1 : -1);
        }",
        )
    }).tried(&[on(Intel, "math.sin.f64")]),
    Fault::bug("log_double_five_ulps_near_one", |_, _| {
        unary(
            "log",
            "double",
            "if (x != 1 && fabs(x - 1) < 0x1p-40) r = as_double(as_long(r) + 5);",
        )
    }).tried(&[on(Intel, "math.log.f64")]),
    Fault::bug("sinpi_zero_is_always_positive", |_, _| {
        unary("sinpi", "float", "if (r == 0 && x != 0) r = 0;")
    }).tried(&[on(Intel, "math.sinpi.f32")]),
    Fault::bug("powr_is_pow", |_, _| binary("powr", "float", "if (x == 1 && isinf(y)) r = 1;")).tried(&[on(Intel, "math.powr.f32")]),
    Fault::bug("hypot_squares_overflow", |_, _| {
        binary("hypot", "double", "if (isinf(x * x) && !isnan(y)) r = INFINITY;")
    }).tried(&[on(Intel, "math.hypot.f64")]),
    Fault::bug("half_sin_ends_at_32768", |_, _| {
        unary("half_sin", "float", "if (fabs(x) > 32768 && isfinite(x)) r = 0;")
    }).tried(&[on(Intel, "math.half_sin.f32")]),
    Fault::bug("degrees_constant_is_short", |_, _| unary("degrees", "float", "r = x * 57.2958f;")).tried(&[on(Intel, "common.degrees.f32")]),
    Fault::bug("fma_half_through_float", |_, _| {
        lanewise(
            "fma",
            &["half"; 3],
            "half",
            "volatile float sum = fma((float)x, (float)y, (float)z); r = sum;",
        )
    }).tried(&[on(Intel, "math.fma.f16")]),
    Fault::bug("round_adds_a_half", |_, _| {
        unary("round", "double", "r = copysign(floor(fabs(x) + 0.5), x);")
    }).tried(&[on(Intel, "math.round.f64")]),
    Fault::bug("ldexp_exponent_wraps", |_, _| {
        lanewise(
            "ldexp",
            &["float", "int"],
            "float",
            "if (isnormal(x) && add_sat(ilogb(x), y) == INT_MAX) r = 0;",
        )
    }).tried(&[on(Intel, "math.ldexp.f32")]),
    Fault::bug("fract_reaches_one", |_, _| {
        lanewise("fract", &["float", "*"], "float", "if (x < 0 && x > -0x1p-30f) r = 1;")
    }).tried(&[on(Intel, "math.fract.f32")]),
    Fault::bug("generic_modf_loses_sign", |_, _| {
        lanewise("modf", &["float", "*"], "float", "if (__OPENCL_C_VERSION__ >= 200) r = fabs(r);")
    }).tried(&[on(Intel, "math.modf.f32")]),
    Fault::bug("doubles_lack_fma", |table, _| {
        change_device_info(table, CL_DEVICE_DOUBLE_FP_CONFIG, |config: &mut cl_device_fp_config| {
            *config &= !CL_FP_FMA
        })
    }).tried(&[on(Intel, "math.fp_config.f64").saying("must hold CL_FP_FMA")]),
    Fault::bug("rint_folds_ties_away", |_, _| {
        unary("rint", "float", "if (__builtin_constant_p(x) && x == -2.5f) r = -3;")
    }).tried(&[on(Intel, "math.rint.f32").saying("with constant x")]),
    Fault::bug("compiler_flushes_unasked", |table, _| add_option(table, "-cl-denorms-are-zero")).tried(&[on(Intel, "math.add.f32 math.multiply.f32")]),
    Fault::bug("relaxed_cos_has_ten_bits", |_, _| {
        prepend("cos(", "#ifndef __FAST_RELAXED_MATH__\n#define __FAST_RELAXED_MATH__ 0\n#endif");
        unary("cos", "float", "if (__FAST_RELAXED_MATH__ && fabs(x) > 3) r += 0x1p-10f;")
    }).tried(&[on(Intel, "math.cos.relaxed_f32")]),
    // The lane stays as the poison of a buffer is.
    Fault::bug("native_log_skips_a_lane", |_, _| {
        unary("native_log", "float", "if (width == 8 && lane == 7) r = as_float(0xA5A5A5A5);")
    }).tried(&[on(Intel, "math.native_log.f32").saying("at width 8 in lane 7")]),
    // Each work-item's fourth lane is its neighbour's first, so only the very last one shows.
    Fault::bug("vstore3_overruns", |_, _| {
        prepend(
            "vstore3",
            "#undef vstore3
             #define vstore3(v, i, p) do { float3 stored = (v); global float *to = (p) + 3 * (i); \
                 to[0] = stored.x; to[1] = stored.y; to[2] = stored.z; \
                 if ((i) + 1 == get_global_size(0)) to[3] = 0; } while (0)",
        );
    }).tried(&[on(Intel, EXP).saying("the guard bytes after the results of w3").short()]),
    // The float furthest above the true result that is within 3 ulp, with a hair's margin.
    Fault::oddity("exp_at_the_bound", |_, _| {
        exp("if (fabs(x) > 0.01f && fabs(x) < 80) {
                 double exact = exp((double)x);
                 r = convert_float_rtn(exact + ldexp(2.99999, ilogb(exact) - 23));
             }");
    }).tried(&[on(Intel, EXP).short()]),
    // The parameter is a mask: a width differs where the input has none of its bits.
    Fault::oddity("exp_widths_differ", |_, mask| {
        exp_off_by(1, &format!("width == 8 && (as_uint(x) & {mask}) == 0"))
    }).tried(&[
        on(Intel, PART_OF_SWEEP).given("0xfff").beside("calls_itself_a_gpu"),
        on(Intel, SOME_BLOCKS).short().given("0x3").beside("calls_itself_a_gpu"),
        on(Intel, UNFILTERED).given("0xfff").beside("calls_itself_a_gpu"),
        on(Intel, UNFILTERED).saying("where two buffers differ").given("0xfff").beside("calls_itself_a_gpu,atomics_stop_after_one"),
    ]),
    Fault::oddity("flushes_subnormals", |table, _| {
        change_device_info(
            table,
            CL_DEVICE_SINGLE_FP_CONFIG,
            |config: &mut cl_device_fp_config| *config &= !CL_FP_DENORM,
        );
        exp("if (r < FLT_MIN) r = lane % 2 ? -0.0f : 0.0f; if (x == -INFINITY) r = 0;");
    }).tried(&[on(Intel, "math.exp.f32 workgroups.*.float")]),
    // Legal only together with `flushes_subnormals`, which announces it.
    Fault::oddity("compiler_flushes", |table, _| add_option(table, "-cl-denorms-are-zero")).tried(&[on(Intel, FLUSHABLE).short().beside("flushes_subnormals")]),
    Fault::oddity("fmax_prefers_minus_zero", |_, _| {
        binary("fmax", "float", "if (x == 0 && y == 0 && signbit(x * y)) r = -0.0f;")
    }).tried(&[on(Intel, "math.fmax.f32")]),
    Fault::oddity("mad_is_fused_in_odd_lanes", |_, _| {
        lanewise(
            "mad",
            &["float"; 3],
            "float",
            "volatile float product = x * y; r = lane % 2 ? fma(x, y, z) : product + z;",
        )
    }).tried(&[on(Intel, "math.mad.f32")]),
    Fault::oddity("half_fma_rounds_toward_zero", |table, _| {
        change_device_info(table, CL_DEVICE_HALF_FP_CONFIG, |config: &mut cl_device_fp_config| {
            *config = *config & !CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO
        });
        // The sum is exact, or else one step toward zero from it rounds alike.
        lanewise("fma", &["half"; 3], "half", "double product = (double)x * y, sum = product + z;
            double rest = fabs(product) > fabs((double)z) ? z - (sum - product) : product - (sum - z);
            r = convert_half_rtz(rest * sum < 0 ? nextafter(sum, 0.0) : sum);")
    }).tried(&[on(Intel, "math.fma.f16")]),
];
