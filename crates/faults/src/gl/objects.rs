//! Contexts and shared objects that are described wrongly, or live too long or too briefly.

use std::ffi::c_void;

use cl::Table;
use cl::sys::*;

use super::contents::{Object, ask, below};
use super::hooks::{on_acquire, refuse, withdraw};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::gl;

const GL_VERSION: u32 = 0x1F02;
const GL_TEXTURE_CUBE_MAP: cl_GLenum = 0x8513;
const GL_CUBE_FACES: std::ops::RangeInclusive<cl_GLenum> = 0x8515..=0x851A;

/// A function of GL, which acts on whatever context is current.
///
/// # Safety
/// `F` must be its type.
unsafe fn gl_function<F: Copy>(name: &str) -> F {
    // SAFETY: the library is never unloaded.
    unsafe {
        let library =
            Box::leak(Box::new(libloading::Library::new("libGL.so.1").expect("GL is installed")));
        *library.get::<F>(name.as_bytes()).expect("GL has the function")
    }
}

/// The names and values of a context's properties.
///
/// # Safety
/// `properties` must be null, or pairs up to a zero.
pub unsafe fn pairs(properties: *const cl_context_properties) -> Vec<[cl_context_properties; 2]> {
    let mut pairs = Vec::new();
    // SAFETY: passed on to the caller.
    unsafe {
        while !properties.is_null() && *properties.add(2 * pairs.len()) != 0 {
            pairs.push(*properties.add(2 * pairs.len()).cast());
        }
    }
    pairs
}

/// The list without the pairs of these names.
pub fn without(
    pairs: &[[cl_context_properties; 2]],
    names: &[cl_context_properties],
) -> Vec<cl_context_properties> {
    pairs.iter().filter(|[name, _]| !names.contains(name)).flatten().copied().chain([0]).collect()
}

pub fn names_gl(pairs: &[[cl_context_properties; 2]]) -> bool {
    pairs.iter().any(|&[name, value]| name == CL_GL_CONTEXT_KHR && value != 0)
}

fn context_must_be_current(table: &mut Table, _: &str) {
    // SAFETY: the type is that of the function.
    let get_string: extern "system" fn(u32) -> *const u8 = unsafe { gl_function("glGetString") };
    intercept!(table.clCreateContext, |next, properties, count, devices, notify, data, status| {
        if names_gl(&pairs(properties)) && get_string(GL_VERSION).is_null() {
            return refuse(status, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
        }
        next(properties, count, devices, notify, data, status)
    });
}

fn last_release_deletes_the_texture(table: &mut Table, _: &str) {
    // SAFETY: the type is that of the function.
    let delete: unsafe extern "system" fn(i32, *const u32) =
        unsafe { gl_function("glDeleteTextures") };
    let driver = *table;
    intercept!(table.clReleaseMemObject, |next, handle| {
        let texture = Object::of(&driver, handle).filter(|it| it.target != 0);
        if let Some(texture) = texture
            && ask!(driver.clGetMemObjectInfo(handle, CL_MEM_REFERENCE_COUNT) as cl_uint) == 1
        {
            delete(1, &texture.name);
        }
        next(handle)
    });
}

/// Changes an answer of `clGetGLTextureInfo`.
fn texture_answer(table: &mut Table, wanted: cl_gl_texture_info, change: fn(u32) -> u32) {
    intercept!(table.clGetGLTextureInfo, |next, handle, query, size, value, size_ret| {
        let status = next(handle, query, size, value, size_ret);
        if status == CL_SUCCESS && query == wanted && !value.is_null() {
            value.cast::<u32>().write_unaligned(change(value.cast::<u32>().read_unaligned()));
        }
        status
    });
}

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    Fault::bug("gl_context_must_be_current", context_must_be_current).tried(&[gl("gl.context gles.context")]),
    Fault::bug("gl_context_from_type_does_not_share", |table, _| {
        intercept!(table.clCreateContextFromType, |next, properties, kind, notify, data, status| {
            let pairs = pairs(properties);
            let plain = without(&pairs, &[CL_GL_CONTEXT_KHR, CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR]);
            next(if names_gl(&pairs) { plain.as_ptr() } else { properties }, kind, notify, data, status)
        })
    }).tried(&[gl("gl.context gles.context")]),
    Fault::bug("gl_context_forgets_its_display", |table, _| {
        intercept!(table.clGetContextInfo, |next, context, query, size, value, size_ret| {
            let status = next(context, query, size, value, size_ret);
            if status == CL_SUCCESS && query == CL_CONTEXT_PROPERTIES && size >= 2 * size_of::<usize>() && !value.is_null() {
                let mut len = 0;
                next(context, query, 0, std::ptr::null_mut(), &mut len);
                let list = std::slice::from_raw_parts_mut(value.cast::<isize>(), len / size_of::<isize>());
                for [name, value] in list.as_chunks_mut::<2>().0 {
                    *value *= isize::from(![CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR].contains(name));
                }
            }
            status
        })
    }).tried(&[gl("gl.context gles.context")]),
    Fault::bug("gl_devices_are_counted_not_sized", |table, _| {
        intercept!(table.clGetGLContextInfoKHR, |next, properties, query, size, value, size_ret| {
            let status = next(properties, query, size, value, size_ret);
            if status == CL_SUCCESS && query == CL_DEVICES_FOR_GL_CONTEXT_KHR && !size_ret.is_null() {
                *size_ret /= size_of::<*mut c_void>();
            }
            status
        })
    }).tried(&[gl("gl.context_info gles.context_info")]),
    Fault::bug("gl_sync_function_is_not_handed_out", |table, _| withdraw(table, &[], &["clCreateEventFromGLsyncKHR"]))
        .tried(&[gl("gl.extension gles.extension")]),
    Fault::bug("gl_array_is_reported_as_3d", |table, _| {
        intercept!(table.clGetGLObjectInfo, |next, handle, gl_type, name| {
            let status = next(handle, gl_type, name);
            if status == CL_SUCCESS && !gl_type.is_null() && *gl_type == CL_GL_OBJECT_TEXTURE2D_ARRAY {
                *gl_type = CL_GL_OBJECT_TEXTURE3D;
            }
            status
        })
    }).tried(&[gl("gl.query gles.query")]),
    Fault::bug("gl_face_is_reported_as_the_cube", |table, _| {
        texture_answer(table, CL_GL_TEXTURE_TARGET, |it| if GL_CUBE_FACES.contains(&it) { GL_TEXTURE_CUBE_MAP } else { it })
    }).tried(&[gl("gl.query gles.query")]),
    Fault::bug("gl_level_is_reported_as_zero", |table, _| texture_answer(table, CL_GL_MIPMAP_LEVEL, |_| 0))
        .tried(&[gl("gl.query gl.level")]),
    Fault::bug("gl_plain_texture_has_no_samples", |table, _| texture_answer(table, CL_GL_NUM_SAMPLES, |it| it & !1))
        .tried(&[gl("gl.query gl.msaa")]),
    Fault::bug("gl_acquire_leaks_a_reference", |table, _| {
        let driver = *table;
        on_acquire(table, move |call| {
            let status = call.make();
            for &object in call.objects().iter().filter(|_| status == CL_SUCCESS) {
                // SAFETY: the driver has accepted the object.
                unsafe { below!(driver.clRetainMemObject(object)) };
            }
            status
        })
    }).tried(&[gl("gl.lifetime gles.lifetime")]),
    Fault::bug("gl_last_release_deletes_the_texture", last_release_deletes_the_texture)
        .tried(&[gl("gl.lifetime gles.lifetime")]),
];
