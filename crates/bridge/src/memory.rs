//! Memory objects that stand for Direct3D resources.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use bridge_core::ffi::{self, Reply, Result, require};
use bridge_core::memory::check_format;
use bridge_core::registry::Registry;
use bridge_core::{ask, call, count_references};
use cl::Table;
use cl::sys::cl_d3d10::CL_MEM_D3D10_RESOURCE_KHR;
use cl::sys::cl_d3d11::CL_MEM_D3D11_RESOURCE_KHR;
use cl::sys::cl_dx9_media_sharing::*;
use cl::sys::*;

use crate::api::{self, Api};
use crate::context::Context;
use crate::layout::{Format, Layout, Transfer};

pub static SHARED: Registry<Shared> = Registry::new();

/// A buffer, a sub-resource or a plane. It holds one Direct3D reference.
pub trait Resource: Send + Sync {
    fn layout(&self) -> Layout;

    /// A read sees all earlier Direct3D work, and later work sees a write.
    fn copy(&self, transfer: Transfer) -> windows::core::Result<()>;

    /// Makes it safe to copy on another thread while the application uses the device, if possible.
    fn allow_other_threads(&self) -> bool;
}

/// The arguments that an object was made from.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin {
    pub api: &'static Api,
    pub resource: usize,
    /// The sub-resource or plane.
    pub index: cl_uint,
    /// Zero but for DX9, as is the handle.
    pub adapter_type: cl_dx9_media_adapter_type_khr,
    pub shared_handle: usize,
}

/// The Direct3D side of an object, which a release in progress keeps after the object has gone.
pub struct Backing {
    pub resource: Box<dyn Resource>,
    /// Releases whose data Direct3D does not have yet.
    pub pending_releases: AtomicUsize,
}

pub struct Shared {
    pub origin: Origin,
    pub backing: Arc<Backing>,
    pub context: Arc<Context>,
    /// As of the last call, not of the last command to run.
    pub acquired: AtomicBool,
}

pub fn patch(table: &mut Table) {
    table.clGetMemObjectInfo = Some(memory_info);
    table.clGetImageInfo = Some(image_info);
    count_references!(table, SHARED, clRetainMemObject, clReleaseMemObject);
}

/// Makes the driver's object for a resource, in a context of [`crate::context::CONTEXTS`].
pub fn share(
    context: Arc<Context>,
    flags: cl_mem_flags,
    origin: Origin,
    resource: impl Resource + 'static,
) -> Result<cl_mem> {
    let layout = resource.layout();
    let handle = match layout.format {
        Some(format) => create_image(&context, flags, layout, format),
        // SAFETY: the context is alive.
        None => ffi::make(|code| unsafe {
            call!(clCreateBuffer(context.handle, flags, layout.bytes(), null_mut(), code))
        }),
    }?;
    let backing = Arc::new(Backing { resource: Box::new(resource), pending_releases: 0.into() });
    SHARED.insert(handle, Shared { origin, backing, context, acquired: false.into() });
    Ok(handle)
}

fn create_image(
    context: &Context,
    flags: cl_mem_flags,
    layout: Layout,
    wanted: Format,
) -> Result<cl_mem> {
    let format =
        cl_image_format { image_channel_order: wanted.0, image_channel_data_type: wanted.1 };
    // SAFETY: the context is alive.
    unsafe { check_format(context.handle, flags, layout.object_type, format) }?;
    let [image_width, image_height, depth] = layout.size;
    let description = cl_image_desc {
        image_type: layout.object_type,
        image_width,
        image_height,
        image_depth: if layout.object_type == CL_MEM_OBJECT_IMAGE3D { depth } else { 0 },
        image_array_size: 0,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    };
    // SAFETY: the context is alive, and the two structures outlive the call.
    ffi::make(|code| unsafe {
        call!(clCreateImage(context.handle, flags, &format, &description, null_mut(), code))
    })
}

/// Where an object came from, or the error of asking that about an object of another origin.
unsafe fn origin(handle: cl_mem, api: &Api, images_only: bool) -> Result<Origin> {
    let shared = SHARED.get(handle);
    let plausible = shared.is_some() || !(handle.is_null() || crate::is_tracked(handle));
    require(plausible, CL_INVALID_MEM_OBJECT)?;
    // SAFETY: the driver judges the handle.
    let object_type: Vec<cl_mem_object_type> =
        unsafe { ask!(clGetMemObjectInfo(handle, CL_MEM_TYPE)) }?;
    let is_image = !matches!(object_type[..], [CL_MEM_OBJECT_BUFFER | CL_MEM_OBJECT_PIPE]);
    require(is_image || !images_only, CL_INVALID_MEM_OBJECT)?;
    shared
        .map(|shared| shared.origin)
        .filter(|origin| origin.api == api)
        .ok_or(api.invalid_resource)
}

unsafe extern "system" fn memory_info(
    handle: cl_mem,
    query: cl_mem_info,
    room: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    let reply = Reply(room, value, size_ret);
    // SAFETY: the application's own call, answered here or by the driver.
    let code = unsafe {
        let from = |api: &Api| origin(handle, api, false);
        match query {
            CL_MEM_D3D10_RESOURCE_KHR => from(api::D3D10).map(|it| reply.send(&[it.resource])),
            CL_MEM_D3D11_RESOURCE_KHR => from(api::D3D11).map(|it| reply.send(&[it.resource])),
            CL_MEM_DX9_MEDIA_ADAPTER_TYPE_KHR => {
                from(api::DX9).map(|it| reply.send(&[it.adapter_type]))
            }
            CL_MEM_DX9_MEDIA_SURFACE_INFO_KHR => {
                from(api::DX9).map(|it| reply.send(&[it.resource, it.shared_handle]))
            }
            _ => Ok(call!(clGetMemObjectInfo(handle, query, room, value, size_ret))),
        }
    };
    code.unwrap_or_else(|error| error)
}

unsafe extern "system" fn image_info(
    handle: cl_mem,
    query: cl_image_info,
    room: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    // SAFETY: the application's own call, answered here or by the driver.
    unsafe {
        match api::ALL.into_iter().find(|api| api.index_query == query) {
            Some(api) => match origin(handle, api, true) {
                Ok(origin) => Reply(room, value, size_ret).send(&[origin.index]),
                Err(error) => error,
            },
            None => call!(clGetImageInfo(handle, query, room, value, size_ret)),
        }
    }
}
