//! Sharing with Direct3D 9, Direct3D 9Ex and DXVA-HD.

mod planes;
mod surface;

use std::ffi::c_void;

use bridge_core::ffi::{self, Handle, Result, require};
use bridge_core::memory::check_flags;
use cl::sys::cl_dx9_media_sharing::{cl_dx9_media_adapter_type_khr, cl_dx9_surface_info_khr};
use cl::sys::*;
use windows::Win32::Foundation::HANDLE;
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Media::MediaFoundation::*;
use windows::core::{IUnknown, Interface};

use self::surface::{Plane, Surface};
use crate::api::{Api, DX9, Extension};
use crate::context::{self, CONTEXTS};
use crate::memory::{self, Origin};
use crate::properties::DeviceKind;
use crate::{com, devices};

pub struct Dx9;

impl Extension for Dx9 {
    const API: &'static Api = DX9;
}

pub unsafe extern "system" fn device_ids(
    platform: cl_platform_id,
    count: cl_uint,
    adapter_types: *mut cl_dx9_media_adapter_type_khr,
    adapters: *mut c_void,
    set: cl_uint,
    room: cl_uint,
    devices: *mut cl_device_id,
    count_ret: *mut cl_uint,
) -> cl_int {
    // SAFETY: the application's own arguments; `adapters` is an array of Direct3D objects.
    unsafe {
        let is_adapter = |(&adapter_type, &adapter): (&cl_uint, &Handle)| {
            let kind = DeviceKind::from_adapter_type(adapter_type);
            kind.and_then(|kind| context::hold_device(kind, adapter)).is_some()
        };
        let lists =
            ffi::list(count, adapter_types).zip(ffi::list(count, adapters.cast::<Handle>()));
        let valid =
            count > 0 && lists.is_some_and(|(types, all)| types.iter().zip(all).all(is_adapter));
        let source = require(valid, CL_INVALID_VALUE);
        devices::enumerate(DX9, platform, source, set, room, devices, count_ret)
    }
}

pub unsafe extern "system" fn from_surface(
    context: cl_context,
    flags: cl_mem_flags,
    adapter_type: cl_dx9_media_adapter_type_khr,
    surface_info: *mut c_void,
    plane: cl_uint,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    // SAFETY: the application's own arguments; every adapter type uses this structure.
    unsafe {
        let info = surface_info.cast::<cl_dx9_surface_info_khr>().as_ref();
        ffi::give(errcode_ret, share(context, flags, adapter_type, info, plane))
    }
}

unsafe fn share(
    context: cl_context,
    flags: cl_mem_flags,
    adapter_type: cl_dx9_media_adapter_type_khr,
    info: Option<&cl_dx9_surface_info_khr>,
    index: cl_uint,
) -> Result<cl_mem> {
    let invalid = DX9.invalid_resource;
    let context = CONTEXTS.get(context).filter(|it| it.shares(DX9)).ok_or(CL_INVALID_CONTEXT)?;
    check_flags(flags)?;
    let kind = DeviceKind::from_adapter_type(adapter_type).ok_or(CL_INVALID_OPERATION)?;
    let adapter = context.device(kind).ok_or(invalid)?;
    let info = info.ok_or(invalid)?;
    // SAFETY: the application's pointer to a Direct3D object.
    let surface = unsafe { com::interface(info.resource) }.ok_or(invalid)?;
    let surface = Surface::new(surface).map_err(|_| invalid)?;
    {
        let _copying = com::COPYING.lock();
        require(is_shareable(&surface, adapter, HANDLE(info.shared_handle)), invalid)?;
    }
    let layout = planes::layout(&surface.description, index)?;
    let (resource, shared_handle) = (info.resource.addr(), info.shared_handle.addr());
    let origin = Origin { api: DX9, resource, index, adapter_type, shared_handle };
    memory::share(context, flags, origin, Plane { surface, index, layout })
}

fn is_shareable(surface: &Surface, adapter: &IUnknown, shared_handle: HANDLE) -> bool {
    let Ok(owner) = surface.device() else { return false };
    surface.description.Pool == D3DPOOL_DEFAULT
        && surface.description.MultiSampleType == D3DMULTISAMPLE_NONE
        && belongs_to(&owner, adapter)
        && (shared_handle.0.is_null() || opens(&owner, &surface.description, shared_handle))
}

fn belongs_to(owner: &IDirect3DDevice9, adapter: &IUnknown) -> bool {
    let Ok(video) = adapter.cast::<IDXVAHD_Device>() else {
        return com::identity(owner) == com::identity(adapter);
    };
    // A DXVA-HD device names its Direct3D device only through the surfaces that it makes.
    let kinds = [
        (D3DFMT_X8R8G8B8, DXVAHD_SURFACE_TYPE_VIDEO_OUTPUT),
        (planes::NV12, DXVAHD_SURFACE_TYPE_VIDEO_INPUT),
    ];
    let behind = kinds.into_iter().find_map(|(format, kind)| {
        let mut made = [None];
        // SAFETY: the device is alive, and so is the surface that it makes.
        unsafe {
            video
                .CreateVideoSurface(64, 64, format, D3DPOOL_DEFAULT, 0, kind, &mut made, None)
                .ok()?;
            made[0].as_ref()?.GetDevice().ok()
        }
    });
    behind.is_none_or(|device| com::identity(&device) == com::identity(owner))
}

/// Whether the handle opens as a surface like this one. The bridge has no other use for it.
fn opens(device: &IDirect3DDevice9, like: &D3DSURFACE_DESC, mut handle: HANDLE) -> bool {
    let &D3DSURFACE_DESC { Width: width, Height: height, Format: format, Pool: pool, .. } = like;
    // A null handle is filled in; any other is opened. It opens only as the kind that made it.
    // SAFETY: the device is alive, and Direct3D judges the handle.
    let create = |handle: &mut HANDLE| unsafe {
        let (surface, texture) = (&mut None, &mut None);
        device.CreateOffscreenPlainSurface(width, height, format, pool, surface, handle).is_ok()
            || device
                .CreateTexture(width, height, 1, like.Usage, format, pool, texture, handle)
                .is_ok()
            || [false, true].into_iter().any(|lockable| {
                let samples = D3DMULTISAMPLE_NONE;
                device
                    .CreateRenderTarget(
                        width, height, format, samples, 0, lockable, surface, handle,
                    )
                    .is_ok()
            })
    };
    // A device that gives no handles, as under Wine, has no valid ones, though it accepts any.
    let mut fresh = HANDLE::default();
    create(&mut fresh) && !fresh.0.is_null() && create(&mut handle)
}
