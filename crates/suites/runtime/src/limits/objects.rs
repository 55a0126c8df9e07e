//! Objects by the hundred, all alive and in use at once.

use fixtures::sequence::{Extent, Form, Operation, Pitches, QueueKind, Request, Sequence};
use harness::rules::prelude::*;
use harness::{Case, Demand, Effort, Result, Rng, Test};

const ANY_NUMBER: Rule = Rule {
    id: "limits.objects.any_number",
    text: "Each memory object, allocation and queue that a driver makes is one of its own, however \
           many others exist.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// Past what 8 bits can count.
const MEMORIES: usize = 300;

/// The name, the operation that hands data on, the form of its memory, and the number of queues.
const ROWS: [(&str, &str, &str, usize); 6] = [
    ("buffers", "copy_buffer", "buffer", 1),
    ("sub_buffers", "copy_buffer", "sub_buffer", 1),
    ("arguments", "kernel", "buffer", 1),
    ("images", "copy_image", "2d", 1),
    ("svm", "svm_copy", "coarse_svm", 1),
    ("queues", "copy_buffer", "buffer", 130),
];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.3, ..Effort::SMALL };
    let case = |(name, operation, form, queues): (&str, &str, &str, usize)| {
        let (operation, form) = (Operation::named(operation), Form::named(form));
        let body = move |t: &Test<'_>| relay(t, operation, form, queues);
        let in_queues = if queues == 1 { "one queue".into() } else { format!("{queues} queues") };
        operation
            .suit(Case::new(format!("limits.objects.{name}"), ANY_NUMBER, body))
            .about(format!("Hands data on through {MEMORIES} memories, in {in_queues}."))
            .family("limits.objects")
            .efforts(effort, effort)
    };
    ROWS.map(case).into()
}

fn relay(t: &Test<'_>, operation: &'static Operation, form: Form, queues: usize) -> Result {
    let mut sequence = Sequence::new(&vec![QueueKind::InOrder; queues], t.rng(0).u64(..));
    let (rng, mut last) = (&mut Rng::with_seed(1), sequence.add_memory(form.shape(260)));
    for index in 1..MEMORIES {
        let next = sequence.add_memory(form.shape(260));
        let (memories, pitches) = ([Some(last), Some(next)], [Pitches::Neither; 2]);
        let request = Request { operation, memories, extent: Extent::Most, pitches };
        (sequence.add_step(rng, request).queue, last) = (index % queues, next);
    }
    // No text says how many queues a device must have.
    let demand = Demand::of_objects("the most queues", queues, 2);
    t.at_limit(demand, || sequence.check(t))
}
