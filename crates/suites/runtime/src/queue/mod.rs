//! Command queues.

mod create;
mod create_errors;
mod default_device;
mod entry_points;
mod errors;
mod flush;
mod pairs;
mod pinned;
mod second_call;
pub mod sequences;
mod set_property;
mod threads;

use harness::Case;

pub fn cases() -> Vec<Case> {
    [
        create::cases(),
        create_errors::cases(),
        default_device::cases(),
        set_property::cases(),
        flush::cases(),
        errors::cases(),
        threads::cases(),
        sequences::cases(),
        pairs::cases(),
        pinned::cases(),
        second_call::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
