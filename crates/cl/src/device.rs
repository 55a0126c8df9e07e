//! Platforms and devices, which are found rather than made.

use std::ffi::c_void;
use std::fmt;

use crate::arg::{Arg, Null, Spelled};
use crate::handle::handle;
use crate::sys::*;
use crate::trace::{self, Variable};
use crate::{Created, Host, Info, Made, Result, call, named};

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
    none: cl_int,
    count: impl FnOnce(Spelled<*mut cl_uint>) -> Result<()>,
    list: impl FnOnce(cl_uint, Slots) -> Result<()>,
) -> Result<Vec<T>> {
    let mut counted: Host<cl_uint> = Host::of(&[0]);
    match count(counted.pointer()) {
        Err(error) if error.code() == Some(none) => return Ok(Vec::new()),
        other => other?,
    }
    let count = counted.values()[0];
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
            CL_PLATFORM_NOT_FOUND_KHR,
            // SAFETY: `enumerate` makes room for what it asks for.
            |count| unsafe { call!(clGetPlatformIDs(0, Null, count)) },
            // SAFETY: as above.
            |room, slots| unsafe { call!(clGetPlatformIDs(room, slots, Null)) },
        )
    }

    pub fn devices(&self, kind: cl_device_type) -> Result<Vec<Device>> {
        enumerate(
            CL_DEVICE_NOT_FOUND,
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
        let list = self.info_list::<u8>(named!(CL_DEVICE_EXTENSIONS))?;
        let text = list.values().split(|byte| *byte == 0).next().unwrap_or_default();
        let is_listed = text.split(u8::is_ascii_whitespace).any(|listed| listed == name.as_bytes());
        if trace::is_resting() {
            trace::premise(&format!("whether {name} is listed"), || {
                let word = trace::c_string(name.as_bytes());
                format!("has_word({}, {word}) == {}", list.view().place(), u8::from(is_listed))
            });
        }
        Ok(is_listed)
    }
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
