//! Whether the device is of the driver that the environment names. Loaders differ in which
//! variables they heed, and none says that it has ignored one.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::path::{Path, PathBuf};
use std::{env, fs, ptr};

use anyhow::{Result, bail};
use cl::sys::{CL_SUCCESS, cl_int, cl_platform_id, cl_uint};
use libloading::Library;

use crate::devices::Found;

const VENDORS: &str = "OCL_ICD_VENDORS";
const FILENAMES: &str = "OCL_ICD_FILENAMES";

type GetAddress = unsafe extern "system" fn(*const c_char) -> *mut c_void;
type GetPlatforms = unsafe extern "system" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;

/// How to make a loader take a driver that is not installed.
pub const ADVICE: &str = if cfg!(windows) {
    "On Windows the loader ignores OCL_ICD_VENDORS. It heeds OCL_ICD_FILENAMES, the path of the \
     driver's DLL, but not in an elevated process"
} else {
    "Every Linux loader heeds an OCL_ICD_VENDORS that is a folder of .icd files, each with the \
     path of a driver's library; only some take a file there, or heed OCL_ICD_FILENAMES"
};

/// Fails if a variable names drivers, and `chosen` is of none of them. One that `is_deliberate` may
/// be of another, provided that the variable has had its effect.
pub fn check(
    library: Option<&Path>,
    listed: &[Found],
    chosen: &Found,
    is_deliberate: bool,
) -> Result<()> {
    let set = |name: &'static str| Some((name, env::var_os(name).filter(|it| !it.is_empty())?));
    let Some((variable, value)) = set(FILENAMES).or(set(VENDORS)) else { return Ok(()) };
    let is_known_loader = cl::table().clGetExtensionFunctionAddress.is_some_and(|get| {
        // SAFETY: the name is a C string. The loader of Khronos and ocl-icd both answer to it.
        !unsafe { get(c"clGetICDLoaderInfoOCLICD".as_ptr()) }.is_null()
    });
    let is_own_driver = library.is_some() && !is_known_loader;
    let lists_no_other = variable == VENDORS && is_known_loader && cfg!(unix);
    if is_own_driver || lists_no_other || is_wine() {
        return Ok(());
    }
    let drivers: Vec<PathBuf> = match variable {
        FILENAMES => env::split_paths(&value).collect(),
        _ => vendors(value.as_ref()),
    };
    let (mut platforms, mut faults) = (Vec::<cl_platform_id>::new(), String::new());
    for driver in drivers.iter().filter(|driver| !driver.as_os_str().is_empty()) {
        match platforms_of(driver.as_os_str()) {
            Ok(own) => platforms.extend(own),
            Err(error) => faults += &format!("\n  {}: {error:#}", driver.display()),
        }
    }
    let is_named = |found: &Found| platforms.contains(&found.platform);
    if is_named(chosen) || (is_deliberate && listed.iter().any(is_named)) {
        return Ok(());
    }
    bail!(
        "{variable} is {}, but that driver does not give {}{faults}\n\
         {ADVICE}. To test this device, unset {variable}.",
        value.display(),
        chosen.identity
    )
}

/// There the variables are meant for the loader of the host.
fn is_wine() -> bool {
    // SAFETY: every Windows process has this library, and the symbol is not used.
    cfg!(windows)
        && unsafe { Library::new("ntdll.dll") }
            .is_ok_and(|it| unsafe { it.get::<*const c_void>("wine_get_version") }.is_ok())
}

/// The libraries that a folder of `.icd` files names, or one such file, or the library itself.
fn vendors(path: &Path) -> Vec<PathBuf> {
    let is_icd = |path: &Path| path.extension().is_some_and(|it| it == "icd");
    let named_in = |file: &Path| Some(PathBuf::from(fs::read_to_string(file).ok()?.trim()));
    match fs::read_dir(path) {
        Ok(entries) => {
            let files = entries.flatten().map(|entry| entry.path()).filter(|it| is_icd(it));
            files.filter_map(|file| named_in(&file)).collect()
        }
        Err(_) if is_icd(path) => named_in(path).into_iter().collect(),
        Err(_) => vec![path.into()],
    }
}

/// Asks a driver as a loader does, by `cl_khr_icd`.
fn platforms_of(driver: &OsStr) -> Result<Vec<cl_platform_id>> {
    const NAME: &CStr = c"clIcdGetPlatformIDsKHR";
    // SAFETY: the user named this library as a driver, whose functions have these signatures. It is
    // never unloaded, since it may keep threads running.
    unsafe {
        let library: &Library = Box::leak(Box::new(Library::new(driver)?));
        let address = library.get::<GetAddress>("clGetExtensionFunctionAddress")?(NAME.as_ptr());
        let Some(list) = std::mem::transmute::<*mut c_void, Option<GetPlatforms>>(address) else {
            bail!("it has no {NAME:?}");
        };
        let mut count: cl_uint = 0;
        if list(0, ptr::null_mut(), &mut count) != CL_SUCCESS || count == 0 {
            bail!("it has no platform");
        }
        let mut platforms: Vec<cl_platform_id> = vec![ptr::null_mut(); count as usize];
        list(count, platforms.as_mut_ptr(), ptr::null_mut());
        Ok(platforms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vendors_are_a_folder_a_file_or_a_library() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("own.icd");
        fs::write(&file, "build/own.so\r\n").unwrap();
        fs::write(folder.path().join("notes.txt"), "other.so").unwrap();
        for path in [folder.path(), &file, "build/own.so".as_ref()] {
            assert_eq!(vendors(path), [Path::new("build/own.so")]);
        }
    }
}
