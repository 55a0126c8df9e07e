//! The specification's tables of Direct3D formats, and the OpenCL formats that they map to.

use std::panic::Location;

use harness::cl::sys::*;
use harness::cl::{ImageFormat, named};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// As Direct3D's headers spell it.
    pub c_name: &'static str,
    /// Zero where there is no Direct3D.
    pub code: u32,
    /// One, but for YUV formats. Planes after the first have half the width and half the height.
    pub planes: &'static [ImageFormat],
    pub source: &'static Location<'static>,
}

#[cfg(windows)]
mod codes {
    pub use windows::Win32::Graphics::Direct3D9::*;
    pub use windows::Win32::Graphics::Dxgi::Common::*;

    pub const D3DFMT_NV12: D3DFORMAT = D3DFORMAT(u32::from_le_bytes(*b"NV12"));
    pub const D3DFMT_YV12: D3DFORMAT = D3DFORMAT(u32::from_le_bytes(*b"YV12"));
}

macro_rules! format_of {
    ($name:ident: $($order:ident $data_type:ident),+) => {
        Format {
            c_name: stringify!($name),
            #[cfg(windows)]
            code: codes::$name.0 as _,
            #[cfg(not(windows))]
            code: 0,
            planes: &[$(ImageFormat { order: named!($order), data_type: named!($data_type) }),+],
            source: Location::caller(),
        }
    };
}

pub const DXGI_FORMATS: [Format; 37] = [
    format_of!(DXGI_FORMAT_R32G32B32A32_FLOAT: CL_RGBA CL_FLOAT),
    format_of!(DXGI_FORMAT_R32G32B32A32_UINT: CL_RGBA CL_UNSIGNED_INT32),
    format_of!(DXGI_FORMAT_R32G32B32A32_SINT: CL_RGBA CL_SIGNED_INT32),
    format_of!(DXGI_FORMAT_R32G32_FLOAT: CL_RG CL_FLOAT),
    format_of!(DXGI_FORMAT_R32G32_UINT: CL_RG CL_UNSIGNED_INT32),
    format_of!(DXGI_FORMAT_R32G32_SINT: CL_RG CL_SIGNED_INT32),
    format_of!(DXGI_FORMAT_R32_FLOAT: CL_R CL_FLOAT),
    format_of!(DXGI_FORMAT_R32_UINT: CL_R CL_UNSIGNED_INT32),
    format_of!(DXGI_FORMAT_R32_SINT: CL_R CL_SIGNED_INT32),
    format_of!(DXGI_FORMAT_R16G16B16A16_FLOAT: CL_RGBA CL_HALF_FLOAT),
    format_of!(DXGI_FORMAT_R16G16B16A16_UNORM: CL_RGBA CL_UNORM_INT16),
    format_of!(DXGI_FORMAT_R16G16B16A16_UINT: CL_RGBA CL_UNSIGNED_INT16),
    format_of!(DXGI_FORMAT_R16G16B16A16_SNORM: CL_RGBA CL_SNORM_INT16),
    format_of!(DXGI_FORMAT_R16G16B16A16_SINT: CL_RGBA CL_SIGNED_INT16),
    format_of!(DXGI_FORMAT_R16G16_FLOAT: CL_RG CL_HALF_FLOAT),
    format_of!(DXGI_FORMAT_R16G16_UNORM: CL_RG CL_UNORM_INT16),
    format_of!(DXGI_FORMAT_R16G16_UINT: CL_RG CL_UNSIGNED_INT16),
    format_of!(DXGI_FORMAT_R16G16_SNORM: CL_RG CL_SNORM_INT16),
    format_of!(DXGI_FORMAT_R16G16_SINT: CL_RG CL_SIGNED_INT16),
    format_of!(DXGI_FORMAT_R16_FLOAT: CL_R CL_HALF_FLOAT),
    format_of!(DXGI_FORMAT_R16_UNORM: CL_R CL_UNORM_INT16),
    format_of!(DXGI_FORMAT_R16_UINT: CL_R CL_UNSIGNED_INT16),
    format_of!(DXGI_FORMAT_R16_SNORM: CL_R CL_SNORM_INT16),
    format_of!(DXGI_FORMAT_R16_SINT: CL_R CL_SIGNED_INT16),
    format_of!(DXGI_FORMAT_R8G8B8A8_UNORM: CL_RGBA CL_UNORM_INT8),
    format_of!(DXGI_FORMAT_R8G8B8A8_UINT: CL_RGBA CL_UNSIGNED_INT8),
    format_of!(DXGI_FORMAT_R8G8B8A8_SNORM: CL_RGBA CL_SNORM_INT8),
    format_of!(DXGI_FORMAT_R8G8B8A8_SINT: CL_RGBA CL_SIGNED_INT8),
    format_of!(DXGI_FORMAT_R8G8_UNORM: CL_RG CL_UNORM_INT8),
    format_of!(DXGI_FORMAT_R8G8_UINT: CL_RG CL_UNSIGNED_INT8),
    format_of!(DXGI_FORMAT_R8G8_SNORM: CL_RG CL_SNORM_INT8),
    format_of!(DXGI_FORMAT_R8G8_SINT: CL_RG CL_SIGNED_INT8),
    format_of!(DXGI_FORMAT_R8_UNORM: CL_R CL_UNORM_INT8),
    format_of!(DXGI_FORMAT_R8_UINT: CL_R CL_UNSIGNED_INT8),
    format_of!(DXGI_FORMAT_R8_SNORM: CL_R CL_SNORM_INT8),
    format_of!(DXGI_FORMAT_R8_SINT: CL_R CL_SIGNED_INT8),
    NOT_OF_NV,
];

/// The one that the table of NVIDIA's extensions lacks.
pub const NOT_OF_NV: Format = format_of!(DXGI_FORMAT_B8G8R8A8_UNORM: CL_BGRA CL_UNORM_INT8);

pub const NV12: Format = format_of!(D3DFMT_NV12: CL_R CL_UNORM_INT8, CL_RG CL_UNORM_INT8);
pub const YV12: Format =
    format_of!(D3DFMT_YV12: CL_R CL_UNORM_INT8, CL_R CL_UNORM_INT8, CL_R CL_UNORM_INT8);

pub const DX9_FORMATS: [Format; 18] = [
    NV12,
    YV12,
    format_of!(D3DFMT_R32F: CL_R CL_FLOAT),
    format_of!(D3DFMT_R16F: CL_R CL_HALF_FLOAT),
    format_of!(D3DFMT_L16: CL_R CL_UNORM_INT16),
    format_of!(D3DFMT_A8: CL_A CL_UNORM_INT8),
    format_of!(D3DFMT_L8: CL_R CL_UNORM_INT8),
    format_of!(D3DFMT_G32R32F: CL_RG CL_FLOAT),
    format_of!(D3DFMT_G16R16F: CL_RG CL_HALF_FLOAT),
    format_of!(D3DFMT_G16R16: CL_RG CL_UNORM_INT16),
    format_of!(D3DFMT_A8L8: CL_RG CL_UNORM_INT8),
    format_of!(D3DFMT_A32B32G32R32F: CL_RGBA CL_FLOAT),
    format_of!(D3DFMT_A16B16G16R16F: CL_RGBA CL_HALF_FLOAT),
    format_of!(D3DFMT_A16B16G16R16: CL_RGBA CL_UNORM_INT16),
    format_of!(D3DFMT_A8B8G8R8: CL_RGBA CL_UNORM_INT8),
    format_of!(D3DFMT_X8B8G8R8: CL_RGBA CL_UNORM_INT8),
    format_of!(D3DFMT_A8R8G8B8: CL_BGRA CL_UNORM_INT8),
    format_of!(D3DFMT_X8R8G8B8: CL_BGRA CL_UNORM_INT8),
];

// In no table. Their OpenCL formats stand only for the size of a pixel.
pub const UNLISTED_DXGI: [Format; 3] = [
    format_of!(DXGI_FORMAT_R11G11B10_FLOAT: CL_RGBA CL_UNORM_INT8),
    format_of!(DXGI_FORMAT_R10G10B10A2_UNORM: CL_RGBA CL_UNORM_INT8),
    format_of!(DXGI_FORMAT_R8G8B8A8_UNORM_SRGB: CL_RGBA CL_UNORM_INT8),
];
pub const UNLISTED_DX9: [Format; 2] = [
    format_of!(D3DFMT_R5G6B5: CL_RG CL_UNORM_INT8),
    format_of!(D3DFMT_A2R10G10B10: CL_RGBA CL_UNORM_INT8),
];

/// What a buffer is taken to hold.
pub const BYTES: Format = format_of!(DXGI_FORMAT_UNKNOWN: CL_R CL_UNSIGNED_INT8);

impl Format {
    /// The listed format with this [`name`](Self::name).
    pub fn named(name: &str) -> Format {
        let mut listed = DXGI_FORMATS.into_iter().chain(DX9_FORMATS);
        listed.find(|format| format.name() == name).expect("the format is listed")
    }

    /// As in the names of cases: `r16g16_snorm`.
    pub fn name(self) -> String {
        self.c_name.trim_start_matches("DXGI_FORMAT_").trim_start_matches("D3DFMT_").to_lowercase()
    }

    pub fn is_planar(self) -> bool {
        self.planes.len() > 1
    }

    /// Whether the last byte of each pixel is padding, which nothing has to keep.
    pub fn is_padded(self) -> bool {
        self.c_name.starts_with("D3DFMT_X8")
    }
}

#[cfg(test)]
mod tests {
    use fixtures::exchange::{channel_bytes, lanes};

    use super::*;

    #[test]
    fn a_pixel_has_as_many_bits_as_the_name_of_its_format() {
        for format in DXGI_FORMATS.iter().chain(&DX9_FORMATS[2..]) {
            let name = format.name();
            let numbers = name.split(|c: char| !c.is_ascii_digit());
            let bits: usize = numbers.filter_map(|number| number.parse::<usize>().ok()).sum();
            let ImageFormat { order, data_type } = format.planes[0];
            assert_eq!(lanes(order).len() * channel_bytes(data_type) * 8, bits, "{name}");
        }
    }
}
