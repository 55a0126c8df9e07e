//! OpenCL commands on a whole part, be it a buffer or an image, and the comparison of their results.

use std::fmt::Display;

use harness::cl::{Event, Host, Mem, POISON, View, trace};
use harness::oracle::Allowed;
use harness::{Result, Stop};

use crate::description::{Kind, Part};
use crate::rig::{Access, READ_WRITE, Rig};

/// A memory object, and what it is like. Whoever makes one answers for the size of its pixels.
pub struct Object {
    pub memory: Mem,
    pub part: Part,
}

impl Rig<'_> {
    /// An unshared object like `part`, poisoned on the device.
    pub fn ordinary(&self, part: Part, access: Access) -> Result<Object> {
        let (context, Part { kind, format, rows, .. }) = (self.own_context(), part);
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
        let buffer = self.own_context().buffer(READ_WRITE, part.rows.bytes())?;
        self.queue.fill(&buffer, &POISON, 0, part.rows.bytes(), &[])?;
        Ok(buffer)
    }

    /// Blocks.
    pub fn read(&self, from: &Object) -> Result<Host<u8>> {
        let Object { memory, part } = from;
        let host = match part.kind {
            Kind::Buffer => self.queue.read(memory, 0, part.rows.bytes()),
            // SAFETY: an object's part has the size of its pixels.
            _ => unsafe { self.queue.read_image(memory, part.rows) },
        }?;
        self.t.check_host_guards(&host)?;
        Ok(host)
    }

    /// Blocks.
    pub fn write(&self, to: &Object, contents: &Host<u8>) -> Result {
        Ok(match to.part.kind {
            Kind::Buffer => self.queue.write_host(&to.memory, contents),
            // SAFETY: an object's part has the size of its pixels.
            _ => unsafe { self.queue.write_image(&to.memory, to.part.rows, contents) },
        }?)
    }

    /// Copies a block of pixels; each object comes with its origin.
    pub fn copy_block(
        &self,
        from: (&Object, [usize; 3]),
        to: (&Object, [usize; 3]),
        size: [usize; 3],
        after: &[&Event],
    ) -> Result<Event> {
        let (source, target) = (&from.0.memory, &to.0.memory);
        Ok(match from.0.part.kind {
            Kind::Buffer => self.queue.copy((source, from.1[0]), (target, to.1[0]), size[0], after),
            _ => self.queue.copy_image((source, from.1), (target, to.1), size, after),
        }?)
    }

    pub fn copy(&self, from: &Object, to: &Object, after: &[&Event]) -> Result<Event> {
        self.copy_block((from, [0; 3]), (to, [0; 3]), from.part.rows.size, after)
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
