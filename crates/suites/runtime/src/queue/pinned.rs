//! Transfers whose host memory is a mapped buffer, which a driver may move in a way of its own.

use fixtures::sequence::{Class, OPERATIONS, Operation, PINNED, QueueKind, Sequence};
use harness::rules::prelude::*;
use harness::{Case, Result, Rng, Test};

const LIKE_ANY: Rule = Rule {
    id: "queue.pinned.like_any",
    text: "A mapped region serves as the host memory of a transfer, with offsets and pitches, as \
           any other host memory does.",
    section: api("accessing-mapped-regions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const SIZES: [usize; 2] = [3004, 1_200_004];

pub fn cases() -> Vec<Case> {
    let case = |operation: &'static Operation| {
        let about = format!("Does {} with a mapped buffer as its host memory.", operation.name);
        operation.case("queue.pinned", LIKE_ANY, transfer).about(about)
    };
    OPERATIONS.iter().filter(|operation| operation.uses(Class::Host)).map(case).collect()
}

fn transfer(t: &Test<'_>, operation: &'static Operation) -> Result {
    for (word, is_blocking) in [("blocking", true), ("non_blocking", false)] {
        for bytes in SIZES {
            t.variant(format!("{word}-{bytes}"), || {
                let mut sequence = Sequence::new(&[QueueKind::InOrder], t.rng(0).u64(..));
                let request = sequence.request(operation, [None; 2], bytes);
                sequence.add_step(&mut Rng::with_seed(1), request).is_blocking = is_blocking;
                sequence.memories.last_mut().expect("the step made it").form = PINNED;
                sequence.check(t)
            })?;
        }
    }
    Ok(())
}
