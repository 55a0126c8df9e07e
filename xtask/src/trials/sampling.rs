//! Trials of images and samplers in kernels.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const FLOATS: &str = "image.sample_linear.1d.unorm_int8 image.sample_nearest.1d.unorm_int8 \
    image.fetch.1d.unorm_int8 image.store.1d.unorm_int8 image.passes.integer \
    image.sample_linear_middle.1d.unorm_int8";
const SWEEPS: &str = "image.fetch_sweep.2d.unorm_int16 image.fetch_sweep.2d.float";
const INTEGERS: &str = "image.sample_nearest.1d.unsigned_int8 image.fetch_max.1d.unsigned_int8 \
    image.fetch.1d.signed_int16 image.store_extreme.1d.unsigned_int8";
const RAW: &str = "image.raw_formats image.copy_within.2d";
const FENCES: &str = "image.fence_*.2d";
const ARGUMENTS: &str =
    "image.most_arguments.read_only image.most_arguments.write_only sampler.most_arguments";
const OTHERS: &str = "sampler.sample_linear_literal.1d image.describe.2d.signed_int8 \
    image.argument_error.2d image.clone_kernel";

pub const TRIALS: &[Trial] = &[
    on(Intel, "unorm8_is_read_over_256", FLOATS),
    on(Intel, "mirrored_repeat_repeats", FLOATS),
    on(Intel, "linear_filter_has_no_border", FLOATS),
    on(Intel, "unorm8_write_truncates", FLOATS).saying("was given the colour").short(),
    on(Intel, "filter_weights_have_8_bits", FLOATS),
    on(Intel, "filter_weights_have_no_bits", FLOATS),
    on(Intel, "unorm16_middle_is_read_as_half", SWEEPS),
    on(Intel, "image_reads_flush_subnormals", SWEEPS),
    on(Intel, "signed_read_is_not_extended", INTEGERS),
    on(Intel, "nearest_rounds_coordinates", INTEGERS),
    on(Intel, "fetch_coordinates_have_13_bits", INTEGERS),
    on(Intel, "unsigned_write_wraps", INTEGERS),
    on(Intel, "unsigned_write_saturates_as_signed", FENCES),
    on(Intel, "image_barrier_is_dropped", FENCES),
    on(Intel, "late_handle_arguments_alias", ARGUMENTS),
    on(Intel, "literal_sampler_loses_mirroring", OTHERS),
    on(Intel, "image_height_is_even", OTHERS),
    on(Intel, "buffer_for_image_wrong_error", OTHERS),
    on(Intel, "lists_raw_formats", RAW),
    on(Intel, "raw_formats_are_only_advertised", RAW).against("lists_raw_formats"),
    on(Intel, "clone_is_its_source", OTHERS),
];
