//! `cl_intel_sharing_format_query` lets a driver share more formats than the tables list.

use fixtures::exchange::{Access, READ_ONLY};
use fixtures::query::expect_value;
use harness::cl::sys::clGetSupportedD3D10TextureFormatsINTEL_fn;
use harness::cl::sys::clGetSupportedD3D11TextureFormatsINTEL_fn;
use harness::cl::sys::*;
use harness::cl::{Function, Host, ImageInfo, call_found, named, trace};
use harness::rules::prelude::*;
use harness::rules::{Section, vendor};
use harness::{Case, Requirement, Result, Stop};

use super::case;
use crate::api::{Api, Interface};
use crate::description::{Description, Kind};
use crate::format::{UNLISTED_DX9, UNLISTED_DXGI};
use crate::interop::{Interop, each_interop};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::samples;

const NAME: &str = "cl_intel_sharing_format_query";
const OVERVIEW: Section = vendor(NAME, "intel/cl_intel_sharing_format_query.html", "Overview");

const SIZE: RuleOfEach = rule_of_each!(|_| Rule {
    id: "extra_formats.size",
    text: "An image of a format that the driver offers beyond the table has the size of what it wraps.",
    section: OVERVIEW,
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
});

const ACCEPTED: RuleOfEach = rule_of_each!(|_| Rule {
    id: "extra_formats.accepted",
    text: "A plain resource of an offered format can be shared, though a driver may demand particular flags of it.",
    section: OVERVIEW,
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
});

pub fn cases(api: Api) -> Vec<Case> {
    let samples = samples(api).map(|(_, shape)| shape.description);
    let images = samples.into_iter().filter(|it| it.kind != Kind::Buffer && !it.format.is_planar());
    let of = |sample: Description| {
        let (kind, sample) = (sample.kind.name(), Description { mips: 1, slices: 1, ..sample });
        case(api, ("extra_formats", kind), SIZE.of(api), move |t| {
            each_interop(t, api, |interop| wrap_each(interop, sample))
        })
        .about(format!(
            "Wraps a {kind} in each of some formats that no table lists, but the driver offers."
        ))
        .also([ACCEPTED.of(api)])
        .requires([Requirement::Extension(NAME)])
    };
    images.map(of).collect()
}

fn wrap_each(interop: &Interop<'_>, sample: Description) -> Result {
    let (t, api) = (interop.t, interop.api);
    for &format in if api.is_dx9() { &UNLISTED_DX9[..] } else { &UNLISTED_DXGI } {
        let description = Description { format, ..sample };
        interop.variant(format.name(), || {
            if !is_offered(interop, &description, READ_ONLY)? {
                return Err(Stop::Skip(format!("the driver does not offer {}", format.c_name)));
            }
            let resource = interop.create(description)?;
            let wrap = || Ok(interop.functions.wrap(&interop.wrapping(&resource, 0, READ_ONLY))?);
            let image = t.must_accept(&ACCEPTED.of(api), wrap)?;
            expect_value(t, &ImageInfo(&image), named!(CL_IMAGE_WIDTH), description.size[0])?;
            expect_value(t, &ImageInfo(&image), named!(CL_IMAGE_HEIGHT), description.size[1])
        })?;
    }
    Ok(())
}

/// Whether the device has the extension, and its query lists the format of `description`.
pub fn is_offered(
    interop: &Interop<'_>,
    description: &Description,
    access: Access,
) -> Result<bool> {
    if !interop.t.has(Requirement::Extension(NAME))? || interop.api.extension.is_nv {
        return Ok(false);
    }
    let offered = trace::unless_at_fault(|| offered(interop, description.kind, access))?;
    Ok(offered.contains(&description.format.code))
}

fn offered(interop: &Interop<'_>, kind: Kind, access: Access) -> Result<Vec<cl_uint>> {
    let (platform, context, kind) = (&interop.platform, interop.context(), kind.object_type());
    let name = match interop.api.interface {
        Interface::D3d11 | Interface::D3d11Level10 => "clGetSupportedD3D11TextureFormatsINTEL",
        Interface::D3d10 => "clGetSupportedD3D10TextureFormatsINTEL",
        Interface::D3d9 | Interface::D3d9Ex | Interface::Dxva => {
            "clGetSupportedDX9MediaSurfaceFormatsINTEL"
        }
    };
    // More than Direct3D has formats.
    let (mut formats, mut count) = (Host::<cl_uint>::new(1024), Host::<cl_uint>::of(&[0]));
    let room = formats.values().len() as cl_uint;
    // SAFETY: the list has this room. The query for DX9 has the signature of that for Direct3D 11.
    unsafe {
        if interop.api.interface == Interface::D3d10 {
            let query: Function<clGetSupportedD3D10TextureFormatsINTEL_fn> =
                platform.function(name)?;
            call_found!(query, context, access, kind, room, formats.pointer(), count.pointer())
        } else {
            let query: Function<clGetSupportedD3D11TextureFormatsINTEL_fn> =
                platform.function(name)?;
            call_found!(query, context, access, kind, 0, room, formats.pointer(), count.pointer())
        }
    }?;
    Ok(formats.values().iter().copied().take(count.values()[0] as usize).collect())
}
