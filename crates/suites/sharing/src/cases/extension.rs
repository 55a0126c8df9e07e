//! An advertised extension has all its functions, and the platform advertises it when it must.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Host, Info, named, trace};
use harness::{Case, Result, Stop, Test};

use super::{claim, requirements};
use crate::adapter::{functions, sharing_adapters};
use crate::api::{APIS, Api, Interface};

/// More room than is asked for, so that a reproducer also fits the string of a mended driver.
const SPARE_BYTES: usize = 4096;

type Body = fn(&Test<'_>, Api) -> Result;

const CASES: [(&str, &str, Body); 3] = [
    ("entry_points", "API 4.5", entry_points),
    ("platform_string", "API 4.1", platform_string),
    ("has_adapter", "API 4.2", has_adapter),
];

pub fn cases(api: Api) -> Vec<Case> {
    // DX9 has one extension for its three kinds of device.
    if matches!(api.interface, Interface::D3d9Ex | Interface::Dxva) {
        return Vec::new();
    }
    let of = |(name, spec, body): (&str, &'static str, Body)| {
        let name = format!("{}.extension.{name}", api.extension.group);
        let case = Case::new(name, spec, move |t| body(t, api)).family("sharing.extension");
        claim(
            case.requires(requirements(api)),
            api,
            if api.is_dx9() { "get_device_ids" } else { "enumeration" },
        )
    };
    CASES.map(of).into()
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
            t.warn(format!("the platform lists {name}, which one of its devices lacks"));
        }
        return Ok(());
    }
    let (mut text, room) = Host::<u8>::of_size(&platform.info_size(query)?, SPARE_BYTES);
    // SAFETY: the block has this size.
    unsafe { platform.raw_info(query, room, text.pointer(), Null) }?;
    t.expect_word("CL_PLATFORM_EXTENSIONS, when every device has the extension", text.view(), name)
}
