//! Gives a driver `cl_khr_semaphore`, which no CPU driver at hand has, and then bugs in it.
//!
//! A signal is a marker, and a wait is a barrier on that marker. So the signal must be enqueued first.

use std::ffi::{CStr, c_void};
use std::sync::{Mutex, OnceLock};
use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::advertise::advertise;
use crate::intercept::intercept;
use crate::trial::{Intel, on};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bug {
    TypeIsOptional,
    EmptyListIsTaken,
    PropertiesLoseTheirZero,
    WaitLeavesItSignaled,
}

static EMULATION: OnceLock<(Table, Option<Bug>)> = OnceLock::new();

const BINARY: [cl_semaphore_properties_khr; 3] =
    [CL_SEMAPHORE_TYPE_KHR as _, CL_SEMAPHORE_TYPE_BINARY_KHR as _, 0];

/// It is never freed, nor is its event, so references need no counting.
struct Semaphore {
    context: cl_context,
    /// The signal that no wait has used yet.
    signal: Mutex<Option<cl_event>>,
}

fn driver() -> &'static Table {
    &EMULATION.get().expect("it is set before any function is handed out").0
}

fn has(bug: Bug) -> bool {
    EMULATION.get().is_some_and(|emulation| emulation.1 == Some(bug))
}

unsafe extern "C" fn create(
    context: cl_context,
    properties: *const cl_semaphore_properties_khr,
    status: *mut cl_int,
) -> cl_semaphore_khr {
    // SAFETY: the caller passes null or valid pointers.
    let (first, status) = unsafe { (properties.as_ref(), status.as_mut()) };
    let is_valid = first == Some(&BINARY[0]) || has(Bug::TypeIsOptional);
    if let Some(status) = status {
        *status = if is_valid { CL_SUCCESS } else { CL_INVALID_VALUE };
    }
    match is_valid {
        true => Box::into_raw(Box::new(Semaphore { context, signal: Mutex::new(None) })).cast(),
        false => ptr::null_mut(),
    }
}

unsafe extern "C" fn retain_or_release(semaphore: cl_semaphore_khr) -> cl_int {
    if semaphore.is_null() { CL_INVALID_SEMAPHORE_KHR } else { CL_SUCCESS }
}

unsafe extern "C" fn info(
    semaphore: cl_semaphore_khr,
    query: cl_semaphore_info_khr,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    // SAFETY: a handle that is not null came from `create`.
    let Some(semaphore) = (unsafe { semaphore.cast::<Semaphore>().as_ref() }) else {
        return CL_INVALID_SEMAPHORE_KHR;
    };
    let is_signaled = semaphore.signal.lock().expect("no holder panics").is_some();
    let properties = &BINARY[..BINARY.len() - usize::from(has(Bug::PropertiesLoseTheirZero))];
    let answer: Vec<u8> = match query {
        CL_SEMAPHORE_CONTEXT_KHR => semaphore.context.addr().to_ne_bytes().into(),
        CL_SEMAPHORE_TYPE_KHR => CL_SEMAPHORE_TYPE_BINARY_KHR.to_ne_bytes().into(),
        CL_SEMAPHORE_PAYLOAD_KHR => u64::from(is_signaled).to_ne_bytes().into(),
        CL_SEMAPHORE_PROPERTIES_KHR => properties.iter().flat_map(|it| it.to_ne_bytes()).collect(),
        _ => return CL_INVALID_VALUE,
    };
    if !value.is_null() && size < answer.len() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: each output is null, or has room.
    unsafe {
        if !value.is_null() {
            value.cast::<u8>().copy_from(answer.as_ptr(), answer.len());
        }
        size_ret.as_mut().into_iter().for_each(|size| *size = answer.len());
    }
    CL_SUCCESS
}

/// Of one semaphore at most.
unsafe extern "C" fn enqueue<const IS_SIGNAL: bool>(
    queue: cl_command_queue,
    count: cl_uint,
    semaphores: *const cl_semaphore_khr,
    _payloads: *const cl_semaphore_payload_khr,
    event_count: cl_uint,
    events: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    if queue.is_null() {
        return CL_INVALID_COMMAND_QUEUE;
    } else if count == 0 && !has(Bug::EmptyListIsTaken) {
        return CL_INVALID_VALUE;
    } else if events.is_null() != (event_count == 0) {
        return CL_INVALID_EVENT_WAIT_LIST;
    }
    // SAFETY: each list is as long as its count, and a handle that is not null came from `create`.
    unsafe {
        let Some(semaphore) = (*semaphores).cast::<Semaphore>().as_ref() else {
            return CL_INVALID_SEMAPHORE_KHR;
        };
        let mut after: Vec<cl_event> = match event_count {
            0 => Vec::new(),
            _ => slice::from_raw_parts(events, event_count as usize).into(),
        };
        if after.contains(&ptr::null_mut()) {
            return CL_INVALID_EVENT_WAIT_LIST;
        }
        let mut signal = semaphore.signal.lock().expect("no holder panics");
        let function = if IS_SIGNAL {
            driver().clEnqueueMarkerWithWaitList
        } else {
            after.extend(if has(Bug::WaitLeavesItSignaled) { *signal } else { signal.take() });
            driver().clEnqueueBarrierWithWaitList
        };
        let list = if after.is_empty() { ptr::null() } else { after.as_ptr() };
        let mut made: cl_event = ptr::null_mut();
        let status = function.expect("core")(queue, after.len() as cl_uint, list, &mut made);
        if IS_SIGNAL && status == CL_SUCCESS && signal.is_none() {
            driver().clRetainEvent.expect("core")(made);
            *signal = Some(made);
        }
        event.as_mut().into_iter().for_each(|event| *event = made);
        status
    }
}

fn emulate(table: &mut Table, bug: Option<Bug>) {
    EMULATION.get_or_init(|| (*table, bug));
    advertise(table, "cl_khr_semaphore");
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        match if name.is_null() { b"" } else { CStr::from_ptr(name).to_bytes() } {
            b"clCreateSemaphoreWithPropertiesKHR" => create as *mut c_void,
            b"clRetainSemaphoreKHR" | b"clReleaseSemaphoreKHR" => retain_or_release as *mut c_void,
            b"clGetSemaphoreInfoKHR" => info as *mut c_void,
            b"clEnqueueSignalSemaphoresKHR" => enqueue::<true> as *mut c_void,
            b"clEnqueueWaitSemaphoresKHR" => enqueue::<false> as *mut c_void,
            _ => next(platform, name),
        }
    });
}

const SOUND: &str = "has_semaphores";

pub const FAULTS: &[Fault] = &[
    Fault::oddity(SOUND, |table, _| emulate(table, None)).tried(&[on(Intel, "semaphore")]),
    Fault::bug("semaphore_type_is_optional", |table, _| emulate(table, Some(Bug::TypeIsOptional)))
        .tried(&[on(Intel, "semaphore.create_error").against(SOUND)]),
    Fault::bug("semaphore_count_is_ignored", |table, _| {
        emulate(table, Some(Bug::EmptyListIsTaken))
    })
    .tried(&[on(Intel, "semaphore.enqueue_error").against(SOUND)]),
    Fault::bug("semaphore_properties_lose_their_zero", |table, _| {
        emulate(table, Some(Bug::PropertiesLoseTheirZero))
    })
    .tried(&[on(Intel, "semaphore.info").against(SOUND)]),
    Fault::bug("semaphore_stays_signaled", |table, _| {
        emulate(table, Some(Bug::WaitLeavesItSignaled))
    })
    .tried(&[on(Intel, "semaphore.order").against(SOUND)]),
];
