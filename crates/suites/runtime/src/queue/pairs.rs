//! Each command with every pair of its features: the forms of its memories, their pitches, the size
//! and extent of its region, blocking, and the kind of queue.
//!
//! The rows and their places are the same on every run, so that a baseline can name them.

use fixtures::features::OUT_OF_ORDER;
use fixtures::sequence::{
    Class, Extent, Form, OPERATIONS, Operation, Pitches, QueueKind, Request, Sequence,
};
use harness::rules::prelude::*;
use harness::{Case, Effort, Result, Rng, Test};

use super::covering::pairwise;

const ANY_MIX: Rule = Rule {
    id: "queue.pairs.any_mix",
    text: "A command moves the bytes of its region and no others, whatever its memory is made of, \
           whichever pitches are left to their defaults, and in any kind of queue.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const SIZES: [(&str, usize); 2] = [("small", 3004), ("large", 150_004)];
const EXTENTS: [(&str, Extent); 2] = [("part", Extent::Half), ("whole", Extent::Whole)];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.1, ..Effort::SMALL };
    let case = |operation: &'static Operation| {
        let about = format!("Tries {} with each pair of its features.", operation.name);
        operation.case("queue.pairs", ANY_MIX, pairs).about(about).efforts(effort, effort)
    };
    OPERATIONS.iter().map(case).collect()
}

/// The values that one operand can take. It has `None` alone for a factor that it lacks.
struct Factors {
    forms: Vec<Option<Form>>,
    pitches: Vec<Option<Pitches>>,
}

impl Factors {
    fn of(t: &Test<'_>, operation: &Operation, class: Option<Class>) -> Result<Factors> {
        let mut factors = Factors { forms: vec![None], pitches: vec![None] };
        if let Some(class) = class.filter(|class| *class != Class::Host) {
            factors.forms.clear();
            for form in Form::all_of(class) {
                factors.forms.extend(form.shape(SIZES[1].1).is_supported(t)?.then_some(Some(form)));
            }
        }
        if class.is_some_and(|class| operation.takes_pitches(class)) {
            factors.pitches = Pitches::ALL.map(Some).into();
        }
        Ok(factors)
    }
}

fn pairs(t: &Test<'_>, operation: &'static Operation) -> Result {
    let src = Factors::of(t, operation, operation.src)?;
    let dst = Factors::of(t, operation, operation.dst)?;
    let mut queues: Vec<QueueKind> = QueueKind::ALL.into();
    if !t.has(OUT_OF_ORDER)? {
        queues.retain(|kind| *kind != QueueKind::OutOfOrder);
    }
    let blocking = if operation.kind().can_block() { 2 } else { 1 };
    let of_operands = [src.forms.len(), dst.forms.len(), src.pitches.len(), dst.pitches.len()];
    let counts = [of_operands, [queues.len(), blocking, SIZES.len(), EXTENTS.len()]].concat();
    for (index, row) in (0..).zip(pairwise(&counts)) {
        let forms = [src.forms[row[0]], dst.forms[row[1]]];
        let pitches = [src.pitches[row[2]], dst.pitches[row[3]]];
        let (queue, is_blocking) = (queues[row[4]], row[5] == 1);
        let ((size_name, bytes), (extent_name, extent)) = (SIZES[row[6]], EXTENTS[row[7]]);
        let mut words: Vec<&str> = forms.iter().flatten().map(|form| form.name).collect();
        words.extend(pitches.iter().flatten().map(|pitches| pitches.name()));
        words.extend([size_name, extent_name, queue.name()]);
        words.extend(is_blocking.then_some("blocking"));
        t.variant(words.join("-"), || {
            let mut sequence = Sequence::new(&[queue], t.rng(0).u64(..));
            let pitches = pitches.map(|pitches| pitches.unwrap_or(Pitches::Neither));
            let request = Request { extent, pitches, ..sequence.request(operation, forms, bytes) };
            sequence.add_step(&mut Rng::with_seed(index), request).is_blocking = is_blocking;
            sequence.check(t)
        })?;
    }
    Ok(())
}
