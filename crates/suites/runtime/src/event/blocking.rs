//! A blocking call returns only when it is done with the host's memory, however long it must wait.

use fixtures::Site;
use fixtures::command::Kind;
use fixtures::command::table::{COMMANDS, Row, WORK_IS_DONE, expect_work_done};
use fixtures::events::{backlog, expect_complete};
use fixtures::features::OUT_OF_ORDER;
use fixtures::sequence::{Class, OPERATIONS, Operation, QueueKind, Sequence};
use harness::rules::prelude::*;
use harness::{Case, Effort, Result, Rng, Test};

const MEANS_DONE: Rule = Rule {
    id: "event.blocking.means_done",
    text: "When a blocking read or map returns, its data is there; and when a blocking write \
           returns, the host's memory may be used again.",
    section: api("execution-model-sync"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// In earlier texts, a blocking write only has to copy the host's bytes.
const MEANS_COMPLETE: Rule = Rule {
    id: "event.blocking.means_complete",
    text: "A blocking write returns only when its command is complete.",
    section: api("clEnqueueWriteBuffer"),
    binds: Binds::Since(2, 2),
    ..MEANS_DONE
};

const WRITES: [Kind; 3] = [Kind::WriteBuffer, Kind::WriteBufferRect, Kind::WriteImage];

/// What the blocking command waits for.
struct Wait {
    name: &'static str,
    queues: &'static [QueueKind],
    /// A user event is in its own list. Otherwise one holds an earlier fill in the last queue.
    is_held: bool,
}

#[rustfmt::skip]
const WAITS: [Wait; 4] = [
    Wait { name: "held", queues: &[QueueKind::InOrder], is_held: true },
    Wait { name: "behind_held", queues: &[QueueKind::InOrder], is_held: false },
    Wait { name: "out_of_order", queues: &[QueueKind::OutOfOrder], is_held: false },
    Wait { name: "other_queue", queues: &[QueueKind::InOrder; 2], is_held: false },
];

/// Drivers copy small writes at once, and large ones when their turn comes.
const SIZES: [usize; 2] = [3004, 2_400_004];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.3, ..Effort::SMALL };
    let case = |operation: &'static Operation| {
        let about = format!("Holds a blocking {}, and uses its memory at once.", operation.name);
        operation.case("event.blocking", MEANS_DONE, blocks).about(about).efforts(effort, effort)
    };
    let status_case = |row: &'static Row| {
        row.case("event.blocking_status", MEANS_COMPLETE, is_complete)
            .about(format!("Asks for the status of a blocking {} behind other work.", row.name))
            .also([WORK_IS_DONE])
            .efforts(effort, effort)
    };
    let operations = OPERATIONS.iter().filter(|it| it.uses(Class::Host) || it.kind().is_map());
    let writes = COMMANDS.iter().filter(|row| WRITES.contains(&row.kind));
    operations.map(case).chain(writes.map(status_case)).collect()
}

/// It is not held, since a driver may take another way while a user event is unset.
fn is_complete(t: &Test<'_>, row: &'static Row) -> Result {
    // On a busy host, the other work may be over before the write is enqueued.
    (0..4).try_for_each(|_| {
        let mut prepared = row.prepare(t)?;
        prepared.command.blocking = true;
        backlog(&Site::of(t)?)?;
        let verdict = expect_complete(t, "a blocking write as it returns", &prepared.enqueue()?);
        t.queue.finish()?;
        expect_work_done(t, prepared).and(verdict)
    })
}

fn blocks(t: &Test<'_>, operation: &'static Operation) -> Result {
    for (wait, bytes) in WAITS.iter().flat_map(|wait| SIZES.map(|bytes| (wait, bytes))) {
        if wait.queues.contains(&QueueKind::OutOfOrder) && !t.has(OUT_OF_ORDER)? {
            continue;
        }
        t.variant(format!("{}-{bytes}", wait.name), || {
            let (rng, mut sequence) =
                (&mut Rng::with_seed(1), Sequence::new(wait.queues, t.rng(0).u64(..)));
            let request = sequence.request(operation, [None; 2], bytes);
            if !wait.is_held {
                let memory = request.memories.into_iter().flatten().next().expect("it has one");
                let fill = sequence.add_fill(rng, memory);
                (fill.is_held, fill.queue) = (true, wait.queues.len() - 1);
            }
            let step = sequence.add_step(rng, request);
            (step.is_blocking, step.is_held) = (true, wait.is_held);
            sequence.check(t)
        })?;
    }
    Ok(())
}
