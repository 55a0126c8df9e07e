//! Objects that one device of a context can use, and the device under test cannot.

use harness::cl::arg::{Handles, Null, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Info, create, named, trace};
use harness::{Case, Feature, Requirement, Result, Test};
use pixels::Format;

use super::command::Command::{CopyFrom, CopyTo, FromBuffer, ToBuffer};
use super::scene::{Scene, Spoil, bare_image};
use crate::creation::spelled;
use crate::descriptor::Descriptor;
use crate::formats::READ_ONLY;

const SPOILS: &[Spoil] = &[
    Spoil::new("size_of_peer", &[CL_INVALID_IMAGE_SIZE], size)
        .in_context(whole_platform)
        .requiring(Requirement::Feature(&Feature {
            name: "a peer that takes wider images",
            is_there: |device, _| Ok(peers_width(device)?.is_some()),
        })),
    Spoil::new("format_of_peer", &[CL_IMAGE_FORMAT_NOT_SUPPORTED], format)
        .in_context(whole_platform)
        .requiring(Requirement::Feature(&Feature {
            name: "a peer with more image formats",
            is_there: |device, _| Ok(peers_format(device)?.is_some()),
        })),
    Spoil::new("alignment_of_peer", &[CL_MISALIGNED_SUB_BUFFER_OFFSET], alignment)
        .of(&[ToBuffer, FromBuffer])
        .in_context(whole_platform)
        .requiring(Requirement::Feature(&Feature {
            name: "a peer with a smaller alignment",
            is_there: |device, _| Ok(peers_alignment(device)?.is_some()),
        })),
];

pub fn cases() -> Vec<Case> {
    SPOILS.iter().flat_map(|spoil| spoil.cases("image.command_error")).collect()
}

/// The platform's other devices.
fn peers(device: &Device) -> cl::Result<Vec<Device>> {
    let mut devices = device.platform()?.devices(CL_DEVICE_TYPE_ALL)?;
    devices.retain(|peer| peer != device);
    Ok(devices)
}

fn whole_platform(t: &Test<'_>) -> Result<Context> {
    trace::refuse("it needs a second device");
    let peers = peers(t.device)?;
    let devices = Handles::of(&peers.iter().chain([t.device]).collect::<Vec<&Device>>());
    // SAFETY: the list holds this many devices, and there is no callback.
    Ok(unsafe { create!(clCreateContext(Null, devices.count(), &devices, Null, Null)) }?)
}

fn peers_width(device: &Device) -> cl::Result<Option<usize>> {
    let width = |device: &Device| device.get::<usize>(named!(CL_DEVICE_IMAGE2D_MAX_WIDTH));
    let (own, widths) =
        (width(device)?, peers(device)?.iter().map(width).collect::<cl::Result<Vec<usize>>>()?);
    Ok(widths.into_iter().find(|width| *width > own))
}

/// In bytes.
fn peers_alignment(device: &Device) -> cl::Result<Option<usize>> {
    let bits = |device: &Device| device.get::<cl_uint>(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN));
    let (own, all) =
        (bits(device)?, peers(device)?.iter().map(bits).collect::<cl::Result<Vec<cl_uint>>>()?);
    Ok(all.into_iter().find(|bits| *bits < own).map(|bits| bits as usize / 8))
}

fn peers_format(device: &Device) -> cl::Result<Option<Format>> {
    let formats = |device: &Device| {
        Context::new(device, &Properties::default())?
            .image_formats(READ_ONLY, named!(CL_MEM_OBJECT_IMAGE2D))
    };
    for peer in peers(device)? {
        let (own, theirs) = (formats(device)?, formats(&peer)?);
        let is_theirs =
            |format: &Format| theirs.contains(&format.values()) && !own.contains(&format.values());
        if let Some(format) = Format::all().find(is_theirs) {
            return Ok(Some(format));
        }
    }
    Ok(None)
}

fn size(s: &mut Scene<'_>) -> Result {
    let width = peers_width(s.t.device)?.expect("the case requires one");
    let image = bare_image(s.context, s.kind, [width, s.size[1], 1])?;
    s.refuses("wide", |call| call.image = spelled(&image))
}

fn format(s: &mut Scene<'_>) -> Result {
    let format = peers_format(s.t.device)?.expect("the case requires one");
    let make = || Descriptor::new(s.kind, s.size).create(s.context, READ_ONLY, format);
    let (image, other) = (make()?, make()?);
    s.refuses("unlisted", |call| {
        call.image = spelled(&image);
        if matches!(call.command, CopyFrom | CopyTo) {
            call.other = spelled(&other);
        }
    })
}

fn alignment(s: &mut Scene<'_>) -> Result {
    let offset = peers_alignment(s.t.device)?.expect("the case requires one");
    let whole = s.context.buffer(named!(CL_MEM_READ_WRITE), offset + s.bytes.len())?;
    let part = whole.sub_buffer(offset, s.bytes.len())?;
    s.refuses("misaligned", |call| call.other = spelled(&part))
}
