//! Versions of OpenCL C: those that a device must have, and what `-cl-std` does with each.

use fixtures::features::V3_0;
use fixtures::query::{Answer, expect_feature_listed};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, Version, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result};

use super::feature_macros::expect_defined;
use super::toolchain::{probe, stored_by};
use super::{Toolchain, case, family_case};

const SELECTS: Rule = Rule {
    id: "program.language.selected",
    text: "-cl-std selects each OpenCL C that the device must have or lists, and the macros for \
           versions show it.",
    section: api("opencl-c-version"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const DEFAULT: Rule = Rule {
    id: "program.language.default",
    text: "Without -cl-std, the language is the highest OpenCL C 1.x that the device has.",
    khronos: Khronos::Not,
    ..SELECTS
};

const ABSENT: Rule = Rule {
    id: "program.language.absent",
    text: "A build fails if -cl-std names an OpenCL C that the device does not list.",
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
    ..SELECTS
};

const COMPATIBLE: Rule = Rule {
    id: "program.language.compatible",
    text: "CL_DEVICE_OPENCL_C_VERSION names at least OpenCL C 1.2, or 2.0 on a 2.x device.",
    section: api("CL_DEVICE_OPENCL_C_VERSION"),
    ..SELECTS
};

const ALL_OF_2_0: Rule = Rule {
    id: "program.language.all_of_2_0",
    text: "CL_DEVICE_OPENCL_C_VERSION names 2.0 or later only if the compiler has every feature \
           that OpenCL C 2.0 requires.",
    ..COMPATIBLE
};

const LISTED: Rule = Rule {
    id: "program.language.list",
    text: "CL_DEVICE_OPENCL_C_ALL_VERSIONS holds each required version and the compatible one, all \
           under the name \"OpenCL C\".",
    section: api("CL_DEVICE_OPENCL_C_ALL_VERSIONS"),
    ..SELECTS
};

const LISTS_VERSION: &str = include_str!("language.c");

fixtures::features! {
    C_1_1 "OpenCL C 1.1" |device, api| has(device, api, Version(1, 1));
    C_1_2 "OpenCL C 1.2" |device, api| has(device, api, Version(1, 2));
    C_2_0 "OpenCL C 2.0" |device, api| has(device, api, Version(2, 0));
    C_3_0 "OpenCL C 3.0" |device, api| has(device, api, Version(3, 0));
    C_3_1 "OpenCL C 3.1" |device, api| has(device, api, Version(3, 1));
    LACKS_A_STANDARD OnlyFor "a compiler that lacks some version of OpenCL C"
        |device, api| STANDARDS
        .iter()
        .try_fold(false, |lacks, (language, _)| Ok(lacks || !has(device, api, *language)?));
    CLAIMS_2_0 "full compatibility with OpenCL C 2.0"
        |device, _| Ok(compatible(device)? >= Some(Version(2, 0)));
}

/// Those that `-cl-std` can name.
const STANDARDS: [(Version, Requirement); 5] = [
    (Version(1, 1), C_1_1),
    (Version(1, 2), C_1_2),
    (Version(2, 0), C_2_0),
    (Version(3, 0), C_3_0),
    (Version(3, 1), C_3_1),
];

pub fn cases() -> Vec<Case> {
    let standard = |(language, requirement): (Version, Requirement)| {
        let name = format!("{}_{}", language.0, language.1);
        family_case("language", &name, SELECTS, move |tc| select(tc, &option(language), language))
            .about(format!("Builds with {}, and reads the macros for versions.", option(language)))
            .requires([requirement])
    };
    let others = [
        family_case("language", "default", DEFAULT, |tc| select(tc, "", Version(1, 2)))
            .about("Builds without -cl-std, and reads the macros for versions."),
        case("language_absent", ABSENT, absent)
            .about("Builds with -cl-std for each OpenCL C that the device does not list.")
            .also([SELECTS])
            .requires([LACKS_A_STANDARD]),
        case("language_compatible", COMPATIBLE, least_compatible)
            .about("Reads the version in CL_DEVICE_OPENCL_C_VERSION."),
        case("language_list", LISTED, list)
            .about("Looks for each required version in CL_DEVICE_OPENCL_C_ALL_VERSIONS.")
            .also([SELECTS])
            .requires([V3_0]),
        case("language_2_0_features", ALL_OF_2_0, features_of_2_0)
            .about("Tests the macro of each feature of OpenCL C 2.0, on a device that claims it.")
            .requires([V3_0, CLAIMS_2_0]),
    ];
    let all = STANDARDS.map(standard).into_iter().chain(others);
    all.map(|case| case.khronos("test_compiler:opencl_c_versions")).collect()
}

fn option(language: Version) -> String {
    format!("-cl-std=CL{language}")
}

/// What a macro for this version may be.
fn number(version: Version) -> Allowed<u32> {
    let usual = Allowed::exactly(100 * version.0 + 10 * version.1);
    // Revision 3.1.1 of the specification gives 301, which was corrected after it.
    if version == Version(3, 1) { usual.or(Allowed::exactly(301)) } else { usual }
}

/// What `CL_DEVICE_OPENCL_C_VERSION` says.
fn compatible(device: &Device) -> cl::Result<Option<Version>> {
    let text = device.text(named!(CL_DEVICE_OPENCL_C_VERSION))?;
    Ok(Version::parse(&text.replacen("OpenCL C ", "OpenCL ", 1)))
}

fn versions_in(list: &Host<u8>) -> Vec<Version> {
    let version = |(_, packed)| Version(version_major(packed), version_minor(packed));
    cl::versioned_names(list.values()).into_iter().map(version).collect()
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

fn select(tc: &Toolchain<'_>, options: &str, language: Version) -> Result {
    let known = [Version(1, 0)].into_iter().chain(STANDARDS.map(|(version, _)| version));
    let mut macros: Vec<(String, Version)> = known
        .filter(|version| *version <= language)
        .map(|version| (format!("CL_VERSION_{}_{}", version.0, version.1), version))
        .collect();
    if language >= Version(1, 2) {
        macros.push(("__OPENCL_C_VERSION__".into(), language));
    }
    let stores: String =
        macros.iter().flat_map(|(name, _)| ["    *out++ = ", name, ";\n"]).collect();
    let program =
        tc.built(&format!("kernel void probe(global uint *out) {{\n{stores}}}\n"), options)?;
    tc.t.expect_each(
        format_args!("the version macros in a build with the options {options:?}"),
        &stored_by(tc.t, &program.kernel(c"probe")?, macros.len())?,
        |index| Some(number(macros[index].1)),
        |index| macros[index].0.clone(),
    )
}

fn absent(tc: &Toolchain<'_>) -> Result {
    let valid = tc.built(&probe(3), &option(Version(1, 2)))?;
    tc.check(&SELECTS, || tc.expect_probe("a build for OpenCL C 1.2", &valid, 3))?;
    for (language, requirement) in STANDARDS {
        if !tc.t.has(requirement)? {
            tc.t.variant(language, || {
                tc.t.rests_on(requirement)?;
                let program = tc.source(&probe(3))?;
                let call = tc.arguments(&program, &option(language));
                let what = format!("{}, which the device does not list", option(language));
                let codes = [CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS];
                tc.t.expect_error(what, &codes, || call.build())
            })?;
        }
    }
    Ok(())
}

fn least_compatible(tc: &Toolchain<'_>) -> Result {
    const START: &[u8] = b"OpenCL C ";
    let answer = Answer::ask(tc.t, &tc.device, named!(CL_DEVICE_OPENCL_C_VERSION))?;
    answer.is_string()?;
    let text = answer.view::<u8>();
    let is_long_enough = text.values().len() > START.len() + 3;
    answer.must(format!("hold a version, but is {:?}", answer.text()), is_long_enough)?;
    let of = |part: &str| format!("{part} of CL_DEVICE_OPENCL_C_VERSION, {:?}", answer.text());
    tc.t.expect_equal(
        of("the bytes of \"OpenCL C \" at the start"),
        text.slice(0..START.len()),
        START,
    )?;
    let digit = |at: usize| text.slice(START.len() + at..START.len() + at + 1);
    let least_major = if tc.t.version.0 == 2 { b'2' } else { b'1' };
    tc.t.expect(
        of("the major version's character"),
        digit(0),
        Allowed::between(least_major, b'9'),
    )?;
    digit(0).rest_on("the major version");
    let least_minor = if digit(0).values() == b"1" { b'2' } else { b'0' };
    tc.t.expect(of("the minor version's character"), digit(2), Allowed::between(least_minor, b'9'))
}

fn list(tc: &Toolchain<'_>) -> Result {
    const NAME: &[u8] = b"OpenCL C\0";
    const ENTRY: usize = size_of::<cl_name_version>();
    let list: Host<u8> = tc.device.info_list(named!(CL_DEVICE_OPENCL_C_ALL_VERSIONS))?;
    let listed = versions_in(&list);
    for start in (0..listed.len()).map(|entry| entry * ENTRY + size_of::<cl_version>()) {
        tc.t.expect_equal(
            "the bytes of a name in CL_DEVICE_OPENCL_C_ALL_VERSIONS, which must be \"OpenCL C\"",
            list.view().slice(start..start + NAME.len()),
            NAME,
        )?;
    }
    for language in [Version(1, 0)].into_iter().chain(STANDARDS.map(|(version, _)| version)) {
        if has(&tc.device, tc.t.version, language)? {
            let complaint = format!("CL_DEVICE_OPENCL_C_ALL_VERSIONS must hold {language}");
            // A name may be followed by any bytes, so a reproducer searches for itself.
            tc.t.go_on(tc.t.expect_that(complaint, listed.contains(&language), || {
                trace::declaration(LISTS_VERSION);
                spell_listed(language)
            }))?;
        }
    }
    // Each standard version has a case of its own, and no option names 1.0.
    let is_odd = |language: &Version| {
        *language != Version(1, 0) && STANDARDS.iter().all(|(known, _)| known != language)
    };
    listed.into_iter().filter(is_odd).try_for_each(|language| {
        let build = || tc.built(&probe(1), &option(language)).map(drop);
        tc.t.variant(language, || tc.t.must_accept(&SELECTS, build))
    })
}

/// Only a device with every feature of 2.0 may call itself compatible with it.
fn features_of_2_0(tc: &Toolchain<'_>) -> Result {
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
    if tc.t.has(Requirement::Images)? {
        features.extend(["3d_image_writes", "read_write_images"]);
    }
    let names: Vec<String> = features.iter().map(|name| format!("__opencl_c_{name}")).collect();
    names.iter().try_for_each(|name| tc.t.go_on(expect_feature_listed(tc.t, name, true)))?;
    expect_defined(tc, "with OpenCL C 2.0 as the compatible version", &names)
}
