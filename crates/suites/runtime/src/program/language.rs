//! Versions of OpenCL C: those that a device must have, and what `-cl-std` does with each.

use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, NdRange, Version, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result};

use super::features::expect_defined;
use super::needs::{optional, version};
use super::site::probe;
use super::{Declare, OPTIONS, Site, case, row};

const ENTRY: usize = size_of::<cl_name_version>();
const DEVICE_QUERIES: &str = "API 4.2";
const LISTS_VERSION: &str = include_str!("language.c");

/// Those that `-cl-std` can name.
const STANDARDS: [(Version, Requirement); 5] = [
    (Version(1, 1), optional!("OpenCL C 1.1", |device, api| has(device, api, Version(1, 1)))),
    (Version(1, 2), optional!("OpenCL C 1.2", |device, api| has(device, api, Version(1, 2)))),
    (Version(2, 0), optional!("OpenCL C 2.0", |device, api| has(device, api, Version(2, 0)))),
    (Version(3, 0), optional!("OpenCL C 3.0", |device, api| has(device, api, Version(3, 0)))),
    (Version(3, 1), optional!("OpenCL C 3.1", |device, api| has(device, api, Version(3, 1)))),
];

const LACKS_A_STANDARD: Requirement =
    optional!("the limitation under test, since it has every OpenCL C", |device, api| {
        STANDARDS
            .iter()
            .try_fold(false, |lacks, (language, _)| Ok(lacks || !has(device, api, *language)?))
    });

const CLAIMS_2_0: Requirement = optional!("full compatibility with OpenCL C 2.0", |device, _| {
    Ok(compatible(device)? >= Some(Version(2, 0)))
});

pub fn cases() -> Vec<Case> {
    let standard = |(language, needs): (Version, Requirement)| {
        let name = format!("{}_{}", language.0, language.1);
        row("language", &name, OPTIONS, move |s| select(s, &option(language), language))
            .requires([needs])
    };
    let others = [
        row("language", "default", OPTIONS, |s| select(s, "", Version(1, 2))),
        case("language_absent", OPTIONS, absent).requires([LACKS_A_STANDARD]),
        case("language_compatible", DEVICE_QUERIES, least_compatible),
        case("language_list", DEVICE_QUERIES, list).requires([version(3, 0)]),
        case("language_2_0_features", DEVICE_QUERIES, features_of_2_0)
            .requires([version(3, 0), CLAIMS_2_0]),
    ];
    let all = STANDARDS.map(standard).into_iter().chain(others);
    all.map(|case| case.claiming("opencl_c_versions")).collect()
}

fn option(language: Version) -> String {
    format!("-cl-std=CL{language}")
}

fn number(Version(major, minor): Version) -> u32 {
    100 * major + 10 * minor
}

/// What `CL_DEVICE_OPENCL_C_VERSION` says.
fn compatible(device: &Device) -> cl::Result<Option<Version>> {
    let text = device.text(named!(CL_DEVICE_OPENCL_C_VERSION))?;
    Ok(Version::parse(&text.replacen("OpenCL C ", "OpenCL ", 1)))
}

fn versions_in(list: &Host<u8>) -> Vec<Version> {
    let version = |entry: &[u8]| {
        let packed: cl_version = bytemuck::pod_read_unaligned(&entry[..size_of::<cl_version>()]);
        Version(packed >> 22, packed >> 12 & 0x3ff)
    };
    list.values().chunks_exact(ENTRY).map(version).collect()
}

/// Whether a version is advertised or mandatory.
fn has(device: &Device, api: Version, language: Version) -> cl::Result<bool> {
    let is_mandatory = language <= api && (language != Version(2, 0) || api < Version(3, 0));
    if is_mandatory || compatible(device)? >= Some(language) {
        return Ok(true);
    }
    if api < Version(3, 0) {
        return Ok(false);
    }
    let query = named!(CL_DEVICE_OPENCL_C_ALL_VERSIONS);
    let is_listed = versions_in(&device.info_list(query)?).contains(&language);
    trace::fact(|| trace::Fact {
        what: query.name.into(),
        helpers: LISTS_VERSION,
        condition: format!("{} == {}", spell_listed(language), u8::from(is_listed)),
    });
    Ok(is_listed)
}

fn spell_listed(Version(major, minor): Version) -> String {
    format!("lists_version({major}, {minor})")
}

fn select(s: &Site<'_>, options: &str, language: Version) -> Result {
    let known = [Version(1, 0)].into_iter().chain(STANDARDS.map(|(version, _)| version));
    let mut macros: Vec<(String, u32)> = known
        .filter(|version| *version <= language)
        .map(|version| (format!("CL_VERSION_{}_{}", version.0, version.1), number(version)))
        .collect();
    if language >= Version(1, 2) {
        macros.push(("__OPENCL_C_VERSION__".into(), number(language)));
    }
    let (names, expected): (Vec<String>, Vec<u32>) = macros.into_iter().unzip();
    let stores: String = names.iter().flat_map(|name| ["    *out++ = ", name, ";\n"]).collect();
    let program =
        s.built(&format!("kernel void probe(global uint *out) {{\n{stores}}}\n"), options)?;
    let found = s.run(&program.kernel(c"probe")?, &NdRange::of(&[1]), expected.len())?;
    s.t.expect_equal(format_args!("{} under {options:?}", names.join(", ")), &found, &expected)
}

fn absent(s: &Site<'_>) -> Result {
    s.expect_probe("a build for OpenCL C 1.2", &s.built(&probe(3), &option(Version(1, 2)))?, 3)?;
    for (language, needs) in STANDARDS {
        if !s.t.has(needs)? {
            s.t.variant(language, || {
                s.t.rests_on(needs)?;
                let program = s.source(&probe(3))?;
                let call = s.call(&program, &option(language));
                let what = format!("{}, which the device does not list", option(language));
                let codes = [CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS];
                s.t.expect_error(what, &codes, || call.build())
            })?;
        }
    }
    Ok(())
}

fn least_compatible(s: &Site<'_>) -> Result {
    const START: &[u8] = b"OpenCL C ";
    let (text, _) = s.string(s.device, named!(CL_DEVICE_OPENCL_C_VERSION))?;
    s.t.expect_equal("the start of the version", text.view().slice(0..START.len()), START)?;
    let digit = |at: usize| text.view().slice(START.len() + at..START.len() + at + 1);
    let least_major = if s.t.version.0 == 2 { b'2' } else { b'1' };
    s.t.expect("the major version's digit", digit(0), Allowed::between(least_major, b'9'))?;
    digit(0).rest_on("the major version");
    let least_minor = if digit(0).values() == b"1" { b'2' } else { b'0' };
    s.t.expect("the minor version's digit", digit(2), Allowed::between(least_minor, b'9'))
}

fn list(s: &Site<'_>) -> Result {
    const NAME: &[u8] = b"OpenCL C\0";
    let list: Host<u8> = s.device.info_list(named!(CL_DEVICE_OPENCL_C_ALL_VERSIONS))?;
    let listed = versions_in(&list);
    for start in (0..listed.len()).map(|entry| entry * ENTRY + size_of::<cl_version>()) {
        s.t.expect_equal("a language's name", list.view().slice(start..start + NAME.len()), NAME)?;
    }
    for language in [Version(1, 0)].into_iter().chain(STANDARDS.map(|(version, _)| version)) {
        if has(s.device, s.t.version, language)? {
            s.expect_that(
                format!("CL_DEVICE_OPENCL_C_ALL_VERSIONS must hold {language}"),
                listed.contains(&language),
                LISTS_VERSION,
                spell_listed(language),
            )?;
        }
    }
    Ok(())
}

/// Only a device with every feature of 2.0 may call itself compatible with it.
fn features_of_2_0(s: &Site<'_>) -> Result {
    let mut features = vec![
        "atomic_order_acq_rel",
        "atomic_order_seq_cst",
        "atomic_scope_device",
        "atomic_scope_all_devices",
        "device_enqueue",
        "generic_address_space",
        "pipes",
        "program_scope_global_variables",
        "work_group_collective_functions",
    ];
    if s.t.has(Requirement::Images)? {
        features.extend(["3d_image_writes", "read_write_images"]);
    }
    let names: Vec<String> = features.iter().map(|name| format!("__opencl_c_{name}")).collect();
    expect_defined(s, "with OpenCL C 2.0 as the compatible version", &names)
}
