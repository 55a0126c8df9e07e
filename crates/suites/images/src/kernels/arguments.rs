//! Images and samplers as arguments: in a kernel's copy, changed after a launch, and where they do not belong.

use fixtures::Site;
use fixtures::events::backlog;
use fixtures::features::V2_1;
use fixtures::kernels::clone_kernel;
use harness::cl::sys::*;
use harness::cl::{Kernel, NdRange};
use harness::rules::prelude::*;
use harness::{
    Case, Language, Local, Requirement, Result, Source, Stop, Test, Value, set_arguments,
};
use pixels::sampler::{Addressing, Sampler};
use pixels::table::DEPTH;
use pixels::{Format, Region};

use super::programs::for_images;
use super::read::new_sampler;
use super::setting::Access;
use crate::formats::{COMMON, READ_ONLY, listed, require_kind};
use crate::image::{Image, allocate};
use crate::kind::Kind;

const CLONED: Rule = Rule {
    id: "image.clone_kernel",
    text: "A kernel's copy keeps the images, samplers and other arguments that were set, \
        whatever the original is given later.",
    section: api("clCloneKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const KEEPS_SAMPLER: Rule = Rule {
    id: "sampler.launch_keeps_it",
    text: "A launch uses the sampler that was set when it was enqueued, even if that is replaced \
        or released before it runs.",
    section: api("clReleaseSampler"),
    khronos: Khronos::Not,
    ..CLONED
};

const REFUSED: Rule = Rule {
    id: "image.argument_error",
    text: "clSetKernelArg refuses, for an image parameter, a memory object that is no such \
        image.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

/// Earlier versions have only the catch-all `CL_INVALID_ARG_VALUE` for it.
const CODE: Rule = Rule {
    id: "image.argument_error_code",
    text: "clSetKernelArg gives CL_INVALID_MEM_OBJECT for a buffer in place of an image.",
    binds: Binds::Since(3, 1),
    khronos: Khronos::Only,
    ..REFUSED
};

/// OpenCL 3.1 asks of this type only that the image be 2D.
const NEEDS_SAMPLES: Rule = Rule {
    id: "image.argument_needs_samples",
    text: "clSetKernelArg gives CL_INVALID_MEM_OBJECT for an image2d_msaa_t without samples.",
    binds: Binds::Before(3, 1),
    ..CODE
};

const TAKES_IMAGE: &str = "kernel void OWN(take)(read_only IMAGE image, global int *out) { *out = get_image_width(image); }";

const DEPTH_IMAGES: Requirement = Requirement::Extension("cl_khr_depth_images");
const MULTISAMPLED: &str = "cl_khr_gl_msaa_sharing";

pub fn cases() -> Vec<Case> {
    let cloned = Case::new("image.clone_kernel", CLONED, cloned)
        .about(
            "Clones a kernel with every kind of argument, changes the original, and runs the copy.",
        )
        .requires([Requirement::Images, V2_1])
        .program(Source::new(include_str!("arguments.cl")).language(Language::Newest))
        .khronos("test_api:clone_kernel_with_buf_image_kernels");
    let types = Kind::ALL.map(|kind| (kind, false)).into_iter();
    let refusals =
        types.chain([(Kind::Image2d, true), (Kind::Array2d, true)]).map(|(kind, is_depth)| {
            let name = format!(
                "image.argument_error.{}{}",
                kind.name(),
                if is_depth { "_depth" } else { "" }
            );
            Case::new(name, REFUSED, move |t| refuses_buffer(t, kind, is_depth))
                .about(format!(
                    "Sets a parameter for {} to such an image, and then to a buffer.",
                    kind.plural()
                ))
                .also((!is_depth).then_some(CODE))
                .requires(is_depth.then_some(DEPTH_IMAGES))
                .program(for_images(Source::new(TAKES_IMAGE), kind, "read_only", is_depth))
                .khronos("test_api:negative_set_kernel_arg_invalid_image")
        });
    let multisampled = [
        ("2d_msaa", NEEDS_SAMPLES),
        ("2d_array_msaa", REFUSED),
        ("2d_msaa_depth", REFUSED),
        ("2d_array_msaa_depth", REFUSED),
    ]
    .map(|(name, rule)| {
        let source = Source::new(TAKES_IMAGE).define("IMAGE", format!("image{name}_t"));
        Case::new(format!("image.argument_error.{name}"), REFUSED, move |t| refuses_plain(t, rule))
            .about(format!("Sets an image{name}_t to a buffer, and to a 2D image without samples."))
            .also([rule])
            .requires([Requirement::Extension(MULTISAMPLED)])
            .program(source.language(Language::Newest).extension(MULTISAMPLED))
            .khronos("test_api:negative_set_kernel_arg_invalid_image_msaa")
    });
    let finish = |case: Case| {
        case.family("image.argument_error").call("clSetKernelArg").requires([Requirement::Images])
    };
    let samplers = [("replaced", false), ("released", true)].map(|(name, releases)| {
        Case::new(format!("sampler.launch.{name}"), KEEPS_SAMPLER, move |t| {
            two_samplers(t, releases)
        })
        .about(format!("Launches a kernel twice, and the first sampler is {name} in between."))
        .family("sampler.launch")
        .requires([Requirement::Images])
        .program(Source::new(include_str!("arguments.cl")).language(Language::Newest).apart())
    });
    refusals.chain(multisampled).map(finish).chain([cloned]).chain(samplers).collect()
}

/// Samplers come in batches, so that one of the second may well get the memory of one of the first.
fn two_samplers(t: &Test<'_>, releases: bool) -> Result {
    const BATCH: usize = 16;
    let image = |access: Access, stream: u64| {
        Image::seeded(t, access.flags(), Kind::Image2d, COMMON, [3, 2, 1], stream)
    };
    let from = image(Access::ReadOnly, 0)?;
    let mut targets = [image(Access::WriteOnly, 1)?, image(Access::WriteOnly, 2)?];
    let (kernel, out) = (t.kernel("every_kind")?, t.output::<u32>(4)?);
    let (number, fraction, pair) = (Value(7u32), Value(0.5f32), Value([11u32, 13]));
    backlog(&Site::of(t)?)?;
    let mut kept = Vec::new();
    for (to, addressing) in targets.iter().zip([Addressing::ClampToEdge, Addressing::Clamp]) {
        let new = |_| new_sampler(t, Sampler { addressing, ..Sampler::ABSENT });
        let batch = (0..BATCH).map(new).collect::<Result<Vec<_>>>()?;
        let sampler = &batch[BATCH - 4];
        set_arguments(
            &kernel,
            &[&from.memory, sampler, &to.memory, &number, &fraction, &pair, &Local(64), &out],
        )?;
        t.queue.launch(&kernel, &NdRange::of(&[1]), &[])?;
        kept.extend((!releases).then_some(batch));
    }
    targets[0].model.fill(Region::whole([1; 3]), from.model.stored([2, 0, 0]));
    targets[1].model.fill(Region::whole([1; 3]), [0; 4]);
    targets[0].expect_model(t, "the image that got a texel with CL_ADDRESS_CLAMP_TO_EDGE")?;
    targets[1].expect_model(t, "the image that got the border colour with CL_ADDRESS_CLAMP")
}

/// The copy keeps every argument, whatever the original is given afterwards.
fn cloned(t: &Test<'_>) -> Result {
    let image = |access: Access, stream: u64| {
        Image::seeded(t, access.flags(), Kind::Image2d, COMMON, [3, 2, 1], stream)
    };
    let sampler =
        |addressing: Addressing| new_sampler(t, Sampler { addressing, ..Sampler::ABSENT });
    let (from, mut to, edge) = (
        image(Access::ReadOnly, 0)?,
        image(Access::WriteOnly, 1)?,
        sampler(Addressing::ClampToEdge)?,
    );
    let (kernel, out) = (t.kernel("every_kind")?, t.output::<u32>(4)?);
    let (number, fraction, pair) = (Value(7u32), Value(0.5f32), Value([11u32, 13]));
    set_arguments(
        &kernel,
        &[&from.memory, &edge, &to.memory, &number, &fraction, &pair, &Local(64), &out],
    )?;
    let copy = clone_kernel(&kernel)?;
    let (other_from, other_to, border) =
        (image(Access::ReadOnly, 2)?, image(Access::WriteOnly, 3)?, sampler(Addressing::Clamp)?);
    set_arguments(&kernel, &[&other_from.memory, &border, &other_to.memory, &Value(8u32)])?;

    t.queue.launch(&copy, &NdRange::of(&[1]), &[])?;
    to.model.fill(Region::whole([1; 3]), from.model.stored([2, 0, 0]));
    to.expect_model(t, "the image that the cloned kernel was given")?;
    other_to.expect_model(t, "the image that only the original was given")?;
    t.expect_equal(
        "the cloned kernel's other arguments",
        &t.read(&out)?,
        &[7, 0.5f32.to_bits(), 11, 13],
    )
}

fn expect_refusal(t: &Test<'_>, kernel: &Kernel, codes: &[cl_int]) -> Result {
    let buffer = t.context.buffer(READ_ONLY, 256)?;
    t.expect_error("clSetKernelArg with a buffer for an image", codes, || {
        kernel.set_memory(0, &buffer)
    })
}

fn refuses_buffer(t: &Test<'_>, kind: Kind, is_depth: bool) -> Result {
    require_kind(t, kind)?;
    let is_suited = |format: &Format| (format.order == DEPTH) == is_depth;
    let Some(format) = listed(t, READ_ONLY, kind)?.into_iter().find(is_suited) else {
        return Err(Stop::Skip("the device lists no format for this type of image".into()));
    };
    let (image, _buffer) = allocate(t, READ_ONLY, kind, format, kind.fit(format, [4; 3]))?;
    let kernel = t.kernel("take")?;
    kernel.set_memory(0, &image)?;
    // The extension for depth images has always named the code.
    if is_depth {
        return expect_refusal(t, &kernel, &[CL_INVALID_MEM_OBJECT]);
    }
    expect_refusal(t, &kernel, &[CL_INVALID_MEM_OBJECT, CL_INVALID_ARG_VALUE])?;
    t.under(&CODE, || expect_refusal(t, &kernel, &[CL_INVALID_MEM_OBJECT]))
}

/// Only OpenGL makes multisampled images, so no valid call comes first.
fn refuses_plain(t: &Test<'_>, rule: Rule) -> Result {
    let (kernel, (image, _)) =
        (t.kernel("take")?, allocate(t, READ_ONLY, Kind::Image2d, COMMON, [4, 4, 1])?);
    let (what, codes) = ("a plain 2D image for a multisampled one", &[CL_INVALID_MEM_OBJECT]);
    t.go_on(expect_refusal(t, &kernel, codes))?;
    t.under(&rule, || t.expect_error(what, codes, || kernel.set_memory(0, &image)))
}
