//! Resources and arguments that the functions which wrap a resource must refuse.

use harness::cl::arg::Spelled;
use harness::cl::named;
use harness::cl::sys::*;
use harness::{Case, Result, Stop};

use super::{case, claim, wrapping_section};
use crate::api::Api;
use crate::description::{Description, Kind, Usage, bind};
use crate::direct3d::Resource;
use crate::format::{DXGI_FORMATS, Format, UNLISTED_DX9, UNLISTED_DXGI};
use crate::functions::{Wrapping, null, pointer_to};
use crate::rig::{Access, READ_ONLY, READ_WRITE, Rig, WRITE_ONLY, rigs};
use crate::shapes::{Shape, samples};

/// A valid call that has been made, and undone.
struct Valid<'a> {
    rig: &'a Rig<'a>,
    description: Description,
    wrapping: Wrapping,
    invalid_resource: cl_int,
}

type Applies = fn(Api, &Description) -> bool;
type Provoke = fn(&Valid<'_>) -> Result;

const DXGI: Applies = |api, _| !api.is_dx9();
const IMAGES: Applies = |_, resource| resource.kind != Kind::Buffer;
/// One case is enough where the format does not matter.
const DXGI_OR_NV12: Applies = |api, resource| !api.is_dx9() || resource.format.planes.len() == 2;
const NV12: Applies = |_, resource| resource.format.planes.len() == 2;
const PACKED_DX9: Applies = |api, resource| api.is_dx9() && !resource.format.is_planar();

const ERRORS: [(&str, Applies, Provoke); 14] = [
    ("null_context", DXGI_OR_NV12, null_context),
    ("plain_context", DXGI_OR_NV12, plain_context),
    ("flags", DXGI_OR_NV12, flags),
    ("null_resource", DXGI_OR_NV12, null_resource),
    ("wrong_kind", DXGI_OR_NV12, wrong_kind),
    // The list of errors for DX9 has no such rule.
    ("other_device", DXGI, other_device),
    ("index", IMAGES, index),
    ("format", |api, it| IMAGES(api, it) && !it.format.is_planar(), format),
    ("immutable", DXGI, immutable),
    ("wrapped_twice", DXGI, wrapped_twice),
    ("multisampled", |_, it| it.kind == Kind::Texture2d, multisampled),
    ("system_memory", PACKED_DX9, system_memory),
    ("false_handle", NV12, false_handle),
    ("adapter_type", NV12, adapter_type),
];

const BAD_FLAGS: [Access; 9] = [
    named!(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR),
    named!(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR),
    named!(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR),
    named!(CL_MEM_READ_WRITE | CL_MEM_HOST_WRITE_ONLY),
    named!(CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY),
    named!(CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS),
    named!(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY),
    named!(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY),
    named!(CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY),
];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, applies, provoke) in ERRORS {
        for (sample, shape) in
            samples(api).into_iter().filter(|(_, it)| applies(api, &it.description))
        {
            let spec = wrapping_section(shape.description.kind);
            let case = case(api, ("create_error", &format!("{name}.{sample}")), spec, move |t| {
                rigs(t, api, |rig| rig.variant(name, || spoil(rig, &shape, provoke)))
            });
            let is_misc = !api.is_dx9() && ["index", "wrapped_twice"].contains(&name);
            cases.push(if is_misc { claim(case, api, "misc") } else { case });
        }
    }
    cases
}

fn spoil(rig: &Rig<'_>, shape: &Shape, provoke: Provoke) -> Result {
    let description = shape.description;
    let access = rig.access_for(&description, None)?;
    // Two resources, because a driver may let go of the first one late.
    let (first, resource) = (rig.create(description)?, rig.create(description)?);
    let index = shape.wrapped[0] as cl_uint;
    rig.functions.wrap(&rig.wrapping(&first, index, access))?.release()?;
    let (wrapping, invalid_resource) =
        (rig.wrapping(&resource, index, access), rig.api.extension.invalid_resource);
    provoke(&Valid { rig, description, wrapping, invalid_resource })
}

impl Valid<'_> {
    fn refused(&self, what: &str, codes: &[cl_int], spoil: impl FnOnce(&mut Wrapping)) -> Result {
        let mut wrapping = self.wrapping.clone();
        spoil(&mut wrapping);
        let what = format_args!("wrapping a {} {what}", wrapping.kind.name());
        self.rig.t.expect_error(what, codes, || self.rig.functions.wrap(&wrapping))
    }

    fn refuses(&self, what: &str, codes: &[cl_int], resource: &Resource) -> Result {
        self.refused(what, codes, |call| (call.resource, call.index) = (resource.pointer(), 0))
    }

    /// The sample with a single part.
    fn single(&self) -> Description {
        Description { mips: 1, slices: 1, ..self.description }
    }
}

fn null_context(valid: &Valid<'_>) -> Result {
    valid.refused("in a null context", &[CL_INVALID_CONTEXT], |call| call.context = null())
}

fn plain_context(valid: &Valid<'_>) -> Result {
    let mut codes = vec![CL_INVALID_CONTEXT, valid.invalid_resource];
    codes.extend(valid.rig.api.is_dx9().then_some(CL_INVALID_OPERATION));
    let plain = pointer_to(valid.rig.t.context);
    valid.refused("in a context that shares nothing", &codes, |call| call.context = plain)
}

fn flags(valid: &Valid<'_>) -> Result {
    BAD_FLAGS.into_iter().try_for_each(|flags| {
        valid.refused(&format!("with {}", flags.name), &[CL_INVALID_VALUE], |call| {
            call.flags = flags
        })
    })
}

fn null_resource(valid: &Valid<'_>) -> Result {
    valid.refused("that is null", &[valid.invalid_resource], |call| call.resource = null())
}

fn wrong_kind(valid: &Valid<'_>) -> Result {
    let (rig, codes) = (valid.rig, [valid.invalid_resource]);
    if rig.api.is_dx9() {
        return valid
            .refused("that is a device", &codes, |call| call.resource = rig.direct3d.pointer());
    }
    for (name, other) in samples(rig.api) {
        if other.description.kind != valid.description.kind {
            valid.refuses(&format!("that is a {name}"), &codes, &rig.create(other.description)?)?;
        }
    }
    Ok(())
}

fn other_device(valid: &Valid<'_>) -> Result {
    let foreign = valid.rig.fresh_device(valid.rig.api.interface)?.create(valid.description)?;
    valid.refuses("of another Direct3D device", &[valid.invalid_resource], &foreign)
}

fn index(valid: &Valid<'_>) -> Result {
    let parts = valid.description.parts().len() as cl_uint;
    [parts, parts + 1, cl_uint::MAX].into_iter().try_for_each(|index| {
        let what = format!("at index {index}, when it has {parts} parts");
        valid.refused(&what, &[CL_INVALID_VALUE], |call| call.index = index)
    })
}

/// One format that no table lists, and each listed one that the device lacks for every access.
fn format(valid: &Valid<'_>) -> Result {
    let (rig, codes) = (valid.rig, [CL_INVALID_IMAGE_FORMAT_DESCRIPTOR]);
    let of = |format: Format| Description { format, ..valid.single() };
    let unlisted = if rig.api.is_dx9() { UNLISTED_DX9 } else { UNLISTED_DXGI };
    valid.refuses(&format!("of {}", unlisted.c_name), &codes, &rig.create(of(unlisted))?)?;
    for format in DXGI_FORMATS.into_iter().filter(|_| !rig.api.is_dx9()) {
        let supports = |access: Access| rig.supports(&of(format), access);
        if supports(READ_WRITE)? || supports(READ_ONLY)? || supports(WRITE_ONLY)? {
            continue;
        }
        match rig.create(of(format)) {
            Err(Stop::Skip(_)) => {}
            made => valid.refuses(
                &format!("of {}, which the device lacks", format.c_name),
                &codes,
                &made?,
            )?,
        }
    }
    Ok(())
}

fn immutable(valid: &Valid<'_>) -> Result {
    let (usage, bind) = (Usage::Immutable, valid.description.bind & !bind::RENDER_TARGET);
    let resource = valid.rig.create(Description { usage, bind, ..valid.single() })?;
    valid.refuses("that is immutable", &[valid.invalid_resource], &resource)
}

fn wrapped_twice(valid: &Valid<'_>) -> Result {
    let first = valid.rig.functions.wrap(&valid.wrapping)?;
    valid.refused("twice", &[valid.invalid_resource], |_| ())?;
    valid.refused("twice, with other flags", &[valid.invalid_resource], |call| {
        call.flags = READ_ONLY
    })?;
    Ok(first.release()?)
}

fn multisampled(valid: &Valid<'_>) -> Result {
    let resource = valid.rig.create(Description { samples: 4, ..valid.single() })?;
    valid.refuses("that is multisampled", &[valid.invalid_resource], &resource)
}

fn system_memory(valid: &Valid<'_>) -> Result {
    let resource = valid.rig.create(Description { usage: Usage::Staging, ..valid.description })?;
    valid.refuses("in D3DPOOL_SYSTEMMEM", &[valid.invalid_resource], &resource)
}

fn false_handle(valid: &Valid<'_>) -> Result {
    let handle =
        Spelled(std::ptr::without_provenance_mut(0x7654_3210), "(HANDLE)0x76543210".into());
    valid.refused("with a made-up handle", &[valid.invalid_resource], |call| call.handle = handle)
}

/// A surface of one known type may well serve as one of another, so only an unknown one is tried.
fn adapter_type(valid: &Valid<'_>) -> Result {
    let codes = [CL_INVALID_OPERATION, valid.invalid_resource, CL_INVALID_VALUE];
    valid.refused("for an unknown adapter type", &codes, |call| call.adapter_type = named!(0x7FFF))
}
