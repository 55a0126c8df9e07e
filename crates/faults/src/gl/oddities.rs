//! Ways of sharing that are unusual, but within the specification.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Mutex;

use cl::Table;
use cl::sys::*;

use super::contents::{Object, below, swap_red_and_blue};
use super::hooks::{
    Call, on_acquire, on_egl_acquire, on_egl_release, on_release, refuse, withdraw,
};
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::gl;

/// For each BGRA image that the application has, the driver's RGBA image.
static RGBA_OF: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// The driver's object for one of the application's.
fn behind(handle: cl_mem) -> cl_mem {
    RGBA_OF.lock().expect("no holder panics").get(&handle.addr()).map_or(handle, |&it| it as cl_mem)
}

/// Gives a BGRA image in place of a 2D image of RGBA8.
fn as_bgra(driver: &'static Table, handle: cl_mem) -> cl_mem {
    unsafe extern "system" fn destroyed(bgra: cl_mem, driver: *mut c_void) {
        let rgba = RGBA_OF.lock().expect("no holder panics").remove(&bgra.addr());
        // SAFETY: the table lives for ever, and the reference is ours.
        unsafe {
            let driver = &*driver.cast::<Table>();
            below!(driver.clReleaseMemObject(rgba.unwrap_or_default() as cl_mem));
        }
    }
    const GL_TEXTURE_2D_MULTISAMPLE: cl_GLenum = 0x9100;
    let is_rgba8 = |it: &Object| {
        (it.object_type, it.format) == (CL_MEM_OBJECT_IMAGE2D, (CL_RGBA, CL_UNORM_INT8))
            && it.target != GL_TEXTURE_2D_MULTISAMPLE
    };
    let Some(Object { context, flags, region: [width, height, _], .. }) =
        Object::of(driver, handle).filter(is_rgba8)
    else {
        return handle;
    };
    let format =
        cl_image_format { image_channel_order: CL_BGRA, image_channel_data_type: CL_UNORM_INT8 };
    // SAFETY: the context is that of a live object.
    unsafe {
        let bgra = below!(driver.clCreateImage2D(
            context,
            flags,
            &format,
            width,
            height,
            0,
            null_mut(),
            null_mut()
        ));
        RGBA_OF.lock().expect("no holder panics").insert(bgra.addr(), handle.addr());
        let data = std::ptr::from_ref(driver).cast_mut().cast();
        below!(driver.clSetMemObjectDestructorCallback(bgra, Some(destroyed), data));
        bgra
    }
}

/// Makes an acquire or a release on the driver's images, and swaps the channels on the way.
fn with_swap(driver: &Table, call: Call, is_acquire: bool) -> cl_int {
    let own: Vec<cl_mem> = call.objects().iter().map(|&it| behind(it)).collect();
    if own == call.objects() {
        return call.make();
    }
    let swap = || {
        for (&bgra, &rgba) in call.objects().iter().zip(&own).filter(|(bgra, rgba)| bgra != rgba) {
            let (src, dst) = if is_acquire { (rgba, bgra) } else { (bgra, rgba) };
            let bytes = Object::of(driver, src).and_then(|it| it.read(driver, call.queue));
            if let (Some(mut bytes), Some(dst)) = (bytes, Object::of(driver, dst)) {
                swap_red_and_blue(&mut bytes);
                dst.write(driver, call.queue, bytes);
            }
        }
    };
    // A call on nothing judges the queue and the wait list, and makes `swap` wait for the list.
    let (mut on_nothing, mut on_own) = (call, call);
    (on_nothing.objects, on_nothing.event_ret) = ((0, std::ptr::null()), null_mut());
    on_own.objects.1 = own.as_ptr();
    if !is_acquire && on_nothing.make() == CL_SUCCESS {
        swap();
    }
    let status = on_own.make();
    if is_acquire && status == CL_SUCCESS {
        swap();
    }
    status
}

fn rgba8_is_bgra(table: &mut Table, _: &str) {
    let driver: &'static Table = Box::leak(Box::new(*table));
    intercept!(table.clCreateFromGLTexture, |next, context, flags, target, level, name, status| {
        as_bgra(driver, next(context, flags, target, level, name, status))
    });
    intercept!(table.clCreateFromGLRenderbuffer, |next, context, flags, name, status| {
        as_bgra(driver, next(context, flags, name, status))
    });
    intercept!(table.clGetGLObjectInfo, |next, handle, gl_type, name| next(
        behind(handle),
        gl_type,
        name
    ));
    intercept!(table.clGetGLTextureInfo, |next, handle, query, size, value, size_ret| {
        next(behind(handle), query, size, value, size_ret)
    });
    on_acquire(table, |call| with_swap(driver, call, true));
    on_release(table, |call| with_swap(driver, call, false));
}

/// The parameter is the error's code, of the two that the specification allows.
fn refuse_levels(table: &mut Table, code: &str) {
    let (driver, code) = (*table, code.parse().unwrap_or(CL_INVALID_OPERATION));
    intercept!(table.clCreateFromGLTexture, |next, context, flags, target, level, name, status| {
        let image = next(context, flags, target, level, name, status);
        if image.is_null() || level == 0 {
            return image;
        }
        below!(driver.clReleaseMemObject(image));
        refuse(status, code)
    });
}

fn commands_block(table: &mut Table, _: &str) {
    let driver = *table;
    let blocking = move |call: Call| {
        let status = call.make();
        if status == CL_SUCCESS {
            // SAFETY: the driver has accepted the queue.
            unsafe { below!(driver.clFinish(call.queue)) };
        }
        status
    };
    on_acquire(table, blocking);
    on_release(table, blocking);
    on_egl_acquire(table, blocking);
    on_egl_release(table, blocking);
}

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    Fault::oddity("gl_rgba8_is_bgra", rgba8_is_bgra)
        .tried(&[gl("gl.texture gl.level gl.renderbuffer gl.access gl.query gl.order gl.lifetime")]),
    Fault::oddity("gl_levels_are_refused", refuse_levels).tried(&[
        gl("gl.level gl.query gl.create_error").changing("gl.level"),
        gl("gles.level gles.query gles.create_error").given("-62").changing("gles.level"),
    ]),
    Fault::oddity("gl_commands_block", commands_block)
        .tried(&[gl("gl.order gl.event gl.fence gl.lifetime gl.egl_image gl.egl_event")]),
    Fault::oddity("gl_has_no_events", |table, _| {
        withdraw(table, &["cl_khr_gl_event", "cl_khr_egl_event"], &["clCreateEventFromGLsyncKHR", "clCreateEventFromEGLSyncKHR"]);
        on_acquire(table, Call::make_elsewhere);
        on_release(table, Call::make_elsewhere);
    }).tried(&[gl("gl.extension gl.buffer gl.access gl.order gl.event gl.fence gl.lifetime").changing("gl.extension.*_event gl.fence gl.order.implicit_*")]),
    Fault::oddity("egl_images_are_read_only", |table, _| {
        intercept!(table.clCreateFromEGLImageKHR, |next, context, display, image, flags, properties, status| {
            let is_required = flags & !CL_MEM_HOST_NO_ACCESS == CL_MEM_READ_ONLY;
            next(context, display, image, if is_required { flags } else { !0 }, properties, status)
        })
    }).tried(&[gl("gles.egl_image gles.egl_image_error gles.egl_event").changing("gles.egl_image")]),
];
