//! Kernels that read what earlier ones wrote, with no wait between them.

use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Test};
use pixels::sampler::{Addressing, Sampler};
use pixels::table::{BGRA, FLOAT, RGBA, UNORM_INT8, UNORM_INT16};
use pixels::{Format, Region, Texels};

use super::programs::covering;
use super::read::new_sampler;
use super::setting::Access;
use crate::formats::{READ_ONLY, all_listed};
use crate::image::Image;
use crate::kind::Kind;

const SEES_EARLIER: Rule = Rule {
    id: "image.passes",
    text: "A kernel reads from an image what an earlier kernel in its in-order queue wrote \
        there, in every version of OpenCL C.",
    section: opencl_c("image-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FORMAT: Format = Format { order: RGBA, data_type: UNORM_INT8 };
const SIZE: [usize; 3] = [131, 67, 1];
const PASSES: u64 = 10;

/// Of the images that are added, in turn.
const TERMS: [Format; 4] = [
    FORMAT,
    Format { order: RGBA, data_type: UNORM_INT16 },
    Format { order: RGBA, data_type: FLOAT },
    Format { order: BGRA, data_type: UNORM_INT8 },
];

const INTEGERS: &str = "(at)";
const FLOATS: &str = "convert_float2(at)";

/// The other cases ask for the device's newest language. The last two show the older ones.
pub fn cases() -> Vec<Case> {
    vec![
        case("integer", INTEGERS, Language::Newest, "at integer coordinates")
            .khronos("test_basic:image_multipass_integer_coord")
            .khronos("test_basic:image_param")
            .khronos("test_basic:mri_one")
            .khronos("test_basic:mri_multiple"),
        case("float", FLOATS, Language::Newest, "at float coordinates")
            .khronos("test_basic:image_multipass_float_coord"),
        case("default_language", INTEGERS, Language::Default, "built without -cl-std"),
        case("opencl_c_1_2", FLOATS, Language::C12, "built as OpenCL C 1.2"),
    ]
}

#[track_caller]
fn case(name: &str, coordinate: &str, language: Language, how: &str) -> Case {
    let source = Source::new(include_str!("passes.cl")).define("COORDINATE(at)", coordinate);
    Case::new(format!("image.passes.{name}"), SEES_EARLIER, summed)
        .about(format!("Sums {PASSES} images of several formats and sizes by as many launches with no wait between, {how}."))
        .family("image.passes")
        .requires([Requirement::Images])
        .program(source.language(language))
}

fn summed(t: &Test<'_>) -> Result {
    let image = |access: Access, stream: u64| {
        Image::seeded(t, access.flags(), Kind::Image2d, FORMAT, SIZE, stream)
    };
    let listed = all_listed(t, READ_ONLY, Kind::Image2d)?;
    let of_stream = |n: u64| {
        let format = Some(TERMS[n as usize % TERMS.len()]).filter(|it| listed.contains(it));
        term(t, format.unwrap_or(FORMAT), n)
    };
    let terms: Vec<(Image, Texels)> = (0..PASSES).map(of_stream).collect::<Result<_>>()?;
    let mut sums = [image(Access::ReadWrite, PASSES)?, image(Access::ReadWrite, PASSES + 1)?];
    let sampler =
        new_sampler(t, Sampler { addressing: Addressing::ClampToEdge, ..Sampler::ABSENT })?;
    let kernel = t.kernel("add")?;
    let range = covering(t, &kernel, SIZE)?;
    for (term, bytes) in &terms {
        t.launch(&kernel, &range, &[&term.memory, &sums[0].memory, &sums[1].memory, &sampler])?;
        sums[1].model = added(bytes, &sums[0].model);
        sums.swap(0, 1);
    }
    sums[0].expect_model(t, "the image that the last pass wrote")?;
    sums[1].expect_model(t, "the image that the last pass read")
}

/// An image that is larger than the sums, with the bytes that the kernel makes of the part it reads.
fn term(t: &Test<'_>, format: Format, stream: u64) -> Result<(Image, Texels)> {
    let size = [SIZE[0] + 7 * stream as usize, SIZE[1] + stream as usize, 1];
    let bytes = Texels::random(FORMAT, size, &mut t.rng(stream));
    let texels = Texels::from_fn(format, size, |index| {
        format.encode(FORMAT.load(&bytes.bytes, index).map(|byte| (byte as f32 / 255.0).to_bits()))
    });
    let make = if stream.is_multiple_of(3) { Image::copied } else { Image::holding };
    Ok((make(t, READ_ONLY, Kind::Image2d, texels)?, bytes.crop(Region::whole(SIZE))))
}

fn added(one: &Texels, other: &Texels) -> Texels {
    let flipped = other.bytes.rchunks(FORMAT.bytes(SIZE[0])).flatten();
    let bytes = one.bytes.iter().zip(flipped).map(|(a, b)| a.wrapping_add(*b)).collect();
    Texels { bytes, ..*one }
}
