//! Reads, writes and maps of regions, and their copies to and from buffers.

use harness::cl::named;
use harness::cl::sys::*;
use harness::oracle::Allowed;
use harness::{Case, Result, Test};
use pixels::table::{FLOAT, HALF_FLOAT, SNORM_INT8, SNORM_INT16};
use pixels::{DataType, Expected, Region, Texels};

use super::layout::{Layout, has_slices};
use super::mapping::Mapped;
use super::routes::{Manner, OPERATIONS, Place, Route};
use super::sweep::{
    DEEPER, LIGHT, Shape, claim, claim_basic, each_shape, each_size, kind_cases, regions,
};
use crate::answers::Size;
use crate::formats::{COMMON, READ_ONLY, format_cases};
use crate::image::Image;
use crate::judge::{expect_each, expect_part, expect_texels};
use crate::kind::Kind::{self, *};

const SLICED: [Kind; 3] = [Array1d, Array2d, Image3d];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (operation, spec, route, changes) in OPERATIONS {
        let body = move |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
            each_shape(t, kind, data_type, |shape| in_every_region(t, shape, route, changes))
        };
        let finish = |case: Case, kind: Kind, _: &DataType| {
            let basic: &[(Kind, &str)] = match (route, changes) {
                (Route::Direct, _) => &[(Image2d, "imagereadwrite"), (Image3d, "imagereadwrite3d")],
                (Route::Map, _) => &[(Image2d, "enqueue_map_image")],
                (Route::Buffer, false) => {
                    &[(Image2d, "imagearraycopy"), (Image3d, "imagearraycopy3d")]
                }
                (Route::Buffer, true) => {
                    &[(Image2d, "arrayimagecopy"), (Image3d, "arrayimagecopy3d")]
                }
            };
            let case = claim_basic(case.efforts(LIGHT, DEEPER), kind, basic);
            if route == Route::Direct {
                claim(case, "test_cl_read_write_images", kind)
            } else {
                case
            }
        };
        cases.extend(format_cases(operation, spec, &Kind::ALL, body, finish));

        let odd = move |t: &Test<'_>, kind: Kind| oddly_placed(t, kind, route, changes);
        cases.extend(match route {
            Route::Direct => {
                kind_cases(&format!("{operation}_slice_pitch"), spec, &SLICED, odd, |case, _| case)
            }
            Route::Buffer => {
                kind_cases(&format!("{operation}_odd_offset"), spec, &Kind::ALL, odd, |case, _| {
                    case
                })
            }
            Route::Map => Vec::new(),
        });
    }
    cases.extend(kind_cases("map_pitches", "API 5.3.7", &Kind::ALL, map_pitches, |case, _| case));
    let special =
        format_cases("special_bits", "API 5.3.4", &[Image2d], special_bits, |case, _, _| case);
    let has_special = |case: &Case| {
        [SNORM_INT8, SNORM_INT16, HALF_FLOAT, FLOAT]
            .iter()
            .any(|of| case.name.ends_with(&format!(".{}", of.name())))
    };
    cases.extend(special.into_iter().filter(has_special));
    cases
}

/// Gets a region and judges it, or puts new texels there and changes the model to match.
pub fn transfer(
    t: &Test<'_>,
    place: Place<'_>,
    model: &mut Texels,
    region: Region,
    how: (Route, bool, Manner),
    stream: u64,
) -> Result {
    let (route, changes, manner) = how;
    if changes {
        let texels = Texels::random(model.format, region.size, &mut t.rng(stream));
        model.paste(region.origin, &texels);
        return route.put(t, place, region.origin, &texels, manner);
    }
    let what = format_args!("{region}, with the pitches {:?}", manner.pitches);
    expect_part(
        t,
        what,
        route.get(t, place, region, manner)?.view(),
        &model.crop(region),
        region.origin,
    )
}

fn on_image(
    t: &Test<'_>,
    image: &mut Image,
    region: Region,
    how: (Route, bool, Manner),
    stream: u64,
) -> Result {
    let place = Place::new(&image.memory, image.kind, image.model.format);
    transfer(t, place, &mut image.model, region, how, stream)?;
    match how {
        (_, true, manner) => image.expect_model(
            t,
            format_args!("the image after writing {region}, with the pitches {:?}", manner.pitches),
        ),
        _ => Ok(()),
    }
}

fn in_every_region(t: &Test<'_>, shape: Shape, route: Route, changes: bool) -> Result {
    let mut image = Image::seeded(t, shape.flags, shape.kind, shape.format, shape.size, 0)?;
    let regions = regions(t, shape.format, shape.size);
    for (step, region) in regions.iter().enumerate() {
        let manner = Manner::new((&image).into(), region.size, shape.turn + step);
        on_image(t, &mut image, *region, (route, changes, manner), 1 + step as u64)?;
    }
    if route == Route::Map && changes {
        write_one_texel(t, &mut image, regions[regions.len() - 1])?;
    }
    image.expect_model(t, "the image at the end")
}

/// A map for writing shows what is there, and keeps what the host leaves alone.
fn write_one_texel(t: &Test<'_>, image: &mut Image, region: Region) -> Result {
    let (format, mut part) = (image.model.format, image.model.crop(region));
    Mapped::enqueue(t, (&*image).into(), region, named!(CL_MAP_WRITE), true, &[])?.with(
        t,
        |mapped| {
            expect_part(
                t,
                format_args!("{region}, mapped for writing"),
                mapped.load().view(),
                &part,
                region.origin,
            )?;
            part.paste([0; 3], &Texels::random(format, [format.group(), 1, 1], &mut t.rng(100)));
            mapped.store(&part.bytes);
            Ok(())
        },
    )?;
    image.model.paste(region.origin, &part);
    Ok(())
}

/// Slices that are no whole number of rows apart, and offsets that are no whole number of texels.
fn oddly_placed(t: &Test<'_>, kind: Kind, route: Route, changes: bool) -> Result {
    let size = kind.fit(COMMON, [13, 7, 5]);
    let mut image = Image::seeded(t, READ_ONLY, kind, COMMON, size, 0)?;
    regions(t, COMMON, size).into_iter().enumerate().try_for_each(|(step, region)| {
        let padded = Layout::padded(kind, COMMON, region.size, step % 2);
        let layout = Layout { slice_pitch: padded.slice_pitch + COMMON.bytes(29), ..padded };
        let plain = Manner::new((&image).into(), region.size, 0);
        let manner =
            Manner { layout, pitches: layout.pitches(), buffer_offset: 2 * step + 1, ..plain };
        on_image(t, &mut image, region, (route, changes, manner), 1 + step as u64)
    })
}

fn map_pitches(t: &Test<'_>, kind: Kind) -> Result {
    let size = kind.fit(COMMON, [13, 7, 5]);
    let image = Image::seeded(t, READ_ONLY, kind, COMMON, size, 0)?;
    regions(t, COMMON, size).into_iter().try_for_each(|region| {
        Mapped::enqueue(t, (&image).into(), region, named!(CL_MAP_READ), true, &[])?.with(
            t,
            |mapped| {
                let [bytes, height, _] = Layout::tight(kind, COMMON, region.size).rows.size;
                let at_least = |bytes: Size| Allowed::between(bytes, Size::from(u32::MAX));
                // A single row has no pitch to speak of.
                let mut row = bytes as Size;
                if kind.dimensions() > 1 {
                    t.expect("the mapped row pitch", &mapped.row_pitch, at_least(row))?;
                    row = mapped.row_pitch.values()[0];
                }
                let slice = match has_slices(kind) {
                    true => at_least(row * height as Size),
                    false => Allowed::exactly(0),
                };
                t.expect("the mapped slice pitch", &mapped.slice_pitch, slice)
            },
        )
    })
}

/// Bits that a conversion may change must come through a write, a copy and a read as the same
/// colours. If they do change, the driver converts where it need not.
fn special_bits(t: &Test<'_>, kind: Kind, data_type: &'static DataType) -> Result {
    each_size(
        t,
        kind,
        data_type,
        |_| Ok(vec![[16, 3, 1]]),
        |Shape { flags, format, size, .. }| {
            let channel = format.channel(0);
            let sign = 1 << (channel.bits - 1);
            let infinity = channel.preferred(f32::INFINITY.to_bits());
            let magnitudes = [0, 1, sign >> 8, infinity, infinity.saturating_add(1), sign - 1];
            let special = |n: usize| {
                (magnitudes[n / 2 % magnitudes.len()] | (sign * (n as u32 % 2))) & channel.mask()
            };
            let texels = Texels::from_fn(format, size, |index| {
                [0, 1, 2, 3].map(|slot| special(index + 3 * slot))
            });
            let (source, target) = (
                Image::holding(t, flags, kind, texels)?,
                Image::seeded(t, flags, kind, format, size, 0)?,
            );
            let (model, whole) = (&source.model, source.model.whole());
            Place::from(&source).copy(t, whole, ((&target).into(), [0; 3]), &[])?;
            let found = target.read(t)?;
            let is_kept = |index: usize| {
                format.load(found.values(), index) == format.load(&model.bytes, index)
            };
            if (0..model.count()).all(is_kept) {
                return expect_texels(t, "the copy", found.view(), model);
            }
            expect_each(t, "the copy", found.view(), format, whole, |index| {
                match is_kept(index) {
                    true => Expected::Stored(format.load(&model.bytes, index)),
                    false => Expected::Written(
                        model.colour(whole.position(index)).map(|value| (value as f32).to_bits()),
                    ),
                }
            })?;
            t.warn(format!(
                "a write, a copy and a read of {format} changed NaNs, subnormals or the bits of -1"
            ));
            Ok(())
        },
    )
}
