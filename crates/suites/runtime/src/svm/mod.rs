//! Shared virtual memory.

mod allocation;
mod arguments;
mod command;
mod concurrent;
mod errors;
mod free;
mod lists;
pub mod memory;
mod transfers;

use harness::{Case, Source};

const SHARING: &str = "API 5.6.1";
const CONSISTENCY: &str = "API 5.6.2";

pub fn cases() -> Vec<Case> {
    [
        allocation::cases(),
        transfers::cases(),
        command::cases(),
        free::cases(),
        arguments::cases(),
        lists::cases(),
        errors::cases(),
        concurrent::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn source() -> Source {
    Source::new(include_str!("svm.cl"))
}

fn claim(test: &str) -> String {
    format!("test_svm:svm_{test}")
}
