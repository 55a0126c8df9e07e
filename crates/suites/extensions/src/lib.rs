//! Cases for the extensions that add objects to the host API.

mod command_buffer;
mod external;
mod passage;
mod semaphore;
mod usm;

use harness::{Case, Result, Test};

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

fn expect_function(t: &Test<'_>, name: &str, is_found: bool) -> Result {
    t.expect_that(format!("the platform has no function {name}"), is_found, || {
        format!("clGetExtensionFunctionAddressForPlatform(platform, \"{name}\") != NULL")
    })
}
