//! Each command, and then the same with one small change, which a driver that caches may miss.

use fixtures::command::Layout;
use fixtures::sequence::{Class, OPERATIONS, Operation, QueueKind, Sequence, Step};
use harness::rules::prelude::*;
use harness::{Case, Effort, Result, Rng, Test};

const AFRESH: Rule = Rule {
    id: "queue.second_call.afresh",
    text: "A command goes by its own arguments and by what its memory holds now, however like it \
           an earlier command was.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// Drivers stage small transfers, and pin the host's memory for large ones.
const SIZES: [usize; 2] = [3004, 1_200_004];

/// Changes a sequence whose two steps are the same. Gives `None` if it does not apply to them.
type Change = fn(&mut Sequence) -> Option<()>;

#[rustfmt::skip]
const CHANGES: &[(&str, Change)] = &[
    ("same", |_| Some(())),
    ("wider", |it| grow(it, 0)),
    ("taller", |it| grow(it, 1)),
    ("deeper", |it| grow(it, 2)),
    ("src_moved", |it| to_start(&mut it.steps[0].src.as_mut()?.layout)),
    ("dst_moved", |it| to_start(&mut it.steps[0].dst.as_mut()?.layout)),
    ("src_pitches", |it| pack(&mut it.steps[0].src.as_mut()?.layout)),
    ("dst_pitches", |it| pack(&mut it.steps[0].dst.as_mut()?.layout)),
    ("other_data", |it| it.steps[1].src.is_none().then(|| it.steps[1].seed += 1)),
    ("other_src", |it| replace(it, 0)),
    ("other_dst", |it| replace(it, 1)),
    ("src_anew", |it| renew(it, it.steps[0].src?.memory)),
    ("dst_anew", |it| renew(it, it.steps[0].dst?.memory)),
    ("src_changed", change_src),
];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.2, ..Effort::SMALL };
    let case = |operation: &'static Operation| {
        let about = format!("Does {} twice, with one small change each time.", operation.name);
        operation.case("queue.second_call", AFRESH, twice).about(about).efforts(effort, effort)
    };
    OPERATIONS.iter().filter(|operation| !operation.is_migration()).map(case).collect()
}

fn twice(t: &Test<'_>, operation: &'static Operation) -> Result {
    for bytes in SIZES {
        for (name, change) in CHANGES {
            let mut sequence = Sequence::new(&[QueueKind::InOrder], t.rng(0).u64(..));
            let request = sequence.request(operation, [None; 2], bytes);
            let step = *sequence.add_step(&mut Rng::with_seed(1), request);
            sequence.steps.push(step);
            if change(&mut sequence).is_some() {
                t.variant(format!("{name}-{bytes}"), || sequence.check(t))?;
            }
        }
    }
    Ok(())
}

/// The first is the smaller, so that a second which is taken for it leaves bytes unwritten.
fn grow(sequence: &mut Sequence, axis: usize) -> Option<()> {
    let first = &mut sequence.steps[0];
    let less = if axis == 0 { first.unit } else { 1 };
    (first.region[axis] > less).then(|| first.region[axis] -= less)
}

fn to_start(layout: &mut Layout) -> Option<()> {
    (layout.origin != [0; 3]).then(|| layout.origin = [0; 3])
}

fn pack(layout: &mut Layout) -> Option<()> {
    (layout.row_pitch > 0).then(|| *layout = Layout::new(layout.origin, 0, 0))
}

/// Gives the second step another memory of the same shape, for `src` (0) or `dst` (1).
fn replace(sequence: &mut Sequence, side: usize) -> Option<()> {
    let Sequence { steps, memories, .. } = sequence;
    let Step { src, dst, .. } = &mut steps[1];
    let place = [src, dst].into_iter().nth(side)?.as_mut()?;
    memories.push(memories[place.memory]);
    place.memory = memories.len() - 1;
    Some(())
}

/// The new memory may well get the handle or the address of the old.
fn renew(sequence: &mut Sequence, memory: usize) -> Option<()> {
    sequence.steps.insert(1, Step::renew(memory, !sequence.seed));
    Some(())
}

/// Another command fills most of the source between the two.
fn change_src(sequence: &mut Sequence) -> Option<()> {
    let Step { operation, src, .. } = sequence.steps[0];
    let src = src.filter(|_| operation.src != Some(Class::Host))?;
    sequence.add_fill(&mut Rng::with_seed(2), src.memory);
    sequence.steps.swap(1, 2);
    Some(())
}
