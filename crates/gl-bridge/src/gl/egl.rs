//! EGL, loaded at run time. It judges every handle itself, so they are passed as plain addresses.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use super::{GetProcAddress, functions, library};

const BAD_PARAMETER: i32 = 0x300C;
const EXTENSIONS: i32 = 0x3055;
const NONE: i32 = 0x3038;
const CONFIG_ID: i32 = 0x3028;
const VERSION: i32 = 0x3053;
const CONTEXT_CLIENT_TYPE: i32 = 0x3097;
const CONTEXT_MAJOR_VERSION: i32 = 0x3098;
const OPENGL_ES_API: i32 = 0x30A0;
const CONDITION_SATISFIED: i32 = 0x30F6;
const SYNC_TYPE: i32 = 0x30F7;
const SYNC_FENCE: i32 = 0x30F9;

functions! {
    struct Egl {
        eglGetProcAddress(*const c_char) -> *const c_void;
        eglGetError() -> i32;
        eglQueryString(usize, i32) -> *const c_char;
        eglQueryContext(usize, usize, i32, *mut i32) -> u32;
        eglChooseConfig(usize, *const i32, *mut usize, i32, *mut i32) -> u32;
        eglBindAPI(i32) -> u32;
        eglCreateContext(usize, usize, usize, *const i32) -> usize;
        eglMakeCurrent(usize, usize, usize, usize) -> u32;
        eglGetCurrentContext() -> usize;
        eglDestroyContext(usize, usize) -> u32;
        eglReleaseThread() -> u32;
        eglGetSyncAttrib(usize, usize, i32, *mut isize) -> u32;
        eglClientWaitSync(usize, usize, i32, u64) -> i32;
    }
}

// SAFETY: the signatures are those of EGL 1.5.
static EGL: LazyLock<Option<Egl>> = LazyLock::new(|| unsafe { Egl::load(library("libEGL.so.1")?) });

/// Makes a context like `shared`, and in its share group, current without a surface. If `shared`
/// is zero, it is one of OpenGL ES in a new group.
pub fn join(display: usize, shared: usize) -> Option<usize> {
    let egl = EGL.as_ref()?;
    let (mut api, mut config_id, mut config) = (OPENGL_ES_API, 0, 0);
    // SAFETY: the lists are closed, and each output has room for one value.
    unsafe {
        if shared != 0 {
            if (egl.eglQueryContext)(display, shared, CONTEXT_CLIENT_TYPE, &mut api) == 0 {
                return None;
            }
            (egl.eglQueryContext)(display, shared, CONFIG_ID, &mut config_id);
        }
        if config_id != 0 {
            let wanted = [CONFIG_ID, config_id, NONE];
            (egl.eglChooseConfig)(display, wanted.as_ptr(), &mut config, 1, &mut 0);
        }
        (egl.eglBindAPI)(api);
        let context = (egl.eglCreateContext)(
            display,
            config,
            shared,
            [CONTEXT_MAJOR_VERSION, 3, NONE].as_ptr(),
        );
        if context != 0 && (egl.eglMakeCurrent)(display, 0, 0, context) != 0 {
            return Some(context);
        }
        leave(display, context);
        None
    }
}

pub fn leave(display: usize, context: usize) {
    if let Some(egl) = &*EGL {
        // SAFETY: the context is ours, or zero.
        unsafe {
            (egl.eglReleaseThread)();
            (egl.eglDestroyContext)(display, context);
        }
    }
}

pub fn address_of(name: &CStr) -> *const c_void {
    let find: Option<GetProcAddress> = EGL.as_ref().map(|egl| egl.eglGetProcAddress);
    // SAFETY: the name is a C string.
    find.map_or(null(), |find| unsafe { find(name.as_ptr()) })
}

pub fn has_current() -> bool {
    // SAFETY: a query without arguments.
    EGL.as_ref().is_some_and(|egl| unsafe { (egl.eglGetCurrentContext)() } != 0)
}

pub fn is_display(display: usize) -> bool {
    // SAFETY: EGL judges the display. Without one, it would answer for the library.
    let answers = |egl: &Egl| !unsafe { (egl.eglQueryString)(display, VERSION) }.is_null();
    display != 0 && EGL.as_ref().is_some_and(answers)
}

/// EGL has no query for an image, and Mesa's software renderer crashes on a bad one. Where Mesa's
/// function to export an image is there, it is asked to export nothing. Elsewhere GL is the judge.
pub fn may_be_image(display: usize, image: usize) -> bool {
    type Export = unsafe extern "C" fn(usize, usize, *mut i32, *mut i32, *mut i32) -> u32;
    // SAFETY: EGL judges both handles, and the function's outputs are optional.
    EGL.as_ref().is_some_and(|egl| unsafe {
        let names = (egl.eglQueryString)(display, EXTENSIONS);
        if names.is_null()
            || !CStr::from_ptr(names).to_string_lossy().contains("EGL_MESA_drm_image")
        {
            return true;
        }
        let export: Export = std::mem::transmute(address_of(c"eglExportDRMImageMESA"));
        export(display, image, null_mut(), null_mut(), null_mut());
        (egl.eglGetError)() != BAD_PARAMETER
    })
}

pub fn is_fence(display: usize, sync: usize) -> bool {
    let mut sync_type = 0;
    // SAFETY: the output has room for one value.
    EGL.as_ref()
        .map(|egl| unsafe { (egl.eglGetSyncAttrib)(display, sync, SYNC_TYPE, &mut sync_type) });
    sync_type == SYNC_FENCE as isize
}

/// Waits for as long as it takes. False if the sync object is not valid.
pub fn wait(display: usize, sync: usize) -> bool {
    // SAFETY: EGL judges both handles.
    let outcome = |egl: &Egl| unsafe { (egl.eglClientWaitSync)(display, sync, 0, u64::MAX) };
    EGL.as_ref().map(outcome) == Some(CONDITION_SATISFIED)
}
