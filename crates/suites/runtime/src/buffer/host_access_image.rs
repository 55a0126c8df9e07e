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

/// Four unsigned 32-bit channels.
const PIXEL_BYTES: usize = 16;

#[derive(Clone, Copy)]
struct Extent {
    name: &'static str,
    image_type: Named<cl_mem_object_type>,
    /// As a region, in which layers are the last dimension that is used.
    size: [usize; 3],
}

const EXTENTS: [Extent; 5] = [
    Extent { name: "1d", image_type: named!(CL_MEM_OBJECT_IMAGE1D), size: [23, 1, 1] },
    Extent { name: "2d", image_type: named!(CL_MEM_OBJECT_IMAGE2D), size: [23, 7, 1] },
    Extent { name: "3d", image_type: named!(CL_MEM_OBJECT_IMAGE3D), size: [11, 5, 3] },
    Extent { name: "1d_array", image_type: named!(CL_MEM_OBJECT_IMAGE1D_ARRAY), size: [23, 5, 1] },
    Extent { name: "2d_array", image_type: named!(CL_MEM_OBJECT_IMAGE2D_ARRAY), size: [11, 5, 3] },
];

impl Extent {
    fn rows(self) -> Rows {
        Rows { pixel_bytes: PIXEL_BYTES, size: self.size }
    }

    /// `pixels` is for the flags that need a host pointer, which is returned too and never freed.
    fn image(
        self,
        t: &Test<'_>,
        flags: cl_mem_flags,
        pixels: Option<&[u8]>,
    ) -> Result<(Mem, Pointer)> {
        let [_, height, depth] = self.size;
        let layers =
            if self.image_type.value == CL_MEM_OBJECT_IMAGE1D_ARRAY { height } else { depth };
        let format = FormatArg::new(named!(CL_RGBA), named!(CL_UNSIGNED_INT32));
        let mut descriptor = DescriptorArg::new(self.image_type.value, self.size, None);
        descriptor.fields.image_array_size = layers;
        let host_ptr =
            pixels.map_or(Pointer::null(), |it| Box::leak(Box::new(Host::of(it))).pointer());
        let flags = memory_flags(CL_MEM_READ_WRITE | flags);
        // SAFETY: both structures outlive the call, and the block holds the pixels.
        let image = unsafe {
            create!(clCreateImage(t.context, flags, &format, &descriptor, host_ptr.clone()))
        }?;
        Ok((image, host_ptr))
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
    host_ptr: Option<Pointer>,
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
                        let model = random_bytes(t, 0, extent.rows().bytes());
                        let (object, host_ptr) =
                            extent.image(t, kind.flags | flag, Some(&model))?;
                        let host_ptr = (kind.flags == CL_MEM_USE_HOST_PTR).then_some(host_ptr);
                        Image { t, object, extent, flag, blocking, host_ptr, model }
                            .commands(aspect)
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
        let colour = [0x0102_0304, 0x8899_AABB, 7, u32::MAX];
        self.t.queue.fill_image(&self.object, colour, self.extent.size)?;
        self.model = bytemuck::bytes_of(&colour).repeat(self.model.len() / PIXEL_BYTES);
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

    /// A read, a write or a map of all of it.
    fn command(&self, kind: Kind, ptr: Pointer) -> cl::Result<Command> {
        let (site, image) = (Site::of(self.t)?, Operand::new(handle(&self.object)));
        let mut command = Command::new(kind, &site, image.clone(), image, self.extent.size);
        (command.other().memory, command.blocking) = (ptr, self.blocking);
        Ok(command)
    }

    /// Says whether the flag allows it.
    fn transfer(&self, kind: Kind, host: &Memory) -> Result<bool> {
        let command = self.command(kind, host.pointer())?;
        // SAFETY: the host memory holds the pixels, and is freed only once checked.
        let enqueue = || unsafe { command.enqueue() };
        let is_allowed =
            if kind.is_read() { host_may_read(self.flag) } else { host_may_write(self.flag) };
        if is_allowed {
            let Enqueued { event, .. } = enqueue()?;
            if kind.is_write() || !self.blocking {
                event.wait()?;
            }
        } else {
            expect_forbidden(self.t, kind.function(), (self.flag, 0), enqueue)?;
        }
        Ok(is_allowed)
    }

    fn transfers(&mut self) -> Result {
        let (t, fresh) = (self.t, random_bytes(self.t, 2, self.model.len()));
        let mut host = Memory::new(t, &Site::of(t)?, Storage::Host, &fresh)?;
        if self.transfer(Kind::ReadImage, &host)? {
            host.bytes_mut().copy_from_slice(&self.model);
        }
        host.expect(t, "host memory after clEnqueueReadImage")?;
        host.rewrite(&t.queue, &fresh)?;
        if self.transfer(Kind::WriteImage, &host)? {
            self.model = fresh;
        }
        self.expect("the image after a read and a write")
    }

    fn map(&mut self, flags: Named<cl_map_flags>, is_allowed: bool) -> Result {
        let (t, Extent { image_type, size, .. }) = (self.t, self.extent);
        let (mut map, pitches) =
            (self.command(Kind::MapImage, Pointer::null())?, Host::of(&[0usize; 2]));
        (map.image_row_pitch, map.image_slice_pitch) = (pitches.address(0), pitches.address(1));
        map.flags = flags.value;
        // SAFETY: each pitch has its room.
        let enqueue = || unsafe { map.enqueue() };
        let what = format!("the image mapped with {}", flags.name);
        if !is_allowed {
            expect_forbidden(t, what, (self.flag, flags.value), enqueue)?;
            return self.expect("the image after a refused map");
        }
        let Enqueued { event, mapped } = enqueue()?;
        let mapped = mapped.expect("it is a map");
        event.wait()?;

        let (row, slice) = (pitches.values()[0], pitches.values()[1]);
        let row = if image_type.value == CL_MEM_OBJECT_IMAGE1D_ARRAY { slice } else { row };
        let region = [size[0] * PIXEL_BYTES, size[1], size[2]];
        let mut rows =
            Layout::new([0; 3], row, slice).rows(region).zip(self.model.chunks_mut(region[0]));
        let address = self
            .host_ptr
            .iter()
            .try_for_each(|it| expect_mapped_at(t, mapped.address(), it.clone()));
        let judged: Result = rows.try_for_each(|(bytes, model)| {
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
        let (copy, _) = extent.image(t, 0, None)?;
        t.queue.copy_image((&self.object, [0; 3]), (&copy, [0; 3]), extent.size, &[])?;
        // SAFETY: these are the image's rows.
        t.expect_equal(what, &unsafe { t.queue.read_image(&copy, extent.rows()) }?, &self.model)
    }
}
