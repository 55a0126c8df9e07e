//! `cl_khr_command_buffer_mutable_dispatch`: recorded launches that are changed afterwards.

mod arguments;
mod dispatch;
mod errors;
mod pending;
mod queries;
mod updates;

use fixtures::command_buffer::{KNOWN_UPDATE, MUTABLE};
use harness::Case;

pub fn cases() -> Vec<Case> {
    let all =
        [updates::cases(), arguments::cases(), pending::cases(), queries::cases(), errors::cases()];
    let with_extension = |mut case: Case| {
        case.requires.splice(0..0, [MUTABLE, KNOWN_UPDATE]);
        case
    };
    all.into_iter().flatten().map(with_extension).collect()
}

fn claims(case: Case, tests: &str) -> Case {
    crate::claiming(case, "test_cl_khr_mutable_dispatch", tests)
}
