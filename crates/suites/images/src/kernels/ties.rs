//! Where a write may round in two ways, it keeps to one of them.

use harness::rules::prelude::*;
use harness::{Case, Result, Test, Value};
use pixels::table::{HALF_FLOAT, RGBA};
use pixels::{Colour, Format, Texels};

use super::programs::{Programs, Recipe, Text, covering, has_depth_type};
use super::setting::Access;
use crate::family::Family;
use crate::formats::listed;
use crate::image::Image;
use crate::judge::expect_texels;
use crate::kind::Kind;

const ONE_MODE: Rule = Rule {
    id: "image.store_half_mode",
    text: "Floats that are written to an image of CL_HALF_FLOAT are all rounded to nearest even, \
        or all towards zero.",
    section: opencl_c("conversion-rules-for-half-precision-floating-point-channel-data-type"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const SAME_MODE: Rule = Rule {
    id: "image.store_half_same_mode",
    text: "Every type and order of image rounds to half as a 2D image of CL_RGBA does.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..ONE_MODE
};

const SRGB_ALPHA: Rule = Rule {
    id: "image.store_srgb_alpha",
    text: "An alpha of 0.5 that is written to an sRGB image becomes 128.",
    section: opencl_c("converting-floating-point-values-to-normalized-integer-channel-data-types"),
    ..SAME_MODE
};

const RECIPE: Recipe =
    Recipe { text: Text::Store, access: "write_only", scalar: "float", has_levels: false };
const HALVES: Format = Format { order: RGBA, data_type: HALF_FLOAT };
const SIZE: [usize; 3] = [40, 2, 2];

/// The bits of a float that a half lacks.
const CUT: u32 = 0x1fff;

pub fn cases(programs: &mut Programs) -> Vec<Case> {
    let family = Family::new("store_ties", ONE_MODE, "Writes colours at and beside ties to");
    let cases = family.by_kind(&Kind::WITHOUT_BUFFER, ties, |case, kind| {
        case.also([SAME_MODE, SRGB_ALPHA])
            .call("write_imagef")
            .requires(Access::WriteOnly.requirements(kind))
            .khronos(kind.test_in("test_image_streams"))
    });
    let with_programs = |(case, kind): (Case, Kind)| {
        let case = programs.give(case, RECIPE, kind);
        programs.give(case, RECIPE, Kind::Image2d)
    };
    cases.into_iter().zip(Kind::WITHOUT_BUFFER).map(with_programs).collect()
}

/// Beside and at the middle between two halves, of which the lower is even or odd.
fn hard_colour(index: usize) -> Colour {
    [0, 1, 2, 3].map(|component| {
        let turn = index as u32 + 7 * component;
        let below = (if turn % 4 < 2 { 3.0f32 } else { -0.1875 }).to_bits() + (turn << 13);
        below + [CUT, 1, CUT / 2, CUT / 2 + 1, CUT / 2 + 2][turn as usize % 5]
    })
}

/// Gives each texel its colour, with the kernel of the program `program`.
fn written(
    t: &Test<'_>,
    program: usize,
    kind: Kind,
    format: Format,
    colour: fn(usize) -> Colour,
) -> Result<Image> {
    let (size, kernel) = (kind.fit(format, SIZE), t.kernel_of(program, "store")?);
    let image = Image::seeded(t, Access::WriteOnly.flags(), kind, format, size, 0)?;
    let colours: Vec<Colour> = (0..image.model.count()).map(colour).collect();
    let input = t.input(&colours)?;
    for writes_gaps in 0..2 {
        let job =
            Value([size[0], size[1], colours.len(), writes_gaps, 0, 0, 0, 0].map(|n| n as u32));
        t.launch(&kernel, &covering(t, &kernel, size)?, &[&image.memory, &input, &job])?;
    }
    Ok(image)
}

fn rounded(image: &Image, is_to_zero: bool) -> Texels {
    let (format, kept) = (image.model.format, if is_to_zero { !CUT } else { !0 });
    Texels::from_fn(format, image.model.size, |index| {
        format.encode(hard_colour(index).map(|bits| bits & kept))
    })
}

/// Whether the image's first channel shows rounding towards zero. The others must agree with it.
fn expect_one_mode(t: &Test<'_>, image: &Image) -> Result<bool> {
    let (found, format) = (image.read(t)?, image.model.format);
    let [nearest, cut] = [false, true].map(|is_to_zero| rounded(image, is_to_zero));
    let first = |bytes: &[u8], index: usize| format.load(bytes, index)[0];
    let telling = (0..cut.count()).find(|at| first(&cut.bytes, *at) != first(&nearest.bytes, *at));
    let is_to_zero = telling.is_some_and(|at| first(found.values(), at) == first(&cut.bytes, at));
    let (mode, expected) = if is_to_zero { ("towards zero", cut) } else { ("to nearest", nearest) };
    let what = format_args!("an image whose first colours were rounded {mode}");
    expect_texels(t, what, found.view(), &expected).map(|()| is_to_zero)
}

fn ties(t: &Test<'_>, kind: Kind) -> Result {
    let of_2d = 1 + usize::from(has_depth_type(kind));
    let is_to_zero = expect_one_mode(t, &written(t, of_2d, Kind::Image2d, HALVES, hard_colour)?)?;
    for format in listed(t, Access::WriteOnly.flags(), kind)? {
        if format.data_type == HALF_FLOAT {
            t.variant(format.order.name(), || {
                let image = written(t, 0, kind, format, hard_colour)?;
                expect_one_mode(t, &image)?;
                let (found, expected) = (image.read(t)?, rounded(&image, is_to_zero));
                let what = "an image that is to be rounded like a 2D image of CL_RGBA";
                t.under(&SAME_MODE, || expect_texels(t, what, found.view(), &expected))
            })?;
        } else if format.order.is_srgb && format.channels().len() == 4 {
            t.variant(format.order.name(), || {
                t.must_accept(&SRGB_ALPHA, || half_alpha(t, kind, format))
            })?;
        }
    }
    Ok(())
}

fn half_alpha(t: &Test<'_>, kind: Kind, format: Format) -> Result {
    let colour = |_| [0.0, 1.0, 0.0, 0.5].map(f32::to_bits);
    let mut image = written(t, 0, kind, format, colour)?;
    image.model.fill(image.model.whole(), format.encode(colour(0)));
    image.expect_model(t, "an image that was given an alpha of 0.5")
}
