//! Trials of buffers, pipes on the host, and limits.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const MAPS: &str = "buffer.map";
const LIFETIMES: &str = "buffer.lifetime";

pub const TRIALS: &[Trial] = &[
    on(Intel, "unmap_drops_tail", MAPS).short(),
    on(Intel, "map_aligns_offset", MAPS),
    on(Intel, "map_wrong_error", "buffer.map_error.out_of_bounds"),
    on(Intel, "rect_ignores_host_origin_z", "buffer.write_rect.plain"),
    on(Intel, "fill_pattern_cut_at_64", "buffer.fill.plain buffer.kernel.long"),
    on(
        Intel,
        "sub_buffer_origin_rounds_down",
        "buffer.sub_buffer.*.one_device buffer.kernel.in_place",
    ),
    on(Intel, "migration_to_host_loses_start", "buffer.migrate.*.one_device"),
    on(Intel, "large_writes_wrap", "limits.buffer.largest.blocking limits.constant.buffer_size"),
    on(
        Intel,
        "argument_limits_overstated",
        "limits.constant.arguments limits.local.argument limits.parameters.scalars",
    ),
    on(Intel, "map_count_is_a_flag", "buffer.mappings.count"),
    on(Intel, "constant_memory_too_small", "limits.least"),
    on(Intel, "pipe_capacity_rounds_up", "pipe.create"),
    on(
        Intel,
        "host_access_flags_dropped",
        "buffer.host_access.write_only.*.transfers buffer.info.buffer",
    ),
    on(Intel, "buffer_properties_dropped", "buffer.info.properties"),
    on(
        Intel,
        "memory_errors_are_vague",
        "buffer.create*_error.zero_size buffer.copy_error.overlap \
         buffer.destructor_error.null_callback pipe.create_error.zero*",
    ),
    on(Intel, "refused_write_stores_what_fits", "buffer.write_error.out_of_bounds")
        .saying("after a refused call"),
    on(Intel, "overlap_judged_by_extent", "buffer.copy_rect.same_buffer"),
    on(Intel, "destructors_run_in_order", "buffer.lifetime.destructors"),
    on(Intel, "destructors_run_at_release", LIFETIMES),
    on(Intel, "destructors_run_twice", "buffer.lifetime.kernel_argument"),
    on(Intel, "migration_reads_its_list_late", "event.wait_list.migrate"),
    on(Intel, "destructors_run_late", LIFETIMES),
    on(
        Intel,
        "sub_buffers_need_pages",
        "buffer.*.sub_buffer buffer.sub_buffer.*.one_device buffer.copy.same_parent \
         buffer.create_sub_buffer_error.misaligned buffer.create_sub_buffer_error.out_of_bounds",
    ),
    on(
        Intel,
        "has_immutable_buffers",
        "buffer.host_access.immutable buffer.kernel.immutable buffer.*.immutable_flags \
         buffer.write.plain",
    ),
    on(Intel, "large_buffers_run_out", "limits.buffer"),
    on(
        Intel,
        "invalidated_maps_hold_junk",
        "buffer.map buffer.host_access.write_only.*.allowed_maps",
    ),
];
