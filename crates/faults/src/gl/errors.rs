//! Invalid calls that are accepted, or get another error.

use std::ptr::null;

use cl::sys::cl_egl::*;
use cl::sys::*;

use super::contents::{Object, below};
use super::hooks::{on_acquire, on_egl_acquire, on_release};
use super::objects::{names_gl, pairs, without};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::gl;

/// A fault by which a function with these parameters gives one code in place of another.
macro_rules! wrong_code {
    ($function:ident($($arg:ident),*), $right:ident => $wrong:ident) => {
        |table, _| intercept!(table.$function, |next, $($arg),*| match next($($arg),*) {
            $right => $wrong,
            status => status,
        })
    };
    ($function:ident($($arg:ident),*; $status:ident), $right:ident => $wrong:ident) => {
        |table, _| intercept!(table.$function, |next, $($arg,)* $status| {
            let made = next($($arg,)* $status);
            $status.as_mut().into_iter().filter(|it| **it == $right).for_each(|it| *it = $wrong);
            made
        })
    };
}

const ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    Fault::bug("gl_context_takes_user_sync", |table, _| {
        intercept!(table.clCreateContext, |next, properties, count, devices, notify, data, status| {
            let pairs = pairs(properties);
            let rest = without(&pairs, &[CL_CONTEXT_INTEROP_USER_SYNC]);
            next(if names_gl(&pairs) { rest.as_ptr() } else { properties }, count, devices, notify, data, status)
        })
    }).tried(&[gl("gl.context_error gles.context_error").short()]),
    Fault::bug("gl_bad_context_is_a_bad_value", wrong_code!(
        clCreateContextFromType(properties, kind, notify, data; status),
        CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR => CL_INVALID_VALUE
    )).tried(&[gl("gl.context_error gles.context_error")]),
    Fault::bug("gl_two_displays_are_a_bad_value", wrong_code!(
        clGetGLContextInfoKHR(properties, query, size, value, size_ret), CL_INVALID_OPERATION => CL_INVALID_VALUE
    )).tried(&[gl("gl.context_info_error gles.context_info_error")]),
    Fault::bug("gl_buffer_ignores_other_flags", |table, _| {
        intercept!(table.clCreateFromGLBuffer, |next, context, flags, name, status| {
            next(context, flags & ACCESS, name, status)
        })
    }).tried(&[gl("gl.create_error gles.create_error")]),
    Fault::bug("gl_bad_level_is_a_bad_value", wrong_code!(
        clCreateFromGLTexture(context, flags, target, level, name; status), CL_INVALID_MIP_LEVEL => CL_INVALID_VALUE
    )).tried(&[gl("gl.create_error gles.create_error")]),
    Fault::bug("gl_multisample_renderbuffer_is_a_bad_object", wrong_code!(
        clCreateFromGLRenderbuffer(context, flags, name; status), CL_INVALID_OPERATION => CL_INVALID_GL_OBJECT
    )).tried(&[gl("gl.create_error gles.create_error")]),
    Fault::bug("gl_ordinary_object_is_a_bad_memory_object", wrong_code!(
        clGetGLObjectInfo(handle, gl_type, name), CL_INVALID_GL_OBJECT => CL_INVALID_MEM_OBJECT
    )).tried(&[gl("gl.query_error gles.query_error")]),
    Fault::bug("gl_renderbuffer_answers_texture_queries", |table, _| {
        let driver = *table;
        intercept!(table.clGetGLTextureInfo, |next, handle, query, size, value, size_ret| {
            let is_renderbuffer = Object::of(&driver, handle).is_some_and(|it| it.gl_type == CL_GL_OBJECT_RENDERBUFFER);
            if is_renderbuffer { CL_SUCCESS } else { next(handle, query, size, value, size_ret) }
        })
    }).tried(&[gl("gl.query_error gles.query_error")]),
    Fault::bug("gl_acquire_checks_only_the_first_object", |table, _| {
        on_acquire(table, |call| {
            let mut first = call;
            first.objects.0 = call.objects.0.min(1);
            match call.make() {
                CL_INVALID_GL_OBJECT | CL_INVALID_MEM_OBJECT => first.make(),
                status => status,
            }
        })
    }).tried(&[gl("gl.acquire_error gles.acquire_error")]),
    Fault::bug("gl_release_of_none_ignores_the_list", |table, _| {
        on_release(table, |mut call| {
            if call.objects.0 == 0 {
                call.objects.1 = null();
            }
            call.make()
        })
    }).tried(&[gl("gl.release_error gles.release_error")]),
    Fault::bug("gl_copy_from_multisample_is_a_bad_object", wrong_code!(
        clEnqueueCopyImageToBuffer(queue, src, dst, origin, region, offset, count, events, event_ret),
        CL_INVALID_OPERATION => CL_INVALID_MEM_OBJECT
    )).tried(&[gl("gl.msaa gl.depth")]),
    Fault::bug("gl_bad_sync_is_a_bad_value", wrong_code!(
        clCreateEventFromGLsyncKHR(context, sync; status), CL_INVALID_GL_OBJECT => CL_INVALID_VALUE
    )).tried(&[gl("gl.fence_error gles.fence_error")]),
    Fault::bug("gl_fence_event_is_taken_by_a_marker", |table, _| {
        let driver = *table;
        intercept!(table.clEnqueueMarkerWithWaitList, |next, queue, count, events, event_ret| {
            match next(queue, count, events, event_ret) {
                CL_INVALID_EVENT if below!(driver.clWaitForEvents(count, events)) == CL_SUCCESS => next(queue, 0, null(), event_ret),
                status => status,
            }
        })
    }).tried(&[gl("gl.fence_error gles.fence_error")]),
    Fault::bug("egl_image_ignores_its_properties", |table, _| {
        intercept!(table.clCreateFromEGLImageKHR, |next, context, display, image, flags, properties, status| {
            next(context, display, image, flags, null(), status)
        })
    }).tried(&[gl("gl.egl_image_error gles.egl_image_error")]),
    Fault::bug("egl_acquire_gives_the_error_of_gl", |table, _| {
        on_egl_acquire(table, |call| match call.make() {
            CL_INVALID_EGL_OBJECT_KHR => CL_INVALID_GL_OBJECT,
            status => status,
        })
    }).tried(&[gl("gl.egl_image_error gles.egl_image_error")]),
    Fault::bug("egl_bad_sync_is_a_bad_value", wrong_code!(
        clCreateEventFromEGLSyncKHR(context, sync, display; status), CL_INVALID_EGL_OBJECT_KHR => CL_INVALID_VALUE
    )).tried(&[gl("gl.egl_event_error gles.egl_event_error")]),
];
