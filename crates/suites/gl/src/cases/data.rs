//! Data crosses between OpenGL and OpenCL: every target, format, level and access flag.

use fixtures::exchange::{
    Access, Layout, Modelled, Object, READ_ONLY, READ_WRITE, WRITE_ONLY, Way,
};
use harness::cl::arg::{Named, Null};
use harness::cl::sys::*;
use harness::cl::{DescriptorArg, FormatArg, Info, Mem, create, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Depth, Requirement, Result};

use super::rounds::{ACQUIRED, FEW_WAYS, RELEASED, round, rounds, rounds_case, variant};
use super::{Scope, claims, effort, khronos_tests, samples};
use crate::description::*;
use crate::format::{COLOUR, Format, RGBA8, RGBA32UI, SRGB8_ALPHA8, UNLISTED, unsized_formats};
use crate::interop::Interop;
use crate::native::{Api, Constant, GlContext, gl};
use crate::shared::{Shared, Sharing};
use crate::wrapped::Route;

const ACCESS: Rule = Rule {
    id: "gl.data.access_flags",
    text: "Access flags restrict only kernels, so with any of them an acquired object holds OpenGL's data, and a released one OpenCL's.",
    section: api("memory-flags-table"),
    ..ACQUIRED
};

const ACCESSES: [(&str, Access); 3] =
    [("read_only", READ_ONLY), ("write_only", WRITE_ONLY), ("read_write", READ_WRITE)];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = buffer_cases(api);
    for target in textures(api).into_iter().chain([RENDERBUFFER]) {
        // OpenGL has no buffer textures of these.
        let exists =
            |it: &Format| target != TEXTURE_BUFFER || !it.is_snorm() && *it != SRGB8_ALPHA8;
        let unsized_ones = unsized_of(api, target).iter();
        let formats = COLOUR.iter().chain(unsized_ones).copied().filter(exists);
        cases.extend(formats.map(|format| format_case(api, target, format)));
        cases.push(sizes_case(api, target));
        cases
            .extend((target.dimensions > 1 && target != ARRAY_1D).then(|| drawn_case(api, target)));
        cases.extend((target.halved > 0).then(|| level_cases(api, target)).into_iter().flatten());
    }
    cases.extend([TEXTURE_2D, RENDERBUFFER].map(|target| cleared_case(api, target)));
    cases.extend(UNLISTED.map(|format| unlisted_case(api, format)));
    cases.push(deprecated_case(api));
    cases.extend(ACCESSES.map(|access| access_case(api, access)));
    cases
}

/// OpenGL ES has no renderbuffers without a size.
pub fn unsized_of(api: Api, target: Target) -> &'static [Format] {
    let has_any = target.halved > 0 || target == RENDERBUFFER && api == Api::Gl;
    if has_any { unsized_formats(api) } else { &[] }
}

/// `texture.2d.leaf`, or `renderbuffer.leaf`.
#[track_caller]
fn image_case(
    api: Api,
    (target, leaf): (Target, &str),
    body: impl Fn(&Interop<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let topic = if target.is_texture() { "texture." } else { "" };
    rounds_case(Scope::Gl(api), &format!("{topic}{}.{leaf}", target.name), body)
        .requires([Requirement::Images])
        .call(Route::Gl.create_function(target))
}

fn buffer_cases(api: Api) -> Vec<Case> {
    const USAGES: [Constant; 9] = [
        gl!(STREAM_DRAW),
        gl!(STREAM_READ),
        gl!(STREAM_COPY),
        gl!(STATIC_DRAW),
        gl!(STATIC_READ),
        gl!(STATIC_COPY),
        gl!(DYNAMIC_DRAW),
        gl!(DYNAMIC_READ),
        gl!(DYNAMIC_COPY),
    ];
    let sizes: [(&str, &[usize], &[usize]); 3] = [
        ("tiny", &[1, 2, 3, 4, 5, 15, 16, 17, 255], &[]),
        ("pages", &[4095, 4096, 4099, 65_536, 65_539], &[]),
        ("large", &[(1 << 20) + 1], &[(1 << 24) + 3, 1 << 26]),
    ];
    let scope = Scope::Gl(api);
    let of_sizes = |(name, quick, full): (&str, &'static [usize], &'static [usize])| {
        let body = move |interop: &Interop<'_>| {
            let most: cl_ulong =
                trace::paused(|| interop.t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE)))?;
            let more =
                full.iter().filter(|it| interop.t.depth == Depth::Full && **it as u64 <= most);
            quick
                .iter()
                .chain(more)
                .try_for_each(|it| variant(interop, Description::buffer(*it), &Way::ALL))
        };
        let seconds = if full.is_empty() { 0.1 } else { 10.0 };
        rounds_case(scope, &format!("buffer.{name}"), body)
            .about(format!(
                "Passes data both ways through buffers of {:?} bytes.",
                [quick, full].concat()
            ))
            .efforts(effort(0.1, 64), effort(seconds, 64 + 64 * seconds as u64))
    };
    let usage = rounds_case(scope, "buffer.usage", |interop| {
        USAGES.into_iter().try_for_each(|usage| {
            let description = Description { usage, ..Description::buffer(4099) };
            interop.variant(usage.name.to_lowercase(), || {
                rounds(&mut Shared::new(interop, description)?, FEW_WAYS)
            })
        })
    })
    .about("Passes data both ways through a buffer with each of OpenGL's hints on its usage.");
    let claimed = sizes.map(of_sizes).into_iter().chain([usage]);
    let views = [
        rounds_case(scope, "buffer.sub_buffer", |interop| through_view(interop, sub_buffer))
            .about("Acquires a buffer, and reads and writes a sub-buffer of it."),
        rounds_case(scope, "buffer.image", |interop| through_view(interop, buffer_image))
            .about("Acquires a buffer, and reads and writes a 1D image that is made from it.")
            .requires([Requirement::Images]),
    ];
    let cases = claimed.map(|case| claims(case, api, khronos_tests(BUFFER)[0])).chain(views);
    cases.map(|case| case.call("clCreateFromGLBuffer")).collect()
}

/// A memory object on a buffer of [`VIEWED_BYTES`], and where in the buffer it starts.
type View = fn(&Interop<'_>, &Mem) -> Result<(Object, usize)>;

const VIEWED_BYTES: usize = 1 << 17;

fn sub_buffer(interop: &Interop<'_>, buffer: &Mem) -> Result<(Object, usize)> {
    let bits: cl_uint =
        trace::paused(|| interop.t.device.get(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN)))?;
    let (origin, layout) = (bits as usize / 8, Layout::buffer(1021));
    Ok((Object { memory: buffer.sub_buffer(origin, layout.rows.bytes())?, layout }, origin))
}

fn buffer_image(interop: &Interop<'_>, buffer: &Mem) -> Result<(Object, usize)> {
    let (format, width) = (RGBA32UI.image, 1021);
    let layout = Layout::image(TEXTURE_BUFFER.kind, format, [width, 1, 1]);
    let descriptor = DescriptorArg::new(layout.kind.value, [width, 0, 0], Some(buffer));
    let format = FormatArg::new(format.order, format.data_type);
    // SAFETY: both structures outlive the call.
    let memory = unsafe {
        create!(clCreateImage(interop.context(), READ_WRITE, &format, &descriptor, Null))
    }?;
    Ok((Object { memory, layout }, 0))
}

fn through_view(interop: &Interop<'_>, view: View) -> Result {
    interop.variant("view", || {
        let (exchange, mut shared) =
            (&interop.exchange, Shared::new(interop, Description::buffer(VIEWED_BYTES))?);
        let (view, origin) = view(interop, &shared.objects[0].memory)?;
        let range = origin..origin + view.layout.rows.bytes();
        for when in ["in the first round", "in the second round"] {
            shared.acquire(0..1)?;
            let (found, model) =
                (exchange.read(&view)?, &mut shared.object_and_model(0).1[range.clone()]);
            let what = format!("the object on the buffer, as OpenCL saw it {when}");
            exchange.compare(what, view.layout, found.view(), model)?;
            let contents = interop.noise(model.len(), RGBA32UI.bits());
            exchange.write(&view, &contents)?;
            model.copy_from_slice(contents.values());
            shared.release(0..1)?;
            interop.t.under(&RELEASED, || shared.check_opengl(when))?;
            shared.refill()?;
        }
        Ok(())
    })
}

fn format_case(api: Api, target: Target, format: Format) -> Case {
    let small = Description::small(target, format);
    let body = move |interop: &Interop<'_>| {
        variant(interop, small, &Way::ALL)?;
        if interop.t.depth != Depth::Full {
            return Ok(());
        }
        for (name, access) in ACCESSES {
            interop.variant(format!("{small}-{name}"), || {
                with_access(interop, small.into(), access)
            })?;
        }
        sizes(target)
            .try_for_each(|size| variant(interop, Description::new(target, format, size), FEW_WAYS))
    };
    let case = image_case(api, (target, &format.name()), body)
        .about(format!(
            "Passes {} both ways through {}, by every kind of command.",
            format.internal.name, target.constant.name
        ))
        .declared_at(format.source)
        .efforts(effort(0.05, 64), effort(1.0, 128));
    if format.is_since_2_0() { case } else { claims(case, api, khronos_tests(target)[0]) }
}

/// Every device takes these.
fn sizes(target: Target) -> impl Iterator<Item = [usize; 3]> {
    let sizes: &[[usize; 3]] = match target.dimensions {
        1 => &[[1, 1, 1], [2, 1, 1], [64, 1, 1], [257, 1, 1], [2047, 1, 1]],
        _ if target == CUBE => &[[1; 3], [2; 3], [64; 3], [129; 3]],
        _ => &[[1, 1, 1], [2, 3, 1], [1, 130, 2], [64, 32, 4], [257, 129, 3], [5, 2, 255]],
    };
    sizes.iter().copied()
}

/// For each axis, what limits it in OpenCL and in OpenGL.
fn limits(target: Target) -> Vec<(Named<cl_device_info>, Constant)> {
    let side = match target {
        RENDERBUFFER => gl!(MAX_RENDERBUFFER_SIZE),
        RECTANGLE => gl!(MAX_RECTANGLE_TEXTURE_SIZE),
        _ => gl!(MAX_TEXTURE_SIZE),
    };
    let (width, height) =
        ((named!(CL_DEVICE_IMAGE2D_MAX_WIDTH), side), (named!(CL_DEVICE_IMAGE2D_MAX_HEIGHT), side));
    let layers = (named!(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE), gl!(MAX_ARRAY_TEXTURE_LAYERS));
    let in_3d = [
        named!(CL_DEVICE_IMAGE3D_MAX_WIDTH),
        named!(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
        named!(CL_DEVICE_IMAGE3D_MAX_DEPTH),
    ];
    match target {
        // Its faces are square.
        CUBE => vec![],
        TEXTURE_BUFFER => {
            vec![(named!(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), gl!(MAX_TEXTURE_BUFFER_SIZE))]
        }
        ARRAY_1D => vec![width, layers],
        TEXTURE_3D => in_3d.map(|it| (it, gl!(MAX_3D_TEXTURE_SIZE))).into(),
        _ => [width, height, layers][..target.dimensions].into(),
    }
}

fn sizes_case(api: Api, target: Target) -> Case {
    const LONGEST: usize = (1 << 18) + 1;
    let body = move |interop: &Interop<'_>| {
        let of = |format: Format, size: [usize; 3]| {
            variant(interop, Description::new(target, format, size), FEW_WAYS)
        };
        sizes(target).try_for_each(|size| of(RGBA8, size))?;
        for (axis, (query, limit)) in limits(target).into_iter().enumerate() {
            let of_device: usize = trace::paused(|| interop.t.device.get(query))?;
            let mut size = [2; 3];
            // A limit of zero means that one side lacks the target.
            size[axis] = of_device.min(GlContext::limit(limit).unwrap_or(0)).clamp(1, LONGEST);
            of(RGBA8, size)?;
        }
        let large = match target.dimensions {
            _ if target == CUBE => [1025; 3],
            3 => [256, 255, 65],
            _ if target == ARRAY_1D => [2048, 256, 1],
            _ => [2048, 2047, 1],
        };
        let formats = [RGBA8, RGBA32UI].into_iter().filter(|_| interop.t.depth == Depth::Full);
        formats.into_iter().try_for_each(|format| of(format, large))
    };
    let case = image_case(api, (target, "sizes"), body)
        .about(format!("Passes data both ways through {} of many sizes, and with each side as long as both APIs allow.", target.constant.name))
        .efforts(effort(0.5, 128), effort(20.0, 1024));
    claims(case, api, khronos_tests(target)[0])
}

/// Drawing and sampling meet caches and compression that transfers may go round.
fn drawn_case(api: Api, target: Target) -> Case {
    let body = move |interop: &Interop<'_>| {
        [RGBA8, Format::named("rgba16f"), RGBA32UI].into_iter().try_for_each(|format| {
            let description = Description::new(target, format, [131, 66, 3]);
            interop.variant(description, || {
                let mut shared = Shared::new(interop, description)?;
                FEW_WAYS.iter().try_for_each(|way| {
                    shared.redraw()?;
                    shared.check_shader("before the acquire")?;
                    round(&mut shared, *way)?;
                    interop.t.under(&RELEASED, || shared.check_shader("after the release"))
                })
            })
        })
    };
    image_case(api, (target, "drawn"), body)
        .about(format!(
            "Draws into {} and samples it, with OpenCL's reads and writes between.",
            target.constant.name
        ))
        .efforts(effort(0.3, 64), effort(0.3, 64))
}

/// A GPU may only note a clear, and leave the memory as it was.
fn cleared_case(api: Api, target: Target) -> Case {
    let body = move |interop: &Interop<'_>| {
        [RGBA8, Format::named("rgba32f")].into_iter().try_for_each(|format| {
            let description = Description::new(target, format, [256, 130, 1]);
            interop.variant(description, || {
                let mut shared = Shared::new(interop, description)?;
                for (colour, way) in [
                    ([0.0; 4], Way::Kernel),
                    ([1.0, 0.0, 0.0, 1.0], Way::Transfer),
                    ([1.0; 4], Way::Corners),
                ] {
                    let pixel: Vec<u8> = match format == RGBA8 {
                        true => colour.map(|it: f32| 255 * it as u8).into(),
                        false => bytemuck::bytes_of(&colour).into(),
                    };
                    shared.resource.clear(colour)?;
                    shared.now_holds(&pixel.repeat(description.bytes() / pixel.len()));
                    round(&mut shared, way)?;
                }
                Ok(())
            })
        })
    };
    image_case(api, (target, "cleared"), body).about(format!(
        "Clears {}, and then reads and writes it through OpenCL.",
        target.constant.name
    ))
}

fn level_cases(api: Api, target: Target) -> [Case; 4] {
    let size = if target == CUBE { [21; 3] } else { [67, 13, 5] };
    let mipmapped = Description::new(target, RGBA8, size).mipmapped();
    let only = |level: usize| Sharing { level: Some(level), ..mipmapped.into() };
    let with_format = |name: &str| Description { format: Format::named(name), ..mipmapped }.into();
    let immutable = Description { is_immutable: true, ..mipmapped };
    let rows: [(&str, &str, Vec<Sharing>); 4] = [
        ("all", "every level at once", ["rgba8", "r8", "rgba32f"].map(with_format).into()),
        (
            "one",
            "one level, and checks that the others keep their data",
            vec![only(0), only(1), only(mipmapped.levels - 1)],
        ),
        (
            "base",
            "the levels from a GL_TEXTURE_BASE_LEVEL of 2 on",
            vec![Description { base_level: 2, ..mipmapped }.into()],
        ),
        (
            "immutable",
            "levels whose storage is immutable",
            vec![Sharing { level: Some(0), ..immutable.into() }, immutable.into()],
        ),
    ];
    rows.map(|(name, words, sharings)| {
        let body = move |interop: &Interop<'_>| {
            sharings.iter().try_for_each(|it| {
                variant(interop, *it, &[Way::Kernel, Way::Transfer, Way::Corners])
            })
        };
        rounds_case(Scope::Gl(api), &format!("level.{}.{name}", target.name), body)
            .about(format!("Shares a mipmapped {}: {words}.", target.constant.name))
            .requires([Requirement::Images])
            .call("clCreateFromGLTexture")
            .efforts(effort(0.3, 64), effort(0.3, 64))
    })
}

fn unlisted_case(api: Api, format: Format) -> Case {
    let body =
        move |interop: &Interop<'_>| variant(interop, Description::small(TEXTURE_2D, format), &[]);
    image_case(api, (TEXTURE_2D, &format.name()), body)
        .about(format!("Shares {}, which is in no table: it may be refused, but if not, a kernel must find its values.", format.internal.name))
        .declared_at(format.source)
}

fn deprecated_case(api: Api) -> Case {
    let body = move |interop: &Interop<'_>| {
        let targets = textures(api)
            .into_iter()
            .filter(|it| [TEXTURE_2D, RECTANGLE, CUBE, TEXTURE_3D].contains(it));
        targets.into_iter().try_for_each(|target| {
            let sharing =
                Sharing { route: Route::GlDeprecated, ..Description::small(target, RGBA8).into() };
            variant(interop, sharing, FEW_WAYS)
        })
    };
    let case = rounds_case(Scope::Gl(api), "texture.deprecated", body)
        .about("Shares textures by clCreateFromGLTexture2D and clCreateFromGLTexture3D.")
        .requires([Requirement::Images]);
    claims(
        case,
        api,
        ["", "images_read images_read_3D images_read_cube images_write images_write_cube"],
    )
}

fn with_access(interop: &Interop<'_>, sharing: Sharing, access: Access) -> Result {
    rounds(&mut Shared::new(interop, Sharing { access: Some(access), ..sharing })?, &Way::ALL)
}

fn access_case(api: Api, (name, access): (&str, Access)) -> Case {
    let body = move |interop: &Interop<'_>| {
        samples(Route::Gl)
            .into_iter()
            .try_for_each(|it| interop.variant(it, || with_access(interop, it, access)))
    };
    let case = Scope::Gl(api)
        .case(&format!("access.{name}"), ACCESS, body)
        .about(format!("Passes data both ways through objects that are made with {}.", access.name))
        .also([RELEASED]);
    claims(case, api, ["buffers"; 2])
}
