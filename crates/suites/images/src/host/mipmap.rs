//! `cl_khr_mipmap_image`: each command reaches the level that its origin names, and no other.

use harness::cl::sys::CL_MAP_WRITE;
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};
use pixels::table::DEPTH;
use pixels::{DataType, Format, Region};

use super::copy::khronos_test;
use super::fill::fill_seeded;
use super::info::{DESCRIBED, expect_dimensions};
use super::mapping::Mapping;
use super::operations::{OPERATIONS, Options};
use super::place::Place;
use super::sweep::{DEEPER, LIGHT, Shape, each_size, regions};
use super::transfers::transfer;
use crate::family::Family;
use crate::features::MIPMAPS;
use crate::formats::{READ_ONLY, all_listed};
use crate::image::Mipmapped;
use crate::kind::Kind::{self, *};

const LEVELS: Rule = Rule {
    id: "image.mip_levels",
    text: "A command on a mipmapped image reaches the level that its origin names, and no \
        other.",
    section: api("image-mipmap-access"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let family = Family::new("mipmap", LEVELS, "Tries every command on each level of mipmapped");
    family.by_format(&Kind::WITHOUT_BUFFER, every_command, |case, kind| {
        let pairs = sources(kind).flat_map(|other| [[other, kind], [kind, other]]);
        let copies = pairs.chain([[kind; 2]]).filter_map(khronos_test);
        let tests = copies.map(|test| format!("test_cl_copy_images:{test}"));
        let tests = tests.chain([kind.test_in("test_cl_read_write_images")]);
        let case = case.also([DESCRIBED]).efforts(LIGHT, DEEPER).requires([MIPMAPS]);
        tests.fold(case, Case::khronos)
    })
}

/// The other types that are copied from.
fn sources(kind: Kind) -> impl Iterator<Item = Kind> {
    [Image2d, Array2d, Image3d]
        .into_iter()
        .filter(move |from| kind.dimensions() > 1 && *from != kind)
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
        let mut image = Mipmapped::seeded(t, shape.flags, kind, shape.format, shape.size, 0)?;
        let src = seeded_by_maps(t, shape, 1)?;
        expect_dimensions(t, &image.memory, shape, image.levels.len() as u32)?;
        (0..image.levels.len())
            .try_for_each(|level| on_level(t, shape, &mut image, &src, level))?;
        copy_across_levels(t, &src, &mut image)?;
        for other in sources(kind) {
            if all_listed(t, READ_ONLY, other)?.contains(&shape.format) {
                let size = other.fit(shape.format, [shape.size[0], 12, 6]);
                let src = Mipmapped::seeded(t, READ_ONLY, other, shape.format, size, 2)?;
                copy_across_levels(t, &src, &mut image)?;
            }
        }
        Ok(())
    })
}

/// A map of each whole level is the image's first use.
fn seeded_by_maps(t: &Test<'_>, shape: Shape, stream: u64) -> Result<Mipmapped> {
    let Shape { flags, kind, format, size, .. } = shape;
    Mipmapped::seeded_by(t, (flags, kind, format), size, stream, |memory, level, texels| {
        let place = Place { level: Some(level), ..Place::new(memory, kind, format) };
        Mapping::new(t, place, texels.whole(), CL_MAP_WRITE, true)?
            .with(t, |mapping| mapping.store(&texels.bytes))
    })
}

/// Each level gets the far corner of the source's next smaller level.
fn copy_across_levels(t: &Test<'_>, src: &Mipmapped, dst: &mut Mipmapped) -> Result {
    for level in 0..dst.levels.len() {
        let from = (level + 1).min(src.levels.len() - 1);
        let sizes = [src.levels[from].size, dst.levels[level].size];
        let size = [0, 1, 2].map(|axis| sizes[0][axis].min(sizes[1][axis]));
        let [origin, to] = sizes.map(|whole| [0, 1, 2].map(|axis| whole[axis] - size[axis]));
        let region = Region { origin, size };
        Place::level(src, from).copy(t, region, Place::level(dst, level).at(to))?;
        dst.levels[level].paste(to, &src.levels[from].crop(region));
        let kind = src.kind.name();
        dst.expect_model(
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
    src: &Mipmapped,
    level: usize,
) -> Result {
    let regions = regions(t, shape.format, image.levels[level].size);
    let region = |step: usize| regions[(level + step) % regions.len()];
    let memory = image.memory.retain()?;
    let place = Place { level: Some(level), ..Place::new(&memory, shape.kind, shape.format) };
    let check = |image: &Mipmapped, operation: &str| {
        image.expect_model(t, format_args!("the image after {operation} at level {level}"))
    };
    for (step, operation) in OPERATIONS.into_iter().enumerate() {
        let how = (operation, Options::new(t, place, region(step).size, level + step)?);
        let stream = (2 + 8 * level + step) as u64;
        transfer(t, place, &mut image.levels[level], region(step), how, stream)?;
        if operation.writes {
            check(image, operation.name)?;
        }
    }

    let stored = fill_seeded(t, place, region(1), &mut t.rng(1000 + level as u64))?;
    image.levels[level].fill(region(1), stored);
    check(image, "fill")?;

    let (larger, copied): (usize, Region) = (level / 2, region(2));
    Place::level(src, larger).copy(t, copied, place.at(copied.origin))?;
    image.levels[level].paste(copied.origin, &src.levels[larger].crop(copied));
    check(image, "copy")
}
