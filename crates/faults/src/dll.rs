//! The faults as an `OpenCL.dll` that forwards to the bridge.

use std::ffi::{CStr, c_void};
use std::ptr;

use cl::Table;

use crate::intercept::intercept;

/// Looked for beside the program.
const BRIDGE: &str = "clproof_bridge.dll";

forward::export!(routes);

macro_rules! sharing_functions {
    ($with:ident) => {
        $with! {
            clGetDeviceIDsFromD3D11KHR clCreateFromD3D11BufferKHR clCreateFromD3D11Texture2DKHR
            clCreateFromD3D11Texture3DKHR clEnqueueAcquireD3D11ObjectsKHR clEnqueueReleaseD3D11ObjectsKHR
            clGetDeviceIDsFromD3D10KHR clCreateFromD3D10BufferKHR clCreateFromD3D10Texture2DKHR
            clCreateFromD3D10Texture3DKHR clEnqueueAcquireD3D10ObjectsKHR clEnqueueReleaseD3D10ObjectsKHR
            clGetDeviceIDsFromDX9MediaAdapterKHR clCreateFromDX9MediaSurfaceKHR
            clEnqueueAcquireDX9MediaSurfacesKHR clEnqueueReleaseDX9MediaSurfacesKHR
        }
    };
}

/// The extension functions go through the table too, so that a fault can change them like any other.
/// NVIDIA's names lead to the same entries.
fn routes() -> Table {
    let mut table = cl::open_table(BRIDGE.as_ref()).expect("the bridge is beside the program");
    let look_up = table.clGetExtensionFunctionAddressForPlatform.expect("the bridge exports it");
    let mut platform = ptr::null_mut();
    // SAFETY: there is room for one platform.
    unsafe { table.clGetPlatformIDs.expect("it is OpenCL")(1, &mut platform, ptr::null_mut()) };
    macro_rules! fetch {
        ($($name:ident)*) => {$(
            // SAFETY: the address is null, or that of a function with this field's signature.
            unsafe {
                let address = look_up(platform, concat!(stringify!($name), "\0").as_ptr().cast());
                (&raw mut table.$name).cast::<*mut c_void>().write(address);
            }
        )*};
    }
    sharing_functions!(fetch);

    crate::install_requested(&mut table);

    macro_rules! addresses {
        ($($name:ident)*) => { [$((stringify!($name), table.$name.map_or(0, |function| function as usize))),*] };
    }
    let addresses = sharing_functions!(addresses);
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        let (real, name) = (next(platform, name), CStr::from_ptr(name).to_string_lossy());
        let name = name.strip_suffix("NV").map_or(name.to_string(), |stem| format!("{stem}KHR"));
        let ours = addresses.iter().find(|(known, _)| *known == name && !real.is_null());
        ours.map_or(real, |(_, address)| *address as *mut c_void)
    });
    table
}
