//! Shared virtual memory.

mod allocation;
mod arguments;
mod command_errors;
mod concurrent;
mod context;
mod counters;
mod free;
mod lists;
mod memory;
mod set_errors;
mod sharers;
mod transfers;
mod waits;

use harness::{Case, Source};

pub fn cases() -> Vec<Case> {
    [
        allocation::cases(),
        transfers::cases(),
        waits::cases(),
        free::cases(),
        arguments::cases(),
        lists::cases(),
        command_errors::cases(),
        set_errors::cases(),
        concurrent::cases(),
        counters::cases(),
        context::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn source() -> Source {
    Source::new(include_str!("svm.cl"))
}
