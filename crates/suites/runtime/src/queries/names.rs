//! What must hold of answers that are versions, and lists of names.

use fixtures::features::*;
use fixtures::query::Answer;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Version, named, text_of, versioned_names};
use harness::rules::prelude::*;
use harness::{Requirement, Result};

use super::value::Value::{self, Holds};

pub const NAMES_ONCE: Rule = Rule {
    id: "device.query.names_once",
    text: "A string of extensions, built-in kernels or ILs holds no name twice.",
    section: api("cl_khr_extended_versioning"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub const BARE_NAMES: Rule = Rule {
    id: "device.query.built_in_kernels.bare_names",
    text: "CL_DEVICE_BUILT_IN_KERNELS has no spaces beside its semicolons.",
    section: api("CL_DEVICE_BUILT_IN_KERNELS"),
    ..NAMES_ONCE
};

pub const NAMED_ANYWAY: Rule = Rule {
    id: "device.query.opencl_c_version.without_compiler",
    text: "CL_DEVICE_OPENCL_C_VERSION names a version even on a device without a compiler.",
    section: api("CL_DEVICE_OPENCL_C_VERSION"),
    ..NAMES_ONCE
};

pub const HAS_ITS_FEATURES: Rule = Rule {
    id: "device.query.opencl_c_version.features",
    text: "CL_DEVICE_OPENCL_C_VERSION is above 1.2 only with all the features of OpenCL C 2.0.",
    section: api("CL_DEVICE_OPENCL_C_VERSION"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// Earlier texts ask only for some version of SPIR-V.
pub const SPIRV_VERSIONS: Rule = Rule {
    id: "device.query.il_version.spirv_versions",
    text: "CL_DEVICE_IL_VERSION names SPIR-V 1.0 with OpenCL 2.1 or cl_khr_il_program, 1.0 to 1.2 \
           with OpenCL 2.2, and 1.0 to 1.4 with OpenCL 3.1.",
    section: api("CL_DEVICE_IL_VERSION"),
    binds: Binds::Since(3, 1),
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// The form comes from Khronos's conformance process.
pub const DATED: Rule = Rule {
    id: "device.query.latest_conformance_version_passed.form",
    text: "CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED has the form vYYYY-MM-DD-XX.",
    section: api("CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

fixtures::features! {
    pub VERSIONED "OpenCL 3.0 or cl_khr_extended_versioning"
        |d, v| Ok(v >= Version(3, 0) || d.has_extension("cl_khr_extended_versioning")?);
}

const API_VERSIONS: [Version; 6] =
    [Version(1, 2), Version(2, 0), Version(2, 1), Version(2, 2), Version(3, 0), Version(3, 1)];

fn number(digits: &str) -> Option<u32> {
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}

fn dotted(text: &str) -> Option<Version> {
    let (major, minor) = text.split_once('.')?;
    Some(Version(number(major)?, number(minor)?))
}

/// Reads "`prefix`major.minor anything". The last space is needed even before nothing.
fn version_after(prefix: &str, text: &str) -> Option<Version> {
    dotted(text.strip_prefix(prefix)?.split_once(' ')?.0)
}

fn unpacked(version: cl_version) -> Version {
    Version(version_major(version), version_minor(version))
}

/// The first version in a string, whatever its form.
fn version_in(text: &Host<u8>) -> Option<Version> {
    text_of(text.values()).split(' ').find_map(dotted)
}

fn sorted_names(text: &str, separator: char) -> Vec<String> {
    let names = text.split(separator).map(str::trim).filter(|name| !name.is_empty());
    let mut names: Vec<String> = names.map(Into::into).collect();
    names.sort();
    names
}

/// The first that is there twice, in a sorted list.
fn repeated(names: &[String]) -> Option<&String> {
    names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| &pair[0])
}

pub const PROFILE: Value = Holds("is FULL_PROFILE or EMBEDDED_PROFILE", |a| {
    let is_known = ["FULL_PROFILE", "EMBEDDED_PROFILE"].contains(&&a.text()[..]);
    a.must(format_args!("name a profile, but is {:?}", a.text()), is_known)
});

pub const API_VERSION: Value =
    Holds("is OpenCL, a known version no lower than the device's, and a space", |a| {
        let is_known = |found: Version| API_VERSIONS.contains(&found) || found > API_VERSIONS[5];
        let found = version_after("OpenCL ", &a.text()).filter(|found| is_known(*found));
        let complaint =
            format!("start \"OpenCL M.m \", from {} on, but is {:?}", a.t.version, a.text());
        a.must(complaint, found >= Some(a.t.version))
    });

pub fn numeric_version(a: &Answer<'_>, object: &impl Info, of: Named<cl_uint>) -> Result {
    let (text, found): (Host<u8>, Version) =
        (object.info_list(of)?, unpacked(a.number() as cl_version));
    let complaint = format!("agree with {:?}, but is {found}", text_of(text.values()));
    a.must_beside(complaint, version_in(&text) == Some(found), &[text.view()])
}

pub const LANGUAGE_VERSION: Value =
    Holds("names OpenCL C 1.2 or later, and in OpenCL 2.x at least 2.0", |a| {
        if a.text().is_empty() && a.t.has(NO_COMPILER)? {
            a.t.broke(&NAMED_ANYWAY, format_args!("{} is empty", a.name));
            return Ok(());
        }
        let least = if a.t.version.0 == 2 { Version(2, 0) } else { Version(1, 2) };
        let found = version_after("OpenCL C ", &a.text());
        let complaint = format!("start \"OpenCL C M.m \", from {least} on, but is {:?}", a.text());
        a.must(complaint, found >= Some(least))?;
        if found > Some(Version(1, 2)) {
            let collectives = Requirement::WorkGroupCollectives;
            for feature in [GENERIC_SPACE, GLOBAL_VARIABLES, PIPES, DEVICE_QUEUES, collectives] {
                let complaint =
                    format!("be 1.2 on a device without {feature}, but is {:?}", a.text());
                let has = a.t.has(feature)?;
                a.t.under(&HAS_ITS_FEATURES, || a.must(complaint, has))?;
            }
        }
        Ok(())
    });

pub const LANGUAGE_VERSIONS: Value = Holds(
    "lists OpenCL C 1.0, 1.1 and 1.2, each 3.x up to the device's version, and that of the string",
    |a| {
        let listed = versioned_names(a.view().values());
        for (name, _) in &listed {
            a.must(format_args!("name only \"OpenCL C\", not {name:?}"), name == "OpenCL C")?;
        }
        if a.t.has(NO_COMPILER)? {
            return Ok(());
        }
        let text: Host<u8> = a.t.device.info_list(named!(CL_DEVICE_OPENCL_C_VERSION))?;
        let least = [Version(1, 0), Version(1, 1), Version(1, 2), Version(3, 0), Version(3, 1)];
        for version in least.into_iter().filter(|own| *own <= a.t.version).chain(version_in(&text))
        {
            let is_listed = listed.iter().any(|(_, own)| unpacked(*own) == version);
            a.must_beside(format_args!("list OpenCL C {version}"), is_listed, &[text.view()])?;
        }
        Ok(())
    },
);

pub const LANGUAGE_FEATURES: Value = Holds("lists names that a macro can have", |a| {
    for (name, _) in versioned_names(a.view().values()) {
        let is_macro =
            !name.is_empty() && name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric());
        a.must(format_args!("list names of macros, not {name:?}"), is_macro)?;
    }
    Ok(())
});

pub const SHORT: &str = "holds only names that fit a cl_name_version, where that type exists";
pub const SHORT_NAMES: Value = Holds(SHORT, |a| short_names(a, ' '));

pub fn short_names(a: &Answer<'_>, separator: char) -> Result {
    if !a.t.has(VERSIONED)? {
        return Ok(());
    }
    let names = sorted_names(&a.text(), separator);
    if let Some(name) = repeated(&names) {
        a.t.broke(&NAMES_ONCE, format_args!("{} holds {name} twice", a.name));
    }
    if separator == ';' && a.text().contains(' ') {
        a.t.broke(&BARE_NAMES, format_args!("{} is {:?}", a.name, a.text()));
    }
    let long = names.iter().find(|name| name.len() >= CL_NAME_VERSION_MAX_NAME_SIZE);
    a.must(format_args!("hold no name as long as {long:?}"), long.is_none())
}

fn expect_names(
    a: &Answer<'_>,
    mut own: Vec<String>,
    object: &impl Info,
    of: Named<cl_uint>,
    separator: char,
) -> Result {
    own.sort();
    a.must(format_args!("not repeat {:?}", repeated(&own)), repeated(&own).is_none())?;
    let text: Host<u8> = object.info_list(of)?;
    let others = sorted_names(&text_of(text.values()), separator);
    let is_lone = |name: &&String| !own.contains(name) || !others.contains(name);
    let lone: Vec<&String> = own.iter().chain(&others).filter(is_lone).collect();
    let complaint = format!("match {}, but only one of them has {lone:?}", of.name);
    a.must_beside(complaint, lone.is_empty(), &[text.view()])
}

pub fn same_names(
    a: &Answer<'_>,
    object: &impl Info,
    of: Named<cl_uint>,
    separator: char,
) -> Result {
    let names = versioned_names(a.view().values()).into_iter().map(|(name, _)| name);
    expect_names(a, names.collect(), object, of, separator)
}

pub const SAME_ILS: Value = Holds("lists the ILs in CL_DEVICE_IL_VERSION, once each", |a| {
    if !a.t.has(IL_QUERIES)? {
        return a.has_len::<u8>(0);
    }
    let spell = |(name, version): (String, cl_version)| format!("{name}_{}", unpacked(version));
    let names = versioned_names(a.view().values()).into_iter().map(spell);
    expect_names(a, names.collect(), a.t.device, named!(CL_DEVICE_IL_VERSION), ' ')
});

pub const IL_VERSIONS: Value = Holds(
    "holds names like SPIR-V_1.0, and SPIR-V where the version or an extension requires it",
    |a| {
        short_names(a, ' ')?;
        let names = sorted_names(&a.text(), ' ');
        for name in &names {
            let is_formed =
                name.rsplit_once('_').and_then(|(_, version)| dotted(version)).is_some();
            a.must(format_args!("hold names like SPIR-V_1.0, not {name:?}"), is_formed)?;
        }
        let demanded = match a.t.version {
            Version(2, 1) => 1,
            Version(2, 2) => 3,
            version if version >= Version(3, 1) => 5,
            _ => a.t.has(Requirement::Extension("cl_khr_il_program"))?.into(),
        };
        let has_spirv = names.iter().any(|name| name.starts_with("SPIR-V_"));
        a.must(format_args!("name SPIR-V, but is {:?}", a.text()), has_spirv || demanded == 0)?;
        (0..demanded).map(|minor: u32| format!("SPIR-V_1.{minor}")).try_for_each(|name| {
            let complaint = format!("hold {name}, but is {:?}", a.text());
            a.t.under(&SPIRV_VERSIONS, || a.must(complaint, names.contains(&name)))
        })
    },
);

pub fn conformance_version(a: &Answer<'_>) -> Result {
    if !is_dated(&a.text()) {
        a.t.broke(&DATED, format_args!("{} is {:?}, not vYYYY-MM-DD-XX", a.name, a.text()));
    }
    Ok(())
}

fn is_dated(text: &str) -> bool {
    let fields = [(4, 0..=9999), (2, 1..=12), (2, 1..=31), (2, 0..=99)];
    let parts: Vec<&str> = text.strip_prefix('v').unwrap_or_default().split('-').collect();
    parts.len() == fields.len()
        && parts.iter().zip(fields).all(|(part, (digits, range))| {
            part.len() == digits && number(part).is_some_and(|value| range.contains(&value))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_needs_its_digits_and_the_space_after_them() {
        assert_eq!(version_after("OpenCL C ", "OpenCL C 1.2 "), Some(Version(1, 2)));
        for text in ["OpenCL C 1.2", "OpenCL C +1.2 x", "OpenCL C 1. x", "OpenCL C  1.2 x"] {
            assert_eq!(version_after("OpenCL C ", text), None, "{text}");
        }
    }

    #[test]
    fn a_conformance_version_is_a_date() {
        assert!(is_dated("v2023-10-10-00"));
        assert!(!["", "v0000-00-00-00", "2023-10-10-00", "v2023-10-10"].into_iter().any(is_dated));
    }
}
