//! Contexts that are made from a Direct3D device.

use harness::cl::arg::{Arg, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Info, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Stop};

use super::exchange::exchange;
use super::frame::Way;
use super::queries::answer;
use super::{case, claim, effort};
use crate::adapter::{Adapter, list_devices, sharing_adapters, with_device};
use crate::api::{Api, D3D10, D3D11, Interface};
use crate::functions::null;
use crate::rig::{Rig, UserSync};
use crate::shapes::samples;

const SPEC: &str = "API 4.4";

#[derive(Clone, Copy)]
enum Constructor {
    FromDevices,
    FromType(cl_device_type),
}

impl Constructor {
    fn make(self, adapter: &Adapter<'_>, properties: &Properties) -> cl::Result<Context> {
        match self {
            Constructor::FromDevices => adapter.context(properties),
            Constructor::FromType(kind) => Context::of_type(kind, properties),
        }
    }
}

type Choose = fn(&Adapter<'_>) -> Result<Constructor>;

const CONSTRUCTORS: [(&str, Choose); 2] =
    [("from_devices", |_| Ok(Constructor::FromDevices)), ("from_type", from_type)];

const SYNCS: [(&str, UserSync); 3] = [
    ("user_sync_absent", UserSync::Absent),
    ("user_sync_false", UserSync::Off),
    ("user_sync_true", UserSync::On),
];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for (constructor_name, choose) in CONSTRUCTORS {
        for (sync_name, sync) in SYNCS {
            let leaf = format!("{constructor_name}.{sync_name}");
            let case = case(api, ("context", &leaf), SPEC, move |t| {
                sharing_adapters(t, api, |adapter| works(adapter, choose(adapter)?, sync))
            });
            let test = match (api.is_dx9(), sync) {
                (false, _) => "create_context",
                (true, UserSync::Absent) => "context_create",
                (true, _) => "interop_user_sync",
            };
            cases.push(claim(case, api, test).efforts(effort(0.1, 64), effort(0.1, 64)));
        }
    }
    cases
}

/// Skips unless every device of the type can share, since only then must this work.
fn from_type(adapter: &Adapter<'_>) -> Result<Constructor> {
    trace::paused(|| {
        let kind: cl_device_type = adapter.t.device.get(named!(CL_DEVICE_TYPE))?;
        let kind = kind & !CL_DEVICE_TYPE_DEFAULT;
        let sharing = list_devices(&adapter.functions, &adapter.device_query())?;
        let alike = adapter.platform.devices(kind)?;
        match alike.iter().all(|device| sharing.listed().contains(&(device.raw() as usize))) {
            true => Ok(Constructor::FromType(kind)),
            false => {
                Err(Stop::Skip("another device of this type lacks sharing with the adapter".into()))
            }
        }
    })
}

fn works(adapter: &Adapter<'_>, constructor: Constructor, sync: UserSync) -> Result {
    if let Constructor::FromDevices = constructor {
        adapter.variant("no_platform", || works_without_platform(adapter, sync))?;
    }
    let (t, properties) = (adapter.t, sync.add_to(adapter.properties(adapter.direct3d.pointer())));
    let rig = Rig::new(adapter, constructor.make(adapter, &properties)?, sync)?;
    for (_, shape) in samples(adapter.api) {
        adapter.variant(&shape, || {
            // First, so that a case whose resources cannot be had checks nothing, and skips.
            exchange(&rig, &shape, None, &[Way::Transfer, Way::Corners])?;
            let (context, query) = (rig.own_context(), named!(CL_CONTEXT_PROPERTIES));
            let found = answer(t, context, query, properties.values().len())?;
            t.expect_properties(query.name, found.view(), &properties)?;
            let Some(dxgi) = &adapter.api.extension.dxgi else { return Ok(()) };
            let query = dxgi.prefer_shared_query;
            t.expect(
                query.name,
                &answer(t, context, query, 1)?,
                Allowed::between(CL_FALSE, CL_TRUE),
            )
        })?;
    }
    Ok(())
}

/// Which platform such a context gets is left to the implementation, but programs rely on it.
fn works_without_platform(adapter: &Adapter<'_>, sync: UserSync) -> Result {
    let properties = with_device(Properties::default(), adapter.api, adapter.direct3d.pointer());
    let context = match adapter.context(&sync.add_to(properties)) {
        Err(error) if error.code() == Some(CL_INVALID_PLATFORM) => {
            return Err(Stop::Warn(format!("without CL_CONTEXT_PLATFORM, {error}")));
        }
        made => made?,
    };
    exchange(&Rig::new(adapter, context, sync)?, &samples(adapter.api)[0].1, None, &[Way::Transfer])
}

type Provoke = fn(&Adapter<'_>, Constructor) -> Result;

pub fn error_cases(api: Api) -> Vec<Case> {
    let of = |name: &str, provoke: Provoke| {
        let each_constructor = move |adapter: &Adapter<'_>| {
            CONSTRUCTORS.into_iter().try_for_each(|(name, choose)| {
                adapter.variant(name, || {
                    let constructor = choose(adapter)?;
                    constructor.make(adapter, &adapter.properties(adapter.direct3d.pointer()))?;
                    provoke(adapter, constructor)
                })
            })
        };
        case(api, ("context_error", name), SPEC, move |t| {
            sharing_adapters(t, api, each_constructor)
        })
    };
    let mut cases = vec![of("not_a_device", not_a_device)];
    if !api.is_dx9() {
        let other = Requirement::Extension(other_version(api).extension.name);
        cases.push(of("null_device", null_device));
        cases.push(
            of("second_api", second_api)
                .requires([other])
                .efforts(effort(0.5, 64), effort(0.5, 64)),
        );
    }
    cases
}

fn not_a_device(adapter: &Adapter<'_>, constructor: Constructor) -> Result {
    let resource = adapter.direct3d.create(samples(adapter.api)[0].1.description)?;
    let (properties, code) =
        (adapter.properties(resource.pointer()), adapter.api.extension.invalid_device);
    adapter.t.expect_error("a context whose device is a resource", &[code], || {
        constructor.make(adapter, &properties)
    })
}

/// Null is the property's default, so it makes a context that shares with nothing.
fn null_device(adapter: &Adapter<'_>, constructor: Constructor) -> Result {
    let context = constructor.make(adapter, &adapter.properties(null()))?;
    let rig = Rig::new(adapter, context, UserSync::Absent)?;
    let buffer = rig.create(samples(adapter.api)[0].1.description)?;
    let codes = [CL_INVALID_CONTEXT, adapter.api.extension.invalid_resource];
    adapter.t.expect_error("wrapping a buffer in a context whose device is null", &codes, || {
        rig.functions.wrap(&rig.wrapping(&buffer, 0, named!(0)))
    })
}

fn other_version(api: Api) -> Api {
    if api.interface == Interface::D3d11 { D3D10 } else { D3D11 }
}

fn second_api(adapter: &Adapter<'_>, constructor: Constructor) -> Result {
    let other = other_version(adapter.api);
    let second = adapter.fresh_device(other.interface)?;
    if !adapter.shares_with(other, &second)? {
        return Err(Stop::Skip(format!(
            "the device lacks {} on this adapter",
            other.extension.name
        )));
    }
    let both = with_device(adapter.properties(adapter.direct3d.pointer()), other, second.pointer());
    let what = "a context for both Direct3D 10 and Direct3D 11";
    adapter.t.expect_error(what, &[CL_INVALID_OPERATION], || constructor.make(adapter, &both))
}
