//! Finds the OpenCL library behind a bridge that stands as `OpenCL.dll`.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;

use cl::Table;
use cl::sys::{CL_PLATFORM_NOT_FOUND_KHR, cl_int, cl_platform_id, cl_uint};
use windows::Win32::Foundation::MAX_PATH;
use windows::Win32::System::SystemInformation::GetSystemDirectoryW;

use crate::{ffi, old_queue};

const VARIABLE: &str = "CLPROOF_BRIDGE_DRIVER";

/// The driver's functions. `own` is the bridge's export of `clGetPlatformIDs`.
pub fn open(own: *const ()) -> Table {
    let mut table = load(own).unwrap_or_else(|problem| {
        eprintln!(
            "clproof bridge: {problem:#}; set {VARIABLE} to the full path of an OpenCL library"
        );
        Table { clGetPlatformIDs: Some(no_platforms), ..forward::empty() }
    });
    table.clCreateCommandQueueWithProperties.get_or_insert(old_queue::create_the_old_way);
    table
}

fn load(own: *const ()) -> anyhow::Result<Table> {
    let library = std::env::var_os(VARIABLE).filter(|name| !name.is_empty());
    let library = library.map_or_else(system_loader, PathBuf::from);
    let table = cl::open_table(library.as_os_str())?;
    if table.clGetPlatformIDs.is_some_and(|function| function as *const () == own) {
        anyhow::bail!("{} is the bridge itself", library.display());
    }
    Ok(table)
}

/// By its full path, since the bare name would give the bridge.
fn system_loader() -> PathBuf {
    let mut folder = [0; MAX_PATH as usize];
    // SAFETY: the binding passes the buffer's length.
    let length = unsafe { GetSystemDirectoryW(Some(&mut folder)) } as usize;
    PathBuf::from(OsString::from_wide(&folder[..length])).join(cl::SYSTEM_LOADER)
}

unsafe extern "system" fn no_platforms(
    _: cl_uint,
    _: *mut cl_platform_id,
    count: *mut cl_uint,
) -> cl_int {
    // SAFETY: `count` is an optional output.
    unsafe { ffi::store(count, 0) };
    CL_PLATFORM_NOT_FOUND_KHR
}
