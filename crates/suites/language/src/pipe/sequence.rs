//! One reserver at a time uses a pipe, so a queue on the host foretells every answer and packet.

use std::collections::VecDeque;

use harness::cl::Mem;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Case, Depth, Result, Rng, Test, Value};

use super::End::{self, Read, Write};
use super::ways::Way;
use super::{Ends, UNWRITTEN, line, new_pipe};
use crate::common::{Line, here};

const FIRST_IN_FIRST_OUT: Rule = Rule {
    id: "pipe.first_in_first_out",
    text: "A pipe with one user at a time gives packets back in the order of their writing, and \
           refuses a call or a reservation only when it lacks the room or the packets, without \
           harm to later ones.",
    section: opencl_c("built-in-pipe-read-and-write-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// The packet of a reservation that is never read. The commit must remove it all the same.
const UNREAD: usize = 3;
const WITHOUT_RESERVATION: u32 = 0;

/// For a pipe of a capacity: launches, each with the lengths of its reservations.
type Script = fn(u32, &mut Rng) -> Vec<(End, Vec<u32>)>;

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    about: &'static str,
    script: Script,
    line: Line,
}

#[track_caller]
const fn row(name: &'static str, about: &'static str, script: Script) -> Row {
    Row { name, about, script, line: here() }
}

const SCRIPTS: [Row; 7] = [
    row("never_written", "Reads a new pipe", |all, _| vec![(Read, vec![1, all, 1])]),
    row("never_read", "Writes more packets than a pipe holds", |all, _| {
        vec![(Write, vec![1; all as usize + 2]), (Write, vec![1])]
    }),
    row("empty", "Reads an empty pipe before and after a write", |all, _| {
        vec![(Read, vec![1, all]), (Write, vec![1]), (Read, vec![2, 1, 1]), (Read, vec![1])]
    }),
    row("full", "Writes to a full pipe before and after a read", |all, _| {
        let ones = vec![1; all as usize + 2];
        vec![(Write, ones.clone()), (Read, vec![1]), (Write, vec![2, 1, 1]), (Read, ones)]
    }),
    row("whole", "Moves a pipe's whole capacity at once, and tries one packet more", |all, _| {
        let lap = [Write, Read].map(|end| (end, vec![all + 1, all, 1]));
        [&lap[..], &[(Write, vec![1]), (Read, vec![1])], &lap[..]].concat()
    }),
    row("wrap_around", "Writes and reads runs of random length for many laps", |all, rng| {
        let launch = |end| (end, (0..rng.u32(1..6)).map(|_| rng.u32(1..=all / 2 + 1)).collect());
        [Write, Read].repeat(12).into_iter().map(launch).collect()
    }),
    // Lengths that look small if they are cut short, added to a position or counted in bytes.
    row("huge", "Asks for runs whose lengths pass 16, 30 and 31 bits", |all, _| {
        let huge = vec![(1 << 16) + 1, (1 << 30) + 1, 1 << 31, u32::MAX - 1, u32::MAX];
        let start = (Write, vec![all.div_ceil(2)]);
        vec![start, (Read, huge.clone()), (Write, huge), (Read, vec![all.div_ceil(2), 1])]
    }),
];

/// Each with the way of its kernels, and how many in a hundred steps become plain calls.
const MANNERS: [(&str, Way, u8); 5] = [
    ("plain", Way::WorkItem, 100),
    ("mixed", Way::WorkItem, 50),
    ("work_item", Way::WorkItem, 0),
    ("work_group", Way::WorkGroup, 0),
    ("sub_group", Way::SubGroup, 0),
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (manner, way, plain) in MANNERS {
        let source = way.source(|| include_str!("sequence.cl").into()).define("UNREAD", UNREAD);
        let source = source.shared();
        let how = match plain {
            0 => way.in_words(),
            100 => Way::Plain.in_words(),
            _ => "with and without reservations",
        };
        for Row { name, about, script, line } in
            SCRIPTS.into_iter().filter(|row| row.name != "huge" || plain == 0)
        {
            let body = move |t: &Test<'_>| run(t, way, plain, script);
            let case = way.case("sequence", &format!("{manner}.{name}"), FIRST_IN_FIRST_OUT, body);
            let case = case.about(format!("{about}, {how}.")).declared_at(line);
            cases.push(case.program(source.clone()));
        }
    }
    cases
}

fn run(t: &Test<'_>, way: Way, plain: u8, script: Script) -> Result {
    let ends = Ends::of(t)?;
    let items = if way == Way::WorkItem { 1 } else { ends.widest(t)?.min(19) };
    let capacities: &[usize] =
        if t.depth < Depth::Full { &[1, 7, 64] } else { &[1, 3, 4, 7, 8, 64, 251, 256] };
    capacities.iter().try_for_each(|&capacity| {
        t.variant(format!("capacity{capacity}"), || {
            let mut rng = t.rng(0);
            let pipe = new_pipe(t, size_of::<u32>(), capacity)?;
            let mut model = Model { t, ends: &ends, items, pipe, capacity, held: VecDeque::new() };
            for (index, (end, lengths)) in script(capacity as u32, &mut rng).into_iter().enumerate()
            {
                let steps = |length: u32| match rng.u8(..100) < plain {
                    true => vec![WITHOUT_RESERVATION; length as usize],
                    false => vec![length],
                };
                let steps: Vec<u32> = lengths.into_iter().flat_map(steps).collect();
                model.launch(index, end, &steps, &mut rng)?;
            }
            Ok(())
        })
    })
}

struct Model<'a> {
    t: &'a Test<'a>,
    ends: &'a Ends,
    items: usize,
    pipe: Mem,
    capacity: usize,
    held: VecDeque<i32>,
}

impl Model<'_> {
    /// Takes a step if the pipe allows it, and fills in its rows.
    fn step(&mut self, end: End, length: u32, packets: &[i32], rows: &mut [[i32; 3]]) -> bool {
        let (count, is_reserved) = (length.max(1) as usize, length != WITHOUT_RESERVATION);
        let room = if end == Write { self.capacity - self.held.len() } else { self.held.len() };
        if count > room {
            return false;
        }
        if end == Write {
            self.held.extend(&packets[..count]);
            rows[..length as usize].fill([0, UNWRITTEN, UNWRITTEN]);
            return true;
        }
        for (index, packet) in self.held.drain(..count).enumerate().filter(|it| it.0 != UNREAD) {
            rows[index] =
                if is_reserved { [0, packet, packet] } else { [UNWRITTEN, packet, UNWRITTEN] };
        }
        true
    }

    fn launch(&mut self, index: usize, end: End, steps: &[u32], rng: &mut Rng) -> Result {
        let (t, room) = (self.t, self.capacity);
        let packets: Vec<i32> = (0..steps.len() * room).map(|_| rng.i32(..)).collect();
        let mut rows = vec![[UNWRITTEN; 3]; packets.len()];
        // For each step: the packets in the pipe before it, and whether it succeeds.
        let mut outcomes: Vec<(usize, bool)> = Vec::new();
        for ((length, packets), rows) in
            steps.iter().zip(packets.chunks(room)).zip(rows.chunks_mut(room))
        {
            outcomes.push((self.held.len(), self.step(end, *length, packets, rows)));
        }

        let (lengths, sent) = (t.input(steps)?, t.input(&packets)?);
        let (answers, found) = (t.output::<i32>(steps.len())?, t.output::<i32>(3 * rows.len())?);
        let sizes = [steps.len(), room].map(|size| Value(size as u32));
        let arguments: [&dyn Argument; 7] =
            [&self.pipe, &lengths, &sizes[0], &sizes[1], &answers, &found, &sent];
        let arguments = &arguments[..if end == Write { 7 } else { 6 }];
        t.launch(self.ends.at(end), &line(1, self.items), arguments)?;

        let call = |step: usize| {
            let (verb, held) = (end.verb(), outcomes[step].0);
            match steps[step] {
                WITHOUT_RESERVATION => format!("{verb}_pipe with {held} of {room} packets there"),
                length => {
                    format!("reserving {length} to {verb} with {held} of {room} packets there")
                }
            }
        };
        t.expect_each(
            format!("what the calls of launch {index} returned, where -1 is any failure"),
            &t.read(&answers)?,
            |step| Some(Allowed::exactly(if outcomes[step].1 { 0 } else { -1 })),
            call,
        )?;
        t.expect_each(
            format!("the packets of launch {index}"),
            &t.read(&found)?,
            |at| Some(Allowed::exactly(rows[at / 3][at % 3])),
            |at| {
                let column = ["the code", "the first reading", "the second reading"][at % 3];
                format!("{column} of packet {} after {}", at / 3 % room, call(at / 3 / room))
            },
        )
    }
}
