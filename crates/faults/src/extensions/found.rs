//! Hooks for the functions that a platform hands out by name, and for the revisions that it reports.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::slice;
use std::sync::Mutex;

use cl::Table;
use cl::sys::*;

use super::emulation::locked;
use crate::intercept::intercept;

/// `intercept!` for such a function. `$signature` is its type.
macro_rules! intercept_found {
    ($table:ident, $function:ident: $signature:ty, $($hook:tt)*) => {{
        use std::ffi::{CStr, c_void};

        #[allow(non_snake_case)]
        struct Found {
            $function: $signature,
        }
        static HOOKED: std::sync::Mutex<Found> = std::sync::Mutex::new(Found { $function: None });

        fn hook(address: *mut c_void) -> *mut c_void {
            let mut found = HOOKED.lock().expect("no holder panics");
            if found.$function.is_none() {
                // SAFETY: the platform gave this address for the function.
                found.$function = unsafe { std::mem::transmute::<*mut c_void, $signature>(address) };
                $crate::intercept::intercept!(found.$function, $($hook)*);
            }
            found.$function.map_or(std::ptr::null_mut(), |function| function as *mut c_void)
        }

        $crate::intercept::intercept!($table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
            let address = next(platform, name);
            let is_it =
                !address.is_null() && CStr::from_ptr(name).to_str() == Ok(stringify!($function));
            if is_it { hook(address) } else { address }
        });
    }};
}
pub(crate) use intercept_found;

/// A fault by which a function with these parameters gives one error in place of another.
macro_rules! wrong_code {
    ($function:ident: $signature:ty, ($($arg:ident),*), $right:ident => $wrong:ident) => {
        |table, _| {
            $crate::extensions::found::intercept_found!(table, $function: $signature, |next, $($arg),*| {
                match next($($arg),*) {
                    $right => $wrong,
                    status => status,
                }
            })
        }
    };
    ($function:ident: $signature:ty, ($($arg:ident),*; $status:ident), $right:ident => $wrong:ident) => {
        |table, _| {
            $crate::extensions::found::intercept_found!(table, $function: $signature, |next, $($arg,)* $status| {
                let made = next($($arg,)* $status);
                if !$status.is_null() && *$status == $right {
                    *$status = $wrong;
                }
                made
            })
        }
    };
}
pub(super) use wrong_code;

/// Answers a query with these bytes.
///
/// # Safety
/// Each output must be null, or have room.
pub unsafe fn answer(
    bytes: &[u8],
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    if !value.is_null() && size < bytes.len() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: passed on to the caller.
    unsafe {
        if !value.is_null() {
            value.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
        }
        size_ret.as_mut().into_iter().for_each(|size| *size = bytes.len());
    }
    CL_SUCCESS
}

/// # Safety
/// `items` must be null, or hold `count`.
pub unsafe fn listed<'a, T>(items: *const T, count: cl_uint) -> &'a [T] {
    // SAFETY: passed on to the caller.
    if items.is_null() { &[] } else { unsafe { slice::from_raw_parts(items, count as usize) } }
}

/// Lists each of these extensions at this revision, whether or not the device lists it already.
pub fn report_revision(table: &mut Table, names: &'static [&str], [major, minor, patch]: [u32; 3]) {
    const ENTRY: usize = size_of::<cl_name_version>();
    static REPORTED: Mutex<BTreeMap<&str, cl_version>> = Mutex::new(BTreeMap::new());
    let is_hooked = !locked(&REPORTED).is_empty();
    locked(&REPORTED).extend(names.iter().map(|name| (*name, make_version(major, minor, patch))));
    if is_hooked {
        return;
    }
    intercept!(table.clGetDeviceInfo, |next, device, query, size, value, size_ret| {
        if query != CL_DEVICE_EXTENSIONS_WITH_VERSION {
            return next(device, query, size, value, size_ret);
        }
        let (mut own, mut len) = (vec![0_u8; 1024 * ENTRY], 0);
        next(device, query, own.len(), own.as_mut_ptr().cast(), &mut len);
        let reported = locked(&REPORTED);
        let is_other = |entry: &&[u8]| {
            !reported.contains_key(&*cl::text_of(&entry[size_of::<cl_version>()..]))
        };
        let mut all: Vec<u8> =
            own[..len].chunks(ENTRY).filter(is_other).flatten().copied().collect();
        for (name, revision) in reported.iter() {
            all.extend(revision.to_ne_bytes().into_iter().chain(name.bytes()));
            all.resize(all.len().next_multiple_of(ENTRY), 0);
        }
        answer(&all, size, value, size_ret)
    });
}
