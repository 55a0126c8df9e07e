//! An image for a kernel to work on, made in the way that a setting asks for.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Mem, call, named};
use harness::{Result, Test};
use pixels::sampler::Geometry;
use pixels::sampler::contents::strip_of;
use pixels::{Format, Region, Texels};

use super::setting::{Access, Plan, Setting, Shape, under_view};
use crate::creation::{Creation, Entry};
use crate::descriptor::Descriptor;
use crate::formats::COMMON;
use crate::image::allocate;
use crate::kind::Kind;
use crate::layout::HostLayout;
use crate::transfer;

/// In groups of texels. Larger images repeat their contents, and a prime hides no wrapped offset.
const PERIOD: usize = 4093;
pub const STRIP_TEXELS: usize = 1 << 18;

const SOURCES: [cl_mem_flags; 3] =
    [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR];

/// Where the host finds an image's texels.
enum Store {
    Itself,
    Image(Mem),
    Buffer { buffer: Mem, row_pitch: usize },
}

/// One mipmap level, or all of an image that has none.
pub struct Level {
    pub number: usize,
    pub geometry: Geometry,
    /// What it was made with, repeated along its rows.
    pub period: Texels,
}

impl Level {
    pub fn strips(&self) -> impl Iterator<Item = Region> + use<> {
        Region::whole(self.geometry.size).strips(STRIP_TEXELS)
    }

    pub fn strip(&self, strip: Region) -> Texels {
        strip_of(&self.period, self.geometry.size, strip)
    }

    fn whole(&self) -> Texels {
        self.strip(Region::whole(self.geometry.size))
    }
}

pub struct Subject {
    pub memory: Mem,
    pub levels: Vec<Level>,
    pub plan: Plan,
    store: Store,
    /// Last, to outlive the image.
    _host: Option<Host<u8>>,
}

impl Subject {
    /// `contents` gives at least so many texels for a level.
    pub fn new(
        t: &Test<'_>,
        plan: Plan,
        shape: Shape,
        mut contents: impl FnMut(usize) -> Texels,
    ) -> Result<Subject> {
        let (kind, Shape { format, size, flags, turn, .. }) = (plan.kind, shape);
        let longest = size[..kind.dimensions()].iter().fold(1, |longest, side| longest.max(*side));
        let count = match plan.setting {
            // Every other image lacks the level of one texel.
            Setting::Mipmapped if turn % 2 == 1 && longest >= 4 => longest.ilog2(),
            Setting::Mipmapped => longest.ilog2() + 1,
            _ => 1,
        };
        let level = |number: usize| {
            let size = kind.level_size(size, number);
            let texels: usize = size.iter().product();
            let most =
                if plan.setting == Setting::Sweep { texels } else { PERIOD * format.group() };
            let geometry = Geometry { size, axes: kind.axes(), dimensions: kind.dimensions() };
            Level { number, geometry, period: contents(texels.min(most)) }
        };
        let levels: Vec<Level> = (0..count as usize).map(level).collect();
        let plain = Descriptor::new(kind, size);
        let in_host = |source: cl_mem_flags, layout: HostLayout| -> Result<_> {
            let (memory, host) = from_host(t, flags.value | source, layout, &levels[0].whole())?;
            Ok((memory, Store::Itself, Some(host)))
        };
        let (memory, store, host) = match plan.setting {
            Setting::Pitched => {
                let row = format.bytes(size[0] + 1 + turn % 5);
                let layout = HostLayout::with_row_pitch(kind, format, size, row, 2);
                in_host(SOURCES[turn % SOURCES.len()], layout)?
            }
            Setting::Largest if shape.is_in_host => {
                in_host(CL_MEM_USE_HOST_PTR, HostLayout::tight(kind, format, size))?
            }
            Setting::FromBuffer => {
                let (buffer, row_pitch) = padded_buffer(t, turn, &levels[0].whole())?;
                let over = Descriptor { parent: Some(&buffer), pitches: [row_pitch, 0], ..plain };
                (over.create(t.context, flags, format)?, Store::Buffer { buffer, row_pitch }, None)
            }
            Setting::FromImage => {
                let under = under_view(format).expect("the format was chosen for this");
                let under = plain.create(t.context, flags, under)?;
                let view = Descriptor { parent: Some(&under), ..plain };
                (view.create(t.context, flags, format)?, Store::Image(under), None)
            }
            Setting::Mipmapped => {
                let whole = Descriptor { mip_levels: count, ..plain };
                (whole.create(t.context, flags, format)?, Store::Itself, None)
            }
            _ => match allocate(t, flags, kind, format, size)? {
                (memory, None) => (memory, Store::Itself, None),
                (memory, Some(buffer)) => {
                    (memory, Store::Buffer { buffer, row_pitch: format.bytes(size[0]) }, None)
                }
            },
        };
        let subject = Subject { memory, levels, plan, store, _host: host };
        let has_texels = match plan.setting {
            // Creation finds the slices for every format or for none, so only one relies on that.
            Setting::Pitched if kind.axes() == 3 => {
                plan.access == Access::ReadOnly && format.data_type == COMMON.data_type
            }
            setting => matches!(setting, Setting::Pitched | Setting::FromBuffer),
        };
        if !has_texels {
            subject.upload(t)?;
        }
        Ok(subject)
    }

    /// A buffer must have a single row.
    fn upload(&self, t: &Test<'_>) -> Result {
        for level in &self.levels {
            for strip in level.strips() {
                let (origin, texels) = (self.origin(level, strip), level.strip(strip));
                match &self.store {
                    Store::Buffer { buffer, .. } => {
                        t.queue.write(buffer, texels.format.bytes(origin[0]), &texels.bytes)?
                    }
                    _ => transfer::write(t, self.image(), &origin, &texels)?,
                }
            }
        }
        Ok(t.queue.finish()?)
    }

    fn image(&self) -> &Mem {
        if let Store::Image(under) = &self.store { under } else { &self.memory }
    }

    fn origin(&self, level: &Level, strip: Region) -> Vec<usize> {
        match self.plan.setting {
            Setting::Mipmapped => self.plan.kind.origin_at_level(strip.origin, level.number),
            _ => strip.origin.into(),
        }
    }

    /// From the image itself.
    pub fn read(&self, t: &Test<'_>, level: &Level, strip: Region) -> Result<Host<u8>> {
        transfer::read(t, &self.memory, level.period.format, &self.origin(level, strip), strip.size)
    }

    /// From the object that the image was made from, if there is one.
    pub fn download(&self, t: &Test<'_>, level: &Level, strip: Region) -> Result<Host<u8>> {
        let format: Format = level.period.format;
        t.queue.finish()?;
        let Store::Buffer { buffer, row_pitch } = &self.store else {
            return transfer::read(t, self.image(), format, &self.origin(level, strip), strip.size);
        };
        let in_bytes = |[x, y, z]: [usize; 3]| [format.bytes(x), y, z];
        let (origin, size) = (in_bytes(strip.origin), in_bytes(strip.size));
        let mut host = Host::new(format.bytes(strip.texels()));
        // SAFETY: the block holds the region, and the read blocks.
        unsafe {
            call!(clEnqueueReadBufferRect(
                &t.queue,
                buffer,
                named!(CL_TRUE),
                &origin[..],
                &[0usize; 3][..],
                &size[..],
                *row_pitch,
                0,
                0,
                0,
                host.pointer(),
                0,
                Null,
                Null
            ))
        }?;
        Ok(host)
    }
}

fn from_host(
    t: &Test<'_>,
    flags: cl_mem_flags,
    layout: HostLayout,
    texels: &Texels,
) -> Result<(Mem, Host<u8>)> {
    let (mut host, plain) = (layout.host(texels), Descriptor::new(layout.kind, texels.size));
    let descriptor = Descriptor { pitches: layout.given_pitches(), ..plain };
    let creation = Creation::new(t.context, flags, texels.format, descriptor);
    // SAFETY: the block holds the padded image, and is returned to outlive it.
    let memory = unsafe { Creation { host: host.pointer(), ..creation }.make(Entry::Plain) }?;
    Ok((memory, host))
}

/// With its row pitch.
fn padded_buffer(t: &Test<'_>, turn: usize, texels: &Texels) -> Result<(Mem, usize)> {
    let alignment =
        t.device.get::<cl_uint>(named!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT))?.max(1) as usize;
    let row = texels.format.bytes((texels.size[0].div_ceil(alignment) + turn % 2) * alignment);
    let layout = HostLayout::with_row_pitch(Kind::Image2d, texels.format, texels.size, row, 0);
    let bytes = layout.spread(&texels.bytes);
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), bytes.len())?;
    t.queue.write(&buffer, 0, &bytes)?;
    t.queue.finish()?;
    Ok((buffer, row))
}
