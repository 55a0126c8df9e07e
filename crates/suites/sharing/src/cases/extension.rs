//! An advertised extension has all its functions, and the platform advertises it when it must.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Host, Info, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::{claim, requirements};
use crate::adapter::{functions, sharing_adapters};
use crate::api::{APIS, Api, Extension, Interface};
use crate::rule::{RuleOfEach, rule_of_each};

/// More room than is asked for, so that a reproducer also fits the string of a mended driver.
const SPARE_BYTES: usize = 4096;

const ENTRY_POINTS: RuleOfEach = rule_of_each!(|_| Rule {
    id: "extension.entry_points",
    text: "The platform gives an address for every function of an extension that a device lists.",
    section: api("clGetExtensionFunctionAddressForPlatform"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
});

/// Of the Khronos tests, only that of Direct3D 11 reads the platform's list.
const fn khronos_of(extension: &Extension) -> Khronos {
    if matches!(extension.group.as_bytes(), b"d3d11") { Khronos::Only } else { Khronos::Not }
}

const LISTED: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "extension.platform_lists_it",
    text: "A platform lists an extension that all of its devices have.",
    section: api("CL_PLATFORM_EXTENSIONS"),
    binds: Binds::Since(2, 2),
    harm: Harm::Detail,
    khronos: khronos_of(extension),
});

const NOT_LISTED: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "extension.platform_omits_it",
    text: "A platform does not list an extension that one of its devices lacks.",
    section: api("CL_PLATFORM_EXTENSIONS"),
    binds: Binds::Before(2, 1),
    harm: Harm::Detail,
    khronos: khronos_of(extension),
});

const ENUMERATION: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "extension.enumeration",
    text: "For any adapter, the driver lists the devices that can share with it, or says that none can.",
    section: api(extension.get_devices),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
});

pub fn cases(api: Api) -> Vec<Case> {
    // DX9 has one extension for its three kinds of device.
    if matches!(api.interface, Interface::D3d9Ex | Interface::Dxva) {
        return Vec::new();
    }
    let name = |leaf: &str| format!("{}.extension.{leaf}", api.extension.group);
    let cases = [
        Case::new(name("entry_points"), ENTRY_POINTS.of(api), move |t| entry_points(t, api))
            .about("Looks up every function of the extension."),
        Case::new(name("platform_string"), LISTED.of(api), move |t| platform_string(t, api))
            .about("Compares the platform's list of extensions with those of its devices.")
            .also([NOT_LISTED.of(api)]),
        Case::new(name("has_adapter"), ENUMERATION.of(api), move |t| has_adapter(t, api))
            .about("Looks for an adapter that the device shares with, and warns if there is none."),
    ];
    let test = if api.is_dx9() { "get_device_ids" } else { "enumeration" };
    let complete = |case: Case| case.family("sharing.extension").requires(requirements(api));
    cases.map(|case| claim(complete(case), api, test)).into()
}

fn entry_points(t: &Test<'_>, api: Api) -> Result {
    functions(t, api)?;
    // Beside those that create objects: enumeration, acquire and release.
    t.checked(api.extension.create.len() as u64 + 3);
    Ok(())
}

/// Without this, a driver that shares with nothing would only skip. A compute-only card may.
fn has_adapter(t: &Test<'_>, api: Api) -> Result {
    let name = api.extension.name;
    t.checked(1);
    for kind in APIS.into_iter().filter(|kind| kind.extension.name == name) {
        match sharing_adapters(t, kind, |_| Ok(())) {
            Err(Stop::Skip(_)) => {}
            found => return found,
        }
    }
    Err(Stop::Warn(format!(
        "the device has {name} but shares with no adapter here, so sharing is untested"
    )))
}

fn platform_string(t: &Test<'_>, api: Api) -> Result {
    let (platform, name) = (t.device.platform()?, api.extension.name);
    let all_have_it = trace::paused(|| -> Result<bool> {
        let devices = platform.devices(CL_DEVICE_TYPE_ALL)?;
        devices.iter().try_fold(true, |all, device| Ok(all && device.has_extension(name)?))
    })?;
    let query = named!(CL_PLATFORM_EXTENSIONS);
    if !all_have_it {
        t.checked(1);
        if platform.text(query)?.split(' ').any(|listed| listed == name) {
            let message = format!("the platform lists {name}, which one of its devices lacks");
            t.broke(&NOT_LISTED.of(api), message);
        }
        return Ok(());
    }
    let (mut text, room) = Host::<u8>::of_size(&platform.info_size(query)?, SPARE_BYTES);
    // SAFETY: the block has this size.
    unsafe { platform.raw_info(query, room, text.pointer(), Null) }?;
    t.expect_word("CL_PLATFORM_EXTENSIONS, when every device has the extension", text.view(), name)
}
