//! Listing the devices of a platform, and the references of a root device.

use fixtures::arguments::{buffer_as_wrong_kind, handle};
use fixtures::devices::{DEVICE_TYPES, devices_in, missing_type, platform_property};
use fixtures::errors::{self, Arguments, Call, ValidCall, change, handle_rows, row, set, variants};
use fixtures::features::A_TYPE_MISSING;
use fixtures::listing::{devices_of, expect_among};
use fixtures::query::{expect_handle, expect_untouched};
use harness::cl::arg::{Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, call, named, trace};
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Listing, Result, Test};

const ALL: Rule = Rule {
    id: "device.ids.all",
    text: "CL_DEVICE_TYPE_ALL lists every device of the platform; each names that platform, and \
           makes a context that keeps its properties.",
    section: api("CL_DEVICE_TYPE_ALL"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

/// Earlier versions speak of the default device of the system, which may be another platform's.
const DEFAULT: Rule = Rule {
    id: "device.ids.default",
    text: "CL_DEVICE_TYPE_DEFAULT lists exactly one of the platform's devices.",
    section: api("CL_DEVICE_TYPE_DEFAULT"),
    binds: Binds::Since(3, 0),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const BY_TYPE: Rule = Rule {
    id: "device.ids.by_type",
    text: "clGetDeviceIDs lists just the devices whose CL_DEVICE_TYPE has a bit of device_type.",
    section: api("device-types-table"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const SHORT_LIST: Rule = Rule {
    id: "device.ids.short_list",
    text: "clGetDeviceIDs writes at most num_entries devices, and counts all that match.",
    section: api("clGetDeviceIDs"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const ROOT_COUNT: Rule = Rule {
    id: "device.references.root",
    text: "The reference count of a root device stays 1 when it is retained or released.",
    section: api("clRetainDevice"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    let listings = [
        Case::new("device.ids.all", ALL, all)
            .about("Lists all devices, and makes a context on each that is available.")
            .khronos("test_api:get_platform_ids")
            .khronos("test_api:get_device_info_comparability")
            .khronos("test_computeinfo:computeinfo"),
        Case::new("device.ids.default", DEFAULT, default)
            .about("Lists the default device, and looks for it among all devices.")
            .khronos("test_api:get_platform_ids"),
        Case::new("device.ids.by_type", BY_TYPE, by_type)
            .about("Lists the devices of each type that the platform has, and of two at once.")
            .khronos("test_computeinfo:computeinfo"),
        Case::new("device.ids.short_list", SHORT_LIST, short_list)
            .about("Lists all devices into room for one."),
    ];
    let mut cases: Vec<Case> =
        listings.map(|case| case.family("device.ids").call("clGetDeviceIDs")).into();
    cases.push(
        Case::new("device.references.root", ROOT_COUNT, root)
            .about("Retains and releases the device, and asks for its count after each call.")
            .family("device.references"),
    );
    cases.extend(listing_errors());
    cases.extend(reference_errors("retain", "clRetainDevice", retain));
    cases.extend(reference_errors("release", "clReleaseDevice", release));
    cases
}

fn all(t: &Test<'_>) -> Result {
    let listing = devices_of(t, named!(CL_DEVICE_TYPE_ALL))?;
    if t.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? != CL_DEVICE_TYPE_CUSTOM {
        expect_among(t, "CL_DEVICE_TYPE_ALL", t.device, &listing)?;
    }
    let properties = platform_property(t)?;
    for device in devices_in(listing.handles.view()) {
        expect_handle(t, &device, named!(CL_DEVICE_PLATFORM), &t.device.platform()?)?;
        if device.get::<cl_bool>(named!(CL_DEVICE_AVAILABLE))? != CL_FALSE {
            let context = cl::Context::new(&device, &properties)?;
            let found: Host<isize> = context.info_list(named!(CL_CONTEXT_PROPERTIES))?;
            t.expect_properties("CL_CONTEXT_PROPERTIES", found.view(), &properties)?;
            context.release()?;
        }
    }
    Ok(())
}

fn default(t: &Test<'_>) -> Result {
    let default = t.must_accept(&DEFAULT, || devices_of(t, named!(CL_DEVICE_TYPE_DEFAULT)))?;
    t.expect_equal("the number of default devices", &default.count, &[1])?;
    t.expect_subset(
        "the default device, against all",
        &default,
        &devices_of(t, named!(CL_DEVICE_TYPE_ALL))?,
    )
}

fn by_type(t: &Test<'_>) -> Result {
    let all = devices_in(devices_of(t, named!(CL_DEVICE_TYPE_ALL))?.handles.view());
    let types: Vec<cl_device_type> =
        all.iter().map(|device| device.get(named!(CL_DEVICE_TYPE))).collect::<cl::Result<_>>()?;
    let pair = named!(CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    for kind in DEVICE_TYPES.into_iter().chain([pair]) {
        let matching = all.iter().zip(&types).filter(|(_, own)| *own & kind.value != 0);
        let matching: Vec<&Device> = matching.map(|(device, _)| device).collect();
        if !matching.is_empty() {
            let listing = devices_of(t, kind)?;
            let what = format!("the number of devices of {}", kind.name);
            t.expect_equal(what, &listing.count, &[matching.len() as cl_uint])?;
            matching.iter().try_for_each(|device| expect_among(t, kind.name, *device, &listing))?;
        }
    }
    Ok(())
}

fn short_list(t: &Test<'_>) -> Result {
    let (all, mut call) = (devices_of(t, named!(CL_DEVICE_TYPE_ALL))?, GetDeviceIds::valid(t)?);
    call.make()?;
    t.check_host_guards(&call.devices)?;
    t.expect_equal("num_devices, with room for one device", &call.num_devices, all.count.values())?;
    let one = Listing { handles: call.devices, count: Host::of(&[1]) };
    t.expect_subset("the device in a list of one, against all", &one, &all)
}

fn retain(device: &mut Pointer) -> cl::Result<()> {
    // SAFETY: only a handle is passed.
    unsafe { call!(clRetainDevice(device.clone())) }
}

fn release(device: &mut Pointer) -> cl::Result<()> {
    // SAFETY: a root device counts no references, and any other handle has one to spare.
    unsafe { call!(clReleaseDevice(device.clone())) }
}

fn root(t: &Test<'_>) -> Result {
    let count = || t.device.info::<cl_uint>(named!(CL_DEVICE_REFERENCE_COUNT));
    retain(&mut handle(t.device))?;
    t.expect_equal("the reference count of a root device after a retain", &count()?, &[1])?;
    release(&mut handle(t.device))?;
    t.expect_equal("the reference count of a root device after a release", &count()?, &[1])
}

#[track_caller]
fn reference_errors(
    verb: &str,
    function: &'static str,
    call: fn(&mut Pointer) -> cl::Result<()>,
) -> Vec<Case> {
    let valid = ValidCall::new(function, move |t| Arguments::new(handle(t.device), call));
    let [null, wrong_kind] = handle_rows(
        ["null_handle", "wrong_kind"],
        "device",
        &[CL_INVALID_DEVICE],
        |call: &mut Arguments<Pointer>| call,
    );
    let rows = [errors::Row { khronos: Khronos::Also, ..null }, wrong_kind];
    let cases = valid.cases(&format!("device.{verb}_error"), rows).into_iter();
    cases.map(|case| case.khronos(format!("test_api:negative_{verb}_device"))).collect()
}

struct GetDeviceIds {
    platform: Pointer,
    device_type: Named<cl_device_type>,
    num_entries: cl_uint,
    devices: Host<usize>,
    num_devices: Host<cl_uint>,
    has_outputs: bool,
}

impl GetDeviceIds {
    fn valid(t: &Test<'_>) -> Result<Self> {
        Ok(GetDeviceIds {
            platform: handle(&t.device.platform()?),
            device_type: named!(CL_DEVICE_TYPE_ALL),
            num_entries: 1,
            devices: Host::new(1),
            num_devices: Host::new(1),
            has_outputs: true,
        })
    }
}

impl Call for GetDeviceIds {
    fn make(&mut self) -> cl::Result<()> {
        let (platform, kind, room) = (self.platform.clone(), self.device_type, self.num_entries);
        let (devices, count) = (self.devices.pointer(), self.num_devices.pointer());
        // SAFETY: there is room for one device.
        unsafe {
            match self.has_outputs {
                true => call!(clGetDeviceIDs(platform, kind, room, devices, count)),
                false => call!(clGetDeviceIDs(platform, kind, room, Null, Null)),
            }
        }
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        t.under(&STATE_UNCHANGED, || {
            expect_untouched(t, "the list of devices after the refusal", self.devices.view())
        })
    }
}

type Row = errors::Row<GetDeviceIds>;

/// What a null platform gets is left to the implementation.
#[rustfmt::skip]
fn listing_errors() -> impl Iterator<Item = Case> {
    let rows = [
        Row { name: "wrong_kind", when: "platform is an object of another kind",
              codes: &[CL_INVALID_PLATFORM], binds: Binds::Never,
              change: change(|t, call: &mut GetDeviceIds| {
                  set(&mut call.platform, buffer_as_wrong_kind(t)?)
              }), ..row() },
        Row { name: "no_type", when: "device_type is 0",
              codes: &[CL_INVALID_DEVICE_TYPE], khronos: Khronos::Also,
              change: change(|_, call: &mut GetDeviceIds| call.device_type = named!(0)), ..row() },
        Row { name: "no_room", when: "num_entries is 0 and devices is not NULL",
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut GetDeviceIds| call.num_entries = 0), ..row() },
        Row { name: "no_outputs", when: "devices and num_devices are both NULL",
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut GetDeviceIds| call.has_outputs = false), ..row() },
        // Before 3.0, the default device may be another platform's.
        Row { name: "nowhere_for_default",
            when: "the default device is asked for with no room, or with no outputs",
            codes: &[CL_INVALID_VALUE, CL_DEVICE_NOT_FOUND],
            khronos: Khronos::Also, khronos_code: Some(CL_INVALID_VALUE),
            change: variants(|v: &errors::Variants<'_, GetDeviceIds>| {
                let default = named!(CL_DEVICE_TYPE_DEFAULT);
                v.refuses("no_room", |call| (call.device_type, call.num_entries) = (default, 0))?;
                v.refuses("no_outputs",
                    |call| (call.device_type, call.has_outputs) = (default, false))
            }), ..row() },
        Row { name: "absent_type", when: "the platform has no device of device_type",
              codes: &[CL_DEVICE_NOT_FOUND], requires: &[A_TYPE_MISSING], khronos: Khronos::Also,
              change: change(|t, call: &mut GetDeviceIds| {
                  let missing = trace::paused(|| missing_type(t.device))?;
                  set(&mut call.device_type, missing.expect("the case requires one"))
              }), ..row() },
    ];
    let valid = ValidCall::new("clGetDeviceIDs", GetDeviceIds::valid);
    let cases = valid.cases("device.ids_error", rows).into_iter();
    cases.map(|case| case.khronos("test_api:negative_get_device_ids"))
}
