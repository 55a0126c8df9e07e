//! `cl_khr_mipmap_image`: each command reaches the level that its origin names, and no other.

use harness::{Case, Result, Stop, Test};
use pixels::table::DEPTH;
use pixels::{DataType, Format, Region};

use super::fill::plain_colour;
use super::info::expect_dimensions;
use super::routes::{Manner, OPERATIONS, Place};
use super::sweep::{DEEPER, LIGHT, Shape, claim, each_size, regions};
use super::transfers::transfer;
use crate::features::MIPMAPS;
use crate::formats::{READ_ONLY, all_listed, format_cases};
use crate::image::Mipmapped;
use crate::kind::Kind::{self, *};

pub fn cases() -> Vec<Case> {
    let kinds = [Image1d, Array1d, Image2d, Array2d, Image3d];
    format_cases("mipmap", "API 5.3.8", &kinds, every_command, |case, kind, _| {
        let case = claim(
            case.efforts(LIGHT, DEEPER).requires([MIPMAPS]),
            "test_cl_read_write_images",
            kind,
        );
        claim(case, "test_cl_copy_images", kind)
    })
}

fn every_command(t: &Test<'_>, kind: Kind, data_type: &'static DataType) -> Result {
    let sizes = |format: Format| {
        // A raw image needs whole groups at more than one level.
        let scale = format.group().pow(2);
        Ok([[16 * scale, 8, 4], [13 * scale, 22, 5]].map(|size| kind.fit(format, size)).into())
    };
    each_size(t, kind, data_type, sizes, |shape| {
        if shape.format.order == DEPTH {
            return Err(Stop::Skip("depth images have no mipmaps".into()));
        }
        let make =
            |stream: u64| Mipmapped::seeded(t, shape.flags, kind, shape.format, shape.size, stream);
        let (mut image, source) = (make(0)?, make(1)?);
        expect_dimensions(t, &image.memory, shape, image.levels.len() as u32)?;
        (0..image.levels.len())
            .try_for_each(|level| on_level(t, shape, &mut image, &source, level))?;
        copy_across_levels(t, &source, &mut image)?;
        let other = match kind {
            Image2d => Image3d,
            Image3d => Image2d,
            _ => return Ok(()),
        };
        if !all_listed(t, READ_ONLY, other)?.contains(&shape.format) {
            return Ok(());
        }
        let size = other.fit(shape.format, [shape.size[0], 12, 6]);
        copy_across_levels(
            t,
            &Mipmapped::seeded(t, READ_ONLY, other, shape.format, size, 2)?,
            &mut image,
        )
    })
}

/// Each level gets the far corner of the source's next smaller level.
fn copy_across_levels(t: &Test<'_>, source: &Mipmapped, target: &mut Mipmapped) -> Result {
    for level in 0..target.levels.len() {
        let from = (level + 1).min(source.levels.len() - 1);
        let sizes = [source.levels[from].size, target.levels[level].size];
        let size = [0, 1, 2].map(|axis| sizes[0][axis].min(sizes[1][axis]));
        let [origin, to] = sizes.map(|whole| [0, 1, 2].map(|axis| whole[axis] - size[axis]));
        let region = Region { origin, size };
        Place::level(source, from).copy(t, region, (Place::level(target, level), to), &[])?;
        target.levels[level].paste(to, &source.levels[from].crop(region));
        let kind = source.kind.name();
        target.expect_model(
            t,
            format_args!("the image after a copy from {kind} level {from} to level {level}"),
        )?;
    }
    Ok(())
}

fn on_level(
    t: &Test<'_>,
    shape: Shape,
    image: &mut Mipmapped,
    source: &Mipmapped,
    level: usize,
) -> Result {
    let regions = regions(t, shape.format, image.levels[level].size);
    let region = |step: usize| regions[(level + step) % regions.len()];
    let memory = image.memory.retain()?;
    let place = Place { level: Some(level), ..Place::new(&memory, shape.kind, shape.format) };
    let check = |image: &Mipmapped, operation: &str| {
        image.expect_model(t, format_args!("the image after {operation} at level {level}"))
    };
    for (step, (operation, _, route, changes)) in OPERATIONS.into_iter().enumerate() {
        let how = (route, changes, Manner::new(t, place, region(step).size, level + step)?);
        transfer(
            t,
            place,
            &mut image.levels[level],
            region(step),
            how,
            (2 + 8 * level + step) as u64,
        )?;
        if changes {
            check(image, operation)?;
        }
    }

    let (colour, stored) = plain_colour(shape.format, &mut t.rng(1000 + level as u64));
    place.fill(t, region(1), colour, &[])?;
    image.levels[level].fill(region(1), stored);
    check(image, "fill")?;

    let (larger, copied): (usize, Region) = (level / 2, region(2));
    Place::level(source, larger).copy(t, copied, (place, copied.origin), &[])?;
    image.levels[level].paste(copied.origin, &source.levels[larger].crop(copied));
    check(image, "copy")
}
