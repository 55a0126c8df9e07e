//! Faults in buffers and other memory objects.

mod data;
mod errors;
mod immutable;
mod lifetime;

use crate::Fault;
use crate::source::misread;
use crate::trial::{Intel, Pocl7, on};

const LIFETIMES: &str = "buffer.lifetime";

pub const FAULTS: &[Fault] = &[
    Fault::bug("rect_ignores_host_origin_z", data::rect_ignores_host_origin_z)
        .tried(&[on(Intel, "buffer.write_rect.plain")]),
    Fault::bug("fill_pattern_cut_at_64", data::fill_pattern_cut_at_64)
        .tried(&[on(Intel, "buffer.fill.plain buffer.kernel.long")]),
    Fault::bug("sub_buffer_origin_rounds_down", data::sub_buffer_origin_rounds_down)
        .tried(&[on(Intel, "buffer.sub_buffer.*.one_device buffer.kernel.in_place")]),
    Fault::bug("migration_to_host_loses_start", data::migration_to_host_loses_start)
        .tried(&[on(Intel, "buffer.migrate.*.one_device")]),
    Fault::bug("large_writes_wrap", data::large_writes_wrap)
        .tried(&[on(Intel, "limits.buffer.largest.blocking limits.constant.buffer_size")]),
    Fault::bug("argument_limits_overstated", data::argument_limits_overstated).tried(&[on(
        Intel,
        "limits.constant.arguments limits.local.argument limits.parameters.scalars",
    )]),
    Fault::bug("map_count_is_a_flag", data::map_count_is_a_flag)
        .tried(&[on(Intel, "buffer.mappings.count")]),
    Fault::bug("constant_memory_too_small", data::constant_memory_too_small)
        .tried(&[on(Intel, "limits.least")]),
    Fault::bug("pipe_capacity_rounds_up", data::pipe_capacity_rounds_up)
        .tried(&[on(Intel, "pipe.create")]),
    Fault::bug("host_access_flags_dropped", errors::host_access_flags_dropped)
        .tried(&[on(Intel, "buffer.host_access.write_only.*.transfers buffer.info.buffer")]),
    Fault::bug("buffer_properties_dropped", errors::buffer_properties_dropped)
        .tried(&[on(Intel, "buffer.info.properties")]),
    Fault::bug("memory_errors_are_vague", errors::memory_errors_are_vague).tried(&[on(
        Intel,
        "buffer.create*_error.zero_size buffer.copy_error.overlap \
         buffer.destructor_error.null_callback pipe.create_error.zero*",
    )]),
    Fault::bug("refused_write_stores_what_fits", errors::refused_write_stores_what_fits)
        .tried(&[on(Intel, "buffer.write_error.out_of_bounds").saying("after a refused command")]),
    Fault::bug("overlap_judged_by_extent", errors::overlap_judged_by_extent)
        .tried(&[on(Intel, "buffer.copy_rect.same_buffer")]),
    Fault::bug("destructors_run_in_order", lifetime::destructors_run_in_order)
        .tried(&[on(Intel, "buffer.lifetime.destructors")]),
    Fault::bug("destructors_run_at_release", lifetime::destructors_run_at_release)
        .tried(&[on(Intel, LIFETIMES)]),
    Fault::bug("destructors_run_twice", lifetime::destructors_run_twice)
        .tried(&[on(Intel, "buffer.lifetime.kernel_argument")]),
    Fault::bug("images_take_no_destructors", lifetime::images_take_no_destructors)
        .tried(&[on(Intel, "buffer.lifetime.destructors")]),
    Fault::bug("kernel_access_binds_host", errors::kernel_access_binds_host)
        .tried(&[on(Intel, "buffer.kernel.int")]),
    Fault::bug("refused_maps_return_junk", errors::refused_maps_return_junk)
        .tried(&[on(Pocl7, "buffer.host_access.no_access.buffer.forbidden_maps")]),
    Fault::bug("unaligned_host_ptr_is_copied", data::unaligned_host_ptr_is_copied)
        .tried(&[on(Intel, "buffer.kernel.unaligned_host_ptr")]),
    Fault::bug("never_uses_svm_pointer", data::never_uses_svm_pointer)
        .tried(&[on(Intel, "svm.buffer.coarse")]),
    Fault::bug("svm_free_takes_one_pointer", data::svm_free_takes_one_pointer)
        .tried(&[on(Intel, "svm.context")]),
    Fault::bug("nosvm_is_a_syntax_error", |_, _| misread("__attribute__((nosvm))", "nosvm"))
        .tried(&[on(Intel, "svm.counter").saying("clBuildProgram")]),
    Fault::oddity("destructors_run_late", lifetime::destructors_run_late)
        .tried(&[on(Intel, LIFETIMES)]),
    Fault::oddity("migration_reads_its_list_late", lifetime::migration_reads_its_list_late)
        .tried(&[on(Intel, "event.wait_list.migrate")]),
    Fault::oddity("has_immutable_buffers", immutable::has_immutable_buffers).tried(&[on(
        Intel,
        "buffer.host_access.immutable buffer.kernel.immutable buffer.*.immutable_flags \
         buffer.write.plain",
    )]),
    Fault::oddity("sub_buffers_need_pages", errors::sub_buffers_need_pages).tried(&[on(
        Intel,
        "buffer.*.sub_buffer buffer.sub_buffer.*.one_device buffer.copy.same_parent \
         buffer.create_sub_buffer_error.misaligned buffer.create_sub_buffer_error.out_of_bounds",
    )]),
    Fault::oddity("large_buffers_run_out", errors::large_buffers_run_out)
        .tried(&[on(Intel, "limits.buffer")]),
    Fault::oddity("invalidated_maps_hold_junk", data::invalidated_maps_hold_junk)
        .tried(&[on(Intel, "buffer.map buffer.host_access.write_only.*.allowed_maps")]),
];
