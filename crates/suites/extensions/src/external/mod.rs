//! `cl_khr_external_semaphore`: semaphores that are exported and imported as file descriptors.

mod errors;
mod order;
mod queries;

use fixtures::external_semaphore::EXTENSION;
use fixtures::semaphore::SEMAPHORES;
use harness::{Case, Requirement};

pub fn cases() -> Vec<Case> {
    let with_extension = |mut case: Case| {
        case.requires.splice(0..0, [Requirement::Extension(EXTENSION), SEMAPHORES]);
        case
    };
    [order::cases(), queries::cases(), errors::cases()]
        .into_iter()
        .flatten()
        .map(with_extension)
        .collect()
}

/// Each of their names begins with `external_semaphores_`.
fn claims(case: Case, tests: &str) -> Case {
    let claim = |case: Case, test: &str| {
        case.khronos(format!("test_cl_khr_external_semaphore:external_semaphores_{test}"))
    };
    tests.split_whitespace().fold(case, claim)
}
