//! Buffers, textures and renderbuffers: making them, and passing their bytes to and from the host.
//!
//! All of it goes to the current context, which must be of the share group.

use std::cell::Cell;
use std::ffi::c_void;
use std::rc::Rc;

use harness::Result;
use harness::cl::arg::{Arg, Null, Pointer, Spelled};
use harness::cl::{Host, Pitched, Rows, trace};

use super::call::{Attributes, Called, Constant, Failure, Lacking, Origin, gl, written};
use super::context::EGL_NONE;
use super::functions::*;
use super::{Api, GlContext};
use crate::description::*;

/// A clone stands for the same object.
#[derive(Clone)]
pub struct Resource {
    pub context: Rc<GlContext>,
    pub description: Description,
    pub name: Spelled<u32>,
    /// Of a buffer texture.
    store: Option<Rc<Resource>>,
    /// Shared by all that stand for the object.
    owner: Rc<Owner>,
}

/// Marks its object for deletion when it is dropped.
struct Owner(Rc<GlContext>, Cell<Garbage>);

/// An object that waits to be deleted, since only a current context can do that.
#[derive(Clone, Copy)]
pub struct Garbage(Target, u32);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.garbage.borrow_mut().push(self.1.get());
    }
}

impl GlContext {
    /// No memory object of OpenCL may be left of what has been dropped.
    pub fn delete_garbage(&self) -> Called {
        let delete = |Garbage(target, name): Garbage| delete(target, &[name][..]);
        trace::paused(|| self.garbage.take().into_iter().try_for_each(delete))
    }
}

fn delete(target: Target, name: impl Arg<*const u32>) -> Called {
    // SAFETY: the list holds one name.
    unsafe {
        match target {
            BUFFER => glDeleteBuffers(1, name),
            RENDERBUFFER => glDeleteRenderbuffers(1, name),
            _ => glDeleteTextures(1, name),
        }
    }
}

pub(super) fn signed(size: [usize; 3]) -> [i32; 3] {
    size.map(|length| length as i32)
}

impl Resource {
    /// With undefined contents. Skips if OpenGL has no such object.
    pub fn new(context: &Rc<GlContext>, description: Description) -> Result<Resource> {
        let resource = Resource::without_storage(context, description);
        resource.and_then(Resource::with_storage).or_lacks(description)
    }

    /// It exists, since it has been bound.
    pub fn without_storage(context: &Rc<GlContext>, description: Description) -> Called<Resource> {
        // SAFETY: each call writes one name.
        let name = unsafe {
            match description.target {
                BUFFER => written("gl_buffer", |name| glGenBuffers(1, name)),
                RENDERBUFFER => written("renderbuffer", |name| glGenRenderbuffers(1, name)),
                _ => written("texture", |name| glGenTextures(1, name)),
            }
        }?;
        let owner = Rc::new(Owner(context.clone(), Garbage(description.target, name.0).into()));
        let resource = Resource { context: context.clone(), description, name, store: None, owner };
        resource.bind().map(|()| resource)
    }

    fn with_storage(mut self) -> Called<Resource> {
        let Description { target, format, levels, samples, usage, .. } = self.description;
        let (bound, internal, [width, height, depth]) =
            (target.constant, format.internal, signed(self.description.size));
        let (levels, samples) = (levels as i32, samples as i32);
        // SAFETY: no data is passed.
        unsafe {
            match target {
                BUFFER => glBufferData(bound, self.description.bytes(), Null, usage)?,
                RENDERBUFFER => {
                    let samples = if samples == 1 { 0 } else { samples };
                    glRenderbufferStorageMultisample(bound, samples, internal, width, height)?;
                }
                TEXTURE_BUFFER => {
                    let store = Description::buffer(self.description.bytes());
                    let store = Resource::without_storage(&self.context, store)?.with_storage()?;
                    glTexBuffer(bound, internal, store.name.clone())?;
                    self.store = Some(Rc::new(store));
                }
                MULTISAMPLE => {
                    glTexStorage2DMultisample(bound, samples, internal, width, height, 1)?
                }
                MULTISAMPLE_ARRAY => {
                    glTexStorage3DMultisample(bound, samples, internal, width, height, depth, 1)?;
                }
                _ if self.description.is_immutable => match target.dimensions {
                    1 => glTexStorage1D(bound, levels, internal, width)?,
                    2 => glTexStorage2D(bound, levels, internal, width, height)?,
                    _ => glTexStorage3D(bound, levels, internal, width, height, depth)?,
                },
                _ => self.description.parts().into_iter().try_for_each(|it| self.define(it))?,
            }
            if target.is_multisample() {
                let ask = |value| glGetTexLevelParameteriv(bound, 0, gl!(TEXTURE_SAMPLES), value);
                // OpenGL may give more, which leaves open what OpenCL should say.
                if trace::paused(|| written("samples", ask))?.0 != samples {
                    return Err(Failure::Other("it gave another number of samples"));
                }
            } else if target.is_texture() && target != TEXTURE_BUFFER {
                self.make_complete()?;
            }
        }
        Ok(self)
    }

    /// Gives storage to one part of a texture.
    pub fn define(&self, part: Part) -> Called {
        let (internal, [format, kind]) = (self.description.format.internal, self.external());
        let (target, level, [w, h, d]) = (part.target, part.level as i32, signed(part.size));
        // SAFETY: no data is passed.
        unsafe {
            match self.description.target.dimensions {
                1 => glTexImage1D(target, level, internal, w, 0, format, kind, Null),
                2 => glTexImage2D(target, level, internal, w, h, 0, format, kind, Null),
                _ => glTexImage3D(target, level, internal, w, h, d, 0, format, kind, Null),
            }
        }
    }

    /// Sets the parameters with which the described levels make a complete texture.
    pub fn make_complete(&self) -> Called {
        let Description { target, levels, base_level, .. } = self.description;
        let filter = if levels > 1 { gl!(NEAREST_MIPMAP_NEAREST) } else { gl!(NEAREST) };
        // SAFETY: only numbers are passed.
        unsafe {
            glTexParameteri(target.constant, gl!(TEXTURE_MIN_FILTER), filter)?;
            glTexParameteri(target.constant, gl!(TEXTURE_MAG_FILTER), gl!(NEAREST))?;
            if levels > 1 {
                glTexParameteri(target.constant, gl!(TEXTURE_MAX_LEVEL), levels as i32 - 1)?;
                glTexParameteri(target.constant, gl!(TEXTURE_BASE_LEVEL), base_level as i32)?;
            }
        }
        Ok(())
    }

    /// At once, and in a reproducer too.
    pub fn delete(&self) -> Called {
        let name = Spelled(&raw const self.name.0, format!("&{}", self.name.1));
        delete(self.description.target, name)?;
        self.owner.1.set(Garbage(self.description.target, 0));
        Ok(())
    }

    /// The same name, with new storage.
    pub fn redefined(&self, description: Description) -> Called<Resource> {
        self.bind()?;
        Resource { description, ..self.clone() }.with_storage()
    }

    /// Whether its name is still that of an object.
    pub fn exists(&self) -> Called<Spelled<bool>> {
        let (target, name) = (self.description.target, self.name.clone());
        let function = match target {
            BUFFER => "glIsBuffer",
            RENDERBUFFER => "glIsRenderbuffer",
            _ => "glIsTexture",
        };
        // SAFETY: all three have this signature.
        let is_object = unsafe {
            std::mem::transmute::<*mut c_void, extern "system" fn(u32) -> u8>(
                Origin::Gl.find(function)?,
            )
        };
        let in_c =
            format!("((cl_uchar (CL_API_CALL *)(cl_uint))gl_function(\"{function}\"))({})", name.1);
        Ok(Spelled(is_object(name.0) != 0, in_c))
    }

    pub(super) fn bind(&self) -> Called {
        let (target, name) = (self.description.target, self.name.clone());
        // SAFETY: only numbers are passed.
        unsafe {
            match target {
                BUFFER => glBindBuffer(target.constant, name),
                RENDERBUFFER => glBindRenderbuffer(target.constant, name),
                _ => glBindTexture(target.constant, name),
            }
        }
    }

    fn external(&self) -> [Constant; 2] {
        self.description.format.external
    }

    /// A 2D texture like one layer of `part`.
    pub(super) fn staging(&self, part: Part) -> Result<Resource> {
        Resource::new(
            &self.context,
            Description::new(TEXTURE_2D, self.description.format, part.size),
        )
    }

    /// Such a texture, with a copy of a part of a renderbuffer or a cube map.
    pub(super) fn staged(&self, part: Part) -> Result<Resource> {
        let staging = self.staging(part)?;
        copy((self, part), (&staging, staging.description.parts()[0]))?;
        Ok(staging)
    }

    /// `contents` holds all parts, packed in order.
    pub fn write(&self, contents: &Host<u8>) -> Result {
        assert_eq!(contents.values().len(), self.description.bytes());
        self.write_from(&contents.address(0))
    }

    pub(super) fn write_from(&self, start: &Pointer) -> Result {
        let (target, parts) = (self.description.target, self.description.parts());
        match target {
            TEXTURE_BUFFER => self.store.as_ref().expect("it has storage").write_from(start),
            MULTISAMPLE | MULTISAMPLE_ARRAY => self.draw_from(start),
            RENDERBUFFER => {
                let staging = self.staging(parts[0])?;
                staging.write_from(start)?;
                copy((&staging, staging.description.parts()[0]), (self, parts[0]))
            }
            _ => {
                self.bind()?;
                let upload = |part: Part| self.upload(part, start.offset(part.offset).cast());
                Ok(parts.into_iter().try_for_each(upload)?)
            }
        }
    }

    fn upload(&self, part: Part, data: Spelled<*const c_void>) -> Called {
        let (target, level, [w, h, d]) = (part.target, part.level as i32, signed(part.size));
        let [format, kind] = self.external();
        // SAFETY: `data` holds the part, and rows have no padding.
        unsafe {
            match self.description.target.dimensions {
                _ if self.description.target == BUFFER => {
                    glBufferSubData(target, 0, part.bytes, data)
                }
                1 => glTexSubImage1D(target, level, 0, w, format, kind, data),
                2 => glTexSubImage2D(target, level, 0, 0, w, h, format, kind, data),
                _ => glTexSubImage3D(target, level, 0, 0, 0, w, h, d, format, kind, data),
            }
        }
    }

    /// Whether [`read`](Self::read) can be used. OpenGL ES can only [`sample`](Self::sample) a texture.
    pub fn gives_bytes(&self) -> bool {
        let Description { target, format, .. } = self.description;
        let is_plain = !target.is_multisample() && !format.has_stencil();
        [BUFFER, TEXTURE_BUFFER].contains(&target) || self.context.api() == Api::Gl && is_plain
    }

    pub fn read(&self, part: Part) -> Result<Host<u8>> {
        let whole = |it: &Resource| it.read(it.description.parts()[0]);
        match self.description.target {
            TEXTURE_BUFFER => whole(self.store.as_ref().expect("it has storage")),
            RENDERBUFFER => whole(&self.staged(part)?),
            // SAFETY: the whole buffer is mapped while it is read.
            BUFFER => unsafe {
                self.bind()?;
                let Spelled(start, variable) =
                    glMapBufferRange(part.target, 0, part.bytes, gl!(MAP_READ_BIT))?;
                let mapped = Pitched { start: start.cast(), row: 0, slice: 0 };
                let rows = Rows { pixel_bytes: 1, size: part.size };
                let host = rows.load(mapped, &format!("{variable}, 0, 0"));
                glUnmapBuffer(part.target)?;
                Ok(host)
            },
            _ => {
                let (mut host, [format, kind]) = (Host::new(part.bytes), self.external());
                self.bind()?;
                // SAFETY: the block holds the part, and rows have no padding.
                unsafe {
                    glGetTexImage(part.target, part.level as i32, format, kind, host.pointer())
                }?;
                Ok(host)
            }
        }
    }
}

/// Between two parts of one size, with one layer.
fn copy(src: (&Resource, Part), dst: (&Resource, Part)) -> Result {
    let [width, height, _] = signed(src.1.size);
    let side = |(resource, part): (&Resource, Part)| {
        let target = resource.description.target;
        let face = part.target.value.wrapping_sub(glow::TEXTURE_CUBE_MAP_POSITIVE_X);
        let z = if target == CUBE { face as i32 } else { 0 };
        (resource.name.clone(), target.constant, part.level as i32, z)
    };
    let ((src, src_target, src_level, src_z), (dst, dst_target, dst_level, dst_z)) =
        (side(src), side(dst));
    // SAFETY: only numbers are passed.
    let copied = unsafe {
        glCopyImageSubData(
            src, src_target, src_level, 0, 0, src_z, dst, dst_target, dst_level, 0, 0, dst_z,
            width, height, 1,
        )
    };
    copied.or_lacks("copies between such images")
}

pub struct EglImage {
    pub display: Pointer,
    pub handle: Pointer,
}

impl EglImage {
    /// Of a part of a 2D texture, a cube map or a renderbuffer. It keeps the contents.
    pub fn new(resource: &Resource, part: Part) -> Result<EglImage> {
        const FIRST_FACE: u32 = 0x30B3;
        let level = (gl!(EGL_GL_TEXTURE_LEVEL_KHR = 0x30BC), part.level as i32);
        let pairs = [(gl!(EGL_IMAGE_PRESERVED_KHR = 0x30D2), 1), level];
        let (target, pairs): (Constant, &[(Constant, i32)]) = match resource.description.target {
            CUBE => {
                let value = FIRST_FACE + part.target.value - glow::TEXTURE_CUBE_MAP_POSITIVE_X;
                (Constant { value, name: format!("EGL_{}_KHR", part.target.name).leak() }, &pairs)
            }
            RENDERBUFFER => (gl!(EGL_GL_RENDERBUFFER_KHR = 0x30B9), &pairs[..1]),
            _ => (gl!(EGL_GL_TEXTURE_2D_KHR = 0x30B1), &pairs),
        };
        let attributes = Attributes::new(pairs, EGL_NONE);
        let (display, context) = (resource.context.display(), resource.context.handle.clone());
        let name = Spelled(resource.name.0 as usize, resource.name.1.clone());
        // SAFETY: the handles are valid, and the list has its end.
        let made =
            unsafe { eglCreateImageKHR(display.clone(), context, target, name, &attributes) };
        let handle = made.or_lacks(format_args!("EGL images of {}", resource.description))?;
        Ok(EglImage { display, handle })
    }
}

impl Drop for EglImage {
    fn drop(&mut self) {
        // SAFETY: it is destroyed once.
        let _ = unsafe { eglDestroyImageKHR(self.display.clone(), self.handle.clone()) };
    }
}
