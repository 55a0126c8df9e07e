//! A command-buffer with its one queue, and the call that records each kind of command.

use std::ffi::c_void;

use fixtures::command::{Command, Kind};
use harness::cl::arg::{Arg, Bytes, Handles, Null};
use harness::cl::sys::*;
use harness::cl::{self, CommandBuffer, CommandBufferFunctions, Event, Info, Queue};
use harness::cl::{call, create, enqueue, named, record, trace};
use harness::{Result, Stop, Test};

use super::EXTENSION;

/// Skips if the device cannot say which signatures its functions have.
pub fn functions(t: &Test<'_>) -> Result<CommandBufferFunctions> {
    let lack =
        || Stop::Skip(format!("the device does not say which revision of {EXTENSION} it has"));
    CommandBufferFunctions::of(t.device)?.ok_or_else(lack)
}

pub struct Recording {
    pub command_buffer: CommandBuffer,
    /// It has just the properties that the device requires, so it may be out of order.
    pub queue: Queue,
}

impl Recording {
    pub fn new(t: &Test<'_>) -> Result<Recording> {
        let functions = functions(t)?;
        let query = named!(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR);
        let required: cl_bitfield = trace::unless_at_fault(|| t.device.get(query))?;
        // SAFETY: only handles and flags are passed.
        let queue: Queue = unsafe { create!(clCreateCommandQueue(t.context, t.device, required)) }?;
        let queues = Handles::of(&[&queue]);
        // SAFETY: the list holds one queue.
        let made = unsafe { create!(functions => clCreateCommandBufferKHR(1, &queues, Null)) }?;
        Ok(Recording { command_buffer: CommandBuffer::own(made, &functions), queue })
    }

    /// Records `command` with no sync-points. Its memory must outlive the command-buffer.
    #[rustfmt::skip]
    pub fn record(&self, command: &Command) -> cl::Result<()> {
        let (buffer, functions) = (&self.command_buffer, self.command_buffer.functions());
        let Command { src, dst, region, pattern, pattern_size, .. } = command;
        let (src_memory, dst_memory) = (src.memory.clone(), dst.memory.clone());
        // SAFETY: the arrays and the pattern are read before the call returns.
        unsafe {
            match command.kind {
                Kind::CopyBuffer => record!(functions => clCommandCopyBufferKHR(
                    buffer, Null, Null, src_memory, dst_memory,
                    src.origin[0], dst.origin[0], region[0], 0, Null, Null, Null)),
                Kind::CopyBufferRect => record!(functions => clCommandCopyBufferRectKHR(
                    buffer, Null, Null, src_memory, dst_memory,
                    &src.origin[..3], &dst.origin[..3], &region[..],
                    src.row_pitch, src.slice_pitch, dst.row_pitch, dst.slice_pitch,
                    0, Null, Null, Null)),
                Kind::FillBuffer => record!(functions => clCommandFillBufferKHR(
                    buffer, Null, Null, dst_memory,
                    Bytes(pattern.as_ref().expect("a valid fill has one")), *pattern_size,
                    dst.origin[0], region[0], 0, Null, Null, Null)),
                kind => unreachable!("no case records {kind:?}"),
            }
        }
    }

    pub fn finalize(&self) -> cl::Result<()> {
        let buffer = &self.command_buffer;
        // SAFETY: only a handle is passed.
        unsafe { call!(buffer.functions() => clFinalizeCommandBufferKHR(buffer)) }
    }

    /// On its own queue. `handle` is its own, but for an error case.
    pub fn enqueue(&self, handle: impl Arg<*mut c_void>) -> cl::Result<Event> {
        let functions = self.command_buffer.functions();
        // SAFETY: only handles are passed.
        unsafe { enqueue!(functions => clEnqueueCommandBufferKHR(0, Null, handle), &[]) }
    }
}
