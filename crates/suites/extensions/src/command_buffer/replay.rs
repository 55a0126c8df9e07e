//! One command is recorded, and the command-buffer is enqueued several times over new contents.

use fixtures::Site;
use fixtures::command::{Command, Kind, Layout};
use fixtures::memory::{Memory, Storage, random_bytes};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::recording::Recording;

const REPLAY: Rule = Rule {
    id: "command_buffer.replay",
    text: "Each enqueue of a command-buffer does what its commands would do if they were enqueued then.",
    section: api("clEnqueueCommandBufferKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NOT_BEFORE: Rule = Rule {
    id: "command_buffer.not_before_enqueue",
    text: "Neither recording a command nor finalizing its command-buffer executes the command.",
    section: api("_command_buffers"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BYTES: usize = 2048;
const REPLAYS: u64 = 3;

/// No two numbers of a row are equal, so that arguments which trade places show.
#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    function: &'static str,
    kind: Kind,
    src: Layout,
    dst: Layout,
    region: [usize; 3],
}

pub fn cases() -> Vec<Case> {
    vec![
        case(Row {
            name: "copy_buffer",
            function: "clCommandCopyBufferKHR",
            kind: Kind::CopyBuffer,
            src: Layout::at(259),
            dst: Layout::at(17),
            region: [1001, 1, 1],
        }),
        case(Row {
            name: "copy_buffer_rect",
            function: "clCommandCopyBufferRectKHR",
            kind: Kind::CopyBufferRect,
            src: Layout { origin: [7, 2, 1], row_pitch: 23, slice_pitch: 23 * 9 },
            dst: Layout { origin: [9, 6, 0], row_pitch: 29, slice_pitch: 29 * 12 },
            region: [13, 5, 3],
        }),
        case(Row {
            name: "fill_buffer",
            function: "clCommandFillBufferKHR",
            kind: Kind::FillBuffer,
            src: Layout::at(0),
            dst: Layout::at(260),
            region: [1004, 1, 1],
        }),
    ]
}

#[track_caller]
fn case(row: Row) -> Case {
    let Row { name, function, .. } = row;
    Case::new(format!("command_buffer.replay.{name}"), REPLAY, move |t| replay(t, &row))
        .about(format!("Records {function}, and replays it {REPLAYS} times over new contents."))
        .also([NOT_BEFORE])
        .call(function)
        .family("command_buffer.replay")
}

fn replay(t: &Test<'_>, row: &Row) -> Result {
    let site = Site::of(t)?;
    let mut src = Memory::random(t, &site, Storage::BUFFER, 0, BYTES)?;
    let mut dst = Memory::random(t, &site, Storage::BUFFER, 1, BYTES)?;
    let mut command = Command::between(row.kind, &src, &dst);
    command.src.place(row.src);
    command.dst.place(row.dst);
    command.region = row.region.into();

    let recording = Recording::new(t)?;
    recording.record(&command)?;
    recording.finalize()?;
    recording.queue.finish()?;
    t.go_on(t.under(&NOT_BEFORE, || dst.expect(t, "the destination before any enqueue")))?;
    for number in 1..=REPLAYS {
        src.rewrite(&t.queue, &random_bytes(t, 2 * number, BYTES))?;
        dst.rewrite(&t.queue, &random_bytes(t, 2 * number + 1, BYTES))?;
        recording.enqueue(&recording.command_buffer)?.wait()?;
        recording.queue.finish()?;
        command.apply(src.bytes(), dst.bytes_mut());
        t.go_on(dst.expect(t, &format!("the destination after enqueue {number}")))?;
        t.go_on(src.expect(t, &format!("the source after enqueue {number}")))?;
    }
    Ok(())
}
