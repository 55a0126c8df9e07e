//! The ways to get texels out of an image and into it: directly, by a map, or through a buffer.

use std::panic::Location;

use fixtures::arguments::handle;
use fixtures::command::Kind::*;
use fixtures::command::{self, Operand};
use harness::cl::sys::*;
use harness::cl::{Host, Mem, POISON, named};
use harness::rules::prelude::*;
use harness::{Result, Test};
use pixels::{Region, Texels};

use super::mapping::Mapping;
use super::place::{Place, enqueue};
use super::sweep::paddings;
use crate::family::Family;
use crate::layout::{HostLayout, unit};

pub const READ: Rule = Rule {
    id: "image.read",
    text: "clEnqueueReadImage gives the texels of the region at the given pitches, and writes \
        nothing between them.",
    section: api("clEnqueueReadImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WRITE: Rule = Rule {
    id: "image.write",
    text: "clEnqueueWriteImage takes the texels of the region from the given pitches, and \
        changes no others.",
    section: api("clEnqueueWriteImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const MAP_READ: Rule = Rule {
    id: "image.map_read",
    text: "A map for reading shows the texels of the region, at the pitches that it returns.",
    section: api("clEnqueueMapImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MAP_WRITE: Rule = Rule {
    id: "image.map_write",
    text: "After the unmap, an image holds what the host wrote to the mapped region, and is \
        otherwise as it was.",
    section: api("clEnqueueMapImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const TO_BUFFER: Rule = Rule {
    id: "image.copy_to_buffer",
    text: "clEnqueueCopyImageToBuffer stores the texels of the region without padding, from \
        dst_offset on.",
    section: api("clEnqueueCopyImageToBuffer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FROM_BUFFER: Rule = Rule {
    id: "image.copy_from_buffer",
    text: "clEnqueueCopyBufferToImage takes the texels of the region without padding, from \
        src_offset on, and changes no others.",
    section: api("clEnqueueCopyBufferToImage"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

#[derive(Clone, Copy)]
pub struct Operation {
    pub name: &'static str,
    pub command: command::Kind,
    /// Whether texels go into the image.
    pub writes: bool,
    pub rule: Rule,
    /// What its cases do to regions.
    pub verb: &'static str,
    pub source: &'static Location<'static>,
}

#[track_caller]
const fn row() -> Operation {
    Operation {
        name: "",
        command: ReadImage,
        writes: false,
        rule: READ,
        verb: "",
        source: Location::caller(),
    }
}

#[rustfmt::skip]
pub const OPERATIONS: [Operation; 6] = [
    Operation { name: "read", command: ReadImage, rule: READ, verb: "Reads", ..row() },
    Operation { name: "write", command: WriteImage, writes: true, rule: WRITE,
                verb: "Writes", ..row() },
    Operation { name: "map_read", command: MapImage, rule: MAP_READ,
                verb: "Maps and reads", ..row() },
    Operation { name: "map_write", command: MapImage, writes: true, rule: MAP_WRITE,
                verb: "Maps and writes", ..row() },
    Operation { name: "copy_to_buffer", command: CopyImageToBuffer, rule: TO_BUFFER,
                verb: "Copies to a buffer", ..row() },
    Operation { name: "copy_from_buffer", command: CopyBufferToImage, writes: true,
                rule: FROM_BUFFER, verb: "Copies from a buffer", ..row() },
];

/// The arguments of one command, beside its region. Each operation takes those that it has.
#[derive(Clone, Copy)]
pub struct Options {
    pub layout: HostLayout,
    pub pitches: [usize; 2],
    pub buffer_offset: usize,
    pub blocking: bool,
    pub map_for_writing: cl_map_flags,
}

impl Options {
    /// Each changes with `turn`, at its own period.
    pub fn new(t: &Test<'_>, place: Place<'_>, size: [usize; 3], turn: usize) -> Result<Options> {
        let paddings = paddings(t, &[0, 3, 0, 1, 2])?;
        let padding = paddings[turn % paddings.len()];
        let layout = HostLayout::padded(place.kind, place.format, size, padding);
        let writing = [CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, CL_MAP_READ | CL_MAP_WRITE];
        Ok(Options {
            layout,
            pitches: if turn % 5 == 2 { layout.pitches() } else { layout.given_pitches() },
            buffer_offset: padding * unit(place.format),
            blocking: turn.is_multiple_of(2),
            map_for_writing: writing[turn % 3],
        })
    }

    fn host(self, host: &Host<u8>) -> Operand {
        let [row_pitch, slice_pitch] = self.pitches;
        Operand { row_pitch, slice_pitch, ..Operand::new(host.address(0)) }
    }

    fn buffer(self, buffer: &Mem) -> Operand {
        Operand { origin: vec![self.buffer_offset], ..Operand::new(handle(buffer)) }
    }
}

impl Operation {
    /// `image.NAMESUFFIX`, whose cases do it to `regions`.
    pub fn family(self, suffix: &str, regions: &str) -> Family {
        let (name, about) = (format!("{}{suffix}", self.name), format!("{} {regions}", self.verb));
        Family { name, rule: self.rule, about, source: self.source }
    }

    /// Of the host's memory, and not of a map or a buffer.
    pub fn is_direct(self) -> bool {
        matches!(self.command, ReadImage | WriteImage)
    }

    pub fn has_buffer(self) -> bool {
        matches!(self.command, CopyImageToBuffer | CopyBufferToImage)
    }

    /// Returns once the command is done with its host memory, which must have the options' layout.
    fn run(
        self,
        t: &Test<'_>,
        operands: [Operand; 2],
        size: [usize; 3],
        options: Options,
    ) -> Result {
        // SAFETY: the host memory holds the region, and is left alone until the command is complete.
        let enqueued = unsafe {
            enqueue(t, self.command, operands, size, |it| it.blocking = options.blocking)
        }?;
        if self.is_direct() && !options.blocking { Ok(enqueued.event.wait()?) } else { Ok(()) }
    }

    /// The texels of a region, without padding. Nothing round them may have been written.
    pub fn get(
        self,
        t: &Test<'_>,
        place: Place<'_>,
        region: Region,
        options: Options,
    ) -> Result<Host<u8>> {
        let src = place.at(region.origin);
        match self.command {
            ReadImage => {
                let host = Host::new(options.layout.bytes());
                self.run(t, [src, options.host(&host)], region.size, options)?;
                t.check_host_guards(&host)?;
                options.layout.strip(t, host)
            }
            MapImage => Mapping::new(t, place, region, CL_MAP_READ, options.blocking)?
                .with(t, |mapping| Ok(mapping.load())),
            _ => {
                let (offset, bytes) = (options.buffer_offset, place.format.bytes(region.texels()));
                let buffer = between_margins(t, offset, &vec![POISON; bytes])?;
                self.run(t, [src, options.buffer(&buffer)], region.size, options)?;
                for start in [0, offset + bytes].into_iter().filter(|_| offset > 0) {
                    let margin: Host<u8> = t.queue.read(&buffer, start, offset)?;
                    t.expect_equal("the buffer beside the copy", &margin, &vec![POISON; offset])?;
                }
                Ok(t.queue.read(&buffer, offset, bytes)?)
            }
        }
    }

    pub fn put(
        self,
        t: &Test<'_>,
        place: Place<'_>,
        origin: [usize; 3],
        texels: &Texels,
        options: Options,
    ) -> Result {
        let (region, dst) = (Region { origin, size: texels.size }, place.at(origin));
        match self.command {
            WriteImage => {
                let mut host = options.layout.host(texels);
                self.run(t, [options.host(&host), dst], region.size, options)?;
                // A driver that has not taken the texels yet now gets other ones.
                host.write(0, &[!texels.bytes[0]]);
                Ok(())
            }
            MapImage => Mapping::new(t, place, region, options.map_for_writing, options.blocking)?
                .with(t, |mapping| mapping.store(&texels.bytes)),
            _ => {
                let buffer = between_margins(t, options.buffer_offset, &texels.bytes)?;
                self.run(t, [options.buffer(&buffer), dst], region.size, options)
            }
        }
    }
}

/// A buffer that holds `bytes`, with `margin` bytes of poison on each side.
fn between_margins(t: &Test<'_>, margin: usize, bytes: &[u8]) -> Result<Mem> {
    let poison = vec![POISON; margin];
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), bytes.len() + 2 * margin)?;
    t.queue.write(&buffer, 0, &[&poison, bytes, &poison].concat())?;
    Ok(buffer)
}
