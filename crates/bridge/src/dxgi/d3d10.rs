//! What is particular to Direct3D 10.

use bridge_core::ffi::Handle;
use cl::sys::cl_d3d10::{CL_D3D10_DEVICE_KHR, CL_D3D10_DXGI_ADAPTER_KHR};
use cl::sys::*;
use windows::Win32::Graphics::Direct3D10::{
    D3D10_BUFFER_DESC as BufferDesc, D3D10_CPU_ACCESS_READ as CPU_ACCESS_READ,
    D3D10_CPU_ACCESS_WRITE as CPU_ACCESS_WRITE,
    D3D10_CREATE_DEVICE_SINGLETHREADED as SINGLETHREADED, D3D10_MAP_READ_WRITE,
    D3D10_TEXTURE2D_DESC as Texture2dDesc, D3D10_TEXTURE3D_DESC as Texture3dDesc,
    D3D10_USAGE_IMMUTABLE as USAGE_IMMUTABLE, D3D10_USAGE_STAGING as USAGE_STAGING,
    ID3D10Buffer as Buffer, ID3D10Device, ID3D10Resource, ID3D10Texture2D as Texture2d,
    ID3D10Texture3D as Texture3d,
};
use windows::Win32::Graphics::Dxgi::Common::{DXGI_FORMAT, DXGI_FORMAT_UNKNOWN, DXGI_SAMPLE_DESC};
use windows::core::{Interface, Result};

use super::version::{Description, Part, Version, common_methods};
use crate::api::{self, Api, Extension};
use crate::com;
use crate::layout::{Layout, Mapping};
use crate::properties::DeviceKind;

pub struct D3d10;

impl Extension for D3d10 {
    const API: &'static Api = api::D3D10;
}

impl Version for D3d10 {
    type Device = ID3D10Device;
    type Resource = ID3D10Resource;

    const KIND: DeviceKind = DeviceKind::D3d10;
    const DEVICE_SOURCE: cl_uint = CL_D3D10_DEVICE_KHR;
    const ADAPTER_SOURCE: cl_uint = CL_D3D10_DXGI_ADAPTER_KHR;

    common_methods!();

    fn mapped(
        _: &ID3D10Device,
        staging: &ID3D10Resource,
        body: impl FnOnce(Mapping),
    ) -> Result<()> {
        // SAFETY: the resource is a staging one, and its memory is used only while it is mapped.
        unsafe {
            if let Ok(texture) = staging.cast::<Texture2d>() {
                let it = texture.Map(0, D3D10_MAP_READ_WRITE, 0)?;
                body(Mapping::new(it.pData, it.RowPitch, 0));
                texture.Unmap(0);
            } else if let Ok(texture) = staging.cast::<Texture3d>() {
                let it = texture.Map(0, D3D10_MAP_READ_WRITE, 0)?;
                body(Mapping::new(it.pData, it.RowPitch, it.DepthPitch));
                texture.Unmap(0);
            } else {
                let (buffer, mut start) = (staging.cast::<Buffer>()?, std::ptr::null_mut());
                buffer.Map(D3D10_MAP_READ_WRITE, 0, &mut start)?;
                body(Mapping::new(start, 0, 0));
                buffer.Unmap();
            }
        }
        Ok(())
    }
}

/// A Direct3D 10 device is its own immediate context.
fn immediate(device: &ID3D10Device) -> Result<&ID3D10Device> {
    Ok(device)
}

fn create_2d(device: &ID3D10Device, description: &Texture2dDesc) -> Result<Texture2d> {
    // SAFETY: the device is alive.
    unsafe { device.CreateTexture2D(description, None) }
}

fn create_3d(device: &ID3D10Device, description: &Texture3dDesc) -> Result<Texture3d> {
    // SAFETY: the device is alive.
    unsafe { device.CreateTexture3D(description, None) }
}
