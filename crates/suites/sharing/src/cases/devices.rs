//! Which OpenCL devices belong to a Direct3D device or adapter.

use fixtures::errors::{self, Arguments, change, row};
use fixtures::exchange::READ_WRITE;
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{call, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Listing, Result, Stop};

use super::{case, claim, error_case};
use crate::adapter::{Adapter, MOST_DEVICES, list_devices};
use crate::api::Api;
use crate::choice::{
    every_adapter, is_listed_elsewhere, listed_adapters, naming, share_something, title,
};
use crate::functions::DeviceQuery;
use crate::interop::{Interop, UserSync};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::samples;

const SETS: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "devices.sets",
    text: "Counts and lists of devices agree, and each set lies within the wider ones: preferred, all, the adapter's, the platform's.",
    section: api(extension.get_devices),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
});

const LISTED: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "devices.listed",
    text: "A device that is listed for a Direct3D device can share with it.",
    section: api(extension.get_devices),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
});

const UNLISTED: RuleOfEach = rule_of_each!(|_| Rule {
    id: "devices.unlisted",
    text: "Sharing is refused between a device and a Direct3D device that it is not listed for.",
    section: api("clCreateContext"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
});

type Call = Arguments<DeviceQuery>;
type Row = errors::Row<Call>;

#[rustfmt::skip]
fn rows(api: Api) -> Vec<Row> {
    let codes = &[CL_INVALID_VALUE];
    let common = [
        Row { name: "null_platform", when: "platform is NULL", codes: &[CL_INVALID_PLATFORM],
            change: change(|_, call: &mut Call| call.platform = Pointer::null()), ..row() },
        Row { name: "unknown_kind", when: "the device source or adapter type is unknown", codes,
            change: change(|_, call: &mut Call| call.kind = Some(named!(0x7FFF))), ..row() },
        Row { name: "unknown_set", when: "the set of devices is unknown", codes,
            change: change(|_, call: &mut Call| call.set = named!(0x7FFF)), ..row() },
        Row { name: "list_without_entries", when: "num_entries is 0 and devices is not NULL", codes,
            change: change(|_, call: &mut Call| call.entries = 0), ..row() },
        Row { name: "no_output", when: "devices and num_devices are both NULL", codes,
            change: change(|_, call: &mut Call| (call.wants_list, call.wants_count) = (false, false)), ..row() },
    ];
    let dx9 = [
        Row { name: "no_adapters", when: "num_media_adapters is 0", codes,
            change: change(|_, call: &mut Call| call.adapters = 0), ..row() },
        Row { name: "null_types", when: "media_adapters_type is NULL", codes,
            change: change(|_, call: &mut Call| call.kind = None), ..row() },
        Row { name: "null_adapters", when: "media_adapters is NULL", codes,
            change: change(|_, call: &mut Call| call.object = None), ..row() },
        Row { name: "null_adapter", when: "an entry of media_adapters is NULL", codes,
            change: change(|_, call: &mut Call| call.object = Some(Pointer::null())), ..row() },
    ];
    common.into_iter().chain(dx9.into_iter().filter(|_| api.is_dx9())).collect()
}

pub fn cases(api: Api) -> Vec<Case> {
    let function = api.extension.get_devices;
    let listing =
        case(api, ("devices", "sets"), SETS.of(api), move |t| every_adapter(t, api, sets))
            .about("Asks for each set of devices in every way, for every adapter.")
            .call(function);
    let listing = claim(listing, api, if api.is_dx9() { "get_device_ids" } else { "enumeration" });
    let unlisted = case(api, ("devices", "unlisted"), UNLISTED.of(api), move |t| {
        every_adapter(t, api, cannot_share)
    })
    .about("Tries to share with each adapter that the device is not listed for.")
    .call("clCreateContext");
    let errors = rows(api).into_iter().map(|row| {
        let name = row.name;
        error_case(api, "devices_error", &[function], row, move |adapter| {
            vec![adapter.valid_call(function, name, valid_query)]
        })
    });
    [listing, unlisted].into_iter().chain(errors).collect()
}

pub fn listed_cases(api: Api) -> Vec<Case> {
    let case = case(api, ("devices", "listed"), LISTED.of(api), move |t| {
        listed_adapters(t, api, can_share)
    })
    .about("Makes a context and wraps a resource, on each adapter that the device is listed for.");
    vec![claim(case, api, if api.is_dx9() { "context_create" } else { "create_context" })]
}

fn valid_query(adapter: &Adapter<'_>) -> Result<Call> {
    let functions = adapter.functions;
    Call::new(adapter.device_query(), move |query| {
        functions.get_devices(query, &mut Listing::new(MOST_DEVICES))
    })
}

/// Preferred devices lie within all, those within the adapter's, and those within the platform's.
fn sets(adapter: &Adapter<'_>) -> Result {
    let (t, extension) = (adapter.t, adapter.api.extension);
    let (mut platform, platform_id) = (Listing::new(MOST_DEVICES), &adapter.platform);
    let (kind, room) = (named!(CL_DEVICE_TYPE_ALL), MOST_DEVICES as cl_uint);
    let (list, count) = (platform.handles.pointer(), platform.count.pointer());
    // SAFETY: the list has this much room.
    unsafe { call!(clGetDeviceIDs(platform_id, kind, room, list, count)) }?;

    let both_sets = |query: DeviceQuery| -> Result<Listing> {
        let all = listed(adapter, &query, extension.all_devices)?;
        let preferred = listed(adapter, &query, extension.preferred_devices)?;
        t.go_on(t.expect_subset("all that can share, and the platform's", &all, &platform))?;
        t.go_on(t.expect_subset(
            "the preferred devices, and all that can share",
            &preferred,
            &all,
        ))?;
        Ok(all)
    };
    adapter.variant("sets", || {
        let of_device = both_sets(adapter.device_query())?;
        if let Some(dxgi) = &extension.dxgi {
            let (kind, object) = (Some(dxgi.adapter_source), Some(adapter.direct3d.adapter()));
            let of_adapter = both_sets(DeviceQuery { kind, object, ..adapter.device_query() })?;
            let what = "the devices of a Direct3D device, and those of its adapter";
            t.go_on(t.expect_subset(what, &of_device, &of_adapter))?;
        }
        Ok(())
    })
}

/// Asks for a set in every way that the function allows, and checks that the answers agree.
fn listed(adapter: &Adapter<'_>, query: &DeviceQuery, set: Named<cl_uint>) -> Result<Listing> {
    let (t, functions, query) =
        (adapter.t, &adapter.functions, DeviceQuery { set, ..query.clone() });
    let what = |words: &str| format!("{words} of {}", set.name);
    let whole = list_devices(functions, &query)?;
    t.check_host_guards(&whole.handles)?;
    let count = whole.count.values()[0];
    let counting = DeviceQuery { entries: 0, wants_list: false, ..query.clone() };
    if count == 0 {
        let mut none = Listing::new(0);
        let what = what("asking for no more than the count, which is zero,");
        t.expect_error(what, &[CL_DEVICE_NOT_FOUND], || {
            functions.get_devices(&counting, &mut none)
        })?;
        return Ok(whole);
    }
    t.expect(
        what("the count alone"),
        &list_devices(functions, &counting)?.count,
        Allowed::exactly(count),
    )?;

    let mut first = Listing::new(1);
    functions.get_devices(&DeviceQuery { entries: 1, wants_count: false, ..query }, &mut first)?;
    t.check_host_guards(&first.handles)?;
    first.count.write(0, &[1]);
    t.expect_subset(what("a list of one, and the whole list"), &first, &whole)?;
    Ok(whole)
}

fn can_share(adapter: &Adapter<'_>) -> Result {
    adapter.variant("listed", || {
        let share = || share_something(adapter).map_err(|stop| naming(adapter.id(), stop));
        adapter.t.must_accept(&LISTED.of(adapter.api), share)?;
        adapter.t.checked(1);
        Ok(())
    })
}

/// A device that is not among all that can share must be refused.
fn cannot_share(adapter: &Adapter<'_>) -> Result {
    let (t, extension) = (adapter.t, adapter.api.extension);
    let all = list_devices(&adapter.functions, &adapter.device_query())?;
    if !all.lacks(t.device) {
        return Err(Stop::Skip(
            "the case is only for an adapter that the device is not listed for".into(),
        ));
    }
    let properties = adapter.properties(adapter.direct3d.pointer());
    let what = &format!("sharing with {}, which the device is not listed for", title(adapter.id()));
    if !adapter.api.is_dx9() || is_listed_elsewhere(adapter)? {
        return adapter.variant("context", || {
            t.expect_error(what, &[extension.invalid_device], || adapter.new_context(&properties))
        });
    }
    // A driver need not know every type of media adapter, and may say so at either step.
    adapter.variant("unknown_type", || {
        let refusals = [extension.invalid_device, CL_INVALID_PROPERTY, CL_INVALID_VALUE];
        let allowed = [&refusals[..], &[CL_SUCCESS]].concat();
        t.checked(1);
        let interop = match trace::expecting(&allowed, || adapter.new_context(&properties)) {
            Err(error) if error.code().is_some_and(|code| refusals.contains(&code)) => {
                return Ok(());
            }
            made => Interop::new(adapter, made?, UserSync::Absent)?,
        };
        let surface = interop.create(samples(adapter.api)[0].1.description)?;
        let wrapping = interop.wrapping(&surface, 0, READ_WRITE);
        let codes = [
            CL_INVALID_OPERATION,
            extension.invalid_resource,
            extension.invalid_device,
            CL_INVALID_VALUE,
        ];
        t.expect_error(what, &codes, || interop.functions.wrap(&wrapping))
    })
}
