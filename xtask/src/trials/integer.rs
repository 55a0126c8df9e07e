//! The trials of `integer` and `relational`.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

pub const TRIALS: &[Trial] = &[
    on(Intel, "shift_count_has_five_bits", "integer.shift_right.long --no-join"),
    on(Intel, "comparison_subtracts", "integer.less_equal.short --no-join"),
    on(Intel, "mad_sat_saturates_twice", "integer.mad_sat.short --no-join"),
    on(Intel, "mul_hi_drops_carry", "integer.mul_hi.ulong --no-join"),
    on(Intel, "clz_of_zero_is_32", "integer.clz.ushort --no-join"),
    on(Intel, "hadd_rounds_toward_zero", "integer.hadd.char --no-join"),
    on(Intel, "mul24_extends_unsigned", "integer.mul24.uint --no-join"),
    on(Intel, "bitfield_insert_wraps_count", "integer.bitfield_insert.ulong --no-join"),
    on(Intel, "dot_saturates_halfway", "integer.dot_acc_sat_4x8packed.char_char --no-join"),
    on(Intel, "packed_dot_unlisted", "integer.dot_capabilities"),
    on(Intel, "islessgreater_holds_of_nan", "relational.islessgreater.f32 --no-join"),
    on(Intel, "isnan_reads_high_word", "relational.isnan.f64 --no-join"),
    on(Intel, "scalar_signbit_is_minus_one", "relational.signbit.f32 --no-join"),
    on(Intel, "select_tests_whole_lane", "relational.select.short_short --no-join"),
    on(Intel, "bitselect_quiets_nan", "relational.bitselect.f32 --no-join"),
    on(Intel, "any_tests_all_bits", "relational.any.long --no-join"),
    on(Intel, "shuffle2_keeps_high_mask_bits", "relational.shuffle2.int --no-join"),
    on(Intel, "mul24_ignores_high_bits", "integer.mul24.uint --no-join"),
    on(Intel, "clamp_prefers_lower_bound", "integer.clamp.int --no-join"),
];
