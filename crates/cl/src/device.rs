//! Platforms and devices, which are found rather than made.

use std::ffi::c_void;
use std::fmt;

use bytemuck::Pod;

use crate::arg::{Arg, Named, Null, Spelled};
use crate::handle::handle;
use crate::sys::*;
use crate::trace::{self, Variable};
use crate::{Created, Host, Info, Made, Result, call, named, plausible, versioned_names};

#[derive(Clone, Copy, Debug)]
pub struct Platform(Made);

#[derive(Clone, Copy, Debug)]
pub struct Device(Made);

// A reproducer finds the device under test by itself, and holds it in these two variables.
handle!(Platform, "cl_platform_id", "platform");
handle!(Device, "cl_device_id", "device");

type Slots = Spelled<*mut *mut c_void>;

/// Asks for a count and then for that many handles. `none` is the code for an empty list.
fn enumerate<T: Created>(
    (function, none): (&str, cl_int),
    count: impl FnOnce(Spelled<*mut cl_uint>) -> Result<()>,
    list: impl FnOnce(cl_uint, Slots) -> Result<()>,
) -> Result<Vec<T>> {
    let mut counted: Host<cl_uint> = Host::of(&[0]);
    match count(counted.pointer()) {
        Err(error) if error.code() == Some(none) => return Ok(Vec::new()),
        other => other?,
    }
    let count = plausible::count(function, &counted)?;
    let mut handles: Host<usize> = Host::new(count as usize);
    if count > 0 {
        list(count, handles.pointer())?;
    }
    let made = |raw: &usize| Made { raw: *raw as *mut c_void, variable: Variable::fixed(T::STEM) };
    // SAFETY: the driver listed these, and they have no reference count.
    Ok(handles.values().iter().map(|raw| unsafe { T::adopt(made(raw)) }).collect())
}

impl Platform {
    pub fn all() -> Result<Vec<Platform>> {
        enumerate(
            ("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR),
            // SAFETY: `enumerate` makes room for what it asks for.
            |count| unsafe { call!(clGetPlatformIDs(0, Null, count)) },
            // SAFETY: as above.
            |room, slots| unsafe { call!(clGetPlatformIDs(room, slots, Null)) },
        )
    }

    pub fn devices(&self, kind: cl_device_type) -> Result<Vec<Device>> {
        enumerate(
            ("clGetDeviceIDs", CL_DEVICE_NOT_FOUND),
            // SAFETY: `enumerate` makes room for what it asks for.
            |count| unsafe { call!(clGetDeviceIDs(self, kind, 0, Null, count)) },
            // SAFETY: as above.
            |room, slots| unsafe { call!(clGetDeviceIDs(self, kind, room, slots, Null)) },
        )
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.0.raw == other.0.raw
    }
}

impl Device {
    /// Whether the extension list holds this whole name.
    pub fn has_extension(&self, name: &str) -> Result<bool> {
        let list = self.text(named!(CL_DEVICE_EXTENSIONS))?;
        let is_listed = list.split_ascii_whitespace().any(|listed| listed == name);
        let spell = || format!("device_has_extension({})", trace::c_string(name.as_bytes()));
        Ok(learn(name, is_listed, spell))
    }

    /// Major, minor and patch; `None` if the device lacks the extension, or cannot say.
    pub fn extension_revision(&self, name: &str) -> Result<Option<[u32; 3]>> {
        let version = Version::parse(&self.text(named!(CL_DEVICE_VERSION))?);
        if version < Some(Version(3, 0)) && !self.has_extension("cl_khr_extended_versioning")? {
            return Ok(None);
        }
        let listed = self.info_list::<u8>(named!(CL_DEVICE_EXTENSIONS_WITH_VERSION))?;
        let found = versioned_names(listed.values()).into_iter().find(|entry| entry.0 == name);
        Ok(found.map(|(_, it)| [version_major(it), version_minor(it), version_patch(it)]))
    }

    /// A limit that the device needs to have, such as a side of an image that it supports.
    pub fn positive<T: Pod>(&self, query: Named<cl_device_info>) -> Result<T> {
        trace::unless_at_fault(|| {
            let answer: Host<T> = self.info(query)?;
            let most = plausible::range_of(query.value).map_or(u64::MAX, |range| *range.end());
            plausible::check(query.name, answer.view().cast(), 1..=most)?;
            Ok(answer.values()[0])
        })
    }

    /// Whether an answer of any type is other than zero or empty.
    pub fn is_set(&self, query: Named<cl_device_info>) -> Result<bool> {
        let is_set = self.info_list::<u8>(query)?.values().iter().any(|byte| *byte != 0);
        Ok(learn(query.name, is_set, || format!("device_is_set({:#x})", query.value)))
    }

    /// Whether an answer that is one `T` is other than zero.
    pub fn is_nonzero<T: Pod + PartialEq>(&self, query: Named<cl_device_info>) -> Result<bool> {
        let is_set = self.get::<T>(query)? != T::zeroed();
        Ok(learn(query.name, is_set, || format!("device_is_set({:#x})", query.value)))
    }

    /// Whether a bit-field has all of `bits`.
    pub fn has_bits(&self, query: Named<cl_device_info>, bits: cl_bitfield) -> Result<bool> {
        let has_all = self.get::<cl_bitfield>(query)? & bits == bits;
        Ok(learn(query.name, has_all, || format!("device_has_bits({:#x}, {bits:#x})", query.value)))
    }
}

/// Passes on an `answer`, which may become a premise. `spell` asks the same in C.
fn learn(what: &str, answer: bool, spell: impl FnOnce() -> String) -> bool {
    trace::fact(|| trace::Fact {
        what: what.into(),
        helpers: include_str!("device.c"),
        condition: format!("{} == {}", spell(), u8::from(answer)),
    });
    answer
}

/// A version of the API: major, minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32);

impl Version {
    /// Reads the form of `CL_DEVICE_VERSION`: "OpenCL 3.0 anything".
    pub fn parse(text: &str) -> Option<Version> {
        let (major, minor) = text.strip_prefix("OpenCL ")?.split(' ').next()?.split_once('.')?;
        Some(Version(major.parse().ok()?, minor.parse().ok()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_parse_only_in_the_specified_form() {
        assert_eq!(Version::parse("OpenCL 3.1 (Build 0)"), Some(Version(3, 1)));
        assert_eq!(Version::parse("OpenCL 1.2"), Some(Version(1, 2)));
        assert_eq!(Version::parse("OpenCL C 1.2"), None);
        assert_eq!(Version::parse(""), None);
    }
}
