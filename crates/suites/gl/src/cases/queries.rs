//! What a shared object says of itself, and of the object of OpenGL behind it.

use std::ffi::c_void;

use fixtures::arguments::{handle, kept};
use fixtures::constants::{GL_OBJECT_TYPE, expect_constant};
use fixtures::errors::{Arguments, Row, change, handle_rows, row, set, variants};
use fixtures::exchange::{READ_ONLY, READ_WRITE, WRITE_ONLY};
use fixtures::query::{Answer, expect_handle, expect_value};
use harness::cl::arg::{Arg, Named, Null, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, GlFunctions, Host, ImageInfo, Info, call, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::data::unsized_of;
use super::{GL_DEPTH, GL_MSAA, Scope, Valid, claims, effort, khronos_tests};
use crate::description::*;
use crate::format::{COLOUR, DEPTH, Format, RGBA8};
use crate::interop::{Interop, Setting};
use crate::native::Api;
use crate::shared::{Shared, Sharing};
use crate::wrapped::Wrapped;

const OBJECT_INFO: Rule = Rule {
    id: "gl.query.object",
    text: "clGetGLObjectInfo gives the type and the name of the OpenGL object, or either alone.",
    section: api("clGetGLObjectInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const TEXTURE_INFO: Rule = Rule {
    id: "gl.query.texture",
    text: "clGetGLTextureInfo gives the target and the level that an image was made with.",
    section: api("gl-texture-info-table"),
    ..OBJECT_INFO
};

const TEXTURE_SAMPLES: Rule = Rule {
    id: "gl.query.texture_samples",
    text: "clGetGLTextureInfo gives the number of samples of an image's texture.",
    khronos: Khronos::Not,
    ..TEXTURE_INFO
};

const MEMORY_INFO: Rule = Rule {
    id: "gl.query.memory_object",
    text: "A shared object answers the queries of memory objects and images as an ordinary one like it does.",
    section: api("clGetMemObjectInfo"),
    khronos: Khronos::Not,
    ..OBJECT_INFO
};

/// The query is described only for other functions.
const FLAGS: Rule = Rule {
    id: "gl.query.flags",
    text: "CL_MEM_FLAGS of a shared object gives the flags that it was made with.",
    binds: Binds::Never,
    ..MEMORY_INFO
};

const MULTISAMPLE_INFO: Rule = Rule {
    id: "gl.query.multisample",
    text: "A multisample image has the object type of a 2D texture or array, and gives its samples in CL_IMAGE_NUM_SAMPLES.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..OBJECT_INFO
};

struct TextureInfo(GlFunctions, Pointer);

impl Info for TextureInfo {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> cl::Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { call!(self.0 => clGetGLTextureInfo(self.1.clone(), query, size, value, size_ret)) }
    }
}

pub fn cases(api: Api) -> Vec<Case> {
    let targets =
        textures(api).into_iter().chain([BUFFER, RENDERBUFFER, MULTISAMPLE, MULTISAMPLE_ARRAY]);
    targets.map(|target| query_case(api, target)).chain(error_cases(api)).collect()
}

fn query_case(api: Api, target: Target) -> Case {
    let body = move |interop: &Interop<'_>| {
        let samples = if target.is_multisample() { 4 } else { 1 };
        let small = |format: Format| match target {
            BUFFER => Description::buffer(4099),
            _ => Description { samples, ..Description::new(target, format, [5, 3, 2]) },
        };
        let has_depth =
            [TEXTURE_2D, ARRAY_2D, MULTISAMPLE].contains(&target) && interop.t.has(GL_DEPTH)?;
        let colours = COLOUR.iter().chain(unsized_of(api, target)).copied();
        let formats = colours.chain(DEPTH.into_iter().filter(|_| has_depth));
        // With flags given, a format that the device lacks skips here. Its own case judges that.
        // One that every version requires is tried all the same.
        let read_only = |it: Format| -> Result<Sharing> {
            let layout = small(it).layout(small(it).parts()[0], it.image);
            let is_required = COLOUR.contains(&it) && !it.is_since_2_0();
            let is_missing = is_required && !interop.exchange.supports(layout, READ_ONLY)?;
            Ok(Sharing { access: (!is_missing).then_some(READ_ONLY), ..small(it).into() })
        };
        let mut sharings: Vec<Sharing> =
            formats.skip(1).filter(|_| target != BUFFER).map(read_only).collect::<Result<_>>()?;
        sharings.extend((target.halved > 0).then(|| Sharing::from(small(RGBA8).mipmapped())));
        sharings.into_iter().try_for_each(|it| interop.variant(it, || check(interop, it)))?;
        let accesses = [READ_ONLY, WRITE_ONLY, READ_WRITE].into_iter();
        accesses.take(if target.is_multisample() { 1 } else { 3 }).try_for_each(|access| {
            let sharing = Sharing { access: Some(access), ..small(RGBA8).into() };
            interop.variant(format!("{sharing}-{}", access.name.to_lowercase()), || {
                check(interop, sharing)
            })
        })
    };
    let case = Scope::Gl(api)
        .case(&format!("query.{}", target.name), OBJECT_INFO, body)
        .about(format!(
            "Wraps {} in each format, and makes every query of the memory object.",
            target.constant.name
        ))
        .also([TEXTURE_INFO, TEXTURE_SAMPLES, MEMORY_INFO, FLAGS, MULTISAMPLE_INFO])
        .requires(target.is_multisample().then_some(GL_MSAA))
        .efforts(effort(0.2, 64), effort(0.2, 64));
    let tests = match target {
        MULTISAMPLE => ["images_read_2D_multisample", ""],
        MULTISAMPLE_ARRAY => ["images_read_2Darray_multisample", ""],
        _ => khronos_tests(target)[1],
    };
    claims(case, api, tests)
}

fn check(interop: &Interop<'_>, sharing: Sharing) -> Result {
    let (t, shared) = (interop.t, Shared::new(interop, sharing)?);
    for index in shared.all() {
        t.go_on(object_info(&shared, index))?;
        if sharing.description.target.is_texture() {
            t.under(&TEXTURE_INFO, || texture_info(&shared, index))?;
        }
        t.under(&MEMORY_INFO, || memory_info(&shared, index))?;
    }
    Ok(())
}

fn object_info(shared: &Shared<'_>, index: usize) -> Result {
    let (t, memory, Spelled(name, variable)) =
        (shared.interop.t, &shared.objects[index].memory, &shared.resource.name);
    for (wants_type, wants_name) in [(true, true), (true, false), (false, true), (false, false)] {
        let (mut found_type, mut found_name) = (Host::<cl_uint>::new(1), Host::<cl_uint>::new(1));
        let pointer = |host: &mut Host<cl_uint>, is_wanted: bool| -> Spelled<*mut cl_uint> {
            if is_wanted { host.pointer() } else { Pointer::null().cast_mut() }
        };
        let (type_ret, name_ret) =
            (pointer(&mut found_type, wants_type), pointer(&mut found_name, wants_name));
        // SAFETY: each pointer is null, or has room for one value.
        unsafe { call!(shared.functions => clGetGLObjectInfo(memory, type_ret, name_ret)) }?;
        if wants_type {
            let target = shared.description().target;
            let rule = if target.is_multisample() { &MULTISAMPLE_INFO } else { &OBJECT_INFO };
            let allowed = Allowed::exactly(target.object_type.value);
            let check =
                || expect_constant(t, "gl_object_type", GL_OBJECT_TYPE, &found_type, allowed);
            t.go_on(t.under(rule, check))?;
        }
        if wants_name {
            let found = found_name.values()[0];
            let complaint = format!("gl_object_name must be {name}, but is {found}");
            t.expect_that(complaint, found == *name, || {
                format!("*(cl_uint *)({}) == {variable}", found_name.view().place())
            })?;
        }
        t.check_host_guards(&found_type).and_then(|()| t.check_host_guards(&found_name))?;
    }
    Ok(())
}

fn texture_info(shared: &Shared<'_>, index: usize) -> Result {
    let (t, part) = (shared.interop.t, shared.parts[index]);
    let info = TextureInfo(shared.functions, handle(&shared.objects[index].memory));
    let queries = [
        (named!(CL_GL_TEXTURE_TARGET), part.target.value),
        (named!(CL_GL_MIPMAP_LEVEL), part.level as cl_uint),
    ];
    queries.into_iter().try_for_each(|(query, expected)| {
        t.go_on(Answer::ask(t, &info, query)?.is_list(&[expected]))
    })?;
    if !t.has(GL_MSAA)? {
        return Ok(());
    }
    let (query, samples) = (named!(CL_GL_NUM_SAMPLES), shared.description().samples as cl_uint);
    t.go_on(t.must_accept(&TEXTURE_SAMPLES, || Answer::ask(t, &info, query)?.is_list(&[samples])))
}

fn memory_info(shared: &Shared<'_>, index: usize) -> Result {
    let (t, description) = (shared.interop.t, shared.description());
    let (memory, layout) = (&shared.objects[index].memory, shared.objects[index].layout);
    t.go_on(expect_value(t, memory, named!(CL_MEM_TYPE), layout.kind.value))?;
    t.go_on(
        t.under(&FLAGS, || expect_value(t, memory, named!(CL_MEM_FLAGS), shared.access.value)),
    )?;
    t.go_on(expect_handle(t, memory, named!(CL_MEM_CONTEXT), shared.interop.context()))?;
    t.go_on(expect_handle(t, memory, named!(CL_MEM_HOST_PTR), Null))?;
    if layout.is_buffer() {
        return t.go_on(expect_value(t, memory, named!(CL_MEM_SIZE), layout.rows.bytes()));
    }
    let (image, is_multisample) = (ImageInfo(memory), description.target.is_multisample());
    // Nothing says what an element is, beside a stencil or with several samples.
    let element =
        shared.has_bytes().then_some((named!(CL_IMAGE_ELEMENT_SIZE), layout.rows.pixel_bytes));
    for (query, size) in layout.image_sizes().into_iter().chain(element) {
        t.go_on(expect_value(t, &image, query, size))?;
    }
    let (rule, samples) = match is_multisample {
        true => (&MULTISAMPLE_INFO, description.samples as cl_uint),
        false => (&MEMORY_INFO, 0),
    };
    t.go_on(t.under(rule, || expect_value(t, &image, named!(CL_IMAGE_NUM_SAMPLES), samples)))
}

struct Query {
    memobj: Pointer,
    param_name: Named<cl_uint>,
    param_value_size: usize,
    has_results: bool,
    wrapped: Wrapped,
    setting: Setting,
}

type Call = Arguments<Query>;

fn valid_call(function: &'static str, name: &str, description: Description) -> Valid<Call> {
    Valid::new(function, name, move |interop| {
        let wrapped = Shared::new(interop, description)?.wrapped;
        let (memobj, param_name) = (handle(&wrapped.objects[0].memory), named!(CL_GL_MIPMAP_LEVEL));
        let query = Query {
            memobj,
            param_name,
            param_value_size: 4,
            has_results: true,
            wrapped,
            setting: interop.setting,
        };
        Call::new(query, move |it| {
            let (functions, memobj) = (it.wrapped.functions, it.memobj.clone());
            let (mut first, mut second) = (Host::<cl_uint>::new(1), Host::<cl_uint>::new(1));
            let value = if it.has_results { first.address(0) } else { Pointer::null() };
            // SAFETY: each pointer is null, or has room for one value.
            unsafe {
                match function {
                    "clGetGLObjectInfo" => {
                        call!(functions => clGetGLObjectInfo(memobj, first.pointer(), second.pointer()))
                    }
                    _ => TextureInfo(functions, memobj).raw_info(
                        it.param_name,
                        it.param_value_size,
                        value,
                        Null,
                    ),
                }
            }
        })
    })
}

fn with_shared(t: &Test<'_>, call: &mut Call, description: Description) -> Result {
    let wrapped = Shared::new(&Interop::open(t, call.setting)?, description)?.wrapped;
    call.memobj = handle(&wrapped.objects[0].memory);
    set(&mut call.wrapped, wrapped)
}

#[rustfmt::skip]
fn error_cases(api: Api) -> Vec<Case> {
    let both = [
        valid_call("clGetGLObjectInfo", "object", Description::buffer(64)),
        valid_call("clGetGLTextureInfo", "texture", Description::small(TEXTURE_2D, RGBA8)),
    ];
    let handles = handle_rows(["null_object", "wrong_kind_of_object"], "memobj", &[CL_INVALID_MEM_OBJECT], |call: &mut Call| &mut call.memobj);
    let ordinary = Row { name: "ordinary_object", when: "memobj is not shared", codes: &[CL_INVALID_GL_OBJECT],
        change: change(|t, call: &mut Call| {
            let layout = call.wrapped.objects[0].layout;
            let ordinary = Interop::open(t, call.setting)?.exchange.ordinary(layout, READ_WRITE)?;
            set(&mut call.memobj, kept(t, ordinary.memory))
        }), ..row() };
    let of_textures = [
        Row { name: "not_a_texture", when: "memobj wraps a buffer or a renderbuffer", codes: &[CL_INVALID_GL_OBJECT],
            change: variants(|v| {
                v.refuses("buffer", |call| with_shared(v.t, call, Description::buffer(64)))?;
                v.refuses("renderbuffer", |call| with_shared(v.t, call, Description::small(RENDERBUFFER, RGBA8)))
            }), ..row() },
        Row { name: "param_name", when: "param_name is not a query of textures", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Call| call.param_name = named!(CL_MEM_TYPE)), ..row() },
        Row { name: "param_value_size", when: "param_value_size is too small", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Call| call.param_value_size = 3), ..row() },
        Row { name: "no_results", when: "param_value and param_value_size_ret are both NULL", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Call| call.has_results = false), ..row() },
    ];
    let case = |valid: &[Valid<Call>], row: Row<Call>| Scope::Gl(api).error_case("query_error", valid, row);
    let of_both = handles.into_iter().chain([ordinary]).map(|row| case(&both, row));
    of_both.chain(of_textures.map(|row| case(&both[1..], row))).collect()
}
