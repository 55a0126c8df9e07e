//! Sharing with Direct3D 10 and 11: one body, over the few calls in which the two differ.

mod d3d10;
mod d3d11;
mod formats;
mod version;

use std::ffi::c_void;

use bridge_core::ffi::{self, Handle, Result, require};
use bridge_core::memory::check_flags;
use cl::sys::*;
use parking_lot::Mutex;
use windows::Win32::Graphics::Direct3D10::ID3D10Multithread;
use windows::Win32::Graphics::Dxgi::Common::DXGI_FORMAT;
use windows::Win32::Graphics::Dxgi::IDXGIAdapter;
use windows::core::Interface;

pub use self::d3d10::D3d10;
pub use self::d3d11::D3d11;
use self::version::{Description, Version};
use crate::context::{self, CONTEXTS};
use crate::layout::{Layout, Transfer};
use crate::memory::{self, Origin, Resource, SHARED};
use crate::{com, devices};

pub unsafe extern "system" fn device_ids<V: Version>(
    platform: cl_platform_id,
    source: cl_uint,
    object: *mut c_void,
    set: cl_uint,
    room: cl_uint,
    devices: *mut cl_device_id,
    count_ret: *mut cl_uint,
) -> cl_int {
    // SAFETY: the application's own arguments.
    unsafe {
        // No error is specified for a bad object, and no device corresponds to one.
        let source = if source == V::DEVICE_SOURCE {
            require(context::hold_device(V::KIND, object).is_some(), CL_DEVICE_NOT_FOUND)
        } else if source == V::ADAPTER_SOURCE {
            require(com::interface::<IDXGIAdapter>(object).is_some(), CL_DEVICE_NOT_FOUND)
        } else {
            Err(CL_INVALID_VALUE)
        };
        devices::enumerate(V::API, platform, source, set, room, devices, count_ret)
    }
}

pub unsafe extern "system" fn from_buffer<V: Version>(
    context: cl_context,
    flags: cl_mem_flags,
    buffer: *mut c_void,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    // SAFETY: the application's own arguments.
    unsafe { ffi::give(errcode_ret, share::<V>(context, flags, CL_MEM_OBJECT_BUFFER, buffer, 0)) }
}

pub unsafe extern "system" fn from_texture<V: Version, const TYPE: cl_mem_object_type>(
    context: cl_context,
    flags: cl_mem_flags,
    texture: *mut c_void,
    index: cl_uint,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    // SAFETY: the application's own arguments.
    unsafe { ffi::give(errcode_ret, share::<V>(context, flags, TYPE, texture, index)) }
}

unsafe fn share<V: Version>(
    context: cl_context,
    flags: cl_mem_flags,
    object_type: cl_mem_object_type,
    pointer: Handle,
    index: cl_uint,
) -> Result<cl_mem> {
    let invalid = V::API.invalid_resource;
    let context = CONTEXTS.get(context).ok_or(CL_INVALID_CONTEXT)?;
    check_flags(flags)?;
    // SAFETY: the application's pointer to a Direct3D object.
    let (resource, description) = unsafe { V::describe(object_type, pointer) }.ok_or(invalid)?;
    let owner = V::device(&resource).map_err(|_| invalid)?;
    let device = context.device(V::KIND).ok_or(invalid)?;
    require(com::identity(&owner) == com::identity(device), invalid)?;
    require(!description.immutable && description.samples == 1, invalid)?;
    let layout = layout(object_type, &description, index)?;
    let origin =
        Origin { api: V::API, resource: pointer.addr(), index, adapter_type: 0, shared_handle: 0 };
    // Two threads must not both find the sub-resource free.
    static SHARING: Mutex<()> = Mutex::new(());
    let _sharing = SHARING.lock();
    require(!SHARED.any(|shared| shared.origin == origin), invalid)?;
    let format = description.format;
    memory::share(context, flags, origin, Subresource::<V> { resource, index, layout, format })
}

fn layout(object_type: cl_mem_object_type, whole: &Description, index: u32) -> Result<Layout> {
    require(index < whole.levels * whole.slices, CL_INVALID_VALUE)?;
    let size = whole.size.map(|length| (length >> (index % whole.levels)).max(1) as usize);
    let format = match object_type {
        CL_MEM_OBJECT_BUFFER => None,
        _ => Some(formats::image_format(whole.format).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?),
    };
    Ok(Layout { object_type, size, format })
}

struct Subresource<V: Version> {
    resource: V::Resource,
    index: u32,
    layout: Layout,
    format: DXGI_FORMAT,
}

impl<V: Version> Subresource<V> {
    /// The staging resource is made anew each time, since a kept one would hold the device.
    fn copy_through_staging(
        &self,
        device: &V::Device,
        transfer: Transfer,
    ) -> windows::core::Result<()> {
        let staging = V::staging(device, self.layout, self.format)?;
        let writes = transfer.writes();
        if !writes {
            V::copy(device, (&staging, 0), (&self.resource, self.index))?;
        }
        // SAFETY: the staging resource has this layout.
        V::mapped(device, &staging, |mapping| unsafe { self.layout.copy(mapping, transfer) })?;
        if writes {
            V::copy(device, (&self.resource, self.index), (&staging, 0))?;
        }
        Ok(())
    }
}

impl<V: Version> Resource for Subresource<V> {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn copy(&self, transfer: Transfer) -> windows::core::Result<()> {
        let device = V::device(&self.resource)?;
        // Devices of both versions have this interface, unless they are single-threaded.
        let device_lock = device.cast::<ID3D10Multithread>().ok();
        // The device's lock comes first, since the application may hold it while it calls us.
        // SAFETY: the interface is alive, and left again below.
        device_lock.iter().for_each(|lock| unsafe { lock.Enter() });
        let copying = com::COPYING.lock();
        let outcome = self.copy_through_staging(&device, transfer);
        drop(copying);
        // SAFETY: entered above.
        device_lock.iter().for_each(|lock| unsafe { lock.Leave() });
        outcome
    }

    fn allow_other_threads(&self) -> bool {
        let device = V::device(&self.resource).ok().filter(|device| !V::is_single_threaded(device));
        let lock = device.and_then(|device| device.cast::<ID3D10Multithread>().ok());
        // SAFETY: the interface is alive.
        lock.is_some_and(|lock| unsafe {
            let _previous = lock.SetMultithreadProtected(true);
            lock.GetMultithreadProtected().as_bool()
        })
    }
}

#[cfg(test)]
mod tests {
    use windows::Win32::Graphics::Dxgi::Common::*;

    use super::*;

    #[test]
    fn an_index_counts_levels_within_slices() {
        let whole = Description {
            size: [37, 5, 1],
            levels: 4,
            slices: 3,
            samples: 1,
            format: DXGI_FORMAT_R16G16_FLOAT,
            immutable: false,
        };
        let at =
            |index| layout(CL_MEM_OBJECT_IMAGE2D, &whole, index).map(|it| (it.size, it.bytes()));
        assert_eq!(at(4), Ok(([37, 5, 1], 740)));
        assert_eq!(at(5), Ok(([18, 2, 1], 144)));
        assert_eq!(at(11), Ok(([4, 1, 1], 16)));
        assert_eq!(at(12), Err(CL_INVALID_VALUE));
    }
}
