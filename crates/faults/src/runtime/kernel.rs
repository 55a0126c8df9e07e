//! Faults in kernels, their launches and shared virtual memory.

mod arguments;
mod errors;
mod launches;
mod queries;
mod svm;

use crate::Fault;
use crate::trial::{Intel, on};

const OTHERS: &str = "sampler.sample_linear_literal.1d image.describe.2d.signed_int8 \
    image.argument_error.2d image.clone_kernel";
const ODD_LAUNCHES: &str = "kernel.argument.address_spaces kernel.argument.vector_buffers \
    svm.map svm.migrate svm.exec_info \
    svm.lists.coarse svm.neighbouring_bytes svm.atomics.fine";
const HELD_LAUNCHES: &str =
    "kernel.argument.captured kernel.empty.zero_size.in_order kernel.release.while_held";
const COARSE_ONLY: &str =
    "svm.alloc.coarse svm.alloc_error.flags svm.memcpy.coarse_to_coarse svm.lists.coarse";

pub const FAULTS: &[Fault] = &[
    Fault::bug("values_cut_at_16_bytes", arguments::values_cut_at_16_bytes).tried(&[on(Intel, "kernel.value.int kernel.argument.structure"), on(Intel, "lang.parameters.int --no-join")]),
    Fault::bug("null_buffer_keeps_old", arguments::null_buffer_keeps_old).tried(&[on(Intel, "kernel.argument.null_buffer")]),
    Fault::bug("value_is_not_updated", arguments::value_is_not_updated).tried(&[on(Intel, "kernel.argument.any_order kernel.argument.captured")]),
    Fault::bug("sampler_is_not_updated", arguments::sampler_is_not_updated).tried(&[on(Intel, "kernel.argument.captured_images")]),
    Fault::bug("empty_local_is_refused", arguments::empty_local_is_refused).tried(&[on(Intel, "kernel.argument.empty_local")]),
    Fault::bug("clone_is_its_source", arguments::clone_is_its_source).tried(&[on(Intel, "kernel.clone svm.clone"), on(Intel, OTHERS)]),
    Fault::bug("released_buffer_is_recycled", arguments::released_buffer_is_recycled).tried(&[on(Intel, "kernel.release.while_held")]),
    Fault::bug("kernel_error_confused", errors::confused).tried(&[on(Intel, "kernel.handle_error.retain").given("-48"), on(Intel, "kernel.set_error.index svm.set_error.pointer.index").given("-49"), on(
        Intel,
        "kernel.info_error.argument.value kernel.native_error.value",
    ).given("-30"), on(Intel, "kernel.image_error.image_access").given("-50"), on(Intel, "kernel.value_error.short").given("-51"), on(
        Intel,
        "kernel.launch_error.nd_range.wait_list_length svm.command_error.memcpy.wait_list_length",
    ).given("-57"), on(Intel, "svm.buffer_error").given("-61")]),
    Fault::bug("svm_alloc_ignores_bad_flags", errors::alloc_ignores_bad_flags).tried(&[on(Intel, "svm.alloc_error.flags")]),
    Fault::bug("odd_launch_drops_last_item", launches::odd_launch_drops_last_item).tried(&[on(Intel, ODD_LAUNCHES)]),
    Fault::bug("third_offset_is_dropped", launches::third_offset_is_dropped).tried(&[on(Intel, "kernel.size.offset.small")]),
    Fault::bug("empty_launch_runs_one_item", launches::empty_launch_runs_one_item).tried(&[on(Intel, "kernel.empty.zero_size")]),
    Fault::bug("task_runs_twice", launches::task_runs_twice).tried(&[on(Intel, "kernel.task")]),
    Fault::bug("native_kernel_skips_wait_list", launches::native_kernel_skips_wait_list).tried(&[on(Intel, "kernel.native")]),
    Fault::bug("local_memory_size_in_words", queries::local_memory_size_in_words).tried(&[on(Intel, "kernel.local_memory")]),
    Fault::bug("required_size_defaults_to_ones", queries::required_size_defaults_to_ones).tried(&[on(Intel, "kernel.info.work_groups")]),
    Fault::bug("required_size_is_reversed", queries::required_size_is_reversed).tried(&[on(Intel, "kernel.required_size")]),
    Fault::bug("arg_info_forgets_volatile", queries::arg_info_forgets_volatile).tried(&[on(Intel, "kernel.arg_info.global")]),
    Fault::bug("attributes_joined_by_commas", queries::attributes_joined_by_commas).tried(&[on(Intel, "kernel.attributes")]),
    Fault::bug("argument_count_is_last_index", queries::argument_count_is_last_index).tried(&[on(Intel, "kernel.info.identity kernel.arg_info.no_arguments")]),
    Fault::bug("sub_group_answers_one_more", queries::sub_group_answers_one_more).tried(&[on(Intel, "kernel.sub_groups.of_local_size subgroup.query.core").given("2034"), on(Intel, "kernel.sub_groups").given("11B8")]),
    Fault::bug("suggestion_is_halved", queries::suggestion_is_halved).tried(&[on(Intel, "kernel.suggested_size.1d")]),
    Fault::bug("svm_memcpy_drops_tail", svm::memcpy_drops_tail).tried(&[on(Intel, "svm.memcpy")]),
    Fault::bug("svm_fill_cuts_pattern", svm::fill_cuts_pattern).tried(&[on(Intel, "svm.fill.coarse")]),
    Fault::bug("svm_pointer_is_rounded_down", svm::pointer_is_rounded_down).tried(&[on(Intel, "svm.argument.global")]),
    Fault::bug("svm_alloc_is_misaligned", svm::alloc_is_misaligned).tried(&[on(Intel, "svm.alloc")]),
    Fault::bug("svm_buffer_is_a_copy", svm::buffer_is_a_copy).tried(&[on(Intel, "svm.buffer svm.buffer_storage")]),
    Fault::bug("svm_free_skips_wait_list", svm::free_skips_wait_list).tried(&[on(Intel, "svm.free_callback svm.wait_list.free")]),
    Fault::bug("svm_free_keeps_list", svm::free_keeps_list).tried(&[on(Intel, "svm.free_callback")]),
    Fault::bug("svm_pointer_outlasts_buffer", svm::pointer_outlasts_buffer).tried(&[on(Intel, "svm.argument.replaced")]),
    Fault::oddity("launches_block", launches::launches_block).tried(&[on(Intel, HELD_LAUNCHES)]),
    Fault::oddity("absent_local_size_is_one", launches::absent_local_size_is_one).tried(&[on(Intel, "kernel.size.powers kernel.required_size.absent")]),
    Fault::oddity("long_side_blames_group", errors::long_side_blames_group).tried(&[on(Intel, "kernel.launch_error.nd_range.long_side")]),
    Fault::oddity("svm_is_coarse_only", svm::coarse_only).tried(&[on(Intel, COARSE_ONLY)]),
];
