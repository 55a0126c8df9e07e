//! What a shared object says about itself, and what an ordinary one must refuse to say.

use fixtures::exchange::READ_WRITE;
use fixtures::query::{Answer, expect_value};
use harness::cl::arg::{Named, Null};
use harness::cl::sys::cl_dx9_media_sharing::CL_MEM_DX9_MEDIA_ADAPTER_TYPE_KHR;
use harness::cl::sys::*;
use harness::cl::{Host, ImageInfo, Info, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::case;
use crate::api::Api;
use crate::description::Kind;
use crate::interop::{Interop, each_interop};
use crate::memory::Object;
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::{BUFFERS, Shape, samples};
use crate::shared::{SHAPE, Shared};

const ORIGIN: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "query.origin",
    text: "A shared object gives the resource, and the sub-resource or plane, that it was created from.",
    section: api(extension.resource_query.name),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
});

const CORE: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "query.core",
    text: "Like any other, a shared object gives its type, its context, and pitches that hold its pixels.",
    section: api("clGetImageInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: if extension.dxgi.is_some() { Khronos::Not } else { Khronos::Also },
});

const MEM_SIZE: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "query.mem_size",
    text: "A shared buffer has exactly the size of its Direct3D buffer.",
    section: api(extension.create[0]),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
});

const REFUSALS: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "query.refusals",
    text: "A sharing query gives the extension's resource error for an ordinary object, and CL_INVALID_VALUE for too little room.",
    section: api(extension.resource_query.name),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
});

/// What [`check`] checks.
pub fn rules(api: Api) -> [Rule; 2] {
    [ORIGIN.of(api), CORE.of(api)]
}

/// Checks the queries that [`Shared::new`] has not.
pub fn check(interop: &Interop<'_>, shared: &Shared<'_>) -> Result {
    let (t, [origin, core]) = (interop.t, rules(interop.api));
    for object in &shared.objects {
        let locate = |stop: Stop| {
            stop.amended(|check| check.message = format!("of {}, {check}", object.part))
        };
        t.go_on(t.under(&origin, || check_origin(interop, shared, object)).map_err(locate))?;
        t.go_on(t.under(&core, || check_core(interop, object)).map_err(locate))?;
    }
    Ok(())
}

/// An answer whose size must be that of `len` values.
fn ask<'a, T>(
    t: &'a Test<'a>,
    object: &impl Info,
    query: Named<cl_uint>,
    len: usize,
) -> Result<Answer<'a>> {
    let answer = Answer::ask(t, object, query)?;
    answer.has_len::<T>(len).map(|()| answer)
}

/// DX9 answers with the surface and its handle.
fn resource_pointers(api: Api) -> usize {
    if api.is_dx9() { 2 } else { 1 }
}

fn check_origin(interop: &Interop<'_>, shared: &Shared<'_>, object: &Object) -> Result {
    let (t, api, memory, part) = (interop.t, interop.api, &object.memory, &object.part);
    let found = ask::<usize>(t, memory, api.extension.resource_query, resource_pointers(api))?;
    t.expect_pointer(found.name, found.view().slice(0..1), shared.resource.pointer())?;
    if api.is_dx9() {
        let what = format_args!("the handle in {}", found.name);
        t.expect_pointer(what, found.view().slice(1..2), shared.resource.handle())?;
        let query = named!(CL_MEM_DX9_MEDIA_ADAPTER_TYPE_KHR);
        ask::<cl_uint>(t, memory, query, 1)?.is(api.device_kind.value)?;
    }
    if part.kind != Kind::Buffer {
        let index = Answer::ask(t, &ImageInfo(memory), api.extension.index_query)?;
        // The tables of NVIDIA's extensions give the index the type of a pointer.
        if !(api.extension.is_nv && index.size.values() == [size_of::<usize>()]) {
            index.has_len::<cl_uint>(1)?;
        }
        index.is(part.index)?;
    }
    Ok(())
}

fn check_core(interop: &Interop<'_>, object: &Object) -> Result {
    let (memory, part) = (&object.memory, &object.part);
    let (t, image) = (interop.t, &ImageInfo(memory));
    ask::<cl_uint>(t, memory, named!(CL_MEM_TYPE), 1)?.is(part.kind.object_type().value)?;
    Answer::ask(t, memory, named!(CL_MEM_CONTEXT))?.points_to(interop.context())?;
    if part.kind == Kind::Buffer {
        return Ok(());
    }
    let row_pitch = ask::<usize>(t, image, named!(CL_IMAGE_ROW_PITCH), 1)?;
    row_pitch.at_least(part.rows.row_bytes() as u64)?;
    let slice_pitch = ask::<usize>(t, image, named!(CL_IMAGE_SLICE_PITCH), 1)?;
    match part.kind {
        Kind::Texture3d => slice_pitch.at_least(part.rows.slice_bytes() as u64),
        _ => slice_pitch.is(0_u64),
    }
}

pub fn cases(api: Api) -> Vec<Case> {
    let of = |(name, shape): (&str, Shape)| {
        case(api, ("query_error", name), REFUSALS.of(api), move |t| {
            each_interop(t, api, |interop| refusals(interop, &shape))
        })
        .about(format!(
            "Asks the sharing queries of a {name} with too little room, and of an ordinary object."
        ))
        .also([SHAPE.of(api)])
    };
    let mut cases = Vec::from(samples(api).map(of));
    if !api.is_dx9() {
        let body = move |t: &Test<'_>| each_interop(t, api, mem_size);
        cases.push(
            case(api, ("query", "mem_size"), MEM_SIZE.of(api), body)
                .about("Asks for CL_MEM_SIZE of shared buffers of every binding and size.")
                .call("clGetMemObjectInfo"),
        );
    }
    cases
}

fn mem_size(interop: &Interop<'_>) -> Result {
    for buffers in BUFFERS {
        for Shape { description, .. } in buffers.shapes() {
            let bytes = description.bytes();
            interop.variant(format_args!("{}-{bytes}", buffers.name), || {
                let resource = interop.create(description)?;
                let memory = interop.functions.wrap(&interop.wrapping(&resource, 0, READ_WRITE))?;
                expect_value(interop.t, &memory, named!(CL_MEM_SIZE), bytes)
            })?;
        }
    }
    Ok(())
}

fn refusals(interop: &Interop<'_>, shape: &Shape) -> Result {
    let (extension, shared) = (interop.api.extension, Shared::new(interop, shape, None)?);
    let (memory, part) = (&shared.objects[0].memory, &shared.objects[0].part);
    let ordinary = interop.exchange.ordinary(part.layout(), shared.access)?.memory;
    refused(interop, (memory, &ordinary), extension.resource_query)?;
    if part.kind == Kind::Buffer {
        return Ok(());
    }
    let images = (&ImageInfo(memory), &ImageInfo(&ordinary));
    refused(interop, images, extension.index_query)
}

/// The two errors have different codes and share a released name, so they are no `Row`.
fn refused<I: Info>(
    interop: &Interop<'_>,
    (shared, ordinary): (&I, &I),
    query: Named<cl_uint>,
) -> Result {
    for (name, object, code) in [
        ("ordinary_object", ordinary, interop.api.extension.invalid_resource),
        ("little_room", shared, CL_INVALID_VALUE),
    ] {
        interop.variant(format!("{}-{name}", query.name), || {
            let size = Answer::ask(interop.t, shared, query)?.view::<u8>().values().len();
            let room = if code == CL_INVALID_VALUE { size.saturating_sub(1) } else { size };
            let mut value: Host<u8> = Host::new(size);
            interop.t.expect_error(format_args!("{} in {room} bytes", query.name), &[code], || {
                // SAFETY: the block holds `room` bytes at least.
                unsafe { object.raw_info(query, room, value.pointer(), Null) }
            })
        })?;
    }
    Ok(())
}
