//! Which bytes a command on a buffer moves. A linear range is a rectangle of one row.

use std::fmt;

use fixtures::command::{Command, Kind, Layout, Operand};
use fixtures::memory::Memory;

pub const PACKED: Layout = Layout::at(0);

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub region: [usize; 3],
    /// In the buffer, which for a copy is `dst_buffer`.
    pub buffer: Layout,
    /// In host memory, or in `src_buffer`.
    pub other: Layout,
    pub pattern_size: usize,
}

pub const fn rectangle(region: [usize; 3], buffer: Layout, other: Layout) -> Shape {
    Shape { region, buffer, other, pattern_size: 1 }
}

pub const fn linear(offset: usize, other_offset: usize, size: usize) -> Shape {
    rectangle([size, 1, 1], Layout::at(offset), Layout::at(other_offset))
}

/// `first` and `count` are in patterns.
pub const fn repeated(pattern_size: usize, first: usize, count: usize) -> Shape {
    Shape { pattern_size, ..linear(first * pattern_size, 0, count * pattern_size) }
}

/// A length that leaves the region's last slice whole, and some bytes after it.
pub fn room(layout: Layout, region: [usize; 3]) -> usize {
    layout.end(region) + layout.row_pitch + layout.slice_pitch + 67
}

impl Shape {
    pub fn swapped(self) -> Shape {
        Shape { buffer: self.other, other: self.buffer, ..self }
    }

    /// The pattern of a fill is the start of `other`.
    pub fn command(self, kind: Kind, buffer: &Memory, other: &Memory) -> Command {
        let mut command = Command::between(kind, buffer, buffer);
        *command.other() = Operand::of(other);
        command.set_pattern(&other.bytes()[..self.pattern_size]);
        self.set(&mut command);
        command
    }

    pub fn set(self, command: &mut Command) {
        (command.region, command.pattern_size) = (self.region.into(), self.pattern_size);
        command.object().place(self.buffer);
        command.other().place(self.other);
    }
}

/// One word, such as `5x3x2-at1x2x0-pitch8x32-at0x0x0`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height, depth] = self.region;
        write!(f, "{width}x{height}x{depth}")?;
        for Layout { origin: [x, y, z], row_pitch, slice_pitch } in [self.buffer, self.other] {
            write!(f, "-at{x}x{y}x{z}")?;
            if row_pitch + slice_pitch > 0 {
                write!(f, "-pitch{row_pitch}x{slice_pitch}")?;
            }
        }
        if self.pattern_size > 1 { write!(f, "-pattern{}", self.pattern_size) } else { Ok(()) }
    }
}
