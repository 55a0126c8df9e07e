//! One hook in front of the commands that take a wait list.

use std::{ptr, slice};

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;

pub struct Command {
    pub function: &'static str,
    pub queue: cl_command_queue,
    pub is_blocking: bool,
    pub waits: Vec<cl_event>,
}

/// `change` may edit the wait list.
pub fn before_commands(
    table: &mut Table,
    change: impl Fn(&mut Command) + Copy + Send + Sync + 'static,
) {
    macro_rules! commands {
        ($($function:ident($($arg:ident),*) $(if $blocking:ident)? $(, $status:ident)?;)*) => {$(
            intercept!(table.$function, |next, queue, $($arg,)* count, list, event $(, $status)?| {
                let waits = if list.is_null() { &[] } else { slice::from_raw_parts(list, count as usize) };
                let is_blocking = [$($blocking)?].contains(&CL_TRUE);
                let mut command =
                    Command { function: stringify!($function), queue, is_blocking, waits: waits.to_vec() };
                change(&mut command);
                let (count, list) = match &command.waits[..] {
                    same if same == waits => (count, list),
                    [] => (0, ptr::null()),
                    other => (other.len() as cl_uint, other.as_ptr()),
                };
                next(queue, $($arg,)* count, list, event $(, $status)?)
            });
        )*};
    }
    commands! {
        clEnqueueReadBuffer(buffer, blocking, offset, size, host) if blocking;
        clEnqueueWriteBuffer(buffer, blocking, offset, size, host) if blocking;
        clEnqueueReadBufferRect(buffer, blocking, at, host_at, size, row, slice, host_row, host_slice, host) if blocking;
        clEnqueueWriteBufferRect(buffer, blocking, at, host_at, size, row, slice, host_row, host_slice, host) if blocking;
        clEnqueueReadImage(image, blocking, at, size, row, slice, host) if blocking;
        clEnqueueWriteImage(image, blocking, at, size, row, slice, host) if blocking;
        clEnqueueMapBuffer(buffer, blocking, flags, offset, size) if blocking, status;
        clEnqueueMapImage(image, blocking, flags, at, size, row, slice) if blocking, status;
        clEnqueueSVMMemcpy(blocking, to, from, size) if blocking;
        clEnqueueSVMMap(blocking, flags, pointer, size) if blocking;
        clEnqueueCopyBuffer(from, to, from_offset, to_offset, size);
        clEnqueueCopyBufferRect(from, to, from_at, to_at, size, from_row, from_slice, to_row, to_slice);
        clEnqueueFillBuffer(buffer, pattern, pattern_size, offset, size);
        clEnqueueCopyImage(from, to, from_at, to_at, size);
        clEnqueueUnmapMemObject(memory, mapped);
        clEnqueueNDRangeKernel(kernel, dimensions, offset, global, local);
        clEnqueueMarkerWithWaitList();
        clEnqueueBarrierWithWaitList();
    }
}
