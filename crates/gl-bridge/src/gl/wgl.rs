//! WGL, loaded at run time.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null;
use std::sync::LazyLock;

use super::{functions, library};

const LIBRARY: &str = "opengl32.dll";

functions! {
    struct Wgl {
        wglGetProcAddress(*const c_char) -> *const c_void;
        wglCreateContext(usize) -> usize;
        wglShareLists(usize, usize) -> i32;
        wglMakeCurrent(usize, usize) -> i32;
        wglGetCurrentContext() -> usize;
        wglDeleteContext(usize) -> i32;
    }
}

// SAFETY: the signatures are those of WGL.
static WGL: LazyLock<Option<Wgl>> = LazyLock::new(|| unsafe { Wgl::load(library(LIBRARY)?) });

/// Makes a context in the share group of `shared` current, on the application's device context.
pub fn join(hdc: usize, shared: usize) -> Option<usize> {
    let wgl = WGL.as_ref()?;
    // SAFETY: WGL judges the handles.
    unsafe {
        let context = (wgl.wglCreateContext)(hdc);
        if (wgl.wglShareLists)(shared, context) != 0 && (wgl.wglMakeCurrent)(hdc, context) != 0 {
            return Some(context);
        }
        leave(context);
        None
    }
}

pub fn leave(context: usize) {
    if let Some(wgl) = &*WGL {
        // SAFETY: the context is ours, or zero.
        unsafe {
            (wgl.wglMakeCurrent)(0, 0);
            (wgl.wglDeleteContext)(context);
        }
    }
}

/// The library exports the functions of OpenGL 1.1, and the current context gives the others.
pub fn address_of(name: &CStr) -> *const c_void {
    let exported = library(LIBRARY).map_or(null(), |find| find(name));
    match &*WGL {
        // SAFETY: the name is a C string.
        Some(wgl) if exported.is_null() => unsafe { (wgl.wglGetProcAddress)(name.as_ptr()) },
        _ => exported,
    }
}

pub fn has_current() -> bool {
    // SAFETY: a query without arguments.
    WGL.as_ref().is_some_and(|wgl| unsafe { (wgl.wglGetCurrentContext)() } != 0)
}
