//! The calls of Direct3D 10.

use std::ffi::c_void;
use std::ptr;

use harness::cl::Pitched;
use windows::Win32::Foundation::{HANDLE, HMODULE};
use windows::Win32::Graphics::Direct3D::D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST;
use windows::Win32::Graphics::Direct3D10::*;
use windows::Win32::Graphics::Direct3D11::D3D11_MAP;
use windows::Win32::Graphics::Dxgi::Common::{DXGI_FORMAT, DXGI_SAMPLE_DESC};
use windows::Win32::Graphics::Dxgi::IDXGIAdapter;
use windows::core::{Interface as _, Result};

use super::dxgi::{Version, describe, format_of};
use super::failure::made;
use super::shaders::Shaders;
use super::{Area, Com};
use crate::api::Interface;
use crate::description::{Description, Kind, Part};

pub struct Device(ID3D10Device);

fn resource(object: &Com) -> &ID3D10Resource {
    // SAFETY: `create` makes only interfaces that derive from this one.
    unsafe { object.seen_as() }
}

impl Version for Device {
    const KEYED_MUTEX: u32 = D3D10_RESOURCE_MISC_SHARED_KEYEDMUTEX.0 as u32;

    fn open(_: Interface, adapter: &IDXGIAdapter) -> Result<Self> {
        let (driver, software) = (D3D10_DRIVER_TYPE_HARDWARE, HMODULE::default());
        // SAFETY: the only pointer is the one that `made` lends.
        made(|out| unsafe {
            D3D10CreateDevice(adapter, driver, software, 0, D3D10_SDK_VERSION, Some(out))
        })
        .map(Device)
    }

    fn removed_reason(&self) -> Result<()> {
        // SAFETY: nothing is passed.
        unsafe { self.0.GetDeviceRemovedReason() }
    }

    fn raw(&self) -> *mut c_void {
        self.0.as_raw()
    }

    fn format_support(&self, format: DXGI_FORMAT) -> Result<u32> {
        // SAFETY: only a number is passed.
        unsafe { self.0.CheckFormatSupport(format) }
    }

    fn quality_levels(&self, format: DXGI_FORMAT, samples: u32) -> Result<u32> {
        // SAFETY: only numbers are passed.
        unsafe { self.0.CheckMultisampleQualityLevels(format, samples) }
    }

    unsafe fn create(&self, description: &Description, first: Option<Pitched>) -> Result<Com> {
        let Description { size: [width, height, depth], mips, slices, samples, .. } = *description;
        let (format, samples) =
            (format_of(description), DXGI_SAMPLE_DESC { Count: samples, Quality: 0 });
        let data = first.map(|first| D3D10_SUBRESOURCE_DATA {
            pSysMem: first.start.cast(),
            SysMemPitch: first.row as u32,
            SysMemSlicePitch: first.slice as u32,
        });
        let data = data.as_ref().map(ptr::from_ref);
        // SAFETY: each structure outlives its call; the data is passed on to the caller.
        unsafe {
            match description.kind {
                Kind::Buffer => {
                    let buffer =
                        describe!(description, D3D10_USAGE, D3D10_BUFFER_DESC { ByteWidth: width });
                    made(|out| self.0.CreateBuffer(&buffer, data, Some(out))).map(Com::new)
                }
                Kind::Texture2d | Kind::Surface => {
                    let texture = describe!(
                        description,
                        D3D10_USAGE,
                        D3D10_TEXTURE2D_DESC {
                            Width: width,
                            Height: height,
                            MipLevels: mips,
                            ArraySize: slices,
                            Format: format,
                            SampleDesc: samples
                        }
                    );
                    self.0.CreateTexture2D(&texture, data).map(Com::new)
                }
                Kind::Texture3d => {
                    let texture = describe!(
                        description,
                        D3D10_USAGE,
                        D3D10_TEXTURE3D_DESC {
                            Width: width,
                            Height: height,
                            Depth: depth,
                            MipLevels: mips,
                            Format: format
                        }
                    );
                    self.0.CreateTexture3D(&texture, data).map(Com::new)
                }
            }
        }
    }

    fn open_shared(&self, handle: HANDLE, description: &Description) -> Result<Com> {
        // SAFETY: Direct3D judges the handle, and gives the interface that is named.
        let opened: ID3D10Resource = made(|out| unsafe {
            self.0.OpenSharedResource(handle, &ID3D10Resource::IID, Some(out.cast()))
        })?;
        match description.kind {
            Kind::Buffer => opened.cast::<ID3D10Buffer>().map(Com::new),
            Kind::Texture2d | Kind::Surface => opened.cast::<ID3D10Texture2D>().map(Com::new),
            Kind::Texture3d => opened.cast::<ID3D10Texture3D>().map(Com::new),
        }
    }

    unsafe fn update(&self, to: &Com, part: &Part, from: Pitched) {
        let (start, row, slice) = (from.start.cast(), from.row as u32, from.slice as u32);
        // SAFETY: passed on to the caller.
        unsafe { self.0.UpdateSubresource(resource(to), part.index, None, start, row, slice) }
    }

    fn copy(&self, from: &Com, to: &Com) {
        // SAFETY: only resources of this device are passed.
        unsafe { self.0.CopyResource(resource(to), resource(from)) }
    }

    fn copy_part(&self, from: (&Com, u32), to: (&Com, u32)) {
        let (source, target) = (resource(from.0), resource(to.0));
        // SAFETY: only resources of this device are passed.
        unsafe { self.0.CopySubresourceRegion(target, to.1, 0, 0, 0, source, from.1, None) }
    }

    fn map(&self, object: &Com, part: &Part, how: D3D11_MAP) -> Result<Pitched> {
        let how = D3D10_MAP(how.0);
        // SAFETY: the part's kind is that of its resource.
        let (start, row, slice) = unsafe {
            match part.kind {
                Kind::Buffer => {
                    let mut start = ptr::null_mut();
                    object.seen_as::<ID3D10Buffer>().Map(how, 0, &raw mut start)?;
                    (start, 0, 0)
                }
                Kind::Texture2d | Kind::Surface => {
                    let mapped = object.seen_as::<ID3D10Texture2D>().Map(part.index, how, 0)?;
                    (mapped.pData, mapped.RowPitch, 0)
                }
                Kind::Texture3d => {
                    let mapped = object.seen_as::<ID3D10Texture3D>().Map(part.index, how, 0)?;
                    (mapped.pData, mapped.RowPitch, mapped.DepthPitch)
                }
            }
        };
        Ok(Pitched { start: start.cast(), row: row as usize, slice: slice as usize })
    }

    fn unmap(&self, object: &Com, part: &Part) {
        // SAFETY: the part's kind is that of its resource.
        unsafe {
            match part.kind {
                Kind::Buffer => object.seen_as::<ID3D10Buffer>().Unmap(),
                Kind::Texture3d => object.seen_as::<ID3D10Texture3D>().Unmap(part.index),
                _ => object.seen_as::<ID3D10Texture2D>().Unmap(part.index),
            }
        }
    }

    fn clear(&self, target: &Com, colour: [f32; 4]) -> Result<()> {
        // SAFETY: only objects of this device are passed.
        unsafe {
            let view =
                made(|out| self.0.CreateRenderTargetView(resource(target), None, Some(out)))?;
            self.0.ClearRenderTargetView(&view, &colour);
        }
        Ok(())
    }

    fn draw(&self, shaders: &Shaders, texture: &Com, target: &Com, area: Area) -> Result<()> {
        let [x, y, width, height] = area;
        let viewport = D3D10_VIEWPORT {
            TopLeftX: x as i32,
            TopLeftY: y as i32,
            Width: width,
            Height: height,
            MinDepth: 0.0,
            MaxDepth: 1.0,
        };
        let device = &self.0;
        // SAFETY: only objects of this device are passed.
        unsafe {
            let target =
                made(|out| device.CreateRenderTargetView(resource(target), None, Some(out)))?;
            let texture =
                made(|out| device.CreateShaderResourceView(resource(texture), None, Some(out)))?;
            let vertex = made(|out| device.CreateVertexShader(&shaders.vertex, Some(out)))?;
            let pixel = made(|out| device.CreatePixelShader(&shaders.pixel, Some(out)))?;
            device.OMSetRenderTargets(Some(&[Some(target.clone())]), None);
            device.PSSetShaderResources(0, Some(&[Some(texture.clone())]));
            device.VSSetShader(&vertex);
            device.PSSetShader(&pixel);
            device.RSSetViewports(Some(&[viewport]));
            device.IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
            device.Draw(3, 0);
            device.ClearState();
        }
        Ok(())
    }

    fn mark(&self) -> Result<impl Fn() -> Result<bool>> {
        let event = D3D10_QUERY_DESC { Query: D3D10_QUERY_EVENT, MiscFlags: 0 };
        // SAFETY: the structure outlives the call.
        let query: ID3D10Query = made(|out| unsafe { self.0.CreateQuery(&event, Some(out)) })?;
        // SAFETY: nothing is passed.
        unsafe { query.End() };
        Ok(move || {
            let mut reached = 0i32;
            // SAFETY: an event query answers with four bytes.
            unsafe { query.GetData(Some((&raw mut reached).cast()), 4, 0) }?;
            Ok(reached != 0)
        })
    }
}
