//! Platforms.

use std::collections::BTreeSet;

use fixtures::errors::{Call, ValidCall, change, row};
use fixtures::listing::{expect_among, list};
use fixtures::query::expect_untouched;
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, call, named, text_of, trace};
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

const LISTED: Rule = Rule {
    id: "platform.ids",
    text: "clGetPlatformIDs gives the same count and platforms however much room it has, and the \
           platform of each device is among them.",
    section: api("clGetPlatformIDs"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const HOLDS_COMMON: Rule = Rule {
    id: "platform.extensions.common",
    text: "CL_PLATFORM_EXTENSIONS holds each extension that all the platform's devices have.",
    section: api("CL_PLATFORM_EXTENSIONS"),
    binds: Binds::Since(2, 2),
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const HOLDS_ONLY_COMMON: Rule = Rule {
    id: "platform.extensions.only_common",
    text: "A device has each language extension that its platform lists.",
    section: api("CL_PLATFORM_EXTENSIONS"),
    binds: Binds::Before(2, 1),
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const NO_ADDRESS: Rule = Rule {
    id: "platform.unknown_function",
    text: "clGetExtensionFunctionAddressForPlatform gives NULL for a function that does not exist.",
    section: api(LOOKUP),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const LOOKUP: &str = "clGetExtensionFunctionAddressForPlatform";

/// How the names of the language extensions end. Other extensions may be the platform's alone.
const OF_LANGUAGE: [&str; 5] =
    ["_atomics", "_addressable_store", "_3d_image_writes", "_fp16", "_fp64"];

pub fn cases() -> Vec<Case> {
    let mut cases = vec![
        Case::new("platform.ids", LISTED, ids)
            .about("Lists the platforms with no room, with room to spare and with just enough.")
            .call("clGetPlatformIDs")
            .khronos("test_api:get_platform_ids"),
        Case::new("platform.extensions", HOLDS_COMMON, extensions)
            .about("Compares the platform's extensions with those of its devices.")
            .also([HOLDS_ONLY_COMMON])
            .call("clGetPlatformInfo")
            .khronos("test_api:platform_extensions"),
        Case::new("platform.unknown_function", NO_ADDRESS, unknown_function)
            .about("Looks up two functions that do not exist; one begins with a real name.")
            .call(LOOKUP),
    ];
    cases.extend(error_cases());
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

fn extensions(t: &Test<'_>) -> Result {
    let platform = t.device.platform()?;
    let listed: Host<u8> = platform.info_list(named!(CL_PLATFORM_EXTENSIONS))?;
    let mut common = extensions_of(t.device)?;
    for device in trace::paused(|| platform.devices(CL_DEVICE_TYPE_ALL))? {
        common = &common & &trace::paused(|| extensions_of(&device))?;
    }
    let what = "CL_PLATFORM_EXTENSIONS, which must hold what every device has";
    t.go_on(common.iter().try_for_each(|name| {
        if !text_of(listed.values()).split(' ').any(|word| word == name) {
            trace::resting_on(|| t.device.has_extension(name))?;
        }
        t.expect_word(what, listed.view(), name)
    }))?;

    let own: Host<u8> = t.device.info_list(named!(CL_DEVICE_EXTENSIONS))?;
    let is_of_language = |name: &&str| {
        name.starts_with("cl_khr_") && OF_LANGUAGE.iter().any(|end| name.ends_with(end))
    };
    let what = "the device's extensions, beside its platform's";
    text_of(listed.values()).split(' ').filter(is_of_language).try_for_each(|name| {
        t.under(&HOLDS_ONLY_COMMON, || t.expect_word(what, own.view(), name))
    })?;
    // Both lists may be empty.
    t.checked(1);
    Ok(())
}

fn unknown_function(t: &Test<'_>) -> Result {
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

struct GetPlatformIds {
    num_entries: cl_uint,
    platforms: Pointer,
    room: Host<usize>,
}

impl Call for GetPlatformIds {
    fn make(&mut self) -> cl::Result<()> {
        // SAFETY: the list is null or has room for one platform.
        unsafe { call!(clGetPlatformIDs(self.num_entries, self.platforms.cast_mut(), Null)) }
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        t.under(&STATE_UNCHANGED, || {
            expect_untouched(t, "the list of platforms after the refusal", self.room.view())
        })
    }
}

type Row = fixtures::errors::Row<GetPlatformIds>;

#[rustfmt::skip]
fn error_cases() -> impl Iterator<Item = Case> {
    let valid = ValidCall::new("clGetPlatformIDs", |_| {
        let room: Host<usize> = Host::new(1);
        Ok(GetPlatformIds { num_entries: 1, platforms: room.address(0), room })
    });
    let rows = [
        Row { name: "no_room", when: "num_entries is 0 and platforms is not NULL",
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut GetPlatformIds| call.num_entries = 0), ..row() },
        Row { name: "no_outputs", when: "platforms and num_platforms are both NULL",
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut GetPlatformIds| call.platforms = Pointer::null()),
              ..row() },
    ];
    let cases = valid.cases("platform.ids_error", rows).into_iter();
    cases.map(|case| case.khronos("test_api:negative_get_platform_ids"))
}
