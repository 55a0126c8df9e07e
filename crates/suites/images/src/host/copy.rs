//! Copies between images of any two types, and within one image.

use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Stop, Test};
use pixels::table::DATA_TYPES;
use pixels::{DataType, Format, Region};

use super::create::Hosted;
use super::place::Place;
use super::sweep::{DEEPER, Flags, LIGHT, Shape, offers, paddings, regions};
use crate::family::Family;
use crate::formats::{COMMON, READ_ONLY};
use crate::image::{Image, allocate};
use crate::judge::expect_part;
use crate::kind::Kind::{self, *};
use crate::transfer;

pub const COPY: Rule = Rule {
    id: "image.copy",
    text: "clEnqueueCopyImage copies the texels of a region between images of any two types, \
        and changes no others.",
    section: api("clEnqueueCopyImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WITHIN: Rule = Rule {
    id: "image.copy_within",
    text: "clEnqueueCopyImage copies between two regions of one image that share no texel, such \
        as two layers.",
    section: api("clEnqueueCopyImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The types of the source and of the destination.
pub type Pair = [Kind; 2];

pub fn cases() -> Vec<Case> {
    let finish = |case: Case, pair: Pair| {
        basic_tests(pair).iter().copied().fold(case.efforts(LIGHT, DEEPER), Case::khronos)
    };
    let family = Family::new("copy", COPY, "Copies regions");
    let mut cases = pair_cases(family, pairs(), |t, pair, of| between(t, pair, of, false), finish);
    cases.extend(pair_cases(
        Family::new("copy_padded", COPY, "Copies, in padded host memory, regions"),
        pairs().filter(|pair| *pair != [Buffer1d; 2]),
        |t, pair, data_type| between(t, pair, data_type, true),
        |case, _| case.efforts(LIGHT, DEEPER).family("image.copy"),
    ));
    let family =
        Family::new("copy_within", WITHIN, "Copies, along each axis, one half to the other of");
    cases.extend(family.by_kind(&Kind::ALL, within, |case, _| case.call("clEnqueueCopyImage")));
    cases
}

pub fn basic_tests(pair: Pair) -> &'static [&'static str] {
    match pair {
        [Image2d, Image2d] => &["test_basic:imagecopy", "test_basic:imagerandomcopy"],
        [Image3d, Image3d] => &["test_basic:imagecopy3d"],
        _ => &[],
    }
}

pub fn pairs() -> impl Iterator<Item = Pair> {
    Kind::ALL.into_iter().flat_map(|from| Kind::ALL.map(|to| [from, to]))
}

/// The test of `test_cl_copy_images` for a pair, if it has one.
pub fn khronos_test([from, to]: Pair) -> Option<String> {
    let joined = |word: &str| Some(format!("{}{word}{}", from.khronos_name(), to.khronos_name()));
    match (from, to) {
        _ if from == to => Some(from.khronos_name().into()),
        (Image1d, Buffer1d) | (Buffer1d, Image1d) => joined("To"),
        _ if from.dimensions() > 1 && to.dimensions() > 1 => joined("to"),
        _ => None,
    }
}

/// Those that copy from or to this type.
pub fn tests_with(kind: Kind) -> impl Iterator<Item = String> {
    let tests = pairs().filter(move |pair| pair.contains(&kind)).filter_map(khronos_test);
    tests.map(|test| format!("test_cl_copy_images:{test}"))
}

/// Like [`Family::by_format`], with `TYPE_to_TYPE` for the type.
pub fn pair_cases(
    family: Family,
    pairs: impl Iterator<Item = Pair>,
    body: fn(&Test<'_>, Pair, &'static DataType) -> Result,
    finish: impl Fn(Case, Pair) -> Case,
) -> Vec<Case> {
    let case = |pair @ [from, to]: Pair, data_type: &'static DataType| {
        let ending = format!("{}_to_{}.{}", from.name(), to.name(), data_type.name());
        let images = format!("from {} to {} of {}", from.plural(), to.plural(), data_type.constant);
        let case = family
            .case(&ending, &images, move |t| body(t, pair, data_type))
            .call("clEnqueueCopyImage");
        let claims = khronos_test(pair).map(|test| format!("test_cl_copy_images:{test}"));
        finish(claims.into_iter().fold(case, Case::khronos), pair)
    };
    pairs
        .flat_map(|pair| DATA_TYPES.iter().map(move |data_type| (pair, *data_type)))
        .map(|(pair, data_type)| case(pair, data_type))
        .collect()
}

/// The formats that both types have, with flags for the source and the destination. The source is
/// read-only where it may be. So is the destination in the second pair, but not in the first.
pub fn shared_formats(
    t: &Test<'_>,
    [from, to]: Pair,
    data_type: &'static DataType,
) -> Result<Vec<(Format, [[Flags; 2]; 2])>> {
    let (srcs, dsts) = (offers(t, from, data_type)?, offers(t, to, data_type)?);
    let shared: Vec<_> = srcs
        .iter()
        .filter_map(|src| {
            let dst = dsts.iter().find(|dst| dst.format == src.format)?;
            Some((src.format, [0, 1].map(|turn| [src.access(1), dst.access(turn)])))
        })
        .collect();
    if shared.is_empty() {
        return Err(Stop::Skip(format!(
            "the device lists no {} format for both types of image",
            data_type.constant
        )));
    }
    Ok(shared)
}

/// The largest region that fits both images. The layers of a 1D array match only layers.
pub fn common_size([from, to]: Pair, [src, dst]: [[usize; 3]; 2]) -> [usize; 3] {
    let mut size = [0, 1, 2].map(|axis| src[axis].min(dst[axis]));
    if (from == Array1d) != (to == Array1d) {
        size[1] = 1;
    }
    size
}

fn between(
    t: &Test<'_>,
    pair @ [from, to]: Pair,
    data_type: &'static DataType,
    is_padded: bool,
) -> Result {
    const SIZES: [[[usize; 3]; 2]; 6] = [
        [[13, 7, 5], [13, 7, 5]],
        [[67, 9, 3], [32, 18, 4]],
        [[1, 1, 1], [1, 1, 1]],
        [[1, 9, 3], [3, 1, 11]],
        [[64, 64, 8], [64, 64, 8]],
        [[257, 129, 4], [1021, 67, 9]],
    ];
    paddings(t, &[is_padded.into()])?;
    let ways: &[[usize; 2]] = if is_padded { &[[2, 0], [0, 3], [2, 3]] } else { &[[0, 0]] };
    let chosen = match t.depth {
        Depth::Smoke | Depth::Quick if is_padded => &SIZES[..1],
        Depth::Smoke | Depth::Quick => &SIZES[..2 + usize::from(from == to)],
        Depth::Full => &SIZES[..],
    };
    for (format, flags) in shared_formats(t, pair, data_type)? {
        for (turn, [src, dst]) in chosen.iter().enumerate() {
            let (sizes, flags) = ([from.fit(format, *src), to.fit(format, *dst)], flags[turn % 2]);
            t.variant(format!("{}-{turn}", from.variant(format, sizes[0])), || {
                ways.iter().try_for_each(|way| in_every_region(t, pair, format, flags, sizes, *way))
            })?;
        }
    }
    Ok(())
}

fn in_every_region(
    t: &Test<'_>,
    pair: Pair,
    format: Format,
    flags: [Flags; 2],
    sizes: [[usize; 3]; 2],
    padding: [usize; 2],
) -> Result {
    let image = |side: usize| {
        let shape =
            Shape { kind: pair[side], flags: flags[side], format, size: sizes[side], turn: 0 };
        Hosted::seeded(t, shape, padding[side], side as u64)
    };
    let (hosted_src, mut hosted_dst, mut rng) = (image(0)?, image(1)?, t.rng(2));
    let (src, dst) = (&hosted_src.image, &mut hosted_dst.image);
    // The largest comes last, so that the others change what they cover.
    for (step, Region { size, .. }) in
        regions(t, format, common_size(pair, sizes)).into_iter().enumerate().rev()
    {
        let [from, to] = sizes.map(|whole| {
            let mut origin = [0, 1, 2].map(|axis| whole[axis] - size[axis]);
            if step != 1 {
                origin = origin.map(|last| rng.usize(..=last));
            }
            [origin[0] - origin[0] % format.group(), origin[1], origin[2]]
        });
        let region = Region { origin: from, size };
        Place::from(src).copy(t, region, Place::from(&*dst).at(to))?;
        dst.model.paste(to, &src.model.crop(region));
        dst.expect_model(t, format_args!("the destination after a copy of {region} to {to:?}"))?;
    }
    t.check_host_guards(&hosted_dst.host)?;
    if matches!(pair, [Image2d, Image2d] | [Image3d, Image3d]) && padding == [0; 2] {
        to_new_image(t, src, flags[1])?;
    }
    src.expect_model(t, "the source after the copies")
}

/// The copy is the first use of its destination, which a driver may not have allocated yet.
fn to_new_image(t: &Test<'_>, src: &Image, flags: Flags) -> Result {
    let (format, size) = (src.model.format, src.model.size);
    let part = *regions(t, format, size).last().expect("the whole is one");
    [Region::whole(size), part].into_iter().try_for_each(|region| {
        let (memory, _) = allocate(t, flags, src.kind, format, size)?;
        Place::from(src).copy(
            t,
            region,
            Place::new(&memory, src.kind, format).at(region.origin),
        )?;
        let found = transfer::read(t, &memory, format, &region.origin, region.size)?;
        let what = format_args!("a new image after a copy of {region}");
        expect_part(t, what, found.view(), &src.model.crop(region), region.origin)
    })
}

/// The two regions touch along one axis, and share all their coordinates along the others.
fn within(t: &Test<'_>, kind: Kind) -> Result {
    let whole = kind.fit(COMMON, [13, 7, 5]);
    for (axis, backwards) in (0..kind.axes()).flat_map(|axis| [(axis, false), (axis, true)]) {
        t.variant(format!("axis{axis}-{}", if backwards { "down" } else { "up" }), || {
            let mut image = Image::seeded(t, READ_ONLY, kind, COMMON, whole, 0)?;
            let (mut size, mut origins) = (whole, [[0; 3]; 2]);
            size[axis] /= 2;
            origins[usize::from(!backwards)][axis] = size[axis];
            let (region, place) = (Region { origin: origins[0], size }, Place::from(&image));
            t.must_accept(&WITHIN, || place.copy(t, region, place.at(origins[1])))?;
            image.model.paste(origins[1], &image.model.crop(region));
            image.expect_model(
                t,
                format_args!("the image after a copy of {region} to {:?}", origins[1]),
            )
        })?;
    }
    Ok(())
}
