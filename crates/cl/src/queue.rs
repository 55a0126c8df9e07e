//! Commands. Offsets are in bytes, and `after` is the wait list.

use std::fmt;
use std::mem::ManuallyDrop;

use bytemuck::Pod;

use crate::arg::{Bytes, Handles, Named, Null, Out};
use crate::host::MappedPointer;
use crate::sys::*;
use crate::{Event, Host, Kernel, Mem, Pending, Queue, Result, call, create, named};

/// The sizes of a launch. An empty `local` or `offset` is passed as `NULL`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NdRange {
    pub global: Vec<usize>,
    pub local: Vec<usize>,
    pub offset: Vec<usize>,
}

impl NdRange {
    /// A launch whose group size is left to the driver.
    pub fn of(global: &[usize]) -> Self {
        NdRange { global: global.to_vec(), ..NdRange::default() }
    }
}

/// One word, such as `global23x7-local7x3`.
impl fmt::Display for NdRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, sizes) in
            [("global", &self.global), ("-local", &self.local), ("-offset", &self.offset)]
        {
            for (dimension, size) in sizes.iter().enumerate() {
                write!(f, "{}{size}", if dimension == 0 { label } else { "x" })?;
            }
        }
        Ok(())
    }
}

/// Enqueues a command whose last three parameters are the wait list and the event, and returns the
/// event: `enqueue!(clEnqueueCopyBuffer(&queue, ..), after)`. Otherwise like [`call!`].
#[macro_export]
macro_rules! enqueue {
    ($name:ident($($arg:expr),* $(,)?), $after:expr) => {
        $crate::enqueue!($crate::table() => $name($($arg),*), $after)
    };
    ($table:expr => $name:ident($($arg:expr),* $(,)?), $after:expr) => {{
        let after = $crate::arg::Handles::of::<$crate::Event>($after);
        let event = $crate::arg::Out::<$crate::Event>::default();
        $crate::call!($table => $name($($arg,)* after.count(), &after, &event))
            .and_then(|()| event.take(stringify!($name)))
    }};
}

impl Queue {
    pub fn flush(&self) -> Result<()> {
        // SAFETY: only a handle is passed.
        unsafe { call!(clFlush(self)) }
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: only a handle is passed.
        unsafe { call!(clFinish(self)) }
    }

    /// Blocks.
    pub fn write<T: Pod>(&self, to: &Mem, offset: usize, values: &[T]) -> Result<()> {
        let (size, bytes) = (size_of_val(values), Bytes(bytemuck::cast_slice(values)));
        // SAFETY: the driver is done with the bytes when a blocking write returns.
        unsafe {
            call!(clEnqueueWriteBuffer(
                self,
                to,
                named!(CL_TRUE),
                offset,
                size,
                bytes,
                0,
                Null,
                Null
            ))
        }
    }

    /// Writes all of `host` to the start of a buffer, and blocks. A recording needs no copy of it.
    pub fn write_host<T: Pod>(&self, to: &Mem, host: &Host<T>) -> Result<()> {
        let (size, from) = (size_of_val(host.values()), host.const_pointer());
        // SAFETY: the block has this size, and the write blocks.
        unsafe {
            call!(clEnqueueWriteBuffer(self, to, named!(CL_TRUE), 0, size, from, 0, Null, Null))
        }
    }

    /// Writes all of `host` without blocking.
    pub fn write_later<T: Pod>(
        &self,
        to: &Mem,
        offset: usize,
        host: Host<T>,
        after: &[&Event],
    ) -> Result<Pending<Host<T>>> {
        let host = ManuallyDrop::new(host);
        let (size, pointer) = (size_of_val(host.values()), host.const_pointer());
        // SAFETY: the block is freed only once the command is complete.
        let event = unsafe {
            enqueue!(clEnqueueWriteBuffer(self, to, named!(CL_FALSE), offset, size, pointer), after)
        }?;
        Ok(Pending::new(event, host))
    }

    /// Blocks.
    pub fn read<T: Pod>(&self, from: &Mem, offset: usize, len: usize) -> Result<Host<T>> {
        let mut host = Host::new(len);
        let (size, pointer) = (len * size_of::<T>(), host.pointer());
        // SAFETY: the block has this size, and the read blocks.
        unsafe {
            call!(clEnqueueReadBuffer(
                self,
                from,
                named!(CL_TRUE),
                offset,
                size,
                pointer,
                0,
                Null,
                Null
            ))
        }?;
        Ok(host)
    }

    /// Reads into all of `host` without blocking.
    pub fn read_later<T: Pod>(
        &self,
        from: &Mem,
        offset: usize,
        host: Host<T>,
        after: &[&Event],
    ) -> Result<Pending<Host<T>>> {
        let mut host = ManuallyDrop::new(host);
        let (size, pointer) = (size_of_val(host.values()), host.pointer());
        // SAFETY: the block is out of reach until the command is complete.
        let event = unsafe {
            enqueue!(
                clEnqueueReadBuffer(self, from, named!(CL_FALSE), offset, size, pointer),
                after
            )
        }?;
        Ok(Pending::new(event, host))
    }

    /// Repeats `pattern` over `size` bytes.
    pub fn fill<T: Pod>(
        &self,
        to: &Mem,
        pattern: &T,
        offset: usize,
        size: usize,
        after: &[&Event],
    ) -> Result<Event> {
        let pattern = Bytes(bytemuck::bytes_of(pattern));
        // SAFETY: the driver copies the pattern before it returns.
        unsafe {
            enqueue!(clEnqueueFillBuffer(self, to, pattern, size_of::<T>(), offset, size), after)
        }
    }

    /// Copies `size` bytes; each buffer comes with its offset.
    pub fn copy(
        &self,
        from: (&Mem, usize),
        to: (&Mem, usize),
        size: usize,
        after: &[&Event],
    ) -> Result<Event> {
        // SAFETY: only handles and numbers are passed.
        unsafe { enqueue!(clEnqueueCopyBuffer(self, from.0, to.0, from.1, to.1, size), after) }
    }

    /// Blocks. The region is unmapped through this queue when the result is dropped.
    pub fn map<T: Pod>(
        &self,
        memory: &Mem,
        flags: Named<cl_map_flags>,
        offset: usize,
        len: usize,
    ) -> Result<Host<T>> {
        let size = len * size_of::<T>();
        // SAFETY: a blocking map returns a pointer to `size` bytes.
        unsafe {
            let pointer = create!(clEnqueueMapBuffer(
                self,
                memory,
                named!(CL_TRUE),
                flags,
                offset,
                size,
                0,
                Null,
                Null
            ))?;
            Ok(Host::mapped(pointer, len, self.retain()?, memory.retain()?))
        }
    }

    /// Like [`map`](Self::map), without blocking.
    pub fn map_later<T: Pod>(
        &self,
        memory: &Mem,
        flags: Named<cl_map_flags>,
        offset: usize,
        len: usize,
        after: &[&Event],
    ) -> Result<Pending<Host<T>>> {
        let size = len * size_of::<T>();
        let (after, event) = (Handles::of(after), Out::default());
        // SAFETY: the region is out of reach until the command is complete.
        let host = unsafe {
            let pointer: MappedPointer = create!(clEnqueueMapBuffer(
                self,
                memory,
                named!(CL_FALSE),
                flags,
                offset,
                size,
                after.count(),
                &after,
                &event
            ))?;
            Host::mapped(pointer, len, self.retain()?, memory.retain()?)
        };
        Ok(Pending::new(event.take("clEnqueueMapBuffer")?, ManuallyDrop::new(host)))
    }

    pub fn launch(&self, kernel: &Kernel, range: &NdRange, after: &[&Event]) -> Result<Event> {
        let NdRange { global, local, offset } = range;
        assert!(
            [local, offset].iter().all(|sizes| sizes.is_empty() || sizes.len() == global.len())
        );
        let dimensions = global.len() as cl_uint;
        // SAFETY: each array is null or has one entry per dimension.
        unsafe {
            enqueue!(
                clEnqueueNDRangeKernel(
                    self,
                    kernel,
                    dimensions,
                    &offset[..],
                    &global[..],
                    &local[..]
                ),
                after
            )
        }
    }

    pub fn marker(&self, after: &[&Event]) -> Result<Event> {
        // SAFETY: only handles are passed.
        unsafe { enqueue!(clEnqueueMarkerWithWaitList(self), after) }
    }
}
