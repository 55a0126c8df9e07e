//! Copies between images of any two types, and within one image.

use harness::{Case, Depth, Requirement, Result, Stop, Test};
use pixels::table::DATA_TYPES;
use pixels::{DataType, Format, Region};

use super::create::Hosted;
use super::routes::Place;
use super::sweep::{
    DEEPER, Flags, LIGHT, Shape, claim_basic, khronos_name, kind_cases, offers, paddings, regions,
};
use crate::formats::{COMMON, READ_ONLY};
use crate::image::Image;
use crate::kind::Kind::{self, *};

const SPEC: &str = "API 5.3.4";

pub type Pair = [Kind; 2];

pub fn cases() -> Vec<Case> {
    let basic = [(Image2d, "imagecopy"), (Image2d, "imagerandomcopy"), (Image3d, "imagecopy3d")];
    let finish = |case: Case, [from, to]: Pair| {
        claim_basic(case.efforts(LIGHT, DEEPER), from, if from == to { &basic } else { &[] })
    };
    let mut cases = pair_cases(
        "copy",
        pairs(),
        |t, pair, data_type| between(t, pair, data_type, false),
        finish,
    );
    cases.extend(pair_cases(
        "copy_padded",
        pairs().filter(|pair| *pair != [Buffer1d; 2]),
        |t, pair, data_type| between(t, pair, data_type, true),
        |case, _| case.efforts(LIGHT, DEEPER).family("image.copy"),
    ));
    cases.extend(kind_cases("copy_within", SPEC, &Kind::ALL, within, |case, _| case));
    cases
}

pub fn pairs() -> impl Iterator<Item = Pair> {
    Kind::ALL.into_iter().flat_map(|from| Kind::ALL.map(|to| [from, to]))
}

/// The test of `test_cl_copy_images` for a pair, if it has one.
pub fn khronos_test([from, to]: Pair) -> Option<String> {
    let joined = |word: &str| Some(format!("{}{word}{}", khronos_name(from), khronos_name(to)));
    match (from, to) {
        _ if from == to => Some(khronos_name(from).into()),
        (Image1d, Buffer1d) | (Buffer1d, Image1d) => joined("To"),
        _ if from.dimensions() > 1 && to.dimensions() > 1 => joined("to"),
        _ => None,
    }
}

/// Like `format_cases`, with `TYPE_to_TYPE` for the type.
pub fn pair_cases(
    operation: &str,
    pairs: impl Iterator<Item = Pair>,
    body: fn(&Test<'_>, Pair, &'static DataType) -> Result,
    finish: impl Fn(Case, Pair) -> Case,
) -> Vec<Case> {
    let case = |pair @ [from, to]: Pair, data_type: &'static DataType| {
        let name =
            format!("image.{operation}.{}_to_{}.{}", from.name(), to.name(), data_type.name());
        let case = Case::new(name, SPEC, move |t| body(t, pair, data_type))
            .family(format!("image.{operation}"))
            .requires([Requirement::Images]);
        let claims = khronos_test(pair).map(|test| format!("test_cl_copy_images:{test}"));
        finish(claims.into_iter().fold(case, Case::khronos), pair)
    };
    pairs
        .flat_map(|pair| DATA_TYPES.iter().map(move |data_type| (pair, *data_type)))
        .map(|(pair, data_type)| case(pair, data_type))
        .collect()
}

/// The formats that both types have. The source is read-only where it may be, and the target not.
pub fn shared_formats(
    t: &Test<'_>,
    [from, to]: Pair,
    data_type: &'static DataType,
) -> Result<Vec<(Format, [Flags; 2])>> {
    let (sources, targets) = (offers(t, from, data_type)?, offers(t, to, data_type)?);
    let shared: Vec<(Format, [Flags; 2])> = sources
        .iter()
        .filter_map(|source| {
            let target = targets.iter().find(|target| target.format == source.format)?;
            Some((source.format, [source.access(1), target.access(0)]))
        })
        .collect();
    if shared.is_empty() {
        return Err(Stop::Skip(format!(
            "the device lists no {} format for both types",
            data_type.constant
        )));
    }
    Ok(shared)
}

/// The largest region that fits both images. The layers of a 1D array match only layers.
pub fn common_size([from, to]: Pair, [source, target]: [[usize; 3]; 2]) -> [usize; 3] {
    let mut size = [0, 1, 2].map(|axis| source[axis].min(target[axis]));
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
        Depth::Quick if is_padded => &SIZES[..1],
        Depth::Quick => &SIZES[..2 + usize::from(from == to)],
        Depth::Full => &SIZES[..],
    };
    for (format, flags) in shared_formats(t, pair, data_type)? {
        for (turn, [source, target]) in chosen.iter().enumerate() {
            let sizes = [from.fit(format, *source), to.fit(format, *target)];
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
    let (giver, mut taker, mut rng) = (image(0)?, image(1)?, t.rng(2));
    let (source, target) = (&giver.image, &mut taker.image);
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
        Place::from(source).copy(t, region, ((&*target).into(), to), &[])?;
        target.model.paste(to, &source.model.crop(region));
        target.expect_model(t, format_args!("the target after a copy of {region} to {to:?}"))?;
    }
    t.check_host_guards(&taker.host)?;
    source.expect_model(t, "the source after the copies")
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
            place.copy(t, region, (place, origins[1]), &[])?;
            image.model.paste(origins[1], &image.model.crop(region));
            image.expect_model(
                t,
                format_args!("the image after a copy of {region} to {:?}", origins[1]),
            )
        })?;
    }
    Ok(())
}
