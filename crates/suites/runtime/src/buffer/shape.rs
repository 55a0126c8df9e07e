//! Which bytes a command moves. A linear range is a rectangle of one row.

use std::fmt;
use std::ops::Range;

/// Where a region lies in a buffer or in host memory. A pitch of zero is the default.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub origin: [usize; 3],
    pub row: usize,
    pub slice: usize,
}

pub const fn pitched(origin: [usize; 3], row: usize, slice: usize) -> Layout {
    Layout { origin, row, slice }
}

pub const PACKED: Layout = pitched([0; 3], 0, 0);

impl Layout {
    fn pitches(self, [width, height, _]: [usize; 3]) -> (usize, usize) {
        let row = if self.row == 0 { width } else { self.row };
        (row, if self.slice == 0 { row * height } else { self.slice })
    }

    pub fn rows(self, region: [usize; 3]) -> impl Iterator<Item = Range<usize>> {
        let ([x, y, z], [width, height, depth]) = (self.origin, region);
        let (row, slice) = self.pitches(region);
        (0..height * depth).map(move |index| {
            let start = (z + index / height) * slice + (y + index % height) * row + x;
            start..start + width
        })
    }

    /// Just past the last byte of the region.
    pub fn end(self, region: [usize; 3]) -> usize {
        self.rows(region).last().map_or(0, |row| row.end)
    }

    /// A length that leaves the region's last slice whole, and some bytes after it.
    pub fn room(self, region: [usize; 3]) -> usize {
        self.end(region) + self.row + self.slice + 67
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub region: [usize; 3],
    /// In the buffer, which for a copy is the target.
    pub buffer: Layout,
    /// In host memory, or in the source of a copy.
    pub other: Layout,
    /// The size of a fill's pattern.
    pub pattern: usize,
}

pub const fn rectangle(region: [usize; 3], buffer: Layout, other: Layout) -> Shape {
    Shape { region, buffer, other, pattern: 1 }
}

pub const fn linear(offset: usize, other_offset: usize, size: usize) -> Shape {
    rectangle([size, 1, 1], pitched([offset, 0, 0], 0, 0), pitched([other_offset, 0, 0], 0, 0))
}

/// `first` and `count` are in patterns.
pub const fn repeated(pattern: usize, first: usize, count: usize) -> Shape {
    Shape { pattern, ..linear(first * pattern, 0, count * pattern) }
}

impl Shape {
    pub fn swapped(self) -> Shape {
        Shape { buffer: self.other, other: self.buffer, ..self }
    }

    /// The model of a write or a copy.
    pub fn store(self, buffer: &mut [u8], other: &[u8]) {
        for (to, from) in self.buffer.rows(self.region).zip(self.other.rows(self.region)) {
            buffer[to].copy_from_slice(&other[from]);
        }
    }
}

/// One word, such as `5x3x2-at1x2x0-pitch8x32-at0x0x0-pitch0x0`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height, depth] = self.region;
        write!(f, "{width}x{height}x{depth}")?;
        for Layout { origin: [x, y, z], row, slice } in [self.buffer, self.other] {
            write!(f, "-at{x}x{y}x{z}")?;
            if row + slice > 0 {
                write!(f, "-pitch{row}x{slice}")?;
            }
        }
        if self.pattern > 1 { write!(f, "-pattern{}", self.pattern) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_pitches_also_place_the_origin() {
        let rows: Vec<_> = pitched([1, 1, 1], 0, 0).rows([3, 2, 1]).collect();
        assert_eq!(rows, [10..13, 13..16]);
        assert_eq!(pitched([1, 0, 0], 5, 20).end([3, 2, 2]), 29);
    }

    #[test]
    fn a_store_leaves_the_padding() {
        let mut buffer = [0; 6];
        rectangle([2, 2, 1], pitched([1, 0, 0], 3, 0), PACKED).store(&mut buffer, &[1, 2, 3, 4]);
        assert_eq!(buffer, [0, 1, 2, 0, 3, 4]);
    }
}
