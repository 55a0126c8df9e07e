//! An image on the device, with a model of what it holds.

use std::fmt::Display;

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Mem, named};
use harness::{Result, Test};
use pixels::{Format, Texels};

use crate::creation::{Creation, Entry};
use crate::descriptor::Descriptor;
use crate::judge::expect_texels;
use crate::kind::Kind;
use crate::layout::HostLayout;
use crate::transfer;

pub struct Image {
    pub memory: Mem,
    pub kind: Kind,
    /// A case that changes the image changes this to match.
    pub model: Texels,
    /// What a 1D image buffer was made from.
    pub buffer: Option<Mem>,
}

impl Image {
    /// `flags` give only the kernels' access.
    pub fn holding(
        t: &Test<'_>,
        flags: Named<cl_mem_flags>,
        kind: Kind,
        model: Texels,
    ) -> Result<Image> {
        let (memory, buffer) = allocate(t, flags, kind, model.format, model.size)?;
        transfer::seed(t, (&memory, buffer.as_ref()), &[0; 3], &model)?;
        Ok(Image { memory, kind, model, buffer })
    }

    /// Takes its texels with `CL_MEM_COPY_HOST_PTR`, so no command has touched it. Not for a 1D
    /// image buffer.
    pub fn copied(
        t: &Test<'_>,
        flags: Named<cl_mem_flags>,
        kind: Kind,
        model: Texels,
    ) -> Result<Image> {
        let (flags, descriptor) =
            (flags.value | CL_MEM_COPY_HOST_PTR, Descriptor::new(kind, model.size));
        let mut host = HostLayout::padded(kind, model.format, model.size, 0).host(&model);
        let creation = Creation::new(t.context, flags, model.format, descriptor);
        // SAFETY: the block has the image's size, and outlives the call.
        let memory = unsafe { Creation { host: host.pointer(), ..creation }.make(Entry::Plain) }?;
        Ok(Image { memory, kind, model, buffer: None })
    }

    /// Holds [`Texels::random`], from the stream `stream` of [`Test::rng`].
    pub fn seeded(
        t: &Test<'_>,
        flags: Named<cl_mem_flags>,
        kind: Kind,
        format: Format,
        size: [usize; 3],
        stream: u64,
    ) -> Result<Image> {
        Image::holding(t, flags, kind, Texels::random(format, size, &mut t.rng(stream)))
    }

    /// All of it, from the device.
    pub fn read(&self, t: &Test<'_>) -> Result<Host<u8>> {
        transfer::read(t, &self.memory, self.model.format, &[0; 3], self.model.size)
    }

    pub fn expect_model(&self, t: &Test<'_>, what: impl Display) -> Result {
        expect_texels(t, what, self.read(t)?.view(), &self.model)
    }
}

/// An image with undefined contents, and the buffer under it if it needs one.
pub fn allocate(
    t: &Test<'_>,
    flags: Named<cl_mem_flags>,
    kind: Kind,
    format: Format,
    size: [usize; 3],
) -> Result<(Mem, Option<Mem>)> {
    // Some buffers go on after their image, which must not take its width from them.
    let spare = if size[0] % 2 == 1 && size[0] < 4096 { 64 } else { 0 };
    let of_buffer = if spare == 0 { flags } else { named!(CL_MEM_READ_WRITE) };
    let buffer = match kind {
        Kind::Buffer1d => Some(t.context.buffer(of_buffer, format.bytes(size[0]) + spare)?),
        _ => None,
    };
    let descriptor = Descriptor { parent: buffer.as_ref(), ..Descriptor::new(kind, size) };
    Ok((descriptor.create(t.context, flags, format)?, buffer))
}

/// An image of `cl_khr_mipmap_image`, with a model of each level.
pub struct Mipmapped {
    pub memory: Mem,
    pub kind: Kind,
    pub levels: Vec<Texels>,
}

impl Mipmapped {
    /// Has every level down to one texel, each with seeded contents. One of odd width lacks the last,
    /// and a raw image stops where its width would not be whole groups.
    pub fn seeded(
        t: &Test<'_>,
        flags: Named<cl_mem_flags>,
        kind: Kind,
        format: Format,
        size: [usize; 3],
        stream: u64,
    ) -> Result<Mipmapped> {
        Mipmapped::seeded_by(t, (flags, kind, format), size, stream, |memory, level, texels| {
            transfer::write(t, memory, &kind.origin_at_level([0; 3], level), texels)
        })
    }

    /// The same, where `put` gives a level its texels.
    pub fn seeded_by(
        t: &Test<'_>,
        (flags, kind, format): (Named<cl_mem_flags>, Kind, Format),
        size: [usize; 3],
        stream: u64,
        put: impl Fn(&Mem, usize, &Texels) -> Result,
    ) -> Result<Mipmapped> {
        let longest = size[..kind.dimensions()].iter().fold(1, |longest, side| longest.max(*side));
        let mip_levels = match format.group() {
            1 => longest.ilog2() + 1 - size[0] as u32 % 2,
            group => (size[0] / group).trailing_zeros() + 1,
        };
        let descriptor = Descriptor { mip_levels, ..Descriptor::new(kind, size) };
        let memory = descriptor.create(t.context, flags, format)?;
        let (mut rng, mut levels) = (t.rng(stream), Vec::new());
        for level in 0..descriptor.mip_levels as usize {
            let texels = Texels::random(format, kind.level_size(size, level), &mut rng);
            put(&memory, level, &texels)?;
            levels.push(texels);
        }
        Ok(Mipmapped { memory, kind, levels })
    }

    pub fn read(&self, t: &Test<'_>, level: usize) -> Result<Host<u8>> {
        let (origin, model) = (self.kind.origin_at_level([0; 3], level), &self.levels[level]);
        transfer::read(t, &self.memory, model.format, &origin, model.size)
    }

    pub fn expect_model(&self, t: &Test<'_>, what: impl Display) -> Result {
        self.levels.iter().enumerate().try_for_each(|(level, model)| {
            expect_texels(
                t,
                format_args!("level {level} of {what}"),
                self.read(t, level)?.view(),
                model,
            )
        })
    }
}
