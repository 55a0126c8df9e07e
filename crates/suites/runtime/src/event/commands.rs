//! Every kind of command that gives an event, with the memory that it works on.

use std::panic::Location;

use fixtures::Site;
use fixtures::arguments::{handle, kept};
use fixtures::command::Kind::{self, *};
use fixtures::command::{Command, Layout, Prepared};
use fixtures::memory::{Memory, PIXEL_BYTES, Storage};
use harness::cl::arg::Out;
use harness::cl::{self, Event, NdRange, Queue, call};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Source, Test, set_arguments};

pub const WORK_IS_DONE: Rule = Rule {
    id: "event.command.work_is_done",
    text: "Once the host has waited for a command, its destination holds what the command was to \
           write, and no other memory has changed.",
    section: api("execution-model-sync"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Both images have `BYTES` bytes.
pub const SIZE_2D: [usize; 3] = [13, 18, 1];
pub const SIZE_3D: [usize; 3] = [13, 6, 3];
pub const BYTES: usize = PIXEL_BYTES * SIZE_2D[0] * SIZE_2D[1];

/// Memory other than an image goes on for this much after the bytes that a command uses.
const GUARD_BYTES: usize = 128;

const HOST: Storage = Storage::Host;
const BUFFER: Storage = Storage::BUFFER;
const SVM: Storage = Storage::COARSE_SVM;
pub const IMAGE_2D: Storage = Storage::Image(SIZE_2D);
const IMAGE_3D: Storage = Storage::Image(SIZE_3D);

pub struct Row {
    pub name: &'static str,
    pub kind: Kind,
    pub src: Storage,
    pub dst: Storage,
    source: &'static Location<'static>,
}

#[track_caller]
const fn row(name: &'static str, kind: Kind, src: Storage, dst: Storage) -> Row {
    Row { name, kind, src, dst, source: Location::caller() }
}

/// An operand that a command lacks is host memory, which must then stay as it is.
pub const COMMANDS: &[Row] = &[
    row("copy_buffer", CopyBuffer, BUFFER, BUFFER),
    row("fill_buffer", FillBuffer, HOST, BUFFER),
    row("read_buffer", ReadBuffer, BUFFER, HOST),
    row("write_buffer", WriteBuffer, HOST, BUFFER),
    row("marker", Marker, HOST, BUFFER),
    row("barrier", Barrier, HOST, BUFFER),
    row("copy_buffer_rect", CopyBufferRect, BUFFER, BUFFER),
    row("read_buffer_rect", ReadBufferRect, BUFFER, HOST),
    row("write_buffer_rect", WriteBufferRect, HOST, BUFFER),
    row("map_buffer", MapBuffer, BUFFER, HOST),
    row("unmap_buffer", Unmap, HOST, BUFFER),
    row("migrate", Migrate, HOST, BUFFER),
    row("kernel", NdRangeKernel, BUFFER, BUFFER),
    row("task", Task, BUFFER, BUFFER),
    row("native_kernel", NativeKernel, HOST, HOST),
    row("read_image_2d", ReadImage, IMAGE_2D, HOST),
    row("read_image_3d", ReadImage, IMAGE_3D, HOST),
    row("write_image_2d", WriteImage, HOST, IMAGE_2D),
    row("write_image_3d", WriteImage, HOST, IMAGE_3D),
    row("copy_image_2d", CopyImage, IMAGE_2D, IMAGE_2D),
    row("copy_image_3d", CopyImage, IMAGE_3D, IMAGE_3D),
    row("copy_image_2d_to_3d", CopyImage, IMAGE_2D, IMAGE_3D),
    row("copy_image_3d_to_2d", CopyImage, IMAGE_3D, IMAGE_2D),
    row("copy_image_2d_to_buffer", CopyImageToBuffer, IMAGE_2D, BUFFER),
    row("copy_image_3d_to_buffer", CopyImageToBuffer, IMAGE_3D, BUFFER),
    row("copy_buffer_to_image_2d", CopyBufferToImage, BUFFER, IMAGE_2D),
    row("copy_buffer_to_image_3d", CopyBufferToImage, BUFFER, IMAGE_3D),
    row("fill_image", FillImage, HOST, IMAGE_2D),
    row("map_image", MapImage, IMAGE_2D, HOST),
    row("svm_copy", SvmMemcpy, SVM, SVM),
    row("svm_fill", SvmMemFill, HOST, SVM),
    row("svm_map", SvmMap, SVM, HOST),
    row("svm_unmap", SvmUnmap, HOST, SVM),
    row("svm_migrate", SvmMigrate, HOST, SVM),
    row("svm_free", SvmFree, SVM, HOST),
];

pub fn copying_kernel() -> Source {
    Source::new(
        "kernel void OWN(copy)(global const uchar *src, global uchar *dst) {
    for (size_t i = get_global_id(0); i < BYTES; i += get_global_size(0)) dst[i] = src[i];
}",
    )
    .define("BYTES", BYTES)
}

impl Row {
    pub fn requirements(&self) -> Vec<Requirement> {
        let all = [self.src.requirement(), self.dst.requirement(), self.kind.requirement()];
        let mut all: Vec<Requirement> = all.into_iter().flatten().collect();
        all.dedup();
        all
    }

    pub fn is_supported(&self, t: &Test<'_>) -> Result<bool> {
        self.requirements().into_iter().try_fold(true, |all, next| Ok(all && t.has(next)?))
    }

    /// The case `family.name`.
    pub fn case(
        &'static self,
        family: &str,
        rule: Rule,
        body: fn(&Test<'_>, &'static Row) -> Result,
    ) -> Case {
        let case = Case::new(format!("{family}.{}", self.name), rule, move |t| body(t, self))
            .declared_at(self.source)
            .call(self.kind.function())
            .family(family)
            .requires(self.requirements());
        if self.kind.is_launch() { case.program(copying_kernel()) } else { case }
    }

    pub fn prepare(&self, t: &Test<'_>) -> Result<Prepared> {
        self.prepare_in(t, &Site::of(t)?)
    }

    /// A launch must be in the test's context, and stays until the case ends.
    pub fn prepare_in(&self, t: &Test<'_>, site: &Site) -> Result<Prepared> {
        let is_image = |storage: Storage| matches!(storage, Storage::Image(_));
        let memory = |storage: Storage, stream: u64| {
            let len = if is_image(storage) { BYTES } else { BYTES + GUARD_BYTES };
            Memory::random(t, site, storage, stream, len)
        };
        let (src, dst) = (memory(self.src, 0)?, memory(self.dst, 1)?);
        let mut command = Command::between(self.kind, &src, &dst);
        if self.kind.is_rect() {
            command.region = vec![PIXEL_BYTES * SIZE_3D[0], SIZE_3D[1], SIZE_3D[2]];
        } else if self.kind == CopyBuffer {
            // Neither the offsets nor the size are whole words.
            command.src.place(Layout::at(3));
            command.dst.place(Layout::at(5));
            command.region[0] = BYTES - 19;
        } else if !is_image(self.src) && !is_image(self.dst) {
            command.region[0] = BYTES;
        }
        if self.kind.is_launch() {
            let kernel = t.kernel("copy")?;
            set_arguments(&kernel, &[src.object(), dst.object()])?;
            (command.kernel, command.range) = (kept(t, kernel), NdRange::of(&[BYTES]));
        }
        Prepared::new(command, src, dst)
    }
}

pub fn enqueue(prepared: &mut Prepared, queue: &Queue, after: &[&Event]) -> cl::Result<Event> {
    prepared.command.submission.queue = handle(queue);
    prepared.command.submission.wait_for(after);
    prepared.enqueue()
}

/// Checks the work of a complete command, and goes on.
pub fn expect_work_done(t: &Test<'_>, prepared: Prepared) -> Result {
    t.go_on(t.under(&WORK_IS_DONE, || prepared.expect_done(t)))
}

pub fn legacy_marker(queue: &Queue) -> cl::Result<Event> {
    let event: Out<Event> = Out::default();
    // SAFETY: there is room for the event.
    unsafe { call!(clEnqueueMarker(queue, &event)) }?;
    event.take("clEnqueueMarker")
}
