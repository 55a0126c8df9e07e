//! An acquire copies from the mapping into the object, and a release copies back.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use cl::sys::*;

use super::Quirk::*;
use super::import::{Import, Shape, find};
use super::{driver, has};
use crate::extensions::emulation::*;
use crate::extensions::found::listed;

fn is_copied(is_acquire: bool, index: usize, import: &Import) -> bool {
    let is_left_out = match is_acquire {
        true => {
            import.was_acquired.swap(true, Relaxed) && has(AcquireCopiesOnce)
                || import.flags & CL_MEM_WRITE_ONLY != 0 && has(WriteOnlyIsNotAcquired)
        }
        false => {
            index > 0 && has(OnlyFirstIsReleased)
                || import.flags & CL_MEM_READ_ONLY != 0 && has(ReadOnlyIsNotReleased)
        }
    };
    !(is_left_out || has(BuffersAreNotCopied) && matches!(import.shape, Shape::Buffer(_)))
}

#[rustfmt::skip]
fn copy(
    is_acquire: bool,
    queue: cl_command_queue,
    (memory, import): (cl_mem, &Import),
    after: &[cl_event],
) -> Outcome<cl_event> {
    let (driver, (count, list), mut made) = (driver(), wait_list(after), ptr::null_mut());
    let (host, origin) = (import.mapping.start as *mut c_void, [0; 3]);
    // SAFETY: the mapping spans the shape, and lasts as long as the object.
    let status = unsafe {
        match import.shape {
            Shape::Buffer(size) if is_acquire => driver.clEnqueueWriteBuffer.expect("core")(
                queue, memory, CL_FALSE, 0, size, host, count, list, &mut made),
            Shape::Buffer(size) => {
                let size = if has(ReleaseDropsTail) && size > 4 { size & !3 } else { size };
                driver.clEnqueueReadBuffer.expect("core")(
                    queue, memory, CL_FALSE, 0, size, host, count, list, &mut made)
            }
            Shape::Image { region, row_pitch, slice_pitch } if is_acquire => {
                driver.clEnqueueWriteImage.expect("core")(queue, memory, CL_FALSE, origin.as_ptr(),
                    region.as_ptr(), row_pitch, slice_pitch, host, count, list, &mut made)
            }
            Shape::Image { region, row_pitch, slice_pitch } => {
                driver.clEnqueueReadImage.expect("core")(queue, memory, CL_FALSE, origin.as_ptr(),
                    region.as_ptr(), row_pitch, slice_pitch, host, count, list, &mut made)
            }
        }
    };
    need(status == CL_SUCCESS, status).map(|()| made)
}

fn acquire_or_release(
    is_acquire: bool,
    queue: cl_command_queue,
    objects: &[cl_mem],
    events: &[cl_event],
) -> Outcome<cl_event> {
    let device: usize = ask(driver().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)?;
    need(!(objects.is_empty() && has(EmptyListIsRefused)), CL_INVALID_VALUE)?;
    let imports = Vec::from_iter(objects.iter().filter_map(|it| Some((*it, find(*it)?))));
    need(imports.len() == objects.len() || has(OrdinaryObjectsAreSkipped), CL_INVALID_MEM_OBJECT)?;
    need(imports.iter().all(|it| it.1.devices.contains(&device)), CL_INVALID_COMMAND_QUEUE)?;
    need_sound_events(driver(), events)?;
    let events = if !is_acquire && has(ReleaseDropsItsList) { &[] } else { events };
    let mut copies = Vec::new();
    for (index, (memory, import)) in imports.iter().enumerate() {
        if is_copied(is_acquire, index, import) {
            copies.push(copy(is_acquire, queue, (*memory, import), events)?);
        }
    }
    let kind = match is_acquire || has(ReleaseHasTypeOfAcquire) {
        true => CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR,
        false => CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR,
    };
    let made = marker_as(driver(), kind, queue, &[events, &copies].concat())?;
    // SAFETY: these events are alive, and those of the copies are ours.
    unsafe {
        copies.into_iter().for_each(|it| _ = driver().clReleaseEvent.expect("core")(it));
        if has(CommandsBlock) {
            driver().clWaitForEvents.expect("core")(1, &made);
        }
    }
    Ok(made)
}

pub unsafe extern "system" fn enqueue<const IS_ACQUIRE: bool>(
    queue: cl_command_queue,
    count: cl_uint,
    objects: *const cl_mem,
    event_count: cl_uint,
    events: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    if objects.is_null() != (count == 0) {
        return CL_INVALID_VALUE;
    }
    if events.is_null() != (event_count == 0) {
        return CL_INVALID_EVENT_WAIT_LIST;
    }
    // SAFETY: each list is null or as long as its count, and `event` is null or writable.
    unsafe {
        let (objects, events) = (listed(objects, count), listed(events, event_count));
        let made = acquire_or_release(IS_ACQUIRE, queue, objects, events);
        code(made.map(|made| event.as_mut().into_iter().for_each(|event| *event = made)))
    }
}
