//! The linear filter blends at all. Its precision is not specified, but its weights are a half
//! between two texels, and one at a texel's centre.

use harness::oracle::{Allowed, Scalar};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test, Value};
use pixels::sampler::{Addressing, Coordinates, Filter, Sampler};
use pixels::table::{FLOAT, RGBA, UNORM_INT8};
use pixels::{Format, Region, Texels};

use super::programs::{Programs, Recipe, Text, covering, kernel_for};
use super::read::new_sampler;
use crate::family::Family;
use crate::formats::{READ_ONLY, require_kind};
use crate::image::Image;
use crate::kind::Kind;

const BLENDS: Rule = Rule {
    id: "image.sample_blends",
    text: "A linear read weighs two texels about alike midway between them, and gives about one \
        of them at its centre.",
    section: opencl_c("addressing-and-filter-modes"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LEEWAY: f32 = 0.25;

const SAMPLER: Sampler = Sampler {
    coordinates: Coordinates::Unnormalized,
    addressing: Addressing::ClampToEdge,
    filter: Filter::Linear,
};
const RECIPE: Recipe =
    Recipe { text: Text::Sample, access: "read_only", scalar: "float", has_levels: false };

pub fn cases(programs: &mut Programs) -> Vec<Case> {
    // Each with the coordinates to read at, along an axis of two texels.
    let families: [(Family, &[f32]); 2] = [
        (Family::new("sample_linear_middle", BLENDS, "Filters between two texels of"), &[1.0]),
        (Family::new("sample_linear_centre", BLENDS, "Filters at the texels of"), &[0.5, 1.5]),
    ];
    let mut cases = Vec::new();
    for kind in Kind::WITHOUT_BUFFER {
        for &(ref family, points) in &families {
            for data_type in [UNORM_INT8, FLOAT] {
                let format = Format { order: RGBA, data_type };
                let case = family
                    .of_format(kind, data_type, move |t| each_axis(t, kind, format, points))
                    .family("image.sample")
                    .call("read_imagef")
                    .khronos(kind.test_in("test_image_streams"));
                cases.push(programs.give(case, RECIPE, kind));
            }
        }
    }
    cases
}

/// The first texel's colour at 0, and the second's at 1.
fn colour(weight: f32) -> [f32; 4] {
    [weight, 1.0 - weight, weight, 1.0 - weight]
}

fn each_axis(t: &Test<'_>, kind: Kind, format: Format, points: &[f32]) -> Result {
    require_kind(t, kind)?;
    if format.data_type == FLOAT && t.is_embedded()? {
        return Err(Stop::Skip("an embedded device need not filter floats".into()));
    }
    (0..kind.dimensions()).try_for_each(|axis| {
        t.variant(format!("axis{axis}"), || {
            let whole = Region::whole(kind.fit(format, [2; 3]));
            let texels = Texels::from_fn(format, whole.size, |index| {
                format.encode(colour(whole.position(index)[axis] as f32).map(f32::to_bits))
            });
            let image = Image::holding(t, READ_ONLY, kind, texels)?;
            points.iter().try_for_each(|point| read_at(t, &image, axis, *point))
        })
    })
}

fn read_at(t: &Test<'_>, image: &Image, axis: usize, point: f32) -> Result {
    let mut at = [0, 1, 2].map(|other| if other < image.kind.dimensions() { 0.5 } else { 0.0 });
    at[axis] = point;
    let (kernel, sampler) =
        (kernel_for(t, image.model.format, "read_float")?, new_sampler(t, SAMPLER)?);
    let (lists, result) = (t.input::<f32>(&at)?, t.output::<f32>(4)?);
    let job = Value([1u32, 1, 0, 0, 0, 0, 0, 0]);
    t.launch(
        &kernel,
        &covering(t, &kernel, [1; 3])?,
        &[&image.memory, &lists, &result, &job, &sampler],
    )?;
    let best = colour(point - 0.5);
    t.expect_each(
        format_args!("a linear read at ({})", at.map(f32::show)[..image.kind.axes()].join(", ")),
        &t.read(&result)?,
        |index| Some(Allowed::between(best[index] - LEEWAY, best[index] + LEEWAY)),
        |index| ["red", "green", "blue", "alpha"][index].into(),
    )
}
