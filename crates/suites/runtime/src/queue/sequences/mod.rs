//! Seeded chains of commands, checked against a model of memory.
//!
//! The variant `chain3` is a whole chain, and `chain3-2-17` is its steps 2 and 17 alone. A chain
//! that fails is shrunk, and the failure names what is left of it.

mod model;
mod order;
mod run;
mod shrink;
mod step;

use fixtures::features::OUT_OF_ORDER;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Result, Source, Stop, Test};

use order::Order::{self, In, OutOf};
use step::Step;

const AS_IF_IN_TURN: Rule = Rule {
    id: "queue.sequence.as_if_in_turn",
    text: "Commands that are ordered by their queues, wait lists, markers and barriers wherever \
           they share a buffer give the same data as if they ran one at a time.",
    section: api("_out_of_order_execution_of_kernels_and_memory_object_commands"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const STEPS: usize = 48;

pub fn cases() -> Vec<Case> {
    vec![
        case("in_order", &[In], "one in-order queue"),
        case("out_of_order", &[OutOf], "one out-of-order queue"),
        case("several_in_order", &[In, In, In], "three in-order queues"),
        case("several_out_of_order", &[OutOf, OutOf], "two out-of-order queues"),
        case("mixed", &[In, OutOf, In, OutOf], "two in-order and two out-of-order queues"),
    ]
}

#[track_caller]
fn case(name: &str, queues: &'static [Order], in_words: &str) -> Case {
    let effort = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    Case::new(format!("queue.sequence.{name}"), AS_IF_IN_TURN, move |t| chains(t, queues))
        .about(format!("Runs seeded chains of {STEPS} commands on four buffers, in {in_words}."))
        .family("queue.sequence")
        .requires(queues.contains(&OutOf).then_some(OUT_OF_ORDER))
        .program(Source::new(include_str!("mix.cl")))
        .efforts(effort(0.6), effort(20.0))
}

fn chains(t: &Test<'_>, queues: &[Order]) -> Result {
    let generate = |chain: u64| step::generate(&mut t.rng(chain), queues.len(), STEPS);
    if let Some(wanted) = t.wanted_variant() {
        let Some((chain, kept)) = parse_variant(wanted) else { return Ok(()) };
        return attempt(t, queues, &generate(chain), &kept)
            .map_err(|stop| t.blame_variant(wanted, stop));
    }
    for chain in 0..if t.depth == Depth::Quick { 6 } else { 200 } {
        let (steps, all) = (generate(chain), Vec::from_iter(0..STEPS));
        match attempt(t, queues, &steps, &all) {
            Ok(()) => {}
            Err(mut failure @ Stop::Fail(_)) => {
                let kept = shrink::shrink(all, |kept| match attempt(t, queues, &steps, kept) {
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

/// Runs the steps `kept`, and lists them in a failure.
fn attempt(t: &Test<'_>, queues: &[Order], steps: &[Step], kept: &[usize]) -> Result {
    let steps: Vec<Step> = kept.iter().map(|index| steps[*index]).collect();
    run::run(t, queues, &steps).map_err(|stop| {
        stop.amended(|check| {
            let waits = order::wait_lists(queues, &steps);
            for (index, (step, waits)) in steps.iter().zip(waits).enumerate() {
                check.message += &format!("\nstep {index}: {step}, after steps {waits:?}");
            }
        })
    })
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
