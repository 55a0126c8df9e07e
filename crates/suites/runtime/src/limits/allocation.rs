//! The largest buffers and images, and as many as fill global memory, hold what is put in them.

use harness::cl::sys::*;
use harness::cl::{Context, Host, Kernel, Mem, NdRange, POISON, Queue, enqueue, named};
use harness::{
    Argument, Case, Demand, Depth, Effort, Language, Requirement, Result, Source, Test, Value,
};

use super::{SECTION, affordable, completed, limit};
use crate::buffer::image::{Band, Extent, PIXEL_BYTES};
use crate::buffer::raw;
use crate::random_bytes;

const ITEMS: usize = 4096;

/// The host writes one tile over and over. A prime length shows addresses that wrap.
const TILE_WORDS: usize = 262_139;
const TILE_ROWS: usize = 13;

/// Pieces are whole runs of words for each work-item.
const GRAIN: usize = 4 * ITEMS;

/// Hardly any device can give all that it has, so full depth has parts for smaller shares too.
const SHARES: [usize; 3] = [16, 2, 1];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Buffer,
    ReadImage,
    WriteImage,
}

const KINDS: [(&str, Kind); 3] = [
    ("buffer", Kind::Buffer),
    ("image2d_read", Kind::ReadImage),
    ("image2d_write", Kind::WriteImage),
];

pub fn cases() -> Vec<Case> {
    let quick = Effort { seconds: 0.5, memory_mib: 160, ..Effort::SMALL };
    let full = Effort {
        seconds: 60.0,
        memory_mib: 1 << 20,
        alone: true,
        inputs: 3,
        parts: 3,
        ..Effort::SMALL
    };
    let mut cases = Vec::new();
    for (name, kind) in KINDS {
        let source = Source::new(include_str!("allocation.cl")).language(Language::Default);
        let source = if kind == Kind::Buffer { source } else { source.define("IMAGES", 1) };
        for (extent, is_all) in [("largest", false), ("all_memory", true)] {
            for (suffix, is_blocking) in [("", true), ("_non_blocking", false)] {
                let body = move |t: &Test<'_>| allocate(t, kind, is_all, is_blocking);
                let mode = raw::mode(is_blocking);
                let case = Case::new(format!("limits.{name}.{extent}.{mode}"), SECTION, body)
                    .family("limits.allocation")
                    .requires((kind != Kind::Buffer).then_some(Requirement::Images))
                    .program(source.clone().apart())
                    .khronos(format!("test_allocations:{name}{suffix}"))
                    .efforts(quick, full);
                let is_one_buffer = kind == Kind::Buffer && !is_all;
                cases.push(if is_one_buffer {
                    case.khronos("test_api:min_max_mem_alloc_size")
                } else {
                    case
                });
            }
        }
    }
    cases
}

/// Cuts `total` bytes into pieces of at most `most`.
fn pieces(total: usize, most: usize) -> Vec<usize> {
    let most = most / GRAIN * GRAIN;
    let size = |start: usize| most.min(total - start) / GRAIN * GRAIN;
    (0..total).step_by(most.max(1)).map(size).filter(|size| *size > 0).collect()
}

fn allocate(t: &Test<'_>, kind: Kind, is_all: bool, is_blocking: bool) -> Result {
    let global = limit(t, named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
    let advertised = limit(t, named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?.min(global);
    let (mut largest, mut width) = (advertised, 0);
    if kind != Kind::Buffer {
        let height: usize = t.device.positive(named!(CL_DEVICE_IMAGE2D_MAX_HEIGHT))?;
        width = t.device.positive(named!(CL_DEVICE_IMAGE2D_MAX_WIDTH))?;
        if t.depth == Depth::Quick {
            width = width.min(2048);
        }
        largest = largest.min((width as u64).saturating_mul((height * PIXEL_BYTES) as u64));
    }
    let wanted = if is_all { global } else { advertised };
    let total = affordable(t, if is_all { global } else { largest }, 1);
    let share = if t.depth == Depth::Quick { 1 } else { SHARES[t.inputs().start as usize] };
    t.covered(t.inputs().end - t.inputs().start);
    let bytes = total / share;
    let most = (largest.min(bytes as u64) as usize).min(if is_all { bytes / 3 } else { bytes });
    let mut sizes = pieces(bytes, most);
    sizes.truncate(if is_all { usize::MAX } else { 1 });
    t.variant(format!("share{share}"), || {
        let maximum = format!("the most memory, with {bytes} bytes in {} objects", sizes.len());
        // At full depth the host's memory may be the nearer maximum.
        let most = if t.depth == Depth::Quick { wanted } else { total as u64 };
        t.at_limit(Demand::of_memory(maximum, bytes as u64, most), || {
            // Running out may spoil a context.
            let context = Context::new(t.device, &Default::default())?;
            let bench = Bench::new(t, &context, is_blocking)?;
            let result = match kind {
                Kind::Buffer => bench.buffers(&sizes),
                _ => bench.images(&sizes, width, kind),
            };
            result.and(bench.queue.finish().map_err(Into::into))
        })
    })
}

struct Bench<'a> {
    t: &'a Test<'a>,
    context: &'a Context,
    queue: Queue,
    stamp: Kernel,
    count_wrong: Kernel,
    is_blocking: bool,
}

impl<'a> Bench<'a> {
    fn new(t: &'a Test<'a>, context: &'a Context, is_blocking: bool) -> Result<Self> {
        let program = t.program_in(context)?;
        let (stamp, count_wrong) = (program.kernel(c"stamp")?, program.kernel(c"count_wrong")?);
        let queue = context.queue(t.device, named!(0))?;
        Ok(Bench { t, context, queue, stamp, count_wrong, is_blocking })
    }

    fn run(&self, kernel: &Kernel, arguments: &[&dyn Argument]) -> Result {
        completed(self.t.launch_on(&self.queue, kernel, &NdRange::of(&[ITEMS]), arguments)?)
    }

    /// Its host block is never freed, since after an error a write may still be under way.
    fn tile(&self, stream: u64, bytes: usize) -> Result<(&'static Host<u8>, Mem)> {
        let host = Box::leak(Box::new(Host::of(&random_bytes(self.t, stream, bytes))));
        let memory = self.context.buffer(named!(CL_MEM_READ_ONLY), bytes)?;
        self.queue.write_host(&memory, host)?;
        Ok((host, memory))
    }

    /// `arguments` are all but the last of the kernel that counts.
    fn expect_none_wrong(&self, piece: usize, arguments: &[&dyn Argument]) -> Result {
        let counts = self.context.buffer(named!(CL_MEM_READ_WRITE), 4 * ITEMS)?;
        self.queue.fill(&counts, &POISON, 0, 4 * ITEMS, &[])?;
        self.run(&self.count_wrong, &[arguments, &[&counts]].concat())?;
        let what = format!("the wrong values that each work-item found in object {piece}");
        self.t.expect_equal(what, &self.queue.read::<u32>(&counts, 0, ITEMS)?, &[0; ITEMS])
    }

    /// Fills them all before it checks any, so that one that takes another's memory shows.
    fn buffers(&self, sizes: &[usize]) -> Result {
        let (host, tile) = self.tile(0, 4 * TILE_WORDS)?;
        let (queue, block) = (&self.queue, raw::boolean(self.is_blocking));
        let mut buffers = Vec::new();
        for (key, &size) in (0u32..).zip(sizes) {
            let buffer = self.context.buffer(named!(CL_MEM_READ_WRITE), size)?;
            let mut last = None;
            for offset in (0..size).step_by(4 * TILE_WORDS) {
                let (bytes, from) = ((size - offset).min(4 * TILE_WORDS), host.const_pointer());
                // SAFETY: the tile has this many bytes, and never changes.
                last = Some(unsafe {
                    enqueue!(clEnqueueWriteBuffer(queue, &buffer, block, offset, bytes, from), &[])
                }?);
            }
            last.map_or(Ok(()), completed)?;
            let (run, key) = (Value((size / GRAIN) as u32), Value(key));
            self.run(&self.stamp, &[&buffer, &run, &key])?;
            buffers.push((buffer, size, run, key));
        }
        let words: &[u32] = host.view().cast().values();
        for (piece, (buffer, size, run, key)) in buffers.iter().enumerate() {
            self.expect_none_wrong(piece, &[buffer, run, key, &tile, &Value(TILE_WORDS as u32)])?;
            // Both ends, and round each gibibyte.
            let inner = (1..=(size - GRAIN) >> 30).map(|gibibytes| (gibibytes << 30) - GRAIN / 2);
            for offset in [0, size - GRAIN].into_iter().chain(inner) {
                let word = |index: usize| {
                    let stamp = (index as u32).wrapping_mul(2_654_435_761);
                    let stamp = stamp.wrapping_add((index >> 16) as u32) ^ key.0;
                    words[index % TILE_WORDS].wrapping_add(stamp)
                };
                let expected: Vec<u32> = (offset / 4..offset / 4 + ITEMS).map(word).collect();
                let what = format!("the words at byte {offset} of buffer {piece}");
                self.t.expect_equal(what, &queue.read(buffer, offset, ITEMS)?, &expected)?;
            }
        }
        Ok(())
    }

    fn images(&self, sizes: &[usize], widest: usize, kind: Kind) -> Result {
        let flags = if kind == Kind::ReadImage { CL_MEM_READ_ONLY } else { CL_MEM_WRITE_ONLY };
        let mut images = Vec::new();
        for (key, &size) in (0u32..).zip(sizes) {
            let width = widest.min(size / PIXEL_BYTES);
            let extent = Extent::flat(width, size / PIXEL_BYTES / width);
            let image = extent.image(self.context, flags)?;
            let (host, tile) = self.tile(key.into(), TILE_ROWS * width * PIXEL_BYTES)?;
            let mut last = None;
            for band in self.bands(&image, extent) {
                // SAFETY: the tile never changes.
                last = Some(unsafe { band.write(host) }?);
            }
            last.map_or(Ok(()), completed)?;
            if kind == Kind::WriteImage {
                self.run(&self.stamp, &[&image, &Value(key)])?;
            }
            images.push((image, extent, tile));
        }
        images.iter().enumerate().try_for_each(|(piece, (image, extent, tile))| match kind {
            Kind::WriteImage => self.expect_stamped(piece, image, *extent),
            _ => self.expect_none_wrong(piece, &[image, tile, &Value(TILE_ROWS as u32)]),
        })
    }

    fn bands<'b>(&'b self, image: &'b Mem, extent: Extent) -> impl Iterator<Item = Band<'b>> {
        let ([width, height, _], is_blocking) = (extent.size, self.is_blocking);
        (0..height).step_by(TILE_ROWS).map(move |first_row| {
            let size = [width, TILE_ROWS.min(height - first_row), 1];
            Band { queue: &self.queue, image, first_row, size, is_blocking }
        })
    }

    fn expect_stamped(&self, piece: usize, image: &Mem, extent: Extent) -> Result {
        let mut found: Host<u8> = Host::new(TILE_ROWS * extent.size[0] * PIXEL_BYTES);
        for band in self.bands(image, extent) {
            band.read(&mut found)?;
            let mut expected: Vec<[u32; 4]> = Vec::with_capacity(TILE_ROWS * extent.size[0]);
            for y in (band.first_row..band.first_row + band.size[1]).map(|y| y as u32) {
                expected.extend((0..band.size[0] as u32).map(|x| [x, y, piece as u32, !(x + y)]));
            }
            let pixels = found.view().slice(0..expected.len() * PIXEL_BYTES);
            let what = format!("the channels of image {piece} from row {}", band.first_row);
            self.t.expect_equal(what, pixels.cast(), expected.as_flattened())?;
        }
        self.t.check_host_guards(&found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_whole_grains_within_both_limits() {
        assert_eq!(pieces(5 * GRAIN + 9, 2 * GRAIN + 1), [2 * GRAIN, 2 * GRAIN, GRAIN]);
        assert_eq!(pieces(4 * GRAIN, 4 * GRAIN), [4 * GRAIN]);
    }
}
