//! Listing the devices of a platform, and the references of a root device.

use std::ffi::c_void;

use harness::cl::arg::{Arg, Named, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, call, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Listing, Result, Test};

use super::check::{self, Handle, devices_in, expect_count, handle, null, stranger};
use super::features::{A_TYPE_MISSING, DEVICE_TYPES, missing_type};
use super::refusal::{Call, Refusal, handle_call, refusals, set};

const SPEC: &str = "API 4.2";
const REFERENCES: &str = "API 4.3";

pub fn cases() -> Vec<Case> {
    let listing = |name: &str, body: fn(&Test<'_>) -> Result| {
        Case::new(format!("device.ids.{name}"), SPEC, body).family("device.ids")
    };
    let plain = vec![
        listing("all", all)
            .khronos("test_api:get_platform_ids")
            .khronos("test_api:get_device_info_comparability"),
        listing("default", default).khronos("test_api:get_platform_ids"),
        listing("by_type", by_type),
        listing("short_list", short_list),
        Case::new("device.references.root", REFERENCES, root).family("device.references"),
    ];
    let lists = [
        plain,
        refusals("device.ids_error", SPEC, "negative_get_device_ids", BAD_LISTINGS),
        refusals("device.retain_error", REFERENCES, "negative_retain_device", BAD_RETAINS),
        refusals("device.release_error", REFERENCES, "negative_release_device", BAD_RELEASES),
    ];
    lists.into_iter().flatten().collect()
}

/// Asks for the count, and then for the list with room to spare, which must stay unused.
pub fn list(
    t: &Test<'_>,
    call: impl Fn(cl_uint, Spelled<*mut *mut c_void>, Spelled<*mut cl_uint>) -> cl::Result<()>,
) -> Result<Listing> {
    let mut counted: Host<cl_uint> = Host::new(1);
    call(0, null(), counted.pointer())?;
    t.expect("the count", &counted, Allowed::between(1, 1 << 16))?;
    let count = counted.values()[0];
    let mut roomy = Listing::new(count as usize + 2);
    call(count + 2, roomy.handles.pointer(), roomy.count.pointer())?;
    t.expect_equal("the count, with room to spare", &roomy.count, &[count])?;
    t.check_host_guards(&roomy.handles)?;
    let mut exact = Listing { handles: Host::new(count as usize), count: counted };
    call(count, exact.handles.pointer(), null())?;
    t.check_host_guards(&exact.handles)?;
    t.expect_subset("the list, asked for again", &exact, &roomy)?;
    Ok(exact)
}

pub fn devices_of(t: &Test<'_>, kind: Named<cl_device_type>) -> Result<Listing> {
    let platform = t.device.platform()?;
    // SAFETY: `list` makes room for what it asks for.
    list(t, |room, slots, count| unsafe {
        call!(clGetDeviceIDs(&platform, kind, room, slots, count))
    })
}

pub fn expect_among(
    t: &Test<'_>,
    what: &str,
    member: impl Arg<*mut c_void> + Copy,
    listing: &Listing,
) -> Result {
    let rule = format!("{what} must list {:p}, but lists {:x?}", member.raw(), listing.listed());
    // A reproducer that finds it there has ended by then.
    t.expect_that(rule, !listing.lacks(member), || "0".into())
}

fn all(t: &Test<'_>) -> Result {
    let listing = devices_of(t, named!(CL_DEVICE_TYPE_ALL))?;
    if t.device.get::<cl_device_type>(named!(CL_DEVICE_TYPE))? != CL_DEVICE_TYPE_CUSTOM {
        expect_among(t, "CL_DEVICE_TYPE_ALL", t.device, &listing)?;
    }
    let properties = check::platform_property(t)?;
    for device in devices_in(listing.handles.view()) {
        let owner: Host<usize> = device.info(named!(CL_DEVICE_PLATFORM))?;
        t.expect_pointer("the platform of a listed device", owner.view(), &t.device.platform()?)?;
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
    let default = devices_of(t, named!(CL_DEVICE_TYPE_DEFAULT))?;
    t.expect_equal("the number of default devices", &default.count, &[1])?;
    t.expect_subset("the default device", &default, &devices_of(t, named!(CL_DEVICE_TYPE_ALL))?)
}

/// Each device is listed under its own type, and under no other.
fn by_type(t: &Test<'_>) -> Result {
    let everyone = devices_in(devices_of(t, named!(CL_DEVICE_TYPE_ALL))?.handles.view());
    let types: Vec<cl_device_type> = everyone
        .iter()
        .map(|device| device.get(named!(CL_DEVICE_TYPE)))
        .collect::<cl::Result<_>>()?;
    let pair = named!(CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    for kind in DEVICE_TYPES.into_iter().chain([pair]) {
        let matching = everyone.iter().zip(&types).filter(|(_, own)| *own & kind.value != 0);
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

/// Room for one gets one, and the count of all.
fn short_list(t: &Test<'_>) -> Result {
    let (whole, mut call) = (devices_of(t, named!(CL_DEVICE_TYPE_ALL))?, Listed::valid(t)?);
    call.make()?;
    t.check_host_guards(&call.slots)?;
    t.expect_equal("the count, with room for one", &call.count, whole.count.values())?;
    t.expect_subset(
        "the one device",
        &Listing { handles: call.slots, count: Host::of(&[1]) },
        &whole,
    )
}

fn root(t: &Test<'_>) -> Result {
    let is_one = |when: &str| expect_count(t, t.device, named!(CL_DEVICE_REFERENCE_COUNT), when, 1);
    Retain(handle(t.device)).make()?;
    is_one("of a root device that was retained")?;
    Release(handle(t.device)).make()?;
    is_one("of a root device that was released")
}

struct Listed {
    platform: Handle,
    kind: Named<cl_device_type>,
    room: cl_uint,
    slots: Host<usize>,
    count: Host<cl_uint>,
    has_outputs: bool,
}

impl Call for Listed {
    const FUNCTION: &str = "clGetDeviceIDs";

    fn valid(t: &Test<'_>) -> Result<Self> {
        let (platform, kind) = (handle(&t.device.platform()?), named!(CL_DEVICE_TYPE_ALL));
        let (slots, count) = (Host::new(1), Host::new(1));
        Ok(Listed { platform, kind, room: 1, slots, count, has_outputs: true })
    }

    fn make(&mut self) -> cl::Result<()> {
        let (platform, kind, room) = (self.platform.clone(), self.kind, self.room);
        let (slots, count) = (self.slots.pointer(), self.count.pointer());
        // SAFETY: there is room for one device.
        unsafe {
            match self.has_outputs {
                true => call!(clGetDeviceIDs(platform, kind, room, slots, count)),
                false => call!(clGetDeviceIDs(platform, kind, room, Null, Null)),
            }
        }
    }

    fn expect_no_change(&self, t: &Test<'_>) -> Result {
        check::untouched(t, "the list of a refused call", self.slots.view())
    }
}

pub fn absent_type(t: &Test<'_>) -> Result<Named<cl_device_type>> {
    Ok(trace::paused(|| missing_type(t.device))?.expect("the case requires one"))
}

// What a null platform gets is left to the implementation.
const BAD_LISTINGS: &[Refusal<Listed>] = &[
    ("wrong_kind", &[], &[CL_INVALID_PLATFORM], |t, c| set(&mut c.platform, stranger(t)?)),
    ("no_type", &[], &[CL_INVALID_DEVICE_TYPE], |_, c| set(&mut c.kind, named!(0))),
    ("no_room", &[], &[CL_INVALID_VALUE], |_, c| set(&mut c.room, 0)),
    ("no_outputs", &[], &[CL_INVALID_VALUE], |_, c| set(&mut c.has_outputs, false)),
    ("absent_type", &[A_TYPE_MISSING], &[CL_DEVICE_NOT_FOUND], |t, c| {
        set(&mut c.kind, absent_type(t)?)
    }),
];

handle_call!(Retain, clRetainDevice, |t| handle(t.device));
handle_call!(Release, clReleaseDevice, |t| handle(t.device));

const BAD_RETAINS: &[Refusal<Retain>] = &[
    ("null_handle", &[], &[CL_INVALID_DEVICE], |_, c| set(&mut c.0, null())),
    ("wrong_kind", &[], &[CL_INVALID_DEVICE], |t, c| set(&mut c.0, stranger(t)?)),
];

const BAD_RELEASES: &[Refusal<Release>] = &[
    ("null_handle", &[], &[CL_INVALID_DEVICE], |_, c| set(&mut c.0, null())),
    ("wrong_kind", &[], &[CL_INVALID_DEVICE], |t, c| set(&mut c.0, stranger(t)?)),
];
