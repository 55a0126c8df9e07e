//! An OpenGL context, and the OpenCL context that goes with it.

use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

use fixtures::Site;
use fixtures::exchange::{Bits, Exchange, LazyProgram, noise};
use fixtures::once::{Kept, once};
use harness::cl::arg::{Pointer, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, GlFunctions, Host, Queue, named, trace};
use harness::{Result, Stop, Test};

use crate::description::{Description, TEXTURE_2D};
use crate::format::RGBA8;
use crate::native::{Api, Binding, EglImage, GlContext, Place, Resource};
use crate::values::Programs;
use crate::wrapped::{EglWrapping, KERNEL_READ_ONLY};

/// Names a pair of contexts where the objects cannot go, as between the steps of an error case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Setting {
    pub api: Api,
    pub binding: Binding,
    /// Whether the OpenCL context is made from the OpenGL context. EGL images need no such context.
    pub shares: bool,
}

impl Setting {
    pub fn sharing(api: Api) -> Vec<Setting> {
        api.bindings().iter().map(|&binding| Setting { api, binding, shares: true }).collect()
    }

    pub fn plain(api: Api) -> Setting {
        Setting { api, binding: Binding::Egl, shares: false }
    }

    /// The name of a variant.
    pub fn variant(self, name: impl Display) -> String {
        format!("{}-{name}", self.binding.name())
    }
}

/// What a worker keeps of a setting.
#[derive(Clone)]
struct Contexts {
    gl: Rc<GlContext>,
    site: Site,
    functions: GlFunctions,
    program: LazyProgram,
    value_programs: Programs,
}

/// Or the reason why there are none.
type Found = std::result::Result<Contexts, String>;

thread_local! {
    static CONTEXTS: Kept<Setting, Found> = Kept::default();
}

#[derive(Clone)]
pub struct Interop<'a> {
    pub t: &'a Test<'a>,
    pub setting: Setting,
    pub gl: Rc<GlContext>,
    pub functions: GlFunctions,
    pub exchange: Exchange<'a>,
    pub value_programs: Programs,
    /// How many contents the variant under way has drawn.
    draws: Rc<Cell<u64>>,
}

/// Runs `body` in each setting that this machine has. Skips if it has none.
pub fn each_interop<'a>(
    t: &'a Test<'a>,
    settings: &[Setting],
    body: impl Fn(&Interop<'a>) -> Result,
) -> Result {
    let is_wanted =
        |it: &&Setting| t.wanted_variant().is_none_or(|v| v.starts_with(&it.variant("")));
    let (mut reasons, mut has_run) = (Vec::new(), false);
    for setting in settings.iter().filter(is_wanted) {
        match Interop::open(t, *setting) {
            Err(Stop::Skip(reason)) => reasons.push(reason),
            opened => {
                has_run = true;
                opened.and_then(|it| body(&it)).or_else(|stop| t.go_on_after(stop))?;
            }
        }
    }
    if has_run || reasons.is_empty() { Ok(()) } else { Err(Stop::Skip(reasons.join("; "))) }
}

impl<'a> Interop<'a> {
    /// With the worker's contexts. Makes that of OpenGL current.
    pub fn open(t: &'a Test<'a>, setting: Setting) -> Result<Self> {
        let Contexts { gl, site, functions, program, value_programs } =
            once(&CONTEXTS, setting, || Contexts::find(t, setting))?.map_err(Stop::Skip)?;
        let exchange = Exchange { t, site, program };
        let interop =
            Interop { t, setting, gl, functions, exchange, value_programs, draws: Rc::default() };
        interop.tidy().map(|()| interop)
    }

    fn tidy(&self) -> Result {
        self.gl.make_current()?;
        Ok(self.gl.delete_garbage()?)
    }

    /// The same with another OpenCL context.
    pub fn with_context(&self, context: Context) -> Result<Self> {
        let exchange = Exchange::new(self.t, Site::new(context, self.t.device)?);
        Ok(Interop { exchange, value_programs: Programs::default(), ..self.clone() })
    }

    pub fn with_new_queue(&self) -> Result<Self> {
        Ok(Interop { exchange: self.exchange.with_new_queue()?, ..self.clone() })
    }

    pub fn context(&self) -> &Context {
        self.exchange.site.context()
    }

    pub fn queue(&self) -> &Queue {
        self.exchange.queue()
    }

    /// Those that make a context which shares.
    pub fn properties(&self) -> Result<Properties> {
        properties(self.t, &self.gl, self.gl.handle.clone())
    }

    pub fn variant(&self, name: impl Display, body: impl FnOnce() -> Result) -> Result {
        self.t.variant(self.setting.variant(name), || {
            self.draws.set(0);
            self.tidy()?;
            body()
        })
    }

    /// Contents that differ from all earlier ones.
    pub fn noise(&self, bytes: usize, bits: Bits) -> Host<u8> {
        let stream = self.draws.replace(self.draws.get() + 1);
        noise(bytes, self.t.rng(stream).u64(..), bits)
    }
}

/// With `handle` for the OpenGL context, and the display of `gl`.
pub fn properties(t: &Test<'_>, gl: &GlContext, handle: Pointer) -> Result<Properties> {
    let platform = Pointer::of(&t.device.platform()?);
    let pairs = [
        (named!(CL_CONTEXT_PLATFORM), platform),
        (named!(CL_GL_CONTEXT_KHR), handle),
        (gl.binding().property(), gl.display()),
    ];
    let add =
        |list: Properties, (name, value): (_, Pointer)| list.with(name, value.0 as isize, &value.1);
    Ok(pairs.into_iter().fold(Properties::default(), add))
}

impl Contexts {
    /// A machine may have several implementations of OpenGL, and a device need not go with each.
    fn find(t: &Test<'_>, setting: Setting) -> Result<Found> {
        let functions = GlFunctions::of(t.device)?;
        let mut reasons: Vec<String> = Vec::new();
        for place in setting.binding.places() {
            match Contexts::at(t, setting, place, functions) {
                Err(Stop::Skip(reason)) if reasons.contains(&reason) => {}
                Err(Stop::Skip(reason)) => reasons.push(reason),
                made => return made.map(Ok),
            }
        }
        let (api, binding) = (setting.api.title(), setting.binding.name().to_uppercase());
        Ok(Err(format!("{binding} has no context of {api} for the device: {}", reasons.join(", "))))
    }

    fn at(
        t: &Test<'_>,
        setting: Setting,
        place: Place,
        functions: GlFunctions,
    ) -> Result<Contexts> {
        let make = || -> Result<(Rc<GlContext>, Context)> {
            let gl =
                GlContext::open(setting.api, place).map_err(|it| Stop::Skip(it.to_string()))?;
            let context = match setting.shares {
                true => sharing_context(t, &gl)?,
                false => Context::plain(t.device)?,
            };
            Ok((gl, context))
        };
        // A reproducer gives up at a failed call, so it gets only a place that has worked.
        GlContext::release_current()?;
        let tried = trace::paused(|| -> Result<(Rc<GlContext>, Context)> {
            let (gl, context) = make()?;
            (!setting.shares).then(|| takes_egl_images(t, &gl, functions)).transpose()?;
            Ok((gl, context))
        });
        trace::paused(GlContext::release_current)?;
        let (gl, context) = match tried? {
            tried if trace::is_recording() => {
                trace::paused(|| drop(tried));
                make()?
            }
            tried => tried,
        };
        let (site, (program, value_programs)) = (Site::new(context, t.device)?, Default::default());
        Ok(Contexts { gl, site, functions, program, value_programs })
    }
}

/// Whether the code of a refusal is right is for `extension.has_context` to judge.
fn sharing_context(t: &Test<'_>, gl: &GlContext) -> Result<Context> {
    match Context::new(t.device, &properties(t, gl, gl.handle.clone())?) {
        Err(error) if error.code().is_some() => {
            Err(Stop::Skip(format!("with {}, {error}", GlContext::renderer()?)))
        }
        made => Ok(made?),
    }
}

/// Any other error is left for a case to meet, and to report.
fn takes_egl_images(t: &Test<'_>, gl: &Rc<GlContext>, functions: GlFunctions) -> Result {
    const INCOMPATIBLE: [cl_int; 3] =
        [cl_egl::CL_INVALID_EGL_OBJECT_KHR, CL_INVALID_VALUE, CL_IMAGE_FORMAT_NOT_SUPPORTED];
    let texture = Resource::new(gl, Description::small(TEXTURE_2D, RGBA8))?;
    let image = EglImage::new(&texture, texture.description.parts()[0])?;
    match EglWrapping::new(t.context, &image, KERNEL_READ_ONLY).make(&functions) {
        Err(error) if error.code().is_some_and(|code| INCOMPATIBLE.contains(&code)) => {
            Err(Stop::Skip(format!("with {}, {error}", GlContext::renderer()?)))
        }
        _ => Ok(()),
    }
}
