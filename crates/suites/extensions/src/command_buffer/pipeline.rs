//! A command-buffer between the transfers that feed it and read its results, again and again, with
//! no wait on the host. Nothing asks for an event or a sync-point that it does not need.
//!
//! The first transfer is held on a user event, so whatever fails to wait finds other data.

use std::rc::Rc;

use fixtures::Site;
use fixtures::arguments::kept;
use fixtures::command::{Command, Kind, Operand, Submission};
use fixtures::command_buffer::{KNOWN_SIGNATURES, Recording, Slot, SyncPoint, requirements};
use fixtures::kernels::kernel;
use fixtures::memory::{Memory, PIXEL_BYTES, Storage};
use harness::cl::arg::{Named, Pointers};
use harness::cl::sys::*;
use harness::cl::{Event, ImageFormat, Rows, call, named};
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Stop, Test};

use super::blends::case;
use super::claims;
use super::submission::{Link, while_pending};

const IN_TURN: Rule = Rule {
    id: "command_buffer.pipeline",
    text: "Each enqueue of a command-buffer sees what the commands before it wrote, and those after \
           it see what it wrote, also while its earlier enqueues have yet to run.",
    section: api("clEnqueueCommandBufferKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SIZE: [usize; 3] = [512, 512, 1];
const BYTES: usize = PIXEL_BYTES * SIZE[0] * SIZE[1];
const ROUNDS: u8 = 3;

#[derive(Clone, Copy)]
enum Class {
    Buffer,
    Image,
    Svm,
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    use Class::*;
    vec![
        row(Kind::NdRangeKernel, Some(Buffer), Buffer,
            "single_ndrange explicit_flush interleaved_enqueue mixed_commands out_of_order barrier_wait_list \
             pipeline_in_order_deps pipeline_event_deps pipeline_barrier_deps command_buffer_wait_for_regular \
             regular_wait_for_command_buffer command_buffer_wait_for_command_buffer user_event_wait \
             user_events_wait user_event_callback"),
        row(Kind::CopyBuffer, Some(Buffer), Buffer, "copy_buffer mixed_commands"),
        row(Kind::CopyBufferRect, Some(Buffer), Buffer, "copy_buffer_rect"),
        row(Kind::FillBuffer, None, Buffer, "fill_buffer"),
        row(Kind::CopyImage, Some(Image), Image, "copy_image"),
        row(Kind::CopyImageToBuffer, Some(Image), Buffer, "copy_image_to_buffer"),
        row(Kind::CopyBufferToImage, Some(Buffer), Image, "copy_buffer_to_image"),
        row(Kind::FillImage, None, Image, "fill_image"),
        row(Kind::SvmMemcpy, Some(Svm), Svm, "copy_svm_buffer"),
        row(Kind::SvmMemFill, None, Svm, "fill_svm_buffer"),
    ]
}

#[track_caller]
fn row(kind: Kind, src: Option<Class>, dst: Class, tests: &str) -> Case {
    let (function, word) = kind.recorded().expect("it can be recorded");
    let links = [("in_order_queue", Link::InOrderQueue), ("event", Link::Event)]
        .into_iter()
        .chain(kind.is_launch().then_some(("barrier", Link::Barrier)));
    let links = Vec::from_iter(links);
    let body = move |t: &Test<'_>| {
        let operands = Operands::new(t, kind, src, dst)?;
        for (name, link) in &links {
            t.variant(format_args!("{name}-alone"), || rounds(t, &operands, *link, false))?;
            if src.is_some() {
                let name = format_args!("{name}-after_fills");
                t.variant(name, || rounds(t, &operands, *link, true))?;
            }
        }
        Ok(())
    };
    let case = case("pipeline", word, IN_TURN, body)
        .about(format!("Enqueues a recorded {function} {ROUNDS} times between writes and reads."))
        .call(function)
        .requires(requirements(kind))
        .requires(src.into_iter().chain([dst]).filter_map(|it| it.storage().requirement()));
    claims(case, tests)
}

impl Class {
    fn storage(self) -> Storage {
        match self {
            Class::Buffer => Storage::BUFFER,
            Class::Image => Storage::Image(SIZE),
            Class::Svm => Storage::COARSE_SVM,
        }
    }

    /// The commands that write it from the host, read it to the host, and fill it.
    fn kinds(self) -> [Kind; 3] {
        match self {
            Class::Buffer => [Kind::WriteBuffer, Kind::ReadBuffer, Kind::FillBuffer],
            Class::Image => [Kind::WriteImage, Kind::ReadImage, Kind::FillImage],
            Class::Svm => [Kind::SvmMemcpy, Kind::SvmMemcpy, Kind::SvmMemFill],
        }
    }
}

/// Memory that lasts until the case ends.
struct Object {
    class: Class,
    operand: Operand,
}

impl Object {
    /// `access` limits only kernels, so every command here may use it.
    fn new(t: &Test<'_>, class: Class, access: Named<cl_mem_flags>) -> Result<Object> {
        let operand = match class {
            Class::Buffer => Operand::new(kept(t, t.context.buffer(access, BYTES)?)),
            Class::Image => {
                let (order, data_type) = (named!(CL_RGBA), named!(CL_UNSIGNED_INT8));
                let kind = named!(CL_MEM_OBJECT_IMAGE2D);
                let image =
                    t.context.image(access, kind, ImageFormat { order, data_type }, SIZE)?;
                let rows = Rows { pixel_bytes: PIXEL_BYTES, size: SIZE };
                Operand { image: Some(rows), ..Operand::new(kept(t, image)) }
            }
            Class::Svm => {
                let memory = Memory::noisy(&Site::of(t)?, class.storage(), 0, BYTES)?;
                let operand = Operand::of(&memory);
                t.keep_alive(memory);
                operand
            }
        };
        Ok(Object { class, operand })
    }

    fn region(&self) -> [usize; 3] {
        if self.operand.image.is_some() { SIZE } else { [BYTES, 1, 1] }
    }

    fn write(&self, host: &Memory) -> Command {
        let (src, dst) = (Operand::of(host), self.operand.clone());
        Command::new(self.class.kinds()[0], &host.site, src, dst, self.region())
    }

    fn read(&self, host: &Memory) -> Command {
        let (src, dst) = (self.operand.clone(), Operand::of(host));
        Command::new(self.class.kinds()[1], &host.site, src, dst, self.region())
    }

    fn fill(&self, site: &Site, byte: u8) -> Command {
        let (kind, dst) = (self.class.kinds()[2], self.operand.clone());
        let mut fill = Command { dst, region: self.region().into(), ..Command::bare(kind, site) };
        match kind {
            Kind::FillImage => fill.set_pattern(bytemuck::bytes_of(&[u32::from(byte); 4])),
            _ => fill.set_pattern(&[byte]),
        }
        fill
    }
}

/// The command under test, and its memory.
struct Operands {
    src: Option<Object>,
    dst: Object,
    command: Command,
}

impl Operands {
    fn new(t: &Test<'_>, kind: Kind, src: Option<Class>, dst: Class) -> Result<Operands> {
        let (site, read_only) = (Site::of(t)?, named!(CL_MEM_READ_ONLY));
        let Some(src) = src else {
            let dst = Object::new(t, dst, read_only)?;
            return Ok(Operands { src: None, command: dst.fill(&site, 0x5C), dst });
        };
        let (src, dst) =
            (Object::new(t, src, read_only)?, Object::new(t, dst, named!(CL_MEM_WRITE_ONLY))?);
        let region = match (src.class, dst.class) {
            (Class::Image, _) | (_, Class::Image) => SIZE,
            _ if kind.is_rect() => [PIXEL_BYTES * SIZE[0], SIZE[1], 1],
            _ => dst.region(),
        };
        let (from, to) = (src.operand.clone(), dst.operand.clone());
        let mut command = Command::new(kind, &site, from, to, region);
        if kind.is_launch() {
            let kernel = kernel(t, "copy")?;
            for (index, it) in (0_u32..).zip([&src, &dst]) {
                let memory = &Pointers::of([it.operand.memory.clone()]);
                // SAFETY: the size is that of the one handle.
                unsafe { call!(clSetKernelArg(&kernel, index, size_of::<cl_mem>(), memory)) }?;
            }
            command.kernel = kept(t, kernel);
        }
        Ok(Operands { src: Some(src), dst, command })
    }

    /// Of the first half of the source, and of all of the destination.
    fn fills(&self, site: &Site) -> [Command; 2] {
        let src = self.src.as_ref().expect("only a command with a source follows fills");
        let mut half = src.fill(site, 0x71);
        half.region[usize::from(src.operand.image.is_some())] /= 2;
        [half, self.dst.fill(site, 0xE4)]
    }
}

/// Records `command` after `fills`, in the order that `link` gives.
fn record(recording: &Rc<Recording>, link: Link, fills: &[Command], command: &Command) -> Result {
    let slot = |after: &[&SyncPoint], returns_sync_point: bool| Slot {
        returns_sync_point,
        ..Slot::after(recording, after)
    };
    let is_linked = link != Link::InOrderQueue;
    let mut sync_points = Vec::new();
    for fill in fills {
        sync_points.extend(Some(fill.record(&slot(&[], is_linked))?).filter(|_| is_linked));
    }
    if link == Link::Barrier && !fills.is_empty() {
        let barrier = Command::bare(Kind::Barrier, &recording.site);
        barrier.record(&slot(&Vec::from_iter(&sync_points), false))?;
        sync_points.clear();
    }
    command.record(&slot(&Vec::from_iter(&sync_points), false))?;
    Ok(recording.finalize()?)
}

/// Submissions to one queue, each of which follows the last.
struct Chain<'a> {
    site: &'a Site,
    link: Link,
    /// What the next one must wait for by its event.
    last: Option<Event>,
}

impl Chain<'_> {
    fn follow(&mut self, event: Option<Event>) -> Result {
        self.last = event.filter(|_| self.link == Link::Event);
        if self.link == Link::Barrier {
            // SAFETY: only a handle is passed.
            unsafe { call!(clEnqueueBarrier(self.site.queue())) }?;
        }
        Ok(())
    }

    fn enqueue(&mut self, command: Command) -> Result {
        let submission = Submission::after(self.site, &Vec::from_iter(&self.last));
        // SAFETY: host memory that has not been checked is never freed.
        let event = unsafe { Command { submission, ..command }.enqueue() }?.event;
        self.follow(Some(event))
    }

    fn replay(&mut self, recording: &Recording) -> Result {
        let event = match &self.last {
            Some(last) => Some(recording.enqueue(&[last])?),
            None => recording.enqueue_plainly().map(|()| None)?,
        };
        self.follow(event)
    }
}

fn rounds(t: &Test<'_>, operands: &Operands, link: Link, has_fills: bool) -> Result {
    if has_fills && !t.has(KNOWN_SIGNATURES)? {
        return Err(Stop::Skip("the signature of a recorded fill is unknown".into()));
    }
    let (Operands { src, dst, command }, [site, _]) = (operands, link.sites(t)?);
    let fills = if has_fills { operands.fills(&site).into() } else { Vec::new() };
    let recording = Recording::on(&[&site], &while_pending(t)?)?;
    record(&recording, link, &fills, command)?;

    let host =
        |stream: u8| Memory::noisy(&site, Storage::Host, t.rng(stream.into()).u64(..), BYTES);
    let sources: Vec<Memory> = (0..ROUNDS).map(host).collect::<Result<_>>()?;
    let results: Vec<Memory> = (ROUNDS..2 * ROUNDS).map(host).collect::<Result<_>>()?;
    let hold = Hold::new(t.context)?;
    let mut chain = Chain { site: &site, link, last: Some(hold.event().retain()?) };
    for (round, (source, result)) in (0..ROUNDS).zip(sources.iter().zip(&results)) {
        src.iter().try_for_each(|src| chain.enqueue(src.write(source)))?;
        chain.enqueue(dst.fill(&site, round))?;
        chain.replay(&recording)?;
        if round == 1 {
            site.queue().flush()?;
        }
        chain.enqueue(dst.read(result))?;
    }
    hold.pause();
    hold.release()?;
    site.queue().finish()?;

    for (round, (source, mut result)) in sources.iter().zip(results).enumerate() {
        source.expect(t, &format!("the host's data for enqueue {round}"))?;
        let mut filled = source.bytes().to_vec();
        fills.first().inspect(|half| half.apply(&[], &mut filled));
        command.apply(&filled, result.bytes_mut());
        t.go_on(result.expect(t, &format!("what a read after enqueue {round} gave")))?;
    }
    Ok(())
}
