//! What the emulations of extensions share.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Mutex, MutexGuard, Once};

use cl::Table;
use cl::sys::*;

use super::found::{answer, report_revision};
use crate::advertise::advertise;
use crate::intercept::intercept;

pub type Outcome<T = ()> = Result<T, cl_int>;

static COMMAND_TYPES: Mutex<BTreeMap<usize, cl_command_type>> = Mutex::new(BTreeMap::new());

pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no holder panics")
}

pub fn need(holds: bool, error: cl_int) -> Outcome {
    if holds { Ok(()) } else { Err(error) }
}

pub fn code(outcome: Outcome) -> cl_int {
    outcome.err().unwrap_or(CL_SUCCESS)
}

type Ask = Option<
    unsafe extern "system" fn(*mut c_void, cl_uint, usize, *mut c_void, *mut usize) -> cl_int,
>;

pub fn ask<T: Default>(function: Ask, object: *mut c_void, query: cl_uint) -> Outcome<T> {
    let mut value = T::default();
    // SAFETY: the value has this size, and the object is the application's.
    let status = unsafe {
        function.expect("core")(
            object,
            query,
            size_of::<T>(),
            (&raw mut value).cast(),
            ptr::null_mut(),
        )
    };
    need(status == CL_SUCCESS, status).map(|()| value)
}

/// Gives one word of a list of properties after another.
///
/// # Safety
/// The list must be null, or be read no further than its closing zero.
pub unsafe fn words_of(mut properties: *const u64) -> impl FnMut() -> u64 {
    move || {
        // SAFETY: passed on to the caller.
        let word = unsafe { properties.as_ref() }.copied();
        properties = word.map_or(properties, |_| properties.wrapping_add(1));
        word.unwrap_or(0)
    }
}

/// Each must be an event, and none may have ended with an error.
pub fn need_sound_events(driver: &Table, events: &[cl_event]) -> Outcome {
    events.iter().try_for_each(|event| {
        let status =
            ask::<cl_int>(driver.clGetEventInfo, *event, CL_EVENT_COMMAND_EXECUTION_STATUS);
        let status = status.map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?;
        need(status >= 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    })
}

/// The count and the array of a wait list.
pub fn wait_list(events: &[cl_event]) -> (cl_uint, *const cl_event) {
    (events.len() as cl_uint, if events.is_empty() { ptr::null() } else { events.as_ptr() })
}

/// Enqueues a marker whose event has the command type `kind`, and a reference that is never released.
pub fn marker_as(
    driver: &Table,
    kind: cl_command_type,
    queue: cl_command_queue,
    after: &[cl_event],
) -> Outcome<cl_event> {
    let ((count, list), mut made) = (wait_list(after), ptr::null_mut());
    // SAFETY: the list is as long as its count.
    unsafe {
        let status =
            driver.clEnqueueMarkerWithWaitList.expect("core")(queue, count, list, &mut made);
        need(status == CL_SUCCESS, status)?;
        driver.clRetainEvent.expect("core")(made);
    }
    locked(&COMMAND_TYPES).insert(made.addr(), kind);
    Ok(made)
}

/// For the events of [`marker_as`].
pub fn report_command_types(table: &mut Table) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        intercept!(table.clGetEventInfo, |next, event, query, size, value, size_ret| {
            let own = locked(&COMMAND_TYPES).get(&event.addr()).copied();
            match own.filter(|_| query == CL_EVENT_COMMAND_TYPE) {
                Some(kind) => answer(&kind.to_ne_bytes(), size, value, size_ret),
                None => next(event, query, size, value, size_ret),
            }
        })
    });
}

/// Has the device and the platform list these extensions, and the platform answer these queries.
pub fn list_extensions(
    table: &mut Table,
    extensions: &'static [&str],
    answers: &[(cl_platform_info, &'static [cl_uint])],
) {
    static NAMES: Mutex<String> = Mutex::new(String::new());
    static ANSWERS: Mutex<BTreeMap<cl_platform_info, &[cl_uint]>> = Mutex::new(BTreeMap::new());
    static HOOK: Once = Once::new();
    advertise(table, &extensions.join(" "));
    report_revision(table, extensions, [1, 0, 1]);
    locked(&NAMES).extend(extensions.iter().map(|name| format!("{name} ")));
    locked(&ANSWERS).extend(answers.iter().copied());
    HOOK.call_once(|| {
        intercept!(table.clGetPlatformInfo, |next, platform, query, size, value, size_ret| {
            let own = locked(&ANSWERS).get(&query).copied();
            let bytes: Vec<u8> = match own {
                Some(list) => list.iter().flat_map(|it| it.to_ne_bytes()).collect(),
                None if query == CL_PLATFORM_EXTENSIONS => {
                    let (mut listed, mut len) = (vec![0_u8; 1 << 16], 0);
                    next(platform, query, listed.len(), listed.as_mut_ptr().cast(), &mut len);
                    [locked(&NAMES).as_bytes(), &listed[..len]].concat()
                }
                None => return next(platform, query, size, value, size_ret),
            };
            answer(&bytes, size, value, size_ret)
        })
    });
}
