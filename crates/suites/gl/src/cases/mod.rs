//! The families of cases, and what they have in common.

mod context;
mod create_errors;
mod data;
mod depth_and_msaa;
mod egl_image;
mod enqueue_errors;
mod extension;
mod fence;
mod lifetime;
mod order;
mod queries;
mod rounds;

use fixtures::errors::{self, Call, Row, ValidCall};
use fixtures::exchange;
use harness::rules::prelude::*;
use harness::{Case, Effort, Requirement, Result, Test};

use crate::description::*;
use crate::format::RGBA8;
use crate::interop::{Interop, Setting, each_interop};
use crate::native::{Api, Binding};
use crate::shared::{self, Sharing};
use crate::wrapped::{KERNEL_READ_ONLY, Route};

const GL_SHARING: Requirement = Requirement::Extension("cl_khr_gl_sharing");
const GL_EVENT: Requirement = Requirement::Extension("cl_khr_gl_event");
const GL_DEPTH: Requirement = Requirement::Extension("cl_khr_gl_depth_images");
const GL_MSAA: Requirement = Requirement::Extension("cl_khr_gl_msaa_sharing");
const EGL_IMAGE: Requirement = Requirement::Extension("cl_khr_egl_image");
const EGL_EVENT: Requirement = Requirement::Extension("cl_khr_egl_event");

pub fn cases() -> Vec<Case> {
    let families: [fn(Api) -> Vec<Case>; 11] = [
        extension::cases,
        context::cases,
        data::cases,
        depth_and_msaa::cases,
        queries::cases,
        order::cases,
        fence::cases,
        lifetime::cases,
        egl_image::cases,
        create_errors::cases,
        enqueue_errors::cases,
    ];
    [Api::Gl, Api::Gles].into_iter().flat_map(|api| families.map(|of| of(api))).flatten().collect()
}

/// The contexts that a case runs in, and so the extension that it needs.
#[derive(Clone, Copy)]
enum Scope {
    /// Those that share, through every window system.
    Gl(Api),
    /// One that shares through this window system.
    Binding(Api, Binding),
    /// A plain context, with EGL images.
    EglImage(Api),
    /// What a device with fences of EGL has of the last two.
    EglEvent(Api),
}

impl Scope {
    fn api(self) -> Api {
        match self {
            Scope::Gl(api)
            | Scope::Binding(api, _)
            | Scope::EglImage(api)
            | Scope::EglEvent(api) => api,
        }
    }

    fn requirement(self) -> Requirement {
        match self {
            Scope::Gl(_) | Scope::Binding(..) => GL_SHARING,
            Scope::EglImage(_) => EGL_IMAGE,
            Scope::EglEvent(_) => EGL_EVENT,
        }
    }

    fn route(self) -> Route {
        if let Scope::EglImage(_) = self { Route::EglImage } else { Route::Gl }
    }

    fn each<'a>(self, t: &'a Test<'a>, body: impl Fn(&Interop<'a>) -> Result) -> Result {
        let settings = match self {
            Scope::Gl(api) => Setting::sharing(api),
            Scope::Binding(api, binding) => vec![Setting { api, binding, shares: true }],
            Scope::EglImage(api) => vec![Setting::plain(api)],
            Scope::EglEvent(api) => {
                vec![Setting { shares: t.has(GL_SHARING)?, ..Setting::plain(api) }]
            }
        };
        each_interop(t, &settings, body)
    }

    /// The case `GROUP.name`, whose family is the first word of `name`.
    #[track_caller]
    fn case(
        self,
        name: &str,
        rule: Rule,
        body: impl Fn(&Interop<'_>) -> Result + Send + Sync + 'static,
    ) -> Case {
        let case =
            Case::new(format!("{}.{name}", self.api().group()), rule, move |t| self.each(t, &body));
        // Cases take turns in one context, and so share one build of this.
        self.finish(case, name).program(exchange::program())
    }

    /// The case `GROUP.topic.ROW`, which changes each valid call in each setting.
    fn error_case<C: Call>(self, topic: &str, valid: &[Valid<C>], row: Row<C>) -> Case {
        let mut functions: Vec<&str> = valid.iter().map(|it| it.function).collect();
        functions.dedup();
        let valid = valid.to_vec();
        let find = move |t: &Test<'_>, try_row: &dyn Fn(&ValidCall<C>) -> Result| {
            self.each(t, |interop| {
                valid.iter().try_for_each(|it| try_row(&it.within(interop.setting)))
            })
        };
        let family = format!("{}.{topic}", self.api().group());
        self.finish(errors::error_case_finding(&family, &functions, find, row), topic)
    }

    fn finish(self, mut case: Case, name: &str) -> Case {
        let topic = name.split('.').next().expect("a name has a word");
        case.requires.insert(0, self.requirement());
        case.also(shared::RULES).family(format!("gl.{topic}"))
    }
}

/// A valid call, for any setting.
struct Valid<C> {
    function: &'static str,
    name: String,
    prepare: std::sync::Arc<Prepare<C>>,
}

type Prepare<C> = dyn Fn(&Interop<'_>) -> Result<C> + Send + Sync;

impl<C> Clone for Valid<C> {
    fn clone(&self) -> Self {
        Valid { function: self.function, name: self.name.clone(), prepare: self.prepare.clone() }
    }
}

impl<C: Call> Valid<C> {
    fn new(
        function: &'static str,
        name: impl Into<String>,
        prepare: impl Fn(&Interop<'_>) -> Result<C> + Send + Sync + 'static,
    ) -> Self {
        Valid { function, name: name.into(), prepare: std::sync::Arc::new(prepare) }
    }

    fn within(&self, setting: Setting) -> ValidCall<C> {
        let prepare = self.prepare.clone();
        ValidCall::new(self.function, move |t| prepare(&Interop::open(t, setting)?))
            .variant(setting.variant(&self.name))
    }
}

/// For cases that are not about the kind of object. A cube map gives a list of several objects.
fn samples(route: Route) -> Vec<Sharing> {
    let small = |target: Target| Description::small(target, RGBA8);
    match route {
        Route::EglImage => [TEXTURE_2D, CUBE].map(|it| egl_sharing(small(it))).into(),
        _ => [Description::buffer(4099), small(TEXTURE_2D), small(CUBE), small(RENDERBUFFER)]
            .map(Sharing::from)
            .into(),
    }
}

/// With the only flags that every driver takes.
fn egl_sharing(description: Description) -> Sharing {
    Sharing { route: Route::EglImage, access: Some(KERNEL_READ_ONLY), ..description.into() }
}

/// `tests` are the names in Khronos's executables for OpenGL and for OpenGL ES. Spaces part them.
fn claims(case: Case, api: Api, tests: [&str; 2]) -> Case {
    let (group, tests) = (api.group(), tests[usize::from(api == Api::Gles)]);
    tests.split_whitespace().fold(case, |case, test| case.khronos(format!("test_{group}:{test}")))
}

/// For what each of those executables needs before its first test.
const EVERY_TEST: [&str; 2] = [
    "buffers buffers_getinfo fence_sync image_methods_depth image_methods_multisample \
    images_1D_getinfo images_1Darray_getinfo images_2D_getinfo images_2Darray_getinfo \
    images_3D_getinfo images_cube_getinfo images_read_1D images_read_1Darray images_read_2D \
    images_read_2D_depth images_read_2D_multisample images_read_2Darray images_read_2Darray_depth \
    images_read_2Darray_multisample images_read_3D images_read_cube images_read_texturebuffer \
    images_texturebuffer_getinfo images_write images_write_1D images_write_1Darray \
    images_write_2D_depth images_write_2Darray images_write_2Darray_depth images_write_3D \
    images_write_cube images_write_texturebuffer queries renderbuffer_getinfo renderbuffer_read \
    renderbuffer_write",
    "buffers buffers_getinfo fence_sync images_2D_getinfo images_3D_getinfo images_cube_getinfo \
    images_read images_read_3D images_read_cube images_write images_write_cube \
    renderbuffer_getinfo renderbuffer_read renderbuffer_write",
];

/// Khronos's tests that read, write and query such objects of colour.
fn khronos_tests(target: Target) -> [[&'static str; 2]; 2] {
    match target {
        BUFFER => [["buffers"; 2], ["buffers_getinfo"; 2]],
        RENDERBUFFER => [["renderbuffer_read renderbuffer_write"; 2], ["renderbuffer_getinfo"; 2]],
        TEXTURE_1D => [["images_read_1D images_write_1D", ""], ["images_1D_getinfo", ""]],
        ARRAY_1D => {
            [["images_read_1Darray images_write_1Darray", ""], ["images_1Darray_getinfo", ""]]
        }
        TEXTURE_BUFFER => [
            ["images_read_texturebuffer images_write_texturebuffer", ""],
            ["images_texturebuffer_getinfo", ""],
        ],
        TEXTURE_2D | RECTANGLE => {
            [["images_read_2D images_write", "images_read images_write"], ["images_2D_getinfo"; 2]]
        }
        CUBE => [["images_read_cube images_write_cube"; 2], ["images_cube_getinfo"; 2]],
        ARRAY_2D => {
            [["images_read_2Darray images_write_2Darray", ""], ["images_2Darray_getinfo", ""]]
        }
        TEXTURE_3D => {
            [["images_read_3D images_write_3D", "images_read_3D"], ["images_3D_getinfo"; 2]]
        }
        _ => [[""; 2]; 2],
    }
}

fn effort(seconds: f64, memory_mib: u64) -> Effort {
    Effort { seconds, memory_mib, ..Effort::SMALL }
}
