//! The legal choices of Intel's, AMD's and NVIDIA's drivers. `vendor_bugs` has their faults.
//!
//! Intel's are from `intel/compute-runtime`, AMD's from `ROCm/clr`, and NVIDIA's from its list of
//! extensions and their specifications. Each profile comes on a machine with three adapters.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{ptr, slice};

use cl::Table;
use cl::sys::cl_d3d11::CL_CONTEXT_D3D11_PREFER_SHARED_RESOURCES_KHR;
use cl::sys::cl_dx9_media_sharing::*;
use cl::sys::*;

use super::calls::PREFER_SHARED;
use super::context::{Context, direct3d_device, invalid_device, is_dxgi};
use super::direct3d::{describe, flush, is_foreign, overtaking};
use super::formats::offer_more_formats;
use super::{
    intercept_acquires, intercept_contexts, intercept_each, intercept_releases, refuse,
    set_variable, switch_on,
};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::wine;

const B8G8R8A8_UNORM: u32 = 87;

/// Bugs turn these on, to let a foreign adapter through.
pub static TAKES_ANY_DXGI_DEVICE: AtomicBool = AtomicBool::new(false);
pub static TAKES_ANY_MEDIA_ADAPTER: AtomicBool = AtomicBool::new(false);

/// As a real driver does, shares only with its own vendor's adapter.
fn on_a_real_machine(table: &mut Table) {
    switch_on("second_adapter,software_adapter,delay,watch_threads");
    intercept_each!(table.[clGetDeviceIDsFromD3D11KHR, clGetDeviceIDsFromD3D10KHR], |next, platform, source, object, set, room, devices, count| {
        if is_foreign(object) { CL_DEVICE_NOT_FOUND } else { next(platform, source, object, set, room, devices, count) }
    });
    intercept!(
        table.clGetDeviceIDsFromDX9MediaAdapterKHR,
        |next, platform, adapters, types, objects, set, room, devices, count| {
            let first = objects.cast::<*mut c_void>().as_ref();
            match first.is_some_and(|object| is_foreign(*object))
                && !TAKES_ANY_MEDIA_ADAPTER.load(SeqCst)
            {
                true => CL_DEVICE_NOT_FOUND,
                false => next(platform, adapters, types, objects, set, room, devices, count),
            }
        }
    );
    intercept_contexts!(table, |create, properties, status| {
        let takes_any = |property| {
            if is_dxgi(property) { &TAKES_ANY_DXGI_DEVICE } else { &TAKES_ANY_MEDIA_ADAPTER }
        };
        match direct3d_device(properties) {
            Some((property, device)) if is_foreign(device) && !takes_any(property).load(SeqCst) => {
                refuse(status, invalid_device(property))
            }
            _ => create(),
        }
    });
}

/// With user sync, an acquire does not wait for Direct3D.
fn trust_user_sync(table: &mut Table) {
    let driver = *table;
    intercept_acquires!(table, |next, queue, count, objects, waits, list, event| {
        let acquire = || next(queue, count, objects, waits, list, event);
        if Context::of_queue(&driver, queue).has_user_sync {
            overtaking(acquire)
        } else {
            acquire()
        }
    });
}

fn intel(table: &mut Table, _: &str) {
    on_a_real_machine(table);
    trust_user_sync(table);
    offer_more_formats(table, 1);
    intercept!(table.clGetContextInfo, |next, context, query, size, value, size_ret| {
        let status = next(context, query, size, value, size_ret);
        if status == CL_SUCCESS && PREFER_SHARED.contains(&query) && !value.is_null() {
            *value.cast() = CL_TRUE;
        }
        status
    });
    // Where it copies, a release first finishes its queue even with user sync.
    let finish = table.clFinish.expect("core");
    intercept_releases!(table, |next, queue, count, objects, waits, list, event| {
        finish(queue);
        next(queue, count, objects, waits, list, event)
    });
}

static QUEUE_THREAD: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);

/// The driver's own calls take turns with its thread.
fn await_queue_thread() {
    if let Some(thread) = QUEUE_THREAD.lock().expect("no holder panics").take() {
        thread.join().expect("it does not panic");
    }
}

/// Has another thread use the immediate context, and then do `after`.
fn use_context_elsewhere(device: *mut c_void, after: impl FnOnce() + Send + 'static) {
    let device = device as usize;
    let thread = thread::spawn(move || {
        // SAFETY: the context that holds the device has a command under way.
        unsafe { flush(device as *mut c_void) };
        after();
    });
    *QUEUE_THREAD.lock().expect("no holder panics") = Some(thread);
    // By then the thread is inside its call, which the wrapper draws out.
    thread::sleep(Duration::from_millis(5));
}

/// With user sync, the copy of an acquire uses the immediate context from the queue's thread.
fn copy_on_queue_thread(table: &mut Table) {
    let driver = *table;
    let (create, complete, release) = (
        table.clCreateUserEvent.expect("core"),
        table.clSetUserEventStatus.expect("core"),
        table.clReleaseEvent.expect("core"),
    );
    intercept_each!(table.[clEnqueueAcquireD3D11ObjectsKHR, clEnqueueAcquireD3D10ObjectsKHR], |next, queue, count, objects, waits, list, event| {
        await_queue_thread();
        let context = Context::of_queue(&driver, queue);
        if !context.has_user_sync || (waits == 0) != list.is_null() {
            return next(queue, count, objects, waits, list, event);
        }
        let copied = create(context.handle, ptr::null_mut());
        let given = if waits == 0 { &[] } else { slice::from_raw_parts(list, waits as usize) };
        let status = next(queue, count, objects, waits + 1, [given, &[copied]].concat().as_ptr(), event);
        let copied = copied as usize;
        use_context_elsewhere(context.device, move || {
            complete(copied as cl_event, CL_COMPLETE);
            release(copied as cl_event);
        });
        status
    });
    intercept_each!(table.[clEnqueueReleaseD3D11ObjectsKHR, clEnqueueReleaseD3D10ObjectsKHR], |next, queue, count, objects, waits, list, event| {
        await_queue_thread();
        next(queue, count, objects, waits, list, event)
    });
}

fn amd(table: &mut Table, _: &str) {
    on_a_real_machine(table);
    trust_user_sync(table);
    copy_on_queue_thread(table);
    // Of the media adapters it knows only Direct3D 9Ex, and it refuses the others at either step.
    intercept!(
        table.clGetDeviceIDsFromDX9MediaAdapterKHR,
        |next, platform, adapters, types, objects, set, room, devices, count| {
            match types.as_ref() {
                Some(&(CL_ADAPTER_D3D9_KHR | CL_ADAPTER_DXVA_KHR)) => CL_DEVICE_NOT_FOUND,
                _ => next(platform, adapters, types, objects, set, room, devices, count),
            }
        }
    );
    intercept_contexts!(table, |create, properties, status| match direct3d_device(properties) {
        Some((CL_CONTEXT_ADAPTER_D3D9_KHR, _)) => refuse(status, CL_INVALID_VALUE),
        _ => create(),
    });
    intercept!(
        table.clCreateFromDX9MediaSurfaceKHR,
        |next, context, flags, adapter, surface, plane, status| {
            match adapter {
                CL_ADAPTER_DXVA_KHR => refuse(status, CL_INVALID_DX9_MEDIA_ADAPTER_KHR),
                _ => next(context, flags, adapter, surface, plane, status),
            }
        }
    );
}

fn nvidia(table: &mut Table, _: &str) {
    set_variable(
        "CLPROOF_BRIDGE_EXTENSIONS",
        "cl_nv_d3d11_sharing cl_nv_d3d10_sharing cl_khr_d3d10_sharing",
    );
    on_a_real_machine(table);
    // Nothing of Khronos's other two extensions is there.
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        let text = CStr::from_ptr(name).to_string_lossy();
        let is_lacked = text.ends_with("KHR") && (text.contains("D3D11") || text.contains("DX9"));
        if is_lacked { ptr::null_mut() } else { next(platform, name) }
    });
    intercept!(table.clGetContextInfo, |next, context, query, size, value, size_ret| match query {
        CL_CONTEXT_D3D11_PREFER_SHARED_RESOURCES_KHR => CL_INVALID_VALUE,
        _ => next(context, query, size, value, size_ret),
    });
    intercept_each!(table.[clCreateFromD3D11Texture2DKHR, clCreateFromD3D11Texture3DKHR], |next, context, flags, texture, index, status| {
        match describe(texture).is_some_and(|it| it.format == B8G8R8A8_UNORM) {
            true => refuse(status, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
            false => next(context, flags, texture, index, status),
        }
    });
}

pub const EVERY_CASE: &str = "d3d11 d3d10 dx9";

pub const FAULTS: &[Fault] = &[
    Fault::oddity("intel", intel).tried(&[wine(EVERY_CASE)]),
    Fault::oddity("amd", amd).tried(&[wine(EVERY_CASE).changing("dx9.*.d3d9 dx9.*.dxva*")]),
    Fault::oddity("nvidia", nvidia)
        .tried(&[wine(EVERY_CASE).changing("dx9 d3d11.*.b8g8r8a8_unorm")]),
    // The wrapper must report this.
    Fault::mishap("thread_outlives_release", |table, _| {
        switch_on("watch_threads");
        let driver = *table;
        intercept_releases!(table, |next, queue, count, objects, waits, list, event| {
            await_queue_thread();
            let status = next(queue, count, objects, waits, list, event);
            use_context_elsewhere(Context::of_queue(&driver, queue).device, || ());
            status
        });
    }),
];
