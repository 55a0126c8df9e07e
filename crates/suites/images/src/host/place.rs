//! An image, or one mip level of it, as the source or destination of commands.

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::{self, Command, Enqueued, Operand};
use harness::cl::arg::Pointer;
use harness::cl::{self, Mem, trace};
use harness::{Result, Test};
use pixels::{Colour, Format, Region};

use crate::image::{Image, Mipmapped};
use crate::kind::Kind;

/// Enqueues a command in the test's queue, once `complete` has set its other arguments.
///
/// # Safety
/// As for [`Command::enqueue`].
pub unsafe fn enqueue(
    t: &Test<'_>,
    kind: command::Kind,
    [src, dst]: [Operand; 2],
    size: [usize; 3],
    complete: impl FnOnce(&mut Command),
) -> cl::Result<Enqueued> {
    // A reproducer has no use for the site's references.
    let mut command =
        trace::paused(|| Site::of(t).map(|site| Command::new(kind, &site, src, dst, size)))?;
    complete(&mut command);
    // SAFETY: passed on to the caller.
    let enqueued = unsafe { command.enqueue() };
    trace::paused(|| drop(command));
    enqueued
}

/// For the side that a fill or a map lacks.
pub fn no_operand() -> Operand {
    Operand::new(Pointer::null())
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub memory: &'a Mem,
    pub kind: Kind,
    pub format: Format,
    pub level: Option<usize>,
}

impl<'a> From<&'a Image> for Place<'a> {
    fn from(image: &'a Image) -> Self {
        Place::new(&image.memory, image.kind, image.model.format)
    }
}

impl<'a> Place<'a> {
    pub fn new(memory: &'a Mem, kind: Kind, format: Format) -> Self {
        Place { memory, kind, format, level: None }
    }

    pub fn level(image: &'a Mipmapped, level: usize) -> Self {
        Place {
            level: Some(level),
            ..Place::new(&image.memory, image.kind, image.levels[0].format)
        }
    }

    pub fn at(self, origin: [usize; 3]) -> Operand {
        let origin =
            self.level.map_or(origin.into(), |level| self.kind.origin_at_level(origin, level));
        Operand { origin, ..Operand::new(handle(self.memory)) }
    }

    pub fn fill(self, t: &Test<'_>, region: Region, colour: Colour) -> Result {
        let operands = [no_operand(), self.at(region.origin)];
        let complete = |fill: &mut Command| fill.set_pattern(bytemuck::bytes_of(&colour));
        // SAFETY: the driver copies the colour before it returns.
        Ok(unsafe { enqueue(t, command::Kind::FillImage, operands, region.size, complete) }
            .map(drop)?)
    }

    pub fn copy(self, t: &Test<'_>, region: Region, dst: Operand) -> Result {
        let operands = [self.at(region.origin), dst];
        // SAFETY: a copy uses no host memory.
        Ok(unsafe { enqueue(t, command::Kind::CopyImage, operands, region.size, |_| ()) }
            .map(drop)?)
    }
}
