//! The steps of a chain, and how they are drawn.

use std::fmt;

use fixtures::command::{Kind, Layout};
use harness::Rng;

pub const BUFFERS: usize = 4;
pub const BYTES: usize = 4099;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// A read, write or copy, of a range or of a rectangle.
    Transfer(Kind),
    /// With a pattern of this many bytes.
    Fill(usize),
    Kernel,
    MapRead,
    MapWrite,
    MapInvalidate,
}

/// How a step comes to wait for those that it must follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    WaitList,
    Marker,
    Barrier,
}

/// Bytes of a buffer, in the terms of the rectangle commands. A plain range is one row.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub buffer: usize,
    pub layout: Layout,
    pub size: [usize; 3],
}

impl Region {
    pub fn range(buffer: usize, offset: usize, len: usize) -> Region {
        Region { buffer, layout: Layout::at(offset), size: [len, 1, 1] }
    }

    /// Of a plain range.
    pub fn offset(&self) -> usize {
        self.layout.origin[0]
    }

    pub fn len(&self) -> usize {
        self.size.iter().product()
    }

    pub fn offsets(self) -> impl Iterator<Item = usize> {
        self.layout.rows(self.size).flatten()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    pub src: Option<Region>,
    pub dst: Option<Region>,
    /// Of the bytes that the host gives.
    pub seed: u64,
    pub queue: usize,
    pub link: Link,
    /// It also waits for a user event, so that a later step which fails to wait overtakes it.
    pub is_held: bool,
    pub is_blocking: bool,
}

impl Step {
    /// What the host gives to `dst`.
    pub fn data(&self) -> Vec<u8> {
        let len = self.dst.map_or(0, |dst| dst.len());
        let period = if let Action::Fill(pattern) = self.action { pattern } else { len };
        let mut bytes = vec![0; period];
        Rng::with_seed(self.seed).fill(&mut bytes);
        bytes.into_iter().cycle().take(len).collect()
    }
}

pub fn generate(rng: &mut Rng, queues: usize, steps: usize) -> Vec<Step> {
    (0..steps).map(|_| draw(rng, queues)).collect()
}

/// Not `Rng::usize`, whose numbers depend on the width of a pointer.
fn below(rng: &mut Rng, end: usize) -> usize {
    rng.u32(..end as u32) as usize
}

fn draw(rng: &mut Rng, queues: usize) -> Step {
    use Action::*;
    let fill = Fill(1 << below(rng, 8));
    let actions = [
        Transfer(Kind::ReadBuffer),
        Transfer(Kind::WriteBuffer),
        Transfer(Kind::CopyBuffer),
        Transfer(Kind::CopyBuffer),
        Transfer(Kind::ReadBufferRect),
        Transfer(Kind::WriteBufferRect),
        Transfer(Kind::CopyBufferRect),
        Transfer(Kind::CopyBufferRect),
        fill,
        fill,
        Kernel,
        Kernel,
        Kernel,
        [MapRead, MapWrite, MapInvalidate][below(rng, 3)],
    ];
    let action = actions[below(rng, actions.len())];
    let src_buffer = below(rng, BUFFERS);
    let dst_buffer = (src_buffer + 1 + below(rng, BUFFERS - 1)) % BUFFERS;
    let [src, dst] = match action {
        Transfer(kind) if kind.is_rect() => {
            let size = [40, 5, 3].map(|most| 1 + below(rng, most));
            [src_buffer, dst_buffer].map(|buffer| rectangle(rng, buffer, size))
        }
        _ => {
            let unit = if let Fill(pattern) = action { pattern } else { 1 };
            let longest = [8, BYTES / 2, BYTES][below(rng, 3)].max(unit);
            let units = 1 + below(rng, longest / unit);
            [src_buffer, dst_buffer].map(|buffer| {
                Region::range(buffer, unit * below(rng, BYTES / unit - units + 1), unit * units)
            })
        }
    };
    let is_blocking = match action {
        MapRead | MapWrite | MapInvalidate => true,
        Transfer(kind) if kind.can_block() => below(rng, 8) == 0,
        _ => false,
    };
    let (has_src, has_dst) = match action {
        Transfer(kind) => (!kind.is_write(), !kind.is_read()),
        Kernel => (true, true),
        MapRead => (true, false),
        Fill(_) | MapWrite | MapInvalidate => (false, true),
    };
    Step {
        action,
        src: has_src.then_some(src),
        dst: has_dst.then_some(dst),
        seed: rng.u64(..),
        queue: below(rng, queues),
        link: [Link::WaitList, Link::WaitList, Link::Marker, Link::Barrier][below(rng, 4)],
        is_held: !is_blocking && below(rng, 6) == 0,
        is_blocking,
    }
}

fn rectangle(rng: &mut Rng, buffer: usize, size: [usize; 3]) -> Region {
    let origin = [10, 3, 3].map(|end| below(rng, end));
    let row_pitch = origin[0] + size[0] + below(rng, 30);
    let slice_pitch = row_pitch * (origin[1] + size[1] + below(rng, 3));
    Region { buffer, layout: Layout { origin, row_pitch, slice_pitch }, size }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Region { buffer, layout: Layout { origin, row_pitch, slice_pitch }, size } = self;
        match row_pitch {
            0 => write!(f, "buffer {buffer} [{}..{}]", origin[0], origin[0] + size[0]),
            _ => write!(
                f,
                "buffer {buffer} at {origin:?}, size {size:?}, pitches {row_pitch} and {slice_pitch}"
            ),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.action {
            Action::Transfer(kind) => write!(f, "{kind:?}")?,
            other => write!(f, "{other:?}")?,
        }
        self.src.map_or(Ok(()), |src| write!(f, " from {src}"))?;
        self.dst.map_or(Ok(()), |dst| write!(f, " to {dst}"))?;
        let blocking = if self.is_blocking { ", blocking" } else { "" };
        let held = if self.is_held { ", held on a user event" } else { "" };
        write!(f, " in queue {}{blocking}{held}, linked by {:?}", self.queue, self.link)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_is_a_valid_command() {
        for step in generate(&mut Rng::with_seed(1), 3, 2000) {
            for region in step.src.iter().chain(&step.dst) {
                assert!(region.len() > 0 && region.offsets().all(|at| at < BYTES), "{step}");
            }
            if let (Some(src), Some(dst)) = (step.src, step.dst) {
                assert!(src.buffer != dst.buffer && src.size == dst.size, "{step}");
            }
            if let (Action::Fill(pattern), Some(dst)) = (step.action, step.dst) {
                assert!(dst.offset() % pattern == 0 && dst.len() % pattern == 0, "{step}");
            }
            assert!(!(step.is_held && step.is_blocking), "{step}");
        }
    }

    #[test]
    fn a_rectangle_goes_by_rows_and_then_slices() {
        let region = Region { buffer: 0, layout: Layout::new([1, 1, 1], 10, 100), size: [2, 2, 2] };
        assert!(region.offsets().eq([111, 112, 121, 122, 211, 212, 221, 222]));
    }
}
