//! More commands on one queue than 16 bits can count.

use fixtures::features::OUT_OF_ORDER;
use fixtures::kernels::{CommonProgram, kernel, random_words};
use fixtures::out_of_order_queue;
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, Mem, NdRange, Queue, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Demand, Effort, Result, Source, Test};

const EVERY_COMMAND: Rule = Rule {
    id: "endurance.commands.every_command",
    text: "Each command of a queue runs once and in its turn, however many came before it.",
    section: api("_command_queues"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COMMANDS: usize = 66_000;
const SMOKE_COMMANDS: usize = 600;

/// Some drivers take time for each barrier in proportion to the commands that are waiting.
const ROUNDS_BETWEEN_FINISHES: usize = 200;

/// Prime, so that turning the words round shows how often that was done.
const LEN: usize = 61;

const STEP: &str = "kernel void advance(global uint *values) {
    values[get_global_id(0)] = 5 * values[get_global_id(0)] + 1;
}";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    Kernels,
    /// Three copies move the words up by one, and the last to the front.
    Copies,
    /// A read and two writes do the same.
    Transfers,
}

/// What follows each round of commands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Then {
    Nothing,
    Flush,
    Wait,
    /// The queue is out of order, and is finished now and then.
    Barrier,
}

const ROWS: [(&str, Work, Then); 6] = [
    ("kernels", Work::Kernels, Then::Nothing),
    ("kernels_flushed", Work::Kernels, Then::Flush),
    ("kernels_awaited", Work::Kernels, Then::Wait),
    ("kernels_and_barriers", Work::Kernels, Then::Barrier),
    ("copies", Work::Copies, Then::Nothing),
    ("transfers", Work::Transfers, Then::Wait),
];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 4.0, memory_mib: 256, ..Effort::SMALL };
    let case = |(name, work, then): (&str, Work, Then)| {
        let body = move |t: &Test<'_>| run(t, work, then);
        let case = Case::new(format!("endurance.commands.{name}"), EVERY_COMMAND, body)
            .about(format!(
                "Puts {COMMANDS} commands on one queue, each of which shows in the end."
            ))
            .family("endurance.commands")
            .requires((then == Then::Barrier).then_some(OUT_OF_ORDER))
            .efforts(effort, effort)
            .smoke_effort(Effort::SMALL);
        if work == Work::Kernels { case.common_program(Source::new(STEP)) } else { case }
    };
    ROWS.map(case).into()
}

fn run(t: &Test<'_>, work: Work, then: Then) -> Result {
    let queue = match then {
        Then::Barrier => out_of_order_queue(t.context, t.device)?,
        _ => t.new_queue()?,
    };
    let new_buffer = || t.context.buffer(named!(CL_MEM_READ_WRITE), 4 * LEN);
    let (mut words, buffer, spare) = (random_words(t, 0, LEN), new_buffer()?, new_buffer()?);
    queue.write(&buffer, 0, &words)?;
    queue.finish()?;
    // It stays, in case a refused call leaves commands behind.
    let host: &Host<u32> = Box::leak(Box::new(Host::new(LEN)));
    let kernel = (work == Work::Kernels).then(|| kernel(t, "advance")).transpose()?;
    kernel.iter().try_for_each(|kernel| kernel.set_memory(0, &buffer))?;

    let round = || {
        let last = match &kernel {
            Some(kernel) => queue.launch(kernel, &NdRange::of(&[LEN]), &[])?,
            None if work == Work::Copies => turn_by_copies(&queue, &buffer, &spare)?,
            None => turn_through_host(&queue, &buffer, host)?,
        };
        match then {
            Then::Nothing => Ok(()),
            Then::Flush => queue.flush(),
            Then::Wait => last.wait(),
            Then::Barrier => fixtures::events::barrier(&queue, &[]).map(drop),
        }
    };
    let commands = t.depth.pick(SMOKE_COMMANDS, COMMANDS, COMMANDS);
    let rounds = if work == Work::Kernels { commands } else { commands / 3 };
    // No text says how many commands may be waiting at once.
    let waiting = if matches!(then, Then::Wait | Then::Barrier) { 0 } else { commands };
    t.at_limit(Demand::of_objects("the most waiting commands", waiting, COMMANDS), || {
        trace::repeated(rounds / ROUNDS_BETWEEN_FINISHES, || {
            trace::repeated(ROUNDS_BETWEEN_FINISHES, round)?;
            if then == Then::Barrier { queue.finish() } else { Ok(()) }
        })?;
        Ok(queue.finish()?)
    })?;

    for _ in 0..rounds {
        match work {
            Work::Kernels => {
                words.iter_mut().for_each(|it| *it = it.wrapping_mul(5).wrapping_add(1))
            }
            Work::Copies | Work::Transfers => words.rotate_right(1),
        }
    }
    let what = format!("the buffer after {rounds} rounds");
    t.expect_equal(what, &queue.read::<u32>(&buffer, 0, LEN)?, &words)
}

const ALL_BUT_ONE: usize = 4 * (LEN - 1);

fn turn_by_copies(queue: &Queue, buffer: &Mem, spare: &Mem) -> cl::Result<Event> {
    queue.copy((buffer, 0), (spare, 0), 4 * LEN, &[])?;
    queue.copy((spare, 0), (buffer, 4), ALL_BUT_ONE, &[])?;
    queue.copy((spare, ALL_BUT_ONE), (buffer, 0), 4, &[])
}

fn turn_through_host(queue: &Queue, buffer: &Mem, host: &Host<u32>) -> cl::Result<Event> {
    let (first, last) = (host.address(0), host.address(LEN - 1));
    // SAFETY: the block has the buffer's size, and is never freed. The read blocks, since a write
    // may take the host's bytes as soon as it is enqueued.
    unsafe {
        let (blocking, non_blocking) = (named!(CL_TRUE), named!(CL_FALSE));
        cl::enqueue!(clEnqueueReadBuffer(queue, buffer, blocking, 0, 4 * LEN, first.clone()), &[])?;
        cl::enqueue!(
            clEnqueueWriteBuffer(queue, buffer, non_blocking, 4, ALL_BUT_ONE, first.cast()),
            &[]
        )?;
        cl::enqueue!(clEnqueueWriteBuffer(queue, buffer, non_blocking, 0, 4, last.cast()), &[])
    }
}
