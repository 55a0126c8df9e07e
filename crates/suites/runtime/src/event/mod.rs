//! Events: what they tell, what they order, and how long they live.

mod callbacks;
pub(crate) mod calls;
mod commands;
mod errors;
mod lifetime;
mod order;
mod profiling;
mod stage;
mod status;
mod store;
mod terminated;
mod transfers;
mod user;
mod wait_list;

use harness::Case;

const EVENTS: &str = "API 5.11";

pub fn cases() -> Vec<Case> {
    [
        wait_list::cases(),
        status::cases(),
        order::cases(),
        user::cases(),
        callbacks::cases(),
        terminated::cases(),
        lifetime::cases(),
        profiling::cases(),
        transfers::cases(),
        errors::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Claims tests of one Khronos executable, whose names are parted by spaces.
pub(crate) fn claiming(case: Case, executable: &str, tests: &str) -> Case {
    tests.split_whitespace().fold(case, |case, test| case.khronos(format!("{executable}:{test}")))
}
