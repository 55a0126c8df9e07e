//! What is particular to Direct3D 11.

use bridge_core::ffi::Handle;
use cl::sys::cl_d3d11::{CL_D3D11_DEVICE_KHR, CL_D3D11_DXGI_ADAPTER_KHR};
use cl::sys::*;
use windows::Win32::Graphics::Direct3D11::{
    D3D11_BUFFER_DESC as BufferDesc, D3D11_CPU_ACCESS_READ as CPU_ACCESS_READ,
    D3D11_CPU_ACCESS_WRITE as CPU_ACCESS_WRITE,
    D3D11_CREATE_DEVICE_SINGLETHREADED as SINGLETHREADED, D3D11_MAP_READ_WRITE,
    D3D11_MAPPED_SUBRESOURCE, D3D11_TEXTURE2D_DESC as Texture2dDesc,
    D3D11_TEXTURE3D_DESC as Texture3dDesc, D3D11_USAGE_IMMUTABLE as USAGE_IMMUTABLE,
    D3D11_USAGE_STAGING as USAGE_STAGING, ID3D11Buffer as Buffer, ID3D11Device,
    ID3D11DeviceContext, ID3D11Resource, ID3D11Texture2D as Texture2d,
    ID3D11Texture3D as Texture3d,
};
use windows::Win32::Graphics::Dxgi::Common::{DXGI_FORMAT, DXGI_FORMAT_UNKNOWN, DXGI_SAMPLE_DESC};
use windows::core::Result;

use super::version::{Description, Part, Version, common_methods};
use crate::api::{self, Api, Extension};
use crate::com;
use crate::layout::{Layout, Mapping};
use crate::properties::DeviceKind;

pub struct D3d11;

impl Extension for D3d11 {
    const API: &'static Api = api::D3D11;
}

impl Version for D3d11 {
    type Device = ID3D11Device;
    type Resource = ID3D11Resource;

    const KIND: DeviceKind = DeviceKind::D3d11;
    const DEVICE_SOURCE: cl_uint = CL_D3D11_DEVICE_KHR;
    const ADAPTER_SOURCE: cl_uint = CL_D3D11_DXGI_ADAPTER_KHR;

    common_methods!();

    fn mapped(
        device: &ID3D11Device,
        staging: &ID3D11Resource,
        body: impl FnOnce(Mapping),
    ) -> Result<()> {
        let context = immediate(device)?;
        let mut it = D3D11_MAPPED_SUBRESOURCE::default();
        // SAFETY: the resource is a staging one, and its memory is used only while it is mapped.
        unsafe {
            context.Map(staging, 0, D3D11_MAP_READ_WRITE, 0, Some(&mut it))?;
            body(Mapping::new(it.pData, it.RowPitch, it.DepthPitch));
            context.Unmap(staging, 0);
        }
        Ok(())
    }
}

fn immediate(device: &ID3D11Device) -> Result<ID3D11DeviceContext> {
    // SAFETY: the device is alive.
    unsafe { device.GetImmediateContext() }
}

fn create_2d(device: &ID3D11Device, description: &Texture2dDesc) -> Result<Texture2d> {
    // SAFETY: the device is alive, and both pointers outlive the call.
    com::created(|out| unsafe { device.CreateTexture2D(description, None, Some(out)) })
}

fn create_3d(device: &ID3D11Device, description: &Texture3dDesc) -> Result<Texture3d> {
    // SAFETY: the device is alive, and both pointers outlive the call.
    com::created(|out| unsafe { device.CreateTexture3D(description, None, Some(out)) })
}
