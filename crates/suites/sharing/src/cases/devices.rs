//! Which OpenCL devices belong to a Direct3D device or adapter.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{call, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Listing, Result};

use super::{case, claim};
use crate::adapter::{Adapter, MOST_DEVICES, every_adapter, list_devices, sharing_adapters};
use crate::api::Api;
use crate::functions::{DeviceQuery, null};
use crate::rig::{READ_WRITE, Rig, UserSync};
use crate::shapes::samples;

const SPEC: &str = "API 4.2";

type Spoil = fn(&mut DeviceQuery);

const ERRORS: [(&str, cl_int, Spoil); 5] = [
    ("null_platform", CL_INVALID_PLATFORM, |query| query.platform = null()),
    ("unknown_kind", CL_INVALID_VALUE, |query| query.kind = Some(named!(0x7FFF))),
    ("unknown_set", CL_INVALID_VALUE, |query| query.set = named!(0x7FFF)),
    ("list_without_entries", CL_INVALID_VALUE, |query| query.entries = 0),
    ("no_output", CL_INVALID_VALUE, |query| (query.wants_list, query.wants_count) = (false, false)),
];

const DX9_ERRORS: [(&str, cl_int, Spoil); 4] = [
    ("no_adapters", CL_INVALID_VALUE, |query| query.adapters = 0),
    ("null_types", CL_INVALID_VALUE, |query| query.kind = None),
    ("null_adapters", CL_INVALID_VALUE, |query| query.object = None),
    ("null_adapter", CL_INVALID_VALUE, |query| query.object = Some(null())),
];

pub fn cases(api: Api) -> Vec<Case> {
    let listing = case(api, ("devices", "sets"), SPEC, move |t| every_adapter(t, api, sets));
    let mut cases =
        vec![claim(listing, api, if api.is_dx9() { "get_device_ids" } else { "enumeration" })];
    let errors = ERRORS.into_iter().chain(DX9_ERRORS.into_iter().filter(|_| api.is_dx9()));
    cases.extend(errors.map(|(name, code, spoil)| {
        let refused = move |adapter: &Adapter<'_>| {
            let (mut query, mut listing) = (adapter.device_query(), Listing::new(MOST_DEVICES));
            adapter.functions.get_devices(&query, &mut listing)?;
            spoil(&mut query);
            adapter.t.expect_error(
                format_args!("{} with {name}", api.extension.get_devices),
                &[code],
                || adapter.functions.get_devices(&query, &mut listing),
            )
        };
        case(api, ("devices_error", name), SPEC, move |t| {
            sharing_adapters(t, api, |adapter| adapter.variant(name, || refused(adapter)))
        })
    }));
    cases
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
        t.expect_subset("all devices that can share, and the platform's", &all, &platform)?;
        t.expect_subset("the preferred devices, and all that can share", &preferred, &all)?;
        Ok(all)
    };
    adapter.variant("sets", || {
        let of_device = both_sets(adapter.device_query())?;
        if let Some(dxgi) = &extension.dxgi {
            let (kind, object) = (Some(dxgi.adapter_source), Some(adapter.direct3d.adapter()));
            let of_adapter = both_sets(DeviceQuery { kind, object, ..adapter.device_query() })?;
            let what = "the devices of a Direct3D device, and those of its adapter";
            t.expect_subset(what, &of_device, &of_adapter)?;
        }
        if of_device.lacks(t.device) { cannot_share(adapter) } else { Ok(()) }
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

/// A device that is not among all that can share must be refused.
fn cannot_share(adapter: &Adapter<'_>) -> Result {
    let (t, extension) = (adapter.t, adapter.api.extension);
    let properties = adapter.properties(adapter.direct3d.pointer());
    let what = "sharing with a Direct3D device that the OpenCL device is not listed for";
    if !adapter.api.is_dx9() {
        return t.expect_error(what, &[extension.invalid_device], || adapter.context(&properties));
    }
    // A driver need not know every type of media adapter, and may say so at either step.
    let refusals = [extension.invalid_device, CL_INVALID_PROPERTY];
    let allowed = [&refusals[..], &[CL_SUCCESS]].concat();
    let rig = match trace::expecting(&allowed, || adapter.context(&properties)) {
        Err(error) if error.code().is_some_and(|code| refusals.contains(&code)) => return Ok(()),
        made => Rig::new(adapter, made?, UserSync::Absent)?,
    };
    let surface = rig.create(samples(adapter.api)[0].1.description)?;
    let wrapping = rig.wrapping(&surface, 0, READ_WRITE);
    t.expect_error(what, &[CL_INVALID_OPERATION, extension.invalid_resource], || {
        rig.functions.wrap(&wrapping)
    })
}
