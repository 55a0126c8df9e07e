//! Queries that must be refused.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Event, Host, POISON, Version, named};
use harness::{Case, Result, Test};

use super::answer::{constant, each_query};
use super::kinds::{BUILD, KINDS, PROGRAM, QUEUE};
use super::objects::{self, Object};
use super::table::{Kind, Query, Request, khronos};
use crate::device::check::{Handle, handle, null, stranger};
use crate::device::features::V2_0;

const ROOM: usize = 4096;

type Body = fn(&Test<'_>, &Kind) -> Result;

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for kind in KINDS {
        cases.push(case(kind, "short_buffer", CL_INVALID_VALUE, short_buffer));
        cases.push(case(kind, "unknown_name", CL_INVALID_VALUE, unknown_name));
        cases.push(case(kind, "wrong_kind", kind.invalid, wrong_kind));
        // What a null platform gets is left to the implementation.
        if kind.invalid != CL_INVALID_PLATFORM {
            cases.push(case(kind, "null_handle", kind.invalid, |t, k| bad_handle(t, k, null())));
        }
    }
    cases.extend([
        case(&BUILD, "null_device", CL_INVALID_DEVICE, |t, k| bad_device(t, k, null())),
        case(&BUILD, "device_of_wrong_kind", CL_INVALID_DEVICE, |t, k| {
            bad_device(t, k, stranger(t)?)
        }),
        case(&PROGRAM, "unbuilt", CL_INVALID_PROGRAM_EXECUTABLE, unbuilt),
        case(&QUEUE, "size_of_host_queue", CL_INVALID_COMMAND_QUEUE, size_of_host_queue)
            .requires([V2_0])
            .khronos("test_api:consistency_device_enqueue"),
    ]);
    cases
}

fn case(kind: &'static Kind, name: &str, code: cl_int, body: Body) -> Case {
    let family = format!("{}.query_error", kind.group);
    let case =
        Case::new(format!("{family}.{}{name}", kind.label), kind.spec, move |t| body(t, kind))
            .family(family)
            .requires(kind.requires.iter().copied())
            .provokes(kind.function.name, code);
    kind.khronos_errors.iter().fold(case, |case, test| case.khronos(khronos(test)))
}

/// Asks the kind's first query, and then again as `spoil` changes it.
fn refuse(
    t: &Test<'_>,
    kind: &Kind,
    object: &Object,
    (what, code): (&str, cl_int),
    spoil: impl FnOnce(&mut Request),
) -> Result {
    let request = |room: &mut Host<u8>| Request {
        size: constant(ROOM),
        value: room.pointer(),
        ..object.request(kind.queries[0].name)
    };
    (kind.function.call)(request(&mut Host::new(ROOM)))?;
    let mut room: Host<u8> = Host::new(ROOM);
    let mut spoiled = request(&mut room);
    spoil(&mut spoiled);
    t.expect_error(format!("{} with {what}", kind.function.name), &[code], || {
        (kind.function.call)(spoiled)
    })?;
    // The specification does not say what the buffer holds after an error.
    if room.values().iter().any(|byte| *byte != POISON) {
        t.warn(format!("{} refuses {what}, but writes to the buffer", kind.function.name));
    }
    t.check_host_guards(&room)
}

/// Nothing forbids a driver to fill the part of the buffer that it was given.
fn short_buffer(t: &Test<'_>, kind: &Kind) -> Result {
    each_query(t, kind, |query, object, size| cut_short(t, kind, query, object, size.values()[0]))
}

fn cut_short(t: &Test<'_>, kind: &Kind, query: &Query, object: &Object, bytes: usize) -> Result {
    for given in bytes.checked_sub(1).into_iter().flat_map(|short| [short, 0]) {
        let mut room = object.room(query, bytes);
        let before: Vec<u8> = room.values()[given..].to_vec();
        let request = object.request(query.name);
        let request = Request { size: constant(given), value: room.pointer(), ..request };
        let what = format!("{} with {given} of its {bytes} bytes", query.name.name);
        t.expect_error(&what, &[CL_INVALID_VALUE], || (kind.function.call)(request))?;
        let past = room.view().slice(given..bytes);
        t.expect_equal(format_args!("the bytes past the buffer of {what}"), past, &before)?;
        t.check_host_guards(&room)?;
    }
    Ok(())
}

fn unknown_name(t: &Test<'_>, kind: &Kind) -> Result {
    let object = (kind.make)(t)?;
    let foreign: Named<cl_uint> = match kind.invalid {
        CL_INVALID_SAMPLER => named!(CL_KERNEL_NUM_ARGS),
        _ => named!(CL_SAMPLER_FILTER_MODE),
    };
    for name in [named!(0), named!(0xFFFFFFFF), foreign] {
        let what = format!("the query {}", name.name);
        refuse(t, kind, &object, (&what, CL_INVALID_VALUE), |request| request.name = name)?;
        let sized = || (kind.function.call)(object.request(name));
        t.expect_error(format_args!("{what} with no buffer"), &[CL_INVALID_VALUE], sized)?;
    }
    Ok(())
}

fn bad_handle(t: &Test<'_>, kind: &Kind, bad: Handle) -> Result {
    let refusal = ("a query of a bad handle", kind.invalid);
    refuse(t, kind, &(kind.make)(t)?, refusal, |request| request.object = bad)
}

/// A buffer, which is also no image and no pipe; or for a buffer's queries, an event.
fn wrong_kind(t: &Test<'_>, kind: &Kind) -> Result {
    if kind.group != "buffer" {
        return bad_handle(t, kind, stranger(t)?);
    }
    let event = Event::user(t.context)?;
    event.set_status(CL_COMPLETE)?;
    bad_handle(t, kind, t.wrong_kind(handle(&event)))
}

fn bad_device(t: &Test<'_>, kind: &Kind, bad: Handle) -> Result {
    let refusal = ("a query about a bad device", CL_INVALID_DEVICE);
    refuse(t, kind, &(kind.make)(t)?, refusal, |request| request.device = bad)
}

fn unbuilt(t: &Test<'_>, kind: &Kind) -> Result {
    let names = [
        named!(CL_PROGRAM_NUM_KERNELS),
        named!(CL_PROGRAM_KERNEL_NAMES),
        named!(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT),
        named!(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT),
    ];
    let object = objects::unbuilt_program(t)?;
    // Later versions may answer CL_FALSE to the last two unconditionally.
    for name in &names[..if t.version == Version(2, 2) { 4 } else { 2 }] {
        let what = format!("{} before a build", name.name);
        let refusal = (&what[..], CL_INVALID_PROGRAM_EXECUTABLE);
        refuse(t, kind, &object, refusal, |request| request.name = *name)?;
    }
    Ok(())
}

fn size_of_host_queue(t: &Test<'_>, kind: &Kind) -> Result {
    let refusal = ("CL_QUEUE_SIZE of a host queue", CL_INVALID_COMMAND_QUEUE);
    refuse(t, kind, &(kind.make)(t)?, refusal, |request| request.name = named!(CL_QUEUE_SIZE))
}
