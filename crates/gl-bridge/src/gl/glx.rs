//! GLX, loaded at run time.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null;
use std::sync::LazyLock;

use parking_lot::Mutex;

use super::{GetProcAddress, functions, library};

const SCREEN: i32 = 0x800C;
const CONTEXT_MAJOR_VERSION: i32 = 0x2091;
const DRAWABLE_TYPE: i32 = 0x8010;
const FBCONFIG_ID: i32 = 0x8013;

type ErrorHandler = Option<extern "C" fn(usize, usize) -> i32>;

functions! {
    struct Glx {
        glXGetProcAddressARB(*const c_char) -> *const c_void;
        glXQueryContext(usize, usize, i32, *mut i32) -> i32;
        glXChooseFBConfig(usize, i32, *const i32, *mut i32) -> *mut usize;
        glXCreateContextAttribsARB(usize, usize, usize, i32, *const i32) -> usize;
        glXMakeContextCurrent(usize, usize, usize, usize) -> i32;
        glXGetCurrentContext() -> usize;
        glXDestroyContext(usize, usize);
        // Xlib's, on which the library depends.
        XSetErrorHandler(ErrorHandler) -> ErrorHandler;
        XSync(usize, i32) -> i32;
        XFree(*mut usize) -> i32;
    }
}

// SAFETY: the signatures are those of GLX 1.4 and Xlib.
static GLX: LazyLock<Option<Glx>> = LazyLock::new(|| unsafe { Glx::load(library("libGL.so.1")?) });

/// Makes a context in the share group of `shared` current, without a drawable.
pub fn join(display: usize, shared: usize) -> Option<usize> {
    extern "C" fn ignore(_display: usize, _error: usize) -> i32 {
        0
    }
    // The handler is the whole process's.
    static HANDLER: Mutex<()> = Mutex::new(());
    let (glx, _handler) = (GLX.as_ref()?, HANDLER.lock());
    // SAFETY: the application's display.
    unsafe {
        // By default a bad context ends the program. Earlier errors still go to the application.
        (glx.XSync)(display, 0);
        let before = (glx.XSetErrorHandler)(Some(ignore));
        let context = create(glx, display, shared);
        (glx.XSync)(display, 0);
        (glx.XSetErrorHandler)(before);
        context
    }
}

unsafe fn create(glx: &Glx, display: usize, shared: usize) -> Option<usize> {
    let mut screen = -1;
    let mut config_id = 0;
    // SAFETY: GLX judges the context, the lists are closed, and the outputs have room.
    unsafe {
        (glx.glXQueryContext)(display, shared, SCREEN, &mut screen);
        if screen < 0 {
            return None;
        }
        (glx.glXQueryContext)(display, shared, FBCONFIG_ID, &mut config_id);
        // A context that was made from a visual may have no configuration; then any will do.
        // Mesa looks only among those for windows, even by ID, unless it is told otherwise.
        let by_id = [FBCONFIG_ID, config_id, DRAWABLE_TYPE, 0, 0];
        let wanted = if config_id > 0 { by_id } else { [0; 5] };
        let configs = (glx.glXChooseFBConfig)(display, screen, wanted.as_ptr(), &mut 0);
        let config = *configs.as_ref()?;
        (glx.XFree)(configs);
        let version = [CONTEXT_MAJOR_VERSION, 3, 0];
        let context =
            (glx.glXCreateContextAttribsARB)(display, config, shared, 1, version.as_ptr());
        if context != 0 && (glx.glXMakeContextCurrent)(display, 0, 0, context) == 0 {
            (glx.glXDestroyContext)(display, context);
            return None;
        }
        (context != 0).then_some(context)
    }
}

pub fn leave(display: usize, context: usize) {
    if let Some(glx) = &*GLX {
        // SAFETY: the context is ours, and the application may not close its display before this.
        unsafe {
            (glx.glXMakeContextCurrent)(display, 0, 0, 0);
            (glx.glXDestroyContext)(display, context);
        }
    }
}

pub fn address_of(name: &CStr) -> *const c_void {
    let find: Option<GetProcAddress> = GLX.as_ref().map(|glx| glx.glXGetProcAddressARB);
    // SAFETY: the name is a C string.
    find.map_or(null(), |find| unsafe { find(name.as_ptr()) })
}

pub fn has_current() -> bool {
    // SAFETY: a query without arguments.
    GLX.as_ref().is_some_and(|glx| unsafe { (glx.glXGetCurrentContext)() } != 0)
}
