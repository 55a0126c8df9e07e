//! One round trip: Direct3D writes, OpenCL acquires, reads and writes, and Direct3D reads.

use harness::Result;
use harness::cl::sys::*;
use harness::cl::{Host, Rows, named};
use harness::rules::prelude::*;

use crate::description::Kind;
use crate::displace::{self, NOTHING, displace, displaced};
use crate::interop::{Interop, READ_ONLY, READ_WRITE, WRITE_ONLY};
use crate::memory::Object;
use crate::noise::Bits;
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shared::Shared;

pub const RELEASED: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "data.released",
    text: "After a release, Direct3D sees every byte that OpenCL wrote, and the rest of the resource as it was.",
    section: api(extension.release),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
});

/// How OpenCL reaches the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Transfer,
    /// To and from an ordinary object of the same kind.
    Copy,
    /// To and from an ordinary buffer.
    BufferCopy,
    Map,
    Kernel,
    /// Only the last object is acquired, and only its corners change. The rest must survive.
    Corners,
}

impl Way {
    pub const ALL: [Way; 6] =
        [Way::Transfer, Way::Copy, Way::BufferCopy, Way::Map, Way::Kernel, Way::Corners];

    pub fn words(self) -> &'static str {
        match self {
            Way::Transfer => "read and write commands",
            Way::Copy => "copies",
            Way::BufferCopy => "copies through a buffer",
            Way::Map => "maps",
            Way::Kernel => "kernels",
            Way::Corners => "moved corners",
        }
    }

    pub fn applies(self, interop: &Interop<'_>, shared: &Shared<'_>) -> Result<bool> {
        let description = shared.description();
        Ok(match self {
            Way::Copy => interop.supports(&description, shared.access)?,
            Way::BufferCopy => description.kind != Kind::Buffer,
            Way::Kernel => displace::is_possible(interop, &description)?,
            _ => true,
        })
    }
}

pub fn frame(interop: &Interop<'_>, shared: &mut Shared<'_>, number: usize, way: Way) -> Result {
    if !way.applies(interop, shared)? {
        return Ok(());
    }
    let bits = match way {
        Way::Kernel => Bits::kept_by_kernels(shared.description().format.planes[0].data_type),
        _ => Bits::ANY,
    };
    let when = format!("in frame {number}, of {}", way.words());
    shared.begin_frame(number);
    shared.refill(bits)?;
    while_acquired(interop, shared, way, bits, &when)?;
    interop.t.under(&RELEASED.of(interop.api), || shared.check_direct3d(when))
}

/// OpenCL's part of a frame, from the acquire to the release. What it writes is made of `bits`.
pub fn while_acquired(
    interop: &Interop<'_>,
    shared: &mut Shared<'_>,
    way: Way,
    bits: Bits,
    when: &str,
) -> Result {
    let count = shared.objects.len();
    if way == Way::Corners {
        shared.acquire(count - 1..count)?;
        move_corners(interop, shared, count - 1)?;
        return shared.release(count - 1..count);
    }

    shared.acquire(0..count / 2)?;
    shared.acquire(count / 2..count)?;
    // Flags restrict kernels alone.
    let kernels_may_not = |access| way == Way::Kernel && shared.access == access;
    let (reads, writes) = (!kernels_may_not(WRITE_ONLY), !kernels_may_not(READ_ONLY));
    for index in shared.all().filter(|_| reads) {
        let object = &shared.objects[index];
        let (found, expected) = (fetch(interop, shared, object, way)?, shared.expected(index));
        let expected = after(way, object, expected);
        shared.compare(format_args!("as OpenCL saw it {when}"), &object.part, &found, &expected)?;
    }
    for index in shared.all().filter(|_| writes) {
        let object = &shared.objects[index];
        let contents = interop.noise(object.part.rows.bytes(), bits);
        store(interop, shared, object, way, &contents)?;
        let expected = after(way, object, contents.values());
        shared.expected_mut(index).copy_from_slice(&expected);
    }
    if writes {
        shared.check_opencl(format_args!("after it wrote {when}"))?;
        // These are still pending when the release is enqueued.
        shared.all().try_for_each(|index| move_corners(interop, shared, index))?;
    }
    shared.release(count / 4..count)?;
    shared.release(0..count / 4)
}

/// What `contents` become on their way.
fn after(way: Way, object: &Object, contents: &[u8]) -> Vec<u8> {
    if way == Way::Kernel { displaced(&object.part, contents, NOTHING) } else { contents.to_vec() }
}

fn scratch(interop: &Interop<'_>, shared: &Shared<'_>, like: &Object) -> Result<Object> {
    interop.ordinary(like.part, interop.access_for(&shared.description(), None)?)
}

fn fetch(interop: &Interop<'_>, shared: &Shared<'_>, src: &Object, way: Way) -> Result<Host<u8>> {
    let (queue, memory, rows) = (interop.queue(), &src.memory, src.part.rows);
    match way {
        Way::Transfer | Way::Corners => interop.read(src),
        Way::Copy | Way::Kernel => {
            let scratch = scratch(interop, shared, src)?;
            pass(interop, src, &scratch, way)?;
            interop.read(&scratch)
        }
        Way::BufferCopy => {
            let buffer = interop.ordinary_buffer(src.part)?;
            queue.copy_image_to_buffer(memory, &buffer, rows.size)?;
            Ok(queue.read(&buffer, 0, rows.bytes())?)
        }
        Way::Map if src.part.kind == Kind::Buffer => {
            let mapped = queue.map(memory, named!(CL_MAP_READ), 0, rows.bytes())?;
            let mut host = Host::new(rows.bytes());
            host.copy_from(&mapped);
            mapped.unmap()?;
            Ok(host)
        }
        // SAFETY: an object's part has the size of its pixels.
        Way::Map => Ok(unsafe { queue.read_mapped_image(memory, rows) }?),
    }
}

fn store(
    interop: &Interop<'_>,
    shared: &Shared<'_>,
    dst: &Object,
    way: Way,
    contents: &Host<u8>,
) -> Result {
    let (queue, memory, rows) = (interop.queue(), &dst.memory, dst.part.rows);
    match way {
        Way::Transfer | Way::Corners => interop.write(dst, contents),
        Way::Copy | Way::Kernel => {
            let scratch = scratch(interop, shared, dst)?;
            interop.write(&scratch, contents)?;
            pass(interop, &scratch, dst, way)
        }
        Way::BufferCopy => {
            let buffer = interop.context().buffer(READ_WRITE, rows.bytes())?;
            queue.write_host(&buffer, contents)?;
            Ok(queue.copy_buffer_to_image(&buffer, memory, rows.size).map(drop)?)
        }
        Way::Map if dst.part.kind == Kind::Buffer => {
            let mut mapped = queue.map(memory, named!(CL_MAP_WRITE), 0, rows.bytes())?;
            mapped.copy_from(contents);
            Ok(mapped.unmap()?)
        }
        // SAFETY: an object's part has the size of its pixels.
        Way::Map => Ok(unsafe { queue.write_mapped_image(memory, rows, contents) }?),
    }
}

fn pass(interop: &Interop<'_>, src: &Object, dst: &Object, way: Way) -> Result {
    match way {
        Way::Kernel => displace(interop, src, dst, NOTHING),
        _ => interop.copy(src, dst, &[]).map(drop),
    }
}

/// A copy within one object: its two origins, and its length in pixels along a row.
type Move = ([usize; 3], [usize; 3], usize);

/// A buffer's ends trade four bytes. An image's corners each move one pixel diagonally inward.
fn corner_moves(kind: Kind, size: [usize; 3]) -> Vec<Move> {
    let dimensions = if kind == Kind::Texture3d { 3 } else { 2 };
    let corner = |bits: usize, inward: usize| {
        std::array::from_fn(|axis| match (axis < dimensions, bits >> axis & 1) {
            (false, _) => 0,
            (true, 0) => inward,
            (true, _) => size[axis] - 1 - inward,
        })
    };
    match (kind, size[0]) {
        (Kind::Buffer, ..16) => Vec::new(),
        (Kind::Buffer, end) => vec![([0; 3], [end - 8, 0, 0], 4), ([end - 4, 0, 0], [4, 0, 0], 4)],
        _ if size[..dimensions].iter().any(|length| *length < 4) => Vec::new(),
        _ => (0..1 << dimensions).map(|bits| (corner(bits, 0), corner(bits, 1), 1)).collect(),
    }
}

fn move_corners(interop: &Interop<'_>, shared: &mut Shared<'_>, index: usize) -> Result {
    let part = shared.objects[index].part;
    let Rows { pixel_bytes, size } = part.rows;
    let offset = |[x, y, z]: [usize; 3]| ((z * size[1] + y) * size[0] + x) * pixel_bytes;
    for (src, dst, length) in corner_moves(part.kind, size) {
        let object = &shared.objects[index];
        interop.copy_block((object, src), (object, dst), [length, 1, 1], &[])?;
        let moved = offset(src)..offset(src) + length * pixel_bytes;
        shared.expected_mut(index).copy_within(moved, offset(dst));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_move_inward_where_there_is_room() {
        let moves = corner_moves(Kind::Texture3d, [4, 5, 6]);
        assert_eq!((moves.len(), moves[5]), (8, ([3, 0, 5], [2, 1, 4], 1)));
        assert_eq!(corner_moves(Kind::Surface, [4, 5, 1])[3], ([3, 4, 0], [2, 3, 0], 1));
        assert!(corner_moves(Kind::Texture2d, [9, 3, 1]).is_empty());
    }
}
