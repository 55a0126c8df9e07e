//! Splits a context's properties into the bridge's and the driver's.

use bridge_core::ffi::{Result, require};
use cl::sys::cl_d3d10::CL_CONTEXT_D3D10_DEVICE_KHR;
use cl::sys::cl_d3d11::CL_CONTEXT_D3D11_DEVICE_KHR;
use cl::sys::cl_dx9_media_sharing::*;
use cl::sys::*;

use crate::api::{self, Api};

/// The kinds of Direct3D device that a context can be made from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeviceKind {
    D3d10,
    D3d11,
    D3d9,
    D3d9Ex,
    Dxva,
}

impl DeviceKind {
    fn from_property(name: cl_context_properties) -> Option<Self> {
        match cl_uint::try_from(name).ok()? {
            CL_CONTEXT_D3D10_DEVICE_KHR => Some(Self::D3d10),
            CL_CONTEXT_D3D11_DEVICE_KHR => Some(Self::D3d11),
            CL_CONTEXT_ADAPTER_D3D9_KHR => Some(Self::D3d9),
            CL_CONTEXT_ADAPTER_D3D9EX_KHR => Some(Self::D3d9Ex),
            CL_CONTEXT_ADAPTER_DXVA_KHR => Some(Self::Dxva),
            _ => None,
        }
    }

    pub fn from_adapter_type(adapter_type: cl_dx9_media_adapter_type_khr) -> Option<Self> {
        match adapter_type {
            CL_ADAPTER_D3D9_KHR => Some(Self::D3d9),
            CL_ADAPTER_D3D9EX_KHR => Some(Self::D3d9Ex),
            CL_ADAPTER_DXVA_KHR => Some(Self::Dxva),
            _ => None,
        }
    }

    pub fn api(self) -> &'static Api {
        match self {
            Self::D3d10 => api::D3D10,
            Self::D3d11 => api::D3D11,
            Self::D3d9 | Self::D3d9Ex | Self::Dxva => api::DX9,
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Properties {
    /// The devices named, without those given as null.
    pub devices: Vec<(DeviceKind, cl_context_properties)>,
    pub user_sync: bool,
    /// With its closing zero, or empty.
    pub for_driver: Vec<cl_context_properties>,
}

const OPENGL: [cl_context_properties; 2] = [CL_GL_CONTEXT_KHR, CL_CGL_SHAREGROUP_KHR];

/// `given` has its closing zero, or is empty. A list with no Direct3D name is left to the driver.
pub fn split(given: &[cl_context_properties]) -> Result<Properties> {
    let (pairs, _) = given.as_chunks::<2>();
    if pairs.iter().all(|&[name, _]| DeviceKind::from_property(name).is_none()) {
        return Ok(Properties { for_driver: given.to_vec(), ..Properties::default() });
    }
    let mut split = Properties::default();
    for (index, &[name, value]) in pairs.iter().enumerate() {
        require(pairs[..index].iter().all(|earlier| earlier[0] != name), CL_INVALID_PROPERTY)?;
        if let Some(kind) = DeviceKind::from_property(name) {
            split.devices.extend((value != 0).then_some((kind, value)));
        } else if name == CL_CONTEXT_INTEROP_USER_SYNC {
            require(matches!(value, 0 | 1), CL_INVALID_PROPERTY)?;
            split.user_sync = value == 1;
        } else {
            split.for_driver.extend([name, value]);
        }
    }
    if !split.for_driver.is_empty() {
        split.for_driver.push(0);
    }
    // Only Direct3D 10 and 11 forbid company.
    let opengl = pairs.iter().any(|[name, value]| OPENGL.contains(name) && *value != 0);
    let exclusive = split.devices.iter().any(|(kind, _)| kind.api() != api::DX9);
    require(!exclusive || (split.devices.len() == 1 && !opengl), CL_INVALID_OPERATION)?;
    Ok(split)
}

#[cfg(test)]
mod tests {
    use super::*;

    const D3D10: isize = CL_CONTEXT_D3D10_DEVICE_KHR as isize;
    const D3D11: isize = CL_CONTEXT_D3D11_DEVICE_KHR as isize;
    const D3D9: isize = CL_CONTEXT_ADAPTER_D3D9_KHR as isize;
    const DXVA: isize = CL_CONTEXT_ADAPTER_DXVA_KHR as isize;
    const SYNC: isize = CL_CONTEXT_INTEROP_USER_SYNC;

    #[test]
    fn the_driver_sees_none_of_the_bridges_names() {
        let expected = Properties {
            devices: vec![(DeviceKind::D3d11, 8)],
            user_sync: true,
            for_driver: vec![CL_CONTEXT_PLATFORM, 16, 0],
        };
        assert_eq!(split(&[D3D11, 8, CL_CONTEXT_PLATFORM, 16, D3D10, 0, SYNC, 1, 0]), Ok(expected));
    }

    #[test]
    fn other_lists_reach_the_driver_whole() {
        let given = [SYNC, 7, SYNC, 7, 0];
        assert_eq!(split(&given).unwrap().for_driver, given);
    }

    #[test]
    fn media_adapters_may_be_mixed() {
        assert_eq!(split(&[D3D9, 8, DXVA, 16, 0]).unwrap().devices.len(), 2);
    }

    #[test]
    fn bad_lists_are_refused() {
        for (given, error) in [
            ([D3D11, 8, D3D11, 8, 0], CL_INVALID_PROPERTY),
            ([D3D11, 8, SYNC, 2, 0], CL_INVALID_PROPERTY),
            ([D3D11, 8, D3D10, 16, 0], CL_INVALID_OPERATION),
            ([D3D9, 8, D3D10, 16, 0], CL_INVALID_OPERATION),
            ([D3D11, 8, CL_GL_CONTEXT_KHR, 16, 0], CL_INVALID_OPERATION),
        ] {
            assert_eq!(split(&given), Err(error), "{given:x?}");
        }
    }
}
