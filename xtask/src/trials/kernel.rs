//! Trials of kernels and shared virtual memory.

use super::{Trial, on};
use crate::drivers::Driver::Intel;

const ODD_LAUNCHES: &str = "kernel.argument.address_spaces svm.map svm.migrate svm.exec_info \
    svm.lists.coarse svm.neighbouring_bytes svm.atomics.fine";
const HELD_LAUNCHES: &str =
    "kernel.argument.captured kernel.empty.zero_size.in_order kernel.release.while_held";
const COARSE_ONLY: &str =
    "svm.alloc.coarse svm.alloc_error.flags svm.memcpy.coarse_to_coarse svm.lists.coarse";

pub const TRIALS: &[Trial] = &[
    on(Intel, "values_cut_at_16_bytes", "kernel.value.int kernel.argument.structure"),
    on(Intel, "null_buffer_keeps_old", "kernel.argument.null_buffer"),
    on(Intel, "value_is_not_updated", "kernel.argument.any_order kernel.argument.captured"),
    on(Intel, "sampler_is_not_updated", "kernel.argument.captured_images"),
    on(Intel, "empty_local_is_refused", "kernel.argument.empty_local"),
    on(Intel, "clone_is_its_source", "kernel.clone svm.clone"),
    on(Intel, "released_buffer_is_recycled", "kernel.release.while_held"),
    on(Intel, "kernel_error_confused:-48", "kernel.handle_error.retain"),
    on(Intel, "kernel_error_confused:-49", "kernel.set_error.index svm.set_error.pointer.index"),
    on(
        Intel,
        "kernel_error_confused:-30",
        "kernel.info_error.argument.value kernel.native_error.value",
    ),
    on(Intel, "kernel_error_confused:-50", "kernel.image_error.image_access"),
    on(Intel, "kernel_error_confused:-51", "kernel.value_error.short"),
    on(
        Intel,
        "kernel_error_confused:-57",
        "kernel.launch_error.nd_range.wait_list_length svm.command_error.memcpy.wait_list_length",
    ),
    on(Intel, "kernel_error_confused:-61", "svm.buffer_error"),
    on(Intel, "svm_alloc_ignores_bad_flags", "svm.alloc_error.flags"),
    on(Intel, "odd_launch_drops_last_item", ODD_LAUNCHES),
    on(Intel, "third_offset_is_dropped", "kernel.size.offset.small"),
    on(Intel, "empty_launch_runs_one_item", "kernel.empty.zero_size"),
    on(Intel, "task_runs_twice", "kernel.task"),
    on(Intel, "native_kernel_skips_wait_list", "kernel.native"),
    on(Intel, "local_memory_size_in_words", "kernel.local_memory"),
    on(Intel, "required_size_defaults_to_ones", "kernel.info.work_groups"),
    on(Intel, "required_size_is_reversed", "kernel.required_size"),
    on(Intel, "arg_info_forgets_volatile", "kernel.arg_info.global"),
    on(Intel, "attributes_joined_by_commas", "kernel.attributes"),
    on(Intel, "argument_count_is_last_index", "kernel.info.identity kernel.arg_info.no_arguments"),
    on(Intel, "sub_group_answers_one_more:2034", "kernel.sub_groups.of_local_size"),
    on(Intel, "sub_group_answers_one_more:11B8", "kernel.sub_groups"),
    on(Intel, "suggestion_is_halved", "kernel.suggested_size.1d"),
    on(Intel, "svm_memcpy_drops_tail", "svm.memcpy"),
    on(Intel, "svm_fill_cuts_pattern", "svm.fill.coarse"),
    on(Intel, "svm_pointer_is_rounded_down", "svm.argument.global"),
    on(Intel, "svm_alloc_is_misaligned", "svm.alloc"),
    on(Intel, "svm_buffer_is_a_copy", "svm.buffer svm.buffer_storage"),
    on(Intel, "svm_free_skips_wait_list", "svm.free_callback svm.wait_list.free"),
    on(Intel, "svm_free_keeps_list", "svm.free_callback"),
    on(Intel, "svm_pointer_outlasts_buffer", "svm.argument.replaced"),
    on(Intel, "launches_block", HELD_LAUNCHES),
    on(Intel, "absent_local_size_is_one", "kernel.size.powers kernel.required_size.absent"),
    on(Intel, "long_side_blames_group", "kernel.launch_error.nd_range.long_side"),
    on(Intel, "svm_is_coarse_only", COARSE_ONLY),
];
