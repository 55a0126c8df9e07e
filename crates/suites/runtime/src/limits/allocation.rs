//! The largest buffers and images, and as many as fill global memory, hold what is put in them.

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::{self, Command, Operand};
use fixtures::limits::running_out_under;
use fixtures::memory::random_bytes;
use fixtures::query::expect_value;
use harness::cl::arg::{Pointer, boolean};
use harness::cl::sys::*;
use harness::cl::{
    Host, ImageFormat, ImageInfo, Kernel, Mem, NdRange, POISON, Program, enqueue, named,
};
use harness::rules::prelude::*;
use harness::{
    Argument, Case, Demand, Depth, Effort, Language, Requirement, Result, Source, Test, Value,
};

use super::minimum::{ABOVE_GLOBAL, WITHIN_GLOBAL};
use super::{affordable, completed, limit};

const HOLDS: Rule = Rule {
    id: "limits.allocation.holds",
    text: "Every buffer or image that the device lets a program allocate keeps all that is put in \
           it, however large or many they are.",
    section: api("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const KHRONOS_SHARE: Rule = Rule {
    id: "limits.allocation.share_for_khronos",
    text: "A program can use 3/32 of the largest allocation or of half of global memory, \
           whichever is less, and 3/64 of global memory in several objects.",
    section: api("CL_DEVICE_GLOBAL_MEM_SIZE"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const FREED: Rule = Rule {
    id: "limits.allocation.freed",
    text: "After its objects are released, a program can allocate and use as much memory again.",
    section: api("clReleaseMemObject"),
    ..KHRONOS_SHARE
};

/// Four unsigned 32-bit channels.
const PIXEL_BYTES: usize = 16;

const ITEMS: usize = 4096;

/// The host writes one tile over and over. A prime length shows addresses that wrap.
const TILE_WORDS: usize = 262_139;
const TILE_ROWS: usize = 13;

/// Pieces are whole runs of words for each work-item.
const GRAIN: usize = 4 * ITEMS;

/// How much of the memory a part takes. Hardly any device can give all that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Share {
    OneIn(usize),
    /// The least that the Khronos suite settles for.
    ForKhronos,
}

/// At full depth. Quick depth has only the last, of far less memory.
const SHARES: [Share; 4] = [Share::OneIn(16), Share::ForKhronos, Share::OneIn(2), Share::OneIn(1)];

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
        inputs: SHARES.len() as u64,
        parts: SHARES.len() as u32,
        ..Effort::SMALL
    };
    let mut cases = Vec::new();
    for (name, kind) in KINDS {
        let source = Source::new(include_str!("allocation.cl")).language(Language::Default);
        let source = if kind == Kind::Buffer { source } else { source.define("IMAGES", 1) };
        for (extent, is_all) in [("largest", false), ("all_memory", true)] {
            let objects =
                if is_all { "objects that fill global memory" } else { "the largest object" };
            for (mode, is_blocking) in [("blocking", true), ("non_blocking", false)] {
                let suffix = if is_blocking { "" } else { "_non_blocking" };
                let body = move |t: &Test<'_>| allocate(t, kind, is_all, is_blocking);
                let case = Case::new(format!("limits.{name}.{extent}.{mode}"), HOLDS, body)
                    .about(format!(
                        "Writes {objects} ({name}, {mode}), runs a kernel, and checks all."
                    ))
                    .also([KHRONOS_SHARE, WITHIN_GLOBAL])
                    .also(is_all.then_some(FREED))
                    .family("limits.allocation")
                    .requires((kind != Kind::Buffer).then_some(Requirement::Images))
                    .program(source.clone().apart())
                    .khronos(format!("test_allocations:{name}{suffix}"))
                    .efforts(quick, full);
                cases.push(case);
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

/// As wide as can be, or else about square, so that rows have no round length.
fn image_size(pixels: usize, [widest, tallest]: [usize; 2], is_widest: bool) -> [usize; 3] {
    let wanted =
        if is_widest { pixels } else { (pixels.isqrt() | 1).max(pixels.div_ceil(tallest)) };
    let width = wanted.min(widest);
    [width, pixels / width, 1]
}

fn allocate(t: &Test<'_>, kind: Kind, is_all: bool, is_blocking: bool) -> Result {
    let global = limit(t, named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
    let advertised = limit(t, named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?;
    if advertised > global {
        t.broke(&WITHIN_GLOBAL, ABOVE_GLOBAL);
    }
    let advertised = advertised.min(global);
    let (mut largest, mut width, mut height) = (advertised, 0, 0);
    if kind != Kind::Buffer {
        height = t.device.positive(named!(CL_DEVICE_IMAGE2D_MAX_HEIGHT))?;
        width = t.device.positive(named!(CL_DEVICE_IMAGE2D_MAX_WIDTH))?;
        if t.depth < Depth::Full {
            width = width.min(2048);
        }
        largest = largest.min((width as u64).saturating_mul(height as u64 * PIXEL_BYTES as u64));
    }
    let wanted = if is_all { global } else { advertised };
    let whole = if is_all { global } else { largest };
    let total = affordable(t, whole, 1);
    let share =
        if t.depth < Depth::Full { Share::OneIn(1) } else { SHARES[t.inputs().start as usize] };
    t.covered(t.inputs().end - t.inputs().start);
    let (name, bytes) = match share {
        Share::OneIn(parts) => (format!("share{parts}"), total / parts),
        Share::ForKhronos => (
            "share_for_khronos".into(),
            (whole.min(global / 2) / 32 * 3).min(total as u64) as usize,
        ),
    };
    let most = (largest.min(bytes as u64) as usize).min(if is_all { bytes / 3 } else { bytes });
    let mut sizes = pieces(bytes, most);
    sizes.truncate(if is_all { usize::MAX } else { 1 });
    t.variant(name, || {
        let maximum = format!("the most memory, with {bytes} bytes in {} objects", sizes.len());
        let most = match share {
            // Only Khronos demands it, so running out is always excused.
            Share::ForKhronos => bytes as u64,
            _ if t.depth < Depth::Full => wanted,
            // The host's memory may be the nearer maximum.
            _ => total as u64,
        };
        let demand = || Demand::of_memory(&maximum, bytes as u64, most);
        // Only the largest object of all is as wide as can be.
        let is_widest = !is_all && share == Share::OneIn(1);
        let shape = |bytes: usize| image_size(bytes / PIXEL_BYTES, [width, height], is_widest);
        let result = t.at_limit(demand(), || {
            let allocator = Allocator::new(t, is_blocking, bytes as u64 <= global / 2)?;
            let round = || {
                let result = match kind {
                    Kind::Buffer => allocator.buffers(&sizes),
                    _ => allocator.images(sizes.iter().copied().map(shape), kind),
                };
                result.and(allocator.site.queue().finish().map_err(Into::into))
            };
            round()?;
            // Three halves do not fit unless they are freed.
            let more = if is_all && share == Share::OneIn(2) { 2 } else { 0 };
            (0..more).try_for_each(|_| running_out_under(FREED, t.at_limit(demand(), round)))
        });
        if share == Share::ForKhronos { running_out_under(KHRONOS_SHARE, result) } else { result }
    })
}

struct Allocator<'a> {
    t: &'a Test<'a>,
    stamp: Kernel,
    count_wrong: Kernel,
    program: Program,
    site: Site,
    is_blocking: bool,
    /// Whether the last three objects also go to one kernel, and so must be on the device at once.
    binds_three: bool,
}

impl<'a> Allocator<'a> {
    fn new(t: &'a Test<'a>, is_blocking: bool, binds_three: bool) -> Result<Self> {
        // Running out may leave a context unusable.
        let site = Site::apart(t)?;
        let program = t.program_in(site.context())?;
        let (stamp, count_wrong) = (program.kernel(c"stamp")?, program.kernel(c"count_wrong")?);
        Ok(Allocator { t, stamp, count_wrong, program, site, is_blocking, binds_three })
    }

    fn run(&self, kernel: &Kernel, arguments: &[&dyn Argument]) -> Result {
        completed(self.t.launch_on(self.site.queue(), kernel, &NdRange::of(&[ITEMS]), arguments)?)
    }

    /// Its host block is never freed, since after an error a write may still be under way.
    fn tile(&self, stream: u64, bytes: usize) -> Result<(&'static Host<u8>, Mem)> {
        let host = Box::leak(Box::new(Host::of(&random_bytes(self.t, stream, bytes))));
        let memory = self.site.context().buffer(named!(CL_MEM_READ_ONLY), bytes)?;
        self.site.queue().write_host(&memory, host)?;
        Ok((host, memory))
    }

    /// `arguments` are all but the last of the kernel that counts.
    fn expect_none_wrong(&self, piece: usize, arguments: &[&dyn Argument]) -> Result {
        let counts = self.site.context().buffer(named!(CL_MEM_READ_WRITE), 4 * ITEMS)?;
        self.site.queue().fill(&counts, &POISON, 0, 4 * ITEMS, &[])?;
        self.run(&self.count_wrong, &[arguments, &[&counts]].concat())?;
        let what =
            format!("the number of wrong values that each work-item found in object {piece}");
        self.t.expect_equal(what, &self.site.queue().read::<u32>(&counts, 0, ITEMS)?, &[0; ITEMS])
    }

    /// `arguments` are all but the last of the kernel that takes three objects.
    fn expect_last_words(&self, arguments: &[&dyn Argument], expected: [u32; 3]) -> Result {
        let out = self.site.context().buffer(named!(CL_MEM_READ_WRITE), 12)?;
        self.site.queue().fill(&out, &POISON, 0, 12, &[])?;
        self.run(&self.program.kernel(c"last_of_three")?, &[arguments, &[&out]].concat())?;
        let what = "the last words of three objects that one kernel takes";
        self.t.expect_equal(what, &self.site.queue().read::<u32>(&out, 0, 3)?, &expected)
    }

    /// Fills them all before it checks any, so that one that takes another's memory shows.
    fn buffers(&self, sizes: &[usize]) -> Result {
        let (host, tile) = self.tile(0, 4 * TILE_WORDS)?;
        let (queue, block) = (self.site.queue(), boolean(self.is_blocking));
        let mut buffers = Vec::new();
        for (key, &size) in (0u32..).zip(sizes) {
            let buffer = self.site.context().buffer(named!(CL_MEM_READ_WRITE), size)?;
            self.t.go_on(expect_value(self.t, &buffer, named!(CL_MEM_SIZE), size))?;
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
        let word = |index: usize, key: u32| {
            let stamp = (index as u32).wrapping_mul(2_654_435_761);
            words[index % TILE_WORDS].wrapping_add(stamp.wrapping_add((index >> 16) as u32) ^ key)
        };
        for (piece, (buffer, size, run, key)) in buffers.iter().enumerate() {
            self.expect_none_wrong(piece, &[buffer, run, key, &tile, &Value(TILE_WORDS as u32)])?;
            // Both ends, and round each gibibyte.
            let inner = (1..=(size - GRAIN) >> 30).map(|gibibytes| (gibibytes << 30) - GRAIN / 2);
            for offset in [0, size - GRAIN].into_iter().chain(inner) {
                let expected: Vec<u32> =
                    (offset / 4..offset / 4 + ITEMS).map(|index| word(index, key.0)).collect();
                let what = format!("the words at byte {offset} of buffer {piece}");
                self.t.expect_equal(what, &queue.read(buffer, offset, ITEMS)?, &expected)?;
            }
        }
        let (true, [.., a, b, c]) = (self.binds_three, &buffers[..]) else { return Ok(()) };
        let expected = [a, b, c].map(|(_, size, _, key)| word(size / 4 - 1, key.0));
        self.expect_last_words(&[&a.0, &a.2, &b.0, &b.2, &c.0, &c.2], expected)
    }

    fn images(&self, sizes: impl Iterator<Item = [usize; 3]>, kind: Kind) -> Result {
        let flags = if kind == Kind::ReadImage {
            named!(CL_MEM_READ_ONLY)
        } else {
            named!(CL_MEM_WRITE_ONLY)
        };
        let format = ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNSIGNED_INT32) };
        let mut images = Vec::new();
        for (key, size @ [width, height, _]) in (0u32..).zip(sizes) {
            let image =
                self.site.context().image(flags, named!(CL_MEM_OBJECT_IMAGE2D), format, size)?;
            for (query, side) in
                [(named!(CL_IMAGE_WIDTH), width), (named!(CL_IMAGE_HEIGHT), height)]
            {
                self.t.go_on(expect_value(self.t, &ImageInfo(&image), query, side))?;
            }
            let (host, tile) = self.tile(key.into(), TILE_ROWS * width * PIXEL_BYTES)?;
            let mut last = None;
            for write in self.bands(command::Kind::WriteImage, &image, size, host.address(0)) {
                // SAFETY: the tile holds a band, and never changes.
                last = Some(unsafe { write.enqueue() }?.event);
            }
            last.map_or(Ok(()), completed)?;
            let last_row_ends = ((height - 1) % TILE_ROWS + 1) * width * 4;
            images.push((image, size, tile, host.view().cast::<u32>().values()[last_row_ends - 1]));
        }
        let mut alone = &images[..];
        if let (true, [others @ .., a, b, c]) = (self.binds_three, &images[..]) {
            if kind == Kind::ReadImage {
                self.expect_last_words(&[&a.0, &b.0, &c.0], [a.3, b.3, c.3])?;
            } else if !self.t.is_embedded()? {
                let key = Value(others.len() as u32);
                self.run(&self.program.kernel(c"stamp_three")?, &[&a.0, &b.0, &c.0, &key])?;
                alone = others;
            }
        }
        for (key, (image, ..)) in (0u32..).zip(alone).filter(|_| kind == Kind::WriteImage) {
            self.run(&self.stamp, &[image, &Value(key)])?;
        }
        images.iter().enumerate().try_for_each(|(piece, (image, size, tile, _))| match kind {
            Kind::WriteImage => self.expect_stamped(piece, image, *size),
            _ => self.expect_none_wrong(piece, &[image, tile, &Value(TILE_ROWS as u32)]),
        })
    }

    /// The reads or writes that move an image in bands of [`TILE_ROWS`], each through `ptr`.
    fn bands(
        &self,
        kind: command::Kind,
        image: &Mem,
        [width, height, _]: [usize; 3],
        ptr: Pointer,
    ) -> impl Iterator<Item = Command> {
        (0..height).step_by(TILE_ROWS).map(move |first_row| {
            let (host, region) =
                (Operand::new(ptr.clone()), [width, TILE_ROWS.min(height - first_row), 1]);
            let mut command = Command::new(kind, &self.site, host.clone(), host, region);
            *command.object() =
                Operand { origin: vec![0, first_row, 0], ..Operand::new(handle(image)) };
            Command { blocking: self.is_blocking, ..command }
        })
    }

    fn expect_stamped(&self, piece: usize, image: &Mem, size: [usize; 3]) -> Result {
        let mut found: Host<u8> = Host::new(TILE_ROWS * size[0] * PIXEL_BYTES);
        for read in self.bands(command::Kind::ReadImage, image, size, found.pointer()) {
            // SAFETY: the block holds a band, and outlives the command.
            let event = unsafe { read.enqueue() }?.event;
            if !self.is_blocking {
                event.wait()?;
            }
            let first_row = read.src.origin[1];
            let mut expected: Vec<[u32; 4]> = Vec::with_capacity(TILE_ROWS * size[0]);
            for y in (first_row..first_row + read.region[1]).map(|y| y as u32) {
                expected.extend((0..size[0] as u32).map(|x| [x, y, piece as u32, !(x + y)]));
            }
            let pixels = found.view().slice(0..expected.len() * PIXEL_BYTES);
            let what = format!("the channels of image {piece} from row {first_row}");
            self.t.expect_equal(what, pixels.cast(), expected.as_flattened())?;
        }
        self.t.check_host_guards(&found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_stays_within_both_limits() {
        assert_eq!(image_size(4096, [2048, 2048], true), [2048, 2, 1]);
        assert_eq!(image_size(4096, [2048, 2048], false), [65, 63, 1]);
        assert_eq!(image_size(4096, [2048, 4], false), [1024, 4, 1]);
        assert_eq!(image_size(4096, [64, 64], false), [64, 64, 1]);
    }

    #[test]
    fn pieces_are_whole_grains_within_both_limits() {
        assert_eq!(pieces(5 * GRAIN + 9, 2 * GRAIN + 1), [2 * GRAIN, 2 * GRAIN, GRAIN]);
        assert_eq!(pieces(4 * GRAIN, 4 * GRAIN), [4 * GRAIN]);
    }
}
