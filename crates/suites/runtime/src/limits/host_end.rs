//! Host memory that ends where the process may not read. Guard bytes show only a write too far.

use std::panic::Location;

use fixtures::Site;
use fixtures::command::Kind::{self, *};
use fixtures::command::{Command, Layout, Prepared};
use fixtures::kernels::{CommonProgram, kernel};
use fixtures::memory::{Memory, PIXEL_BYTES, Storage};
use harness::cl::sys::*;
use harness::cl::{Host, Mem, NdRange, create, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Source, Test};

const NO_FURTHER: Rule = Rule {
    id: "limits.host_end.no_further",
    text: "A driver touches no host memory after the last byte that a call or a kernel names.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

/// Its bytes are no whole number of any wider vector.
const SIZE: [usize; 2] = [13, 19];
const BYTES: usize = PIXEL_BYTES * SIZE[0] * SIZE[1];

const HOST: Storage = Storage::Host;
const BUFFER: Storage = Storage::BUFFER;
const USED: Storage = Storage::Buffer(CL_MEM_USE_HOST_PTR);
const COPIED: Storage = Storage::Buffer(CL_MEM_COPY_HOST_PTR);
const IMAGE: Storage = Storage::Image([SIZE[0], SIZE[1], 1]);
const SVM: Storage = Storage::COARSE_SVM;

struct Row {
    name: &'static str,
    kind: Kind,
    src: Storage,
    dst: Storage,
    source: &'static Location<'static>,
}

#[track_caller]
const fn row(name: &'static str, kind: Kind, src: Storage, dst: Storage) -> Row {
    Row { name, kind, src, dst, source: Location::caller() }
}

const ROWS: &[Row] = &[
    row("read_buffer", ReadBuffer, BUFFER, HOST),
    row("write_buffer", WriteBuffer, HOST, BUFFER),
    row("read_buffer_rect", ReadBufferRect, BUFFER, HOST),
    row("write_buffer_rect", WriteBufferRect, HOST, BUFFER),
    row("copy_host_ptr", CopyBuffer, COPIED, BUFFER),
    row("use_host_ptr", CopyBuffer, USED, USED),
    row("read_image", ReadImage, IMAGE, HOST),
    row("write_image", WriteImage, HOST, IMAGE),
    row("image_of_host_ptr", CopyImage, Storage::ImageOfHostPtr(SIZE), IMAGE),
    row("svm_read", SvmMemcpy, SVM, HOST),
    row("svm_write", SvmMemcpy, HOST, SVM),
];

/// Whole pages, so that a driver may use them in place.
const KERNEL_BYTES: usize = 3 << 16;

/// Each kernel, the bytes of the number 1 in its type, and the elements that a work-item sums.
const KERNELS: [(&str, &[u8], usize); 6] = [
    ("vload3_uchar", &[1], 3),
    ("vload3_ushort", &1_u16.to_ne_bytes(), 3),
    ("vload3_uint", &1_u32.to_ne_bytes(), 3),
    ("vload3_float", &1_f32.to_ne_bytes(), 3),
    ("vload_half3_half", &0x3c00_u16.to_ne_bytes(), 3),
    ("guarded", &1_u32.to_ne_bytes(), 1),
];

pub fn cases() -> Vec<Case> {
    let command = |row: &'static Row| {
        Case::new(format!("limits.host_end.{}", row.name), NO_FURTHER, |t| transfer(t, row))
            .about(format!("Makes {} use host memory to its very end.", row.kind.function()))
            .declared_at(row.source)
            .call(row.kind.function())
            .requires(row.src.requirement().or(row.dst.requirement()))
    };
    let kernels = KERNELS.map(|row| {
        Case::new(format!("limits.host_end.{}", row.0), NO_FURTHER, move |t| load(t, row))
            .about("A kernel loads the last elements of a buffer with CL_MEM_USE_HOST_PTR.")
            .common_program(Source::new(include_str!("host_end.cl")))
    });
    ROWS.iter().map(command).chain(kernels).map(|case| case.family("limits.host_end")).collect()
}

fn transfer(t: &Test<'_>, row: &Row) -> Result {
    let site = Site::of(t)?;
    let memory = |storage: Storage, stream: u64| {
        Memory::fenced(&site, storage, t.rng(stream).u64(..), BYTES)
    };
    let (src, dst) = (memory(row.src, 0)?, memory(row.dst, 1)?);
    let mut command = Command::between(row.kind, &src, &dst);
    if row.kind.is_rect() {
        // The host's last row has no padding after it.
        let pitch = PIXEL_BYTES * SIZE[0];
        command.region = vec![pitch - 7, SIZE[1], 1];
        command.object().place(Layout::at(0));
        command.other().place(Layout::new([7, 0, 0], pitch, 0));
    }
    let mut prepared = Prepared::new(command, src, dst)?;
    prepared.enqueue()?.wait()?;
    prepared.expect_done(t)
}

fn load(t: &Test<'_>, (name, one, lanes): (&str, &[u8], usize)) -> Result {
    let mut block: Host<u8> = Host::fenced(KERNEL_BYTES);
    block.write(0, &one.repeat(KERNEL_BYTES / one.len()));
    let flags = named!(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR);
    // SAFETY: a fenced block is never freed.
    let input: Mem =
        unsafe { create!(clCreateBuffer(t.context, flags, KERNEL_BYTES, block.pointer())) }?;
    let items = KERNEL_BYTES / one.len() / lanes;
    let out = t.output::<u32>(items)?;
    t.launch(&kernel(t, name)?, &NdRange::of(&[items]), &[&input, &out])?;
    let sum = |item: usize| if lanes == 1 && item + 3 >= items { 0 } else { lanes as u32 };
    t.expect_equal(
        "the sums of the ones loaded",
        &t.read(&out)?,
        &Vec::from_iter((0..items).map(sum)),
    )
}
