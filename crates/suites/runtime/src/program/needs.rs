//! Optional features that have to do with programs.

use harness::cl::arg::Properties;
use harness::cl::sys::*;
use harness::cl::{self, Context, Device, Info, Program, Version, call, named};
use harness::{Callbacks, Requirement};

macro_rules! optional {
    ($name:literal, $is_there:expr) => {
        harness::Requirement::Feature(&harness::Feature { name: $name, is_there: $is_there })
    };
}
pub(super) use optional;

pub const LINKER: Requirement = optional!("a linker", |device, _| has_linker(device));
pub const IL: Requirement = optional!("SPIR-V 1.0", |device, version| {
    Ok(il_versions(device, version)?.split_whitespace().any(|name| name == "SPIR-V_1.0"))
});
pub const BUILT_IN_KERNELS: Requirement =
    optional!("built-in kernels", |device, _| Ok(!built_in_names(device)?.is_empty()));
pub const RELEASE_CALLBACKS: Requirement =
    optional!("program release callbacks", has_release_callbacks);

pub const NO_COMPILER: Requirement =
    optional!("the limitation under test, since it has a compiler", |device, _| {
        Ok(!Requirement::Compiler.is_met_by(device)?)
    });
pub const NO_LINKER: Requirement = optional!(
    "the limitation under test, since it has a linker",
    |device, _| Ok(!has_linker(device)?)
);
pub const NO_IL: Requirement = optional!(
    "the limitation under test (OpenCL 3.0 with no intermediate language)",
    |device, version| {
        Ok(version >= Version(3, 0) && il_versions(device, version)?.trim().is_empty())
    }
);
pub const NO_RELEASE_CALLBACKS: Requirement = optional!(
    "the limitation under test (OpenCL 3.0 with no release callbacks)",
    |device, version| { Ok(version >= Version(3, 0) && !has_release_callbacks(device, version)?) }
);

pub const fn version(major: u32, minor: u32) -> Requirement {
    Requirement::Version(Version(major, minor))
}

pub fn has_linker(device: &Device) -> cl::Result<bool> {
    Ok(device.get::<cl_bool>(named!(CL_DEVICE_LINKER_AVAILABLE))? != CL_FALSE)
}

pub fn built_in_names(device: &Device) -> cl::Result<Vec<String>> {
    let listed = device.text(named!(CL_DEVICE_BUILT_IN_KERNELS))?;
    Ok(listed.split(';').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect())
}

fn il_versions(device: &Device, version: Version) -> cl::Result<String> {
    if version < Version(2, 1) {
        Ok(String::new())
    } else {
        device.text(named!(CL_DEVICE_IL_VERSION))
    }
}

/// Only 2.2 requires them. Later versions have no query, so the call itself must tell.
fn has_release_callbacks(device: &Device, version: Version) -> cl::Result<bool> {
    if version < Version(3, 0) {
        return Ok(version == Version(2, 2));
    }
    let context = Context::new(device, &Properties::default())?;
    let program = Program::from_source(&context, c"kernel void probe(global int *out) {}")?;
    let listener = Callbacks::default().listener(0, None);
    // SAFETY: the listener is never freed.
    Ok(unsafe { call!(clSetProgramReleaseCallback(&program, Callbacks::on_object(), listener)) }
        .is_ok())
}
