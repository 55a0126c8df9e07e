//! Wrong Direct3D reference counts.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;

use cl::Table;

use super::context::direct3d_device;
use super::{intercept_each, intercept_textures};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::wine;

pub const ADD_REF: usize = 1;
pub const RELEASE: usize = 2;

/// # Safety
/// `object` must be null or a COM object, with a reference to spare for a release.
pub unsafe fn count(object: *mut c_void, method: usize) {
    type Methods = [unsafe extern "system" fn(*mut c_void) -> u32; 3];
    if !object.is_null() {
        // SAFETY: passed on to the caller.
        unsafe { (**object.cast::<*const Methods>())[method](object) };
    }
}

/// Gives back the driver's reference to each texture, until the driver is about to drop it.
fn image_does_not_hold_texture(table: &mut Table, _: &str) {
    static TEXTURES: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
    intercept_textures!(table, |next, context, flags, texture, index, status| {
        let image = next(context, flags, texture, index, status);
        if !image.is_null() {
            count(texture, RELEASE);
            TEXTURES.lock().expect("no holder panics").insert(image as usize, texture as usize);
        }
        image
    });
    intercept!(table.clReleaseMemObject, |next, image| {
        if let Some(texture) = TEXTURES.lock().expect("no holder panics").remove(&(image as usize))
        {
            count(texture as *mut c_void, ADD_REF);
        }
        next(image)
    });
}

/// A leak is waited for until the time limit, for which cases would otherwise take turns.
const SHARED_LIFETIMES: &str = "d3d1*.references dx9.references --timeout 30";

pub const FAULTS: &[Fault] = &[
    Fault::bug("context_leaks_device", |table, _| {
        intercept!(table.clCreateContext, |next,
                                           properties,
                                           listed,
                                           devices,
                                           notify,
                                           data,
                                           status| {
            let context = next(properties, listed, devices, notify, data, status);
            if let Some((_, device)) = direct3d_device(properties).filter(|_| !context.is_null()) {
                count(device, ADD_REF);
            }
            context
        });
    })
    .tried(&[wine(SHARED_LIFETIMES)]),
    Fault::bug("image_does_not_hold_texture", image_does_not_hold_texture)
        .tried(&[wine(SHARED_LIFETIMES)]),
    Fault::bug("image_leaks_resource", |table, _| {
        intercept_textures!(table, |next, context, flags, texture, index, status| {
            let image = next(context, flags, texture, index, status);
            if !image.is_null() {
                count(texture, ADD_REF);
            }
            image
        });
        intercept!(
            table.clCreateFromDX9MediaSurfaceKHR,
            |next, context, flags, adapter, surface, plane, status| {
                let image = next(context, flags, adapter, surface, plane, status);
                if !image.is_null() {
                    count(*surface.cast(), ADD_REF);
                }
                image
            }
        );
    })
    .tried(&[wine(SHARED_LIFETIMES)]),
];
