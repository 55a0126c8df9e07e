//! The `clCreateFrom…` functions.

use std::num::NonZeroU32;
use std::sync::Arc;

use bridge_core::ffi::{self, Result, require};
use bridge_core::memory::check_flags;
use cl::sys::cl_egl::*;
use cl::sys::*;

use crate::context::{self, CONTEXTS};
use crate::gl::{Binding, GlThread, Object, egl, image_type, is_multisample};
use crate::memory::{self, Shared};

/// `object` makes the object of a name, unless another of its arguments is wrong.
unsafe fn share(
    context: cl_context,
    flags: cl_mem_flags,
    name: cl_GLuint,
    object: Result<impl FnOnce(NonZeroU32) -> Object>,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    let create = || {
        let (context, gl) = context::sharing(context)?;
        check_flags(flags)?;
        let object = object?(NonZeroU32::new(name).ok_or(CL_INVALID_GL_OBJECT)?);
        if matches!(object, Object::Texture { target, .. } if is_multisample(target)) {
            require(context.has_depth_images(), CL_INVALID_VALUE)?;
        }
        // The bridge's context is sure to see only what the application's has flushed.
        gl.binding.call_if_current(c"glFlush");
        let layout = gl.run(move |gl| gl.describe(object))?;
        let acquired = None.into();
        memory::create(Shared { object, layout, gl, context, acquired }, flags)
    };
    // SAFETY: `errcode_ret` is the application's.
    unsafe { ffi::give(errcode_ret, create()) }
}

pub unsafe extern "system" fn from_buffer(
    context: cl_context,
    flags: cl_mem_flags,
    name: cl_GLuint,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    // SAFETY: the application's own arguments.
    unsafe { share(context, flags, name, Ok(Object::Buffer), errcode_ret) }
}

pub unsafe extern "system" fn from_renderbuffer(
    context: cl_context,
    flags: cl_mem_flags,
    name: cl_GLuint,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    // SAFETY: the application's own arguments.
    unsafe { share(context, flags, name, Ok(Object::Renderbuffer), errcode_ret) }
}

pub unsafe extern "system" fn from_texture(
    context: cl_context,
    flags: cl_mem_flags,
    target: cl_GLenum,
    level: cl_GLint,
    name: cl_GLuint,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    let object = image_type(target).map(|_| |name| Object::Texture { target, level, name });
    // SAFETY: the application's own arguments.
    unsafe { share(context, flags, name, object, errcode_ret) }
}

/// The two functions of OpenCL 1.1, which each take the targets of one type of image.
pub unsafe extern "system" fn from_texture_of<const TYPE: cl_mem_object_type>(
    context: cl_context,
    flags: cl_mem_flags,
    target: cl_GLenum,
    level: cl_GLint,
    name: cl_GLuint,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    let target =
        if image_type(target) == Ok(TYPE) && !is_multisample(target) { target } else { glow::NONE };
    // SAFETY: the application's own arguments.
    unsafe { from_texture(context, flags, target, level, name, errcode_ret) }
}

const HOST_FLAGS: cl_mem_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;

/// The context need not come from GL, so each image has a GL context of its own.
pub unsafe extern "system" fn from_egl_image(
    context: cl_context,
    display: CLeglDisplayKHR,
    image: CLeglImageKHR,
    flags: cl_mem_flags,
    properties: *const cl_egl_image_properties_khr,
    errcode_ret: *mut cl_int,
) -> cl_mem {
    let (display, image) = (display as usize, image as usize);
    let create = || {
        let context = CONTEXTS.get(context).ok_or(CL_INVALID_CONTEXT)?;
        require(context.can_share().contains(&true), CL_INVALID_OPERATION)?;
        check_flags(flags & !HOST_FLAGS)?;
        require((flags & HOST_FLAGS).count_ones() <= 1, CL_INVALID_VALUE)?;
        // SAFETY: the application's list, which has at least its closing zero.
        let has_properties = unsafe { properties.as_ref() }.is_some_and(|&name| name != 0);
        require(!has_properties && egl::is_display(display), CL_INVALID_VALUE)?;
        let gl = GlThread::start(Binding::Egl { display, context: 0 });
        let gl = Arc::new(gl.map_err(|_| CL_OUT_OF_RESOURCES)?);
        let object = gl.run(move |gl| {
            require(egl::may_be_image(display, image), CL_INVALID_EGL_OBJECT_KHR)?;
            gl.sibling_of(image)
        })?;
        let layout = gl.run(move |gl| gl.describe(object))?;
        let acquired = None.into();
        memory::create(Shared { object, layout, gl, context, acquired }, flags)
    };
    let outcome = create().map_err(|code| match code {
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR | CL_INVALID_GL_OBJECT => CL_IMAGE_FORMAT_NOT_SUPPORTED,
        code => code,
    });
    // SAFETY: `errcode_ret` is the application's.
    unsafe { ffi::give(errcode_ret, outcome) }
}
