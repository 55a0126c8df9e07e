//! Makes the object behind an argument, and gives it to a kernel.

use harness::cl::arg::{Bytes, Named};
use harness::cl::sys::*;
use harness::cl::{Host, ImageInfo, Info, Kernel, Mem, Rows, Sampler, call, create, named, trace};
use harness::oracle::Allowed;
use harness::{Requirement, Result, Stop, Test};

use crate::argument::{Holder, Input, Layout, Values};
use crate::guarded::Guarded;
use crate::image::{Image, Sampling};
use crate::judge::Expectation;

pub enum Bound {
    Nothing,
    Buffer(Guarded),
    Image(Mem, Rows),
    /// A kernel does not retain its arguments.
    Sampler {
        _kept: Sampler,
    },
}

fn skip_unless(is_there: bool, what: impl std::fmt::Display) -> Result {
    if is_there { Ok(()) } else { Err(Stop::Skip(format!("the device lacks {what}"))) }
}

impl Bound {
    pub fn new(
        t: &Test<'_>,
        kernel: &Kernel,
        index: cl_uint,
        input: Option<&Input>,
        expectation: Option<&Expectation<'_>>,
    ) -> Result<Bound> {
        let mut rng = t.rng(index.into());
        let (holder, layout, bytes) = match (input, expectation) {
            (Some(Input::Sampler(sampling)), _) => {
                let sampler = sampler(t, *sampling)?;
                kernel.set_sampler(index, &sampler)?;
                return Ok(Bound::Sampler { _kept: sampler });
            }
            (Some(Input::Data(data)), _) => {
                let bytes = match &data.values {
                    Values::Null => return set_null(kernel, index, data.holder, data.layout),
                    Values::Pattern(pattern) => data.layout.fill(pattern),
                    Values::Random => {
                        let mut bytes = vec![0; data.layout.bytes()];
                        rng.fill(&mut bytes);
                        bytes
                    }
                };
                (data.holder, data.layout, bytes)
            }
            (None, Some(expectation)) => {
                (expectation.output.holder, expectation.output.layout, expectation.poison())
            }
            (None, None) => unreachable!("an argument is an input or an output"),
        };
        match holder {
            Holder::Value => {
                // SAFETY: the size is that of the bytes.
                unsafe { call!(clSetKernelArg(kernel, index, bytes.len(), Bytes(&bytes))) }?;
                Ok(Bound::Nothing)
            }
            Holder::Buffer => {
                let buffer = Guarded::new(t, &bytes, rng)?;
                kernel.set_memory(index, &buffer.memory)?;
                Ok(Bound::Buffer(buffer))
            }
            Holder::Image(image) => {
                let flags = if input.is_some() {
                    named!(CL_MEM_READ_ONLY)
                } else {
                    named!(CL_MEM_WRITE_ONLY)
                };
                let rows = Rows {
                    pixel_bytes: layout.element_bytes(),
                    size: [image.width, image.height, 1],
                };
                let memory = new_image(t, image, flags, rows)?;
                // SAFETY: `new_image` checked the size of a pixel.
                unsafe { t.queue.write_image(&memory, rows, &Host::of(&bytes)) }?;
                kernel.set_memory(index, &memory)?;
                Ok(Bound::Image(memory, rows))
            }
        }
    }

    pub fn read(&self, t: &Test<'_>) -> Result<Host<u8>> {
        let host = match self {
            Bound::Buffer(buffer) => buffer.read(t)?,
            // SAFETY: `new_image` checked the size of a pixel.
            Bound::Image(memory, rows) => unsafe { t.queue.read_image(memory, *rows) }?,
            Bound::Nothing | Bound::Sampler { .. } => {
                unreachable!("an output is a buffer or an image")
            }
        };
        t.check_host_guards(&host).map(|()| host)
    }
}

/// A buffer that is `NULL` stands for a null pointer or for local memory, and files do not say
/// which. Only a local parameter takes a size other than that of a handle.
fn set_null(kernel: &Kernel, index: cl_uint, holder: Holder, layout: Layout) -> Result<Bound> {
    let (bytes, handle) = (layout.bytes(), size_of::<cl_mem>());
    let takes_whole_size = matches!(holder, Holder::Value)
        || (bytes > handle && trace::paused(|| kernel.set_local(index, bytes)).is_ok());
    kernel.set_local(index, if takes_whole_size { bytes } else { handle })?;
    Ok(Bound::Nothing)
}

fn sampler(t: &Test<'_>, sampling: Sampling) -> Result<Sampler> {
    skip_unless(t.has(Requirement::Images)?, "images")?;
    let Sampling { is_normalized, addressing, filter } = sampling;
    let normalized = if is_normalized { named!(CL_TRUE) } else { named!(CL_FALSE) };
    // SAFETY: only a handle and constants are passed.
    Ok(unsafe { create!(clCreateSampler(t.context, normalized, addressing, filter)) }?)
}

fn new_image(t: &Test<'_>, image: Image, flags: Named<cl_mem_flags>, rows: Rows) -> Result<Mem> {
    skip_unless(t.has(Requirement::Images)?, "images")?;
    let (Image { width, height, format }, kind) = (image, named!(CL_MEM_OBJECT_IMAGE2D));
    let is_listed =
        image.is_mandatory() || t.context.image_formats(flags, kind)?.contains(&format.values());
    skip_unless(
        is_listed,
        format_args!("images of {} and {}", format.order.name, format.data_type.name),
    )?;
    let fits = width <= t.device.positive(named!(CL_DEVICE_IMAGE2D_MAX_WIDTH))?
        && height <= t.device.positive(named!(CL_DEVICE_IMAGE2D_MAX_HEIGHT))?;
    skip_unless(fits, format_args!("images of {width} by {height} pixels"))?;
    let memory = t.context.image(flags, kind, format, [width, height, 0])?;
    let pixel_bytes = ImageInfo(&memory).info::<usize>(named!(CL_IMAGE_ELEMENT_SIZE))?;
    t.expect("the size of a pixel", &pixel_bytes, Allowed::exactly(rows.pixel_bytes))?;
    Ok(memory)
}
