//! Wine has no DXVA-HD. This device's video surfaces are plain surfaces of its Direct3D 9Ex device,
//! and it processes no video.

use std::ffi::c_void;

use windows::Win32::Foundation::{E_INVALIDARG, E_NOTIMPL, HANDLE, S_OK};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Media::MediaFoundation::*;
use windows_core::{GUID, HRESULT, OutRef, Ref, Result, implement};

#[implement(IDXVAHD_Device)]
struct Device(IDirect3DDevice9Ex);

// The signatures are the interface's, which cannot mark them unsafe.
#[allow(clippy::not_unsafe_ptr_arg_deref)]
impl IDXVAHD_Device_Impl for Device_Impl {
    fn CreateVideoSurface(
        &self,
        width: u32,
        height: u32,
        format: D3DFORMAT,
        pool: D3DPOOL,
        _usage: u32,
        _kind: DXVAHD_SURFACE_TYPE,
        count: u32,
        surfaces: *mut Option<IDirect3DSurface9>,
        shared_handle: *mut HANDLE,
    ) -> Result<()> {
        if count == 0 || surfaces.is_null() {
            return Err(E_INVALIDARG.into());
        }
        let create = |_| {
            let mut surface = None;
            // SAFETY: `shared_handle` is the caller's, and means the same to both functions.
            unsafe {
                self.0.CreateOffscreenPlainSurface(
                    width,
                    height,
                    format,
                    pool,
                    &mut surface,
                    shared_handle,
                )
            }
            .map(|()| surface)
        };
        let made: Vec<Option<IDirect3DSurface9>> = (0..count).map(create).collect::<Result<_>>()?;
        for (index, surface) in made.into_iter().enumerate() {
            // SAFETY: the caller gave room for `count` surfaces.
            unsafe { surfaces.add(index).write(surface) };
        }
        Ok(())
    }

    fn GetVideoProcessorDeviceCaps(&self, _: *mut DXVAHD_VPDEVCAPS) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetVideoProcessorOutputFormats(&self, _: u32, _: *mut D3DFORMAT) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetVideoProcessorInputFormats(&self, _: u32, _: *mut D3DFORMAT) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetVideoProcessorCaps(&self, _: u32, _: *mut DXVAHD_VPCAPS) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetVideoProcessorCustomRates(
        &self,
        _: *const GUID,
        _: u32,
        _: *mut DXVAHD_CUSTOM_RATE_DATA,
    ) -> Result<()> {
        Err(E_NOTIMPL.into())
    }

    fn GetVideoProcessorFilterRange(&self, _: DXVAHD_FILTER) -> Result<DXVAHD_FILTER_RANGE_DATA> {
        Err(E_NOTIMPL.into())
    }

    fn CreateVideoProcessor(&self, _: *const GUID) -> Result<IDXVAHD_VideoProcessor> {
        Err(E_NOTIMPL.into())
    }
}

#[unsafe(no_mangle)]
extern "system" fn DXVAHD_CreateDevice(
    direct3d: Ref<IDirect3DDevice9Ex>,
    content: *const DXVAHD_CONTENT_DESC,
    _usage: DXVAHD_DEVICE_USAGE,
    _plugin: *const c_void,
    device: OutRef<IDXVAHD_Device>,
) -> HRESULT {
    match direct3d.cloned() {
        Some(direct3d) if !content.is_null() => {
            device.write(Some(Device(direct3d).into())).map_or_else(HRESULT::from, |()| S_OK)
        }
        _ => E_INVALIDARG,
    }
}
