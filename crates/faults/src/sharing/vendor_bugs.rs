//! Some of the faults that the source of Intel's and of AMD's driver shows, each on top of its profile.
//! NVIDIA's source is not public.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::path::Path;
use std::process::abort;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;

use cl::Table;
use cl::sys::cl_d3d10::*;
use cl::sys::cl_d3d11::*;
use cl::sys::cl_dx9_media_sharing::*;
use cl::sys::*;

use super::calls::{
    ALREADY_ACQUIRED, INVALID_DEVICE, INVALID_RESOURCE, NOT_ACQUIRED, buffer_size_rounded_to_pages,
    replaced,
};
use super::context::{Context, direct3d_device, is_dxgi};
use super::direct3d::{describe, is_foreign};
use super::formats::R11G11B10_FLOAT;
use super::lifetime::{ADD_REF, RELEASE, count};
use super::profiles::{EVERY_CASE, TAKES_ANY_DXGI_DEVICE, TAKES_ANY_MEDIA_ADAPTER};
use super::{
    intercept_acquires, intercept_contexts, intercept_dxgi_wraps, intercept_each,
    intercept_releases, intercept_textures, refuse,
};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::wine;

/// Every case that some bug here is to fail, and their neighbours.
const CALLS: &str = "d3d11.*_error d3d11.devices d3d11.query d3d11.references d3d11.extra_formats \
    d3d11.texture2d.shape.37x5 d3d11.buffer.vertex dx9.*_error.d3d9ex dx9.devices.d3d9ex* \
    dx9.unacquired.d3d9ex dx9.surface.d3d9ex*.nv12";

/// Each bug comes with the only cases that it may fail. Alone it is tried against [`CALLS`], and
/// together with the others, as `VENDOR_bugs`, against every case.
macro_rules! bugs {
    ($vendor:literal; $($name:literal fails $cases:literal: $install:expr;)*) => {
        &[
            $(Fault::bug(concat!($vendor, "_", $name), $install)
                .tried(&[wine(CALLS).beside($vendor).against($vendor).changing($cases)]),)*
            Fault::bug(concat!($vendor, "_bugs"), |table, _| {
                $({
                    let install: fn(&mut Table, &'static str) = $install;
                    install(table, "");
                })*
            })
            .tried(&[wine(EVERY_CASE).beside($vendor).against($vendor).changing(concat!($($cases, " "),*))]),
        ]
    };
}

#[rustfmt::skip]
pub const INTEL: &[Fault] = bugs! { "intel";
    "rounds_buffer_size" fails "d3d1*.query.mem_size": buffer_size_rounded_to_pages;
    "does_not_hold_device" fails "d3d1*.references.device": does_not_hold_device;
    "takes_bad_flags" fails "d*.create_error.*flags": takes_bad_flags;
    "lets_commands_use_unacquired" fails "dx9.unacquired": lets_commands_use_unacquired;
    "takes_any_dxgi_device" fails "d3d1*.devices.unlisted": |_, _| TAKES_ANY_DXGI_DEVICE.store(true, SeqCst);
    "lists_any_media_adapter" fails "dx9.devices.*_handle.listed": lists_any_media_adapter;
    "crashes_on_null_resource" fails "d3d1*.create_error.null_resource": crashes_on_null_resource;
    "crashes_on_plain_context" fails "d3d1*.create_error.plain_context d3d1*.context_error.null_device": crashes_on_plain_context;
    "crashes_on_ordinary_object" fails "d3d1*.query_error": crashes_on_ordinary_object;
    "crashes_on_bad_wait_list" fails "d3d1*.release_error.wait_list": crashes_on_bad_wait_list;
    "crashes_on_clamped_height" fails "d3d1*.texture2d.shape.37x5": crashes_on_clamped_height;
    "crashes_on_r11g11b10" fails "d3d1*.extra_formats": crashes_on_r11g11b10;
};

#[rustfmt::skip]
pub const AMD: &[Fault] = bugs! { "amd";
    "does_not_hold_device" fails "d3d1*.references.device": does_not_hold_device;
    "takes_bad_flags" fails "d*.create_error.*flags": takes_bad_flags;
    "lets_commands_use_unacquired" fails "dx9.unacquired": lets_commands_use_unacquired;
    "bad_device_is_invalid_value" fails "d3d1*.devices.unlisted dx9.devices.d3d9ex.unlisted d*.context_error.*not_a_device": bad_device_is_invalid_value;
    "ignores_acquired_state" fails "d*_error.*wrong_state": ignores_acquired_state;
    "crashes_on_empty_acquire" fails "d*.acquire_error.*empty_list": crashes_on_empty_acquire;
    "refuses_null_device" fails "d3d1*.context_error.null_device": refuses_null_device;
};

/// Gives back the bridge's reference to each device, until its context's last release.
fn does_not_hold_device(table: &mut Table, _: &str) {
    /// By context: its device, and how many references the user has to the context.
    static CONTEXTS: Mutex<BTreeMap<usize, (usize, usize)>> = Mutex::new(BTreeMap::new());
    let contexts = || CONTEXTS.lock().expect("no holder panics");
    intercept_contexts!(table, |create, properties, status| {
        let context = create();
        if let Some((_, device)) = direct3d_device(properties)
            .filter(|(property, _)| is_dxgi(*property) && !context.is_null())
        {
            count(device, RELEASE);
            contexts().insert(context as usize, (device as usize, 1));
        }
        context
    });
    intercept!(table.clRetainContext, |next, context| {
        contexts().entry(context as usize).and_modify(|(_, references)| *references += 1);
        next(context)
    });
    intercept!(table.clReleaseContext, |next, context| {
        let held = contexts().remove(&(context as usize));
        match held {
            Some((device, 1)) => count(device as *mut c_void, ADD_REF),
            Some((device, references)) => {
                _ = contexts().insert(context as usize, (device, references - 1))
            }
            None => {}
        }
        next(context)
    });
}

fn takes_bad_flags(table: &mut Table, _: &str) {
    let one = |flags: cl_mem_flags| {
        [CL_MEM_READ_WRITE, CL_MEM_READ_ONLY]
            .into_iter()
            .find(|it| flags & it != 0)
            .unwrap_or(flags)
    };
    intercept_each!(table.[clCreateFromD3D11BufferKHR, clCreateFromD3D10BufferKHR], |next, context, flags, buffer, status| {
        next(context, one(flags), buffer, status)
    });
    intercept_textures!(table, |next, context, flags, texture, index, status| next(
        context,
        one(flags),
        texture,
        index,
        status
    ));
    intercept!(
        table.clCreateFromDX9MediaSurfaceKHR,
        |next, context, flags, adapter, surface, plane, status| {
            next(context, one(flags), adapter, surface, plane, status)
        }
    );
}

/// The handles are those of the driver behind the bridge, which knows nothing of acquiring.
pub fn lets_commands_use_unacquired(table: &mut Table, _: &str) {
    let system = Path::new(&std::env::var_os("SystemRoot").expect("Wine sets it")).join("system32");
    let driver =
        cl::open_table(system.join(cl::SYSTEM_LOADER).as_ref()).expect("the bridge has loaded it");
    macro_rules! bypass {
        ($($function:ident)*) => { $(table.$function = driver.$function;)* };
    }
    bypass! {
        clEnqueueReadImage clEnqueueWriteImage clEnqueueCopyImage clEnqueueCopyImageToBuffer
        clEnqueueCopyBufferToImage clEnqueueFillImage clEnqueueMapImage clEnqueueNDRangeKernel
        clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueFillBuffer
        clEnqueueMapBuffer
    }
}

/// Only a shared handle shows that the adapter is foreign: the CPU copies any other surface.
fn lists_any_media_adapter(table: &mut Table, _: &str) {
    TAKES_ANY_MEDIA_ADAPTER.store(true, SeqCst);
    intercept!(
        table.clCreateFromDX9MediaSurfaceKHR,
        |next, context, flags, adapter, surface, plane, status| {
            match surface
                .cast::<cl_dx9_surface_info_khr>()
                .as_ref()
                .is_some_and(|info| !info.shared_handle.is_null() && is_foreign(info.resource))
            {
                true => refuse(status, CL_INVALID_DX9_MEDIA_SURFACE_KHR),
                false => next(context, flags, adapter, surface, plane, status),
            }
        }
    );
}

fn crash_if(condition: bool) {
    if condition {
        abort();
    }
}

fn crashes_on_null_resource(table: &mut Table, _: &str) {
    intercept_dxgi_wraps!(table, |wrap, context, resource, status| {
        crash_if(resource.is_null());
        wrap()
    });
}

fn crashes_on_plain_context(table: &mut Table, _: &str) {
    let driver = *table;
    intercept_dxgi_wraps!(table, |wrap, context, resource, status| {
        crash_if(!context.is_null() && Context::new(&driver, context).device.is_null());
        wrap()
    });
}

fn crashes_on_ordinary_object(table: &mut Table, _: &str) {
    intercept!(table.clGetMemObjectInfo, |next, object, query, size, value, size_ret| {
        let status = next(object, query, size, value, size_ret);
        crash_if(
            [CL_MEM_D3D11_RESOURCE_KHR, CL_MEM_D3D10_RESOURCE_KHR].contains(&query)
                && INVALID_RESOURCE.contains(&status),
        );
        status
    });
}

fn crashes_on_bad_wait_list(table: &mut Table, _: &str) {
    intercept_each!(table.[clEnqueueReleaseD3D11ObjectsKHR, clEnqueueReleaseD3D10ObjectsKHR], |next, queue, count, objects, waits, list, event| {
        let status = next(queue, count, objects, waits, list, event);
        crash_if(status == CL_INVALID_EVENT_WAIT_LIST);
        status
    });
}

/// The copy of a mip level is made with its height halved, and not kept at 1.
fn crashes_on_clamped_height(table: &mut Table, _: &str) {
    intercept_textures!(table, |next, context, flags, texture, index, status| {
        let image = next(context, flags, texture, index, status);
        crash_if(
            !image.is_null()
                && describe(texture).is_some_and(|it| it.size[1] >> (index % it.levels) == 0),
        );
        image
    });
}

fn crashes_on_r11g11b10(table: &mut Table, _: &str) {
    intercept_textures!(table, |next, context, flags, texture, index, status| {
        crash_if(describe(texture).is_some_and(|it| it.format == R11G11B10_FLOAT));
        next(context, flags, texture, index, status)
    });
}

fn bad_device_is_invalid_value(table: &mut Table, _: &str) {
    intercept_contexts!(table, |create, properties, status| {
        let context = create();
        status
            .as_mut()
            .into_iter()
            .for_each(|status| *status = replaced(*status, &INVALID_DEVICE, CL_INVALID_VALUE));
        context
    });
}

fn ignores_acquired_state(table: &mut Table, _: &str) {
    let marker = table.clEnqueueMarkerWithWaitList.expect("core");
    intercept_acquires!(table, |next, queue, count, objects, waits, list, event| {
        let status = next(queue, count, objects, waits, list, event);
        if ALREADY_ACQUIRED.contains(&status) { marker(queue, waits, list, event) } else { status }
    });
    intercept_releases!(table, |next, queue, count, objects, waits, list, event| {
        let status = next(queue, count, objects, waits, list, event);
        if NOT_ACQUIRED.contains(&status) { marker(queue, waits, list, event) } else { status }
    });
}

/// It reads the front of the list.
fn crashes_on_empty_acquire(table: &mut Table, _: &str) {
    intercept_acquires!(table, |next, queue, count, objects, waits, list, event| {
        crash_if(count == 0 && objects.is_null());
        next(queue, count, objects, waits, list, event)
    });
}

fn refuses_null_device(table: &mut Table, _: &str) {
    intercept_contexts!(table, |create, properties, status| match direct3d_device(properties) {
        Some((_, device)) if device.is_null() => refuse(status, CL_INVALID_VALUE),
        _ => create(),
    });
}
