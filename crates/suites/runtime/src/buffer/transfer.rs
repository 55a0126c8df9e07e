//! Reads, writes, copies and fills, linear and rectangular, on every kind of buffer.

use fixtures::arguments::handle;
use fixtures::command::Kind::{self, *};
use fixtures::command::{Command, Layout};
use fixtures::devices::alignment_of;
use fixtures::features::pattern_sizes;
use fixtures::memory::{HOST_POINTER, Memory, Storage};
use fixtures::{Site, submit};
use harness::cl::{self, Event, Host};
use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Rng, Test};

use super::kinds::{BufferKind, PLAIN, USE_HOST_PTR, WHOLE, blocking_name, command_name};
use super::shape::{PACKED, Shape, linear, rectangle, repeated, room};

const READ: Rule = Rule {
    id: "buffer.read",
    text: "A read puts exactly the size bytes at offset into host memory, by the time it returns \
           if it blocks.",
    section: api("clEnqueueReadBuffer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WRITE: Rule = Rule {
    id: "buffer.write",
    text: "A write stores size bytes of host memory at offset, and changes no other byte.",
    section: api("clEnqueueWriteBuffer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const COPY: Rule = Rule {
    id: "buffer.copy",
    text: "A copy moves size bytes from src_offset to dst_offset, and changes no other byte.",
    section: api("clEnqueueCopyBuffer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const RECT: Rule = Rule {
    id: "buffer.rect",
    text: "A rectangle is read, written or copied row by row, where the origin and the pitches of \
           each side place it, and the bytes between its rows stay as they were.",
    section: api("_reading_writing_and_copying_buffer_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LAST_BYTE: Rule = Rule {
    id: "buffer.rect.to_last_byte",
    text: "A rectangle may end on the last byte of its buffer, with no padding after its last \
           row.",
    section: api("_reading_writing_and_copying_buffer_objects"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const WITHIN: Rule = Rule {
    id: "buffer.copy_within",
    text: "Regions of one buffer that share no byte can be copied, even if they touch or their \
           rows interleave.",
    section: api("check-copy-overlap"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FILL: Rule = Rule {
    id: "buffer.fill",
    text: "A fill repeats the pattern, as it was during the call, over size bytes at offset and \
           no others.",
    section: api("clEnqueueFillBuffer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const KINDS: [Kind; 7] = [
    ReadBuffer,
    WriteBuffer,
    CopyBuffer,
    ReadBufferRect,
    WriteBufferRect,
    CopyBufferRect,
    FillBuffer,
];

const LINEAR: [Shape; 6] = [
    linear(0, 0, 1),
    linear(0, 0, 4096),
    linear(1, 0, 3),
    linear(13, 7, 101),
    linear(4093, 1, 4099),
    linear(128, 4096, 65_537),
];

/// Each is also used with its sides swapped.
const RECTANGLES: [Shape; 7] = [
    rectangle([1, 1, 1], Layout::new([2, 3, 1], 5, 20), PACKED),
    rectangle([7, 5, 3], PACKED, Layout::new([0; 3], 7, 35)),
    rectangle([13, 5, 1], Layout::new([3, 2, 0], 17, 0), Layout::new([1, 0, 0], 14, 0)),
    rectangle([5, 3, 4], Layout::new([2, 1, 3], 11, 55), Layout::new([0, 2, 1], 6, 42)),
    rectangle([6, 2, 3], Layout::new([0, 0, 1], 0, 24), Layout::new([1, 0, 2], 9, 0)),
    rectangle([1, 67, 2], Layout::new([3, 0, 0], 4, 272), PACKED),
    rectangle([256, 17, 2], Layout::new([128, 1, 0], 512, 10_240), Layout::new([0; 3], 256, 4608)),
];

/// An origin may lie beyond a default pitch, and a region may have more than 255 rows and slices.
const MORE_RECTANGLES: [Shape; 3] = [
    rectangle([7, 5, 3], Layout::new([19, 11, 2], 0, 0), Layout::new([30, 7, 3], 0, 63)),
    rectangle([7, 5, 3], Layout::new([30, 7, 3], 41, 0), Layout::new([19, 11, 2], 0, 0)),
    rectangle([2, 259, 263], Layout::new([1, 2, 3], 3, 783), PACKED),
];

const NEW_BYTES: usize = 1 << 16;

/// Past what 23 bits can hold, on both sides.
const FAR: Shape = linear((9 << 20) + 4, (8 << 20) + 12, 70_000);
const FAR_GRID: Layout = Layout::new([700, 600, 6], 1201, 1201 * 1100);
const FAR_RECTANGLE: Shape = rectangle([301, 257, 2], FAR_GRID, FAR_GRID);

/// Within one buffer: apart, touching, and with rows or slices that interleave.
const WITHIN_LINEAR: [Shape; 3] = [linear(0, 1, 1), linear(101, 0, 101), linear(7, 4200, 4099)];
const WITHIN_RECTANGLES: [Shape; 4] = [
    rectangle([5, 3, 2], Layout::new([0, 0, 0], 16, 96), Layout::new([1, 1, 3], 16, 96)),
    rectangle([8, 3, 2], Layout::new([0, 0, 0], 16, 96), Layout::new([8, 0, 0], 16, 96)),
    rectangle([16, 3, 2], Layout::new([0, 0, 0], 16, 96), Layout::new([0, 3, 0], 16, 96)),
    rectangle([3, 4, 1], Layout::new([1, 1, 0], 16, 96), Layout::new([9, 2, 0], 16, 96)),
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for kind in KINDS {
        let (function, (rule, claims)) = (kind.function(), rule_and_claims(kind));
        let name = |last: &str| format!("buffer.{}.{last}", command_name(kind));
        for buffer in BufferKind::all() {
            let case = Case::new(name(buffer.name), rule, move |t| sweep(t, kind, buffer))
                .about(format!("Calls {function} for many regions of a buffer ({}).", buffer.name))
                .family("buffer.transfer")
                .call(function);
            let is_plain_copy = (kind, buffer.name) == (CopyBuffer, PLAIN.name);
            let profiled = ["test_profiling:copy_array", "test_profiling:copy_partial_array"];
            let profiled = profiled.into_iter().filter(|_| is_plain_copy);
            cases.push(claims.iter().copied().chain(profiled).fold(case, Case::khronos));
        }
        if kind.is_rect() {
            let case = Case::new(name("to_last_byte"), LAST_BYTE, move |t| to_last_byte(t, kind))
                .about(format!(
                    "Calls {function} for rectangles that end where their buffer ends."
                ));
            cases.push(case.family("buffer.transfer").call(function));
        }
        if kind.is_copy() {
            for (last, is_split) in [("same_buffer", false), ("same_parent", true)] {
                let place = if is_split { "two sub-buffers of one parent" } else { "one buffer" };
                let case = Case::new(name(last), WITHIN, move |t| within(t, kind, is_split))
                    .about(format!("Calls {function} between separate regions of {place}."));
                let claims: &[&str] = match (kind, is_split) {
                    (CopyBufferRect, false) => &["test_basic:bufferreadwriterect"],
                    (CopyBuffer, true) => &["test_buffers:sub_buffers_read_write"],
                    _ => &[],
                };
                let case = case.family("buffer.copy_within").call(function);
                cases.push(claims.iter().copied().fold(case, Case::khronos));
            }
        }
    }
    cases
}

fn rule_and_claims(kind: Kind) -> (Rule, &'static [&'static str]) {
    const COPIES: [&str; 3] =
        ["test_basic:arraycopy", "test_buffers:buffer_copy", "test_buffers:buffer_partial_copy"];
    match kind {
        ReadBuffer => {
            (READ, &["test_basic:arrayreadwrite", "test_buffers:buffer_read_random_size"])
        }
        WriteBuffer => (WRITE, &["test_basic:arrayreadwrite"]),
        CopyBuffer => (COPY, &COPIES),
        FillBuffer => (FILL, &[]),
        _ => (RECT, &["test_basic:bufferreadwriterect"]),
    }
}

/// For a case that tries each command once. It needs about 1 KiB.
pub fn one_shape(kind: Kind) -> Shape {
    match kind {
        FillBuffer => repeated(4, 3, 37),
        _ if kind.is_rect() => rectangle([5, 3, 4], Layout::new([2, 1, 3], 11, 55), PACKED),
        _ => linear(13, 7, 501),
    }
}

fn random_rectangle(rng: &mut Rng) -> Shape {
    let region = [rng.usize(1..70), rng.usize(1..9), rng.usize(1..5)];
    let mut layout = || {
        let origin = [rng.usize(..9), rng.usize(..4), rng.usize(..3)];
        let row = origin[0] + region[0] + rng.usize(..9);
        Layout::new(origin, row, row * (origin[1] + region[1] + rng.usize(..3)))
    };
    rectangle(region, layout(), layout())
}

fn shapes(t: &Test<'_>, kind: Kind, buffer: BufferKind) -> Result<Vec<Shape>> {
    let goes_far = t.depth == Depth::Full || [PLAIN.name, USE_HOST_PTR.name].contains(&buffer.name);
    let mut rng = t.rng(0);
    let (draws, large) = if t.depth < Depth::Full { (4, 1 << 18) } else { (200, 1 << 24) };
    let mut shapes = Vec::new();
    if kind == FillBuffer {
        for pattern in pattern_sizes(t)? {
            let drawn = repeated(pattern, rng.usize(..99), rng.usize(2..999));
            shapes.extend([repeated(pattern, 0, 1), repeated(pattern, 3, 37), drawn]);
        }
        shapes.push(repeated(4, 1, large / 4 + 1));
    } else if kind.is_rect() {
        shapes.extend(RECTANGLES.into_iter().flat_map(|shape| [shape, shape.swapped()]));
        shapes.extend((0..draws).map(|_| random_rectangle(&mut rng)));
        shapes.push(rectangle([1021, large / 2048, 2], Layout::new([3, 0, 0], 1024, 0), PACKED));
        shapes.extend(MORE_RECTANGLES.into_iter().chain(goes_far.then_some(FAR_RECTANGLE)));
    } else {
        let drawn = |_| linear(rng.usize(..5000), rng.usize(..5000), rng.usize(1..20_000));
        shapes.extend(LINEAR.into_iter().chain((0..draws).map(drawn)));
        shapes.extend([linear(5, 3, large + 13), linear(0, 0, large)]);
        shapes.extend(goes_far.then_some(FAR));
    }
    Ok(shapes)
}

fn sweep(t: &Test<'_>, kind: Kind, buffer: BufferKind) -> Result {
    for (index, shape) in shapes(t, kind, buffer)?.into_iter().enumerate() {
        // Every third range ends with its buffer. Rectangles that do so have a case of their own.
        let is_last = !kind.is_rect() && index % 3 == 1;
        // The source of a copy goes through every kind too.
        let buffers = [buffer, if index % 2 == 0 { buffer } else { WHOLE[index / 2 % 5] }];
        in_each_mode(t, kind, shape, buffers, if is_last { Layout::end } else { room })?;
    }
    let starts_empty = buffer.flags & HOST_POINTER == 0 && buffer.sub_flags.is_none();
    if starts_empty && matches!(kind, WriteBuffer | CopyBuffer | FillBuffer) {
        for shape in [repeated(4, 0, NEW_BYTES / 4), repeated(4, 13, 1025)] {
            let shape = if kind.is_fill() { shape } else { Shape { pattern_size: 1, ..shape } };
            t.variant(format!("{shape}-first_use"), || first_use(t, kind, buffer, shape))?;
        }
    }
    Ok(())
}

/// The command is the first use of its buffer, which a driver may not have allocated yet.
fn first_use(t: &Test<'_>, kind: Kind, buffer: BufferKind, shape: Shape) -> Result {
    let site = Site::of(t)?;
    let storage = if kind.is_copy() { PLAIN.storage() } else { Storage::Host };
    let other = Memory::random(t, &site, storage, 1, NEW_BYTES)?;
    let mut model = PLAIN.random(t, &site, 0, NEW_BYTES)?;
    let new = buffer.untouched(t, NEW_BYTES)?;
    let mut command = shape.command(kind, &model, &other);
    command.object().memory = handle(&new);
    // SAFETY: the other side holds the region, and is freed only once checked.
    unsafe { command.enqueue() }?.event.wait()?;
    command.apply(other.bytes(), model.bytes_mut());
    let (offset, size) = (shape.buffer.origin[0], shape.region[0]);
    let found: Host<u8> = site.queue().read(&new, offset, size)?;
    let what = format!("a new buffer after {}", kind.function());
    t.expect_equal(what, &found, &model.bytes()[offset..][..size])?;
    other.expect(t, "the source")
}

fn to_last_byte(t: &Test<'_>, kind: Kind) -> Result {
    let run = |shape: Shape| in_each_mode(t, kind, shape, [PLAIN; 2], Layout::end);
    t.must_accept(&LAST_BYTE, || RECTANGLES.into_iter().try_for_each(run))
}

fn in_each_mode(
    t: &Test<'_>,
    kind: Kind,
    shape: Shape,
    [buffer, source]: [BufferKind; 2],
    length: fn(Layout, [usize; 3]) -> usize,
) -> Result {
    let modes: &[bool] = if kind.can_block() { &[true, false] } else { &[false] };
    modes.iter().try_for_each(|&blocking| {
        t.variant(format!("{shape}-{}", blocking_name(blocking)), || {
            let site = Site::of(t)?;
            let mut buffer = buffer.random(t, &site, 0, length(shape.buffer, shape.region))?;
            let source = || source.random(t, &site, 1, length(shape.other, shape.region));
            let source = kind.is_copy().then(source).transpose()?;
            Transfer { kind, shape, blocking, refusal: None }.run(t, &mut buffer, source.as_ref())
        })
    })
}

/// Makes a call, and checks that it is refused.
pub type Refusal<'a> = &'a dyn Fn(&dyn Fn() -> cl::Result<Event>) -> Result;

/// One command, and the check of all that it may or may not touch.
pub struct Transfer<'a> {
    pub kind: Kind,
    pub shape: Shape,
    pub blocking: bool,
    pub refusal: Option<Refusal<'a>>,
}

impl Transfer<'_> {
    /// `source` is for a copy.
    pub fn run(&self, t: &Test<'_>, buffer: &mut Memory, source: Option<&Memory>) -> Result {
        let Transfer { kind, shape, blocking, refusal } = *self;
        let (site, function) = (buffer.site.clone(), kind.function());
        let len = if kind.is_fill() { shape.pattern_size } else { room(shape.other, shape.region) };
        let mut host = Memory::random(t, &site, Storage::Host, 10 + kind as u64, len)?;
        let command = Command { blocking, ..shape.command(kind, buffer, source.unwrap_or(&host)) };
        let (dst, pattern) = (buffer.pointer(), host.pointer());
        // SAFETY: the host memory holds the region or the pattern, and is freed only once checked.
        let enqueue = || unsafe {
            match kind {
                // This pattern, unlike that of a `Command`, can be overwritten after the call.
                FillBuffer => submit!(
                    command.submission,
                    clEnqueueFillBuffer(
                        dst.clone(),
                        pattern.cast(),
                        len,
                        shape.buffer.origin[0],
                        shape.region[0]
                    )
                ),
                _ => command.enqueue().map(|enqueued| enqueued.event),
            }
        };
        if let Some(expect_refusal) = refusal {
            let judged = expect_refusal(&enqueue);
            site.queue().finish()?;
            judged?;
        } else {
            let event = enqueue()?;
            if kind.is_copy() || (kind.can_block() && !blocking) {
                event.wait()?;
            }
            match kind.is_read() {
                true => command.apply(buffer.bytes(), host.bytes_mut()),
                false => command.apply(source.unwrap_or(&host).bytes(), buffer.bytes_mut()),
            }
        }
        host.expect(t, &format!("host memory after {function}"))?;
        // The driver must be done with it by now, even if a fill has not run yet.
        host.rewrite(site.queue(), &vec![0; len])?;
        buffer.expect(t, &format!("the buffer after {function}"))?;
        source.map_or(Ok(()), |source| source.expect(t, &format!("the source of {function}")))
    }
}

/// Copies between regions of one buffer, or of two sub-buffers of it, that share no byte.
fn within(t: &Test<'_>, kind: Kind, is_split: bool) -> Result {
    let shapes: &[Shape] = if kind.is_rect() { &WITHIN_RECTANGLES } else { &WITHIN_LINEAR };
    let half = 9000usize.next_multiple_of(alignment_of(t.device)?);
    shapes.iter().flat_map(|shape| [*shape, shape.swapped()]).try_for_each(|shape| {
        t.variant(shape, || {
            let mut whole = PLAIN.random(t, &Site::of(t)?, 0, 2 * half)?;
            let part = |start: usize| match is_split {
                true => whole.object().sub_buffer(start, half),
                false => whole.object().retain(),
            };
            let (dst, src, mut copy) = (part(0)?, part(half)?, shape.command(kind, &whole, &whole));
            (copy.dst.memory, copy.src.memory) = (handle(&dst), handle(&src));
            // SAFETY: a copy uses no host memory.
            t.must_accept(&WITHIN, || Ok(unsafe { copy.enqueue() }?))?;
            let before = whole.bytes().to_vec();
            copy.apply(&before[if is_split { half } else { 0 }..], whole.bytes_mut());
            whole.expect(t, "a buffer after a copy within it")
        })
    })
}
