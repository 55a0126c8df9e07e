//! Offsets, pitches and sizes past 2^31 and 2^32. Most commands here move only a few bytes.

mod sparse;

use std::ops::Range;
use std::panic::Location;

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::Kind::{self, *};
use fixtures::command::{Command, Layout, Operand};
use fixtures::kernels::{CommonProgram, SvmPointer, kernel};
use fixtures::limits::taking_memory;
use fixtures::memory::{Memory, PIXEL_BYTES, Storage};
use harness::cl::arg::Pointers;
use harness::cl::sys::*;
use harness::cl::{Kernel, NdRange, call, named};
use harness::rules::prelude::*;
use harness::{
    ADDRESSABLE, Argument, Case, Effort, Requirement, Result, Source, Stop, Test, Value,
};

use super::{free_on_host, limit};
use sparse::{REACH, Sparse};

const ANY_OFFSET: Rule = Rule {
    id: "limits.far_offset.any_offset",
    text: "A command reaches every byte of an allocation, also where an offset, a pitch or a size \
           needs more than 31 or 32 bits.",
    section: api("CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COPY: &str =
    "kernel void copy(global const uchar *src, global uchar *dst, ulong src_offset, \
                    ulong dst_offset) {
    dst[dst_offset + get_global_id(0)] = src[src_offset + get_global_id(0)];
}";

/// The bytes of a plain range, and of the image.
const LEN: usize = 320;
const IMAGE: Storage = Storage::Image([LEN / PIXEL_BYTES, 1, 1]);
const PATTERN: usize = 64;

/// How a command comes to reach the edge, which is 2^31 or 2^32.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Past,
    Across,
    /// Its offset is small, in a sub-buffer that starts at the edge.
    SubBuffer,
    /// A kernel gets a pointer that is past the edge, and no offset.
    Pointer,
    /// It runs from the start of the memory to past the edge.
    Size,
    RowPitch,
    SlicePitch,
    /// The pitch is small, and so is the number of the row.
    RowOrigin,
    SliceOrigin,
}

impl Reach {
    fn name(self) -> &'static str {
        match self {
            Reach::Past => "past",
            Reach::Across => "across",
            Reach::SubBuffer => "sub_buffer",
            Reach::Pointer => "pointer",
            Reach::Size => "size",
            Reach::RowPitch => "row_pitch",
            Reach::SlicePitch => "slice_pitch",
            Reach::RowOrigin => "row_origin",
            Reach::SliceOrigin => "slice_origin",
        }
    }

    /// In the whole allocation.
    fn place(self, edge: usize) -> (Layout, [usize; 3]) {
        const PITCH: usize = 1 << 15;
        match self {
            Reach::Past | Reach::SubBuffer | Reach::Pointer => {
                (Layout::at(edge + 192), [LEN, 1, 1])
            }
            Reach::Across => (Layout::at(edge - 128), [LEN, 1, 1]),
            Reach::Size => (Layout::at(64), [edge + 128, 1, 1]),
            Reach::RowPitch => (Layout::new([3, 0, 0], edge + 512, 0), [100, 2, 1]),
            Reach::SlicePitch => (Layout::new([3, 1, 0], 256, edge + 1024), [50, 2, 2]),
            Reach::RowOrigin => (Layout::new([3, edge / PITCH, 0], PITCH, 0), [100, 2, 1]),
            Reach::SliceOrigin => (Layout::new([3, 1, edge / PITCH], 256, PITCH), [50, 2, 2]),
        }
    }
}

const LINEAR: &[Reach] = &[Reach::Past, Reach::Across, Reach::SubBuffer];
const SHARED: &[Reach] = &[Reach::Past, Reach::Across];
const POINTED: &[Reach] = &[Reach::Past, Reach::Across, Reach::Pointer];
const LONG: &[Reach] = &[Reach::Size];
const RECT: &[Reach] = &[Reach::Past, Reach::RowOrigin, Reach::SliceOrigin, Reach::SubBuffer];
const PITCHED: &[Reach] = &[Reach::RowPitch, Reach::SlicePitch];

/// What the command does with the huge memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Reads,
    Writes,
}

struct Row {
    name: &'static str,
    kind: Kind,
    huge: Use,
    /// The command's other memory. The huge one is shared memory if this is.
    small: Storage,
    reaches: &'static [Reach],
    source: &'static Location<'static>,
}

#[track_caller]
const fn row(
    name: &'static str,
    kind: Kind,
    huge: Use,
    small: Storage,
    reaches: &'static [Reach],
) -> Row {
    Row { name, kind, huge, small, reaches, source: Location::caller() }
}

const HOST: Storage = Storage::Host;
const BUFFER: Storage = Storage::BUFFER;
const SVM: Storage = Storage::COARSE_SVM;

#[rustfmt::skip]
const ROWS: &[Row] = &[
    row("read_buffer", ReadBuffer, Use::Reads, HOST, LINEAR),
    row("write_buffer", WriteBuffer, Use::Writes, HOST, LINEAR),
    row("copy_from", CopyBuffer, Use::Reads, BUFFER, LINEAR),
    row("copy_to", CopyBuffer, Use::Writes, BUFFER, LINEAR),
    row("fill_buffer", FillBuffer, Use::Writes, HOST, LINEAR),
    row("long_fill", FillBuffer, Use::Writes, HOST, LONG),
    row("map_to_read", MapBuffer, Use::Reads, HOST, LINEAR),
    row("map_to_write", MapBuffer, Use::Writes, HOST, LINEAR),
    row("long_map", MapBuffer, Use::Writes, HOST, LONG),
    row("kernel_reads", NdRangeKernel, Use::Reads, BUFFER, LINEAR),
    row("kernel_writes", NdRangeKernel, Use::Writes, BUFFER, LINEAR),
    row("read_rect", ReadBufferRect, Use::Reads, HOST, RECT),
    row("write_rect", WriteBufferRect, Use::Writes, HOST, RECT),
    row("copy_rect_from", CopyBufferRect, Use::Reads, BUFFER, RECT),
    row("copy_rect_to", CopyBufferRect, Use::Writes, BUFFER, RECT),
    row("read_rect_pitch", ReadBufferRect, Use::Reads, HOST, PITCHED),
    row("write_rect_pitch", WriteBufferRect, Use::Writes, HOST, PITCHED),
    row("copy_rect_from_pitch", CopyBufferRect, Use::Reads, BUFFER, PITCHED),
    row("copy_rect_to_pitch", CopyBufferRect, Use::Writes, BUFFER, PITCHED),
    row("copy_to_image", CopyBufferToImage, Use::Reads, IMAGE, LINEAR),
    row("copy_from_image", CopyImageToBuffer, Use::Writes, IMAGE, LINEAR),
    row("svm_copy_from", SvmMemcpy, Use::Reads, SVM, SHARED),
    row("svm_copy_to", SvmMemcpy, Use::Writes, SVM, SHARED),
    row("svm_fill", SvmMemFill, Use::Writes, SVM, SHARED),
    row("svm_map", SvmMap, Use::Writes, SVM, SHARED),
    row("svm_kernel", NdRangeKernel, Use::Writes, SVM, POINTED),
];

pub fn cases() -> Vec<Case> {
    let case = |row: &'static Row| {
        let seconds = if row.reaches == LONG { 4.0 } else { 0.2 };
        let effort = Effort { seconds, memory_mib: 4200, ..Effort::SMALL };
        let case =
            Case::new(format!("limits.far_offset.{}", row.name), ANY_OFFSET, |t| edges(t, row))
                .about(format!("Makes {} reach past 2^31 and 2^32 bytes.", row.kind.function()))
                .declared_at(row.source)
                .call(row.kind.function())
                .family("limits.far_offset")
                .requires(row.small.requirement())
                .efforts(effort, effort);
        match row.kind.is_launch() {
            true => case.requires([Requirement::Int64]).common_program(Source::new(COPY)),
            false => case,
        }
    };
    ROWS.iter().map(case).collect()
}

fn edges(t: &Test<'_>, row: &Row) -> Result {
    let largest = limit(t, named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?;
    for (bits, reach) in row.reaches.iter().flat_map(|reach| [31, 32].map(|bits| (bits, *reach))) {
        t.variant(format!("{}{bits}", reach.name()), || {
            let bytes: u64 = (1 << bits) + REACH as u64;
            if bytes > largest {
                return Err(Stop::Skip(format!(
                    "the device lacks allocations past 2^{bits} bytes"
                )));
            }
            if bytes > ADDRESSABLE {
                return Err(Stop::Skip("the host lacks a size_t of 64 bits".into()));
            }
            if bytes > free_on_host() / 4 * 3 {
                return Err(Stop::Warn(format!("the host has no 2^{bits} bytes free to try")));
            }
            taking_memory(t, bytes, || run(t, row, reach, 1 << bits))
        })?;
    }
    Ok(())
}

fn run(t: &Test<'_>, row: &Row, reach: Reach, edge: usize) -> Result {
    // A queue of its own lets go of the memory at the end.
    let site = Site::of(t)?.on(t.device)?;
    let mut huge = Sparse::new(t, &site, edge, row.small == SVM)?;
    let mut small = Memory::random(t, &site, row.small, 9, LEN)?;
    let (layout, mut region) = reach.place(edge);
    let rows: Vec<Range<usize>> = layout.rows(region).collect();

    let mut far = Operand::new(huge.pointer());
    far.place(layout);
    let sub_buffer = (reach == Reach::SubBuffer).then(|| huge.buffer().sub_buffer(edge, REACH));
    let sub_buffer = sub_buffer.transpose()?;
    if let Some(sub_buffer) = &sub_buffer {
        (far.memory, far.origin[0]) = (handle(sub_buffer), layout.origin[0] - edge);
    } else if reach == Reach::Pointer {
        (far.memory, far.origin[0]) = (far.memory.offset(layout.origin[0]), 0);
    }
    if row.small == IMAGE {
        region[0] /= PIXEL_BYTES;
    }
    let (src, dst) = match row.huge == Use::Reads || row.kind.is_map() {
        true => (far, Operand::of(&small)),
        false => (Operand::of(&small), far),
    };
    let mut command = Command::new(row.kind, &site, src, dst, region);
    command.set_pattern(&small.bytes()[..PATTERN]);
    let kernel = row.kind.is_launch().then(|| kernel(t, "copy")).transpose()?;
    if let Some(kernel) = &kernel {
        set_up(kernel, &mut command, row.small == SVM)?;
    }

    if row.kind.is_map() {
        through_map(t, command, row.huge, &mut huge, rows[0].clone())?;
    } else {
        // SAFETY: the small memory holds the region, and is not freed until it has been checked.
        unsafe { command.enqueue() }?;
        apply(row, &rows, &mut huge, small.bytes_mut());
    }
    site.queue().finish()?;
    small.expect(t, "the small memory of the command")?;
    huge.expect(t)
}

fn set_up(kernel: &Kernel, command: &mut Command, is_svm: bool) -> Result {
    for (index, operand) in (0..).zip([&command.src, &command.dst]) {
        match is_svm {
            true => SvmPointer(operand.memory.clone()).set(kernel, index)?,
            false => {
                let value = Pointers::of([operand.memory.clone()]);
                // SAFETY: the value is one handle.
                unsafe { call!(clSetKernelArg(kernel, index, size_of::<cl_mem>(), &value)) }?
            }
        }
        Value(operand.origin[0] as cl_ulong).set(kernel, index + 2)?;
    }
    (command.kernel, command.range) = (handle(kernel), NdRange::of(&[LEN]));
    Ok(())
}

/// The `rows` of the huge memory lie one after the other in the small one.
fn apply(row: &Row, rows: &[Range<usize>], huge: &mut Sparse, small: &mut [u8]) {
    if row.kind.is_fill() {
        for (start, bytes) in huge.model(rows[0].clone()) {
            (start..).zip(bytes).for_each(|(place, byte)| *byte = small[place % PATTERN]);
        }
        return;
    }
    for (far, near) in rows.iter().zip(small.chunks_mut(rows[0].len())) {
        match row.huge {
            Use::Reads => near.copy_from_slice(huge.bytes(far.clone())),
            Use::Writes => huge.bytes(far.clone()).copy_from_slice(near),
        }
    }
}

/// Checks, and perhaps changes, the last bytes that a map of `bytes` shows.
fn through_map(
    t: &Test<'_>,
    map: Command,
    usage: Use,
    huge: &mut Sparse,
    bytes: Range<usize>,
) -> Result {
    let flags = if usage == Use::Reads { CL_MAP_READ } else { CL_MAP_WRITE };
    let map = Command { flags, blocking: true, ..map };
    // SAFETY: a map uses no host memory.
    let mapped = unsafe { map.enqueue() }?.mapped.expect("it is a map");
    let (last, model) = (bytes.len() - LEN..bytes.len(), huge.bytes(bytes.end - LEN..bytes.end));
    // SAFETY: these bytes are mapped.
    let shown =
        t.expect_equal("the last bytes of the map", unsafe { mapped.view(last.clone()) }, model);
    if usage == Use::Writes {
        model.iter_mut().for_each(|byte| *byte = !*byte);
        // SAFETY: these bytes are mapped for writing.
        unsafe { mapped.write(last.start, model) };
    }
    // SAFETY: an unmap uses no host memory.
    unsafe { map.unmap(&mapped).enqueue() }?.event.wait()?;
    shown
}
