//! Host-access flags and host pointers of images.

use harness::cl::arg::Null;
use harness::cl::arg::{Named, Out};
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Mem, call, create, named};
use harness::{Case, Requirement, Result, Test};

use super::host_access::{Aspect, RESTRICTIONS};
use super::image::{Band, Extent, PIXEL_BYTES};

use super::raw::{self, Handle, Mapped, expect_address};
use super::shape::pitched;
use super::tracked::{host_may_read, host_may_write};
use crate::random_bytes;

const EXTENTS: [(&str, Extent); 5] = [
    ("1d", Extent { kind: named!(CL_MEM_OBJECT_IMAGE1D), size: [23, 1, 1] }),
    ("2d", Extent::flat(23, 7)),
    ("3d", Extent { kind: named!(CL_MEM_OBJECT_IMAGE3D), size: [11, 5, 3] }),
    ("1d_array", Extent { kind: named!(CL_MEM_OBJECT_IMAGE1D_ARRAY), size: [23, 5, 1] }),
    ("2d_array", Extent { kind: named!(CL_MEM_OBJECT_IMAGE2D_ARRAY), size: [11, 5, 3] }),
];

const POINTERS: [(&str, cl_mem_flags); 2] =
    [("copy_host_ptr", CL_MEM_COPY_HOST_PTR), ("use_host_ptr", CL_MEM_USE_HOST_PTR)];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for &(restriction, flag) in RESTRICTIONS[..3].iter().chain(&[("unrestricted", 0)]) {
        let test = match flag {
            0 => "test_basic:hostptr".into(),
            _ => format!("test_mem_host_flags:mem_host_{restriction}_image"),
        };
        for (last, aspect) in Aspect::under(flag) {
            let name = format!("buffer.host_access.{restriction}.image.{last}");
            let case = Case::new(name, "API 5.3.1", move |t| access(t, flag, aspect))
                .family("buffer.host_access.image")
                .requires([Requirement::Images]);
            cases.push(case.khronos(&test));
        }
    }
    cases
}

struct Subject<'a> {
    t: &'a Test<'a>,
    image: Mem,
    extent: Extent,
    flag: cl_mem_flags,
    is_blocking: bool,
    lent: Option<Handle>,
    model: Vec<u8>,
}

fn access(t: &Test<'_>, flag: cl_mem_flags, aspect: Aspect) -> Result {
    for (kind, extent) in EXTENTS {
        // Only an embedded device may lack a kind.
        let flags = named!(CL_MEM_READ_WRITE);
        if t.is_embedded()? && t.context.image_formats(flags, extent.kind)?.is_empty() {
            continue;
        }
        for (pointer_name, pointer) in POINTERS {
            for is_blocking in [true, false] {
                t.variant(format!("{kind}-{pointer_name}-{}", raw::mode(is_blocking)), || {
                    let model = random_bytes(t, 0, extent.bytes());
                    let host: Handle = Box::leak(Box::new(Host::of(&model))).pointer();
                    let flags = CL_MEM_READ_WRITE | pointer | flag;
                    // SAFETY: the block holds the pixels, and is never freed.
                    let image = unsafe { extent.image_on(t.context, flags, host.clone()) }?;
                    let lent = (pointer == CL_MEM_USE_HOST_PTR).then_some(host);
                    Subject { t, image, extent, flag, is_blocking, lent, model }.commands(aspect)
                })?;
            }
        }
    }
    Ok(())
}

impl Subject<'_> {
    fn commands(&mut self, aspect: Aspect) -> Result {
        match aspect {
            Aspect::Transfers => self.transfers(),
            Aspect::Copies => {
                self.check("a new image").and_then(|()| self.fill()).and_then(|()| self.overwrite())
            }
            Aspect::AllowedMaps | Aspect::ForbiddenMaps => {
                // A mapping must show more than what the host pointer first held.
                self.overwrite()?;
                let is_allowed = aspect == Aspect::AllowedMaps;
                aspect.maps(self.flag).try_for_each(|flags| self.map(flags, is_allowed))
            }
        }
    }

    fn fill(&mut self) -> Result {
        let (t, extent) = (self.t, self.extent);

        let colour = [0x0102_0304, 0x8899_AABB, 7, u32::MAX];
        t.queue.fill_image(&self.image, colour, extent.size)?;
        self.model = bytemuck::bytes_of(&colour).repeat(extent.bytes() / PIXEL_BYTES);
        self.check("a filled image")
    }

    fn overwrite(&mut self) -> Result {
        let (t, extent) = (self.t, self.extent);

        let source = extent.image(t.context, CL_MEM_READ_WRITE)?;
        self.model = random_bytes(t, 1, extent.bytes());
        Band::whole(&t.queue, &source, extent).write_and_wait(&Host::of(&self.model))?;
        t.queue.copy_image((&source, [0; 3]), (&self.image, [0; 3]), extent.size, &[])?;
        self.check("an image that was copied to")
    }

    fn transfers(&mut self) -> Result {
        let (t, len) = (self.t, self.extent.bytes());
        let band = Band::whole(&t.queue, &self.image, self.extent);
        let band = Band { is_blocking: self.is_blocking, ..band };
        let fresh = random_bytes(t, 2, len);
        let mut host = Host::of(&fresh);
        if host_may_read(self.flag) {
            band.read(&mut host)?;
            t.expect_equal("the pixels that were read", &host, &self.model)?;
        } else {
            t.expect_error("reading the image", &[CL_INVALID_OPERATION], || band.read(&mut host))?;
            t.expect_equal("host memory after a refused read", &host, &fresh)?;
        }
        t.check_host_guards(&host)?;
        host.write(0, &fresh);
        if host_may_write(self.flag) {
            band.write_and_wait(&host)?;
            self.model = fresh;
        } else {
            let write = || band.write_and_wait(&host);
            t.expect_error("writing the image", &[CL_INVALID_OPERATION], write)?;
        }
        self.check("the image after a read and a write")
    }

    fn map(&mut self, flags: Named<cl_map_flags>, is_allowed: bool) -> Result {
        let (t, Extent { kind, size }, image) = (self.t, self.extent, &self.image);
        let (mut row, mut slice) = (Host::of(&[0usize]), Host::of(&[0usize]));
        let (block, origin) = (raw::boolean(self.is_blocking), &[0; 3][..]);
        let (row_out, slice_out, event) = (row.pointer(), slice.pointer(), Out::<Event>::default());
        let map = || -> cl::Result<Mapped> {
            // SAFETY: each array has three entries, and each pitch has a block.
            unsafe {
                create!(clEnqueueMapImage(
                    &t.queue,
                    image,
                    block,
                    flags,
                    origin,
                    &size[..],
                    row_out,
                    slice_out,
                    0,
                    Null,
                    &event
                ))
            }
        };
        let what = format!("the image mapped with {}", flags.name);
        if !is_allowed {
            t.expect_error(what, &[CL_INVALID_OPERATION], map)?;
            return self.check("the image after a refused map");
        }
        let mapped = map()?;
        event.take("clEnqueueMapImage")?.wait()?;

        let (row, slice) = (row.values()[0], slice.values()[0]);
        let row = if kind.value == CL_MEM_OBJECT_IMAGE1D_ARRAY { slice } else { row };
        let region = [size[0] * PIXEL_BYTES, size[1], size[2]];
        let mut rows =
            pitched([0; 3], row, slice).rows(region).zip(self.model.chunks_mut(region[0]));
        let address = self.lent.iter().try_for_each(|host| {
            expect_address(t, "the address of a mapped host pointer", &mapped.address(), host)
        });
        let judged = rows.try_for_each(|(bytes, model)| {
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

        // SAFETY: the region was mapped from this image, and is not used again.
        unsafe {
            call!(clEnqueueUnmapMemObject(&t.queue, image, mapped.address(), 0, Null, Null))
        }?;
        // No guard shows what else a wrong mapping has overwritten.
        let mapping = address.and(judged).inspect_err(|_| t.taint());
        mapping.and_then(|()| self.check("the image after unmapping"))
    }

    /// Looks through a copy, which no flag forbids.
    fn check(&self, what: &str) -> Result {
        let Subject { t, extent, .. } = *self;
        let copy = extent.image(t.context, CL_MEM_READ_WRITE)?;
        t.queue.copy_image((&self.image, [0; 3]), (&copy, [0; 3]), extent.size, &[])?;
        let mut found = Host::new(extent.bytes());
        Band::whole(&t.queue, &copy, extent).read(&mut found)?;
        t.expect_equal(what, &found, &self.model)
    }
}
