//! Reads and writes the bits of a GL object, packed as OpenCL lays them out.

use std::num::NonZeroU32;

use bridge_core::ffi::Result;
use cl::sys::*;
use glow::*;

use super::object::binding_target;
use super::{Gl, Layout, Object};
use crate::formats::Format;

pub fn allocate(size: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
    bytes.resize(size, 0);
    Ok(bytes)
}

/// Where an image of this format is attached, and the mask that blits it.
pub fn attachment(format: Format) -> (u32, u32) {
    match (format.is_depth(), format.has_stencil()) {
        (true, true) => (DEPTH_STENCIL_ATTACHMENT, DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT),
        (true, false) => (DEPTH_ATTACHMENT, DEPTH_BUFFER_BIT),
        (false, _) => (COLOR_ATTACHMENT0, COLOR_BUFFER_BIT),
    }
}

/// A 2D texture, or one slice of another.
#[derive(Clone, Copy)]
pub struct Plane {
    pub format: Format,
    pub width: i32,
    pub height: i32,
}

impl Plane {
    fn of(layout: Layout) -> Plane {
        let format = layout.format.expect("only a buffer has no format");
        Plane { format, width: layout.size[0] as i32, height: layout.size[1] as i32 }
    }
}

impl Gl {
    /// `layout` must be what [`Gl::describe`] gives now.
    pub fn read(&self, object: Object, layout: Layout) -> Result<Vec<u8>> {
        let mut bytes = allocate(layout.bytes())?;
        match (layout.store, object) {
            (Some((buffer, offset)), _) => self.read_buffer_range(buffer, offset, &mut bytes),
            (None, _) if layout.samples > 0 => self.read_samples(object, layout, &mut bytes),
            (None, Object::Texture { .. }) => self.read_texture(object, layout, &mut bytes),
            (None, _) => self.with_scratch(Plane::of(layout), |scratch| {
                match object {
                    Object::Sibling(_) => self.copy_sibling(object, scratch, Plane::of(layout)),
                    _ => self.blit(object, scratch, Plane::of(layout)),
                }?;
                self.read_texture(scratch, layout, &mut bytes)
            }),
        }?;
        self.check(CL_OUT_OF_RESOURCES).map(|()| bytes)
    }

    /// Other contexts see the bytes once this has returned.
    pub fn write(&self, object: Object, layout: Layout, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), layout.bytes());
        match (layout.store, object) {
            (Some((buffer, offset)), _) => self.write_buffer_range(buffer, offset, bytes),
            (None, Object::Texture { .. }) => self.write_texture(object, layout, bytes),
            (None, _) => self.with_scratch(Plane::of(layout), |scratch| {
                self.write_texture(scratch, layout, bytes)?;
                match object {
                    Object::Sibling(_) => self.draw(scratch, [0, 0], object, Plane::of(layout)),
                    _ => self.blit(scratch, object, Plane::of(layout)),
                }
            }),
        }?;
        // SAFETY: the context is current.
        unsafe { self.finish() };
        self.check(CL_OUT_OF_RESOURCES)
    }

    /// Does `work` with `buffer` bound, and a new one bound to `GL_COPY_WRITE_BUFFER`. Immutable
    /// storage may allow neither a map nor `glBufferSubData`, but it always allows a copy.
    fn with_staging(&self, buffer: NonZeroU32, work: impl FnOnce() -> Result<()>) -> Result<()> {
        // SAFETY: the staging buffer is ours.
        self.with_bound(Object::Buffer(buffer), || unsafe {
            let staging = self.create_buffer().map_err(|_| CL_OUT_OF_RESOURCES)?;
            self.bind_buffer(COPY_WRITE_BUFFER, Some(staging));
            let outcome = work();
            self.delete_buffer(staging);
            outcome
        })
    }

    fn read_buffer_range(&self, buffer: NonZeroU32, offset: i32, bytes: &mut [u8]) -> Result<()> {
        let size = bytes.len() as i32;
        // SAFETY: a map that succeeds has `size` bytes.
        self.with_staging(buffer, || unsafe {
            self.buffer_data_size(COPY_WRITE_BUFFER, size, STREAM_READ);
            self.copy_buffer_sub_data(ARRAY_BUFFER, COPY_WRITE_BUFFER, offset, 0, size);
            let mapped = self.map_buffer_range(COPY_WRITE_BUFFER, 0, size, MAP_READ_BIT);
            self.check(CL_OUT_OF_RESOURCES)?;
            mapped.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len());
            self.unmap_buffer(COPY_WRITE_BUFFER);
            Ok(())
        })
    }

    fn write_buffer_range(&self, buffer: NonZeroU32, offset: i32, bytes: &[u8]) -> Result<()> {
        // SAFETY: GL checks the range.
        self.with_staging(buffer, || unsafe {
            self.buffer_data_u8_slice(COPY_WRITE_BUFFER, bytes, STREAM_COPY);
            self.copy_buffer_sub_data(
                COPY_WRITE_BUFFER,
                ARRAY_BUFFER,
                0,
                offset,
                bytes.len() as i32,
            );
            Ok(())
        })
    }

    fn read_texture(&self, texture: Object, layout: Layout, bytes: &mut [u8]) -> Result<()> {
        let Object::Texture { target, level, .. } = texture else { unreachable!() };
        let plane = Plane::of(layout);
        if self.is_es() {
            let mut slices = (0..).zip(bytes.chunks_mut(layout.bytes() / layout.size[2]));
            return slices.try_for_each(|(z, slice)| self.read_slice(texture, z, plane, slice));
        }
        let (format, kind) = (plane.format.pixel_format(), plane.format.pixel_type());
        self.with_bound(texture, || {
            // SAFETY: the bytes have the size of the level.
            unsafe {
                self.get_tex_image(target, level, format, kind, PixelPackData::Slice(Some(bytes)))
            };
            Ok(())
        })
    }

    fn read_samples(&self, texture: Object, layout: Layout, bytes: &mut [u8]) -> Result<()> {
        let (plane, samples) = (Plane::of(layout), layout.samples as i32);
        let slice = Layout { size: [layout.size[0], layout.size[1], 1], samples: 0, ..layout };
        self.with_scratch(plane, |scratch| {
            (0..).zip(bytes.chunks_mut(slice.bytes())).try_for_each(|(index, bytes)| {
                self.draw(texture, [index / samples, index % samples], scratch, plane)?;
                self.read_texture(scratch, slice, bytes)
            })
        })
    }

    /// OpenGL ES reads only from a framebuffer, and promises few formats there.
    fn read_slice(&self, texture: Object, z: i32, plane: Plane, bytes: &mut [u8]) -> Result<()> {
        let Plane { format, width, height } = plane;
        let read = |from: Object, z: i32, pixel_format: u32, kind: u32, bytes: &mut [u8]| {
            self.attached(READ_FRAMEBUFFER, attachment(format).0, from, z, || {
                let pixels = PixelPackData::Slice(Some(bytes));
                // SAFETY: the bytes have room for the plane, in that format.
                unsafe { self.read_pixels(0, 0, width, height, pixel_format, kind, pixels) };
                Ok(())
            })
        };
        if format.is_depth() || matches!(format.internal, RGBA8 | BGRA) {
            return read(texture, z, format.pixel_format(), format.pixel_type(), bytes);
        }
        let mut wide = allocate(width as usize * height as usize * 16)?;
        self.with_scratch(Plane { format: format.unsigned(), ..plane }, |scratch| {
            self.copy_bits(texture, z, scratch, plane);
            read(scratch, 0, RGBA_INTEGER, UNSIGNED_INT, &mut wide)
        })?;
        let size = format.channel_size();
        for (texel, wide) in bytes.chunks_mut(format.texel_size()).zip(wide.chunks(16)) {
            for (channel, wide) in texel.chunks_mut(size).zip(wide.chunks(4)) {
                let low = if cfg!(target_endian = "little") { 0 } else { 4 - size };
                channel.copy_from_slice(&wide[low..][..size]);
            }
        }
        Ok(())
    }

    fn copy_bits(&self, src: Object, z: i32, dst: Object, Plane { width, height, .. }: Plane) {
        let (Object::Texture { target, level, name }, Object::Texture { name: dst, .. }) =
            (src, dst)
        else {
            unreachable!()
        };
        let bound = binding_target(target);
        let z = if bound == target { z } else { (target - TEXTURE_CUBE_MAP_POSITIVE_X) as i32 };
        let (copy, src, dst) = (self.further.glCopyImageSubData, name.get(), dst.get());
        // SAFETY: GL checks the names and ranges.
        unsafe { copy(src, bound, level, 0, 0, z, dst, TEXTURE_2D, 0, 0, 0, 0, width, height, 1) };
    }

    fn write_texture(&self, texture: Object, layout: Layout, bytes: &[u8]) -> Result<()> {
        let Object::Texture { target, level, .. } = texture else { unreachable!() };
        let Plane { format, width, height } = Plane::of(layout);
        let (format, kind, depth) =
            (format.pixel_format(), format.pixel_type(), layout.size[2] as i32);
        let pixels = PixelUnpackData::Slice(Some(bytes));
        self.with_bound(texture, || {
            // SAFETY: the bytes have the size that is named.
            unsafe {
                match target {
                    TEXTURE_1D => (self.further.glTexSubImage1D)(
                        target,
                        level,
                        0,
                        width,
                        format,
                        kind,
                        bytes.as_ptr(),
                    ),
                    TEXTURE_2D_ARRAY | TEXTURE_3D => self.tex_sub_image_3d(
                        target, level, 0, 0, 0, width, height, depth, format, kind, pixels,
                    ),
                    _ => self
                        .tex_sub_image_2d(target, level, 0, 0, width, height, format, kind, pixels),
                }
            }
            Ok(())
        })
    }

    /// In Mesa, a blit would take the first face or slice of the EGLImage's source.
    fn copy_sibling(
        &self,
        src: Object,
        dst: Object,
        Plane { width, height, .. }: Plane,
    ) -> Result<()> {
        self.attached(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, src, 0, || {
            self.with_bound(dst, || {
                // SAFETY: GL checks both images.
                unsafe { self.copy_tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, 0, 0, width, height) };
                Ok(())
            })
        })
    }

    fn blit(&self, src: Object, dst: Object, Plane { format, width, height }: Plane) -> Result<()> {
        let (point, mask) = attachment(format);
        self.attached(READ_FRAMEBUFFER, point, src, 0, || {
            self.attached(DRAW_FRAMEBUFFER, point, dst, 0, || {
                // SAFETY: GL checks both framebuffers.
                unsafe {
                    self.blit_framebuffer(0, 0, width, height, 0, 0, width, height, mask, NEAREST)
                };
                Ok(())
            })
        })
    }

    /// Does `work` with a new 2D texture.
    fn with_scratch(&self, plane: Plane, work: impl FnOnce(Object) -> Result<()>) -> Result<()> {
        // SAFETY: the texture is ours.
        unsafe {
            let texture = self.create_texture().map_err(|_| CL_OUT_OF_RESOURCES)?;
            self.bind_texture(TEXTURE_2D, Some(texture));
            self.tex_storage_2d(TEXTURE_2D, 1, plane.format.internal, plane.width, plane.height);
            for filter in [TEXTURE_MIN_FILTER, TEXTURE_MAG_FILTER] {
                self.tex_parameter_i32(TEXTURE_2D, filter, NEAREST as i32);
            }
            let scratch = Object::Texture { target: TEXTURE_2D, level: 0, name: texture.0 };
            let outcome = self.check(CL_OUT_OF_RESOURCES).and_then(|()| work(scratch));
            self.delete_texture(texture);
            outcome
        }
    }

    /// Does `work` with a framebuffer bound to `binding`, which has slice `z` of `object` at `point`.
    pub(super) fn attached<T>(
        &self,
        binding: u32,
        point: u32,
        object: Object,
        z: i32,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the framebuffer is ours, and GL judges the object.
        unsafe {
            let framebuffer = self.create_framebuffer().map_err(|_| CL_OUT_OF_RESOURCES)?;
            self.bind_framebuffer(binding, Some(framebuffer));
            match object {
                Object::Texture { target: TEXTURE_2D_ARRAY | TEXTURE_3D, level, name } => self
                    .framebuffer_texture_layer(binding, point, Some(NativeTexture(name)), level, z),
                Object::Texture { target, level, name } => self.framebuffer_texture_2d(
                    binding,
                    point,
                    target,
                    Some(NativeTexture(name)),
                    level,
                ),
                Object::Renderbuffer(name) | Object::Sibling(name) => {
                    let name = Some(NativeRenderbuffer(name));
                    self.framebuffer_renderbuffer(binding, point, RENDERBUFFER, name)
                }
                Object::Buffer(_) => unreachable!(),
            }
            let outcome = work();
            self.delete_framebuffer(framebuffer);
            outcome
        }
    }
}
