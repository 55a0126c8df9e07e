//! The OpenCL library behind the bridge.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use cl::Table;
use cl::sys::{CL_PLATFORM_NOT_FOUND_KHR, cl_int, cl_platform_id, cl_uint};
use windows::Win32::Foundation::MAX_PATH;
use windows::Win32::System::SystemInformation::GetSystemDirectoryW;

use crate::{ffi, queue};

const VARIABLE: &str = "CLPROOF_BRIDGE_DRIVER";

/// The driver's functions. None is missing: those that it lacks refuse.
pub static DRIVER: LazyLock<Table> = LazyLock::new(|| {
    let mut table = load().unwrap_or_else(|problem| {
        eprintln!(
            "clproof bridge: {problem:#}; set {VARIABLE} to the full path of an OpenCL library"
        );
        Table { clGetPlatformIDs: Some(no_platforms), ..forward::empty() }
    });
    table.clCreateCommandQueueWithProperties.get_or_insert(queue::create_the_old_way);
    forward::complete(table)
});

/// Calls a function of the driver.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::DRIVER.$name.expect("the table is complete")($($argument),*)
    };
}
pub(crate) use call;

/// Asks the driver a query, whose answer is an array of plain values.
macro_rules! ask {
    ($name:ident($object:expr, $query:expr)) => {
        $crate::ffi::ask_all(|$crate::ffi::Reply(room, value, size)| {
            $crate::driver::call!($name($object, $query, room, value, size))
        })
    };
}
pub(crate) use ask;

fn load() -> anyhow::Result<Table> {
    let library = std::env::var_os(VARIABLE).filter(|name| !name.is_empty());
    let library = library.map_or_else(system_loader, PathBuf::from);
    let table = cl::open_table(library.as_os_str())?;
    let own = crate::exports::clGetPlatformIDs as *const ();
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

unsafe extern "C" fn no_platforms(
    _: cl_uint,
    _: *mut cl_platform_id,
    count: *mut cl_uint,
) -> cl_int {
    // SAFETY: `count` is an optional output.
    unsafe { ffi::store(count, 0) };
    CL_PLATFORM_NOT_FOUND_KHR
}
