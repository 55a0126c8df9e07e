//! `printf`, with its output captured.

mod call;
mod conversion;
mod execution;
mod floating;
mod formats;
mod tables;

use harness::Case;

const SPEC: &str = "OpenCL C 6.15.14";

pub fn cases() -> Vec<Case> {
    formats::cases().into_iter().chain(execution::cases()).collect()
}

/// Claims tests of `test_printf`, between spaces.
fn claiming(case: Case, tests: &str) -> Case {
    tests.split_whitespace().fold(case, |case, test| case.khronos(format!("test_printf:{test}")))
}
