//! Mapped regions of images.

use fixtures::command::Kind::{MapImage, Unmap};
use fixtures::command::{Command, Operand};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{Host, Pitched};
use harness::oracle::Allowed;
use harness::{Result, Test};
use pixels::Region;

use super::place::{Place, enqueue, no_operand};
use crate::layout::{HostLayout, has_slices};

pub struct Mapping<'a> {
    pub pointer: Pointer,
    pub row_pitch: Host<usize>,
    pub slice_pitch: Host<usize>,
    place: Place<'a>,
    tight: HostLayout,
}

/// For a pitch. A larger one than any image has is an unwritten or a broken one.
pub fn at_least(bytes: usize) -> Allowed<usize> {
    Allowed::between(bytes, u32::MAX as usize)
}

impl<'a> Mapping<'a> {
    /// Returns once the region is mapped.
    pub fn new(
        t: &Test<'_>,
        place: Place<'a>,
        region: Region,
        flags: cl_map_flags,
        blocking: bool,
    ) -> Result<Mapping<'a>> {
        let (row_pitch, slice_pitch) = (Host::new(1), Host::new(1));
        let complete = |map: &mut Command| {
            (map.flags, map.blocking) = (flags, blocking);
            // Without slices that pointer may be null, which the non-blocking maps try.
            let asks = blocking || has_slices(place.kind);
            map.image_row_pitch = row_pitch.address(0);
            map.image_slice_pitch = if asks { slice_pitch.address(0) } else { Pointer::null() };
        };
        let operands = [place.at(region.origin), no_operand()];
        // SAFETY: each pitch has a block, which the driver fills before it returns.
        let map = unsafe { enqueue(t, MapImage, operands, region.size, complete) }?;
        if !blocking {
            map.event.wait()?;
        }
        let pointer = map.mapped.expect("it is a map").address();
        let tight = HostLayout::tight(place.kind, place.format, region.size);
        Ok(Mapping { pointer, row_pitch, slice_pitch, place, tight })
    }

    /// Runs `act` if the pitches keep the rows apart, and then unmaps the region.
    pub fn with<T>(self, t: &Test<'_>, act: impl FnOnce(&Mapping<'a>) -> Result<T>) -> Result<T> {
        let result = self.expect_room(t).and_then(|()| act(&self));
        let operands = [Operand::new(self.pointer), self.place.at([0; 3])];
        // SAFETY: an unmap uses no host memory.
        unsafe { enqueue(t, Unmap, operands, [1; 3], |_| ()) }?;
        t.queue.finish()?;
        result
    }

    fn expect_room(&self, t: &Test<'_>) -> Result {
        let [bytes, height, depth] = self.tight.rows.size;
        if height > 1 {
            t.expect("the mapped row pitch", &self.row_pitch, at_least(bytes))?;
        }
        if depth > 1 {
            let slice = (height - 1) * self.row_pitch.values()[0] + bytes;
            t.expect("the mapped slice pitch", &self.slice_pitch, at_least(slice))?;
        }
        Ok(())
    }

    /// Where the rows are, and the same in C.
    fn rows(&self) -> (Pitched, String) {
        let pitch = |host: &Host<usize>| {
            (host.values()[0], format!("*(size_t *)({})", host.view().place()))
        };
        let (row, slice) = (pitch(&self.row_pitch), pitch(&self.slice_pitch));
        let slice = if has_slices(self.place.kind) { slice } else { (0, "0".into()) };
        let rows = Pitched { start: self.pointer.0.cast(), row: row.0, slice: slice.0 };
        (rows, format!("{}, {}, {}", self.pointer.1, row.1, slice.1))
    }

    pub fn load(&self) -> Host<u8> {
        let (rows, spelled) = self.rows();
        // SAFETY: the driver has mapped these rows.
        unsafe { self.tight.rows.load(rows, &spelled) }
    }

    /// The map must be for writing.
    pub fn store(&self, packed: &[u8]) -> Result {
        let (rows, spelled) = self.rows();
        // SAFETY: the driver has mapped these rows.
        unsafe { self.tight.rows.store(&Host::of(packed), rows, &spelled) };
        Ok(())
    }
}
