//! Wrong Direct3D reference counts.

use std::ffi::c_void;

use cl::sys::cl_d3d10::CL_CONTEXT_D3D10_DEVICE_KHR;
use cl::sys::cl_d3d11::CL_CONTEXT_D3D11_DEVICE_KHR;
use cl::sys::cl_dx9_media_sharing::{
    CL_CONTEXT_ADAPTER_D3D9_KHR, CL_CONTEXT_ADAPTER_D3D9EX_KHR, CL_CONTEXT_ADAPTER_DXVA_KHR,
};
use cl::sys::cl_uint;

use super::{intercept_each, intercept_textures};
use crate::Fault;
use crate::intercept::intercept;

const DEVICE_PROPERTIES: [cl_uint; 5] = [
    CL_CONTEXT_D3D11_DEVICE_KHR,
    CL_CONTEXT_D3D10_DEVICE_KHR,
    CL_CONTEXT_ADAPTER_D3D9_KHR,
    CL_CONTEXT_ADAPTER_D3D9EX_KHR,
    CL_CONTEXT_ADAPTER_DXVA_KHR,
];

/// # Safety
/// `object` must be null or a COM object, whose second method is `AddRef`.
unsafe fn add_reference(object: *mut c_void) {
    type Methods = [unsafe extern "system" fn(*mut c_void) -> u32; 2];
    if !object.is_null() {
        // SAFETY: passed on to the caller.
        unsafe { (**object.cast::<*const Methods>())[1](object) };
    }
}

pub const FAULTS: &[Fault] =
    &[
        Fault::bug("context_leaks_device", |table, _| {
            intercept!(
                table.clCreateContext,
                |next, properties, count, devices, notify, data, status| {
                    let (context, mut pair) =
                        (next(properties, count, devices, notify, data, status), properties);
                    while !context.is_null() && !pair.is_null() && *pair != 0 {
                        if DEVICE_PROPERTIES.contains(&(*pair as cl_uint)) {
                            add_reference(*pair.add(1) as *mut c_void);
                        }
                        pair = pair.add(2);
                    }
                    context
                }
            );
        }),
        Fault::bug("image_leaks_resource", |table, _| {
            intercept_textures!(table, |next, context, flags, texture, index, status| {
                let image = next(context, flags, texture, index, status);
                if !image.is_null() {
                    add_reference(texture);
                }
                image
            });
            intercept!(
                table.clCreateFromDX9MediaSurfaceKHR,
                |next, context, flags, adapter, surface, plane, status| {
                    let image = next(context, flags, adapter, surface, plane, status);
                    if !image.is_null() {
                        add_reference(*surface.cast());
                    }
                    image
                }
            );
        }),
    ];
