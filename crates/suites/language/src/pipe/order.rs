//! Reservations keep the order of the program, or of barriers, while others reserve between them.

use harness::cl::NdRange;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Language, Result, Source, Test, Value};

use super::packets::Packet;
use super::sorted::expect_runs;
use super::ways::Way;
use super::{Ends, line, new_pipe};
use crate::common::{Line, here};

const PROGRAM_ORDER: Rule = Rule {
    id: "pipe.program_order",
    text: "The reservations that one work-item, sub-group or work-group makes and commits take \
           their places in the pipe in the order of its program.",
    section: opencl_c("built-in-work-group-pipe-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BARRIER_ORDER: Rule = Rule {
    id: "pipe.barrier_order",
    text: "Reservations by different work-items or sub-groups of a work-group take their places \
           in the pipe in the order that barriers put them in.",
    section: opencl_c("built-in-work-group-pipe-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const TURNS: usize = 23;

/// Each with whether barriers make the order.
const ORDERS: [(Way, bool, Line); 5] = [
    (Way::WorkItem, false, here()),
    (Way::WorkGroup, false, here()),
    (Way::SubGroup, false, here()),
    (Way::WorkItem, true, here()),
    (Way::SubGroup, true, here()),
];

pub fn cases() -> Vec<Case> {
    let case = |(way, by_barriers, line): (Way, bool, Line)| {
        let name = format!("{}.{}", if by_barriers { "barriers" } else { "program" }, way.name());
        let streams = if by_barriers || way == Way::WorkGroup { 1 } else { 41 };
        let source = way.source(|| include_str!("order.cl").into());
        let alone = Source::new(include_str!("order_alone.cl")).language(Language::C20);
        let (rule, order) = if by_barriers {
            (BARRIER_ORDER, "with barriers between")
        } else {
            (PROGRAM_ORDER, "in a loop")
        };
        way.case("order", &name, rule, move |t| run(t, streams))
            .about(format!("Moves one packet after another {order}, {}.", way.in_words()))
            .declared_at(line)
            .program(source.define("BY_BARRIERS", u8::from(by_barriers)).define("TURNS", TURNS))
            .program(alone.define("TURNS", TURNS))
    };
    ORDERS.map(case).into()
}

/// `streams` are those of a group.
fn run(t: &Test<'_>, streams: usize) -> Result {
    let ends = Ends::of(t)?;
    let groups = if t.depth < Depth::Full { 9 } else { 64 };
    let (range, count) = (line(groups, ends.widest(t)?.min(41)), groups * streams * TURNS);
    let (streams, all) = (Value(streams as u32), Value(count as u32));
    let numbers: Vec<u32> = (0..count as u32).collect();
    let label = |at: usize| format!("turn {} of stream {}", at % TURNS, at / TURNS);
    t.variant("writers", || {
        let pipe = new_pipe(t, size_of::<u32>(), count)?;
        let (dealt, packets) = (t.input(&vec![0u32; count / TURNS])?, t.output::<u32>(count)?);
        t.launch(&ends.put, &range, &[&pipe, &streams])?;
        t.launch(&t.kernel_of(1, "deal")?, &line(1, 1), &[&pipe, &all, &dealt, &packets])?;
        let allowed = |at: usize| Some(Allowed::exactly(numbers[at]));
        t.expect_each("each stream's packets as they came", &t.read(&packets)?, allowed, label)
    })?;
    t.variant("readers", || {
        let pipe = new_pipe(t, size_of::<u32>(), count)?;
        let (packets, rises) =
            (t.output::<u8>(size_of_val(&numbers[..]))?, t.output::<u32>(count)?);
        t.launch(&t.kernel_of(1, "count_up")?, &line(1, 1), &[&pipe, &all])?;
        t.launch(&ends.take, &range, &[&pipe, &streams, &packets])?;
        t.launch(&t.kernel_of(1, "compare")?, &NdRange::of(&[count]), &[&packets, &rises])?;
        let (sent, mask) = (bytemuck::cast_slice(&numbers), Packet::word().mask);
        expect_runs(t, "the packets read", t.read(&packets)?, sent, &mask, 1)?;
        let what = "whether a stream's packet was written after its last one";
        t.expect_each(what, &t.read(&rises)?, |_| Some(Allowed::exactly(1)), label)
    })
}
