//! Faults in buffers and other memory objects.

mod data;
mod errors;
mod immutable;
mod lifetime;

use crate::Fault;

pub const FAULTS: &[Fault] = &[
    Fault::bug("rect_ignores_host_origin_z", data::rect_ignores_host_origin_z),
    Fault::bug("fill_pattern_cut_at_64", data::fill_pattern_cut_at_64),
    Fault::bug("sub_buffer_origin_rounds_down", data::sub_buffer_origin_rounds_down),
    Fault::bug("migration_to_host_loses_start", data::migration_to_host_loses_start),
    Fault::bug("large_writes_wrap", data::large_writes_wrap),
    Fault::bug("argument_limits_overstated", data::argument_limits_overstated),
    Fault::bug("map_count_is_a_flag", data::map_count_is_a_flag),
    Fault::bug("constant_memory_too_small", data::constant_memory_too_small),
    Fault::bug("pipe_capacity_rounds_up", data::pipe_capacity_rounds_up),
    Fault::bug("host_access_flags_dropped", errors::host_access_flags_dropped),
    Fault::bug("buffer_properties_dropped", errors::buffer_properties_dropped),
    Fault::bug("memory_errors_are_vague", errors::memory_errors_are_vague),
    Fault::bug("refused_write_stores_what_fits", errors::refused_write_stores_what_fits),
    Fault::bug("overlap_judged_by_extent", errors::overlap_judged_by_extent),
    Fault::bug("destructors_run_in_order", lifetime::destructors_run_in_order),
    Fault::bug("destructors_run_at_release", lifetime::destructors_run_at_release),
    Fault::bug("destructors_run_twice", lifetime::destructors_run_twice),
    Fault::oddity("destructors_run_late", lifetime::destructors_run_late),
    Fault::oddity("migration_reads_its_list_late", lifetime::migration_reads_its_list_late),
    Fault::oddity("has_immutable_buffers", immutable::has_immutable_buffers),
    Fault::oddity("sub_buffers_need_pages", errors::sub_buffers_need_pages),
    Fault::oddity("large_buffers_run_out", errors::large_buffers_run_out),
    Fault::oddity("invalidated_maps_hold_junk", data::invalidated_maps_hold_junk),
];
