//! The trials of `convert` and `half`.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

pub const TRIALS: &[Trial] = &[
    on(Intel, "saturation_narrows_first", "convert.uchar_sat.long"),
    on(Intel, "saturation_misses_last_lane", "convert.int_sat.uint").saying("at width 3 in lane 2"),
    on(Intel, "saturation_loses_nan", "convert.int_sat.f32"),
    on(Intel, "rte_rounds_ties_away", "convert.short_rte.f64").saying("at width 8"),
    on(Intel, "rtp_flushes_unannounced", "convert.int_rtp.f32"),
    on(Intel, "ulong_to_float_rounds_twice", "convert.f32.ulong"),
    on(Intel, "rtz_overflows_to_infinity", "convert.f32_rtz.f64"),
    on(Intel, "vload_half_flushes", "half.vload_half").saying("at width 8"),
    on(Intel, "vload_half_aligns_address", "half.vload_half").saying("at width 2"),
    on(Intel, "vstore_half_rounds_twice", "half.vstore_half_rte.f64").saying("at width 4"),
    on(Intel, "vstorea_half3_packs", "half.vstorea_half_rtz.f32").saying("at width 3"),
    on(Intel, "vstore_half3_overruns_local", "half.vstore_half_rtn.f32")
        .saying("the guard bytes after the results of w3local"),
    on(Intel, "garbage_out_of_range", "convert.int.f32 convert.char.int"),
    on(Intel, "compiler_is_embedded", "half.vstore_half.f32"),
    on(Intel, "conversions_flush", "convert.int_rtp.f32 convert.f32_rtp.f64"),
];
