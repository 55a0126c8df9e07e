//! A kernel reads what it wrote to a read-write image, after a fence or a barrier.

use harness::cl::sys::*;
use harness::cl::{NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Source, Test};
use pixels::table::{RGBA, UNSIGNED_INT32};
use pixels::{Format, Texels};

use super::programs::for_images;
use super::setting::Access;
use crate::family::Family;
use crate::formats::{listed_values, unlisted};
use crate::image::Image;
use crate::kind::Kind;

const OWN_WRITES: Rule = Rule {
    id: "image.fence_work_item",
    text: "After a fence on image memory, a work-item reads what it wrote to a read_write \
        image.",
    section: opencl_c("reading-and-writing-to-the-same-image-in-a-kernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const GROUP_WRITES: Rule = Rule {
    id: "image.fence_work_group",
    text: "After a barrier with CLK_IMAGE_MEM_FENCE, a work-item reads what its work-group \
        wrote to a read_write image.",
    section: opencl_c("reading-and-writing-to-the-same-image-in-a-kernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const FORMAT: Format = Format { order: RGBA, data_type: UNSIGNED_INT32 };

pub fn cases() -> Vec<Case> {
    let case = |family: &Family, in_groups: bool, kind: Kind| {
        let source = for_images(Source::new(include_str!("fence.cl")), kind, "read_write", false);
        let case = family
            .case(kind.name(), kind.plural(), move |t| updated(t, kind, in_groups))
            .requires(Access::ReadWrite.requirements(kind))
            .program(source.define("IN_GROUPS", u8::from(in_groups)));
        let is_claimed = kind == Kind::Image2d && !in_groups;
        if is_claimed { case.khronos("test_basic:rw_image_access_qualifier") } else { case }
    };
    let own = Family::new("fence_work_item", OWN_WRITES, "Has work-items read their own writes to");
    let group = Family::new(
        "fence_work_group",
        GROUP_WRITES,
        "Has work-items read a neighbour's writes to",
    );
    let of_group = Kind::ALL.map(|kind| case(&group, true, kind));
    Kind::ALL.map(|kind| case(&own, false, kind)).into_iter().chain(of_group).collect()
}

fn updated(t: &Test<'_>, kind: Kind, in_groups: bool) -> Result {
    let listing = named!(CL_MEM_KERNEL_READ_AND_WRITE);
    if !listed_values(t, listing, kind)?.contains(&FORMAT.values()) {
        return Err(unlisted(listing, kind, FORMAT.data_type));
    }
    let kernel = t.kernel("update")?;
    // More than a GPU runs in step.
    let group = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]).min(96);
    let size = kind.fit(FORMAT, [3 * group, 5, 3]);
    let make = if kind == Kind::Image2d && !in_groups { Image::copied } else { Image::holding };
    let model = Texels::random(FORMAT, size, &mut t.rng(0));
    let mut image = make(t, Access::ReadWrite.flags(), kind, model)?;
    let range = NdRange { local: vec![group, 1, 1], ..NdRange::of(&size) };
    t.launch(&kernel, &range, &[&image.memory])?;
    for _ in 0..3 {
        image.model = Texels::from_fn(FORMAT, size, |own| {
            let from = if in_groups { own - own % group + (own + 1) % group } else { own };
            let [r, g, b, a] = FORMAT.load(&image.model.bytes, from);
            [g, b, a, r].map(|channel| channel.wrapping_mul(5).wrapping_add(1))
        });
    }
    image.expect_model(t, "the image after three rounds of reading and writing")
}
