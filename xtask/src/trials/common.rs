//! The trials of `common`, `geometric` and `contraction`.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

pub const TRIALS: &[Trial] = &[
    on(Intel, "min_flushes_unannounced", "common.min_scalar.f32"),
    on(Intel, "max_compares_bits", "common.max.f32").saying("at width 3"),
    on(Intel, "step_excludes_the_edge", "common.step_scalar.f16"),
    on(Intel, "sign_loses_minus_zero", "common.sign.f32"),
    on(Intel, "mix_factor_has_16_bits", "common.mix.f32"),
    on(Intel, "smoothstep_guards_its_division", "common.smoothstep.f32"),
    on(Intel, "smoothstep_at_the_bound", "common.smoothstep.f32"),
    on(Intel, "length_overflows", "geometric.length.f64").saying("variant w2"),
    on(Intel, "length_at_the_bound", "geometric.length.f32"),
    on(Intel, "distance_expands_the_square", "geometric.distance.f32").saying("variant w3"),
    on(Intel, "normalize_of_infinity_is_nan", "geometric.normalize.f32 --variant w1"),
    on(Intel, "cross_computes_w", "geometric.cross.f32").saying("lane 3"),
    on(Intel, "dot_drops_low_bits", "geometric.dot.f32").saying("variant w4"),
    on(Intel, "contract_off_is_ignored", "contraction.neg_sub_mul.f32"),
    on(Intel, "contract_off_needs_file_scope", "contraction.block_off.f32"),
];
