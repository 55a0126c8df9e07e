//! Fills: the rounding and saturation of their colours, and their regions.

use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Rng, Test};
use pixels::{
    Channel, Colour, DataType, Encoding, Expected, Format, Region, Stored, Texels, srgb_to_linear,
};

use super::create::Hosted;
use super::place::Place;
use super::sweep::{DEEPER, LIGHT, Shape, each_shape, each_size, paddings, regions};
use crate::family::Family;
use crate::image::Image;
use crate::judge::{expect_each, expect_texels, expect_within};
use crate::kind::Kind;
use crate::transfer;

pub const FILL: Rule = Rule {
    id: "image.fill",
    text: "clEnqueueFillImage stores its colour, rounded up or down to the format, in each \
        texel of the region and in no other.",
    section: api("clEnqueueFillImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// OpenCL 1.2 and 2.0 refer to the rules for writes. Later texts say only that a colour is
/// converted.
const ROUNDING: Rule = Rule {
    id: "image.fill_rounding",
    text: "A fill rounds its colour as a kernel's write does: for a normalized channel, to \
        within 0.6 of a step.",
    section: api("clEnqueueFillImage"),
    binds: Binds::Before(2, 1),
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const SATURATION: Rule = Rule {
    id: "image.fill_saturation",
    text: "A fill converts a colour outside its channel's range as a kernel's write does.",
    ..ROUNDING
};

const SAME_BITS: Rule = Rule {
    id: "image.fill_same_bits",
    text: "A fill with the colour that a normalized texel reads as stores that texel.",
    khronos: Khronos::Only,
    ..ROUNDING
};

pub fn cases() -> Vec<Case> {
    let finish = |case: Case, kind: Kind, family: &str| {
        let case = case.efforts(LIGHT, DEEPER).call("clEnqueueFillImage").family(family);
        case.khronos(kind.test_in("test_cl_fill_images"))
    };
    let regions = |padding: usize| {
        move |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
            paddings(t, &[padding])?;
            each_shape(t, kind, data_type, |shape| in_every_region(t, shape, padding))
        }
    };
    let colours = |is_extreme: bool| {
        move |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
            every_colour(t, kind, data_type, is_extreme)
        }
    };
    let tight = Family::new("fill_region", FILL, "Fills regions of");
    let padded = Family::new("fill_padded", FILL, "Fills, in padded host memory, regions of");
    let usual = Family::new("fill", FILL, "Fills colours that are hard to round into");
    let extreme =
        Family::new("fill_extreme", SATURATION, "Fills colours that are out of range into");
    let groups = [
        tight.by_format(&Kind::ALL, regions(0), |case, kind| {
            finish(case, kind, "image.fill_region")
        }),
        padded.by_format(&Kind::WITHOUT_BUFFER, regions(2), |case, kind| {
            finish(case, kind, "image.fill_region")
        }),
        usual.by_format(&Kind::ALL, colours(false), |case, kind| {
            finish(case.also([ROUNDING, SAME_BITS]), kind, "image.fill")
        }),
        extreme.by_format(&Kind::ALL, colours(true), |case, kind| finish(case, kind, "image.fill")),
    ];
    groups.into_iter().flatten().collect()
}

fn is_normalized(format: Format) -> bool {
    matches!(format.data_type.encoding, Encoding::Unorm | Encoding::Snorm)
}

/// What any rounding may store for a component within the channel's range.
fn up_or_down(channel: Channel, component: u32) -> Allowed<u32> {
    let (nearest, written) = (channel.preferred(component), channel.written(component));
    let (stored, given) = (channel.value(nearest) as f32, f32::from_bits(component));
    let is_above = match channel.encoding {
        Encoding::Unorm | Encoding::Snorm if stored != given => given > stored,
        Encoding::Half if stored != given => given.abs() > stored.abs(),
        _ => return written,
    };
    let other = nearest.wrapping_add_signed(if is_above { 1 } else { -1 });
    written.or(Allowed::exactly(other & channel.mask()))
}

/// Fills a region with a seeded colour, and gives the bits that all of it must then hold. Since
/// rounding has cases of its own, they are those of its first texel, if some rounding gives them.
pub fn fill_seeded(
    t: &Test<'_>,
    place: Place<'_>,
    region: Region,
    rng: &mut Rng,
) -> Result<Stored> {
    let (format, first) = (place.format, Region { size: [1; 3], ..region });
    let (colour, stored) = plain_colour(format, rng);
    place.fill(t, region, colour)?;
    if !is_normalized(format) {
        return Ok(stored);
    }
    let found =
        transfer::read(t, place.memory, format, &place.at(first.origin).origin, first.size)?;
    let what = format_args!("the first texel after filling {region}");
    expect_within(t, what, found.view(), format, first, up_or_down, |_| Expected::Written(colour))?;
    Ok(format.load(found.values(), 0))
}

/// The float that lies `steps` units of a normalised channel above zero.
fn at_step(channel: Channel, steps: f64) -> u32 {
    let encoded = steps / channel.range().1 as f64;
    ((if channel.is_srgb { srgb_to_linear(encoded) } else { encoded }) as f32).to_bits()
}

/// A seeded colour, with the only bits that a kernel's write may store for it.
fn plain_colour(format: Format, rng: &mut Rng) -> (Colour, Stored) {
    let stored = Texels::random(format, [format.group(), 1, 1], rng).stored([0; 3]);
    let mut colour: Colour = [0; 4];
    for (channel, bits) in format.channels().zip(stored) {
        let value = channel.value(bits);
        colour[channel.role.components().start] = match channel.encoding {
            Encoding::Unorm => {
                at_step(channel, (f64::from(bits) + 0.2).min(channel.range().1 as f64))
            }
            Encoding::Snorm => (((value + 0.2f64.copysign(value) / channel.range().1 as f64)
                .clamp(-1.0, 1.0)) as f32)
                .to_bits(),
            Encoding::Signed => value as i32 as u32,
            Encoding::Unsigned => bits,
            Encoding::Half | Encoding::Float => (value as f32).to_bits(),
        };
    }
    (colour, stored)
}

fn in_every_region(t: &Test<'_>, shape: Shape, padding: usize) -> Result {
    let mut hosted = Hosted::seeded(t, shape, padding, 0)?;
    let image = &mut hosted.image;
    let mut rng = t.rng(1);
    // The whole image comes last, so that the others have seeded texels round them.
    regions(t, shape.format, shape.size).into_iter().rev().try_for_each(|region| {
        let stored = fill_seeded(t, (&*image).into(), region, &mut rng)?;
        image.model.fill(region, stored);
        image.expect_model(t, format_args!("the image after filling {region}"))
    })?;
    if let Some(buffer) = &image.buffer {
        t.queue.finish()?;
        let found = t.queue.read::<u8>(buffer, 0, image.model.bytes.len())?;
        expect_texels(t, "the buffer after the fills of its image", found.view(), &image.model)?;
    }
    t.check_host_guards(&hosted.host)
}

fn is_in_range(channel: Channel, component: u32) -> bool {
    let ((least, greatest), float) = (channel.range(), f32::from_bits(component));
    match channel.encoding {
        Encoding::Unorm => (0.0..=1.0).contains(&float),
        Encoding::Snorm => float.abs() <= 1.0,
        Encoding::Signed => (least..=greatest).contains(&i64::from(component as i32)),
        Encoding::Unsigned => i64::from(component) <= greatest,
        Encoding::Half => float.abs() <= 65504.0,
        Encoding::Float => float.is_finite(),
    }
}

/// Unless `is_extreme`, all lie within the channel's range.
fn components(channel: Channel, is_extreme: bool) -> Vec<u32> {
    let mut all = [hard_components(channel), extreme_components(channel)].concat();
    all.retain(|component| is_extreme || is_in_range(channel, *component));
    all
}

fn of_both_signs(values: &[f32]) -> Vec<u32> {
    values.iter().flat_map(|value| [value.to_bits(), (-value).to_bits()]).collect()
}

/// Where rounding goes wrong, and saturation just outside the channel's range.
fn hard_components(channel: Channel) -> Vec<u32> {
    let (least, greatest) = channel.range();
    match channel.encoding {
        Encoding::Unorm | Encoding::Snorm => {
            let top = greatest as f64;
            let steps = [
                0.39,
                0.89,
                1.61,
                top / 2.0,
                top - 0.61,
                top - 0.25,
                top + 0.7,
                -0.89,
                -1.39,
                0.25 - top,
            ];
            steps
                .map(|steps| at_step(channel, steps))
                .into_iter()
                .chain(of_both_signs(&[0.0, 1.0, 1.5]))
                .collect()
        }
        Encoding::Signed => {
            [least - 1, least, -1, 0, 1, greatest, greatest + 1].map(|value| value as u32).into()
        }
        Encoding::Unsigned => {
            [0, 1, greatest / 2 + 1, greatest, greatest + 1].map(|value| value as u32).into()
        }
        Encoding::Half | Encoding::Float => {
            of_both_signs(&[0.0, 1.0, 1.0008, 2047.9, 65504.0, 65519.0, 6.2e-5, 3e-6])
        }
    }
}

/// Far outside the range of any narrow channel, or no number at all.
fn extreme_components(channel: Channel) -> Vec<u32> {
    match channel.encoding.is_integer() {
        true => vec![0x10003, 0x7fff_ffff, 0x8000_0000, 0xffff_0003, u32::MAX],
        false => of_both_signs(&[65536.0, 7e9, f32::MAX, f32::INFINITY, f32::NAN, 1e-9, 1e-40]),
    }
}

fn seeded_component(channel: Channel, rng: &mut Rng) -> u32 {
    let (least, greatest) = channel.range();
    match channel.encoding {
        Encoding::Unorm | Encoding::Snorm => {
            at_step(channel, rng.i64(least..=greatest) as f64 + rng.f64())
        }
        Encoding::Signed | Encoding::Unsigned => {
            rng.i64(least + least / 4..=greatest + greatest / 4) as u32
        }
        Encoding::Half => ((rng.f32() - 0.5) * 2f32.powi(rng.i32(-14..18))).to_bits(),
        Encoding::Float => rng.u32(..),
    }
}

/// Each channel meets each of `components`, beside other ones. A component that no channel takes
/// is noise.
fn colours(format: Format, is_extreme: bool, seeded: usize, rng: &mut Rng) -> Vec<Colour> {
    let hard: Vec<Vec<u32>> =
        format.channels().map(|channel| components(channel, is_extreme)).collect();
    let colour = |index: usize| {
        let mut colour: Colour = [0; 4].map(|_| rng.f32().to_bits());
        for (slot, (channel, hard)) in format.channels().zip(&hard).enumerate() {
            colour[channel.role.components().start] = match index < hard.len() {
                true => hard[(index + 3 * slot) % hard.len()],
                false => std::iter::repeat_with(|| seeded_component(channel, rng))
                    .find(|component| is_extreme || is_in_range(channel, *component))
                    .expect("the draws never end"),
            };
        }
        colour
    };
    (0..hard[0].len() + seeded).map(colour).collect()
}

/// Each colour fills a column of its own.
fn every_colour(
    t: &Test<'_>,
    kind: Kind,
    data_type: &'static DataType,
    is_extreme: bool,
) -> Result {
    let seeded = if t.depth == Depth::Full { 480 } else { 8 };
    let size = |format: Format| {
        let columns = components(format.channel(0), is_extreme).len() + seeded;
        Ok(vec![kind.fit(format, [columns * format.group(), 2, 2])])
    };
    each_size(t, kind, data_type, size, |Shape { flags, format, size, .. }| {
        let (image, group) = (Image::seeded(t, flags, kind, format, size, 0)?, format.group());
        let (what, whole) = ("the filled image", Region::whole(size));
        let filled = |colours: &[Colour]| {
            for (column, colour) in colours.iter().enumerate() {
                let region =
                    Region { origin: [column * group, 0, 0], size: [group, size[1], size[2]] };
                Place::from(&image).fill(t, region, *colour)?;
            }
            image.read(t)
        };
        let colours = colours(format, is_extreme, seeded, &mut t.rng(1));
        let given = |index: usize| colours[index % size[0] / group];
        let (found, written) = (filled(&colours)?, |index: usize| Expected::Written(given(index)));
        let as_written = || expect_each(t, what, found.view(), format, whole, written);
        if is_extreme {
            return as_written();
        }
        expect_within(t, what, found.view(), format, whole, up_or_down, written)?;
        t.go_on(t.under(&ROUNDING, as_written))?;
        if !is_normalized(format) {
            return Ok(());
        }
        let as_read =
            |colour: Colour| format.decode(format.encode(colour)).map(|it| (it as f32).to_bits());
        let found = filled(&colours.iter().copied().map(as_read).collect::<Vec<Colour>>())?;
        let written = |index: usize| Expected::Written(as_read(given(index)));
        t.under(&SAME_BITS, || expect_each(t, what, found.view(), format, whole, written))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_colour_has_one_result() {
        let mut rng = Rng::with_seed(1);
        for format in Format::all().flat_map(|format| [format; 50]) {
            let (colour, stored) = plain_colour(format, &mut rng);
            for (slot, bits) in stored.into_iter().enumerate().take(format.channels().len()) {
                let bits = u64::from(bits);
                assert_eq!(
                    Expected::Written(colour).allowed(format, slot).bit_ranges(),
                    [(bits, bits)],
                    "{format}"
                );
            }
        }
    }

    #[test]
    fn any_rounding_gives_one_of_two_neighbours() {
        use pixels::table::{HALF_FLOAT, RGBA, SNORM_INT8, UNORM_INT8};
        for (data_type, given, neighbours) in [
            (UNORM_INT8, 7.9 / 255.0, &[7, 8][..]),
            (UNORM_INT8, 7.1 / 255.0, &[7, 8]),
            (UNORM_INT8, 1.0, &[255]),
            (SNORM_INT8, -0.1 / 127.0, &[0, 0xff]),
            (HALF_FLOAT, -1.0001, &[0xbc00, 0xbc01]),
        ] {
            let channel = Format { order: RGBA, data_type }.channel(0);
            let allowed = up_or_down(channel, f32::to_bits(given));
            let found: Vec<u32> =
                (0..=channel.mask()).filter(|bits| allowed.contains(*bits)).collect();
            assert_eq!(found, neighbours, "{given}");
        }
    }

    #[test]
    fn hard_components_show_truncation_and_wrapping_in_every_channel() {
        for channel in Format::all().flat_map(Format::channels).filter(|channel| channel.bits < 32)
        {
            let careless = |component: u32| match channel.encoding {
                Encoding::Unorm | Encoding::Snorm => {
                    let clamped = f64::from(f32::from_bits(component))
                        .clamp(channel.value(channel.range().0 as u32 & channel.mask()), 1.0);
                    let encoded =
                        if channel.is_srgb { pixels::linear_to_srgb(clamped) } else { clamped };
                    (encoded * channel.range().1 as f64) as i32 as u32
                }
                Encoding::Half => {
                    component >> 16 & 0x8000 | (component >> 13).wrapping_sub(112 << 10) & 0x7fff
                }
                _ => component,
            };
            let is_caught = |component: &u32| {
                !channel.written(*component).contains(careless(*component) & channel.mask())
            };
            let must_leave_range = !matches!(channel.encoding, Encoding::Unorm | Encoding::Snorm);
            assert!(components(channel, must_leave_range).iter().any(is_caught), "{channel:?}");
        }
    }
}
