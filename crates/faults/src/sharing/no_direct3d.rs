//! `direct3d.rs` for other systems, where its faults are only listed.

use std::ffi::c_void;

use super::paths::Resource;

pub unsafe fn describe(_: *mut c_void) -> Option<Resource> {
    None
}

pub unsafe fn is_foreign(_: *mut c_void) -> bool {
    false
}

pub unsafe fn is_at_level_10(_: *mut c_void) -> bool {
    false
}

pub unsafe fn flush(_: *mut c_void) {}

pub fn overtaking<T>(act: impl FnOnce() -> T) -> T {
    act()
}
