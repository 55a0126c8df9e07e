//! A wait holds data back until its signal.

use fixtures::Site;
use fixtures::semaphore::binary;
use fixtures::semaphore::relay::{RELAYS, Relay};
use fixtures::sequence::QueueKind::{InOrder, OutOfOrder};
use fixtures::sequence::{Class, Form, OPERATIONS, Sequence, WithKernels};
use harness::cl::Semaphore;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Result, Test};

use super::claims;
use crate::passage::{PLAIN, Passage};

const ORDER: Rule = Rule {
    id: "semaphore.order",
    text: "A wait ends only after its own signal, also when the semaphore has been signaled and \
           waited on before, and a signal only after the commands that it follows.",
    section: api("_waiting_on_and_signaling_semaphores"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

#[track_caller]
fn row(name: &str, words: &str, tests: &str, passage: Passage) -> Case {
    let body = move |t: &Test<'_>| {
        let site = Site::of(t)?;
        let made = (0..passage.semaphores).map(|_| Ok(binary(&site, [])?));
        let all: Vec<Semaphore> = made.collect::<Result<_>>()?;
        passage.check(t, [&site, &site], &all, &mut |it| Ok(all[it].retain()?))
    };
    let case = Case::new(format!("semaphore.order.{name}"), ORDER, body)
        .about(format!("Signals behind a held copy, waits and copies again, thrice: {words}."))
        .family("semaphore.order")
        .requires(passage.requirement());
    claims(case, tests)
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let loose = Passage { is_out_of_order: true, ..PLAIN };
    let three = Passage { semaphores: 3, ..PLAIN };
    let seconds = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    let of_relay = |relay: Relay| {
        let tests = match relay.name {
            "one_queue" => "",
            "two_queues" => "cross_queues_io",
            "one_out_of_order_queue" => "simple_1 reuse ooo_ops_single_queue",
            "two_out_of_order_queues" => "cross_queues_ooo ooo_ops_cross_queue",
            "signal_list" => "multi_signal",
            _ => "multi_wait",
        };
        let body = |t: &Test<'_>, relay: Relay| relay.check(t, "", || Ok(binary(&Site::of(t)?, [])?));
        claims(relay.case("semaphore.relay", ORDER, body), tests)
    };
    let held = [
        row("in_order_queue", "in two in-order queues", "cross_queues_io", PLAIN),
        row("one_queue", "in one in-order queue", "", Passage { has_one_queue: true, ..PLAIN }),
        row("wait_list", "in two out-of-order queues, with wait lists", "cross_queues_ooo ooo_ops_cross_queue",
            Passage { has_wait_lists: true, ..loose }),
        row("barriers", "in two out-of-order queues, with barriers", "ooo_ops_cross_queue", loose),
        row("one_out_of_order_queue", "in one out-of-order queue, with wait lists",
            "simple_1 reuse ooo_ops_single_queue", Passage { has_one_queue: true, has_wait_lists: true, ..loose }),
        row("one_queue_with_barriers", "in one out-of-order queue, with barriers", "ooo_ops_single_queue",
            Passage { has_one_queue: true, ..loose }),
        row("signal_list", "three semaphores are signaled in one call", "multi_signal",
            Passage { signals_together: true, ..three }),
        row("wait_on_list", "three semaphores are waited on in one call", "multi_wait",
            Passage { waits_together: true, ..three }),
        Case::new("semaphore.sequence", ORDER, chains)
            .about("Runs seeded chains of commands in four queues, with semaphores between them.")
            .with_byte_kernel()
            .efforts(seconds(0.5), seconds(15.0)),
    ];
    held.into_iter().chain(RELAYS.map(of_relay)).collect()
}

fn chains(t: &Test<'_>) -> Result {
    (0..if t.depth < Depth::Full { 4 } else { 100 }).try_for_each(|chain| {
        t.variant(format_args!("chain{chain}"), || {
            let rng = &mut t.rng(0);
            let mut sequence = Sequence::new(&[InOrder, OutOfOrder, InOrder, InOrder], rng.u64(..));
            for _ in 0..4 {
                sequence.add_memory(Form::plain(Class::Buffer).shape(4099));
            }
            let on_device = OPERATIONS.iter().filter(|it| it.classes() == [Some(Class::Buffer); 2]);
            sequence.add_seeded_steps(rng, &Vec::from_iter(on_device), 0);
            sequence.link_by_semaphores(rng);
            sequence.check(t)
        })
    })
}
