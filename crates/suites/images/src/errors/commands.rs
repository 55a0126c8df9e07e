//! The ways to spoil an image command.

use harness::cl::arg::{Handles, Null, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::{Context, Created, Event, Made, named};
use harness::{Case, Result, Test};
use pixels::Format;
use pixels::table::{RGBA, SIGNED_INT8, UNSIGNED_INT16};

use super::UNKNOWN_FLAG;
use super::command::Command::{self, *};
use super::scene::{Scene, Spoil, bare_image};
use crate::creation::spelled;
use crate::descriptor::Descriptor;
use crate::features::MIPMAPS;
use crate::formats::{COMMON, READ_ONLY};
use crate::kind::Kind::{self, *};

const VALUE: &[cl_int] = &[CL_INVALID_VALUE];
const QUEUE: &[cl_int] = &[CL_INVALID_COMMAND_QUEUE];
const MEMORY: &[cl_int] = &[CL_INVALID_MEM_OBJECT];
const CONTEXT: &[cl_int] = &[CL_INVALID_CONTEXT];
const WAIT_LIST: &[cl_int] = &[CL_INVALID_EVENT_WAIT_LIST];
const OPERATION: &[cl_int] = &[CL_INVALID_OPERATION];

const BUFFERS: &[Command] = &[ToBuffer, FromBuffer];
const COPIES: &[Command] = &[CopyFrom, CopyTo];
const BLOCKING: &[Command] = &[Read, Write, Map];

const SPOILS: &[Spoil] = &[
    Spoil::new("null_queue", QUEUE, |s| s.refuses("null", |call| call.queue = spelled(Null))),
    Spoil::new("wrong_kind_queue", QUEUE, |s| {
        let t = s.t;
        s.refuses("image", |call| call.queue = t.wrong_kind(call.image.clone()))
    }),
    Spoil::new("null_image", MEMORY, |s| s.refuses("null", |call| call.image = spelled(Null))),
    Spoil::new("wrong_kind_image", MEMORY, |s| {
        let t = s.t;
        s.refuses("queue", |call| call.image = t.wrong_kind(call.queue.clone()))
    }),
    Spoil::new("buffer_as_image", MEMORY, buffer_as_image),
    Spoil::new("null_buffer", MEMORY, |s| s.refuses("null", |call| call.other = spelled(Null)))
        .of(BUFFERS),
    Spoil::new("wrong_kind_buffer", MEMORY, |s| {
        let t = s.t;
        s.refuses("queue", |call| call.other = t.wrong_kind(call.queue.clone()))
    })
    .of(BUFFERS),
    Spoil::new("image_as_buffer", MEMORY, image_as_buffer).of(BUFFERS),
    Spoil::new("own_buffer", MEMORY, own_buffer).of(BUFFERS).on(&[Buffer1d]),
    Spoil::new("foreign_image", CONTEXT, foreign_image),
    Spoil::new("foreign_buffer", CONTEXT, foreign_buffer).of(BUFFERS),
    Spoil::new("foreign_event", CONTEXT, |s| {
        waits_for(s, &ended(&new_context(s.t)?, CL_COMPLETE)?)
    }),
    Spoil::new("wait_list", WAIT_LIST, wait_list),
    Spoil::new("null_event", WAIT_LIST, null_event),
    Spoil::new("failed_event", &[CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST], failed_event)
        .of(BLOCKING)
        .in_context(new_context),
    Spoil::new("null_origin", VALUE, |s| s.refuses("null", |call| call.origin.clear())),
    Spoil::new("null_region", VALUE, |s| s.refuses("null", |call| call.region.clear())),
    Spoil::new("null_pointer", VALUE, |s| s.refuses("null", |call| call.pointer = spelled(Null)))
        .of(&[Read, Write, Fill, Map]),
    Spoil::new("out_of_bounds", VALUE, out_of_bounds).on(&Kind::ALL),
    Spoil::new("wrapping_origin", VALUE, wrapping_origin),
    Spoil::new("empty_region", VALUE, empty_region).on(&Kind::ALL),
    Spoil::new("unused_axis", VALUE, unused_axis).on(&[Image1d, Buffer1d, Array1d, Image2d]),
    Spoil::new("slice_pitch", VALUE, slice_pitch).of(&[Read, Write]).on(&[Image1d, Image2d]),
    Spoil::new("null_slice_pitch", VALUE, |s| {
        s.refuses("null", |call| call.mapped_slice_pitch = spelled(Null))
    })
    .of(&[Map])
    .on(&[Array1d, Array2d, Image3d]),
    Spoil::new("flags", VALUE, map_flags).of(&[Map]),
    Spoil::new("buffer_bounds", VALUE, buffer_bounds).of(BUFFERS).on(&Kind::ALL),
    Spoil::new("host_access", OPERATION, host_access).of(BLOCKING),
    Spoil::new("overlapping_write", OPERATION, overlapping_write).of(&[Map]),
    Spoil::new("format_mismatch", &[CL_IMAGE_FORMAT_MISMATCH], format_mismatch).of(COPIES),
    Spoil::new("overlap", &[CL_MEM_COPY_OVERLAP], overlap).of(COPIES).on(&Kind::ALL),
];

const WRONG_KIND_EVENT: &Spoil = &Spoil::new("wrong_kind_event", WAIT_LIST, |s| {
    waits_for(s, &s.t.wrong_kind(s.buffer.retain()?))
});

const MIP_LEVEL: &Spoil = &Spoil::new("mip_level", &[CL_INVALID_MIP_LEVEL], mip_level)
    .on(&[Image1d, Array1d, Image2d, Array2d, Image3d])
    .requiring(MIPMAPS);

pub fn cases() -> Vec<Case> {
    // The list of error pairs has only those of the core.
    let mip_levels = MIP_LEVEL.cases("image.command_error").map(|mut case| {
        case.provokes.clear();
        case
    });
    let cases = SPOILS.iter().flat_map(|spoil| spoil.cases("image.command_error"));
    cases.chain([WRONG_KIND_EVENT.single_case("image.command_error")]).chain(mip_levels).collect()
}

fn new_context(t: &Test<'_>) -> Result<Context> {
    Ok(Context::new(t.device, &Properties::default())?)
}

fn ended(context: &Context, status: cl_int) -> Result<Event> {
    let event = Event::user(context)?;
    event.set_status(status)?;
    Ok(event)
}

fn buffer_as_image(s: &mut Scene<'_>) -> Result {
    let buffer = s.context.buffer(READ_ONLY, s.bytes.len())?;
    s.refuses("buffer", |call| call.image = spelled(&buffer))
}

fn image_as_buffer(s: &mut Scene<'_>) -> Result {
    let image = bare_image(s.context, s.kind, s.size)?;
    s.refuses("image", |call| call.other = spelled(&image))
}

fn own_buffer(s: &mut Scene<'_>) -> Result {
    let descriptor = Descriptor { parent: Some(&s.buffer), ..Descriptor::new(s.kind, s.size) };
    let image = descriptor.create(s.context, READ_ONLY, COMMON)?;
    let offset = COMMON.bytes(s.size[0]);
    s.refuses("parent", |call| (call.image, call.offset) = (spelled(&image), offset))
}

fn foreign_image(s: &mut Scene<'_>) -> Result {
    let context = new_context(s.t)?;
    let image = bare_image(&context, s.kind, s.size)?;
    s.refuses("foreign", |call| call.image = spelled(&image))
}

fn foreign_buffer(s: &mut Scene<'_>) -> Result {
    let context = new_context(s.t)?;
    let buffer = context.buffer(named!(CL_MEM_READ_WRITE), s.bytes.len())?;
    s.refuses("foreign", |call| call.other = spelled(&buffer))
}

fn waits_for(s: &mut Scene<'_>, handle: &(impl Created + AsRef<Made>)) -> Result {
    let list = Handles::of(&[handle]);
    let Spelled(raw, text): Spelled<*const cl_event> = spelled(&list);
    s.refuses(format!("{:?}", s.command).to_lowercase(), |call| {
        (call.wait_count, call.wait_list) = (1, Spelled(raw, format!("(cl_event *){text}")))
    })
}

fn wait_list(s: &mut Scene<'_>) -> Result {
    let event = ended(s.context, CL_COMPLETE)?;
    let list = Handles::of(&[&event]);
    s.refuses("count_without_list", |call| call.wait_count = 1)?;
    s.refuses("list_without_count", |call| call.wait_list = spelled(&list))
}

fn null_event(s: &mut Scene<'_>) -> Result {
    let list: [cl_event; 1] = [std::ptr::null_mut()];
    s.refuses("null", |call| {
        (call.wait_count, call.wait_list) =
            (1, Spelled(list.as_ptr(), "(cl_event[]){NULL}".into()));
    })
}

/// What the context is still good for afterwards is up to the driver, so nothing is read back.
fn failed_event(s: &mut Scene<'_>) -> Result {
    let event = ended(s.context, -1)?;
    let list = Handles::of(&[&event]);
    s.expect_refusal(&[CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST], |call| {
        (call.wait_count, call.wait_list) = (1, spelled(&list));
    })
}

fn out_of_bounds(s: &mut Scene<'_>) -> Result {
    (0..s.kind.axes()).try_for_each(|axis| {
        s.refuses(format_args!("origin{axis}"), |call| call.origin[axis] = 1)?;
        s.refuses(format_args!("region{axis}"), |call| call.region[axis] += 1)
    })
}

/// The end of the region wraps round to one. Taken as it is, it still lies within the image's memory.
fn wrapping_origin(s: &mut Scene<'_>) -> Result {
    s.refuses("x", |call| (call.origin, call.region) = (vec![usize::MAX, 1, 0], vec![2, 1, 1]))
}

fn empty_region(s: &mut Scene<'_>) -> Result {
    (0..3)
        .try_for_each(|axis| s.refuses(format_args!("region{axis}"), |call| call.region[axis] = 0))
}

fn unused_axis(s: &mut Scene<'_>) -> Result {
    let has_levels = s.t.has(MIPMAPS)?;
    (s.kind.axes()..3).try_for_each(|axis| {
        let is_level = has_levels && axis == s.kind.axes();
        let codes = if is_level { &[CL_INVALID_VALUE, CL_INVALID_MIP_LEVEL] } else { VALUE };
        s.refuses_with(codes, format_args!("origin{axis}"), |call| call.origin[axis] = 1)?;
        s.refuses(format_args!("region{axis}"), |call| call.region[axis] = 2)
    })
}

fn slice_pitch(s: &mut Scene<'_>) -> Result {
    let whole = COMMON.bytes(s.size[0] * s.size[1]);
    s.refuses("given", |call| call.slice_pitch = whole)
}

fn map_flags(s: &mut Scene<'_>) -> Result {
    let invalidating = [CL_MAP_READ, CL_MAP_WRITE].map(|bit| bit | CL_MAP_WRITE_INVALIDATE_REGION);
    let mut wrong = invalidating.into_iter().chain([CL_MAP_READ | UNKNOWN_FLAG]);
    wrong.try_for_each(|bits| s.refuses(format_args!("{bits:#x}"), |call| call.map_flags = bits))
}

fn buffer_bounds(s: &mut Scene<'_>) -> Result {
    let last_fit = s.bytes.len() - COMMON.bytes(s.size.iter().product());
    let offsets = [last_fit + COMMON.bytes(1), s.bytes.len()];
    offsets.into_iter().try_for_each(|offset| {
        s.refuses(format_args!("offset{offset}"), |call| call.offset = offset)
    })
}

fn host_access(s: &mut Scene<'_>) -> Result {
    let uses: &[cl_map_flags] = match s.command {
        Read => &[CL_MAP_READ],
        Write => &[CL_MAP_WRITE],
        _ => &[CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION],
    };
    for &access in uses {
        let opposite =
            if access == CL_MAP_READ { CL_MEM_HOST_WRITE_ONLY } else { CL_MEM_HOST_READ_ONLY };
        for limit in [opposite, CL_MEM_HOST_NO_ACCESS] {
            let image = s.image_with(limit)?;
            s.refuses(format_args!("flags{limit:#x}-access{access}"), |call| {
                (call.image, call.map_flags) = (spelled(&image), access);
            })?;
            s.expect_as_made(&image)?;
        }
    }
    Ok(())
}

fn overlapping_write(s: &mut Scene<'_>) -> Result {
    // SAFETY: this is the valid call.
    let first = unsafe { s.valid().make() }?.expect("the command is a map");
    let refused = s.expect_refusal(OPERATION, |call| (call.origin[0], call.region[0]) = (1, 2));
    first.unmap(s.queue, &s.image)?;
    refused
}

fn format_mismatch(s: &mut Scene<'_>) -> Result {
    // The first has texels of the same size.
    [SIGNED_INT8, UNSIGNED_INT16].into_iter().try_for_each(|data_type| {
        let format = Format { order: RGBA, data_type };
        let image = Descriptor::new(s.kind, s.size).create(s.context, READ_ONLY, format)?;
        s.refuses(data_type.name(), |call| call.image = spelled(&image))
    })
}

/// The two regions share one texel, or all.
fn overlap(s: &mut Scene<'_>) -> Result {
    let axes = s.kind.axes();
    s.refuses("same", |call| call.other = call.image.clone())?;
    s.refuses("corner", |call| {
        call.other = call.image.clone();
        call.region[..axes].fill(2);
        call.origin[..axes].fill(1);
    })
}

fn mip_level(s: &mut Scene<'_>) -> Result {
    let descriptor = Descriptor { mip_levels: 2, ..Descriptor::new(s.kind, s.size) };
    let (image, kind) = (descriptor.create(s.context, READ_ONLY, COMMON)?, s.kind);
    s.refuses("level2", |call| {
        (call.image, call.origin, call.region) =
            (spelled(&image), kind.origin_at_level([0; 3], 2), vec![1; 3]);
    })
}
