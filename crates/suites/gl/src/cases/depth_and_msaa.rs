//! Textures of depth, of depth and stencil, and of several samples.

use fixtures::errors::{Arguments, Row, change, row};
use fixtures::exchange::{
    Layout, LazyProgram, Modelled, NOTHING, Object, READ_ONLY, READ_WRITE, WRITE_ONLY, Way,
    displaced, program_for_depth,
};
use harness::cl::sys::*;
use harness::cl::{self, Host, Mem, named};
use harness::rules::{self, Binds, Khronos, Rule};
use harness::{Case, Depth, Requirement, Result};

use super::rounds::{RELEASED, rounds_case, variant};
use super::{GL_DEPTH, GL_MSAA, Scope, Valid, claims, effort};
use crate::description::*;
use crate::format::{COLOUR, Class, DEPTH, Format, RGBA8};
use crate::interop::Interop;
use crate::native::Api;
use crate::shared::{Shared, Sharing};
use crate::wrapped::Wrapped;

const WRITES_BESIDE_STENCIL: Rule = Rule {
    id: "gl.depth.writes_beside_stencil",
    text: "A kernel can write the depth of a texture of depth and stencil, even if no such format is listed for writing.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..RELEASED
};

const FLOAT_DEPTH: Format = DEPTH[1];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for (target, test) in [(TEXTURE_2D, "2D"), (ARRAY_2D, "2Darray")] {
        let tests =
            format!("images_read_{test}_depth images_write_{test}_depth image_methods_depth");
        cases
            .extend(DEPTH.map(|format| claims(depth_case(api, target, format), api, [&tests, ""])));
    }
    for (target, test) in [(MULTISAMPLE, "2D"), (MULTISAMPLE_ARRAY, "2Darray")] {
        let tests = format!("images_read_{test}_multisample image_methods_multisample");
        for format in COLOUR.into_iter().chain(DEPTH) {
            let tests = if format.is_since_2_0() { "" } else { &tests };
            cases.push(claims(msaa_case(api, target, format), api, [tests, ""]));
        }
    }
    let stencil = Description::small(TEXTURE_2D, DEPTH[2]);
    let msaa = Description { samples: 4, ..Description::small(MULTISAMPLE, RGBA8) };
    cases.push(
        refusals(api, "depth", "restrictions-on-depth-stencil-images", stencil)
            .requires([GL_DEPTH]),
    );
    cases.push(refusals(api, "msaa", "restrictions-on-msaa-images", msaa).requires([GL_MSAA]));
    cases.into_iter().map(|case| case.requires([Requirement::Images])).collect()
}

fn depth_case(api: Api, target: Target, format: Format) -> Case {
    let body = move |interop: &Interop<'_>| {
        // The worker's build is of the program for colour.
        let mut own = interop.clone();
        own.exchange.program = LazyProgram::default();
        let (interop, small) = (&own, Description::small(target, format));
        // Khronos's test takes a rectangle for a 2D texture too.
        let rectangle =
            (api == Api::Gl && target == TEXTURE_2D).then(|| Description::small(RECTANGLE, format));
        for description in [
            small,
            Description::new(target, format, [1, 1, 1]),
            Description::new(target, format, [256, 65, 2]),
        ]
        .into_iter()
        .chain(rectangle)
        {
            variant(interop, description, &Way::ALL)?;
        }
        interop.variant(format!("{small}-drawn"), || {
            let mut shared = Shared::new(interop, small)?;
            shared.redraw()?;
            shared.acquire(shared.all())?;
            shared.check_kernel("after OpenGL drew it")?;
            shared.release(shared.all())
        })?;
        match format.has_stencil() {
            true => interop.variant(format!("{small}-written"), || {
                let layout = small.layout(small.parts()[0], format.image);
                match interop.exchange.supports(layout, WRITE_ONLY)? {
                    true => interop.t.under(&RELEASED, || write_beside_stencil(interop, small)),
                    false => interop.t.must_accept(&WRITES_BESIDE_STENCIL, || {
                        write_beside_stencil(interop, small)
                    }),
                }
            }),
            false => Ok(()),
        }
    };
    let mut case =
        rounds_case(Scope::Gl(api), &format!("depth.{}.{}", target.name, format.name()), body);
    case.programs.clear();
    case.program(program_for_depth())
        .about(format!(
            "Passes {} through {}, in each way that the format allows.",
            format.internal.name, target.constant.name
        ))
        .declared_at(format.source)
        .also(format.has_stencil().then_some(WRITES_BESIDE_STENCIL))
        .requires([GL_DEPTH])
        .call("clCreateFromGLTexture")
        .efforts(effort(0.5, 64), effort(0.5, 64))
}

/// Only a kernel can write such an image, and a device need not allow that.
fn write_beside_stencil(interop: &Interop<'_>, description: Description) -> Result {
    let (exchange, part) = (&interop.exchange, description.parts()[0]);
    let floats = Layout::image(description.target.kind, FLOAT_DEPTH.image, part.size);
    let mut shared =
        Shared::new(interop, Sharing { access: Some(WRITE_ONLY), ..description.into() })?;
    let (src, depths) = (
        exchange.ordinary(floats, READ_ONLY)?,
        interop.noise(floats.rows.bytes(), FLOAT_DEPTH.bits()),
    );
    exchange.write(&src, &depths)?;
    shared.acquire(shared.all())?;
    exchange.displace(&src, &shared.objects[0], NOTHING)?;
    shared.release(shared.all())?;
    // No shader here reads the stencil, so the model may hold any.
    let pixel = |depth: &[u8]| match description.format.pixel_bytes {
        4 => {
            let steps =
                f64::from(bytemuck::pod_read_unaligned::<f32>(depth)) * f64::from(0xFF_FFFF);
            ((steps.round() as u32) << 8).to_le_bytes().to_vec()
        }
        _ => [depth, &[0; 4]].concat(),
    };
    let pixels: Vec<u8> =
        displaced(floats, depths.values(), NOTHING).chunks(4).flat_map(pixel).collect();
    shared.now_holds(&pixels);
    shared.check_opengl("after a kernel wrote it")
}

fn msaa_case(api: Api, target: Target, format: Format) -> Case {
    let body = move |interop: &Interop<'_>| {
        // Every OpenGL has four samples.
        let counts: &[usize] =
            if interop.t.depth == Depth::Full { &[4, 2, 8, 16, 32] } else { &[4] };
        counts.iter().try_for_each(|&samples| {
            variant(
                interop,
                Description { samples, ..Description::new(target, format, [19, 13, 3]) },
                &[],
            )
        })
    };
    rounds_case(
        Scope::Gl(api),
        &format!("msaa.{}.{}", target.name.trim_end_matches("_msaa"), format.name()),
        body,
    )
    .about(format!(
        "Draws a value of {} into each sample of {}, and has a kernel read them all.",
        format.internal.name, target.constant.name
    ))
    .declared_at(format.source)
    .requires([GL_MSAA].into_iter().chain((format.class() == Class::Depth).then_some(GL_DEPTH)))
    .call("clCreateFromGLTexture")
    .efforts(effort(0.1, 64), effort(0.5, 64))
}

/// A command on one pixel of `image`, which is `ordinary` in the valid call.
struct Command {
    image: Mem,
    ordinary: Object,
    buffer: Mem,
    wrapped: Wrapped,
}

const PIXEL: [usize; 3] = [1; 3];

type Enqueue = fn(&Command) -> cl::Result<()>;

#[rustfmt::skip]
const COMMANDS: [(&str, &str, Enqueue); 8] = [
    ("clEnqueueReadImage", "read", |it| {
        // SAFETY: no pixel is larger.
        unsafe { it.queue().read_image(&it.image, cl::Rows { pixel_bytes: 256, size: PIXEL }) }.map(drop)
    }),
    ("clEnqueueWriteImage", "write", |it| {
        // SAFETY: no pixel is larger.
        unsafe { it.queue().write_image(&it.image, cl::Rows { pixel_bytes: 256, size: PIXEL }, &Host::new(256)) }
    }),
    ("clEnqueueCopyImage", "copy_from", |it| it.queue().copy_image((&it.image, [0; 3]), (&it.ordinary.memory, [1, 0, 0]), PIXEL, &[]).map(drop)),
    ("clEnqueueCopyImage", "copy_to", |it| it.queue().copy_image((&it.ordinary.memory, [1, 0, 0]), (&it.image, [0; 3]), PIXEL, &[]).map(drop)),
    ("clEnqueueCopyImageToBuffer", "copy_to_buffer", |it| it.queue().copy_image_to_buffer(&it.image, &it.buffer, PIXEL).map(drop)),
    ("clEnqueueCopyBufferToImage", "copy_from_buffer", |it| it.queue().copy_buffer_to_image(&it.buffer, &it.image, PIXEL).map(drop)),
    ("clEnqueueFillImage", "fill", |it| it.queue().fill_image(&it.image, [0; 4], PIXEL).map(drop)),
    ("clEnqueueMapImage", "map", |it| {
        let rows = cl::Rows { pixel_bytes: 1, size: PIXEL };
        // SAFETY: no pixel is smaller.
        unsafe { it.queue().read_mapped_image(&it.image, named!(CL_MEM_OBJECT_IMAGE2D), rows) }.map(drop)
    }),
];

impl Command {
    fn new(interop: &Interop<'_>, description: Description) -> Result<Command> {
        let mut shared = Shared::new(interop, description)?;
        shared.acquire(shared.all())?;
        let layout = Layout::image(TEXTURE_2D.kind, RGBA8.image, [4, 4, 1]);
        let (ordinary, buffer) = (
            interop.exchange.ordinary(layout, READ_WRITE)?,
            interop.exchange.ordinary_buffer(layout)?,
        );
        Ok(Command { image: ordinary.memory.retain()?, ordinary, buffer, wrapped: shared.wrapped })
    }

    fn queue(&self) -> &cl::Queue {
        self.wrapped.site.queue()
    }
}

fn refusals(api: Api, topic: &str, section: &'static str, description: Description) -> Case {
    let valid = COMMANDS.map(|(function, name, enqueue)| {
        Valid::new(function, name, move |interop| {
            Arguments::new(Command::new(interop, description)?, move |it| enqueue(it))
        })
    });
    let has_stencil = description.format.has_stencil();
    let row = Row {
        name: "host_command",
        when: if has_stencil {
            "an image holds depth and stencil"
        } else {
            "an image has several samples"
        },
        // No ordinary image has the first format, so a copy has two errors.
        codes: if has_stencil {
            &[CL_INVALID_OPERATION, CL_IMAGE_FORMAT_MISMATCH]
        } else {
            &[CL_INVALID_OPERATION]
        },
        section: Some(rules::api(section)),
        change: change(|_, call: &mut Arguments<Command>| -> Result {
            call.image = call.wrapped.objects[0].memory.retain()?;
            Ok(())
        }),
        ..row()
    };
    Scope::Gl(api).error_case(topic, &valid, row)
}
