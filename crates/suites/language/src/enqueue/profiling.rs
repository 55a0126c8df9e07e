//! `capture_event_profiling_info`, before a command runs and after it is complete.

use harness::cl::named;
use harness::cl::sys::*;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::stage::{DEFAULT, Stage};
use super::{case, source};

const CAPTURED_TIMES: Rule = Rule {
    id: "enqueue.captured_times",
    text: "capture_event_profiling_info writes exactly two ulong values: a command's time to its \
           end, and a time to its completion that is no shorter.",
    section: opencl_c("built-in-functions-event-functions"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const TIME_PASSES: Rule = Rule {
    id: "enqueue.captured_time_passes",
    text: "The captured time of a child is above zero, though a coarse timer need not tick.",
    section: opencl_c("built-in-functions-event-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const ITEMS: usize = 256;
const VERDICTS: [&str; 5] = [
    "the time to the end was written, and is under an hour",
    "the time to completion was written, and is under an hour",
    "the end is no later than completion",
    "nothing was written after the two",
    "the command took some time",
];

pub fn cases() -> Vec<Case> {
    let case = |(name, is_late): (&str, u8)| {
        let source = source(|| include_str!("profiling.cl").into()).define("IS_LATE", is_late);
        case("capture", name, CAPTURED_TIMES, "enqueue_block", run)
            .also([TIME_PASSES])
            .about(format!(
                "Captures the times of a child, asking for them {}.",
                name.replace('_', " ")
            ))
            .call("capture_event_profiling_info")
            .requires([Requirement::Int64])
            .program(source.apart())
    };
    [("before_start", 0), ("after_completion", 1)].map(case).into()
}

fn run(t: &Test<'_>) -> Result {
    let stage = Stage::apart(t, named!(0))?.with_default(DEFAULT | CL_QUEUE_PROFILING_ENABLE)?;
    let (kernel, count) = (t.kernel_in(&stage.context, "run")?, ITEMS * VERDICTS.len());
    let (times, verdicts) =
        (stage.buffer(&[u64::MAX; 4 * ITEMS])?, stage.buffer(&vec![0u32; count])?);
    stage.run(&kernel, &stage.parents(&kernel, ITEMS)?, &[&times, &verdicts])?;
    let found = stage.queue.read::<u32>(&verdicts, 0, count)?;
    // A coarse timer may not tick.
    let is_demanded = |at: usize| at % VERDICTS.len() + 1 < VERDICTS.len();
    t.expect_each(
        "checks of capture_event_profiling_info, each 1 if it holds",
        &found,
        |at| is_demanded(at).then(|| Allowed::exactly(1)),
        |at| format!("whether for item {} {}", at / VERDICTS.len(), VERDICTS[at % VERDICTS.len()]),
    )?;
    if found.values().contains(&0) {
        t.broke(&TIME_PASSES, "capture_event_profiling_info gave an elapsed time of 0");
    }
    Ok(())
}
