//! A kernel reads what it wrote to a read-write image, after a fence or a barrier.

use harness::cl::sys::*;
use harness::cl::{NdRange, named};
use harness::{Case, Result, Source, Test};
use pixels::table::{RGBA, UNSIGNED_INT32};
use pixels::{Format, Texels};

use super::programs::for_images;
use super::setting::Access;
use crate::formats::{listed_values, unlisted};
use crate::image::Image;
use crate::kind::Kind;

const FORMAT: Format = Format { order: RGBA, data_type: UNSIGNED_INT32 };

pub fn cases() -> Vec<Case> {
    let case = |scope: &str, in_groups: bool, kind: Kind| {
        let source = for_images(Source::new(include_str!("fence.cl")), kind, "read_write", false);
        let name = format!("image.fence_{scope}.{}", kind.name());
        let case = Case::new(name, "OpenCL C 6.15.15.6", move |t| updated(t, kind, in_groups))
            .family(format!("image.fence_{scope}"))
            .requires(Access::ReadWrite.requirements(kind))
            .program(source.define("IN_GROUPS", u8::from(in_groups)));
        let is_claimed = kind == Kind::Image2d && !in_groups;
        if is_claimed { case.khronos("test_basic:rw_image_access_qualifier") } else { case }
    };
    [("work_item", false), ("work_group", true)]
        .into_iter()
        .flat_map(|(scope, in_groups)| Kind::ALL.map(|kind| case(scope, in_groups, kind)))
        .collect()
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
    let mut image = Image::seeded(t, Access::ReadWrite.flags(), kind, FORMAT, size, 0)?;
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
