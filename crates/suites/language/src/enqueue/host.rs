//! To the host, a parent is complete only when all its descendants are.

use harness::cl::sys::*;
use harness::cl::{Event, Info, Kernel, Mem, Profiling, Queue, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Source, Test, Value, expect_gap};

use super::stage::{DEFAULT, Launch, Stage};
use super::{case, source};

const AFTER_DESCENDANTS: Rule = Rule {
    id: "enqueue.after_descendants",
    text: "A host command that follows a kernel starts only after all the descendants of that \
           kernel have ended, and sees their stores.",
    section: opencl_c("determining-when-a-parent-kernel-has-finished-execution"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const COMPLETE_TIME: Rule = Rule {
    id: "enqueue.complete_time",
    text: "A parent's CL_PROFILING_COMMAND_COMPLETE is no earlier than its \
           CL_PROFILING_COMMAND_END.",
    section: api("CL_PROFILING_COMMAND_COMPLETE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const TURNS: u32 = 300;
const HOST_QUEUES: usize = 4;

/// Programs differ in their number.
fn program(number: usize) -> Source {
    let source = source(|| include_str!("host.cl").into());
    source.define("TURNS", TURNS).define("SALT", number).shared()
}

#[track_caller]
fn host_case(
    name: &str,
    rule: Rule,
    test: &str,
    programs: usize,
    body: fn(&Test<'_>) -> Result,
) -> Case {
    (0..programs).map(program).fold(case("host", name, rule, test, body), Case::program)
}

pub fn cases() -> Vec<Case> {
    vec![
        host_case("in_order", AFTER_DESCENDANTS, "host_queue_order", 2, |t| {
            one_after_another(t, false)
        })
        .about("Puts two parents with descendants into one in-order host queue."),
        host_case("wait_list", AFTER_DESCENDANTS, "", 2, |t| one_after_another(t, true))
            .about("Has a parent on a second host queue wait for the event of the first."),
        host_case(
            "several_queues",
            AFTER_DESCENDANTS,
            "host_multi_queue",
            HOST_QUEUES,
            several_queues,
        )
        .about("Runs parents from four programs on four host queues, with one device queue."),
        host_case("profiling", COMPLETE_TIME, "enqueue_profiling", 1, profiling)
            .also([AFTER_DESCENDANTS])
            .about("Compares the end and completion times of parents with 0 to 9 generations."),
    ]
}

/// Words on the device, and what they must be once the parents that were started are complete.
struct Words<'a> {
    stage: &'a Stage<'a>,
    memory: Mem,
    expected: Vec<u32>,
}

impl<'a> Words<'a> {
    fn new(t: &Test<'_>, stage: &'a Stage<'a>, count: usize) -> Result<Self> {
        let mut rng = t.rng(0);
        let expected: Vec<u32> = (0..count).map(|_| rng.u32(..)).collect();
        Ok(Words { stage, memory: stage.buffer(&expected)?, expected })
    }

    /// `kernel` is of program number `salt`.
    fn prepare<'k>(
        &mut self,
        kernel: &'k Kernel,
        salt: usize,
        levels: u32,
    ) -> Result<impl FnOnce(&Queue, &[&Event]) -> Result<Launch> + use<'k>> {
        for word in &mut self.expected {
            for level in (1..=levels).rev().flat_map(|level| [level; TURNS as usize]) {
                *word = word.wrapping_mul(3).wrapping_add((*word >> 9) + level + salt as u32);
            }
        }
        let range = self.stage.parents(kernel, self.expected.len())?;
        self.stage.prepare(kernel, &range, &[&self.memory, &Value(levels)])
    }

    /// Reads on `queue` before anything else waits for the parents.
    fn check(&self, t: &Test<'_>, queue: &Queue, launches: &[Launch]) -> Result {
        let found = queue.read::<u32>(&self.memory, 0, self.expected.len())?;
        launches.iter().try_for_each(|launch| self.stage.settle(launch))?;
        let what = "the words, after every descendant";
        t.under(&AFTER_DESCENDANTS, || t.expect_equal(what, &found, &self.expected))
    }
}

/// Both parents are enqueued before the first may start. They are ordered by their one queue, or
/// else by an event.
fn one_after_another(t: &Test<'_>, by_event: bool) -> Result {
    let (stage, other) = (Stage::shared(t)?, t.new_queue()?);
    let kernels = [t.kernel_of(0, "run")?, t.kernel_of(1, "run")?];
    let mut words = Words::new(t, &stage, 64)?;
    let (first, second) = (words.prepare(&kernels[0], 0, 5)?, words.prepare(&kernels[1], 1, 2)?);
    let hold = Hold::new(t.context)?;
    let first = first(&stage.queue, &[hold.event()])?;
    stage.queue.flush()?;
    let queue = if by_event { &other } else { &stage.queue };
    let second = second(queue, by_event.then_some(&first.event).as_slice())?;
    hold.release()?;
    words.check(t, queue, &[first, second])
}

/// Parents from several programs share the default queue.
fn several_queues(t: &Test<'_>) -> Result {
    let stage = Stage::shared(t)?;
    let kernels: Vec<Kernel> =
        (0..HOST_QUEUES).map(|n| t.kernel_of(n, "run")).collect::<Result<_>>()?;
    let mut prepared = Vec::new();
    for (number, kernel) in kernels.iter().enumerate() {
        let mut words = Words::new(t, &stage, 256)?;
        prepared.push((
            words.prepare(kernel, number, 1 + number as u32 % 2)?,
            words,
            t.new_queue()?,
        ));
    }
    let mut started = Vec::new();
    for (start, words, queue) in prepared {
        let launch = start(&queue, &[])?;
        queue.flush()?;
        started.push((launch, words, queue));
    }
    // None may be left running, whichever fails.
    let check =
        |(launch, words, queue): (Launch, Words<'_>, Queue)| words.check(t, &queue, &[launch]);
    let verdicts: Vec<Result> = started.into_iter().map(check).collect();
    verdicts.into_iter().collect()
}

fn profiling(t: &Test<'_>) -> Result {
    let stage = Stage::apart(t, named!(CL_QUEUE_PROFILING_ENABLE))?;
    let stage = stage.with_default(DEFAULT | CL_QUEUE_PROFILING_ENABLE)?;
    let kernel = t.kernel_in(&stage.context, "run")?;
    (0..10).try_for_each(|levels| {
        t.variant(format!("levels{levels}"), || {
            let mut words = Words::new(t, &stage, 1)?;
            let launches = [words.prepare(&kernel, 0, levels)?(&stage.queue, &[])?];
            words.check(t, &stage.queue, &launches)?;
            let time = |moment| Profiling(&launches[0].event).info::<cl_ulong>(moment);
            let end = time(named!(CL_PROFILING_COMMAND_END))?;
            let complete = time(named!(CL_PROFILING_COMMAND_COMPLETE))?;
            let what = "CL_PROFILING_COMMAND_END to CL_PROFILING_COMMAND_COMPLETE";
            expect_gap(t, what, [&end, &complete], Allowed::between(0, i64::MAX))
        })
    })
}
