//! The queries of the objects in a context, with what those of `objects` must answer.

use fixtures::constants::{self, expect_constants};
use fixtures::devices::platform_property;
use fixtures::features::*;
use fixtures::query::Answer;
use fixtures::workload::SOURCE;
use harness::Result;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, POISON, Profiling, named};
use harness::rules::Binds;

use super::objects::*;
use super::table::*;
use super::value::EMPTY;
use super::value::Value::{self, *};

/// A driver may add references of its own.
pub const COUNTED: Value = Holds("is at least 1 for an object that is held", |a| a.at_least(1));
pub const THE_DEVICE: Value =
    Matches("is the device that was given", |a, object| a.points_to(object.device.clone()));
pub const THE_CONTEXT: Value =
    Matches("is the context of the object", |a, object| a.points_to(object.context.clone()));

#[rustfmt::skip]
pub const CONTEXT: &[Query] = &[
    query!(CL_CONTEXT_REFERENCE_COUNT: UINT => COUNTED),
    query!(CL_CONTEXT_NUM_DEVICES: UINT => Is("1 for a context of one device", 1)),
    query!(CL_CONTEXT_DEVICES: SIZES => THE_DEVICE),
    query!(CL_CONTEXT_PROPERTIES: SIZES => Holds("is the list that was given",
        |a| a.t.expect_properties(a.name, a.view(), &platform_property(a.t)?))),
];

#[rustfmt::skip]
pub const QUEUE: &[Query] = &[
    query!(CL_QUEUE_CONTEXT: SIZE => THE_CONTEXT),
    query!(CL_QUEUE_DEVICE: SIZE => THE_DEVICE),
    query!(CL_QUEUE_REFERENCE_COUNT: UINT => COUNTED),
    query!(CL_QUEUE_PROPERTIES: ULONG => Is("what was given", CL_QUEUE_PROFILING_ENABLE)),
    query!(CL_QUEUE_PROPERTIES_ARRAY: ULONGS => EMPTY).needs(V3_0),
    query!(CL_QUEUE_SIZE: UINT =>
        Holds("is the size that was given", |a| a.is(device_queue_bytes(a.t)?)))
        .needs(DEVICE_QUEUES).on(device_queue),
    query!(CL_QUEUE_DEVICE_DEFAULT: SIZE => Is("NULL where there is no default device queue", 0))
        .needs(V2_1).on(lone_queue).khronos_ignores_size(),
];

#[rustfmt::skip]
pub const BUFFER: &[Query] = &[
    query!(CL_MEM_TYPE: UINT =>
        Is("CL_MEM_OBJECT_BUFFER for a buffer", CL_MEM_OBJECT_BUFFER as u64)),
    query!(CL_MEM_FLAGS: ULONG => Is("the flags that were given", CL_MEM_READ_ONLY)),
    query!(CL_MEM_SIZE: SIZE => Is("the size that was given", BUFFER_BYTES as u64)),
    query!(CL_MEM_HOST_PTR: SIZE => Is("NULL without CL_MEM_USE_HOST_PTR", 0)),
    query!(CL_MEM_MAP_COUNT: UINT => Is("0 for a buffer that was never mapped", 0)),
    query!(CL_MEM_REFERENCE_COUNT: UINT => COUNTED),
    query!(CL_MEM_CONTEXT: SIZE => THE_CONTEXT),
    query!(CL_MEM_ASSOCIATED_MEMOBJECT: SIZE => Is("NULL for a plain buffer", 0)),
    query!(CL_MEM_OFFSET: SIZE => Is("0 for a plain buffer", 0)),
    query!(CL_MEM_USES_SVM_POINTER: UINT => Is("CL_FALSE for a plain buffer", 0)).needs(V2_0)
        .claims(&["test_api:consistency_svm"]),
    query!(CL_MEM_PROPERTIES: ULONGS => EMPTY).needs(V3_0),
];

#[rustfmt::skip]
pub const IMAGE: &[Query] = &[
    query!(CL_IMAGE_FORMAT: Shape::One(size_of::<cl_image_format>()) =>
        Holds("is the format that was given",
        |a| expect_constants(a.t, a.name, constants::IMAGE_FORMAT, a.view(),
                             &IMAGE_FORMAT.values()))),
    query!(CL_IMAGE_ELEMENT_SIZE: SIZE => Is("the size of one pixel", PIXEL_BYTES as u64)),
    query!(CL_IMAGE_ROW_PITCH: SIZE => Is("the width times the element size, if no pitch was given",
        (IMAGE_SIZE[0] * PIXEL_BYTES) as u64)).binds(Binds::Since(3, 0)),
    query!(CL_IMAGE_SLICE_PITCH: SIZE => Is("0 for a 2D image", 0)),
    query!(CL_IMAGE_WIDTH: SIZE => Is("the width that was given", IMAGE_SIZE[0] as u64)),
    query!(CL_IMAGE_HEIGHT: SIZE => Is("the height that was given", IMAGE_SIZE[1] as u64)),
    query!(CL_IMAGE_DEPTH: SIZE => Is("0 for a 2D image", 0)),
    query!(CL_IMAGE_ARRAY_SIZE: SIZE => Is("0 for an image that is no array", 0)),
    query!(CL_IMAGE_BUFFER: SIZE => Is("NULL for an image that is not made from a buffer", 0)),
    query!(CL_IMAGE_NUM_MIP_LEVELS: UINT => Is("0 for a plain image", 0)),
    query!(CL_IMAGE_NUM_SAMPLES: UINT => Is("0 for a plain image", 0)),
];

#[rustfmt::skip]
pub const PIPE: &[Query] = &[
    query!(CL_PIPE_PACKET_SIZE: UINT => Is("the size that was given", PACKET_BYTES as u64)),
    query!(CL_PIPE_MAX_PACKETS: UINT => Is("the number that was given", PACKETS as u64)),
    query!(CL_PIPE_PROPERTIES: SIZES => EMPTY).needs(V3_0),
];

#[rustfmt::skip]
pub const SAMPLER: &[Query] = &[
    query!(CL_SAMPLER_REFERENCE_COUNT: UINT => COUNTED),
    query!(CL_SAMPLER_CONTEXT: SIZE => THE_CONTEXT),
    query!(CL_SAMPLER_NORMALIZED_COORDS: UINT => Is("what was given", CL_TRUE as u64)),
    query!(CL_SAMPLER_ADDRESSING_MODE: UINT =>
        Is("the mode that was given", CL_ADDRESS_MIRRORED_REPEAT as u64)),
    query!(CL_SAMPLER_FILTER_MODE: UINT => Is("the mode that was given", CL_FILTER_LINEAR as u64)),
    query!(CL_SAMPLER_PROPERTIES: ULONGS => EMPTY).needs(V3_0),
];

#[rustfmt::skip]
pub const PROGRAM: &[Query] = &[
    query!(CL_PROGRAM_REFERENCE_COUNT: UINT => COUNTED),
    query!(CL_PROGRAM_CONTEXT: SIZE => THE_CONTEXT),
    query!(CL_PROGRAM_NUM_DEVICES: UINT => Is("1 in a context of one device", 1)),
    query!(CL_PROGRAM_DEVICES: SIZES => THE_DEVICE),
    query!(CL_PROGRAM_SOURCE: TEXT =>
        Holds("is the source that was given", |a| a.says(&SOURCE.to_string_lossy()))),
    query!(CL_PROGRAM_IL: Shape::List(1) => EMPTY).needs(V2_1)
        .claims(&["test_api:consistency_il_programs"]),
    query!(CL_PROGRAM_BINARY_SIZES: SIZES =>
        Holds("has one size above 0 for each device that it was built for",
        |a| a.has_len::<usize>(1).and_then(|()| a.at_least(1)))),
    query!(CL_PROGRAM_BINARIES: SIZES =>
        Matches("writes each binary, within its stated size", binary)).on(program_with_room),
    query!(CL_PROGRAM_NUM_KERNELS: SIZE => Is("the number of kernels in the source", 2)),
    query!(CL_PROGRAM_KERNEL_NAMES: TEXT =>
        Holds("is the names of the kernels, between semicolons", kernel_names)),
    query!(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: UINT => Is("CL_FALSE for OpenCL C", 0))
        .needs(V2_2).claims(&["test_api:consistency_prog_ctor_dtor"]),
    query!(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: UINT => Is("CL_FALSE for OpenCL C", 0))
        .needs(V2_2).claims(&["test_api:consistency_prog_ctor_dtor"]),
];

#[rustfmt::skip]
pub const BUILD: &[Query] = &[
    query!(CL_PROGRAM_BUILD_STATUS: UINT =>
        Is("CL_BUILD_SUCCESS after a build", CL_BUILD_SUCCESS as u64)),
    query!(CL_PROGRAM_BUILD_OPTIONS: TEXT => Holds("is the options that were given",
        |a| a.says(&harness::cl::with_added_options(OPTIONS).to_string_lossy()))),
    query!(CL_PROGRAM_BUILD_LOG: TEXT => Any),
    query!(CL_PROGRAM_BINARY_TYPE: UINT =>
        Is("that of an executable after a build", CL_PROGRAM_BINARY_TYPE_EXECUTABLE as u64)),
    // A compiler may add variables of its own.
    query!(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: SIZE =>
        Holds("is 0 on a device without program scope global variables",
            |a| if a.t.has(GLOBAL_VARIABLES)? { Ok(()) } else { a.is(0u64) })).needs(V2_0)
        .claims(&["test_api:consistency_progvar"]).khronos_ignores_size(),
];

#[rustfmt::skip]
pub const KERNEL: &[Query] = &[
    query!(CL_KERNEL_FUNCTION_NAME: TEXT =>
        Holds("is the name in the source", |a| a.says("scale"))),
    query!(CL_KERNEL_NUM_ARGS: UINT => Is("the number of parameters in the source", 2)),
    query!(CL_KERNEL_REFERENCE_COUNT: UINT => COUNTED),
    query!(CL_KERNEL_CONTEXT: SIZE => THE_CONTEXT),
    query!(CL_KERNEL_PROGRAM: SIZE =>
        Matches("is the program that the kernel came from", the_parent)),
    query!(CL_KERNEL_ATTRIBUTES: TEXT => Holds("holds the attributes in the source", attributes)),
];

#[rustfmt::skip]
pub const EVENT: &[Query] = &[
    query!(CL_EVENT_COMMAND_QUEUE: SIZE => Matches("is the queue of the command", the_parent)),
    query!(CL_EVENT_CONTEXT: SIZE => THE_CONTEXT),
    query!(CL_EVENT_COMMAND_TYPE: UINT =>
        Is("CL_COMMAND_FILL_BUFFER for a fill", CL_COMMAND_FILL_BUFFER as u64)),
    query!(CL_EVENT_COMMAND_EXECUTION_STATUS: UINT =>
        Is("CL_COMPLETE after a wait", CL_COMPLETE as u64)),
    query!(CL_EVENT_REFERENCE_COUNT: UINT => COUNTED),
];

#[rustfmt::skip]
pub const PROFILING: &[Query] = &[
    query!(CL_PROFILING_COMMAND_QUEUED: ULONG => Any),
    query!(CL_PROFILING_COMMAND_SUBMIT: ULONG =>
        Matches("is no earlier than CL_PROFILING_COMMAND_QUEUED",
        |a, event| follows(a, event, named!(CL_PROFILING_COMMAND_QUEUED), ">="))),
    query!(CL_PROFILING_COMMAND_START: ULONG =>
        Matches("is no earlier than CL_PROFILING_COMMAND_SUBMIT",
        |a, event| follows(a, event, named!(CL_PROFILING_COMMAND_SUBMIT), ">="))),
    query!(CL_PROFILING_COMMAND_END: ULONG =>
        Matches("is no earlier than CL_PROFILING_COMMAND_START",
        |a, event| follows(a, event, named!(CL_PROFILING_COMMAND_START), ">="))),
    query!(CL_PROFILING_COMMAND_COMPLETE: ULONG => Matches(
        "is no earlier than CL_PROFILING_COMMAND_END, and equal to it without device queues",
        |a, event| {
            let relation = if a.t.has(DEVICE_QUEUES)? { ">=" } else { "==" };
            follows(a, event, named!(CL_PROFILING_COMMAND_END), relation)
        })).needs(V2_0),
];

fn the_parent(a: &Answer<'_>, object: &Object) -> Result {
    a.points_to(object.parent.clone())
}

fn kernel_names(a: &Answer<'_>) -> Result {
    let is_both = ["scale;flip", "flip;scale"].contains(&&a.text()[..]);
    a.must(format_args!("name scale and flip, but is {:?}", a.text()), is_both)
}

fn attributes(a: &Answer<'_>) -> Result {
    let is_there = a.text().replace(' ', "").contains("work_group_size_hint(2,1,1)");
    a.must(format_args!("hold the work_group_size_hint, but is {:?}", a.text()), is_there)
}

fn binary(a: &Answer<'_>, object: &Object) -> Result {
    a.has_len::<usize>(1)?;
    let binary = object.binary.as_ref().expect("the query's object has room for it");
    let is_written = binary.values().iter().any(|byte| *byte != POISON);
    let condition = || format!("*({}) != {POISON}", binary.view().place());
    a.t.expect_that("CL_PROGRAM_BINARIES must write the binary", is_written, condition)?;
    a.t.check_host_guards(binary)
}

/// `relation` is `>=` or `==`.
fn follows(a: &Answer<'_>, event: &Object, earlier: Named<cl_uint>, relation: &str) -> Result {
    let before: Host<cl_ulong> = Profiling(event.typed()).info(earlier)?;
    let (time, other) = (a.number(), before.values()[0]);
    let complaint =
        format!("{} is {time} ns, but must be {relation} {}, {other} ns", a.name, earlier.name);
    a.t.expect_that(complaint, time == other || (time > other && relation == ">="), || {
        let (time, other) = (a.view::<u8>().place(), before.view().place());
        format!("*(cl_ulong *)({time}) {relation} *(cl_ulong *)({other})")
    })
}
