//! Bugs in the paths that only some resources and devices take.

use std::collections::BTreeSet;
use std::sync::Mutex;

use cl::Table;
use cl::sys::cl_d3d11::CL_INVALID_D3D11_RESOURCE_KHR;
use cl::sys::cl_dx9_media_sharing::cl_dx9_surface_info_khr;
use cl::sys::*;

use super::contents::{Contents, UNCHANGED, on_handover};
use super::context::{Context, direct3d_device, invalid_device};
use super::direct3d::{describe, is_at_level_10, is_foreign};
use super::{
    intercept_acquires, intercept_contexts, intercept_dxgi_wraps, intercept_each,
    intercept_textures, refuse, switch_on,
};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::wine;

const NT_HANDLE: u32 = 0x800;

/// What Direct3D says of a resource, with the flags of Direct3D 11.
#[cfg_attr(not(windows), allow(dead_code))]
pub struct Resource {
    pub size: [u32; 3],
    pub levels: u32,
    pub format: u32,
    pub misc: u32,
}

/// The objects that take the faulty path.
static ON_PATH: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

fn note(object: cl_mem, is_on_path: bool) -> cl_mem {
    let mut objects = ON_PATH.lock().expect("no holder panics");
    _ = if is_on_path {
        objects.insert(object as usize)
    } else {
        objects.remove(&(object as usize))
    };
    object
}

/// On the path, the last bytes that OpenCL wrote do not reach Direct3D.
fn lose_the_end(contents: &mut Contents, earlier: Option<&[u8]>) {
    let is_on_path = ON_PATH.lock().expect("no holder panics").contains(&contents.object);
    if let Some(earlier) = earlier.filter(|_| is_on_path) {
        let start = earlier.len().saturating_sub(8);
        contents.bytes[start..].copy_from_slice(&earlier[start..]);
    }
}

/// The parameter is the flags of that path, in hexadecimal.
fn zero_copy_loses_the_end(table: &mut Table, flags: &str) {
    let flags = u32::from_str_radix(flags, 16).expect("flags in hexadecimal");
    intercept_dxgi_wraps!(table, |wrap, context, resource, status| {
        note(wrap(), describe(resource).is_some_and(|it| it.misc == flags))
    });
    on_handover(table, UNCHANGED, lose_the_end);
}

/// A GPU clears by marking tiles, and this reads the memory under the marks.
fn acquire_misses_fast_clear(contents: &mut Contents, earlier: Option<&[u8]>) {
    let (row, element) = (contents.row(), contents.element);
    let is_cleared = |bytes: &[u8]| {
        bytes.len() >= 32 * element && bytes[element..] == bytes[..bytes.len() - element]
    };
    for (now, before) in contents.bytes.chunks_mut(row).zip(earlier.unwrap_or_default().chunks(row))
    {
        if is_cleared(now) {
            now.copy_from_slice(before);
        }
    }
}

const SHARED_RESOURCES: &str = "d3d1*.shared_resource d3d1*.texture*d.r8_unorm d3d1*.buffer.vertex";
const RENDERING: &str = "d3d1*.render.*.r8g8b8a8_unorm d3d1*.texture*d.r8g8b8a8_unorm";

pub const FAULTS: &[Fault] = &[
    Fault::bug("zero_copy_loses_the_end", zero_copy_loses_the_end).tried(&[
        wine(SHARED_RESOURCES).given("2").changing("d3d1*.shared_resource.misc_shared"),
        wine(SHARED_RESOURCES).given("100").changing("d3d1*.shared_resource.keyed_mutex"),
    ]),
    Fault::bug("nt_handle_is_taken_for_the_older_kind", |table, _| {
        intercept_dxgi_wraps!(table, |wrap, context, resource, status| {
            match describe(resource).is_some_and(|it| it.misc & NT_HANDLE != 0) {
                true => refuse(status, CL_INVALID_D3D11_RESOURCE_KHR),
                false => wrap(),
            }
        });
    })
    .tried(&[wine(SHARED_RESOURCES).changing("d3d11.shared_resource.nt_handle*")]),
    Fault::bug("surface_with_handle_loses_the_end", |table, _| {
        intercept!(
            table.clCreateFromDX9MediaSurfaceKHR,
            |next, context, flags, adapter, surface, plane, status| {
                let info = surface.cast::<cl_dx9_surface_info_khr>().as_ref();
                note(
                    next(context, flags, adapter, surface, plane, status),
                    info.is_some_and(|it| !it.shared_handle.is_null()),
                )
            }
        );
        on_handover(table, UNCHANGED, lose_the_end);
    })
    .tried(&[wine("dx9.surface.*.nv12 dx9.kernel.*.yv12").changing("dx9.*.*_handle")]),
    Fault::bug("acquire_misses_fast_clear", |table, _| {
        on_handover(table, acquire_misses_fast_clear, UNCHANGED)
    })
    .tried(&[wine(RENDERING).changing("d3d1*.render.cleared d3d1*.render.drawn")]),
    Fault::bug("level_10_device_is_refused", |table, _| {
        intercept_contexts!(
            table,
            |create, properties, status| match direct3d_device(properties) {
                Some((property, device)) if is_at_level_10(device) =>
                    refuse(status, invalid_device(property)),
                _ => create(),
            }
        );
    })
    .tried(&[wine("d3d11.feature_level d3d1*.context").changing("d3d11.feature_level")]),
    Fault::mishap("acquire_fails_on_first_adapter", |table, _| {
        switch_on("second_adapter");
        let driver = *table;
        intercept_acquires!(table, |next, queue, count, objects, waits, list, event| {
            match is_foreign(Context::of_queue(&driver, queue).device) {
                true => CL_OUT_OF_RESOURCES,
                false => next(queue, count, objects, waits, list, event),
            }
        });
    }),
];
