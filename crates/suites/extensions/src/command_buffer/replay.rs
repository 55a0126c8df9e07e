//! Each kind of command, recorded: replayed over new contents, with every pair of its features, at
//! the sizes where drivers change their ways, and in seeded chains.

use fixtures::Site;
use fixtures::command::table::{COMMANDS, Row};
use fixtures::command::{Kind, Prepared};
use fixtures::command_buffer::{
    IN_ORDER_RECORDING, KNOWN_SIGNATURES, OUT_OF_ORDER_RECORDING, Recording, requirements,
};
use fixtures::memory::{Memory, Storage, random_bytes};
use fixtures::sequence::QueueKind::{self, InOrder, OutOfOrder};
use fixtures::sequence::{
    Class, Form, Operation, RECORDED_OPERATIONS, Sequence, WithKernels, pairs_case, sizes_case,
};
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Result, Test};

use super::claims;

pub const REPLAY: Rule = Rule {
    id: "command_buffer.replay",
    text: "Each enqueue of a command-buffer does what its commands would do if they were enqueued then.",
    section: api("clEnqueueCommandBufferKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const NOT_BEFORE: Rule = Rule {
    id: "command_buffer.not_before_enqueue",
    text: "Neither recording a command nor finalizing its command-buffer executes the command.",
    section: api("_command_buffers"),
    khronos: Khronos::Not,
    ..REPLAY
};

const ANY_REGION: Rule = Rule {
    id: "command_buffer.any_region",
    text: "A recorded command moves the bytes of its region and no others, wherever that lies, \
           however large it is, and whatever its memory is made of.",
    section: api("_recording_commands_to_a_command_buffer"),
    khronos: Khronos::Not,
    ..REPLAY
};

const REPLAYS: u64 = 3;

pub fn cases() -> Vec<Case> {
    let is_recorded = |row: &&Row| row.kind.recorded().is_some() && row.kind != Kind::Barrier;
    let mut cases: Vec<Case> = COMMANDS.iter().filter(is_recorded).map(replay_case).collect();
    for operation in RECORDED_OPERATIONS {
        cases.push(pairs_case("command_buffer.pairs", ANY_REGION, operation));
        cases.push(sizes_case("command_buffer.size", ANY_REGION, operation));
    }
    cases.extend([
        claims(
            chains_case("in_order", &[InOrder]).requires([IN_ORDER_RECORDING]),
            "mixed_commands",
        ),
        claims(
            chains_case("out_of_order", &[OutOfOrder]).requires([OUT_OF_ORDER_RECORDING]),
            "out_of_order",
        ),
        chains_case("several_queues", &[InOrder, OutOfOrder, InOrder]),
    ]);
    cases
}

fn replay_case(row: &'static Row) -> Case {
    let (function, word) = row.kind.recorded().expect("it can be recorded");
    let test = match row.kind {
        Kind::NdRangeKernel => "single_ndrange",
        Kind::SvmMemcpy => "copy_svm_buffer",
        Kind::SvmMemFill => "fill_svm_buffer",
        _ => word,
    };
    let case = row
        .case("command_buffer.replay", REPLAY, replay)
        .about(format!("Records {function}, and replays it {REPLAYS} times over new contents."))
        .also([NOT_BEFORE])
        .call(function)
        .requires(requirements(row.kind));
    claims(case, test)
}

fn replay(t: &Test<'_>, row: &'static Row) -> Result {
    let Prepared { command, mut src, mut dst, .. } = row.prepare(t)?;
    let recording = Recording::new(&Site::of(t)?)?;
    recording.record(&command, &[])?;
    recording.finalize()?;
    recording.site.queue().finish()?;
    t.go_on(t.under(&NOT_BEFORE, || dst.expect(t, "the destination before any enqueue")))?;
    let rewrite = |memory: &mut Memory, stream: u64| match memory.storage {
        Storage::Host => Ok(()),
        _ => memory.rewrite(&t.queue, &random_bytes(t, stream, memory.bytes().len())),
    };
    for number in 1..=REPLAYS {
        rewrite(&mut src, 2 * number)?;
        rewrite(&mut dst, 2 * number + 1)?;
        recording.run()?;
        command.apply(src.bytes(), dst.bytes_mut());
        t.go_on(dst.expect(t, &format!("the destination after enqueue {number}")))?;
        t.go_on(src.expect(t, &format!("the source after enqueue {number}")))?;
    }
    Ok(())
}

#[track_caller]
fn chains_case(name: &str, queues: &'static [QueueKind]) -> Case {
    let body = move |t: &Test<'_>| {
        let count = if t.depth < Depth::Full { 6 } else { 200 };
        (0..count)
            .try_for_each(|it| t.variant(format_args!("chain{it}"), || chain(t, queues).check(t)))
    };
    let seconds = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    Case::new(format!("command_buffer.sequence.{name}"), super::order::AS_IF_IN_TURN, body)
        .about("Runs seeded chains of recorded commands, with a few enqueued ones between them.")
        .family("command_buffer.sequence")
        .requires([KNOWN_SIGNATURES])
        .with_byte_kernel()
        .efforts(seconds(0.5), seconds(15.0))
}

fn chain(t: &Test<'_>, queues: &[QueueKind]) -> Sequence {
    let rng = &mut t.rng(0);
    let mut sequence = Sequence::new(queues, rng.u64(..));
    for _ in 0..4 {
        sequence.add_memory(Form::plain(Class::Buffer).shape(70_001));
    }
    let mut operations = Vec::from_iter(RECORDED_OPERATIONS).repeat(4);
    operations.extend(["copy_buffer", "write_buffer"].map(Operation::named));
    sequence.add_seeded_steps(rng, &operations, 0);
    sequence
}
