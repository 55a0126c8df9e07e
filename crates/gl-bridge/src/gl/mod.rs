//! The bridge's own GL contexts, each current on a thread of its own.

mod copy;
mod draw;
pub mod egl;
mod glx;
mod object;
mod wgl;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::ops::Deref;
use std::sync::mpsc;
use std::thread::JoinHandle;

use bridge_core::ffi::{Result, require};
use cl::sys::{CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES};
use glow::HasContext;

pub use copy::allocate;
pub use object::{Layout, Object, image_type, is_multisample};

/// Declares a structure of C functions, which `load` finds by the names of its fields.
macro_rules! functions {
    (struct $name:ident { $($function:ident($($argument:ty),*) $(-> $result:ty)?;)* }) => {
        #[allow(non_snake_case)]
        struct $name {
            $($function: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl $name {
            /// `find` gives the address of the function of that name, or null.
            unsafe fn load(find: impl Fn(&std::ffi::CStr) -> *const std::ffi::c_void) -> Option<Self> {
                Some(Self {$($function: {
                    let name = concat!(stringify!($function), "\0").as_bytes();
                    let address = find(std::ffi::CStr::from_bytes_with_nul(name).ok()?);
                    type Function = Option<unsafe extern "C" fn($($argument),*) $(-> $result)?>;
                    // SAFETY: the caller's promise.
                    unsafe { std::mem::transmute::<*const std::ffi::c_void, Function>(address) }?
                },)*})
            }
        }
    };
}
use functions;

/// Loads a library for good, and gives what finds its symbols.
fn library(name: &str) -> Option<impl Fn(&CStr) -> *const c_void> {
    // SAFETY: a library of the system's GL.
    let library = Box::leak(Box::new(unsafe { libloading::Library::new(name) }.ok()?));
    // SAFETY: any symbol has an address.
    let find = |name: &CStr| unsafe { library.get::<*const c_void>(name.to_bytes_with_nul()) };
    Some(move |name: &CStr| find(name).map_or(std::ptr::null(), |symbol| *symbol))
}

functions! {
    struct Further {
        glGetTexLevelParameteriv(u32, i32, u32, *mut i32);
        glGetBufferParameteri64v(u32, u32, *mut i64);
        glTexSubImage1D(u32, i32, i32, i32, u32, u32, *const u8);
        glCopyImageSubData(u32, u32, i32, i32, i32, i32, u32, u32, i32, i32, i32, i32, i32, i32, i32);
        glClientWaitSync(usize, u32, u64) -> u32;
    }
}

/// A GL context and its display, as addresses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    /// With a context of zero, a new share group.
    Egl {
        display: usize,
        context: usize,
    },
    Glx {
        display: usize,
        context: usize,
    },
    Wgl {
        hdc: usize,
        context: usize,
    },
}

impl Binding {
    /// Makes a context in this one's share group current on this thread.
    fn join(self) -> Option<Binding> {
        Some(match self {
            Self::Egl { display, context } => {
                Self::Egl { display, context: egl::join(display, context)? }
            }
            Self::Glx { display, context } => {
                Self::Glx { display, context: glx::join(display, context)? }
            }
            Self::Wgl { hdc, context } => Self::Wgl { hdc, context: wgl::join(hdc, context)? },
        })
    }

    /// Destroys a context that [`Self::join`] gave.
    fn leave(self) {
        match self {
            Self::Egl { display, context } => egl::leave(display, context),
            Self::Glx { display, context } => glx::leave(display, context),
            Self::Wgl { context, .. } => wgl::leave(context),
        }
    }

    fn address_of(self, name: &CStr) -> *const c_void {
        match self {
            Self::Egl { .. } => egl::address_of(name),
            Self::Glx { .. } => glx::address_of(name),
            Self::Wgl { .. } => wgl::address_of(name),
        }
    }

    /// Calls a function without arguments, such as `glFinish`, if this thread has a current context
    /// of the same binding API. Says whether it has.
    pub fn call_if_current(self, name: &CStr) -> bool {
        let is_current = match self {
            Self::Egl { .. } => egl::has_current(),
            Self::Glx { .. } => glx::has_current(),
            Self::Wgl { .. } => wgl::has_current(),
        };
        if is_current {
            // SAFETY: every version of GL has the function.
            unsafe {
                std::mem::transmute::<*const c_void, extern "C" fn()>(self.address_of(name))()
            };
        }
        is_current
    }
}

functions! {
    struct OfEgl {
        glEGLImageTargetRenderbufferStorageOES(u32, usize);
    }
}

functions! {
    struct OfDesktop {
        glClampColor(u32, u32);
    }
}

type GetProcAddress = unsafe extern "C" fn(*const c_char) -> *const c_void;

/// The functions of the context that is current on this thread.
pub struct Gl {
    functions: glow::Context,
    further: Further,
    /// By the text of their fragment shaders.
    programs: RefCell<BTreeMap<String, glow::Program>>,
}

impl Deref for Gl {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.functions
    }
}

impl Gl {
    /// `own` must be current on this thread.
    unsafe fn load(own: Binding) -> Option<Gl> {
        let find = |name: &CStr| own.address_of(name);
        // SAFETY: the functions are those of the current context.
        unsafe {
            let (functions, further) =
                (glow::Context::from_loader_function_cstr(find), Further::load(find)?);
            let gl = Gl { functions, further, programs: RefCell::default() };
            // These versions can query a buffer texture, and copy bits between images.
            let needed = if gl.is_es() { (3, 2) } else { (4, 3) };
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            if !gl.is_es() {
                // A compatibility profile would draw negative values of signed formats as zero. A
                // core profile does not, and only sets its error flag here.
                const CLAMP_FRAGMENT_COLOR: u32 = 0x891B;
                (OfDesktop::load(find)?.glClampColor)(CLAMP_FRAGMENT_COLOR, 0);
                gl.get_error();
            }
            ((gl.version().major, gl.version().minor) >= needed).then_some(gl)
        }
    }

    fn is_es(&self) -> bool {
        self.version().is_embedded
    }

    /// Fails with `code` if GL has had an error since the last check.
    fn check(&self, code: i32) -> Result<()> {
        // SAFETY: the context is current.
        require(unsafe { self.get_error() } == glow::NO_ERROR, code)
    }

    /// Waits for a fence for that many nanoseconds, and says whether it is signalled.
    pub fn wait(&self, sync: usize, timeout: u64) -> Result<bool> {
        // SAFETY: GL judges the name.
        match unsafe { (self.further.glClientWaitSync)(sync, 0, timeout) } {
            glow::WAIT_FAILED => Err(cl::sys::CL_INVALID_GL_OBJECT),
            outcome => Ok(outcome != glow::TIMEOUT_EXPIRED),
        }
    }
}

type Job = Box<dyn FnOnce(&Gl) + Send>;

/// A thread that does jobs with a GL context. The window system is used only while the caller of
/// [`Self::start`] or `drop` waits, since an X display may not be safe for threads.
pub struct GlThread {
    /// The thread's own context.
    pub binding: Binding,
    running: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
}

impl GlThread {
    /// Starts a thread whose context is in the share group of `shared`.
    pub fn start(shared: Binding) -> Result<GlThread> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (started, outcome) = mpsc::channel::<Binding>();
        let serve = move || {
            let Some(own) = shared.join() else { return };
            // SAFETY: the context is current.
            if let Some(gl) = unsafe { Gl::load(own) } {
                let _ = started.send(own);
                for job in queue {
                    job(&gl);
                    // The next job must not find this one's error.
                    let _ = gl.check(CL_OUT_OF_RESOURCES);
                }
            }
            own.leave();
        };
        let thread = std::thread::Builder::new().spawn(serve).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        let binding = outcome.recv().map_err(|_| CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR)?;
        Ok(GlThread { binding, running: Some((jobs, thread)) })
    }

    pub fn send(&self, job: impl FnOnce(&Gl) + Send + 'static) -> Result<()> {
        let (jobs, _) = self.running.as_ref().expect("only `drop` takes it");
        jobs.send(Box::new(job)).map_err(|_| CL_OUT_OF_RESOURCES)
    }

    /// Does a job, and waits for it.
    pub fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Gl) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, outcome) = mpsc::channel();
        self.send(move |gl| drop(done.send(job(gl))))?;
        outcome.recv().unwrap_or(Err(CL_OUT_OF_RESOURCES))
    }
}

impl Drop for GlThread {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
