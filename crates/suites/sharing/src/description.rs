//! What a Direct3D resource is like, and the parts of it that OpenCL can wrap.

use std::fmt;
use std::ops::Range;

use fixtures::exchange::Layout;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{ImageFormat, Rows, named};

use crate::format::{BYTES, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Buffer,
    Texture2d,
    Texture3d,
    Surface,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Buffer => "buffer",
            Kind::Texture2d => "texture2d",
            Kind::Texture3d => "texture3d",
            Kind::Surface => "surface",
        }
    }

    pub fn object_type(self) -> Named<cl_mem_object_type> {
        match self {
            Kind::Buffer => named!(CL_MEM_OBJECT_BUFFER),
            Kind::Texture2d | Kind::Surface => named!(CL_MEM_OBJECT_IMAGE2D),
            Kind::Texture3d => named!(CL_MEM_OBJECT_IMAGE3D),
        }
    }
}

/// With the numbers of Direct3D 10 and 11. A staging surface is one in system memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Default = 0,
    Immutable = 1,
    Dynamic = 2,
    Staging = 3,
}

/// Bind flags, which are the same in Direct3D 10 and 11.
pub mod bind {
    pub const VERTEX: u32 = 0x1;
    pub const INDEX: u32 = 0x2;
    pub const CONSTANT: u32 = 0x4;
    pub const SHADER_RESOURCE: u32 = 0x8;
    pub const STREAM_OUTPUT: u32 = 0x10;
    pub const RENDER_TARGET: u32 = 0x20;
}

/// Flags that let other devices open a resource, with the numbers of Direct3D 11.
pub mod misc {
    /// On a surface, this stands for a shared handle.
    pub const SHARED: u32 = 0x2;
    pub const KEYED_MUTEX: u32 = 0x100;
    pub const NT_HANDLE: u32 = 0x800;
}

#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub kind: Kind,
    pub format: Format,
    pub size: [usize; 3],
    /// Zero asks for the full chain.
    pub mips: usize,
    pub slices: usize,
    pub usage: Usage,
    pub bind: u32,
    pub samples: u32,
    pub misc: u32,
    /// Another device creates it, and this one opens it through its handle.
    pub is_opened: bool,
}

/// A whole buffer, a sub-resource or a plane.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub kind: Kind,
    pub index: u32,
    pub format: ImageFormat,
    pub is_padded: bool,
    pub rows: Rows,
    /// Where it starts when all parts are packed in order.
    pub offset: usize,
}

impl Description {
    pub fn new(kind: Kind, format: Format, size: [usize; 3]) -> Description {
        Description {
            kind,
            format,
            size,
            mips: 1,
            slices: 1,
            usage: Usage::Default,
            bind: bind::SHADER_RESOURCE | bind::RENDER_TARGET,
            samples: 1,
            misc: 0,
            is_opened: false,
        }
    }

    pub fn buffer(bytes: usize, bind: u32, usage: Usage) -> Description {
        Description { bind, usage, ..Description::new(Kind::Buffer, BYTES, [bytes, 1, 1]) }
    }

    /// The same, for this device alone.
    pub fn private(self) -> Description {
        Description { misc: 0, is_opened: false, ..self }
    }

    /// Whether every Direct3D 10 and 11 device can make it with its [`misc`] flags.
    pub fn has_promised_flags(&self) -> bool {
        let is_plain = self.kind == Kind::Texture2d && self.parts().len() == 1;
        self.misc == 0
            || self.misc == misc::SHARED && is_plain && self.format.name() == "r8g8b8a8_unorm"
    }

    /// The real number of mip levels.
    pub fn levels(&self) -> usize {
        let [width, height, depth] = self.size;
        if self.mips == 0 { width.max(height).max(depth).ilog2() as usize + 1 } else { self.mips }
    }

    /// In the order of their indices.
    pub fn parts(&self) -> Vec<Part> {
        let (planes, levels) = (self.format.planes, self.levels());
        let mut offset = 0;
        let part = |index: usize| {
            let (format, halvings) = match self.kind {
                Kind::Surface => (planes[index], index.min(1)),
                _ => (planes[0], index % levels),
            };
            let size = self.size.map(|length| (length >> halvings).max(1));
            let rows = Layout::image(self.kind.object_type(), format, size).rows;
            let (kind, is_padded) = (self.kind, self.format.is_padded());
            let part = Part { kind, index: index as u32, format, is_padded, rows, offset };
            offset += rows.bytes();
            part
        };
        (0..planes.len() * levels * self.slices).map(part).collect()
    }

    /// Of all parts, packed.
    pub fn bytes(&self) -> usize {
        self.parts().iter().map(|part| part.rows.bytes()).sum()
    }
}

/// One word, such as `texture2d-r8_uint-67x13-mips3-slices2`.
impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, format, [width, height, depth]) =
            (self.kind.name(), self.format.name(), self.size);
        match self.kind {
            Kind::Buffer => write!(f, "{kind}-{width}"),
            Kind::Surface => write!(f, "{format}-{width}x{height}"),
            Kind::Texture2d => write!(f, "{kind}-{format}-{width}x{height}"),
            Kind::Texture3d => write!(f, "{kind}-{format}-{width}x{height}x{depth}"),
        }?;
        for (label, count) in [("mips", self.levels()), ("slices", self.slices)] {
            if count > 1 {
                write!(f, "-{label}{count}")?;
            }
        }
        Ok(())
    }
}

impl Part {
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.rows.bytes()
    }

    /// Whether the byte at `offset` in this part has to be kept.
    pub fn is_significant(&self, offset: usize) -> bool {
        !self.is_padded || offset % 4 != 3
    }

    pub fn layout(&self) -> Layout {
        Layout { kind: self.kind.object_type(), format: self.format, rows: self.rows }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Buffer => f.write_str("the buffer"),
            Kind::Texture2d | Kind::Texture3d => write!(f, "sub-resource {}", self.index),
            Kind::Surface => write!(f, "plane {}", self.index),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{NV12, YV12};

    fn layout(description: Description) -> Vec<([usize; 3], usize)> {
        description.parts().iter().map(|part| (part.rows.size, part.offset)).collect()
    }

    #[test]
    fn mips_shrink_to_one_and_repeat_in_each_slice() {
        let plain = Description::new(Kind::Texture2d, Format::named("r16_uint"), [5, 2, 1]);
        assert_eq!(
            layout(Description { mips: 0, slices: 2, ..plain })[..4],
            [([5, 2, 1], 0), ([2, 1, 1], 20), ([1, 1, 1], 24), ([5, 2, 1], 26)]
        );
    }

    #[test]
    fn chroma_planes_are_half_as_wide_and_high() {
        let [nv12, yv12] = [NV12, YV12].map(|yuv| Description::new(Kind::Surface, yuv, [8, 4, 1]));
        assert_eq!(layout(yv12), [([8, 4, 1], 0), ([4, 2, 1], 32), ([4, 2, 1], 40)]);
        assert_eq!((nv12.parts().len(), nv12.bytes()), (2, 48));
    }
}
