//! Kernels with as many images or samplers as the device allows.

use fixtures::query::expect_allowed;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Device, Info, NdRange, Version, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Buffer, Case, Demand, Language, Requirement, Result, Source, Test};
use pixels::sampler::{Addressing, Coordinates, Filter, Sampler};
use pixels::table::{FLOAT, RGBA, UNORM_INT8, UNORM_INT16};
use pixels::{Colour, Format, Texels};

use super::read::new_sampler;
use super::setting::{Access, READ_WRITE_IMAGES};
use crate::image::Image;
use crate::kind::Kind;

const MOST_ARGUMENTS: Rule = Rule {
    id: "image.most_arguments",
    text: "A kernel can take as many images or samplers as the device advertises, and each \
        argument is the one that was set.",
    section: api("device-queries-table"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LEAST_ARGUMENTS: Rule = Rule {
    id: "image.least_arguments",
    text: "The limits on image and sampler arguments are no less than the least that any \
        version sets for the device's profile.",
    section: api("device-queries-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// The kernel's text can make no more.
const COUNT_BITS: u32 = 10;

const FLOATS: Format = Format { order: RGBA, data_type: FLOAT };

#[derive(Clone, Copy)]
struct Limit {
    /// Selects a part of the kernel's text.
    part: &'static str,
    query: Named<cl_device_info>,
    /// Of a full and of an embedded profile, in the oldest version.
    least: [cl_uint; 2],
    /// The kernel's parameters that do not count.
    others: usize,
}

type Body = fn(&Test<'_>, usize) -> Result;

pub fn cases() -> Vec<Case> {
    let (query, others) = (named!(CL_DEVICE_MAX_READ_IMAGE_ARGS), 1);
    let read = Limit { part: "READ_ONLY", query, least: [128, 8], others };
    let query = named!(CL_DEVICE_MAX_WRITE_IMAGE_ARGS);
    let write = Limit { part: "WRITE_ONLY", query, least: [8, 1], others: 0 };
    let query = named!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS);
    let both = Limit { part: "READ_WRITE", query, least: [64, 8], others };
    let query = named!(CL_DEVICE_MAX_SAMPLERS);
    let samplers = Limit { part: "SAMPLERS", query, least: [16, 8], others: 2 };
    vec![
        case("image.most_arguments.read_only", read, read_each)
            .khronos("test_api:min_max_read_image_args")
            .khronos("test_basic:mri_one")
            .khronos("test_basic:mri_multiple"),
        case("image.most_arguments.write_only", write, |t, count| {
            write_each(t, count, Access::WriteOnly)
        })
        .family("image.most_arguments.written")
        .khronos("test_api:min_max_write_image_args"),
        case("image.most_arguments.read_write", both, |t, count| {
            write_each(t, count, Access::ReadWrite)
        })
        .family("image.most_arguments.written")
        .requires([READ_WRITE_IMAGES]),
        case("sampler.most_arguments", samplers, sample_with_each)
            .khronos("test_api:min_max_samplers"),
    ]
}

impl Limit {
    /// The limit, or as many as the size of a kernel's parameters leaves room for.
    fn count(self, device: &Device) -> cl::Result<usize> {
        let bytes: usize = device.get(named!(CL_DEVICE_MAX_PARAMETER_SIZE))?;
        let room = (bytes / size_of::<cl_ulong>()).saturating_sub(self.others);
        Ok((device.get::<cl_uint>(self.query)? as usize).min(room).min((1 << COUNT_BITS) - 1))
    }
}

#[track_caller]
fn case(name: &str, limit: Limit, body: Body) -> Case {
    let options = move |device: &Device, version: Version| {
        // Without other parameters, the text names the first itself.
        let named = usize::from(limit.others == 0);
        let count = cl::trace::paused(|| limit.count(device))?.saturating_sub(named);
        let bits = (0..COUNT_BITS).map(|bit| format!(" -DBIT{bit}={}", count & 1 << bit));
        Ok(format!(
            "{} -D{}=1{}",
            Language::Newest.option(version),
            limit.part,
            bits.collect::<String>()
        ))
    };
    let body = move |t: &Test<'_>| {
        let least = limit.least[usize::from(t.is_embedded()?)];
        let allowed = Allowed::between(least, cl_uint::MAX);
        t.go_on(t.under(&LEAST_ARGUMENTS, || expect_allowed(t, t.device, limit.query, allowed)))?;
        // The count is all that either the query or the size of the parameters allows.
        let count = limit.count(t.device)?;
        t.at_limit(Demand::of_largest_launch(limit.query.name), || body(t, count))
    };
    Case::new(name, MOST_ARGUMENTS, body)
        .about(format!("Runs a kernel that uses as many arguments as {} says.", limit.query.name))
        .also([LEAST_ARGUMENTS])
        .requires([Requirement::Images])
        .program(Source::verbatim(include_str!("limits.cl").into(), options))
}

fn launch<'a>(
    t: &Test<'_>,
    results: &'a Buffer<Colour>,
    others: impl Iterator<Item = &'a dyn Argument>,
) -> Result {
    let arguments: Vec<&dyn Argument> =
        [results as &dyn Argument].into_iter().chain(others).collect();
    t.launch(&t.kernel("many")?, &NdRange::of(&[1]), &arguments).map(drop)
}

/// Conversions have cases of their own, so this only tells texels apart.
fn expect_colours(
    t: &Test<'_>,
    results: &Buffer<Colour>,
    colour: impl Fn(usize) -> [f64; 4],
) -> Result {
    let allowed = |index: usize| {
        let exact = colour(index / 4)[index % 4] as f32;
        let error = exact.abs() / 128.0;
        Some(Allowed::between(exact - error, exact + error).or(Allowed::equal_to(exact)))
    };
    let label = |index: usize| format!("component {} of read {}", index % 4, index / 4);
    t.expect_each(
        "a read through each argument",
        t.read(results)?.view().cast::<f32>(),
        allowed,
        label,
    )
}

fn read_each(t: &Test<'_>, count: usize) -> Result {
    let image = |n: usize| {
        let format = Format { order: RGBA, data_type: [UNORM_INT8, UNORM_INT16, FLOAT][n % 3] };
        let model = Texels::random(format, [2 + n % 5, 2, 1], &mut t.rng(n as u64));
        match n % 2 {
            0 => Image::holding(t, Access::ReadOnly.flags(), Kind::Image2d, model),
            _ => Image::copied(t, named!(CL_MEM_READ_WRITE), Kind::Image2d, model),
        }
    };
    let images: Vec<Image> = (0..count).map(image).collect::<Result<_>>()?;
    let results = t.output(count)?;
    launch(t, &results, images.iter().map(|image| &image.memory as &dyn Argument))?;
    expect_colours(t, &results, |n| images[n].model.colour([1, 0, 0]))
}

/// Small whole numbers, whose sums are exact.
fn numbered(first: usize) -> Colour {
    [0, 1, 2, 3].map(|component| ((4 * first + component) as f32).to_bits())
}

fn write_each(t: &Test<'_>, count: usize, access: Access) -> Result {
    let image = |n: usize| {
        let model = Texels::from_fn(FLOATS, [2, 2, 1], |index| numbered(count + 4 * n + index));
        let flags = if n.is_multiple_of(2) { access.flags() } else { named!(CL_MEM_READ_WRITE) };
        Image::holding(t, flags, Kind::Image2d, model)
    };
    let mut images: Vec<Image> = (0..count).map(image).collect::<Result<_>>()?;
    let colours: Vec<Colour> = (0..count).map(numbered).collect();
    let arguments: Vec<&dyn Argument> = images.iter().map(|image| &image.memory as _).collect();
    let input = t.input(&colours)?;
    match access {
        Access::ReadWrite => launch(t, &input, arguments.into_iter())?,
        _ => drop(t.launch(&t.kernel("many")?, &NdRange::of(&[1]), &arguments)?),
    }
    images.iter_mut().zip(colours).enumerate().try_for_each(|(n, (image, colour))| {
        let read = if access == Access::ReadWrite { image.model.colour([0; 3]) } else { [0.0; 4] };
        let sum = [0, 1, 2, 3].map(|c| (f32::from_bits(colour[c]) + read[c] as f32).to_bits());
        FLOATS.store(&mut image.model.bytes, 1, sum);
        image.expect_model(t, format_args!("image {n} of {count}"))
    })
}

fn sample_with_each(t: &Test<'_>, count: usize) -> Result {
    // Where each finds 1.375 in a row of four. A border colour may cost a driver another sampler.
    const MODES: [(Addressing, usize); 3] =
        [(Addressing::ClampToEdge, 3), (Addressing::Repeat, 1), (Addressing::MirroredRepeat, 2)];
    let mut rng = t.rng(0);
    let modes: Vec<(Addressing, usize)> =
        (0..count).map(|_| MODES[rng.usize(..MODES.len())]).collect();
    let sampler = |&(addressing, _): &(Addressing, usize)| {
        new_sampler(
            t,
            Sampler { coordinates: Coordinates::Normalized, addressing, filter: Filter::Nearest },
        )
    };
    let samplers: Vec<cl::Sampler> = modes.iter().map(sampler).collect::<Result<_>>()?;
    let model = Texels::from_fn(FLOATS, [4, 1, 1], numbered);
    let image = Image::holding(t, named!(CL_MEM_READ_WRITE), Kind::Image2d, model)?;
    let (results, each) =
        (t.output(count)?, samplers.iter().map(|sampler| sampler as &dyn Argument));
    launch(t, &results, [&image.memory as &dyn Argument].into_iter().chain(each))?;
    expect_colours(t, &results, |n| image.model.colour([modes[n].1, 0, 0]))
}
