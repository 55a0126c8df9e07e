//! More items ask for room or for packets than there are. Who succeeds is open, but not how many.

use harness::cl::Mem;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Test, Value};

use super::End::{self, Read, Write};
use super::ways::Way;
use super::{Ends, line, new_pipe};

const REFUSAL: Rule = Rule {
    id: "pipe.contention",
    text: "When more work-items write or read than a pipe has room or packets for, exactly as \
           many succeed as fit, the rest are refused, and no packet is lost or doubled.",
    section: opencl_c("built-in-pipe-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const COUNTS: Rule = Rule {
    id: "pipe.counts",
    text: "get_pipe_max_packets gives the capacity that a pipe was made with, and \
           get_pipe_num_packets its available entries while nothing else uses it.",
    section: opencl_c("built-in-pipe-query-functions"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const COUNT_FOR_WRITER: Rule = Rule {
    id: "pipe.count_for_writer",
    text: "get_pipe_num_packets gives a writer the packets in the pipe, though the text can be \
           read as the free entries.",
    section: opencl_c("built-in-pipe-query-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

/// Each with its work in eighths. The pipe has room for five and a half.
const LAUNCHES: [(End, usize); 8] =
    [(Read, 2), (Write, 3), (Write, 8), (Write, 1), (Read, 2), (Write, 8), (Read, 8), (Read, 1)];

pub fn cases() -> Vec<Case> {
    let source = |way: Way| way.source(|| include_str!("crowd.cl").into()).apart();
    let crowded = |way: Way| {
        let case = way
            .case("crowd", way.name(), REFUSAL, move |t| run(t, way, None))
            .about(format!(
                "Has more work-items write and read than can succeed, {}.",
                way.in_words()
            ))
            .program(source(way));
        if way == Way::WorkItem { case.khronos("test_pipes:pipe_readwrite_errors") } else { case }
    };
    let asking = |(access, end): (&str, End)| {
        let way = Way::WorkItem;
        way.case("count", access, COUNTS, move |t| run(t, way, Some(end)))
            .also([REFUSAL, COUNT_FOR_WRITER])
            .about(format!("Queries a {access} pipe after each launch that fills or drains it."))
            .program(source(way).define("ACCESS", access))
            .khronos("test_pipes:pipe_query_functions")
    };
    let asking = [("read_only", Read), ("write_only", Write)].map(asking);
    Way::ALL.map(crowded).into_iter().chain(asking).collect()
}

/// A kernel at the end `asked` queries the pipe after each launch.
fn run(t: &Test<'_>, way: Way, asked: Option<End>) -> Result {
    let ends = Ends::of(t)?;
    let items = ends.widest(t)?.min(64);
    let (groups, runs) = (if t.depth < Depth::Full { 8 } else { 64 }, 64);
    let lengths: &[usize] = if way == Way::Plain { &[1] } else { &[1, 5] };
    lengths.iter().try_for_each(|&length| {
        t.variant(format!("length{length}"), || {
            let eighth = groups * runs * length;
            // Some room is left over, but too little for a run.
            let capacity = eighth * 11 / 2 + length - 1;
            let written = LAUNCHES.iter().filter(|(end, _)| *end == Write);
            let stray = written.map(|(_, eighths)| eighths * eighth).sum::<usize>();
            let pipe = new_pipe(t, size_of::<u32>(), capacity)?;
            let balances = t.input(&vec![0i32; stray + 1])?;
            let (mut held, mut start) = (0, 0);
            for (end, eighths) in LAUNCHES {
                let (wanted, counts) = (eighths * eighth, t.input(&[0u32; 2])?);
                let last = if end == Write { start } else { stray };
                let [runs, run, last] = [runs, length, last].map(|number| Value(number as u32));
                let range = line(eighths * groups, items);
                t.launch(ends.at(end), &range, &[&pipe, &balances, &counts, &runs, &run, &last])?;
                let room = if end == Write { capacity - held } else { held };
                let moved = wanted.min(room - room % length);
                t.under(&REFUSAL, || {
                    t.expect_each(
                        format!(
                            "trying to {} {wanted} packets with {held} of {capacity} in the pipe",
                            end.verb()
                        ),
                        &t.read(&counts)?,
                        |index| Some(Allowed::exactly([moved as u32, 0][index])),
                        |index| {
                            format!("the number of {}", ["packets moved", "wrong codes"][index])
                        },
                    )
                })?;
                (held, start) = match end {
                    Write => (held + moved, start + wanted),
                    Read => (held - moved, start),
                };
                asked.map_or(Ok(()), |end| ask(t, end, &pipe, held as u32, capacity as u32))?;
            }
            t.under(&REFUSAL, || {
                t.expect_each(
                    "how often each packet was written, less how often it was read",
                    &t.read(&balances)?,
                    |_| Some(Allowed::exactly(0)),
                    |at| {
                        if at == stray { "unknown packets".into() } else { format!("packet {at}") }
                    },
                )
            })
        })
    })
}

/// Nothing else uses the pipe, so the count cannot be stale.
fn ask(t: &Test<'_>, end: End, pipe: &Mem, held: u32, capacity: u32) -> Result {
    let answers = t.output::<u32>(2)?;
    t.launch(&t.kernel("ask")?, &line(1, 1), &[pipe, &answers])?;
    let answers = t.read(&answers)?;
    let most = answers.view().slice(0..1);
    t.go_on(t.expect("get_pipe_max_packets", most, Allowed::exactly(capacity)))?;
    // To a writer, "available entries" may well be the free ones.
    let other = if end == Write { capacity - held } else { held };
    let allowed = Allowed::exactly(held).or(Allowed::exactly(other));
    t.expect("get_pipe_num_packets", answers.view().slice(1..2), allowed)?;
    if answers.values()[1] != held {
        let message = format!(
            "get_pipe_num_packets gives a writer the {other} free entries, not the {held} packets"
        );
        t.broke(&COUNT_FOR_WRITER, message);
    }
    Ok(())
}
