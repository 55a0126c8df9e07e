//! Mapped regions of images.

use harness::cl::arg::{Null, Spelled};
use harness::cl::{self, Created, Made, Mem, Queue, call};

/// What `clEnqueueMapImage` returns.
pub struct MappedPointer(pub Made);

impl Created for MappedPointer {
    const C_TYPE: &str = "unsigned char *";
    const STEM: &str = "mapped";

    unsafe fn adopt(made: Made) -> Self {
        MappedPointer(made)
    }
}

impl MappedPointer {
    /// Waits until it is done.
    pub fn unmap(self, queue: &Queue, image: &Mem) -> cl::Result<()> {
        let pointer = Spelled(self.0.raw, self.0.variable.to_string());
        // SAFETY: a pointer that this image did not give is refused.
        unsafe { call!(clEnqueueUnmapMemObject(queue, image, pointer, 0, Null, Null)) }?;
        queue.finish()
    }
}
