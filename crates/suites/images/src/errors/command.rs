//! A valid image command on any type of image, with objects that a refused one must not change.

use fixtures::Site;
use fixtures::arguments::{handle, kept};
use fixtures::command::Kind::*;
use fixtures::command::{self, Command, Mapped, Operand, Submission};
use fixtures::errors::{
    Call, Change, Changed, Enqueue, ValidCall, Variants, inherited_cases, variants,
};
use fixtures::memory::{Memory, Storage, host_may_read};
use harness::cl::sys::*;
use harness::cl::{self, Host, Mem, Rows, named};
use harness::{Case, Requirement, Result, Test};
use pixels::{Format, Texels};

use crate::creation::{Creation, Entry};
use crate::descriptor::Descriptor;
use crate::formats::{COMMON, READ_ONLY, require_kind};
use crate::judge::expect_texels;
use crate::kind::Kind;

/// Each block and buffer holds so many images, so that a region that is wrongly taken does no harm.
const ROOM: usize = 4;

pub type Row = fixtures::errors::Row<ImageCall>;

/// Where the image that a row changes stands in its command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Src,
    Dst,
}

#[derive(Clone, Copy)]
pub struct Function {
    /// As in the names of cases.
    pub name: &'static str,
    pub command: command::Kind,
    pub sides: &'static [Side],
    /// Where its calls are made.
    pub site: fn(&Test<'_>) -> Result<Site>,
}

const fn function(name: &'static str, command: command::Kind, sides: &'static [Side]) -> Function {
    Function { name, command, sides, site: |t| Ok(Site::of(t)?) }
}

pub const FUNCTIONS: [Function; 7] = [
    function("read", ReadImage, &[Side::Src]),
    function("write", WriteImage, &[Side::Dst]),
    function("copy", CopyImage, &[Side::Src, Side::Dst]),
    function("fill", FillImage, &[Side::Dst]),
    function("copy_to_buffer", CopyImageToBuffer, &[Side::Src]),
    function("copy_from_buffer", CopyBufferToImage, &[Side::Dst]),
    function("map", MapImage, &[Side::Src]),
];

impl Function {
    pub fn has_buffer(self) -> bool {
        matches!(self.command, CopyImageToBuffer | CopyBufferToImage)
    }

    pub fn valid(self, kind: Kind, side: Side) -> ValidCall<ImageCall> {
        let suffix = if side == self.sides[0] { "" } else { "-dst" };
        ValidCall::new(self.command.function(), move |t| ImageCall::new(t, self, kind, side))
            .variant(format!("{}{suffix}", kind.name()))
            // Drivers record these by another path, whose faults would hide all errors here.
            // `command_buffer.pairs` and `command_buffer.size` find those faults.
            .recorded_first(kind != Kind::Buffer1d)
    }

    /// Changes for each of these types of image, on each side.
    pub fn on(
        self,
        kinds: &'static [Kind],
        changes: impl Fn(&Variants<'_, ImageCall>, Kind) -> Result + Send + Sync + 'static,
    ) -> Change<ImageCall> {
        variants(move |v| {
            let mut all =
                kinds.iter().flat_map(|kind| self.sides.iter().map(move |to| (*kind, *to)));
            all.try_for_each(|(kind, side)| changes(&v.on(&self.valid(kind, side)), kind))
        })
    }

    /// One change, on each side.
    pub fn on_2d<R: Changed + 'static>(
        self,
        change: fn(&Test<'_>, &mut ImageCall) -> R,
    ) -> Change<ImageCall> {
        self.on(&[Kind::Image2d], move |v, _| v.refuses("", |call| change(v.t, call)))
    }

    /// The cases `image.FUNCTION_error.ROW`, and those of its recording.
    pub fn cases(self, family: &str, rows: impl IntoIterator<Item = Row>) -> Vec<Case> {
        let valid = self.valid(Kind::Image2d, self.sides[0]);
        let rows = Vec::from_iter(rows);
        let recorded = inherited_cases(self.command, &valid, &rows);
        let own = valid.cases(&format!("image.{}_error", self.name), rows).into_iter();
        let all = own.map(|case| case.family(family)).chain(recorded);
        all.map(|case| case.requires([Requirement::Images])).collect()
    }
}

/// It covers the whole image. Reads, writes and maps block, and a map is for writing.
pub struct ImageCall {
    pub command: Command,
    pub kind: Kind,
    pub size: [usize; 3],
    /// The host memory of a read or write, or the buffer of a copy.
    pub linear: Memory,
    pub other_codes: Vec<cl_int>,
    side: Side,
    images: Vec<Watched>,
    /// What undoes the map that is in force.
    unmap: Option<Command>,
}

impl ImageCall {
    fn new(t: &Test<'_>, function: Function, kind: Kind, side: Side) -> Result<ImageCall> {
        require_kind(t, kind)?;
        let (site, size) = ((function.site)(t)?, kind.fit(COMMON, [8, 6, 4]));
        let storage = if function.has_buffer() { Storage::BUFFER } else { Storage::Host };
        let bytes = ROOM * COMMON.bytes(size.iter().product());
        let linear = Memory::random(t, &site, storage, 2, bytes)?;
        let image = |stream: u64| {
            let texels = Texels::random(COMMON, size, &mut t.rng(stream));
            Watched::new(t, &site, kind, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, texels)
        };
        let count = if function.command == CopyImage { 2 } else { 1 };
        let images: Vec<Watched> = (0..count).map(image).collect::<Result<_>>()?;
        let operand = |image: &Watched| Operand::new(handle(&image.memory));
        let (own, other) =
            (operand(&images[0]), images.get(1).map_or(Operand::of(&linear), operand));
        let (src, dst) = if side == Side::Src { (own, other) } else { (other, own) };
        // Copies of several layers between a buffer and a 1D array have cases of their own.
        let is_one_layer = kind == Kind::Array1d && function.has_buffer();
        let region = if is_one_layer { [size[0], 1, 1] } else { size };
        let mut command = Command::new(function.command, &site, src, dst, region);
        (command.blocking, command.flags) = (true, CL_MAP_WRITE);
        let (other_codes, unmap) = (Vec::new(), None);
        Ok(ImageCall { command, kind, size, linear, other_codes, side, images, unmap })
    }

    /// The image that rows change.
    pub fn image(&mut self) -> &mut Operand {
        if self.side == Side::Src { &mut self.command.src } else { &mut self.command.dst }
    }

    /// The other image of a copy, the buffer, or the host memory.
    pub fn other(&mut self) -> &mut Operand {
        if self.side == Side::Src { &mut self.command.dst } else { &mut self.command.src }
    }

    pub fn site(&self) -> &Site {
        &self.command.submission.site
    }

    /// Of the same type and size as the valid image.
    pub fn descriptor(&self) -> Descriptor<'static> {
        Descriptor::new(self.kind, self.size)
    }

    /// Passes another object, whose contents are not checked, in place of the image.
    pub fn pass(&mut self, t: &Test<'_>, object: cl::Result<Mem>) -> Result {
        self.image().memory = kept(t, object?);
        Ok(())
    }

    /// Passes another image, which must keep its texels. `flags` say how it takes host memory.
    pub fn pass_image(&mut self, t: &Test<'_>, flags: cl_mem_flags, format: Format) -> Result {
        let texels = Texels::random(format, self.size, &mut t.rng(2 + self.images.len() as u64));
        let image = Watched::new(t, self.site(), self.kind, flags, texels)?;
        self.image().memory = handle(&image.memory);
        self.images.push(image);
        Ok(())
    }

    fn unmap_and_finish(&mut self) -> cl::Result<()> {
        // SAFETY: an unmap uses no host memory.
        self.unmap.take().map(|unmap| unsafe { unmap.enqueue() }).transpose()?;
        self.site().queue().finish()
    }
}

impl Call for ImageCall {
    fn make(&mut self) -> cl::Result<()> {
        // SAFETY: the host memory has room for a region that is somewhat too large.
        let mapped: Option<Mapped> = unsafe { self.command.enqueue() }?.mapped;
        self.unmap = mapped.map(|mapped| self.command.unmap(&mapped));
        Ok(())
    }

    fn after_valid_call(mut self, _: &Test<'_>) -> Result<Option<Self>> {
        Ok(self.unmap_and_finish().map(|()| None)?)
    }

    fn other_codes(&self) -> Vec<cl_int> {
        self.other_codes.clone()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        self.unmap_and_finish()?;
        self.images.iter().try_for_each(|image| image.expect_unchanged(t, self.site()))?;
        self.linear.expect(t, "the buffer or host memory after the refusal")
    }
}

impl Enqueue for ImageCall {
    fn submission(&mut self) -> &mut Submission {
        &mut self.command.submission
    }
}

/// An image with room behind it, and the texels that it must keep.
struct Watched {
    /// Comes first, to be released before what is under it.
    memory: Mem,
    flags: cl_mem_flags,
    texels: Texels,
    /// Of a 1D image buffer, which takes no host memory.
    buffer: Option<Memory>,
    _host: Host<u8>,
}

impl Watched {
    fn new(
        t: &Test<'_>,
        site: &Site,
        kind: Kind,
        flags: cl_mem_flags,
        texels: Texels,
    ) -> Result<Watched> {
        let (mut host, descriptor) =
            (Host::of(&texels.bytes.repeat(ROOM)), Descriptor::new(kind, texels.size));
        let buffer = || Memory::new(t, site, Storage::BUFFER, host.values());
        let buffer = (kind == Kind::Buffer1d).then(buffer).transpose()?;
        let memory = match buffer.as_ref().map(Memory::object) {
            None => {
                let creation = Creation::new(site.context(), flags, texels.format, descriptor);
                // SAFETY: the block is larger than the image, and outlives it.
                unsafe { Creation { host: host.pointer(), ..creation }.make(Entry::Plain) }
            }
            parent => {
                Descriptor { parent, ..descriptor }.create(site.context(), READ_ONLY, texels.format)
            }
        }?;
        Ok(Watched { memory, flags, texels, buffer, _host: host })
    }

    fn expect_unchanged(&self, t: &Test<'_>, site: &Site) -> Result {
        const WHAT: &str = "an image after the refusal";
        let (queue, format) = (site.queue(), self.texels.format);
        let found: Host<u8> = match &self.buffer {
            Some(buffer) => return buffer.expect(t, WHAT),
            None if host_may_read(self.flags) && format.group() == 1 => {
                let rows = Rows { pixel_bytes: format.bytes(1), size: self.texels.size };
                // SAFETY: these are the image's rows.
                unsafe { queue.read_image(&self.memory, rows) }?
            }
            None => {
                let bytes = self.texels.bytes.len();
                let copy = site.context().buffer(named!(CL_MEM_READ_WRITE), bytes)?;
                queue.copy_image_to_buffer(&self.memory, &copy, self.texels.size)?;
                queue.read(&copy, 0, bytes)?
            }
        };
        expect_texels(t, WHAT, found.view(), &self.texels)
    }
}
