//! `cl_khr_command_buffer`, and the two extensions that build on it: commands that are recorded
//! once, and enqueued many times.
//!
//! The errors that a recording function shares with its enqueue come from the tables of that
//! enqueue, through `fixtures::errors::inherited_cases`.

mod blends;
mod capture;
mod errors;
mod events;
mod kernels;
mod lifetime;
mod multi_device;
mod mutable;
mod order;
mod pipeline;
mod queries;
mod ranges;
mod replay;
mod submission;
mod substitution;

use fixtures::command_buffer::COMMAND_BUFFERS;
use harness::Case;

pub fn cases() -> Vec<Case> {
    let all = [
        queries::cases(),
        replay::cases(),
        pipeline::cases(),
        capture::cases(),
        ranges::cases(),
        kernels::cases(),
        order::cases(),
        submission::cases(),
        substitution::cases(),
        events::cases(),
        lifetime::cases(),
        errors::cases(),
        mutable::cases(),
        multi_device::cases(),
    ];
    let with_extension = |mut case: Case| {
        // First, since other requirements ask the extension's queries.
        case.requires.retain(|it| *it != COMMAND_BUFFERS);
        case.requires.insert(0, COMMAND_BUFFERS);
        case
    };
    let mut cases: Vec<Case> = all.into_iter().flatten().collect();
    cases.push(queries::functions_case(&cases));
    cases.into_iter().map(with_extension).collect()
}

fn claims(case: Case, tests: &str) -> Case {
    crate::claiming(case, "test_cl_khr_command_buffer", tests)
}
