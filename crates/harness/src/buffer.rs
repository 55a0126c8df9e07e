//! Device buffers that start out poisoned, between guards.

use std::marker::PhantomData;

use bytemuck::Pod;
use cl::sys::*;
use cl::{Host, Info, Mem, POISON, named, trace};

use crate::check::still_poisoned;
use crate::{Result, Test};

const LEAST_GUARD_BYTES: usize = 256;

/// `len` values on the device. It is a sub-buffer, so kernels and commands see no guard.
pub struct Buffer<T> {
    pub memory: Mem,
    pub len: usize,
    whole: Mem,
    guard_bytes: usize,
    values: PhantomData<T>,
}

impl<T> Buffer<T> {
    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }
}

impl Test<'_> {
    /// A buffer for results, poisoned on the device.
    pub fn output<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let align_bits: cl_uint =
            trace::paused(|| self.device.get(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN)))?;
        let guard_bytes = LEAST_GUARD_BYTES.max(align_bits as usize / 8);
        let bytes = len * size_of::<T>();
        let whole_bytes = (bytes + 2 * guard_bytes).next_multiple_of(64);
        let whole = self.context.buffer(named!(CL_MEM_READ_WRITE), whole_bytes)?;
        // A long pattern, since some drivers copy it once for each repeat.
        self.queue.fill(&whole, &[POISON; 64], 0, whole_bytes, &[])?;
        let memory = whole.sub_buffer(guard_bytes, bytes)?;
        Ok(Buffer { memory, len, whole, guard_bytes, values: PhantomData })
    }

    /// A buffer that holds `values`.
    pub fn input<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.output(values.len())?;
        self.queue.write(&buffer.memory, 0, values)?;
        Ok(buffer)
    }

    /// Host memory that the device can reach at full speed.
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<Host<T>> {
        let memory = self
            .context
            .buffer(named!(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR), len * size_of::<T>())?;
        Ok(self.queue.map(&memory, named!(CL_MAP_WRITE_INVALIDATE_REGION), 0, len)?)
    }

    /// Reads a whole buffer, and checks the guards on the device and on the host.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Host<T>> {
        let host = self.queue.read(&buffer.memory, 0, buffer.len)?;
        self.check_host_guards(&host)?;
        self.check_guards(buffer)?;
        Ok(host)
    }

    /// Fails if the driver wrote just outside a buffer.
    pub fn check_guards<T>(&self, buffer: &Buffer<T>) -> Result {
        for (side, offset) in [("before", 0), ("after", buffer.guard_bytes + buffer.bytes())] {
            let guard: Host<u8> = self.queue.read(&buffer.whole, offset, buffer.guard_bytes)?;
            still_poisoned(format_args!("the guard bytes {side} a buffer"), guard.view())?;
        }
        Ok(())
    }
}
