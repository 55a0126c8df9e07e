//! The objects that extensions add, and their queries. Their groups check the values in full.

use fixtures::arguments::handle;
use fixtures::command::Command;
use fixtures::command_buffer::{Recording, Slot, fit_site, is_since, with_flags};
use fixtures::semaphore::{binary, device_list};
use fixtures::usm::{self, UsmType};
use fixtures::{Site, features};
use harness::cl::sys::*;
use harness::cl::{Host, NdRange, UsmFunctions};
use harness::{Result, Source, Test};

use super::objects::Object;
use super::runtime::{COUNTED, THE_CONTEXT, THE_DEVICE};
use super::table::*;
use super::value::BOOLEAN;
use super::value::Value::*;

const ALLOCATION_BYTES: usize = 1001;

const EXTERNAL: &str = "cl_khr_external_semaphore";

features! {
    CONTEXT_QUERY "the context query of revision 0.9.2" |d, _| is_since(d, [0, 9, 2]);
    pub QUEUE_PROPERTIES_QUERY "cl_khr_command_buffer at revision 0.9.6" |d, _| is_since(d, [0, 9, 6]);
    DEVICE_LIST "the device list of cl_khr_semaphore 0.9.1"
        |d, _| Ok(d.extension_revision("cl_khr_semaphore")? >= Some([0, 9, 1]));
    EXPORTABLE "cl_khr_external_semaphore at revision 0.9.1"
        |d, _| Ok(d.extension_revision(EXTERNAL)? >= Some([0, 9, 1]));
}

pub fn command_buffer(t: &Test<'_>) -> Result<Object> {
    let recording = Recording::on(&[&fit_site(&Site::of(t)?, 0)?], &with_flags(0))?;
    let mut object = Object::new(t, recording.command_buffer.retain()?);
    object.found.command_buffer = Some(*recording.command_buffer.functions());
    Ok(object.keeping(recording))
}

pub fn mutable_command(t: &Test<'_>) -> Result<Object> {
    let program = t.program_of(t.context, &Source::new("kernel void nothing(uint unused) {}"))?;
    let (kernel, site) = (program.kernel(c"nothing")?, fit_site(&Site::of(t)?, 0)?);
    kernel.set_value(0, &0_u32)?;
    let recording = Recording::on(&[&site], &with_flags(CL_COMMAND_BUFFER_MUTABLE_KHR))?;
    let range = NdRange { global: vec![3, 2], local: vec![1, 1], offset: vec![5, 7] };
    let launch = Command::launch(&site, &kernel, range);
    let mut object = Object::new(t, Slot::after(&recording, &[]).record_mutable(&launch)?.1);
    object.found.command_buffer = Some(*recording.command_buffer.functions());
    Ok(object.keeping(recording).keeping(kernel))
}

pub fn semaphore(t: &Test<'_>) -> Result<Object> {
    let listed = if t.has(DEVICE_LIST)? { device_list([handle(t.device)]) } else { Vec::new() };
    let semaphore = binary(&Site::of(t)?, listed)?;
    let functions = *semaphore.functions();
    let mut object = Object::new(t, semaphore);
    object.found.semaphore = Some(functions);
    Ok(object)
}

/// The object that is asked is the context.
pub fn allocation(t: &Test<'_>) -> Result<Object> {
    // SAFETY: its bytes are never touched.
    let block: Host<u8> =
        unsafe { usm::allocate(&Site::of(t)?, UsmType::Device, ALLOCATION_BYTES) }?;
    let mut object = Object::new(t, t.context.retain()?);
    (object.device, object.found.usm) = (block.address(0), Some(UsmFunctions::of(t.device)?));
    Ok(object.keeping(block))
}

pub const OF_COMMAND_BUFFER_ERRORS: &[&str] = &[
    "test_cl_khr_command_buffer:negative_get_command_buffer_info_invalid_command_buffer",
    "test_cl_khr_command_buffer:negative_get_command_buffer_info_not_supported_param_name",
    "test_cl_khr_command_buffer:negative_get_command_buffer_info_queues",
    "test_cl_khr_command_buffer:negative_get_command_buffer_info_ref_count",
    "test_cl_khr_command_buffer:negative_get_command_buffer_info_state",
    "test_cl_khr_command_buffer:negative_get_command_buffer_info_prop_array",
    "test_cl_khr_command_buffer:negative_get_command_buffer_info_context",
];

#[rustfmt::skip]
pub const COMMAND_BUFFER: &[Query] = &[
    query!(CL_COMMAND_BUFFER_NUM_QUEUES_KHR: UINT => Any),
    query!(CL_COMMAND_BUFFER_QUEUES_KHR: SIZES => Any),
    query!(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: UINT => COUNTED),
    query!(CL_COMMAND_BUFFER_STATE_KHR: UINT => Any),
    query!(CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: ULONGS => Any),
    query!(CL_COMMAND_BUFFER_CONTEXT_KHR: SIZE => THE_CONTEXT).needs(CONTEXT_QUERY),
];

#[rustfmt::skip]
pub const MUTABLE_COMMAND: &[Query] = &[
    query!(CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: SIZE => Any),
    query!(CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: SIZE => Any),
    query!(CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: UINT => Any),
    query!(CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR: ULONGS => Any),
    query!(CL_MUTABLE_DISPATCH_KERNEL_KHR: SIZE => Any),
    query!(CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: UINT => Any),
    query!(CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: SIZES => Any),
    query!(CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: SIZES => Any),
    query!(CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: SIZES => Any),
];

#[rustfmt::skip]
pub const SEMAPHORE: &[Query] = &[
    query!(CL_SEMAPHORE_CONTEXT_KHR: SIZE => THE_CONTEXT),
    query!(CL_SEMAPHORE_REFERENCE_COUNT_KHR: UINT => COUNTED),
    query!(CL_SEMAPHORE_PROPERTIES_KHR: ULONGS => Any),
    query!(CL_SEMAPHORE_TYPE_KHR: UINT => Any),
    query!(CL_SEMAPHORE_PAYLOAD_KHR: ULONG => Any),
    query!(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR: SIZES => THE_DEVICE).needs(DEVICE_LIST),
    query!(CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: UINTS => Any).of(EXTERNAL),
    query!(CL_SEMAPHORE_EXPORTABLE_KHR: UINT => BOOLEAN).needs(EXPORTABLE),
];

#[rustfmt::skip]
pub const ALLOCATION: &[Query] = &[
    query!(CL_MEM_ALLOC_TYPE_INTEL: UINT => Any).khronos_ignores_size(),
    query!(CL_MEM_ALLOC_BASE_PTR_INTEL: SIZE => Any).khronos_ignores_size(),
    query!(CL_MEM_ALLOC_SIZE_INTEL: SIZE => Any).khronos_ignores_size(),
    query!(CL_MEM_ALLOC_DEVICE_INTEL: SIZE => Any).khronos_ignores_size(),
    query!(CL_MEM_ALLOC_FLAGS_INTEL: ULONG => Any).khronos_ignores_size(),
];
