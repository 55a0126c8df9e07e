//! Trials of the faults in reading SPIR-V.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const SIGNS: &str = "spirv.integer.s_div.i32 spirv.convert.default.char_to_int \
    spirv.extended.s_max spirv.atomic.decrement";
const ORDER: &str = "spirv.flow.conditional.plain spirv.function.none spirv.linkage.import \
    spirv.memory.variable spirv.decoration.aliased spirv.composite.shuffle";
const OTHERS: &str = "spirv.float.f_unord_equal spirv.value.constant.ulong \
    spirv.specialization.default.ulong spirv.convert.rtp.f32_to_int spirv.broadcast.constant \
    spirv.printf.int64";

pub const TRIALS: &[Trial] = &[
    on(Intel, "spirv_loses_signs", SIGNS),
    on(Intel, "spirv_swaps_operands", ORDER),
    on(Intel, "spirv_orders_nans", OTHERS),
    on(Intel, "spirv_reads_one_word", OTHERS),
    on(Intel, "spirv_skips_broadcast", OTHERS),
    on(Intel, "spirv_ignores_rounding", OTHERS),
    on(Intel, "spirv_skips_insertion", "spirv.image"),
    on(Intel, "absent_module_is_a_string", "spirv.query"),
];
