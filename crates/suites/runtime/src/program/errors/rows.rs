//! Which argument of which function is spoiled, and the errors that may follow.

use std::ptr;

use harness::cl::Strings;
use harness::cl::arg::{Null, Spelled};
use harness::cl::sys::*;

use super::Spoil::{Change, Doubtful, Foreign, Late};
use super::spoil::*;
use super::targets::*;
use super::{Row, Spoil, Target};
use crate::program::binary::{not_a_binary, reload, zero_length};
use crate::program::call::{List, c_text, pointer};
use crate::program::link::unresolved;
use crate::program::pair::Kind;

/// A change that is one statement.
macro_rules! set {
    (|$s:pat_param, $call:ident| $statement:expr) => {
        Change(|$s, $call| {
            $statement;
            Ok(())
        })
    };
}

const VALUE: &[cl_int] = &[CL_INVALID_VALUE];
const DEVICE: &[cl_int] = &[CL_INVALID_DEVICE];
const OPERATION: &[cl_int] = &[CL_INVALID_OPERATION];
const BAD_PROGRAM: &[cl_int] = &[CL_INVALID_PROGRAM];
const BAD_CONTEXT: &[cl_int] = &[CL_INVALID_CONTEXT];
const NO_EXECUTABLE: &[cl_int] = &[CL_INVALID_PROGRAM_EXECUTABLE];

const WRONG_HANDLE: Spoil = set!(|s, call| call.handle = wrong_kind(s)?);

const CONTEXT: &[Row] = &[
    ("null_context", Change(null_handle), BAD_CONTEXT),
    ("wrong_kind_of_context", WRONG_HANDLE, BAD_CONTEXT),
];
const PROGRAM: &[Row] = &[
    ("null_program", Change(null_handle), BAD_PROGRAM),
    ("wrong_kind_of_program", WRONG_HANDLE, BAD_PROGRAM),
];
const PLATFORM: &[Row] = &[
    (
        "null_platform",
        Doubtful("a loader may take NULL for its default platform", null_handle),
        &[CL_INVALID_PLATFORM],
    ),
    ("wrong_kind_of_platform", WRONG_HANDLE, &[CL_INVALID_PLATFORM]),
];

const DEVICES: &[Row] = &[
    ("device_count_without_list", set!(|_, call| call.devices = List::default()), VALUE),
    ("device_list_without_count", set!(|_, call| call.device_count = 0), VALUE),
    ("null_device", set!(|_, call| call.devices = List::of([pointer(Null)])), DEVICE),
    ("wrong_kind_of_device", set!(|s, call| call.devices = List::of([wrong_kind(s)?])), DEVICE),
    ("foreign_device", Foreign(Kind::Roots), DEVICE),
    ("foreign_sub_device", Foreign(Kind::SubDevices), DEVICE),
];

const NOTIFIED: &[Row] = &[("data_without_callback", Change(data_without_callback), VALUE)];

const OF_SOURCE: &[Row] = &[
    ("zero_count", set!(|_, call| call.count = 0), VALUE),
    ("null_strings", set!(|_, call| call.items = List::default()), VALUE),
    ("null_last_string", set!(|_, call| call.items.replace_last(pointer(Null))), VALUE),
];

const OF_BINARY: &[Row] = &[
    ("null_lengths", set!(|_, call| call.lengths = Spelled(ptr::null(), "NULL".into())), VALUE),
    ("null_binaries", set!(|_, call| call.items = List::default()), VALUE),
    ("null_binary", set!(|_, call| call.items.replace_last(pointer(Null))), VALUE),
    ("zero_length", set!(|_, call| zero_length(call)), VALUE),
    ("not_a_binary", set!(|_, call| not_a_binary(call)), &[CL_INVALID_BINARY]),
];

const OF_MODULE: &[Row] = &[
    ("null_module", set!(|_, call| call.data = pointer(Null)), VALUE),
    ("zero_length", set!(|_, call| call.data_size = 0), VALUE),
    ("not_a_module", set!(|_, call| call.set_data(&b"junk".repeat(50))), VALUE),
];

const OF_BUILT_IN: &[Row] = &[
    ("null_names", set!(|_, call| call.text = None), VALUE),
    ("unknown_name", set!(|_, call| call.text = Some(c_text("no_such_built_in_kernel"))), VALUE),
];

const OF_BUILD: &[Row] = &[
    ("unknown_option", Change(unknown_option), &[CL_INVALID_BUILD_OPTIONS]),
    ("broken_source", Change(|s, call| on(call, broken(s)?)), &[CL_BUILD_PROGRAM_FAILURE]),
    ("attached_kernel", Change(attach_kernel), OPERATION),
    ("linked_program", Change(|s, call| on(call, s.linked([&object(s)?], "")?)), OPERATION),
    (
        "binary_of_object",
        Doubtful("the binary must be an executable, but may still be called valid", |s, call| {
            on(call, reload(s, &object(s)?)?)
        }),
        &[CL_INVALID_BINARY],
    ),
];

const OF_COMPILE: &[Row] = &[
    ("unknown_option", Change(unknown_option), &[CL_INVALID_COMPILER_OPTIONS]),
    ("broken_source", Change(|s, call| on(call, broken(s)?)), &[CL_COMPILE_PROGRAM_FAILURE]),
    ("attached_kernel", Change(compile_with_kernel), OPERATION),
    ("program_from_binary", Change(|s, call| on(call, from_binary(s)?)), OPERATION),
    ("headers_without_count", set!(|_, call| call.count = 0), VALUE),
    ("null_headers", set!(|_, call| call.items = List::default()), VALUE),
    ("null_header_names", set!(|_, call| call.header_names = Strings::of(&[""; 0])), VALUE),
    (
        "header_of_other_context",
        Late(|s, call| with_item(call, foreign(s, |other| other.source("\n"))?)),
        BAD_CONTEXT,
    ),
];

const OF_LINK: &[Row] = &[
    (
        "unknown_option",
        set!(|_, call| call.text = Some(c_text("-cl-no-such-option"))),
        &[CL_INVALID_LINKER_OPTIONS],
    ),
    (
        "library_option_without_library",
        set!(|_, call| call.text = Some(c_text("-enable-link-options"))),
        &[CL_INVALID_LINKER_OPTIONS],
    ),
    ("no_inputs", set!(|_, call| (call.count, call.items) = (0, List::default())), VALUE),
    ("inputs_without_count", set!(|_, call| call.count = 0), VALUE),
    ("null_inputs", set!(|_, call| call.items = List::default()), VALUE),
    ("null_input", set!(|_, call| call.items.replace_last(pointer(Null))), BAD_PROGRAM),
    ("wrong_kind_of_input", set!(|s, call| call.items.replace_last(wrong_kind(s)?)), BAD_PROGRAM),
    ("input_of_other_context", Late(|s, call| with_item(call, foreign(s, object)?)), BAD_CONTEXT),
    ("source_among_objects", Change(source_among_objects), OPERATION),
    (
        "unresolved_function",
        Change(|s, call| with_item(call, unresolved(s)?)),
        &[CL_LINK_PROGRAM_FAILURE],
    ),
];

const OF_RELEASE_CALLBACK: &[Row] =
    &[("null_callback", set!(|_, call| call.notify = Spelled(None, "NULL".into())), VALUE)];

const OF_SPECIALIZATION: &[Row] = &[
    ("program_from_source", Change(|s, call| on(call, fresh(s)?)), BAD_PROGRAM),
    ("unknown_id", set!(|_, call| call.count = 99), &[CL_INVALID_SPEC_ID]),
    ("short_value", set!(|_, call| call.set_data(&[9; 2])), VALUE),
    ("long_value", set!(|_, call| call.set_data(&[9; 8])), VALUE),
    ("null_value", set!(|_, call| call.data = pointer(Null)), VALUE),
];

const UNBUILT: &[Row] =
    &[("unbuilt_program", Change(|s, call| on(call, fresh(s)?)), NO_EXECUTABLE)];
const NOT_EXECUTABLE: &[Row] = &[
    ("failed_program", Change(|s, call| on(call, after_failed_build(s)?)), NO_EXECUTABLE),
    ("compiled_object", Change(|s, call| on(call, object(s)?)), NO_EXECUTABLE),
];

const OF_KERNEL: &[Row] = &[
    ("null_name", set!(|_, call| call.text = None), VALUE),
    ("start_of_name", set!(|_, call| call.text = Some(c_text("prob"))), &[CL_INVALID_KERNEL_NAME]),
    ("longer_name", set!(|_, call| call.text = Some(c_text("probe2"))), &[CL_INVALID_KERNEL_NAME]),
    (
        "plain_function",
        set!(|_, call| call.text = Some(c_text("plain"))),
        &[CL_INVALID_KERNEL_NAME],
    ),
];

const OF_ALL_KERNELS: &[Row] = &[("too_little_room", Change(room_for_one), VALUE)];

pub fn all() -> Vec<(&'static Target, Vec<Row>)> {
    let [count, names, constructors, destructors] = KERNEL_QUERIES;
    let table: [(&'static Target, &[&[Row]]); 18] = [
        (&SOURCE, &[CONTEXT, OF_SOURCE]),
        (&BINARY, &[CONTEXT, DEVICES, OF_BINARY]),
        (&MODULE, &[CONTEXT, OF_MODULE]),
        (&BUILT_IN, &[CONTEXT, DEVICES, OF_BUILT_IN]),
        (&BUILD, &[PROGRAM, DEVICES, NOTIFIED, OF_BUILD]),
        (&COMPILE, &[PROGRAM, DEVICES, NOTIFIED, OF_COMPILE]),
        (&LINK, &[CONTEXT, DEVICES, NOTIFIED, OF_LINK]),
        (&RETAIN, &[PROGRAM]),
        (&RELEASE, &[PROGRAM]),
        (&RELEASE_CALLBACK, &[PROGRAM, OF_RELEASE_CALLBACK]),
        (&SPECIALIZATION, &[PROGRAM, OF_SPECIALIZATION]),
        (&UNLOAD, &[PLATFORM]),
        (&KERNEL, &[PROGRAM, UNBUILT, NOT_EXECUTABLE, OF_KERNEL]),
        (&ALL_KERNELS, &[PROGRAM, UNBUILT, NOT_EXECUTABLE, OF_ALL_KERNELS]),
        (count, &[UNBUILT, NOT_EXECUTABLE]),
        (names, &[UNBUILT, NOT_EXECUTABLE]),
        (constructors, &[UNBUILT]),
        (destructors, &[UNBUILT]),
    ];
    table.map(|(target, rows)| (target, rows.concat())).into()
}
