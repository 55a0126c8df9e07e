//! What faults ask of Direct3D, and of the wrapper that stands in front of Wine's.
//!
//! Each `unsafe` function here takes null or a COM object.

use std::ffi::c_void;

use libloading::Library;
use windows::Win32::Graphics::Direct3D::D3D_FEATURE_LEVEL_10_0;
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Graphics::Direct3D10::ID3D10Device;
use windows::Win32::Graphics::Direct3D11::*;
use windows::Win32::Graphics::Dxgi::{IDXGIAdapter, IDXGIDevice};
use windows::Win32::Media::MediaFoundation::{DXVAHD_SURFACE_TYPE_VIDEO_INPUT, IDXVAHD_Device};
use windows::core::{IUnknown, Interface};

use super::paths::Resource;

/// Those of the wrapper's second adapter, and of its software adapter.
const FOREIGN_VENDORS: [u32; 2] = [0xFFFF, 0x1414];

unsafe fn query<I: Interface>(object: *mut c_void) -> Option<I> {
    // SAFETY: see above.
    unsafe { IUnknown::from_raw_borrowed(&object) }?.cast().ok()
}

/// Under Wine, a resource or a device of Direct3D 10 is one of 11 too.
pub unsafe fn describe(object: *mut c_void) -> Option<Resource> {
    // SAFETY: see above. Each structure outlives its call.
    unsafe {
        if let Some(buffer) = query::<ID3D11Buffer>(object) {
            let mut it = D3D11_BUFFER_DESC::default();
            buffer.GetDesc(&mut it);
            Some(Resource { size: [it.ByteWidth, 1, 1], levels: 1, format: 0, misc: it.MiscFlags })
        } else if let Some(texture) = query::<ID3D11Texture2D>(object) {
            let mut it = D3D11_TEXTURE2D_DESC::default();
            texture.GetDesc(&mut it);
            let (levels, format) = (it.MipLevels, it.Format.0 as u32);
            Some(Resource { size: [it.Width, it.Height, 1], levels, format, misc: it.MiscFlags })
        } else if let Some(texture) = query::<ID3D11Texture3D>(object) {
            let mut it = D3D11_TEXTURE3D_DESC::default();
            texture.GetDesc(&mut it);
            let (levels, format) = (it.MipLevels, it.Format.0 as u32);
            Some(Resource {
                size: [it.Width, it.Height, it.Depth],
                levels,
                format,
                misc: it.MiscFlags,
            })
        } else {
            let mut it = D3DSURFACE_DESC::default();
            query::<IDirect3DSurface9>(object)?.GetDesc(&mut it).ok()?;
            Some(Resource {
                size: [it.Width, it.Height, 1],
                levels: 1,
                format: it.Format.0,
                misc: 0,
            })
        }
    }
}

/// Whether an adapter, a device or a surface is of another vendor's adapter.
pub unsafe fn is_foreign(object: *mut c_void) -> bool {
    // SAFETY: see above.
    unsafe { dxgi_vendor(object).or_else(|| dx9_vendor(object)) }
        .is_some_and(|it| FOREIGN_VENDORS.contains(&it))
}

unsafe fn dxgi_vendor(object: *mut c_void) -> Option<u32> {
    // SAFETY: see above.
    unsafe {
        let of_device = || query::<IDXGIDevice>(object)?.GetAdapter().ok();
        Some(query::<IDXGIAdapter>(object).or_else(of_device)?.GetDesc().ok()?.VendorId)
    }
}

unsafe fn dx9_vendor(object: *mut c_void) -> Option<u32> {
    // SAFETY: see above. Each structure outlives its call.
    unsafe {
        let mut surface = [query::<IDirect3DSurface9>(object)];
        // A DXVA-HD device names its Direct3D device only through the surfaces that it makes.
        if let Some(video) = query::<IDXVAHD_Device>(object) {
            let (format, kind) = (D3DFMT_X8R8G8B8, DXVAHD_SURFACE_TYPE_VIDEO_INPUT);
            video
                .CreateVideoSurface(16, 16, format, D3DPOOL_DEFAULT, 0, kind, &mut surface, None)
                .ok()?;
        }
        let device =
            query::<IDirect3DDevice9>(object).or_else(|| surface[0].as_ref()?.GetDevice().ok())?;
        let (mut parameters, mut identifier) =
            (D3DDEVICE_CREATION_PARAMETERS::default(), D3DADAPTER_IDENTIFIER9::default());
        device.GetCreationParameters(&mut parameters).ok()?;
        device
            .GetDirect3D()
            .ok()?
            .GetAdapterIdentifier(parameters.AdapterOrdinal, 0, &mut identifier)
            .ok()?;
        Some(identifier.VendorId)
    }
}

unsafe fn as_d3d11(device: *mut c_void) -> Option<ID3D11Device> {
    // SAFETY: see above.
    unsafe { query::<ID3D11Device>(device) }.filter(|it| it.as_raw() == device)
}

/// Whether it is a Direct3D 11 device of feature level 10_0.
pub unsafe fn is_at_level_10(device: *mut c_void) -> bool {
    // SAFETY: see above.
    unsafe { as_d3d11(device).is_some_and(|it| it.GetFeatureLevel() == D3D_FEATURE_LEVEL_10_0) }
}

/// Uses the immediate context of a device of Direct3D 10 or 11.
pub unsafe fn flush(device: *mut c_void) {
    // SAFETY: see above.
    unsafe {
        match as_d3d11(device) {
            Some(device) => device.GetImmediateContext().iter().for_each(|context| context.Flush()),
            None => query::<ID3D10Device>(device).iter().for_each(|device| device.Flush()),
        }
    }
}

/// Meanwhile Direct3D's commands overtake the work that the wrapper has delayed, as a driver does
/// that reads a resource's memory directly.
pub fn overtaking<T>(act: impl FnOnce() -> T) -> T {
    let turn = |is_on: bool| {
        for name in ["dxgi.dll", "d3d9.dll"] {
            // SAFETY: the program has loaded the wrapper already, and this is the function's signature.
            unsafe {
                let wrapper = Library::new(name).expect("it is beside the program");
                wrapper
                    .get::<extern "system" fn(bool)>("clproof_overtake")
                    .expect("it is the wrapper")(is_on);
            }
        }
    };
    turn(true);
    let result = act();
    turn(false);
    result
}
