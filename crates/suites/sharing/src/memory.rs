//! OpenCL commands on a whole part, be it a buffer or an image, and the comparison of their results.

use std::fmt::Display;

use harness::cl::{Event, Host, Mem, POISON, View, trace};
use harness::oracle::Allowed;
use harness::{Result, Stop};

use crate::description::{Kind, Part};
use crate::interop::{Access, Interop, READ_WRITE};

/// A memory object, and what it is like. The unsafe calls below rely on `part` being true of it.
pub struct Object {
    pub memory: Mem,
    pub part: Part,
}

impl Interop<'_> {
    /// An unshared object like `part`, poisoned on the device.
    pub fn ordinary(&self, part: Part, access: Access) -> Result<Object> {
        let (context, Part { kind, format, rows, .. }) = (self.context(), part);
        let is_listed = || {
            Ok::<bool, Stop>(
                context.image_formats(access, kind.object_type())?.contains(&format.values()),
            )
        };
        if kind == Kind::Surface && !trace::paused(is_listed)? {
            return Err(Stop::Skip(format!("the device has no ordinary image like {part}")));
        }
        let memory = match kind {
            Kind::Buffer => context.buffer(access, rows.bytes()),
            _ => context.image(access, kind.object_type(), format, rows.size),
        }?;
        let object = Object { memory, part };
        self.write(&object, &Host::new(rows.bytes()))?;
        Ok(object)
    }

    /// An unshared buffer with room for `part`, poisoned on the device.
    pub fn ordinary_buffer(&self, part: Part) -> Result<Mem> {
        let buffer = self.context().buffer(READ_WRITE, part.rows.bytes())?;
        self.queue().fill(&buffer, &POISON, 0, part.rows.bytes(), &[])?;
        Ok(buffer)
    }

    /// Blocks.
    pub fn read(&self, src: &Object) -> Result<Host<u8>> {
        let Object { memory, part } = src;
        let host = match part.kind {
            Kind::Buffer => self.queue().read(memory, 0, part.rows.bytes()),
            // SAFETY: an object's part has the size of its pixels.
            _ => unsafe { self.queue().read_image(memory, part.rows) },
        }?;
        self.t.check_host_guards(&host)?;
        Ok(host)
    }

    /// Blocks.
    pub fn write(&self, dst: &Object, contents: &Host<u8>) -> Result {
        Ok(match dst.part.kind {
            Kind::Buffer => self.queue().write_host(&dst.memory, contents),
            // SAFETY: an object's part has the size of its pixels.
            _ => unsafe { self.queue().write_image(&dst.memory, dst.part.rows, contents) },
        }?)
    }

    /// Copies a block of pixels; each object comes with its origin.
    pub fn copy_block(
        &self,
        src: (&Object, [usize; 3]),
        dst: (&Object, [usize; 3]),
        size: [usize; 3],
        after: &[&Event],
    ) -> Result<Event> {
        let kind = src.0.part.kind;
        let (src, dst) = ((&src.0.memory, src.1), (&dst.0.memory, dst.1));
        Ok(match kind {
            Kind::Buffer => self.queue().copy((src.0, src.1[0]), (dst.0, dst.1[0]), size[0], after),
            _ => self.queue().copy_image(src, dst, size, after),
        }?)
    }

    pub fn copy(&self, src: &Object, dst: &Object, after: &[&Event]) -> Result<Event> {
        self.copy_block((src, [0; 3]), (dst, [0; 3]), src.part.rows.size, after)
    }

    /// Compares every byte of a part but its padding.
    pub fn compare(
        &self,
        what: impl Display,
        part: &Part,
        found: View<'_, u8>,
        expected: &[u8],
    ) -> Result {
        if !part.is_padded && found.values() == expected {
            self.t.checked(expected.len() as u64);
            return Ok(());
        }
        let allowed = |at: usize| part.is_significant(at).then(|| Allowed::exactly(expected[at]));
        self.t.expect_each(format_args!("{part}, {what}"), found, allowed, |at| part.locate(at))
    }
}
