//! Splits a context's properties into the bridge's and the driver's.

use bridge_core::ffi::{Result, require};
use cl::sys::*;

use crate::gl::Binding;

const GL_NAMES: [cl_context_properties; 5] = [
    CL_GL_CONTEXT_KHR,
    CL_CGL_SHAREGROUP_KHR,
    CL_EGL_DISPLAY_KHR,
    CL_GLX_DISPLAY_KHR,
    CL_WGL_HDC_KHR,
];

#[derive(Debug, PartialEq)]
pub struct Properties {
    /// The GL context, if one is named.
    pub binding: Option<Binding>,
    /// With its closing zero, or empty.
    pub for_driver: Vec<cl_context_properties>,
}

/// `given` has its closing zero, or is empty. A list with no GL name is left to the driver.
pub fn split(given: &[cl_context_properties]) -> Result<Properties> {
    let (pairs, _) = given.as_chunks::<2>();
    if pairs.iter().all(|[name, _]| !GL_NAMES.contains(name)) {
        return Ok(Properties { binding: None, for_driver: given.to_vec() });
    }
    for (index, &[name, _]) in pairs.iter().enumerate() {
        let is_repeated = pairs[..index].iter().any(|earlier| earlier[0] == name);
        require(!is_repeated && name != CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY)?;
    }
    let [context, cgl, egl, glx, wgl] = GL_NAMES
        .map(|name| pairs.iter().find(|pair| pair[0] == name).map_or(0, |pair| pair[1] as usize));
    let binding = match (cgl, egl, glx, wgl) {
        (0, 0, 0, 0) if context == 0 => None,
        (0, 0, 0, 0) => return Err(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR),
        (0, display, 0, 0) if !cfg!(windows) => Some(Binding::Egl { display, context }),
        (0, 0, display, 0) if !cfg!(windows) => Some(Binding::Glx { display, context }),
        (0, 0, 0, hdc) if cfg!(windows) => Some(Binding::Wgl { hdc, context }),
        _ => return Err(CL_INVALID_OPERATION),
    };
    let binding = binding.filter(|_| context != 0);
    let mut for_driver: Vec<cl_context_properties> =
        pairs.iter().filter(|[name, _]| !GL_NAMES.contains(name)).flatten().copied().collect();
    if !for_driver.is_empty() {
        for_driver.push(0);
    }
    Ok(Properties { binding, for_driver })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const CONTEXT: isize = CL_GL_CONTEXT_KHR;

    #[test]
    fn the_driver_sees_none_of_the_bridges_names() {
        let given =
            [CONTEXT, 8, CL_CONTEXT_PLATFORM, 4, CL_WGL_HDC_KHR, 0, CL_GLX_DISPLAY_KHR, 2, 0];
        let expected = Properties {
            binding: Some(Binding::Glx { display: 2, context: 8 }),
            for_driver: vec![CL_CONTEXT_PLATFORM, 4, 0],
        };
        assert_eq!(split(&given), Ok(expected));
    }

    #[test]
    fn bad_lists_are_refused() {
        for (given, error) in [
            ([CONTEXT, 8, CONTEXT, 8, 0], CL_INVALID_PROPERTY),
            ([CONTEXT, 8, CL_CONTEXT_INTEROP_USER_SYNC, 0, 0], CL_INVALID_PROPERTY),
            ([CONTEXT, 8, CL_CGL_SHAREGROUP_KHR, 16, 0], CL_INVALID_OPERATION),
            ([CL_EGL_DISPLAY_KHR, 8, CL_GLX_DISPLAY_KHR, 16, 0], CL_INVALID_OPERATION),
            ([CONTEXT, 8, CL_EGL_DISPLAY_KHR, 0, 0], CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR),
        ] {
            assert_eq!(split(&given), Err(error), "{given:x?}");
        }
    }
}
