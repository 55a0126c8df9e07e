//! The resources that cases share, and which parts of them are wrapped.

use std::fmt;
use std::panic::Location;

use crate::api::{Api, Interface};
use crate::description::bind::*;
use crate::description::{Description, Kind, Usage, misc};
use crate::format::{Format, NV12, YV12};

#[derive(Clone)]
pub struct Shape {
    pub description: Description,
    /// The indices of the parts.
    pub wrapped: Vec<usize>,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.description.fmt(f)
    }
}

/// A texture's shape, in any format.
#[derive(Clone, Copy)]
pub struct Texture {
    pub name: &'static str,
    size: [usize; 3],
    /// Zero asks for the full chain.
    mips: usize,
    slices: usize,
    /// Each a mip level and a slice.
    wrapped: &'static [(usize, usize)],
    misc: u32,
    /// The format that it has in the case of its own name.
    pub format: &'static str,
    pub source: &'static Location<'static>,
}

const RGBA8: &str = "r8g8b8a8_unorm";

/// The defaults, and the place of the row in this file.
#[track_caller]
const fn texture() -> Texture {
    let (mips, slices, wrapped, source) = (1, 1, &[(0, 0)], Location::caller());
    Texture { name: "", size: [1; 3], mips, slices, wrapped, misc: 0, format: RGBA8, source }
}

#[rustfmt::skip]
pub const TEXTURES: [Texture; 16] = [
    Texture { name: "1x1", size: [1, 1, 1], format: "r8_uint", ..texture() },
    Texture { name: "4x4", size: [4, 4, 1], format: "r32g32b32a32_float", ..texture() },
    Texture { name: "15x37", size: [15, 37, 1], format: "r8g8_sint",
        mips: 2, wrapped: &[(0, 0), (1, 0)], ..texture() },
    Texture { name: "37x5", size: [37, 5, 1], format: "r16_unorm",
        mips: 0, slices: 2, wrapped: &[(5, 0), (3, 1), (4, 1), (5, 1)], ..texture() },
    Texture { name: "65x17_misc_shared", size: [65, 17, 1], misc: misc::SHARED, ..texture() },
    Texture { name: "127x125", size: [127, 125, 1], format: "r16g16b16a16_float",
        mips: 4, wrapped: &[(3, 0), (2, 0), (1, 0), (0, 0)], ..texture() },
    Texture { name: "128x128", size: [128, 128, 1], format: "r32_uint",
        mips: 4, slices: 6, wrapped: &[(0, 1), (1, 0), (0, 2), (3, 5)], ..texture() },
    Texture { name: "256x256", size: [256, 256, 1], format: "r8_uint",
        mips: 0, slices: 256, wrapped: &[(0, 0), (1, 255), (2, 127), (3, 128)], ..texture() },
    Texture { name: "258x511", size: [258, 511, 1], format: "r16g16_snorm", ..texture() },
    Texture { name: "767x1025", size: [767, 1025, 1], format: "r16_sint",
        mips: 4, ..texture() },
    Texture { name: "2048x2048", size: [2048, 2048, 1], format: "r8_unorm", ..texture() },
    Texture { name: "4x4x4", size: [4, 4, 4], format: "r32g32b32a32_uint", ..texture() },
    Texture { name: "127x25x33", size: [127, 25, 33], format: "r8_sint", ..texture() },
    Texture { name: "127x55x33", size: [127, 55, 33], format: "r16g16b16a16_snorm", ..texture() },
    Texture { name: "128x256x64", size: [128, 256, 64], format: "r16_float",
        mips: 4, wrapped: &[(2, 0), (1, 0), (0, 0)], ..texture() },
    Texture { name: "512x64x32", size: [512, 64, 32],
        mips: 3, wrapped: &[(2, 0)], ..texture() },
];

/// Every format is tried in these at quick depth. Odd widths force padding after each row.
#[rustfmt::skip]
pub const SMALL_TEXTURES: [Texture; 2] = [
    Texture { name: "67x19", size: [67, 19, 1],
        mips: 3, slices: 2, wrapped: &[(0, 1), (1, 0), (2, 1)], ..texture() },
    Texture { name: "19x11x9", size: [19, 11, 9],
        mips: 3, wrapped: &[(1, 0), (0, 0)], ..texture() },
];

impl Texture {
    pub fn kind(&self) -> Kind {
        if self.size[2] > 1 { Kind::Texture3d } else { Kind::Texture2d }
    }

    /// Whether a wrapped mip level has a side that would be 0, did Direct3D not keep it at 1.
    pub fn has_clamped_side(&self) -> bool {
        let sides = &self.size[..if self.kind() == Kind::Texture3d { 3 } else { 2 }];
        self.wrapped.iter().any(|(mip, _)| sides.iter().any(|side| side >> mip == 0))
    }

    pub fn of(&self, format: Format) -> Shape {
        let Texture { size, mips, slices, misc, .. } = *self;
        let description =
            Description { mips, slices, misc, ..Description::new(self.kind(), format, size) };
        let index = |(mip, slice): &(usize, usize)| slice * description.levels() + mip;
        Shape { description, wrapped: self.wrapped.iter().map(index).collect() }
    }
}

#[derive(Clone, Copy)]
pub struct Buffers {
    pub name: &'static str,
    bind: u32,
    usage: Usage,
    /// In bytes.
    pub sizes: &'static [usize],
    pub source: &'static Location<'static>,
}

#[track_caller]
const fn buffers(usage: Usage) -> Buffers {
    Buffers { name: "", bind: 0, usage, sizes: &[], source: Location::caller() }
}

#[rustfmt::skip]
pub const BUFFERS: [Buffers; 7] = [
    Buffers { name: "constant_dynamic", bind: CONSTANT,
        sizes: &[0x100, 0x110, 0x1000, 0x1100, 0x8000], ..buffers(Usage::Dynamic) },
    Buffers { name: "shader_resource", bind: SHADER_RESOURCE,
        sizes: &[0x7FFFF, 0x10_0000, 0x11_0000], ..buffers(Usage::Default) },
    Buffers { name: "stream_output", bind: STREAM_OUTPUT,
        sizes: &[0x10_0000, 0x10_0001, 0x11_0000, 0x11_0001], ..buffers(Usage::Default) },
    Buffers { name: "vertex", bind: VERTEX, sizes: &[1, 0x10, 0x11, 0x121], ..buffers(Usage::Default) },
    Buffers { name: "vertex_dynamic", bind: VERTEX, sizes: &[0x12345], ..buffers(Usage::Dynamic) },
    Buffers { name: "index", bind: INDEX, sizes: &[0x1234, 0x12_3456], ..buffers(Usage::Default) },
    Buffers { name: "index_dynamic", bind: INDEX, sizes: &[0x11], ..buffers(Usage::Dynamic) },
];

impl Buffers {
    pub fn shapes(self) -> impl Iterator<Item = Shape> {
        self.sizes
            .iter()
            .map(move |bytes| whole(Description::buffer(*bytes, self.bind, self.usage)))
    }
}

/// With every part wrapped.
pub fn whole(description: Description) -> Shape {
    Shape { description, wrapped: (0..description.parts().len()).collect() }
}

pub fn surface(format: Format, [width, height]: [usize; 2]) -> Shape {
    whole(Description::new(Kind::Surface, format, [width, height, 1]))
}

/// A width that forces padding. Adapters round a YUV surface's height up, which moves its chroma
/// where a lock does not tell, so that height is a multiple of 32.
pub fn padded_surface(format: Format) -> Shape {
    surface(format, if format.is_planar() { [70, 32] } else { [67, 19] })
}

/// How many frames of which size a stream of YUV surfaces has.
pub fn stream(api: Api, format: Format) -> (usize, [usize; 2]) {
    let [nv12, yv12] = match (api.interface, api.uses_handles) {
        (Interface::D3d9Ex, false) => [(5, [256, 512]), (10, [256, 256])],
        (Interface::D3d9Ex, true) => [(7, [512, 256]), (15, [128, 128])],
        (Interface::Dxva, false) => [(20, [128, 128]), (5, [512, 512])],
        (Interface::Dxva, true) => [(40, [64, 64]), (2, [1024, 1024])],
        _ => [(10, [256, 256]), (3, [256, 256])],
    };
    if format == NV12 { nv12 } else { yv12 }
}

/// The sizes in which a format's own case shares it.
pub fn surfaces(api: Api, format: Format) -> Vec<Shape> {
    let size = if format.is_planar() { stream(api, format).1 } else { [256, 128] };
    let mut shapes = vec![padded_surface(format), surface(format, size)];
    if api.interface == Interface::D3d9 && format == YV12 {
        shapes.push(surface(format, [512, 256]));
    }
    shapes
}

/// One resource of each kind, with its name, for cases that are not about formats or shapes.
pub fn samples(api: Api) -> [(&'static str, Shape); 3] {
    if api.is_dx9() {
        return [
            ("nv12", surface(NV12, [256, 256])),
            ("yv12", surface(YV12, [256, 256])),
            ("a8r8g8b8", padded_surface(Format::named("a8r8g8b8"))),
        ];
    }
    let bytes = if api.interface == Interface::D3d10 { 1024 } else { 1124 };
    let array = Texture {
        name: "256x256",
        size: [256, 256, 1],
        mips: 4,
        slices: 4,
        wrapped: &[(1, 0), (3, 3), (0, 2)],
        ..texture()
    };
    [
        ("buffer", whole(Description::buffer(bytes, VERTEX, Usage::Default))),
        ("texture2d", array.of(Format::named(RGBA8))),
        ("texture3d", SMALL_TEXTURES[1].of(Format::named(RGBA8))),
    ]
}

/// The samples, and a texture with `MISC_SHARED`, which a driver is likeliest to share without a copy.
pub fn samples_with_shared(api: Api) -> Vec<(&'static str, Shape)> {
    let shared = TEXTURES.iter().filter(|texture| texture.misc != 0 && !api.is_dx9());
    let shared = shared.map(|texture| ("misc_shared", texture.of(Format::named(texture.format))));
    samples(api).into_iter().chain(shared).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_chain_counts_its_real_levels() {
        let chain = TEXTURES.iter().find(|texture| texture.slices == 256).unwrap();
        assert_eq!(chain.of(Format::named(chain.format)).wrapped, [0, 2296, 1145, 1155]);
    }
}
