//! Resources and arguments that the functions which wrap a resource must refuse.

use std::slice;

use fixtures::arguments::handle;
use fixtures::errors::{self, Variants, change, row, set, variants};
use fixtures::exchange::{Access, READ_ONLY, READ_WRITE, WRITE_ONLY};
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Mem, named, trace};
use harness::rules::Khronos;
use harness::{Case, Requirement, Result, Stop, Test};

use super::extra_formats::is_offered;
use super::{error_case, misc};
use crate::adapter::{Adapter, AdapterId};
use crate::api::Api;
use crate::description::{Description, Kind, Usage, bind};
use crate::direct3d::Resource;
use crate::format::{DXGI_FORMATS, Format, NV12, UNLISTED_DX9, UNLISTED_DXGI};
use crate::functions::{Functions, Wrapping};
use crate::interop::Interop;
use crate::shapes::{Shape, samples};

/// The invalid call gets a new resource, because a driver may let go of the first one late.
pub struct Call {
    pub wrapping: Wrapping,
    pub adapter: AdapterId,
    functions: Functions,
    made: Vec<Mem>,
    resource: Resource,
}

type Row = errors::Row<Call>;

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

/// The rows that apply to one sample.
#[rustfmt::skip]
fn rows(api: Api, sample: Description) -> Vec<Row> {
    let (is_dxgi, is_image) = (!api.is_dx9(), sample.kind != Kind::Buffer);
    let (is_nv12, is_planar) = (sample.format == NV12, sample.format.is_planar());
    let invalid = api.extension.invalid_resource;
    let codes = slice::from_ref(&api.extension.invalid_resource);
    let mut rows = Vec::new();
    // One DX9 sample is enough where the format does not matter.
    if is_dxgi || is_nv12 {
        let mut shares_nothing = vec![CL_INVALID_CONTEXT, invalid];
        shares_nothing.extend(api.is_dx9().then_some(CL_INVALID_OPERATION));
        rows.extend([
            Row { name: "null_context", when: "context is NULL", codes: &[CL_INVALID_CONTEXT],
                change: change(|_, call: &mut Call| call.wrapping.context = Pointer::null()), ..row() },
            Row { name: "plain_context", when: "context shares nothing", codes: shares_nothing.leak(),
                change: change(|t, call: &mut Call| call.wrapping.context = handle(t.context)), ..row() },
            Row { name: "flags", when: "flags holds more than one access flag, or another flag",
                codes: &[CL_INVALID_VALUE], change: variants(flags), ..row() },
            Row { name: "null_resource", when: "the resource is NULL", codes,
                change: change(|_, call: &mut Call| call.wrapping.resource = Pointer::null()), ..row() },
            Row { name: "wrong_kind", when: "the resource is a Direct3D object of another kind", codes,
                change: variants(move |v| wrong_kind(v, api, sample.kind)), ..row() },
        ]);
    }
    if is_dxgi {
        rows.extend([
            Row { name: "other_device", when: "the resource is of another Direct3D device", codes,
                change: change(other_device), ..row() },
            Row { name: "immutable", when: "the resource is immutable", codes,
                change: change(immutable), ..row() },
            Row { name: "wrapped_twice", when: "another memory object wraps the same part", codes,
                khronos: Khronos::Also, claims: misc(api), change: variants(wrapped_twice), ..row() },
        ]);
    }
    if is_image {
        rows.push(Row { name: "index", when: "the resource has no such sub-resource or plane",
            codes: &[CL_INVALID_VALUE], khronos: if is_dxgi { Khronos::Also } else { Khronos::Not },
            claims: misc(api), change: variants(move |v| index(v, sample)), ..row() });
    }
    if is_image && !is_planar {
        rows.push(Row { name: "format", when: "no table lists the format, or the device lacks it",
            codes: &[CL_INVALID_IMAGE_FORMAT_DESCRIPTOR],
            change: variants(move |v| format(v, api, sample)), ..row() });
    }
    if sample.kind == Kind::Texture2d {
        rows.push(Row { name: "multisampled", when: "the texture is multisampled", codes,
            change: change(|t, call: &mut Call| call.replace(t, Description { samples: 4, ..call.single() })),
            ..row() });
    }
    if api.is_dx9() && !is_planar {
        let in_system_memory = Description { usage: Usage::Staging, ..sample };
        rows.push(Row { name: "system_memory", when: "the surface is in D3DPOOL_SYSTEMMEM", codes,
            change: change(move |t, call: &mut Call| call.replace(t, in_system_memory)), ..row() });
    }
    if is_nv12 {
        rows.extend([
            Row { name: "false_handle", when: "shared_handle is made up", codes,
                change: change(|_, call: &mut Call| call.wrapping.handle = made_up_handle()), ..row() },
            // A surface of one known type may well serve as one of another.
            Row { name: "adapter_type", when: "adapter_type is unknown",
                codes: vec![CL_INVALID_OPERATION, invalid, CL_INVALID_VALUE].leak(),
                change: change(|_, call: &mut Call| call.wrapping.adapter_type = named!(0x7FFF)), ..row() },
        ]);
    }
    rows
}

pub fn cases(api: Api) -> Vec<Case> {
    let of_sample = |(sample, shape): (&'static str, Shape)| {
        rows(api, shape.description).into_iter().map(move |row| {
            let name = format!("{}.{sample}", row.name).leak();
            case_of(api, "create_error", Row { name, ..row }, (sample, shape.clone()))
        })
    };
    samples(api).into_iter().flat_map(of_sample).collect()
}

pub fn case_of(api: Api, topic: &str, row: Row, (sample, shape): (&'static str, Shape)) -> Case {
    let function = api.extension.create_function(shape.description.kind);
    error_case(api, topic, &[function], row, move |adapter| {
        let shape = shape.clone();
        vec![adapter.valid_call(function, sample, move |adapter| Call::new(adapter, &shape))]
    })
}

impl Call {
    fn new(adapter: &Adapter<'_>, shape: &Shape) -> Result<Call> {
        let interop = Interop::common(adapter)?;
        let access = interop.access_for(&shape.description, None)?;
        let resource = interop.create(shape.description)?;
        let wrapping = interop.wrapping(&resource, shape.wrapped[0] as cl_uint, access);
        let (adapter, functions) = (adapter.id(), adapter.functions);
        Ok(Call { wrapping, adapter, functions, made: Vec::new(), resource })
    }

    /// The resource with a single part.
    fn single(&self) -> Description {
        Description { mips: 1, slices: 1, ..self.resource.description() }
    }

    /// Has the same function wrap the first part of a new resource.
    fn replace(&mut self, t: &Test<'_>, description: Description) -> Result {
        self.set_resource(self.adapter.open(t)?.direct3d.create(description)?)
    }

    fn set_resource(&mut self, resource: Resource) -> Result {
        (self.wrapping.resource, self.wrapping.index) = (resource.pointer(), 0);
        set(&mut self.resource, resource)
    }

    fn release(&mut self) -> Result {
        Ok(self.made.drain(..).try_for_each(Mem::release)?)
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        self.functions.wrap(&self.wrapping).map(|memory| self.made.push(memory))
    }

    fn after_valid_call(mut self, _: &Test<'_>) -> Result<Option<Self>> {
        self.release().map(|()| None)
    }

    fn expect_unchanged(&mut self, _: &Test<'_>) -> Result {
        self.release()
    }
}

fn made_up_handle() -> Pointer {
    Spelled(std::ptr::without_provenance_mut(0x7654_3210), "(HANDLE)0x76543210".into())
}

fn flags(v: &Variants<'_, Call>) -> Result {
    BAD_FLAGS.into_iter().try_for_each(|flags| {
        let name = flags.name.replace("CL_MEM_", "").replace(" | ", "-").to_lowercase();
        v.refuses(name, |call| call.wrapping.flags = flags)
    })
}

fn wrong_kind(v: &Variants<'_, Call>, api: Api, kind: Kind) -> Result {
    if api.is_dx9() {
        return v.refuses("device", |call| {
            set(&mut call.wrapping.resource, call.adapter.open(v.t)?.direct3d.pointer())
        });
    }
    let mut others = samples(api).into_iter().filter(|(_, it)| it.description.kind != kind);
    others.try_for_each(|(name, it)| v.refuses(name, |call| call.replace(v.t, it.description)))
}

fn other_device(t: &Test<'_>, call: &mut Call) -> Result {
    let device = call.adapter.open(t)?.fresh_device(call.adapter.api.interface)?;
    call.set_resource(device.create(call.resource.description())?)
}

fn immutable(t: &Test<'_>, call: &mut Call) -> Result {
    let (usage, bind) = (Usage::Immutable, call.single().bind & !bind::RENDER_TARGET);
    call.replace(t, Description { usage, bind, ..call.single() })
}

fn wrapped_twice(v: &Variants<'_, Call>) -> Result {
    v.refuses("same_flags", |call| -> Result { Ok(errors::Call::make(call)?) })?;
    v.refuses("other_flags", |call| {
        errors::Call::make(call)?;
        set(&mut call.wrapping.flags, READ_ONLY)
    })
}

fn index(v: &Variants<'_, Call>, sample: Description) -> Result {
    let parts = sample.parts().len() as cl_uint;
    [parts, parts + 1, cl_uint::MAX]
        .into_iter()
        .try_for_each(|index| v.refuses(index, |call| call.wrapping.index = index))
}

/// Formats that no table lists, and each listed one that the device lacks for every access; but
/// none that the driver says it shares.
fn format(v: &Variants<'_, Call>, api: Api, sample: Description) -> Result {
    let mut refused: Vec<Format> =
        if api.is_dx9() { UNLISTED_DX9.into() } else { UNLISTED_DXGI.into() };
    // NVIDIA's extensions do not say what comes of a format that the device lacks.
    if !api.is_dx9() && !api.on_device(v.t)?.extension.is_nv && v.t.has(Requirement::Images)? {
        let mut supported = Vec::new();
        for access in [READ_WRITE, READ_ONLY, WRITE_ONLY] {
            let ask = || v.t.context.image_formats(access, sample.kind.object_type());
            supported.extend(trace::unless_at_fault(ask)?);
        }
        let is_lacking = |format: &Format| !supported.contains(&format.planes[0].values());
        refused.extend(DXGI_FORMATS.into_iter().filter(is_lacking));
    }
    refused.into_iter().try_for_each(|format| {
        v.refuses(format.name(), |call| {
            let description = Description { format, ..call.single() };
            let interop = Interop::common(&call.adapter.open(v.t)?)?;
            if is_offered(&interop, &description, call.wrapping.flags)? {
                return Err(Stop::Skip(format!("the driver offers to share {}", format.c_name)));
            }
            call.replace(v.t, description)
        })
    })
}
