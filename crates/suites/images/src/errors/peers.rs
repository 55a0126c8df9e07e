//! Objects that one device of a context can use, and the device under test cannot.

use fixtures::arguments::kept;
use fixtures::command::Kind::CopyImage;
use fixtures::devices::{Devices, Fit, has_peer};
use fixtures::errors::{row, set};
use fixtures::features;
use fixtures::peers::{
    IS_LESS_ALIGNED, beside, max_image_width, misaligned_sub_buffer, readable_formats,
};
use harness::cl::sys::*;
use harness::cl::{self, Device, trace};
use harness::{Case, Result, Test};
use pixels::Format;

use super::command::{FUNCTIONS, Function, ImageCall, Row};
use super::commands::FAMILY;
use crate::descriptor::Descriptor;
use crate::formats::{COMMON, READ_ONLY};

const IS_WIDER: Fit = |own, peer| Ok(max_image_width(peer)? > max_image_width(own)?);
const HAS_MORE_FORMATS: Fit = |own, peer| Ok(format_of_peer(own, peer)?.is_some());

features! {
    WIDER OnlyFor "a platform whose other device takes wider images" |d, _| has_peer(d, IS_WIDER);
    MORE_FORMATS OnlyFor "a platform whose other device has more image formats"
        |d, _| has_peer(d, HAS_MORE_FORMATS);
    LESS_ALIGNED OnlyFor "a platform whose other device aligns sub-buffers more finely"
        |d, _| has_peer(d, IS_LESS_ALIGNED);
}

pub fn cases() -> Vec<Case> {
    FUNCTIONS.into_iter().flat_map(cases_of).collect()
}

#[rustfmt::skip]
fn cases_of(f: Function) -> Vec<Case> {
    let wider = Function { site: |t| beside(t, IS_WIDER), ..f };
    let richer = Function { site: |t| beside(t, HAS_MORE_FORMATS), ..f };
    let less_aligned = Function { site: |t| beside(t, IS_LESS_ALIGNED), ..f };
    let mut rows = vec![
        Row { name: "size_of_peer", when: "an image is too wide for the queue's device",
              codes: &[CL_INVALID_IMAGE_SIZE], requires: &[WIDER],
              change: wider.on_2d(size), ..row() },
        Row { name: "format_of_peer", when: "the queue's device lacks an image's format",
              codes: &[CL_IMAGE_FORMAT_NOT_SUPPORTED], requires: &[MORE_FORMATS],
              change: richer.on_2d(format), ..row() },
    ];
    rows.extend(f.has_buffer().then(||
        Row { name: "alignment_of_peer", when: "a sub-buffer is misaligned for the queue's device",
              codes: &[CL_MISALIGNED_SUB_BUFFER_OFFSET], requires: &[LESS_ALIGNED],
              change: less_aligned.on_2d(alignment), ..row() }));
    f.cases(FAMILY, rows)
}

fn peer(t: &Test<'_>, fit: Fit) -> Result<Device> {
    Ok(Devices::with_peers(t, fit)?[1])
}

fn format_of_peer(own: &Device, peer: &Device) -> cl::Result<Option<Format>> {
    let (own, theirs) = (readable_formats(own)?, readable_formats(peer)?);
    Ok(Format::all().find(|of| theirs.contains(&of.values()) && !own.contains(&of.values())))
}

fn size(t: &Test<'_>, call: &mut ImageCall) -> Result {
    let size = [max_image_width(&peer(t, IS_WIDER)?)?, call.size[1], 1];
    call.pass(t, Descriptor::new(call.kind, size).create(call.site().context(), READ_ONLY, COMMON))
}

fn format(t: &Test<'_>, call: &mut ImageCall) -> Result {
    let peer = peer(t, HAS_MORE_FORMATS)?;
    let format = trace::unless_at_fault(|| format_of_peer(t.device, &peer))?;
    let format = format.expect("the peer was chosen for this");
    let make =
        |call: &ImageCall| call.descriptor().create(call.site().context(), READ_ONLY, format);
    if call.command.kind == CopyImage {
        call.other().memory = kept(t, make(call)?);
    }
    call.pass(t, make(call))
}

fn alignment(t: &Test<'_>, call: &mut ImageCall) -> Result {
    let buffer = misaligned_sub_buffer(t, call.site().context(), call.linear.bytes().len())?;
    set(&mut call.other().memory, kept(t, buffer))
}
