//! An extension that a device lists has its functions, and something to share with.

use harness::cl::sys::*;
use harness::cl::{Context, GlFunctions, trace};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Stop, Test};

use super::{EGL_EVENT, EGL_IMAGE, EVERY_TEST, GL_EVENT, GL_SHARING, Scope, claims};
use crate::interop::{self, Setting};
use crate::native::{Api, Binding, GlContext};

const ENTRY_POINTS: Rule = Rule {
    id: "gl.extension.entry_points",
    text: "The platform gives an address for every function of an extension that a device lists.",
    section: api("clGetExtensionFunctionAddressForPlatform"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const HAS_CONTEXT: Rule = Rule {
    id: "gl.extension.has_context",
    text: "A device with the extension makes a context from an OpenGL context, or says that the two do not go together.",
    section: api("specifying-gl-context"),
    ..ENTRY_POINTS
};

const IS_USABLE: Rule = Rule {
    id: "gl.extension.is_usable",
    text: "A device with the extension shares with some context here; for OpenGL, with one of GLX or WGL if there is any.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..HAS_CONTEXT
};

/// Names some functions, each with whether the table has it.
type Functions = fn(&GlFunctions) -> Vec<(&'static str, bool)>;

macro_rules! functions {
    ($($name:ident)*) => { |table| vec![$((stringify!($name), table.$name.is_some())),*] };
}

#[rustfmt::skip]
const EXTENSIONS: [(&str, Requirement, Functions); 4] = [
    ("gl_sharing", GL_SHARING, functions!(clGetGLContextInfoKHR clCreateFromGLBuffer clCreateFromGLTexture
        clCreateFromGLRenderbuffer clGetGLObjectInfo clGetGLTextureInfo clEnqueueAcquireGLObjects
        clEnqueueReleaseGLObjects clCreateFromGLTexture2D clCreateFromGLTexture3D)),
    ("gl_event", GL_EVENT, functions!(clCreateEventFromGLsyncKHR)),
    ("egl_image", EGL_IMAGE, functions!(clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR)),
    ("egl_event", EGL_EVENT, functions!(clCreateEventFromEGLSyncKHR)),
];

pub fn cases(api: Api) -> Vec<Case> {
    let name = |leaf: &str| format!("{}.extension.{leaf}", api.group());
    let of_functions = EXTENSIONS.map(|(leaf, requirement, functions)| {
        let case = Case::new(name(leaf), ENTRY_POINTS, move |t| entry_points(t, functions))
            .about(format!("Looks up every function of {requirement}."))
            .requires([requirement]);
        claims(case, api, if leaf == "gl_sharing" { EVERY_TEST } else { [""; 2] })
    });
    #[rustfmt::skip]
    let of_contexts = [("has_context", Scope::Gl(api)), ("has_egl_images", Scope::EglImage(api))].map(|(leaf, scope)| {
        let case = Case::new(name(leaf), HAS_CONTEXT, move |t| has_context(t, scope))
            .about(format!("Looks for a context of {} that the device shares with, and warns if there is none.", api.title()))
            .also([IS_USABLE])
            .requires([scope.requirement()]);
        claims(case, api, if leaf == "has_context" { EVERY_TEST } else { [""; 2] })
    });
    of_functions.into_iter().chain(of_contexts).map(|case| case.family("gl.extension")).collect()
}

fn entry_points(t: &Test<'_>, functions: Functions) -> Result {
    functions(&GlFunctions::of(t.device)?).into_iter().try_for_each(|(name, is_there)| {
        let complaint = format!("clGetExtensionFunctionAddressForPlatform gives NULL for {name}");
        let in_c =
            || format!("clGetExtensionFunctionAddressForPlatform(platform, \"{name}\") != NULL");
        t.go_on(t.expect_that(complaint, is_there, in_c))
    })
}

/// Without this, a driver that shares with nothing would only skip.
fn has_context(t: &Test<'_>, scope: Scope) -> Result {
    t.checked(1);
    let mut complaint = None;
    if let Scope::Gl(api) = scope {
        for setting in Setting::sharing(api) {
            if refuses_all(t, setting)? && setting.binding != Binding::Egl {
                let binding = setting.binding.name().to_uppercase();
                complaint = Some(format!("it refuses every context of {binding}"));
            }
        }
    }
    match scope.each(t, |_| Ok(())) {
        Err(Stop::Skip(reasons)) => complaint = Some(format!("it is untested: {reasons}")),
        found => found?,
    }
    if let Some(complaint) = complaint {
        t.broke(&IS_USABLE, format!("the device has {}, but {complaint}", scope.requirement()));
    }
    Ok(())
}

/// Whether the setting has contexts, and the device takes none. Checks the codes of the refusals.
fn refuses_all(t: &Test<'_>, setting: Setting) -> Result<bool> {
    // The last is for a window system that the driver does not know.
    const INCOMPATIBLE: [cl_int; 3] =
        [CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, CL_INVALID_OPERATION, CL_INVALID_PROPERTY];
    let mut refused = Vec::new();
    setting.binding.places().into_iter().try_for_each(|place| {
        t.variant(setting.variant(place), || {
            GlContext::release_current()?;
            let open = || GlContext::open(setting.api, place);
            let opens = trace::paused(|| open().is_ok());
            trace::paused(GlContext::release_current)?;
            let Some(gl) = opens.then(open).transpose()? else { return Ok(()) };
            let properties = interop::properties(t, &gl, gl.handle.clone())?;
            let allowed = [&[CL_SUCCESS], &INCOMPATIBLE[..]].concat();
            let made = trace::expecting(&allowed, || Context::new(t.device, &properties));
            refused.push(made.is_err());
            match made {
                Err(error) if error.code().is_some_and(|it| INCOMPATIBLE.contains(&it)) => Ok(()),
                made => t.must_accept(&HAS_CONTEXT, || Ok(made.map(drop)?)),
            }
        })
    })?;
    Ok(!refused.is_empty() && !refused.contains(&false))
}
