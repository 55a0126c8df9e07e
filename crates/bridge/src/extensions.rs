//! Advertises the extensions, and hands out their entry points.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use cl::Table;
use cl::sys::*;

use crate::driver::{ask, call};
use crate::dx9::{self, Dx9};
use crate::dxgi::{self, D3d10, D3d11};
use crate::ffi::{Reply, Result};
use crate::handover::{acquire, release};
use crate::{api, devices, offered, queue};

pub fn patch(table: &mut Table) {
    table.clGetPlatformInfo = Some(platform_info);
    table.clGetDeviceInfo = Some(device_info);
    table.clGetExtensionFunctionAddress = Some(address);
    table.clGetExtensionFunctionAddressForPlatform = Some(address_for_platform);
}

/// Defines a `clGet…Info` function that adds the extensions to its two lists, where `$shares`.
macro_rules! advertising {
    ($function:ident, $driver:ident, $names:ident, $versions:ident, $shares:path) => {
        unsafe extern "C" fn $function(
            object: *mut c_void,
            query: cl_uint,
            room: usize,
            value: *mut c_void,
            size_ret: *mut usize,
        ) -> cl_int {
            let reply = Reply(room, value, size_ret);
            // SAFETY: the application's own call, answered here or by the driver.
            let code: Result<cl_int> = unsafe {
                match query {
                    $names if $shares(object) => {
                        ask!($driver(object, query)).map(|names| reply.send(&add_names(&names)))
                    }
                    $versions if $shares(object) => {
                        ask!($driver(object, query)).map(|list| reply.send(&add_versions(list)))
                    }
                    _ => Ok(call!($driver(object, query, room, value, size_ret))),
                }
            };
            code.unwrap_or_else(|error| error)
        }
    };
}
advertising!(
    platform_info,
    clGetPlatformInfo,
    CL_PLATFORM_EXTENSIONS,
    CL_PLATFORM_EXTENSIONS_WITH_VERSION,
    every_device_shares
);
advertising!(
    device_info,
    clGetDeviceInfo,
    CL_DEVICE_EXTENSIONS,
    CL_DEVICE_EXTENSIONS_WITH_VERSION,
    devices::can_share
);

unsafe fn every_device_shares(platform: cl_platform_id) -> bool {
    // SAFETY: the driver judges the platform, and the devices are its own.
    unsafe {
        devices::of_platform(platform)
            .is_ok_and(|all| all.into_iter().all(|each| devices::can_share(each)))
    }
}

/// Wine reports a size beyond the end of the text.
fn before_nul(text: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(text).map_or(text, CStr::to_bytes)
}

fn add_names(driver_names: &[u8]) -> Vec<u8> {
    let mut names: Vec<&[u8]> = before_nul(driver_names)
        .split(|&byte| byte == b' ')
        .filter(|name| !name.is_empty())
        .collect();
    for name in offered::NAMES.iter().map(|name| name.as_bytes()) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let mut text = names.join(&b' ');
    text.push(0);
    text
}

fn add_versions(mut list: Vec<cl_name_version>) -> Vec<cl_name_version> {
    for wanted in offered::NAMES.iter().map(|name| name.as_bytes()) {
        if list.iter().all(|entry| before_nul(&entry.name) != wanted) {
            let mut name = [0; CL_NAME_VERSION_MAX_NAME_SIZE];
            name[..wanted.len()].copy_from_slice(wanted);
            list.push(cl_name_version { version: make_version(1, 0, 0), name });
        }
    }
    list
}

fn entry_point(name: &[u8]) -> Option<*mut c_void> {
    // Going through the table's field checks each function against the official signature.
    macro_rules! entry_points {
        ($($field:ident: $function:expr,)*) => {{
            let table = Table { $($field: Some($function),)* ..forward::empty() };
            $(if name == stringify!($field).as_bytes() {
                return table.$field.map(|function| function as *mut c_void);
            })*
            None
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
fn nv_entry_point(name: &[u8]) -> Option<*mut c_void> {
    let stem = str::from_utf8(name).ok()?.strip_suffix("NV")?;
    let api = if stem.contains("D3D10") { api::D3D10 } else { api::D3D11 };
    entry_point(format!("{stem}KHR").as_bytes())
        .filter(|_| stem.contains("D3D1") && offered::has_nv(api))
}

/// The bridge's function of that name, or else the driver's.
unsafe fn resolve(name: *const c_char, from_driver: impl FnOnce() -> *mut c_void) -> *mut c_void {
    if name.is_null() {
        return null_mut();
    }
    // SAFETY: the application's string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    entry_point(name).or_else(|| nv_entry_point(name)).unwrap_or_else(|| match from_driver() {
        // The bridge must see every queue being made.
        found if !found.is_null() && name == b"clCreateCommandQueueWithPropertiesKHR" => {
            queue::create_with_properties as *mut c_void
        }
        found => found,
    })
}

unsafe extern "C" fn address(name: *const c_char) -> *mut c_void {
    // SAFETY: the application's own call.
    unsafe { resolve(name, || call!(clGetExtensionFunctionAddress(name))) }
}

unsafe extern "C" fn address_for_platform(
    platform: cl_platform_id,
    name: *const c_char,
) -> *mut c_void {
    if !devices::is_platform(platform) {
        return null_mut();
    }
    // SAFETY: the application's own call.
    unsafe { resolve(name, || call!(clGetExtensionFunctionAddressForPlatform(platform, name))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_added_once_and_before_the_nul() {
        assert_eq!(
            add_names(b"cl_khr_d3d11_sharing  cl_khr_d3d10_sharing_x \0junk"),
            b"cl_khr_d3d11_sharing cl_khr_d3d10_sharing_x cl_khr_d3d10_sharing cl_khr_dx9_media_sharing\0"
        );
    }

    #[test]
    fn versions_are_added_once() {
        let list = add_versions(add_versions(Vec::new()));
        assert_eq!(list.iter().map(|entry| entry.version).collect::<Vec<_>>(), [1 << 22; 3]);
        assert_eq!(before_nul(&list[1].name), b"cl_khr_d3d11_sharing");
    }
}
