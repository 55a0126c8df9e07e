//! `printf`, with its output captured.

mod call;
mod conversion;
mod execution;
mod floating;
mod formats;
mod literals;
mod tables;

use harness::Case;

pub fn cases() -> Vec<Case> {
    [formats::cases(), execution::cases(), literals::cases()].into_iter().flatten().collect()
}
