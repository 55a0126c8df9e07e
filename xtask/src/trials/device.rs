//! Trials of queries, and of the groups `platform`, `device` and `context`.

use super::{Trial, on};
use crate::drivers::Driver::{Intel, Pocl3};

const REFERENCE_COUNTS: &str = "*.query.reference_count platform.query.name image.query.width \
    pipe.query.packet_size";
const SETUP_ERRORS: &str = "platform.ids_error device.ids_error.no_* device.re*_error.null_handle \
    device.partition_error.no_room device.*timer_error.no_host_time context.create*_error.*sync \
    context.re*_error.null_handle context.destructor_error.no_callback";

pub const TRIALS: &[Trial] = &[
    on(Intel, "query_size_is_the_room", REFERENCE_COUNTS),
    on(Intel, "short_query_is_cut", "*.query_error.short_buffer"),
    on(Intel, "query_writes_half_a_size", "device.query.profiling_timer_resolution"),
    on(Intel, "constant_arguments_too_few", "device.query.max_constant_args"),
    on(Intel, "full_profile_without_compiler", "device.query.*_available"),
    on(
        Intel,
        "property_lists_lose_their_zero",
        "context.create context.create_from_type.own device.partition.*.properties",
    ),
    on(Intel, "device_extension_unlisted:cl_khr_3d_image_writes", "device.feature_formats"),
    on(Intel, "device_extension_unlisted:cl_khr_subgroup_rotate", "device.required_extensions"),
    on(Intel, "platform_extension_unlisted:cl_khr_fp16", "platform.extensions"),
    on(Intel, "last_spirv_capability_unlisted", "device.spirv"),
    on(Intel, "context_count_stops_at_eight", "context.references"),
    on(Intel, "dimensions_overstated", "device.most_dimensions"),
    on(Intel, "strongest_order_untold", "device.feature_macro.atomic*"),
    on(Intel, "sub_devices_are_not_counted", "device.references"),
    on(Intel, "device_timer_runs_slow", "device.timer"),
    on(Intel, "function_lookup_matches_prefix", "platform.unknown_function"),
    on(Intel, "setup_errors_are_mixed_up", SETUP_ERRORS),
    on(Pocl3, "setup_errors_are_mixed_up", "device.absent.pipe device.absent.*_timer"),
    on(Intel, "id_count_is_the_room", "platform.ids device.ids"),
    on(Intel, "context_destructors_run_early", "context.destructor"),
    on(Intel, "late_queues_skip_kernels", "context.several.hundred_queues"),
    on(Intel, "refused_queries_clear_their_buffers", "device.query_error queue.query_error"),
    on(Intel, "least_limits", "device.query"),
    on(Intel, "queries_fill_their_buffers", "device.query *.query_error.short_buffer"),
];
