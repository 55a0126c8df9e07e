//! Calls on command-buffers that must be refused.

mod creation;
mod enqueue;
mod handles;
mod recording;

use harness::Case;

pub use creation::kept_queue;

pub fn cases() -> Vec<Case> {
    [creation::cases(), recording::cases(), enqueue::cases(), handles::cases()]
        .into_iter()
        .flatten()
        .collect()
}

/// For the `claims` of a row.
macro_rules! negative {
    ($($test:literal),*) => { &[$(concat!("test_cl_khr_command_buffer:negative_", $test)),*] };
}
use negative;
