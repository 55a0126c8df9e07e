//! Judges a GL object, and finds its size and format.

use std::num::NonZeroU32;

use bridge_core::ffi::{Result, require};
use cl::sys::cl_egl::CL_INVALID_EGL_OBJECT_KHR;
use cl::sys::*;
use glow::*;

use super::{Gl, OfEgl, egl};
use crate::formats::Format;

const TEXTURE_BORDER: u32 = 0x1005;

const CUBE_FACES: std::ops::RangeInclusive<u32> =
    TEXTURE_CUBE_MAP_POSITIVE_X..=TEXTURE_CUBE_MAP_NEGATIVE_Z;

/// A GL object.
#[derive(Clone, Copy, PartialEq)]
pub enum Object {
    Buffer(NonZeroU32),
    Texture {
        target: u32,
        level: i32,
        name: NonZeroU32,
    },
    Renderbuffer(NonZeroU32),
    /// A renderbuffer of the bridge's, which is a sibling of an `EGLImage`.
    Sibling(NonZeroU32),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    pub object_type: cl_mem_object_type,
    /// `None` for a buffer.
    pub format: Option<Format>,
    /// In texels, or in bytes for a buffer. Layers take the first unused dimension.
    pub size: [usize; 3],
    /// Zero but for a multisample texture, which has a slice for each sample of each layer.
    pub samples: usize,
    /// The buffer that holds the data of a buffer or a buffer texture, and the offset into it.
    pub store: Option<(NonZeroU32, i32)>,
}

impl Layout {
    pub fn image(
        object_type: cl_mem_object_type,
        format: Option<Format>,
        size: [i32; 3],
    ) -> Result<Self> {
        require(format.is_some(), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        Ok(Layout {
            object_type,
            format,
            size: size.map(|it| it as usize),
            samples: 0,
            store: None,
        })
    }

    pub fn bytes(self) -> usize {
        let texels = self.size.iter().product::<usize>() * self.samples.max(1);
        texels * self.format.map_or(1, Format::texel_size)
    }
}

/// The type of image that a texture target gives.
pub fn image_type(target: u32) -> Result<cl_mem_object_type> {
    match binding_target(target) {
        TEXTURE_1D => Ok(CL_MEM_OBJECT_IMAGE1D),
        TEXTURE_1D_ARRAY => Ok(CL_MEM_OBJECT_IMAGE1D_ARRAY),
        TEXTURE_BUFFER => Ok(CL_MEM_OBJECT_IMAGE1D_BUFFER),
        TEXTURE_2D | TEXTURE_RECTANGLE | TEXTURE_2D_MULTISAMPLE => Ok(CL_MEM_OBJECT_IMAGE2D),
        TEXTURE_CUBE_MAP if target != TEXTURE_CUBE_MAP => Ok(CL_MEM_OBJECT_IMAGE2D),
        TEXTURE_2D_ARRAY | TEXTURE_2D_MULTISAMPLE_ARRAY => Ok(CL_MEM_OBJECT_IMAGE2D_ARRAY),
        TEXTURE_3D => Ok(CL_MEM_OBJECT_IMAGE3D),
        _ => Err(CL_INVALID_VALUE),
    }
}

pub fn is_multisample(target: u32) -> bool {
    matches!(target, TEXTURE_2D_MULTISAMPLE | TEXTURE_2D_MULTISAMPLE_ARRAY)
}

pub fn binding_target(target: u32) -> u32 {
    if CUBE_FACES.contains(&target) { TEXTURE_CUBE_MAP } else { target }
}

/// One image of a texture. Its size is zero if it is not defined.
#[derive(Clone, Copy, PartialEq)]
struct Level {
    size: [i32; 3],
    internal: u32,
}

impl Gl {
    /// Does `work` with the object bound. A binding that stayed would keep a deleted object alive.
    pub(super) fn with_bound<T>(
        &self,
        object: Object,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // SAFETY: GL judges the names. Binding one that is not in use would make an object.
        let bind = |on: bool| unsafe {
            match object {
                Object::Buffer(name) => {
                    let name = Some(NativeBuffer(name)).filter(|&it| on && self.is_buffer(it));
                    self.bind_buffer(ARRAY_BUFFER, name);
                    name.is_some()
                }
                Object::Texture { target, name, .. } => {
                    let name = Some(NativeTexture(name)).filter(|&it| on && self.is_texture(it));
                    self.bind_texture(binding_target(target), name);
                    name.is_some()
                }
                Object::Renderbuffer(name) | Object::Sibling(name) => {
                    let name = Some(NativeRenderbuffer(name));
                    let name = name.filter(|&it| on && self.is_renderbuffer(it));
                    self.bind_renderbuffer(RENDERBUFFER, name);
                    name.is_some()
                }
            }
        };
        require(bind(true), CL_INVALID_GL_OBJECT)?;
        let outcome = self.check(CL_INVALID_GL_OBJECT).and_then(|()| work());
        bind(false);
        outcome
    }

    pub fn describe(&self, object: Object) -> Result<Layout> {
        self.with_bound(object, || match object {
            Object::Buffer(name) => self.describe_buffer(name),
            Object::Texture { target: TEXTURE_BUFFER, level, .. } => {
                require(level == 0, CL_INVALID_MIP_LEVEL)?;
                self.describe_buffer_texture()
            }
            Object::Texture { target, level, .. } if is_multisample(target) => {
                require(level == 0, CL_INVALID_MIP_LEVEL)?;
                self.describe_multisample(target)
            }
            Object::Texture { target, level, .. } => self.describe_texture(target, level),
            Object::Renderbuffer(_) | Object::Sibling(_) => self.describe_renderbuffer(object),
        })
    }

    /// Makes a renderbuffer that is a sibling of an `EGLImage`. It lives as long as the context.
    pub fn sibling_of(&self, image: usize) -> Result<Object> {
        // SAFETY: GL judges the image.
        let name = unsafe { self.create_renderbuffer() }.map_err(|_| CL_OUT_OF_RESOURCES)?;
        // SAFETY: as above.
        unsafe {
            self.bind_renderbuffer(RENDERBUFFER, Some(name));
            let of_egl = OfEgl::load(egl::address_of).ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)?;
            (of_egl.glEGLImageTargetRenderbufferStorageOES)(RENDERBUFFER, image);
            match self.get_error() {
                NO_ERROR => Ok(Object::Sibling(name.0)),
                INVALID_VALUE => Err(CL_INVALID_EGL_OBJECT_KHR),
                _ => Err(CL_IMAGE_FORMAT_NOT_SUPPORTED),
            }
        }
    }

    fn describe_buffer(&self, name: NonZeroU32) -> Result<Layout> {
        let mut size = 0;
        // SAFETY: the output has room for one value.
        unsafe { (self.further.glGetBufferParameteri64v)(ARRAY_BUFFER, BUFFER_SIZE, &mut size) };
        require(size > 0, CL_INVALID_GL_OBJECT)?;
        require(size <= i32::MAX.into(), CL_OUT_OF_RESOURCES)?;
        let size = [size as usize, 1, 1];
        Ok(Layout {
            object_type: CL_MEM_OBJECT_BUFFER,
            format: None,
            size,
            samples: 0,
            store: Some((name, 0)),
        })
    }

    fn describe_buffer_texture(&self) -> Result<Layout> {
        let ask = |query: u32| self.level_parameter(TEXTURE_BUFFER, 0, query);
        let buffer = NonZeroU32::new(ask(TEXTURE_BUFFER_DATA_STORE_BINDING) as u32);
        let buffer = buffer.ok_or(CL_INVALID_GL_OBJECT)?;
        let offset = ask(TEXTURE_BUFFER_OFFSET);
        let format = Format::of(ask(TEXTURE_INTERNAL_FORMAT) as u32);
        let room = self.describe(Object::Buffer(buffer))?.bytes() as i32 - offset;
        let width = ask(TEXTURE_WIDTH).min(room / format.map_or(1, Format::texel_size) as i32);
        require(width > 0, CL_INVALID_GL_OBJECT)?;
        let layout = Layout::image(CL_MEM_OBJECT_IMAGE1D_BUFFER, format, [width, 1, 1])?;
        Ok(Layout { store: Some((buffer, offset)), ..layout })
    }

    fn describe_renderbuffer(&self, object: Object) -> Result<Layout> {
        // SAFETY: a renderbuffer is bound.
        let ask = |query: u32| unsafe { self.get_renderbuffer_parameter_i32(RENDERBUFFER, query) };
        let size = [ask(RENDERBUFFER_WIDTH), ask(RENDERBUFFER_HEIGHT), 1];
        require(!size.contains(&0), CL_INVALID_GL_OBJECT)?;
        require(ask(RENDERBUFFER_SAMPLES) == 0, CL_INVALID_OPERATION)?;
        let format = match ask(RENDERBUFFER_INTERNAL_FORMAT) as u32 {
            // An EGLImage's sibling has only such a format.
            RED | RG | RGB | RGBA => {
                self.attached(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, object, 0, || {
                    // SAFETY: the framebuffer has this attachment.
                    let ask = |query: u32| unsafe {
                        self.get_framebuffer_attachment_parameter_i32(
                            READ_FRAMEBUFFER,
                            COLOR_ATTACHMENT0,
                            query,
                        )
                    } as u32;
                    if ask(FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == SRGB {
                        return Ok(Format::of(SRGB8_ALPHA8));
                    }
                    let bits =
                        [0, 1, 2, 3].map(|it| ask(FRAMEBUFFER_ATTACHMENT_RED_SIZE + it) as usize);
                    Ok(Format::with_components(bits, ask(FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE)))
                })?
            }
            internal => Format::of(internal),
        };
        Layout::image(CL_MEM_OBJECT_IMAGE2D, format, size)
    }

    fn describe_texture(&self, target: u32, level: i32) -> Result<Layout> {
        let (base, last) = self.levels(target)?;
        let first = if self.is_es() { 0 } else { base };
        require((first..=last).contains(&level), CL_INVALID_MIP_LEVEL)?;
        require(self.is_complete(target, base, last), CL_INVALID_GL_OBJECT)?;
        let has_border = !self.is_es() && self.level_parameter(target, level, TEXTURE_BORDER) != 0;
        require(!has_border, CL_INVALID_OPERATION)?;
        self.describe_level(target, level)
    }

    fn describe_multisample(&self, target: u32) -> Result<Layout> {
        let layout = self.describe_level(target, 0)?;
        let samples = self.level_parameter(target, 0, TEXTURE_SAMPLES).max(1) as usize;
        require(samples.is_power_of_two(), CL_OUT_OF_RESOURCES)?;
        Ok(Layout { samples, ..layout })
    }

    fn describe_level(&self, target: u32, level: i32) -> Result<Layout> {
        let Level { size, internal } = self.level(target, level);
        require(!size.contains(&0), CL_INVALID_GL_OBJECT)?;
        let is_rgba8 =
            internal == RGBA && self.level_parameter(target, level, TEXTURE_RED_SIZE) == 8;
        Layout::image(
            image_type(target)?,
            Format::of(if is_rgba8 { RGBA8 } else { internal }),
            size,
        )
    }

    /// What GL calls the base level and q.
    fn levels(&self, target: u32) -> Result<(i32, i32)> {
        let ask = |query: u32| self.texture_parameter(target, query);
        let (mut base, mut max) = (ask(TEXTURE_BASE_LEVEL), ask(TEXTURE_MAX_LEVEL));
        if ask(TEXTURE_IMMUTABLE_FORMAT) != 0 {
            let last = ask(TEXTURE_IMMUTABLE_LEVELS).max(1) - 1;
            base = base.min(last);
            max = max.clamp(base, last);
        }
        let size = self.level(target, base).size;
        require(!size.contains(&0) && base <= max, CL_INVALID_GL_OBJECT)?;
        let longest = size.into_iter().take(halved_dimensions(target)).max().unwrap_or(1);
        Ok((base, max.min(base + longest.ilog2() as i32)))
    }

    /// By the rules of GL, under the texture's own filters.
    fn is_complete(&self, target: u32, base: i32, last: i32) -> bool {
        let [min, mag] = [TEXTURE_MIN_FILTER, TEXTURE_MAG_FILTER]
            .map(|it| self.texture_parameter(target, it) as u32);
        let first = self.level(target, base);
        let is_filtered = mag != NEAREST || !matches!(min, NEAREST | NEAREST_MIPMAP_NEAREST);
        if is_filtered && Format::of(first.internal).is_some_and(Format::is_integer) {
            return false;
        }
        let expected = |level: i32| {
            let mut size = first.size;
            let halved = &mut size[..halved_dimensions(target)];
            halved.iter_mut().for_each(|it| *it = (*it >> (level - base)).max(1));
            Level { size, ..first }
        };
        let needed = if matches!(min, NEAREST | LINEAR) { base..=base } else { base..=last };
        let mut faces = if CUBE_FACES.contains(&target) { CUBE_FACES } else { target..=target };
        faces.all(|face| needed.clone().all(|level| self.level(face, level) == expected(level)))
    }

    fn level(&self, target: u32, level: i32) -> Level {
        let ask = |query: u32| self.level_parameter(target, level, query);
        let size = [TEXTURE_WIDTH, TEXTURE_HEIGHT, TEXTURE_DEPTH].map(ask);
        Level { size, internal: ask(TEXTURE_INTERNAL_FORMAT) as u32 }
    }

    fn texture_parameter(&self, target: u32, query: u32) -> i32 {
        // SAFETY: each query has one value.
        unsafe { self.get_tex_parameter_i32(binding_target(target), query) }
    }

    fn level_parameter(&self, target: u32, level: i32, query: u32) -> i32 {
        let mut value = 0;
        // SAFETY: each query has one value.
        unsafe { (self.further.glGetTexLevelParameteriv)(target, level, query, &mut value) };
        value
    }
}

/// How many dimensions shrink from level to level.
fn halved_dimensions(target: u32) -> usize {
    match target {
        TEXTURE_RECTANGLE => 0,
        TEXTURE_1D | TEXTURE_1D_ARRAY => 1,
        TEXTURE_3D => 3,
        _ => 2,
    }
}
