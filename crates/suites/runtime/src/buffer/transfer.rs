//! Reads, writes, copies and fills, linear and rectangular, on every kind of buffer.

use harness::cl::Host;
use harness::cl::sys::*;
use harness::{Case, Depth, Requirement, Result, Rng, Test};

use super::claiming;
use super::command::{Command, Op};
use super::raw::{self, handle};
use super::shape::{Layout, PACKED, Shape, linear, pitched, rectangle, repeated};
use super::team::alignment_of;
use super::tracked::{PLAIN, Site, Storage, Tracked, WHOLE};
use crate::random_bytes;

pub const OPS: [Op; 7] =
    [Op::Read, Op::Write, Op::Copy, Op::ReadRect, Op::WriteRect, Op::CopyRect, Op::Fill];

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
    rectangle([1, 1, 1], pitched([2, 3, 1], 5, 20), PACKED),
    rectangle([7, 5, 3], PACKED, pitched([0; 3], 7, 35)),
    rectangle([13, 5, 1], pitched([3, 2, 0], 17, 0), pitched([1, 0, 0], 14, 0)),
    rectangle([5, 3, 4], pitched([2, 1, 3], 11, 55), pitched([0, 2, 1], 6, 42)),
    rectangle([6, 2, 3], pitched([0, 0, 1], 0, 24), pitched([1, 0, 2], 9, 0)),
    rectangle([1, 67, 2], pitched([3, 0, 0], 4, 272), PACKED),
    rectangle([256, 17, 2], pitched([128, 1, 0], 512, 10_240), pitched([0; 3], 256, 4608)),
];

/// Within one buffer: apart, touching, and with rows or slices that interleave.
const WITHIN_LINEAR: [Shape; 3] = [linear(0, 1, 1), linear(101, 0, 101), linear(7, 4200, 4099)];
const WITHIN_RECTANGLES: [Shape; 4] = [
    rectangle([5, 3, 2], pitched([0, 0, 0], 16, 96), pitched([1, 1, 3], 16, 96)),
    rectangle([8, 3, 2], pitched([0, 0, 0], 16, 96), pitched([8, 0, 0], 16, 96)),
    rectangle([16, 3, 2], pitched([0, 0, 0], 16, 96), pitched([0, 3, 0], 16, 96)),
    rectangle([3, 4, 1], pitched([1, 1, 0], 16, 96), pitched([9, 2, 0], 16, 96)),
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for op in OPS {
        let name = |last: &str| format!("buffer.{}.{last}", op.name());
        for storage in Storage::all() {
            let case = Case::new(name(storage.name), op.section(), move |t| sweep(t, op, storage));
            cases.push(claiming(case.family("buffer.transfer"), khronos(op)));
        }
        if op.is_rect() {
            let case = Case::new(name("to_last_byte"), op.section(), move |t| to_last_byte(t, op));
            cases.push(case.family("buffer.transfer"));
        }
        if op.is_copy() {
            for (last, is_split) in [("same_buffer", false), ("same_parent", true)] {
                let case = Case::new(name(last), op.section(), move |t| within(t, op, is_split));
                cases.push(case.family("buffer.copy_within"));
            }
        }
    }
    cases
}

fn khronos(op: Op) -> &'static [&'static str] {
    match op {
        Op::Read => &["test_basic:arrayreadwrite", "test_buffers:buffer_read_random_size"],
        Op::Write => &["test_basic:arrayreadwrite"],
        Op::Copy => &[
            "test_basic:arraycopy",
            "test_buffers:buffer_copy",
            "test_buffers:buffer_partial_copy",
        ],
        _ if op.is_rect() => &["test_basic:bufferreadwriterect"],
        _ => &[],
    }
}

fn random_rectangle(rng: &mut Rng) -> Shape {
    let region = [rng.usize(1..70), rng.usize(1..9), rng.usize(1..5)];
    let mut layout = || {
        let origin = [rng.usize(..9), rng.usize(..4), rng.usize(..3)];
        let row = origin[0] + region[0] + rng.usize(..9);
        pitched(origin, row, row * (origin[1] + region[1] + rng.usize(..3)))
    };
    rectangle(region, layout(), layout())
}

fn shapes(t: &Test<'_>, op: Op) -> Result<Vec<Shape>> {
    let mut rng = t.rng(0);
    let (draws, large) = if t.depth == Depth::Quick { (4, 1 << 18) } else { (200, 1 << 24) };
    let mut shapes = Vec::new();
    if op == Op::Fill {
        // The longest pattern is the device's longest vector.
        let longest = if t.has(Requirement::Int64)? { 7 } else { 6 };
        for pattern in (0..=longest).map(|power| 1 << power) {
            let drawn = repeated(pattern, rng.usize(..99), rng.usize(2..999));
            shapes.extend([repeated(pattern, 0, 1), repeated(pattern, 3, 37), drawn]);
        }
        shapes.push(repeated(4, 1, large / 4 + 1));
    } else if op.is_rect() {
        shapes.extend(RECTANGLES.into_iter().flat_map(|shape| [shape, shape.swapped()]));
        shapes.extend((0..draws).map(|_| random_rectangle(&mut rng)));
        shapes.push(rectangle([1021, large / 2048, 2], pitched([3, 0, 0], 1024, 0), PACKED));
    } else {
        let drawn = |_| linear(rng.usize(..5000), rng.usize(..5000), rng.usize(1..20_000));
        shapes.extend(LINEAR.into_iter().chain((0..draws).map(drawn)));
        shapes.push(linear(5, 3, large + 13));
    }
    Ok(shapes)
}

fn sweep(t: &Test<'_>, op: Op, storage: Storage) -> Result {
    for (index, shape) in shapes(t, op)?.into_iter().enumerate() {
        // Every third range ends with its buffer. Rectangles that do so have a case of their own.
        let is_last = !op.is_rect() && index % 3 == 1;
        // The other side of a copy goes through every kind too.
        let storages = [storage, if index % 2 == 0 { storage } else { WHOLE[index / 2 % 5] }];
        in_each_mode(t, op, shape, storages, if is_last { Layout::end } else { Layout::room })?;
    }
    Ok(())
}

/// The padding after a region's last row need not exist.
fn to_last_byte(t: &Test<'_>, op: Op) -> Result {
    RECTANGLES.into_iter().try_for_each(|shape| in_each_mode(t, op, shape, [PLAIN; 2], Layout::end))
}

fn in_each_mode(
    t: &Test<'_>,
    op: Op,
    shape: Shape,
    storages: [Storage; 2],
    length: fn(Layout, [usize; 3]) -> usize,
) -> Result {
    op.modes().iter().try_for_each(|&is_blocking| {
        t.variant(format!("{shape}-{}", raw::mode(is_blocking)), || {
            let site = Site::of(t);
            let mut buffer = site.random(storages[0], 0, length(shape.buffer, shape.region))?;
            let source = || site.random(storages[1], 1, length(shape.other, shape.region));
            let source = op.is_copy().then(source).transpose()?;
            Transfer { op, shape, is_blocking, refusal: None }.run(&mut buffer, source.as_ref())
        })
    })
}

/// One command, and the check of all that it may or may not touch.
pub struct Transfer {
    pub op: Op,
    pub shape: Shape,
    pub is_blocking: bool,
    /// The error that it must be refused with, if any.
    pub refusal: Option<cl_int>,
}

impl Transfer {
    /// `source` is for a copy.
    pub fn run(&self, buffer: &mut Tracked<'_>, source: Option<&Tracked<'_>>) -> Result {
        let Transfer { op, shape, is_blocking, refusal } = *self;
        let (Site { t, queue, .. }, function) = (buffer.site, op.function());
        let len = if op == Op::Fill { shape.pattern } else { shape.other.room(shape.region) };
        let mut host_model = random_bytes(t, 10 + op as u64, len);
        let mut host = Host::of(&host_model);
        let other = source.map_or(host.pointer(), |source| handle(&source.memory));
        let command =
            Command { is_blocking, ..Command::new(op, queue, &buffer.memory, other, shape) };
        // SAFETY: the block holds the region, and each path below waits for the command.
        let enqueue = || unsafe { command.enqueue() };

        if let Some(code) = refusal {
            let judged = t.expect_error(function, &[code], enqueue);
            queue.finish()?;
            judged?;
        } else {
            let event = enqueue()?.event;
            if op != Op::Fill && (op.is_copy() || !is_blocking) {
                event.wait()?;
            }
            match (op, source) {
                (_, Some(source)) => shape.store(buffer.bytes_mut(), source.bytes()),
                (Op::Fill, _) => {
                    shape.store(buffer.bytes_mut(), &host_model.repeat(shape.region[0] / len))
                }
                _ if op.is_read() => shape.swapped().store(&mut host_model, buffer.bytes()),
                _ => shape.store(buffer.bytes_mut(), &host_model),
            }
        }
        t.check_host_guards(&host)?;
        t.expect_equal(format_args!("host memory after {function}"), &host, &host_model)?;
        // The driver must be done with it by now, even if a fill has not run yet.
        host.write(0, &vec![0; len]);
        buffer.check(&format!("the buffer after {function}"))?;
        source.map_or(Ok(()), |source| source.check(&format!("the source of {function}")))
    }
}

/// Copies between regions of one buffer, or of two sub-buffers of it, that share no byte.
fn within(t: &Test<'_>, op: Op, is_split: bool) -> Result {
    let shapes: &[Shape] = if op.is_rect() { &WITHIN_RECTANGLES } else { &WITHIN_LINEAR };
    let half = 9000usize.next_multiple_of(alignment_of(t.device)?);
    shapes.iter().flat_map(|shape| [*shape, shape.swapped()]).try_for_each(|shape| {
        t.variant(shape, || {
            let mut whole = Site::of(t).random(PLAIN, 0, 2 * half)?;
            let part = |start: usize| match is_split {
                true => whole.memory.sub_buffer(start, half),
                false => whole.memory.retain(),
            };
            let (target, source) = (part(0)?, part(half)?);
            // SAFETY: a copy uses no host memory.
            unsafe { Command::new(op, &t.queue, &target, handle(&source), shape).enqueue() }?;
            let before = whole.bytes().to_vec();
            shape.store(whole.bytes_mut(), &before[if is_split { half } else { 0 }..]);
            whole.check("a buffer after a copy within it")
        })
    })
}
