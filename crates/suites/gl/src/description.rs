//! What an object of OpenGL is like, and the parts of it that OpenCL can wrap.

use std::fmt;
use std::ops::Range;

use fixtures::exchange::Layout;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{ImageFormat, Rows, named};

use crate::format::{Format, R8UI};
use crate::native::{Api, Constant, gl};

/// What an object is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// As in the names of cases.
    pub name: &'static str,
    pub constant: Constant,
    pub kind: Named<cl_mem_object_type>,
    pub object_type: Named<cl_gl_object_type>,
    /// How many sizes OpenGL takes for it, layers included.
    pub dimensions: usize,
    /// How many of those halve from one level to the next. None, if it has only level 0.
    pub halved: usize,
}

macro_rules! target {
    ($name:literal $constant:ident, $kind:ident, $object_type:ident, $dimensions:literal halving $halved:literal) => {
        Target {
            name: $name,
            constant: gl!($constant),
            kind: named!($kind),
            object_type: named!($object_type),
            dimensions: $dimensions,
            halved: $halved,
        }
    };
}

#[rustfmt::skip]
mod targets {
    use super::*;

    pub const BUFFER: Target = target!("buffer" ARRAY_BUFFER, CL_MEM_OBJECT_BUFFER, CL_GL_OBJECT_BUFFER, 1 halving 0);
    pub const RENDERBUFFER: Target = target!("renderbuffer" RENDERBUFFER, CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_RENDERBUFFER, 2 halving 0);
    pub const TEXTURE_1D: Target = target!("1d" TEXTURE_1D, CL_MEM_OBJECT_IMAGE1D, CL_GL_OBJECT_TEXTURE1D, 1 halving 1);
    pub const ARRAY_1D: Target = target!("1d_array" TEXTURE_1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY, 2 halving 1);
    pub const TEXTURE_BUFFER: Target = target!("1d_buffer" TEXTURE_BUFFER, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_GL_OBJECT_TEXTURE_BUFFER, 1 halving 0);
    pub const TEXTURE_2D: Target = target!("2d" TEXTURE_2D, CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_TEXTURE2D, 2 halving 2);
    pub const RECTANGLE: Target = target!("rectangle" TEXTURE_RECTANGLE, CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_TEXTURE2D, 2 halving 0);
    pub const CUBE: Target = target!("cube" TEXTURE_CUBE_MAP, CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_TEXTURE2D, 2 halving 2);
    pub const ARRAY_2D: Target = target!("2d_array" TEXTURE_2D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY, 3 halving 2);
    pub const TEXTURE_3D: Target = target!("3d" TEXTURE_3D, CL_MEM_OBJECT_IMAGE3D, CL_GL_OBJECT_TEXTURE3D, 3 halving 3);
    pub const MULTISAMPLE: Target = target!("2d_msaa" TEXTURE_2D_MULTISAMPLE, CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_TEXTURE2D, 2 halving 0);
    pub const MULTISAMPLE_ARRAY: Target = target!("2d_array_msaa" TEXTURE_2D_MULTISAMPLE_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY, 3 halving 0);
}
pub use targets::*;

const FACES: [Constant; 6] = [
    gl!(TEXTURE_CUBE_MAP_POSITIVE_X),
    gl!(TEXTURE_CUBE_MAP_NEGATIVE_X),
    gl!(TEXTURE_CUBE_MAP_POSITIVE_Y),
    gl!(TEXTURE_CUBE_MAP_NEGATIVE_Y),
    gl!(TEXTURE_CUBE_MAP_POSITIVE_Z),
    gl!(TEXTURE_CUBE_MAP_NEGATIVE_Z),
];

/// The textures of one sample.
pub fn textures(api: Api) -> Vec<Target> {
    let of_both = [TEXTURE_BUFFER, TEXTURE_2D, CUBE, ARRAY_2D, TEXTURE_3D];
    let of_gl = [TEXTURE_1D, ARRAY_1D, RECTANGLE].into_iter().filter(|_| api == Api::Gl);
    of_both.into_iter().chain(of_gl).collect()
}

impl Target {
    pub fn is_texture(self) -> bool {
        ![BUFFER, RENDERBUFFER].contains(&self)
    }

    pub fn is_multisample(self) -> bool {
        [MULTISAMPLE, MULTISAMPLE_ARRAY].contains(&self)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub target: Target,
    pub format: Format,
    /// Of level 0.
    pub size: [usize; 3],
    pub levels: usize,
    /// `GL_TEXTURE_BASE_LEVEL`.
    pub base_level: usize,
    pub samples: usize,
    /// Whether a texture's storage comes from `glTexStorage…`, and not `glTexImage…`.
    pub is_immutable: bool,
    /// Of a buffer.
    pub usage: Constant,
}

/// A whole buffer or renderbuffer, or one level of a texture or of a face.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The face, or else the object's target.
    pub target: Constant,
    pub level: usize,
    pub size: [usize; 3],
    /// Where it starts when all parts are packed in order. Within it, sample follows sample.
    pub offset: usize,
    pub bytes: usize,
}

impl Description {
    /// With one level. What the target lacks of `size` is left out.
    pub fn new(target: Target, format: Format, size: [usize; 3]) -> Description {
        let size = if target == CUBE { [size[0]; 3] } else { size };
        Description {
            target,
            format,
            size: std::array::from_fn(|axis| if axis < target.dimensions { size[axis] } else { 1 }),
            levels: 1,
            base_level: 0,
            samples: 1,
            is_immutable: false,
            usage: gl!(STATIC_DRAW),
        }
    }

    /// Its rows need padding in any format, and no two of its sides are alike.
    pub fn small(target: Target, format: Format) -> Description {
        Description::new(target, format, if target == CUBE { [13; 3] } else { [67, 13, 5] })
    }

    pub fn buffer(bytes: usize) -> Description {
        Description::new(BUFFER, R8UI, [bytes, 1, 1])
    }

    /// With every level that its target and size allow.
    pub fn mipmapped(self) -> Description {
        let longest = self.size[..self.target.halved].iter().max();
        Description { levels: longest.map_or(1, |side| side.ilog2() as usize + 1), ..self }
    }

    /// Level by level, and face by face within a level.
    pub fn parts(&self) -> Vec<Part> {
        let faces = if self.target == CUBE { &FACES[..] } else { &[self.target.constant] };
        let (mut parts, mut offset) = (Vec::new(), 0);
        for level in 0..self.levels {
            let halvings = |axis: usize| if axis < self.target.halved { level } else { 0 };
            let size = std::array::from_fn(|axis| (self.size[axis] >> halvings(axis)).max(1));
            let bytes = size.iter().product::<usize>() * self.samples * self.format.pixel_bytes;
            for &target in faces {
                parts.push(Part { target, level, size, offset, bytes });
                offset += bytes;
            }
        }
        parts
    }

    /// Of all parts, packed.
    pub fn bytes(&self) -> usize {
        self.parts().iter().map(|part| part.bytes).sum()
    }

    /// Of a part that has arrived in `format`.
    pub fn layout(&self, part: Part, format: ImageFormat) -> Layout {
        let rows = Rows { pixel_bytes: self.format.pixel_bytes, size: part.size };
        Layout { kind: self.target.kind, format, rows }
    }

    /// Such as "level 2 of GL_TEXTURE_2D".
    pub fn title(&self, part: Part) -> String {
        match self.target.is_texture() {
            true => format!("level {} of {}", part.level, part.target.name),
            false => format!("the {}", self.target.name),
        }
    }
}

impl Part {
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.bytes
    }
}

/// One word, such as `2d-r8ui-67x13-levels7`.
impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size: Vec<String> =
            self.size[..self.target.dimensions].iter().map(usize::to_string).collect();
        match self.target {
            BUFFER => write!(f, "buffer-{}", size[0]),
            target => write!(f, "{}-{}-{}", target.name, self.format.name(), size.join("x")),
        }?;
        let counts = [
            ("levels", self.levels, 1),
            ("base", self.base_level, 0),
            ("samples", self.samples, 1),
        ];
        for (label, count, _) in counts.into_iter().filter(|(_, count, plain)| count != plain) {
            write!(f, "-{label}{count}")?;
        }
        f.write_str(if self.is_immutable { "-immutable" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::RGBA8;

    #[test]
    fn layers_do_not_halve_and_a_cube_has_six_parts_in_each_level() {
        let sizes = |target| {
            let parts = Description::new(target, RGBA8, [5, 2, 9]).mipmapped().parts();
            parts.iter().map(|part| part.size).collect::<Vec<_>>()
        };
        assert_eq!(sizes(ARRAY_2D), [[5, 2, 9], [2, 1, 9], [1, 1, 9]]);
        assert_eq!(sizes(TEXTURE_3D), [[5, 2, 9], [2, 1, 4], [1, 1, 2], [1, 1, 1]]);
        assert_eq!(sizes(ARRAY_1D), [[5, 2, 1], [2, 2, 1], [1, 2, 1]]);
        assert_eq!((sizes(CUBE).len(), sizes(CUBE)[6]), (18, [2, 2, 1]));
        assert_eq!(sizes(RECTANGLE), [[5, 2, 1]]);
    }
}
