//! Mapped regions of images.

use harness::cl::arg::{Handles, Named, Null, Out, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Created, Event, Host, Made, Mem, Pitched, Queue, call, create};
use harness::oracle::Allowed;
use harness::{Result, Test};
use pixels::Region;

use super::layout::{self, Layout, has_slices};
use super::routes::Place;
use crate::answers::Size;

/// What `clEnqueueMapImage` returns.
pub struct MappedPointer(pub Made);

impl Created for MappedPointer {
    const C_TYPE: &str = "unsigned char *";
    const STEM: &str = "mapped";

    unsafe fn adopt(made: Made) -> Self {
        MappedPointer(made)
    }
}

impl MappedPointer {
    /// Waits until it is done.
    pub fn unmap(self, queue: &Queue, image: &Mem) -> cl::Result<()> {
        let pointer = Spelled(self.0.raw, self.0.variable.to_string());
        // SAFETY: a pointer that this image did not give is refused.
        unsafe { call!(clEnqueueUnmapMemObject(queue, image, pointer, 0, Null, Null)) }?;
        queue.finish()
    }
}

pub struct Mapped<'a> {
    pub pointer: MappedPointer,
    pub row_pitch: Host<Size>,
    pub slice_pitch: Host<Size>,
    pub event: Event,
    place: Place<'a>,
    tight: Layout,
}

impl<'a> Mapped<'a> {
    /// The texels may be touched only once the event is complete.
    pub fn enqueue(
        t: &Test<'_>,
        place: Place<'a>,
        region: Region,
        access: Named<cl_map_flags>,
        blocks: bool,
        after: &[&Event],
    ) -> Result<Mapped<'a>> {
        let (mut row_pitch, mut slice_pitch) = (Host::new(1), Host::new(1));
        let (origin, after, event) =
            (place.origin(region.origin), Handles::of(after), Out::default());
        // SAFETY: each pitch has a block, which the driver fills before it returns.
        let pointer = unsafe {
            create!(clEnqueueMapImage(
                &t.queue,
                place.memory,
                cl_bool::from(blocks),
                access,
                &origin[..],
                &region.size[..],
                row_pitch.pointer(),
                slice_pitch.pointer(),
                after.count(),
                &after,
                &event
            ))
        }?;
        let (event, tight) = (
            event.take("clEnqueueMapImage")?,
            Layout::tight(place.kind, place.format, region.size),
        );
        Ok(Mapped { pointer, row_pitch, slice_pitch, event, place, tight })
    }

    /// Runs `act` once the region is mapped with pitches that keep its rows apart, and unmaps it.
    pub fn with<T>(self, t: &Test<'_>, act: impl FnOnce(&Mapped<'a>) -> Result<T>) -> Result<T> {
        let result = self.expect_room(t).and_then(|()| act(&self));
        self.pointer.unmap(&t.queue, self.place.memory)?;
        result
    }

    fn expect_room(&self, t: &Test<'_>) -> Result {
        let at_least = |bytes: usize| Allowed::between(bytes as Size, Size::from(u32::MAX));
        let [bytes, height, depth] = self.tight.rows.size;
        if height > 1 {
            t.expect("the mapped row pitch", &self.row_pitch, at_least(bytes))?;
        }
        if depth > 1 {
            let slice = (height - 1) * self.row_pitch.values()[0] as usize + bytes;
            t.expect("the mapped slice pitch", &self.slice_pitch, at_least(slice))?;
        }
        Ok(())
    }

    /// Where the rows are, and the same in C.
    fn rows(&self) -> (Pitched, String) {
        let pitch = |host: &Host<Size>| {
            (host.values()[0] as usize, format!("*(size_t *)({})", host.view().place()))
        };
        let (row, slice) = (pitch(&self.row_pitch), pitch(&self.slice_pitch));
        let slice = if has_slices(self.place.kind) { slice } else { (0, "0".into()) };
        let Made { raw, variable } = self.pointer.0;
        (
            Pitched { start: raw.cast(), row: row.0, slice: slice.0 },
            format!("{variable}, {}, {}", row.1, slice.1),
        )
    }

    pub fn load(&self) -> Host<u8> {
        let (rows, spelled) = self.rows();
        // SAFETY: the driver has mapped these rows.
        unsafe { layout::gather(self.tight.rows, rows, &spelled) }
    }

    /// The map must be for writing.
    pub fn store(&self, packed: &[u8]) {
        let (rows, spelled) = self.rows();
        // SAFETY: the driver has mapped these rows.
        unsafe { layout::scatter(self.tight.rows, &Host::of(packed), rows, &spelled) }
    }
}
