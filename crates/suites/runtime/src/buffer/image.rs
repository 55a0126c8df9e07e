//! Images as mere memory objects: one format that every device has, and whole rows.

use harness::cl::arg::Named;
use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, Host, Mem, Queue, create, enqueue, named};

use super::raw::{self, Handle};

/// Four unsigned 32-bit channels.
pub const PIXEL_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Extent {
    pub kind: Named<cl_mem_object_type>,
    /// As a region, in which layers are the last dimension that is used.
    pub size: [usize; 3],
}

impl Extent {
    pub const fn flat(width: usize, height: usize) -> Extent {
        Extent { kind: named!(CL_MEM_OBJECT_IMAGE2D), size: [width, height, 1] }
    }

    pub fn bytes(self) -> usize {
        self.size.iter().product::<usize>() * PIXEL_BYTES
    }

    pub fn image(self, context: &Context, flags: cl_mem_flags) -> cl::Result<Mem> {
        // SAFETY: there is no host pointer.
        unsafe { self.image_on(context, flags, raw::null()) }
    }

    /// # Safety
    /// `host` must be null, or hold the pixels for as long as `flags` asks.
    pub unsafe fn image_on(
        self,
        context: &Context,
        flags: cl_mem_flags,
        host: Handle,
    ) -> cl::Result<Mem> {
        let ([width, height, depth], kind) = (self.size, self.kind.name);
        let layers = if self.kind.value == CL_MEM_OBJECT_IMAGE1D_ARRAY { height } else { depth };
        let format = cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: CL_UNSIGNED_INT32,
        };
        let description = cl_image_desc {
            image_type: self.kind.value,
            image_width: width,
            image_height: height,
            image_depth: depth,
            image_array_size: layers,
            // SAFETY: the other fields are numbers and a pointer, for which zero means none.
            ..unsafe { std::mem::zeroed() }
        };
        let format =
            Spelled(&raw const format, "&(cl_image_format){CL_RGBA, CL_UNSIGNED_INT32}".into());
        let spelling = format!("&(cl_image_desc){{{kind}, {width}, {height}, {depth}, {layers}}}");
        let description = Spelled(&raw const description, spelling);
        // SAFETY: both structures outlive the call; the rest is passed on to the caller.
        unsafe {
            create!(clCreateImage(context, raw::memory_flags(flags), format, description, host))
        }
    }
}

/// The rows of an image of [`PIXEL_BYTES`] from `first_row` on, as the host moves them.
#[derive(Clone, Copy)]
pub struct Band<'a> {
    pub queue: &'a Queue,
    pub image: &'a Mem,
    pub first_row: usize,
    pub size: [usize; 3],
    pub is_blocking: bool,
}

impl<'a> Band<'a> {
    pub fn whole(queue: &'a Queue, image: &'a Mem, extent: Extent) -> Self {
        Band { queue, image, first_row: 0, size: extent.size, is_blocking: true }
    }

    fn bytes(self) -> usize {
        self.size.iter().product::<usize>() * PIXEL_BYTES
    }

    /// Returns once the pixels are there.
    pub fn read(self, host: &mut Host<u8>) -> cl::Result<()> {
        assert!(host.values().len() >= self.bytes());
        let Band { queue, image, size, .. } = self;
        let (block, origin) = (raw::boolean(self.is_blocking), &[0, self.first_row, 0][..]);
        let to = host.pointer();
        // SAFETY: the block holds the band, and is borrowed until the command is done.
        let event = unsafe {
            enqueue!(clEnqueueReadImage(queue, image, block, origin, &size[..], 0, 0, to), &[])
        }?;
        if self.is_blocking { Ok(()) } else { event.wait() }
    }

    /// # Safety
    /// Unless it blocks, `host` must stay as it is until the command is done.
    pub unsafe fn write(self, host: &Host<u8>) -> cl::Result<Event> {
        assert!(host.values().len() >= self.bytes());
        let Band { queue, image, size, .. } = self;
        let (block, origin) = (raw::boolean(self.is_blocking), &[0, self.first_row, 0][..]);
        let from = host.const_pointer();
        // SAFETY: the block holds the band; the rest is passed on to the caller.
        unsafe {
            enqueue!(clEnqueueWriteImage(queue, image, block, origin, &size[..], 0, 0, from), &[])
        }
    }

    /// Returns once the command is done.
    pub fn write_and_wait(self, host: &Host<u8>) -> cl::Result<()> {
        // SAFETY: the block is borrowed until the command is done.
        unsafe { self.write(host) }?.wait()
    }
}
