//! Trials of images and samplers on the host.

use super::{Trial, on};
use crate::drivers::Driver::{Intel, Pocl7};

const REGIONS: &str = "image.read.2d.float image.write.2d.float image.map_*.2d.float \
    image.copy_*_buffer.2d.float image.copy.2d_to_3d.float image.copy_within.2d \
    image.fill_region.2d.float image.from_image.srgba_of_rgba";
const LARGEST: &str = "image.read_max.2d.float image.write_max.2d.float image.fill_max.2d.float \
    image.copy_*_buffer_max.2d.float image.copy_max.2d_to_2d.float";
const PITCHES: &str = "image.create.2d.float image.use_host_ptr.2d.float image.create_2d \
    image.info_pitch.2d.float image.from_buffer.2d.float image.from_*_buffer.2d image.create_slice_pitch";
const FILLS: &str = "image.fill.2d image.fill_extreme.2d.signed_int8";
const MIPMAPS: &str = "image.mipmap.*.unsigned_int8 image.*_error.mip_level image.copy_within.2d";
const IMMUTABLE: &str = "image.*_error.immutable image.copy_within.2d --only order=RGBA";
const REQUIREMENTS: &str = "image.requirements* image.copy_within.2d --only order=RGBA";

pub const TRIALS: &[Trial] = &[
    on(Intel, "image_origin_is_even", REGIONS),
    on(Intel, "image_coordinates_have_10_bits", LARGEST),
    on(Intel, "image_coordinates_have_10_bits:clEnqueueWriteImage", "image.limits.2d"),
    on(
        Intel,
        "image_slice_pitch_is_ignored",
        "image.read_slice_pitch.3d image.write_slice_pitch.3d",
    ),
    on(Intel, "image_buffer_offset_is_aligned", "image.*_odd_offset.2d"),
    on(Intel, "image_wait_list_cut_at_two", "image.wait_list"),
    on(Intel, "mapped_row_pitch_has_15_bits", "image.map_*_max.2d.float"),
    on(Intel, "mapped_slice_pitch_is_never_zero", "image.map_pitches.2d"),
    on(Intel, "image_copy_overlap_wrong_error", "image.copy_error.overlap"),
    on(Intel, "fill_truncates", FILLS).saying("was given the colour"),
    on(Intel, "fill_wraps_integers", FILLS),
    on(Intel, "fill_rounds_up_at_the_bound", FILLS),
    on(Intel, "image_read_loses_minus_zero", "image.special_bits"),
    on(Intel, "image_creation_ignores_pitches", PITCHES),
    on(Intel, "image_needs_two_slices", "image.create_one_slice"),
    on(Intel, "image_forgets_properties", "image.properties.2d"),
    on(
        Intel,
        "flat_image_has_depth_one",
        "image.info.2d.float image.info_max.2d.float image.memory_info.2d",
    ),
    on(Intel, "image_flags_wrong_error", "image.create_error.contradictory_flags"),
    on(Intel, "image_size_is_a_descriptor_error", "image.create_error.too_large"),
    on(Intel, "formats_omit_order:10BD", "image.minimum_formats.2d image.consistency"),
    on(Pocl7, "format_count_is_what_fits", "image.format_count.2d"),
    on(Intel, "formats_accept_no_entries", "image.formats_error.no_entries"),
    on(Intel, "few_image_formats", "image.minimum_formats image.consistency image.read.2d"),
    on(
        Intel,
        "sampler_falls_back_to_repeat",
        "sampler.create.plain sampler.create_error.addressing_mode",
    ),
    on(Intel, "sampler_release_does_nothing", "sampler.references sampler.release_error.null"),
    on(Intel, "has_mipmaps", MIPMAPS),
    on(Intel, "fill_ignores_mip_level", MIPMAPS).against("has_mipmaps"),
    on(Pocl7, "has_immutable_images", IMMUTABLE),
    on(Pocl7, "immutable_image_can_be_invalidated", IMMUTABLE).against("has_immutable_images"),
    on(Pocl7, "has_image_requirements", REQUIREMENTS),
    on(Pocl7, "requirements_give_any_side", REQUIREMENTS).against("has_image_requirements"),
];
