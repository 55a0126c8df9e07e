//! The specification's tables of Direct3D 9 formats, and where each plane lies in a locked surface.

use bridge_core::ffi::{Result, require};
use cl::sys::*;
use windows::Win32::Graphics::Direct3D9::*;

use crate::layout::{Format, Layout, Mapping};

pub const NV12: D3DFORMAT = D3DFORMAT(u32::from_le_bytes(*b"NV12"));
const YV12: D3DFORMAT = D3DFORMAT(u32::from_le_bytes(*b"YV12"));

fn first_plane(format: D3DFORMAT) -> Option<Format> {
    Some(match format {
        NV12 | YV12 | D3DFMT_L8 => (CL_R, CL_UNORM_INT8),
        D3DFMT_R32F => (CL_R, CL_FLOAT),
        D3DFMT_R16F => (CL_R, CL_HALF_FLOAT),
        D3DFMT_L16 => (CL_R, CL_UNORM_INT16),
        D3DFMT_A8 => (CL_A, CL_UNORM_INT8),
        D3DFMT_G32R32F => (CL_RG, CL_FLOAT),
        D3DFMT_G16R16F => (CL_RG, CL_HALF_FLOAT),
        D3DFMT_G16R16 => (CL_RG, CL_UNORM_INT16),
        D3DFMT_A8L8 => (CL_RG, CL_UNORM_INT8),
        D3DFMT_A32B32G32R32F => (CL_RGBA, CL_FLOAT),
        D3DFMT_A16B16G16R16F => (CL_RGBA, CL_HALF_FLOAT),
        D3DFMT_A16B16G16R16 => (CL_RGBA, CL_UNORM_INT16),
        D3DFMT_A8B8G8R8 | D3DFMT_X8B8G8R8 => (CL_RGBA, CL_UNORM_INT8),
        D3DFMT_A8R8G8B8 | D3DFMT_X8R8G8B8 => (CL_BGRA, CL_UNORM_INT8),
        _ => return None,
    })
}

pub fn layout(surface: &D3DSURFACE_DESC, plane: u32) -> Result<Layout> {
    let first = first_plane(surface.Format).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let (format, divisor) = match (surface.Format, plane) {
        (_, 0) => (first, 1),
        (NV12, 1) => ((CL_RG, CL_UNORM_INT8), 2),
        (YV12, 1 | 2) => (first, 2),
        _ => return Err(CL_INVALID_VALUE),
    };
    let size = [surface.Width as usize / divisor, surface.Height as usize / divisor, 1];
    require(!size.contains(&0), CL_INVALID_VALUE)?;
    Ok(Layout { object_type: CL_MEM_OBJECT_IMAGE2D, size, format: Some(format) })
}

/// Narrows the mapping of a whole surface to a plane that it has.
pub fn locate(surface: &D3DSURFACE_DESC, plane: u32, whole: Mapping) -> Mapping {
    let (pitch, height) = (whole.row_pitch, surface.Height as usize);
    let (offset, row_pitch) = match (surface.Format, plane) {
        (_, 0) => (0, pitch),
        (NV12, _) => (pitch * height, pitch),
        (_, 1) => (pitch * height, pitch / 2),
        _ => (pitch * height + pitch / 2 * (height / 2), pitch / 2),
    };
    Mapping { start: whole.start.wrapping_add(offset), row_pitch, ..whole }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size, offset and pitch of a plane of a 6×4 surface whose rows are 16 bytes apart.
    fn plane(format: D3DFORMAT, plane: u32) -> Result<([usize; 3], usize, usize)> {
        let surface = D3DSURFACE_DESC { Format: format, Width: 6, Height: 4, ..Default::default() };
        let mapping = locate(&surface, plane, Mapping::new(std::ptr::null_mut(), 16, 0));
        Ok((layout(&surface, plane)?.size, mapping.start.addr(), mapping.row_pitch))
    }

    #[test]
    fn planes_follow_each_other_at_the_surfaces_pitch() {
        assert_eq!(plane(NV12, 0), Ok(([6, 4, 1], 0, 16)));
        assert_eq!(plane(NV12, 1), Ok(([3, 2, 1], 64, 16)));
        assert_eq!(plane(YV12, 1), Ok(([3, 2, 1], 64, 8)));
        assert_eq!(plane(YV12, 2), Ok(([3, 2, 1], 80, 8)));
    }

    #[test]
    fn other_planes_and_formats_are_refused() {
        assert_eq!(plane(NV12, 2), Err(CL_INVALID_VALUE));
        assert_eq!(plane(YV12, 3), Err(CL_INVALID_VALUE));
        assert_eq!(plane(D3DFMT_L8, 1), Err(CL_INVALID_VALUE));
        assert_eq!(plane(D3DFMT_R5G6B5, 0), Err(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR));
    }
}
