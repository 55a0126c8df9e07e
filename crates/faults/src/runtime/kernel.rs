//! Faults in kernels, their launches and shared virtual memory.

mod arguments;
mod errors;
mod launches;
mod queries;
mod svm;

use crate::Fault;

pub const FAULTS: &[Fault] = &[
    Fault::bug("values_cut_at_16_bytes", arguments::values_cut_at_16_bytes),
    Fault::bug("null_buffer_keeps_old", arguments::null_buffer_keeps_old),
    Fault::bug("value_is_not_updated", arguments::value_is_not_updated),
    Fault::bug("sampler_is_not_updated", arguments::sampler_is_not_updated),
    Fault::bug("empty_local_is_refused", arguments::empty_local_is_refused),
    Fault::bug("clone_is_its_source", arguments::clone_is_its_source),
    Fault::bug("released_buffer_is_recycled", arguments::released_buffer_is_recycled),
    Fault::bug("kernel_error_confused", errors::confused),
    Fault::bug("svm_alloc_ignores_bad_flags", errors::alloc_ignores_bad_flags),
    Fault::bug("odd_launch_drops_last_item", launches::odd_launch_drops_last_item),
    Fault::bug("third_offset_is_dropped", launches::third_offset_is_dropped),
    Fault::bug("empty_launch_runs_one_item", launches::empty_launch_runs_one_item),
    Fault::bug("task_runs_twice", launches::task_runs_twice),
    Fault::bug("native_kernel_skips_wait_list", launches::native_kernel_skips_wait_list),
    Fault::bug("local_memory_size_in_words", queries::local_memory_size_in_words),
    Fault::bug("required_size_defaults_to_ones", queries::required_size_defaults_to_ones),
    Fault::bug("required_size_is_reversed", queries::required_size_is_reversed),
    Fault::bug("arg_info_forgets_volatile", queries::arg_info_forgets_volatile),
    Fault::bug("attributes_joined_by_commas", queries::attributes_joined_by_commas),
    Fault::bug("argument_count_is_last_index", queries::argument_count_is_last_index),
    Fault::bug("sub_group_answers_one_more", queries::sub_group_answers_one_more),
    Fault::bug("suggestion_is_halved", queries::suggestion_is_halved),
    Fault::bug("svm_memcpy_drops_tail", svm::memcpy_drops_tail),
    Fault::bug("svm_fill_cuts_pattern", svm::fill_cuts_pattern),
    Fault::bug("svm_pointer_is_rounded_down", svm::pointer_is_rounded_down),
    Fault::bug("svm_alloc_is_misaligned", svm::alloc_is_misaligned),
    Fault::bug("svm_buffer_is_a_copy", svm::buffer_is_a_copy),
    Fault::bug("svm_free_skips_wait_list", svm::free_skips_wait_list),
    Fault::bug("svm_free_keeps_list", svm::free_keeps_list),
    Fault::bug("svm_pointer_outlasts_buffer", svm::pointer_outlasts_buffer),
    Fault::oddity("launches_block", launches::launches_block),
    Fault::oddity("absent_local_size_is_one", launches::absent_local_size_is_one),
    Fault::oddity("long_side_blames_group", errors::long_side_blames_group),
    Fault::oddity("svm_is_coarse_only", svm::coarse_only),
];
