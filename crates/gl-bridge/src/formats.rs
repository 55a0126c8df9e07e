//! GL's internal formats, and the image formats that they become.

use cl::sys::*;

pub const CL_DEPTH_STENCIL: cl_channel_order = 0x10BE;
pub const CL_UNORM_INT24: cl_channel_type = 0x10DF;

/// A row of the specification's table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub internal: u32,
    pub order: cl_channel_order,
    pub data_type: cl_channel_type,
}

/// For each data type, the internal formats with one, two and four channels.
const COLOUR: [(cl_channel_type, [u32; 3]); 12] = {
    use glow::*;
    [
        (CL_UNORM_INT8, [R8, RG8, RGBA8]),
        (CL_UNORM_INT16, [R16, RG16, RGBA16]),
        (CL_SNORM_INT8, [R8_SNORM, RG8_SNORM, RGBA8_SNORM]),
        (CL_SNORM_INT16, [R16_SNORM, RG16_SNORM, RGBA16_SNORM]),
        (CL_SIGNED_INT8, [R8I, RG8I, RGBA8I]),
        (CL_SIGNED_INT16, [R16I, RG16I, RGBA16I]),
        (CL_SIGNED_INT32, [R32I, RG32I, RGBA32I]),
        (CL_UNSIGNED_INT8, [R8UI, RG8UI, RGBA8UI]),
        (CL_UNSIGNED_INT16, [R16UI, RG16UI, RGBA16UI]),
        (CL_UNSIGNED_INT32, [R32UI, RG32UI, RGBA32UI]),
        (CL_HALF_FLOAT, [R16F, RG16F, RGBA16F]),
        (CL_FLOAT, [R32F, RG32F, RGBA32F]),
    ]
};

pub const DEPTH_FLOAT: Format =
    Format { internal: glow::DEPTH_COMPONENT32F, order: CL_DEPTH, data_type: CL_FLOAT };

const OTHERS: [Format; 6] = [
    Format { internal: glow::SRGB8_ALPHA8, order: CL_sRGBA, data_type: CL_UNORM_INT8 },
    Format { internal: glow::BGRA, order: CL_BGRA, data_type: CL_UNORM_INT8 },
    Format { internal: glow::DEPTH_COMPONENT16, order: CL_DEPTH, data_type: CL_UNORM_INT16 },
    DEPTH_FLOAT,
    Format { internal: glow::DEPTH24_STENCIL8, order: CL_DEPTH_STENCIL, data_type: CL_UNORM_INT24 },
    Format { internal: glow::DEPTH32F_STENCIL8, order: CL_DEPTH_STENCIL, data_type: CL_FLOAT },
];

fn all() -> impl Iterator<Item = Format> {
    let rows = |(data_type, internals): (cl_channel_type, [u32; 3])| {
        let pairs = internals.into_iter().zip([CL_R, CL_RG, CL_RGBA]);
        pairs.map(move |(internal, order)| Format { internal, order, data_type })
    };
    COLOUR.into_iter().flat_map(rows).chain(OTHERS)
}

impl Format {
    pub fn of(internal: u32) -> Option<Format> {
        all().find(|format| format.internal == internal)
    }

    /// The format that GL chose for an unsized one, from the bits of red, green, blue and alpha,
    /// and their type, such as `GL_UNSIGNED_NORMALIZED`.
    pub fn with_components(bits: [usize; 4], component_type: u32) -> Option<Format> {
        all().find(|format| {
            let expected =
                |channel| format.channel_size() * 8 * usize::from(channel < format.channels());
            bits == [0, 1, 2, 3].map(expected) && format.component_type() == component_type
        })
    }

    /// The unsigned integer format of the same shape, through which bits pass unchanged.
    pub fn unsigned(self) -> Format {
        let bits =
            [0, 1, 2, 3].map(|it| self.channel_size() * 8 * usize::from(it < self.channels()));
        Format::with_components(bits, glow::UNSIGNED_INT).expect("the table has every shape")
    }

    pub fn is_depth(self) -> bool {
        matches!(self.order, CL_DEPTH | CL_DEPTH_STENCIL)
    }

    pub fn has_stencil(self) -> bool {
        self.order == CL_DEPTH_STENCIL
    }

    pub fn is_integer(self) -> bool {
        matches!(self.component_type(), glow::INT | glow::UNSIGNED_INT)
    }

    pub fn channels(self) -> usize {
        match self.order {
            // Depth and stencil share one word.
            _ if self.data_type == CL_UNORM_INT24 => 1,
            CL_R | CL_DEPTH => 1,
            CL_RG | CL_DEPTH_STENCIL => 2,
            _ => 4,
        }
    }

    pub fn channel_size(self) -> usize {
        match self.pixel_type() {
            glow::BYTE | glow::UNSIGNED_BYTE => 1,
            glow::SHORT | glow::UNSIGNED_SHORT | glow::HALF_FLOAT => 2,
            _ => 4,
        }
    }

    pub fn texel_size(self) -> usize {
        self.channels() * self.channel_size()
    }

    pub fn component_type(self) -> u32 {
        match self.data_type {
            CL_SNORM_INT8 | CL_SNORM_INT16 => glow::SIGNED_NORMALIZED,
            CL_SIGNED_INT8 | CL_SIGNED_INT16 | CL_SIGNED_INT32 => glow::INT,
            CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 | CL_UNSIGNED_INT32 => glow::UNSIGNED_INT,
            CL_HALF_FLOAT | CL_FLOAT => glow::FLOAT,
            _ => glow::UNSIGNED_NORMALIZED,
        }
    }

    /// With [`Self::pixel_type`], what makes GL transfer texels as OpenCL lays them out.
    pub fn pixel_format(self) -> u32 {
        match (self.order, self.is_integer()) {
            (CL_DEPTH, _) => glow::DEPTH_COMPONENT,
            (CL_DEPTH_STENCIL, _) => glow::DEPTH_STENCIL,
            (CL_BGRA, _) => glow::BGRA,
            (CL_R, false) => glow::RED,
            (CL_R, true) => glow::RED_INTEGER,
            (CL_RG, false) => glow::RG,
            (CL_RG, true) => glow::RG_INTEGER,
            (_, false) => glow::RGBA,
            (_, true) => glow::RGBA_INTEGER,
        }
    }

    pub fn pixel_type(self) -> u32 {
        match self.data_type {
            CL_UNORM_INT8 | CL_UNSIGNED_INT8 => glow::UNSIGNED_BYTE,
            CL_SNORM_INT8 | CL_SIGNED_INT8 => glow::BYTE,
            CL_UNORM_INT16 | CL_UNSIGNED_INT16 => glow::UNSIGNED_SHORT,
            CL_SNORM_INT16 | CL_SIGNED_INT16 => glow::SHORT,
            CL_UNSIGNED_INT32 => glow::UNSIGNED_INT,
            CL_SIGNED_INT32 => glow::INT,
            CL_HALF_FLOAT => glow::HALF_FLOAT,
            CL_UNORM_INT24 => glow::UNSIGNED_INT_24_8,
            _ if self.has_stencil() => glow::FLOAT_32_UNSIGNED_INT_24_8_REV,
            _ => glow::FLOAT,
        }
    }

    pub fn image_format(self) -> cl_image_format {
        cl_image_format { image_channel_order: self.order, image_channel_data_type: self.data_type }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unsized_format_is_found_by_its_components() {
        let find = |bits, kind| Format::with_components(bits, kind).map(|it| it.internal);
        assert_eq!(find([8; 4], glow::UNSIGNED_NORMALIZED), Some(glow::RGBA8));
        assert_eq!(find([16, 16, 0, 0], glow::FLOAT), Some(glow::RG16F));
        assert_eq!(find([8, 8, 8, 0], glow::UNSIGNED_NORMALIZED), None);
        assert_eq!(find([10, 10, 10, 2], glow::UNSIGNED_NORMALIZED), None);
    }
}
