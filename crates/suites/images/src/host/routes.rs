//! The ways to get texels out of an image and into it: directly, by a map, or through a buffer.

use harness::cl::arg::{Bytes, Named};
use harness::cl::sys::*;
use harness::cl::{Event, Host, Mem, POISON, enqueue, named};
use harness::{Result, Test};
use pixels::{Colour, Format, Region, Texels};

use super::layout::{Layout, unit};
use super::mapping::Mapped;
use super::sweep::paddings;
use crate::image::{Image, Mipmapped};
use crate::kind::Kind;

/// An image, or one mipmap level of it.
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

    pub fn origin(self, origin: [usize; 3]) -> Vec<usize> {
        self.level.map_or(origin.into(), |level| self.kind.origin_at_level(origin, level))
    }

    pub fn fill(
        self,
        t: &Test<'_>,
        region: Region,
        colour: Colour,
        after: &[&Event],
    ) -> Result<Event> {
        let (origin, colour) = (self.origin(region.origin), Bytes(bytemuck::bytes_of(&colour)));
        // SAFETY: the driver copies the colour before it returns.
        Ok(unsafe {
            enqueue!(
                clEnqueueFillImage(&t.queue, self.memory, colour, &origin[..], &region.size[..]),
                after
            )
        }?)
    }

    pub fn copy(
        self,
        t: &Test<'_>,
        region: Region,
        to: (Place<'_>, [usize; 3]),
        after: &[&Event],
    ) -> Result<Event> {
        let (source, target, size) =
            (self.origin(region.origin), to.0.origin(to.1), &region.size[..]);
        // SAFETY: each array has the entries that its image needs.
        Ok(unsafe {
            enqueue!(
                clEnqueueCopyImage(
                    &t.queue,
                    self.memory,
                    to.0.memory,
                    &source[..],
                    &target[..],
                    size
                ),
                after
            )
        }?)
    }

    /// # Safety
    /// `host` must hold the region with these pitches, and stay untouched until the read is complete.
    pub unsafe fn read(
        self,
        t: &Test<'_>,
        region: Region,
        host: &mut Host<u8>,
        [row, slice]: [usize; 2],
        blocks: bool,
        after: &[&Event],
    ) -> Result<Event> {
        let (origin, blocks, size, to) =
            (self.origin(region.origin), cl_bool::from(blocks), &region.size[..], host.pointer());
        // SAFETY: passed on to the caller.
        Ok(unsafe {
            enqueue!(
                clEnqueueReadImage(
                    &t.queue,
                    self.memory,
                    blocks,
                    &origin[..],
                    size,
                    row,
                    slice,
                    to
                ),
                after
            )
        }?)
    }

    /// # Safety
    /// As for [`read`](Self::read).
    pub unsafe fn write(
        self,
        t: &Test<'_>,
        region: Region,
        host: &Host<u8>,
        [row, slice]: [usize; 2],
        blocks: bool,
        after: &[&Event],
    ) -> Result<Event> {
        let (origin, blocks, size, from) = (
            self.origin(region.origin),
            cl_bool::from(blocks),
            &region.size[..],
            host.const_pointer(),
        );
        // SAFETY: passed on to the caller.
        Ok(unsafe {
            enqueue!(
                clEnqueueWriteImage(
                    &t.queue,
                    self.memory,
                    blocks,
                    &origin[..],
                    size,
                    row,
                    slice,
                    from
                ),
                after
            )
        }?)
    }

    pub fn copy_to_buffer(
        self,
        t: &Test<'_>,
        region: Region,
        (buffer, offset): (&Mem, usize),
        after: &[&Event],
    ) -> Result<Event> {
        let (origin, size) = (self.origin(region.origin), &region.size[..]);
        // SAFETY: each array has the entries that the image needs.
        Ok(unsafe {
            enqueue!(
                clEnqueueCopyImageToBuffer(
                    &t.queue,
                    self.memory,
                    buffer,
                    &origin[..],
                    size,
                    offset
                ),
                after
            )
        }?)
    }

    pub fn copy_from_buffer(
        self,
        t: &Test<'_>,
        region: Region,
        (buffer, offset): (&Mem, usize),
        after: &[&Event],
    ) -> Result<Event> {
        let (origin, size) = (self.origin(region.origin), &region.size[..]);
        // SAFETY: each array has the entries that the image needs.
        Ok(unsafe {
            enqueue!(
                clEnqueueCopyBufferToImage(
                    &t.queue,
                    buffer,
                    self.memory,
                    offset,
                    &origin[..],
                    size
                ),
                after
            )
        }?)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Direct,
    Map,
    Buffer,
}

/// An operation's name, its section, its route, and whether it changes the image.
pub const OPERATIONS: [(&str, &str, Route, bool); 6] = [
    ("read", "API 5.3.4", Route::Direct, false),
    ("write", "API 5.3.4", Route::Direct, true),
    ("map_read", "API 5.3.7", Route::Map, false),
    ("map_write", "API 5.3.7", Route::Map, true),
    ("copy_to_buffer", "API 5.3.6", Route::Buffer, false),
    ("copy_from_buffer", "API 5.3.6", Route::Buffer, true),
];

/// The details of one command. Each route takes those that it has.
#[derive(Clone, Copy)]
pub struct Manner {
    pub layout: Layout,
    pub pitches: [usize; 2],
    pub buffer_offset: usize,
    pub blocks: bool,
    pub map_for_writing: Named<cl_map_flags>,
}

impl Manner {
    /// Each detail changes with `turn`, at its own period.
    pub fn new(t: &Test<'_>, place: Place<'_>, size: [usize; 3], turn: usize) -> Result<Manner> {
        let paddings = paddings(t, &[0, 3, 0, 1, 2])?;
        let padding = paddings[turn % paddings.len()];
        let layout = Layout::padded(place.kind, place.format, size, padding);
        let writing = [
            named!(CL_MAP_WRITE),
            named!(CL_MAP_WRITE_INVALIDATE_REGION),
            named!(CL_MAP_READ | CL_MAP_WRITE),
        ];
        Ok(Manner {
            layout,
            pitches: if turn % 5 == 2 { layout.pitches() } else { layout.given_pitches() },
            buffer_offset: padding * unit(place.format),
            blocks: turn.is_multiple_of(2),
            map_for_writing: writing[turn % 3],
        })
    }

    fn complete(self, event: &Event) -> Result {
        if self.blocks { Ok(()) } else { Ok(event.wait()?) }
    }

    fn map<'a>(
        self,
        t: &Test<'_>,
        place: Place<'a>,
        region: Region,
        access: Named<cl_map_flags>,
    ) -> Result<Mapped<'a>> {
        let mapped = Mapped::enqueue(t, place, region, access, self.blocks, &[])?;
        self.complete(&mapped.event).map(|()| mapped)
    }
}

impl Route {
    /// The texels of a region, without padding. Nothing round them may have been written.
    pub fn get(
        self,
        t: &Test<'_>,
        place: Place<'_>,
        region: Region,
        manner: Manner,
    ) -> Result<Host<u8>> {
        match self {
            Route::Direct => {
                let mut host = Host::new(manner.layout.bytes());
                // SAFETY: the block has the layout's size, and is left alone until the read is complete.
                manner.complete(&unsafe {
                    place.read(t, region, &mut host, manner.pitches, manner.blocks, &[])
                }?)?;
                t.check_host_guards(&host)?;
                manner.layout.strip(t, host)
            }
            Route::Map => manner
                .map(t, place, region, named!(CL_MAP_READ))?
                .with(t, |mapped| Ok(mapped.load())),
            Route::Buffer => {
                let (offset, bytes) = (manner.buffer_offset, place.format.bytes(region.texels()));
                let buffer = between_margins(t, offset, &vec![POISON; bytes])?;
                place.copy_to_buffer(t, region, (&buffer, offset), &[])?;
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
        manner: Manner,
    ) -> Result {
        let region = Region { origin, size: texels.size };
        match self {
            Route::Direct => {
                let mut host = manner.layout.host(texels);
                // SAFETY: the block has the layout's size, and is left alone until the write is complete.
                manner.complete(&unsafe {
                    place.write(t, region, &host, manner.pitches, manner.blocks, &[])
                }?)?;
                // A driver that has not taken the texels yet now gets other ones.
                host.write(0, &[!texels.bytes[0]]);
                Ok(())
            }
            Route::Map => manner.map(t, place, region, manner.map_for_writing)?.with(t, |mapped| {
                mapped.store(&texels.bytes);
                Ok(())
            }),
            Route::Buffer => {
                let buffer = between_margins(t, manner.buffer_offset, &texels.bytes)?;
                place.copy_from_buffer(t, region, (&buffer, manner.buffer_offset), &[]).map(drop)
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
