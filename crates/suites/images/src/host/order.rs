//! Each image command waits for its whole wait list, and its event names it.

use fixtures::Site;
use fixtures::command::Kind::{self, *};
use fixtures::command::{Command, Prepared};
use fixtures::events::expect_to_wait;
use fixtures::memory::{Memory, PIXEL_BYTES, Storage};
use fixtures::query::expect_value;
use harness::cl::named;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

const WAITS: Rule = Rule {
    id: "image.wait_list",
    text: "An image command starts only once every event in its wait list is complete, and then \
        does its work.",
    section: api("event-objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COMMAND_TYPE: Rule = Rule {
    id: "image.command_type",
    text: "CL_EVENT_COMMAND_TYPE of an image command's event names that command, and not its \
        like for buffers.",
    section: api("CL_EVENT_COMMAND_TYPE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const IMAGE: Storage = Storage::Image([13, 7, 1]);
const SUB_BUFFER: Storage = Storage::SubBuffer { parent: 0, flags: 0 };

pub fn cases() -> Vec<Case> {
    vec![
        case("read", ReadImage, IMAGE, Storage::Host),
        case("write", WriteImage, Storage::Host, IMAGE),
        case("fill", FillImage, Storage::Host, IMAGE),
        case("copy", CopyImage, IMAGE, IMAGE),
        case("copy_to_buffer", CopyImageToBuffer, IMAGE, SUB_BUFFER),
        case("copy_from_buffer", CopyBufferToImage, SUB_BUFFER, IMAGE),
        case("map", MapImage, IMAGE, Storage::Host),
    ]
}

#[track_caller]
fn case(name: &str, kind: Kind, src: Storage, dst: Storage) -> Case {
    Case::new(format!("image.wait_list.{name}"), WAITS, move |t| waits(t, kind, src, dst))
        .about(format!("Holds {} on the last of three events.", kind.function()))
        .also([COMMAND_TYPE])
        .call(kind.function())
        .family("image.wait_list")
        .requires([Requirement::Images])
}

fn waits(t: &Test<'_>, kind: Kind, src: Storage, dst: Storage) -> Result {
    let site = Site::of(t)?;
    let memory = |storage: Storage, stream: u64| {
        Memory::random(t, &site, storage, stream, 13 * 7 * PIXEL_BYTES)
    };
    let (src, dst) = (memory(src, 0)?, memory(dst, 1)?);
    let mut prepared = Prepared::new(Command::between(kind, &src, &dst), src, dst)?;
    let event = expect_to_wait(t, &t.queue, |after| {
        prepared.command.submission.wait_for(&[&after[..1], after].concat());
        prepared.enqueue()
    })?;
    t.go_on(prepared.expect_done(t))?;
    let query = named!(CL_EVENT_COMMAND_TYPE);
    t.under(&COMMAND_TYPE, || expect_value(t, &event, query, kind.command_type().value))
}
