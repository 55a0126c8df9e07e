//! Host-access flags and host pointers of images.

use fixtures::Site;
use fixtures::arguments::{handle, memory_flags};
use fixtures::command::{Command, Enqueued, Kind, Layout, Operand};
use fixtures::memory::{Memory, Storage, host_may_read, host_may_write, random_bytes};
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, DescriptorArg, FormatArg, Host, Mem, Rows, create, named};
use harness::{Case, Requirement, Result, Test};

use super::host_access::{Aspect, RESTRICTIONS, expect_forbidden};
use super::kinds::{COPY_HOST_PTR, USE_HOST_PTR, blocking_name};
use super::map::expect_mapped_at;

#[derive(Clone, Copy)]
struct Extent {
    name: &'static str,
    image_type: Named<cl_mem_object_type>,
    /// As a region, in which layers are the last dimension that is used.
    size: [usize; 3],
    /// Of four channels.
    data_type: Named<cl_channel_type>,
    /// Reads, writes and maps leave out this many pixels on each side of a row.
    margin: usize,
}

const fn extent(
    name: &'static str,
    image_type: Named<cl_mem_object_type>,
    size: [usize; 3],
) -> Extent {
    Extent { name, image_type, size, data_type: named!(CL_UNSIGNED_INT32), margin: 0 }
}

const EXTENTS: [Extent; 5] = [
    extent("1d", named!(CL_MEM_OBJECT_IMAGE1D), [23, 1, 1]),
    extent("2d", named!(CL_MEM_OBJECT_IMAGE2D), [23, 7, 1]),
    extent("3d", named!(CL_MEM_OBJECT_IMAGE3D), [11, 5, 3]),
    extent("1d_array", named!(CL_MEM_OBJECT_IMAGE1D_ARRAY), [23, 5, 1]),
    extent("2d_array", named!(CL_MEM_OBJECT_IMAGE2D_ARRAY), [11, 5, 3]),
];

impl Extent {
    /// Itself, and for some types larger images of small pixels.
    fn forms(self) -> Vec<Extent> {
        let bytes = |size| Extent { size, data_type: named!(CL_UNSIGNED_INT8), margin: 9, ..self };
        let pages = Extent { size: [512, 128, 1], data_type: named!(CL_UNORM_INT8), ..self };
        match self.image_type.value {
            CL_MEM_OBJECT_IMAGE1D => vec![self, bytes([210, 1, 1])],
            CL_MEM_OBJECT_IMAGE2D => vec![self, bytes([210, 70, 1]), pages],
            CL_MEM_OBJECT_IMAGE3D => vec![self, bytes([210, 70, 3])],
            _ => vec![self],
        }
    }

    fn rows(self) -> Rows {
        let pixel_bytes = if self.data_type.value == CL_UNSIGNED_INT32 { 16 } else { 4 };
        Rows { pixel_bytes, size: self.size }
    }

    /// As a fill takes it, and as a pixel holds it.
    fn colour(self) -> ([u32; 4], Vec<u8>) {
        let words = [0x0102_0304, 0x8899_AABB, 7, u32::MAX];
        match self.data_type.value {
            CL_UNSIGNED_INT32 => (words, bytemuck::bytes_of(&words).into()),
            CL_UNSIGNED_INT8 => ([1, 0x88, 7, 255], vec![1, 0x88, 7, 255]),
            _ => ([1.0, 0.0, 0.0, 1.0].map(f32::to_bits), vec![255, 0, 0, 255]),
        }
    }

    /// `pixels` is for the flags that need a host pointer, which is returned too and never freed.
    fn image(
        self,
        t: &Test<'_>,
        flags: cl_mem_flags,
        pixels: Option<&[u8]>,
    ) -> Result<(Mem, Option<&'static Host<u8>>)> {
        let [_, height, depth] = self.size;
        let layers =
            if self.image_type.value == CL_MEM_OBJECT_IMAGE1D_ARRAY { height } else { depth };
        let format = FormatArg::new(named!(CL_RGBA), self.data_type);
        let mut descriptor = DescriptorArg::new(self.image_type.value, self.size, None);
        descriptor.fields.image_array_size = layers;
        let block = pixels.map(|it| &*Box::leak(Box::new(Host::of(it))));
        let host_ptr = block.map_or(Pointer::null(), |it| it.address(0));
        let flags = memory_flags(CL_MEM_READ_WRITE | flags);
        // SAFETY: both structures outlive the call, and the block holds the pixels.
        let image =
            unsafe { create!(clCreateImage(t.context, flags, &format, &descriptor, host_ptr)) }?;
        Ok((image, block))
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let unrestricted = ("unrestricted", Named { value: 0, name: "no host-access flag" });
    for &(restriction, flag) in RESTRICTIONS[..3].iter().chain(&[unrestricted]) {
        let test = match flag.value {
            0 => "test_basic:hostptr".into(),
            _ => format!("test_mem_host_flags:mem_host_{restriction}_image"),
        };
        for aspect in Aspect::under(flag.value) {
            let body = move |t: &Test<'_>| access(t, flag.value, aspect);
            let case = aspect.case(&format!("{restriction}.image"), "images with", flag, body);
            let case = case.family("buffer.host_access.image").requires([Requirement::Images]);
            cases.push(case.khronos(&test));
        }
    }
    cases
}

struct Image<'a> {
    t: &'a Test<'a>,
    object: Mem,
    extent: Extent,
    flag: cl_mem_flags,
    blocking: bool,
    /// With `CL_MEM_USE_HOST_PTR`.
    host_ptr: Option<&'static Host<u8>>,
    model: Vec<u8>,
}

fn access(t: &Test<'_>, flag: cl_mem_flags, aspect: Aspect) -> Result {
    for extent in EXTENTS {
        // Only an embedded device may lack a type of image.
        let flags = named!(CL_MEM_READ_WRITE);
        if t.is_embedded()? && t.context.image_formats(flags, extent.image_type)?.is_empty() {
            continue;
        }
        for kind in [COPY_HOST_PTR, USE_HOST_PTR] {
            for blocking in [true, false] {
                t.variant(
                    format!("{}-{}-{}", extent.name, kind.name, blocking_name(blocking)),
                    || {
                        extent.forms().into_iter().try_for_each(|extent| {
                            let model = random_bytes(t, 0, extent.rows().bytes());
                            let (object, host_ptr) =
                                extent.image(t, kind.flags | flag, Some(&model))?;
                            let host_ptr = host_ptr.filter(|_| kind.flags == CL_MEM_USE_HOST_PTR);
                            Image { t, object, extent, flag, blocking, host_ptr, model }
                                .commands(aspect)
                        })
                    },
                )?;
            }
        }
    }
    Ok(())
}

impl Image<'_> {
    fn commands(&mut self, aspect: Aspect) -> Result {
        match aspect {
            Aspect::Transfers => self.transfers(),
            Aspect::Copies => self
                .expect("a new image")
                .and_then(|()| self.fill())
                .and_then(|()| self.overwrite()),
            Aspect::AllowedMaps | Aspect::ForbiddenMaps => {
                // A mapping must show more than what the host pointer first held.
                self.overwrite()?;
                let is_allowed = aspect == Aspect::AllowedMaps;
                aspect.maps(self.flag).try_for_each(|flags| self.map(flags, is_allowed))
            }
        }
    }

    fn fill(&mut self) -> Result {
        let (colour, pixel) = self.extent.colour();
        self.t.queue.fill_image(&self.object, colour, self.extent.size)?;
        self.model = pixel.repeat(self.model.len() / pixel.len());
        self.expect("a filled image")
    }

    fn overwrite(&mut self) -> Result {
        let (t, extent) = (self.t, self.extent);
        let (src, _) = extent.image(t, 0, None)?;
        self.model = random_bytes(t, 1, self.model.len());
        // SAFETY: these are the image's rows.
        unsafe { t.queue.write_image(&src, extent.rows(), &Host::of(&self.model)) }?;
        t.queue.copy_image((&src, [0; 3]), (&self.object, [0; 3]), extent.size, &[])?;
        self.expect("an image that was copied to")
    }

    /// A read, a write or a map of all of it but the margins.
    fn command(&self, kind: Kind, ptr: Pointer) -> cl::Result<Command> {
        let Extent { size: [width, height, depth], margin, .. } = self.extent;
        let image =
            Operand { image: Some(self.extent.rows()), ..Operand::new(handle(&self.object)) };
        let region = [width - 2 * margin, height, depth];
        let mut command = Command::new(kind, &Site::of(self.t)?, image.clone(), image, region);
        command.object().place(Layout::at(margin));
        *command.other() = Operand::new(ptr);
        Ok(Command { blocking: self.blocking, ..command })
    }

    /// Makes a read or a write, and does the same to the models if the flag allows it.
    fn transfer(&mut self, kind: Kind, host: &mut Memory) -> Result {
        let command = self.command(kind, host.pointer())?;
        // SAFETY: the host memory holds the pixels, and is freed only once checked.
        let enqueue = || unsafe { command.enqueue() };
        let is_allowed =
            if kind.is_read() { host_may_read(self.flag) } else { host_may_write(self.flag) };
        if !is_allowed {
            return expect_forbidden(self.t, kind.function(), (self.flag, 0), enqueue);
        }
        let Enqueued { event, .. } = enqueue()?;
        if kind.is_write() || !self.blocking {
            event.wait()?;
        }
        match kind.is_read() {
            true => command.apply(&self.model, host.bytes_mut()),
            false => command.apply(host.bytes(), &mut self.model),
        }
        Ok(())
    }

    fn transfers(&mut self) -> Result {
        let (t, fresh) = (self.t, random_bytes(self.t, 2, self.model.len()));
        let mut host = Memory::new(t, &Site::of(t)?, Storage::Host, &fresh)?;
        self.transfer(Kind::ReadImage, &mut host)?;
        host.expect(t, "host memory after clEnqueueReadImage")?;
        host.rewrite(&t.queue, &fresh)?;
        self.transfer(Kind::WriteImage, &mut host)?;
        self.expect("the image after a read and a write")?;
        match (self.host_ptr, self.flag, self.extent.image_type.value, self.extent.margin) {
            (Some(host_ptr), 0, CL_MEM_OBJECT_IMAGE2D, 0) => self.read_into_own(host_ptr),
            _ => Ok(()),
        }
    }

    fn read_into_own(&mut self, host_ptr: &Host<u8>) -> Result {
        self.overwrite()?;
        let mut read = self.command(Kind::ReadImage, host_ptr.address(0))?;
        read.dst.row_pitch = self.extent.rows().row_bytes();
        // SAFETY: the block holds the pixels, and is never freed.
        unsafe { read.enqueue() }?.event.wait()?;
        self.t.expect_equal("a host pointer that its image was read into", host_ptr, &self.model)
    }

    fn map(&mut self, flags: Named<cl_map_flags>, is_allowed: bool) -> Result {
        let (t, image_type) = (self.t, self.extent.image_type.value);
        let (mut map, pitches) =
            (self.command(Kind::MapImage, Pointer::null())?, Host::of(&[0usize; 2]));
        (map.image_row_pitch, map.image_slice_pitch) = (pitches.address(0), pitches.address(1));
        if image_type == CL_MEM_OBJECT_IMAGE2D && self.extent.data_type.value == CL_UNORM_INT8 {
            map.image_slice_pitch = Pointer::null();
        }
        map.flags = flags.value;
        // SAFETY: each pitch has its room.
        let enqueue = || unsafe { map.enqueue() };
        let what = format!("the image mapped with {}", flags.name);
        if !is_allowed {
            expect_forbidden(t, &what, (self.flag, map.flags), enqueue)?;
            return self.expect("the image after a refused map");
        }
        let Enqueued { event, mapped } = enqueue()?;
        let mapped = mapped.expect("it is a map");
        event.wait()?;

        let (row, slice) = (pitches.values()[0], pitches.values()[1]);
        let row = if image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY { slice } else { row };
        let first = map.rows_of(&map.src).next().expect("a region has a row");
        let region = [first.len(), map.region[1], map.region[2]];
        let mut rows = Layout::new([0; 3], row, slice).rows(region).zip(map.rows_of(&map.src));
        let address = self
            .host_ptr
            .iter()
            .try_for_each(|it| expect_mapped_at(t, mapped.address(), it.address(first.start)));
        let judged: Result = rows.try_for_each(|(bytes, in_model)| {
            let model = &mut self.model[in_model];
            if flags.value != CL_MAP_WRITE_INVALIDATE_REGION {
                // SAFETY: the row is mapped.
                t.expect_equal(&what, unsafe { mapped.view(bytes.clone()) }, model)?;
            }
            if flags.value != CL_MAP_READ {
                model.iter_mut().for_each(|byte| *byte = !*byte);
                // SAFETY: the row is mapped for writing.
                unsafe { mapped.write(bytes.start, model) };
            }
            Ok(())
        });
        // SAFETY: the mapped region is not used again.
        unsafe { map.unmap(&mapped).enqueue() }?;
        // No guard shows what else a wrong mapping has overwritten.
        t.go_on(address.inspect_err(|_| t.taint()))?;
        judged.inspect_err(|_| t.taint())?;
        self.expect("the image after unmapping")
    }

    /// Reads a copy, since no flag forbids copying.
    fn expect(&self, what: &str) -> Result {
        let Image { t, extent, .. } = *self;
        let what = format_args!("{what} ({})", extent.data_type.name);
        let (copy, _) = extent.image(t, 0, None)?;
        t.queue.copy_image((&self.object, [0; 3]), (&copy, [0; 3]), extent.size, &[])?;
        // SAFETY: these are the image's rows.
        t.expect_equal(what, &unsafe { t.queue.read_image(&copy, extent.rows()) }?, &self.model)
    }
}
