//! Releasing a command-buffer, or the objects that it needs; and one that holds nothing.

use fixtures::Site;
use fixtures::command::{Command, Kind};
use fixtures::command_buffer::{KNOWN_SIGNATURES, Recording};
use fixtures::events::{backlog, barrier, expect_complete, expect_to_wait};
use fixtures::memory::{Memory, Storage, watch};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Result, Test};

use super::blends::{BYTES, Blends, case};
use super::claims;

const OUTLIVES_RELEASE: Rule = Rule {
    id: "command_buffer.outlives_release",
    text: "A command-buffer whose last reference is released while it is enqueued still runs.",
    section: api("clReleaseCommandBufferKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const KEEPS_OBJECTS: Rule = Rule {
    id: "command_buffer.keeps_objects",
    text: "A command-buffer should keep the buffers of its commands until it is deleted itself.",
    section: api("_command_buffers"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const EMPTY: Rule = Rule {
    id: "command_buffer.empty",
    text: "A command-buffer without commands can be finalized and enqueued.",
    section: api("clFinalizeCommandBufferKHR"),
    ..OUTLIVES_RELEASE
};

const EMPTY_WAITS: Rule = Rule {
    id: "command_buffer.empty_waits",
    text: "The event of a command-buffer without commands completes after those of its wait list.",
    section: api("clEnqueueCommandBufferKHR"),
    khronos: Khronos::Not,
    ..OUTLIVES_RELEASE
};

pub fn cases() -> Vec<Case> {
    vec![
        claims(
            case("lifetime", "released_while_enqueued", OUTLIVES_RELEASE, released)
                .about("Releases a command-buffer that waits behind other work."),
            "enqueue_and_release",
        ),
        case("lifetime", "keeps_buffers", KEEPS_OBJECTS, keeps_buffers)
            .about("Releases the source of a recorded copy, and watches for its deletion.")
            .requires([KNOWN_SIGNATURES]),
        claims(
            case("lifetime", "empty", EMPTY, empty).about("Enqueues an empty command-buffer."),
            "finalize_empty",
        ),
        case("lifetime", "empty_waits", EMPTY_WAITS, empty_waits)
            .about("Enqueues an empty command-buffer behind a user event."),
    ]
}

fn released(t: &Test<'_>) -> Result {
    let mut blends = Blends::new(t, 1)?;
    let recording = blends.recorded(0)?;
    let site = recording.site.clone();
    backlog(&site)?;
    barrier(site.queue(), &[])?;
    recording.enqueue(&[])?;
    drop(recording);
    site.queue().finish()?;
    blends.expect_ran(t, &[0], "after a released command-buffer")
}

/// It is enqueued only if the buffer is still there, since a driver need not keep it.
fn keeps_buffers(t: &Test<'_>) -> Result {
    let (site, deleted) = (Site::of(t)?, Callbacks::default());
    let [src, dst] = [0, 1].map(|it| Memory::random(t, &site, Storage::BUFFER, it, BYTES));
    let (src, mut dst, recording) = (src?, dst?, Recording::new(&site)?);
    recording.record(&Command::between(Kind::CopyBuffer, &src, &dst), &[])?;
    recording.finalize()?;
    dst.bytes_mut().copy_from_slice(src.bytes());
    watch(src.object(), &deleted, 0)?;
    drop(src);
    site.queue().finish()?;
    let what = "the number of deletions of a buffer that a command-buffer needs";
    if let Err(stop) = t.expect(what, &deleted.count(), Allowed::exactly(0)) {
        // Its release might touch that buffer.
        std::mem::forget(recording);
        return Err(stop);
    }
    recording.run()?;
    dst.expect(t, "the copy of a released buffer")
}

fn empty(t: &Test<'_>) -> Result {
    let recording = Recording::new(&Site::of(t)?)?;
    recording.finalize()?;
    let event = recording.enqueue(&[])?;
    event.wait()?;
    expect_complete(t, "an empty command-buffer", &event)
}

fn empty_waits(t: &Test<'_>) -> Result {
    let recording = Recording::new(&Site::of(t)?)?;
    recording.run()?;
    expect_to_wait(t, recording.site.queue(), |after| recording.enqueue(after)).map(drop)
}
