//! Pixels as a kernel or a shader finds them: four lanes of 32 bits.
//!
//! Bytes alone would not show a format that is stated wrongly, and some objects give no bytes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;

use fixtures::constants::{CL_UNORM_INT24, IMAGE_FORMAT, expect_constants};
use fixtures::exchange::{READ_WRITE, channel_bytes};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, ImageFormat, Kernel, Mem, NdRange, Program, View};
use harness::oracle::{Allowed, Scalar};
use harness::{Language, Result, Source, Test, Value};

use crate::description::{Description, Part};
use crate::format::{COLOUR, Class, DEPTH, Format};
use crate::interop::Interop;

/// Of one context, by the type of image, the class, and whether there is a stencil. Each is built
/// apart, so that one which a compiler lacks fails no other.
pub type Programs = Rc<RefCell<HashMap<(String, Class, bool), Program>>>;

/// What the kernel found.
pub struct Found {
    pub values: Host<u32>,
    answers: Host<cl_int>,
}

fn image_type(Description { target, format, .. }: Description) -> String {
    let shape = match target.kind.value {
        CL_MEM_OBJECT_IMAGE1D => "1d",
        CL_MEM_OBJECT_IMAGE1D_BUFFER => "1d_buffer",
        CL_MEM_OBJECT_IMAGE1D_ARRAY => "1d_array",
        CL_MEM_OBJECT_IMAGE2D_ARRAY => "2d_array",
        CL_MEM_OBJECT_IMAGE3D => "3d",
        _ => "2d",
    };
    let msaa = if target.is_multisample() { "_msaa" } else { "" };
    let depth = if format.class() == Class::Depth { "_depth" } else { "" };
    format!("image{shape}{msaa}{depth}_t")
}

fn source(description: Description) -> Source {
    const HEIGHT: &str = "get_image_height(image)";
    const LAYERS: &str = "get_image_array_size(image)";
    let Description { target, format, .. } = description;
    let (at, second, third) = match target.kind.value {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => ("at.xy", LAYERS, "1"),
        CL_MEM_OBJECT_IMAGE2D => ("at.xy", HEIGHT, "1"),
        CL_MEM_OBJECT_IMAGE2D_ARRAY => ("at", HEIGHT, LAYERS),
        CL_MEM_OBJECT_IMAGE3D => ("at", HEIGHT, "get_image_depth(image)"),
        _ => ("at.x", "1", "1"),
    };
    // Images of one dimension have no such function.
    let dimensions = if second == HEIGHT { "get_image_dim(image).xy" } else { "size.xy" };
    let (vector, read) = match format.class() {
        Class::Float | Class::Depth => ("float4", "read_imagef"),
        Class::Signed => ("int4", "read_imagei"),
        Class::Unsigned => ("uint4", "read_imageui"),
    };
    let (sample, samples) = if target.is_multisample() {
        (", sample", "get_image_num_samples(image)")
    } else {
        ("", "1")
    };
    let is_alike =
        |it: &&Format| (it.class(), it.has_stencil()) == (format.class(), format.has_stencil());
    let alike: Vec<ImageFormat> =
        COLOUR.iter().chain(&DEPTH).filter(is_alike).flat_map(|it| it.images()).collect();
    let source = Source::new(include_str!("values.cl"))
        .define("IMAGE", image_type(description))
        .define("VECTOR", vector)
        .define("READ", format!("{read}(image, {at}{sample})"))
        .define("SECOND_SIZE", second)
        .define("THIRD_SIZE", third)
        .define("SAMPLES", samples)
        .define("DIMENSIONS", dimensions)
        .define("HOST_ORDER", host_value("order", alike.iter().map(|it| it.order)))
        .define("HOST_DATA_TYPE", host_value("data_type", alike.iter().map(|it| it.data_type)))
        .language(Language::Default)
        .apart();
    let extensions = [
        (format.class() == Class::Depth, "cl_khr_depth_images"),
        (target.is_multisample(), "cl_khr_gl_msaa_sharing"),
    ];
    extensions.into_iter().filter(|it| it.0).fold(source, |source, it| source.extension(it.1))
}

/// An expression that turns a kernel's constant into the host's, which may have another value.
/// OpenCL C 1.2 has no name for sRGB.
fn host_value(variable: &str, constants: impl Iterator<Item = Named<cl_uint>>) -> String {
    let mut constants: Vec<Named<cl_uint>> = constants.filter(|it| it.value != CL_sRGBA).collect();
    constants.sort_by_key(|it| it.value);
    constants.dedup();
    let arm =
        |it: &Named<cl_uint>| format!("{variable} == CLK{} ? {:#x} : ", &it.name[2..], it.value);
    constants.iter().map(arm).chain([variable.into()]).collect()
}

fn kernel(interop: &Interop<'_>, description: Description) -> Result<Kernel> {
    let format = description.format;
    let key = (image_type(description), format.class(), format.has_stencil());
    let mut programs = interop.value_programs.borrow_mut();
    if !programs.contains_key(&key) {
        let label = format!("{}-{:?}", key.0, key.1).to_lowercase();
        let built = interop.t.labelled_program(&label, interop.context(), &source(description))?;
        programs.insert(key.clone(), built);
    }
    Ok(programs[&key].kernel(c"read_values")?)
}

/// Runs the kernel on an acquired image, and blocks.
pub fn read(
    interop: &Interop<'_>,
    image: &Mem,
    description: Description,
    part: Part,
) -> Result<Found> {
    fn poisoned<T: Scalar>(interop: &Interop<'_>, len: usize) -> Result<Mem> {
        let buffer = interop.context().buffer(READ_WRITE, len * size_of::<T>())?;
        interop.queue().write_host(&buffer, &Host::<T>::new(len))?;
        Ok(buffer)
    }
    let ([width, height, depth], queue) = (part.size, interop.queue());
    let lanes = 4 * width * height * depth * description.samples;
    let size = Value([width, height, depth, description.samples].map(|it| it as cl_int));
    let (values, answers) = (poisoned::<u32>(interop, lanes)?, poisoned::<cl_int>(interop, 8)?);
    let (kernel, range) = (kernel(interop, description)?, NdRange::of(&[256]));
    interop.t.launch_on(queue, &kernel, &range, &[image, &size, &values, &answers])?;
    Ok(Found { values: queue.read(&values, 0, lanes)?, answers: queue.read(&answers, 0, 8)? })
}

impl Found {
    /// `format` is what the host was told, if that is listed.
    pub fn expect_answers(
        &self,
        t: &Test<'_>,
        (description, part): (Description, Part),
        format: Option<ImageFormat>,
    ) -> Result {
        let ([width, height, depth], title) = (part.size, description.title(part));
        t.expect_equal(
            format_args!("the three sizes and the number of samples that a kernel saw of {title}"),
            self.answers.view().slice(0..4),
            &[width, height, depth, description.samples].map(|it| it as cl_int),
        )?;
        t.expect_equal(
            format_args!("the width and height that get_image_dim gave of {title}"),
            self.answers.view().slice(6..8),
            &[width, height].map(|it| it as cl_int),
        )?;
        let Some(format) = format.filter(|it| it.order.value != CL_sRGBA) else { return Ok(()) };
        let what = format!("the channel order and data type that a kernel saw of {title}");
        expect_constants(
            t,
            what,
            IMAGE_FORMAT,
            self.answers.view().slice(4..6).cast(),
            &format.values(),
        )
    }
}

/// What lane number `at` of all pixels holds, whose `bytes` are as OpenGL takes them. What a channel
/// that the format lacks reads as is for the group `image` to judge.
fn stored(format: Format, bytes: &[u8], at: usize) -> Option<u32> {
    let (pixel, lane) = (&bytes[at / 4 * format.pixel_bytes..][..format.pixel_bytes], at % 4);
    let size = if format.has_stencil() { 4 } else { channel_bytes(format.image.data_type) };
    let channel = if format.image.order.value == CL_BGRA { [2, 1, 0, 3][lane] } else { lane };
    let is_stencil = format.has_stencil() && lane > 0;
    let channel = pixel.chunks(size).nth(channel).filter(|_| !is_stencil)?;
    Some(channel.iter().rev().fold(0, |all, byte| all << 8 | u32::from(*byte)))
}

fn sign_extended(format: Format, stored: u32) -> i32 {
    let unused = 32 - 8 * channel_bytes(format.image.data_type);
    (stored << unused) as i32 >> unused
}

/// The floats that stand for this stored value and for no other. How exactly a device converts is
/// for the group `image` to judge.
fn floats(format: Format, lane: usize, stored: u32) -> Allowed<f32> {
    let around = |steps: f64, margin: f64, one: u32| {
        [steps - margin, steps + margin].map(|it| it / f64::from(one))
    };
    let signed = || f64::from(sign_extended(format, stored));
    let [least, most] = match format.image.data_type.value {
        CL_FLOAT => return Allowed::exactly(f32::from_bits(stored)),
        CL_HALF_FLOAT => return Allowed::exactly(half::f16::from_bits(stored as u16).to_f32()),
        _ if format.image.order.value == CL_sRGBA && lane < 3 => {
            around(stored.into(), 0.5, 0xFF).map(pixels::srgb_to_linear)
        }
        CL_UNORM_INT8 => around(stored.into(), 0.49, 0xFF),
        CL_UNORM_INT16 => around(stored.into(), 0.49, 0xFFFF),
        CL_SNORM_INT8 => around(signed(), 0.49, 0x7F),
        CL_SNORM_INT16 => around(signed(), 0.49, 0x7FFF),
        // A float is no finer than a step, and the value may pass through two conversions.
        CL_UNORM_INT24 => around((stored >> 8).into(), 3.0, 0xFF_FFFF),
        _ => unreachable!("{} holds integers", format.internal.name),
    };
    Allowed::between(least as f32, most as f32)
}

/// `bytes` are those of the part, as OpenGL takes them.
pub fn expect(
    t: &Test<'_>,
    what: impl Display,
    (description, part): (Description, Part),
    found: View<'_, u32>,
    bytes: &[u8],
) -> Result {
    let format = description.format;
    let label = |index: usize| {
        let ([width, height, depth], pixel) = (part.size, index / 4);
        let at = [pixel % width, pixel / width % height, pixel / width / height % depth];
        let (name, at) =
            (["red", "green", "blue", "alpha"][index % 4], &at[..description.target.dimensions]);
        let name = if format.class() == Class::Depth { "the depth" } else { name };
        match description.samples {
            1 => format!("{name} of pixel {at:?}"),
            _ => format!("{name} of sample {} of pixel {at:?}", pixel / (width * height * depth)),
        }
    };
    let stored = |at: usize| stored(format, bytes, at);
    match format.class() {
        Class::Unsigned => t.expect_each(what, found, |at| stored(at).map(Allowed::exactly), label),
        Class::Signed => {
            let allowed = |at: usize| Some(Allowed::exactly(sign_extended(format, stored(at)?)));
            t.expect_each(what, found.cast::<i32>(), allowed, label)
        }
        Class::Float | Class::Depth => {
            let allowed = |at: usize| Some(floats(format, at % 4, stored(at)?));
            t.expect_each(what, found.cast::<f32>(), allowed, label)
        }
    }
}

/// Whether [`expect`] would pass.
pub fn agree(format: Format, found: &[u32], bytes: &[u8]) -> bool {
    found.iter().enumerate().all(|(at, &bits)| {
        stored(format, bytes, at).is_none_or(|stored| match format.class() {
            Class::Unsigned => bits == stored,
            Class::Signed => bits as i32 == sign_extended(format, stored),
            Class::Float | Class::Depth => {
                floats(format, at % 4, stored).contains(f32::from_bits(bits))
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stands_for_its_own_bytes_and_not_for_a_neighbour() {
        let agrees = |name, values: [f32; 4], bytes: &[u8]| {
            agree(Format::named(name), &values.map(f32::to_bits), bytes)
        };
        assert!(agrees("rg8", [0.2, 1.0, 0.0, 1.0], &[51, 255]));
        assert!(!agrees("rg8", [0.2, 1.0, 0.0, 1.0], &[52, 255]));
        assert!(!agrees("rg8", [1.0, 0.2, 0.0, 1.0], &[51, 255]));
        assert!(agrees("r16_snorm", [-1.0, 0.0, 0.0, 1.0], &[0x01, 0x80]));
        assert!(!agrees("r16_snorm", [-1.0, 0.0, 0.0, 1.0], &[0x02, 0x80]));
        assert!(agrees("srgb8_alpha8", [0.0, 0.21586, 1.0, 0.2], &[0, 128, 255, 51]));
        assert!(!agrees("srgb8_alpha8", [0.0, 0.50196, 1.0, 0.2], &[0, 128, 255, 51]));
        assert!(agree(Format::named("r8i"), &[-128i32 as u32, 0, 0, 1], &[0x80]));
    }
}
