//! Blocking reads and writes of texels that have no padding on the host.
//!
//! An origin is a slice, since that of a mipmap level may have a fourth entry.

use harness::cl::arg::Null;
use harness::cl::sys::CL_TRUE;
use harness::cl::{Host, Mem, call, named};
use harness::{Result, Test};
use pixels::{Format, Texels};

/// `format` must be the image's. Checks the guards of the host block.
pub fn read(
    t: &Test<'_>,
    image: &Mem,
    format: Format,
    origin: &[usize],
    size: [usize; 3],
) -> Result<Host<u8>> {
    let mut host = Host::new(format.bytes(size.iter().product()));
    let (blocking, size, to) = (named!(CL_TRUE), &size[..], host.pointer());
    // SAFETY: the block holds the region, and the read blocks.
    unsafe {
        call!(clEnqueueReadImage(&t.queue, image, blocking, origin, size, 0, 0, to, 0, Null, Null))
    }?;
    t.check_host_guards(&host).map(|()| host)
}

/// The texels must have the image's format.
pub fn write(t: &Test<'_>, image: &Mem, origin: &[usize], texels: &Texels) -> Result {
    let host = Host::of(&texels.bytes);
    let (blocking, size, from) = (named!(CL_TRUE), &texels.size[..], host.const_pointer());
    // SAFETY: the block holds the region, and the write blocks.
    unsafe {
        call!(clEnqueueWriteImage(
            &t.queue, image, blocking, origin, size, 0, 0, from, 0, Null, Null
        ))
    }?;
    Ok(())
}

/// Like [`write`], for a case that is not about writes. A 1D image buffer gets the texels through
/// its buffer, so that a fault in writes to that type fails only their own cases.
pub fn seed(
    t: &Test<'_>,
    (image, buffer): (&Mem, Option<&Mem>),
    origin: &[usize],
    texels: &Texels,
) -> Result {
    let Some(buffer) = buffer else { return write(t, image, origin, texels) };
    t.queue.write(buffer, texels.format.bytes(origin[0]), &texels.bytes)?;
    Ok(t.queue.finish()?)
}
