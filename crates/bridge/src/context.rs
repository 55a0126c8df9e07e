//! Contexts, and the Direct3D devices that they hold.

use std::ffi::{c_char, c_void};

use bridge_core::ffi::{self, Handle, Reply, Result};
use bridge_core::registry::Registry;
use bridge_core::{ask, call, count_references, devices};
use cl::Table;
use cl::sys::cl_d3d10::CL_CONTEXT_D3D10_PREFER_SHARED_RESOURCES_KHR;
use cl::sys::cl_d3d11::CL_CONTEXT_D3D11_PREFER_SHARED_RESOURCES_KHR;
use cl::sys::*;
use windows::Win32::Graphics::Direct3D9::{IDirect3DDevice9, IDirect3DDevice9Ex};
use windows::Win32::Graphics::Direct3D10::ID3D10Device;
use windows::Win32::Graphics::Direct3D11::ID3D11Device;
use windows::Win32::Media::MediaFoundation::IDXVAHD_Device;
use windows::core::IUnknown;

use crate::api::Api;
use crate::com;
use crate::properties::{self, DeviceKind};

/// Every context, sharing or not.
pub static CONTEXTS: Registry<Context> = Registry::new();

pub struct Context {
    pub handle: cl_context,
    /// As the application gave them.
    properties: Vec<cl_context_properties>,
    devices: Vec<(DeviceKind, IUnknown)>,
    pub user_sync: bool,
}

// SAFETY: OpenCL contexts are thread-safe, and the devices are used only within the
// application's calls, on the thread that it chose.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn shares(&self, api: &Api) -> bool {
        self.devices.iter().any(|(kind, _)| kind.api() == api)
    }

    pub fn device(&self, wanted: DeviceKind) -> Option<&IUnknown> {
        self.devices.iter().find(|(kind, _)| *kind == wanted).map(|(_, device)| device)
    }
}

/// A new reference to the device, if it is of that kind.
pub unsafe fn hold_device(kind: DeviceKind, pointer: Handle) -> Option<IUnknown> {
    // SAFETY: the application's pointer to a Direct3D object.
    unsafe {
        match kind {
            DeviceKind::D3d10 => com::hold::<ID3D10Device>(pointer),
            DeviceKind::D3d11 => com::hold::<ID3D11Device>(pointer),
            DeviceKind::D3d9 => com::hold::<IDirect3DDevice9>(pointer),
            DeviceKind::D3d9Ex => com::hold::<IDirect3DDevice9Ex>(pointer),
            DeviceKind::Dxva => com::hold::<IDXVAHD_Device>(pointer),
        }
    }
}

pub fn patch(table: &mut Table) {
    table.clCreateContext = Some(create);
    table.clCreateContextFromType = Some(create_from_type);
    table.clGetContextInfo = Some(info);
    count_references!(table, CONTEXTS, clRetainContext, clReleaseContext);
}

type Notify = Option<unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void)>;

unsafe extern "system" fn create(
    properties: *const cl_context_properties,
    count: cl_uint,
    devices: *const cl_device_id,
    notify: Notify,
    user_data: *mut c_void,
    errcode_ret: *mut cl_int,
) -> cl_context {
    // SAFETY: the application's own call, with fewer properties.
    unsafe {
        let create =
            |kept, code| call!(clCreateContext(kept, count, devices, notify, user_data, code));
        ffi::give(errcode_ret, create_with(properties, create))
    }
}

unsafe extern "system" fn create_from_type(
    properties: *const cl_context_properties,
    device_type: cl_device_type,
    notify: Notify,
    user_data: *mut c_void,
    errcode_ret: *mut cl_int,
) -> cl_context {
    // SAFETY: the application's own call, with fewer properties.
    unsafe {
        let create =
            |kept, code| call!(clCreateContextFromType(kept, device_type, notify, user_data, code));
        ffi::give(errcode_ret, create_with(properties, create))
    }
}

unsafe fn create_with(
    properties: *const cl_context_properties,
    create: impl FnOnce(*const cl_context_properties, *mut cl_int) -> cl_context,
) -> Result<cl_context> {
    // SAFETY: the application's property list.
    let given = unsafe { ffi::property_list(properties) };
    let split = properties::split(given)?;
    let hold = |&(kind, pointer): &(DeviceKind, cl_context_properties)| {
        // SAFETY: the value of a device property is a Direct3D object.
        let device = unsafe { hold_device(kind, pointer as Handle) };
        device.map(|device| (kind, device)).ok_or(kind.api().invalid_device)
    };
    let devices: Vec<_> = split.devices.iter().map(hold).collect::<Result<_>>()?;
    let handle = ffi::make(|code| create(ffi::counted(&split.for_driver).1, code))?;
    if let Some((kind, _)) = devices.first() {
        // SAFETY: the context was just made, and is not used after its release.
        unsafe {
            let members = ask!(clGetContextInfo(handle, CL_CONTEXT_DEVICES));
            if !members.is_ok_and(|members| members.iter().all(|&each| devices::can_share(each))) {
                call!(clReleaseContext(handle));
                return Err(kind.api().invalid_device);
            }
        }
    }
    let context =
        Context { handle, properties: given.to_vec(), devices, user_sync: split.user_sync };
    CONTEXTS.insert(handle, context);
    Ok(handle)
}

unsafe extern "system" fn info(
    handle: cl_context,
    query: cl_context_info,
    room: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    let reply = Reply(room, value, size_ret);
    // SAFETY: the application's own call, answered here or by the driver.
    unsafe {
        match (query, CONTEXTS.get(handle)) {
            (CL_CONTEXT_PROPERTIES, Some(context)) => reply.send(&context.properties),
            // The bridge copies either kind of resource in the same way.
            (
                CL_CONTEXT_D3D10_PREFER_SHARED_RESOURCES_KHR
                | CL_CONTEXT_D3D11_PREFER_SHARED_RESOURCES_KHR,
                context,
            ) => context.map_or(CL_INVALID_CONTEXT, |_| reply.send(&[CL_FALSE])),
            _ => call!(clGetContextInfo(handle, query, room, value, size_ret)),
        }
    }
}
