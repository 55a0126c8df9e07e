//! The specification's table of OpenGL's internal formats, and the OpenCL formats that they map to.

use std::panic::Location;

use fixtures::constants::{CL_DEPTH_STENCIL, CL_UNORM_INT24};
use fixtures::exchange::Bits;
use harness::cl::sys::*;
use harness::cl::{ImageFormat, named};

use crate::native::{Api, Constant, gl};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub internal: Constant,
    /// The `format` and `type` in which its pixels are passed to and from OpenGL.
    pub external: [Constant; 2],
    /// The OpenCL format whose pixels have the same bytes.
    pub image: ImageFormat,
    pub pixel_bytes: usize,
    pub source: &'static Location<'static>,
}

macro_rules! format_of {
    ($internal:ident: $format:ident $type:ident, $bytes:literal => $order:ident $data_type:ident) => {
        Format {
            internal: gl!($internal),
            external: [gl!($format), gl!($type)],
            image: ImageFormat { order: named!($order), data_type: named!($data_type) },
            pixel_bytes: $bytes,
            source: Location::caller(),
        }
    };
}

pub const RGBA8: Format = format_of!(RGBA8: RGBA UNSIGNED_BYTE, 4 => CL_RGBA CL_UNORM_INT8);
pub const SRGB8_ALPHA8: Format =
    format_of!(SRGB8_ALPHA8: RGBA UNSIGNED_BYTE, 4 => CL_sRGBA CL_UNORM_INT8);
pub const RGBA32UI: Format =
    format_of!(RGBA32UI: RGBA_INTEGER UNSIGNED_INT, 16 => CL_RGBA CL_UNSIGNED_INT32);
/// What a buffer is taken to hold.
pub const R8UI: Format = format_of!(R8UI: RED_INTEGER UNSIGNED_BYTE, 1 => CL_R CL_UNSIGNED_INT8);

/// The first [`OLDEST`] were listed before OpenCL 2.0 too.
pub const COLOUR: [Format; 37] = [
    RGBA8,
    format_of!(RGBA16: RGBA UNSIGNED_SHORT, 8 => CL_RGBA CL_UNORM_INT16),
    format_of!(RGBA8I: RGBA_INTEGER BYTE, 4 => CL_RGBA CL_SIGNED_INT8),
    format_of!(RGBA16I: RGBA_INTEGER SHORT, 8 => CL_RGBA CL_SIGNED_INT16),
    format_of!(RGBA32I: RGBA_INTEGER INT, 16 => CL_RGBA CL_SIGNED_INT32),
    format_of!(RGBA8UI: RGBA_INTEGER UNSIGNED_BYTE, 4 => CL_RGBA CL_UNSIGNED_INT8),
    format_of!(RGBA16UI: RGBA_INTEGER UNSIGNED_SHORT, 8 => CL_RGBA CL_UNSIGNED_INT16),
    RGBA32UI,
    format_of!(RGBA16F: RGBA HALF_FLOAT, 8 => CL_RGBA CL_HALF_FLOAT),
    format_of!(RGBA32F: RGBA FLOAT, 16 => CL_RGBA CL_FLOAT),
    SRGB8_ALPHA8,
    format_of!(RGBA8_SNORM: RGBA BYTE, 4 => CL_RGBA CL_SNORM_INT8),
    format_of!(RGBA16_SNORM: RGBA SHORT, 8 => CL_RGBA CL_SNORM_INT16),
    format_of!(R8: RED UNSIGNED_BYTE, 1 => CL_R CL_UNORM_INT8),
    format_of!(R8_SNORM: RED BYTE, 1 => CL_R CL_SNORM_INT8),
    format_of!(R16: RED UNSIGNED_SHORT, 2 => CL_R CL_UNORM_INT16),
    format_of!(R16_SNORM: RED SHORT, 2 => CL_R CL_SNORM_INT16),
    format_of!(R16F: RED HALF_FLOAT, 2 => CL_R CL_HALF_FLOAT),
    format_of!(R32F: RED FLOAT, 4 => CL_R CL_FLOAT),
    format_of!(R8I: RED_INTEGER BYTE, 1 => CL_R CL_SIGNED_INT8),
    format_of!(R16I: RED_INTEGER SHORT, 2 => CL_R CL_SIGNED_INT16),
    format_of!(R32I: RED_INTEGER INT, 4 => CL_R CL_SIGNED_INT32),
    R8UI,
    format_of!(R16UI: RED_INTEGER UNSIGNED_SHORT, 2 => CL_R CL_UNSIGNED_INT16),
    format_of!(R32UI: RED_INTEGER UNSIGNED_INT, 4 => CL_R CL_UNSIGNED_INT32),
    format_of!(RG8: RG UNSIGNED_BYTE, 2 => CL_RG CL_UNORM_INT8),
    format_of!(RG8_SNORM: RG BYTE, 2 => CL_RG CL_SNORM_INT8),
    format_of!(RG16: RG UNSIGNED_SHORT, 4 => CL_RG CL_UNORM_INT16),
    format_of!(RG16_SNORM: RG SHORT, 4 => CL_RG CL_SNORM_INT16),
    format_of!(RG16F: RG HALF_FLOAT, 4 => CL_RG CL_HALF_FLOAT),
    format_of!(RG32F: RG FLOAT, 8 => CL_RG CL_FLOAT),
    format_of!(RG8I: RG_INTEGER BYTE, 2 => CL_RG CL_SIGNED_INT8),
    format_of!(RG16I: RG_INTEGER SHORT, 4 => CL_RG CL_SIGNED_INT16),
    format_of!(RG32I: RG_INTEGER INT, 8 => CL_RG CL_SIGNED_INT32),
    format_of!(RG8UI: RG_INTEGER UNSIGNED_BYTE, 2 => CL_RG CL_UNSIGNED_INT8),
    format_of!(RG16UI: RG_INTEGER UNSIGNED_SHORT, 4 => CL_RG CL_UNSIGNED_INT16),
    format_of!(RG32UI: RG_INTEGER UNSIGNED_INT, 8 => CL_RG CL_UNSIGNED_INT32),
];

const OLDEST: usize = 10;

pub const DEPTH: [Format; 4] = [
    format_of!(DEPTH_COMPONENT16: DEPTH_COMPONENT UNSIGNED_SHORT, 2 => CL_DEPTH CL_UNORM_INT16),
    format_of!(DEPTH_COMPONENT32F: DEPTH_COMPONENT FLOAT, 4 => CL_DEPTH CL_FLOAT),
    format_of!(DEPTH24_STENCIL8: DEPTH_STENCIL UNSIGNED_INT_24_8, 4 => CL_DEPTH_STENCIL CL_UNORM_INT24),
    format_of!(DEPTH32F_STENCIL8: DEPTH_STENCIL FLOAT_32_UNSIGNED_INT_24_8_REV, 8 => CL_DEPTH_STENCIL CL_FLOAT),
];

/// Those whose size OpenGL chooses. OpenGL ES makes its one `GL_RGBA8`.
pub fn unsized_formats(api: Api) -> &'static [Format] {
    const OF_GL: [Format; 2] = [
        format_of!(RGBA: RGBA UNSIGNED_INT_8_8_8_8_REV, 4 => CL_RGBA CL_UNORM_INT8),
        format_of!(RGBA: BGRA UNSIGNED_INT_8_8_8_8_REV, 4 => CL_BGRA CL_UNORM_INT8),
    ];
    const OF_GLES: [Format; 1] = [format_of!(RGBA: RGBA UNSIGNED_BYTE, 4 => CL_RGBA CL_UNORM_INT8)];
    if api == Api::Gl { &OF_GL } else { &OF_GLES }
}

/// In no table. Each OpenCL format here only has as many bits.
pub const UNLISTED: [Format; 4] = [
    format_of!(RGB8: RGB UNSIGNED_BYTE, 3 => CL_RGB CL_UNORM_INT8),
    format_of!(RGB16UI: RGB_INTEGER UNSIGNED_SHORT, 6 => CL_RGB CL_UNSIGNED_INT16),
    format_of!(RGB32I: RGB_INTEGER INT, 12 => CL_RGB CL_SIGNED_INT32),
    format_of!(RGB32F: RGB FLOAT, 12 => CL_RGB CL_FLOAT),
];

/// How a kernel or a shader reads a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Float,
    Signed,
    Unsigned,
    Depth,
}

impl Format {
    /// The listed format with this [`name`](Self::name).
    pub fn named(name: &str) -> Format {
        COLOUR.into_iter().find(|format| format.name() == name).expect("the format is listed")
    }

    /// As in the names of cases: `rg16_snorm`.
    pub fn name(self) -> String {
        let constant = if self.is_sized() { self.internal } else { self.external[0] };
        constant.name["GL_".len()..].to_lowercase()
    }

    pub fn is_sized(self) -> bool {
        self.internal != gl!(RGBA)
    }

    pub fn is_since_2_0(self) -> bool {
        COLOUR[OLDEST..].contains(&self)
    }

    pub fn has_stencil(self) -> bool {
        self.image.order.value == CL_DEPTH_STENCIL
    }

    pub fn is_snorm(self) -> bool {
        matches!(self.image.data_type.value, CL_SNORM_INT8 | CL_SNORM_INT16)
    }

    pub fn class(self) -> Class {
        match (self.image.order.value, self.image.data_type.value) {
            (CL_DEPTH | CL_DEPTH_STENCIL, _) => Class::Depth,
            (_, CL_SIGNED_INT8 | CL_SIGNED_INT16 | CL_SIGNED_INT32) => Class::Signed,
            (_, CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 | CL_UNSIGNED_INT32) => Class::Unsigned,
            _ => Class::Float,
        }
    }

    /// What it may arrive as. OpenGL does not say in which order it stores four bytes of colour.
    pub fn images(self) -> Vec<ImageFormat> {
        let other = match (self.image.order.value, self.image.data_type.value) {
            (CL_RGBA, CL_UNORM_INT8) => Some(named!(CL_BGRA)),
            (CL_BGRA, _) => Some(named!(CL_RGBA)),
            _ => None,
        };
        let other = other.map(|order| ImageFormat { order, ..self.image });
        [self.image].into_iter().chain(other).collect()
    }

    /// OpenGL may convert whatever it is given, so it gets only values that a kernel keeps too.
    pub fn bits(self) -> Bits {
        let order = if self.has_stencil() { named!(CL_DEPTH) } else { self.image.order };
        Bits::kept_by_kernels(ImageFormat { order, ..self.image })
    }
}

#[cfg(test)]
mod tests {
    use fixtures::exchange::{channel_bytes, lanes};

    use super::*;

    #[test]
    fn a_colour_format_has_the_channels_and_bits_of_its_name() {
        for format in COLOUR.into_iter().filter(|format| *format != SRGB8_ALPHA8) {
            let (name, ImageFormat { order, data_type }) = (format.name(), format.image);
            let channels = order.name["CL_".len()..].to_lowercase();
            let kind = match data_type.name {
                it if it.contains("SNORM") => "_snorm",
                it if it.contains("FLOAT") => "f",
                it if it.contains("UNSIGNED") => "ui",
                it if it.contains("SIGNED") => "i",
                _ => "",
            };
            assert_eq!(name, format!("{channels}{}{kind}", 8 * channel_bytes(data_type)));
            assert_eq!(format.pixel_bytes, lanes(order).len() * channel_bytes(data_type), "{name}");
        }
    }
}
