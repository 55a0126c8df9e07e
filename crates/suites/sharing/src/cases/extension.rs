//! An advertised extension has all its functions, and the platform advertises it when it must.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Host, Info, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Stop, Test};

use super::{claim, data_tests, requirements};
use crate::adapter::functions;
use crate::api::{APIS, Api, Extension, Interface};
use crate::choice::listed_adapters;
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
    let lookups =
        Case::new(name("entry_points"), ENTRY_POINTS.of(api), move |t| entry_points(t, api))
            .about("Looks up every function of the extension.")
            .requires(requirements(api));
    // Khronos's executables run no test without them all.
    let others: &[&str] = if api.is_dx9() { &[] } else { &["create_context", "misc"] };
    let cases = [
        data_tests(api).iter().chain(others).fold(lookups, |case, test| claim(case, api, test)),
        Case::new(name("platform_string"), LISTED.of(api), move |t| platform_string(t, api))
            .about("Compares the platform's list of extensions with those of its devices.")
            .also([NOT_LISTED.of(api)])
            .requires([Requirement::Windows]),
        Case::new(name("has_adapter"), ENUMERATION.of(api), move |t| has_adapter(t, api))
            .about("Looks for an adapter that the device shares with, and warns if there is none.")
            .requires(requirements(api)),
    ];
    let test = if api.is_dx9() { "get_device_ids" } else { "enumeration" };
    cases.map(|case| claim(case.family("sharing.extension"), api, test)).into()
}

/// Khronos's extension, and NVIDIA's form of it.
fn each_form(api: Api) -> impl Iterator<Item = Api> {
    [api].into_iter().chain(api.of_nv())
}

fn entry_points(t: &Test<'_>, api: Api) -> Result {
    t.uses_extension(api.on_device(t)?.extension.name);
    for api in each_form(api) {
        if t.has(Requirement::Extension(api.extension.name))? {
            functions(t, api)?;
            t.checked(api.extension.functions().count() as u64);
        }
    }
    Ok(())
}

/// Without this, a driver that shares with nothing would only skip. A compute-only card may.
fn has_adapter(t: &Test<'_>, api: Api) -> Result {
    let name = api.on_device(t)?.extension.name;
    t.checked(1);
    for kind in APIS.into_iter().filter(|kind| kind.extension.name == api.extension.name) {
        match listed_adapters(t, kind, |_| Ok(())) {
            Err(Stop::Skip(_)) => {}
            found => return found,
        }
    }
    let place = t.wanted_adapter().map_or("here".into(), |it| format!("of --adapter {it}"));
    Err(Stop::Warn(format!(
        "the device has {name} but shares with no adapter {place}, so sharing is untested"
    )))
}

/// It is for a device that lacks the extension too, if its platform lists it.
fn platform_string(t: &Test<'_>, api: Api) -> Result {
    let listed =
        trace::unless_at_fault(|| t.device.platform()?.text(named!(CL_PLATFORM_EXTENSIONS)))?;
    let mut has_run = false;
    for form in each_form(api) {
        let name = form.extension.name;
        let is_listed = listed.split(' ').any(|listed| listed == name);
        if is_listed || t.has(Requirement::Extension(name))? {
            t.go_on(agrees_with_devices(t, form, is_listed))?;
            has_run = true;
        }
    }
    if has_run { Ok(()) } else { Err(Stop::Skip(format!("the device lacks {}", api.requirement))) }
}

fn agrees_with_devices(t: &Test<'_>, api: Api, is_listed: bool) -> Result {
    let (platform, name) = (t.device.platform()?, api.extension.name);
    let all_have_it = trace::paused(|| -> Result<bool> {
        let devices = platform.devices(CL_DEVICE_TYPE_ALL)?;
        devices.iter().try_fold(true, |all, device| Ok(all && device.has_extension(name)?))
    })?;
    let query = named!(CL_PLATFORM_EXTENSIONS);
    if !all_have_it {
        t.checked(1);
        if is_listed {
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
