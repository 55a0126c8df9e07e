//! Pixels whose rows lie apart in memory that a driver lends us.

use crate::{Host, trace};

/// The size of a block of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub pixel_bytes: usize,
    /// Width, height and depth; one where there is no such dimension.
    pub size: [usize; 3],
}

/// Where rows lie: the first, and the distances in bytes between rows and between slices.
#[derive(Clone, Copy, Debug)]
pub struct Pitched {
    pub start: *mut u8,
    pub row: usize,
    pub slice: usize,
}

impl Rows {
    /// Declares `copy_rows`, which does the same in a recording.
    pub const C: &str = include_str!("rows.c");

    pub fn row_bytes(self) -> usize {
        self.size[0] * self.pixel_bytes
    }

    pub fn slice_bytes(self) -> usize {
        self.row_bytes() * self.size[1]
    }

    pub fn bytes(self) -> usize {
        self.slice_bytes() * self.size[2]
    }

    fn starts(self, memory: Pitched) -> impl Iterator<Item = *mut u8> {
        let [_, height, depth] = self.size;
        let offset = move |row: usize| row / height * memory.slice + row % height * memory.row;
        (0..height * depth).map(move |row| memory.start.wrapping_add(offset(row)))
    }

    /// Appends the rows to `packed`, without their padding.
    ///
    /// # Safety
    /// Every row of `from` must be readable.
    pub unsafe fn gather(self, from: Pitched, packed: &mut Vec<u8>) {
        for start in self.starts(from) {
            // SAFETY: passed on to the caller.
            packed.extend(unsafe { std::slice::from_raw_parts(start, self.row_bytes()) });
        }
    }

    /// # Safety
    /// Every row of `to` must be writable.
    pub unsafe fn scatter(self, packed: &[u8], to: Pitched) {
        assert_eq!(packed.len(), self.bytes());
        for (start, row) in self.starts(to).zip(packed.chunks(self.row_bytes())) {
            // SAFETY: passed on to the caller.
            unsafe { start.copy_from(row.as_ptr(), row.len()) };
        }
    }

    /// Copies the rows into a new block, in a recording too. `spelled` is `from` as three arguments
    /// of `copy_rows`.
    ///
    /// # Safety
    /// As for [`gather`](Self::gather).
    pub unsafe fn load(self, from: Pitched, spelled: &str) -> Host<u8> {
        let (mut host, mut packed) = (Host::new(self.bytes()), Vec::with_capacity(self.bytes()));
        self.record_copy(&self.spell_packed(&host), spelled);
        // SAFETY: passed on to the caller.
        unsafe { self.gather(from, &mut packed) };
        trace::paused(|| host.write(0, &packed));
        host
    }

    /// The reverse of [`load`](Self::load).
    ///
    /// # Safety
    /// As for [`scatter`](Self::scatter).
    pub unsafe fn store(self, packed: &Host<u8>, to: Pitched, spelled: &str) {
        self.record_copy(spelled, &self.spell_packed(packed));
        // SAFETY: passed on to the caller.
        unsafe { self.scatter(packed.values(), to) };
    }

    /// A block without padding, as three arguments of `copy_rows`.
    pub fn spell_packed(self, host: &Host<u8>) -> String {
        format!("{}, {}, {}", host.view().place(), self.row_bytes(), self.slice_bytes())
    }

    pub fn record_copy(self, to: &str, from: &str) {
        let (bytes, [_, height, depth]) = (self.row_bytes(), self.size);
        trace::declaration(Rows::C);
        trace::statement(|| format!("copy_rows({to}, {from}, {bytes}, {height}, {depth});"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_neither_written_nor_read() {
        let rows = Rows { pixel_bytes: 2, size: [1, 2, 2] };
        let (mut memory, mut packed) = ([0u8; 12], Vec::new());
        let pitched = Pitched { start: memory.as_mut_ptr(), row: 3, slice: 7 };
        // SAFETY: the last row ends at byte 12.
        unsafe {
            rows.scatter(&[1, 2, 3, 4, 5, 6, 7, 8], pitched);
            rows.gather(pitched, &mut packed);
        }
        assert_eq!(memory, [1, 2, 0, 3, 4, 0, 0, 5, 6, 0, 7, 8]);
        assert_eq!(packed, [1, 2, 3, 4, 5, 6, 7, 8]);
    }
}
