//! Commands that move megabytes at once, which a driver may cut into pieces.

use harness::cl::sys::*;
use harness::cl::{Info, named, trace};
use harness::{Case, Depth, Effort, Result, Test};
use pixels::table::{FLOAT, RGBA, UNORM_INT8};
use pixels::{Format, Region};

use super::copy::{COPY, basic_tests};
use super::fill::{FILL, fill_seeded};
use super::operations::{OPERATIONS, Operation, Options};
use super::place::Place;
use super::transfers::{self, on_image};
use crate::family::Family;
use crate::formats::{READ_ONLY, narrowed};
use crate::image::Image;
use crate::kind::Kind::{self, *};

const KINDS: [Kind; 2] = [Image2d, Image3d];
const QUICK: Effort = Effort { seconds: 0.05, memory_mib: 128, ..Effort::SMALL };
const FULL: Effort = Effort { seconds: 2.0, memory_mib: 1280, ..Effort::SMALL };

pub fn cases() -> Vec<Case> {
    let finish =
        |case: Case, function: &str| case.efforts(QUICK, FULL).call(function).family("image.large");
    let mut cases = Vec::new();
    for operation in OPERATIONS {
        let body = move |t: &Test<'_>, kind: Kind| {
            each_image(t, kind, |image| transferred(t, image, operation))
        };
        let family = operation.family("_large", "megabytes at once of large");
        cases.extend(family.by_kind(&KINDS, body, |case, kind| {
            transfers::claims(finish(case, operation.command.function()), operation, kind)
        }));
    }
    let family = Family::new("fill_large", FILL, "Fills the middle of large");
    let body = |t: &Test<'_>, kind: Kind| each_image(t, kind, |image| filled(t, image));
    cases.extend(family.by_kind(&KINDS, body, |case, kind| {
        finish(case, "clEnqueueFillImage").khronos(kind.test_in("test_cl_fill_images"))
    }));
    let family =
        Family::new("copy_large", COPY, "Copies at once, and in tiles with no wait between, large");
    let body = |t: &Test<'_>, kind: Kind| each_image(t, kind, |image| copied(t, image));
    cases.extend(family.by_kind(&KINDS, body, |case, kind| {
        let case = finish(case, "clEnqueueCopyImage").khronos(kind.test_in("test_cl_copy_images"));
        basic_tests([kind; 2]).iter().copied().fold(case, Case::khronos)
    }));
    cases
}

/// Of 1 and 4 MiB, and at full depth a 3D image of 128 MiB, each a little more.
fn each_image(t: &Test<'_>, kind: Kind, body: impl Fn(Image) -> Result) -> Result {
    let [narrow, wide] = [UNORM_INT8, FLOAT].map(|data_type| Format { order: RGBA, data_type });
    let size = if kind == Image2d { [515, 513, 1] } else { [131, 65, 33] };
    let largest = (kind == Image3d && t.depth == Depth::Full).then_some((wide, [515, 513, 33]));
    let mut images: Vec<_> = [(narrow, size), (wide, size)].into_iter().chain(largest).collect();
    let most: cl_ulong =
        trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE)))?;
    images.retain(|(format, size)| format.bytes(size.iter().product()) as u64 <= most);
    narrowed(t, images, |(format, _)| *format)?.into_iter().try_for_each(|(format, size)| {
        t.variant(format!("{}-{}", kind.variant(format, size), format.data_type.name()), || {
            kind.at_limit(t, format, size, || {
                body(Image::seeded(t, READ_ONLY, kind, format, size, 0)?)
            })
        })
    })
}

fn middle(size: [usize; 3]) -> Region {
    let origin = size.map(|side| side.min(2) - 1);
    Region { origin, size: [0, 1, 2].map(|axis| size[axis] - 2 * origin[axis]) }
}

/// A copy to or from a buffer takes only the whole, since origins and offsets have their own cases.
fn transferred(t: &Test<'_>, mut image: Image, operation: Operation) -> Result {
    let part = (!operation.has_buffer()).then(|| middle(image.model.size));
    [image.model.whole()].into_iter().chain(part).enumerate().try_for_each(|(step, region)| {
        let options = Options::new(t, (&image).into(), region.size, step)?;
        on_image(t, &mut image, region, (operation, options), 1 + step as u64)
    })
}

fn filled(t: &Test<'_>, mut image: Image) -> Result {
    let region = middle(image.model.size);
    let stored = fill_seeded(t, (&image).into(), region, &mut t.rng(1))?;
    image.model.fill(region, stored);
    image.expect_model(t, format_args!("the image after filling {region}"))
}

fn copied(t: &Test<'_>, src: Image) -> Result {
    let (whole, Image { kind, model, .. }) = (src.model.whole(), &src);
    for (stream, tile) in [(1, whole.size), (2, whole.size.map(|side| side.div_ceil(9)))] {
        let mut dst = Image::seeded(t, READ_ONLY, *kind, model.format, model.size, stream)?;
        let tiles = Region::whole([0, 1, 2].map(|axis| whole.size[axis].div_ceil(tile[axis])));
        for index in 0..tiles.texels() {
            let origin = [0, 1, 2].map(|axis| tiles.position(index)[axis] * tile[axis]);
            let region =
                whole.intersection(Region { origin, size: tile }).expect("it starts inside");
            Place::from(&src).copy(t, region, Place::from(&dst).at(origin))?;
        }
        dst.model = model.clone();
        dst.expect_model(t, format_args!("the destination after copies of {tile:?} texels each"))?;
    }
    Ok(())
}
