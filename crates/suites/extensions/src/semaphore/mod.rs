//! `cl_khr_semaphore`: binary semaphores between the queues of one context.

mod beyond;
mod commands;
mod errors;
mod order;
mod queries;

use fixtures::semaphore::SEMAPHORES;
use harness::{Case, Requirement};

pub const OPAQUE_EXTENSION: Requirement =
    Requirement::Extension("cl_khr_external_semaphore_opaque_fd");

pub fn cases() -> Vec<Case> {
    let all = [queries::cases(), order::cases(), commands::cases(), errors::cases()];
    let with_extension = |mut case: Case| {
        case.requires.insert(0, SEMAPHORES);
        case
    };
    let mut cases: Vec<Case> = all.into_iter().flatten().collect();
    cases.extend(beyond::cases(&cases));
    cases.into_iter().map(with_extension).collect()
}

/// Each of their names begins with `semaphores_`.
fn claims(case: Case, tests: &str) -> Case {
    let claim =
        |case: Case, test: &str| case.khronos(format!("test_cl_khr_semaphore:semaphores_{test}"));
    tests.split_whitespace().fold(case, claim)
}
