//! Kernels that enqueue kernels.

mod events;
mod flags;
mod host;
mod items;
mod profiling;
mod queues;
mod ranges;
mod refusals;
mod stage;
mod trees;

use harness::rules::Rule;
use harness::{Case, Effort, Language, Requirement, Result, Source, Test};

use crate::common::claiming;

const DEVICE_ENQUEUE: Requirement = Requirement::LanguageFeature("__opencl_c_device_enqueue");

pub fn cases() -> Vec<Case> {
    [
        items::cases(),
        flags::cases(),
        ranges::cases(),
        events::cases(),
        trees::cases(),
        profiling::cases(),
        queues::cases(),
        host::cases(),
        refusals::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The case `enqueue.FAMILY.NAME`, which claims the Khronos `tests`, parted by spaces.
#[track_caller]
fn case(
    family: &str,
    name: &str,
    rule: Rule,
    tests: &str,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let effort = |seconds| Effort { seconds, ..Effort::SMALL };
    let case = Case::new(format!("enqueue.{family}.{name}"), rule, body)
        .also(stage::RULES)
        .family(format!("enqueue.{family}"))
        .requires([DEVICE_ENQUEUE])
        .efforts(effort(0.15), effort(0.5));
    claiming(case, "test_device_execution", tests)
}

/// Every enqueue goes through `NOTE(tally, …)`, for [`stage::Stage::settle`] to judge.
fn source(text: impl FnOnce() -> String + Send + 'static) -> Source {
    Source::generated(|| format!("{}\n{}", include_str!("note.cl"), text()))
        .language(Language::C20)
        .define("NOTE", "OWN(note)")
        .define("QUEUE", "get_default_queue()")
        .define("ONE", "ndrange_1D(1)")
        .define("AT_ONCE", "CLK_ENQUEUE_FLAGS_NO_WAIT")
        .define("AFTERWARDS", "CLK_ENQUEUE_FLAGS_WAIT_KERNEL")
}
