//! Cases for the extensions that add objects to the host API.

mod command_buffer;
mod external;
mod passage;
mod semaphore;
mod usm;

use harness::Case;

pub fn cases() -> Vec<Case> {
    [command_buffer::cases(), semaphore::cases(), external::cases(), usm::cases()]
        .into_iter()
        .flatten()
        .collect()
}

/// Claims these tests of a Khronos executable. Spaces part them.
fn claiming(case: Case, executable: &str, tests: &str) -> Case {
    tests.split_whitespace().fold(case, |case, test| case.khronos(format!("{executable}:{test}")))
}
