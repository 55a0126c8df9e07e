//! Gives a driver semaphores and external semaphores, which no CPU driver at hand has.
//!
//! A signal is a marker, and a wait is a marker on that one. So the signal must be enqueued first.
//! Nothing is ever freed, and a file descriptor is only a number.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use cl::Table;
use cl::sys::*;

use super::emulation::*;
use super::found::{answer, listed};
use crate::intercept::intercept;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    SignalBlocks,
    TypeIsOptional,
    EmptyListIsTaken,
    NullIsRetained,
    PropertiesLoseTheirZero,
    PayloadIsNarrow,
    ShortAnswersAreTaken,
    WaitLeavesItSignaled,
    OnlyFirstIsAwaited,
    WaitDropsItsList,
    SignalDropsItsList,
    SignalOvertakes,
    SignalIsLost,
    EventIsNeeded,
    ImportIsOnlyAwaited,
    NoneIsExternal,
    ImportIsSignaled,
    ReimportKeepsPayload,
    ImportIsExportable,
    ExportTakesAnyType,
    ReimportTakesAny,
}

use Quirk::*;

const EXTENSIONS: &[&str] = &[
    "cl_khr_semaphore",
    "cl_khr_external_semaphore",
    "cl_khr_external_semaphore_opaque_fd",
    "cl_khr_external_semaphore_sync_fd",
];

const OPAQUE_FD: u64 = CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR as u64;
const SYNC_FD: u64 = CL_SEMAPHORE_HANDLE_SYNC_FD_KHR as u64;
const TYPE: u64 = CL_SEMAPHORE_TYPE_KHR as u64;
const DEVICES: u64 = CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR as u64;
const EXPORTS: u64 = CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Unsignaled,
    Signaled,
    /// By this event, which may be incomplete.
    SignaledBy(usize),
}

pub type Payload = Arc<Mutex<State>>;

#[derive(Default)]
struct Semaphore {
    context: usize,
    device: usize,
    properties: Vec<u64>,
    export: Option<u64>,
    import: Option<u64>,
    payload: Mutex<Payload>,
    references: AtomicU32,
}

static EMULATION: OnceLock<(Table, Option<Quirk>)> = OnceLock::new();
static SEMAPHORES: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
/// By file descriptor.
static EXPORTED: Mutex<Vec<Payload>> = Mutex::new(Vec::new());

fn driver() -> &'static Table {
    &EMULATION.get().expect("it is set before any function is handed out").0
}

fn has(quirk: Quirk) -> bool {
    EMULATION.get().is_some_and(|emulation| emulation.1 == Some(quirk))
}

fn find(handle: cl_semaphore_khr) -> Outcome<&'static Semaphore> {
    need(locked(&SEMAPHORES).contains(&handle.addr()), CL_INVALID_SEMAPHORE_KHR)?;
    // SAFETY: `create` leaked it.
    Ok(unsafe { &*handle.cast() })
}

pub fn signal(payload: &Payload, signaled: State) {
    let mut state = locked(payload);
    if *state == State::Unsignaled || !has(WaitLeavesItSignaled) {
        *state = signaled;
    }
}

/// A new file descriptor for the payload, or for a copy, which counts as a wait.
pub fn exported(payload: &Payload, is_copy: bool) -> cl_int {
    let copy = || Arc::new(std::mem::take(&mut *locked(payload)).into());
    let mut all = locked(&EXPORTED);
    all.push(if is_copy { copy() } else { payload.clone() });
    all.len() as cl_int - 1
}

pub fn imported(fd: cl_int) -> Option<Payload> {
    match fd == -1 || has(ImportIsSignaled) {
        true => Some(Arc::new(Mutex::new(State::Signaled))),
        false => locked(&EXPORTED).get(usize::try_from(fd).ok()?).cloned(),
    }
}

/// Reads the properties through `next`, which gives one word after another.
fn semaphore_of(context: cl_context, mut next: impl FnMut() -> u64) -> Outcome<Semaphore> {
    let all: [usize; 8] = ask(driver().clGetContextInfo, context, CL_CONTEXT_DEVICES)?;
    let mut made =
        Semaphore { context: context.addr(), references: 1.into(), ..Semaphore::default() };
    let mut names = BTreeSet::new();
    while let name @ 1.. = next() {
        need(names.insert(name), CL_INVALID_PROPERTY)?;
        let mut values = vec![next()];
        while matches!(name, DEVICES | EXPORTS) && values.last() != Some(&0) {
            values.push(next());
        }
        match (name, &values[..]) {
            (TYPE, [1]) => {}
            (DEVICES, [device, 0]) if all.contains(&(*device as usize)) => {
                made.device = *device as usize
            }
            (DEVICES, _) => return Err(CL_INVALID_DEVICE),
            (EXPORTS, [handle_type @ (OPAQUE_FD | SYNC_FD), 0]) => made.export = Some(*handle_type),
            (EXPORTS, [_, _, _, ..]) => return Err(CL_INVALID_VALUE),
            (OPAQUE_FD | SYNC_FD, [fd]) if made.import.is_none() => {
                made.payload = imported(*fd as cl_int).ok_or(CL_INVALID_PROPERTY)?.into();
                made.import = Some(name);
            }
            _ => return Err(CL_INVALID_PROPERTY),
        }
        made.properties.extend([name].into_iter().chain(values));
    }
    made.properties.extend((!has(PropertiesLoseTheirZero)).then_some(0));
    need(names.contains(&TYPE) || has(TypeIsOptional), CL_INVALID_VALUE)?;
    need(
        made.import.is_none() || made.export.is_none() || has(ImportIsExportable),
        CL_INVALID_OPERATION,
    )?;
    need(made.device != 0 || all[1] == 0, CL_INVALID_PROPERTY)?;
    let export = made.export.or(made.import.filter(|_| has(ImportIsExportable)));
    Ok(Semaphore { device: if made.device == 0 { all[0] } else { made.device }, export, ..made })
}

unsafe extern "system" fn create(
    context: cl_context,
    properties: *const u64,
    status: *mut cl_int,
) -> cl_semaphore_khr {
    // SAFETY: the list is null, or is read no further than its closing zero.
    let next = unsafe { words_of(properties) };
    let made = semaphore_of(context, next).map(|it| Box::into_raw(it.into()).cast::<c_void>());
    locked(&SEMAPHORES).extend(made.map(|it| it.addr()));
    // SAFETY: it is null or writable.
    unsafe { status.as_mut() }.into_iter().for_each(|status| *status = code(made.map(drop)));
    made.unwrap_or(ptr::null_mut())
}

extern "system" fn count<const CHANGE: i32>(handle: cl_semaphore_khr) -> cl_int {
    let counted = find(handle).map(|it| _ = it.references.fetch_add(CHANGE as u32, Relaxed));
    if has(NullIsRetained) { CL_SUCCESS } else { code(counted) }
}

unsafe extern "system" fn info(
    handle: cl_semaphore_khr,
    query: cl_uint,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    let Ok(it) = find(handle) else { return CL_INVALID_SEMAPHORE_KHR };
    let is_signaled = *locked(&locked(&it.payload)) != State::Unsignaled;
    let mut bytes: Vec<u8> = match u64::from(query) {
        TYPE => CL_SEMAPHORE_TYPE_BINARY_KHR.to_ne_bytes().into(),
        DEVICES => it.device.to_ne_bytes().into(),
        EXPORTS => it.export.iter().flat_map(|it| (*it as u32).to_ne_bytes()).collect(),
        _ => match query {
            CL_SEMAPHORE_CONTEXT_KHR => it.context.to_ne_bytes().into(),
            CL_SEMAPHORE_REFERENCE_COUNT_KHR => it.references.load(Relaxed).to_ne_bytes().into(),
            CL_SEMAPHORE_PAYLOAD_KHR if has(PayloadIsNarrow) => {
                u32::from(is_signaled).to_ne_bytes().into()
            }
            CL_SEMAPHORE_PAYLOAD_KHR => u64::from(is_signaled).to_ne_bytes().into(),
            CL_SEMAPHORE_PROPERTIES_KHR => {
                it.properties.iter().flat_map(|it| it.to_ne_bytes()).collect()
            }
            CL_SEMAPHORE_EXPORTABLE_KHR => u32::from(it.export.is_some()).to_ne_bytes().into(),
            _ => return CL_INVALID_VALUE,
        },
    };
    if has(ShortAnswersAreTaken) && !value.is_null() {
        bytes.truncate(size);
    }
    // SAFETY: each output is null, or has room.
    unsafe { answer(&bytes, size, value, size_ret) }
}

/// An event of `context` that completes with `signal`, which may be of another.
fn brought_into(context: usize, signal: cl_event) -> Outcome<cl_event> {
    extern "system" fn complete(_: cl_event, _: cl_int, user: *mut c_void) {
        // SAFETY: it is the user event below.
        unsafe { driver().clSetUserEventStatus.expect("core")(user, CL_COMPLETE) };
    }
    if ask::<usize>(driver().clGetEventInfo, signal, CL_EVENT_CONTEXT)? == context {
        return Ok(signal);
    }
    let user = user_event(context);
    // SAFETY: both events are alive.
    unsafe {
        driver().clSetEventCallback.expect("core")(signal, CL_COMPLETE, Some(complete), user)
    };
    Ok(user)
}

/// It is never released.
fn user_event(context: usize) -> cl_event {
    // SAFETY: the context is the application's.
    unsafe { driver().clCreateUserEvent.expect("core")(context as cl_context, ptr::null_mut()) }
}

fn signal_or_wait(
    is_signal: bool,
    queue: cl_command_queue,
    handles: &[cl_semaphore_khr],
    events: &[cl_event],
) -> Outcome<cl_event> {
    let context: usize = ask(driver().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)?;
    let device: usize = ask(driver().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)?;
    need(!handles.is_empty() || has(EmptyListIsTaken), CL_INVALID_VALUE)?;
    let all: Vec<&Semaphore> = handles.iter().map(|it| find(*it)).collect::<Outcome<_>>()?;
    need(all.iter().all(|it| it.context == context), CL_INVALID_CONTEXT)?;
    need(all.iter().all(|it| it.device == device), CL_INVALID_COMMAND_QUEUE)?;
    need_sound_events(driver(), events)?;
    if is_signal && has(ImportIsOnlyAwaited) {
        need(all.iter().all(|it| it.import.is_none()), CL_INVALID_SEMAPHORE_KHR)?;
    }
    let payloads = Vec::from_iter(all.iter().map(|it| locked(&it.payload).clone()));
    let drops_list = has(if is_signal { SignalDropsItsList } else { WaitDropsItsList });
    let mut after = if drops_list { Vec::new() } else { events.to_vec() };
    for payload in payloads.iter().filter(|_| !is_signal).take(if has(OnlyFirstIsAwaited) {
        1
    } else {
        usize::MAX
    }) {
        if let State::SignaledBy(signal) = *locked(payload) {
            after.push(brought_into(context, signal as cl_event)?);
        }
    }
    let kind =
        if is_signal { CL_COMMAND_SEMAPHORE_SIGNAL_KHR } else { CL_COMMAND_SEMAPHORE_WAIT_KHR };
    let made = marker_as(driver(), kind, queue, &after)?;
    if is_signal && has(SignalBlocks) {
        // SAFETY: the event is alive.
        unsafe { driver().clWaitForEvents.expect("core")(1, &made) };
    }
    let signaled = match () {
        () if has(SignalOvertakes) => State::Signaled,
        () if has(SignalIsLost) => State::SignaledBy(user_event(context).addr()),
        () => State::SignaledBy(made.addr()),
    };
    for payload in &payloads {
        if is_signal {
            signal(payload, signaled);
        } else if !has(WaitLeavesItSignaled) {
            *locked(payload) = State::Unsignaled;
        }
    }
    Ok(made)
}

unsafe extern "system" fn enqueue<const IS_SIGNAL: bool>(
    queue: cl_command_queue,
    count: cl_uint,
    semaphores: *const cl_semaphore_khr,
    _payloads: *const cl_semaphore_payload_khr,
    event_count: cl_uint,
    events: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    if events.is_null() != (event_count == 0) {
        return CL_INVALID_EVENT_WAIT_LIST;
    }
    if event.is_null() && has(EventIsNeeded) {
        return CL_INVALID_VALUE;
    }
    // SAFETY: each list is null or as long as its count, and `event` is null or writable.
    unsafe {
        let made = signal_or_wait(
            IS_SIGNAL,
            queue,
            listed(semaphores, count),
            listed(events, event_count),
        );
        code(made.map(|made| event.as_mut().into_iter().for_each(|event| *event = made)))
    }
}

unsafe extern "system" fn export(
    handle: cl_semaphore_khr,
    device: cl_device_id,
    handle_type: cl_uint,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    let new_fd = || {
        let it = find(handle)?;
        need(it.device == device.addr(), CL_INVALID_DEVICE)?;
        need(it.export == Some(handle_type.into()) || has(ExportTakesAnyType), CL_INVALID_VALUE)?;
        Ok(exported(
            &locked(&it.payload),
            it.export == Some(SYNC_FD) && size >= size_of::<cl_int>(),
        ))
    };
    // SAFETY: each output is null, or has room.
    new_fd().map_or_else(
        |error| error,
        |fd| unsafe { answer(&fd.to_ne_bytes(), size, value, size_ret) },
    )
}

extern "system" fn reimport(handle: cl_semaphore_khr, _properties: *mut u64, fd: cl_int) -> cl_int {
    code(find(handle).and_then(|it| {
        need(it.import == Some(SYNC_FD) || has(ReimportTakesAny), CL_INVALID_SEMAPHORE_KHR)?;
        let payload = imported(fd).ok_or(CL_INVALID_VALUE)?;
        if !has(ReimportKeepsPayload) {
            *locked(&it.payload) = payload;
        }
        Ok(())
    }))
}

pub fn emulate(table: &mut Table, quirk: Option<Quirk>) {
    EMULATION.get_or_init(|| (*table, quirk));
    let handles = &[CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR];
    let answers: [(cl_uint, &[cl_uint]); 3] = [
        (CL_PLATFORM_SEMAPHORE_TYPES_KHR, &[CL_SEMAPHORE_TYPE_BINARY_KHR]),
        (CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR, handles),
        (CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, handles),
    ];
    list_extensions(
        table,
        if has(NoneIsExternal) { &EXTENSIONS[..1] } else { EXTENSIONS },
        &answers,
    );
    intercept!(table.clGetDeviceInfo, |next, device, query, size, value, size_ret| {
        let list: &[u64] = match query {
            CL_DEVICE_SEMAPHORE_TYPES_KHR => &[CL_SEMAPHORE_TYPE_BINARY_KHR.into()],
            CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR
            | CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR => &[OPAQUE_FD, SYNC_FD],
            _ => return next(device, query, size, value, size_ret),
        };
        answer(
            &Vec::from_iter(list.iter().flat_map(|it| (*it as u32).to_ne_bytes())),
            size,
            value,
            size_ret,
        )
    });
    report_command_types(table);
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        match if name.is_null() { b"" } else { CStr::from_ptr(name).to_bytes() } {
            b"clCreateSemaphoreWithPropertiesKHR" => create as *mut c_void,
            b"clRetainSemaphoreKHR" => count::<1> as *mut c_void,
            b"clReleaseSemaphoreKHR" => count::<-1> as *mut c_void,
            b"clGetSemaphoreInfoKHR" => info as *mut c_void,
            b"clEnqueueSignalSemaphoresKHR" => enqueue::<true> as *mut c_void,
            b"clEnqueueWaitSemaphoresKHR" => enqueue::<false> as *mut c_void,
            b"clGetSemaphoreHandleForTypeKHR" if !has(NoneIsExternal) => export as *mut c_void,
            b"clReImportSemaphoreSyncFdKHR" => reimport as *mut c_void,
            _ => next(platform, name),
        }
    });
}
