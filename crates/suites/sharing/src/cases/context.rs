//! Contexts that are made from a Direct3D device.

use std::slice;

use fixtures::arguments::kept;
use fixtures::errors::{Arguments, Row, change, row, set, variants};
use fixtures::exchange::Way;
use fixtures::query::Answer;
use harness::cl::arg::{Arg, Pointer, Properties};
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Info, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::exchange::{self, exchange};
use super::{case, claim, create_error, effort, error_case};
use crate::adapter::{Adapter, AdapterId, list_devices, with_device};
use crate::api::{Api, D3D10, D3D11, Interface};
use crate::choice::sharing_adapters;
use crate::interop::{Interop, UserSync};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::samples;

const SHARES: RuleOfEach = rule_of_each!(|_| Rule {
    id: "context.shares",
    text: "A context that is made from a Direct3D device sees that device's data, with user sync or without.",
    section: api("CL_CONTEXT_INTEROP_USER_SYNC"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
});

const QUERIES: RuleOfEach = rule_of_each!(|_| Rule {
    id: "context.queries",
    text: "A sharing context gives the properties that it was made with, and a cl_bool for whether it prefers shared resources.",
    section: api("CL_CONTEXT_PROPERTIES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
});

const DEFAULT_PLATFORM: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "context.default_platform",
    text: "Without CL_CONTEXT_PLATFORM, a context gets the platform of its devices, though the choice is the implementation's.",
    section: api("CL_CONTEXT_PLATFORM"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: if extension.dxgi.is_some() { Khronos::Only } else { Khronos::Not },
});

/// What a context is made from, beside its properties.
#[derive(Clone, Copy)]
enum Devices {
    One(Device),
    OfType(cl_device_type),
}

impl Devices {
    fn context(self, properties: &Properties) -> cl::Result<Context> {
        match self {
            Devices::One(device) => Context::new(&device, properties),
            Devices::OfType(kind) => Context::of_type(kind, properties),
        }
    }
}

#[derive(Clone, Copy)]
struct Constructor {
    name: &'static str,
    function: &'static str,
    devices: fn(&Adapter<'_>) -> Result<Devices>,
}

const CONSTRUCTORS: [Constructor; 2] = [
    Constructor {
        name: "from_devices",
        function: "clCreateContext",
        devices: |adapter| Ok(Devices::One(*adapter.t.device)),
    },
    Constructor { name: "from_type", function: "clCreateContextFromType", devices: of_type },
];

const SYNCS: [(&str, UserSync); 3] = [
    ("user_sync_absent", UserSync::Absent),
    ("user_sync_false", UserSync::False),
    ("user_sync_true", UserSync::True),
];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for Constructor { name, function, devices } in CONSTRUCTORS {
        for (sync_name, sync) in SYNCS {
            let leaf = format!("{name}.{sync_name}");
            let case = case(api, ("context", &leaf), SHARES.of(api), move |t| {
                sharing_adapters(t, api, |adapter| works(adapter, devices(adapter)?, sync))
            })
            .about(format!("Shares resources in a context of {function}, with user sync {sync:?}."))
            .also([QUERIES.of(api), DEFAULT_PLATFORM.of(api)])
            .also(exchange::rules(api));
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
fn of_type(adapter: &Adapter<'_>) -> Result<Devices> {
    trace::paused(|| {
        let kind: cl_device_type = adapter.t.device.get(named!(CL_DEVICE_TYPE))?;
        let kind = kind & !CL_DEVICE_TYPE_DEFAULT;
        let sharing = list_devices(&adapter.functions, &adapter.device_query())?;
        let alike = adapter.platform.devices(kind)?;
        match alike.iter().all(|device| sharing.listed().contains(&(device.raw() as usize))) {
            true => Ok(Devices::OfType(kind)),
            false => {
                Err(Stop::Skip("another device of this type lacks sharing with the adapter".into()))
            }
        }
    })
}

fn works(adapter: &Adapter<'_>, devices: Devices, sync: UserSync) -> Result {
    if let Devices::One(_) = devices {
        adapter.variant("no_platform", || works_without_platform(adapter, sync))?;
    }
    let properties = sync.add_to(adapter.properties(adapter.direct3d.pointer()));
    let interop = Interop::new(adapter, devices.context(&properties)?, sync)?;
    for (_, shape) in samples(adapter.api) {
        adapter.variant(&shape, || {
            // First, so that a case whose resources cannot be had checks nothing, and skips.
            exchange(&interop, &shape, None, &[Way::Transfer, Way::Corners])?;
            adapter.t.under(&QUERIES.of(adapter.api), || check_queries(&interop, &properties))
        })?;
    }
    Ok(())
}

fn check_queries(interop: &Interop<'_>, properties: &Properties) -> Result {
    let (t, context) = (interop.t, interop.context());
    let found = Answer::ask(t, context, named!(CL_CONTEXT_PROPERTIES))?;
    found.has_len::<cl_context_properties>(properties.values().len())?;
    t.go_on(t.expect_properties(found.name, found.view(), properties))?;
    // NVIDIA's extensions have no such query.
    let extension = interop.api.extension;
    let Some(dxgi) = extension.dxgi.as_ref().filter(|_| !extension.is_nv) else { return Ok(()) };
    let prefers_shared = Answer::ask(t, context, dxgi.prefer_shared_query)?;
    prefers_shared.has_len::<cl_bool>(1)?;
    prefers_shared.among(&[CL_FALSE, CL_TRUE])
}

fn works_without_platform(adapter: &Adapter<'_>, sync: UserSync) -> Result {
    let properties = with_device(Properties::default(), adapter.api, adapter.direct3d.pointer());
    let context = match adapter.new_context(&sync.add_to(properties)) {
        Err(error) if error.code() == Some(CL_INVALID_PLATFORM) => {
            return adapter.t.under(&DEFAULT_PLATFORM.of(adapter.api), || Err(error.into()));
        }
        made => made?,
    };
    let interop = Interop::new(adapter, context, sync)?;
    exchange(&interop, &samples(adapter.api)[0].1, None, &[Way::Transfer])
}

struct Creation {
    properties: Properties,
    adapter: AdapterId,
}

type Call = Arguments<Creation>;

pub fn error_cases(api: Api) -> Vec<Case> {
    let of = |row: Row<Call>| {
        error_case(api, "context_error", &CONSTRUCTORS.map(|it| it.function), row, |adapter| {
            let valid = |it: Constructor| {
                adapter.valid_call(it.function, it.name, move |adapter| valid_creation(adapter, it))
            };
            CONSTRUCTORS.map(valid).into()
        })
    };
    let mut cases = vec![of(Row {
        name: "not_a_device",
        when: "the property for the Direct3D device names a resource",
        codes: slice::from_ref(&api.extension.invalid_device),
        change: change(not_a_device),
        ..row()
    })];
    if !api.is_dx9() {
        let second_api = of(Row {
            name: "second_api",
            when: "the properties name both a Direct3D 10 and a Direct3D 11 device",
            codes: &[CL_INVALID_OPERATION],
            change: change(second_api),
            ..row()
        });
        let other = other_version(api).requirement;
        let second_api = second_api.requires([other]).efforts(effort(0.5, 64), effort(0.5, 64));
        cases.extend([null_device(api), second_api]);
    }
    cases
}

fn valid_creation(adapter: &Adapter<'_>, constructor: Constructor) -> Result<Call> {
    let devices = (constructor.devices)(adapter)?;
    let properties = adapter.properties(adapter.direct3d.pointer());
    let creation = Creation { properties, adapter: adapter.id() };
    Call::new(creation, move |creation| devices.context(&creation.properties))
}

fn not_a_device(t: &Test<'_>, call: &mut Call) -> Result {
    let adapter = call.adapter.open(t)?;
    let resource = adapter.direct3d.create(samples(adapter.api)[0].1.description)?;
    call.properties = adapter.properties(resource.pointer());
    t.keep_alive(resource);
    Ok(())
}

/// Null is the property's default, so it makes a context that shares with nothing.
fn null_device(api: Api) -> Case {
    let without_device = |t: &Test<'_>, call: &mut create_error::Call, it: Constructor| {
        let adapter = call.adapter.open(t)?;
        let context = (it.devices)(&adapter)?.context(&adapter.properties(Pointer::null()))?;
        set(&mut call.wrapping.context, kept(t, context))
    };
    let row = Row::<create_error::Call> {
        name: "null_device",
        when: "context was made with NULL for its Direct3D device",
        codes: vec![CL_INVALID_CONTEXT, api.extension.invalid_resource].leak(),
        change: variants(move |v| {
            let refused =
                |it: Constructor| v.refuses(it.name, |call| without_device(v.t, call, it));
            CONSTRUCTORS.into_iter().try_for_each(refused)
        }),
        ..row()
    };
    create_error::case_of(api, "context_error", row, samples(api)[0].clone())
}

fn other_version(api: Api) -> Api {
    if api.interface == Interface::D3d11 { D3D10 } else { D3D11 }
}

fn second_api(t: &Test<'_>, call: &mut Call) -> Result {
    let adapter = call.adapter.open(t)?;
    let other = other_version(adapter.api).on_device(t)?;
    let second = adapter.fresh_device(other.interface)?;
    if !adapter.shares_with(other, &second)? {
        let name = other.extension.name;
        return Err(Stop::Skip(format!("the device lacks {name} on this adapter")));
    }
    call.properties = with_device(call.properties.clone(), other, second.pointer());
    t.keep_alive(second);
    Ok(())
}
