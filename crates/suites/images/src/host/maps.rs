//! Maps beside other things: each flag for host memory, and a fill or a copy between two maps.

use fixtures::command::Kind::MapImage;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};
use pixels::table::{FLOAT, HALF_FLOAT};
use pixels::{Format, Region, Texels};

use super::bits::ANY_BITS;
use super::copy::tests_with;
use super::create::{Hosted, common_shape, padded};
use super::fill::fill_seeded;
use super::mapping::Mapping;
use super::place::Place;
use super::sweep::{Shape, regions};
use crate::creation::Entry;
use crate::family::Family;
use crate::formats::{COMMON, READ_ONLY, all_listed, narrowed};
use crate::image::{Image, allocate};
use crate::judge::expect_part;
use crate::kind::Kind;
use crate::transfer;

const LATEST: Rule = Rule {
    id: "image.map_shows_latest",
    text: "A map shows what earlier commands and maps left in an image, wherever its memory lies.",
    section: api("clEnqueueMapImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SOURCES: [(&str, cl_mem_flags); 4] = [
    ("allocated", CL_MEM_ALLOC_HOST_PTR),
    ("allocated_and_copied", CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR),
    ("copied", CL_MEM_COPY_HOST_PTR),
    ("used", CL_MEM_USE_HOST_PTR),
];

pub fn cases() -> Vec<Case> {
    let finish = |case: Case| case.call(MapImage.function()).family("image.maps");
    let hosted =
        Family::new("map_hosted", LATEST, "Maps, with each flag for host memory and each format,");
    let fill =
        Family::new("fill_between_maps", LATEST, "Maps and writes, fills, and maps and reads");
    let copy =
        Family::new("copy_between_maps", LATEST, "Maps and writes, copies, and maps and reads");
    let groups = [
        hosted.by_kind(&Kind::WITHOUT_BUFFER, every_source, |case, _| {
            finish(case).khronos("test_basic:enqueue_map_image")
        }),
        fill.by_kind(&Kind::ALL, filled, |case, kind| {
            finish(case).khronos(kind.test_in("test_cl_fill_images"))
        }),
        copy.by_kind(&Kind::ALL, copied, |case, kind| {
            tests_with(kind).fold(finish(case).also([ANY_BITS]), Case::khronos)
        }),
    ];
    groups.into_iter().flatten().collect()
}

/// Checks the region if `flags` lets it be read, and gives it new texels if they let it be written.
fn visit(
    t: &Test<'_>,
    image: &mut Image,
    region: Region,
    flags: cl_map_flags,
    stream: u64,
) -> Result {
    let texels = Texels::random(image.model.format, region.size, &mut t.rng(stream));
    let (reads, writes) = (flags & CL_MAP_READ != 0, flags & CL_MAP_WRITE != 0);
    Mapping::new(t, (&*image).into(), region, flags, true)?.with(t, |mapping| {
        if reads {
            let (what, expected) = (format!("the map of {region}"), image.model.crop(region));
            expect_part(t, what, mapping.load().view(), &expected, region.origin)?;
        }
        if writes { mapping.store(&texels.bytes) } else { Ok(()) }
    })?;
    if writes {
        image.model.paste(region.origin, &texels);
    }
    Ok(())
}

fn every_source(t: &Test<'_>, kind: Kind) -> Result {
    for format in narrowed(t, all_listed(t, READ_ONLY, kind)?, |format| *format)? {
        let shape = Shape { format, size: kind.fit(format, [13, 7, 5]), ..common_shape(kind) };
        for (name, source) in SOURCES {
            t.variant(
                format!("{}-{}-{name}", format.order.name(), format.data_type.name()),
                || {
                    let mut hosted = Hosted::new(t, Entry::Plain, shape, padded(shape, 0), source)?;
                    let image = &mut hosted.image;
                    if source == CL_MEM_ALLOC_HOST_PTR {
                        transfer::write(t, &image.memory, &[0; 3], &image.model)?;
                    }
                    for (step, region) in
                        regions(t, format, shape.size).into_iter().rev().enumerate()
                    {
                        visit(t, image, region, CL_MAP_READ | CL_MAP_WRITE, 1 + step as u64)?;
                    }
                    image.expect_model(t, "the image after the maps")
                },
            )?;
        }
    }
    Ok(())
}

/// Runs `command` on each of some regions, in the driver's memory and in padded host memory.
fn between_maps(
    t: &Test<'_>,
    kind: Kind,
    command: impl Fn(&mut Image, Region) -> Result,
) -> Result {
    let shape = common_shape(kind);
    [("own", 0, 0), ("used", CL_MEM_USE_HOST_PTR, 2)].into_iter().try_for_each(
        |(name, source, padding)| {
            t.variant(name, || {
                let mut hosted =
                    Hosted::new(t, Entry::Plain, shape, padded(shape, padding), source)?;
                let (image, whole) = (&mut hosted.image, Region::whole(shape.size));
                regions(t, COMMON, shape.size).into_iter().enumerate().try_for_each(
                    |(step, region)| {
                        visit(t, image, whole, CL_MAP_WRITE, 10 + step as u64)?;
                        command(image, region)?;
                        visit(t, image, whole, CL_MAP_READ, 0)
                    },
                )
            })
        },
    )
}

fn filled(t: &Test<'_>, kind: Kind) -> Result {
    between_maps(t, kind, |image, region| {
        let stored = fill_seeded(t, (&*image).into(), region, &mut t.rng(1))?;
        image.model.fill(region, stored);
        Ok(())
    })
}

fn copied(t: &Test<'_>, kind: Kind) -> Result {
    let size = common_shape(kind).size;
    let mut src = Image::seeded(t, READ_ONLY, kind, COMMON, size, 1)?;
    visit(t, &mut src, Region::whole(size), CL_MAP_WRITE, 2)?;
    between_maps(t, kind, |dst, region| {
        Place::from(&src).copy(t, region, Place::from(&*dst).at(region.origin))?;
        dst.model.paste(region.origin, &src.model.crop(region));
        Ok(())
    })?;
    let mut formats = all_listed(t, READ_ONLY, kind)?;
    formats.retain(|format| [HALF_FLOAT, FLOAT].contains(&format.data_type));
    formats.into_iter().try_for_each(|format| {
        let name = format!("{}-{}-among_nans", format.order.name(), format.data_type.name());
        t.variant(name, || copied_among_nans(t, kind, format))
    })
}

/// Every bit of the destination is set. Maps or a copy that convert texels make other NaNs of that.
fn copied_among_nans(t: &Test<'_>, kind: Kind, format: Format) -> Result {
    let size = kind.fit(format, [13, 7, 5]);
    let src = Image::seeded(t, READ_ONLY, kind, format, size, 1)?;
    let (memory, _buffer) = allocate(t, READ_ONLY, kind, format, size)?;
    let (dst, mut model) = (Place::new(&memory, kind, format), Texels::zeroed(format, size));
    model.bytes.fill(0xff);
    let map = |flags: cl_map_flags| Mapping::new(t, dst, Region::whole(size), flags, true);
    map(CL_MAP_WRITE)?.with(t, |mapping| mapping.store(&model.bytes))?;
    let region = Region { origin: [3, 0, 0], size: [5, size[1], size[2]] };
    Place::from(&src).copy(t, region, dst.at(region.origin))?;
    model.paste(region.origin, &src.model.crop(region));
    let found = map(CL_MAP_READ)?.with(t, |mapping| Ok(mapping.load()))?;
    t.under(&ANY_BITS, || t.expect_equal("the bytes of the mapped copy", &found, &model.bytes))
}
