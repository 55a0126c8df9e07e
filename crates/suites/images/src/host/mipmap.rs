//! `cl_khr_mipmap_image`: each command reaches the level that its origin names, and no other.

use harness::{Case, Result, Stop, Test};
use pixels::table::DEPTH;
use pixels::{DataType, Region};

use super::fill::plain_colour;
use super::info::expect_dimensions;
use super::routes::{Manner, OPERATIONS, Place};
use super::sweep::{DEEPER, LIGHT, Shape, claim, each_size, regions};
use super::transfers::transfer;
use crate::features::MIPMAPS;
use crate::formats::format_cases;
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
    let sizes = |format| Ok([[16, 8, 4], [13, 22, 5]].map(|size| kind.fit(format, size)).into());
    each_size(t, kind, data_type, sizes, |shape| {
        if shape.format.order == DEPTH || shape.format.group() > 1 {
            return Err(Stop::Skip("depth and raw images have no mipmaps".into()));
        }
        let make =
            |stream: u64| Mipmapped::seeded(t, shape.flags, kind, shape.format, shape.size, stream);
        let (mut image, source) = (make(0)?, make(1)?);
        expect_dimensions(t, &image.memory, shape, image.levels.len() as u32)?;
        (0..image.levels.len()).try_for_each(|level| on_level(t, shape, &mut image, &source, level))
    })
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
