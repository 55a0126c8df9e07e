//! `printf`, with its output captured.

mod call;
mod conversion;
mod execution;
mod floating;
mod formats;
mod tables;

use harness::Case;

pub fn cases() -> Vec<Case> {
    formats::cases().into_iter().chain(execution::cases()).collect()
}
