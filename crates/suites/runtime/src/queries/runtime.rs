//! The queries of the objects in a context, with what those of `objects` must answer.

use harness::Result;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{POISON, named};

use super::answer::{Answer, any, counted, empty, zero};
use super::objects::*;
use super::table::*;
use crate::device::check::platform_property;
use crate::device::features::*;
use crate::device::work::SOURCE;

pub const CONTEXT: &[Query] = queries! {
    CL_CONTEXT_REFERENCE_COUNT: UINT => counted;
    CL_CONTEXT_NUM_DEVICES: UINT => |a| a.is(1u32);
    CL_CONTEXT_DEVICES: SIZES => the_device;
    CL_CONTEXT_PROPERTIES: SIZES =>
        |a| a.t.expect_properties("CL_CONTEXT_PROPERTIES", a.view(), &platform_property(a.t)?);
};

pub const QUEUE: &[Query] = queries! {
    CL_QUEUE_CONTEXT: SIZE => the_context;
    CL_QUEUE_DEVICE: SIZE => the_device;
    CL_QUEUE_REFERENCE_COUNT: UINT => counted;
    CL_QUEUE_PROPERTIES: ULONG => |a| a.is(CL_QUEUE_PROFILING_ENABLE);
    CL_QUEUE_PROPERTIES_ARRAY: ULONGS, needs(V3_0) => empty;
    CL_QUEUE_SIZE: UINT, needs(DEVICE_QUEUES), on(device_queue) =>
        |a| a.is(device_queue_bytes(a.t)?);
    CL_QUEUE_DEVICE_DEFAULT: SIZE, needs(V2_1), on(lone_queue),
        claims(&["consistency_device_enqueue"]) => zero;
};

pub const BUFFER: &[Query] = queries! {
    CL_MEM_TYPE: UINT => |a| a.is(CL_MEM_OBJECT_BUFFER);
    CL_MEM_FLAGS: ULONG => |a| a.is(CL_MEM_READ_ONLY);
    CL_MEM_SIZE: SIZE => |a| a.is(BUFFER_BYTES as u64);
    CL_MEM_HOST_PTR: SIZE => zero;
    CL_MEM_MAP_COUNT: UINT => zero;
    CL_MEM_REFERENCE_COUNT: UINT => counted;
    CL_MEM_CONTEXT: SIZE => the_context;
    CL_MEM_ASSOCIATED_MEMOBJECT: SIZE => zero;
    CL_MEM_OFFSET: SIZE => zero;
    CL_MEM_USES_SVM_POINTER: UINT, needs(V2_0), claims(&["consistency_svm"]) => zero;
    CL_MEM_PROPERTIES: ULONGS, needs(V3_0) => empty;
};

pub const IMAGE: &[Query] = queries! {
    CL_IMAGE_FORMAT: Shape::One(size_of::<cl_image_format>()) =>
        |a| a.t.expect_equal("CL_IMAGE_FORMAT", a.view(), &IMAGE_FORMAT.values());
    CL_IMAGE_ELEMENT_SIZE: SIZE => |a| a.is(PIXEL_BYTES as u64);
    CL_IMAGE_ROW_PITCH: SIZE => |a| a.is((IMAGE_SIZE[0] * PIXEL_BYTES) as u64);
    CL_IMAGE_SLICE_PITCH: SIZE => zero;
    CL_IMAGE_WIDTH: SIZE => |a| a.is(IMAGE_SIZE[0] as u64);
    CL_IMAGE_HEIGHT: SIZE => |a| a.is(IMAGE_SIZE[1] as u64);
    CL_IMAGE_DEPTH: SIZE => zero;
    CL_IMAGE_ARRAY_SIZE: SIZE => zero;
    CL_IMAGE_BUFFER: SIZE => zero;
    CL_IMAGE_NUM_MIP_LEVELS: UINT => zero;
    CL_IMAGE_NUM_SAMPLES: UINT => zero;
};

pub const PIPE: &[Query] = queries! {
    CL_PIPE_PACKET_SIZE: UINT => |a| a.is(PACKET_BYTES);
    CL_PIPE_MAX_PACKETS: UINT => |a| a.is(PACKETS);
    CL_PIPE_PROPERTIES: SIZES, needs(V3_0) => empty;
};

pub const SAMPLER: &[Query] = queries! {
    CL_SAMPLER_REFERENCE_COUNT: UINT => counted;
    CL_SAMPLER_CONTEXT: SIZE => the_context;
    CL_SAMPLER_NORMALIZED_COORDS: UINT => |a| a.is(CL_TRUE);
    CL_SAMPLER_ADDRESSING_MODE: UINT => |a| a.is(CL_ADDRESS_MIRRORED_REPEAT);
    CL_SAMPLER_FILTER_MODE: UINT => |a| a.is(CL_FILTER_LINEAR);
    CL_SAMPLER_PROPERTIES: ULONGS, needs(V3_0) => empty;
};

pub const PROGRAM: &[Query] = queries! {
    CL_PROGRAM_REFERENCE_COUNT: UINT => counted;
    CL_PROGRAM_CONTEXT: SIZE => the_context;
    CL_PROGRAM_NUM_DEVICES: UINT => |a| a.is(1u32);
    CL_PROGRAM_DEVICES: SIZES => the_device;
    CL_PROGRAM_SOURCE: TEXT => |a| a.says(&SOURCE.to_string_lossy());
    CL_PROGRAM_IL: Shape::List(1), needs(V2_1), claims(&["consistency_il_programs"]) => empty;
    CL_PROGRAM_BINARY_SIZES: SIZES => |a| a.has_len::<usize>(1).and_then(|()| a.at_least(1));
    CL_PROGRAM_BINARIES: SIZES, on(program_with_room) => binary;
    CL_PROGRAM_NUM_KERNELS: SIZE => |a| a.is(2u64);
    CL_PROGRAM_KERNEL_NAMES: TEXT => |a| {
        let is_both = ["scale;flip", "flip;scale"].contains(&&a.text()[..]);
        a.must(format_args!("name scale and flip, but is {:?}", a.text()), is_both)
    };
    CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: UINT, needs(V2_2),
        claims(&["consistency_prog_ctor_dtor"]) => zero;
    CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: UINT, needs(V2_2),
        claims(&["consistency_prog_ctor_dtor"]) => zero;
};

pub const BUILD: &[Query] = queries! {
    CL_PROGRAM_BUILD_STATUS: UINT => |a| a.is(CL_BUILD_SUCCESS as u32);
    CL_PROGRAM_BUILD_OPTIONS: TEXT => |a| a.says(&OPTIONS.to_string_lossy());
    CL_PROGRAM_BUILD_LOG: TEXT => any;
    CL_PROGRAM_BINARY_TYPE: UINT => |a| a.is(CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    // A compiler may add variables of its own.
    CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: SIZE, needs(V2_0), claims(&["consistency_progvar"])
        => |a| if a.t.has(GLOBAL_VARIABLES)? { Ok(()) } else { zero(a) };
};

pub const KERNEL: &[Query] = queries! {
    CL_KERNEL_FUNCTION_NAME: TEXT => |a| a.says("scale");
    CL_KERNEL_NUM_ARGS: UINT => |a| a.is(2u32);
    CL_KERNEL_REFERENCE_COUNT: UINT => counted;
    CL_KERNEL_CONTEXT: SIZE => the_context;
    CL_KERNEL_PROGRAM: SIZE => the_parent;
    CL_KERNEL_ATTRIBUTES: TEXT => |a| {
        let is_there = a.text().replace(' ', "").contains("work_group_size_hint(2,1,1)");
        a.must(format_args!("hold the work_group_size_hint, but is {:?}", a.text()), is_there)
    };
};

pub const EVENT: &[Query] = queries! {
    CL_EVENT_COMMAND_QUEUE: SIZE => the_parent;
    CL_EVENT_CONTEXT: SIZE => the_context;
    CL_EVENT_COMMAND_TYPE: UINT => |a| a.is(CL_COMMAND_FILL_BUFFER);
    CL_EVENT_COMMAND_EXECUTION_STATUS: UINT => |a| a.is(CL_COMPLETE as u32);
    CL_EVENT_REFERENCE_COUNT: UINT => counted;
};

pub const PROFILING: &[Query] = queries! {
    CL_PROFILING_COMMAND_QUEUED: ULONG => any;
    CL_PROFILING_COMMAND_SUBMIT: ULONG => |a| follows(a, named!(CL_PROFILING_COMMAND_QUEUED), ">=");
    CL_PROFILING_COMMAND_START: ULONG => |a| follows(a, named!(CL_PROFILING_COMMAND_SUBMIT), ">=");
    CL_PROFILING_COMMAND_END: ULONG => |a| follows(a, named!(CL_PROFILING_COMMAND_START), ">=");
    CL_PROFILING_COMMAND_COMPLETE: ULONG, needs(V2_0) => |a| {
        let relation = if a.t.has(DEVICE_QUEUES)? { ">=" } else { "==" };
        follows(a, named!(CL_PROFILING_COMMAND_END), relation)
    };
};

fn the_device(a: &Answer<'_>) -> Result {
    a.points_to(&a.object.device)
}

fn the_context(a: &Answer<'_>) -> Result {
    a.points_to(&a.object.context)
}

fn the_parent(a: &Answer<'_>) -> Result {
    a.points_to(&a.object.parent)
}

fn binary(a: &Answer<'_>) -> Result {
    a.has_len::<usize>(1)?;
    let binary = a.object.binary.as_ref().expect("the query's object has room for it");
    let is_written = binary.values().iter().any(|byte| *byte != POISON);
    let condition = || format!("*({}) != {POISON}", binary.view().place());
    a.t.expect_that("CL_PROGRAM_BINARIES must write the binary", is_written, condition)?;
    a.t.check_host_guards(binary)
}

/// `relation` is `>=` or `==`.
fn follows(a: &Answer<'_>, earlier: Named<cl_uint>, relation: &str) -> Result {
    let before = a.other::<cl_ulong>(earlier)?;
    let (time, other) = (a.number(), before.values().first().copied().unwrap_or(0));
    let rule = format!("the time {time} must be {relation} {}, which is {other}", earlier.name);
    a.t.expect_that(rule, time == other || (time > other && relation == ">="), || {
        let (time, other) = (a.view::<u8>().place(), before.view().place());
        format!("*(cl_ulong *)({time}) {relation} *(cl_ulong *)({other})")
    })
}
