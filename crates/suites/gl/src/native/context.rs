//! Contexts of OpenGL, through each window system, with no visible window.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::fmt;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use harness::cl::arg::{Bytes, Named, Null, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{named, trace};

use super::call::{
    self, Attributes, Called, Constant, EGL, EGL_FINDER, Failure, GLX, WGL, gl, written,
};
use super::functions::*;
use super::resource::Garbage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    Gl,
    Gles,
}

impl Api {
    pub fn group(self) -> &'static str {
        if self == Api::Gl { "gl" } else { "gles" }
    }

    pub fn title(self) -> &'static str {
        if self == Api::Gl { "OpenGL" } else { "OpenGL ES" }
    }

    /// The specification names only EGL for OpenGL ES.
    pub fn bindings(self) -> &'static [Binding] {
        if self == Api::Gl { &[Binding::Egl, Binding::Glx, Binding::Wgl] } else { &[Binding::Egl] }
    }
}

/// The API that binds OpenGL to a window system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Egl,
    Glx,
    Wgl,
}

impl Binding {
    pub fn name(self) -> &'static str {
        match self {
            Binding::Egl => "egl",
            Binding::Glx => "glx",
            Binding::Wgl => "wgl",
        }
    }

    /// The context property for its display.
    pub fn property(self) -> Named<cl_context_properties> {
        match self {
            Binding::Egl => named!(CL_EGL_DISPLAY_KHR),
            Binding::Glx => named!(CL_GLX_DISPLAY_KHR),
            Binding::Wgl => named!(CL_WGL_HDC_KHR),
        }
    }

    /// Where a context may be had, in the order in which to try.
    pub fn places(self) -> Vec<Place> {
        match self {
            Binding::Egl => {
                // SAFETY: only the count is asked for.
                let ask =
                    || written("count", |count| unsafe { eglQueryDevicesEXT(0, Null, count) });
                let count = trace::paused(ask).map_or(0, |count| count.0 as usize);
                let devices = (0..count.min(MOST_DEVICES)).map(Place::EglDevice);
                devices.chain([Place::EglSurfaceless, Place::EglDefault]).collect()
            }
            Binding::Glx => vec![Place::Glx],
            Binding::Wgl => vec![Place::Wgl],
        }
    }
}

const MOST_DEVICES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    EglDevice(usize),
    EglSurfaceless,
    EglDefault,
    Glx,
    Wgl,
}

/// One word, which goes after the window system in a variant.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::EglDevice(index) => write!(f, "device{index}"),
            Place::EglSurfaceless => f.write_str("surfaceless"),
            Place::EglDefault | Place::Glx | Place::Wgl => f.write_str("default"),
        }
    }
}

/// What the contexts of one share group have in common.
struct Display {
    api: Api,
    binding: Binding,
    handle: Pointer,
    config: Pointer,
    /// GLX alone needs one.
    drawable: Spelled<usize>,
}

/// It is never destroyed, since OpenCL contexts depend on it.
pub struct GlContext {
    display: Rc<Display>,
    pub handle: Pointer,
    /// By the text of their fragment shader.
    pub(super) programs: RefCell<HashMap<String, Spelled<u32>>>,
    pub(super) garbage: RefCell<Vec<Garbage>>,
}

thread_local! {
    static CURRENT: ManuallyDrop<RefCell<Option<Rc<GlContext>>>> = ManuallyDrop::default();
}

impl GlContext {
    /// Leaves it current.
    pub fn open(api: Api, place: Place) -> Called<Rc<GlContext>> {
        trace::declaration(call::C);
        GlContext::release_current()?;
        // SAFETY: each call gets what the calls before it gave.
        let display = unsafe {
            match place {
                Place::Glx => glx_display(),
                Place::Wgl => wgl_display(),
                _ => egl_display(api, place),
            }
        }?;
        GlContext::new(Rc::new(display), Pointer::null())
    }

    /// Another context of the same share group. Leaves it current.
    pub fn sibling(&self) -> Called<Rc<GlContext>> {
        GlContext::new(self.display.clone(), self.handle.clone())
    }

    fn new(display: Rc<Display>, share: Pointer) -> Called<Rc<GlContext>> {
        let (handle, config) = (display.handle.clone(), display.config.clone());
        // SAFETY: the handles are valid, and the list has its end.
        let handle = unsafe {
            match display.binding {
                Binding::Egl => {
                    bind_api(display.api)?;
                    let minor = if display.api == Api::Gl { 3 } else { 0 };
                    let version = [
                        (gl!(EGL_CONTEXT_MAJOR_VERSION = 0x3098), 3),
                        (gl!(EGL_CONTEXT_MINOR_VERSION = 0x30FB), minor),
                    ];
                    eglCreateContext(handle, config, share, &Attributes::new(&version, EGL_NONE))?
                }
                Binding::Glx => {
                    glXCreateNewContext(handle, config, gl!(GLX_RGBA_TYPE = 0x8014), share, 1)?
                }
                Binding::Wgl => {
                    let made = wglCreateContext(handle)?;
                    (!share.0.is_null()).then(|| wglShareLists(share, made.clone())).transpose()?;
                    made
                }
            }
        };
        let (programs, garbage) = Default::default();
        let context = Rc::new(GlContext { display, handle, programs, garbage });
        context.make_current()?;
        // SAFETY: a context is current. Its framebuffer and vertex array stay bound.
        unsafe {
            glPixelStorei(gl!(PACK_ALIGNMENT), 1)?;
            glPixelStorei(gl!(UNPACK_ALIGNMENT), 1)?;
            glDisable(gl!(DITHER))?;
            if context.api() == Api::Gl {
                // Fetching decodes sRGB, so drawing must encode it, as OpenGL ES always does.
                glEnable(gl!(FRAMEBUFFER_SRGB))?;
            }
            if context.binding() != Binding::Egl {
                // These give a compatibility profile, which would draw negative values as zero.
                glClampColor(gl!(GL_CLAMP_FRAGMENT_COLOR = 0x891B), 0)?;
            }
            glEnable(gl!(DEPTH_TEST))?;
            glDepthFunc(gl!(ALWAYS))?;
            let framebuffer = written("framebuffer", |name| glGenFramebuffers(1, name))?;
            glBindFramebuffer(gl!(FRAMEBUFFER), framebuffer)?;
            glBindVertexArray(written("vertex_array", |name| glGenVertexArrays(1, name))?)?;
        }
        Ok(context)
    }

    pub fn api(&self) -> Api {
        self.display.api
    }

    pub fn binding(&self) -> Binding {
        self.display.binding
    }

    pub fn display(&self) -> Pointer {
        self.display.handle.clone()
    }

    pub fn make_current(self: &Rc<Self>) -> Called {
        if CURRENT.with(|it| it.borrow().as_ref().is_some_and(|it| Rc::ptr_eq(it, self))) {
            return Ok(());
        }
        // A thread may not have contexts of two window systems at once.
        GlContext::release_current()?;
        self.switch_to(self.handle.clone(), self.display.drawable.clone())?;
        CURRENT.with(|current| current.replace(Some(self.clone())));
        match self.binding() {
            Binding::Egl => call::find_functions_with(EGL, EGL_FINDER),
            Binding::Glx => call::find_functions_with(GLX, "glXGetProcAddressARB"),
            Binding::Wgl => call::find_functions_with(WGL, "wglGetProcAddress"),
        }
        Ok(())
    }

    pub fn release_current() -> Called {
        let Some(current) = CURRENT.with(|current| current.take()) else { return Ok(()) };
        current.switch_to(Pointer::null(), no_drawable())
    }

    fn switch_to(&self, context: Pointer, drawable: Spelled<usize>) -> Called {
        // SAFETY: the handles are valid or null.
        unsafe {
            match self.binding() {
                Binding::Egl => {
                    bind_api(self.api())?;
                    eglMakeCurrent(self.display(), Null, Null, context).map(drop)
                }
                Binding::Glx => glXMakeCurrent(self.display(), drawable, context).map(drop),
                Binding::Wgl => wglMakeCurrent(self.display(), context).map(drop),
            }
        }
    }

    /// Of the current context, as are the functions below.
    pub fn renderer() -> Called<String> {
        // SAFETY: it gives a string that lasts.
        let ask = || unsafe { Ok(CStr::from_ptr(glGetString(gl!(RENDERER))?.0.cast())) };
        Ok(trace::paused(ask)?.to_string_lossy().into())
    }

    pub fn limit(query: Constant) -> Called<usize> {
        // SAFETY: every limit is one number.
        let ask = || written("limit", |value| unsafe { glGetIntegerv(query, value) });
        Ok(trace::paused(ask)?.0 as usize)
    }

    pub fn finish() -> Called {
        // SAFETY: it takes nothing.
        unsafe { glFinish() }
    }
}

pub const EGL_NONE: Constant = gl!(EGL_NONE = 0x3038);
const GLX_END: Constant = gl!(None = 0);

fn no_drawable() -> Spelled<usize> {
    Spelled(0, "0".into())
}

fn bind_api(api: Api) -> Called {
    let api = match api {
        Api::Gl => gl!(EGL_OPENGL_API = 0x30A2),
        Api::Gles => gl!(EGL_OPENGL_ES_API = 0x30A0),
    };
    // SAFETY: it takes a number.
    unsafe { eglBindAPI(api) }.map(drop)
}

unsafe fn egl_display(api: Api, place: Place) -> Called<Display> {
    const OPENGL_BIT: i32 = 0x8;
    const OPENGL_ES3_BIT: i32 = 0x40;
    call::find_functions_with(EGL, EGL_FINDER);
    // SAFETY: each list has its end, and each array the room that is stated.
    unsafe {
        let handle = match place {
            Place::EglDevice(index) => {
                let mut devices: [*mut c_void; MOST_DEVICES] = Default::default();
                let array = trace::Variable::new("egl_devices");
                trace::statement(|| {
                    format!("void **{array} = calloc({MOST_DEVICES}, sizeof(void *));")
                });
                let room = Spelled(devices.as_mut_ptr(), array.to_string());
                written("count", |count| eglQueryDevicesEXT(MOST_DEVICES as i32, room, count))?;
                let device = Spelled(devices[index], format!("{array}[{index}]"));
                eglGetPlatformDisplayEXT(gl!(EGL_PLATFORM_DEVICE_EXT = 0x313F), device, Null)
            }
            Place::EglSurfaceless => {
                eglGetPlatformDisplayEXT(gl!(EGL_PLATFORM_SURFACELESS_MESA = 0x31DD), Null, Null)
            }
            _ => eglGetDisplay(Null),
        }?;
        eglInitialize(handle.clone(), Null, Null)?;
        let bit = if api == Api::Gl { OPENGL_BIT } else { OPENGL_ES3_BIT };
        let wanted =
            [(gl!(EGL_SURFACE_TYPE = 0x3033), 0), (gl!(EGL_RENDERABLE_TYPE = 0x3040), bit)];
        let wanted = Attributes::new(&wanted, EGL_NONE);
        let config = written("config", |config| {
            written("count", |count| eglChooseConfig(handle.clone(), &wanted, config, 1, count))
        })?;
        if config.0.is_null() {
            return Err(Failure::Refused("eglChooseConfig"));
        }
        Ok(Display { api, binding: Binding::Egl, handle, config, drawable: no_drawable() })
    }
}

unsafe fn glx_display() -> Called<Display> {
    const PBUFFER_BIT: i32 = 0x4;
    // SAFETY: each list has its end, and a list of configurations that is not null has one.
    unsafe {
        // The OpenCL driver may use the display on threads of its own.
        XInitThreads()?;
        let (handle, mut list) = (XOpenDisplay(Null)?, Pointer::null());
        written("count", |count| {
            let wanted =
                Attributes::new(&[(gl!(GLX_DRAWABLE_TYPE = 0x8010), PBUFFER_BIT)], GLX_END);
            glXChooseFBConfig(handle.clone(), 0, &wanted, count).map(|found| list = found)
        })?;
        let config = Spelled(*list.0.cast::<*mut c_void>(), format!("*(void **){}", list.1));
        let size = [(gl!(GLX_PBUFFER_WIDTH = 0x8041), 1), (gl!(GLX_PBUFFER_HEIGHT = 0x8040), 1)];
        let drawable =
            glXCreatePbuffer(handle.clone(), config.clone(), &Attributes::new(&size, GLX_END))?;
        Ok(Display { api: Api::Gl, binding: Binding::Glx, handle, config, drawable })
    }
}

unsafe fn wgl_display() -> Called<Display> {
    /// A `PIXELFORMATDESCRIPTOR` of version 1, for OpenGL in a window, with 32 bits of RGBA.
    const DESCRIPTOR: [u32; 10] = [1 << 16 | 40, 0x24, 32 << 8, 0, 0, 0, 0, 0, 0, 0];
    let descriptor = || Bytes(bytemuck::bytes_of(&DESCRIPTOR));
    // Pixel formats come from this library, so it must be there first.
    call::Origin::Library(WGL).find("wglGetProcAddress")?;
    call::find_functions_with(WGL, "wglGetProcAddress");
    // SAFETY: the class is the system's, and the window is never shown.
    unsafe {
        let window = CreateWindowExA(0, c"STATIC", c"", 0, 0, 0, 1, 1, Null, Null, Null, Null)?;
        let handle = GetDC(window)?;
        let format = ChoosePixelFormat(handle.clone(), descriptor())?;
        SetPixelFormat(handle.clone(), format, descriptor())?;
        let (config, drawable) = (Pointer::null(), no_drawable());
        Ok(Display { api: Api::Gl, binding: Binding::Wgl, handle, config, drawable })
    }
}
