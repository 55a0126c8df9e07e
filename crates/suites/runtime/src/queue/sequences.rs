//! Seeded chains of commands, checked against a model of memory.
//!
//! The variant `chain3` is a whole chain, and `chain3-2-17` is its steps 2 and 17 alone. A chain
//! that fails is shrunk, and the failure names what is left of it.

use std::path::{Path, PathBuf};

use fixtures::features::OUT_OF_ORDER;
use fixtures::sequence::QueueKind::{self, InOrder, OutOfOrder};
use fixtures::sequence::{
    Class, Form, OPERATIONS, Operation, STEPS, Sequence, WithKernels, shrink,
};
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Result, Stop, Test};

const AS_IF_IN_TURN: Rule = Rule {
    id: "queue.sequence.as_if_in_turn",
    text: "Commands that are ordered by their queues, wait lists, markers and barriers wherever \
           they share memory give the same data as if they ran one at a time.",
    section: api("_out_of_order_execution_of_kernels_and_memory_object_commands"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The cases of any memory have the sequences of the seeds below this, whatever `--seed` says, so
/// that a baseline can name them.
const FIXED_SEEDS: u64 = 16;

pub fn cases() -> Vec<Case> {
    let mut cases = vec![
        of_buffers("in_order", &[InOrder], "one in-order queue"),
        of_buffers("out_of_order", &[OutOfOrder], "one out-of-order queue"),
        of_buffers("several_in_order", &[InOrder; 3], "three in-order queues"),
        of_buffers("several_out_of_order", &[OutOfOrder; 2], "two out-of-order queues"),
        of_buffers(
            "mixed",
            &[InOrder, OutOfOrder, InOrder, OutOfOrder],
            "two in-order and two out-of-order queues",
        ),
    ];
    cases.extend((0..FIXED_SEEDS).map(of_any_memory));
    cases
}

fn seconds(seconds: f64) -> Effort {
    Effort { seconds, ..Effort::SMALL }
}

#[track_caller]
fn of_buffers(name: &str, queues: &'static [QueueKind], in_words: &str) -> Case {
    let body = move |t: &Test<'_>| {
        let count = if t.depth < Depth::Full { 6 } else { 200 };
        chains(t, count, |chain| chain_of_buffers(t, queues, chain))
    };
    Case::new(format!("queue.sequence.{name}"), AS_IF_IN_TURN, body)
        .about(format!("Runs seeded chains of {STEPS} commands on four buffers, in {in_words}."))
        .family("queue.sequence")
        .requires(queues.contains(&OutOfOrder).then_some(OUT_OF_ORDER))
        .with_byte_kernel()
        .efforts(seconds(0.6), seconds(25.0))
}

fn chain_of_buffers(t: &Test<'_>, queues: &[QueueKind], chain: u64) -> Sequence {
    let rng = &mut t.rng(chain);
    let mut sequence = Sequence::new(queues, rng.u64(..));
    for form in ["buffer", "alloc_host_ptr"].repeat(2) {
        sequence.add_memory(Form::named(form).shape(4099));
    }
    // What stays on the device comes thrice, so that the host seldom waits.
    let weight = |it: &Operation| if it.classes() == [Some(Class::Buffer); 2] { 3 } else { 1 };
    let operations = OPERATIONS.iter().flat_map(|it| [it].repeat(weight(it)));
    sequence.add_seeded_steps(rng, &operations.collect::<Vec<&Operation>>(), 0);
    sequence
}

fn of_any_memory(seed: u64) -> Case {
    let body = move |t: &Test<'_>| chains(t, 1, |_| Sequence::of_seed(seed));
    Case::new(format!("queue.sequence.any_memory.seed{seed}"), AS_IF_IN_TURN, body)
        .about(format!("Runs the {STEPS} commands that `hunt --api` makes of seed {seed}."))
        .family("queue.sequence.any_memory")
        .with_kernels()
        .efforts(seconds(0.2), seconds(0.2))
}

/// Leaves a seed, and which of its steps are to run, in a file for [`posted_case`].
pub fn post(path: &Path, seed: u64, kept: &[usize]) -> std::io::Result<()> {
    fs_err::write(path, variant_name(seed, kept))
}

/// A case that runs whatever was last posted to a file, so that one worker serves a whole hunt.
pub fn posted_case(path: PathBuf) -> Case {
    let body = move |t: &Test<'_>| {
        let posted =
            fs_err::read_to_string(&path).map_err(|error| Stop::Halt(error.to_string()))?;
        let (seed, kept) = parse_variant(&posted).expect("`post` wrote it");
        Sequence::of_seed(seed).part(&kept).check(t)
    };
    Case::new("queue.sequence.hunt", AS_IF_IN_TURN, body)
        .about("Runs the commands that a hunt has posted.")
        .with_kernels()
}

fn chains(t: &Test<'_>, count: u64, generate: impl Fn(u64) -> Sequence) -> Result {
    if let Some(wanted) = t.wanted_variant() {
        let Some((chain, kept)) = parse_variant(wanted) else { return Ok(()) };
        return generate(chain).part(&kept).check(t).map_err(|stop| t.blame_variant(wanted, stop));
    }
    for chain in 0..count {
        let (sequence, all) = (generate(chain), Vec::from_iter(0..STEPS));
        match sequence.check(t) {
            Ok(()) => {}
            Err(mut failure @ Stop::Fail(_)) => {
                let kept = shrink(all, |kept| match sequence.part(kept).check(t) {
                    Err(shorter @ Stop::Fail(_)) => {
                        failure = shorter;
                        true
                    }
                    _ => false,
                });
                return Err(t.blame_variant(variant_name(chain, &kept), failure));
            }
            // After a refused call the driver may be damaged, so nothing more is tried.
            Err(stop) => return Err(t.blame_variant(variant_name(chain, &all), stop)),
        }
    }
    Ok(())
}

fn variant_name(chain: u64, kept: &[usize]) -> String {
    let listed = kept.iter().filter(|_| kept.len() < STEPS).map(|index| format!("-{index}"));
    format!("chain{chain}{}", listed.collect::<String>())
}

fn parse_variant(name: &str) -> Option<(u64, Vec<usize>)> {
    let mut numbers = name.strip_prefix("chain")?.split('-');
    let chain = numbers.next()?.parse().ok()?;
    let index = |text: &str| text.parse().ok().filter(|index| *index < STEPS);
    let kept: Vec<usize> = numbers.map(index).collect::<Option<_>>()?;
    Some((chain, if kept.is_empty() { (0..STEPS).collect() } else { kept }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_names_its_steps() {
        for kept in [vec![2, 17], (0..STEPS).collect()] {
            assert_eq!(parse_variant(&variant_name(3, &kept)), Some((3, kept)));
        }
        for other in ["held0", "chain", "chain1-", "chain1-48"] {
            assert_eq!(parse_variant(other), None);
        }
    }
}
