//! Calls on a command-buffer that is in the wrong state, or is none.

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::{Command, Kind};
use fixtures::errors::{self, ValidCall, change, error_case, row, set};
use fixtures::memory::{Memory, Storage};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result, Test, cl};

use super::EXTENSION;
use super::recording::Recording;

type Row = errors::Row<Call>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    Record,
    Finalize,
    Enqueue,
}

/// A command-buffer that holds one copy, and is in the state that `function` needs.
struct Call {
    function: Function,
    /// The argument of an enqueue.
    command_buffer: Pointer,
    recording: Recording,
    copy: Command,
    dst: Memory,
    src: Memory,
    /// What the first copy writes, so that it cannot hide a refused one.
    first_dst: Memory,
}

pub fn cases() -> Vec<Case> {
    let record = ("record_error", "clCommandCopyBufferKHR", Function::Record);
    let finalize = ("finalize_error", "clFinalizeCommandBufferKHR", Function::Finalize);
    let enqueue = ("enqueue_error", "clEnqueueCommandBufferKHR", Function::Enqueue);
    #[rustfmt::skip]
    let rows = [
        (record, Row { name: "finalized", when: "command_buffer has been finalized",
            codes: &[CL_INVALID_OPERATION], khronos: Khronos::Also, change: change(finalized), ..row() }),
        (finalize, Row { name: "finalized", when: "command_buffer has been finalized already",
            codes: &[CL_INVALID_OPERATION], khronos: Khronos::Also, change: change(finalized),
            binds: Binds::SinceRevision(EXTENSION, [0, 9, 1]), ..row() }),
        (enqueue, Row { name: "not_finalized", when: "command_buffer has not been finalized",
            codes: &[CL_INVALID_OPERATION], khronos: Khronos::Also,
            change: change(not_finalized), ..row() }),
        (enqueue, Row { name: "null_command_buffer", when: "command_buffer is NULL",
            codes: &[CL_INVALID_COMMAND_BUFFER_KHR], khronos: Khronos::Also,
            change: change(|_, call: &mut Call| call.command_buffer = Pointer::null()), ..row() }),
    ];
    let case = |((topic, name, function), row): ((&str, &'static str, Function), Row)| {
        let valid = ValidCall::new(name, move |t| Call::new(t, function));
        error_case(&format!("command_buffer.{topic}"), vec![valid], row)
            .family("command_buffer.error")
    };
    rows.map(case).into()
}

fn finalized(_: &Test<'_>, call: &mut Call) -> Result {
    Ok(call.recording.finalize()?)
}

fn not_finalized(t: &Test<'_>, call: &mut Call) -> Result {
    call.recording = Recording::new(t)?;
    call.recording.record(&call.copy)?;
    set(&mut call.command_buffer, handle(&call.recording.command_buffer))
}

impl Call {
    fn new(t: &Test<'_>, function: Function) -> Result<Call> {
        let site = Site::of(t)?;
        let src = Memory::random(t, &site, Storage::BUFFER, 0, 256)?;
        let dst = Memory::random(t, &site, Storage::BUFFER, 1, 256)?;
        let first_dst = Memory::random(t, &site, Storage::BUFFER, 2, 256)?;
        let (recording, copy) =
            (Recording::new(t)?, Command::between(Kind::CopyBuffer, &src, &dst));
        recording.record(&Command::between(Kind::CopyBuffer, &src, &first_dst))?;
        if function == Function::Enqueue {
            recording.finalize()?;
        }
        let command_buffer = handle(&recording.command_buffer);
        Ok(Call { function, command_buffer, recording, copy, dst, src, first_dst })
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        match self.function {
            Function::Record => self.recording.record(&self.copy),
            Function::Finalize => self.recording.finalize(),
            Function::Enqueue => self.recording.enqueue(self.command_buffer.clone()).map(drop),
        }
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        self.recording.queue.finish()?;
        Ok(None)
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        if self.function == Function::Record {
            // Only a replay shows whether the refused command was recorded all the same.
            self.recording.enqueue(self.command_buffer.clone())?;
            self.first_dst.bytes_mut().copy_from_slice(self.src.bytes());
        }
        self.recording.queue.finish()?;
        t.go_on(self.first_dst.expect(t, "the destination of the first copy"))?;
        self.dst.expect(t, "the destination of a refused call")
    }
}
