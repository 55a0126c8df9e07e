//! Running on the GL bridge.

use std::ffi::OsString;
use std::path::Path;

pub const LIBRARY: &str = "libclproof_gl_bridge.so";

/// Mesa's software renderer, through EGL and GLX.
pub const PACKAGES: &[&str] =
    &["libegl1", "libegl-mesa0", "libgl1", "libglx-mesa0", "libgl1-mesa-dri"];

/// The variable that puts the bridge of `built` on a driver, and another layer in front of it.
pub fn layers(built: &Path, in_front: Option<&Path>) -> (&'static str, OsString) {
    let mut layers: OsString = built.join(LIBRARY).into();
    layers.extend(in_front.into_iter().flat_map(|layer| [":".as_ref(), layer.as_os_str()]));
    ("OPENCL_LAYERS", layers)
}
