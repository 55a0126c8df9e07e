//! Fills: the rounding and saturation of their colours, and their regions.

use harness::{Case, Depth, Result, Rng, Stop, Test};
use pixels::{
    Channel, Colour, DataType, Encoding, Expected, Format, Region, Stored, Texels, srgb_to_linear,
};

use super::create::Hosted;
use super::routes::Place;
use super::sweep::{DEEPER, LIGHT, Shape, claim, each_shape, each_size, paddings, regions};
use crate::formats::format_cases;
use crate::image::Image;
use crate::judge::expect_each;
use crate::kind::Kind;

const SPEC: &str = "API 5.3.5";

pub fn cases() -> Vec<Case> {
    let finish = |case: Case, kind: Kind, _: &DataType| {
        claim(case.efforts(LIGHT, DEEPER), "test_cl_fill_images", kind)
    };
    let pitched: Vec<Kind> = Kind::ALL.into_iter().filter(|kind| *kind != Kind::Buffer1d).collect();
    let mut cases = Vec::new();
    for (operation, kinds, padding) in
        [("fill_region", &Kind::ALL[..], 0), ("fill_padded", &pitched, 2)]
    {
        let body = move |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
            paddings(t, &[padding])?;
            each_shape(t, kind, data_type, |shape| in_every_region(t, shape, padding))
        };
        let family = format_cases(operation, SPEC, kinds, body, finish).into_iter();
        cases.extend(family.map(|case| case.family("image.fill_region")));
    }
    for (operation, is_extreme) in [("fill", false), ("fill_extreme", true)] {
        let body = move |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
            every_colour(t, kind, data_type, is_extreme)
        };
        let family = format_cases(operation, SPEC, &Kind::ALL, body, finish).into_iter();
        cases.extend(family.map(|case| case.family("image.fill")));
    }
    cases
}

/// The float that lies `steps` units of a normalised channel above zero.
fn at_step(channel: Channel, steps: f64) -> u32 {
    let encoded = steps / channel.range().1 as f64;
    ((if channel.is_srgb { srgb_to_linear(encoded) } else { encoded }) as f32).to_bits()
}

/// A seeded colour with the only bits that it may be stored as, even by a driver that truncates.
pub fn plain_colour(format: Format, rng: &mut Rng) -> (Colour, Stored) {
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
        let (colour, stored) = plain_colour(shape.format, &mut rng);
        Place::from(&*image).fill(t, region, colour, &[])?;
        image.model.fill(region, stored);
        image.expect_model(t, format_args!("the image after filling {region}"))
    })?;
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
        let colours = colours(format, is_extreme, seeded, &mut t.rng(1));
        for (column, colour) in colours.iter().enumerate() {
            let region = Region { origin: [column * group, 0, 0], size: [group, size[1], size[2]] };
            Place::from(&image).fill(t, region, *colour, &[])?;
        }
        let expected = |index: usize| Expected::Written(colours[index % size[0] / group]);
        let found = image.read(t)?;
        match expect_each(
            t,
            "the filled image",
            found.view(),
            format,
            Region::whole(size),
            expected,
        ) {
            Err(Stop::Fail(message)) if is_extreme => Err(Stop::Warn(format!(
                "no rule converts a fill colour that is out of range: {message}"
            ))),
            judged => judged,
        }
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
