//! Contexts, the GL contexts that serve them, and their queues.

use std::ffi::c_void;
use std::sync::Arc;

use bridge_core::ffi::{self, Handle, Reply, Result, require};
use bridge_core::registry::Registry;
use bridge_core::{ask, call, count_references, devices};
use cl::Table;
use cl::sys::*;
use forward::intercept;
use parking_lot::Mutex;

use crate::gl::GlThread;
use crate::{emulation, properties};

/// Every context, sharing or not.
pub static CONTEXTS: Registry<Context> = Registry::new();

/// The context of each queue; `None` if the application had let go of it, and found it again
/// through a query.
pub static QUEUES: Registry<Option<Arc<Context>>> = Registry::new();

pub struct Context {
    pub handle: cl_context,
    /// As the application gave them.
    properties: Vec<cl_context_properties>,
    /// Each can wait for one GL fence, without holding up the copies.
    pub fence_threads: Mutex<Vec<Arc<GlThread>>>,
    /// `None` if the context was not made from a GL context.
    pub gl: Option<Arc<GlThread>>,
}

// SAFETY: OpenCL contexts are thread-safe.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// A context that was made from a GL context, and its thread.
pub fn sharing(handle: cl_context) -> Result<(Arc<Context>, Arc<GlThread>)> {
    let context = CONTEXTS.get(handle).ok_or(CL_INVALID_CONTEXT)?;
    let gl = context.gl.clone().ok_or(CL_INVALID_CONTEXT)?;
    Ok((context, gl))
}

/// Whether this is a context or a queue. Some drivers follow such a pointer where another kind of
/// object belongs.
pub fn is_context_or_queue(handle: Handle) -> bool {
    CONTEXTS.contains(handle) || QUEUES.contains(handle)
}

pub fn patch(table: &mut Table) {
    intercept!(table.clCreateContext, |next, properties, count, devices, notify, data, code| {
        let create = |kept, code| next(kept, count, devices, notify, data, code);
        ffi::give(code, create_with(properties, create))
    });
    intercept!(table.clCreateContextFromType, |next, properties, kind, notify, data, code| {
        ffi::give(code, create_with(properties, |kept, code| next(kept, kind, notify, data, code)))
    });
    intercept!(table.clGetContextInfo, |next, handle, query, room, value, size_ret| {
        match (query, CONTEXTS.get(handle)) {
            (CL_CONTEXT_PROPERTIES, Some(context)) if !context.properties.is_empty() => {
                Reply(room, value, size_ret).send(&context.properties)
            }
            _ => next(handle, query, room, value, size_ret),
        }
    });
    count_references!(table, CONTEXTS, clRetainContext, clReleaseContext);
    intercept!(table.clCreateCommandQueue, |next, context, device, flags, code| {
        track_queue(next(context, device, flags, code), context)
    });
    table.clCreateCommandQueueWithProperties = Some(create_queue);
    count_references!(table, QUEUES, clRetainCommandQueue, clReleaseCommandQueue);
}

unsafe fn create_with(
    properties: *const cl_context_properties,
    create: impl FnOnce(*const cl_context_properties, *mut cl_int) -> cl_context,
) -> Result<cl_context> {
    // SAFETY: the application's property list.
    let given = unsafe { ffi::property_list(properties) };
    let split = properties::split(given)?;
    let gl = split.binding.map(GlThread::start).transpose()?.map(Arc::new);
    let handle = ffi::make(|code| create(ffi::counted(&split.for_driver).1, code))?;
    let context =
        Context { handle, properties: given.to_vec(), fence_threads: Mutex::default(), gl };
    if context.gl.is_some() && context.can_share().contains(&false) {
        // SAFETY: the context was just made, and is not used again.
        unsafe { call!(clReleaseContext(handle)) };
        return Err(CL_INVALID_OPERATION);
    }
    CONTEXTS.insert(handle, context);
    Ok(handle)
}

impl Context {
    fn devices(&self) -> Vec<cl_device_id> {
        // SAFETY: the context is alive.
        unsafe { ask!(clGetContextInfo(self.handle, CL_CONTEXT_DEVICES)) }.unwrap_or_default()
    }

    /// For each device, whether it has images.
    pub fn can_share(&self) -> Vec<bool> {
        // SAFETY: the devices are the driver's.
        self.devices().into_iter().map(|each| unsafe { devices::can_share(each) }).collect()
    }

    pub fn has_depth_images(&self) -> bool {
        // SAFETY: the devices are the driver's.
        self.devices().into_iter().all(|each| unsafe { emulation::has_depth_images(each) })
    }
}

fn track_queue(queue: cl_command_queue, context: cl_context) -> cl_command_queue {
    if QUEUES.contains(queue) {
        // Asking for the default device queue again gives the same one.
        QUEUES.retain(queue);
    } else if !queue.is_null() {
        QUEUES.insert(queue, CONTEXTS.get(context));
    }
    queue
}

pub unsafe extern "system" fn create_queue(
    context: cl_context,
    device: cl_device_id,
    properties: *const cl_queue_properties,
    errcode_ret: *mut cl_int,
) -> cl_command_queue {
    // SAFETY: the application's own call.
    let queue = unsafe {
        call!(clCreateCommandQueueWithProperties(context, device, properties, errcode_ret))
    };
    track_queue(queue, context)
}

/// `clGetGLContextInfoKHR`. A copy reaches any device, so the first counts as the current one.
pub unsafe extern "system" fn gl_info(
    properties: *const cl_context_properties,
    query: cl_gl_context_info,
    room: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    // SAFETY: the application's property list and outputs, and a platform that is the driver's.
    ffi::status(|| unsafe {
        let split = properties::split(ffi::property_list(properties))
            .map_err(|code| if code == CL_INVALID_PROPERTY { CL_INVALID_VALUE } else { code })?;
        let platform = match split.for_driver[..] {
            [] | [0] => devices::platforms().first().copied().unwrap_or_default(),
            [CL_CONTEXT_PLATFORM, platform, 0] => platform as cl_platform_id,
            _ => return Err(CL_INVALID_VALUE),
        };
        require(devices::is_platform(platform), CL_INVALID_PLATFORM)?;
        let most = match query {
            CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR => 1,
            CL_DEVICES_FOR_GL_CONTEXT_KHR => usize::MAX,
            _ => return Err(CL_INVALID_VALUE),
        };
        GlThread::start(split.binding.ok_or(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR)?)?;
        let mut found = devices::of_platform(platform).unwrap_or_default();
        found.retain(|&device| devices::can_share(device));
        found.truncate(most);
        ffi::check(Reply(room, value, size_ret).send(&found))
    })
}
