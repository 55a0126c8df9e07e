//! Rules for answers that are versions, and lists of names.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Version, named};
use harness::{Requirement, Result};

use super::answer::{Answer, empty};
use crate::device::check::{text_of, versioned_names};
use crate::device::features::*;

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

pub fn profile(a: &Answer<'_>) -> Result {
    let is_known = ["FULL_PROFILE", "EMBEDDED_PROFILE"].contains(&&a.text()[..]);
    a.must(format_args!("name a profile, but is {:?}", a.text()), is_known)
}

/// A platform's version is at least that of each device.
pub fn api_version(a: &Answer<'_>) -> Result {
    let is_known = |found: Version| API_VERSIONS.contains(&found) || found > API_VERSIONS[5];
    let found = version_after("OpenCL ", &a.text()).filter(|found| is_known(*found));
    let rule = format!("start \"OpenCL M.m \", from {} on, but is {:?}", a.t.version, a.text());
    a.must(rule, found >= Some(a.t.version))
}

pub fn numeric_version(a: &Answer<'_>, of: Named<cl_uint>) -> Result {
    let (text, found): (Host<u8>, Version) = (a.other(of)?, unpacked(a.number() as cl_version));
    let rule = format!("agree with {:?}, but is {found}", text_of(text.values()));
    a.must_beside(rule, version_in(&text) == Some(found), &[text.view()])
}

pub fn language_version(a: &Answer<'_>) -> Result {
    if a.text().is_empty() && a.t.has(NO_COMPILER)? {
        return Ok(());
    }
    let least = if a.t.version.0 == 2 { Version(2, 0) } else { Version(1, 2) };
    let found = version_after("OpenCL C ", &a.text());
    let rule = format!("start \"OpenCL C M.m \", from {least} on, but is {:?}", a.text());
    a.must(rule, found >= Some(least))?;
    if found > Some(Version(1, 2)) {
        let collectives = Requirement::WorkGroupCollectives;
        for feature in [GENERIC_SPACE, GLOBAL_VARIABLES, PIPES, DEVICE_QUEUES, collectives] {
            let rule = format!("be 1.2 on a device without {feature}, but is {:?}", a.text());
            a.must(rule, a.t.has(feature)?)?;
        }
    }
    Ok(())
}

pub fn language_versions(a: &Answer<'_>) -> Result {
    let listed = versioned_names(a.view().values());
    for (name, _) in &listed {
        a.must(format_args!("name only \"OpenCL C\", not {name:?}"), name == "OpenCL C")?;
    }
    if a.t.has(NO_COMPILER)? {
        return Ok(());
    }
    let text: Host<u8> = a.other(named!(CL_DEVICE_OPENCL_C_VERSION))?;
    let least = [Version(1, 0), Version(1, 1), Version(1, 2), Version(3, 0), Version(3, 1)];
    for version in least.into_iter().filter(|own| *own <= a.t.version).chain(version_in(&text)) {
        let is_listed = listed.iter().any(|(_, own)| unpacked(*own) == version);
        a.must_beside(format_args!("list OpenCL C {version}"), is_listed, &[text.view()])?;
    }
    Ok(())
}

pub fn language_features(a: &Answer<'_>) -> Result {
    for (name, _) in versioned_names(a.view().values()) {
        let is_macro =
            !name.is_empty() && name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric());
        a.must(format_args!("list names of macros, not {name:?}"), is_macro)?;
    }
    Ok(())
}

/// Each name is there once, and would fit a `cl_name_version`.
pub fn distinct(a: &Answer<'_>, separator: char) -> Result {
    if !a.t.has(VERSIONED)? {
        return Ok(());
    }
    let names = sorted_names(&a.text(), separator);
    if let Some(name) = repeated(&names) {
        a.warn(format_args!("holds {name} twice, which Khronos's tests do not accept"));
    }
    let long = names.iter().find(|name| name.len() >= CL_NAME_VERSION_MAX_NAME_SIZE);
    a.must(format_args!("hold no name as long as {long:?}"), long.is_none())
}

fn expect_names(
    a: &Answer<'_>,
    mut own: Vec<String>,
    of: Named<cl_uint>,
    separator: char,
) -> Result {
    own.sort();
    a.must(format_args!("not repeat {:?}", repeated(&own)), repeated(&own).is_none())?;
    let text: Host<u8> = a.other(of)?;
    let others = sorted_names(&text_of(text.values()), separator);
    let is_lone = |name: &&String| !own.contains(name) || !others.contains(name);
    let lone: Vec<&String> = own.iter().chain(&others).filter(is_lone).collect();
    let rule = format!("match {}, but only one of them has {lone:?}", of.name);
    a.must_beside(rule, lone.is_empty(), &[text.view()])
}

pub fn same_names(a: &Answer<'_>, of: Named<cl_uint>, separator: char) -> Result {
    let names = versioned_names(a.view().values()).into_iter().map(|(name, _)| name);
    expect_names(a, names.collect(), of, separator)
}

pub fn same_ils(a: &Answer<'_>) -> Result {
    if !a.t.has(IL_QUERIES)? {
        return empty(a);
    }
    let spell = |(name, version): (String, cl_version)| format!("{name}_{}", unpacked(version));
    let names = versioned_names(a.view().values()).into_iter().map(spell);
    expect_names(a, names.collect(), named!(CL_DEVICE_IL_VERSION), ' ')
}

pub fn il_versions(a: &Answer<'_>) -> Result {
    distinct(a, ' ')?;
    let names = sorted_names(&a.text(), ' ');
    for name in &names {
        let is_formed = name.rsplit_once('_').and_then(|(_, version)| dotted(version)).is_some();
        a.must(format_args!("hold names like SPIR-V_1.0, not {name:?}"), is_formed)?;
    }
    let demanded = match a.t.version {
        Version(2, 1) => 1,
        Version(2, 2) => 3,
        version if version >= Version(3, 1) => 5,
        _ => a.t.has(Requirement::Extension("cl_khr_il_program"))?.into(),
    };
    (0..demanded).map(|minor: u32| format!("SPIR-V_1.{minor}")).try_for_each(|name| {
        a.must(format_args!("hold {name}, but is {:?}", a.text()), names.contains(&name))
    })
}

/// The form vYYYY-MM-DD-XX comes from Khronos's conformance process, not from the specification.
pub fn conformance_version(a: &Answer<'_>) -> Result {
    if !is_dated(&a.text()) {
        a.warn(format_args!("is {:?}; Khronos's tests want vYYYY-MM-DD-XX", a.text()));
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
