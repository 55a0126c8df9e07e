//! Arguments that the functions which wrap an object must refuse.

use fixtures::arguments::{UNKNOWN_FLAG, handle, kept_block};
use fixtures::errors::{Arguments, Row, Variants, change, context_rows, row, set, variants};
use fixtures::features;
use harness::cl::Host;
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::sys::cl_egl::*;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::{Scope, Valid, egl_sharing};
use crate::description::*;
use crate::format::RGBA8;
use crate::interop::Interop;
use crate::native::{Api, Resource, gl};
use crate::shared::{Shared, Sharing};
use crate::wrapped::{EglWrapping, GlWrapping, Route, Wrapped};

features! {
    NO_MIPMAPS OnlyFor "a device without cl_khr_mipmap_image" |d, _| Ok(!d.has_extension("cl_khr_mipmap_image")?);
}

struct Creation {
    wrapping: GlWrapping,
    resource: Resource,
}

type Call = Arguments<Creation>;

fn valid_call(route: Route, target: Target) -> Valid<Call> {
    let description =
        if target == BUFFER { Description::buffer(64) } else { Description::small(target, RGBA8) };
    let name =
        if route == Route::Gl { target.name.into() } else { format!("deprecated_{}", target.name) };
    Valid::new(route.create_function(target), name, move |interop| {
        // This skips where no call is valid.
        let shared = Shared::new(interop, Sharing { route, ..description.into() })?;
        let resource = shared.resource.clone();
        let wrapping =
            GlWrapping::new(interop.context(), route, &resource, shared.parts[0], shared.access);
        let functions = interop.functions;
        Call::new(Creation { wrapping, resource }, move |it| it.wrapping.make(&functions))
    })
}

impl Creation {
    fn use_resource(&mut self, resource: Resource) -> Result {
        self.wrapping.name = resource.name.clone();
        set(&mut self.resource, resource)
    }

    fn use_new(&mut self, change: impl FnOnce(Description) -> Description) -> Result {
        self.use_resource(Resource::new(&self.resource.context, change(self.resource.description))?)
    }
}

fn flags(v: &Variants<'_, Call>) -> Result {
    [
        ("two_accesses", CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY),
        ("use_host_ptr", CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR),
        ("alloc_host_ptr", CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR),
        ("copy_host_ptr", CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR),
        ("unknown", CL_MEM_READ_WRITE | UNKNOWN_FLAG),
    ]
    .into_iter()
    .try_for_each(|(name, flags)| v.refuses(name, |call| call.wrapping.flags = flags))
}

fn no_object(v: &Variants<'_, Call>) -> Result {
    [("zero", 0), ("unused", 0x7FFF_FFF0)].into_iter().try_for_each(|(label, name)| {
        v.refuses(label, |call| call.wrapping.name = Spelled(name, name.to_string()))
    })
}

fn no_storage(_: &Test<'_>, call: &mut Call) -> Result {
    let empty = Resource::without_storage(&call.resource.context, call.resource.description)?;
    call.use_resource(empty)
}

fn not_a_target(v: &Variants<'_, Call>) -> Result {
    [gl!(TEXTURE_CUBE_MAP), gl!(RENDERBUFFER), gl!(NONE)].into_iter().try_for_each(|target| {
        v.refuses(target.name.to_lowercase(), |call| call.wrapping.texture_target = target)
    })
}

fn other_texture(_: &Test<'_>, call: &mut Call) -> Result {
    call.use_new(|it| {
        Description::small(if it.target == TEXTURE_2D { CUBE } else { TEXTURE_2D }, RGBA8)
    })
}

/// A texture and a target that go together, but are for the other function.
fn other_dimensions(_: &Test<'_>, call: &mut Call) -> Result {
    let other =
        if call.resource.description.target == TEXTURE_3D { TEXTURE_2D } else { TEXTURE_3D };
    call.wrapping.texture_target = other.constant;
    call.use_new(|_| Description::small(other, RGBA8))
}

fn beyond_last_level(v: &Variants<'_, Call>) -> Result {
    [("next", 0), ("far", 1000)].into_iter().try_for_each(|(name, more)| {
        v.refuses(name, |call| {
            call.use_new(Description::mipmapped)?;
            let levels = call.resource.description.levels as i32;
            set(&mut call.wrapping.miplevel, levels + more)
        })
    })
}

/// Its filter needs the levels that it lacks.
fn incomplete(_: &Test<'_>, call: &mut Call) -> Result {
    let description = call.resource.description.mipmapped();
    let texture = Resource::without_storage(&call.resource.context, description)?;
    description
        .parts()
        .into_iter()
        .filter(|part| part.level == 0)
        .try_for_each(|it| texture.define(it))?;
    texture.make_complete()?;
    call.use_resource(texture)
}

#[rustfmt::skip]
fn gl_cases(api: Api) -> Vec<Case> {
    let textures: Vec<Target> = textures(api);
    let of = |targets: &[Target]| Vec::from_iter(targets.iter().map(|it| valid_call(Route::Gl, *it)));
    let deprecated = [TEXTURE_2D, TEXTURE_3D].map(|it| valid_call(Route::GlDeprecated, it));
    let every = [of(&[BUFFER, RENDERBUFFER]), of(&textures)].concat();
    let with_levels = of(&Vec::from_iter(textures.iter().copied().filter(|it| it.halved > 0)));
    let [null_context, wrong_kind] = context_rows(|call: &mut Call| &mut call.wrapping.context);
    let mut rows: Vec<(Vec<Valid<Call>>, Row<Call>)> = vec![
        (every.clone(), null_context),
        (every.clone(), wrong_kind),
        // The text on contexts gives the second.
        (every.clone(), Row { name: "plain_context", when: "context was not made from an OpenGL context",
            codes: &[CL_INVALID_CONTEXT, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR],
            change: change(|t, call: &mut Call| call.wrapping.context = handle(&t.context)), ..row() }),
        (every.clone(), Row { name: "flags", when: "flags is not one of the three access flags",
            codes: &[CL_INVALID_VALUE], change: variants(flags), ..row() }),
        (every, Row { name: "no_object", when: "the name is that of no OpenGL object",
            codes: &[CL_INVALID_GL_OBJECT], change: variants(no_object), ..row() }),
        ([of(&[BUFFER]), of(&textures)].concat(), Row { name: "no_storage", when: "the OpenGL object has no storage",
            codes: &[CL_INVALID_GL_OBJECT], change: change(no_storage), ..row() }),
        // The format that it has until then need not be in the table.
        (of(&[RENDERBUFFER]), Row { name: "empty_renderbuffer", when: "renderbuffer has no storage",
            codes: &[CL_INVALID_GL_OBJECT, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR], change: change(no_storage), ..row() }),
        // The texture is not of that target either.
        (of(&[TEXTURE_2D, CUBE]), Row { name: "texture_target", when: "texture_target is not a listed target",
            codes: &[CL_INVALID_VALUE, CL_INVALID_GL_OBJECT], change: variants(not_a_target), ..row() }),
        (of(&textures), Row { name: "other_texture", when: "texture is not of texture_target",
            codes: &[CL_INVALID_GL_OBJECT], change: change(other_texture), ..row() }),
        (deprecated.to_vec(), Row { name: "deprecated_target", when: "texture_target has another number of dimensions than the function",
            codes: &[CL_INVALID_VALUE], section: Some(harness::rules::prelude::api("clCreateFromGLTexture")),
            // Only the text of OpenCL 1.1 describes these functions.
            binds: Binds::Before(1, 2), change: change(other_dimensions), ..row() }),
        // That level is not defined, and is above zero.
        (with_levels.clone(), Row { name: "beyond_last_level", when: "miplevel is beyond the last level",
            codes: &[CL_INVALID_MIP_LEVEL, CL_INVALID_GL_OBJECT, CL_INVALID_OPERATION], change: variants(beyond_last_level), ..row() }),
        (with_levels.clone(), Row { name: "negative_level", when: "miplevel is negative", requires: &[NO_MIPMAPS],
            codes: &[CL_INVALID_MIP_LEVEL, CL_INVALID_GL_OBJECT],
            change: change(|_, call: &mut Call| call.wrapping.miplevel = -1), ..row() }),
        (with_levels.clone(), Row { name: "incomplete", when: "texture is incomplete",
            codes: &[CL_INVALID_GL_OBJECT], change: change(incomplete), ..row() }),
        (of(&[RENDERBUFFER]), Row { name: "multisample_renderbuffer", when: "renderbuffer has several samples",
            codes: &[CL_INVALID_OPERATION],
            change: change(|_, call: &mut Call| call.use_new(|it| Description { samples: 4, ..it })), ..row() }),
    ];
    if api == Api::Gl {
        rows.push((with_levels, Row { name: "below_base_level", when: "miplevel is below GL_TEXTURE_BASE_LEVEL",
            codes: &[CL_INVALID_MIP_LEVEL],
            change: change(|_, call: &mut Call| call.use_new(|it| Description { base_level: 1, ..it.mipmapped() })), ..row() }));
    }
    rows.into_iter().map(|(valid, row)| Scope::Gl(api).error_case("create_error", &valid, row)).collect()
}

struct EglCreation {
    wrapping: EglWrapping,
    _wrapped: Wrapped,
}

type EglCall = Arguments<EglCreation>;

fn valid_egl_call(interop: &Interop<'_>) -> Result<EglCall> {
    let wrapped = Shared::new(interop, egl_sharing(Description::small(TEXTURE_2D, RGBA8)))?.wrapped;
    let (wrapping, functions) = (
        EglWrapping::new(interop.context(), &wrapped.egl_images[0], wrapped.access),
        interop.functions,
    );
    EglCall::new(EglCreation { wrapping, _wrapped: wrapped }, move |it| {
        it.wrapping.make(&functions)
    })
}

#[rustfmt::skip]
fn egl_cases(api: Api) -> Vec<Case> {
    let valid = [Valid::new("clCreateFromEGLImageKHR", "2d", valid_egl_call)];
    let rows = [
        Row { name: "properties", when: "properties holds an unknown name", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut EglCall| call.wrapping.properties = &[0x7FFF, 1, 0]), ..row() },
        // The image is not one of that display either.
        Row { name: "display", when: "display is not a display", codes: &[CL_INVALID_VALUE, CL_INVALID_EGL_OBJECT_KHR],
            change: change(|_, call: &mut EglCall| call.wrapping.display = Pointer::null()), ..row() },
        Row { name: "flags", when: "flags holds one that is not for EGL images", codes: &[CL_INVALID_VALUE, CL_INVALID_OPERATION],
            change: variants(|v| {
                v.refuses("use_host_ptr", |call: &mut EglCall| call.wrapping.flags |= CL_MEM_USE_HOST_PTR)?;
                v.refuses("unknown", |call| call.wrapping.flags |= UNKNOWN_FLAG)
            }), ..row() },
        Row { name: "image", when: "image is no EGL image", codes: &[CL_INVALID_EGL_OBJECT_KHR],
            change: variants(|v| {
                v.refuses("null", |call: &mut EglCall| call.wrapping.image = Pointer::null())?;
                v.refuses("other_pointer", |call| call.wrapping.image = kept_block(v.t, Host::of(&[0_u8; 4096])))
            }), ..row() },
    ];
    let rows = context_rows(|call: &mut EglCall| &mut call.wrapping.context).into_iter().chain(rows);
    rows.map(|row| Scope::EglImage(api).error_case("egl_image_error.create", &valid, row)).collect()
}

pub fn cases(api: Api) -> Vec<Case> {
    gl_cases(api).into_iter().chain(egl_cases(api)).collect()
}
