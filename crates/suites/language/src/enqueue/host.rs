//! To the host, a parent is complete only when all its descendants are.

use harness::cl::sys::*;
use harness::cl::{Event, Info, Kernel, Mem, Profiling, Queue, named};
use harness::oracle::Allowed;
use harness::{Case, Hold, Result, Source, Test, Value, expect_gap};

use super::stage::{DEFAULT, Launch, Stage};
use super::{case, source};

const TURNS: u32 = 300;
const HOST_QUEUES: usize = 4;

/// Programs differ in their number.
fn program(number: usize) -> Source {
    let source = source(|| include_str!("host.cl").into());
    source.define("TURNS", TURNS).define("SALT", number).shared()
}

pub fn cases() -> Vec<Case> {
    let case = |name: &str, test: &str, programs: usize, body: fn(&Test<'_>) -> Result| {
        (0..programs).map(program).fold(case("host", name, test, body), Case::program)
    };
    vec![
        case("in_order", "host_queue_order", 2, |t| one_after_another(t, false)),
        case("wait_list", "", 2, |t| one_after_another(t, true)),
        case("several_queues", "host_multi_queue", HOST_QUEUES, several_queues),
        case("profiling", "enqueue_profiling", 1, profiling),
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
        t.expect_equal("the words, after every descendant", &found, &self.expected)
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
