//! The steps of a chain, and how they are drawn.

use std::fmt;

use harness::Rng;

pub const BUFFERS: usize = 4;
pub const BYTES: usize = 4099;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    Copy,
    ReadRect,
    WriteRect,
    CopyRect,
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
    pub origin: [usize; 3],
    pub size: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Region {
    pub fn range(buffer: usize, offset: usize, len: usize) -> Region {
        Region { buffer, origin: [offset, 0, 0], size: [len, 1, 1], row_pitch: 0, slice_pitch: 0 }
    }

    pub fn len(&self) -> usize {
        self.size.iter().product()
    }

    pub fn offsets(self) -> impl Iterator<Item = usize> {
        let (Region { origin: [x, y, z], .. }, [width, height, _]) = (self, self.size);
        (0..self.len()).map(move |index| {
            let (row, slice) = (y + index / width % height, z + index / width / height);
            x + index % width + row * self.row_pitch + slice * self.slice_pitch
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    pub from: Option<Region>,
    pub to: Option<Region>,
    /// Of the bytes that the host gives.
    pub seed: u64,
    pub queue: usize,
    pub link: Link,
    /// It also waits for a user event, so that a later step which fails to wait overtakes it.
    pub is_held: bool,
    pub is_blocking: bool,
}

impl Step {
    /// What the host gives to the target.
    pub fn data(&self) -> Vec<u8> {
        let len = self.to.map_or(0, |to| to.len());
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
        Read,
        Write,
        Copy,
        Copy,
        ReadRect,
        WriteRect,
        CopyRect,
        CopyRect,
        fill,
        fill,
        Kernel,
        Kernel,
        Kernel,
        [MapRead, MapWrite, MapInvalidate][below(rng, 3)],
    ];
    let action = actions[below(rng, actions.len())];
    let source = below(rng, BUFFERS);
    let target = (source + 1 + below(rng, BUFFERS - 1)) % BUFFERS;
    let [from, to] = match action {
        ReadRect | WriteRect | CopyRect => {
            let size = [40, 5, 3].map(|most| 1 + below(rng, most));
            [source, target].map(|buffer| rectangle(rng, buffer, size))
        }
        _ => {
            let unit = if let Fill(pattern) = action { pattern } else { 1 };
            let longest = [8, BYTES / 2, BYTES][below(rng, 3)].max(unit);
            let units = 1 + below(rng, longest / unit);
            [source, target].map(|buffer| {
                Region::range(buffer, unit * below(rng, BYTES / unit - units + 1), unit * units)
            })
        }
    };
    let is_blocking = match action {
        MapRead | MapWrite | MapInvalidate => true,
        Read | Write | ReadRect | WriteRect => below(rng, 8) == 0,
        _ => false,
    };
    Step {
        action,
        from: matches!(action, Read | ReadRect | MapRead | Copy | CopyRect | Kernel)
            .then_some(from),
        to: (!matches!(action, Read | ReadRect | MapRead)).then_some(to),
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
    Region { buffer, origin, size, row_pitch, slice_pitch }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Region { buffer, origin, size, row_pitch, slice_pitch } = self;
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
        write!(f, "{:?}", self.action)?;
        self.from.map_or(Ok(()), |from| write!(f, " from {from}"))?;
        self.to.map_or(Ok(()), |to| write!(f, " to {to}"))?;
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
            for region in step.from.iter().chain(&step.to) {
                assert!(region.len() > 0 && region.offsets().all(|at| at < BYTES), "{step}");
            }
            if let (Some(from), Some(to)) = (step.from, step.to) {
                assert!(from.buffer != to.buffer && from.size == to.size, "{step}");
            }
            if let (Action::Fill(pattern), Some(to)) = (step.action, step.to) {
                assert!(to.origin[0] % pattern == 0 && to.len() % pattern == 0, "{step}");
            }
            assert!(!(step.is_held && step.is_blocking), "{step}");
        }
    }

    #[test]
    fn a_rectangle_goes_by_rows_and_then_slices() {
        let region = Region {
            buffer: 0,
            origin: [1, 1, 1],
            size: [2, 2, 2],
            row_pitch: 10,
            slice_pitch: 100,
        };
        assert!(region.offsets().eq([111, 112, 121, 122, 211, 212, 221, 222]));
    }
}
