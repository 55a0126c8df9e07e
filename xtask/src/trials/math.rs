//! The trials of `math`, and of what every sweep leans on.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const EXP: &str = "math.exp.f32";
const WHOLE_SWEEP: &str = "math.exp.f32 --depth full";
/// The inputs from about 2 to 2^17.
const PART_OF_SWEEP: &str = "math.exp.f32 --depth full --shard 9/32";
/// Those from 2 to 4.
const SOME_BLOCKS: &str = "math.exp.f32 --depth full --variant bits0x40000000..0x40800000";
/// Not `fract`, `frexp` or `nextafter`, which Intel's runtime really gets wrong when it flushes.
const FLUSHABLE: &str = "math.exp.f32 math.add.f32 math.multiply.f32 math.fma.f32 math.log.f32 \
    math.pow.f32 math.floor.f32";

pub const TRIALS: &[Trial] = &[
    on(Intel, "small_groups_run_out", EXP).short(),
    on(Intel, "exp_one_input:0x40490fdb", WHOLE_SWEEP).saying("bits 0x40490fdb, at width 4"),
    on(Intel, "exp_last_lane", EXP).saying("at width 3 in lane 2").short(),
    on(Intel, "exp_flushes_unannounced", EXP).short(),
    on(Intel, "exp_overflows_early", EXP).short(),
    on(Intel, "exp_minus_infinity_is_minus_zero", EXP).short(),
    on(Intel, "exp_loses_nan", EXP).short(),
    on(Intel, "sin_reduces_with_106_bits", "math.sin.f64"),
    on(Intel, "log_double_five_ulps_near_one", "math.log.f64"),
    on(Intel, "sinpi_zero_is_always_positive", "math.sinpi.f32"),
    on(Intel, "powr_is_pow", "math.powr.f32"),
    on(Intel, "hypot_squares_overflow", "math.hypot.f64"),
    on(Intel, "half_sin_ends_at_32768", "math.half_sin.f32"),
    on(Intel, "degrees_constant_is_short", "common.degrees.f32"),
    on(Intel, "fma_half_through_float", "math.fma.f16"),
    on(Intel, "round_adds_a_half", "math.round.f64"),
    on(Intel, "ldexp_exponent_wraps", "math.ldexp.f32"),
    on(Intel, "fract_reaches_one", "math.fract.f32"),
    on(Intel, "rint_folds_ties_away", "math.rint.f32").saying("with constant x"),
    on(Intel, "compiler_flushes_unasked", "math.add.f32 math.multiply.f32"),
    on(Intel, "relaxed_cos_has_ten_bits", "math.cos.relaxed_f32"),
    on(Intel, "native_log_skips_a_lane", "math.native_log.f32").saying("at width 8 in lane 7"),
    on(Intel, "vstore3_overruns", EXP).saying("the guard bytes after the results of w3").short(),
    on(Intel, "exp_at_the_bound", EXP).short(),
    on(Intel, "flushes_subnormals", "math.exp.f32 workgroups.*.float"),
    on(Intel, "flushes_subnormals,compiler_flushes", FLUSHABLE).short(),
    on(Intel, "fmax_prefers_minus_zero", "math.fmax.f32"),
    on(Intel, "mad_is_fused_in_odd_lanes", "math.mad.f32"),
    on(Intel, "half_fma_rounds_toward_zero", "math.fma.f16"),
    on(Intel, "calls_itself_a_gpu", PART_OF_SWEEP),
    on(Intel, "calls_itself_a_gpu,exp_widths_differ:0xfff", PART_OF_SWEEP),
    on(Intel, "calls_itself_a_gpu,exp_widths_differ:0x3", SOME_BLOCKS).short(),
    on(Intel, "calls_itself_a_gpu,exp_one_input:0x40490fdb", PART_OF_SWEEP)
        .saying("bits 0x40490fdb"),
    on(Intel, "calls_itself_a_gpu,atomic_inc_is_lost", PART_OF_SWEEP)
        .saying("where two buffers differ"),
    on(Intel, "calls_itself_a_gpu,atomic_inc_is_lost,exp_one_input:0x40490fdb", PART_OF_SWEEP)
        .saying("bits 0x40490fdb")
        .short(),
    on(Intel, "calls_itself_a_gpu,atomics_stop_after_one,exp_widths_differ:0xfff", PART_OF_SWEEP)
        .saying("where two buffers differ"),
];
