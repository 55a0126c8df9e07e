//! The same number of bytes, in each kind of memory that a command can work on.

use std::ffi::c_void;

use harness::cl::arg::{Bytes, Named, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::trace::{self, Variable};
use harness::cl::{
    self, Device, Host, ImageFormat, Info, Mem, POISON, Queue, Version, call, named,
};
use harness::{Feature, Requirement, Result, Test};

/// The pixels of the two kinds of image. A slice of the solid is the top of the flat one.
pub const FLAT: [usize; 3] = [13, 18, 1];
pub const SOLID: [usize; 3] = [13, 6, 3];
pub const ROW_BYTES: usize = 4 * FLAT[0];
pub const BYTES: usize = ROW_BYTES * FLAT[1];
pub const ORIGIN: &[usize] = &[0; 3];

const GUARD: [u8; 128] = [POISON; 128];

const SOLID_IMAGES: Feature = Feature {
    name: "3D images",
    is_there: |device, _| Ok(device.get::<usize>(named!(CL_DEVICE_IMAGE3D_MAX_WIDTH))? > 0),
};

const SVM: Feature = Feature { name: "shared virtual memory", is_there: has_svm };

fn has_svm(device: &Device, version: Version) -> cl::Result<bool> {
    Ok(version >= Version(2, 0)
        && device.get::<cl_bitfield>(named!(CL_DEVICE_SVM_CAPABILITIES))? != 0)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Host,
    Buffer,
    Flat,
    Solid,
    Svm,
}

impl Place {
    pub fn requirements(self) -> Vec<Requirement> {
        match self {
            Place::Host | Place::Buffer => Vec::new(),
            Place::Flat => vec![Requirement::Images],
            Place::Solid => vec![Requirement::Images, Requirement::Feature(&SOLID_IMAGES)],
            Place::Svm => vec![Requirement::Feature(&SVM)],
        }
    }
}

pub type Address = Spelled<*mut c_void>;

pub fn constant(Spelled(raw, spelling): Address) -> Spelled<*const c_void> {
    Spelled(raw.cast_const(), spelling)
}

pub enum Store {
    Host(Host<u8>, Address),
    /// No sub-buffer, whose faults are not the subject here. Its guard follows the bytes.
    Buffer(Mem),
    Image(Mem, [usize; 3]),
    Svm(Address),
}

impl Store {
    /// The contents are there once the test's queue is finished.
    pub fn new(t: &Test<'_>, place: Place, bytes: &[u8]) -> Result<Store> {
        let store = match place {
            Place::Host => {
                let mut host = Host::of(bytes);
                let address = host.pointer();
                Store::Host(host, address)
            }
            Place::Buffer => {
                let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES + GUARD.len())?;
                t.queue.write(&buffer, BYTES, &GUARD)?;
                Store::Buffer(buffer)
            }
            Place::Flat | Place::Solid => Store::image(t, place, named!(CL_UNSIGNED_INT8))?,
            Place::Svm => Store::Svm(allocate_svm(t)?),
        };
        store.rewrite(&t.queue, bytes)?;
        Ok(store)
    }

    /// An empty image, with four channels of one byte.
    pub fn image(t: &Test<'_>, place: Place, data_type: Named<cl_channel_type>) -> Result<Store> {
        let (kind, size) = match place {
            Place::Solid => (named!(CL_MEM_OBJECT_IMAGE3D), SOLID),
            _ => (named!(CL_MEM_OBJECT_IMAGE2D), FLAT),
        };
        // Before 2.0, kernels need not be able to write a 3D image.
        let flags = match place {
            Place::Solid => named!(CL_MEM_READ_ONLY),
            _ => named!(CL_MEM_READ_WRITE),
        };
        let format = ImageFormat { order: named!(CL_RGBA), data_type };
        Ok(Store::Image(t.context.image(flags, kind, format, size)?, size))
    }

    pub fn memory(&self) -> &Mem {
        match self {
            Store::Buffer(memory) | Store::Image(memory, _) => memory,
            Store::Host(..) | Store::Svm(_) => unreachable!("this store is no memory object"),
        }
    }

    pub fn pixels(&self) -> &[usize] {
        let Store::Image(_, size) = self else { unreachable!("this store is no image") };
        size
    }

    pub fn address(&self) -> Address {
        match self {
            Store::Host(_, address) | Store::Svm(address) => address.clone(),
            Store::Buffer(_) | Store::Image(..) => unreachable!("this store has no address"),
        }
    }

    /// Replaces the contents and says so, except of host memory, which a command may have borrowed.
    pub fn rewrite(&self, queue: &Queue, bytes: &[u8]) -> cl::Result<bool> {
        assert_eq!(bytes.len(), BYTES);
        let (blocking, from) = (named!(CL_TRUE), Bytes(bytes));
        match self {
            Store::Host(..) => return Ok(false),
            Store::Buffer(buffer) => queue.write(buffer, 0, bytes),
            // SAFETY: the image has this many bytes, and the write blocks.
            Store::Image(image, _) => unsafe {
                let size = self.pixels();
                call!(clEnqueueWriteImage(
                    queue, image, blocking, ORIGIN, size, 0, 0, from, 0, Null, Null
                ))
            },
            // SAFETY: so has the allocation, and the copy blocks.
            Store::Svm(to) => unsafe {
                call!(clEnqueueSVMMemcpy(queue, blocking, to.clone(), from, BYTES, 0, Null, Null))
            },
        }?;
        Ok(true)
    }

    /// Checks the contents and the guards. No command may be using the store.
    pub fn expect(&self, t: &Test<'_>, what: &str, expected: &[u8]) -> Result {
        let (queue, blocking) = (&t.queue, named!(CL_TRUE));
        let mut found: Host<u8> = Host::new(BYTES);
        let to = found.pointer();
        let found = match self {
            Store::Host(host, _) => host,
            Store::Buffer(buffer) => {
                let guard: Host<u8> = queue.read(buffer, BYTES, GUARD.len())?;
                t.expect_equal(format_args!("the guard bytes after {what}"), &guard, &GUARD)?;
                &queue.read(buffer, 0, BYTES)?
            }
            // SAFETY: the block is as large as the image, and the read blocks.
            Store::Image(image, _) => unsafe {
                let size = self.pixels();
                call!(clEnqueueReadImage(
                    queue, image, blocking, ORIGIN, size, 0, 0, to, 0, Null, Null
                ))?;
                &found
            },
            // SAFETY: as above.
            Store::Svm(from) => unsafe {
                let from = constant(from.clone());
                call!(clEnqueueSVMMemcpy(queue, blocking, to, from, BYTES, 0, Null, Null))?;
                &found
            },
        };
        t.check_host_guards(found)?;
        t.expect_equal(what, found, expected)
    }

    /// No command may be using the store.
    pub fn free(self, t: &Test<'_>) -> Result {
        let Store::Svm(Spelled(raw, spelling)) = self else { return Ok(()) };
        let free = cl::table().clSVMFree.ok_or(cl::Error::Missing("clSVMFree"))?;
        let context = t.context.as_ref();
        trace::statement(|| format!("clSVMFree({}, {spelling});", context.variable));
        // SAFETY: the pointer is from this context, and is not used again.
        unsafe { free(context.raw, raw) };
        Ok(())
    }
}

fn allocate_svm(t: &Test<'_>) -> cl::Result<Address> {
    let allocate = cl::table().clSVMAlloc.ok_or(cl::Error::Missing("clSVMAlloc"))?;
    let (context, variable) = (t.context.as_ref(), Variable::new("svm"));
    trace::statement(|| {
        format!(
            "unsigned char *{variable} = clSVMAlloc({}, CL_MEM_READ_WRITE, {BYTES}, 0);\n    \
             expect(\"clSVMAlloc gives memory\", {variable} != NULL);",
            context.variable
        )
    });
    // SAFETY: only a handle and numbers are passed.
    let raw = unsafe { allocate(context.raw, CL_MEM_READ_WRITE, BYTES, 0) };
    if raw.is_null() {
        return Err(cl::Error::Null("clSVMAlloc"));
    }
    Ok(Spelled(raw, variable.to_string()))
}
