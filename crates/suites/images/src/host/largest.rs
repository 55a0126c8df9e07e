//! Images with a side at the device's limit, written and judged in strips.

use fixtures::command::Kind::MapImage;
use fixtures::query::expect_allowed;
use harness::cl::sys::*;
use harness::cl::{Info, Mem, Version, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Result, Test};
use pixels::{DataType, Format, Pattern, Region, Texels};

use super::copy::{COPY, Pair, common_size, khronos_test, pair_cases, pairs, shared_formats};
use super::fill::{FILL, fill_seeded};
use super::info::{DESCRIBED, described};
use super::operations::{OPERATIONS, Operation, Options};
use super::place::Place;
use super::sweep::{LIGHT, Shape, each_size};
use super::transfers::leaning_tests;
use crate::family::Family;
use crate::features::NO_IMAGES;
use crate::formats::{COMMON, READ_ONLY, all_listed};
use crate::image::allocate;
use crate::judge::expect_part;
use crate::kind::Kind::{self, *};
use crate::transfer;

const LEAST_LIMITS: Rule = Rule {
    id: "image.least_limits",
    text: "The limits on the sides of images are no less than those of the device's profile and \
        version.",
    section: api("device-queries-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const EMBEDDED_3D: Rule = Rule {
    id: "image.least_limits_embedded_3d",
    text: "An embedded device with 3D images allows 2048 texels along each side.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..LEAST_LIMITS
};

const NO_LIMITS: Rule = Rule {
    id: "image.no_limits",
    text: "A device without images gives 0 for each limit on their sides.",
    binds: Binds::Since(3, 0),
    khronos: Khronos::Only,
    ..LEAST_LIMITS
};

const REACHES_LIMIT: Rule = Rule {
    id: "image.reaches_limit",
    text: "An image with a side at its advertised limit can be made, and holds texels at both \
        ends.",
    section: api("image-descriptor"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const QUICK: Effort = Effort { seconds: 0.02, ..Effort::SMALL };
const FULL: Effort = Effort { seconds: 8.0, memory_mib: 1536, ..Effort::SMALL };
/// A driver may back the whole of the widest 1D image buffer.
const WIDEST: Effort = Effort { memory_mib: 2048, ..Effort::SMALL };

const QUICK_BYTES: usize = 1 << 20;
const FULL_BYTES: usize = 512 << 20;
const STRIP_TEXELS: usize = 1 << 20;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for operation in OPERATIONS {
        let body = move |t: &Test<'_>, shape: Shape| transferred(t, shape, operation);
        let tests = |kind: Kind| match operation.command {
            MapImage => leaning_tests(operation, kind),
            _ if operation.is_direct() => vec![kind.test_in("test_cl_read_write_images")],
            _ => Vec::new(),
        };
        let family = operation.family("_max", "the whole of the largest");
        cases.extend(largest_cases(family, operation.command.function(), tests, FULL, body));
    }
    let family = Family::new("fill_max", FILL, "Fills all but an edge of the largest");
    cases.extend(largest_cases(
        family,
        "clEnqueueFillImage",
        |kind| vec![kind.test_in("test_cl_fill_images")],
        FULL,
        filled,
    ));
    let family = Family::new("info_max", DESCRIBED, "Asks for the sides of the largest");
    let effort = Effort { seconds: LIGHT.seconds, ..FULL };
    cases.extend(largest_cases(
        family,
        "clGetImageInfo",
        |kind| vec![kind.test_in("test_cl_get_info")],
        effort,
        described,
    ));
    let family = Family::new("copy_max", COPY, "Copies, at the largest sizes, the far end");
    let common_pairs = pairs().filter(|pair| khronos_test(*pair).is_some());
    cases.extend(pair_cases(family, common_pairs, copied, |case, _| case.efforts(QUICK, FULL)));
    let family = Family::new(
        "limits",
        REACHES_LIMIT,
        "Checks each limit, and writes and reads both ends, of",
    );
    cases.extend(family.by_kind(&Kind::ALL, limits, |case, kind| {
        let case = if kind == Buffer1d { case.efforts(WIDEST, WIDEST) } else { case };
        let case = case.also([LEAST_LIMITS]).also((kind == Image3d).then_some(EMBEDDED_3D));
        limit_tests(kind).fold(case, Case::khronos)
    }));
    let none = Case::new("image.limits.no_images", NO_LIMITS, no_limits)
        .about("Asks a device without images for the limits on their sides.")
        .family("image.limits")
        .requires([NO_IMAGES]);
    cases.push(Kind::ALL.into_iter().flat_map(limit_tests).fold(none, Case::khronos));
    cases
}

fn limit_tests(kind: Kind) -> impl Iterator<Item = String> {
    let tests: &[&str] = match kind {
        Image1d | Array1d => &[],
        Buffer1d => &["buffer_size"],
        Array2d => &["array_size"],
        Image2d => &["2d_width", "2d_height"],
        Image3d => &["3d_width", "3d_height", "3d_depth"],
    };
    tests.iter().map(|test| format!("test_api:min_max_image_{test}"))
}

fn largest_cases(
    family: Family,
    function: &str,
    tests: impl Fn(Kind) -> Vec<String>,
    full: Effort,
    body: impl Fn(&Test<'_>, Shape) -> Result + Copy + Send + Sync + 'static,
) -> Vec<Case> {
    let body = move |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        let body = |shape: Shape| kind.at_limit(t, shape.format, shape.size, || body(t, shape));
        each_size(t, kind, data_type, |format| sizes(t, kind, format), body)
    };
    family.by_format(&Kind::ALL, body, |case, kind| {
        tests(kind).into_iter().fold(case.efforts(QUICK, full).call(function), Case::khronos)
    })
}

fn most_allocation(t: &Test<'_>) -> Result<usize> {
    let bytes: cl_ulong =
        trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE)))?;
    Ok(bytes.try_into().unwrap_or(usize::MAX))
}

/// Each side in turn at its limit. At full depth the others then grow as far as memory goes.
fn sizes(t: &Test<'_>, kind: Kind, format: Format) -> Result<Vec<[usize; 3]>> {
    let (limits, is_full) = (kind.max_size(t)?, t.depth == Depth::Full);
    let bytes = (if is_full { FULL_BYTES } else { QUICK_BYTES }).min(most_allocation(t)? / 2);
    // A copy has two images.
    let room = format.texels_in(t.within_host(bytes as u64, 2) as usize);
    let mut sizes = Vec::new();
    for axis in 0..kind.axes() {
        let mut size = kind.fit(format, [2; 3]);
        // Only a 1D image buffer can be too long for the room.
        size[axis] = limits[axis].min(room.max(1 << 16));
        let others: Vec<usize> =
            (0..kind.axes()).filter(|other| is_full && *other != axis).collect();
        let left = room / size[axis];
        for &other in &others {
            size[other] = (if others.len() == 2 { left.isqrt() } else { left })
                .max(size[other])
                .min(limits[other]);
        }
        size[0] -= size[0] % format.group();
        if !sizes.contains(&size) {
            sizes.push(size);
        }
    }
    Ok(sizes)
}

/// An image whose contents are a function of the position, so that it needs no model.
struct Large {
    memory: Mem,
    buffer: Option<Mem>,
    shape: Shape,
    pattern: Pattern,
}

impl Large {
    fn blank(t: &Test<'_>, shape: Shape, stream: u64) -> Result<Large> {
        let (memory, buffer) = allocate(t, shape.flags, shape.kind, shape.format, shape.size)?;
        Ok(Large {
            memory,
            buffer,
            shape,
            pattern: Pattern::new(shape.format, shape.size, &mut t.rng(stream)),
        })
    }

    fn seeded(t: &Test<'_>, shape: Shape, stream: u64) -> Result<Large> {
        let large = Large::blank(t, shape, stream)?;
        large.strips().try_for_each(|strip| {
            transfer::seed(
                t,
                (&large.memory, large.buffer.as_ref()),
                &strip.origin,
                &large.pattern.crop(strip),
            )
        })?;
        Ok(large)
    }

    fn place(&self) -> Place<'_> {
        Place::new(&self.memory, self.shape.kind, self.shape.format)
    }

    fn strips(&self) -> impl Iterator<Item = Region> + use<> {
        Region::whole(self.shape.size).strips(STRIP_TEXELS)
    }

    /// It holds its pattern, but in `changed`. `change` gets each strip, with the part of `changed`
    /// in it as a region of the strip and of the image.
    fn expect(
        &self,
        t: &Test<'_>,
        what: &str,
        changed: Region,
        change: impl Fn(&mut Texels, Region, Region),
    ) -> Result {
        self.strips().try_for_each(|strip| {
            let mut expected = self.pattern.crop(strip);
            if let Some(part) = strip.intersection(changed) {
                change(&mut expected, part.moved(strip.origin, [0; 3]), part);
            }
            let found =
                transfer::read(t, &self.memory, self.shape.format, &strip.origin, strip.size)?;
            expect_part(t, what, found.view(), &expected, strip.origin)
        })
    }
}

fn transferred(t: &Test<'_>, shape: Shape, operation: Operation) -> Result {
    let large = if operation.writes { Large::blank } else { Large::seeded }(t, shape, 0)?;
    for (step, strip) in large.strips().enumerate() {
        let (place, texels) = (large.place(), large.pattern.crop(strip));
        let options = Options::new(t, place, strip.size, shape.turn + step)?;
        if operation.writes {
            operation.put(t, place, strip.origin, &texels, options)?;
        } else {
            let found = operation.get(t, place, strip, options)?;
            expect_part(
                t,
                format_args!("what was read at {strip}"),
                found.view(),
                &texels,
                strip.origin,
            )?;
        }
    }
    if operation.writes {
        large.expect(t, "the written image", Region::whole(shape.size), |_, _, _| {})?;
    }
    Ok(())
}

/// The region of `size` that ends where an image of `whole` does.
fn far_end(whole: [usize; 3], size: [usize; 3]) -> Region {
    Region { origin: [0, 1, 2].map(|axis| whole[axis] - size[axis]), size }
}

/// One less along each side that can spare it.
fn shrunk(format: Format, [width, height, depth]: [usize; 3]) -> [usize; 3] {
    [(width - format.group()).max(format.group()), (height - 1).max(1), (depth - 1).max(1)]
}

fn filled(t: &Test<'_>, shape: Shape) -> Result {
    let (large, region) =
        (Large::seeded(t, shape, 0)?, far_end(shape.size, shrunk(shape.format, shape.size)));
    let stored = fill_seeded(t, large.place(), region, &mut t.rng(1))?;
    large.expect(t, &format!("the image after filling {region}"), region, |strip, part, _| {
        strip.fill(part, stored)
    })
}

fn copied(t: &Test<'_>, pair: Pair, data_type: &'static DataType) -> Result {
    for (format, flags) in shared_formats(t, pair, data_type)? {
        let all = [sizes(t, pair[0], format)?, sizes(t, pair[1], format)?];
        for turn in 0..all[0].len().max(all[1].len()) {
            let shapes = [0, 1].map(|side| Shape {
                kind: pair[side],
                flags: flags[turn % 2][side],
                format,
                size: all[side][turn % all[side].len()],
                turn,
            });
            let name = format!("{}-{turn}", pair[0].variant(format, shapes[0].size));
            let copy = || pair[1].at_limit(t, format, shapes[1].size, || copy_far_ends(t, shapes));
            t.variant(name, || pair[0].at_limit(t, format, shapes[0].size, copy))?;
        }
    }
    Ok(())
}

fn copy_far_ends(t: &Test<'_>, [from, to]: [Shape; 2]) -> Result {
    let (src, dst) = (Large::seeded(t, from, 0)?, Large::seeded(t, to, 1)?);
    let size = shrunk(from.format, common_size([from.kind, to.kind], [from.size, to.size]));
    let (taken, given) = (far_end(from.size, size), far_end(to.size, size));
    src.place().copy(t, taken, dst.place().at(given.origin))?;
    dst.expect(
        t,
        &format!("the destination after a copy of {taken} to {:?}", given.origin),
        given,
        |strip, part, in_image| {
            strip.paste(part.origin, &src.pattern.crop(in_image.moved(given.origin, taken.origin)));
        },
    )
}

/// The limits are no less than the specification's, and the texels at both ends of each exist.
fn limits(t: &Test<'_>, kind: Kind) -> Result {
    // Of a full profile from 2.0 on; of one before; and of an embedded profile.
    let (side, layers) = ([16384, 8192, 2048], [2048, 2048, 256]);
    let least: &[[usize; 3]] = match kind {
        Buffer1d => &[[65536, 65536, 2048]],
        Array1d => &[side, layers],
        Image3d => &[[2048; 3]; 3],
        _ => &[side, side, layers],
    };
    let profile = if t.is_embedded()? { 2 } else { usize::from(t.version < Version(2, 0)) };
    let rule = if kind == Image3d && t.is_embedded()? { EMBEDDED_3D } else { LEAST_LIMITS };
    let narrowest = all_listed(t, READ_ONLY, kind)?
        .into_iter()
        .filter(|format| format.group() == 1)
        .min_by_key(|format| format.texel_bits())
        .unwrap_or(COMMON);
    let limits = kind.max_size(t)?;
    for (axis, query) in kind.limit_queries().into_iter().enumerate() {
        t.variant(query.name, || {
            let allowed = Allowed::between(least[axis][profile], usize::MAX);
            t.go_on(t.under(&rule, || expect_allowed(t, t.device, query, allowed)))?;
            let (mut size, room) = (kind.fit(narrowest, [1; 3]), most_allocation(t)?);
            let bytes = limits[axis].saturating_mul(narrowest.bytes(1)).min(room);
            size[axis] = t.within_host(bytes as u64, 1) as usize / narrowest.bytes(1);
            // A limit holds for wider texels too, as far as memory goes.
            let wider = (size[axis] as u64).saturating_mul(COMMON.bytes(1) as u64);
            if wider <= (room as u64 / 2).min(1 << 30) && t.within_host(wider, 1) == wider {
                let make = || allocate(t, READ_ONLY, kind, COMMON, size).map(drop);
                t.go_on(kind.at_limit(t, COMMON, size, make))?;
            }
            kind.at_limit(t, narrowest, size, || both_ends(t, kind, narrowest, size))
        })?;
    }
    Ok(())
}

fn no_limits(t: &Test<'_>) -> Result {
    [Buffer1d, Array2d, Image3d].into_iter().flat_map(Kind::limit_queries).try_for_each(|query| {
        t.variant(query.name, || expect_allowed(t, t.device, query, Allowed::exactly(0usize)))
    })
}

fn both_ends(t: &Test<'_>, kind: Kind, format: Format, size: [usize; 3]) -> Result {
    let (image, _buffer) = allocate(t, READ_ONLY, kind, format, size)?;
    let few = size.map(|side| side.min(8));
    let ends = [([0; 3], 0), (far_end(size, few).origin, 1)]
        .map(|(origin, stream)| (origin, Texels::random(format, few, &mut t.rng(stream))));
    ends.iter().try_for_each(|(origin, texels)| transfer::write(t, &image, origin, texels))?;
    ends.iter().try_for_each(|(origin, texels)| {
        expect_part(
            t,
            "an end of the image",
            transfer::read(t, &image, format, origin, few)?.view(),
            texels,
            *origin,
        )
    })
}
