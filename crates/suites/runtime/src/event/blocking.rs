//! A blocking call returns only when it is done with the host's memory, however long it must wait.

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
    OPERATIONS.iter().filter(|it| it.uses(Class::Host) || it.kind().is_map()).map(case).collect()
}

fn blocks(t: &Test<'_>, operation: &'static Operation) -> Result {
    for (wait, bytes) in WAITS.iter().flat_map(|wait| SIZES.map(|bytes| (wait, bytes))) {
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
