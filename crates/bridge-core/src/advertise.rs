//! Adds a bridge's extensions to the driver's lists, and hands out their entry points.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use cl::Table;
use cl::sys::*;
use forward::intercept;

use crate::ffi::{Reply, Result};
use crate::{ask, devices};

/// Gives the extensions that a device which can share gains.
pub type Offered = unsafe fn(cl_device_id) -> Vec<&'static str>;

/// Gives the function of that name, given the driver's, which may be null.
pub type Resolve = fn(&str, *mut c_void) -> *mut c_void;

/// The address of the function that `$name` names, among those fields of `$table`.
#[macro_export]
macro_rules! entry_point {
    ($table:expr, $name:expr; $($field:ident)*) => {
        [$((stringify!($field), $table.$field.map(|it| it as *mut ::std::ffi::c_void))),*]
            .into_iter()
            .find_map(|(field, function)| function.filter(|_| field == $name))
    };
}

pub fn patch(table: &mut Table, offered: Offered, resolve: Resolve) {
    // Makes a `clGet…Info` function add to its two lists.
    macro_rules! advertising {
        ($function:ident, $names:ident, $versions:ident, $added:ident) => {
            intercept!(table.$function, |next, object, query, room, value, size_ret| {
                let reply = Reply(room, value, size_ret);
                let code: Result<cl_int> = match query {
                    $names => ask!($function(object, query))
                        .map(|names| reply.send(&add_names(&names, &$added(object, offered)))),
                    $versions => ask!($function(object, query))
                        .map(|list| reply.send(&add_versions(list, &$added(object, offered)))),
                    _ => Ok(next(object, query, room, value, size_ret)),
                };
                code.unwrap_or_else(|error| error)
            })
        };
    }
    advertising!(
        clGetPlatformInfo,
        CL_PLATFORM_EXTENSIONS,
        CL_PLATFORM_EXTENSIONS_WITH_VERSION,
        of_platform
    );
    advertising!(
        clGetDeviceInfo,
        CL_DEVICE_EXTENSIONS,
        CL_DEVICE_EXTENSIONS_WITH_VERSION,
        of_device
    );
    intercept!(table.clGetExtensionFunctionAddress, |next, name| {
        text(name).map_or(null_mut(), |text| resolve(text, next(name)))
    });
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        let text = text(name).filter(|_| devices::is_platform(platform));
        text.map_or(null_mut(), |text| resolve(text, next(platform, name)))
    });
}

unsafe fn text<'a>(name: *const c_char) -> Option<&'a str> {
    // SAFETY: the application's string.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) })?.to_str().ok()
}

unsafe fn of_device(device: cl_device_id, offered: Offered) -> Vec<&'static str> {
    // SAFETY: the driver judges the device.
    unsafe { if devices::can_share(device) { offered(device) } else { Vec::new() } }
}

/// A platform lists what all of its devices have.
unsafe fn of_platform(platform: cl_platform_id, offered: Offered) -> Vec<&'static str> {
    // SAFETY: the driver judges the platform, and the devices are its own.
    let lists = unsafe {
        devices::of_platform(platform).into_iter().flatten().map(|each| of_device(each, offered))
    };
    let common = |mut all: Vec<&'static str>, more: Vec<&'static str>| {
        all.retain(|name| more.contains(name));
        all
    };
    lists.reduce(common).unwrap_or_default()
}

/// Wine reports a size beyond the end of the text.
fn before_nul(text: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(text).map_or(text, CStr::to_bytes)
}

/// The names in a driver's list of extensions.
pub fn names(list: &[u8]) -> Vec<&[u8]> {
    before_nul(list).split(|&byte| byte == b' ').filter(|name| !name.is_empty()).collect()
}

fn add_names(driver_names: &[u8], added: &[&str]) -> Vec<u8> {
    let mut names = names(driver_names);
    for name in added.iter().map(|name| name.as_bytes()) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let mut text = names.join(&b' ');
    text.push(0);
    text
}

fn add_versions(mut list: Vec<cl_name_version>, added: &[&str]) -> Vec<cl_name_version> {
    for wanted in added.iter().map(|name| name.as_bytes()) {
        if list.iter().all(|entry| before_nul(&entry.name) != wanted) {
            let mut name = [0; CL_NAME_VERSION_MAX_NAME_SIZE];
            name[..wanted.len()].copy_from_slice(wanted);
            list.push(cl_name_version { version: make_version(1, 0, 0), name });
        }
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_added_once_and_before_the_nul() {
        assert_eq!(add_names(b"cl_b  cl_a_x \0junk", &["cl_a", "cl_b"]), b"cl_b cl_a_x cl_a\0");
    }

    #[test]
    fn versions_are_added_once() {
        let list = add_versions(add_versions(Vec::new(), &["cl_a"]), &["cl_a", "cl_b"]);
        assert_eq!(list.iter().map(|entry| entry.version).collect::<Vec<_>>(), [1 << 22; 2]);
        assert_eq!(before_nul(&list[1].name), b"cl_b");
    }
}
