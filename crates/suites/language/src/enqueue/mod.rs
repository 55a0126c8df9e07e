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

use harness::{Case, Effort, Language, Requirement, Result, Source, Test};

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
fn case(
    family: &str,
    name: &str,
    tests: &str,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let section = if family == "block" { "OpenCL C 6.14" } else { "OpenCL C 6.15.19" };
    let effort = |seconds| Effort { seconds, ..Effort::SMALL };
    let case = Case::new(format!("enqueue.{family}.{name}"), section, body)
        .family(format!("enqueue.{family}"))
        .requires([DEVICE_ENQUEUE])
        .efforts(effort(0.15), effort(0.5));
    crate::lang::claiming(case, "test_device_execution", tests)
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
