//! Device buffers that start out poisoned, between guards.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use cl::sys::*;
use cl::{Host, Info, Mem, POISON, named, trace};

use crate::{Result, Test, expect_guard};

const LEAST_GUARD_BYTES: usize = 256;

/// Long, since some drivers copy it once for each repeat.
const PATTERN_BYTES: usize = 64;

/// Not the poison, so that a copy that overruns both an input and an output leaves a mark.
const INPUT_GUARD: u8 = !POISON;

/// `len` values on the device. It is a sub-buffer, so kernels and commands see no guard.
pub struct Buffer<T> {
    pub memory: Mem,
    pub len: usize,
    whole: Mem,
    guard_bytes: usize,
    guard: u8,
    values: PhantomData<T>,
}

impl<T> Buffer<T> {
    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// Lets a reproducer leave out work-items of the next launch, which has one dimension.
    ///
    /// It promises that work-item `i` uses only the `len` values from `i * len` on, that its
    /// results depend neither on `i` nor on other work-items, and that the kernel only reads the
    /// buffers for which this is not said.
    pub fn note_per_item(&self, len: usize) {
        let (variable, bytes) = (self.memory.as_ref().variable, len * size_of::<T>());
        trace::statement(|| format!("NOTE_PER_ITEM({variable}, {bytes});"));
    }

    /// Lets a reproducer leave `code` out of the kernel of the next launch.
    ///
    /// It promises that the code writes only these `values` of this buffer, and that no other code
    /// needs it.
    pub fn note_writer(&self, values: Range<usize>, code: &str) {
        let variable = self.memory.as_ref().variable;
        let [start, end] = [values.start, values.end].map(|index| index * size_of::<T>());
        let code = || trace::c_string(code.as_bytes());
        trace::statement(|| format!("NOTE_WRITER({variable}, {start}, {end}, {});", code()));
    }
}

impl Test<'_> {
    /// A buffer for results, poisoned on the device.
    pub fn output<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.filled(len, POISON)
    }

    fn filled<T: Pod>(&self, len: usize, guard: u8) -> Result<Buffer<T>> {
        let align_bits: cl_uint =
            trace::unless_at_fault(|| self.device.get(named!(CL_DEVICE_MEM_BASE_ADDR_ALIGN)))?;
        let guard_bytes = LEAST_GUARD_BYTES.max(align_bits as usize / 8);
        let bytes = len * size_of::<T>();
        let whole_bytes = (bytes + 2 * guard_bytes).next_multiple_of(PATTERN_BYTES);
        let whole = self.context.buffer(named!(CL_MEM_READ_WRITE), whole_bytes)?;
        self.queue.fill(&whole, &[guard; PATTERN_BYTES], 0, whole_bytes, &[])?;
        let memory = whole.sub_buffer(guard_bytes, bytes)?;
        Ok(Buffer { memory, len, whole, guard_bytes, guard, values: PhantomData })
    }

    /// A buffer that holds `values`.
    pub fn input<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.filled(values.len(), INPUT_GUARD)?;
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

    /// Poisons a buffer again, its guards apart, to use it once more.
    pub fn poison<T>(&self, buffer: &Buffer<T>) -> Result {
        let bulk = buffer.bytes() / PATTERN_BYTES * PATTERN_BYTES;
        if bulk > 0 {
            self.queue.fill(&buffer.memory, &[POISON; PATTERN_BYTES], 0, bulk, &[])?;
        }
        if bulk < buffer.bytes() {
            self.queue.fill(&buffer.memory, &POISON, bulk, buffer.bytes() - bulk, &[])?;
        }
        Ok(())
    }

    /// Reads a whole buffer, and checks the guards on the device and on the host.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Host<T>> {
        let host = self.read_values(buffer)?;
        self.check_guards(buffer).map(|()| host)
    }

    /// Like [`read`](Self::read) for a buffer that is read often, whose guards are checked at the end.
    pub fn read_values<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Host<T>> {
        let host = self.queue.read(&buffer.memory, 0, buffer.len)?;
        self.check_host_guards(&host).map(|()| host)
    }

    /// Fails if the driver wrote just outside a buffer.
    pub fn check_guards<T>(&self, buffer: &Buffer<T>) -> Result {
        for (side, offset) in [("before", 0), ("after", buffer.guard_bytes + buffer.bytes())] {
            let guard: Host<u8> = self.queue.read(&buffer.whole, offset, buffer.guard_bytes)?;
            let what = format_args!("the guard bytes {side} a buffer");
            expect_guard(what, guard.view(), buffer.guard)?;
        }
        Ok(())
    }
}
