//! Memory objects that stand for GL objects or EGL images, and the queries about them.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use bridge_core::ffi::{self, Reply, Result, require};
use bridge_core::memory::check_format;
use bridge_core::registry::Registry;
use bridge_core::{ask, call, count_references};
use cl::Table;
use cl::sys::*;
use parking_lot::Mutex;

use crate::context::{Context, is_context_or_queue};
use crate::emulation;
use crate::gl::{GlThread, Layout, Object};

pub static SHARED: Registry<Shared> = Registry::new();

pub struct Shared {
    pub object: Object,
    pub layout: Layout,
    pub gl: Arc<GlThread>,
    pub context: Arc<Context>,
    /// A hash of the data at the acquire; `None` while the object is not acquired.
    pub acquired: Mutex<Option<u128>>,
}

/// A reference to a memory object, which the bridge owns.
pub struct Memory(pub cl_mem);

// SAFETY: OpenCL's memory objects are thread-safe.
unsafe impl Send for Memory {}

impl Memory {
    /// `data` is for `CL_MEM_COPY_HOST_PTR`.
    pub unsafe fn buffer(
        context: cl_context,
        flags: cl_mem_flags,
        size: usize,
        data: *const u8,
    ) -> Result<Self> {
        let data = data.cast_mut().cast();
        // SAFETY: the caller's context and data.
        ffi::make(|code| unsafe { call!(clCreateBuffer(context, flags, size, data, code)) })
            .map(Self)
    }

    pub unsafe fn retain(handle: cl_mem) -> Self {
        // SAFETY: the caller's object.
        unsafe { call!(clRetainMemObject(handle)) };
        Self(handle)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { call!(clReleaseMemObject(self.0)) };
    }
}

pub fn patch(table: &mut Table) {
    count_references!(table, SHARED, clRetainMemObject, clReleaseMemObject);
}

/// Makes the driver's object for `shared`.
pub fn create(shared: Shared, flags: cl_mem_flags) -> Result<cl_mem> {
    let (context, layout) = (shared.context.handle, emulation::held(shared.layout));
    // SAFETY: the context is alive, and the two structures outlive the call.
    let handle = unsafe {
        let store =
            layout.store.map(|_| Memory::buffer(context, flags, layout.bytes(), null_mut()));
        let store = store.transpose()?;
        let buffer = store.as_ref().map_or(null_mut(), |store| store.0);
        if let Some(format) = layout.format.map(|format| format.image_format()) {
            check_format(context, flags, layout.object_type, format)?;
            let descriptor = descriptor(layout, buffer);
            ffi::make(|code| {
                call!(clCreateImage(context, flags, &format, &descriptor, null_mut(), code))
            })?
        } else {
            std::mem::forget(store);
            buffer
        }
    };
    SHARED.insert(handle, shared);
    Ok(handle)
}

fn descriptor(Layout { object_type, size, .. }: Layout, buffer: cl_mem) -> cl_image_desc {
    let [image_width, second, third] = size;
    let (image_height, image_depth, image_array_size) = match object_type {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => (0, 0, second),
        CL_MEM_OBJECT_IMAGE2D => (second, 0, 0),
        CL_MEM_OBJECT_IMAGE2D_ARRAY => (second, 0, third),
        CL_MEM_OBJECT_IMAGE3D => (second, third, 0),
        _ => (0, 0, 0),
    };
    cl_image_desc {
        image_type: object_type,
        image_width,
        image_height,
        image_depth,
        image_array_size,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer,
    }
}

/// What the bridge knows of a memory object. An ordinary one gives `not_shared`.
pub unsafe fn find(handle: cl_mem, is_egl_image: bool, not_shared: cl_int) -> Result<Arc<Shared>> {
    if let Some(shared) = SHARED.get(handle) {
        let is_sibling = matches!(shared.object, Object::Sibling(_));
        return require(is_sibling == is_egl_image, not_shared).map(|()| shared);
    }
    require(!handle.is_null() && !is_context_or_queue(handle), CL_INVALID_MEM_OBJECT)?;
    // SAFETY: the driver judges the handle.
    let object_type: Result<Vec<cl_mem_object_type>> =
        unsafe { ask!(clGetMemObjectInfo(handle, CL_MEM_TYPE)) };
    match object_type.as_deref() {
        Ok([CL_MEM_OBJECT_BUFFER..=CL_MEM_OBJECT_PIPE]) => Err(not_shared),
        _ => Err(CL_INVALID_MEM_OBJECT),
    }
}

pub unsafe extern "system" fn object_info(
    handle: cl_mem,
    type_ret: *mut cl_gl_object_type,
    name_ret: *mut cl_GLuint,
) -> cl_int {
    // SAFETY: the application's handle and optional outputs.
    ffi::status(|| unsafe {
        let shared = find(handle, false, CL_INVALID_GL_OBJECT)?;
        let (object_type, name) = match (shared.object, shared.layout.object_type) {
            (Object::Buffer(name), _) => (CL_GL_OBJECT_BUFFER, name),
            (Object::Renderbuffer(name) | Object::Sibling(name), _) => {
                (CL_GL_OBJECT_RENDERBUFFER, name)
            }
            (Object::Texture { name, .. }, image_type) => (texture_type(image_type), name),
        };
        ffi::store(type_ret, object_type);
        ffi::store(name_ret, name.get());
        Ok(())
    })
}

fn texture_type(image_type: cl_mem_object_type) -> cl_gl_object_type {
    match image_type {
        CL_MEM_OBJECT_IMAGE1D => CL_GL_OBJECT_TEXTURE1D,
        CL_MEM_OBJECT_IMAGE1D_ARRAY => CL_GL_OBJECT_TEXTURE1D_ARRAY,
        CL_MEM_OBJECT_IMAGE1D_BUFFER => CL_GL_OBJECT_TEXTURE_BUFFER,
        CL_MEM_OBJECT_IMAGE2D_ARRAY => CL_GL_OBJECT_TEXTURE2D_ARRAY,
        CL_MEM_OBJECT_IMAGE3D => CL_GL_OBJECT_TEXTURE3D,
        _ => CL_GL_OBJECT_TEXTURE2D,
    }
}

pub unsafe extern "system" fn texture_info(
    handle: cl_mem,
    query: cl_gl_texture_info,
    room: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    // SAFETY: the application's handle and outputs.
    ffi::status(|| unsafe {
        let shared = find(handle, false, CL_INVALID_GL_OBJECT)?;
        let Object::Texture { target, level, .. } = shared.object else {
            return Err(CL_INVALID_GL_OBJECT);
        };
        require(!value.is_null() || !size_ret.is_null(), CL_INVALID_VALUE)?;
        let answer = match query {
            CL_GL_TEXTURE_TARGET => target as i32,
            CL_GL_MIPMAP_LEVEL => level,
            CL_GL_NUM_SAMPLES if shared.context.has_depth_images() => {
                shared.layout.samples.max(1) as i32
            }
            _ => return Err(CL_INVALID_VALUE),
        };
        ffi::check(Reply(room, value, size_ret).send(&[answer]))
    })
}
