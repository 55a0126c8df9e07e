//! Images: making them, asking about them, and their commands. Host pixels have no padding.

use std::ffi::c_void;

use crate::arg::{Arg, Bytes, Named, Null, Spelled};
use crate::sys::*;
use crate::{
    Context, Created, DescriptorArg, Event, FormatArg, Host, Info, Made, Mem, Pitched, Queue,
    Result, Rows, call, create, enqueue, named,
};

const ORIGIN: &[usize] = &[0; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageFormat {
    pub order: Named<cl_channel_order>,
    pub data_type: Named<cl_channel_type>,
}

impl ImageFormat {
    /// The fields of its `cl_image_format`.
    pub fn values(self) -> [cl_uint; 2] {
        [self.order.value, self.data_type.value]
    }
}

/// The image queries of a memory object.
pub struct ImageInfo<'a>(pub &'a Mem);

impl Info for ImageInfo<'_> {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> Result<()> {
        // SAFETY: the object is alive; the rest is passed on to the caller.
        unsafe { call!(clGetImageInfo(self.0, query, size, value, size_ret)) }
    }
}

impl Context {
    /// An image that is no array, without a host pointer.
    pub fn image(
        &self,
        flags: Named<cl_mem_flags>,
        kind: Named<cl_mem_object_type>,
        format: ImageFormat,
        size: [usize; 3],
    ) -> Result<Mem> {
        let format = FormatArg::new(format.order, format.data_type);
        let descriptor = DescriptorArg::new(kind.value, size, None);
        // SAFETY: both structures outlive the call.
        unsafe { create!(clCreateImage(self, flags, &format, &descriptor, Null)) }
    }

    /// The [`values`](ImageFormat::values) of every supported format.
    pub fn image_formats(
        &self,
        flags: Named<cl_mem_flags>,
        kind: Named<cl_mem_object_type>,
    ) -> Result<Vec<[cl_uint; 2]>> {
        let mut counted: Host<cl_uint> = Host::of(&[0]);
        // SAFETY: only the count is asked for.
        unsafe {
            call!(clGetSupportedImageFormats(self, flags, kind, 0, Null, counted.pointer()))
        }?;
        let count = crate::plausible::count("clGetSupportedImageFormats", &counted)?;
        let mut formats = Host::new(count as usize);
        if count > 0 {
            let room = formats.pointer();
            // SAFETY: there is room for `count` formats.
            unsafe { call!(clGetSupportedImageFormats(self, flags, kind, count, room, Null)) }?;
        }
        Ok(formats.values().to_vec())
    }
}

/// What `clEnqueueMapImage` returns.
struct MappedImage(Made);

impl Created for MappedImage {
    const C_TYPE: &str = "void *";
    const STEM: &str = "mapped";

    unsafe fn adopt(made: Made) -> Self {
        MappedImage(made)
    }
}

impl Queue {
    /// Blocks.
    ///
    /// # Safety
    /// The image's pixels must have the size that `rows` gives.
    pub unsafe fn read_image(&self, from: &Mem, rows: Rows) -> Result<Host<u8>> {
        let mut host = Host::new(rows.bytes());
        let (blocking, size, to) = (named!(CL_TRUE), &rows.size[..], host.pointer());
        // SAFETY: the block holds these rows, and the read blocks.
        unsafe {
            call!(clEnqueueReadImage(self, from, blocking, ORIGIN, size, 0, 0, to, 0, Null, Null))
        }?;
        Ok(host)
    }

    /// Blocks.
    ///
    /// # Safety
    /// As for [`read_image`](Self::read_image).
    pub unsafe fn write_image(&self, to: &Mem, rows: Rows, pixels: &Host<u8>) -> Result<()> {
        assert_eq!(pixels.values().len(), rows.bytes());
        let (blocking, size, from) = (named!(CL_TRUE), &rows.size[..], pixels.const_pointer());
        // SAFETY: the block holds these rows, and the write blocks.
        unsafe {
            call!(clEnqueueWriteImage(self, to, blocking, ORIGIN, size, 0, 0, from, 0, Null, Null))
        }
    }

    /// Each image comes with its origin.
    pub fn copy_image(
        &self,
        from: (&Mem, [usize; 3]),
        to: (&Mem, [usize; 3]),
        size: [usize; 3],
        after: &[&Event],
    ) -> Result<Event> {
        let (from_origin, to_origin, size) = (&from.1[..], &to.1[..], &size[..]);
        // SAFETY: each array has three entries.
        unsafe {
            enqueue!(clEnqueueCopyImage(self, from.0, to.0, from_origin, to_origin, size), after)
        }
    }

    pub fn copy_image_to_buffer(&self, from: &Mem, to: &Mem, size: [usize; 3]) -> Result<Event> {
        // SAFETY: each array has three entries.
        unsafe { enqueue!(clEnqueueCopyImageToBuffer(self, from, to, ORIGIN, &size[..], 0), &[]) }
    }

    pub fn copy_buffer_to_image(&self, from: &Mem, to: &Mem, size: [usize; 3]) -> Result<Event> {
        // SAFETY: each array has three entries.
        unsafe { enqueue!(clEnqueueCopyBufferToImage(self, from, to, 0, ORIGIN, &size[..]), &[]) }
    }

    /// `colour` holds the bits of four floats or integers.
    pub fn fill_image(&self, to: &Mem, colour: [u32; 4], size: [usize; 3]) -> Result<Event> {
        let colour = Bytes(bytemuck::bytes_of(&colour));
        // SAFETY: the driver copies the colour before it returns.
        unsafe { enqueue!(clEnqueueFillImage(self, to, colour, ORIGIN, &size[..]), &[]) }
    }

    /// Maps an image, copies its pixels out, and enqueues the unmapping.
    ///
    /// # Safety
    /// As for [`read_image`](Self::read_image).
    pub unsafe fn read_mapped_image(
        &self,
        from: &Mem,
        kind: Named<cl_mem_object_type>,
        rows: Rows,
    ) -> Result<Host<u8>> {
        let mut host = None;
        self.with_mapped((from, kind), named!(CL_MAP_READ), rows, |mapped, spelled| {
            // SAFETY: these rows are mapped for reading.
            host = Some(unsafe { rows.load(mapped, spelled) });
        })?;
        Ok(host.expect("the image was mapped"))
    }

    /// Maps an image, copies pixels into it, and enqueues the unmapping.
    ///
    /// # Safety
    /// As for [`read_image`](Self::read_image).
    pub unsafe fn write_mapped_image(
        &self,
        to: &Mem,
        kind: Named<cl_mem_object_type>,
        rows: Rows,
        pixels: &Host<u8>,
    ) -> Result<()> {
        self.with_mapped((to, kind), named!(CL_MAP_READ | CL_MAP_WRITE), rows, |mapped, spelled| {
            // SAFETY: these rows are mapped for writing.
            unsafe { rows.store(pixels, mapped, spelled) };
        })
    }

    /// `act` gets the mapped rows, and the same as three arguments of `copy_rows`.
    fn with_mapped(
        &self,
        (image, kind): (&Mem, Named<cl_mem_object_type>),
        flags: Named<cl_map_flags>,
        rows: Rows,
        act: impl FnOnce(Pitched, &str),
    ) -> Result<()> {
        let (mut row, mut slice) = (Host::of(&[0usize]), Host::of(&[0usize]));
        // SAFETY: each array has three entries, and each pitch has a block.
        let MappedImage(Made { raw, variable }) = unsafe {
            create!(clEnqueueMapImage(
                self,
                image,
                named!(CL_TRUE),
                flags,
                ORIGIN,
                &rows.size[..],
                row.pointer(),
                slice.pointer(),
                0,
                Null,
                Null
            ))
        }?;
        // The rows of a 1D array are its layers.
        let row = if kind.value == CL_MEM_OBJECT_IMAGE1D_ARRAY { &slice } else { &row };
        let (row_place, slice_place) = (row.view().place(), slice.view().place());
        act(
            Pitched { start: raw.cast(), row: row.values()[0], slice: slice.values()[0] },
            &format!("{variable}, *(size_t *)({row_place}), *(size_t *)({slice_place})"),
        );
        let pointer = Spelled(raw, variable.to_string());
        // SAFETY: the region was mapped from this image, and is not used again.
        unsafe { call!(clEnqueueUnmapMemObject(self, image, pointer, 0, Null, Null)) }
    }
}
