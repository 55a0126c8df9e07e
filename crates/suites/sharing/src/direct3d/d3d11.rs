//! The calls of Direct3D 11.

use std::ffi::c_void;

use harness::cl::Pitched;
use windows::Win32::Foundation::{HANDLE, HMODULE};
use windows::Win32::Graphics::Direct3D::{
    D3D_DRIVER_TYPE_UNKNOWN, D3D_FEATURE_LEVEL_10_0, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
};
use windows::Win32::Graphics::Direct3D11::*;
use windows::Win32::Graphics::Dxgi::Common::{DXGI_FORMAT, DXGI_SAMPLE_DESC};
use windows::Win32::Graphics::Dxgi::IDXGIAdapter;
use windows::core::{Interface as _, Result};

use super::dxgi::{Version, describe, format_of};
use super::failure::made;
use super::shaders::Shaders;
use super::{Area, Com};
use crate::api::Interface;
use crate::description::{Description, Kind, Part, misc};

pub struct Device {
    device: ID3D11Device,
    context: ID3D11DeviceContext,
}

fn resource(object: &Com) -> &ID3D11Resource {
    // SAFETY: `create` makes only interfaces that derive from this one.
    unsafe { object.seen_as() }
}

impl Version for Device {
    const KEYED_MUTEX: u32 = D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX.0 as u32;

    fn open(interface: Interface, adapter: &IDXGIAdapter) -> Result<Self> {
        let levels =
            (interface == Interface::D3d11Level10).then_some(&[D3D_FEATURE_LEVEL_10_0][..]);
        let (driver, software, flags) =
            (D3D_DRIVER_TYPE_UNKNOWN, HMODULE::default(), D3D11_CREATE_DEVICE_FLAG(0));
        // SAFETY: the only pointer is the one that `made` lends.
        unsafe {
            let device: ID3D11Device = made(|out| {
                let sdk = D3D11_SDK_VERSION;
                D3D11CreateDevice(
                    adapter,
                    driver,
                    software,
                    flags,
                    levels,
                    sdk,
                    Some(out),
                    None,
                    None,
                )
            })?;
            Ok(Device { context: device.GetImmediateContext()?, device })
        }
    }

    fn removed_reason(&self) -> Result<()> {
        // SAFETY: nothing is passed.
        unsafe { self.device.GetDeviceRemovedReason() }
    }

    fn raw(&self) -> *mut c_void {
        self.device.as_raw()
    }

    fn format_support(&self, format: DXGI_FORMAT) -> Result<u32> {
        // SAFETY: only a number is passed.
        unsafe { self.device.CheckFormatSupport(format) }
    }

    fn quality_levels(&self, format: DXGI_FORMAT, samples: u32) -> Result<u32> {
        // SAFETY: only numbers are passed.
        unsafe { self.device.CheckMultisampleQualityLevels(format, samples) }
    }

    unsafe fn create(&self, description: &Description, first: Option<Pitched>) -> Result<Com> {
        let Description { size: [width, height, depth], mips, slices, samples, .. } = *description;
        let (format, samples) =
            (format_of(description), DXGI_SAMPLE_DESC { Count: samples, Quality: 0 });
        let data = first.map(|first| D3D11_SUBRESOURCE_DATA {
            pSysMem: first.start.cast(),
            SysMemPitch: first.row as u32,
            SysMemSlicePitch: first.slice as u32,
        });
        let data = data.as_ref().map(std::ptr::from_ref);
        // SAFETY: each structure outlives its call; the data is passed on to the caller.
        unsafe {
            match description.kind {
                Kind::Buffer => {
                    let buffer =
                        describe!(description, D3D11_USAGE, D3D11_BUFFER_DESC { ByteWidth: width });
                    made(|out| self.device.CreateBuffer(&buffer, data, Some(out))).map(Com::new)
                }
                Kind::Texture2d | Kind::Surface => {
                    let texture = describe!(
                        description,
                        D3D11_USAGE,
                        D3D11_TEXTURE2D_DESC {
                            Width: width,
                            Height: height,
                            MipLevels: mips,
                            ArraySize: slices,
                            Format: format,
                            SampleDesc: samples
                        }
                    );
                    made(|out| self.device.CreateTexture2D(&texture, data, Some(out))).map(Com::new)
                }
                Kind::Texture3d => {
                    let texture = describe!(
                        description,
                        D3D11_USAGE,
                        D3D11_TEXTURE3D_DESC {
                            Width: width,
                            Height: height,
                            Depth: depth,
                            MipLevels: mips,
                            Format: format
                        }
                    );
                    made(|out| self.device.CreateTexture3D(&texture, data, Some(out))).map(Com::new)
                }
            }
        }
    }

    fn open_shared(&self, handle: HANDLE, description: &Description) -> Result<Com> {
        // SAFETY: Direct3D judges the handle.
        let opened: ID3D11Resource = unsafe {
            match description.misc & misc::NT_HANDLE {
                0 => made(|out| self.device.OpenSharedResource(handle, out)),
                _ => self.device.cast::<ID3D11Device1>()?.OpenSharedResource1(handle),
            }
        }?;
        match description.kind {
            Kind::Buffer => opened.cast::<ID3D11Buffer>().map(Com::new),
            Kind::Texture2d | Kind::Surface => opened.cast::<ID3D11Texture2D>().map(Com::new),
            Kind::Texture3d => opened.cast::<ID3D11Texture3D>().map(Com::new),
        }
    }

    unsafe fn update(&self, to: &Com, part: &Part, from: Pitched) {
        let (start, row, slice) = (from.start.cast(), from.row as u32, from.slice as u32);
        // SAFETY: passed on to the caller.
        unsafe { self.context.UpdateSubresource(resource(to), part.index, None, start, row, slice) }
    }

    fn copy(&self, from: &Com, to: &Com) {
        // SAFETY: only resources of this device are passed.
        unsafe { self.context.CopyResource(resource(to), resource(from)) }
    }

    fn copy_part(&self, from: (&Com, u32), to: (&Com, u32)) {
        let (source, target) = (resource(from.0), resource(to.0));
        // SAFETY: only resources of this device are passed.
        unsafe { self.context.CopySubresourceRegion(target, to.1, 0, 0, 0, source, from.1, None) }
    }

    fn map(&self, object: &Com, part: &Part, how: D3D11_MAP) -> Result<Pitched> {
        let mut mapped = D3D11_MAPPED_SUBRESOURCE::default();
        // SAFETY: the structure outlives the call.
        unsafe { self.context.Map(resource(object), part.index, how, 0, Some(&raw mut mapped)) }?;
        let (row, slice) = (mapped.RowPitch as usize, mapped.DepthPitch as usize);
        Ok(Pitched { start: mapped.pData.cast(), row, slice })
    }

    fn unmap(&self, object: &Com, part: &Part) {
        // SAFETY: only a resource of this device is passed.
        unsafe { self.context.Unmap(resource(object), part.index) }
    }

    fn clear(&self, target: &Com, colour: [f32; 4]) -> Result<()> {
        // SAFETY: only objects of this device are passed.
        unsafe {
            let view =
                made(|out| self.device.CreateRenderTargetView(resource(target), None, Some(out)))?;
            self.context.ClearRenderTargetView(&view, &colour);
        }
        Ok(())
    }

    fn draw(&self, shaders: &Shaders, texture: &Com, target: &Com, area: Area) -> Result<()> {
        let [x, y, width, height] = area.map(|value| value as f32);
        let viewport = D3D11_VIEWPORT {
            TopLeftX: x,
            TopLeftY: y,
            Width: width,
            Height: height,
            MinDepth: 0.0,
            MaxDepth: 1.0,
        };
        let Device { device, context } = self;
        // SAFETY: only objects of this device are passed.
        unsafe {
            let target =
                made(|out| device.CreateRenderTargetView(resource(target), None, Some(out)))?;
            let texture =
                made(|out| device.CreateShaderResourceView(resource(texture), None, Some(out)))?;
            let vertex = made(|out| device.CreateVertexShader(&shaders.vertex, None, Some(out)))?;
            let pixel = made(|out| device.CreatePixelShader(&shaders.pixel, None, Some(out)))?;
            context.OMSetRenderTargets(Some(&[Some(target.clone())]), None);
            context.PSSetShaderResources(0, Some(&[Some(texture.clone())]));
            context.VSSetShader(&vertex, None);
            context.PSSetShader(&pixel, None);
            context.RSSetViewports(Some(&[viewport]));
            context.IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
            context.Draw(3, 0);
            context.ClearState();
        }
        Ok(())
    }

    fn mark(&self) -> Result<impl Fn() -> Result<bool>> {
        let event = D3D11_QUERY_DESC { Query: D3D11_QUERY_EVENT, MiscFlags: 0 };
        // SAFETY: the structure outlives the call.
        let query: ID3D11Query = made(|out| unsafe { self.device.CreateQuery(&event, Some(out)) })?;
        // SAFETY: only a query of this device is passed.
        unsafe { self.context.End(&query) };
        Ok(move || {
            let mut reached = 0i32;
            // SAFETY: an event query answers with four bytes.
            unsafe { self.context.GetData(&query, Some((&raw mut reached).cast()), 4, 0) }?;
            Ok(reached != 0)
        })
    }
}
