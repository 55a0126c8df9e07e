//! Platforms.

use std::collections::BTreeSet;

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, Version, call, named, trace};
use harness::{Case, Result, Test};

use crate::device::check::{text_of, untouched};
use crate::device::ids::{expect_among, list};
use crate::device::refusal::{Call, Refusal, refusals, set};

const SPEC: &str = "API 4.1";

/// Khronos's tests want each device to have these if its platform lists them.
const OF_KERNELS: [&str; 5] =
    ["_atomics", "_addressable_store", "_3d_image_writes", "_fp16", "_fp64"];

pub fn cases() -> Vec<Case> {
    let mut cases = vec![
        Case::new("platform.ids", SPEC, ids).khronos("test_api:get_platform_ids"),
        Case::new("platform.extensions", SPEC, extensions).khronos("test_api:platform_extensions"),
        Case::new("platform.unknown_function", "API 4.5", unknown_function),
    ];
    cases.extend(refusals("platform.ids_error", SPEC, "negative_get_platform_ids", REFUSALS));
    cases
}

fn ids(t: &Test<'_>) -> Result {
    // SAFETY: `list` makes room for what it asks for.
    let all = list(t, |room, slots, count| unsafe { call!(clGetPlatformIDs(room, slots, count)) })?;
    expect_among(t, "clGetPlatformIDs", &t.device.platform()?, &all)
}

fn extensions_of(device: &Device) -> cl::Result<BTreeSet<String>> {
    Ok(device.text(named!(CL_DEVICE_EXTENSIONS))?.split_whitespace().map(Into::into).collect())
}

/// Before 3.0 the list holds only what every device has; from then on, at least that.
fn extensions(t: &Test<'_>) -> Result {
    let platform = t.device.platform()?;
    let listed: Host<u8> = platform.info_list(named!(CL_PLATFORM_EXTENSIONS))?;
    let mut common = extensions_of(t.device)?;
    for name in text_of(listed.values()).split(' ') {
        if !name.starts_with("cl_khr_") || !OF_KERNELS.iter().any(|end| name.ends_with(end)) {
            continue;
        }
        if t.version < Version(3, 0) {
            let own: Host<u8> = t.device.info_list(named!(CL_DEVICE_EXTENSIONS))?;
            t.expect_word("the device's extensions, beside its platform's", own.view(), name)?;
        } else if !common.contains(name) {
            t.warn(format!("the platform lists {name}, and the device does not"));
        }
    }
    t.checked(1);
    if t.version < Version(3, 0) {
        return Ok(());
    }
    for device in trace::paused(|| platform.devices(CL_DEVICE_TYPE_ALL))? {
        common = &common & &trace::paused(|| extensions_of(&device))?;
    }
    for name in common {
        let what = "CL_PLATFORM_EXTENSIONS, which must hold what every device has";
        t.expect_word(what, listed.view(), &name)?;
    }
    Ok(())
}

fn unknown_function(t: &Test<'_>) -> Result {
    const LOOKUP: &str = "clGetExtensionFunctionAddressForPlatform";
    let lookup =
        cl::table().clGetExtensionFunctionAddressForPlatform.ok_or(cl::Error::Missing(LOOKUP))?;
    for name in [c"clNoSuchFunctionKHR", c"clIcdGetPlatformIDsKHRx"] {
        trace::statement(|| format!("{LOOKUP}(platform, {name:?});"));
        // SAFETY: the platform is valid, and the name is NUL-terminated.
        let address = unsafe { lookup(t.device.platform()?.as_ref().raw, name.as_ptr()) };
        let condition = || format!("!{LOOKUP}(platform, {name:?})");
        t.expect_that(format!("{LOOKUP} must not find {name:?}"), address.is_null(), condition)?;
    }
    Ok(())
}

struct Listed {
    room: cl_uint,
    slots: Option<Host<usize>>,
}

impl Call for Listed {
    const FUNCTION: &str = "clGetPlatformIDs";

    fn valid(_: &Test<'_>) -> Result<Self> {
        Ok(Listed { room: 1, slots: Some(Host::new(1)) })
    }

    fn make(&mut self) -> cl::Result<()> {
        // SAFETY: there is room for one platform.
        unsafe {
            match &mut self.slots {
                Some(slots) => call!(clGetPlatformIDs(self.room, slots.pointer(), Null)),
                None => call!(clGetPlatformIDs(self.room, Null, Null)),
            }
        }
    }

    fn expect_no_change(&self, t: &Test<'_>) -> Result {
        self.slots.iter().try_for_each(|slots| untouched(t, "a refused list", slots.view()))
    }
}

const REFUSALS: &[Refusal<Listed>] = &[
    ("no_room", &[], &[CL_INVALID_VALUE], |_, c| set(&mut c.room, 0)),
    ("no_outputs", &[], &[CL_INVALID_VALUE], |_, c| set(&mut c.slots, None)),
];
