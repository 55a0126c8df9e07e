//! Reads, writes and maps of regions, and their copies to and from buffers.

use fixtures::command::Kind::*;
use harness::cl::sys::*;
use harness::cl::{Host, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};
use pixels::table::{FLOAT, HALF_FLOAT, SNORM_INT8, SNORM_INT16};
use pixels::{DataType, Expected, Region, Texels};

use super::copy::tests_with;
use super::mapping::{Mapping, at_least};
use super::operations::{OPERATIONS, Operation, Options};
use super::place::Place;
use super::sweep::{DEEPER, LIGHT, Shape, each_shape, each_size, regions};
use crate::family::Family;
use crate::formats::{COMMON, READ_ONLY};
use crate::image::{Image, allocate};
use crate::judge::{expect_each, expect_part, expect_texels};
use crate::kind::Kind::{self, *};
use crate::layout::{HostLayout, has_slices};

const SLICE_PITCH: Rule = Rule {
    id: "image.slice_pitch",
    text: "A read or write takes any slice pitch that is large enough, though it be no multiple \
        of the row pitch.",
    section: api("clEnqueueReadImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// Whether a slice pitch is valid depends on a height, which the text does not give a 1D array.
const LAYER_PITCH: Rule = Rule {
    id: "image.layer_pitch",
    text: "A read or write of a 1D array steps from layer to layer by the slice pitch, and not \
        by the row pitch.",
    section: api("clEnqueueReadImage"),
    binds: Binds::Never,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const ODD_OFFSET: Rule = Rule {
    id: "image.odd_offset",
    text: "A copy between an image and a buffer takes any offset in bytes, though it be no \
        multiple of the element size.",
    section: api("_copying_between_image_and_buffer_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const MAP_PITCHES: Rule = Rule {
    id: "image.map_pitches",
    text: "A map returns pitches that hold its rows and slices, and a slice pitch of 0 for a 1D \
        or 2D image.",
    section: api("clEnqueueMapImage"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const COLOURS_KEPT: Rule = Rule {
    id: "image.transfer_keeps_colours",
    text: "A write, a copy and a read keep the colour of every texel, zeros of either sign, \
        infinities and NaNs among them.",
    section: api("_reading_writing_and_copying_image_objects"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const BITS_KEPT: Rule = Rule {
    id: "image.transfer_keeps_bits",
    text: "A write, a copy and a read keep the very bits of NaNs, of subnormals and of both \
        forms of -1.",
    section: api("_reading_writing_and_copying_image_objects"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = OPERATIONS.into_iter().flat_map(cases_of).collect();
    // The specification gives no pitch for a mapped 1D image buffer.
    let pitches =
        Family::new("map_pitches", MAP_PITCHES, "Checks the pitches of mapped regions of");
    cases.extend(
        pitches
            .by_kind(&Kind::WITHOUT_BUFFER, map_pitches, |case, _| case.call(MapImage.function())),
    );
    let special =
        Family::new("special_bits", COLOURS_KEPT, "Writes, copies and reads special values in");
    cases.extend([SNORM_INT8, SNORM_INT16, HALF_FLOAT, FLOAT].map(|data_type| {
        special.of_format(Image2d, data_type, move |t| special_bits(t, data_type)).also([BITS_KEPT])
    }));
    cases
}

fn cases_of(operation: Operation) -> Vec<Case> {
    let body = move |t: &Test<'_>, kind: Kind, data_type: &'static DataType| {
        each_shape(t, kind, data_type, |shape| in_every_region(t, shape, operation))
    };
    let finish = |case: Case, kind: Kind| {
        let tests = leaning_tests(operation, kind);
        tests.into_iter().fold(claims(case.efforts(LIGHT, DEEPER), operation, kind), Case::khronos)
    };
    let mut cases = operation.family("", "regions of").by_format(&Kind::ALL, body, finish);
    let mut add = |suffix: &str, regions: &str, rule: Rule, kinds: &[Kind]| {
        let family = Family { rule, ..operation.family(suffix, regions) };
        let body = move |t: &Test<'_>, kind: Kind| oddly_placed(t, kind, operation, rule);
        cases.extend(family.by_kind(kinds, body, |case, _| case));
    };
    if operation.is_direct() {
        let regions = "regions, with a slice pitch that is no whole number of rows, of";
        add("_slice_pitch", regions, LAYER_PITCH, &[Array1d]);
        add("_slice_pitch", regions, SLICE_PITCH, &[Array2d, Image3d]);
    } else if operation.has_buffer() {
        let regions = "regions, at an offset that is no whole number of texels, of";
        add("_odd_offset", regions, ODD_OFFSET, &Kind::ALL);
    }
    cases.into_iter().map(|case| case.call(operation.command.function())).collect()
}

/// Claims the tests that are about an operation on a type.
pub fn claims(case: Case, operation: Operation, kind: Kind) -> Case {
    let basic = basic_tests(operation, kind).iter().map(|test| format!("test_basic:{test}"));
    let own = operation.is_direct().then(|| kind.test_in("test_cl_read_write_images"));
    basic.chain(own).fold(case, Case::khronos)
}

/// The tests that only get their texels in and out by it, in every format.
pub fn leaning_tests(operation: Operation, kind: Kind) -> Vec<String> {
    match operation.command {
        ReadImage | WriteImage if kind != Buffer1d => vec![kind.test_in("test_image_streams")],
        MapImage => tests_with(kind).chain([kind.test_in("test_cl_fill_images")]).collect(),
        _ => Vec::new(),
    }
}

/// The tests of `test_basic` that an operation covers on a type.
fn basic_tests(operation: Operation, kind: Kind) -> &'static [&'static str] {
    match (operation.command, kind) {
        (ReadImage, Image2d) => &["imagereadwrite", "simple_read_image_pitch"],
        (WriteImage, Image2d) => &["imagereadwrite", "simple_write_image_pitch"],
        (ReadImage | WriteImage, Image3d) => &["imagereadwrite3d"],
        (MapImage, Buffer1d) => &[],
        (MapImage, Image2d) if !operation.writes => {
            &["enqueue_map_image", "simple_write_image_pitch"]
        }
        (MapImage, _) => &["enqueue_map_image"],
        (CopyImageToBuffer, Image2d) => &["imagearraycopy"],
        (CopyImageToBuffer, Image3d) => &["imagearraycopy3d"],
        (CopyBufferToImage, Image2d) => &["arrayimagecopy"],
        (CopyBufferToImage, Image3d) => &["arrayimagecopy3d"],
        _ => &[],
    }
}

/// Gets a region and judges it, or puts new texels there and changes the model to match.
pub fn transfer(
    t: &Test<'_>,
    place: Place<'_>,
    model: &mut Texels,
    region: Region,
    (operation, options): (Operation, Options),
    stream: u64,
) -> Result {
    if operation.writes {
        let texels = Texels::random(model.format, region.size, &mut t.rng(stream));
        model.paste(region.origin, &texels);
        return operation.put(t, place, region.origin, &texels, options);
    }
    let (found, pitches) = (operation.get(t, place, region, options)?, options.pitches);
    let what = format!(
        "what {} gave for {region}, with row and slice pitch {pitches:?}",
        operation.command.function()
    );
    expect_part(t, what, found.view(), &model.crop(region), region.origin)
}

/// Like [`transfer`], and then checks the whole of an image that was written to.
pub fn on_image(
    t: &Test<'_>,
    image: &mut Image,
    region: Region,
    how: (Operation, Options),
    stream: u64,
) -> Result {
    let place = Place::new(&image.memory, image.kind, image.model.format);
    transfer(t, place, &mut image.model, region, how, stream)?;
    let what = format_args!(
        "the image after writing {region}, with row and slice pitch {:?}",
        how.1.pitches
    );
    if how.0.writes { image.expect_model(t, what) } else { Ok(()) }
}

fn in_every_region(t: &Test<'_>, shape: Shape, operation: Operation) -> Result {
    let mut image = Image::seeded(t, shape.flags, shape.kind, shape.format, shape.size, 0)?;
    let regions = regions(t, shape.format, shape.size);
    for (step, region) in regions.iter().enumerate() {
        let options = Options::new(t, (&image).into(), region.size, shape.turn + step)?;
        on_image(t, &mut image, *region, (operation, options), 1 + step as u64)?;
    }
    if operation.command == MapImage && operation.writes {
        write_one_texel(t, &mut image, regions[regions.len() - 1])?;
    }
    if operation.has_buffer() && matches!(shape.kind, Image2d | Image3d) {
        to_new_object(t, shape, &image, operation)?;
    }
    image.expect_model(t, "the image at the end")
}

/// The copy is the first use of its destination, which a driver may not have allocated yet.
fn to_new_object(t: &Test<'_>, shape: Shape, image: &Image, operation: Operation) -> Result {
    let (Shape { flags, kind, format, size, .. }, model) = (shape, &image.model);
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), model.bytes.len())?;
    let found: Host<u8> = if operation.writes {
        let (memory, _) = allocate(t, flags, kind, format, size)?;
        t.queue.write(&buffer, 0, &model.bytes)?;
        t.queue.copy_buffer_to_image(&buffer, &memory, size)?;
        crate::transfer::read(t, &memory, format, &[0; 3], size)?
    } else {
        t.queue.copy_image_to_buffer(&image.memory, &buffer, size)?;
        t.queue.read(&buffer, 0, model.bytes.len())?
    };
    expect_texels(t, "a new object after a copy to it", found.view(), model)
}

/// A map for writing shows what is there, and keeps what the host leaves alone.
fn write_one_texel(t: &Test<'_>, image: &mut Image, region: Region) -> Result {
    let (format, mut part) = (image.model.format, image.model.crop(region));
    Mapping::new(t, (&*image).into(), region, CL_MAP_WRITE, true)?.with(t, |mapping| {
        let what = format_args!("the texels of {region}, mapped for writing");
        expect_part(t, what, mapping.load().view(), &part, region.origin)?;
        part.paste([0; 3], &Texels::random(format, [format.group(), 1, 1], &mut t.rng(100)));
        mapping.store(&part.bytes)
    })?;
    image.model.paste(region.origin, &part);
    Ok(())
}

/// Slices that are no whole number of rows apart, and offsets that are no whole number of texels.
fn oddly_placed(t: &Test<'_>, kind: Kind, operation: Operation, rule: Rule) -> Result {
    let size = kind.fit(COMMON, [13, 7, 5]);
    let mut image = Image::seeded(t, READ_ONLY, kind, COMMON, size, 0)?;
    regions(t, COMMON, size).into_iter().enumerate().try_for_each(|(step, region)| {
        let padded = HostLayout::padded(kind, COMMON, region.size, step % 2);
        let layout = HostLayout { slice_pitch: padded.slice_pitch + COMMON.bytes(29), ..padded };
        let plain = Options::new(t, (&image).into(), region.size, 0)?;
        let options =
            Options { layout, pitches: layout.pitches(), buffer_offset: 2 * step + 1, ..plain };
        t.must_accept(&rule, || {
            on_image(t, &mut image, region, (operation, options), 1 + step as u64)
        })
    })
}

fn map_pitches(t: &Test<'_>, kind: Kind) -> Result {
    let size = kind.fit(COMMON, [13, 7, 5]);
    let image = Image::seeded(t, READ_ONLY, kind, COMMON, size, 0)?;
    regions(t, COMMON, size).into_iter().try_for_each(|region| {
        Mapping::new(t, (&image).into(), region, CL_MAP_READ, true)?.with(t, |mapping| {
            let [mut row, height, _] = HostLayout::tight(kind, COMMON, region.size).rows.size;
            // A single row has no pitch to speak of.
            if kind.dimensions() > 1 {
                t.expect("the mapped row pitch", &mapping.row_pitch, at_least(row))?;
                row = mapping.row_pitch.values()[0];
            }
            let slice = if has_slices(kind) { at_least(row * height) } else { Allowed::exactly(0) };
            t.expect("the mapped slice pitch", &mapping.slice_pitch, slice)
        })
    })
}

/// Bits that a conversion may change must come through a write, a copy and a read as the same
/// colours. If they do change, the driver converts where it need not.
fn special_bits(t: &Test<'_>, data_type: &'static DataType) -> Result {
    let body = |Shape { kind, flags, format, size, .. }: Shape| {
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
        let src = Image::holding(t, flags, kind, texels)?;
        let dst = Image::seeded(t, flags, kind, format, size, 0)?;
        let (model, whole) = (&src.model, src.model.whole());
        Place::from(&src).copy(t, whole, Place::from(&dst).at([0; 3]))?;
        let found = dst.read(t)?;
        let is_kept =
            |index: usize| format.load(found.values(), index) == format.load(&model.bytes, index);
        if !(0..model.count()).all(is_kept) {
            let colour =
                |index: usize| model.colour(whole.position(index)).map(|it| (it as f32).to_bits());
            expect_each(t, "the copy", found.view(), format, whole, |index| {
                match is_kept(index) {
                    true => Expected::Stored(format.load(&model.bytes, index)),
                    false => Expected::Written(colour(index)),
                }
            })?;
        }
        t.under(&BITS_KEPT, || expect_texels(t, "the copy", found.view(), model))
    };
    each_size(t, Image2d, data_type, |_| Ok(vec![[16, 3, 1]]), body)
}
