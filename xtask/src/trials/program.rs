//! Trials of the faults in programs.

use super::{Trial, on};
use crate::drivers::Driver::{Intel, Pocl7};

/// Families that check how a program was made by running it.
const RUN: &str = "program.link.function program.link_without_device_list program.link_many.objects \
    program.long_source program.binary.built program.binary_in_other_context program.il.build \
    program.il_binary program.global_variable_size program.unload.source_link \
    program.unload_between_compiles program.unload_while_building program.lifetime \
    program.sub_devices program.unroll_hint.for";

const REFUSALS: &str = "program.*_error.null_context program.*_error.null_program \
    program.unload_error program.kernel_count_error.unbuilt_program \
    program.kernel_names_error.unbuilt_program";

pub const TRIALS: &[Trial] = &[
    on(Intel, "source_ignores_lengths", "program.source.text_past_lengths"),
    on(
        Intel,
        "rebuild_is_skipped",
        "program.rebuild.other_value program.rebuild_without_flushing program.recompile_after_link \
         program.include.other_folder_on_rebuild",
    ),
    on(Intel, "build_drops_option:-cl-fast", "program.option.fast_relaxed_math"),
    on(Intel, "build_drops_option:-cl-uniform", "program.uniform_work_group_size"),
    on(Intel, "build_drops_option:-cl-std", "program.language.3_0"),
    on(Intel, "headers_searched_backwards", "program.header.first_of_one_name"),
    on(Intel, "macro_is_missing:__IMAGE_SUPPORT__", "program.macro.image_support"),
    on(Intel, "macro_is_missing:cl_khr_fp64", "program.extension_macro.cl_khr_fp64"),
    on(
        Intel,
        "macro_is_missing:__opencl_c_pipes",
        "program.feature_macro.pipes program.listed_features program.language_2_0_features",
    ),
    on(Intel, "line_numbers_start_late", "program.preprocessor.line_and_file"),
    on(Intel, "library_is_called_an_object", "program.state.library program.binary_type.library"),
    on(Intel, "new_program_is_called_executable", "program.no_binary.new"),
    on(
        Intel,
        "failed_build_has_no_status",
        "program.record.failed_build program.failed_link program.error_directive",
    ),
    on(Intel, "unload_forgets_options", "program.unload_then_query"),
    on(Intel, "callback_comes_before_the_work", "program.callback.build"),
    on(
        Intel,
        "kernel_names_have_a_space",
        "program.kernels.two program.lifetime.program_holds_context",
    ),
    on(Intel, "kernel_count_is_the_room", "program.kernels.one program.kernel_count_without_list"),
    on(Intel, "first_specialization_wins", "program.specialization.last_value_counts"),
    on(Intel, "program_retained_twice", "program.lifetime.reference_count"),
    on(Intel, "binary_status_left_alone", "program.binary_status"),
    on(Intel, "program_miscounts_devices:1", "program.sub_devices.listed"),
    on(Pocl7, "program_miscounts_devices:0", "program.built_in_program"),
    on(Intel, "extensions_parted_by_a_tab", "program.extension_names"),
    on(Pocl7, "build_drops_option:-cl-std", "program.language_absent"),
    on(Intel, "absent_module_is_a_string", "program.il_of_source"),
    on(Intel, "language_list_misnames", "program.language_list"),
    on(Intel, "compatible_language_is_1_1", "program.language_compatible"),
    on(Intel, "program_errors_confused", REFUSALS),
    on(Intel, "program_errors_confused", "program.build_error.null_program")
        .saying("clBuildProgram with null program"),
    on(Pocl7, "program_errors_confused", "program.built_in_error.null_context"),
    on(
        Intel,
        "programs_have_release_callbacks,release_callbacks_come_oldest_first",
        "program.lifetime.release_callbacks",
    )
    .against("programs_have_release_callbacks"),
    on(Intel, "chosen_groups_miss_an_odd_item", RUN),
    on(Intel, "builds_finish_later", "program.callback.build program.callback.failed_build"),
    on(Intel, "kernels_come_reversed", "program.kernels.two program.kernels.similar_names"),
];
