//! The objects of a valid image command, and the check that a spoiled one changes none of them.

use std::fmt::Display;

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Context, Host, Mem, Queue, Rows, create, named};
use harness::{Case, Requirement, Result, Stop, Test};
use pixels::Texels;

use super::command::{Call, Command, FUNCTIONS};
use crate::creation::{Creation, Entry, flags, spelled};
use crate::descriptor::Descriptor;
use crate::formats::{COMMON, READ_ONLY, require_kind};
use crate::judge::expect_texels;
use crate::kind::Kind;

/// Each block and buffer holds so many images, so that a region that is wrongly taken does no harm.
const ROOM: usize = 4;

pub struct Scene<'a> {
    pub t: &'a Test<'a>,
    pub context: &'a Context,
    pub queue: &'a Queue,
    pub command: Command,
    pub kind: Kind,
    pub size: [usize; 3],
    pub image: Mem,
    pub buffer: Mem,
    /// The second image of a copy.
    other: Mem,
    /// The memory under the two images, which it must outlive.
    _stores: [Host<u8>; 2],
    /// What the two images hold.
    contents: [Texels; 2],
    /// What the buffer and the host block hold.
    pub bytes: Vec<u8>,
    host: Host<u8>,
    slice_pitch: Host<usize>,
    codes: &'static [cl_int],
}

impl<'a> Scene<'a> {
    /// Has made the valid call.
    pub fn new(
        t: &'a Test<'a>,
        queue: (&'a Context, &'a Queue),
        command: Command,
        kind: Kind,
        codes: &'static [cl_int],
    ) -> Result<Scene<'a>> {
        let ((context, queue), size) = (queue, kind.fit(COMMON, [8, 6, 4]));
        let contents = [0, 1].map(|stream| Texels::random(COMMON, size, &mut t.rng(stream)));
        let bytes = Texels::random(COMMON, size, &mut t.rng(2)).bytes.repeat(ROOM);
        let mut stores = [0, 1].map(|_| Host::new(bytes.len()));
        let mut scene = Scene {
            image: roomy_image(context, kind, size, &mut stores[0])?,
            other: roomy_image(context, kind, size, &mut stores[1])?,
            _stores: stores,
            buffer: context.buffer(named!(CL_MEM_READ_WRITE), bytes.len())?,
            host: Host::of(&bytes),
            slice_pitch: Host::new(1),
            t,
            context,
            queue,
            command,
            kind,
            size,
            contents,
            bytes,
            codes,
        };
        scene.restore()?;
        // SAFETY: the host block holds the whole image.
        if let Some(pointer) = unsafe { scene.valid().make() }? {
            pointer.unmap(queue, &scene.image)?;
        }
        queue.finish()?;
        scene.restore()?;
        Ok(scene)
    }

    fn rows(&self) -> Rows {
        Rows { pixel_bytes: COMMON.bytes(1), size: self.size }
    }

    fn restore(&mut self) -> Result {
        for (image, texels) in [&self.image, &self.other].into_iter().zip(&self.contents) {
            // SAFETY: these are the image's rows.
            unsafe { self.queue.write_image(image, self.rows(), &Host::of(&texels.bytes)) }?;
        }
        self.host.write(0, &self.bytes);
        Ok(self.queue.write(&self.buffer, 0, &self.bytes)?)
    }

    /// Covers the whole image.
    pub fn valid(&mut self) -> Call {
        let is_copy = matches!(self.command, Command::CopyFrom | Command::CopyTo);
        Call {
            command: self.command,
            queue: spelled(self.queue),
            image: spelled(&self.image),
            origin: vec![0; 4],
            region: self.size.into(),
            other: spelled(if is_copy { &self.other } else { &self.buffer }),
            other_origin: vec![0; 4],
            offset: 0,
            pointer: self.host.pointer(),
            slice_pitch: 0,
            mapped_slice_pitch: self.slice_pitch.pointer(),
            map_flags: CL_MAP_WRITE,
            wait_count: 0,
            wait_list: spelled(Null),
        }
    }

    /// A variant in which the spoiled call must get one of the scene's errors and change nothing.
    pub fn refuses(&mut self, label: impl Display, spoil: impl FnOnce(&mut Call)) -> Result {
        self.refuses_with(self.codes, label, spoil)
    }

    pub fn refuses_with(
        &mut self,
        codes: &[cl_int],
        label: impl Display,
        spoil: impl FnOnce(&mut Call),
    ) -> Result {
        let (t, role) = (self.t, if self.command == Command::CopyTo { "target-" } else { "" });
        t.variant(format!("{}-{role}{label}", self.kind.name()), || {
            let refused = self.expect_refusal(codes, spoil);
            // A command that was wrongly taken must end before its memory goes.
            let finished = self.queue.finish();
            refused.and(finished.map_err(Stop::from))?;
            self.expect_unchanged()
        })
    }

    pub fn expect_refusal(&mut self, codes: &[cl_int], spoil: impl FnOnce(&mut Call)) -> Result {
        let mut call = self.valid();
        spoil(&mut call);
        let what = format!(
            "origin {:?} and region {:?} of an image of {:?}",
            call.origin, call.region, self.size
        );
        // SAFETY: the host block has room for a region that is somewhat too large.
        self.t.expect_error(what, codes, || unsafe { call.make() })
    }

    fn expect_unchanged(&self) -> Result {
        for (image, texels) in [&self.image, &self.other].into_iter().zip(&self.contents) {
            // SAFETY: these are the image's rows.
            let found = unsafe { self.queue.read_image(image, self.rows()) }?;
            expect_texels(self.t, "an image after the refusal", found.view(), texels)?;
        }
        let buffer: Host<u8> = self.queue.read(&self.buffer, 0, self.bytes.len())?;
        self.t.expect_equal("the buffer after the refusal", &buffer, &self.bytes)?;
        if self.command == Command::Map {
            return Ok(());
        }
        self.t.expect_equal("the host block after the refusal", &self.host, &self.bytes)
    }

    /// An image like the scene's, whose flags may forbid the host to write it.
    pub fn image_with(&self, more_flags: cl_mem_flags) -> Result<Mem> {
        let mut host = Host::of(&self.contents[0].bytes);
        let bits = flags(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | more_flags);
        let mut creation =
            Creation::new(self.context, bits, COMMON, Descriptor::new(self.kind, self.size));
        creation.host = host.pointer();
        // SAFETY: the block holds the image, and is copied.
        Ok(unsafe { creation.make(Entry::Plain) }?)
    }

    /// For what [`image_with`](Self::image_with) made, which the host may be unable to read.
    pub fn expect_as_made(&self, image: &Mem) -> Result {
        let bytes = self.rows().bytes();
        let buffer = self.context.buffer(named!(CL_MEM_READ_WRITE), bytes)?;
        self.queue.copy_image_to_buffer(image, &buffer, self.size)?;
        let found: Host<u8> = self.queue.read(&buffer, 0, bytes)?;
        expect_texels(self.t, "the image after the refusal", found.view(), &self.contents[0])
    }
}

fn roomy_image(
    context: &Context,
    kind: Kind,
    size: [usize; 3],
    store: &mut Host<u8>,
) -> Result<Mem> {
    let (bits, bytes) = (named!(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR), store.values().len());
    let descriptor = Descriptor::new(kind, size);
    if kind == Kind::Buffer1d {
        // SAFETY: the block has this size, and outlives the buffer.
        let buffer: Mem =
            unsafe { create!(clCreateBuffer(context, bits, bytes, store.pointer())) }?;
        return Ok(Descriptor { parent: Some(&buffer), ..descriptor }
            .create(context, READ_ONLY, COMMON)?);
    }
    let creation =
        Creation { host: store.pointer(), ..Creation::new(context, bits, COMMON, descriptor) };
    // SAFETY: the block is larger than the image, and outlives it.
    Ok(unsafe { creation.make(Entry::Plain) }?)
}

/// In the common format, with undefined contents. It keeps its buffer alive, if it has one.
pub fn bare_image(context: &Context, kind: Kind, size: [usize; 3]) -> Result<Mem> {
    let buffer = || context.buffer(named!(CL_MEM_READ_WRITE), COMMON.bytes(size[0]));
    let parent = (kind == Kind::Buffer1d).then(buffer).transpose()?;
    Ok(Descriptor { parent: parent.as_ref(), ..Descriptor::new(kind, size) }
        .create(context, READ_ONLY, COMMON)?)
}

/// One way to spoil commands. It aims at the first of its codes.
pub struct Spoil {
    pub name: &'static str,
    pub codes: &'static [cl_int],
    pub commands: &'static [Command],
    pub kinds: &'static [Kind],
    pub requires: Option<Requirement>,
    /// Makes a context of its own for the scene.
    pub context: Option<fn(&Test<'_>) -> Result<Context>>,
    pub run: fn(&mut Scene<'_>) -> Result,
}

impl Spoil {
    /// Of every command, on a 2D image.
    pub const fn new(
        name: &'static str,
        codes: &'static [cl_int],
        run: fn(&mut Scene<'_>) -> Result,
    ) -> Spoil {
        Spoil {
            name,
            codes,
            commands: &[],
            kinds: &[Kind::Image2d],
            requires: None,
            context: None,
            run,
        }
    }

    pub const fn of(self, commands: &'static [Command]) -> Spoil {
        Spoil { commands, ..self }
    }

    pub const fn on(self, kinds: &'static [Kind]) -> Spoil {
        Spoil { kinds, ..self }
    }

    pub const fn requiring(self, requirement: Requirement) -> Spoil {
        Spoil { requires: Some(requirement), ..self }
    }

    pub const fn in_context(self, context: fn(&Test<'_>) -> Result<Context>) -> Spoil {
        Spoil { context: Some(context), ..self }
    }

    /// `FAMILY.NAME`, for every function at once. A driver that hangs then costs one time-out.
    pub fn single_case(&'static self, family: &'static str) -> Case {
        let commands: Vec<Command> =
            FUNCTIONS.iter().flat_map(|function| function.commands).copied().collect();
        Case::new(format!("{family}.{}", self.name), "API 5.3.4", move |t| self.body(t, &commands))
            .family(family)
            .requires([Requirement::Images].into_iter().chain(self.requires))
    }

    /// `image.FUNCTION_error.NAME`, for each function that it applies to.
    pub fn cases(&'static self, family: &'static str) -> impl Iterator<Item = Case> {
        FUNCTIONS.iter().filter_map(move |function| {
            let applies =
                |command: &Command| self.commands.is_empty() || self.commands.contains(command);
            let commands: Vec<Command> =
                function.commands.iter().copied().filter(applies).collect();
            let name = format!("image.{}_error.{}", function.name, self.name);
            (!commands.is_empty()).then(|| {
                Case::new(name, function.spec, move |t| self.body(t, &commands))
                    .family(family)
                    .requires([Requirement::Images].into_iter().chain(self.requires))
                    .provokes(function.symbol, self.codes[0])
            })
        })
    }

    fn body(&self, t: &Test<'_>, commands: &[Command]) -> Result {
        let context = self.context.map(|make| make(t)).transpose()?;
        let queue =
            context.as_ref().map(|context| context.queue(t.device, named!(0))).transpose()?;
        let queue = context.as_ref().zip(queue.as_ref()).unwrap_or((t.context, &t.queue));
        for kind in self.kinds.iter().filter(|kind| require_kind(t, **kind).is_ok()) {
            for command in commands {
                (self.run)(&mut Scene::new(t, queue, *command, *kind, self.codes)?)?;
            }
        }
        Ok(())
    }
}
