//! Wrong error codes, answers and entry points.

use std::slice;

use cl::Table;
use cl::sys::cl_d3d10::*;
use cl::sys::cl_d3d11::*;
use cl::sys::cl_dx9_media_sharing::*;
use cl::sys::*;

use super::context::{direct3d_device, invalid_device};
use super::vendor_bugs::lets_commands_use_unacquired;
use super::{intercept_acquires, intercept_each, intercept_releases, intercept_textures, refuse};
use crate::Fault;
use crate::intercept::intercept;
use crate::launch::on_launch;
use crate::runtime::device::{change_answers, without_word};
use crate::trial::wine;

pub const ALREADY_ACQUIRED: [cl_int; 3] = [
    CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR,
    CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR,
    CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR,
];
pub const NOT_ACQUIRED: [cl_int; 3] = [
    CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR,
    CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR,
    CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR,
];
pub const INVALID_DEVICE: [cl_int; 3] =
    [CL_INVALID_D3D11_DEVICE_KHR, CL_INVALID_D3D10_DEVICE_KHR, CL_INVALID_DX9_MEDIA_ADAPTER_KHR];
pub const INVALID_RESOURCE: [cl_int; 3] = [
    CL_INVALID_D3D11_RESOURCE_KHR,
    CL_INVALID_D3D10_RESOURCE_KHR,
    CL_INVALID_DX9_MEDIA_SURFACE_KHR,
];
const RELEASE_COMMANDS: [cl_command_type; 3] = [
    CL_COMMAND_RELEASE_D3D11_OBJECTS_KHR,
    CL_COMMAND_RELEASE_D3D10_OBJECTS_KHR,
    CL_COMMAND_RELEASE_DX9_MEDIA_SURFACES_KHR,
];
pub const PREFER_SHARED: [cl_context_info; 2] =
    [CL_CONTEXT_D3D11_PREFER_SHARED_RESOURCES_KHR, CL_CONTEXT_D3D10_PREFER_SHARED_RESOURCES_KHR];
const ACCESS_FLAGS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

pub fn replaced(status: cl_int, codes: &[cl_int], by: cl_int) -> cl_int {
    if codes.contains(&status) { by } else { status }
}

pub fn buffer_size_rounded_to_pages(table: &mut Table, _: &str) {
    intercept!(table.clGetMemObjectInfo, |next, object, query, size, value, size_ret| {
        let status = next(object, query, size, value, size_ret);
        let is_shared =
            |query: cl_mem_info| next(object, query, 0, std::ptr::null_mut(), &mut 0) == CL_SUCCESS;
        if status == CL_SUCCESS
            && query == CL_MEM_SIZE
            && (is_shared(CL_MEM_D3D11_RESOURCE_KHR) || is_shared(CL_MEM_D3D10_RESOURCE_KHR))
            && let Some(bytes) = value.cast::<usize>().as_mut()
        {
            *bytes = bytes.next_multiple_of(4096);
        }
        status
    });
}

/// Only the platform lists the extension for Direct3D 11.
fn device_lacks_d3d11(table: &mut Table, _: &str) {
    change_answers(table, &[CL_DEVICE_EXTENSIONS], |text| {
        without_word(text, "cl_khr_d3d11_sharing")
    });
}

const SHARED_CALLS: &str = "d3d1*.*_error d3d1*.extension d3d1*.devices dx9.extension \
    dx9.*_error.d3d9ex dx9.devices.d3d9ex dx9.unacquired.d3d9ex";
const SHARED_CONTEXTS: &str = "d3d1*.context dx9.context.d3d9";

pub const FAULTS: &[Fault] = &[
    Fault::bug("second_acquire_succeeds", |table, _| {
        let marker = table.clEnqueueMarkerWithWaitList.expect("core");
        intercept_acquires!(table, |next, queue, count, objects, waits, list, event| {
            let status = next(queue, count, objects, waits, list, event);
            if ALREADY_ACQUIRED.contains(&status) {
                marker(queue, waits, list, event)
            } else {
                status
            }
        });
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::bug("release_unacquired_wrong_error", |table, _| {
        intercept_releases!(table, |next, queue, count, objects, waits, list, event| {
            replaced(
                next(queue, count, objects, waits, list, event),
                &NOT_ACQUIRED,
                CL_INVALID_MEM_OBJECT,
            )
        });
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::bug("unacquired_use_wrong_error", |table, _| {
        on_launch!(table, |launch| {
            let status = launch.send();
            replaced(status, &NOT_ACQUIRED, CL_INVALID_KERNEL_ARGS)
        });
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::bug("unacquired_use_succeeds", lets_commands_use_unacquired).tried(&[wine("d3d1*.unacquired d3d1*.buffer.vertex")
        .beside("nvidia").against("nvidia").changing("d3d1*.unacquired")]),
    Fault::bug("creation_ignores_bad_flags", |table, _| {
        intercept_textures!(table, |next, context, flags, texture, index, status| next(
            context,
            flags & ACCESS_FLAGS,
            texture,
            index,
            status
        ));
        intercept!(
            table.clCreateFromDX9MediaSurfaceKHR,
            |next, context, flags, adapter, surface, plane, status| {
                next(context, flags & ACCESS_FLAGS, adapter, surface, plane, status)
            }
        );
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::bug("bad_device_wrong_error", |table, _| {
        intercept!(table.clCreateContext, |next,
                                           properties,
                                           count,
                                           devices,
                                           notify,
                                           data,
                                           status| {
            let context = next(properties, count, devices, notify, data, status);
            if let Some(status) = status.as_mut() {
                *status = replaced(*status, &INVALID_DEVICE, CL_INVALID_DEVICE);
            }
            context
        });
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::bug("ordinary_object_query_wrong_error", |table, _| {
        intercept!(table.clGetMemObjectInfo, |next, object, query, size, value, size_ret| {
            replaced(
                next(object, query, size, value, size_ret),
                &INVALID_RESOURCE,
                CL_INVALID_VALUE,
            )
        });
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::bug("release_event_cannot_be_released", |table, _| {
        let info = table.clGetEventInfo.expect("core");
        intercept!(table.clReleaseEvent, |next, event| {
            let mut command: cl_command_type = 0;
            info(event, CL_EVENT_COMMAND_TYPE, size_of_val(&command), (&raw mut command).cast(), std::ptr::null_mut());
            let status = next(event);
            if RELEASE_COMMANDS.contains(&command) { CL_INVALID_EVENT } else { status }
        });
    })
    .tried(&[wine("d*.event d3d11.buffer.vertex").changing("d*.event.*release")]),
    Fault::bug("buffer_size_rounded_to_pages", buffer_size_rounded_to_pages)
        .tried(&[wine("d3d1*.query d3d1*.buffer.vertex").changing("d3d1*.query.mem_size")]),
    Fault::bug("release_event_is_an_acquire", |table, _| {
        intercept!(table.clGetEventInfo, |next, event, query, size, value, size_ret| {
            let status = next(event, query, size, value, size_ret);
            let command =
                value.cast::<cl_command_type>().as_mut().filter(|_| query == CL_EVENT_COMMAND_TYPE);
            if let Some(command) = command.filter(|command| RELEASE_COMMANDS.contains(command)) {
                *command -= 1;
            }
            status
        });
    }).tried(&[wine( SHARED_CONTEXTS)]),
    Fault::bug("context_forgets_user_sync", |table, _| {
        intercept!(table.clGetContextInfo, |next, context, query, size, value, size_ret| {
            let status = next(context, query, size, value, size_ret);
            if query == CL_CONTEXT_PROPERTIES && !value.is_null() {
                let properties = slice::from_raw_parts_mut(
                    value.cast::<cl_context_properties>(),
                    size / size_of::<isize>(),
                );
                properties
                    .chunks_exact_mut(2)
                    .filter(|pair| pair[0] == CL_CONTEXT_INTEROP_USER_SYNC)
                    .for_each(|pair| pair[1] = 0);
            }
            status
        });
    }).tried(&[wine( SHARED_CONTEXTS)]),
    Fault::bug("enumeration_lists_the_platform", |table, _| {
        let spoil = |platform: cl_platform_id, devices: *mut cl_device_id, status: cl_int| {
            // SAFETY: a call that succeeded with a list had room for one device.
            if let Some(first) = unsafe { devices.as_mut() }.filter(|_| status == CL_SUCCESS) {
                *first = platform;
            }
            status
        };
        intercept_each!(table.[clGetDeviceIDsFromD3D11KHR, clGetDeviceIDsFromD3D10KHR], |next, platform, source, object, set, room, devices, count| {
            let status = next(platform, source, object, set, room, devices, count);
            if [CL_PREFERRED_DEVICES_FOR_D3D11_KHR, CL_PREFERRED_DEVICES_FOR_D3D10_KHR].contains(&set) { spoil(platform, devices, status) } else { status }
        });
        intercept!(
            table.clGetDeviceIDsFromDX9MediaAdapterKHR,
            |next, platform, adapters, types, objects, set, room, devices, count| {
                let status = next(platform, adapters, types, objects, set, room, devices, count);
                if set == CL_PREFERRED_DEVICES_FOR_DX9_MEDIA_ADAPTER_KHR {
                    spoil(platform, devices, status)
                } else {
                    status
                }
            }
        );
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::bug("enumeration_accepts_any_set", |table, _| {
        intercept!(
            table.clGetDeviceIDsFromD3D11KHR,
            |next, platform, source, object, set, room, devices, count| {
                let set = if set == CL_PREFERRED_DEVICES_FOR_D3D11_KHR {
                    set
                } else {
                    CL_ALL_DEVICES_FOR_D3D11_KHR
                };
                next(platform, source, object, set, room, devices, count)
            }
        );
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::bug("platform_omits_extensions", |table, _| {
        intercept!(table.clGetPlatformInfo, |next, platform, query, size, value, size_ret| {
            let status = next(platform, query, size, value, size_ret);
            if query == CL_PLATFORM_EXTENSIONS && !value.is_null() {
                // Joins each to the next name, where a search for a substring would still find it.
                let text = slice::from_raw_parts_mut(value.cast::<u8>(), size);
                for end in 0..size {
                    if text[end] == b' ' && text[..end].ends_with(b"_sharing") {
                        text[end] = b'_';
                    }
                }
            }
            status
        });
    }).tried(&[wine( SHARED_CALLS)]),
    Fault::mishap("device_lacks_d3d11", device_lacks_d3d11),
    Fault::mishap("null_entry_points", |table, _| {
        table.clEnqueueReleaseD3D11ObjectsKHR = None;
        table.clEnqueueReleaseD3D10ObjectsKHR = None;
        table.clEnqueueReleaseDX9MediaSurfacesKHR = None;
    }),
    // As for a card that drives no display.
    Fault::oddity("shares_with_no_adapter", |table, _| {
        intercept_each!(table.[clGetDeviceIDsFromD3D11KHR, clGetDeviceIDsFromD3D10KHR], |next, platform, source, object, set, room, devices, count| {
            replaced(next(platform, source, object, set, room, devices, count), &[CL_SUCCESS], CL_DEVICE_NOT_FOUND)
        });
        intercept!(
            table.clGetDeviceIDsFromDX9MediaAdapterKHR,
            |next, platform, adapters, types, objects, set, room, devices, count| {
                replaced(
                    next(platform, adapters, types, objects, set, room, devices, count),
                    &[CL_SUCCESS],
                    CL_DEVICE_NOT_FOUND,
                )
            }
        );
        intercept!(table.clCreateContext, |next,
                                           properties,
                                           count,
                                           devices,
                                           notify,
                                           data,
                                           status| {
            match direct3d_device(properties) {
                Some((property, _)) => refuse(status, invalid_device(property)),
                None => next(properties, count, devices, notify, data, status),
            }
        });
    }).tried(&[wine("d*.extension d*.devices").changing("d*.devices.*listed")]),
    Fault::oddity("prefers_the_other_resources", |table, _| {
        intercept!(table.clGetContextInfo, |next, context, query, size, value, size_ret| {
            let status = next(context, query, size, value, size_ret);
            if status == CL_SUCCESS && PREFER_SHARED.contains(&query) && !value.is_null() {
                *value.cast::<cl_bool>() ^= CL_TRUE;
            }
            status
        });
    }).tried(&[wine( SHARED_CONTEXTS)]),
];
