//! The extensions' entry points.

use std::ffi::c_void;

use bridge_core::advertise;
use cl::Table;
use cl::sys::*;

use crate::dx9::{self, Dx9};
use crate::dxgi::{self, D3d10, D3d11};
use crate::handover::{acquire, release};
use crate::{api, offered, queue};

pub fn patch(table: &mut Table) {
    advertise::patch(table, |_| offered::NAMES.clone(), resolve);
}

fn entry_point(name: &str) -> Option<*mut c_void> {
    // Going through the table's field checks each function against the official signature.
    macro_rules! entry_points {
        ($($field:ident: $function:expr,)*) => {{
            let table = Table { $($field: Some($function),)* ..forward::empty() };
            bridge_core::entry_point!(table, name; $($field)*)
        }};
    }
    entry_points! {
        clGetDeviceIDsFromD3D10KHR: dxgi::device_ids::<D3d10>,
        clCreateFromD3D10BufferKHR: dxgi::from_buffer::<D3d10>,
        clCreateFromD3D10Texture2DKHR: dxgi::from_texture::<D3d10, CL_MEM_OBJECT_IMAGE2D>,
        clCreateFromD3D10Texture3DKHR: dxgi::from_texture::<D3d10, CL_MEM_OBJECT_IMAGE3D>,
        clEnqueueAcquireD3D10ObjectsKHR: acquire::<D3d10>,
        clEnqueueReleaseD3D10ObjectsKHR: release::<D3d10>,
        clGetDeviceIDsFromD3D11KHR: dxgi::device_ids::<D3d11>,
        clCreateFromD3D11BufferKHR: dxgi::from_buffer::<D3d11>,
        clCreateFromD3D11Texture2DKHR: dxgi::from_texture::<D3d11, CL_MEM_OBJECT_IMAGE2D>,
        clCreateFromD3D11Texture3DKHR: dxgi::from_texture::<D3d11, CL_MEM_OBJECT_IMAGE3D>,
        clEnqueueAcquireD3D11ObjectsKHR: acquire::<D3d11>,
        clEnqueueReleaseD3D11ObjectsKHR: release::<D3d11>,
        clGetDeviceIDsFromDX9MediaAdapterKHR: dx9::device_ids,
        clCreateFromDX9MediaSurfaceKHR: dx9::from_surface,
        clEnqueueAcquireDX9MediaSurfacesKHR: acquire::<Dx9>,
        clEnqueueReleaseDX9MediaSurfacesKHR: release::<Dx9>,
    }
}

/// NVIDIA's functions are Khronos's under another name.
fn nv_entry_point(name: &str) -> Option<*mut c_void> {
    let stem = name.strip_suffix("NV")?;
    let api = if stem.contains("D3D10") { api::D3D10 } else { api::D3D11 };
    entry_point(&format!("{stem}KHR")).filter(|_| stem.contains("D3D1") && offered::has_nv(api))
}

fn resolve(name: &str, from_driver: *mut c_void) -> *mut c_void {
    // The bridge must see every queue being made.
    if !from_driver.is_null() && name == "clCreateCommandQueueWithPropertiesKHR" {
        return queue::create_with_properties as *mut c_void;
    }
    entry_point(name).or_else(|| nv_entry_point(name)).unwrap_or(from_driver)
}
