//! What a shared object says about itself, and what an ordinary one must refuse to say.

use bytemuck::Pod;
use harness::cl::arg::{Named, Null};
use harness::cl::sys::cl_dx9_media_sharing::CL_MEM_DX9_MEDIA_ADAPTER_TYPE_KHR;
use harness::cl::sys::*;
use harness::cl::{Host, ImageInfo, Info, named};
use harness::oracle::Allowed;
use harness::{Case, Result, Test};

use super::case;
use crate::api::Api;
use crate::description::Kind;
use crate::memory::Object;
use crate::rig::{Rig, rigs};
use crate::shapes::{Shape, samples};
use crate::shared::Shared;

/// An answer of `len` values. Checks the size that the driver gives for it, and the guards.
pub fn answer<T: Pod>(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    len: usize,
) -> Result<Host<T>> {
    let (mut value, mut size, bytes) = (Host::new(len), Host::<u64>::new(1), len * size_of::<T>());
    // SAFETY: the blocks hold `bytes` bytes and one size.
    unsafe { object.raw_info(query, bytes, value.pointer(), size.pointer()) }?;
    t.check_host_guards(&value)?;
    t.expect(format_args!("the size of {}", query.name), &size, Allowed::exactly(bytes as u64))?;
    Ok(value)
}

/// DX9 answers with the surface and its handle.
fn resource_pointers(api: Api) -> usize {
    if api.is_dx9() { 2 } else { 1 }
}

/// Checks the queries that [`Shared::new`] has not.
pub fn check(rig: &Rig<'_>, shared: &Shared<'_>) -> Result {
    let (t, extension) = (rig.t, rig.api.extension);
    for Object { memory, part } in &shared.objects {
        let what = |query: Named<cl_uint>| format!("{} of {part}", query.name);
        let query = extension.resource_query;
        let found = answer(t, memory, query, resource_pointers(rig.api))?;
        t.expect_pointer(what(query), found.view().slice(0..1), shared.resource.pointer())?;
        let mut numbers = vec![(named!(CL_MEM_TYPE), part.kind.object_type())];
        if rig.api.is_dx9() {
            let what = format!("the handle in {}", what(query));
            t.expect_pointer(what, found.view().slice(1..2), shared.resource.handle())?;
            numbers.push((named!(CL_MEM_DX9_MEDIA_ADAPTER_TYPE_KHR), rig.api.device_kind));
        }
        for (query, expected) in numbers {
            t.expect(what(query), &answer(t, memory, query, 1)?, Allowed::exactly(expected.value))?;
        }
        let query = named!(CL_MEM_CONTEXT);
        t.expect_pointer(what(query), answer(t, memory, query, 1)?.view(), rig.own_context())?;
        if part.kind == Kind::Buffer {
            continue;
        }

        let (image, query) = (ImageInfo(memory), extension.index_query);
        t.expect(what(query), &answer(t, &image, query, 1)?, Allowed::exactly(part.index))?;
        let at_least = |bytes: usize| Allowed::between(bytes as u64, u64::MAX);
        let slice_pitch = match part.kind {
            Kind::Texture3d => at_least(part.rows.slice_bytes()),
            _ => Allowed::exactly(0),
        };
        for (query, allowed) in [
            (named!(CL_IMAGE_ROW_PITCH), at_least(part.rows.row_bytes())),
            (named!(CL_IMAGE_SLICE_PITCH), slice_pitch),
        ] {
            t.expect(what(query), &answer(t, &image, query, 1)?, allowed)?;
        }
    }
    Ok(())
}

pub fn error_cases(api: Api) -> Vec<Case> {
    let of = |(name, shape): (&str, Shape)| {
        case(api, ("query_error", name), "API 5.5.6", move |t| {
            rigs(t, api, |rig| refusals(rig, &shape))
        })
    };
    samples(api).map(of).into()
}

fn refusals(rig: &Rig<'_>, shape: &Shape) -> Result {
    let (extension, shared) = (rig.api.extension, Shared::new(rig, shape, None)?);
    let Object { memory, part } = &shared.objects[0];
    let ordinary = rig.ordinary(*part, shared.access)?.memory;
    let bytes = resource_pointers(rig.api) * size_of::<usize>();
    refused(rig, (memory, &ordinary), extension.resource_query, bytes)?;
    if part.kind == Kind::Buffer {
        return Ok(());
    }
    let images = (&ImageInfo(memory), &ImageInfo(&ordinary));
    refused(rig, images, extension.index_query, size_of::<cl_uint>())
}

fn refused<I: Info>(
    rig: &Rig<'_>,
    (shared, ordinary): (&I, &I),
    query: Named<cl_uint>,
    bytes: usize,
) -> Result {
    for (name, object, room, code) in [
        ("ordinary_object", ordinary, bytes, rig.api.extension.invalid_resource),
        ("little_room", shared, bytes - 1, CL_INVALID_VALUE),
    ] {
        rig.variant(format!("{}-{name}", query.name), || {
            let mut value: Host<u8> = answer(rig.t, shared, query, bytes)?;
            rig.t.expect_error(format_args!("{} in {room} bytes", query.name), &[code], || {
                // SAFETY: the block holds `room` bytes at least.
                unsafe { object.raw_info(query, room, value.pointer(), Null) }
            })
        })?;
    }
    Ok(())
}
