//! `cl_khr_semaphore`: binary semaphores between the queues of one context.

mod commands;
mod errors;
mod order;
mod queries;

use fixtures::semaphore::SEMAPHORES;
use harness::Case;

pub fn cases() -> Vec<Case> {
    let all = [queries::cases(), order::cases(), commands::cases(), errors::cases()];
    let with_extension = |mut case: Case| {
        case.requires.insert(0, SEMAPHORES);
        case
    };
    all.into_iter().flatten().map(with_extension).collect()
}

/// Each of their names begins with `semaphores_`.
fn claims(case: Case, tests: &str) -> Case {
    let claim =
        |case: Case, test: &str| case.khronos(format!("test_cl_khr_semaphore:semaphores_{test}"));
    tests.split_whitespace().fold(case, claim)
}
