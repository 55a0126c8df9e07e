//! Faults in making, building and asking about programs.

mod emulations;
mod errors;
mod queries;

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::Mutex;

use std::{ptr, slice, thread};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::intercept::intercept;
use crate::launch::{Launch, on_launch};
use crate::source::{prepend, rewrite};
use crate::trial::{Intel, Pocl7, on};

const REFUSALS: &str = "program.*_error.null_context program.*_error.null_program \
    program.unload_error program.kernel_count_error.unbuilt_program \
    program.kernel_names_error.unbuilt_program";
/// Families that check how a program was made by running it.
const RUN: &str = "program.link.function program.link_without_device_list program.link_many.objects \
    program.long_source program.binary.built program.binary_in_other_context program.il.build \
    program.il_binary program.global_variable_size program.unload.source_link \
    program.unload_between_compiles program.unload_while_building program.lifetime \
    program.sub_devices program.unroll_hint.for";

pub const FAULTS: &[Fault] = &[
    Fault::bug("source_ignores_lengths", source_ignores_lengths)
        .tried(&[on(Intel, "program.source.text_past_lengths")]),
    Fault::bug("rebuild_is_skipped", rebuild_is_skipped).tried(&[on(
        Intel,
        "program.rebuild.other_value program.rebuild_without_flushing program.recompile_after_link \
         program.include.other_folder_on_rebuild",
    )]),
    Fault::bug("build_drops_option", build_drops_option).tried(&[
        on(Intel, "lang.macros.relaxed").given("-cl-fast"),
        on(Intel, "program.option.fast_relaxed_math").given("-cl-fast"),
        on(Intel, "program.uniform_work_group_size").given("-cl-uniform"),
        on(Intel, "program.language.3_0").given("-cl-std"),
        on(Pocl7, "program.language_absent").given("-cl-std"),
    ]),
    Fault::bug("headers_searched_backwards", headers_searched_backwards)
        .tried(&[on(Intel, "program.header.first_of_one_name")]),
    Fault::bug("macro_is_missing", |_, name| prepend(name, &format!("#undef {name}"))).tried(&[
        on(Intel, "program.macro.image_support").given("__IMAGE_SUPPORT__"),
        on(Intel, "program.extension_macro.cl_khr_fp64").given("cl_khr_fp64"),
        on(
            Intel,
            "program.feature_macro.pipes program.listed_features program.language_2_0_features",
        )
        .given("__opencl_c_pipes"),
    ]),
    Fault::bug("line_numbers_start_late", line_numbers_start_late)
        .tried(&[on(Intel, "program.preprocessor.line_and_file")]),
    Fault::bug("library_is_called_an_object", queries::library_is_called_an_object)
        .tried(&[on(Intel, "program.state.library program.binary_type.library")]),
    Fault::bug("failed_build_has_no_status", queries::failed_build_has_no_status).tried(&[on(
        Intel,
        "program.record.failed_build program.failed_link program.error_directive",
    )]),
    Fault::bug("unload_forgets_options", queries::unload_forgets_options)
        .tried(&[on(Intel, "program.unload_then_query")]),
    Fault::bug("callback_comes_before_the_work", callback_comes_before_the_work)
        .tried(&[on(Intel, "program.callback.build")]),
    Fault::bug("kernel_names_have_a_space", queries::kernel_names_have_a_space)
        .tried(&[on(Intel, "program.kernels.two program.lifetime.program_holds_context")]),
    Fault::bug("kernel_count_is_the_room", queries::kernel_count_is_the_room)
        .tried(&[on(Intel, "program.kernels.one program.kernel_count_without_list")]),
    Fault::bug("long_kernel_name_is_cut", queries::long_kernel_name_is_cut)
        .tried(&[on(Intel, "program.kernels.long_names")]),
    Fault::bug("first_specialization_wins", first_specialization_wins)
        .tried(&[on(Intel, "program.specialization.last_value_counts")]),
    Fault::bug("program_retained_twice", program_retained_twice)
        .tried(&[on(Intel, "program.lifetime.reference_count")]),
    Fault::bug("binary_status_left_alone", binary_status_left_alone)
        .tried(&[on(Intel, "program.binary_status")]),
    Fault::bug("program_errors_confused", errors::program_errors_confused).tried(&[
        on(Intel, REFUSALS),
        on(Intel, "program.build_error.null_program").saying("clBuildProgram where program is"),
        on(Pocl7, "program.built_in_error.null_context"),
    ]),
    Fault::bug("new_program_is_called_executable", queries::new_program_is_called_executable)
        .tried(&[on(Intel, "program.no_binary.new")]),
    Fault::bug("program_miscounts_devices", queries::program_miscounts_devices).tried(&[
        on(Intel, "program.sub_devices.listed").given("1"),
        on(Pocl7, "program.built_in_program").given("0"),
    ]),
    Fault::bug("extensions_parted_by_a_tab", queries::extensions_parted_by_a_tab)
        .tried(&[on(Intel, "program.extension_names")]),
    Fault::bug("absent_module_is_a_string", queries::absent_module_is_a_string)
        .tried(&[on(Intel, "program.il_of_source"), on(Intel, "spirv.query")]),
    Fault::bug("language_list_misnames", queries::language_list_misnames)
        .tried(&[on(Intel, "program.language_list")]),
    Fault::bug("compatible_language_is_1_1", queries::compatible_language_is_1_1)
        .tried(&[on(Intel, "program.language_compatible")]),
    Fault::bug("chosen_groups_miss_an_odd_item", chosen_groups_miss_an_odd_item)
        .tried(&[on(Intel, RUN)]),
    Fault::bug(
        "release_callbacks_come_oldest_first",
        emulations::release_callbacks_come_oldest_first,
    )
    .tried(&[on(Intel, "program.lifetime.release_callbacks")
        .against("programs_have_release_callbacks")
        .beside("programs_have_release_callbacks")]),
    Fault::oddity("programs_have_release_callbacks", emulations::programs_have_release_callbacks),
    Fault::oddity("builds_finish_later", builds_finish_later)
        .tried(&[on(Intel, "program.callback.build program.callback.failed_build")]),
    Fault::oddity("long_kernel_name_is_refused", long_kernel_name_is_refused)
        .tried(&[on(Intel, "program.kernels.long_names")]),
    Fault::oddity("kernels_come_reversed", queries::kernels_come_reversed)
        .tried(&[on(Intel, "program.kernels.two program.kernels.similar_names")]),
];

/// # Safety
/// `options` must be null or a string.
unsafe fn options_of(options: *const c_char) -> CString {
    // SAFETY: passed on to the caller.
    if options.is_null() { CString::default() } else { unsafe { CStr::from_ptr(options) }.into() }
}

fn source_ignores_lengths(table: &mut Table, _: &str) {
    intercept!(
        table.clCreateProgramWithSource,
        |next, context, count, strings, lengths, status| {
            next(context, count, strings, ptr::null(), status)
        }
    );
}

/// A cache whose key lacks the options.
fn rebuild_is_skipped(table: &mut Table, _: &str) {
    let ask = table.clGetProgramBuildInfo.expect("every driver has it");
    let is_done = move |program: cl_program, count: cl_uint, devices: *const cl_device_id| {
        let mut status: cl_build_status = CL_BUILD_NONE;
        if count > 0 && !devices.is_null() {
            let (query, size) = (CL_PROGRAM_BUILD_STATUS, size_of::<cl_build_status>());
            // SAFETY: the list holds a device, and there is room for a status.
            unsafe {
                ask(program, *devices, query, size, (&raw mut status).cast(), ptr::null_mut())
            };
        }
        status == CL_BUILD_SUCCESS
    };
    intercept!(table.clBuildProgram, |next, program, count, devices, options, notify, data| {
        match is_done(program, count, devices) {
            true => CL_SUCCESS,
            false => next(program, count, devices, options, notify, data),
        }
    });
    intercept!(table.clCompileProgram, |next,
                                        program,
                                        count,
                                        devices,
                                        options,
                                        n,
                                        headers,
                                        names,
                                        notify,
                                        data| {
        match is_done(program, count, devices) {
            true => CL_SUCCESS,
            false => next(program, count, devices, options, n, headers, names, notify, data),
        }
    });
}

/// The parameter is the start of the option that gets lost.
fn build_drops_option(table: &mut Table, lost: &'static str) {
    intercept!(table.clBuildProgram, |next, program, count, devices, options, notify, data| {
        let given = options_of(options).to_string_lossy().into_owned();
        let kept: Vec<&str> = given.split(' ').filter(|word| !word.starts_with(lost)).collect();
        let kept = CString::new(kept.join(" ")).expect("it came from a C string");
        next(program, count, devices, kept.as_ptr(), notify, data)
    });
}

/// Of two headers with one name, the other one is found.
fn headers_searched_backwards(table: &mut Table, _: &str) {
    intercept!(table.clCompileProgram, |next,
                                        program,
                                        count,
                                        devices,
                                        options,
                                        n,
                                        headers,
                                        names,
                                        notify,
                                        data| {
        if headers.is_null() || names.is_null() {
            return next(program, count, devices, options, n, headers, names, notify, data);
        }
        let mut headers = slice::from_raw_parts(headers, n as usize).to_vec();
        let mut names = slice::from_raw_parts(names, n as usize).to_vec();
        headers.reverse();
        names.reverse();
        next(
            program,
            count,
            devices,
            options,
            n,
            headers.as_ptr(),
            names.as_mut_ptr(),
            notify,
            data,
        )
    });
}

/// The driver puts a line of its own before the source, and does not start counting anew.
fn line_numbers_start_late(_: &mut Table, _: &str) {
    rewrite(|text| format!("\n{text}"));
}

fn callback_comes_before_the_work(table: &mut Table, _: &str) {
    intercept!(table.clBuildProgram, |next, program, count, devices, options, notify, data| {
        let Some(notify) = notify else {
            return next(program, count, devices, options, None, data);
        };
        notify(program, data);
        next(program, count, devices, options, None, ptr::null_mut())
    });
}

fn first_specialization_wins(table: &mut Table, _: &str) {
    static SET: Mutex<BTreeSet<(usize, cl_uint)>> = Mutex::new(BTreeSet::new());
    intercept!(table.clSetProgramSpecializationConstant, |next, program, id, size, value| {
        match SET.lock().expect("no holder panics").insert((program as usize, id)) {
            true => next(program, id, size, value),
            false => CL_SUCCESS,
        }
    });
    // A new program may get the address of an old one.
    intercept!(table.clCreateProgramWithIL, |next, context, module, length, status| {
        let program = next(context, module, length, status);
        SET.lock().expect("no holder panics").retain(|(other, _)| *other != program as usize);
        program
    });
}

/// Left to choose, the driver makes groups of an even size, and forgets what is left over.
fn chosen_groups_miss_an_odd_item(table: &mut Table, _: &str) {
    on_launch!(table, |launch| {
        match (&launch.sizes(launch.global)[..], launch.local.is_null()) {
            ([items], true) => Launch { global: &(items & !1).max(1), ..launch }.send(),
            _ => launch.send(),
        }
    });
}

/// No length of a name is promised, though the Khronos suite demands 2048 characters.
fn long_kernel_name_is_refused(table: &mut Table, _: &str) {
    intercept!(table.clCreateKernel, |next, program, name, status| {
        let is_long = !name.is_null() && CStr::from_ptr(name).count_bytes() > 1024;
        next(program, if is_long { c"?".as_ptr() } else { name }, status)
    });
}

fn program_retained_twice(table: &mut Table, _: &str) {
    intercept!(table.clRetainProgram, |next, program| {
        next(program);
        next(program)
    });
}

fn binary_status_left_alone(table: &mut Table, _: &str) {
    intercept!(
        table.clCreateProgramWithBinary,
        |next, context, count, devices, lengths, binaries, each, status| {
            next(context, count, devices, lengths, binaries, ptr::null_mut(), status)
        }
    );
}

/// With a callback, a build for one device returns at once and is done by another thread.
fn builds_finish_later(table: &mut Table, _: &str) {
    let (retain, release) =
        table.clRetainProgram.zip(table.clReleaseProgram).expect("every driver has them");
    intercept!(table.clBuildProgram, |next, program, count, devices, options, notify, data| {
        let Some(callback) = notify.filter(|_| count == 1 && !devices.is_null()) else {
            return next(program, count, devices, options, notify, data);
        };
        retain(program);
        let (addresses, options) =
            ([program, *devices, data].map(|raw| raw as usize), options_of(options));
        thread::spawn(move || {
            let [program, device, data] = addresses.map(|address| address as *mut c_void);
            next(program, 1, &device, options.as_ptr(), None, ptr::null_mut());
            callback(program, data);
            release(program);
        });
        CL_SUCCESS
    });
}
