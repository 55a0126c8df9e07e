//! Launches with a program or an object that suits only the other device of a context.

use fixtures::arguments::kept;
use fixtures::command::Submission;
use fixtures::devices::{ANY, Devices, Fit, has_peer};
use fixtures::errors::{change, row, set};
use fixtures::features::PEER;
use fixtures::memory::image;
use fixtures::peers::{
    IS_LESS_ALIGNED, beside, max_image_width, misaligned_sub_buffer, readable_formats,
};
use fixtures::{Site, features};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Device, ImageFormat, Mem, Program, named};
use harness::{Requirement, Result, Test, Value, set_arguments};

use super::{Launch, Row};

const WIDER: Fit =
    |own, other| Ok(has_images([own, other])? && max_image_width(other)? > max_image_width(own)?);
const RICHER: Fit =
    |own, other| Ok(has_images([own, other])? && extra_format(own, other)?.is_some());

features! {
    FINER_PEER OnlyFor "a platform whose other device aligns sub-buffers more finely"
        |d, _| has_peer(d, IS_LESS_ALIGNED);
    WIDER_PEER OnlyFor "a platform whose other device takes wider images" |d, _| has_peer(d, WIDER);
    RICHER_PEER OnlyFor "a platform whose other device has more image formats"
        |d, _| has_peer(d, RICHER);
}

fn has_images([own, other]: [&Device; 2]) -> cl::Result<bool> {
    Ok(Requirement::Images.is_met_by(own)? && Requirement::Images.is_met_by(other)?)
}

/// A format of colours that only `other` can read.
fn extra_format(own: &Device, other: &Device) -> cl::Result<Option<[cl_uint; 2]>> {
    let ours = readable_formats(own)?;
    Ok(readable_formats(other)?
        .into_iter()
        .find(|format| format[0] <= CL_RGBx && !ours.contains(format)))
}

#[rustfmt::skip]
pub(super) fn rows() -> [Row; 4] {
    [
        Row { name: "no_executable", when: "the program was not built for the queue's device",
              codes: &[CL_INVALID_PROGRAM_EXECUTABLE], requires: &[PEER],
              change: change(no_executable), ..row() },
        Row { name: "misaligned_sub_buffer", when: "a sub-buffer is misaligned for the device",
              codes: &[CL_MISALIGNED_SUB_BUFFER_OFFSET], requires: &[FINER_PEER],
              change: change(misaligned), ..row() },
        Row { name: "image_size", when: "an image is too wide for the queue's device",
              codes: &[CL_INVALID_IMAGE_SIZE], requires: &[WIDER_PEER],
              change: change(image_size), ..row() },
        Row { name: "image_format", when: "an image has a format that the queue's device lacks",
              codes: &[CL_IMAGE_FORMAT_NOT_SUPPORTED], requires: &[RICHER_PEER],
              change: change(image_format), ..row() },
    ]
}

/// The device under test and a peer, in one context.
fn sites(t: &Test<'_>, fit: Fit) -> Result<(Site, Site)> {
    let sites = Devices::with_peers(t, fit)?.sites()?;
    Ok((sites[0].clone(), sites[1].clone()))
}

fn no_executable(t: &Test<'_>, launch: &mut Launch) -> Result {
    let (_, peer) = sites(t, ANY)?;
    store_in(t, launch, &peer, peer.context().buffer(named!(CL_MEM_READ_WRITE), 4)?)
}

fn misaligned(t: &Test<'_>, launch: &mut Launch) -> Result {
    let own = beside(t, IS_LESS_ALIGNED)?;
    store_in(t, launch, &own, misaligned_sub_buffer(t, own.context(), 4)?)
}

fn image_size(t: &Test<'_>, launch: &mut Launch) -> Result {
    let own = beside(t, WIDER)?;
    measure(t, launch, &own, image(own.context(), [max_image_width(t.device)? + 1, 1, 1])?)
}

fn image_format(t: &Test<'_>, launch: &mut Launch) -> Result {
    let (own, peer) = sites(t, RICHER)?;
    let values = extra_format(t.device, &peer.device)?.expect("the peer was chosen for it");
    let [order, data_type] =
        values.map(|value| Named { value, name: format!("{value:#x}").leak() });
    let (flags, kind) = (named!(CL_MEM_READ_ONLY), named!(CL_MEM_OBJECT_IMAGE2D));
    let image = own.context().image(flags, kind, ImageFormat { order, data_type }, [4, 4, 1])?;
    measure(t, launch, &own, image)
}

/// Makes it a launch at `site` of a kernel that is built only for the device under test.
fn store_in(t: &Test<'_>, launch: &mut Launch, site: &Site, out: Mem) -> Result {
    let kernel = t.program_in(site.context())?.kernel(c"store")?;
    set_arguments(&kernel, &[&out, &Value(1u32)])?;
    t.keep_alive(out);
    launch.command.submission = Submission::new(site);
    set(&mut launch.command.kernel, kept(t, kernel))
}

/// The same for a kernel that takes `image`.
fn measure(t: &Test<'_>, launch: &mut Launch, site: &Site, image: Mem) -> Result {
    let text = c"kernel void measure(global uint *out, image2d_t image) {
        *out = get_image_width(image);
    }";
    let program = Program::from_source(site.context(), text)?;
    program.build(t.device, c"")?;
    let (kernel, out) =
        (program.kernel(c"measure")?, site.context().buffer(named!(CL_MEM_READ_WRITE), 4)?);
    set_arguments(&kernel, &[&out, &image])?;
    t.keep_alive((out, image));
    launch.command.submission = Submission::new(site);
    set(&mut launch.command.kernel, kept(t, kernel))
}
