//! Which extensions a device gains, and their entry points.

use std::ffi::c_void;

use bridge_core::{advertise, entry_point};
use cl::Table;
use cl::sys::*;

use crate::{acquire, context, create, emulation, fence, memory};

pub fn patch(table: &mut Table) {
    *table = with_functions(*table);
    advertise::patch(table, offered, resolve);
}

unsafe fn offered(device: cl_device_id) -> Vec<&'static str> {
    let mut names = vec!["cl_khr_gl_sharing", "cl_khr_gl_event"];
    if !cfg!(windows) {
        names.extend(["cl_khr_egl_image", "cl_khr_egl_event"]);
    }
    // SAFETY: the driver judges the device.
    if unsafe { emulation::has_depth_images(device) } {
        names.extend(["cl_khr_gl_depth_images", "cl_khr_gl_msaa_sharing"]);
    }
    names
}

macro_rules! functions {
    ($($field:ident: $function:expr,)*) => {
        fn with_functions(table: Table) -> Table {
            Table { $($field: Some($function),)* ..table }
        }

        fn resolve(name: &str, from_driver: *mut c_void) -> *mut c_void {
            // The bridge must see every queue being made.
            if !from_driver.is_null() && name == "clCreateCommandQueueWithPropertiesKHR" {
                return context::create_queue as *mut c_void;
            }
            entry_point!(with_functions(forward::empty()), name; $($field)*).unwrap_or(from_driver)
        }
    };
}
functions! {
    clGetGLContextInfoKHR: context::gl_info,
    clCreateFromGLBuffer: create::from_buffer,
    clCreateFromGLTexture: create::from_texture,
    clCreateFromGLTexture2D: create::from_texture_of::<CL_MEM_OBJECT_IMAGE2D>,
    clCreateFromGLTexture3D: create::from_texture_of::<CL_MEM_OBJECT_IMAGE3D>,
    clCreateFromGLRenderbuffer: create::from_renderbuffer,
    clGetGLObjectInfo: memory::object_info,
    clGetGLTextureInfo: memory::texture_info,
    clEnqueueAcquireGLObjects: acquire::enqueue::<CL_COMMAND_ACQUIRE_GL_OBJECTS>,
    clEnqueueReleaseGLObjects: acquire::enqueue::<CL_COMMAND_RELEASE_GL_OBJECTS>,
    clCreateEventFromGLsyncKHR: fence::from_gl_sync,
    clCreateFromEGLImageKHR: create::from_egl_image,
    clEnqueueAcquireEGLObjectsKHR: acquire::enqueue::<{ acquire::ACQUIRE_EGL }>,
    clEnqueueReleaseEGLObjectsKHR: acquire::enqueue::<{ acquire::RELEASE_EGL }>,
    clCreateEventFromEGLSyncKHR: fence::from_egl_sync,
}
